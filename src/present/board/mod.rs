//! Where everything on the board is drawn, and how fast it moves.

pub mod cards;
mod column;
mod focus;
pub mod labels;
pub mod layout;
pub mod live;
pub mod meanings;
pub mod pace;
pub mod phone;
pub mod signs;
pub mod sprite;
pub mod traffic;
pub mod viewport;
pub mod wires;
