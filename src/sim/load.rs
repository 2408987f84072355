//! How much a run has done, and the limits at which it stops.
//!
//! Work is counted in units that each cost about as much as one simple step. Like the estimate of memory, it
//! is the same on every machine, so a run always stops at the same step.

use std::fmt;

use crate::broker::pack::{Pack, Unpack};
use crate::broker::{FieldValue, Millis, Name};
use crate::scenario::{Publisher, Scenario};

/// The broker does about this much in one step, and leaves the rest for further steps of the same millisecond.
pub const STEP_WORK: u64 = 30_000;

/// Room for about two million queued messages.
pub const MAX_HELD_BYTES: u64 = 1_000_000_000;

/// Room for the largest burst to pass through a few queues.
const MAX_WORK_IN_ONE_MS: u64 = 30_000_000;

/// Routing one message cannot pause, and may look at every binding for each of its `CC` and `BCC` keys.
const MAX_KEYS_TIMES_BINDINGS: usize = 2_000_000;

/// Why a run does not go on by itself. An action or an edit lets it try again.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Stop {
    Memory,
    Multiplying { queue: Name },
    TooBusy,
    TooManyKeys { publisher: Name },
}

impl fmt::Display for Stop {
    /// A clause that begins in lower case and has no full stop.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Memory => write!(out, "its waiting messages have reached the memory limit"),
            Self::Multiplying { queue } => {
                write!(
                    out,
                    "the dead letters of {queue} and other queues multiply into over 100,000 copies of one message"
                )
            }
            Self::TooBusy => write!(out, "too much happens within one millisecond"),
            Self::TooManyKeys { publisher } => {
                write!(out, "{publisher} has too many CC and BCC keys for a board of this size")
            }
        }
    }
}

impl Stop {
    /// The way out, as a sentence.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Memory => "Purge a queue, give a stream a limit with small segments, or reset.",
            Self::Multiplying { .. } => "Let fewer of those queues dead-letter into each other.",
            Self::TooBusy => "Publish smaller bursts with a gap between them.",
            Self::TooManyKeys { .. } => "Remove some of the keys.",
        }
    }

    pub(super) fn of_design(scenario: &Scenario) -> Option<Self> {
        let is_too_costly = |publisher: &&Publisher| {
            let headers = publisher.properties.headers.as_deref();
            let keys_in = |header| match headers.and_then(|it| it.get(header)) {
                Some(FieldValue::Array(keys)) => keys.len(),
                _ => 0,
            };
            let keys = keys_in("CC") + keys_in("BCC");
            keys.saturating_mul(keys + scenario.bindings.len()) > MAX_KEYS_TIMES_BINDINGS
        };
        let publisher = scenario.publishers.iter().find(is_too_costly)?;
        Some(Self::TooManyKeys { publisher: publisher.name.clone() })
    }
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Load {
    pub work: u64,
    /// The present millisecond, and the work before it.
    instant: (Millis, u64),
    pub stop: Option<Stop>,
}

impl Load {
    pub fn note_step(&mut self, now: Millis, work: u64) {
        if now != self.instant.0 {
            self.instant = (now, self.work);
        }
        self.work += work;
        if self.work - self.instant.1 > MAX_WORK_IN_ONE_MS {
            self.stop.get_or_insert(Stop::TooBusy);
        }
    }

    /// Someone has acted, which may have removed the cause of a stop.
    pub fn try_again(&mut self, scenario: &Scenario) {
        (self.instant.1, self.stop) = (self.work, Stop::of_design(scenario));
    }
}
