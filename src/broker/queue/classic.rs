//! The rules of a classic queue.

use std::rc::Rc;

use super::consumers::Standing;
use super::entry::place;
use super::{Consumer, Entry, Queue};
use crate::broker::channel::{ChannelId, Unacked, Verdict};
use crate::broker::collections::Ordered;
use crate::broker::context::Context;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{DeathReason, EffectiveSettings, Millis, Overflow, Removal, RequeueCause};

/// A classic queue confirms after a write, with no `fsync` (`rabbit_classic_queue_index_v2:sync`). Linux
/// leaves a write in memory for about this long, which is modelled as a flush at every multiple of it.
pub const WRITEBACK_MS: u64 = 30_000;

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Classic {
    /// When a priority queue next looks whether its head has expired.
    pub head_check: Option<Millis>,
    /// After a crash, the queue cannot know which messages up to this serial it had delivered.
    pub crashed_at_serial: u64,
    /// The highest serial stored so far, and when the latest store was.
    last_store: (u64, Millis),
    /// The highest serial that was on the disk at the time of the latest store.
    synced_through: u64,
}

impl Classic {
    /// The highest serial that would survive a power cut now.
    pub fn synced_through(&self, now: Millis) -> u64 {
        let (serial, stored_at) = self.last_store;
        if now >= stored_at.next_tick(Millis(0), WRITEBACK_MS) { serial } else { self.synced_through }
    }

    pub fn note_store(&mut self, serial: u64, now: Millis) {
        self.synced_through = self.synced_through(now);
        self.last_store = (serial.max(self.last_store.0), now);
    }

    pub fn note_sync(&mut self) {
        self.synced_through = self.last_store.0;
    }
}

impl Queue {
    pub(super) fn is_full_classic(&self, entry: &Entry) -> bool {
        self.settings.overflow != Overflow::DropHead
            && self.settings.is_exceeded_by((self.ready.len() + 1, self.ready.bytes() + entry.bytes()))
    }

    pub(super) fn offer_classic(&mut self, mut entry: Entry, context: &mut Context) {
        if self.is_full_classic(&entry) {
            self.refuse(&entry, context);
            if self.settings.overflow == Overflow::RejectPublishDlx {
                context.outbox.bounced.push((self.copy_id(&entry), 1));
                self.send_dead_letter(entry, DeathReason::Maxlen, false, context);
            }
            return;
        }
        entry.place =
            place(u8::MAX - entry.priority().min(self.settings.max_priority.unwrap_or(0)), entry.serial());
        self.announce(&mut entry, context);
        if self.declared.durable && entry.message.is_persistent() {
            self.await_store(entry.clone(), context);
            self.deliver_or_keep(entry, context);
        } else {
            let (publisher, serial) = (entry.channel, entry.serial());
            self.deliver_or_keep(entry, context);
            context.answer(publisher, serial, true);
        }
    }

    fn deliver_or_keep(&mut self, mut entry: Entry, context: &mut Context) {
        if !self.is_paused
            && let Some(consumer) = self.next_consumer(context)
        {
            return self.deliver(entry, consumer, context);
        }
        if self.settings.message_ttl_ms == Some(0) && self.settings.dead_letter_exchange.is_none() {
            return self.kill(entry, DeathReason::Expired, context);
        }
        // A dead letter that has failed elsewhere is flagged as redelivered, unless it is passed straight on.
        entry.returns = u32::from(context.version.counts_only_failures() && entry.failures() > 0);
        self.ready.push(entry);
        // A message that jumps to the head of a priority queue does not start the head's timer.
        if self.trim(context) || self.ready.len() == 1 {
            self.drop_expired(context);
        }
        context.time_queue(self);
    }

    pub(super) fn subscribe_classic(&mut self, mut consumer: Consumer, exclusive: bool) -> u64 {
        let serial = consumer.serial;
        if consumer.no_ack {
            consumer.prefetch = 0;
        }
        self.consumers.all.push(consumer);
        self.consumers.place(serial, Standing::InLine);
        if exclusive || self.settings.single_active_consumer {
            self.consumers.active.get_or_insert(serial);
        }
        serial
    }

    pub(super) fn dispatch_classic(&mut self, context: &mut Context) {
        if self.settings.single_active_consumer && self.consumers.active.is_none() {
            self.consumers.active = self.consumers.first_in_line();
        }
        while self.ready.len() > 0
            && !self.consumers.line.is_empty()
            && self.may_go_on(context)
            && let Some(consumer) = self.next_consumer(context)
            && let Some(entry) = self.ready.pop()
        {
            self.drop_expired(context);
            self.deliver(entry, consumer, context);
        }
        context.time_queue(self);
    }

    /// A consumer at its limit keeps its place until a message is offered to it (`classic-2`).
    fn next_consumer(&mut self, context: &mut Context) -> Option<u64> {
        let single = self.settings.single_active_consumer;
        loop {
            let serial = if single { self.consumers.active } else { self.consumers.first_in_line() }?;
            let consumer =
                self.consumers.get_mut(serial).filter(|consumer| consumer.standing == Standing::InLine)?;
            let channel = consumer.channel;
            let limiter = &context.channels[channel].limiter;
            let able = consumer.has_credit()
                && context.channels[channel].window.is_open()
                && !limiter.suspended.contains(&self.id)
                && (limiter.limit == 0 || context.channels[channel].limiter.admit(self.id, consumer.no_ack));
            if able {
                consumer.credit = consumer.credit.saturating_sub(1);
                if !single {
                    self.consumers.place(serial, Standing::InLine);
                }
                return Some(serial);
            }
            consumer.aside_since = context.serial();
            self.consumers.place(serial, Standing::Aside);
        }
    }

    pub(super) fn settle_classic(
        &mut self,
        channel: ChannelId,
        group: &[Unacked],
        verdict: Verdict,
        context: &mut Context,
    ) {
        self.restore_credit(channel, group, context);
        match verdict {
            Verdict::Ack => {
                for unacked in group {
                    if let Some(entry) = self.held.remove(unacked.serial) {
                        self.remove(&entry, Removal::Acked, context);
                    }
                }
            }
            Verdict::Requeue(cause) => {
                self.requeue_classic(group, cause, context);
                self.tidy_classic(context);
            }
            Verdict::Discard { has_failed } => {
                // Highest priority first, then in order of delivery.
                let mut rejected = Ordered::default();
                for unacked in group {
                    if let Some(entry) = self.held.remove(unacked.serial) {
                        rejected.insert(place(entry.band(), unacked.serial), entry);
                    }
                }
                while let Some(mut entry) = rejected.pop_first() {
                    if has_failed && context.version.counts_only_failures() {
                        entry.note_failure();
                    }
                    self.kill(entry, DeathReason::Rejected, context);
                }
            }
        }
        self.dispatch_classic(context);
    }

    /// Credit goes by consumer tag, so a consumer that reuses one gains from its predecessor's acks.
    fn restore_credit(&mut self, channel: ChannelId, group: &[Unacked], context: &Context) {
        let Some((serial, tag)) = &group[0].consumer else { return };
        let serial =
            self.consumers.get(*serial).map(|_| *serial).or_else(|| self.consumers.tagged(channel, tag));
        let Some(consumer) = serial.and_then(|serial| self.consumers.get_mut(serial)) else { return };
        if consumer.prefetch == 0 {
            return;
        }
        let was_spent = consumer.credit == 0;
        consumer.credit +=
            group.iter().filter(|unacked| self.held.get(unacked.serial).is_some()).count() as u32;
        if !was_spent || consumer.credit == 0 {
            return;
        }
        if context.channels[channel].limiter.suspended.contains(&self.id) {
            self.rejoin(channel);
        } else if consumer.standing == Standing::Aside {
            let serial = consumer.serial;
            self.consumers.place(serial, Standing::InLine);
        }
    }

    /// The channel's limit or window has room again.
    pub fn resume(&mut self, channel: ChannelId, context: &mut Context) {
        if !self.is_stream() {
            self.rejoin(channel);
        }
        self.dispatch(context);
    }

    fn rejoin(&mut self, channel: ChannelId) {
        let waiting = |consumer: &&Consumer| {
            consumer.channel == channel && consumer.standing == Standing::Aside && consumer.has_credit()
        };
        while let Some(first) =
            self.consumers.all.iter().filter(waiting).min_by_key(|consumer| consumer.aside_since)
        {
            self.consumers.place(first.serial, Standing::InLine);
        }
    }

    /// Each goes back to its original position.
    pub(super) fn requeue_classic(
        &mut self,
        unacked: &[Unacked],
        cause: RequeueCause,
        context: &mut Context,
    ) {
        for unacked in unacked {
            if let Some(mut entry) = self.held.remove(unacked.serial) {
                if context.version.counts_only_failures() && context.version.is_failure(cause) {
                    entry.note_failure();
                }
                self.put_back(entry, cause, false, context);
            }
        }
    }

    /// Requeued messages are trimmed and expired before they are delivered again (`overflow-4`).
    pub(super) fn tidy_classic(&mut self, context: &mut Context) {
        self.trim(context);
        self.drop_expired(context);
    }

    fn trim(&mut self, context: &mut Context) -> bool {
        let before = self.ready.len();
        while self.settings.overflow == Overflow::DropHead
            && self.settings.is_exceeded_by((self.ready.len(), self.ready.bytes()))
            && self.may_go_on(context)
        {
            self.kill_head(DeathReason::Maxlen, context);
        }
        self.ready.len() < before
    }

    /// Every queue starts in `drop-head` mode, and only then reads its own (`restart-trims-towards-classic`).
    pub(super) fn start_classic(&mut self, context: &mut Context) {
        if context.version.counts_only_failures() {
            self.forget_harmless_returns();
        }
        let own = EffectiveSettings::clone(&self.settings);
        Rc::make_mut(&mut self.settings).overflow = Overflow::DropHead;
        self.reconfigure_classic(own, context);
    }

    /// Only the count of failures is written down, so a message that was merely nacked loses its flag.
    fn forget_harmless_returns(&mut self) {
        let nacked =
            self.ready.by_place().values().filter(|entry| entry.returns > 0 && entry.failures() == 0);
        for entry in nacked.cloned().collect::<Vec<_>>() {
            self.ready.remove(entry.place);
            self.ready.push(Entry { returns: 0, ..entry });
        }
    }

    /// New limits are enforced by the old overflow mode first.
    pub(super) fn reconfigure_classic(&mut self, settings: EffectiveSettings, context: &mut Context) {
        self.settings = Rc::new(EffectiveSettings { overflow: self.settings.overflow, ..settings.clone() });
        self.trim(context);
        self.settings = Rc::new(settings);
        self.forget_head_check();
        self.tidy_classic(context);
    }
}
