//! The AMQP 0-9-1 state machine, as RabbitMQ 4.2 or 4.3 behaves. It has no clock and does no I/O.
//!
//! [`Broker::apply`] takes one [`Operation`] and appends to an [`Outbox`] every frame and event that
//! follows from it. Reads are named `query_*`. Cloning a broker is cheap, whatever it holds.

mod channel;
mod collections;
mod connection;
mod context;
mod dead_letter;
mod delayed;
mod effort;
mod event;
mod fingerprint;
mod frame;
mod inventory;
pub mod json;
mod limits;
mod message;
mod name;
mod operation;
pub mod pack;
mod payload;
pub mod phash2;
mod placeholders;
mod policy;
mod query;
mod queue;
mod refusal;
mod restart;
mod routing;
mod server_names;
mod settings;
mod timers;
mod typed;
mod value;
mod version;

use std::rc::Rc;

pub use channel::{DIRECT_REPLY_TO, window_cost};
use collections::Named;
pub use collections::Ordered;
pub use connection::CHANNEL_MAX;
use connection::Connection;
use context::{Context, Work};
use delayed::Delayed;
pub use delayed::{DELAY_HEADER, DELAY_PLUGIN_ARCHIVED, DELAYED_TYPE, Delay, LONGEST_DELAY_MS, Waiting};
pub use effort::BYTES_PER_EFFORT;
pub use event::{DeadLetter, DeathReason, DelayEnd, Event, Removal, RequeueCause, Unsimulated};
pub use frame::{Close, Delivery, Frame, Reply};
pub use inventory::{ConnectionStatus, Consuming, Holding, Topology};
pub use message::{
    CopyId, Label, MAX_BODY_BYTES, MAX_NAME_BYTES, Message, Millis, Properties, RETRY_COUNT_HEADER,
};
pub use name::Name;
pub use operation::{Bind, Consume, ExchangeDeclare, Malformed, Method, Operation, QueueDeclare, Timer};
use pack::{Pack, Unpack};
pub use payload::Payload;
use policy::Policies;
pub use policy::{APPLY_TO, check_pattern, check_policy, pattern_size};
pub use query::{Hashing, Hop, QueueStatus, QueuedMessage, Route, Via};
pub use queue::Counts;
use queue::Queue;
pub use queue::stream::{Reader, RetentionLimit, STREAM_OFFSET, Start, StreamEvent, StreamStatus};
pub use refusal::Code;
use restart::Stop;
use routing::Exchanges;
pub use routing::{BUILT_IN_EXCHANGES, HASH_HEADER, HASH_PROPERTY, HashKey, Hashed, Ring, Share, is_weight};
pub use server_names::SERVER_NAMED;
pub use settings::{
    Argument, DEFAULT_CONSUMER_TIMEOUT_MS, DEFAULT_DELIVERY_LIMIT, DEFAULT_SEGMENT_BYTES, DeadLetterStrategy,
    DelayedRetry, EffectiveSettings, ExchangeKind, Overflow, QueueType, Retention, RetryType, Setting,
    interval_ms, simulates_argument, simulates_policy_key,
};
pub use typed::{Typed, bytes_of_text, text_of_bytes};
pub use value::{FieldValue, Float, Table};
pub use version::{TRANSIENT_SHARED_QUEUES, Version};

/// What operations produce. The caller drains it and may reuse it.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Outbox {
    pub frames: Vec<Frame>,
    pub events: Vec<Event>,
    /// The copies whose headers the latest operation rewrote, each with the memory that it now takes alone.
    pub rewritten: Vec<(CopyId, u64)>,
    /// A message that `reject-publish-dlx` refuses is in no queue, so no event counts it. The latest operation
    /// lists it here with 1 as it sets out for the dead-letter exchange, and with -1 as it is routed there.
    pub bounced: Vec<(CopyId, i32)>,
}

/// What a broker that serves real clients knows of where it runs.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Site {
    pub vhost: Name,
    /// Whom every connection logs in as.
    pub user: Name,
    /// The date of the broker's time 0, in milliseconds since 1970.
    pub epoch_ms: u64,
}

impl Default for Site {
    fn default() -> Self {
        Self { vhost: "/".into(), user: "guest".into(), epoch_ms: 0 }
    }
}

/// When a message that needs storing is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pack, Unpack)]
pub enum Storage {
    /// Within the operation that brought it, as a recording of a quiet broker shows.
    #[default]
    Immediate,
    /// At a later [`Operation::Store`], announced by [`Event::StoreWanted`]. Its confirm waits, a quorum
    /// queue does not deliver it yet, and a crash in between loses it.
    Deferred,
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Broker {
    queues: Named<Queue>,
    exchanges: Rc<Exchanges>,
    connections: Rc<Named<Connection>>,
    policies: Policies,
    delayed: Rc<Delayed>,
    context: Context,
}

impl Broker {
    pub fn new(storage: Storage) -> Self {
        Self { context: Context { storage, ..Context::default() }, ..Self::default() }
    }

    /// Without this it is [`Version::V4_2`].
    pub fn running(mut self, version: Version) -> Self {
        self.context.version = version;
        self
    }

    pub fn query_version(&self) -> Version {
        self.context.version
    }

    pub fn at(mut self, site: Site) -> Self {
        self.context.site = Rc::new(site);
        self
    }

    /// A protocol mistake is answered with frames. `Err` is for what no client could have sent, such as
    /// a method on a connection that is not open, and changes nothing.
    ///
    /// A channel that the broker closes is gone at once. What its client had already sent on it is the
    /// caller's to discard: a method on a channel that is not open closes the connection.
    pub fn apply(&mut self, operation: Operation, outbox: &mut Outbox) -> Result<(), Malformed> {
        std::mem::swap(outbox, &mut self.context.outbox);
        self.context.outbox.rewritten.clear();
        self.context.outbox.bounced.clear();
        self.context.effort += 1;
        self.context.operation = self.context.operation.wrapping_add(1);
        let result = self.perform(operation);
        self.finish_work();
        self.context.report_emptied();
        std::mem::swap(outbox, &mut self.context.outbox);
        result
    }

    fn perform(&mut self, operation: Operation) -> Result<(), Malformed> {
        match operation {
            Operation::Channel { conn, ch, method } => self.receive(&conn, ch, method)?,
            Operation::ConnectionOpen { conn } => self.open_connection(conn)?,
            Operation::ConnectionClose { conn } => {
                self.close_connection(self.connection_id(&conn)?, Some(Reply::ConnectionCloseOk));
            }
            Operation::ConnectionDrop { conn } => self.close_connection(self.connection_id(&conn)?, None),
            Operation::Window { conn, bytes } => self.open_window(self.connection_id(&conn)?, bytes),
            Operation::ClockAdvance { ms } => self.advance_clock(ms),
            Operation::Fire(timer) => self.fire(&timer),
            Operation::VersionSet(version) => self.set_version(version),
            Operation::Restart => self.restart(Stop::Clean),
            Operation::Crash => self.restart(Stop::Killed),
            Operation::PowerCut => self.restart(Stop::PowerCut),
            Operation::PlaceholdersSet { exchanges, queues } => self.set_placeholders(&exchanges, &queues),
            Operation::ServerName { queue } => self.give_server_name(&queue),
            Operation::QueueAbandon { queue } => self.abandon_queue(&queue),
            Operation::Store { queue } => self.with_queue(&queue, Queue::store_oldest),
            Operation::ReplicaDown { queue } => self.with_queue(&queue, Queue::lose_replica),
            Operation::ReplicaUp { queue } => self.with_queue(&queue, Queue::regain_replica),
            Operation::PolicySet { name, pattern, apply_to, priority, definition } => {
                self.check_policy_of_version(&definition)?;
                self.policies.ordinary.set(name.clone(), &pattern, &apply_to, priority, definition)?;
                self.apply_policies(&name);
            }
            Operation::OperatorPolicySet { name, pattern, apply_to, priority, definition } => {
                self.check_policy_of_version(&definition)?;
                self.policies.operator.set(name.clone(), &pattern, &apply_to, priority, definition)?;
                self.apply_policies(&name);
            }
            Operation::PolicyClear { name } => {
                self.policies.ordinary.clear(&name);
                self.policies.operator.clear(&name);
                self.apply_policies(&name);
            }
        }
        Ok(())
    }

    fn check_policy_of_version(&self, definition: &Table) -> Result<(), Malformed> {
        self.context
            .version
            .check_policy(definition)
            .map_err(|cause| Malformed { field: "definition", cause })
    }

    fn with_queue(&mut self, name: &str, act: fn(&mut Queue, &mut Context)) {
        if let Some(id) = self.queues.id(name) {
            act(&mut self.queues[id], &mut self.context);
        }
    }

    /// Does what one part has asked of another, in order, until all is quiet or it must pause.
    fn finish_work(&mut self) {
        while !self.context.must_pause()
            && let Some(work) = self.context.work.pop_front()
        {
            match work {
                Work::DeadLetter(letter) => self.dead_letter(letter),
                Work::Forward(id) => self.forward_dead_letters(id, false),
                Work::Store(id) => {
                    if let Some(queue) = self.queues.get_mut(id) {
                        queue.store_oldest(&mut self.context);
                    }
                }
                Work::AutoAck(ack) => self.auto_ack(ack),
                Work::Resume(id) => {
                    if let Some(queue) = self.queues.get_mut(id) {
                        queue.catch_up(&mut self.context);
                    }
                }
                Work::FailCommit(channel) => self.fail_commit(channel),
            }
        }
    }
}
