//! Links, for callers that hold a scenario as an object.

use wasm_bindgen::prelude::*;

use crate::present::transport::mismatch;
use crate::scenario::{Link, Problem, Scenario, read_json};
use crate::sim::{Run, Timeline};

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

/// The board that the link opens, which is the last design of a run that has edits.
#[wasm_bindgen]
pub fn decode_link(text: &str) -> Result<String, JsError> {
    let Link::Scenario { scenario, run } = Link::decode(text)? else {
        return Err(JsError::new("This link holds a lesson, not a scenario."));
    };
    Scenario::read(&scenario).map_err(Problem::unplaced)?;
    let run: Option<Run> = run.and_then(|run| read_json(&run).ok());
    let edited = run.as_ref().and_then(Run::last_design).filter(|design| design.validate().is_ok());
    Ok(edited.map_or(scenario, |design| design.to_json()))
}
