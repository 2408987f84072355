//! Work for the browser, which `ui/app/effects.rs` hands to the folder that does it.

use super::import::ImportEffect;
use super::lesson::LessonEffect;
use super::{AppState, Msg};

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Downloads the board as a scenario file.
    SaveFile,
    /// Opens what the address bar names.
    OpenAddress,
    /// Fetches and opens the built-in lesson with this id.
    OpenLesson(String),
    /// Puts a deleted playground back under its key.
    Undelete {
        key: String,
        json: String,
        open_as: Option<u32>,
    },
    Import(ImportEffect),
    Lesson(LessonEffect),
}

impl From<Effect> for Msg {
    fn from(effect: Effect) -> Self {
        Self::Perform(effect)
    }
}

impl AppState {
    pub(super) fn perform(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    /// What the messages so far have left for the browser to do, oldest first.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }
}
