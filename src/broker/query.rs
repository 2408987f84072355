//! Reads. None of them changes the broker.

use std::rc::Rc;

use super::policy::Subject;
use super::queue::stream::Stream;
use super::queue::{Entry, Queue};
use super::{
    Broker, CopyId, Counts, EffectiveSettings, ExchangeKind, FieldValue, Hashed, Message, Millis, Name, Ring,
    Setting, Table, Unsimulated,
};
use crate::broker::pack::{Pack, Unpack};

#[derive(Clone, Debug, Default, PartialEq, Eq, Pack, Unpack)]
pub struct QueueStatus {
    /// For a stream, all that its log holds.
    pub ready: u64,
    pub unacked: u64,
    /// Messages that wait for a store. A classic queue counts them as ready or unacked too.
    pub unstored: u64,
    /// At-least-once dead letters that no queue has taken yet.
    pub dead_letters_held: u64,
    /// Messages that came back and wait out a retry delay.
    pub delayed: u64,
    pub consumers: u64,
    /// Of three, for a quorum queue.
    pub replicas_up: Option<u8>,
    /// The connection of the single active consumer.
    pub active_consumer: Option<Name>,
    /// What the server calls a board's server-named queue.
    pub server_name: Option<Name>,
    pub enqueued_total: u64,
    pub acked_total: u64,
    pub redelivered_total: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueuedMessage {
    pub copy: CopyId,
    pub message: Rc<Message>,
    pub redelivered: bool,
    /// For a quorum queue.
    pub counts: Option<Counts>,
    /// When its retry delay ends.
    pub retry_at: Option<Millis>,
    pub expires_at: Option<Millis>,
    /// The connection that holds it unacked.
    pub held_by: Option<Name>,
}

/// Where a message would go, and why.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    /// Each binding of each exchange visited, in the order tried.
    pub hops: Vec<Hop>,
    /// How many of the hops are tried before any delay.
    pub hops_at_once: usize,
    /// Unless it is, a mandatory publish is returned.
    pub is_routed_at_once: bool,
    /// The delayed exchanges that would keep it, each with for how long.
    pub delays: Vec<(Name, u64)>,
    pub hashings: Vec<Hashing>,
    /// A plugin would crash on it, and the publisher would lose its connection.
    pub crashes: bool,
    /// Those that it reaches at once, or after a delay.
    pub queues: Vec<Name>,
    /// The queues and exchanges reached that are not simulated.
    pub not_simulated: Vec<(Name, Unsimulated)>,
}

/// What a hash exchange makes of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hashing {
    pub exchange: Name,
    pub hashed: Hashed,
    pub value: Option<FieldValue>,
    /// Counted from 0.
    pub bucket: u64,
    pub buckets: u64,
    /// The queue or exchange that has the bucket.
    pub owner: Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hop {
    pub source: Name,
    pub destination: Name,
    pub to_exchange: bool,
    pub via: Via,
    pub matched: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Via {
    Binding { routing_key: Name, arguments: Table },
    DefaultExchange,
    AlternateExchange,
}

impl Broker {
    pub fn query_now(&self) -> Millis {
        self.context.now
    }

    pub fn query_has_exchange(&self, exchange: &str) -> bool {
        self.simulated_exchange(exchange).is_some()
    }

    pub fn query_has_connection(&self, conn: &str) -> bool {
        self.connections.id(conn).is_some()
    }

    pub fn query_has_channel(&self, conn: &str, ch: u16) -> bool {
        self.channel_id(conn, ch).is_some()
    }

    pub fn query_queue(&self, queue: &str) -> Option<QueueStatus> {
        let queue = self.simulated_queue(queue)?;
        let active = queue.consumers.active().filter(|_| queue.settings.single_active_consumer);
        Some(QueueStatus {
            ready: queue.stream().map_or(queue.ready.len(), Stream::messages),
            unacked: queue.held.len(),
            unstored: queue.unstored.len(),
            dead_letters_held: queue.quorum().map_or(0, |quorum| quorum.outbound.letters.len()),
            delayed: queue.quorum().map_or(0, |quorum| quorum.delayed.len()),
            consumers: queue.consumers.subscribed(),
            replicas_up: queue.replicas(),
            active_consumer: active.map(|consumer| self.context.channels[consumer.channel].conn.clone()),
            server_name: queue.declared.server_name.clone(),
            enqueued_total: queue.totals.enqueued,
            acked_total: queue.totals.acked,
            redelivered_total: queue.totals.redelivered,
        })
    }

    /// Up to `limit` ready messages, next out first.
    pub fn query_ready(&self, queue: &str, limit: usize) -> Vec<QueuedMessage> {
        let Some(queue) = self.simulated_queue(queue) else { return Vec::new() };
        match queue.stream() {
            Some(stream) => stream.entries().take(limit).map(|entry| self.show(queue, entry)).collect(),
            None => queue.ready.preview(limit).iter().map(|entry| self.show(queue, entry)).collect(),
        }
    }

    /// Up to `limit` unacked messages, oldest first.
    pub fn query_unacked(&self, queue: &str, limit: usize) -> Vec<QueuedMessage> {
        let Some(queue) = self.simulated_queue(queue) else { return Vec::new() };
        queue.held.values().take(limit).map(|entry| self.show(queue, entry)).collect()
    }

    /// Up to `limit` messages that wait out a retry delay, soonest first.
    pub fn query_delayed(&self, queue: &str, limit: usize) -> Vec<QueuedMessage> {
        let Some(queue) = self.simulated_queue(queue) else { return Vec::new() };
        let delayed = queue.quorum().into_iter().flat_map(|quorum| quorum.delayed.iter()).take(limit);
        delayed.map(|(due, entry)| QueuedMessage { retry_at: Some(due), ..self.show(queue, entry) }).collect()
    }

    fn show(&self, queue: &Queue, entry: &Entry) -> QueuedMessage {
        QueuedMessage {
            copy: queue.copy_id(entry),
            message: entry.message.clone(),
            redelivered: queue.is_redelivery(entry),
            counts: queue.counts(entry),
            retry_at: None,
            expires_at: entry.expires_at.finite(),
            held_by: entry.channel.map(|channel| self.context.channels[channel].conn.clone()),
        }
    }

    pub fn query_settings(&self, queue: &str) -> Option<&EffectiveSettings> {
        self.simulated_queue(queue).map(|queue| &*queue.settings)
    }

    /// For an exchange that matches by a hash: what it hashes, and its buckets.
    pub fn query_ring(&self, exchange: &str) -> Option<(&Hashed, &Ring)> {
        let exchange =
            self.simulated_exchange(exchange).filter(|it| it.kind == ExchangeKind::ConsistentHash)?;
        Some((&exchange.hashed, &exchange.ring))
    }

    /// The one setting that an exchange has.
    pub fn query_alternate_exchange(&self, exchange: &str) -> Option<&Setting> {
        self.simulated_exchange(exchange)?.alternate.as_ref()
    }

    /// Names of the policies that match a queue, the one in force first.
    pub fn query_queue_policies(&self, queue: &str) -> Vec<Name> {
        self.policy_names(queue, self.simulated_queue(queue).map(|queue| queue.declared.subject()))
    }

    pub fn query_exchange_policies(&self, exchange: &str) -> Vec<Name> {
        self.policy_names(exchange, self.simulated_exchange(exchange).map(|_| Subject::Exchange))
    }

    fn policy_names(&self, name: &str, subject: Option<Subject>) -> Vec<Name> {
        let Some(subject) = subject else { return Vec::new() };
        self.policies.ordinary.matching(name, subject).map(|policy| policy.name.clone()).collect()
    }
}
