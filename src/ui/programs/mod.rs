//! Programs: the panel that shows one's code beside the board, and the loop that gives processes their turns.

mod panel;
mod turns;

pub use panel::ProgramPanel;
pub use turns::{load_runtime, supply_turns};
