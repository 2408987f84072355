//! Holding deliveries back from a client that does not read them, as RabbitMQ's credit flow does.

use crate::broker::connection::ConnectionId;
use crate::broker::context::{AutoAck, Work};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Broker, Message};

/// What a delivery takes from a window: its body, and a guess at the rest.
pub fn window_cost(message: &Message) -> u64 {
    200 + message.body.len() as u64
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Window {
    pub bytes_left: u64,
    /// A quorum queue is held back by its consumers' credit, so a shut window returns none.
    withheld: Vec<AutoAck>,
}

impl Default for Window {
    fn default() -> Self {
        Self { bytes_left: u64::MAX, withheld: Vec::new() }
    }
}

impl Window {
    pub fn is_open(&self) -> bool {
        self.bytes_left > 0
    }

    pub fn spend(&mut self, message: &Message) {
        self.bytes_left = self.bytes_left.saturating_sub(window_cost(message));
    }
}

impl Broker {
    pub(in crate::broker) fn open_window(&mut self, connection: ConnectionId, bytes: u64) {
        self.connection_mut(connection).window_bytes = bytes;
        for id in self.connections[connection].channel_ids() {
            let channel = &mut self.context.channels[id];
            if std::mem::replace(&mut channel.window.bytes_left, bytes) > 0 {
                continue;
            }
            self.context.work.extend(channel.window.withheld.drain(..).map(Work::AutoAck));
            let queues: Vec<_> =
                channel.subscriptions.values().map(|subscription| subscription.queue).collect();
            for queue in queues {
                if !self.queues[queue].is_quorum() {
                    self.queues[queue].resume(id, &mut self.context);
                }
            }
        }
    }

    pub(in crate::broker) fn auto_ack(&mut self, ack: AutoAck) {
        let window = self.context.channels.get_mut(ack.channel).map(|channel| &mut channel.window);
        if let Some(window) = window.filter(|window| !window.is_open()) {
            window.withheld.push(ack);
        } else if let Some(queue) = self.queues.get_mut(ack.queue) {
            queue.auto_ack(ack.consumer, ack.count, &mut self.context);
        }
    }

    /// A channel that is gone holds nothing back.
    pub(in crate::broker) fn release_window(&mut self, id: super::ChannelId) {
        self.context.work.extend(self.context.channels[id].window.withheld.drain(..).map(Work::AutoAck));
    }
}
