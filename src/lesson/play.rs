//! Playing a lesson's moves, which gives the board that each step starts from.

use std::ops::Range;

use super::controls::{is_by_hand, verb_word};
use super::{Condition, Lesson, Move, MoveList, Step, with_value};
use crate::scenario::{AckMode, Problem, Scenario};
use crate::sim::{Action, Edit, Playground, Timeline, Verb};

/// A lesson is untrusted, and may describe a run with no end.
pub const MAX_SIMULATION_STEPS: u64 = 50_000;

/// How many wire crossings are waited for after a button: enough for a publish, its delivery and the answer.
const SETTLING_HOPS: u64 = 4;

/// Longer than any learner waits, and shorter than the consumer timeout, which requeues whatever is held.
const PATIENCE_MS: u64 = 10 * 60_000;

/// Moves are played as a step opens, and no code may run until the learner asks.
pub(super) const RUN_IS_NO_MOVE: &str = "a move cannot run a program; give the step a program to fix instead";

/// A board on which a lesson's moves are played. A move that cannot be made is passed over.
pub struct Rehearsal {
    pub board: Playground,
    /// The first move that could not be made.
    pub problem: Option<Problem>,
    steps_left: u64,
    /// Holds moves to what the page lets a learner do.
    as_learner: bool,
}

impl Rehearsal {
    pub fn new(scenario: &Scenario) -> Result<Self, Problem> {
        let board = fresh_board(scenario.clone())?;
        Ok(Self { board, problem: None, steps_left: MAX_SIMULATION_STEPS, as_learner: false })
    }

    /// The board as the learner finds it at a step.
    pub fn at_start_of(lesson: &Lesson, index: usize) -> Result<Self, Problem> {
        Self::of_draft(lesson, index)?.checked()
    }

    /// The same for a lesson that is being written, some of whose moves may not fit.
    pub fn of_draft(lesson: &Lesson, index: usize) -> Result<Self, Problem> {
        let first = lesson.steps_on_board_of(index).start;
        let mut rehearsal = match &lesson.steps[first].scenario {
            Some(own) => Self::new(own).map_err(|it| it.within(&format!("steps[{first}].scenario")))?,
            None => Self::new(&lesson.scenario).map_err(|it| it.within("scenario"))?,
        };
        for (at, step) in lesson.steps.iter().enumerate().take(index + 1).skip(first) {
            let earlier = rehearsal.problem.take();
            if step.restart || step.program.is_some() {
                rehearsal.board = fresh_board(Scenario::clone(&rehearsal.board.document()))?;
            }
            rehearsal.play(step, MoveList::Setup);
            if at < index {
                rehearsal.solve(step);
            }
            rehearsal.problem = earlier.or(rehearsal.problem.map(|it| it.within(&format!("steps[{at}]"))));
        }
        Ok(rehearsal)
    }

    /// The board once a step's solution has been played.
    pub fn at_end_of(lesson: &Lesson, index: usize) -> Result<Self, Problem> {
        Self::at_start_of(lesson, index)?.solved(lesson, index)
    }

    /// The same, with only the buttons that the page has, and with time passing only while something is due.
    pub(super) fn as_learner_ends(lesson: &Lesson, index: usize) -> Result<Self, Problem> {
        Self { as_learner: true, ..Self::at_start_of(lesson, index)? }.solved(lesson, index)
    }

    fn solved(mut self, lesson: &Lesson, index: usize) -> Result<Self, Problem> {
        self.solve(&lesson.steps[index]);
        self.checked().map_err(|problem| problem.within(&format!("steps[{index}]")))
    }

    fn checked(mut self) -> Result<Self, Problem> {
        self.problem.take().map_or(Ok(self), Err)
    }

    pub fn timeline(&self) -> &Timeline {
        self.board.timeline()
    }

    /// Plays the solution, then runs until the goal's conditions hold or nothing more happens.
    fn solve(&mut self, step: &Step) {
        self.play(step, MoveList::Solution);
        if let (Some(goal), None) = (&step.goal, &step.program) {
            self.run_until(&goal.when);
        }
    }

    /// Says whether the conditions came to hold.
    pub fn run_until(&mut self, conditions: &[Condition]) -> bool {
        let (on_design, on_run): (Vec<_>, Vec<_>) =
            conditions.iter().cloned().partition(Condition::is_about_the_design);
        if !Condition::all_hold(&on_design, self.timeline()) {
            return false;
        }
        let mut taken = 0;
        while !Condition::all_hold(&on_run, self.timeline()) {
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

    /// Whether a learner who now only waits sees the conditions come to hold.
    pub(super) fn meets_by_waiting(&mut self, conditions: &[Condition]) -> bool {
        let patience = self.timeline().now().after(PATIENCE_MS);
        self.run_until(conditions) && self.timeline().now() <= patience
    }

    pub(super) fn play(&mut self, step: &Step, list: MoveList) {
        let moves = step.moves(list);
        for (index, next) in moves.iter().enumerate() {
            let is_waited_for = moves.get(index + 1).is_some_and(Move::is_wait);
            let made = match next {
                Move::Do(action) if is_waited_for => self.press(action),
                Move::Do(action) => self.press(action).and_then(|()| self.settle()),
                Move::Set { path, to } => with_value(&self.board.document(), path, to)
                    .and_then(|design| step.redesign(&mut self.board, design)),
                Move::Edit(design) => step.redesign(&mut self.board, Scenario::clone(design)),
                Move::WaitMs(wait_ms) => self.wait(*wait_ms),
            };
            if let Err(problem) = made {
                let place = format!("{}[{index}]", list.word());
                self.problem.get_or_insert_with(|| Problem::new(place, problem.to_string()));
            }
        }
    }

    fn press(&mut self, action: &Action) -> Result<(), Problem> {
        if action.action == Verb::Run {
            return Err(Problem::new("", RUN_IS_NO_MOVE));
        } else if !self.as_learner {
            return self.board.act(action.clone());
        }
        let design = self.board.document();
        if is_by_hand(action.action)
            && design.consumer_behind(&action.target).is_some_and(|it| it.ack != AckMode::ByHand)
        {
            let (consumer, button) = (&action.target, verb_word(action.action));
            return Err(Problem::new(
                "",
                format!("{consumer} does not work by hand, so it has no {button} button"),
            ));
        }
        self.board.act(Action { recover_after_ms: None, ..action.clone() })
    }

    fn settle(&mut self) -> Result<(), Problem> {
        let design = self.board.document();
        self.wait(design.latency_ms.saturating_mul(SETTLING_HOPS).saturating_add(design.store_ms))
    }

    fn wait(&mut self, wait_ms: u64) -> Result<(), Problem> {
        let run = self.board.timeline_mut();
        let until = run.now().after(wait_ms);
        while self.steps_left > 0 && run.next_due().is_some_and(|due| due <= until) {
            run.step();
            self.steps_left -= 1;
        }
        match run.next_due() {
            Some(due) if due <= until => {
                return Err(Problem::new(
                    "",
                    format!("a lesson may play at most {MAX_SIMULATION_STEPS} simulation steps"),
                ));
            }
            None if self.as_learner => {}
            _ => _ = run.advance(until, 1),
        }
        Ok(())
    }
}

pub(super) fn fresh_board(mut scenario: Scenario) -> Result<Playground, Problem> {
    scenario.place_missing();
    Playground::new(scenario)
}

impl Lesson {
    /// The steps that share a board with this one: from the last that brings its own, up to the next that does.
    pub(super) fn steps_on_board_of(&self, index: usize) -> Range<usize> {
        let brings_board = |at: &usize| self.steps[*at].scenario.is_some();
        let end = (index + 1..self.steps.len()).find(brings_board).unwrap_or(self.steps.len());
        (0..=index).rfind(brings_board).unwrap_or(0)..end
    }
}

impl Step {
    /// Changes the design of a board during this step, recreating whatever RabbitMQ would not change.
    pub fn redesign(&self, board: &mut Playground, mut design: Scenario) -> Result<(), Problem> {
        if self.restart {
            *board = fresh_board(design)?;
            return Ok(());
        }
        design.place_missing();
        Ok(board.edit(Edit { recreate: true, ..design.into() })?)
    }
}
