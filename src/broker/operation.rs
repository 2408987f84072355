//! What can be done to a broker.

use std::rc::Rc;

use super::{Message, Name, Table};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    ConnectionOpen {
        conn: Name,
    },
    ConnectionClose {
        conn: Name,
    },
    /// The broker notices that the client is gone.
    ConnectionDrop {
        conn: Name,
    },
    Channel {
        conn: Name,
        ch: u16,
        method: Method,
    },
    /// Moves the clock and fires every timer that falls due. Cheap when none does.
    ClockAdvance {
        ms: u64,
    },
    /// Fires one timer now, due or not, without moving the clock: how a search says "later".
    Fire(Timer),
    /// A clean stop and start: whatever waited to be stored is stored first.
    Restart,
    /// A power cut and start: only what was stored survives, and no client is sent a frame.
    Crash,
    /// Stores the oldest message that waits for it in this queue. Does nothing if none waits, or if
    /// the queue has no majority.
    Store {
        queue: Name,
    },
    /// Takes down one of a quorum queue's three replicas. With one left the queue stalls: it stores,
    /// confirms and delivers nothing until a replica returns.
    ReplicaDown {
        queue: Name,
    },
    ReplicaUp {
        queue: Name,
    },
    PolicySet {
        name: Name,
        pattern: Name,
        apply_to: Name,
        priority: i64,
        definition: Table,
    },
    PolicyClear {
        name: Name,
    },
}

/// A method that a client sends on a channel, with the specification's field names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Method {
    ChannelOpen,
    ChannelClose,
    ExchangeDeclare(ExchangeDeclare),
    ExchangeDelete { exchange: Name, if_unused: bool },
    ExchangeBind(Bind),
    ExchangeUnbind(Bind),
    QueueDeclare(QueueDeclare),
    QueueDelete { queue: Name, if_unused: bool, if_empty: bool },
    QueueBind(Bind),
    QueueUnbind(Bind),
    QueuePurge { queue: Name },
    BasicQos { prefetch_count: u16, global_qos: bool },
    BasicConsume(Consume),
    BasicCancel { consumer_tag: Name },
    BasicPublish { message: Rc<Message>, mandatory: bool },
    BasicGet { queue: Name, no_ack: bool },
    BasicAck { delivery_tag: u64, multiple: bool },
    BasicNack { delivery_tag: u64, multiple: bool, requeue: bool },
    BasicReject { delivery_tag: u64, requeue: bool },
    BasicRecover { requeue: bool },
    ConfirmSelect,
    TxSelect,
    TxCommit,
    TxRollback,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExchangeDeclare {
    pub exchange: Name,
    pub kind: Name,
    pub passive: bool,
    pub durable: bool,
    pub auto_delete: bool,
    pub internal: bool,
    pub arguments: Table,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QueueDeclare {
    pub queue: Name,
    pub passive: bool,
    pub durable: bool,
    pub exclusive: bool,
    pub auto_delete: bool,
    pub arguments: Table,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bind {
    pub source: Name,
    pub destination: Name,
    pub routing_key: Name,
    pub arguments: Table,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Consume {
    pub queue: Name,
    pub consumer_tag: Name,
    pub no_ack: bool,
    pub exclusive: bool,
    pub arguments: Table,
}

/// Something the broker will do when enough time has passed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Timer {
    /// The message at the head of the queue expires.
    MessageTtl { queue: Name },
    /// The unused queue is deleted (`x-expires`).
    QueueExpiry { queue: Name },
    /// The channel is closed for holding a delivery past the consumer timeout.
    ConsumerTimeout { conn: Name, ch: u16 },
}

/// An operation that no AMQP client could have sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub field: &'static str,
    pub cause: String,
}
