//! The page's state, driven by its messages alone.

mod answers;
mod board;
mod check;
mod code;
mod coding;
mod comparison;
mod draft;
mod editing;
mod fleets;
mod following;
mod keeping;
mod lesson;
mod live;
mod panel_steps;
mod programs;
mod range;
mod several;
mod typing;
mod version;
mod welcome;
