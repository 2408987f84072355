//! What JavaScript can call. `www/sdk/warren.js` wraps these exports, and the page's worker runs [`answer_call`].
//!
//! Documents cross as JSON text and small results as plain objects. A [`Problem`] becomes an `Error`
//! that names the field, by `?`.

mod broker;
mod check;
mod cli;
mod code;
mod definitions;
mod lessons;
mod links;
#[cfg(target_arch = "wasm32")]
mod serve;
mod simulation;

use js_sys::Function;
use serde::Serialize;
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::calls;
use crate::sandbox::JsSandbox;
use crate::scenario::{Problem, Scenario};
use crate::sim::Processes;

/// Without this a broken invariant would reach the caller as "unreachable".
pub fn throw_on_panic() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("Warren has a bug: {panic}"))));
}

/// What the page's worker runs: the JSON of a [`calls::Call`] in, and the JSON of its answer out.
#[wasm_bindgen]
pub async fn answer_call(call: String, progress: Function, programs: JsValue) -> Result<String, JsError> {
    let processes = &mut Processes::new(JsSandbox::new(programs));
    calls::answer(&call, &mut |report| _ = progress.call1(&JsValue::NULL, &report.into()), processes)
        .await
        .map_err(|error| JsError::new(&error.to_string()))
}

/// Reads and validates the scenario in a request, as a file would be.
pub fn read_scenario(value: &Value) -> Result<Scenario, Problem> {
    Scenario::read(&value.to_string()).map_err(Problem::unplaced)
}

pub fn to_json(value: &impl Serialize) -> Result<String, JsError> {
    Ok(serde_json::to_string(value)?)
}

/// Plain objects, arrays, numbers and `null`: never a `Map` or a `BigInt`.
pub fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
