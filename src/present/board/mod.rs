//! Where everything on the board is drawn, and how fast it moves.

pub mod cards;
mod column;
pub mod course;
mod folds;
pub mod graph;
pub mod labels;
pub mod layout;
pub mod live;
pub mod meanings;
pub mod names;
mod overview;
pub mod pace;
pub mod part;
pub mod phone;
pub mod placing;
mod reach;
mod routing;
pub mod screen;
pub mod signs;
pub mod sprite;
pub mod traffic;
pub mod viewport;
pub mod wires;
