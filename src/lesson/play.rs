//! Playing a lesson's moves, which gives the board that each step starts from.

use super::{Condition, Lesson, Move, Step, with_value};
use crate::scenario::{Problem, Scenario};
use crate::sim::{Edit, Playground};

/// A lesson is untrusted, and may describe a run with no end.
const MAX_SIMULATION_STEPS: u64 = 50_000;

/// How many wire crossings are waited for after a button: enough for a publish, its delivery and the answer.
const SETTLING_HOPS: u64 = 4;

/// A board on which a lesson's moves are played.
pub struct Rehearsal {
    pub board: Playground,
    steps_left: u64,
}

impl Rehearsal {
    pub fn new(scenario: &Scenario) -> Result<Self, Problem> {
        Ok(Self { board: fresh_board(scenario.clone())?, steps_left: MAX_SIMULATION_STEPS })
    }

    /// The board as the learner finds it at a step.
    pub fn at_start_of(lesson: &Lesson, index: usize) -> Result<Self, Problem> {
        let first = lesson.steps[..=index].iter().rposition(|step| step.scenario.is_some()).unwrap_or(0);
        let mut rehearsal = Self::new(&lesson.scenario)?;
        for (at, step) in lesson.steps.iter().enumerate().take(index + 1).skip(first) {
            let within = |problem: Problem| problem.within(&format!("steps[{at}]"));
            rehearsal.set_up(step).map_err(within)?;
            if at < index {
                rehearsal.solve(step).map_err(within)?;
            }
        }
        Ok(rehearsal)
    }

    pub fn set_up(&mut self, step: &Step) -> Result<(), Problem> {
        if let Some(scenario) = &step.scenario {
            self.board = fresh_board(scenario.clone())?;
        } else if step.restart {
            self.board = fresh_board(Scenario::clone(&self.board.document()))?;
        }
        self.play(step, "setup", &step.setup)
    }

    /// Plays the solution, then runs until the goal's conditions hold or nothing more happens.
    pub fn solve(&mut self, step: &Step) -> Result<(), Problem> {
        self.play(step, "solution", &step.solution)?;
        if let Some(goal) = &step.goal {
            self.run_until(&goal.when);
        }
        Ok(())
    }

    /// Says whether the conditions came to hold.
    pub fn run_until(&mut self, conditions: &[Condition]) -> bool {
        let mut taken = 0;
        while !Condition::all_hold(conditions, self.board.timeline()) {
            // Some measures read the event log, so a long run is looked at less and less often.
            let stride = (1 + taken / 256).min(self.steps_left);
            let stepped = (0..stride).take_while(|_| self.board.timeline_mut().step()).count() as u64;
            if stepped == 0 {
                return false;
            }
            taken += stepped;
            self.steps_left -= stepped;
        }
        true
    }

    fn play(&mut self, step: &Step, field: &str, moves: &[Move]) -> Result<(), Problem> {
        for (index, next) in moves.iter().enumerate() {
            let made = match next {
                Move::Do(action) => self.board.act(action.clone()),
                Move::Set { path, to } => with_value(&self.board.document(), path, to)
                    .and_then(|design| step.redesign(&mut self.board, design)),
                Move::Edit(design) => step.redesign(&mut self.board, Scenario::clone(design)),
                Move::WaitMs(wait_ms) => self.wait(*wait_ms),
            };
            let settles =
                matches!(next, Move::Do(_)) && !matches!(moves.get(index + 1), Some(Move::WaitMs(_)));
            made.and_then(|()| if settles { self.settle() } else { Ok(()) })
                .map_err(|problem| Problem::new(format!("{field}[{index}]"), problem.to_string()))?;
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<(), Problem> {
        let scenario = self.board.scenario();
        self.wait(scenario.latency_ms.saturating_mul(SETTLING_HOPS).saturating_add(scenario.store_ms))
    }

    fn wait(&mut self, wait_ms: u64) -> Result<(), Problem> {
        let run = self.board.timeline_mut();
        let before = run.step_count();
        let arrived = run.advance(run.now().after(wait_ms), self.steps_left);
        self.steps_left = self.steps_left.saturating_sub(run.step_count() - before);
        arrived.then_some(()).ok_or_else(|| {
            Problem::new("", format!("a lesson may play at most {MAX_SIMULATION_STEPS} simulation steps"))
        })
    }
}

fn fresh_board(mut scenario: Scenario) -> Result<Playground, Problem> {
    scenario.place_missing();
    Playground::new(scenario)
}

impl Step {
    /// Changes the design of a board during this step, recreating whatever RabbitMQ would not change.
    pub fn redesign(&self, board: &mut Playground, mut design: Scenario) -> Result<(), Problem> {
        if self.restart {
            *board = fresh_board(design)?;
            return Ok(());
        }
        design.place_missing();
        board.edit(Edit { recreate: true, ..design.into() }).map_err(Problem::from)
    }
}
