//! A queue's consumers, and the line in which they wait for a message.

use std::collections::VecDeque;

use crate::broker::Name;
use crate::broker::channel::ChannelId;
use crate::broker::pack::{Pack, Unpack};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum Standing {
    InLine,
    /// Out of the line until it may be sent more.
    Aside,
    /// Waits to become a quorum queue's single active consumer.
    Standby,
    /// A quorum queue's single active consumer, outranked, that is sent nothing more.
    Yielding,
    /// Held a message past the consumer timeout, and is sent nothing until it has answered for it.
    TimedOut,
    /// A quorum queue remembers it for as long as it holds messages.
    Cancelled,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Consumer {
    pub serial: u64,
    pub channel: ChannelId,
    pub tag: Name,
    pub no_ack: bool,
    pub priority: i64,
    /// Zero for no limit.
    pub prefetch: u32,
    pub credit: u32,
    /// Counted by quorum queues only.
    pub held: u32,
    /// Deliveries that the consumer timeout took back, and that it has not settled since.
    pub overdue: u32,
    /// As it asked, or as the queue had it then. It holds only where [the queue times
    /// consumers](crate::broker::Version::times_out_by_cancel).
    pub timeout_ms: Option<u64>,
    pub standing: Standing,
    /// Orders those who stepped aside.
    pub aside_since: u64,
}

impl Consumer {
    pub fn new(
        serial: u64,
        channel: ChannelId,
        tag: Name,
        no_ack: bool,
        priority: i64,
        prefetch: u16,
    ) -> Self {
        let (prefetch, standing) = (prefetch.into(), Standing::Aside);
        Self {
            serial,
            channel,
            tag,
            no_ack,
            priority,
            prefetch,
            credit: prefetch,
            held: 0,
            overdue: 0,
            timeout_ms: None,
            standing,
            aside_since: 0,
        }
    }

    pub fn has_credit(&self) -> bool {
        self.prefetch == 0 || self.credit > 0
    }
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Consumers {
    /// Oldest first.
    pub all: Vec<Consumer>,
    /// Priority and serial, next to be served first.
    pub line: VecDeque<(i64, u64)>,
    /// The single active or exclusive consumer.
    pub active: Option<u64>,
}

impl Consumers {
    fn position(&self, serial: u64) -> Option<usize> {
        self.all.binary_search_by_key(&serial, |consumer| consumer.serial).ok()
    }

    pub fn get(&self, serial: u64) -> Option<&Consumer> {
        self.position(serial).map(|at| &self.all[at])
    }

    pub fn get_mut(&mut self, serial: u64) -> Option<&mut Consumer> {
        self.position(serial).map(|at| &mut self.all[at])
    }

    pub fn tagged(&self, channel: ChannelId, tag: &str) -> Option<u64> {
        let found = self.all.iter().find(|consumer| consumer.channel == channel && *consumer.tag == *tag);
        found.map(|consumer| consumer.serial)
    }

    pub fn active(&self) -> Option<&Consumer> {
        self.get(self.active?)
    }

    pub fn first_in_line(&self) -> Option<u64> {
        self.line.front().map(|(_, serial)| *serial)
    }

    pub fn subscribed(&self) -> u64 {
        self.all.iter().filter(|consumer| consumer.standing != Standing::Cancelled).count() as u64
    }

    /// Whoever joins the line, or joins it again, goes to the back of its priority.
    pub fn place(&mut self, serial: u64, standing: Standing) {
        let Some(consumer) = self.get_mut(serial) else { return };
        let priority = consumer.priority;
        if std::mem::replace(&mut consumer.standing, standing) == Standing::InLine
            && let Some(at) = self.line.iter().position(|(_, other)| *other == serial)
        {
            self.line.remove(at);
        }
        if standing == Standing::InLine {
            self.line.insert(self.line.partition_point(|(other, _)| *other >= priority), (priority, serial));
        }
    }

    /// Ends a subscription, by cancel or with its channel.
    pub fn retire(&mut self, serial: u64) {
        self.place(serial, Standing::Cancelled);
        self.active.take_if(|active| *active == serial);
        if let Some(at) = self.position(serial).filter(|at| self.all[*at].held == 0) {
            self.all.remove(at);
        }
    }
}
