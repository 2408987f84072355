//! The proof of a lesson for authors' own tests, and its rendered Markdown for the build.

use wasm_bindgen::prelude::*;

use super::to_json;
use crate::lesson::{self, Lesson};
use crate::scenario::read_json;

/// The nodes of each piece of Markdown in a lesson file, by that Markdown.
#[wasm_bindgen]
pub fn lesson_prose(text: &str) -> Result<String, JsError> {
    to_json(&lesson::render_all(&read_json(text)?))
}

/// A list of sentences, empty if the lesson file tells the truth.
#[wasm_bindgen]
pub fn prove_lesson(text: &str) -> Result<String, JsError> {
    to_json(&lesson::prove(&Lesson::read(text)?).iter().map(ToString::to_string).collect::<Vec<_>>())
}
