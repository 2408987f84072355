//! Queues: what the types share. `classic`, `quorum` and `stream` hold the rules in which they differ.

mod classic;
mod consumers;
mod declared;
mod delivery;
mod entry;
mod expiry;
mod quorum;
mod ready;
mod retry;
mod returns;
mod storage;
pub mod stream;

use std::rc::Rc;

use classic::Classic;
pub use classic::WRITEBACK_MS;
pub use consumers::Consumer;
use consumers::{Consumers, Standing};
pub use declared::{Declared, check_consumer_arguments};
pub use entry::{Death, Entry, Trail};
use quorum::Quorum;
use ready::Ready;
pub use returns::Counts;
use stream::Stream;

use super::channel::{ChannelId, Unacked, Verdict};
use super::collections::{Id, Ordered};
use super::context::Context;
use super::fingerprint::digest;
use super::policy::InForce;
use super::{CopyId, EffectiveSettings, Millis, Name, QueueType, Removal, Reply, RequeueCause, Unsimulated};
use crate::broker::pack::{Pack, Unpack};

pub type QueueId = Id<Queue>;

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Queue {
    pub id: QueueId,
    pub serial: u64,
    pub name: Name,
    pub declared: Rc<Declared>,
    pub declared_digest: u64,
    pub policy: InForce,
    pub settings: Rc<EffectiveSettings>,
    pub ready: Ready,
    /// Unacked, by the serial of the delivery.
    pub held: Ordered<Entry>,
    /// Waiting for a store, by the serial of the publish. A classic queue has them as ready or held too.
    pub unstored: Ordered<Entry>,
    pub consumers: Consumers,
    pub had_consumers: bool,
    pub totals: Totals,
    pub kind: Kind,
    /// It stands for a queue that is not simulated, and holds nothing.
    pub is_placeholder: bool,
    /// It has left dispatching, expiring or trimming unfinished, and waits to be resumed.
    pub is_paused: bool,
    /// From when `x-expires` counts.
    last_used: Millis,
}

/// The state that only one type of queue has.
#[derive(Clone, Debug, Pack, Unpack)]
pub enum Kind {
    Classic(Classic),
    Quorum(Quorum),
    Stream(Box<Stream>),
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Totals {
    pub enqueued: u64,
    pub acked: u64,
    pub redelivered: u64,
}

impl Queue {
    pub fn new(id: QueueId, declared: Declared, policy: InForce, context: &mut Context) -> Self {
        let queue = Self {
            id,
            serial: context.serial(),
            name: declared.name.clone(),
            declared_digest: digest(&(
                &declared.name,
                declared.durable,
                declared.auto_delete,
                &declared.arguments,
            )),
            settings: Rc::new(EffectiveSettings::new(&declared.arguments, &policy, context.version)),
            policy,
            ready: Ready::new(declared.queue_type, context.version),
            kind: match declared.queue_type {
                QueueType::Classic => Kind::Classic(Classic::default()),
                QueueType::Quorum => Kind::Quorum(Quorum::new(context.now)),
                QueueType::Stream => Kind::Stream(Box::default()),
            },
            declared: Rc::new(declared),
            held: Ordered::default(),
            unstored: Ordered::default(),
            consumers: Consumers::default(),
            had_consumers: false,
            is_placeholder: false,
            is_paused: false,
            totals: Totals::default(),
            last_used: context.now,
        };
        context.time_queue(&queue);
        queue
    }

    pub fn quorum(&self) -> Option<&Quorum> {
        match &self.kind {
            Kind::Classic(_) | Kind::Stream(_) => None,
            Kind::Quorum(quorum) => Some(quorum),
        }
    }

    pub fn is_quorum(&self) -> bool {
        self.quorum().is_some()
    }

    /// For the rules that only a quorum queue reaches.
    pub fn quorum_mut(&mut self) -> &mut Quorum {
        match &mut self.kind {
            Kind::Classic(_) | Kind::Stream(_) => {
                unreachable!("a quorum queue's rule was applied to another type")
            }
            Kind::Quorum(quorum) => quorum,
        }
    }

    pub fn copy_id(&self, entry: &Entry) -> CopyId {
        entry.copy_id(&self.name)
    }

    pub fn is_redelivery(&self, entry: &Entry) -> bool {
        match &self.kind {
            Kind::Stream(_) => false,
            Kind::Classic(classic) => entry.returns > 0 || entry.serial() <= classic.crashed_at_serial,
            Kind::Quorum(_) => entry.returns > 0 || entry.failures() > 0,
        }
    }

    /// As `queue.declare-ok` tells it. A quorum queue leaves out its standbys (`quorum-consumers-2`).
    pub fn consumer_count(&self) -> u64 {
        let counted = self.consumers.all.iter().filter(|consumer| match consumer.standing {
            Standing::TimedOut => consumer.held > 0 || !self.settings.single_active_consumer,
            standing => standing != Standing::Standby,
        });
        counted.count() as u64 + self.quorum().map_or(0, |quorum| quorum.gets)
    }

    /// The messages and consumers that `queue.declare-ok` tells of. A stream never tells of a consumer.
    pub fn told_counts(&self, now: Millis) -> (u64, u64) {
        self.stream().map_or((self.ready.len(), self.consumer_count()), |stream| (stream.told_count(now), 0))
    }

    pub fn should_auto_delete(&self) -> bool {
        self.declared.auto_delete && self.had_consumers && self.consumers.all.is_empty()
    }

    /// A quorum queue or a stream ignores the `exclusive` flag.
    pub fn admits_consumer(&self, exclusive: bool) -> bool {
        match self.kind {
            Kind::Quorum(_) | Kind::Stream(_) => true,
            Kind::Classic(_) if self.settings.single_active_consumer => !exclusive,
            Kind::Classic(_) => {
                self.consumers.active.is_none() && (!exclusive || self.consumers.all.is_empty())
            }
        }
    }

    /// Takes or refuses a copy, whose `place` is the serial of its publish.
    pub fn offer(&mut self, entry: Entry, context: &mut Context) {
        match self.kind {
            _ if self.is_placeholder => context.let_go(&entry, &self.name, Unsimulated::Queue),
            Kind::Classic(_) => self.offer_classic(entry, context),
            Kind::Quorum(_) => self.offer_quorum(entry, context),
            Kind::Stream(_) => self.offer_stream(entry, context),
        }
    }

    /// Gives the serial by which the consumer is known.
    pub fn subscribe(&mut self, consumer: Consumer, exclusive: bool, context: &mut Context) -> u64 {
        self.had_consumers = true;
        let serial = match self.kind {
            Kind::Classic(_) => self.subscribe_classic(consumer, exclusive),
            Kind::Quorum(_) => self.subscribe_quorum(consumer),
            Kind::Stream(_) => unreachable!("a stream's consumer begins by reading"),
        };
        self.dispatch(context);
        serial
    }

    pub fn get(&mut self, channel: ChannelId, no_ack: bool, context: &mut Context) {
        self.last_used = context.now;
        if let Some(entry) = if self.is_stalled() { None } else { self.ready.pop() } {
            // A quorum queue counts before it looks at its next head, unless it settles the get itself.
            match &mut self.kind {
                Kind::Quorum(quorum) if !no_ack => quorum.gets += 1,
                _ => self.drop_expired(context),
            }
            self.hand_over(entry, channel, None, no_ack, context);
        } else {
            context.send(channel, Reply::BasicGetEmpty);
        }
        match self.kind {
            Kind::Classic(_) | Kind::Stream(_) => context.time_queue(self),
            Kind::Quorum(_) => self.dispatch_quorum(context),
        }
    }

    /// `group` is one consumer's deliveries, or one get, oldest first.
    pub fn settle(&mut self, channel: ChannelId, group: &[Unacked], verdict: Verdict, context: &mut Context) {
        match self.kind {
            Kind::Classic(_) => self.settle_classic(channel, group, verdict, context),
            Kind::Quorum(_) => self.settle_quorum(group, verdict, context),
            Kind::Stream(_) => self.settle_stream(channel, group, verdict, context),
        }
    }

    /// Takes back what lost channels held. Their consumers have been retired.
    pub fn take_back(&mut self, unacked: &mut [Unacked], cause: RequeueCause, context: &mut Context) {
        match self.kind {
            Kind::Classic(_) => self.requeue_classic(unacked, cause, context),
            Kind::Quorum(_) => self.take_back_quorum(unacked, cause, context),
            Kind::Stream(_) => self.take_back_stream(unacked, cause, context),
        }
        self.carry_on(context);
    }

    /// After consumers have been retired.
    pub fn carry_on(&mut self, context: &mut Context) {
        self.last_used = context.now;
        self.catch_up(context);
    }

    /// Does whatever trimming, expiring and dispatching is due.
    pub fn catch_up(&mut self, context: &mut Context) {
        self.is_paused = false;
        if let Kind::Classic(_) = self.kind {
            self.tidy_classic(context);
        }
        self.dispatch(context);
    }

    pub fn dispatch(&mut self, context: &mut Context) {
        match self.kind {
            Kind::Classic(_) => self.dispatch_classic(context),
            Kind::Stream(_) => self.dispatch_stream(context),
            Kind::Quorum(_) => self.dispatch_quorum(context),
        }
    }

    pub fn set_policy(&mut self, policy: InForce, context: &mut Context) {
        let settings = EffectiveSettings::new(&self.declared.arguments, &policy, context.version);
        self.policy = policy;
        self.last_used = context.now;
        match self.kind {
            Kind::Classic(_) => self.reconfigure_classic(settings, context),
            Kind::Quorum(_) => self.reconfigure_quorum(settings, context),
            Kind::Stream(_) => self.reconfigure_stream(settings, context),
        }
        self.dispatch(context);
    }

    /// The broker has become another version.
    pub fn adopt_version(&mut self, context: &mut Context) {
        if self.is_quorum() {
            self.rank_again(context.version);
        }
        let settings = EffectiveSettings::new(&self.declared.arguments, &self.policy, context.version);
        self.settings = Rc::new(EffectiveSettings { retention: self.settings.retention, ..settings });
        self.dispatch(context);
    }

    pub fn purge(&mut self, context: &mut Context) -> u64 {
        let purged = self.ready.take_all();
        let mut count = purged.len();
        self.remove_all(purged, Removal::Purged, context);
        if let Kind::Quorum(quorum) = &mut self.kind {
            let letters =
                context.version.purges_dead_letters().then(|| std::mem::take(&mut quorum.outbound).letters);
            for aside in [quorum.delayed.take_all(), letters.unwrap_or_default()] {
                count += aside.len();
                self.remove_all(aside, Removal::Purged, context);
            }
        }
        self.dispatch(context);
        count
    }

    /// Ends everything in a queue that is being deleted. Gives the channels that held its messages.
    pub fn close(&mut self, cause: Removal, context: &mut Context) -> Vec<ChannelId> {
        context.cancel_subscriptions(self.id, std::mem::take(&mut self.consumers).all);
        let held = std::mem::take(&mut self.held);
        held.values().for_each(|entry| self.remove(entry, cause, context));
        let ready = self.ready.take_all();
        self.remove_all(ready, cause, context);
        if let Kind::Quorum(quorum) = &mut self.kind {
            let letters = std::mem::take(&mut quorum.outbound).letters;
            let delayed = quorum.delayed.take_all();
            for entry in letters.values().chain(self.unstored.clone().values()) {
                self.remove(entry, cause, context);
            }
            self.remove_all(delayed, cause, context);
        }
        if self.is_stream() {
            self.close_stream(cause, context);
        }
        context.set_queue_deadline(self.id, Millis::NEVER);
        let mut holders: Vec<_> = held.values().filter_map(|entry| entry.channel).collect();
        holders.dedup();
        holders
    }
}
