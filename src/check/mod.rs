//! Search over the simulation's choices, for a run that loses a job, does one twice or never ends, and if
//! asked, for one that breaks order.
//!
//! There is no second model: the search takes the same [`World::step`](crate::sim::World::step) as playing.
//! `flows` cuts a design into parts that can be searched apart, `search` tries every run of one part, `plan`
//! decides what to search next, and `witness` turns what was found into a run of the whole design.
//! A board with programs has a search of its own, in `programs`.

mod cure;
mod doubt;
mod flows;
mod order;
mod plan;
mod programs;
mod report;
mod search;
mod trail;
mod witness;

pub use cure::{Attempts, Cure, Difference, Proof, Safeguard, cures, idle_shards, try_cures};
pub use doubt::Doubt;
use flows::publishers_by_flow;
use plan::Plan;
pub use report::{Answer, Answers, Bounds, Finding, Report};
pub use trail::Trail;

use crate::scenario::{Problem, Scenario};
use crate::sim::{Processes, block_on};

/// Searches within the bounds. `progress` is told now and then how many states have been seen.
pub fn check(scenario: &Scenario, bounds: &Bounds, progress: &mut dyn FnMut(u64)) -> Result<Report, Problem> {
    search(scenario, bounds, None, &mut |report| progress(report.states))
}

/// Like [`check`], but `watch` is shown the report so far. With `stop_at`, the search ends as soon as it
/// finds that, and whatever it has not found by then is [`Doubt::NotSearched`].
pub fn search(
    scenario: &Scenario,
    bounds: &Bounds,
    stop_at: Option<Finding>,
    watch: &mut dyn FnMut(&Report),
) -> Result<Report, Problem> {
    if !scenario.programs.is_empty() {
        return block_on(check_with(scenario, bounds, &mut Processes::none(), watch));
    }
    if bounds.order {
        return order::search(scenario, bounds, stop_at, watch);
    }
    Plan::new(scenario, bounds, stop_at, watch)?.run()
}

/// [`search`] where programs can be run. Elsewhere, a board that has any gets no answer but "could not tell".
pub async fn check_with(
    scenario: &Scenario,
    bounds: &Bounds,
    processes: &mut Processes,
    watch: &mut dyn FnMut(&Report),
) -> Result<Report, Problem> {
    if scenario.programs.is_empty() {
        return search(scenario, bounds, None, watch);
    }
    scenario.validate()?;
    bounds.validate()?;
    let mut report = programs::search(scenario, bounds, processes, watch).await;
    if bounds.order {
        report.set(Finding::OutOfOrder, Err(Doubt::OrderOfPrograms));
    }
    Ok(report)
}

/// Tries every order of steps on the whole design, with no short cut of any kind. It is slow, and it is what
/// [`check`] is tested against. With `order` in the bounds, it asks only about that.
pub fn check_unreduced(scenario: &Scenario, bounds: &Bounds) -> Result<Report, Problem> {
    Plan::new(scenario, bounds, None, &mut |_| {})?.run_unreduced()
}
