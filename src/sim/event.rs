//! What happened in a run, and why. The page chooses the sentence.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{JobNo, News};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{self, Close, Delivery, Message, Millis, Name, Reader};
use crate::scenario::{FaultKind, NodeId, RetryRoute};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Seeking to this step shows the moment just after the event. Events of one step share a cause.
    pub step: u64,
    pub at: Millis,
    pub job: Option<JobNo>,
    pub kind: EventKind,
    pub cause: Option<Cause>,
}

/// The line of a program that brought an event about, or at which the program stood when it met it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    pub program: Name,
    pub line: u32,
}

impl EventKind {
    pub(super) fn received(client: &Name, delivery: &Delivery) -> Self {
        Self::Received {
            client: client.clone(),
            queue: delivery.queue.clone(),
            delivery_tag: delivery.delivery_tag,
            redelivered: delivery.redelivered,
            message: delivery.message.clone(),
        }
    }
}

impl Event {
    /// The queue whose copy of the job it is about.
    pub fn queue(&self) -> Option<&Name> {
        use broker::Event::{Delivered, Enqueued, Refused, Removed, Requeued, StoreWanted, Stored};
        match &self.kind {
            EventKind::Received { queue, .. }
            | EventKind::Overtaken { queue, .. }
            | EventKind::KeptOffset { queue, .. }
            | EventKind::Broker(
                Refused { queue, .. }
                | Enqueued { queue, .. }
                | StoreWanted { queue, .. }
                | Stored { queue, .. }
                | Delivered { queue, .. }
                | Requeued { queue, .. }
                | Removed { queue, .. },
            ) => Some(queue),
            EventKind::Lost { queue, .. } => queue.as_ref(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// The job exists from here. `client` is a publisher, or a consumer that forwards or replies.
    Committed {
        client: Name,
        message: Rc<Message>,
        outbox: bool,
    },
    /// `attempt` counts from 1.
    Sent {
        client: Name,
        attempt: u32,
    },
    /// It reached the broker; the world before this step explains its routing.
    Arrived {
        client: Name,
        message: Rc<Message>,
    },
    /// Each `conn` in it is the name of the client, and is empty for the Get button.
    Broker(broker::Event),
    Confirmed {
        client: Name,
    },
    Nacked {
        client: Name,
    },
    Returned {
        client: Name,
        reply_text: Name,
    },
    /// The publisher will not send it again after a nack, a return or a channel error.
    GaveUp {
        client: Name,
        attempts: u32,
    },
    /// `client` is a consumer, or a publisher that gets a direct reply.
    Received {
        client: Name,
        queue: Name,
        delivery_tag: u64,
        redelivered: bool,
        message: Rc<Message>,
    },
    /// `times` is above 1 for a duplicate. `client` is empty for the Get button.
    Worked {
        client: Name,
        times: u32,
    },
    /// An idempotent consumer knew the `message_id`.
    Skipped {
        client: Name,
    },
    WorkFailed {
        client: Name,
        cause: Failure,
    },
    /// What a consumer with `on_failure: retry` did about a failure.
    Retry {
        client: Name,
        news: RetryNews,
    },
    /// The consumer sent an ack, nack or reject, which is now on the wire.
    Settling {
        client: Name,
        how: Settlement,
        multiple: bool,
    },
    /// The consumer went on to the next delivery without settling this one.
    LeftUnacked {
        client: Name,
    },
    /// Something about the job died with a connection or a process.
    Vanished {
        client: Name,
        what: Casualty,
    },
    /// The ledger now counts the job as lost: for `queue`, or before it reached any.
    Lost {
        queue: Option<Name>,
        /// In a stream, it is lost to this reader alone.
        reader: Option<Rc<Reader>>,
    },
    /// A stream's retention deleted it before this reader was sent it, or with none, before it had any reader.
    Overtaken {
        queue: Name,
        reader: Option<Rc<Reader>>,
    },
    /// A consumer wrote down how far it has got in a stream.
    KeptOffset {
        client: Name,
        queue: Name,
        offset: u64,
    },
    /// A Get found the queue empty.
    NothingToGet {
        queue: Name,
    },
    /// `target` is empty for broker faults.
    Fault {
        kind: FaultKind,
        target: Name,
    },
    /// The broker noticed that a connection is gone: at once, or at the heartbeat timeout.
    Noticed {
        client: Name,
        by_heartbeat: bool,
    },
    /// The client learnt that the broker closed its channel.
    ChannelClosed {
        client: Name,
        close: Close,
    },
    /// The consumer learnt that the broker cancelled it, for passing the consumer timeout of a quorum queue.
    Cancelled {
        client: Name,
        queue: Name,
    },
    /// A client reconnected, or woke from a hang.
    Resumed {
        client: Name,
    },
    BrokerUp,
    ReplicaUp {
        queue: Name,
    },
    Edited,
    /// A real program did or met something that is not about one message.
    Outside {
        client: Name,
        news: News,
    },
    /// An edit deleted the queue or exchange and declared it again.
    Recreated {
        node: NodeId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Pack, Unpack)]
#[serde(rename_all = "kebab-case")]
pub enum Settlement {
    Ack,
    Nack { requeue: bool },
    Reject { requeue: bool },
}

/// `failure` counts the failures of this copy of the message, from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RetryNews {
    Republished {
        failure: u32,
        route: RetryRoute,
    },
    /// It is past its last route.
    Spent {
        failure: u32,
    },
    /// The broker nacked or returned the republish.
    Refused {
        can_requeue: bool,
    },
}

/// Which rule made the work fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Share,
    EarlyAttempt,
    Outage,
    Poison,
    Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Casualty {
    PublishOnWire,
    DeliveryOnWire,
    /// An ack, nack or reject.
    SettlementOnWire,
    /// A confirm, nack or return.
    AnswerOnWire,
    /// A delivery that the consumer held.
    Held {
        worked: bool,
    },
    /// The publisher's own copy, unsent or unconfirmed.
    Unconfirmed,
}
