//! Imported definitions and their review.

use super::{AppState, Msg};

#[derive(Default)]
pub struct ImportState {}

pub enum ImportMsg {}

#[derive(Clone, Debug, PartialEq)]
pub enum ImportEffect {
    LeaveDemonstration,
}

impl From<ImportMsg> for Msg {
    fn from(msg: ImportMsg) -> Self {
        Self::Import(msg)
    }
}

impl AppState {
    pub(super) fn apply_import(&mut self, msg: ImportMsg) {
        match msg {}
    }
}
