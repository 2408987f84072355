//! Small pictures of a world, each cheap to take however much it holds.

use std::rc::Rc;

use super::{Action, JobNo, JobState, Settlement, Verb, World};
use crate::broker::{Close, Message, Millis, Name, QueueStatus};
use crate::scenario::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Running,
    Crashed,
    Hung,
    /// Its network is cut, and it does not know yet.
    CutOff,
    /// It has no connection and will try again by itself.
    Reconnecting,
    /// The broker closed its channel, and it waits for Restart.
    Closed,
}

/// What publishers and consumers have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClientView {
    pub health: Health,
    /// When it comes back by itself.
    pub back_at: Option<Millis>,
    /// The channel error that took it down.
    pub error: Option<Close>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendState {
    /// Committed, and waiting for a connection or for earlier confirms.
    Unsent,
    /// Sent with confirms off.
    Sent,
    AwaitingConfirm,
    Confirmed,
    Nacked,
    Returned,
    /// Waiting out a backoff.
    WillRetry,
    /// The connection or the process died before an answer came.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublisherView {
    pub client: ClientView,
    pub committed: u64,
    pub unconfirmed: u64,
    /// Rows in its database that are not yet confirmed. 0 without an outbox.
    pub outbox_rows: u64,
    pub replies: u64,
    /// Its latest few jobs, newest first.
    pub recent: Vec<(JobNo, SendState)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeldView {
    pub job: JobNo,
    /// Such as `shop-2`.
    pub job_id: Name,
    pub attempt: u32,
    pub queue: Name,
    pub delivery_tag: u64,
    pub redelivered: bool,
    /// False once acked early, or if it was auto-acked: the broker no longer has it.
    pub needs_ack: bool,
    pub worked: bool,
    /// From when to when it is being worked on.
    pub working: Option<(Millis, Millis)>,
}

impl HeldView {
    pub fn action(&self, verb: Verb, consumer: &Name) -> Action {
        Action {
            job: Some(self.job_id.clone()),
            attempt: Some(self.attempt),
            ..Action::new(verb, consumer.clone())
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConsumerView {
    pub client: ClientView,
    /// Oldest first, up to the limit asked for.
    pub held: Vec<HeldView>,
    pub held_count: u64,
    pub worked_total: u64,
    /// Whether `ack-twice` has a tag to repeat even when nothing is held.
    pub has_settled: bool,
    /// What it held when it last went down (the first few), and whether each was worked.
    pub dropped: Vec<(JobNo, bool)>,
    pub work_fails: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueuedView {
    pub job: JobNo,
    pub priority: Option<u8>,
    pub redelivered: bool,
    pub delivery_count: Option<u64>,
    pub expires_at: Option<Millis>,
    /// It carries `x-death`.
    pub dead_lettered: bool,
    pub held_by: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueueView {
    /// `active_consumer` is the consumer's name.
    pub status: QueueStatus,
    /// Next out first.
    pub ready: Vec<QueuedView>,
    pub unacked: Vec<QueuedView>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobView {
    pub job: JobNo,
    pub job_id: Name,
    /// As published. Later events of its journey carry it with `x-death` and `x-delivery-count`.
    pub message: Rc<Message>,
    pub confirmed: bool,
    /// One for each queue it was routed to, or one with no queue.
    pub fates: Vec<Fate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fate {
    pub queue: Option<Name>,
    pub state: JobState,
    pub work_runs: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cargo {
    Publish,
    Delivery {
        redelivered: bool,
    },
    Settlement(Settlement),
    Confirm,
    Nack,
    Return,
    /// A held message on its way back, because its consumer died or made a mistake.
    Requeue,
    ChannelClose,
}

/// A frame between a client and the broker. Its place follows from the time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flight {
    pub cargo: Cargo,
    pub job: Option<JobNo>,
    /// The cards it passes, sender first. The default exchange has no card. A publish that several queues
    /// will take is one flight for each; one that none will take ends at its exchange, or has one card only.
    pub path: Vec<NodeId>,
    pub sent: Millis,
    pub arrives: Millis,
    /// How many frames it stands for, where traffic is too dense to list.
    pub weight: u64,
}

impl World {
    pub fn publisher(&self, _name: &str) -> Option<PublisherView> {
        todo!()
    }

    pub fn consumer(&self, _name: &str, _limit: usize) -> Option<ConsumerView> {
        todo!()
    }

    /// `None` while the broker does not have the queue.
    pub fn queue(&self, _name: &str, _limit: usize) -> Option<QueueView> {
        todo!()
    }

    /// What is on the wires: evenly spaced samples, at most `limit_per_wire` for each client and direction.
    pub fn flights(&self, _limit_per_wire: usize) -> Vec<Flight> {
        todo!()
    }

    /// How many frames are on the wires.
    pub fn in_flight(&self) -> u64 {
        todo!()
    }
}
