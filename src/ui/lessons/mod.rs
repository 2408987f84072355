//! Lessons beside the board: playing one, choosing one and writing one.

mod catalogue;
mod code;
mod editor;
mod path;
mod player;
mod program;
mod progress;
mod prose;
mod scorm;
mod step;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

pub use catalogue::LessonsDialog;

use super::browser::listen;
use super::widgets::mount;
use super::{store, worker};
use crate::calls::{ProveLesson, RecordMoves};
use crate::state::lesson::{DraftMsg, LessonEffect, LessonMsg};

pub fn perform(effect: LessonEffect) {
    match effect {
        LessonEffect::LoadPlace { key } => progress::load_place(&key),
        LessonEffect::LoadPlaceAt { key, marks } => progress::load_place_at(&key, &marks),
        LessonEffect::SavePlace { key, place } => progress::save_place(&key, &place),
        LessonEffect::SaveProgress { key, marks, score } => progress::save(&key, &marks, score),
        LessonEffect::LoadSheets { key, steps } => progress::load_sheets(key, steps),
        LessonEffect::SaveSheet { key, sheet } => progress::save_sheet(&key, &sheet),
        LessonEffect::SaveLanguage(language) => progress::save_language(language),
        LessonEffect::Prove(lesson) => spawn_local(async move {
            let found = worker::run(ProveLesson(lesson.clone())).await;
            store::send(DraftMsg::Proved(lesson, found));
        }),
        LessonEffect::Record { lesson, step, list, first, run } => spawn_local(async move {
            let recording = worker::run(RecordMoves { lesson: lesson.clone(), step, list, first, run }).await;
            store::send(DraftMsg::Recorded(lesson, recording.map(Box::new)));
        }),
    }
}

#[component]
pub fn LessonPanel() -> Html {
    use_effect_with((), |()| {
        listen(&gloo::utils::window(), "pagehide", |_| _ = store::send(LessonMsg::Remember));
        listen(&gloo::utils::document(), "visibilitychange", |_| _ = store::send(LessonMsg::Remember));
    });
    match *store::use_view(|state| (state.lessons.session().is_some(), state.lessons.draft().is_some())) {
        (true, _) => mount::<player::Player>(),
        (_, true) => mount::<editor::Editor>(),
        _ => Html::default(),
    }
}
