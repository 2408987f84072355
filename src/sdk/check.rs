//! `check`, `cures` and `tryCures`, for programs.

use js_sys::Function;
use serde::Deserialize;
use serde_json::Value;
use wasm_bindgen::prelude::*;

use super::{read_scenario, to_json};
use crate::check::{self as search, Bounds, Finding};
use crate::scenario::{Problem, Scenario, read_json};

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    scenario: Value,
    #[serde(default)]
    bounds: Option<Bounds>,
    finding: Option<Finding>,
}

fn read(request: &str) -> Result<(Scenario, Bounds, Option<Finding>), Problem> {
    let Request { scenario, bounds, finding } = read_json(request).map_err(Problem::unplaced)?;
    Ok((read_scenario(&scenario)?, bounds.unwrap_or_default(), finding))
}

fn reporter(progress: &Function) -> impl FnMut(u64) {
    // A listener that throws has no say in the search.
    |states| _ = progress.call1(&JsValue::NULL, &(states as f64).into())
}

#[wasm_bindgen]
pub fn check(request: &str, progress: &Function) -> Result<String, JsError> {
    let (scenario, bounds, _) = read(request)?;
    to_json(&search::check(&scenario, &bounds, &mut reporter(progress))?)
}

#[wasm_bindgen]
pub fn cures(request: &str, progress: &Function) -> Result<String, JsError> {
    let (scenario, bounds, finding) = read(request)?;
    to_json(&search::cures(&scenario, &bounds, required(finding)?, &mut reporter(progress))?)
}

#[wasm_bindgen]
pub fn try_cures(request: &str, progress: &Function) -> Result<String, JsError> {
    let (scenario, bounds, finding) = read(request)?;
    let mut progress = reporter(progress);
    to_json(&search::try_cures(&scenario, &bounds, required(finding)?, None, &mut |states, _| {
        progress(states)
    })?)
}

fn required(finding: Option<Finding>) -> Result<Finding, Problem> {
    finding.ok_or_else(|| Problem::new("finding", "is required"))
}
