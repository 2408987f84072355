//! Bindings with an end that is not declared.

use std::collections::BTreeMap;

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::survey::{Letter, Presence, Survey};
use crate::scenario::{NodeId, NodeKind};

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
