//! Reads of a stream.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::{Reader, Start, Stream};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::queue::{Entry, Queue};
use crate::broker::{Broker, Label};

#[derive(Clone, Debug, Default, PartialEq, Eq, Pack, Unpack)]
pub struct StreamStatus {
    /// It has the offsets from `start` up to, but not including, `end`. Not each of them is a message.
    pub start: u64,
    pub end: u64,
    pub messages: u64,
    pub bytes: u64,
    pub segments: u64,
    /// Further messages, in deleted segments that a consumer is still reading.
    pub still_open: u64,
    /// The offsets and labels of its newest messages, oldest first.
    pub latest: Vec<(u64, Label)>,
}

impl Stream {
    pub fn messages(&self) -> u64 {
        self.log.messages()
    }

    /// Oldest first.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.log.iter().map(|(_, entry)| entry)
    }

    /// Writes all that decides its future for a search. Its consumers are written as their `consumer_key`.
    pub fn fingerprint(
        &self,
        queue: &Queue,
        entry_key: impl Fn(&Entry) -> u64,
        consumer_key: impl Fn(u64) -> u64,
        out: &mut impl Hasher,
    ) {
        for segment in self.unlinked.iter().map(Rc::as_ref).chain(self.log.segments()) {
            segment.entries.iter().for_each(|(offset, entry)| (offset, entry_key(entry)).hash(out));
            (segment.start, queue.retention().max_bytes.map(|_| (segment.bytes, self.writers))).hash(out);
        }
        queue.unstored.values().for_each(|entry| out.write_u64(entry_key(entry)));
        let cursors = self.cursors.iter().map(|it| (consumer_key(it.consumer), it.next, &it.filter));
        let digests = cursors.map(|cursor| crate::broker::fingerprint::digest(&cursor));
        (digests.fold(0, u64::wrapping_add), self.synced_end).hash(out);
    }
}

impl Broker {
    fn stream(&self, queue: &str) -> Option<&Stream> {
        self.queues.named(queue)?.stream()
    }

    /// `None` for another type of queue. It lists up to `limit` messages.
    pub fn query_stream(&self, queue: &str, limit: usize) -> Option<StreamStatus> {
        let Stream { log, unlinked, .. } = self.stream(queue)?;
        let still_open = unlinked.iter().map(|segment| segment.entries.len()).sum();
        let newest = log.iter().rev().take(limit).map(|(offset, entry)| (*offset, entry.message.label));
        let mut latest = Vec::from_iter(newest);
        latest.reverse();
        let (start, end, segments) = (log.start(), log.end(), log.segment_count());
        Some(StreamStatus {
            start,
            end,
            messages: log.messages(),
            bytes: log.bytes(),
            segments,
            still_open,
            latest,
        })
    }

    /// The offset at which a consumer would start if it subscribed now.
    pub fn query_stream_start(&self, queue: &str, start: Start) -> Option<u64> {
        Some(start.offset_in(&self.stream(queue)?.log, &self.context))
    }

    /// The least offset that a subscribed reader may still be sent.
    pub fn query_stream_position(&self, queue: &str, reader: &Reader) -> Option<u64> {
        let stream = self.stream(queue)?;
        let cursor = stream.cursors.iter().find(|cursor| *cursor.reader == *reader)?;
        let is_in_unlinked = stream.unlinked.iter().any(|segment| cursor.is_inside(segment));
        Some(if is_in_unlinked { cursor.next } else { cursor.next.max(stream.log.start()) })
    }
}
