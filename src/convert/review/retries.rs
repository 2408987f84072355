//! Retry routes that lead nowhere, that lead to other subscribers too, or that end in a drop.

use std::collections::BTreeSet;

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::stage::Stage;
use super::survey::{Letter, Survey};
use crate::broker::{Message, Name, RETRY_COUNT_HEADER, Table};
use crate::scenario::{AckMode, Consumer, NodeId, NodeKind, OnFailure, RetryRoute};

/// A retry is followed through this many delay queues.
const MOST_DELAYS: usize = 16;

/// Where one retry gets to by itself.
#[derive(Default)]
struct Way {
    /// The exchanges and queues that it passes.
    nodes: Vec<NodeId>,
    /// The queues in which it waits for a consumer or a person.
    ends: BTreeSet<Name>,
    is_unrouted: bool,
}

impl Survey<'_> {
    pub fn retry_findings(&self) -> Vec<Found> {
        let retrying = self.scenario.consumers.iter().filter(|it| it.on_failure == OnFailure::Retry);
        // Equal workers have the same findings.
        let mut seen = BTreeSet::new();
        let mut findings = Vec::new();
        for consumer in retrying {
            let routes: Vec<_> =
                consumer.retry_routes.iter().map(|it| (&it.exchange, &it.routing_key)).collect();
            for queue in consumer.queues.iter().filter(|it| self.broker.query_settings(it).is_some()) {
                if seen.insert((queue, routes.clone(), consumer.acks_early())) {
                    findings.extend(self.retry_finding(consumer, queue));
                }
            }
        }
        findings
    }

    /// The first thing that goes wrong for a message that keeps failing.
    fn retry_finding(&self, consumer: &Consumer, queue: &Name) -> Option<Found> {
        let (name, node) = (&consumer.name, NodeKind::Queue.named(queue));
        let mut nodes = vec![node.clone()];
        let found = |flaw, severity, routes: usize, nodes: Vec<NodeId>, cause: String, outcome: String| {
            let consumer =
                Consumer { retry_routes: consumer.retry_routes[..routes].to_vec(), ..consumer.clone() };
            let text = format!("{cause} {outcome}");
            Found::new(
                flaw,
                severity,
                &node,
                text,
                Recipe::Retry { consumer: consumer.into(), nodes, outcome },
            )
        };
        for (failure, route) in (1..).zip(&consumer.retry_routes) {
            let way = self.way_of(route, failure);
            nodes.extend(way.nodes);
            let start = format!(
                "After failure {failure}, its consumer {name} republishes to the {}",
                route.first_stop()
            );
            if way.is_unrouted {
                let (severity, outcome) = match consumer.acks_early() {
                    true => (Severity::Loss, "The message has been acked already, and is lost."),
                    false => (
                        Severity::Risk,
                        "The message goes back to its queue at once, each time that it fails.",
                    ),
                };
                let cause = format!("{start}, and reaches no queue.");
                return Some(found(Flaw::RetryUnrouted, severity, failure, nodes, cause, outcome.into()));
            }
            if !way.ends.contains(queue) {
                return None;
            }
            let is_read = |other: &&Name| self.scenario.consumers.iter().any(|it| it.queues.contains(other));
            if let Some(other) = way.ends.iter().filter(|other| *other != queue).find(is_read) {
                let cause = format!("{start}, which leads to more than this queue.");
                let outcome =
                    format!("The queue {other} gets a copy of each retry, though nothing failed there.");
                let found = found(Flaw::RetryShared, Severity::Risk, failure, nodes, cause, outcome);
                return Some(found.also_about(vec![NodeKind::Queue.named(other)]));
            }
        }
        let (routes, failure) = (consumer.retry_routes.len(), consumer.retry_routes.len() + 1);
        let (severity, outcome) = match self.broker.query_settings(queue)?.dead_letter_exchange {
            _ if consumer.acks_early() => {
                (Severity::Loss, "The message has been acked already, and is lost.")
            }
            None => {
                (Severity::Risk, "The message is rejected, and dropped for want of a dead-letter exchange.")
            }
            Some(_) => return None,
        };
        let cause = format!("After failure {failure}, its consumer {name} has no retry route left.");
        Some(found(Flaw::RetriesRunOut, severity, routes, nodes, cause, outcome.into()))
    }

    fn way_of(&self, route: &RetryRoute, failure: usize) -> Way {
        let RetryRoute { exchange, routing_key } = route.clone();
        let mut sent = Message { exchange, routing_key, ..Message::default() };
        sent.properties.headers =
            Some(Table::from([(RETRY_COUNT_HEADER.into(), (failure as i64).into())]).into());
        let (mut way, mut letters, mut delays) = (Way::default(), vec![sent], BTreeSet::new());
        while let Some(letter) = letters.pop() {
            let routed = self.broker.query_route(&letter, false);
            let passed = routed.hops.iter().filter(|hop| hop.to_exchange).map(|hop| &hop.destination);
            let exchanges: Vec<_> = passed.chain([&letter.exchange]).collect();
            // The message's own headers and ids are not known here.
            let may_depend = |name: &&Name| {
                self.exchanges.get(*name).is_some_and(|it| it.reads_headers() || it.hashed().is_some())
            };
            way.is_unrouted |= delays.is_empty()
                && routed.queues.is_empty()
                && routed.not_simulated.is_empty()
                && !exchanges.iter().any(may_depend);
            way.nodes.extend(exchanges.into_iter().map(|name| NodeKind::Exchange.named(name)));
            for queue in routed.queues {
                way.nodes.push(NodeKind::Queue.named(&queue));
                let is_delay = self.dead_letters_expired(&queue)
                    && !self.scenario.consumers.iter().any(|it| it.queues.contains(&queue));
                let Some(settings) = self.broker.query_settings(&queue).filter(|_| is_delay) else {
                    way.ends.insert(queue);
                    continue;
                };
                if delays.len() < MOST_DELAYS && delays.insert(queue) {
                    letters.push(Message {
                        exchange: settings.dead_letter_exchange.clone().unwrap_or_default(),
                        routing_key: settings
                            .dead_letter_routing_key
                            .as_ref()
                            .unwrap_or(&letter.routing_key)
                            .clone(),
                        ..letter.clone()
                    });
                }
            }
        }
        way
    }
}

impl Stage {
    pub fn retry(&mut self, queue: &NodeId, consumer: &Consumer, outcome: &str) -> String {
        self.publish(Letter::straight_to(&queue.name), 1);
        self.fail_on(&queue.name, OnFailure::Retry);
        if let Some(failing) = self.scenario.consumers.last_mut() {
            failing.retry_routes.clone_from(&consumer.retry_routes);
            failing.ack = if consumer.acks_early() { consumer.ack } else { AckMode::AfterWork };
        }
        format!(
            "A consumer with the retry routes of {} keeps failing on one message. {outcome}",
            consumer.name
        )
    }
}
