//! Writes a timeline down as a [`Run`], and plays one back.

use std::rc::Rc;

use super::looks::same_design;
use super::travel::Goal;
use crate::broker::{Millis, Name};
use crate::scenario::{NodeId, Scenario};
use crate::sim::{Divergence, MAX_REPLAY_EDITS, MAX_REPLAY_STEPS, Move, MoveKind, Run, Timeline, World};

/// A replay that takes this many steps more than twice the recorded number has gone astray.
const SLACK_STEPS: u64 = 10_000;
const MOST_MS: u64 = 100 * 365 * 24 * 60 * 60 * 1000;
/// Each move looks at every node.
const MOST_MOVES_TIMES_NODES: usize = 10_000_000;

/// Where the replay of a [`Run`] stops, and what it must find there.
#[derive(Clone, Copy, Debug)]
pub struct RunEnd {
    pub until: Millis,
    after: Option<u64>,
    pub steps: Option<u64>,
    ledger: Option<u16>,
    /// How many of the timeline's moves come after the end.
    later_moves: usize,
    /// For a run that must go as it was recorded. Without it, moves that no longer fit are passed over.
    most_steps: Option<u64>,
}

impl Run {
    /// Refuses what would take too long, before playing any of it.
    pub fn vet(&self, scenario: &Scenario) -> Result<(), String> {
        let moves = self.moves.len() + self.later.len();
        if self.all_moves().map(|made| made.at_ms).chain([self.until_ms]).any(|at_ms| at_ms > MOST_MS) {
            return Err("the run is longer than the limit of 100 years".into());
        }
        let more_instances = |design: &Scenario| {
            let most = self.jobs.and(self.instances).unwrap_or(u32::MAX);
            design
                .consumers
                .iter()
                .map(|it| it.instances.min(most).saturating_sub(1) as usize)
                .fold(0, usize::saturating_add)
        };
        let instances =
            self.designs().map(|design| more_instances(design)).fold(more_instances(scenario), usize::max);
        if moves > MOST_MOVES_TIMES_NODES / scenario.nodes().len().saturating_add(instances).max(1) {
            return Err("the run has too many moves for a board of this size".into());
        }
        if self.steps.unwrap_or(0).max(moves as u64) > MAX_REPLAY_STEPS {
            return Err(format!("the run is longer than the limit of {MAX_REPLAY_STEPS} steps"));
        }
        if self.designs().count() > MAX_REPLAY_EDITS {
            return Err(format!("the run has more than the limit of {MAX_REPLAY_EDITS} edits"));
        }
        self.designs().try_for_each(|scenario| {
            scenario.validate().map_err(|problem| format!("an edit is not valid: {problem}"))
        })
    }

    fn end(&self) -> RunEnd {
        let most_steps =
            self.steps.map_or(MAX_REPLAY_STEPS, |steps| steps.saturating_mul(2).saturating_add(SLACK_STEPS));
        RunEnd {
            until: Millis(self.until_ms),
            after: self.after,
            steps: self.steps,
            ledger: self.ledger,
            later_moves: self.later.len(),
            most_steps: Some(most_steps),
        }
    }
}

impl Timeline {
    /// What was done up to the playhead.
    pub fn run(&self) -> Run {
        let run = self.player.run(self.moves_made().to_vec());
        if self.is_amid_found_run() {
            Run { until_ms: self.player.last_step_at.0, after: Some(0), ..run }
        } else {
            run
        }
    }

    /// Starts again from the first scenario and plays the run to its end.
    pub fn replay(&mut self, run: &Run) -> Result<(), Divergence> {
        let goal = self.begin_replay(self.base().clone(), run)?;
        let outcome = self.travel(goal, u64::MAX).and_then(|has_arrived| match self.awaited() {
            Some(awaited) if !has_arrived => Err(awaited.to_string()),
            _ => Ok(()),
        });
        outcome.map_err(|cause| self.give_up(cause, &self.world().scenario().clone()))
    }

    pub(super) fn begin_replay(&mut self, base: Rc<Scenario>, run: &Run) -> Result<Goal, Divergence> {
        let verdict = run.vet(&base);
        self.start_over(if verdict.is_ok() { World::for_run(base, run) } else { World::new(base, None) });
        verdict.map_err(|cause| Divergence { at: Millis(0), moves_made: 0, cause })?;
        self.moves = run.all_moves().cloned().collect();
        Ok(Goal::End(run.end()))
    }

    /// Makes the run's moves the future, whatever ledgers they were recorded with.
    pub(super) fn begin_rerun(&mut self, run: &Run) -> Goal {
        self.forget_future();
        self.moves.extend(run.moves.iter().map(|made| Move { ledger: None, ..made.clone() }));
        self.passed_over.clear();
        Goal::End(RunEnd { ledger: None, later_moves: 0, most_steps: None, steps: None, ..run.end() })
    }

    /// This timeline at its start, had the node always had another name, and the way back to the playhead.
    pub(super) fn renamed(&self, node: &NodeId, to: &Name) -> Option<(Self, Goal)> {
        let mut base = Scenario::clone(self.base());
        let mut run = Run { later: self.later_moves().to_vec(), ..self.run() };
        base.rename(node, to);
        run.rename(node, to);
        base.validate().ok()?;
        run.designs().try_for_each(|design| design.validate()).ok()?;
        let mut timeline = self.fork();
        timeline.start_over(World::for_run(Rc::new(base), &run).with_transcripts_of(self.world()));
        (timeline.moves, timeline.floor) = (run.all_moves().cloned().collect(), self.floor);
        Some((timeline, Goal::End(run.end())))
    }

    pub(super) fn goes_on_towards(&self, end: &RunEnd) -> bool {
        let index = if self.now() == end.until { self.player.steps_this_ms } else { 0 };
        self.player.peek(&self.moves).is_some_and(|(at, next_move)| {
            let is_in_time =
                at < end.until || (at == end.until && end.after.is_none_or(|after| index < after));
            self.later_moves().len() > end.later_moves || (is_in_time && next_move.is_none())
        })
    }

    /// Takes a step, unless the run is at its end, and says whether it did.
    pub(super) fn step_towards(&mut self, end: &RunEnd) -> Result<bool, String> {
        if let Some(most) = end.most_steps.filter(|most| self.step_count() > *most) {
            return Err(format!("the run takes more than {most} steps"));
        }
        if self.goes_on_towards(end) {
            if let Err(cause) = self.try_step(Millis(u64::MAX)) {
                match end.most_steps {
                    Some(_) => return Err(cause),
                    None => self.pass_over(cause),
                }
            }
            return Ok(true);
        }
        match self.world().stop().filter(|_| self.now() < end.until) {
            Some(stop) if end.most_steps.is_some() => return Err(format!("the run stopped there: {stop}")),
            Some(_) => {}
            None => self.wait_until(end.until),
        }
        match end.ledger {
            Some(checksum) if checksum != self.world().ledger().checksum() => {
                Err("the ledger at the end differs from the recorded one".into())
            }
            _ => Ok(false),
        }
    }

    /// Drops the rest of a run that stopped matching. All that is left to come is the change to its last design.
    pub(super) fn give_up(&mut self, cause: String, design: &Rc<Scenario>) -> Divergence {
        self.forget_future();
        if !same_design(self.world().scenario(), design) {
            let kind = MoveKind::Edit(design.clone());
            self.moves.push(Move {
                at_ms: self.now().0,
                after: self.player.steps_into_ms(),
                kind,
                ledger: None,
            });
        }
        Divergence { at: self.now(), moves_made: self.player.moves_made, cause }
    }
}
