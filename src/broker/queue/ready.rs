//! The messages that wait for a consumer, in the order they leave.

use super::entry::{Entry, place};
use crate::broker::collections::Ordered;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{QueueType, Version};

// A quorum queue's bands. A classic queue has one for each priority.
pub const RETURNED: u8 = 0;
const HIGH: u8 = 1;
pub const NORMAL: u8 = 2;

/// With strict priorities there is a band for each, from this one down to 0.
const HIGHEST_PRIORITY: u8 = 31;
/// What a quorum queue takes a message to have that names none.
const USUAL_PRIORITY: u8 = 4;

/// The band in which a fresh message waits in a quorum queue.
pub fn quorum_band(entry: &Entry, version: Version) -> u8 {
    match entry.message.properties.priority.unwrap_or(USUAL_PRIORITY) {
        priority if version.has_strict_priorities() => HIGH + HIGHEST_PRIORITY.saturating_sub(priority),
        priority if priority > USUAL_PRIORITY => HIGH,
        _ => NORMAL,
    }
}

/// Without strict priorities, every third fresh message that leaves a quorum queue is its oldest, whatever its priority.
const OLDEST_TURN: u8 = 2;

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Ready {
    entries: Ordered<Entry>,
    bytes: u64,
    /// `None` where priorities are strict.
    pub turn: Option<u8>,
}

impl Ready {
    pub fn new(queue_type: QueueType, version: Version) -> Self {
        let takes_turns = queue_type == QueueType::Quorum && !version.has_strict_priorities();
        Self { turn: takes_turns.then_some(0), ..Self::default() }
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

    /// The first entry of each band.
    pub fn band_heads(&self) -> impl Iterator<Item = &Entry> {
        let last_band = self.entries.values().next_back().map_or(0, Entry::band);
        std::iter::successors(self.entries.first(), move |head| {
            (head.band() < last_band).then(|| self.entries.first_from(place(head.band() + 1, 0)))?
        })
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
