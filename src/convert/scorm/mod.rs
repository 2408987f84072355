//! SCORM packages of lessons.
