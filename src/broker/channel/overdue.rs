//! The consumer timeout as 4.3 has it: a quorum queue takes a message back, and its consumer is cancelled.
//!
//! The channel keeps the delivery tag, so a late ack is no error. It removes nothing, and once every overdue
//! delivery has been answered the queue delivers to that consumer again.

use super::{Channel, ChannelId, Unacked};
use crate::broker::refusal::Code;
use crate::broker::{Broker, Close, Millis, Name, Reply, RequeueCause};

impl Channel {
    /// A queue still waits for what a transaction has settled but not committed.
    fn unsettled(&self) -> impl Iterator<Item = &Unacked> {
        let settlements = self.transaction.iter().flat_map(|transaction| &transaction.settlements);
        settlements.flat_map(|(_, settled)| settled).chain(self.unacked.values())
    }

    pub fn has_unsettled(&self) -> bool {
        self.unsettled().next().is_some()
    }

    /// RabbitMQ gives -1 where the channel does not know the timeout.
    pub fn timeout_error(&self, timeout_ms: impl std::fmt::Display) -> Close {
        let explanation = format!(
            "delivery acknowledgement on channel {} timed out. Timeout value used: {timeout_ms} ms. This timeout \
             value can be configured, see consumers doc guide to learn more",
            self.number,
        );
        Code::PreconditionFailed.close(&explanation, (0, 0))
    }
}

impl Broker {
    /// The queue that a consumer tag is subscribed to. After a `basic.cancel` for the consumer timeout it still has
    /// one, and after that for a deleted queue it has none.
    pub fn query_subscription(&self, conn: &str, ch: u16, consumer_tag: &str) -> Option<Name> {
        let subscription =
            self.context.channels[self.channel_id(conn, ch)?].subscriptions.get(consumer_tag)?;
        Some(self.queues[subscription.queue].name.clone())
    }

    /// A consumer keeps the timeout that was in force when it subscribed.
    fn due(&self, unacked: &Unacked) -> Millis {
        let Some(queue) = unacked.queue_in(&self.queues).filter(|it| it.is_quorum()) else {
            return Millis::NEVER;
        };
        unacked.delivered_at.after(queue.timeout_ms(unacked.consumer.as_ref().map(|(serial, _)| *serial)))
    }

    /// When the channel's next delivery is overdue, and the operation that made it.
    pub(in crate::broker) fn first_overdue(&self, id: ChannelId) -> (Millis, u32) {
        let all = self.context.channels[id].unsettled().map(|unacked| (self.due(unacked), unacked.operation));
        all.min().unwrap_or((Millis::NEVER, 0))
    }

    /// Settling does not move a channel's deadline, so it may wake with nothing overdue.
    pub(in crate::broker) fn retime_overdue(&mut self, id: ChannelId) {
        self.context.effort += self.context.channels[id].unacked.len() / 16;
        self.context.set_channel_deadline(id, self.first_overdue(id).0);
    }

    /// The clock has reached a channel's deadline. Deliveries that one operation made are overdue together, and
    /// others in turn even within a millisecond, since RabbitMQ's clock would have moved between them.
    pub(in crate::broker) fn take_back_overdue(&mut self, woken: ChannelId) {
        let now = self.context.now;
        if self.first_overdue(woken).0 > now {
            return self.retime_overdue(woken);
        }
        let mut channels = self.context.channels.ids();
        channels.retain(|id| self.context.channel_deadline(*id) <= now);
        let first = channels.iter().map(|id| self.first_overdue(*id)).min();
        let mut overdue = Vec::new();
        for id in channels {
            let all = self.context.channels[id].unsettled();
            overdue.extend(
                all.filter(|it| Some((self.due(it), it.operation)) == first).map(|it| (id, it.clone())),
            );
        }
        self.time_out_deliveries(overdue);
    }

    /// For a search, which has no clock: the one delivery that would be overdue first is overdue now.
    pub(in crate::broker) fn take_back_next_overdue(&mut self, id: ChannelId) {
        let timed = self.context.channels[id].unsettled().filter(|it| self.due(it) != Millis::NEVER);
        let first = timed.min_by_key(|unacked| self.due(unacked)).map(|unacked| (id, unacked.clone()));
        self.time_out_deliveries(Vec::from_iter(first));
    }

    fn time_out_deliveries(&mut self, mut overdue: Vec<(ChannelId, Unacked)>) {
        let holder = |(id, unacked): &(ChannelId, Unacked)| {
            (unacked.queue.index(), unacked.consumer.as_ref().map(|(serial, _)| *serial), id.index())
        };
        overdue.sort_by_key(|it| (holder(it), it.1.serial));
        let mut unable_to_cancel = Vec::new();
        for share in overdue.chunk_by(|a, b| holder(a) == holder(b)) {
            let (id, first) = &share[0];
            self.queues[first.queue].take_back_overdue(share.iter().map(|(_, it)| it), &mut self.context);
            let subscriptions = &self.context.channels[*id].subscriptions;
            match first.consumer.as_ref().filter(|(_, tag)| subscriptions.contains_key(tag)) {
                Some((_, tag)) => self.context.send(*id, Reply::BasicCancel { consumer_tag: tag.clone() }),
                None => unable_to_cancel.push(*id),
            }
        }
        // A `basic.get`, or a consumer that has cancelled itself, can only be told by closing its channel.
        for id in unable_to_cancel {
            if let Some(close) = self.context.channels.get(id).map(|channel| channel.timeout_error(-1)) {
                self.close_channel(id, Reply::ChannelClose(close), RequeueCause::ChannelError);
            }
        }
        for share in overdue.chunk_by(|a, b| holder(a) == holder(b)) {
            let (id, first) = &share[0];
            self.queues[first.queue].dispatch(&mut self.context);
            if self.context.channels.get(*id).is_some() {
                self.retime_overdue(*id);
            }
        }
    }
}
