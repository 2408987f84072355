//! What this browser remembers of each lesson: its finished steps, its best score, and the learner's place and code.

use crate::calls::to_json;
use crate::scenario::{Language, read_json};
use crate::state::lesson::{CodingMsg, LessonMsg, Place, Sheet};
use crate::state::{Notice, Tone};
use crate::ui::browser::storage;
use crate::ui::store;

const LANGUAGE_KEY: &str = "warren-lesson-language";

fn score_key(key: &str) -> String {
    format!("{key}:score")
}

fn place_key(key: &str) -> String {
    format!("{key}:place")
}

fn sheet_key(key: &str, step: usize, language: Language) -> String {
    format!("{key}:code:{step}:{}", language.word())
}

pub fn load_sheets(key: String, steps: usize) {
    let keys = (0..steps).flat_map(|step| Language::ALL.map(|language| sheet_key(&key, step, language)));
    let sheets = keys.filter_map(|key| read_json(&storage::get(&key)?).ok()).collect();
    let stored = storage::get(LANGUAGE_KEY);
    let language = Language::ALL.into_iter().find(|language| stored.as_deref() == Some(language.word()));
    store::send(CodingMsg::Loaded { key, language, sheets });
}

pub fn save_sheet(key: &str, sheet: &Sheet) {
    store::send(CodingMsg::Saved(storage::set(&sheet_key(key, sheet.step, sheet.language), &to_json(sheet))));
}

pub fn save_language(language: Language) {
    storage::set(LANGUAGE_KEY, language.word());
}

/// A place is used only if it agrees with the finished steps, which another tab may have taken further.
pub fn load_place(key: &str) {
    let progress = storage::get(key).unwrap_or_default();
    let place = storage::get(&place_key(key)).and_then(|place| read_json::<Place>(&place).ok());
    let place = place.filter(|place| place.progress == progress);
    if let Some(place) = place.or((!progress.is_empty()).then(|| Place { progress, ..Place::default() })) {
        store::send(LessonMsg::Return(Box::new(place)));
    }
}

pub fn load_place_at(key: &str, marks: &str) {
    if storage::set(key, marks) {
        load_place(key);
    }
}

/// Another tab may have gone further, and only Start over takes that back.
pub fn save(key: &str, marks: &str, score: Option<usize>) {
    let is_news = marks.is_empty() || storage::get(key).is_none_or(|stored| stored.len() <= marks.len());
    // In a frame it is for the host to keep results.
    if is_news && !storage::set(key, marks) && store::read(|state| !state.options.framed) {
        store::send(Notice::new(
            Tone::Warn,
            "This browser cannot keep your progress, so a reload would lose it.",
        ));
    }
    if let Some(score) = score.filter(|score| best_score(key) < Some(*score)) {
        storage::set(&score_key(key), &score.to_string());
    }
}

pub fn save_place(key: &str, place: &Place) {
    if storage::get(key).unwrap_or_default() == place.progress {
        storage::set(&place_key(key), &to_json(place));
    }
}

pub fn best_score(key: &str) -> Option<usize> {
    storage::get(&score_key(key))?.parse().ok()
}

pub fn is_started(key: &str) -> bool {
    storage::get(key).is_some_and(|marks| !marks.is_empty())
}
