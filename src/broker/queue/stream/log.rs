//! A stream's messages, in the segments that RabbitMQ keeps as files.
//!
//! RabbitMQ writes whatever has arrived since its last write as one chunk. Here each message is a chunk.

use std::rc::Rc;

use super::encoding::{chunk_bytes, snapshot_bytes};
use crate::broker::collections::Ordered;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::queue::Entry;
use crate::broker::{Millis, Retention, RetentionLimit};

const FILE_HEADER_BYTES: u64 = 8;
const MOST_CHUNKS: u64 = 256_000;

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Segment {
    /// It has the offsets from `start` up to, but not including, `end`.
    pub start: u64,
    pub end: u64,
    /// By offset.
    pub entries: Ordered<Entry>,
    pub bytes: u64,
    written_at: Millis,
}

impl Segment {
    fn starting_at(start: u64) -> Self {
        let entries = Ordered::default();
        Self { start, end: start, entries, bytes: FILE_HEADER_BYTES, written_at: Millis(0) }
    }

    fn is_full(&self, retention: &Retention) -> bool {
        let chunks = self.end - self.start;
        chunks > 0 && (self.bytes >= retention.segment_bytes || chunks >= MOST_CHUNKS)
    }
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Log {
    /// By their last offsets.
    closed: Ordered<Rc<Segment>>,
    open: Segment,
    closed_bytes: u64,
    messages: u64,
    /// By millisecond, the first offset that was written in it.
    times: Ordered<u64>,
}

impl Default for Log {
    fn default() -> Self {
        let (closed, times) = Default::default();
        Self { closed, open: Segment::starting_at(0), closed_bytes: 0, messages: 0, times }
    }
}

impl Log {
    pub fn start(&self) -> u64 {
        self.closed.first().map_or(self.open.start, |oldest| oldest.start)
    }

    /// The offset of the next chunk.
    pub fn end(&self) -> u64 {
        self.open.end
    }

    pub fn messages(&self) -> u64 {
        self.messages
    }

    pub fn bytes(&self) -> u64 {
        self.closed_bytes + self.open.bytes
    }

    pub fn segment_count(&self) -> u64 {
        self.closed.len() + 1
    }

    pub fn segments(&self) -> impl DoubleEndedIterator<Item = &Segment> {
        self.closed.values().map(Rc::as_ref).chain([&self.open])
    }

    /// The messages with their offsets, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(u64, Entry)> {
        self.segments().flat_map(|segment| segment.entries.iter())
    }

    /// The first message whose offset is `offset` or more.
    pub fn first_from(&self, mut offset: u64) -> Option<&(u64, Entry)> {
        while offset < self.open.start
            && let Some(segment) = self.closed.first_from(offset)
        {
            match segment.entries.entry_from(offset) {
                None => offset = segment.end,
                found => return found,
            }
        }
        self.open.entries.entry_from(offset)
    }

    /// Where what was written at `time` or later begins.
    pub fn offset_at(&self, time: Millis) -> u64 {
        self.times.first_from(time.0).map_or(self.end(), |offset| self.start().max(*offset))
    }

    pub fn has_full_segment(&self, retention: &Retention) -> bool {
        self.open.is_full(retention)
    }

    /// Gives the message's offset. `writers` is how many channels have ever published to the stream. A new segment
    /// begins with a chunk that lists them, and that chunk uses up an offset (`stream-segments-skip-offsets`).
    pub fn append(&mut self, entry: Entry, writers: u64, retention: &Retention, now: Millis) -> u64 {
        if self.times.get(now.0).is_none() {
            self.times.insert(now.0, self.end());
        }
        if writers > 0 && self.open.is_full(retention) {
            self.write(snapshot_bytes(writers), retention, now);
        }
        let offset = self.write(chunk_bytes(&entry, retention), retention, now);
        self.open.entries.insert(offset, entry);
        self.messages += 1;
        offset
    }

    /// Begins the next segment ahead of its first message, if that is due. Says whether it did.
    pub fn roll_over(&mut self, writers: u64, retention: &Retention, now: Millis) -> bool {
        let is_due = writers > 0 && self.open.entries.first().is_some() && self.open.is_full(retention);
        is_due.then(|| self.write(snapshot_bytes(writers), retention, now)).is_some()
    }

    fn write(&mut self, bytes: u64, retention: &Retention, now: Millis) -> u64 {
        let offset = self.end();
        if self.open.is_full(retention) {
            let full = std::mem::replace(&mut self.open, Segment::starting_at(offset));
            self.closed_bytes += full.bytes;
            self.closed.insert(offset - 1, Rc::new(full));
        }
        (self.open.end, self.open.written_at) = (offset + 1, now);
        self.open.bytes += bytes;
        offset
    }

    /// The last moment at which the oldest segment is young enough to keep.
    pub fn oldest_kept_until(&self, retention: &Retention) -> Option<Millis> {
        Some(self.closed.first()?.written_at.after(retention.max_age_ms?))
    }

    /// Takes out the oldest segment, if a limit calls for that.
    pub fn pop_excess(
        &mut self,
        retention: &Retention,
        now: Millis,
    ) -> Option<(Rc<Segment>, RetentionLimit)> {
        let limit = if retention.max_bytes.is_some_and(|most| self.bytes() > most) {
            RetentionLimit::Bytes
        } else {
            self.oldest_kept_until(retention).filter(|until| *until < now).map(|_| RetentionLimit::Age)?
        };
        let oldest = self.closed.pop_first()?;
        self.closed_bytes -= oldest.bytes;
        self.messages -= oldest.entries.len();
        while self.times.values().nth(1).is_some_and(|second| *second <= oldest.end) {
            self.times.pop_first();
        }
        Some((oldest, limit))
    }

    /// Takes out the messages from `offset` on, whose offsets will be used again.
    pub fn truncate(&mut self, offset: u64, retention: &Retention) -> Ordered<Entry> {
        let mut cut = Ordered::default();
        while self.end() > offset.max(self.start()) {
            self.open.end -= 1;
            if let Some(entry) = self.open.entries.remove(self.open.end) {
                self.open.bytes -= chunk_bytes(&entry, retention);
                cut.insert(self.open.end, entry);
            }
            if self.open.end == self.open.start
                && let Some(earlier) = self.closed.remove(self.open.start.wrapping_sub(1))
            {
                self.closed_bytes -= earlier.bytes;
                self.open = Rc::unwrap_or_clone(earlier);
            }
        }
        self.messages -= cut.len();
        while let Some(&(time, _)) = { self.times.iter().next_back() }.filter(|(_, first)| *first >= offset) {
            self.times.remove(time);
        }
        cut
    }
}
