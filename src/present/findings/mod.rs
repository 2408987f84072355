//! What a search of a design has found so far, and the words for it.

mod cures;

use std::rc::Rc;

pub use cures::{cure_proof, cure_words};

use super::narration::{Line, retell};
use super::words::counted;
use crate::check::{Bounds, Cure, Finding, Report};
use crate::scenario::{Link, LinkError, Scenario};
use crate::sim::{Run, Timeline};

pub struct Found {
    pub finding: Finding,
    pub run: Run,
    pub story: Vec<Line>,
    /// `None` until they have been looked for.
    pub cures: Option<Vec<Cure>>,
}

/// One question to the checker, and as much of its answer as has come.
pub struct Inquiry {
    pub scenario: Rc<Scenario>,
    pub bounds: Bounds,
    pub report: Option<Report>,
    pub found: Vec<Found>,
    /// States seen by the work under way.
    pub progress: u64,
    /// Why it is not going on: cancelled, or failed.
    pub halted: Option<String>,
}

/// What an inquiry still needs from the checker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Search,
    Cure(Finding),
}

impl Inquiry {
    pub fn new(scenario: Rc<Scenario>, bounds: Bounds) -> Self {
        Self { scenario, bounds, report: None, found: Vec::new(), progress: 0, halted: None }
    }

    pub fn task(&self) -> Option<Task> {
        if self.halted.is_some() || self.scenario.publishers.is_empty() {
            return None;
        }
        let uncured = self.found.iter().find(|found| found.cures.is_none());
        if self.report.is_none() {
            Some(Task::Search)
        } else {
            uncured.map(|found| Task::Cure(found.finding))
        }
    }

    pub fn found(&self, finding: Finding) -> Option<&Found> {
        self.found.iter().find(|found| found.finding == finding)
    }

    pub fn take_report(&mut self, report: Report) -> Result<(), String> {
        let mut found = Vec::new();
        for finding in Finding::ALL {
            // A lost or circling job is unfinished too, and would only be told twice.
            let is_implied =
                finding == Finding::Unfinished && (report.loss.is_some() || report.livelock.is_some());
            if let Some(run) = report.run(finding).filter(|_| !is_implied) {
                found.push(self.replayed(run, finding)?);
            }
        }
        (self.report, self.found) = (Some(report), found);
        Ok(())
    }

    /// A run is shown only if it plays here as it did in the search.
    fn replayed(&self, run: &Run, finding: Finding) -> Result<Found, String> {
        let mut timeline = Timeline::new(self.scenario.clone()).map_err(|problem| problem.to_string())?;
        timeline
            .replay(run)
            .map_err(|divergence| format!("A run was found, but did not replay: {}", divergence.cause))?;
        Ok(Found { finding, run: run.clone(), story: retell(&timeline, finding), cures: None })
    }

    /// The fragment of a link to a finding's run.
    pub fn link(&self, found: &Found) -> Result<String, LinkError> {
        Link::Scenario { scenario: self.scenario.to_json(), run: serde_json::to_string(&found.run).ok() }
            .encode()
    }

    pub fn status(&self) -> String {
        match (&self.halted, &self.report) {
            _ if self.scenario.publishers.is_empty() => {
                "Nothing sends messages yet. Add a publisher first.".into()
            }
            (Some(reason), None) => reason.clone(),
            (Some(reason), Some(report)) => format!("{} {reason}", extent(&self.bounds, report)),
            (None, Some(report)) if self.task().is_some() => {
                extent(&self.bounds, report) + " Now looking for cures…"
            }
            (None, Some(report)) => extent(&self.bounds, report),
            (None, None) => "Searching…".into(),
        }
    }
}

/// A finding's title, and what it means.
pub fn finding_words(finding: Finding) -> (&'static str, &'static str) {
    match finding {
        Finding::Loss => ("Loss", "A job is gone, and nobody is told."),
        Finding::Duplicate => ("Duplicate", "A job is done twice."),
        Finding::Livelock => ("Livelock", "A job circles for ever."),
        Finding::Unfinished => ("Left undone", "A job is not lost, but its work is never done."),
    }
}

/// What "none found" covers.
fn extent(bounds: &Bounds, report: &Report) -> String {
    let jobs = counted(bounds.jobs.into(), "job");
    let faults = if bounds.faults.is_empty() {
        "no faults".into()
    } else {
        format!("up to {}", counted(bounds.max_faults.into(), "fault"))
    };
    let states = counted(report.states, "state");
    let reach = match (report.complete, report.faults_reached) {
        (true, _) => format!("The search finished, after {states}."),
        (false, 0) => format!(
            "The search did not finish: it stopped after {states}, before it had tried every run without faults."
        ),
        (false, reached) => {
            let reached = counted(reached.into(), "fault");
            format!(
                "The search did not finish: it stopped after {states}, having tried every run with fewer than {reached}."
            )
        }
    };
    format!("Bounds: {jobs} per publisher, {faults}. {reach}")
}
