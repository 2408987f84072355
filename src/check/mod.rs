//! Search over the simulation's choices, for a run that loses a job, does one twice or never ends.
//!
//! There is no second model: the search takes the same [`World::step`](crate::sim::World::step) as playing.

mod candidates;
mod cure;
mod doubt;
mod graph;
mod report;
mod search;
mod stepper;
mod trail;
mod witness;

pub use cure::{Attempts, Cure, Difference, Proof, Safeguard, cures, try_cures};
pub use doubt::Doubt;
pub use report::{Answer, Answers, Bounds, Finding, Report};
use search::Search;
pub use trail::Trail;

use crate::scenario::{Problem, Scenario};

/// Searches within the bounds. `progress` is told now and then how many states have been seen.
pub fn check(scenario: &Scenario, bounds: &Bounds, progress: &mut dyn FnMut(u64)) -> Result<Report, Problem> {
    Ok(Search::new(scenario, bounds, true)?.run(None, progress))
}

/// Like [`check`], but `watch` is shown the report so far. With `stop_at`, the search ends as soon as it
/// finds that, and whatever it has not found by then is [`Doubt::NotSearched`].
pub fn search(
    scenario: &Scenario,
    bounds: &Bounds,
    stop_at: Option<Finding>,
    watch: &mut dyn FnMut(&Report),
) -> Result<Report, Problem> {
    let progress = &mut |states| watch(&Report { states, ..Report::default() });
    Ok(Search::new(scenario, bounds, true)?.run(stop_at, progress))
}

/// The same with no symmetry and no independent-step reduction: slow, and what `check` is tested against.
pub fn check_unreduced(scenario: &Scenario, bounds: &Bounds) -> Result<Report, Problem> {
    Ok(Search::new(scenario, bounds, false)?.run(None, &mut |_| {}))
}

/// Groups of publishers whose jobs cannot affect those of another group.
fn publishers_by_flow(scenario: &Scenario) -> Vec<Vec<crate::broker::Name>> {
    vec![scenario.publishers.iter().map(|publisher| publisher.name.clone()).collect()]
}
