//! `basic.qos`, and the limit that its `global` flag puts on a whole channel. Only classic queues obey it.

use super::ChannelId;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::queue::QueueId;
use crate::broker::{Broker, Reply};

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Limiter {
    /// Zero for none.
    pub limit: u16,
    /// Not always the number unacked: it starts by counting gets too, and counts quorum acks down.
    pub volume: i64,
    /// Queues that were told to wait.
    pub suspended: Vec<QueueId>,
}

impl Limiter {
    fn is_reached(&self) -> bool {
        self.limit > 0 && self.volume >= i64::from(self.limit)
    }

    pub fn admit(&mut self, queue: QueueId, no_ack: bool) -> bool {
        if self.is_reached() {
            self.suspended.push(queue);
            return false;
        }
        self.volume += i64::from(self.limit > 0 && !no_ack);
        true
    }

    /// Gives the queues that may go on. RabbitMQ wakes them in random order; taking turns is as fair.
    pub fn release(&mut self, settled: usize) -> Vec<QueueId> {
        if self.limit > 0 && self.volume != 0 {
            self.volume -= settled as i64;
        }
        match self.suspended.split_first() {
            Some((first, others)) if !self.is_reached() => [others, &[*first]].concat(),
            _ => Vec::new(),
        }
    }
}

impl Broker {
    pub(super) fn set_qos(&mut self, id: ChannelId, prefetch_count: u16, global: bool) {
        self.context.send(id, Reply::BasicQosOk);
        let channel = &mut self.context.channels[id];
        if !global {
            channel.prefetch_count = prefetch_count;
        }
        if channel.limiter.limit == 0 {
            channel.limiter.volume = channel.unacked.len() as i64;
        }
        channel.limiter.limit = if global { prefetch_count } else { 0 };
        let woken = channel.limiter.release(0);
        self.resume_queues(id, woken);
    }

    pub(super) fn resume_queues(&mut self, id: ChannelId, woken: Vec<QueueId>) {
        for queue in woken {
            self.context.channels[id].limiter.suspended.retain(|other| *other != queue);
            self.queues[queue].resume(id, &mut self.context);
        }
    }
}
