//! Small pictures of a world, each cheap to take however much it holds.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Flight, InstanceView, StreamView, Symptom, flights, symptoms};

use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Close, Counts, Message, Millis, Name, QueueStatus, QueuedMessage, Reader};
use crate::sim::clients::client::Client;
use crate::sim::clients::consumer::Stage;
use crate::sim::clients::offsets::offset_of;
use crate::sim::ledger::job::Job;
use crate::sim::net::line::Line;
use crate::sim::{Action, Count, JobNo, JobState, Moved, Receipt, Verb, World};

/// A fleet shows about as many frames as this many full wires do.
const FLEET_WIRES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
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
    /// The queue that cancelled it, if that is what took it down.
    pub cancelled_by: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum SendState {
    /// Committed, and waiting for a connection or for earlier confirms.
    Unsent,
    /// Sent with confirms off.
    Sent,
    AwaitingConfirm,
    Confirmed,
    Nacked,
    Returned,
    /// The broker closed the channel over it, as for an exchange that does not exist.
    ChannelClosed,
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
    /// Which instance of the card holds it, from 1.
    pub instance: u32,
    pub job: JobNo,
    /// Such as `shop-2`.
    pub job_id: Name,
    pub attempt: u32,
    pub queue: Name,
    pub delivery_tag: u64,
    pub redelivered: bool,
    /// For a delivery from a stream.
    pub offset: Option<u64>,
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
    /// Its last few deliveries, newest first.
    pub received: Vec<Receipt>,
    /// By number, for a card that has several.
    pub instances: Vec<InstanceView>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueuedView {
    pub job: JobNo,
    pub priority: Option<u8>,
    pub redelivered: bool,
    /// For a quorum queue.
    pub counts: Option<Counts>,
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
    /// When the next retry delay ends.
    pub next_retry_at: Option<Millis>,
    pub stream: Option<StreamView>,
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
    /// The queue that it was routed to.
    pub queue: Option<Name>,
    /// A stream has one for each reader.
    pub reader: Option<Rc<Reader>>,
    pub moved: Option<Moved>,
    pub state: JobState,
    pub work_runs: u32,
}

impl From<&Line> for ClientView {
    fn from(line: &Line) -> Self {
        Self {
            health: line.health,
            back_at: line.back.map(|due| due.at),
            error: line.error.clone(),
            cancelled_by: line.cancelled_by.clone(),
        }
    }
}

impl From<&Job> for JobView {
    fn from(job: &Job) -> Self {
        let fates = job.counted_legs().map(|leg| Fate {
            reader: leg.reader.clone(),
            queue: leg.queue.clone(),
            moved: leg.moved.clone(),
            state: leg.state,
            work_runs: leg.work_runs,
        });
        Self {
            job: job.no(),
            job_id: job.id.clone(),
            message: job.message.clone(),
            confirmed: job.confirmed,
            fates: fates.collect(),
        }
    }
}

impl World {
    pub fn symptoms(&self) -> Vec<Symptom> {
        let mut symptoms = symptoms::of(self.clients(), self.job_table());
        symptoms.extend(self.overtaken_readers());
        symptoms
    }

    /// How many frames are on the wires.
    pub fn in_flight(&self) -> u64 {
        let of_programs = self.host().programs.present().map(flights::count_of_program);
        self.clients().iter().map(|client| flights::count(&client.line)).chain(of_programs).sum()
    }

    /// What is on the wires: evenly spaced samples, at most `limit_per_wire` for each client and direction.
    pub fn flights(&self, limit_per_wire: usize) -> Vec<Flight> {
        let mut all = Vec::new();
        // A fleet's instances share its wires on the board, and so they share the limit.
        let mut listed = BTreeMap::<_, usize>::new();
        for client in self.clients().iter().filter(|client| flights::count(&client.line) > 0) {
            let (so_far, before) = (listed.entry(&client.line.origin.card).or_default(), all.len());
            if *so_far < limit_per_wire.saturating_mul(FLEET_WIRES) {
                flights::list(self.host(), client, limit_per_wire, &mut all);
                *so_far += all.len() - before;
            }
        }
        for runner in self.host().programs.present() {
            flights::list_of_program(self.host(), runner, limit_per_wire, &mut all);
        }
        all
    }

    pub fn publisher(&self, name: &str) -> Option<PublisherView> {
        let client = self.clients().named(name)?;
        let publisher = client.as_publisher()?;
        let rows = publisher.unsent.len() + publisher.retries.len() + publisher.unconfirmed.len();
        Some(PublisherView {
            client: (&client.line).into(),
            committed: client.line.commits,
            unconfirmed: publisher.unconfirmed.len() as u64,
            outbox_rows: if publisher.settings().outbox { rows as u64 } else { 0 },
            replies: publisher.replies,
            recent: publisher.recent.iter().rev().copied().collect(),
        })
    }

    /// A card with all its instances, or one instance, such as `worker#3`.
    pub fn consumer(&self, name: &str, limit: usize) -> Option<ConsumerView> {
        match self.clients().members_ever(name) {
            [id] => self.lone_consumer(&self.clients()[*id], limit),
            _ => self.fleet(name, limit),
        }
    }

    pub(super) fn lone_consumer(&self, client: &Client, limit: usize) -> Option<ConsumerView> {
        let consumer = client.as_consumer()?;
        let task =
            consumer.task.filter(|task| task.stage == Stage::Work && client.line.health != Health::Hung);
        let held = consumer.held().take(limit).enumerate().map(|(index, held)| HeldView {
            instance: client.line.origin.instance,
            job: held.job(),
            job_id: self.job_table().get(held.job()).id.clone(),
            attempt: held.attempt,
            queue: held.delivery.queue.clone(),
            delivery_tag: held.delivery.delivery_tag,
            redelivered: held.delivery.redelivered,
            offset: offset_of(&held.delivery),
            needs_ack: held.needs_ack,
            worked: held.worked,
            working: task.filter(|_| index == consumer.kept.len()).map(|task| (task.began, task.due.at)),
        });
        Some(ConsumerView {
            client: (&client.line).into(),
            held: held.collect(),
            held_count: (consumer.kept.len() + consumer.inbox.len()) as u64,
            worked_total: consumer.worked_total,
            has_settled: consumer.last_settled.is_some(),
            dropped: consumer.dropped.iter().map(|(job, worked, _)| (*job, *worked)).collect(),
            work_fails: consumer.failing.next || self.now() < consumer.failing.until,
            received: consumer.received.newest_first().cloned().collect(),
            instances: Vec::new(),
        })
    }

    /// `None` while the broker does not have the queue.
    pub fn queue(&self, name: &str, limit: usize) -> Option<QueueView> {
        let mut status = self.broker().query_queue(name)?;
        status.active_consumer =
            status.active_consumer.map(|conn| self.host().client_name(&conn, self.clients()));
        let view = |queued: QueuedMessage| {
            let properties = &queued.message.properties;
            QueuedView {
                job: queued.copy.label.into(),
                priority: properties.priority,
                redelivered: queued.redelivered,
                counts: queued.counts,
                expires_at: queued.expires_at,
                dead_lettered: properties
                    .headers
                    .as_ref()
                    .is_some_and(|headers| headers.contains_key("x-death")),
                held_by: queued.held_by.map(|conn| self.host().client_name(&conn, self.clients())),
            }
        };
        let views = |messages: Vec<QueuedMessage>| messages.into_iter().map(view).collect();
        Some(QueueView {
            stream: self.stream(name, limit),
            status,
            ready: views(self.broker().query_ready(name, limit)),
            unacked: views(self.broker().query_unacked(name, limit)),
            next_retry_at: self.broker().query_delayed(name, 1).first().and_then(|queued| queued.retry_at),
        })
    }

    /// The latest jobs behind a count, newest first. The last 500 finished jobs of each kind are kept.
    pub fn jobs(&self, count: Count, limit: usize) -> Vec<JobView> {
        let counted = |job: &&Job| job.is_counted_in(count);
        let wanted = limit.min(self.ledger().get(count).try_into().unwrap_or(limit));
        let live = self.job_table().live.values().rev().filter(counted).take(wanted);
        let mut jobs: Vec<_> = live.chain(self.job_table().finished.iter().filter(counted)).collect();
        jobs.sort_unstable_by_key(|job| Reverse(job.no()));
        jobs.dedup_by_key(|job| job.no());
        jobs.into_iter().take(limit).map(JobView::from).collect()
    }

    /// Whether a copy of the job exists.
    pub fn is_live(&self, no: JobNo) -> bool {
        self.job_table().live.get(no.0).is_some()
    }

    /// `None` for a job that is not yet committed, or finished long ago.
    pub fn job(&self, no: JobNo) -> Option<JobView> {
        let job = self
            .job_table()
            .live
            .get(no.0)
            .or_else(|| self.job_table().finished.iter().find(|job| job.no() == no))?;
        Some(job.into())
    }
}
