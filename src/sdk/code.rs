//! Client code for a scenario.

use serde::Deserialize;
use serde_json::{Map, Value};
use wasm_bindgen::prelude::*;

use super::{read_scenario, to_json};
use crate::convert::code::{Client, Form, Project};
use crate::scenario::{Problem, read_json};

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    scenario: Value,
    client: Client,
    #[serde(default)]
    options: Options,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    form: Option<Form>,
}

/// `{scenario, client, options}` gives every file's text by its name.
#[wasm_bindgen]
pub fn export_code(json: &str) -> Result<String, JsError> {
    let request: Request = read_json(json).map_err(Problem::unplaced)?;
    let scenario = read_scenario(&request.scenario)?;
    let project = Project::new(&scenario, request.client);
    let files =
        if request.options.form == Some(Form::Short) { project.short_files() } else { project.files() };
    to_json(&files.into_iter().map(|file| (file.name, file.text.into())).collect::<Map<_, _>>())
}
