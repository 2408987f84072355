//! Where each exchange can send a message.

use std::collections::{BTreeMap, BTreeSet};

use super::key_tree::{KeyTree, Keys};
use super::survey::{Presence, Survey, WayIn};
use crate::broker::{ExchangeKind, Name, Table};
use crate::scenario::{NodeId, NodeKind};

/// How many exchanges one question follows.
const MOST_EXCHANGES: usize = 256;

/// The bindings of one exchange that have the same key.
#[derive(Default)]
pub struct Destinations<'a> {
    /// With the arguments of each binding.
    pub all: BTreeMap<NodeId, Vec<&'a Table>>,
    /// Those that pass a message on by themselves: exchanges, and queues that dead-letter what expires.
    pub passing_on: Vec<NodeId>,
}

#[derive(Default)]
pub struct Routes<'a> {
    /// Only bindings with both ends declared. The default exchange has one to each queue.
    bindings: BTreeMap<Name, KeyTree<Destinations<'a>>>,
    /// The exchanges from which some message can get to a queue, or to something that is not simulated.
    leading_somewhere: BTreeSet<Name>,
    /// The exchanges at or above a binding with an undeclared end. A broker that has the binding has that end.
    pub partly_declared: BTreeSet<Name>,
    /// The exchanges with a binding that matches every message.
    pub catching_all: BTreeSet<Name>,
}

impl<'a> Routes<'a> {
    pub fn of(survey: &Survey<'a>) -> Self {
        let mut routes = Self::default();
        let mut feeders: BTreeMap<NodeId, Vec<NodeId>> = BTreeMap::new();
        let mut dangling = Vec::new();
        for binding in survey.scenario.bindings.iter().filter(|it| !survey.lacks_weight(it)) {
            let [source, destination] = binding.ends();
            if survey.exists(&source) && survey.exists(&destination) {
                let WayIn { keys, conditions, .. } = survey.way_through(binding);
                if keys == Keys::any() && conditions.is_none_or(Table::is_empty) {
                    routes.catching_all.insert(source.name.clone());
                }
                routes.bind(survey, &source.name, &keys, &destination).push(&binding.arguments);
                feeders.entry(destination).or_default().push(source);
            } else {
                dangling.push(source);
            }
        }
        for queue in survey.scenario.queues.iter().filter(|it| !it.missing) {
            let keys = Keys::Exactly(queue.name.clone());
            routes.bind(survey, &Name::default(), &keys, &NodeKind::Queue.named(&queue.name));
        }
        for exchange in survey.exchange_nodes() {
            if let Some(alternate) = survey.alternate(&exchange.name) {
                feeders.entry(alternate).or_default().push(exchange);
            }
        }
        let ends = feeders.keys().filter(|node| survey.is_end(node)).cloned();
        routes.leading_somewhere = exchanges_above(&feeders, ends.collect());
        routes.partly_declared = exchanges_above(&feeders, dangling);
        routes
    }

    fn bind(&mut self, survey: &Survey, source: &Name, keys: &Keys, to: &NodeId) -> &mut Vec<&'a Table> {
        let destinations = self.bindings.entry(source.clone()).or_default().entry(keys);
        let passes_on = to.kind == NodeKind::Exchange || survey.dead_letters_expired(&to.name);
        if passes_on && !destinations.all.contains_key(to) {
            destinations.passing_on.push(to.clone());
        }
        destinations.all.entry(to.clone()).or_default()
    }

    /// The bindings of an exchange that can match one of the keys. `None` if there are too many to tell.
    pub fn matching(&self, exchange: &str, keys: &Keys) -> Option<Vec<&Destinations<'a>>> {
        self.bindings.get(exchange).map_or(Some(Vec::new()), |tree| tree.overlapping(keys))
    }
}

/// The exchanges among `starts`, and all that feed any of `starts`.
fn exchanges_above(feeders: &BTreeMap<NodeId, Vec<NodeId>>, mut starts: Vec<NodeId>) -> BTreeSet<Name> {
    let mut seen = BTreeSet::new();
    while let Some(node) = starts.pop() {
        if seen.insert(node.clone()) {
            starts.extend(feeders.get(&node).into_iter().flatten().cloned());
        }
    }
    seen.into_iter().filter(|node| node.kind == NodeKind::Exchange).map(|node| node.name).collect()
}

impl Survey<'_> {
    /// A message that gets here is not known to be lost.
    fn is_end(&self, node: &NodeId) -> bool {
        match self.presence(node) {
            Presence::Missing => false,
            Presence::Simulated => node.kind == NodeKind::Queue,
            Presence::NotSimulated => true,
        }
    }

    /// No message that enters the exchange can reach a queue.
    pub fn is_dead_end(&self, exchange: &NodeId) -> bool {
        !self.routes.leading_somewhere.contains(&exchange.name) && !self.is_end(exchange)
    }

    /// No message with any of the keys gets from the exchange to a queue, whatever its headers.
    pub fn surely_unrouted(&self, exchange: &NodeId, keys: &Keys) -> bool {
        let (mut pending, mut seen) = (vec![exchange.clone()], BTreeSet::new());
        while let Some(node) = pending.pop() {
            if self.is_end(&node) || seen.len() + pending.len() > MOST_EXCHANGES {
                return false;
            }
            if !seen.insert(node.name.clone()) {
                continue;
            }
            let Some(matched) = self.routes.matching(&node.name, keys) else { return false };
            // A match keeps a message from the alternate exchange, even if it leads nowhere.
            let always_matches = !matched.is_empty()
                && match self.exchange_kind(&node.name) {
                    Some(ExchangeKind::Fanout | ExchangeKind::ConsistentHash) => true,
                    Some(ExchangeKind::Headers) => false,
                    _ => matches!(keys, Keys::Exactly(_)),
                };
            pending.extend(self.alternate(&node.name).filter(|_| !always_matches));
            for destination in matched.iter().flat_map(|it| it.all.keys()) {
                if self.is_end(destination) || pending.len() > MOST_EXCHANGES {
                    return false;
                }
                pending.push(destination.clone());
            }
        }
        true
    }
}
