//! The things that can happen next.

use serde::{Deserialize, Serialize};

use crate::scenario::FaultKind;

/// Clients and queues keep their slot for the life of a world.
pub type Slot = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    Client(Slot),
    Queue(Slot),
    /// The broker as a whole, and the fault schedule.
    World,
}

/// Recorded runs store these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Happening"))]
#[serde(rename_all = "kebab-case")]
pub enum StepKind {
    /// A publisher begins a job.
    Commit,
    Send,
    Resend,
    /// A frame reaches the broker.
    Arrive,
    /// A frame reaches a client.
    Receive,
    /// A consumer's work ends.
    Work,
    /// A consumer sends an ack, nack or reject.
    Settle,
    /// The broker notices a dead connection.
    Notice,
    /// A client restarts, wakes or reconnects.
    Recover,
    ConsumerTimeout,
    Store,
    ReplicaUp,
    MessageExpires,
    QueueExpires,
    BrokerUp,
    /// The broker's clock reaches a deadline. A search fires timers one by one instead.
    Deadline,
    ScheduledFault,
    Chaos,
    Fault(FaultKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub happening: StepKind,
    pub actor: Actor,
    /// Which of several: variants of a message, dead connections or stopped replicas.
    pub pick: u32,
}

impl Choice {
    pub fn new(happening: StepKind, actor: Actor) -> Self {
        Self { happening, actor, pick: 0 }
    }
}

impl StepKind {
    /// For digests: tells apart the things that one actor can do in one millisecond.
    pub(super) fn code(self) -> u8 {
        let rivals =
            [Self::Commit, Self::Send, Self::Resend, Self::Arrive, Self::Receive, Self::Work, Self::Settle];
        rivals.iter().take_while(|rival| **rival != self).count() as u8
    }

    pub fn is_of_a_queue(self) -> bool {
        matches!(
            self,
            Self::Store
                | Self::ReplicaUp
                | Self::MessageExpires
                | Self::QueueExpires
                | Self::Fault(FaultKind::ReplicaDown)
        )
    }
}
