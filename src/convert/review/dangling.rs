//! Bindings with an end that is not declared.

use std::collections::BTreeMap;

use super::{Flaw, Found, Letter, Recipe, Survey, found};
use crate::scenario::{NodeId, NodeKind};

impl Survey<'_> {
    pub(super) fn dangling_findings(&self) -> Vec<Found> {
        let mut counts: BTreeMap<NodeId, usize> = BTreeMap::new();
        for end in self.scenario.bindings.iter().flat_map(|it| it.ends()).filter(|end| !self.exists(end)) {
            *counts.entry(end).or_default() += 1;
        }
        let finding = |(node, count): (&NodeId, &usize)| {
            let bindings =
                if *count == 1 { "a binding names".into() } else { format!("{count} bindings name") };
            let text = format!(
                "It is not declared, yet {bindings} it. RabbitMQ refuses a definitions file with such a binding, \
                 unless the broker already has both ends."
            );
            found(Flaw::BindingDangling, node, text, Recipe::Undeclared(self.meant_for(node)))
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
            self.exists(&source) && !self.is_opaque(&source) && !source.name.starts_with("amq.rabbitmq.")
        });
        usable.map_or_else(
            || Letter::straight_to(&node.name),
            |binding| {
                let (key, headers) = binding.example(self.exchange_type(&binding.source));
                Letter { exchange: binding.source.clone(), key, headers }
            },
        )
    }
}
