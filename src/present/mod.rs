//! What to say and where to draw it, as pure functions and view models. Nothing here knows the browser.

pub mod board;
pub mod callout;
pub mod charts;
pub mod course;
pub mod files;
pub mod findings;
pub mod forms;
pub mod gallery;
pub mod geometry;
pub mod glossary;
pub mod inspect;
pub mod ledger;
pub mod lessons;
pub mod line_marks;
pub mod narration;
pub mod picture;
pub mod programs;
pub mod review;
pub mod screen;
pub mod sentence;
pub mod snippets;
pub mod symptoms;
pub mod tour;
pub mod transport;
pub mod version;
pub mod words;
