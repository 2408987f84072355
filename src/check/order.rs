//! Whether order can break. That has a search of its own, since most short cuts of the other hide who goes first.

use super::plan::Plan;
use super::{Bounds, Doubt, Finding, Report};
use crate::scenario::{Problem, Scenario};

/// Searches for order, and for the other findings, within one limit of states.
pub fn search(
    scenario: &Scenario,
    bounds: &Bounds,
    stop_at: Option<Finding>,
    watch: &mut dyn FnMut(&Report),
) -> Result<Report, Problem> {
    bounds.validate()?;
    let mut report = Report::default();
    report.set(Finding::OutOfOrder, Err(Doubt::NotSearched));
    let order_is_first = stop_at.is_none_or(|finding| finding == Finding::OutOfOrder);
    for (turn, order) in [order_is_first, !order_is_first].into_iter().enumerate() {
        let states_left = bounds.max_states.saturating_sub(report.states as u32);
        let max_states = if order && turn == 0 { states_left / 2 } else { states_left }.max(1);
        let bounds = Bounds { order, max_states, ..bounds.clone() };
        let earlier = report.clone();
        let joined = |later: &Report| join(&earlier, later, order, turn == 0);
        report = joined(&Plan::new(scenario, &bounds, stop_at, &mut |so_far| watch(&joined(so_far)))?.run()?);
        watch(&report);
        if stop_at.is_some_and(|finding| report.run(finding).is_some()) {
            report.faults_reached = 0;
            break;
        }
    }
    Ok(report)
}

/// Adds the report of one of the two searches to what is known.
fn join(earlier: &Report, later: &Report, is_of_order: bool, is_first: bool) -> Report {
    let (of_order, of_others) = if is_of_order { (later, earlier) } else { (earlier, later) };
    let mut report = Report {
        states: earlier.states + later.states,
        faults_reached: if is_first {
            later.faults_reached
        } else {
            later.faults_reached.min(earlier.faults_reached)
        },
        instances: earlier.instances.max(later.instances),
        ..of_others.clone()
    };
    report.set(Finding::OutOfOrder, of_order.outcome(Finding::OutOfOrder));
    report
}
