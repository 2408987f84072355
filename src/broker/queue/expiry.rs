//! When a queue's messages expire, and when the queue itself does.

use super::{Entry, Kind, Queue};
use crate::broker::context::Context;
use crate::broker::{DeathReason, Millis};

impl Queue {
    /// Only the head expires: overdue messages behind it wait, and count.
    pub(super) fn drop_expired(&mut self, context: &mut Context) {
        while self.ready.head().is_some_and(|head| self.is_overdue(head, context.now))
            && self.may_go_on(context)
        {
            self.kill_head(DeathReason::Expired, context);
            self.drop_expired_of_each_priority(context);
        }
        if let Kind::Classic(classic) = &mut self.kind {
            // The check stays set while the queue is empty (`priority-timer-outlives-its-message`).
            let pending = classic.head_check.filter(|check| *check > context.now);
            classic.head_check =
                pending.into_iter().chain(self.ready.head().map(|head| head.expires_at)).min();
        }
    }

    fn is_overdue(&self, entry: &Entry, now: Millis) -> bool {
        entry.expires_at <= now && self.quorum().and_then(|quorum| quorum.newcomer) != Some(entry.serial())
    }

    fn expires_by_priority(&self) -> bool {
        self.is_quorum() && self.settings.version.has_strict_priorities()
    }

    /// With strict priorities, a quorum queue looks at the head of each.
    pub(super) fn drop_expired_of_each_priority(&mut self, context: &mut Context) {
        while self.expires_by_priority()
            && let Some(place) = self.overdue_band_head(context.now)
            && self.may_go_on(context)
        {
            self.expire_at(place, context);
        }
    }

    fn overdue_band_head(&self, now: Millis) -> Option<u64> {
        self.ready.band_heads().find(|head| self.is_overdue(head, now)).map(|head| head.place)
    }

    fn expire_at(&mut self, place: u64, context: &mut Context) {
        if let Some(entry) = self.ready.remove(place) {
            context.effort += 1;
            self.kill(entry, DeathReason::Expired, context);
        }
    }

    /// Of the messages that can expire where they stand, the one whose time runs out first.
    fn next_to_expire(&self) -> Option<&Entry> {
        match self.expires_by_priority() {
            true => self.ready.band_heads().min_by_key(|head| head.expires_at),
            false => self.ready.head(),
        }
    }

    pub(super) fn forget_head_check(&mut self) {
        if let Kind::Classic(classic) = &mut self.kind {
            classic.head_check = None;
        }
    }

    pub(super) fn kill_head(&mut self, reason: DeathReason, context: &mut Context) {
        if let Some(entry) = self.ready.pop() {
            context.effort += 1;
            self.kill(entry, reason, context);
        }
    }

    pub fn message_deadline(&self) -> Millis {
        match (self.next_to_expire(), &self.kind) {
            (Some(_), Kind::Classic(classic)) if self.settings.max_priority.is_some() => {
                classic.head_check.unwrap_or(Millis::NEVER)
            }
            (Some(head), _) if !self.is_stalled() => head.expires_at,
            _ => Millis::NEVER,
        }
    }

    /// `early` expires a head that is not due yet.
    pub fn expire_messages(&mut self, early: bool, context: &mut Context) {
        match self.next_to_expire().filter(|head| early && head.expires_at != Millis::NEVER) {
            Some(head) if self.expires_by_priority() => self.expire_at(head.place, context),
            Some(_) => self.kill_head(DeathReason::Expired, context),
            None => {}
        }
        self.forget_head_check();
        self.drop_expired(context);
        self.dispatch(context);
    }

    pub fn make_unacked_overdue(&mut self, now: Millis) {
        for (serial, _) in self.held.clone().iter() {
            if let Some(entry) = self.held.get_mut(*serial).filter(|entry| entry.expires_at != Millis::NEVER)
            {
                entry.expires_at = entry.expires_at.min(now);
            }
        }
    }

    pub fn expiry_deadline(&self) -> Millis {
        let Some(expires_ms) = self.settings.expires_ms.filter(|_| self.consumers.all.is_empty()) else {
            return Millis::NEVER;
        };
        let due = self.last_used.after(expires_ms);
        match &self.kind {
            Kind::Classic(_) => due,
            Kind::Stream(_) => Millis::NEVER,
            Kind::Quorum(quorum) if quorum.gets > 0 || self.is_stalled() => Millis::NEVER,
            Kind::Quorum(quorum) => quorum.next_tick(due),
        }
    }

    /// A declare, passive too, counts as use of a classic queue but not of a quorum queue.
    pub fn renew_lease(&mut self, context: &mut Context) {
        if let Kind::Classic(_) = self.kind {
            self.last_used = context.now;
            context.time_queue(self);
        }
    }
}
