//! The page's state, driven by its messages alone.

mod draft;
mod editing;
mod lesson;
