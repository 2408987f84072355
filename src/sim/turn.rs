//! What one step works with and what it leaves behind.

use std::rc::Rc;

use super::ledger::jobs::Jobs;
use super::{Actor, Casualty, Cause, Event, EventKind, JobNo, JobState, Output, OutsideId, Rules, Stop};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{BYTES_PER_EFFORT, Message, Millis, Name, Outbox, Reply};
use crate::scenario::{FaultKind, Scenario};

/// When something is to happen. Things due at one time happen in the order they were arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
pub struct Due {
    pub at: Millis,
    pub sequence: u64,
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Clock {
    pub now: Millis,
    sequence: u64,
}

impl Clock {
    pub fn after(&mut self, delay_ms: u64) -> Due {
        self.sequence += 1;
        Due { at: self.now.after(delay_ms), sequence: self.sequence }
    }

    /// The wait before trying again: 100 ms, doubled for each earlier failure, up to 5 s.
    pub fn after_backoff(&mut self, earlier_failures: u32) -> Due {
        self.after((100u64 << earlier_failures.min(6)).min(5000))
    }
}

/// A job that has just been refused, discarded or lost.
#[derive(Clone, Debug)]
pub struct Undone {
    pub message: Rc<Message>,
    /// The queue that it was routed to, if any.
    pub queue: Option<Name>,
    pub state: JobState,
    pub confirmed: bool,
}

/// The output of the latest step, and scratch space that steps reuse.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Without it no events are made, which is faster.
    pub records_events: bool,
    pub events: Vec<Event>,
    /// The actors whose state changed, with repeats.
    pub touched: Vec<Actor>,
    pub undone: Vec<Undone>,
    pub fault: Option<FaultKind>,
    /// What the step did beyond the broker's effort and the memory that it took.
    pub(super) work: u64,
    pub(super) earlier_effort: u64,
    pub(super) stop: Option<Stop>,
    /// Templates and ids are written here. A new buffer for each job would leave a hole in the heap beside each body.
    pub(super) text: String,
    /// What the events from here on are put down to.
    pub(super) cause: Option<Cause>,
    /// A program saved a file.
    pub(super) has_saved: bool,
    pub(super) step: u64,
    pub(super) at: Millis,
    pub(super) recount: Vec<(JobNo, Option<Name>)>,
    /// What the step leaves for the sockets of outside clients.
    pub(super) output: Vec<(OutsideId, Output)>,
    /// The outside client whose method is being carried out.
    pub(super) outside_sender: Option<OutsideId>,
    /// A queue that an outside client declared has no simulated disk, and stores at once.
    pub(super) stores_without_disk: Vec<Name>,
    /// The streams that this step has written to or trimmed.
    pub(super) streams_grown: Vec<Name>,
    pub(super) admin_reply: Option<Reply>,
    pub(super) outbox: Scratch,
}

/// An outbox that is empty between operations, so that a clone needs none of it.
#[derive(Debug, Default)]
pub(super) struct Scratch(pub Outbox);

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Effects {
    pub(super) fn begin(&mut self, step: u64, at: Millis) {
        self.events.clear();
        self.touched.clear();
        self.undone.clear();
        self.streams_grown.clear();
        self.output.clear();
        (self.cause, self.has_saved) = (None, false);
        (self.fault, self.step, self.at, self.work) = (None, step, at, 0);
    }

    pub(super) fn emit(&mut self, job: Option<JobNo>, kind: impl FnOnce() -> EventKind) {
        if self.records_events {
            self.events.push(Event {
                step: self.step,
                at: self.at,
                job,
                kind: kind(),
                cause: self.cause.clone(),
            });
        }
    }

    pub(super) fn note_reading(&mut self, bytes: usize) {
        self.work += bytes as u64 / BYTES_PER_EFFORT;
    }

    pub(super) fn touch(&mut self, actor: Actor) {
        if self.touched.last() != Some(&actor) {
            self.touched.push(actor);
        }
    }

    pub(super) fn vanished(&mut self, job: JobNo, client: &Name, what: Casualty) {
        self.emit(Some(job), || EventKind::Vanished { client: client.clone(), what });
    }
}

/// Who chooses the steps. In all but `Play`, each publisher has at most `jobs` jobs, and the scenario's own
/// faults do not strike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Mode {
    /// Time chooses.
    Play,
    /// A search chooses. The broker's clock stands still, and finished jobs are not kept.
    Search { jobs: u32 },
    /// A run that a search found chooses. The broker's clock stands still.
    FoundRun { jobs: u32 },
    /// The found run is over, and time chooses again.
    AfterFoundRun { jobs: u32 },
}

impl Mode {
    pub fn for_bound(job_bound: Option<u32>) -> Self {
        job_bound.map_or(Self::Play, |jobs| Self::FoundRun { jobs })
    }

    pub fn job_bound(self) -> Option<u32> {
        match self {
            Self::Play => None,
            Self::Search { jobs } | Self::FoundRun { jobs } | Self::AfterFoundRun { jobs } => Some(jobs),
        }
    }

    pub fn keeps_time(self) -> bool {
        matches!(self, Self::Play | Self::AfterFoundRun { .. })
    }
}

/// The parts of the world that any actor's step may use.
pub struct Turn<'a> {
    pub clock: &'a mut Clock,
    pub jobs: &'a mut Jobs,
    pub effects: &'a mut Effects,
    pub scenario: &'a Scenario,
    pub mode: Mode,
    pub rules: Rules,
}

impl Turn<'_> {
    /// A search tries what chance and the clock would decide as choices instead.
    pub fn leaves_to_chance(&self) -> bool {
        match self.mode {
            Mode::Play => true,
            Mode::AfterFoundRun { .. } => self.rules != Rules::First,
            Mode::Search { .. } | Mode::FoundRun { .. } => false,
        }
    }

    pub fn heartbeat_timeout_ms(&self) -> u64 {
        self.rules.heartbeat_timeout_ms(self.scenario)
    }
}
