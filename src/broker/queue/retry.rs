//! Delayed retry: a quorum queue keeps a message that came back out of reach for a while.

use super::entry::place;
use super::ready::RETURNED;
use super::{Entry, Queue};
use crate::broker::Millis;
use crate::broker::collections::Ordered;
use crate::broker::context::Context;
use crate::broker::pack::{Pack, Unpack};

/// Messages that are neither ready nor held. They count towards the queue's length, and do not expire meanwhile.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Delayed {
    /// By when they are due, and then by a serial, each with the operation that brought it. None is empty.
    batches: Ordered<Ordered<(u32, Entry)>>,
    len: u64,
    bytes: u64,
}

impl Delayed {
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn next_due(&self) -> Millis {
        self.batches.first_key().map_or(Millis::NEVER, Millis)
    }

    /// Each with when it is due, soonest first.
    pub fn iter(&self) -> impl Iterator<Item = (Millis, &Entry)> {
        self.batches.iter().flat_map(|(due, batch)| batch.values().map(|(_, entry)| (Millis(*due), entry)))
    }

    pub fn push(&mut self, due: Millis, mut entry: Entry, context: &mut Context) {
        entry.channel = None;
        self.len += 1;
        self.bytes += entry.bytes();
        let mut batch = self.batches.remove(due.0).unwrap_or_default();
        batch.insert(context.serial(), (context.operation, entry));
        self.batches.insert(due.0, batch);
    }

    /// Equal for messages that came back together and are due together.
    fn next_turn(&self) -> Option<(u64, u32)> {
        Some((self.batches.first_key()?, self.batches.first()?.first()?.0))
    }

    fn pop(&mut self) -> Option<Entry> {
        let batch = self.batches.get_mut(self.batches.first_key()?)?;
        let (_, entry) = batch.pop_first()?;
        if batch.is_empty() {
            self.batches.pop_first();
        }
        self.len -= 1;
        self.bytes -= entry.bytes();
        Some(entry)
    }

    pub fn take_all(&mut self) -> Ordered<Entry> {
        let mut all = Ordered::default();
        while let Some(entry) = self.pop() {
            all.insert(all.len(), entry);
        }
        all
    }
}

impl Queue {
    pub fn retry_delay_deadline(&self) -> Millis {
        self.quorum().filter(|_| !self.is_stalled()).map_or(Millis::NEVER, |quorum| quorum.delayed.next_due())
    }

    /// The messages that are due first become ready, behind others that were given back. Separate returns take
    /// separate turns even within a millisecond, since RabbitMQ's clock would have moved between them. A search,
    /// which does not know what came back together, ends the delay of `only_one`.
    pub fn end_retry_delay(&mut self, only_one: bool, context: &mut Context) {
        let turn = self.quorum_mut().delayed.next_turn();
        while let Some(mut entry) = self.quorum_mut().delayed.pop() {
            context.effort += 1;
            entry.place = place(RETURNED, context.serial());
            self.ready.push(entry);
            if only_one || context.must_pause() || self.quorum_mut().delayed.next_turn() != turn {
                break;
            }
        }
        self.dispatch_quorum(context);
    }
}
