//! What the page's worker does for lessons, and the proof of a lesson for authors' own tests.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::{from_json, to_json};
use crate::convert::scorm::Package;
use crate::lesson::{self, Lesson};
use crate::scenario::{Scenario, read_json};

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

#[derive(Deserialize)]
struct Submission {
    /// The text of the lesson file.
    lesson: String,
    step: usize,
    /// The text of the learner's scenario.
    design: String,
}

#[wasm_bindgen]
pub fn judge_lesson(request: &str) -> Result<String, JsError> {
    let Submission { lesson, step, design } = from_json(request)?;
    to_json(&lesson::judge(&Lesson::read(&lesson)?, step, &Scenario::read(&design)?)?)
}

#[derive(Deserialize)]
struct Take {
    /// The text of the lesson file.
    lesson: String,
    step: usize,
    /// The texts of the scenario that the author's run began with, and of that run.
    scenario: String,
    run: String,
}

#[wasm_bindgen]
pub fn record_solution(request: &str) -> Result<String, JsError> {
    let Take { lesson, step, scenario, run } = from_json(request)?;
    let recording = lesson::record(&lesson, step, &Scenario::read(&scenario)?, &read_json(&run)?)?;
    to_json(&json!({ "lesson": recording.lesson, "conditions": recording.conditions }))
}

/// The zip, in base64url.
#[wasm_bindgen]
pub fn export_scorm(request: &str) -> Result<String, JsError> {
    Ok(URL_SAFE_NO_PAD.encode(from_json::<Package>(request)?.zip()?))
}
