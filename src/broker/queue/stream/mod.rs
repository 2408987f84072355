//! The rules of a stream: a log that reading takes nothing out of, and in which each consumer has a position.

mod conversion;
mod encoding;
mod event;
mod filter;
mod log;
mod query;
mod retention;
mod start;

use std::rc::Rc;

pub use conversion::STREAM_OFFSET;
pub use event::{Reader, RetentionLimit, StreamEvent};
use filter::Filter;
pub use filter::{FILTER, MATCH_UNFILTERED, has_odd_filter_value};
use log::{Log, Segment};
pub use query::StreamStatus;
pub use start::{Start, check_offset_text};

use super::{Consumer, Entry, Kind, Queue};
use crate::broker::channel::{Channel, ChannelId, Unacked, Verdict};
use crate::broker::context::Context;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::refusal::{Code, Outcome, Refusal, Resource};
use crate::broker::{DeadLetter, DeathReason, Event, Millis, Removal, RequeueCause, Retention, Table};

/// RabbitMQ counts the messages of its streams this often, and tells clients the latest count.
const COUNT_EVERY_MS: u64 = 5000;

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Stream {
    log: Log,
    /// In descending order of consumer tag, in which a channel serves them (`stream-readers-of-one-channel`).
    cursors: Vec<Cursor>,
    /// Segments that retention has deleted, and whose files a consumer still has open.
    unlinked: Vec<Rc<Segment>>,
    /// How many channels have ever published to it.
    writers: u64,
    /// When it next looks whether a segment has grown too old.
    age_check: Option<Millis>,
    /// The offsets before this one are on the disk, whenever they were written.
    synced_end: u64,
    /// The count that clients are told, and until when.
    told: (u64, Millis),
}

/// One consumer's place in the log.
#[derive(Clone, Debug, Pack, Unpack)]
struct Cursor {
    consumer: u64,
    reader: Rc<Reader>,
    /// The least offset that it may be sent next.
    next: u64,
    filter: Option<Rc<Filter>>,
}

/// What a `basic.consume` that a stream accepts asks of it.
pub struct Reading {
    start: Start,
    filter: Option<Filter>,
}

impl Stream {
    /// The count includes the offsets that hold no message.
    pub fn told_count(&self, now: Millis) -> u64 {
        if now < self.told.1 { self.told.0 } else { self.log.end() - self.log.start() }
    }

    /// The log is about to change, which the count shows only from its next tick.
    fn log_mut(&mut self, now: Millis) -> &mut Log {
        self.told = (self.told_count(now), now.next_tick(Millis(0), COUNT_EVERY_MS));
        &mut self.log
    }

    /// The next message that a cursor comes to. Past its own deleted segment, that is the oldest one left.
    fn ahead_of(&self, cursor: &Cursor) -> Option<&(u64, Entry)> {
        let own = self.unlinked.iter().find(|segment| cursor.is_inside(segment));
        own.and_then(|segment| segment.entries.entry_from(cursor.next))
            .or_else(|| self.log.first_from(cursor.next))
    }
}

impl Cursor {
    /// A consumer opens a segment only to read from it (`stream-retention-by-bytes`).
    fn is_inside(&self, segment: &Segment) -> bool {
        segment.start < self.next && self.next < segment.end
    }
}

impl Queue {
    pub fn stream(&self) -> Option<&Stream> {
        if let Kind::Stream(stream) = &self.kind { Some(stream) } else { None }
    }

    pub fn is_stream(&self) -> bool {
        self.stream().is_some()
    }

    fn stream_mut(&mut self) -> &mut Stream {
        let Kind::Stream(stream) = &mut self.kind else {
            unreachable!("a stream's rule was applied to another type of queue")
        };
        stream
    }

    fn retention(&self) -> Retention {
        self.settings.retention.expect("a stream has retention settings")
    }

    fn report(&self, what: StreamEvent, context: &mut Context) {
        context.emit(Event::Stream { queue: self.name.clone(), what });
    }

    /// A stream takes every message, and stores it whether or not it is persistent.
    pub(super) fn offer_stream(&mut self, mut entry: Entry, context: &mut Context) {
        if let Some(id) = entry.channel
            && let Err(at) = context.channels[id].enqueuing.binary_search_by_key(&self.serial, |it| it.0)
        {
            context.channels[id].enqueuing.insert(at, (self.serial, entry.serial()));
            self.stream_mut().writers += 1;
        }
        self.announce(&mut entry, context);
        entry.expires_at = Millis::NEVER;
        self.await_store(entry, context);
    }

    /// A stored message is confirmed before it is delivered (`stream-100`).
    pub(super) fn append(&mut self, mut entry: Entry, context: &mut Context) {
        context.answer(entry.channel.take(), entry.serial(), true);
        let (copy, retention, now) = (self.copy_id(&entry), self.retention(), context.now);
        let stream = self.stream_mut();
        let (segments, writers) = (stream.log.segment_count(), stream.writers);
        let offset = stream.log_mut(now).append(entry, writers, &retention, now);
        let has_new_segment = stream.log.segment_count() > segments;
        self.report(StreamEvent::Appended { copy, offset }, context);
        if has_new_segment {
            self.enforce_retention(context);
        }
        self.dispatch_stream(context);
    }

    /// For the methods that take messages out of a queue.
    pub fn refuse_if_stream(&self, method: &str) -> Outcome {
        let explanation =
            || format!("{method} not supported by stream queues {}", Resource::Queue(&self.name));
        if self.is_stream() { Err(Code::NotImplemented.because(explanation())) } else { Ok(()) }
    }

    pub fn check_reading(&self, channel: &Channel, no_ack: bool, arguments: &Table) -> Outcome<Reading> {
        start::check_flow_control(Resource::Queue(&self.name), channel, no_ack)?;
        let start =
            arguments.get(STREAM_OFFSET).map_or(Some(Start::Next), Start::of).ok_or(Refusal::Crash)?;
        Ok(Reading { start, filter: Filter::of(arguments, self.retention().filter_bytes)? })
    }

    /// Gives the serial by which the consumer is known.
    pub fn begin_reading(&mut self, consumer: Consumer, reading: Reading, context: &mut Context) -> u64 {
        let (serial, tag) = (consumer.serial, consumer.tag.clone());
        let client = context.channels[consumer.channel].conn.clone();
        self.consumers.all.push(consumer);
        let Self { kind: Kind::Stream(stream), consumers, .. } = self else { return serial };

        let own = stream.cursors.iter().filter(|it| it.reader.client == client);
        let mut taken: Vec<_> = own.map(|it| it.reader.nth).collect();
        taken.sort_unstable();
        let nth = (0..).zip(taken).take_while(|(free, taken)| free == taken).count() as u32;
        let reader = Rc::new(Reader { client, nth });

        let (offset, is_filtered) = (reading.start.offset_in(&stream.log, context), reading.filter.is_some());
        let at =
            stream.cursors.partition_point(|it| consumers.get(it.consumer).is_some_and(|it| it.tag >= tag));
        let filter = reading.filter.map(Rc::new);
        stream.cursors.insert(at, Cursor { consumer: serial, reader: reader.clone(), next: offset, filter });
        self.report(StreamEvent::Subscribed { reader, offset, is_filtered }, context);
        self.serve(at, context);
        self.wake_writer(true, context);
        serial
    }

    pub(super) fn dispatch_stream(&mut self, context: &mut Context) {
        let Self { kind: Kind::Stream(stream), consumers, .. } = self else { return };
        if stream.cursors.len() > consumers.all.len() {
            let left = stream.cursors.extract_if(.., |cursor| consumers.get(cursor.consumer).is_none());
            for Cursor { reader, next, .. } in Vec::from_iter(left) {
                self.report(StreamEvent::Unsubscribed { reader, offset: next }, context);
            }
        }
        for at in 0..self.stream_mut().cursors.len() {
            self.serve(at, context);
        }
        self.close_unlinked(context);
        self.wake_writer(false, context);
    }

    /// Sends one consumer as much as its credit allows.
    fn serve(&mut self, at: usize, context: &mut Context) {
        while let Some(stream) = self.stream()
            && let cursor = &stream.cursors[at]
            && let Some(consumer) = self.consumers.get(cursor.consumer)
            && consumer.credit > 0
            && context.channels[consumer.channel].window.is_open()
            && let Some((offset, entry)) = stream.ahead_of(cursor)
        {
            let (serial, offset) = (cursor.consumer, *offset);
            let is_wanted = cursor.filter.as_ref().is_none_or(|filter| filter.passes(&entry.message));
            let copy = is_wanted.then(|| {
                let mut copy =
                    Entry { message: conversion::as_delivered(entry, offset).into(), ..entry.clone() };
                copy.trail_mut().reader = Some(cursor.reader.clone());
                copy
            });
            if !self.may_go_on(context) {
                return;
            }
            context.effort += 1;
            self.stream_mut().cursors[at].next = offset + 1;
            if let (Some(copy), Some(consumer)) = (copy, self.consumers.get_mut(serial)) {
                consumer.credit -= 1;
                context.note_rewrite(self.copy_id(&copy), copy.message.rewritten_bytes());
                self.deliver(copy, serial, context);
            }
        }
    }

    /// Whatever the verdict, it only gives credit. That goes by consumer tag (`stream-settling`).
    pub(super) fn settle_stream(
        &mut self,
        channel: ChannelId,
        group: &[Unacked],
        verdict: Verdict,
        context: &mut Context,
    ) {
        let cause = match verdict {
            Verdict::Ack => Removal::Acked,
            Verdict::Requeue(cause) => Removal::PassedOver(cause),
            Verdict::Discard { .. } => {
                Removal::Died { reason: DeathReason::Rejected, dead_letter: DeadLetter::NotConfigured }
            }
        };
        self.end_deliveries(group, cause, context);
        let tag = group[0].consumer.as_ref().map(|(_, tag)| tag);
        let serial = tag.and_then(|tag| self.consumers.tagged(channel, tag));
        let Some(consumer) = serial.and_then(|serial| self.consumers.get_mut(serial)) else { return };
        consumer.credit += group.len() as u32;
        if let Some(at) = self.stream_mut().cursors.iter().position(|it| Some(it.consumer) == serial) {
            self.serve(at, context);
            self.close_unlinked(context);
            self.wake_writer(false, context);
        }
    }

    pub(super) fn take_back_stream(
        &mut self,
        unacked: &[Unacked],
        cause: RequeueCause,
        context: &mut Context,
    ) {
        self.end_deliveries(unacked, Removal::PassedOver(cause), context);
    }

    fn end_deliveries(&mut self, unacked: &[Unacked], cause: Removal, context: &mut Context) {
        for unacked in unacked {
            if let Some(copy) = self.held.remove(unacked.serial) {
                self.remove(&copy, cause, context);
            }
        }
    }
}
