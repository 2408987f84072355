//! Where everything on the board is drawn, and how fast it moves.

mod column;
pub mod focus;
pub mod labels;
pub mod layout;
pub mod pace;
