//! What can be done to a broker.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Label, Message, Millis, Name, Table, Version};
use crate::broker::pack::{Pack, Unpack};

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
    /// From now on each channel of the connection is sent about this many more bytes of deliveries, and then
    /// passed over until the next such operation. It keeps a slow socket's messages in their queues.
    Window {
        conn: Name,
        bytes: u64,
    },
    /// Moves the clock and fires every timer that falls due. Cheap when none does.
    ClockAdvance {
        ms: u64,
    },
    /// Fires one timer now, due or not, without moving the clock: how a search says "later".
    Fire(Timer),
    /// From now on the broker follows another version's rules. It keeps all that it has.
    VersionSet(Version),
    /// A clean stop and start: whatever waited to be stored is stored first.
    Restart,
    /// The process is killed and starts again: only what was stored survives, and no client is sent a frame.
    Crash,
    /// The machine loses power and starts again. It is a crash in which classic queues also lose what they
    /// had stored, and even confirmed, but the operating system had not yet put on the disk.
    PowerCut,
    /// Names every exchange and queue that RabbitMQ would have but that is not simulated. Each can be bound
    /// and routed to, and the `query_*` reads do not know it. A name that is in use is passed over.
    PlaceholdersSet {
        exchanges: BTreeSet<Name>,
        queues: BTreeSet<Name>,
    },
    /// Gives an exclusive queue the name that the server would have, unless it has one. Methods and events go on
    /// using the name that it was declared with.
    ServerName {
        queue: Name,
    },
    /// Deletes an exclusive queue now, as the end of its connection would later.
    QueueAbandon {
        queue: Name,
    },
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
    /// Chosen apart from the ordinary policy and laid over it, for queues only: of two numbers the stricter
    /// wins, and otherwise the operator's value.
    OperatorPolicySet {
        name: Name,
        pattern: Name,
        apply_to: Name,
        priority: i64,
        definition: Table,
    },
    /// Clears the ordinary and the operator policy of this name.
    PolicyClear {
        name: Name,
    },
}

/// A method that a client sends on a channel, with the specification's field names.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Method {
    ChannelOpen,
    ChannelClose,
    ChannelFlow {
        active: bool,
    },
    ExchangeDeclare(ExchangeDeclare),
    ExchangeDelete {
        exchange: Name,
        if_unused: bool,
    },
    ExchangeBind(Bind),
    ExchangeUnbind(Bind),
    QueueDeclare(QueueDeclare),
    QueueDelete {
        queue: Name,
        if_unused: bool,
        if_empty: bool,
    },
    QueueBind(Bind),
    QueueUnbind(Bind),
    QueuePurge {
        queue: Name,
    },
    BasicQos {
        prefetch_count: u16,
        global_qos: bool,
    },
    BasicConsume(Consume),
    BasicCancel {
        consumer_tag: Name,
    },
    /// The answer to a `basic.cancel` from the broker, which few clients send.
    BasicCancelOk {
        consumer_tag: Name,
    },
    BasicPublish {
        message: Rc<Message>,
        mandatory: bool,
    },
    BasicGet {
        queue: Name,
        no_ack: bool,
    },
    BasicAck {
        delivery_tag: u64,
        multiple: bool,
    },
    BasicNack {
        delivery_tag: u64,
        multiple: bool,
        requeue: bool,
    },
    BasicReject {
        delivery_tag: u64,
        requeue: bool,
    },
    BasicRecover {
        requeue: bool,
    },
    ConfirmSelect,
    TxSelect,
    TxCommit,
    TxRollback,
    /// A mandatory `basic.publish` whose copies keep the [`CopyId`](super::CopyId) of an earlier one, as dead
    /// letters do. It is routed like any other.
    BasicRepublish {
        message: Rc<Message>,
        first_queue: Name,
    },
    /// A `basic.publish` with `immediate`, which RabbitMQ refuses.
    BasicPublishImmediate,
    /// A `basic.publish` whose body is too large, and so was not kept.
    BasicPublishOversized {
        size: u64,
    },
    /// A `basic.qos` with a `prefetch_size`, which RabbitMQ refuses.
    BasicQosSize {
        prefetch_size: u32,
    },
}

impl Method {
    /// The specification's class id and method id.
    pub fn ids(&self) -> (u16, u16) {
        match self {
            Self::ChannelOpen => (20, 10),
            Self::ChannelFlow { .. } => (20, 20),
            Self::ChannelClose => (20, 40),
            Self::ExchangeDeclare(_) => (40, 10),
            Self::ExchangeDelete { .. } => (40, 20),
            Self::ExchangeBind(_) => (40, 30),
            Self::ExchangeUnbind(_) => (40, 40),
            Self::QueueDeclare(_) => (50, 10),
            Self::QueueBind(_) => (50, 20),
            Self::QueuePurge { .. } => (50, 30),
            Self::QueueDelete { .. } => (50, 40),
            Self::QueueUnbind(_) => (50, 50),
            Self::BasicQos { .. } | Self::BasicQosSize { .. } => (60, 10),
            Self::BasicConsume(_) => (60, 20),
            Self::BasicCancel { .. } => (60, 30),
            Self::BasicCancelOk { .. } => (60, 31),
            Self::BasicPublish { .. }
            | Self::BasicRepublish { .. }
            | Self::BasicPublishImmediate
            | Self::BasicPublishOversized { .. } => (60, 40),
            Self::BasicGet { .. } => (60, 70),
            Self::BasicAck { .. } => (60, 80),
            Self::BasicReject { .. } => (60, 90),
            Self::BasicRecover { .. } => (60, 110),
            Self::BasicNack { .. } => (60, 120),
            Self::ConfirmSelect => (85, 10),
            Self::TxSelect => (90, 10),
            Self::TxCommit => (90, 20),
            Self::TxRollback => (90, 30),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
pub struct ExchangeDeclare {
    pub exchange: Name,
    pub kind: Name,
    pub passive: bool,
    pub durable: bool,
    pub auto_delete: bool,
    pub internal: bool,
    pub arguments: Table,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
pub struct QueueDeclare {
    pub queue: Name,
    pub passive: bool,
    pub durable: bool,
    pub exclusive: bool,
    pub auto_delete: bool,
    pub arguments: Table,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
pub struct Bind {
    pub source: Name,
    pub destination: Name,
    pub routing_key: Name,
    pub arguments: Table,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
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
    /// The time of the queue's unacked messages runs out. They expire if they are given back.
    UnackedTtl { queue: Name },
    /// The queue offers its at-least-once dead letters again.
    DeadLetterRetry { queue: Name },
    /// The message that is next to end its retry delay becomes ready.
    RetryDelay { queue: Name },
    /// The unused queue is deleted (`x-expires`).
    QueueExpiry { queue: Name },
    /// The exchange routes the oldest of its delayed messages that are due at this time, which has this label.
    Delay { exchange: Name, due: Millis, label: Label },
    /// The channel has held a delivery past the consumer timeout.
    ConsumerTimeout { conn: Name, ch: u16 },
}

/// An operation that no AMQP client could have sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub field: &'static str,
    pub cause: String,
}

impl std::fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.field, self.cause)
    }
}

impl std::error::Error for Malformed {}
