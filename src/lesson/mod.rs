//! Lessons: steps, questions and goals.
