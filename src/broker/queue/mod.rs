//! Queues: what both types share. `classic` and `quorum` hold the rules in which they differ.

mod classic;
mod consumers;
mod declared;
mod entry;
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
pub use settings::{DEFAULT_CONSUMER_TIMEOUT_MS, Settings, UNLIMITED};

use super::channel::{ChannelId, Unacked, Verdict};
use super::collections::{Id, Ordered};
use super::context::{Context, Work};
use super::dead_letter::{Letter, Outbound};
use super::fingerprint::digest;
use super::policy::InForce;
use super::{CopyId, DeadLetter, DeathReason, Delivery, Event, Millis, Name, Removal, Reply, RequeueCause};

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

    fn announce(&mut self, entry: &mut Entry, context: &mut Context) {
        let own_ttl_ms = entry.message.properties.expiration.as_ref().and_then(|ms| ms.parse().ok());
        entry.expires_at =
            context.now.after(self.settings.message_ttl_ms.min(own_ttl_ms.unwrap_or(UNLIMITED)));
        self.totals.enqueued += 1;
        let (copy, queue) = (self.copy_id(entry), self.name.clone());
        context.emit(Event::Enqueued { copy, queue, dead_letter_from: entry.died_in() });
    }

    fn refuse(&self, entry: &Entry, context: &mut Context) {
        context.emit(Event::Refused { copy: self.copy_id(entry), queue: self.name.clone() });
        context.answer(entry.channel, entry.serial(), false);
    }

    fn deliver(&mut self, entry: Entry, consumer: u64, context: &mut Context) {
        let Some(&Consumer { serial, channel, ref tag, no_ack, .. }) = self.consumers.get(consumer) else {
            return;
        };
        self.hand_over(entry, channel, Some((serial, tag.clone())), no_ack, context);
    }

    /// To a consumer, by its serial and tag, or else as the answer to a get.
    fn hand_over(
        &mut self,
        mut entry: Entry,
        id: ChannelId,
        consumer: Option<(u64, Name)>,
        no_ack: bool,
        context: &mut Context,
    ) {
        let redelivered = self.is_redelivery(&entry);
        self.totals.redelivered += u64::from(redelivered);
        let mut message = entry.message.clone();
        if let Some(count @ 1..) = self.delivery_count(&entry) {
            Rc::make_mut(&mut message)
                .headers_mut()
                .insert("x-delivery-count".into(), i64::from(count).into());
        }
        let channel = &mut context.channels[id];
        channel.last_delivery_tag += 1;
        let (conn, delivery_tag) = (channel.conn.clone(), channel.last_delivery_tag);
        let (copy, queue) = (self.copy_id(&entry), self.name.clone());
        context.emit(Event::Delivered {
            copy: copy.clone(),
            queue: queue.clone(),
            conn,
            delivery_tag,
            redelivered,
        });
        let delivery = Delivery { delivery_tag, redelivered, message, queue, copy };
        let reply = match &consumer {
            Some((_, tag)) => Reply::BasicDeliver { consumer_tag: tag.clone(), delivery },
            None => Reply::BasicGetOk { message_count: self.ready.len(), delivery },
        };
        context.send(id, reply);
        if no_ack {
            return self.remove(&entry, Removal::AutoAcked, context);
        }
        let serial = context.serial();
        entry.channel = Some(id);
        self.held.insert(serial, entry);
        let unacked = Unacked { delivery_tag, queue: self.id, serial, consumer, delivered_at: context.now };
        context.await_ack(id, unacked, self.settings.consumer_timeout_ms);
    }

    fn put_back(&mut self, mut entry: Entry, cause: RequeueCause, at_back: bool, context: &mut Context) {
        let holder = entry.channel.expect("a held message has a holder");
        let (copy, queue, conn) =
            (self.copy_id(&entry), self.name.clone(), context.channels[holder].conn.clone());
        context.emit(Event::Requeued { copy, queue, conn, cause, at_back });
        entry.returns = entry.returns.saturating_add(1);
        self.ready.push(entry);
    }

    fn remove(&mut self, entry: &Entry, cause: Removal, context: &mut Context) {
        self.totals.acked += u64::from(matches!(cause, Removal::Acked | Removal::AutoAcked));
        context.emit(Event::Removed { copy: self.copy_id(entry), queue: self.name.clone(), cause });
        self.spare_store(entry, context);
    }

    fn kill(&mut self, entry: Entry, reason: DeathReason, context: &mut Context) {
        if self.settings.dead_letter_exchange.is_none() {
            self.remove(&entry, Removal::Died { reason, dead_letter: DeadLetter::NotConfigured }, context);
        } else if self.settings.at_least_once {
            self.hold_dead_letter(entry, reason, context);
        } else {
            self.spare_store(&entry, context);
            self.send_dead_letter(entry, reason, true, context);
        }
    }

    fn send_dead_letter(&self, entry: Entry, reason: DeathReason, was_enqueued: bool, context: &mut Context) {
        let (queue, settings) = (self.name.clone(), self.settings.clone());
        context.work.push_back(Work::DeadLetter(Letter { entry, reason, queue, settings, was_enqueued }));
    }

    /// Only the head expires: overdue messages behind it wait, and count.
    fn drop_expired(&mut self, context: &mut Context) {
        while self
            .ready
            .head()
            .is_some_and(|head| head.expires_at <= context.now && head.serial() != self.quorum.newcomer)
        {
            self.kill_head(DeathReason::Expired, context);
        }
        self.head_check =
            self.ready.head().map_or(Millis::NEVER, |head| head.expires_at.min(self.head_check));
    }

    fn kill_head(&mut self, reason: DeathReason, context: &mut Context) {
        if let Some(entry) = self.ready.pop() {
            self.kill(entry, reason, context);
        }
    }

    pub fn message_deadline(&self) -> Millis {
        match self.ready.head() {
            Some(_) if self.declared.max_priority > 0 => self.head_check,
            Some(head) if !self.is_stalled() => head.expires_at,
            _ => Millis::NEVER,
        }
    }

    /// `early` expires a head that is not due yet.
    pub fn expire_messages(&mut self, early: bool, context: &mut Context) {
        if early && self.ready.head().is_some_and(|head| head.expires_at != Millis::NEVER) {
            self.kill_head(DeathReason::Expired, context);
        }
        self.head_check = Millis::NEVER;
        self.drop_expired(context);
        self.dispatch(context);
    }

    pub fn expiry_deadline(&self) -> Millis {
        let in_use = !self.consumers.all.is_empty() || self.quorum.gets > 0;
        if self.settings.expires_ms == UNLIMITED || in_use || self.is_stalled() {
            return Millis::NEVER;
        }
        let due = self.last_used.after(self.settings.expires_ms);
        if self.declared.quorum { self.quorum.next_tick(due) } else { due }
    }

    /// A declare, passive too, counts as use of a classic queue but not of a quorum queue.
    pub fn renew_lease(&mut self, context: &mut Context) {
        if !self.declared.quorum {
            self.last_used = context.now;
            context.time_queue(self);
        }
    }
}
