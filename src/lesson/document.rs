//! The lesson file. It is a stored format: add to it, and never change what a field means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Condition, Exercise};
use crate::check::Bounds;
use crate::scenario::{Problem, Scenario, check_version, indented, is_default, read_json};
use crate::sim::{Action, Rules, Verb};

/// The version of the lesson format that this build reads and writes.
pub const LESSON_VERSION: u32 = 1;

/// The field that tells a lesson file from a scenario, and holds its version.
pub const VERSION_FIELD: &str = "warren_lesson";

/// The client libraries whose calls a lesson can show, in the order shown.
pub const CLIENTS: [&str; 3] = ["pika", "php-amqplib", "amqplib"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    /// The format version.
    pub warren_lesson: u32,
    /// The edition of the simulation's rules that its moves were recorded under. Left out, 1.
    #[serde(default = "Rules::unnamed")]
    pub rules: Rules,
    /// Names the lesson in results and saved progress: letters, digits, `-`, `_` and `.`.
    pub id: String,
    pub title: String,
    /// The language of its words, as a BCP 47 tag such as `de` or `pt-BR`. Left out, English.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: String,
    /// The one idea, in Markdown. It is shown when the lesson is finished.
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: String,
    /// The board that the first step starts from.
    pub scenario: Scenario,
    pub steps: Vec<Step>,
    /// The matching call in `pika`, `php-amqplib` and `amqplib`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: BTreeMap<String, String>,
}

/// A step starts, paused, from the board that the solution of the step before it leaves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// Markdown, as are the question, its answers, `task`, `hints` and `outcome`.
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    /// Starts from this board instead.
    #[serde(skip_serializing_if = "is_default")]
    pub scenario: Option<Scenario>,
    /// Goes back to time 0 at the start of the step, and whenever a setting changes.
    #[serde(skip_serializing_if = "is_default")]
    pub restart: bool,
    /// Played before the learner takes over.
    #[serde(skip_serializing_if = "is_default")]
    pub setup: Vec<Move>,
    /// With a goal it is a prediction: asked before the task, marked after it. Otherwise it is a quiz.
    #[serde(skip_serializing_if = "is_default")]
    pub question: Option<Question>,
    /// What to do.
    #[serde(skip_serializing_if = "is_default")]
    pub task: String,
    /// The buttons that are on. Left out, those that the solution presses.
    #[serde(skip_serializing_if = "is_default")]
    pub controls: Option<Vec<Verb>>,
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Vec<Setting>,
    /// Lets the learner edit the whole board.
    #[serde(skip_serializing_if = "is_default")]
    pub edit: bool,
    /// A program for the learner to fix. The step then starts at time 0, and its goal judges what that program does.
    #[serde(skip_serializing_if = "is_default")]
    pub program: Option<Exercise>,
    #[serde(skip_serializing_if = "is_default")]
    pub goal: Option<Goal>,
    #[serde(skip_serializing_if = "is_default")]
    pub hints: Vec<String>,
    /// Reaches the goal. After the last move, the simulation runs until the goal is met.
    #[serde(skip_serializing_if = "is_default")]
    pub solution: Vec<Move>,
    /// Shown once the step is finished.
    #[serde(skip_serializing_if = "is_default")]
    pub outcome: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Answer {
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub right: bool,
    /// Why it is right or wrong.
    #[serde(skip_serializing_if = "is_default")]
    pub why: String,
    /// What the answer says of the board at the end of the step. It must hold only for a right answer.
    #[serde(skip_serializing_if = "is_default")]
    pub claim: Vec<Condition>,
}

/// A choice that the lesson puts beside its text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Setting {
    pub label: String,
    /// A field of the scenario, such as `consumers/worker/ack`. In a list, a part is a name, an index or `*`.
    pub path: String,
    /// `null` leaves the field out.
    pub values: Vec<Value>,
    /// One for each value. Left out, the values themselves are shown.
    #[serde(skip_serializing_if = "is_default")]
    pub labels: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Goal {
    /// All must hold at once: on the learner's board or, with `check`, in a fresh run of their design.
    /// With a program, they must hold at the end of its run.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Vec<Condition>,
    /// Makes it a "fix it" goal: within these bounds, every job that can succeed must end done.
    #[serde(skip_serializing_if = "is_default")]
    pub check: Option<Bounds>,
    /// With `check`: no job may be done twice either.
    #[serde(skip_serializing_if = "is_default")]
    pub once: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Move {
    /// Presses a button. Unless a wait follows, the frames that it causes then arrive.
    Do(Action),
    /// Changes one field of the scenario; `path` is as in a setting.
    Set {
        path: String,
        to: Value,
    },
    /// Changes the board to this design.
    Edit(Box<Scenario>),
    WaitMs(u64),
}

impl Move {
    pub fn redesigns(&self) -> bool {
        matches!(self, Self::Set { .. } | Self::Edit(_))
    }

    pub fn is_wait(&self) -> bool {
        matches!(self, Self::WaitMs(_))
    }
}

/// One of a step's two lists of moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MoveList {
    Setup,
    Solution,
}

impl MoveList {
    /// Its field in the file.
    pub fn word(self) -> &'static str {
        match self {
            Self::Setup => "setup",
            Self::Solution => "solution",
        }
    }
}

/// Whether a file is meant as a lesson, even a damaged or newer one: it has a version in its top level.
pub fn is_lesson(text: &str) -> bool {
    check_version(text, VERSION_FIELD, u32::MAX).is_ok()
}

impl Lesson {
    /// Reads and validates a lesson file.
    pub fn read(text: &str) -> Result<Self, Problem> {
        check_version(text, VERSION_FIELD, LESSON_VERSION)?;
        let lesson = read_json::<Self>(text)?.under_present_rules();
        lesson.validate().map_err(|problem| problem.located(text))?;
        Ok(lesson)
    }

    /// The text of a lesson file, with defaults left out.
    pub fn write(&self) -> String {
        indented(&self.to_json())
    }

    /// The same on one line, for links and storage.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a lesson has only text for keys")
    }

    /// Every piece of Markdown in it.
    pub fn texts(&self) -> Vec<&String> {
        self.steps.iter().flat_map(Step::texts).chain([&self.summary]).collect()
    }
}

impl Step {
    pub(super) fn texts(&self) -> Vec<&String> {
        let mut texts = vec![&self.text, &self.task, &self.outcome];
        texts.extend(&self.hints);
        let variants = self.program.iter().flat_map(|exercise| exercise.languages.values());
        texts.extend(variants.map(|variant| &variant.hint));
        if let Some(question) = &self.question {
            texts.push(&question.text);
            texts.extend(question.answers.iter().flat_map(|answer| [&answer.text, &answer.why]));
        }
        texts
    }

    /// The goal's conditions and every answer's claim.
    pub(super) fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let answers = self.question.iter().flat_map(|question| &question.answers);
        self.goal.iter().flat_map(|goal| &goal.when).chain(answers.flat_map(|answer| &answer.claim))
    }

    pub fn moves(&self, list: MoveList) -> &Vec<Move> {
        match list {
            MoveList::Setup => &self.setup,
            MoveList::Solution => &self.solution,
        }
    }

    pub fn moves_mut(&mut self, list: MoveList) -> &mut Vec<Move> {
        match list {
            MoveList::Setup => &mut self.setup,
            MoveList::Solution => &mut self.solution,
        }
    }

    /// The designs that its moves put on the board.
    pub(super) fn edits(&self) -> impl Iterator<Item = &Scenario> {
        self.setup.iter().chain(&self.solution).filter_map(|next| match next {
            Move::Edit(design) => Some(&**design),
            _ => None,
        })
    }

    /// Whether its solution changes the design.
    pub fn redesigns(&self) -> bool {
        self.solution.iter().any(Move::redesigns)
    }

    /// Whether it is judged when the learner asks, and not by what happens on their board.
    pub fn is_fix(&self) -> bool {
        self.program.is_some() || self.goal.as_ref().is_some_and(|goal| goal.check.is_some())
    }

    /// Goals and quizzes are worth a point each. Predictions are not marked: a wrong guess teaches too.
    pub fn is_scored(&self) -> bool {
        self.goal.is_some() || self.question.is_some()
    }
}
