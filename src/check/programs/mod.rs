//! Searches a board with programs, by running them again for each point at which a fault can strike.
//!
//! Nothing inside a program can be fingerprinted or reordered. So unlike the other search this one keeps to the order
//! of time, and varies only the faults. All runs share one set of transcripts, and most need no new execution.

mod trial;

use std::collections::BTreeMap;
use std::rc::Rc;

use trial::{End, Trial};

use super::{Bounds, Doubt, Finding, Report};
use crate::broker::Name;
use crate::scenario::{FaultKind, Scenario};
use crate::sim::{Action, Branch, Processes, ProgramState, Run, Timeline};

/// An execution costs as much as thousands of steps, so these are limited beside the states.
const MOST_STARTS: u64 = 1000;
const MOST_TURNS: u64 = 200_000;
const RECOVERY_MS: u64 = 1000;
/// A hang lasts past the default consumer timeout.
const HANG_MS: u64 = 31 * 60_000;

/// What a run is preferred for: a job that was confirmed, and a crash in the middle of the work.
type Merit = (bool, bool);

struct Search<'a> {
    design: Rc<Scenario>,
    bounds: &'a Bounds,
    processes: &'a mut Processes,
    earlier_effort: (u64, u64),
    watch: &'a mut dyn FnMut(&Report),
    report: Report,
    /// For each of [`Finding::ALL`]: the best run of this pass, and why some run could not say.
    leads: [Option<(Merit, Run)>; 4],
    doubts: [Option<Doubt>; 4],
}

/// The scenario and the bounds must be valid.
pub async fn search(
    scenario: &Scenario,
    bounds: &Bounds,
    processes: &mut Processes,
    watch: &mut dyn FnMut(&Report),
) -> Report {
    let mut search = Search {
        design: Rc::new(scenario.clone()),
        bounds,
        earlier_effort: processes.effort(),
        processes,
        watch,
        report: Report::default(),
        leads: Default::default(),
        doubts: Default::default(),
    };
    let cut_short = search.try_all().await.err();
    search.report_leads();
    let Search { mut report, doubts, .. } = search;
    for (finding, doubt) in Finding::ALL.into_iter().zip(doubts) {
        if report.run(finding).is_none() {
            report.faults_reached *= u32::from(doubt.is_none());
            report.set(finding, doubt.or(cut_short.clone()).map_or(Ok(None), Err));
        }
    }
    report
}

impl Search<'_> {
    async fn try_all(&mut self) -> Result<(), Doubt> {
        if !self.processes.can_run() {
            return Err(Doubt::ProgramsNotRun);
        }
        let start = self.first_trial().await?;
        self.try_without_faults(start.clone()).await?;
        let mut kinds = self.bounds.faults.clone();
        kinds.sort_unstable_by_key(|kind| {
            (!matches!(kind, FaultKind::ConsumerCrash | FaultKind::PublisherCrash), *kind)
        });
        kinds.dedup();
        for faults in 1..=self.bounds.max_faults {
            self.report.faults_reached = faults;
            // One kind at a time at first, so that what a crash shows is told early.
            for kinds in kinds.chunks(if faults == 1 { 1 } else { kinds.len().max(1) }) {
                if Finding::ALL.iter().any(|finding| self.report.run(*finding).is_none()) {
                    self.explore(start.clone(), kinds, faults, false).await?;
                    self.report_leads();
                }
            }
        }
        self.report.faults_reached = self.bounds.max_faults + 1;
        Ok(())
    }

    /// Runs each program alone, to learn which of them wait for messages and so must start first.
    async fn first_trial(&mut self) -> Result<Trial, Doubt> {
        let start = Branch::new(self.design.clone(), self.bounds.jobs);
        let without_clients =
            Scenario { publishers: Vec::new(), consumers: Vec::new(), ..Scenario::clone(&self.design) };
        let empty = start.with_scenario(Rc::new(without_clients));
        let (mut first, mut senders): (Vec<Name>, Vec<Name>) = Default::default();
        for name in self.design.clone().programs.iter().map(|program| &program.name) {
            let mut trial = Trial::alone(empty.clone(), name);
            while !trial.has_published(name) && self.step(&mut trial).await?.is_none() {}
            let consumes = trial.world().program(name).is_some_and(|view| !view.sources.is_empty());
            if consumes && !trial.has_published(name) { &mut first } else { &mut senders }.push(name.clone());
        }
        Ok(Trial::new(start, &first, senders.into(), self.bounds.jobs))
    }

    /// Nothing can be learnt from a board whose programs do not even work when all goes well.
    async fn try_without_faults(&mut self, mut trial: Trial) -> Result<(), Doubt> {
        let end = loop {
            if let Some(end) = self.step(&mut trial).await? {
                break end;
            }
        };
        for program in &self.design.programs {
            let view = trial.world().program(&program.name).unwrap_or_default();
            let never_began = view.published + view.received == 0;
            Doubt::of_stopped(&program.name, &view.state)
                .or_else(|| Doubt::of_failed(&program.name, &view.state).filter(|_| never_began))
                .map_or(Ok(()), Err)?;
        }
        if trial.world().ledger().published == 0 {
            return Err(Doubt::NoJobs);
        }
        self.judge(&trial, &end, false);
        self.report_leads();
        match end {
            End::Unknown(doubt) => Err(doubt),
            // Each further run would take as long to go round, and show the same.
            End::Endless => Err(Doubt::Circles),
            End::Rest | End::CutOff => Ok(()),
        }
    }

    async fn step(&mut self, trial: &mut Trial) -> Result<Option<End>, Doubt> {
        if let Some(awaited) = trial.branch.awaited() {
            let (starts, turns) = self.processes.effort();
            if starts - self.earlier_effort.0 >= MOST_STARTS || turns - self.earlier_effort.1 >= MOST_TURNS {
                return Err(Doubt::ExecutionLimit);
            }
            self.processes.supply(awaited).await;
        }
        self.report.states += 1;
        if self.report.states.is_multiple_of(1024) {
            (self.watch)(&self.report);
        }
        if self.report.states >= self.bounds.max_states.into() {
            Err(Doubt::StateLimit)
        } else {
            Ok(trial.step())
        }
    }

    /// Tries every run that goes on from here with exactly this many more faults.
    async fn explore(
        &mut self,
        mut trial: Trial,
        kinds: &[FaultKind],
        faults: u32,
        is_mid_work: bool,
    ) -> Result<(), Doubt> {
        let mut tried = BTreeMap::new();
        loop {
            if let Some(end) = self.step(&mut trial).await? {
                if faults == 0 {
                    self.judge(&trial, &end, is_mid_work);
                }
                return Ok(());
            }
            for kind in kinds.iter().filter(|_| faults > 0 && trial.gaps > 0) {
                for target in trial.branch.targets_just_touched(*kind) {
                    let is_working = is_working(&trial, &target) && *kind == FaultKind::ConsumerCrash;
                    let gap = (trial.gaps, is_working);
                    let last = tried.entry((*kind, target.clone())).or_default();
                    if gap > *last {
                        *last = gap;
                        let mut struck = trial.clone();
                        if struck.impose(fault(*kind, target)) {
                            Box::pin(self.explore(struck, kinds, faults - 1, is_working)).await?;
                        }
                    }
                }
            }
        }
    }

    fn judge(&mut self, trial: &Trial, end: &End, is_mid_work: bool) {
        let ledger = trial.world().ledger();
        for (index, finding) in Finding::ALL.into_iter().enumerate() {
            let is_loss = matches!(finding, Finding::Loss | Finding::Unfinished);
            let merit = (ledger.confirmed == ledger.published, is_loss && is_mid_work);
            match trial.shows(finding, end) {
                _ if self.report.run(finding).is_some() => {}
                Ok(true) if self.leads[index].as_ref().is_none_or(|(best, _)| merit > *best) => {
                    self.leads[index] = Some((merit, trial.branch.run()));
                }
                Ok(_) => {}
                Err(doubt) => _ = self.doubts[index].get_or_insert(doubt),
            }
        }
    }

    /// No run is reported until a fresh timeline has played it to the same ledger, with no program running.
    fn report_leads(&mut self) {
        for (index, finding) in Finding::ALL.into_iter().enumerate() {
            let Some((_, run)) = self.leads[index].take() else { continue };
            if Timeline::new(self.design.clone()).is_ok_and(|timeline| timeline.quiet().replay(&run).is_ok())
            {
                self.report.set(finding, Ok(Some(run)));
            } else {
                self.doubts[index].get_or_insert(Doubt::RunTooLong);
            }
        }
        (self.watch)(&self.report);
    }
}

/// Whether it is a program that waits while it holds a delivery, as a worker does that sleeps.
fn is_working(trial: &Trial, target: &str) -> bool {
    let world = trial.world();
    matches!(world.program_state(target), Some(ProgramState::Waiting { .. }))
        && world.holds_deliveries(target)
}

fn fault(kind: FaultKind, target: Name) -> Action {
    let recover_after_ms = match kind {
        FaultKind::WorkFails => None,
        FaultKind::ConsumerHang => Some(HANG_MS),
        _ => Some(RECOVERY_MS),
    };
    Action { recover_after_ms, ..Action::new(kind.into(), target) }
}
