//! A search in the worker, followed by a search for the cures of each finding.

use std::cell::RefCell;
use std::rc::Rc;

use crate::calls::{Check, Cures, Request};
use crate::check::{Bounds, Cure, Finding, Report};
use crate::scenario::Scenario;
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
        let (scenario, bounds) = (self.scenario.clone(), self.bounds.clone());
        self.progress = 0;
        self.call = match (&self.report, self.found.iter().position(|found| found.cures.is_none())) {
            (None, _) => Some(start(Check { scenario, bounds }, Self::take_report)),
            (Some(_), Some(index)) => {
                let request = Cures { scenario, bounds, finding: self.found[index].finding };
                Some(start(request, move |search, cures| {
                    search.found[index].cures = Some(cures);
                    Ok(())
                }))
            }
            (Some(_), None) => None,
        };
    }

    pub fn is_running(&self) -> bool {
        self.call.is_some()
    }

    /// Stops the worker. With no reason given, the next [`ask`](Self::ask) takes the work up again.
    pub fn halt(&mut self, reason: Option<&str>) {
        self.call = None;
        self.halted = reason.map(Into::into);
    }

    fn take_report(&mut self, report: Report) -> Result<(), String> {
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

fn start<R: Request<Progress = u64>>(
    request: R,
    take: impl Fn(&mut Search, R::Answer) -> Result<(), String> + 'static,
) -> Call {
    let on_progress = |states| {
        with_search(|search| search.progress = states);
        redraw();
    };
    worker::start(request, on_progress, move |answer| {
        with_search(|search| {
            search.call = None;
            let answer = answer.map_err(|error| format!("The search failed: {error}"));
            search.halted = answer.and_then(|answer| take(search, answer)).err();
        });
        redraw();
    })
}

pub fn word(finding: Finding) -> &'static str {
    match finding {
        Finding::Loss => "loss",
        Finding::Duplicate => "duplicate",
        Finding::Livelock => "livelock",
        Finding::Unfinished => "unfinished",
    }
}
