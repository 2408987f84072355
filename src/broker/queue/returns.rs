//! What a quorum queue does with a message that comes back, and how it counts.

use std::rc::Rc;

use super::entry::place;
use super::ready::RETURNED;
use super::{Entry, Queue};
use crate::broker::context::Context;
use crate::broker::{DeathReason, FieldValue, Message, RequeueCause};

/// What a quorum queue has counted of one message. Zero means that the header is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// `x-delivery-count`, which the delivery limit bounds.
    pub deliveries: u32,
    /// `x-acquired-count`: how often it has come back for any reason. Always zero on 4.2.
    pub acquired: u32,
}

impl Counts {
    /// Puts them in a message's headers, as a delivery has them. Says whether there were any.
    pub fn stamp(self, message: &mut Rc<Message>) -> bool {
        for (header, count) in [("x-acquired-count", self.acquired), ("x-delivery-count", self.deliveries)] {
            if count > 0 {
                Rc::make_mut(message).headers_mut().insert(header.into(), FieldValue::long(count.into()));
            }
        }
        self != Self::default()
    }
}

impl Queue {
    /// `None` unless it is a quorum queue. Until a dead letter comes back, it shows the failures that it arrived with.
    pub fn counts(&self, entry: &Entry) -> Option<Counts> {
        let returns = if entry.returns > 0 { entry.returns } else { entry.failures() };
        self.is_quorum().then(|| match self.settings.version.counts_only_failures() {
            true => Counts { deliveries: entry.failures(), acquired: returns },
            false => Counts { deliveries: returns, acquired: 0 },
        })
    }

    /// Takes back what one command returns. Each goes to the front, waits for its retry, or is past the limit.
    pub(super) fn give_back(&mut self, entries: Vec<Entry>, cause: RequeueCause, context: &mut Context) {
        let has_failed = context.version.is_failure(cause);
        let mut delayed = Vec::new();
        for mut entry in entries {
            if has_failed {
                entry.note_failure();
            }
            let count = match context.version.counts_only_failures() {
                true => u64::from(entry.failures()),
                false => u64::from(entry.returns) + 1,
            };
            if self.settings.delivery_limit.is_some_and(|limit| count > limit) {
                self.kill(entry, DeathReason::DeliveryLimit, context);
                continue;
            }
            let retry = self.settings.delayed_retry;
            if retry.is_some() && entry.returns == 0 {
                entry.trail_mut().arrival = entry.serial();
            }
            let delay_ms = retry.and_then(|retry| retry.delay_ms(has_failed, entry.failures()));
            entry.place = place(RETURNED, context.serial());
            self.note_return(&mut entry, cause, false, delay_ms, context);
            match delay_ms {
                Some(delay_ms) => delayed.push((context.now.after(delay_ms), entry)),
                None => self.ready.push(entry),
            }
        }
        // Of those that are due together, the one that reached the queue first goes first.
        delayed.sort_by_key(|(_, entry)| entry.trail.as_ref().map(|trail| trail.arrival));
        for (due, entry) in delayed {
            self.quorum_mut().delayed.push(due, entry, context);
        }
    }
}
