//! `createSimulation`: a timeline with no page.

use std::rc::Rc;

use serde_json::Value;
use wasm_bindgen::prelude::*;

use super::to_js;
use crate::broker::Millis;
use crate::present::inspect::{job_called, told_events, told_journey};
use crate::scenario::{Problem, Scenario, excerpt, limits, read_json};
use crate::sim::{Action, Run, Timeline};

#[wasm_bindgen]
pub struct Simulation(Timeline);

pub fn milliseconds(value: &JsValue) -> Result<u64, Problem> {
    let ms = value.as_f64().filter(|ms| (0.0..=limits::TIME_MS as f64).contains(ms));
    let refusal =
        || Problem::new("ms", format!("must be a number of milliseconds from 0 to {}", limits::TIME_MS));
    Ok(ms.ok_or_else(refusal)?.round() as u64)
}

/// A caller may give a job's number as a number.
pub fn read_action(json: &str) -> Result<Action, Problem> {
    let mut action: Value = read_json(json).map_err(Problem::unplaced)?;
    if let Some(number) = action.get_mut("job").filter(|job| job.is_number()) {
        *number = number.to_string().into();
    }
    read_json(&action.to_string()).map_err(Problem::unplaced)
}

#[wasm_bindgen]
impl Simulation {
    #[wasm_bindgen(constructor)]
    pub fn new(scenario: Option<String>) -> Result<Self, JsError> {
        let scenario = Scenario::read(scenario.as_deref().unwrap_or("null")).map_err(Problem::unplaced)?;
        Ok(Self(Timeline::new(Rc::new(scenario))?.quiet()))
    }

    pub fn run(&mut self, ms: &JsValue) -> Result<(), JsError> {
        self.0.advance(self.0.now().after(milliseconds(ms)?), u64::MAX);
        self.refuse_if_stopped()
    }

    pub fn seek(&mut self, ms: &JsValue) -> Result<(), JsError> {
        self.0.seek(Millis(milliseconds(ms)?));
        self.refuse_if_stopped()
    }

    fn refuse_if_stopped(&self) -> Result<(), JsError> {
        let stop = self.0.world().stop().map(ToString::to_string);
        let Some(stop) = stop.or_else(|| Some(self.0.awaited()?.to_string())) else { return Ok(()) };
        Err(Problem::new("ms", format!("the run stopped at {} ms: {stop}", self.0.now().0)).into())
    }

    pub fn now(&self) -> f64 {
        self.0.now().0 as f64
    }

    pub fn ledger(&self) -> Result<JsValue, JsError> {
        to_js(&self.0.world().ledger())
    }

    pub fn stats(&self) -> Result<JsValue, JsError> {
        to_js(&self.0.world().stats())
    }

    pub fn events(&self) -> Result<JsValue, JsError> {
        to_js(&told_events(&self.0.with_log()))
    }

    pub fn journey(&self, job: &str) -> Result<JsValue, JsError> {
        let timeline = self.0.with_log();
        let unknown = format!(
            "there is no job \"{}\" at this moment. One that finished long ago is known only by its number",
            excerpt(job)
        );
        let job = job_called(&timeline, job).ok_or_else(|| Problem::new("job", unknown))?;
        to_js(&told_journey(&timeline, job))
    }

    pub fn act(&mut self, action: Option<String>) -> Result<(), JsError> {
        Ok(self.0.act(read_action(action.as_deref().unwrap_or("null"))?)?)
    }

    pub fn replay(&mut self, run: Option<String>) -> Result<(), JsError> {
        let run: Run = read_json(run.as_deref().unwrap_or("null"))
            .map_err(|problem| problem.unplaced().within("run"))?;
        self.0.replay(&run).map_err(|stop| {
            let field = if stop.moves_made < run.moves.len() {
                format!("run.moves[{}]", stop.moves_made)
            } else {
                "run".into()
            };
            Problem::new(field, format!("stopped matching at {} ms: {}", stop.at.0, stop.cause))
        })?;
        // A recorded run may well end at a limit, and its checksum says that it got there.
        if run.ledger.is_some() { Ok(()) } else { self.refuse_if_stopped() }
    }

    pub fn recording(&self) -> Result<JsValue, JsError> {
        to_js(&self.0.run())
    }

    pub fn digest(&self) -> String {
        format!("{:016x}", self.0.digest())
    }
}
