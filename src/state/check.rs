//! The search for ways to lose a message.

use super::{AppState, Msg};

#[derive(Default)]
pub struct CheckState {}

pub enum CheckMsg {}

impl From<CheckMsg> for Msg {
    fn from(msg: CheckMsg) -> Self {
        Self::Check(msg)
    }
}

impl AppState {
    pub(super) fn apply_check(&mut self, msg: CheckMsg) {
        match msg {}
    }
}
