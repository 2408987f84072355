//! The terms in which jobs are counted.

use serde::{Deserialize, Serialize};

/// The number that a message shows everywhere, from 1 in order of commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobNo(pub u64);

impl From<crate::broker::Label> for JobNo {
    fn from(label: crate::broker::Label) -> Self {
        Self(label.0)
    }
}

/// The first that applies wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobState {
    /// Its work has run, acked or not.
    Done,
    /// A copy is in a queue, on a wire, in a client or in an outbox.
    Waiting,
    /// It was nacked or returned, and the publisher gave up.
    Refused,
    /// It was dropped as configured.
    Discarded,
    /// It is gone and nobody was told.
    Lost,
}

/// One of the ledger's counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Count {
    Published,
    Confirmed,
    Done,
    Waiting,
    Refused,
    Discarded,
    Lost,
    Duplicated,
}

/// `published` and `confirmed` count jobs at the publisher. The rest count a job once for each queue it
/// was routed to, and `done + waiting + refused + discarded + lost = total`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Ledger {
    pub published: u64,
    pub confirmed: u64,
    pub done: u64,
    pub waiting: u64,
    pub refused: u64,
    pub discarded: u64,
    pub lost: u64,
    pub duplicated: u64,
    pub total: u64,
}

impl Ledger {
    pub fn get(&self, count: Count) -> u64 {
        match count {
            Count::Published => self.published,
            Count::Confirmed => self.confirmed,
            Count::Done => self.done,
            Count::Waiting => self.waiting,
            Count::Refused => self.refused,
            Count::Discarded => self.discarded,
            Count::Lost => self.lost,
            Count::Duplicated => self.duplicated,
        }
    }

    pub(in crate::sim) fn of_state(&mut self, state: JobState) -> &mut u64 {
        match state {
            JobState::Done => &mut self.done,
            JobState::Waiting => &mut self.waiting,
            JobState::Refused => &mut self.refused,
            JobState::Discarded => &mut self.discarded,
            JobState::Lost => &mut self.lost,
        }
    }

    /// Recorded runs store this, so it must never change.
    pub(in crate::sim) fn checksum(&self) -> u16 {
        let Self { published, confirmed, done, waiting, refused, discarded, lost, duplicated, total: _ } =
            *self;
        let counts = [published, confirmed, done, waiting, refused, discarded, lost, duplicated];
        counts.iter().fold(0, |sum, count| (sum * 257 + count) % 65_521) as u16
    }
}
