//! `basic.qos`, and the limit that its `global` flag puts on a whole channel. Only classic queues obey it.

use super::ChannelId;
use crate::broker::queue::QueueId;
use crate::broker::{Broker, Reply};

#[derive(Clone, Debug, Default)]
pub struct Limiter {
    /// Zero for none.
    pub limit: u16,
    /// Not always the number unacked: it starts by counting gets too, and counts quorum acks down.
    pub volume: i64,
    /// Queues that were told to wait.
    pub suspended: Vec<QueueId>,
}

impl Limiter {
    pub fn is_reached(&self) -> bool {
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
        self.release_limit(id, 0);
    }

    pub(super) fn release_limit(&mut self, id: ChannelId, settled: i64) {
        let limiter = &mut self.context.channels[id].limiter;
        if limiter.limit > 0 && limiter.volume != 0 {
            limiter.volume -= settled;
        }
        if limiter.is_reached() || limiter.suspended.is_empty() {
            return;
        }
        // RabbitMQ wakes them in random order; taking turns is as fair.
        let mut queues = std::mem::take(&mut limiter.suspended);
        queues.rotate_left(1);
        for queue in queues {
            self.queues[queue].resume(id, &mut self.context);
        }
    }
}
