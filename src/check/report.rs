//! What a search is asked and what it answers.

use serde::{Deserialize, Serialize};

use super::Doubt;
use crate::scenario::{FaultKind, Problem, is_default};
use crate::sim::Run;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Bounds {
    /// The kinds of fault that may happen. Left out, all of them.
    pub faults: Vec<FaultKind>,
    /// Jobs for each publisher, at most.
    pub jobs: u32,
    pub max_faults: u32,
    /// The search stops after this many states.
    pub max_states: u32,
    /// Also asks whether a job can be done out of order.
    #[serde(skip_serializing_if = "is_default")]
    pub order: bool,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { faults: FaultKind::usual(), jobs: 2, max_faults: 2, max_states: 1_000_000, order: false }
    }
}

impl Bounds {
    pub const MOST_JOBS: u32 = 20;

    /// What is asked.
    pub fn findings(&self) -> impl Iterator<Item = Finding> + use<> {
        Finding::ALL.into_iter().chain(self.order.then_some(Finding::OutOfOrder))
    }

    pub fn validate(&self) -> Result<(), Problem> {
        let limits = [
            ("jobs", self.jobs, 1, Self::MOST_JOBS),
            ("max_faults", self.max_faults, 0, 10),
            ("max_states", self.max_states, 1, 20_000_000),
        ];
        match limits.into_iter().find(|(_, value, least, most)| !(*least..=*most).contains(value)) {
            Some((field, _, least, most)) => {
                Err(Problem::new(field, format!("must be from {least} to {most}")))
            }
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    Loss,
    Duplicate,
    Livelock,
    Unfinished,
    /// A job is done after a later one from the same publisher, with the same routing key, in the same queue.
    OutOfOrder,
}

impl Finding {
    /// Those that are always asked about.
    pub const ALL: [Self; 4] = [Self::Loss, Self::Duplicate, Self::Livelock, Self::Unfinished];
}

/// What the search says about one kind of finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "answer", rename_all = "kebab-case")]
pub enum Answer {
    /// The report has a run that shows it.
    Found,
    /// No run within the bounds shows it.
    None,
    /// `why` and `what_to_try` put `doubt` into sentences.
    CouldNotTell { doubt: Doubt, why: String, what_to_try: String },
}

impl From<Doubt> for Answer {
    fn from(doubt: Doubt) -> Self {
        Self::CouldNotTell { why: doubt.why(), what_to_try: doubt.what_to_try(), doubt }
    }
}

impl Default for Answer {
    fn default() -> Self {
        Doubt::NotSearched.into()
    }
}

impl Answer {
    fn not_asked() -> Self {
        Doubt::NotAsked.into()
    }

    pub fn is_not_asked(&self) -> bool {
        matches!(self, Self::CouldNotTell { doubt: Doubt::NotAsked, .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Answers {
    pub loss: Answer,
    pub duplicate: Answer,
    pub livelock: Answer,
    pub unfinished: Answer,
    /// Left out unless the bounds have `order`.
    #[serde(default = "Answer::not_asked", skip_serializing_if = "Answer::is_not_asked")]
    pub out_of_order: Answer,
}

impl Default for Answers {
    fn default() -> Self {
        let [loss, duplicate, livelock, unfinished] = Default::default();
        Self { loss, duplicate, livelock, unfinished, out_of_order: Answer::not_asked() }
    }
}

/// Each finding is a run that shows it, or `null`. A `null` means "none" only if `answers` or `complete`
/// says so.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    pub loss: Option<Run>,
    pub duplicate: Option<Run>,
    pub livelock: Option<Run>,
    /// A job ends in any state but done, though it is no consumer's poison message.
    pub unfinished: Option<Run>,
    /// Left out unless it was asked about and found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out_of_order: Option<Run>,
    pub answers: Answers,
    /// Every finding is either found or ruled out within the bounds: no answer is `could-not-tell`.
    pub complete: bool,
    pub states: u64,
    /// No run with fewer faults than this shows a finding that is `null`.
    pub faults_reached: u32,
    /// Set if some card has more instances than the bounds can keep busy: how many of each card's were searched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instances: Option<u32>,
}

impl Report {
    pub fn run(&self, finding: Finding) -> Option<&Run> {
        match finding {
            Finding::Loss => self.loss.as_ref(),
            Finding::Duplicate => self.duplicate.as_ref(),
            Finding::Livelock => self.livelock.as_ref(),
            Finding::Unfinished => self.unfinished.as_ref(),
            Finding::OutOfOrder => self.out_of_order.as_ref(),
        }
    }

    pub fn answer(&self, finding: Finding) -> &Answer {
        match finding {
            Finding::Loss => &self.answers.loss,
            Finding::Duplicate => &self.answers.duplicate,
            Finding::Livelock => &self.answers.livelock,
            Finding::Unfinished => &self.answers.unfinished,
            Finding::OutOfOrder => &self.answers.out_of_order,
        }
    }

    /// The findings that it was asked about.
    pub fn findings(&self) -> impl Iterator<Item = Finding> + use<> {
        Finding::ALL
            .into_iter()
            .chain((!self.answers.out_of_order.is_not_asked()).then_some(Finding::OutOfOrder))
    }

    /// As [`Report::set`] takes it.
    pub(super) fn outcome(&self, finding: Finding) -> Result<Option<Run>, Doubt> {
        match self.answer(finding) {
            Answer::CouldNotTell { doubt: Doubt::NotAsked, .. } => Err(Doubt::NotSearched),
            Answer::CouldNotTell { doubt, .. } => Err(doubt.clone()),
            Answer::Found | Answer::None => Ok(self.run(finding).cloned()),
        }
    }

    /// Sets the run, the answer and `complete` together, so that they cannot disagree.
    pub fn set(&mut self, finding: Finding, outcome: Result<Option<Run>, Doubt>) {
        let (run, answer) = match finding {
            Finding::Loss => (&mut self.loss, &mut self.answers.loss),
            Finding::Duplicate => (&mut self.duplicate, &mut self.answers.duplicate),
            Finding::Livelock => (&mut self.livelock, &mut self.answers.livelock),
            Finding::Unfinished => (&mut self.unfinished, &mut self.answers.unfinished),
            Finding::OutOfOrder => (&mut self.out_of_order, &mut self.answers.out_of_order),
        };
        (*run, *answer) = match outcome {
            Ok(Some(run)) => (Some(run), Answer::Found),
            Ok(None) => (None, Answer::None),
            Err(doubt) => (None, doubt.into()),
        };
        self.complete = self.findings().all(|it| !matches!(self.answer(it), Answer::CouldNotTell { .. }));
    }
}
