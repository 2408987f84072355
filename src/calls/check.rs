//! Searching a design, and trying fixes for what was found.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Outcome, Request};
use crate::check::{Bounds, Cure, Finding, Report, check, cures};
use crate::scenario::Scenario;

#[derive(Serialize, Deserialize)]
pub struct Check {
    pub scenario: Rc<Scenario>,
    pub bounds: Bounds,
}

impl Request for Check {
    type Answer = Report;
    /// The number of states seen.
    type Progress = u64;

    fn run(self, progress: &mut dyn FnMut(u64)) -> Outcome<Report> {
        Ok(check(&self.scenario, &self.bounds, progress)?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Cures {
    pub scenario: Rc<Scenario>,
    pub bounds: Bounds,
    pub finding: Finding,
}

impl Request for Cures {
    type Answer = Vec<Cure>;
    /// The number of states seen.
    type Progress = u64;

    fn run(self, progress: &mut dyn FnMut(u64)) -> Outcome<Vec<Cure>> {
        Ok(cures(&self.scenario, &self.bounds, self.finding, progress)?)
    }
}
