//! Writes a timeline down as a [`Run`], and plays one back.

use std::rc::Rc;

use crate::broker::Millis;
use crate::scenario::Scenario;
use crate::sim::{Divergence, MAX_REPLAY_EDITS, MAX_REPLAY_STEPS, MoveKind, Run, Timeline, World};

/// A replay that takes this many steps more than twice the recorded number has gone astray.
const SLACK_STEPS: u64 = 10_000;
const MOST_MS: u64 = 100 * 365 * 24 * 60 * 60 * 1000;
/// Each move looks at every node.
const MOST_MOVES_TIMES_NODES: usize = 10_000_000;

impl Run {
    /// Refuses what would take too long, before playing any of it.
    fn vet(&self, scenario: &Scenario) -> Result<(), String> {
        if self.moves.iter().map(|made| made.at_ms).chain([self.until_ms]).any(|at_ms| at_ms > MOST_MS) {
            return Err("the run is longer than the limit of 100 years".into());
        }
        if self.moves.len() > MOST_MOVES_TIMES_NODES / scenario.nodes().len().max(1) {
            return Err("the run has too many moves for a board of this size".into());
        }
        if self.steps.unwrap_or(0).max(self.moves.len() as u64) > MAX_REPLAY_STEPS {
            return Err(format!("the run is longer than the limit of {MAX_REPLAY_STEPS} steps"));
        }
        let edits = || {
            self.moves
                .iter()
                .filter_map(|it| if let MoveKind::Edit(scenario) = &it.kind { Some(scenario) } else { None })
        };
        if edits().count() > MAX_REPLAY_EDITS {
            return Err(format!("the run has more than the limit of {MAX_REPLAY_EDITS} edits"));
        }
        edits().try_for_each(|scenario| {
            scenario.validate().map_err(|problem| format!("an edit is not valid: {problem}"))
        })
    }
}

impl Timeline {
    /// What was done up to the playhead.
    pub fn run(&self) -> Run {
        Run {
            jobs: self.world().job_bound,
            moves: self.moves[..self.player.moves_made].to_vec(),
            until_ms: if self.is_amid_found_run() { self.player.last_step_at.0 } else { self.now().0 },
            after: if self.is_amid_found_run() { Some(0) } else { self.steps_into_ms() },
            steps: Some(self.step_count()),
            ledger: Some(self.world().ledger().checksum()),
        }
    }

    /// Starts again from the first scenario and plays the run to its end.
    pub fn replay(&mut self, run: &Run) -> Result<(), Divergence> {
        let most_steps =
            run.steps.map_or(MAX_REPLAY_STEPS, |steps| steps.saturating_mul(2).saturating_add(SLACK_STEPS));
        match run.vet(self.base()) {
            Ok(()) => self.replay_on(self.base().clone(), run, most_steps),
            Err(cause) => {
                self.start_over(World::new(self.base().clone(), None));
                Err(Divergence { at: Millis(0), moves_made: 0, cause })
            }
        }
    }

    pub(super) fn replay_on(
        &mut self,
        base: Rc<Scenario>,
        run: &Run,
        most_steps: u64,
    ) -> Result<(), Divergence> {
        self.start_over(World::new(base, run.jobs));
        self.moves = run.moves.clone();
        self.play_through(run, most_steps).map_err(|cause| {
            self.forget_future();
            Divergence { at: self.now(), moves_made: self.player.moves_made, cause }
        })
    }

    fn play_through(&mut self, run: &Run, most_steps: u64) -> Result<(), String> {
        let until = Millis(run.until_ms);
        loop {
            let moves_left = self.player.moves_made < self.moves.len();
            let index = if self.now() == until { self.player.steps_this_ms } else { 0 };
            let within_last_ms =
                self.next_due() == Some(until) && run.after.is_some_and(|after| index >= after);
            if (!moves_left && within_last_ms)
                || !self.try_step(if moves_left { Millis(u64::MAX) } else { until })?
            {
                break;
            }
            if self.step_count() > most_steps {
                return Err(format!("the run takes more than {most_steps} steps"));
            }
        }
        self.wait_until(until);
        match run.ledger {
            Some(checksum) if checksum != self.world().ledger().checksum() => {
                Err("the ledger at the end differs from the recorded one".into())
            }
            _ => Ok(()),
        }
    }
}
