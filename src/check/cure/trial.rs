//! Makes changes to a design and searches the flow that they were made in.

use std::rc::Rc;

use super::suspects::{Remedy, remedies};
use super::{Cure, Step};
use crate::broker::Name;
use crate::check::{Answer, Bounds, Finding, Report, Trail, publishers_by_flow, search};
use crate::scenario::Scenario;
use crate::sim::{Run, Timeline};

/// For one cure. Nearly all of them end at once, at a run that still fails.
const MOST_SEARCHES: usize = 100;

/// A changed design, and what a search of one of its flows said.
#[derive(Clone)]
pub struct Trial {
    /// Only those that changed something, in the order in which they were made.
    pub steps: Vec<Step>,
    pub scenario: Scenario,
    pub report: Report,
}

impl Trial {
    pub fn is_proven(&self, finding: Finding) -> bool {
        *self.report.answer(finding) == Answer::None
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.steps.iter().all(|step| self.steps.contains(step))
    }
}

pub struct Trials<'a> {
    pub original: &'a Scenario,
    pub finding: Finding,
    /// False once a search could not tell, or a remedy was left untried.
    pub complete: bool,
    pub states: u64,
    bounds: &'a Bounds,
    watch: &'a mut dyn FnMut(u64, Option<&[Cure]>),
    /// The report for each flow and sorted list of steps that was searched.
    known: Vec<(Vec<Name>, Vec<Step>, Report)>,
    searches_left: usize,
}

/// The design without the other publishers.
pub fn with_only(scenario: &Scenario, publishers: &[Name]) -> Scenario {
    let mut part = Scenario { faults: Vec::new(), ..scenario.clone() };
    part.publishers.retain(|publisher| publishers.contains(&publisher.name));
    part
}

/// These publishers, and all whose jobs can meet theirs.
fn flow_of(scenario: &Scenario, publishers: &[Name], bounds: &Bounds) -> Vec<Name> {
    let flows = publishers_by_flow(scenario, bounds.order).into_iter();
    flows.filter(|flow| flow.iter().any(|publisher| publishers.contains(publisher))).flatten().collect()
}

impl<'a> Trials<'a> {
    pub fn new(
        original: &'a Scenario,
        bounds: &'a Bounds,
        finding: Finding,
        watch: &'a mut dyn FnMut(u64, Option<&[Cure]>),
    ) -> Self {
        Self {
            original,
            finding,
            complete: true,
            states: 0,
            bounds,
            watch,
            known: Vec::new(),
            searches_left: 0,
        }
    }

    pub fn tell(&mut self, cures: &[Cure]) {
        (self.watch)(self.states, Some(cures));
    }

    /// `None` for a design that RabbitMQ would refuse.
    pub fn search(&mut self, scenario: &Scenario) -> Option<Report> {
        let watch = &mut |report: &Report| (self.watch)(self.states + report.states, None);
        let report = search(scenario, self.bounds, Some(self.finding), watch).ok()?;
        self.states += report.states;
        self.complete &= !matches!(report.answer(self.finding), Answer::CouldNotTell { .. });
        Some(report)
    }

    /// The publishers of the flow in which a run fails, and what might help.
    pub fn diagnose(&mut self, scenario: &Scenario, run: &Run) -> Option<(Vec<Name>, Vec<Remedy>)> {
        let mut timeline = Timeline::new(Rc::new(scenario.clone())).ok()?;
        let trail = timeline.replay(run).ok().and_then(|()| Trail::of(&timeline, self.finding));
        self.complete &= trail.is_some();
        let trail = trail?;
        let remedies = remedies(scenario, &trail, self.finding);
        Some((flow_of(scenario, &[trail.publisher], self.bounds), remedies))
    }

    /// Adds a remedy to the `settled` steps, and then whatever else the flow needs, and no more.
    pub fn cure(&mut self, settled: &[Step], remedy: Remedy, flow: &[Name]) -> Option<Trial> {
        self.searches_left = MOST_SEARCHES;
        let mut best = self.grow(settled, remedy, flow)?;
        let mut spares = best.steps[settled.len()..].to_vec();
        spares.sort();
        // Where the search cannot tell, each attempt would run to its limit and still prove nothing.
        for spare in spares.iter().filter(|_| best.is_proven(self.finding)).collect::<Vec<_>>() {
            let (steps, scenario) = self.make(best.steps.iter().filter(|step| *step != spare));
            if steps.len() > settled.len()
                && let Some(trial) =
                    self.attempt(steps, scenario, flow).filter(|it| it.is_proven(self.finding))
            {
                best = trial;
            }
        }
        Some(best)
    }

    fn grow(&mut self, made: &[Step], remedy: Remedy, flow: &[Name]) -> Option<Trial> {
        let (steps, scenario) = self.make(made.iter().chain(&remedy));
        if steps.len() == made.len() {
            return None;
        }
        self.complete &= self.searches_left > 0;
        self.searches_left = self.searches_left.checked_sub(1)?;
        let trial = self.attempt(steps, scenario, flow)?;
        let Some(run) = trial.report.run(self.finding) else { return Some(trial) };
        let (_, remedies) = self.diagnose(&part(&trial.scenario, flow, self.bounds), run)?;
        remedies.into_iter().find_map(|remedy| self.grow(&trial.steps, remedy, flow))
    }

    /// The steps that change something, and the design with them made.
    fn make<'s>(&self, steps: impl Iterator<Item = &'s Step>) -> (Vec<Step>, Scenario) {
        let mut scenario = self.original.clone();
        let mut made = Vec::new();
        for Step { safeguard, nodes } in steps {
            let nodes: Vec<_> =
                nodes.iter().filter(|node| safeguard.set(&mut scenario, node)).cloned().collect();
            if !nodes.is_empty() {
                made.push(Step { safeguard: *safeguard, nodes });
            }
        }
        (made, scenario)
    }

    fn attempt(&mut self, steps: Vec<Step>, scenario: Scenario, flow: &[Name]) -> Option<Trial> {
        let mut sorted = steps.clone();
        sorted.sort();
        let known = self.known.iter().find(|(other_flow, other, _)| other_flow == flow && *other == sorted);
        let report = match known {
            Some((_, _, report)) => report.clone(),
            None => {
                let report = self.search(&part(&scenario, flow, self.bounds))?;
                self.known.push((flow.to_vec(), sorted, report.clone()));
                report
            }
        };
        Some(Trial { steps, scenario, report })
    }
}

/// A change can join two flows, so the flow is looked up again in the changed design.
fn part(scenario: &Scenario, flow: &[Name], bounds: &Bounds) -> Scenario {
    with_only(scenario, &flow_of(scenario, flow, bounds))
}
