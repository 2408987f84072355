//! Policies that match something and yet do nothing to it, because only one policy applies.

use std::collections::{BTreeMap, BTreeSet};

use super::{Flaw, Found, Recipe, Survey, found};
use crate::broker::Name;
use crate::convert::definitions::listed;
use crate::scenario::{NodeId, NodeKind, Policy};

fn concerns(kind: NodeKind, key: &str) -> bool {
    key.starts_with("federation-") || (key == "alternate-exchange") == (kind == NodeKind::Exchange)
}

impl Survey<'_> {
    pub(super) fn policy_findings(&self) -> Vec<Found> {
        let ordinary = self.scenario.policies.iter().filter(|it| !it.operator);
        let by_name: BTreeMap<&Name, &Policy> = ordinary.map(|it| (&it.name, it)).collect();
        if by_name.len() < 2 {
            return Vec::new();
        }
        // For each hidden policy and kind of node: the first policy that hides it, and where it does.
        let mut hidden: BTreeMap<(&Name, NodeKind), (&Policy, Vec<NodeId>)> = BTreeMap::new();
        let mut in_force = BTreeSet::new();
        let mut overridden = BTreeMap::new();
        for node in self.scenario.nodes() {
            let matching = match node.kind {
                NodeKind::Queue => self.broker.query_queue_policies(&node.name),
                NodeKind::Exchange => self.broker.query_exchange_policies(&node.name),
                _ => continue,
            };
            let mut matching = matching.iter().filter_map(|name| by_name.get(name).copied());
            let Some(winner) = matching.next() else { continue };
            in_force.insert(&winner.name);
            for loser in matching {
                let mut keys = loser.definition.keys().filter(|key| concerns(node.kind, key)).peekable();
                if keys.peek().is_none() {
                    continue;
                }
                if loser.priority == winner.priority || keys.any(|key| !winner.definition.contains_key(key)) {
                    let (first, nodes) =
                        hidden.entry((&loser.name, node.kind)).or_insert((winner, Vec::new()));
                    nodes.extend((first.name == winner.name).then(|| node.clone()));
                } else {
                    overridden
                        .entry((&loser.name, node.kind))
                        .or_insert_with(|| (winner, vec![node.clone()]));
                }
            }
        }
        // Overriding every key is usually meant, unless it leaves the policy in force nowhere.
        overridden.retain(|(loser, _), _| !in_force.contains(loser));
        overridden.append(&mut hidden);
        overridden
            .into_iter()
            .map(|((loser, _), (winner, nodes))| finding(by_name[loser], winner, &nodes))
            .collect()
    }
}

fn finding(loser: &Policy, winner: &Policy, nodes: &[NodeId]) -> Found {
    let keys = listed(loser.definition.keys().map(|key| &**key).filter(|key| concerns(nodes[0].kind, key)));
    let reason = if loser.priority == winner.priority {
        "They have the same priority, so RabbitMQ may pick either"
    } else {
        "Policies do not merge: only the highest priority applies"
    };
    let text = format!(
        "The policy {} ({keys}) is hidden by the policy {} on {}. {reason}.",
        loser.name,
        winner.name,
        listed(nodes.iter().map(|node| &*node.name))
    );
    found(Flaw::PolicyHidden, &nodes[0], text, Recipe::Compare(loser.clone()))
}
