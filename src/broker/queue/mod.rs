//! Queues: what both types share. `classic` and `quorum` hold the rules in which they differ.

mod classic;
mod consumers;
mod declared;
mod entry;
mod expiry;
mod passage;
mod quorum;
mod ready;
mod settings;
mod storage;

use std::rc::Rc;

pub use consumers::Consumer;
use consumers::{Consumers, Standing};
pub use declared::{
    DEAD_LETTER_STRATEGIES, Declared, OVERFLOW_MODES, check_consumer_arguments, check_duration,
};
pub use entry::{Death, Entry, Trail};
use quorum::QuorumState;
use ready::Ready;
pub use settings::{DEFAULT_CONSUMER_TIMEOUT_MS, DEFAULT_DELIVERY_LIMIT, Settings, UNLIMITED};

use super::channel::{ChannelId, Unacked, Verdict};
use super::collections::{Id, Ordered};
use super::context::Context;
use super::dead_letter::Outbound;
use super::fingerprint::digest;
use super::policy::InForce;
use super::{CopyId, Millis, Name, Removal, Reply, RequeueCause};

pub type QueueId = Id<Queue>;

#[derive(Clone, Debug)]
pub struct Queue {
    pub id: QueueId,
    pub serial: u64,
    pub name: Name,
    pub declared: Rc<Declared>,
    pub declared_digest: u64,
    pub settings: Rc<Settings>,
    pub ready: Ready,
    /// Unacked, by the serial of the delivery.
    pub held: Ordered<Entry>,
    /// Waiting for a store, by the serial of the publish. A classic queue has them as ready or held too.
    pub unstored: Ordered<Entry>,
    pub outbound: Outbound,
    pub consumers: Consumers,
    pub had_consumers: bool,
    pub totals: Totals,
    pub quorum: QuorumState,
    /// From when `x-expires` counts.
    last_used: Millis,
    /// When a classic priority queue next looks at its head.
    head_check: Millis,
    /// After a crash, a classic queue cannot know which messages up to this serial it had delivered.
    crashed_at_serial: u64,
}

#[derive(Clone, Debug, Default)]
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
            settings: Rc::new(Settings::new(&declared, policy)),
            ready: Ready::new(declared.quorum),
            declared: Rc::new(declared),
            held: Ordered::default(),
            unstored: Ordered::default(),
            outbound: Outbound::default(),
            consumers: Consumers::default(),
            had_consumers: false,
            totals: Totals::default(),
            quorum: QuorumState::new(context.now),
            last_used: context.now,
            head_check: Millis::NEVER,
            crashed_at_serial: 0,
        };
        context.time_queue(&queue);
        queue
    }

    pub fn copy_id(&self, entry: &Entry) -> CopyId {
        entry.copy_id(&self.name)
    }

    pub fn is_redelivery(&self, entry: &Entry) -> bool {
        self.delivery_count(entry).unwrap_or(entry.returns) > 0 || entry.serial() <= self.crashed_at_serial
    }

    /// What a quorum queue puts in `x-delivery-count`.
    pub fn delivery_count(&self, entry: &Entry) -> Option<u32> {
        let inherited = || entry.trail.as_ref().map_or(0, |trail| trail.failures);
        self.declared.quorum.then(|| if entry.returns > 0 { entry.returns } else { inherited() })
    }

    /// As `queue.declare-ok` tells it. A quorum queue leaves out its standbys (`quorum-consumers-2`).
    pub fn consumer_count(&self) -> u64 {
        let counted = self.consumers.all.iter().filter(|consumer| consumer.standing != Standing::Standby);
        counted.count() as u64 + self.quorum.gets
    }

    pub fn should_auto_delete(&self) -> bool {
        self.declared.auto_delete && self.had_consumers && self.consumers.all.is_empty()
    }

    /// A quorum queue ignores the `exclusive` flag.
    pub fn admits_consumer(&self, exclusive: bool) -> bool {
        match (self.declared.quorum, self.declared.single_active) {
            (true, _) => true,
            (false, true) => !exclusive,
            (false, false) => {
                self.consumers.active.is_none() && (!exclusive || self.consumers.all.is_empty())
            }
        }
    }

    /// Takes or refuses a copy, whose `place` is the serial of its publish.
    pub fn offer(&mut self, entry: Entry, context: &mut Context) {
        if self.declared.quorum {
            self.offer_quorum(entry, context)
        } else {
            self.offer_classic(entry, context)
        }
    }

    /// Gives the serial by which the consumer is known.
    pub fn subscribe(&mut self, consumer: Consumer, exclusive: bool, context: &mut Context) -> u64 {
        self.had_consumers = true;
        let serial = match self.declared.quorum {
            true => self.subscribe_quorum(consumer),
            false => self.subscribe_classic(consumer, exclusive),
        };
        self.dispatch(context);
        serial
    }

    pub fn get(&mut self, channel: ChannelId, no_ack: bool, context: &mut Context) {
        self.last_used = context.now;
        if let Some(entry) = if self.is_stalled() { None } else { self.ready.pop() } {
            // A quorum queue counts before it looks at its next head, unless it settles the get itself.
            if self.declared.quorum && !no_ack {
                self.quorum.gets += 1;
            } else {
                self.drop_expired(context);
            }
            self.hand_over(entry, channel, None, no_ack, context);
        } else {
            context.send(channel, Reply::BasicGetEmpty);
        }
        if self.declared.quorum { self.dispatch(context) } else { context.time_queue(self) }
    }

    /// `group` is one consumer's deliveries, or one get, oldest first.
    pub fn settle(&mut self, channel: ChannelId, group: &[Unacked], verdict: Verdict, context: &mut Context) {
        match self.declared.quorum {
            true => self.settle_quorum(group, verdict, context),
            false => self.settle_classic(channel, group, verdict, context),
        }
    }

    /// Takes back what lost channels held. Their consumers have been retired.
    pub fn take_back(&mut self, unacked: &mut [Unacked], cause: RequeueCause, context: &mut Context) {
        if self.declared.quorum {
            self.take_back_quorum(unacked, cause, context);
        } else {
            self.requeue_classic(unacked, cause, context);
        }
        self.carry_on(context);
    }

    /// After consumers have been retired.
    pub fn carry_on(&mut self, context: &mut Context) {
        self.last_used = context.now;
        if !self.declared.quorum {
            self.tidy_classic(context);
        }
        self.dispatch(context);
    }

    pub fn dispatch(&mut self, context: &mut Context) {
        if self.declared.quorum { self.dispatch_quorum(context) } else { self.dispatch_classic(context) }
    }

    pub fn set_policy(&mut self, policy: InForce, context: &mut Context) {
        let settings = Settings::new(&self.declared, policy);
        self.last_used = context.now;
        match self.declared.quorum {
            true => self.reconfigure_quorum(settings, context),
            false => self.reconfigure_classic(settings, context),
        }
        self.dispatch(context);
    }

    pub fn purge(&mut self, context: &mut Context) -> u64 {
        let purged = self.ready.take_all();
        purged.values().for_each(|entry| self.remove(entry, Removal::Purged, context));
        self.dispatch(context);
        purged.len()
    }

    /// Ends everything in a queue that is being deleted. Gives the channels that held its messages.
    pub fn close(&mut self, cause: Removal, context: &mut Context) -> Vec<ChannelId> {
        let mut consumers = std::mem::take(&mut self.consumers).all;
        while let Some(consumer) = consumers.pop() {
            context.cancel_subscriptions(consumer.channel, self.id);
        }
        let held = std::mem::take(&mut self.held);
        let mut parts = vec![self.ready.take_all(), std::mem::take(&mut self.outbound).letters];
        if self.declared.quorum {
            parts.push(self.unstored.clone());
        }
        for entry in held.values().chain(parts.iter().flat_map(Ordered::values)) {
            self.remove(entry, cause, context);
        }
        context.set_queue_deadline(self.id, Millis::NEVER);
        let mut holders: Vec<_> = held.values().filter_map(|entry| entry.channel).collect();
        holders.dedup();
        holders
    }
}
