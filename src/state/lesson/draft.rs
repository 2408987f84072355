//! A lesson being written, with its history.

use std::rc::Rc;

use crate::lesson::{Condition, Lesson, MoveList, Step};
use crate::present::lessons::problem_sentence;
use crate::scenario::{Language, Problem, Scenario};

const MOST_UNDOS: usize = 200;

/// What the board beside the editor is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    /// It is the start of the step, and edits of it are kept there.
    #[default]
    Writing,
    Recording(MoveList),
    /// The worker is turning the recording into moves.
    FinishingRecording(MoveList),
    /// It is the design of this `edit` move.
    Designing(MoveList, usize),
}

/// What Check has said of the lesson as it is now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Findings {
    #[default]
    NotAsked,
    Checking,
    Found(Vec<Problem>),
}

/// The lesson as it was, and the step that was then edited.
type Edition = (Rc<Lesson>, usize);

pub struct Draft {
    /// Each edit makes a new `Rc`.
    pub lesson: Rc<Lesson>,
    /// The step being written.
    pub index: usize,
    pub activity: Activity,
    /// Whose starter and solution the form shows.
    pub language: Language,
    /// What the last recorded solution changed, to choose a goal from.
    pub effects: Vec<Condition>,
    pub findings: Findings,
    /// Why the lesson cannot be played or shared yet.
    pub invalid: Option<Problem>,
    /// A move before the start of this step that cannot be made.
    pub misfit: Option<Problem>,
    /// The count of opened boards when this step's was shown, and that board as it was last seen.
    pub(super) shown: Option<(u32, Rc<Scenario>)>,
    /// The design from which the run of this step's board was played.
    pub(super) first_design: Option<Rc<Scenario>>,
    undos: Vec<Edition>,
    redos: Vec<Edition>,
    /// The field that the last edit was typed into.
    typing_in: Option<String>,
}

impl Draft {
    pub(super) fn new(lesson: Lesson) -> Self {
        Self {
            invalid: lesson.validate().err(),
            language: lesson.languages().first().copied().unwrap_or_default(),
            lesson: Rc::new(lesson),
            index: 0,
            activity: Activity::Writing,
            effects: Vec::new(),
            findings: Findings::NotAsked,
            misfit: None,
            shown: None,
            first_design: None,
            undos: Vec::new(),
            redos: Vec::new(),
            typing_in: None,
        }
    }

    pub fn step(&self) -> &Step {
        &self.lesson.steps[self.index]
    }

    /// The text of the lesson file, or a sentence that says why nobody could open it.
    pub fn shareable(&self) -> Result<String, String> {
        match &self.invalid {
            Some(problem) => Err(format!("This draft cannot be shared yet. {}", problem_sentence(problem))),
            None => Ok(self.lesson.write()),
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    /// Consecutive keystrokes in one field are undone as one.
    pub(super) fn revise(&mut self, lesson: Lesson, field: Option<String>) {
        if lesson == *self.lesson {
            return;
        }
        let before = self.replace((Rc::new(lesson), self.index));
        if field.is_none() || field != self.typing_in {
            self.undos.push(before);
            self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS));
        }
        self.redos.clear();
        self.typing_in = field;
    }

    pub(super) fn undo(&mut self) {
        if let Some(edition) = self.undos.pop() {
            let undone = self.replace(edition);
            self.redos.push(undone);
        }
        self.typing_in = None;
    }

    pub(super) fn redo(&mut self) {
        if let Some(edition) = self.redos.pop() {
            let redone = self.replace(edition);
            self.undos.push(redone);
        }
    }

    /// Returns what would take the change back.
    fn replace(&mut self, (lesson, index): Edition) -> Edition {
        self.index = index.min(lesson.steps.len() - 1);
        self.invalid = lesson.validate().err();
        self.findings = Findings::NotAsked;
        (std::mem::replace(&mut self.lesson, lesson), index)
    }
}
