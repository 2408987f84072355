//! Policies that match something and yet do not do what they say.

use std::collections::{BTreeMap, BTreeSet};

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::survey::Survey;
use crate::broker::Name;
use crate::convert::definitions::{listed, meant_policy_key};
use crate::scenario::{NodeId, NodeKind, Policy};

fn concerns(kind: NodeKind, key: &str) -> bool {
    key.starts_with("federation-") || (key == "alternate-exchange") == (kind == NodeKind::Exchange)
}

/// The nodes of one kind on which one policy loses to another, by the names of the loser and the winner.
type Defeats<'a> = BTreeMap<(&'a Name, &'a Name, NodeKind), Vec<NodeId>>;

impl Survey<'_> {
    pub fn policy_findings(&self) -> Vec<Found> {
        let (mut hidden, mut overridden) = (Defeats::new(), Defeats::new());
        let mut in_force: BTreeMap<&Name, Vec<NodeId>> = BTreeMap::new();
        let mut nodes = self.scenario.nodes();
        nodes.retain(|node| matches!(node.kind, NodeKind::Queue | NodeKind::Exchange));
        for node in nodes {
            let matching = self.policies_matching(&node);
            let Some((winner, losers)) = matching.split_first() else { continue };
            for loser in losers {
                let mut keys = loser.definition.keys().filter(|key| concerns(node.kind, key)).peekable();
                if keys.peek().is_none() {
                    continue;
                }
                let is_hidden =
                    loser.priority == winner.priority || keys.any(|key| !winner.definition.contains_key(key));
                let defeats = if is_hidden { &mut hidden } else { &mut overridden };
                defeats.entry((&loser.name, &winner.name, node.kind)).or_default().push(node.clone());
            }
            in_force.entry(&winner.name).or_default().push(node);
        }
        // Overriding every key is usually meant, unless it leaves the policy in force nowhere.
        let reported: BTreeSet<&Name> = hidden.keys().map(|(loser, ..)| *loser).collect();
        overridden.retain(|(loser, ..), _| !in_force.contains_key(loser) && !reported.contains(loser));
        hidden.append(&mut overridden);
        let hidden = hidden.into_iter().map(|((loser, winner, _), nodes)| {
            hidden_policy(self.policies[loser], self.policies[winner], &nodes)
        });
        hidden
            .chain(in_force.iter().flat_map(|(name, nodes)| misspelt_keys(self.policies[*name], nodes)))
            .collect()
    }
}

fn hidden_policy(loser: &Policy, winner: &Policy, nodes: &[NodeId]) -> Found {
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
    let difference = format!("the policy {} does apply", loser.name);
    let recipe = Recipe::Compare { policy: loser.clone(), difference };
    Found::new(Flaw::PolicyHidden, Severity::Risk, &nodes[0], text, recipe).also_about(nodes[1..].to_vec())
}

/// `nodes` are those on which the policy is in force.
fn misspelt_keys(policy: &Policy, nodes: &[NodeId]) -> Vec<Found> {
    let finding = |key: &Name| {
        let meant = meant_policy_key(key)?;
        let text = format!(
            "Its policy {} has the key {key}, which RabbitMQ does not know, so it refuses the policy. Did you mean \
             \"{meant}\"?",
            policy.name
        );
        let mut corrected = policy.clone();
        let value = corrected.definition.remove(key)?;
        corrected.definition.insert(meant.into(), value);
        let mut concerned = nodes.iter().filter(|node| concerns(node.kind, meant)).cloned();
        let node = concerned.next().unwrap_or_else(|| nodes[0].clone());
        let found =
            Found::new(Flaw::KeyIgnored, Severity::Refusal, &node, text, Recipe::corrected(corrected));
        Some(found.also_about(concerned.collect()))
    };
    policy.definition.keys().filter_map(finding).collect()
}
