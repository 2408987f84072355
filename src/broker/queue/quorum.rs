//! The rules of a quorum queue.

use std::cmp::Reverse;
use std::rc::Rc;

use super::consumers::Standing;
use super::entry::place;
use super::ready::{NORMAL, RETURNED, Ready, quorum_band};
use super::retry::Delayed;
use super::{Consumer, Entry, Queue};
use crate::broker::channel::{ChannelId, Unacked, Verdict};
use crate::broker::context::{AutoAck, Context, Work};
use crate::broker::dead_letter::Outbound;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{
    DeadLetter, DeathReason, EffectiveSettings, Millis, Overflow, QueueType, Removal, RequeueCause, Version,
};

pub const REPLICAS: u8 = 3;

/// What a quorum queue makes of a prefetch of zero.
const LARGEST_PREFETCH: u32 = 2000;
const TICK_MS: u64 = 5000;

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Quorum {
    pub replicas_up: u8,
    /// Unsettled gets. Each counts as a consumer.
    pub gets: u64,
    /// Channels that had published by this serial are refused, until the queue drains to 80% of its limit.
    pub refusing_through: Option<u64>,
    pub was_drained: bool,
    /// The message being admitted, which is offered to consumers even with a TTL of zero.
    pub newcomer: Option<u64>,
    pub outbound: Outbound,
    pub delayed: Delayed,
    pub started_at: Millis,
}

impl Quorum {
    pub fn new(started_at: Millis) -> Self {
        Self {
            replicas_up: REPLICAS,
            gets: 0,
            refusing_through: None,
            was_drained: true,
            newcomer: None,
            outbound: Outbound::default(),
            delayed: Delayed::default(),
            started_at,
        }
    }

    /// The queue sees that it has expired only on its five-second tick.
    pub fn next_tick(&self, after: Millis) -> Millis {
        after.next_tick(self.started_at, TICK_MS)
    }
}

impl Queue {
    pub(super) fn offer_quorum(&mut self, mut entry: Entry, context: &mut Context) {
        // An at-most-once dead letter has no publisher to refuse.
        if entry.channel.is_some_and(|channel| self.refuses_channel(channel, context)) {
            return self.refuse(&entry, context);
        }
        self.announce(&mut entry, context);
        self.await_store(entry, context);
    }

    fn refuses_channel(&mut self, id: ChannelId, context: &mut Context) -> bool {
        let enqueuing = &context.channels[id].enqueuing;
        let since = match enqueuing.binary_search_by_key(&self.serial, |(queue, _)| *queue) {
            Ok(at) => enqueuing[at].1,
            Err(at) => {
                let since = context.serial();
                context.channels[id].enqueuing.insert(at, (self.serial, since));
                if self.is_full_quorum() {
                    self.quorum_mut().refusing_through = Some(since);
                }
                since
            }
        };
        self.quorum_mut().refusing_through.is_some_and(|through| since <= through)
    }

    /// It refuses only once it is over the limit (`quorum-reject-publish-overshoots`).
    pub(super) fn is_full_quorum(&self) -> bool {
        self.settings.overflow == Overflow::RejectPublish && self.settings.is_exceeded_by(self.load())
    }

    fn load(&self) -> (u64, u64) {
        let (aside, bytes) = self.quorum().map_or((0, 0), |Quorum { outbound, delayed, .. }| {
            (outbound.letters.len() + delayed.len(), outbound.bytes + delayed.bytes())
        });
        (self.ready.len() + aside, self.ready.bytes() + bytes)
    }

    /// Sorts the ready messages by another version's priorities.
    pub(super) fn rank_again(&mut self, version: Version) {
        let old = std::mem::replace(&mut self.ready, Ready::new(QueueType::Quorum, version));
        for mut entry in old.by_place().values().cloned() {
            if entry.band() != RETURNED {
                entry.place = place(quorum_band(&entry, version), entry.serial());
            }
            self.ready.push(entry);
        }
    }

    /// A stored message becomes ready.
    pub(super) fn admit(&mut self, mut entry: Entry, context: &mut Context) {
        entry.place = place(quorum_band(&entry, context.version), entry.serial());
        let overdue = entry.expires_at <= context.now;
        self.quorum_mut().newcomer = Some(entry.serial());
        self.ready.push(entry);
        self.dispatch_quorum(context);
        self.quorum_mut().newcomer = None;
        if overdue {
            self.dispatch_quorum(context);
        }
    }

    /// A tag that a cancelled consumer still holds messages under revives that consumer.
    pub(super) fn subscribe_quorum(&mut self, mut consumer: Consumer) -> u64 {
        if consumer.prefetch == 0 {
            (consumer.prefetch, consumer.credit) = (LARGEST_PREFETCH, LARGEST_PREFETCH);
        }
        let revived = self
            .consumers
            .tagged(consumer.channel, &consumer.tag)
            .filter(|_| self.consumers.active.is_none());
        let serial = revived.unwrap_or(consumer.serial);
        if let Some(old) = revived.and_then(|serial| self.consumers.get_mut(serial)) {
            *old = Consumer {
                serial,
                held: old.held,
                timeout_ms: old.timeout_ms,
                credit: consumer.prefetch.saturating_sub(old.held),
                ..consumer
            };
            self.consumers.active = revived.filter(|_| self.settings.single_active_consumer);
        } else {
            if self.settings.single_active_consumer {
                consumer.standing = Standing::Standby;
            }
            self.consumers.all.push(consumer);
        }
        self.release(serial, 0, Millis::default());
        serial
    }

    pub(super) fn dispatch_quorum(&mut self, context: &mut Context) {
        if !self.is_stalled() {
            if self.settings.single_active_consumer {
                self.choose_active();
            }
            self.check_out(context);
            self.enforce_limit(context);
            self.drop_expired_of_each_priority(context);
        }
        context.time_queue(self);
    }

    /// A consumer leaves the line as soon as its credit is spent (`quorum-5`).
    fn check_out(&mut self, context: &mut Context) {
        let mut batches: Vec<(u64, Vec<Entry>)> = Vec::new();
        loop {
            self.drop_expired(context);
            let Some(serial) = self.consumers.first_in_line() else { break };
            if self.ready.len() == 0 || !self.may_go_on(context) {
                break;
            }
            context.effort += 1;
            let (Some(consumer), Some(entry)) = (self.consumers.get_mut(serial), self.ready.pop()) else {
                break;
            };
            consumer.credit -= 1;
            consumer.held += 1;
            let standing = if consumer.credit > 0 { Standing::InLine } else { Standing::Aside };
            self.consumers.place(serial, standing);
            match batches.binary_search_by_key(&serial, |(consumer, _)| *consumer) {
                Ok(at) => batches[at].1.push(entry),
                Err(at) => batches.insert(at, (serial, vec![entry])),
            }
        }
        // Each consumer's share travels as one, oldest consumer first (`quorum-batches-by-consumer`).
        for (consumer, batch) in batches {
            if let Some(&Consumer { no_ack: true, channel, .. }) = self.consumers.get(consumer) {
                let count = batch.len() as u32;
                context.work.push_back(Work::AutoAck(AutoAck { channel, queue: self.id, consumer, count }));
            }
            batch.into_iter().for_each(|entry| self.deliver(entry, consumer, context));
        }
    }

    fn enforce_limit(&mut self, context: &mut Context) {
        if !self.settings.has_length_limit() {
            let quorum = self.quorum_mut();
            (quorum.refusing_through, quorum.was_drained) = (None, false);
            return;
        }
        while self.settings.overflow == Overflow::DropHead
            && self.settings.is_exceeded_by(self.load())
            && self.ready.len() > 0
            && self.may_go_on(context)
        {
            self.kill_head(DeathReason::Maxlen, context);
        }
        let (length, bytes) = self.load();
        let low = |amount: u64, limit: Option<u64>| {
            limit.is_none_or(|limit| amount.saturating_mul(5) <= limit.saturating_mul(4))
        };
        let drained = low(length, self.settings.max_length) && low(bytes, self.settings.max_length_bytes);
        if self.is_full_quorum() {
            self.quorum_mut().refusing_through = Some(context.last_serial);
        } else if drained
            && !self.quorum_mut().was_drained
            && self.settings.overflow == Overflow::RejectPublish
        {
            self.quorum_mut().refusing_through = None;
        }
        self.quorum_mut().was_drained = drained;
        // Trimming can bare an overdue head.
        if self.ready.head().is_some_and(|head| head.expires_at <= context.now) {
            self.drop_expired(context);
        }
    }

    /// Standbys rank by priority, then credit, then age (`quorum-consumers-11`).
    fn choose_active(&mut self) {
        let standbys = self.consumers.all.iter().filter(|consumer| consumer.standing == Standing::Standby);
        let best =
            standbys.max_by_key(|consumer| (consumer.priority, consumer.credit, Reverse(consumer.serial)));
        let Some(&Consumer { serial: successor, priority, .. }) = best else { return };
        match self.consumers.active() {
            Some(active) if active.priority >= priority => return,
            Some(active) if active.held > 0 => {
                return self.consumers.place(active.serial, Standing::Yielding);
            }
            Some(active) => self.consumers.place(active.serial, Standing::Standby),
            None => {}
        }
        self.consumers.active = Some(successor);
        self.consumers.place(successor, Standing::InLine);
    }

    pub(super) fn settle_quorum(&mut self, group: &[Unacked], verdict: Verdict, context: &mut Context) {
        let goes_to_back =
            self.settings.delivery_limit.is_none() && context.version.requeues_at_back_without_limit();
        let mut returned = Vec::new();
        for unacked in group {
            let Some(mut entry) = self.take_held(unacked, context.now) else {
                self.settle_overdue(unacked);
                continue;
            };
            match verdict {
                Verdict::Ack => self.remove(&entry, Removal::Acked, context),
                Verdict::Discard { has_failed } => {
                    if has_failed {
                        entry.note_failure();
                    }
                    self.kill(entry, DeathReason::Rejected, context);
                }
                // Each is a command of its own, with dispatch in between (`quorum-unlimited-multiple`).
                Verdict::Requeue(cause) if goes_to_back => {
                    entry.place = place(NORMAL, context.serial());
                    self.put_back(entry, cause, true, context);
                    self.dispatch_quorum(context);
                }
                Verdict::Requeue(_) => returned.push(entry),
            }
        }
        if let Verdict::Requeue(cause) = verdict {
            self.give_back(returned, cause, context);
        }
        self.dispatch_quorum(context);
    }

    /// The consumer timeout has struck these deliveries of one consumer, or these gets.
    pub fn take_back_overdue<'a>(
        &mut self,
        overdue: impl Iterator<Item = &'a Unacked>,
        context: &mut Context,
    ) {
        let mut returned = Vec::new();
        for unacked in overdue {
            let consumer = unacked.consumer.as_ref().and_then(|(serial, _)| self.consumers.get_mut(*serial));
            if let Some(consumer) = consumer.filter(|it| it.standing != Standing::Cancelled) {
                consumer.overdue += 1;
                let serial = consumer.serial;
                self.consumers.place(serial, Standing::TimedOut);
                self.consumers.active.take_if(|active| *active == serial);
            }
            returned.extend(self.take_held(unacked, context.now));
        }
        self.give_back(returned, RequeueCause::ConsumerTimeout, context);
    }

    /// The consumer answers for a delivery that was taken from it. With the last of them it is served again.
    fn settle_overdue(&mut self, unacked: &Unacked) {
        let consumer = unacked.consumer.as_ref().and_then(|(serial, _)| self.consumers.get_mut(*serial));
        let Some(consumer) = consumer.filter(|it| it.standing == Standing::TimedOut) else { return };
        consumer.overdue -= 1;
        if consumer.overdue == 0 {
            let standing =
                if self.settings.single_active_consumer { Standing::Standby } else { Standing::InLine };
            let serial = consumer.serial;
            self.consumers.place(serial, standing);
        }
    }

    /// By consumer, oldest first, then the gets by their delivery tags as text (`quorum-lost-channel-order`).
    pub(super) fn take_back_quorum(
        &mut self,
        unacked: &mut [Unacked],
        cause: RequeueCause,
        context: &mut Context,
    ) {
        unacked.sort_by(|a, b| match (&a.consumer, &b.consumer) {
            (Some((first, _)), Some((second, _))) => (first, a.serial).cmp(&(second, b.serial)),
            (None, None) => a.delivery_tag.to_string().cmp(&b.delivery_tag.to_string()),
            (a, b) => a.is_none().cmp(&b.is_none()),
        });
        let returned = unacked.iter().filter_map(|unacked| self.take_held(unacked, context.now)).collect();
        self.give_back(returned, cause, context);
    }

    fn take_held(&mut self, unacked: &Unacked, now: Millis) -> Option<Entry> {
        let entry = self.held.remove(unacked.serial)?;
        match unacked.consumer {
            Some((consumer, _)) => self.release(consumer, 1, now),
            None => {
                self.quorum_mut().gets -= 1;
                self.last_used = now;
            }
        }
        Some(entry)
    }

    /// Prefetch limits an auto-ack consumer too, whose credit returns only now (`quorum-auto-ack-prefetch`).
    pub fn auto_ack(&mut self, consumer: u64, count: u32, context: &mut Context) {
        self.release(consumer, count, context.now);
        self.dispatch_quorum(context);
    }

    /// The consumer holds `count` fewer.
    fn release(&mut self, serial: u64, count: u32, now: Millis) {
        let Some(consumer) = self.consumers.get_mut(serial) else { return };
        consumer.held -= count;
        consumer.credit = consumer.prefetch.min(consumer.credit + count);
        match consumer.standing {
            Standing::Aside if consumer.credit > 0 => self.consumers.place(serial, Standing::InLine),
            Standing::Yielding if consumer.held == 0 => {
                consumer.standing = Standing::Standby;
                self.consumers.active = None;
            }
            Standing::Cancelled => {
                self.consumers.retire(serial);
                self.last_used = now;
            }
            _ => {}
        }
    }

    pub(super) fn reconfigure_quorum(&mut self, settings: EffectiveSettings, context: &mut Context) {
        self.settings = Rc::new(settings);
        if self.settings.dead_letters_at_least_once() {
            self.quorum_mut().outbound.tried = 0;
            return context.work.push_back(Work::Forward(self.id));
        }
        for entry in std::mem::take(&mut self.quorum_mut().outbound).letters.values() {
            let reason = entry.deaths()[0].reason;
            self.remove(entry, Removal::Died { reason, dead_letter: DeadLetter::NotConfigured }, context);
        }
    }
}
