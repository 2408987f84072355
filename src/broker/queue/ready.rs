//! The messages that wait for a consumer, in the order they leave.

use super::entry::{Entry, place};
use crate::broker::QueueType;
use crate::broker::collections::Ordered;
use crate::broker::pack::{Pack, Unpack};

// A quorum queue's bands. A classic queue has one for each priority.
pub const RETURNED: u8 = 0;
pub const HIGH: u8 = 1;
pub const NORMAL: u8 = 2;

/// Every third fresh message that leaves a quorum queue is its oldest, whatever its priority.
const OLDEST_TURN: u8 = 2;

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Ready {
    entries: Ordered<Entry>,
    bytes: u64,
    /// `None` in a classic queue.
    pub turn: Option<u8>,
}

impl Ready {
    pub fn new(queue_type: QueueType) -> Self {
        Self { turn: (queue_type == QueueType::Quorum).then_some(0), ..Self::default() }
    }

    pub fn len(&self) -> u64 {
        self.entries.len()
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn by_place(&self) -> &Ordered<Entry> {
        &self.entries
    }

    pub fn push(&mut self, mut entry: Entry) {
        entry.channel = None;
        self.bytes += entry.bytes();
        self.entries.insert(entry.place, entry);
    }

    pub fn head(&self) -> Option<&Entry> {
        let first = self.entries.first()?;
        if self.turn != Some(OLDEST_TURN) || first.band() != HIGH {
            return Some(first);
        }
        let older =
            self.entries.first_from(place(NORMAL, 0)).filter(|normal| normal.serial() < first.serial());
        older.or(Some(first))
    }

    pub fn pop(&mut self) -> Option<Entry> {
        let entry = self.remove(self.head()?.place)?;
        if let Some(turn) = self.turn.as_mut().filter(|_| entry.band() != RETURNED) {
            *turn = (*turn + 1) % (OLDEST_TURN + 1);
        }
        Some(entry)
    }

    pub fn remove(&mut self, place: u64) -> Option<Entry> {
        let entry = self.entries.remove(place)?;
        self.bytes -= entry.bytes();
        Some(entry)
    }

    pub fn take_all(&mut self) -> Ordered<Entry> {
        (self.bytes, self.turn) = (0, self.turn.map(|_| 0));
        std::mem::take(&mut self.entries)
    }

    /// Up to `limit` entries, in the order they would leave.
    pub fn preview(&self, limit: usize) -> Vec<Entry> {
        let has_high = self.entries.first_from(place(HIGH, 0)).is_some_and(|entry| entry.band() == HIGH);
        if self.turn.is_some() && has_high {
            let mut rest = self.clone();
            std::iter::from_fn(|| rest.pop()).take(limit).collect()
        } else {
            self.entries.values().take(limit).cloned().collect()
        }
    }
}
