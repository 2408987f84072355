//! Search over the simulation's choices, for a run that loses a job, does one twice or never ends.
//!
//! There is no second model: the search takes the same [`World::step`](crate::sim::World::step) as playing.

mod candidates;
mod cure;
mod graph;
mod report;
mod search;
mod stepper;
mod witness;

pub use cure::cures;
pub use report::*;
use search::Search;

use crate::scenario::{Problem, Scenario};

/// Searches within the bounds. `progress` is told now and then how many states have been seen.
pub fn check(scenario: &Scenario, bounds: &Bounds, progress: &mut dyn FnMut(u64)) -> Result<Report, Problem> {
    Ok(Search::new(scenario, bounds, true)?.run(None, progress))
}

/// The same with no symmetry and no independent-step reduction: slow, and what `check` is tested against.
pub fn check_unreduced(scenario: &Scenario, bounds: &Bounds) -> Result<Report, Problem> {
    Ok(Search::new(scenario, bounds, false)?.run(None, &mut |_| {}))
}
