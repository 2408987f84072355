//! Lessons beside the board: playing one, choosing one and writing one.

mod author;
mod catalogue;
mod draft;
mod form;
mod player;
mod prose;
mod scorm;
mod session;

use yew::prelude::*;

pub use catalogue::LessonsDialog;

use super::store::{self, LessonSource};
use crate::lesson::Lesson;
use crate::scenario::Problem;
use crate::state::lesson::LessonEffect;

pub fn perform(effect: LessonEffect) {
    match effect {
        LessonEffect::OpenDraft(text) => draft::open(&text),
        LessonEffect::RestoreDraft(file) => draft::update(&|draft| draft.file = file.clone()),
    }
}

/// Opens a lesson file. A built-in lesson comes with its `prose` already rendered. `resume` is the `progress`
/// of an earlier result; without it, the progress saved in this browser is used.
pub fn open(text: &str, prose: Option<&str>, resume: Option<&str>) -> Result<(), Problem> {
    let lesson = Lesson::read(text)?;
    let source = match prose {
        Some(_) => LessonSource::BuiltIn(lesson.id.as_str().into()),
        None => LessonSource::Text(text.into()),
    };
    session::begin(lesson, text, source, session::Purpose::Learn { prose, resume })?;
    draft::put_away();
    Ok(())
}

/// Leaves the board as it is, free to edit.
pub fn close() {
    draft::put_away();
    session::end();
    store::update(|state| state.lesson = None);
}

#[component]
pub fn LessonPanel() -> Html {
    use_effect(player::follow);
    store::use_view(|_| (session::version(), player::shows_code()));
    store::use_changes(std::rc::Rc::new(session::watch_board));
    session::read(player::view).or_else(|| draft::read(author::view)).unwrap_or_default()
}
