//! Lessons that were recorded under earlier rules of the simulation.

use super::revise::designs;
use super::{Lesson, Move};
use crate::scenario::{DEFAULT_HEARTBEAT_MS, FaultKind, Scenario};
use crate::sim::{FIRST_RULES_HEARTBEAT_MS, Rules, Verb};

const SILENT_CUT: FaultKind = FaultKind::ConsumerDisconnect;

impl Lesson {
    /// A lesson with a silent cut in it waits, and says, that the broker notices after a minute. Its boards
    /// are given the heartbeat for which that is true. What was not simulated when a lesson was written stays so.
    pub(super) fn under_present_rules(mut self) -> Self {
        let rules = std::mem::take(&mut self.rules);
        if rules != Rules::Third {
            self.boards().for_each(Rules::mark_what_came_later);
        }
        if rules == Rules::First
            && (self.presses_silent_cut() || self.boards().any(|board| has_silent_cut(board)))
        {
            for board in self.boards().filter(|board| board.heartbeat_ms == DEFAULT_HEARTBEAT_MS) {
                board.heartbeat_ms = FIRST_RULES_HEARTBEAT_MS;
            }
        }
        self
    }

    fn presses_silent_cut(&self) -> bool {
        self.steps.iter().any(|step| {
            let mut moves = step.setup.iter().chain(&step.solution);
            step.controls().contains(&Verb::from(SILENT_CUT))
                || moves.any(|next| match next {
                    Move::Do(action) => action.action.fault() == Some(SILENT_CUT),
                    Move::Set { path, .. } => path.starts_with("faults") || path.starts_with("chaos"),
                    Move::Edit(_) | Move::WaitMs(_) => false,
                })
        })
    }

    fn boards(&mut self) -> impl Iterator<Item = &mut Scenario> {
        let of_steps = self.steps.iter_mut().flat_map(|step| {
            step.scenario.iter_mut().chain(designs(step.setup.iter_mut().chain(&mut step.solution)))
        });
        [&mut self.scenario].into_iter().chain(of_steps)
    }
}

fn has_silent_cut(board: &Scenario) -> bool {
    board.faults.iter().any(|fault| fault.kind == SILENT_CUT)
        || board.chaos.as_ref().is_some_and(|chaos| chaos.kinds.contains(&SILENT_CUT))
}
