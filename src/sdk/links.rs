//! Links, for callers that hold a scenario as an object.

use wasm_bindgen::prelude::*;

use crate::scenario::{Link, Problem, Scenario};

/// The link carries the text as given, so that decoding gives back the very same object.
#[wasm_bindgen]
pub fn encode_link(scenario: String) -> Result<String, JsError> {
    Scenario::read(&scenario).map_err(Problem::unplaced)?;
    Ok(Link::Scenario { scenario, run: None }.encode()?)
}

#[wasm_bindgen]
pub fn decode_link(text: &str) -> Result<String, JsError> {
    let Link::Scenario { scenario, .. } = Link::decode(text)? else {
        return Err(JsError::new("This link holds a lesson, not a scenario."));
    };
    Scenario::read(&scenario).map_err(Problem::unplaced)?;
    Ok(scenario)
}
