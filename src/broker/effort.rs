//! How much the broker has done, and pausing an operation that does too much at once.
//!
//! One unit of effort is about what it costs to emit one event. Only work that grows with a backlog can
//! pause: dispatching, expiring, trimming, dead-lettering and emptying a queue.

use super::collections::Ordered;
use super::context::{Context, Work};
use super::queue::{Entry, Queue};
use super::{Broker, CopyId, Event, Name, Removal};
use crate::broker::pack::{Pack, Unpack};

/// Copying this much memory counts as one unit of effort.
pub const BYTES_PER_EFFORT: u64 = 256;

/// Up to this many messages leave a queue on the spot. More are reported after the rest of the operation.
const FEW_REMOVALS: u64 = 10_000;

/// Messages that have left a queue together, and whose events are still to be emitted.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Emptied {
    queue: Name,
    entries: Ordered<Entry>,
    cause: Removal,
}

impl Broker {
    /// The effort of all operations so far.
    pub fn query_effort(&self) -> u64 {
        self.context.effort
    }

    /// Lets the operations from now on spend about this much effort between them, and leave the rest undone.
    /// [`Broker::query_next_deadline`] then gives the present, and the next operation that has effort to
    /// spend goes on with it. With `None`, as at first, every operation finishes.
    pub fn pause_after(&mut self, effort: Option<u64>) {
        self.context.pause_at = effort.map(|effort| self.context.effort + effort);
    }
}

impl Context {
    pub fn must_pause(&self) -> bool {
        self.pause_at.is_some_and(|pause_at| self.effort >= pause_at)
    }

    pub fn is_paused(&self) -> bool {
        !self.work.is_empty() || !self.emptied.is_empty()
    }

    pub fn note_rewrite(&mut self, copy: CopyId, bytes: u64) {
        self.effort += bytes / BYTES_PER_EFFORT;
        self.outbox.rewritten.push((copy, bytes));
    }

    /// Has these messages reported as removed once the rest of the operation is done.
    pub fn report_later(&mut self, queue: &Name, entries: Ordered<Entry>, cause: Removal) {
        self.emptied.push_back(Emptied { queue: queue.clone(), entries, cause });
    }

    pub fn report_emptied(&mut self) {
        while !self.must_pause()
            && let Some(Emptied { queue, entries, cause }) = self.emptied.front_mut()
        {
            let event = (entries.pop_first()).map(|entry| Event::Removed {
                copy: entry.copy_id(queue),
                queue: queue.clone(),
                cause: *cause,
            });
            if entries.is_empty() {
                self.emptied.pop_front();
            }
            event.into_iter().for_each(|event| self.emit(event));
        }
    }
}

impl Queue {
    /// Asked before each turn of a long loop. After a no, [`Work::Resume`] takes the loop up again.
    pub(super) fn may_go_on(&mut self, context: &mut Context) -> bool {
        let must_pause = context.must_pause();
        if must_pause && !std::mem::replace(&mut self.is_paused, true) {
            context.work.push_back(Work::Resume(self.id));
        }
        !must_pause
    }

    /// Ends messages that no client holds. If any waits for a store, they must be keyed by their places.
    pub(super) fn remove_all(&mut self, entries: Ordered<Entry>, cause: Removal, context: &mut Context) {
        if entries.len() <= FEW_REMOVALS {
            return entries.values().for_each(|entry| self.remove(entry, cause, context));
        }
        for entry in self.unstored.clone().values().filter(|entry| entries.get(entry.place).is_some()) {
            self.spare_store(entry, context);
        }
        context.report_later(&self.name, entries, cause);
    }
}
