//! Dead letters that come back to their queue with no rejection on the way, which RabbitMQ does not allow.

use std::collections::BTreeSet;

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::key_tree::Keys;
use super::routes::Destinations;
use super::survey::{Presence, Survey, WayIn};
use crate::broker::{EffectiveSettings, ExchangeKind, Name, Overflow, Table};
use crate::convert::definitions::listed;
use crate::scenario::{NodeId, NodeKind};

/// How many queues and exchanges are visited from one queue, besides one for each of its ways in.
const MOST_VISITS: usize = 256;

/// A message at one node of its journey.
struct Visit {
    node: NodeId,
    key: Name,
    /// Its place among the ways in.
    way: usize,
    /// The visit before it.
    from: Option<usize>,
    /// An exchange on the way here also sent a copy elsewhere.
    copied: bool,
}

struct Cycle {
    nodes: Vec<NodeId>,
    way: usize,
    copied: bool,
}

impl Survey<'_> {
    pub fn cycle_findings(&self) -> Vec<Found> {
        let mut findings = Vec::new();
        let mut reported = BTreeSet::new();
        for (queue, settings) in self.simulated_queues() {
            let overflows = settings.has_length_limit() && settings.overflow == Overflow::DropHead;
            let dead_letters_unasked = settings.message_ttl_ms.is_some() || overflows;
            if settings.dead_letter_exchange.is_none() || !dead_letters_unasked || reported.contains(&queue) {
                continue;
            }
            let mut ways = self.ways_in(&queue);
            ways.retain(|way| self.exchange_kind(&way.example.exchange).is_some());
            if settings.dead_letter_routing_key.is_some() {
                ways.insert(0, WayIn::straight_to(&queue.name));
            }
            if let Some(cycle) = self.cycle_from(&queue, &ways) {
                reported.extend(cycle.nodes.iter().cloned());
                findings.push(self.cycle_finding(settings, ways.swap_remove(cycle.way), cycle));
            }
        }
        findings
    }

    fn cycle_finding(&self, settings: &EffectiveSettings, way: WayIn, cycle: Cycle) -> Found {
        let start = cycle.nodes[0].clone();
        let queues: Vec<_> = cycle.nodes.iter().filter(|it| it.kind == NodeKind::Queue).cloned().collect();
        let last = self.broker.query_settings(&queues[queues.len() - 1].name).unwrap_or(settings);
        let expires = settings.message_ttl_ms.is_some();
        let (severity, fate) = self.fate(&start, last, &start, "are dropped");
        let names = |queues: &[NodeId]| listed(queues.iter().map(|queue| &*queue.name));
        let which = match &queues[1..] {
            _ if expires => format!("Messages that expire in {}", names(&queues)),
            [] => "If it fills up, the messages that it pushes out".into(),
            later => {
                format!("If it fills up, the messages that it pushes out expire in {} and", names(later))
            }
        };
        let text = format!(
            "{which} are dead-lettered back to {}. RabbitMQ allows no cycle without a rejection in it, so they \
             {fate}.{}",
            start.name,
            if cycle.copied { " Other queues still get their copies." } else { "" }
        );
        let severity = if cycle.copied || !expires { Severity::Risk } else { severity };
        let recipe = Recipe::Cycle { letter: way.example, nodes: cycle.nodes, expires };
        Found::new(Flaw::ExpiryCycle, severity, &start, text, recipe).also_about(queues[1..].to_vec())
    }

    /// Follows a message of each way in from expiry to expiry, nearest first, until one would come back.
    fn cycle_from(&self, start: &NodeId, ways: &[WayIn]) -> Option<Cycle> {
        let first = |(way, WayIn { example, .. }): (usize, &WayIn)| Visit {
            node: start.clone(),
            key: example.key.clone(),
            way,
            from: None,
            copied: false,
        };
        let mut visits: Vec<Visit> = ways.iter().enumerate().map(first).collect();
        let most = MOST_VISITS + 2 * ways.len();
        let mut seen = BTreeSet::new();
        let mut at = 0;
        while let Some(visit) = visits.get(at) {
            let (way, conditions) = (visit.way, ways[visit.way].conditions);
            let onward = self.onward(visit, start, conditions, most.saturating_sub(visits.len()));
            let copied = visit.copied || onward.copies;
            if onward.reaches_start {
                let path = std::iter::successors(Some(visit), |visit| Some(&visits[visit.from?]));
                let mut nodes: Vec<_> = path.map(|visit| visit.node.clone()).collect();
                nodes.reverse();
                return Some(Cycle { nodes, way, copied });
            }
            for node in onward.nodes {
                if seen.insert((node.clone(), onward.key.clone(), conditions)) {
                    visits.push(Visit { node, key: onward.key.clone(), way, from: Some(at), copied });
                }
            }
            at += 1;
        }
        None
    }

    /// Where a message certainly goes next, if nobody consumes it. It lists no more than `most` nodes.
    fn onward(&self, visit: &Visit, start: &NodeId, conditions: Option<&Table>, most: usize) -> Onward {
        let Visit { node, key, .. } = visit;
        let mut onward = Onward { key: key.clone(), ..Onward::default() };
        if let Some(settings) =
            self.broker.query_settings(&node.name).filter(|_| node.kind == NodeKind::Queue)
        {
            onward.key = settings.dead_letter_routing_key.as_ref().unwrap_or(key).clone();
            onward.nodes.extend(settings.dead_letter_exchange.iter().map(|it| NodeKind::Exchange.named(it)));
        } else if self.presence(node) == Presence::Simulated
            && self.broker.query_ring(&node.name).is_none_or(|(_, ring)| ring.shares().len() < 2)
            && let Some(matched) = self.routes.matching(&node.name, &Keys::Exactly(key.clone()))
        {
            let by_headers = self.exchange_kind(&node.name) == Some(ExchangeKind::Headers);
            let takes = |destinations: &Destinations, node: &NodeId| {
                let is_met = |wanted: &&Table| wanted.is_empty() || Some(*wanted) == conditions;
                destinations.all.get(node).is_some_and(|bindings| !by_headers || bindings.iter().any(is_met))
            };
            onward.reaches_start = matched.iter().any(|it| takes(it, start));
            let mut destinations = matched.iter().flat_map(|it| it.all.keys());
            onward.copies = destinations.next().is_some_and(|first| destinations.any(|other| other != first));
            let passing_on = matched.iter().flat_map(|&it| it.passing_on.iter().map(move |node| (it, node)));
            onward
                .nodes
                .extend(passing_on.take(most).filter(|(it, node)| takes(it, node)).map(|it| it.1.clone()));
            onward.nodes.extend(self.alternate(&node.name).filter(|_| matched.is_empty()));
        }
        onward.nodes.truncate(most);
        onward
    }
}

#[derive(Default)]
struct Onward {
    nodes: Vec<NodeId>,
    key: Name,
    reaches_start: bool,
    /// The message goes to more than one place.
    copies: bool,
}
