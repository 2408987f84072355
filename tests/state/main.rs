//! The page's state, driven by its messages alone.

mod board;
mod comparison;
mod draft;
mod editing;
mod lesson;
mod panel_steps;
mod typing;
