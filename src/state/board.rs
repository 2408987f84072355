//! How the board is looked at.

use super::{AppState, Msg};

#[derive(Default)]
pub struct BoardState {}

pub enum BoardMsg {}

impl From<BoardMsg> for Msg {
    fn from(msg: BoardMsg) -> Self {
        Self::Board(msg)
    }
}

impl AppState {
    pub(super) fn apply_board(&mut self, msg: BoardMsg) {
        match msg {}
    }
}
