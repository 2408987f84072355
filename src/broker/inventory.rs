//! What a broker has and who is connected to it, for a board that was not drawn beforehand.

use super::routing::Destination;
use super::{Bind, Broker, ExchangeDeclare, Label, Name, QueueDeclare, Table};
use crate::broker::pack::{Pack, Unpack};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Topology {
    pub exchanges: Vec<ExchangeDeclare>,
    pub queues: Vec<QueueDeclare>,
    pub queue_bindings: Vec<Bind>,
    pub exchange_bindings: Vec<Bind>,
}

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Consuming {
    pub ch: u16,
    pub queue: Name,
    pub no_ack: bool,
    /// Zero for no limit.
    pub prefetch: u32,
}

/// A delivery that a connection has not settled.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Holding {
    pub ch: u16,
    pub delivery_tag: u64,
    pub queue: Name,
    pub label: Label,
    pub redelivered: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Pack, Unpack)]
pub struct ConnectionStatus {
    pub channels: u64,
    pub consuming: Vec<Consuming>,
    pub unacked: u64,
    /// The oldest of the unacked, channel by channel.
    pub held: Vec<Holding>,
}

impl Broker {
    /// Everything that has been declared, with the exchanges that every virtual host has and without placeholders.
    pub fn query_topology(&self) -> Topology {
        let mut topology = Topology::default();
        for (_, exchange) in self.exchanges.iter() {
            if !exchange.is_placeholder {
                topology.exchanges.push(exchange.declared.clone());
            }
            // A hash exchange goes by the order in which they were made.
            let mut bindings: Vec<_> = exchange.bindings.iter().collect();
            bindings.sort_by_cached_key(|binding| exchange.ring.place(binding).unwrap_or(u64::MAX));
            for binding in bindings {
                let list = match binding.destination {
                    Destination::Queue(_) => &mut topology.queue_bindings,
                    Destination::Exchange(_) => &mut topology.exchange_bindings,
                };
                list.push(Bind {
                    source: exchange.declared.exchange.clone(),
                    destination: binding.destination_name.clone(),
                    routing_key: binding.routing_key.clone(),
                    arguments: Table::clone(&binding.arguments),
                });
            }
        }
        for (_, queue) in self.queues.iter().filter(|(_, queue)| !queue.is_placeholder) {
            let declared = &queue.declared;
            topology.queues.push(QueueDeclare {
                queue: declared.name.clone(),
                passive: false,
                durable: declared.durable,
                exclusive: declared.owner.is_some(),
                auto_delete: declared.auto_delete,
                arguments: declared.arguments.clone(),
            });
        }
        topology
    }

    /// It lists up to `limit` of the connection's unacked deliveries.
    pub fn query_connection(&self, conn: &str, limit: usize) -> Option<ConnectionStatus> {
        let mut status = ConnectionStatus::default();
        for id in self.connections.named(conn)?.channel_ids() {
            let channel = &self.context.channels[id];
            status.channels += 1;
            status.unacked += channel.unacked.len();
            status.consuming.extend(channel.subscriptions.values().filter_map(|subscription| {
                let queue = &self.queues[subscription.queue];
                let consumer = queue.consumers.get(subscription.consumer)?;
                let (no_ack, prefetch) = (consumer.no_ack, consumer.prefetch);
                Some(Consuming { ch: channel.number, queue: queue.name.clone(), no_ack, prefetch })
            }));
            let held = channel.unacked.values().take(limit - status.held.len()).filter_map(|unacked| {
                let queue = unacked.queue_in(&self.queues)?;
                let entry = queue.held.get(unacked.serial)?;
                Some(Holding {
                    ch: channel.number,
                    delivery_tag: unacked.delivery_tag,
                    queue: queue.name.clone(),
                    label: entry.message.label,
                    redelivered: queue.is_redelivery(entry),
                })
            });
            status.held.extend(held);
        }
        Some(status)
    }
}
