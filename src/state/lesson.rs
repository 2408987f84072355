//! The lesson being played or written.

use super::{AppState, Msg};
use crate::broker::Name;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LessonSource {
    /// By id.
    BuiltIn(Name),
    /// The text of a lesson file.
    Text(Name),
}

#[derive(Default)]
pub struct LessonState {}

pub enum LessonMsg {}

#[derive(Clone, Debug, PartialEq)]
pub enum LessonEffect {
    /// With the text of a lesson file.
    OpenDraft(String),
    RestoreDraft(serde_json::Value),
}

impl From<LessonMsg> for Msg {
    fn from(msg: LessonMsg) -> Self {
        Self::Lesson(msg)
    }
}

impl AppState {
    pub(super) fn apply_lesson(&mut self, msg: LessonMsg) {
        match msg {}
    }
}
