//! All that a queue can reach: the clock, channels, and a list of work for other parts.

use std::collections::VecDeque;
use std::rc::Rc;

use super::channel::{Channel, ChannelId};
use super::collections::{Deadlines, Slots};
use super::dead_letter::Letter;
use super::effort::Emptied;
use super::queue::QueueId;
use super::routing::Scratch;
use super::{Event, Frame, Millis, Outbox, Reply, Site, Storage, Version};
use crate::broker::pack::{Pack, Unpack};

/// What RabbitMQ does with a message between processes, and so only after the work in hand.
#[derive(Clone, Debug, Pack, Unpack)]
pub enum Work {
    DeadLetter(Letter),
    /// The queue has new at-least-once dead letters.
    Forward(QueueId),
    Store(QueueId),
    AutoAck(AutoAck),
    FailCommit(ChannelId),
    /// The queue paused while dispatching, expiring or trimming.
    Resume(QueueId),
}

/// A channel settles what a quorum queue sent to its auto-ack consumer.
#[derive(Clone, Copy, Debug, Pack, Unpack)]
pub struct AutoAck {
    pub channel: ChannelId,
    pub queue: QueueId,
    pub consumer: u64,
    pub count: u32,
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Context {
    pub now: Millis,
    pub site: Rc<Site>,
    pub storage: Storage,
    pub version: Version,
    pub channels: Slots<Channel>,
    pub deadlines: Deadlines,
    pub last_serial: u64,
    /// Counts operations, and may wrap.
    pub operation: u32,
    pub effort: u64,
    pub pause_at: Option<u64>,
    /// Only for a moment, while the broker starts.
    pub quorum_queues_stopped: bool,
    // These are empty between operations, unless one has paused, so cloning them costs nothing.
    pub work: VecDeque<Work>,
    pub emptied: VecDeque<Emptied>,
    pub outbox: Outbox,
    pub scratch: Scratch,
}

impl Context {
    /// A number above every one given before. Being unique, it cannot be mistaken when an id is reused.
    pub fn serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }

    /// Now, as a timestamp in a message gives it.
    pub fn timestamp(&self) -> u64 {
        self.now.after(self.site.epoch_ms).0 / 1000
    }

    pub fn send(&mut self, channel: ChannelId, reply: Reply) {
        let channel = &self.channels[channel];
        self.outbox.frames.push(Frame { conn: channel.conn.clone(), ch: channel.number, reply });
    }

    pub fn emit(&mut self, event: Event) {
        self.effort += 1;
        self.outbox.events.push(event);
    }
}
