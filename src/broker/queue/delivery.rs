//! How a copy enters a queue of either type, is delivered, comes back and leaves. Each step emits its event.

use super::{Consumer, Entry, Queue};
use crate::broker::channel::{ChannelId, Unacked};
use crate::broker::context::{Context, Work};
use crate::broker::dead_letter::Letter;
use crate::broker::{DeadLetter, DeathReason, Delivery, Event, Millis, Name, Removal, Reply, RequeueCause};

impl Queue {
    pub(super) fn announce(&mut self, entry: &mut Entry, context: &mut Context) {
        let own_ttl_ms = entry.message.properties.expiration.as_ref().and_then(|ms| ms.parse().ok());
        let ttl_ms = self.settings.message_ttl_ms.into_iter().chain(own_ttl_ms).min();
        entry.expires_at = ttl_ms.map_or(Millis::NEVER, |ttl_ms| context.now.after(ttl_ms));
        self.totals.enqueued += 1;
        let (copy, queue) = (self.copy_id(entry), self.name.clone());
        context.emit(Event::Enqueued {
            copy,
            queue,
            dead_letter_from: entry.died_in(),
            message: entry.message.clone(),
        });
    }

    pub(super) fn refuse(&self, entry: &Entry, context: &mut Context) {
        context.emit(Event::Refused { copy: self.copy_id(entry), queue: self.name.clone() });
        context.answer(entry.channel, entry.serial(), false);
    }

    pub(super) fn deliver(&mut self, entry: Entry, consumer: u64, context: &mut Context) {
        let Some(&Consumer { serial, channel, ref tag, no_ack, .. }) = self.consumers.get(consumer) else {
            return;
        };
        self.hand_over(entry, channel, Some((serial, tag.clone())), no_ack, context);
    }

    /// To a consumer, by its serial and tag, or else as the answer to a get.
    pub(super) fn hand_over(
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
        if self.counts(&entry).is_some_and(|counts| counts.stamp(&mut message)) {
            context.note_rewrite(self.copy_id(&entry), message.rewritten_bytes());
        }
        let channel = &mut context.channels[id];
        channel.last_delivery_tag += 1;
        if consumer.is_some() {
            channel.window.spend(&message);
        }
        let (conn, delivery_tag) = (channel.conn.clone(), channel.last_delivery_tag);
        let (copy, queue) = (self.copy_id(&entry), self.name.clone());
        context.emit(Event::Delivered {
            copy: copy.clone(),
            queue: queue.clone(),
            conn,
            delivery_tag,
            redelivered,
            message: message.clone(),
        });
        let delivery = Delivery { delivery_tag, redelivered, message, queue, copy, needs_ack: !no_ack };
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
        let timeout_ms = self.timeout_ms(consumer.as_ref().map(|(serial, _)| *serial));
        let (delivered_at, operation) = (context.now, context.operation);
        let unacked = Unacked { delivery_tag, queue: self.id, serial, consumer, delivered_at, operation };
        context.await_ack(id, unacked, timeout_ms);
    }

    /// How long a consumer, or else a get, may hold a delivery.
    pub fn timeout_ms(&self, consumer: Option<u64>) -> u64 {
        let has_own = self.is_quorum() && self.settings.version.times_out_by_cancel();
        let own = consumer.filter(|_| has_own).and_then(|serial| self.consumers.get(serial)?.timeout_ms);
        own.unwrap_or(self.settings.consumer_timeout_ms)
    }

    pub(super) fn put_back(
        &mut self,
        mut entry: Entry,
        cause: RequeueCause,
        at_back: bool,
        context: &mut Context,
    ) {
        self.note_return(&mut entry, cause, at_back, None, context);
        self.ready.push(entry);
    }

    pub(super) fn note_return(
        &self,
        entry: &mut Entry,
        cause: RequeueCause,
        at_back: bool,
        delay_ms: Option<u64>,
        context: &mut Context,
    ) {
        let version = context.version;
        let is_uncounted = self.settings.delivery_limit.is_some()
            && version.counts_only_failures()
            && !version.is_failure(cause);
        let holder = entry.channel.expect("a held message has a holder");
        let (copy, queue, conn) =
            (self.copy_id(entry), self.name.clone(), context.channels[holder].conn.clone());
        context.emit(Event::Requeued { copy, queue, conn, cause, at_back, delay_ms, is_uncounted });
        entry.returns = entry.returns.saturating_add(1);
    }

    pub(in crate::broker) fn remove(&mut self, entry: &Entry, cause: Removal, context: &mut Context) {
        self.totals.acked += u64::from(matches!(cause, Removal::Acked | Removal::AutoAcked));
        context.emit(Event::Removed { copy: self.copy_id(entry), queue: self.name.clone(), cause });
        self.spare_store(entry, context);
    }

    pub(super) fn kill(&mut self, entry: Entry, reason: DeathReason, context: &mut Context) {
        if self.settings.dead_letter_exchange.is_none() {
            self.remove(&entry, Removal::Died { reason, dead_letter: DeadLetter::NotConfigured }, context);
        } else if self.settings.dead_letters_at_least_once() {
            self.hold_dead_letter(entry, reason, context);
        } else {
            self.spare_store(&entry, context);
            self.send_dead_letter(entry, reason, true, context);
        }
    }

    pub(super) fn send_dead_letter(
        &self,
        entry: Entry,
        reason: DeathReason,
        was_enqueued: bool,
        context: &mut Context,
    ) {
        let (queue, settings) = (self.name.clone(), self.settings.clone());
        context.work.push_back(Work::DeadLetter(Letter { entry, reason, queue, settings, was_enqueued }));
    }
}
