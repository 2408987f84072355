//! Exchanges that drop what is published to them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Flaw, Found, Recipe, Survey, found};
use crate::broker::Name;
use crate::scenario::{EdgeKind, NodeId, NodeKind};

impl Survey<'_> {
    pub(super) fn find_leading_somewhere(&self) -> BTreeSet<Name> {
        let mut feeders: BTreeMap<&NodeId, Vec<&NodeId>> = BTreeMap::new();
        for edge in self.leaving.values().flatten().filter(|edge| edge.from.kind == NodeKind::Exchange) {
            feeders.entry(&edge.to).or_default().push(&edge.from);
        }
        let is_end =
            |node: &&NodeId| self.is_opaque(node) || (node.kind == NodeKind::Queue && self.exists(node));
        let mut pending: Vec<&NodeId> = feeders.keys().copied().filter(is_end).collect();
        let mut leading = BTreeSet::new();
        while let Some(node) = pending.pop() {
            let sources = feeders.get(node).into_iter().flatten();
            pending
                .extend(sources.filter(|source| self.exists(source) && leading.insert(source.name.clone())));
        }
        leading
    }

    pub(super) fn find_unclear(&self) -> BTreeSet<Name> {
        let edges = self.leaving.values().flatten().filter(|edge| edge.from.kind == NodeKind::Exchange);
        let unclear =
            edges.filter(|edge| self.exchange_type(&edge.from.name) == "headers" || self.is_opaque(&edge.to));
        let opaque = self.scenario.exchanges.iter().filter(|it| !it.missing && !it.is_simulated());
        unclear.map(|edge| &edge.from.name).chain(opaque.map(|it| &it.name)).cloned().collect()
    }

    /// No message that enters the exchange can reach a queue.
    pub(super) fn is_dead_end(&self, exchange: &NodeId) -> bool {
        !self.leading_somewhere.contains(&exchange.name) && !self.is_opaque(exchange)
    }

    pub(super) fn routing_findings(&self) -> Vec<Found> {
        let mut findings = Vec::new();
        for exchange in self.scenario.exchanges.iter().filter(|it| it.is_simulated()) {
            let node = NodeKind::Exchange.named(&exchange.name);
            let edges = self.leaving(&node);
            let alternate = edges.iter().find(|edge| matches!(edge.kind, EdgeKind::Alternate { .. }));
            let (flaw, text) = match alternate.map(|edge| &edge.to) {
                Some(target) if target.name.is_empty() => continue,
                Some(target) if !self.exists(target) => (
                    Flaw::AlternateMissing,
                    format!("Its alternate {target} does not exist, so messages that match no binding are dropped."),
                ),
                Some(target) if self.is_dead_end(target) => (
                    Flaw::AlternateUnrouted,
                    format!("Its alternate {target} routes nowhere, so messages that match no binding are dropped."),
                ),
                Some(_) => continue,
                None if edges.is_empty() && !exchange.name.starts_with("amq.") => (
                    Flaw::NoBindings,
                    "It has no bindings. Until a client adds one, it drops everything published to it.".into(),
                ),
                None if !edges.is_empty() && self.is_dead_end(&node) => (
                    Flaw::NoBindings,
                    "It has no bindings that lead to a declared queue, so it drops everything published to it.".into(),
                ),
                None => continue,
            };
            findings.push(found(flaw, &node, text, Recipe::Unroutable));
        }
        findings
    }
}
