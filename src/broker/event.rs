//! What happened inside the broker, and why.
//!
//! Every copy of a message begins with one [`Event::Enqueued`] and ends with one [`Event::Removed`]. A
//! dead letter is `Removed`, then `Enqueued` in each queue it reaches.

use std::rc::Rc;

use super::{CopyId, Label, Message, Name, StreamEvent};
use crate::broker::pack::{Pack, Unpack};

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Event {
    /// A publish reached no queue. `returned` says that a `basic.return` follows.
    Unroutable {
        label: Label,
        exchange: Name,
        returned: bool,
    },
    /// A delayed exchange keeps a copy. `returned` says that a `basic.return` follows all the same.
    Delayed {
        label: Label,
        /// For a dead letter, the first queue of its copy.
        first_queue: Option<Name>,
        exchange: Name,
        delay_ms: u64,
        returned: bool,
    },
    /// That copy is gone from the exchange. If it was routed, an `Enqueued` follows for each queue.
    DelayEnded {
        label: Label,
        first_queue: Option<Name>,
        exchange: Name,
        end: DelayEnd,
    },
    /// A direct reply found that the channel which asked for it is gone.
    ReplyDropped {
        label: Label,
    },
    /// The broker stopped following a copy at the queue or exchange `name`.
    NotSimulated {
        copy: CopyId,
        name: Name,
        what: Unsimulated,
    },
    /// A full queue refused a publish. With `reject-publish-dlx` an `Enqueued` elsewhere may follow.
    Refused {
        copy: CopyId,
        queue: Name,
    },
    /// `dead_letter_from` is the queue that dead-lettered it. A quorum queue takes its copy at once,
    /// though it delivers it only once stored.
    Enqueued {
        copy: CopyId,
        queue: Name,
        dead_letter_from: Option<Name>,
        /// As this queue has it, with `x-death` and the key that it was dead-lettered with.
        message: Rc<Message>,
    },
    /// The copy just enqueued waits for an [`Operation::Store`](super::Operation::Store).
    StoreWanted {
        copy: CopyId,
        queue: Name,
    },
    /// `replicas` is how many hold it, for a quorum queue.
    Stored {
        copy: CopyId,
        queue: Name,
        replicas: Option<u8>,
    },
    Delivered {
        copy: CopyId,
        queue: Name,
        conn: Name,
        delivery_tag: u64,
        redelivered: bool,
        /// As the client gets it.
        message: Rc<Message>,
    },
    Requeued {
        copy: CopyId,
        queue: Name,
        conn: Name,
        cause: RequeueCause,
        at_back: bool,
        /// How long delayed retry keeps it from being ready.
        delay_ms: Option<u64>,
        /// The queue has a delivery limit, and this return does not count towards it.
        is_uncounted: bool,
    },
    Removed {
        copy: CopyId,
        queue: Name,
        cause: Removal,
    },
    Stream {
        queue: Name,
        what: StreamEvent,
    },
    /// `automatic` unless a client asked for it: auto-delete, exclusive, expired or not durable.
    QueueDeleted {
        queue: Name,
        automatic: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum DelayEnd {
    Routed,
    /// When its time came, no binding led to a queue.
    NoRoute,
    /// A crash or a power cut came before the plugin's write had reached the disk.
    NotYetStored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum Unsimulated {
    /// It reached a queue that has only a placeholder.
    Queue,
    /// It reached a plugin's exchange, or another that has only a placeholder.
    Exchange,
    /// It died in this queue, and its dead letters were multiplying beyond what can be followed.
    TooManyCopies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum RequeueCause {
    Nacked,
    Rejected,
    Recovered,
    ChannelClosed,
    ChannelError,
    ConnectionLost,
    ConsumerTimeout,
    BrokerRestart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum Removal {
    Acked,
    /// Sent to a consumer or `basic.get` that does not ack.
    AutoAcked,
    Died {
        reason: DeathReason,
        dead_letter: DeadLetter,
    },
    Purged,
    /// `automatic` as in [`Event::QueueDeleted`].
    QueueDeleted {
        automatic: bool,
    },
    /// A restart or crash took a transient message from a durable queue.
    NotPersistent,
    /// A restart or crash took the whole queue.
    QueueNotDurable,
    /// A crash came before the store.
    NotYetStored,
    /// A power cut came after a classic queue had stored it, but before it was on the disk.
    NotSynced,
    /// A stream deleted the segment that held it.
    Retention,
    /// A stream's reader gave it back or went away. A stream never delivers it again by itself.
    PassedOver(RequeueCause),
}

/// The reasons that `x-death` records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub enum DeathReason {
    Rejected,
    Expired,
    Maxlen,
    DeliveryLimit,
}

impl DeathReason {
    /// As `x-death` spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rejected => "rejected",
            Self::Expired => "expired",
            Self::Maxlen => "maxlen",
            Self::DeliveryLimit => "delivery_limit",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum DeadLetter {
    /// The queue has no dead-letter exchange.
    NotConfigured,
    Routed,
    ExchangeMissing,
    NoRoute,
    /// Every queue it matched would have closed a loop with no rejection in it.
    Cycle,
}
