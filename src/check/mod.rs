//! Search over the simulation's choices, for a run that loses a job, does one twice or never ends.

mod report;

pub use report::*;

use crate::scenario::{Problem, Scenario};

/// Searches within the bounds. `progress` is told now and then how many states have been seen.
pub fn check(
    _scenario: &Scenario,
    _bounds: &Bounds,
    _progress: &mut dyn FnMut(u64),
) -> Result<Report, Problem> {
    todo!()
}

/// The smallest changes of settings that remove a finding, each verified by searching again.
pub fn cures(
    _scenario: &Scenario,
    _bounds: &Bounds,
    _finding: Finding,
    _progress: &mut dyn FnMut(u64),
) -> Result<Vec<Cure>, Problem> {
    todo!()
}
