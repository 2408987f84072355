//! The commands of `tools/warren.js` that read a file.

use wasm_bindgen::prelude::*;

use super::to_json;
use crate::cli::{self, Invocation};
use crate::convert::definitions::DEFINITIONS_BYTES;
use crate::scenario::{Problem, read_json_up_to};

#[wasm_bindgen]
pub fn run_command(invocation: &str) -> Result<String, JsError> {
    // Quoting the file's text can double it. Its reader applies the real limit.
    let invocation: Invocation =
        read_json_up_to(invocation, 2 * DEFINITIONS_BYTES).map_err(Problem::unplaced)?;
    to_json(&cli::run(invocation).map_err(|problem| JsError::new(&cli::printable(&problem.to_string())))?)
}
