//! What a search of a design has found so far, and the words for it.

mod cures;
mod found;
mod programs;
mod story;

use std::rc::Rc;

pub use cures::{CureView, DifferenceView, cure_words};
pub use found::Found;

use super::words::counted;
use crate::check::{Answer, Bounds, Doubt, Finding, Report};
use crate::scenario::Scenario;

/// One question to the checker, and as much of its answer as has come.
pub struct Inquiry {
    pub scenario: Rc<Scenario>,
    pub bounds: Bounds,
    /// The latest, which is the final one once `has_searched`.
    pub report: Report,
    pub has_searched: bool,
    pub found: Vec<Found>,
    /// States seen by the work under way.
    pub progress: u64,
    /// Why it is not going on: cancelled, or failed.
    pub halted: Option<String>,
    /// The board has programs, and the reader has yet to let any code run.
    pub needs_consent: bool,
}

/// Where one kind of finding stands.
pub enum Verdict<'a> {
    Searching,
    Found(&'a Found),
    None,
    CouldNotTell { why: &'a str, what_to_try: &'a str },
}

impl Verdict<'_> {
    pub fn words(&self) -> &'static str {
        match self {
            Self::Searching => "Searching…",
            Self::Found(_) => "found",
            Self::None => "None found within these bounds",
            Self::CouldNotTell { .. } => "Could not tell",
        }
    }
}

/// A finding's title, and what it means.
pub fn finding_words(finding: Finding) -> (&'static str, &'static str) {
    match finding {
        Finding::Loss => ("Loss", "A message is gone, and nobody is told."),
        Finding::Duplicate => ("Duplicate", "A message is done twice."),
        Finding::Livelock => ("Livelock", "A message circles for ever."),
        Finding::Unfinished => ("Left undone", "A message that could succeed is never done."),
        Finding::OutOfOrder => ("Out of order", "A message is done after a later one with the same key."),
    }
}

impl Inquiry {
    pub fn new(scenario: Rc<Scenario>, bounds: Bounds) -> Self {
        let report = Report::default();
        Self {
            scenario,
            bounds,
            report,
            has_searched: false,
            found: Vec::new(),
            progress: 0,
            halted: None,
            needs_consent: false,
        }
    }

    /// A board with no publisher and no program has no jobs to ask about.
    pub fn has_jobs(&self) -> bool {
        !self.scenario.publishers.is_empty() || self.has_programs()
    }

    pub fn has_programs(&self) -> bool {
        !self.scenario.programs.is_empty()
    }

    pub fn is_searching(&self) -> bool {
        self.has_jobs() && !self.needs_consent && self.halted.is_none() && !self.has_searched
    }

    /// The finding whose cures are to be looked for now. That need not wait for the search to end.
    pub fn curing(&self) -> Option<&Found> {
        let mut open = self.found.iter().filter(|found| found.same_as.is_none() && !found.has_tried_cures);
        open.next().filter(|_| self.halted.is_none())
    }

    pub fn is_running(&self) -> bool {
        self.is_searching() || self.curing().is_some()
    }

    pub fn found(&self, finding: Finding) -> Option<&Found> {
        self.found.iter().find(|found| found.finding == finding)
    }

    pub fn found_mut(&mut self, finding: Finding) -> Option<&mut Found> {
        self.found.iter_mut().find(|found| found.finding == finding)
    }

    /// A run that is on show stays, even if the search later prefers another: someone may be reading it.
    pub fn take_report(&mut self, report: Report, is_final: bool) {
        for finding in self.bounds.findings() {
            let Some(run) = report.run(finding).filter(|_| self.found(finding).is_none()) else { continue };
            match Found::new(&self.scenario, finding, run) {
                Ok(mut found) => {
                    found.same_as.take_if(|other| report.run(*other).is_none());
                    self.found.push(found);
                }
                Err(cause) => self.halted = Some(format!("A run was found, but did not replay: {cause}.")),
            }
        }
        (self.report, self.has_searched) = (report, is_final && self.halted.is_none());
    }

    pub fn verdict(&self, finding: Finding) -> Verdict<'_> {
        if let Some(found) = self.found(finding) {
            return Verdict::Found(found);
        }
        match (self.report.answer(finding), &self.halted) {
            (Answer::None, _) => Verdict::None,
            (Answer::CouldNotTell { doubt, why, what_to_try }, _)
                if !matches!(doubt, Doubt::NotSearched | Doubt::NotAsked) || self.has_searched =>
            {
                Verdict::CouldNotTell { why, what_to_try }
            }
            (_, Some(_)) => Verdict::CouldNotTell {
                why: "The search stopped before it had an answer.",
                what_to_try: "Search again, perhaps with fewer messages or faults.",
            },
            (_, None) => Verdict::Searching,
        }
    }

    pub fn status(&self) -> String {
        if !self.has_jobs() {
            return "Nothing sends messages yet. Add a publisher first.".into();
        }
        if self.needs_consent {
            return "The search runs the programs on this board, in the sandbox.".into();
        }
        let doing = match &self.halted {
            Some(reason) => reason,
            None if self.is_searching() => "Searching…",
            None if self.is_running() => "Now looking for cures…",
            None => "",
        };
        let extent = if self.has_searched { self.extent() } else { String::new() };
        [&extent, " ", doing].concat().trim().into()
    }

    /// What "none found" covers.
    pub fn extent(&self) -> String {
        let Self { bounds, report, .. } = self;
        let jobs = counted(bounds.jobs.into(), "message");
        let faults = match bounds.faults[..] {
            [] => "no faults".into(),
            _ => format!("up to {}", counted(bounds.max_faults.into(), "fault")),
        };
        let states = counted(report.states, "state");
        let met_a_limit = |finding: Finding| {
            matches!(
                report.answer(finding),
                Answer::CouldNotTell {
                    doubt: Doubt::StateLimit | Doubt::MemoryLimit | Doubt::ExecutionLimit,
                    ..
                }
            )
        };
        let reach = if report.complete {
            format!("The search finished, after {states}.")
        } else if bounds.findings().any(met_a_limit) {
            format!("The search did not finish: it stopped after {states}.")
        } else {
            format!("The search ended after {states}, but could not answer every question.")
        };
        if self.has_programs() && report.states == 0 {
            return "Nothing was searched.".into();
        }
        let fleets = report.instances.map_or(String::new(), |most| {
            format!(
                " It ran {most} instances of each card that has more: one for every message and every fault."
            )
        });
        format!(
            "Bounds: {jobs} per publisher, {faults}. {reach}{fleets}{}",
            programs::cautions(&self.scenario)
        )
    }
}
