//! Client code for a scenario.

use serde::Deserialize;
use serde_json::{Map, Value};
use wasm_bindgen::prelude::*;

use super::{read_scenario, to_json};
use crate::convert::code::{Client, Project};
use crate::scenario::{Problem, read_json};

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    scenario: Value,
    client: Client,
}

/// `{scenario, client}` gives every file's text by its name.
#[wasm_bindgen]
pub fn export_code(json: &str) -> Result<String, JsError> {
    let request: Request = read_json(json).map_err(Problem::unplaced)?;
    let files = Project::new(&read_scenario(&request.scenario)?, request.client).files().into_iter();
    to_json(&files.map(|file| (file.name, file.text.into())).collect::<Map<_, _>>())
}
