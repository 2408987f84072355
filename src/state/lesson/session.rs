//! A lesson being played, and what has happened in its current step.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Sheet, Workbook};
use crate::broker::Name;
use crate::lesson::{Answers, Lesson, Progress, Rehearsal, Step, Verdict};
use crate::scenario::{Problem, Scenario};
use crate::sim::{Moment, Playground};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    #[default]
    Asking,
    Doing,
    Done,
}

/// How the board stands, for a step that has no button but Run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    #[default]
    Paused,
    Running,
    LongWait,
    Over,
}

/// What the learner has done in the current step, other than on the board. It is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    pub phase: Phase,
    pub answer: Option<usize>,
    pub hints_shown: usize,
}

impl Attempt {
    pub(super) fn at_start_of(step: Option<&Step>) -> Self {
        let phase = match step {
            Some(step) if step.question.is_some() => Phase::Asking,
            Some(_) => Phase::Doing,
            None => Phase::Done,
        };
        Self { phase, ..Self::default() }
    }
}

/// What was worked out for one design, which is too slow to do for every frame.
pub(super) struct DesignFacts {
    pub design: Rc<Scenario>,
    /// For each setting, which of its values the design has.
    pub chosen: Vec<Option<usize>>,
}

pub struct Session {
    pub lesson: Rc<Lesson>,
    /// Nodes by their Markdown. `None` until the worker has rendered them.
    pub prose: Option<Rc<Value>>,
    pub progress: Progress,
    /// They outlast Start over, so that a teacher still sees what was first got wrong.
    pub answers: Answers,
    /// One past the last step is the summary.
    pub index: usize,
    pub attempt: Attempt,
    pub pace: Pace,
    pub workbook: Workbook,
    /// The design that the checker is judging.
    pub testing: Option<Rc<Scenario>>,
    pub verdict: Option<Verdict>,
    /// The solution of the first unfinished step has been shown, so that step earns no point.
    pub(super) forfeited: bool,
    /// Where progress is saved. A preview has no such place.
    pub(super) key: Option<String>,
    /// Where the step's board was last told to stop going back.
    pub(super) floor: Moment,
    pub(super) facts: Option<DesignFacts>,
    /// The design of the run at the playhead, and whether it is as the goal wants it.
    pub(super) design_meets_goal: Option<(Rc<Scenario>, bool)>,
    /// The stamp of the world in which the goal was last looked for.
    pub(super) looked_at: Option<(u32, u64, u64)>,
}

impl Session {
    pub(super) fn new(
        lesson: Rc<Lesson>,
        prose: Option<Rc<Value>>,
        progress: Progress,
        key: Option<String>,
    ) -> Self {
        Self {
            index: progress.finished_steps(),
            lesson,
            prose,
            progress,
            answers: Answers::default(),
            attempt: Attempt::default(),
            pace: Pace::default(),
            workbook: Workbook::default(),
            testing: None,
            verdict: None,
            forfeited: false,
            key,
            floor: Moment::default(),
            facts: None,
            design_meets_goal: None,
            looked_at: None,
        }
    }

    pub fn step(&self) -> Option<&Step> {
        self.lesson.steps.get(self.index)
    }

    /// The code in the editor, if the step has a program.
    pub fn sheet(&self) -> Option<Sheet> {
        self.workbook.open_at(&self.lesson, self.index).map(|(sheet, _)| sheet)
    }

    /// The step's hints, and then the one for the learner's language.
    pub fn hints(&self) -> Vec<&String> {
        let for_language = self.workbook.open_at(&self.lesson, self.index).map(|(_, variant)| &variant.hint);
        let for_language = for_language.filter(|hint| !hint.trim().is_empty());
        self.step().iter().flat_map(|step| &step.hints).chain(for_language).collect()
    }

    /// Whether Show me has anything to show.
    pub fn has_solution(&self) -> bool {
        match self.workbook.open_at(&self.lesson, self.index) {
            Some((_, variant)) => !variant.solution.trim().is_empty(),
            None => self.step().is_some_and(|step| !step.solution.is_empty()),
        }
    }

    /// `board` with this source, in the learner's language, as the step's program.
    pub(super) fn board_with(&self, board: &Scenario, source: &Name) -> Option<Scenario> {
        self.step()?.program.as_ref()?.board_with(board, self.sheet()?.language, source).ok()
    }

    /// The start of a step, with the learner's code. The summary has the board that the last solution leaves.
    pub(super) fn board_at(&self, index: usize) -> Result<Playground, Problem> {
        let (lesson, last) = (&self.lesson, self.lesson.steps.len() - 1);
        let rehearsal = match index > last {
            true => Rehearsal::at_end_of(lesson, last).or_else(|_| Rehearsal::at_start_of(lesson, last)),
            false => Rehearsal::at_start_of(lesson, index),
        };
        let (board, index) = (rehearsal?.board, index.min(last));
        match lesson.steps[index].program.as_ref().zip(self.workbook.open_at(lesson, index)) {
            Some((exercise, (sheet, _))) => exercise
                .board_with(&board.document(), sheet.language, &sheet.source)
                .and_then(Playground::new)
                .map_err(|problem| problem.within(&format!("steps[{index}]"))),
            None => Ok(board),
        }
    }

    pub fn is_preview(&self) -> bool {
        self.key.is_none()
    }

    /// Which of a setting's values the board has.
    pub fn chosen(&self, setting: usize) -> Option<usize> {
        *self.facts.as_ref()?.chosen.get(setting)?
    }

    /// Whether the learner may leave this step for the next: it is finished, was finished before, or asks nothing.
    pub fn may_go_on(&self) -> bool {
        self.step().is_some_and(|step| self.index < self.progress.finished_steps() || !step.is_scored())
    }

    /// Whether Show me would give up a point that can still be earned.
    pub fn has_point_to_lose(&self) -> bool {
        self.index == self.progress.finished_steps() && !self.forfeited
    }
}
