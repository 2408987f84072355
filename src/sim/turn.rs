//! What one step works with and what it leaves behind.

use std::rc::Rc;

use super::ledger::jobs::Jobs;
use super::{Actor, Casualty, Event, EventKind, JobNo, JobState};
use crate::broker::{Message, Millis, Name, Outbox, Reply};
use crate::scenario::FaultKind;

/// When something is to happen. Things due at one time happen in the order they were arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Due {
    pub at: Millis,
    pub sequence: u64,
}

#[derive(Clone, Debug, Default)]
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

/// A job that has just ended in any state but done.
#[derive(Clone, Debug)]
pub struct Undone {
    pub message: Rc<Message>,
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
    pub(super) step: u64,
    pub(super) at: Millis,
    pub(super) recount: Vec<(JobNo, Option<Name>)>,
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
        (self.fault, self.step, self.at) = (None, step, at);
    }

    pub(super) fn emit(&mut self, job: Option<JobNo>, kind: impl FnOnce() -> EventKind) {
        if self.records_events {
            self.events.push(Event { step: self.step, at: self.at, job, kind: kind() });
        }
    }

    pub(super) fn vanished(&mut self, job: JobNo, client: &Name, what: Casualty) {
        self.emit(Some(job), || EventKind::Vanished { client: client.clone(), what });
    }
}

/// The parts of the world that a client's own step may use.
pub struct Turn<'a> {
    pub clock: &'a mut Clock,
    pub jobs: &'a mut Jobs,
    pub effects: &'a mut Effects,
    pub latency_ms: u64,
    /// In a search, chance is a choice, so nothing is drawn.
    pub searching: bool,
}
