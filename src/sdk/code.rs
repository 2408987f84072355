//! Client code for a scenario.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wasm_bindgen::prelude::*;

use super::{from_json, read_scenario, to_json};
use crate::convert::code::{Client, File, Project, highlight};
use crate::scenario::{NodeId, Scenario};

#[derive(Deserialize)]
struct Request {
    scenario: Value,
    client: Client,
    node: Option<NodeId>,
}

fn read(request_json: &str) -> Result<(Scenario, Request), JsError> {
    let request: Request = from_json(request_json)?;
    Ok((read_scenario(&request.scenario)?, request))
}

/// `{scenario, client}` gives every file's text by its name.
#[wasm_bindgen]
pub fn export_code(request_json: &str) -> Result<String, JsError> {
    let (scenario, Request { client, .. }) = read(request_json)?;
    let files = Project::new(&scenario, client).files().into_iter();
    to_json(&files.map(|file| (file.name, file.text.into())).collect::<Map<_, _>>())
}

/// The same files as a zip archive, in base64.
#[wasm_bindgen]
pub fn code_archive(request_json: &str) -> Result<String, JsError> {
    let (scenario, Request { client, .. }) = read(request_json)?;
    Ok(BASE64_STANDARD.encode(Project::new(&scenario, client).zip()?))
}

/// The program of `node`, or with no node the topology and policies: `[{name, text, runs: [[class, text]]}]`.
#[wasm_bindgen]
pub fn code_listing(request_json: &str) -> Result<String, JsError> {
    let (scenario, Request { client, node, .. }) = read(request_json)?;
    let project = Project::new(&scenario, client);
    let files =
        node.and_then(|node| project.program(&node)).map_or_else(|| project.broker_files(), |it| vec![it]);
    let listed =
        |File { name, text }: &File| json!({"name": name, "text": text, "runs": highlight(name, text)});
    to_json(&files.iter().map(listed).collect::<Value>())
}
