//! Importing, reviewing and exporting topologies.

use serde::Deserialize;
use serde_json::Value;
use wasm_bindgen::prelude::*;

use super::{read_scenario, to_json};
use crate::broker::Version;
use crate::calls::ImportDefinitions;
use crate::convert::definitions::{self, DEFINITIONS_BYTES, ExportOptions};
use crate::convert::review::{self, ChangeKind, Shown};
use crate::scenario::{Problem, read_json, read_json_up_to};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    scenario: Value,
    options: ExportOptions,
    index: usize,
}

#[derive(Deserialize)]
struct ChangeRequest {
    scenario: Value,
    kind: ChangeKind,
    case: usize,
    rabbitmq: Version,
}

fn request(json: &str) -> Result<Request, Problem> {
    read_json(json).map_err(Problem::unplaced)
}

#[wasm_bindgen]
pub fn import_definitions(json: &str) -> Result<String, JsError> {
    // Quoting the file's text can double it. The importer applies the real limit.
    let request: ImportDefinitions =
        read_json_up_to(json, 2 * DEFINITIONS_BYTES).map_err(Problem::unplaced)?;
    to_json(&request.import()?)
}

#[wasm_bindgen]
pub fn export_definitions(json: &str) -> Result<String, JsError> {
    let request = request(json)?;
    Ok(definitions::export(&read_scenario(&request.scenario)?, &request.options).text.to_string())
}

#[wasm_bindgen]
pub fn review_scenario(json: &str) -> Result<String, JsError> {
    to_json(&review::review(&read_scenario(&request(json)?.scenario)?)?)
}

#[wasm_bindgen]
pub fn demonstrate_finding(json: &str) -> Result<String, JsError> {
    let request = request(json)?;
    to_json(&review::demonstrate(&read_scenario(&request.scenario)?, request.index)?)
}

#[wasm_bindgen]
pub fn demonstrate_change(json: &str) -> Result<String, JsError> {
    let ChangeRequest { scenario, kind, case, rabbitmq } = read_json(json).map_err(Problem::unplaced)?;
    to_json(&review::show(&read_scenario(&scenario)?, Shown::Change { kind, case, rabbitmq })?)
}
