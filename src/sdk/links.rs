//! Links, for callers that hold a scenario as an object.

use wasm_bindgen::prelude::*;

use crate::present::transport::mismatch;
use crate::scenario::{Link, Problem, Scenario, read_json};
use crate::sim::Timeline;

/// The link carries the text as given, so that decoding gives back the very same object.
#[wasm_bindgen]
pub fn encode_link(scenario: String, run: Option<String>) -> Result<String, JsError> {
    let board = Scenario::read(&scenario).map_err(Problem::unplaced)?;
    if let Some(run) = &run {
        let run = read_json(run).map_err(|problem| problem.unplaced().within("run"))?;
        let replayed = Timeline::new(board.into())?.quiet().replay(&run);
        replayed.map_err(|divergence| Problem::new("run", mismatch(&divergence)))?;
    }
    Ok(Link::Scenario { scenario, run }.encode()?)
}

#[wasm_bindgen]
pub fn decode_link(text: &str) -> Result<String, JsError> {
    let Link::Scenario { scenario, .. } = Link::decode(text)? else {
        return Err(JsError::new("This link holds a lesson, not a scenario."));
    };
    Scenario::read(&scenario).map_err(Problem::unplaced)?;
    Ok(scenario)
}
