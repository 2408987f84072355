//! Lessons and SCORM packages.
