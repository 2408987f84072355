//! A search in the worker, followed by a search for the cures of each finding.

use std::cell::RefCell;
use std::rc::Rc;

use crate::check::{Bounds, Cure, Finding, Report};
use crate::scenario::{Scenario, read_json};
use crate::sim::{Run, Timeline};
use crate::ui::inspector::redraw;
use crate::ui::narration::{Line, retell};
use crate::ui::worker::{self, Call};

pub struct Found {
    pub finding: Finding,
    pub run: Run,
    pub story: Vec<Line>,
    /// `None` until they have been looked for.
    pub cures: Option<Vec<Cure>>,
    /// Once someone has asked for it.
    pub link: Option<String>,
}

/// One question and as much of its answer as has come.
#[derive(Default)]
pub struct Search {
    pub scenario: Rc<Scenario>,
    pub bounds: Bounds,
    pub report: Option<Report>,
    pub found: Vec<Found>,
    /// States seen by the work under way.
    pub progress: u64,
    /// Why it is not going on: cancelled, or failed.
    pub halted: Option<String>,
    call: Option<Call>,
}

thread_local!(static SEARCH: RefCell<Search> = RefCell::default());

pub fn with_search<T>(change: impl FnOnce(&mut Search) -> T) -> T {
    SEARCH.with_borrow_mut(change)
}

impl Search {
    /// An answer is kept for as long as its question stays the same.
    pub fn ask(&mut self, scenario: Rc<Scenario>, bounds: Bounds) {
        if (&scenario, &bounds) != (&self.scenario, &self.bounds) {
            *self = Self { scenario, bounds, ..Self::default() };
        }
        if self.call.is_some() || self.halted.is_some() || self.scenario.publishers.is_empty() {
            return;
        }
        let (name, finding) = match (&self.report, self.found.iter().find(|found| found.cures.is_none())) {
            (None, _) => ("check", String::new()),
            (Some(_), Some(found)) => ("cures", format!(r#","finding":"{}""#, word(found.finding))),
            (Some(_), None) => return,
        };
        let bounds = serde_json::to_string(&self.bounds).unwrap_or_default();
        let request = format!(r#"{{"scenario":{},"bounds":{bounds}{finding}}}"#, self.scenario.to_json());
        let on_progress = |states: f64| {
            with_search(|search| search.progress = states as u64);
            redraw();
        };
        let on_done = |answer| {
            with_search(|search| search.halted = search.take_answer(answer).err());
            redraw();
        };
        self.progress = 0;
        self.call = Some(worker::call(name, &request, on_progress.into(), on_done.into()));
    }

    pub fn is_running(&self) -> bool {
        self.call.is_some()
    }

    /// Stops the worker. With no reason given, the next [`ask`](Self::ask) takes the work up again.
    pub fn halt(&mut self, reason: Option<&str>) {
        self.call = None;
        self.halted = reason.map(Into::into);
    }

    fn take_answer(&mut self, answer: Result<String, String>) -> Result<(), String> {
        self.call = None;
        let answer = answer.map_err(|error| format!("The search failed: {error}"))?;
        if let Some(found) = self.found.iter_mut().find(|found| found.cures.is_none()) {
            found.cures = Some(read_json(&answer).map_err(|problem| problem.to_string())?);
            return Ok(());
        }
        let report: Report = read_json(&answer).map_err(|problem| problem.to_string())?;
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
        Ok(Found { finding, run: run.clone(), story: retell(&timeline, finding), cures: None, link: None })
    }
}

pub fn word(finding: Finding) -> &'static str {
    match finding {
        Finding::Loss => "loss",
        Finding::Duplicate => "duplicate",
        Finding::Livelock => "livelock",
        Finding::Unfinished => "unfinished",
    }
}
