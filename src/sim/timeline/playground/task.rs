//! Whatever replays the run: a seek, a recorded run, a second run to compare, and a rename.
//!
//! Each does a first slice of its work at once, which is all that a short run needs. The rest is left for
//! [`Playground::work`], so that a page stays responsive, or for [`Playground::finish`].

use std::rc::Rc;

use super::undo::Before;
use super::{Change, Playground, Request};
use crate::broker::{Millis, Name};
use crate::scenario::{NodeId, Scenario};
use crate::sim::timeline::looks::same_design;
use crate::sim::timeline::travel::Goal;
use crate::sim::{Divergence, EditError, Ledger, Moment, Run, World};

/// A few tens of milliseconds, in the units of [`Timeline::work`](crate::sim::Timeline::work).
pub const FIRST_SLICE: u64 = 15_000;
/// A link's run begins in the task that starts the page, before the browser has optimised any code.
const OPENING_SLICE: u64 = 1000;
/// A second run goes on past the first for at most this long. That covers the default consumer timeout.
const MOST_OVERTIME_MS: u64 = 60 * 60_000;
const LEAST_OVERTIME_STEPS: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Seek,
    Replay,
    Rerun,
    Rename,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub activity: Activity,
    pub percent: u64,
}

/// How a task went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setback {
    Diverged(Divergence),
    /// The run goes differently under the new name, so the node cannot keep its messages. The change is not made.
    Refused(Change, EditError),
}

#[derive(Debug)]
pub struct Task {
    purpose: Purpose,
    from: Moment,
    goal: Goal,
}

#[derive(Debug)]
enum Purpose {
    Seek,
    Replay,
    /// With the ledger of the first run.
    Rerun(Ledger),
    /// A rerun has lasted as long as the first run, and goes on until it has got as far with its jobs.
    Overtime(Ledger),
    /// The old timeline is kept whole until the renamed one has proved to be the same.
    Rename(Box<(Before, Request)>),
}

impl Playground {
    pub fn progress(&self) -> Option<Progress> {
        let Task { purpose, from, goal } = self.task.as_ref()?;
        let percent = self.timeline.percent_travelled(*from, *goal);
        let (activity, percent) = match purpose {
            Purpose::Seek => (Activity::Seek, percent),
            Purpose::Replay => (Activity::Replay, percent),
            Purpose::Rerun(_) => (Activity::Rerun, percent),
            Purpose::Overtime(_) => (Activity::Rerun, 100),
            Purpose::Rename(_) => (Activity::Rename, percent),
        };
        Some(Progress { activity, percent })
    }

    pub(super) fn is_renaming(&self) -> bool {
        matches!(self.task, Some(Task { purpose: Purpose::Rename(_), .. }))
    }

    fn begin(&mut self, purpose: Purpose, goal: Goal) {
        self.task = Some(Task { purpose, from: self.timeline.playhead(), goal });
    }

    pub fn seek(&mut self, to: Millis) {
        self.begin_seek(Goal::Time(to));
    }

    pub fn seek_step(&mut self, step: u64) {
        self.begin_seek(Goal::Step(step));
    }

    /// Counts from where an earlier step back is still heading, as the playhead is then far behind that.
    pub fn step_back(&mut self) {
        let step = match self.task {
            Some(Task { goal: Goal::Step(step) | Goal::Moment(Moment { step, .. }), .. }) => step,
            _ => self.timeline.step_count(),
        };
        self.seek_step(step.saturating_sub(1));
    }

    /// For a mirror: goes to the moment that its server has reached.
    pub fn go_live(&mut self) {
        self.timeline.horizon().into_iter().for_each(|horizon| self.begin_seek(Goal::Moment(horizon)));
    }

    fn begin_seek(&mut self, goal: Goal) {
        if !self.is_renaming() {
            let goal = self.timeline.set_out(goal);
            self.begin(Purpose::Seek, goal);
            self.work(FIRST_SLICE);
        }
    }

    pub(super) fn refill_log(&mut self) {
        let goal = self.timeline.set_out_to_refill_log();
        self.begin(Purpose::Seek, goal);
    }

    /// Plays a run from the start of the document, and stands at its end.
    pub fn replay(&mut self, run: &Run) -> Result<(), Divergence> {
        self.begin_replay(run)?;
        match self.finish() {
            Some(Setback::Diverged(divergence)) => Err(divergence),
            _ => match self.timeline.awaited().filter(|_| self.task.take().is_some()) {
                Some(awaited) => Err(self.timeline.give_up(awaited.to_string(), &self.document)),
                None => Ok(()),
            },
        }
    }

    /// The document at once becomes the last design in the run, however far the replay gets.
    pub fn begin_replay(&mut self, run: &Run) -> Result<(), Divergence> {
        self.cancel();
        let (before, base) = (self.before(), self.document());
        let design = run.last_design().filter(|design| design.validate().is_ok());
        self.document = design.unwrap_or(&base).clone();
        let outcome = self.timeline.begin_replay(base, run).map(|goal| self.begin(Purpose::Replay, goal));
        if outcome.is_err() {
            self.timeline.start_over(World::new(self.document(), None));
        }
        self.edition += 1;
        if before.timeline.step_count() > 0 || !before.timeline.later_moves().is_empty() {
            self.remember_run(before);
        }
        match self.work(OPENING_SLICE) {
            Some(Setback::Diverged(divergence)) => Err(divergence),
            _ => outcome,
        }
    }

    /// Starts again with the design `start`, and makes the run's moves at their times. Those that no longer fit
    /// are [passed over](crate::sim::Timeline::passed_over). If it is then behind the `first` ledger, it plays on.
    ///
    /// Every design must be valid, and the last one must be the document.
    pub fn begin_rerun(&mut self, start: Rc<Scenario>, run: &Run, first: Ledger) {
        self.restart(World::for_run(start, run));
        let goal = self.timeline.begin_rerun(run);
        self.begin(Purpose::Rerun(first), goal);
        self.work(FIRST_SLICE);
    }

    /// Begins to play the run again as if the node had always had its new name. Says whether that is possible.
    pub(super) fn begin_rename(
        &mut self,
        renamed: Option<&(NodeId, Name)>,
        design: &Rc<Scenario>,
        request: &Request,
    ) -> bool {
        let Some((node, to)) = renamed.filter(|_| request.keeps_history) else { return false };
        let mut expected = Scenario::clone(&self.document);
        expected.rename(node, to);
        let Some((timeline, goal)) =
            same_design(&expected, design).then(|| self.timeline.renamed(node, to)).flatten()
        else {
            return false;
        };
        let timeline = std::mem::replace(&mut self.timeline, timeline);
        let document = std::mem::replace(&mut self.document, design.clone());
        self.begin(Purpose::Rename(Box::new((Before { timeline, document }, request.clone()))), goal);
        true
    }

    /// Does about this much of what is left to do, in the units of [`Timeline::work`](crate::sim::Timeline::work).
    pub fn work(&mut self, slice: u64) -> Option<Setback> {
        let task = self.task.take()?;
        let outcome = match task.purpose {
            Purpose::Overtime(first) => Ok(self.work_overtime(task.from, first, slice)),
            _ => self.timeline.travel(task.goal, slice),
        };
        match (outcome, task.purpose) {
            (Ok(false), purpose) => self.task = Some(Task { purpose, ..task }),
            (Ok(true), Purpose::Rerun(first)) => {
                self.begin(Purpose::Overtime(first), task.goal);
                return self.work(slice);
            }
            (Ok(true), Purpose::Rename(pending)) => {
                let (before, request) = *pending;
                self.remember(&request.change, Before { timeline: before.timeline.fork(), ..before });
            }
            (Ok(true), _) => {}
            (Err(_), Purpose::Rename(pending)) => {
                let (before, request) = *pending;
                (self.timeline, self.document) = (before.timeline, before.document);
                let change = request.change.clone();
                let refused = self.request(Request { keeps_history: false, ..request }).err();
                return refused.map(|error| Setback::Refused(change, error));
            }
            (Err(cause), _) => return Some(Setback::Diverged(self.timeline.give_up(cause, &self.document))),
        }
        None
    }

    /// Says whether it is over. A run that never catches up goes back to where the overtime began.
    fn work_overtime(&mut self, from: Moment, first: Ledger, slice: u64) -> bool {
        let limit = self.timeline.work().saturating_add(slice);
        let last_step = from.step + from.step.saturating_mul(2).max(LEAST_OVERTIME_STEPS);
        while self.timeline.work() < limit {
            let ledger = self.timeline.world().ledger();
            let is_behind = (ledger.waiting > first.waiting || ledger.published < first.published)
                && !self.timeline.world().has_drained();
            let Some(due) = self.timeline.next_due().filter(|_| is_behind) else { return true };
            if due > from.at.after(MOST_OVERTIME_MS) || self.timeline.step_count() >= last_step {
                let goal = self.timeline.set_out(Goal::Moment(from));
                self.begin(Purpose::Seek, goal);
                return true;
            }
            if !self.timeline.step() {
                break;
            }
        }
        false
    }

    /// Does all that is left to do, or as much as needs no [awaited](crate::sim::Timeline::awaited) turn.
    pub fn finish(&mut self) -> Option<Setback> {
        let mut setback = None;
        while self.task.is_some() {
            setback = self.work(u64::MAX);
            if self.timeline.awaited().is_some() {
                break;
            }
        }
        setback
    }

    /// A rename is taken back. Anything else stops where it has got to, with the rest of the run as its future.
    pub fn cancel(&mut self) {
        if let Some(Task { purpose: Purpose::Rename(pending), .. }) = self.task.take() {
            (self.timeline, self.document) = (pending.0.timeline, pending.0.document);
        }
        // On its way, a seek may start from a snapshot that is older than the floor.
        let here = self.timeline.playhead();
        if let Some(floor) =
            self.timeline.floor().filter(|floor| (here.step, here.at) < (floor.step, floor.at))
        {
            self.timeline.go_to(Goal::Moment(floor));
        }
    }
}
