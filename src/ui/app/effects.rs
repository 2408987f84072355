//! Hands each [`Effect`] to the folder that performs it.

use crate::state::Effect;
use crate::ui::{files, import, lessons, startup};

pub fn perform(effect: Effect) {
    match effect {
        Effect::SaveFile => files::save_file(),
        Effect::OpenAddress => startup::open_address(),
        Effect::OpenLesson(id) => startup::open_lesson(&id),
        Effect::Undelete { key, json, open_as } => files::undelete(key, &json, open_as),
        Effect::Import(effect) => import::perform(effect),
        Effect::Lesson(effect) => lessons::perform(effect),
    }
}
