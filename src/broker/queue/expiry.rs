//! When a queue's messages expire, and when the queue itself does.

use super::{Queue, UNLIMITED};
use crate::broker::context::Context;
use crate::broker::{DeathReason, Millis};

impl Queue {
    /// Only the head expires: overdue messages behind it wait, and count.
    pub(super) fn drop_expired(&mut self, context: &mut Context) {
        while self
            .ready
            .head()
            .is_some_and(|head| head.expires_at <= context.now && head.serial() != self.quorum.newcomer)
        {
            self.kill_head(DeathReason::Expired, context);
        }
        // The check stays set while the queue is empty (`priority-timer-outlives-its-message`).
        let pending = if self.head_check > context.now { self.head_check } else { Millis::NEVER };
        self.head_check = self.ready.head().map_or(pending, |head| head.expires_at.min(pending));
    }

    pub(super) fn kill_head(&mut self, reason: DeathReason, context: &mut Context) {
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
