//! What stops an import: bindings with an end that is not declared, and declarations that RabbitMQ refuses.

use std::collections::BTreeMap;

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::survey::{Letter, Presence, Survey};
use crate::convert::definitions::{StockBroker, UNKNOWN_TYPE};
use crate::scenario::{NodeId, NodeKind, transient_shared_refusal};

impl Survey<'_> {
    pub fn dangling_findings(&self) -> Vec<Found> {
        let mut counts: BTreeMap<NodeId, usize> = BTreeMap::new();
        for end in self.scenario.bindings.iter().flat_map(|it| it.ends()).filter(|end| !self.exists(end)) {
            *counts.entry(end).or_default() += 1;
        }
        let finding = |(node, count): (&NodeId, &usize)| {
            let bindings =
                if *count == 1 { "a binding names".into() } else { format!("{count} bindings name") };
            let text = format!(
                "It is not declared, yet {bindings} it. RabbitMQ refuses a definitions file with such a binding, \
                 unless the broker already has both ends.{}",
                self.suggestion(node)
            );
            Found::new(
                Flaw::BindingDangling,
                Severity::Refusal,
                node,
                text,
                Recipe::Undeclared(self.meant_for(node)),
            )
        };
        counts.iter().map(finding).collect()
    }

    /// A plugin's type, and what the broker or a client makes for itself, are no mistakes.
    pub fn declaration_findings(&self) -> Vec<Found> {
        let mut broker = StockBroker::new(self.scenario.rabbitmq);
        let mut refusals = Vec::new();
        for exchange in self.scenario.exchanges.iter().filter(|it| !it.is_simulated() && !it.missing) {
            let is_unknown = exchange.kind.starts_with("x-") && exchange.known_kind().is_none();
            if !is_unknown && &*exchange.kind != UNKNOWN_TYPE {
                refusals
                    .push((NodeKind::Exchange.named(&exchange.name), broker.refusal_with_plugins(exchange)));
            }
        }
        for queue in self.scenario.queues.iter().filter(|it| !it.simulated && !it.missing && !it.exclusive) {
            refusals.push((NodeKind::Queue.named(&queue.name), broker.queue_refusal(queue)));
        }
        let finding = |(node, refusal): (NodeId, Option<String>)| {
            let (release, refusal) = (self.scenario.rabbitmq.release(), refusal?);
            let is_transient =
                self.scenario.refused_transient_queues().any(|it| NodeKind::Queue.named(&it.name) == node);
            let cause = match is_transient {
                true => transient_shared_refusal(&node.name),
                false => format!("RabbitMQ {release} answers {refusal}."),
            };
            let text = format!("{cause} Nothing else about it was reviewed.");
            let recipe = Recipe::Undeclared(self.meant_for(&node));
            Some(Found::new(Flaw::DeclarationRefused, Severity::Refusal, &node, text, recipe))
        };
        refusals.into_iter().filter(|(node, _)| !node.name.starts_with("amq.")).filter_map(finding).collect()
    }

    /// A message that would reach the node, if it existed.
    fn meant_for(&self, node: &NodeId) -> Letter {
        if node.kind == NodeKind::Exchange {
            return Letter { exchange: node.name.clone(), ..Letter::default() };
        }
        let usable = self.entering.get(node).into_iter().flatten().find(|binding| {
            let [source, _] = binding.ends();
            self.presence(&source) == Presence::Simulated && !source.name.starts_with("amq.rabbitmq.")
        });
        usable.map_or_else(|| Letter::straight_to(&node.name), |binding| self.way_through(binding).example)
    }
}
