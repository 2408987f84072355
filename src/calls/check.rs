//! Searching a design, and trying fixes for what was found.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Outcome, Request};
use crate::check::{Attempts, Bounds, Cure, Finding, Report, check_with, try_cures};
use crate::scenario::Scenario;
use crate::sim::{Processes, Run, block_on};

/// The page draws its dialog again for each report of progress.
const REPORT_EVERY_STATES: u64 = 5000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Progress<T> {
    pub states: u64,
    /// The answer so far, if it has changed.
    pub so_far: Option<T>,
}

fn paced<T>(progress: &mut dyn FnMut(Progress<T>)) -> impl FnMut(u64, Option<T>) {
    let mut reported = 0;
    move |states, so_far| {
        if so_far.is_some() || states >= reported + REPORT_EVERY_STATES {
            reported = states;
            progress(Progress { states, so_far });
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Check {
    pub scenario: Rc<Scenario>,
    pub bounds: Bounds,
}

impl Request for Check {
    type Answer = Report;
    type Progress = Progress<Report>;

    fn run(self, progress: &mut dyn FnMut(Self::Progress)) -> Outcome<Report> {
        block_on(self.run_with(progress, &mut Processes::none()))
    }

    async fn run_with(
        self,
        progress: &mut dyn FnMut(Self::Progress),
        processes: &mut Processes,
    ) -> Outcome<Report> {
        let (mut progress, mut answers) = (paced(progress), Report::default().answers);
        let watch = &mut |report: &Report| {
            let is_news = std::mem::replace(&mut answers, report.answers.clone()) != report.answers;
            progress(report.states, is_news.then(|| report.clone()));
        };
        Ok(check_with(&self.scenario, &self.bounds, processes, watch).await?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Cures {
    pub scenario: Rc<Scenario>,
    pub bounds: Bounds,
    pub finding: Finding,
    /// The run that shows it.
    pub run: Run,
}

impl Request for Cures {
    type Answer = Attempts;
    type Progress = Progress<Vec<Cure>>;

    fn run(self, progress: &mut dyn FnMut(Self::Progress)) -> Outcome<Attempts> {
        let mut progress = paced(progress);
        let watch = &mut |states, cures: Option<&[Cure]>| progress(states, cures.map(<[_]>::to_vec));
        Ok(try_cures(&self.scenario, &self.bounds, self.finding, Some(self.run), watch)?)
    }
}
