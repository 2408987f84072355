//! What to say and where to draw it, as pure functions and view models. Nothing here knows the browser.

pub mod board;
pub mod findings;
pub mod geometry;
pub mod ledger;
pub mod narration;
pub mod sentence;
pub mod symptoms;
pub mod words;
