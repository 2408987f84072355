//! Judging a learner's program by what it does: one run of the board, and then the checker.

use super::judge::{Grade, Verdict, failure_in, passed_search, undecided};
use super::{Condition, Exercise, Goal};
use crate::check::check_with;
use crate::scenario::{Problem, Scenario};
use crate::sim::process::{ProgramError, Why};
use crate::sim::{Action, Playground, Processes, ProgramState, Timeline, Verb};

/// Presses Run on every program of a board.
pub fn start_programs(board: &mut Playground) -> Result<(), Problem> {
    board.document().programs.iter().try_for_each(|it| board.act(Action::new(Verb::Run, it.name.clone())))
}

/// A board at the end of an exercise's run.
pub(super) struct Trial<'a> {
    exercise: &'a Exercise,
    board: Playground,
}

impl<'a> Trial<'a> {
    pub async fn run(
        exercise: &'a Exercise,
        design: &Scenario,
        processes: &mut Processes,
    ) -> Result<Self, Problem> {
        let mut board = Playground::new(design.clone())?;
        start_programs(&mut board)?;
        let end = board.timeline().now().after(exercise.run_ms);
        processes.advance(board.timeline_mut(), end).await;
        Ok(Self { exercise, board })
    }

    pub fn timeline(&self) -> &Timeline {
        self.board.timeline()
    }

    /// What the run alone decides. `None` if it ended as the conditions ask.
    pub fn fault(&self, conditions: &[Condition]) -> Option<Verdict> {
        let run = self.timeline();
        if let Some(cause) = self.doubt() {
            return Some(Verdict::unknown(&cause));
        }
        let (certain, uncertain): (Vec<_>, Vec<_>) = conditions.iter().partition(|it| it.is_certain(run));
        let miss = || {
            let miss = certain.iter().find(|condition| !condition.holds(run))?;
            Some(format!(
                "The test ran your code afresh, apart from the board, and at its end {}.",
                miss.shortfall(run)
            ))
        };
        if let Some(reason) = self.mishap().or_else(miss) {
            return Some(Verdict::new(Grade::Failed, reason));
        }
        let too_long = |it: &&Condition| format!("The run was too long to count \"{it}\" from its start.");
        uncertain.first().map(|condition| Verdict::unknown(&too_long(condition)))
    }

    /// Why the run says nothing about the program.
    pub fn doubt(&self) -> Option<String> {
        let of_program = |name: &str| {
            let ProgramState::Stopped { why, detail, .. } = self.timeline().world().program(name)?.state
            else {
                return None;
            };
            let cause = match why {
                Why::Busy | Why::Output | Why::Memory if *name == *self.exercise.name => return None,
                Why::Busy | Why::Output | Why::Memory => "was stopped at one of Warren's limits",
                Why::Unavailable => "could not be run here",
                Why::Unsupported => "needs something that Warren does not have",
                Why::Diverged => "did not behave in the same way twice",
                Why::Transcript => "did more than Warren can follow",
            };
            let detail = detail.map(|detail| format!(": {}", detail.trim_end_matches('.')));
            Some(format!("{name} {cause}{}.", detail.unwrap_or_default()))
        };
        let stop = || Some(format!("The simulation stopped, because {}.", self.timeline().world().stop()?));
        self.board.document().programs.iter().find_map(|program| of_program(&program.name)).or_else(stop)
    }

    /// How the learner's program came to grief, if it did.
    fn mishap(&self) -> Option<String> {
        let name = &self.exercise.name;
        let at = |line: Option<u32>| line.map(|line| format!(" at line {line}")).unwrap_or_default();
        Some(match self.timeline().world().program(name)?.state {
            ProgramState::Exited { error: Some(ProgramError { message, line }), .. } => {
                format!("{name} ended with an error{}: {message}", at(line))
            }
            ProgramState::Stopped { why, line, .. } => {
                let cause = match why {
                    Why::Busy => "ran for too long without waiting",
                    Why::Memory => "used too much memory",
                    _ => "wrote too much",
                };
                format!("{name} was stopped{}, because it {cause}.", at(line))
            }
            _ => return None,
        })
    }

    /// The whole verdict, for which the checker runs the program again.
    pub async fn verdict(&self, goal: &Goal, processes: &mut Processes) -> Result<Verdict, Problem> {
        if let Some(fault) = self.fault(&goal.when) {
            return Ok(fault);
        }
        let Some(bounds) = &goal.check else {
            return Ok(Verdict::new(Grade::Passed, "A run of your code ended as the task asks.".into()));
        };
        let design = self.board.document();
        let report = check_with(&design, bounds, processes, &mut |_| {}).await;
        let report = report.map_err(|problem| problem.within("goal.check"))?;
        Ok(failure_in(&report, goal, &design)
            .or_else(|| undecided(&report, goal, "program"))
            .unwrap_or_else(|| passed_search(bounds, goal, &design)))
    }
}
