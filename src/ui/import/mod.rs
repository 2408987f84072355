//! A real broker's definitions, in and out. The worker does the work; these dialogs show its answers.

mod choose;
mod demonstration;
mod review;

use serde_json::Value;

pub use choose::ImportDialog;
pub use review::ReviewDialog;

use crate::scenario::{Scenario, read_json};
use crate::state::import::ImportEffect;
use crate::ui::worker;

pub fn perform(effect: ImportEffect) {
    match effect {
        ImportEffect::LeaveDemonstration => demonstration::come_back(),
    }
}

/// Answers are read as plain values, so that the first visit carries no code for their types.
type Answer = Result<Value, String>;

fn ask(name: &'static str, request: String, on_answer: Box<dyn FnOnce(Answer)>) {
    wasm_bindgen_futures::spawn_local(async move {
        let answer = worker::ask(name, &request).await;
        on_answer(answer.and_then(|json| read_json(&json).map_err(|problem| problem.to_string())));
    });
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn scenario_in(answer: &Value) -> Result<Scenario, String> {
    Scenario::read(&answer["scenario"].to_string()).map_err(|problem| problem.to_string())
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
