//! Reads. None of them changes the broker.

use std::hash::Hasher;
use std::rc::Rc;

use super::{Broker, CopyId, Message, Millis, Name, Table, Timer};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QueueStatus {
    pub ready: u64,
    pub unacked: u64,
    /// Messages that wait for a store. A classic queue counts them as ready or unacked too.
    pub unstored: u64,
    pub consumers: u64,
    /// Of three, for a quorum queue.
    pub replicas_up: Option<u8>,
    /// The connection of the single active consumer.
    pub active_consumer: Option<Name>,
    pub enqueued_total: u64,
    pub acked_total: u64,
    pub redelivered_total: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueuedMessage {
    pub copy: CopyId,
    pub message: Rc<Message>,
    pub redelivered: bool,
    /// Returns so far, for a quorum queue.
    pub delivery_count: Option<u64>,
    pub expires_at: Option<Millis>,
    /// The connection that holds it unacked.
    pub held_by: Option<Name>,
}

/// Where a message would go, and why.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    /// Each binding of each exchange visited, in the order tried.
    pub hops: Vec<Hop>,
    pub queues: Vec<Name>,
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

/// A setting in force on a queue or exchange, under its policy key (`max-length`).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub key: Name,
    pub value: super::FieldValue,
    /// The policy it comes from; `None` for an argument.
    pub policy: Option<Name>,
}

impl Broker {
    pub fn query_now(&self) -> Millis {
        todo!()
    }

    /// When a timer will next do something. Constant time: a scheduler asks after every operation.
    pub fn query_next_deadline(&self) -> Option<Millis> {
        todo!()
    }

    /// Every timer that would do something if fired.
    pub fn query_timers(&self) -> Vec<(Timer, Millis)> {
        todo!()
    }

    pub fn query_queue(&self, _queue: &str) -> Option<QueueStatus> {
        todo!()
    }

    /// Up to `limit` ready messages, next out first.
    pub fn query_ready(&self, _queue: &str, _limit: usize) -> Vec<QueuedMessage> {
        todo!()
    }

    /// Up to `limit` unacked messages, oldest first.
    pub fn query_unacked(&self, _queue: &str, _limit: usize) -> Vec<QueuedMessage> {
        todo!()
    }

    /// Explains routing by the same matching that publishes use. `misses` includes the bindings that do
    /// not match; without it the cost is that of a publish.
    pub fn query_route(&self, _message: &Message, _misses: bool) -> Route {
        todo!()
    }

    pub fn query_queue_settings(&self, _queue: &str) -> Vec<Setting> {
        todo!()
    }

    pub fn query_exchange_settings(&self, _exchange: &str) -> Vec<Setting> {
        todo!()
    }

    /// Names of the policies that match a queue, the one in force first.
    pub fn query_queue_policies(&self, _queue: &str) -> Vec<Name> {
        todo!()
    }

    pub fn query_exchange_policies(&self, _exchange: &str) -> Vec<Name> {
        todo!()
    }

    /// The place of a delivery tag among those its channel has outstanding, oldest first: unlike the tag,
    /// it does not depend on history.
    pub fn query_tag_rank(&self, _conn: &str, _ch: u16, _delivery_tag: u64) -> Option<u64> {
        todo!()
    }

    /// Hashes all that decides where messages go from here, and nothing else: no time, tag, sequence
    /// number, total, `redelivered` flag or `x-death` count. Messages are told apart by [`CopyId`], and
    /// connections (with their channels and consumers) by `conn_key` alone, so that a search can treat
    /// interchangeable clients as one.
    pub fn query_fingerprint<H: Hasher>(&self, _hasher: &mut H, _conn_key: &impl Fn(&str) -> u64) {
        todo!()
    }
}
