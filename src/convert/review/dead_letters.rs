//! Queues whose dead letters reach no queue.

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::key_tree::Keys;
use super::survey::{Letter, Survey, WayIn};
use crate::broker::{EffectiveSettings, Name};
use crate::convert::definitions::listed;
use crate::scenario::{NodeId, NodeKind, first_stop};

/// Why some of a queue's dead letters go nowhere.
struct DeadEnd {
    flaw: Flaw,
    target: NodeId,
    /// Follows "It dead-letters to the exchange x".
    cause: String,
    /// Some of the queue's ways in bring keys that may be routed.
    only_some: bool,
    example: Letter,
}

impl Survey<'_> {
    pub fn dead_letter_findings(&self) -> Vec<Found> {
        let finding = |(queue, settings): (NodeId, &EffectiveSettings)| {
            let DeadEnd { flaw, target, cause, only_some, example } = self.dead_end(&queue, settings)?;
            let which = if only_some {
                "Those messages, once rejected or expired,"
            } else {
                "Rejected and expired messages"
            };
            let (severity, fate) = self.fate(&queue, settings, &target, "are lost");
            let to = match target.kind == NodeKind::Exchange && target.name.is_empty() {
                true => "default exchange".into(),
                false => target.to_string(),
            };
            let text =
                format!("It dead-letters to the {to}{cause}. {which} {fate}.{}", self.suggestion(&target));
            Some(Found::new(flaw, severity, &queue, text, Recipe::Reject(example)))
        };
        self.simulated_queues().filter_map(finding).collect()
    }

    /// What becomes of the dead letters that a queue sends to `target` in vain, and how bad that is.
    pub fn fate(
        &self,
        queue: &NodeId,
        settings: &EffectiveSettings,
        target: &NodeId,
        lost: &str,
    ) -> (Severity, String) {
        match self.doubt(queue, target) {
            Some(doubt) => (Severity::Risk, format!("have nowhere to go, unless {doubt}")),
            None if settings.dead_letters_at_least_once() => {
                (Severity::Risk, "pile up in the queue, which keeps trying".into())
            }
            None => (Severity::Loss, lost.into()),
        }
    }

    fn dead_end(&self, queue: &NodeId, settings: &EffectiveSettings) -> Option<DeadEnd> {
        let name = settings.dead_letter_exchange.as_ref()?;
        let own_key = settings.dead_letter_routing_key.as_ref();
        let exchange = NodeKind::Exchange.named(name);
        let for_all = |flaw, target, cause: &str| {
            let example = Letter::straight_to(&queue.name);
            Some(DeadEnd { flaw, target, cause: cause.into(), only_some: false, example })
        };
        if !self.exists(&exchange) {
            return for_all(Flaw::DeadLetterMissing, exchange, ", which does not exist");
        }
        if !name.is_empty() && self.is_dead_end(&exchange) {
            return for_all(Flaw::DeadLetterUnrouted, exchange, ", which routes nowhere");
        }
        let Some(key) = own_key else { return self.dead_end_for_kept_keys(queue, exchange) };
        if !self.surely_unrouted(&exchange, &Keys::Exactly(key.clone())) {
            return None;
        }
        let cause = match name.is_empty() {
            true => ", which does not exist".into(),
            false => format!(" with the key \"{key}\", which routes nowhere"),
        };
        for_all(Flaw::DeadLetterUnrouted, first_stop(name, key), &cause)
    }

    /// With no dead-letter routing key, each message keeps the key that it came with.
    fn dead_end_for_kept_keys(&self, queue: &NodeId, exchange: NodeId) -> Option<DeadEnd> {
        let is_unrouted = |way: &WayIn| way.keys != Keys::any() && self.surely_unrouted(&exchange, &way.keys);
        let (unrouted, routed): (Vec<_>, Vec<_>) = self.ways_in(queue).into_iter().partition(is_unrouted);
        let example = unrouted.first()?.example.clone();
        let mut described: Vec<Name> = (unrouted.iter())
            .map(|way| match &way.keys {
                Keys::Exactly(key) => format!("the key \"{key}\"").into(),
                Keys::Matching(pattern) => format!("any key that matches \"{pattern}\"").into(),
            })
            .collect();
        described.sort();
        described.dedup();
        let keys = listed(described.iter().map(|it| &**it));
        let cause = format!(" with the key that each message came with, and no binding there takes {keys}");
        Some(DeadEnd {
            flaw: Flaw::DeadLetterUnrouted,
            target: exchange,
            cause,
            only_some: !routed.is_empty(),
            example,
        })
    }
}
