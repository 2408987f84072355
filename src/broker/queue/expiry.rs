//! When a queue's messages expire, and when the queue itself does.

use super::{Kind, Queue};
use crate::broker::context::Context;
use crate::broker::{DeathReason, Millis};

impl Queue {
    /// Only the head expires: overdue messages behind it wait, and count.
    pub(super) fn drop_expired(&mut self, context: &mut Context) {
        let newcomer = self.quorum().and_then(|quorum| quorum.newcomer);
        while self
            .ready
            .head()
            .is_some_and(|head| head.expires_at <= context.now && Some(head.serial()) != newcomer)
            && self.may_go_on(context)
        {
            self.kill_head(DeathReason::Expired, context);
        }
        if let Kind::Classic(classic) = &mut self.kind {
            // The check stays set while the queue is empty (`priority-timer-outlives-its-message`).
            let pending = classic.head_check.filter(|check| *check > context.now);
            classic.head_check =
                pending.into_iter().chain(self.ready.head().map(|head| head.expires_at)).min();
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
        match (self.ready.head(), &self.kind) {
            (Some(_), Kind::Classic(classic)) if self.settings.max_priority.is_some() => {
                classic.head_check.unwrap_or(Millis::NEVER)
            }
            (Some(head), _) if !self.is_stalled() => head.expires_at,
            _ => Millis::NEVER,
        }
    }

    /// `early` expires a head that is not due yet.
    pub fn expire_messages(&mut self, early: bool, context: &mut Context) {
        if early && self.ready.head().is_some_and(|head| head.expires_at != Millis::NEVER) {
            self.kill_head(DeathReason::Expired, context);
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
