//! What the side panel and the charts keep.

use super::{AppState, Msg};

#[derive(Default)]
pub struct PanelsState {}

pub enum PanelsMsg {}

impl From<PanelsMsg> for Msg {
    fn from(msg: PanelsMsg) -> Self {
        Self::Panels(msg)
    }
}

impl AppState {
    pub(super) fn apply_panels(&mut self, msg: PanelsMsg) {
        match msg {}
    }
}
