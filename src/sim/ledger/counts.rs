//! The terms in which jobs are counted.

use serde::{Deserialize, Serialize};

use crate::broker::pack::{Pack, Unpack};
use crate::scenario::is_default;

/// The number that a message shows everywhere, from 1 in order of commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct JobNo(pub u64);

impl From<crate::broker::Label> for JobNo {
    fn from(label: crate::broker::Label) -> Self {
        Self(label.0)
    }
}

/// The first that applies wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum JobState {
    /// Its work has run, acked or not.
    Done,
    /// A copy is in a queue, on a wire, in a client or in an outbox.
    Waiting,
    /// It went where the simulation does not follow.
    NotSimulated,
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
    NotSimulated,
}

/// `published` and `confirmed` count jobs at the publisher. The rest count a job once for each queue it was routed to,
/// and in a stream once for each reader. `done + waiting + refused + discarded + lost + not_simulated = total`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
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
    /// Left out while it is 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub not_simulated: u64,
    pub total: u64,
    /// Of `not_simulated`, how many a publisher gave up on. Only the checksum needs it.
    #[serde(skip)]
    pub not_simulated_given_up: u64,
}

impl Count {
    /// The state of the jobs that it counts, if it goes by state.
    pub fn state(self) -> Option<JobState> {
        match self {
            Self::Done => Some(JobState::Done),
            Self::Waiting => Some(JobState::Waiting),
            Self::NotSimulated => Some(JobState::NotSimulated),
            Self::Refused => Some(JobState::Refused),
            Self::Discarded => Some(JobState::Discarded),
            Self::Lost => Some(JobState::Lost),
            Self::Published | Self::Confirmed | Self::Duplicated => None,
        }
    }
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
            Count::NotSimulated => self.not_simulated,
        }
    }

    pub(in crate::sim) fn of_state(&mut self, state: JobState) -> &mut u64 {
        match state {
            JobState::Done => &mut self.done,
            JobState::Waiting => &mut self.waiting,
            JobState::NotSimulated => &mut self.not_simulated,
            JobState::Refused => &mut self.refused,
            JobState::Discarded => &mut self.discarded,
            JobState::Lost => &mut self.lost,
        }
    }

    /// Recorded runs store this, so it must never change. The first runs counted what is not simulated as
    /// refused or lost, and so it still does.
    pub(in crate::sim) fn checksum(&self) -> u16 {
        let Self { published, confirmed, done, waiting, discarded, duplicated, .. } = *self;
        let refused = self.refused + self.not_simulated_given_up;
        let lost = self.lost + self.not_simulated - self.not_simulated_given_up;
        let counts = [published, confirmed, done, waiting, refused, discarded, lost, duplicated];
        counts.iter().fold(0, |sum, count| (sum * 257 + count) % 65_521) as u16
    }
}
