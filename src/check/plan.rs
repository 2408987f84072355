//! Decides what to search next, and gathers the answers.
//!
//! Most findings need one job and one fault. So every part is first given a short search at each size, from
//! the smallest up, and only then is what is left of `max_states` spent on the bounds that were asked for.

use std::rc::Rc;

use super::flows::{Flows, Part};
use super::search::{Lead, Outcome, Question, Style, search};
use super::witness::best_run;
use super::{Answer, Bounds, Doubt, Finding, Report};
use crate::scenario::{Consumer, FaultKind, Problem, Scenario};
use crate::sim::StepKind;

/// A short search of a part ends after this many states, divided by the part's size.
const SHORT_SEARCH: u32 = 12_000;
/// A part of this size is also searched in one order only, in case a short search does not reach its faults.
const LARGE_PART: usize = 6;
/// No search that only looks for a finding may take more than this share of the states that are left.
const SHARE_FOR_LOOKING: u32 = 4;

/// To see whether order breaks under load, a search has this many more jobs, and at most this many states.
const CROWD: (u32, u32) = (2, 20_000);

/// One part, and the findings still to be settled for it.
struct Task {
    part: Rc<Part>,
    /// Searched in the part's place, if there is one.
    simplified: Option<Rc<Part>>,
    open: Vec<Finding>,
    /// A piece of another task's part. It can show a finding sooner, but it settles nothing.
    is_piece: bool,
    /// The sizes, as jobs and faults, that were too large for a short search.
    too_large: Vec<(u32, u32)>,
    faults_reached: u32,
    /// `None` once it has been searched to the end of the bounds.
    doubt: Option<Doubt>,
}

impl Task {
    fn new(part: Rc<Part>, simplified: Option<Rc<Part>>, open: Vec<Finding>) -> Self {
        Self {
            part,
            simplified,
            open,
            is_piece: false,
            too_large: Vec::new(),
            faults_reached: 0,
            doubt: Some(Doubt::NotSearched),
        }
    }
}

/// With `order` in its bounds it looks for that alone, and otherwise for the other findings.
pub struct Plan<'a> {
    design: Rc<Scenario>,
    bounds: Bounds,
    stop_at: Option<Finding>,
    watch: &'a mut dyn FnMut(&Report),
    report: Report,
    tasks: Vec<Task>,
    /// Findings that a part showed, but that did not play on the whole design.
    unconfirmed: Vec<Finding>,
    fleet_doubt: Option<Doubt>,
}

impl<'a> Plan<'a> {
    pub fn new(
        scenario: &Scenario,
        bounds: &Bounds,
        stop_at: Option<Finding>,
        watch: &'a mut dyn FnMut(&Report),
    ) -> Result<Self, Problem> {
        scenario.validate()?;
        bounds.validate()?;
        let mut bounds = bounds.clone();
        // In a search a power cut loses all that it can. One that comes after the disk has caught up is a crash.
        bounds.faults.extend(bounds.faults.contains(&FaultKind::PowerCut).then_some(FaultKind::BrokerCrash));
        bounds.faults.sort_unstable();
        bounds.faults.dedup();
        let design = Rc::new(scenario.clone());
        Ok(Self {
            design,
            bounds,
            stop_at,
            watch,
            report: Report::default(),
            tasks: Vec::new(),
            unconfirmed: Vec::new(),
            fleet_doubt: None,
        })
    }

    pub fn run(mut self) -> Result<Report, Problem> {
        let (design, bounds) = (self.design.clone(), self.bounds.clone());
        let flows = Flows::new(&design, &bounds)?;
        self.settle(&flows, self.findings())?;
        if bounds.order {
            self.look_beyond_for_order(&flows);
            return Ok(self.report);
        }
        for (doubt, changed) in flows.beyond_the_bounds() {
            self.look_beyond(doubt, &changed);
        }
        Ok(self.report)
    }

    fn findings(&self) -> &'static [Finding] {
        if self.bounds.order { &[Finding::OutOfOrder] } else { &Finding::ALL }
    }

    pub fn run_unreduced(mut self) -> Result<Report, Problem> {
        let (design, bounds) = (self.design.clone(), self.bounds.clone());
        let cards = design.with_a_card_for_each_instance();
        let flows = Flows::new(&cards, &bounds)?;
        self.tasks.push(Task::new(Rc::new(flows.whole()), None, self.findings().to_vec()));
        self.examine(0, bounds.clone(), Style::Unreduced);
        self.conclude(&flows);
        Ok(self.report)
    }

    /// A fleet is searched as a few equal cards.
    fn settle(&mut self, flows: &Flows, wanted: &[Finding]) -> Result<(), Problem> {
        self.report.instances = flows.instances_needed();
        if self.design.consumers.iter().any(Consumer::is_fleet) {
            let (most, bounds) = (self.report.instances.unwrap_or(u32::MAX), self.bounds.clone());
            self.fleet_doubt = flows.fleet_doubt(most);
            let fewer = self.design.with_instances_up_to(most);
            self.search_parts(&Flows::new(&fewer.with_a_card_for_each_instance(), &bounds)?, wanted);
        } else {
            self.search_parts(flows, wanted);
        }
        self.conclude(flows);
        Ok(())
    }

    fn search_parts(&mut self, flows: &Flows, wanted: &[Finding]) {
        let pieces = flows.joined_flows().map(|piece| (piece, true));
        for (part, is_piece) in pieces.chain(flows.parts().into_iter().map(|part| (part, false))) {
            let open = wanted.iter().copied().filter(|finding| !part.rules_out(*finding)).collect();
            let simplified = part.simplified(&self.bounds).map(Rc::new);
            self.tasks.push(Task { is_piece, ..Task::new(Rc::new(part), simplified, open) });
        }
        let Bounds { jobs: most_jobs, max_faults, .. } = self.bounds;
        let mut job_counts = vec![1, most_jobs.min(2), most_jobs];
        job_counts.dedup();
        let first_faults = max_faults.min(1);
        for faults in 0..=if self.bounds.faults.is_empty() { 0 } else { max_faults } {
            for &jobs in &job_counts {
                self.for_each_task(jobs, |plan, task| {
                    plan.search_briefly(task, jobs, faults, faults == first_faults)
                });
            }
        }
        self.tasks.retain(|task| !task.is_piece);
        for &jobs in &job_counts {
            self.for_each_task(jobs, |plan, task| {
                let is_last = jobs == plan.tasks[task].part.jobs_needed(most_jobs);
                let share = if is_last { 1 } else { SHARE_FOR_LOOKING };
                if is_last || plan.is_too_large(task, jobs, max_faults) {
                    plan.examine(
                        task,
                        plan.sized(jobs, max_faults, plan.states_left() / share),
                        Style::Reduced,
                    );
                }
            });
        }
    }

    /// Visits each task that is not settled and needs this many jobs, those that are added meanwhile too.
    fn for_each_task(&mut self, jobs: u32, mut visit: impl FnMut(&mut Self, usize)) {
        let mut index = 0;
        while index < self.tasks.len() && !self.has_stopped() {
            let Task { part, open, doubt, .. } = &self.tasks[index];
            let may_get_further = !matches!(doubt, None | Some(Doubt::Stopped { .. }));
            if may_get_further && !open.is_empty() && jobs <= part.jobs_needed(self.bounds.jobs) {
                visit(self, index);
            }
            index += 1;
        }
    }

    fn search_briefly(&mut self, task: usize, jobs: u32, faults: u32, also_in_one_order: bool) {
        let Task { part, simplified, .. } = &self.tasks[task];
        if self.tasks[task].is_piece && faults > 1 {
            return;
        }
        let size = simplified.as_ref().unwrap_or(part).size();
        let states = (SHORT_SEARCH / size as u32).max(500).min(self.states_left() / SHARE_FOR_LOOKING);
        if also_in_one_order && size >= LARGE_PART {
            self.examine(task, self.sized(jobs, faults, 4 * states), Style::OneOrder);
        }
        if !self.is_too_large(task, jobs, faults)
            && !self.examine(task, self.sized(jobs, faults, states), Style::Reduced)
        {
            self.tasks[task].too_large.push((jobs, faults));
        }
    }

    fn is_too_large(&self, task: usize, jobs: u32, faults: u32) -> bool {
        self.tasks[task].too_large.iter().any(|size| size.0 <= jobs && size.1 <= faults)
    }

    fn sized(&self, jobs: u32, max_faults: u32, max_states: u32) -> Bounds {
        Bounds { jobs, max_faults, max_states, ..self.bounds.clone() }
    }

    fn states_left(&self) -> u32 {
        self.bounds.max_states.saturating_sub(self.report.states as u32)
    }

    fn has_stopped(&self) -> bool {
        self.stop_at.is_some_and(|finding| self.report.run(finding).is_some())
    }

    /// Searches a task within some bounds, and says whether every run within them was tried.
    fn examine(&mut self, task: usize, bounds: Bounds, style: Style) -> bool {
        let Task { part, simplified, open, .. } = &self.tasks[task];
        let (part, simplified, mut wanted) = (part.clone(), simplified.clone(), open.clone());
        // With one order, the ways out of a loop are not all tried.
        wanted.retain(|finding| style != Style::OneOrder || *finding != Finding::Livelock);
        let outcome = self.ask(simplified.as_ref().unwrap_or(&part), &bounds, style, &wanted);
        for finding in wanted {
            let mut leads = outcome.leads.iter().filter(|lead| lead.finding == finding).peekable();
            let Some(&first) = leads.peek() else { continue };
            // A lead that does not play matters only to a search that could otherwise answer "none".
            let may_rule_out = style != Style::OneOrder
                && !self.tasks[task].is_piece
                && outcome.doubt != Some(Doubt::EndlessJobs);
            if self.confirm(finding, &part, &bounds, leads)
                || (simplified.is_some() && self.find_like(first, &part, &bounds, style))
                || !may_rule_out
            {
                continue;
            }
            self.tasks[task].open.retain(|open| *open != finding);
            match simplified {
                Some(_) => self.tasks.push(Task::new(part.clone(), None, vec![finding])),
                None => self.unconfirmed.push(finding),
            }
        }
        let is_done = outcome.doubt.is_none();
        if matches!(outcome.doubt, Some(Doubt::Stopped { .. })) {
            // Each try at such a design costs a great deal, and ends the same way.
            self.tasks.iter_mut().filter(|task| task.is_piece).for_each(|piece| piece.open.clear());
            self.tasks[task].doubt = outcome.doubt;
        } else if style != Style::OneOrder && bounds.jobs == part.jobs_needed(self.bounds.jobs) {
            let is_last = bounds.max_faults == self.bounds.max_faults || bounds.faults.is_empty();
            let task = &mut self.tasks[task];
            task.faults_reached = task.faults_reached.max(outcome.faults_reached);
            if is_last {
                task.doubt = outcome.doubt;
            }
        }
        is_done
    }

    fn ask(&mut self, part: &Part, bounds: &Bounds, style: Style, wanted: &[Finding]) -> Outcome {
        let bounds = Bounds { max_states: bounds.max_states.min(self.states_left()), ..bounds.clone() };
        if bounds.max_states == 0 {
            return Outcome {
                leads: Vec::new(),
                states: 0,
                faults_reached: 0,
                doubt: Some(Doubt::StateLimit),
            };
        }
        let before = self.report.states;
        let outcome =
            search(&Question { part, bounds, style, wanted, stop_at: self.stop_at }, &mut |states| {
                self.report.states = before + states;
                (self.watch)(&self.report);
            });
        self.report.states = before + outcome.states;
        if before / 2048 != self.report.states / 2048 {
            (self.watch)(&self.report);
        }
        outcome
    }

    /// Reports a finding if one of its leads plays on the whole design.
    fn confirm<'l>(
        &mut self,
        finding: Finding,
        part: &Part,
        bounds: &Bounds,
        leads: impl Iterator<Item = &'l Lead>,
    ) -> bool {
        let Some(run) = best_run(&self.design, self.report.instances, part, bounds, leads) else {
            return false;
        };
        self.report.set(finding, Ok(Some(run)));
        self.tasks.iter_mut().for_each(|task| task.open.retain(|open| *open != finding));
        (self.watch)(&self.report);
        true
    }

    /// Searches the part itself for what its simplified copy showed, with only the faults that it took there.
    fn find_like(&mut self, lead: &Lead, part: &Part, bounds: &Bounds, style: Style) -> bool {
        let mut bounds = Bounds { max_states: self.states_left() / SHARE_FOR_LOOKING, ..bounds.clone() };
        bounds.faults.retain(|kind| lead.steps.iter().any(|step| step.what == StepKind::Fault(*kind)));
        let outcome = self.ask(part, &bounds, style, &[lead.finding]);
        self.confirm(lead.finding, part, &bounds, outcome.leads.iter())
    }

    fn conclude(&mut self, flows: &Flows) {
        let not_simulated = flows.not_simulated().map(|node| Doubt::NotSimulated { node: node.clone() });
        self.report.faults_reached = self.bounds.max_faults + 1;
        for &finding in self.findings() {
            if self.report.run(finding).is_some() {
                continue;
            }
            let tasks = || self.tasks.iter().filter(|task| task.open.contains(&finding));
            let unsearched = || tasks().filter(|task| task.doubt.is_some());
            let unknown = (self.has_stopped().then_some(Doubt::NotSearched))
                .or_else(|| not_simulated.clone())
                .or_else(|| self.fleet_doubt.clone())
                .or_else(|| self.tasks.iter().find_map(|task| task.part.doubt.clone()))
                .or_else(|| self.unconfirmed.contains(&finding).then_some(Doubt::Unconfirmed));
            let reached = unsearched().map(|task| task.faults_reached).chain(unknown.as_ref().map(|_| 0));
            self.report.faults_reached = reached.fold(self.report.faults_reached, u32::min);
            let doubt = unknown.or_else(|| unsearched().find_map(|task| task.doubt.clone()));
            self.report.set(finding, doubt.map_or(Ok(None), Err));
        }
    }

    /// Puts in doubt each finding that was ruled out, but that a changed design shows or may show.
    fn look_beyond(&mut self, doubt: Doubt, changed: &Scenario) {
        // A queue with no room at all never takes a job again, which a real one does.
        let may_tell = |it: &Finding| *it != Finding::Livelock || !matches!(doubt, Doubt::LengthLimit { .. });
        let ruled_out = self.findings().iter().copied().filter(|it| *self.report.answer(*it) == Answer::None);
        let wanted: Vec<_> = ruled_out.filter(may_tell).collect();
        if wanted.is_empty() {
            return;
        }
        // The outage is one fault already, and what it leaves behind may be lost to another.
        let most_faults = if matches!(doubt, Doubt::Outage { .. }) { 2 } else { 1 };
        let mut bounds = self.sized(2, self.bounds.max_faults.min(most_faults), self.states_left().max(1));
        if matches!(doubt, Doubt::Silence { .. }) {
            bounds.faults.push(FaultKind::ConsumerHang);
            bounds.max_faults = self.bounds.max_faults;
        }
        let report = self.search_changed(changed, &bounds, &wanted);
        for finding in wanted.into_iter().filter(|it| *report.answer(*it) != Answer::None) {
            self.report.set(finding, Err(doubt.clone()));
        }
        (self.watch)(&self.report);
    }

    fn search_changed(&mut self, changed: &Scenario, bounds: &Bounds, wanted: &[Finding]) -> Report {
        let quiet = &mut |_: &Report| {};
        let report = Plan::new(changed, bounds, None, quiet).and_then(|mut plan| {
            plan.settle(&Flows::new(changed, bounds)?, wanted)?;
            Ok(plan.report)
        });
        let report = report.unwrap_or_default();
        self.report.states += report.states;
        report
    }

    fn look_beyond_for_order(&mut self, flows: &Flows) {
        let holds = |plan: &Self| *plan.report.answer(Finding::OutOfOrder) == Answer::None;
        if let Some(crowded) = flows.crowded().filter(|_| holds(self)) {
            if self.bounds.jobs == 1 {
                return self.report.set(Finding::OutOfOrder, Err(Doubt::OneJob));
            }
            let bounds = self.sized(
                (self.bounds.jobs + CROWD.0).min(Bounds::MOST_JOBS),
                0,
                self.states_left().clamp(1, CROWD.1),
            );
            if self.search_changed(&crowded, &bounds, self.findings()).out_of_order.is_some() {
                self.report.set(Finding::OutOfOrder, Err(Doubt::MoreJobs));
            }
        }
        for (doubt, changed) in holds(self).then(|| flows.beyond_the_bounds()).into_iter().flatten() {
            match &doubt {
                // The crowded design stands for these, as a queue with no room at all keeps any order.
                Doubt::LengthLimit { .. } => {}
                // The changed design has that job alone, with none to overtake it.
                Doubt::LaterJob { publisher, .. } if holds(self) && flows.has_later_pairs(publisher) => {
                    self.report.set(Finding::OutOfOrder, Err(doubt))
                }
                Doubt::LaterJob { .. } => {}
                _ => self.look_beyond(doubt, &changed),
            }
        }
    }
}
