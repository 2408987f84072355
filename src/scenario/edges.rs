//! The wires of a board: every way a message can get from one card to another.

use std::collections::BTreeMap;

use super::{NodeId, NodeKind, Policy, Scenario};
use crate::broker::{Argument, DIRECT_REPLY_TO, Name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub kind: EdgeKind,
    /// The binding key, or the routing key that messages are given. Empty where there is none.
    pub key: Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Publish,
    /// A publisher to a queue, through the default exchange.
    DefaultPublish,
    /// Its index in `bindings`.
    Binding(usize),
    Consume,
    /// To an exchange, or to a queue through the default exchange. `policy` names the policy that sets it.
    DeadLetter {
        policy: Option<Name>,
        after_ttl: bool,
    },
    Alternate {
        policy: Option<Name>,
    },
    /// A consumer to an exchange, or to a queue through the default exchange.
    Forward,
    /// The same for a message whose work failed, by its index in the consumer's `retry_routes`.
    Retry(usize),
    /// A consumer to a publisher's reply queue, or to the publisher for a direct reply. Also a server-named reply
    /// queue to its publisher.
    Reply,
}

/// The card that a publish goes to first. The default exchange has none.
pub fn first_stop(exchange: &Name, routing_key: &Name) -> NodeId {
    if exchange.is_empty() { NodeKind::Queue.named(routing_key) } else { NodeKind::Exchange.named(exchange) }
}

impl Scenario {
    /// The wires between cards that exist.
    pub fn edges(&self) -> Vec<Edge> {
        let graph = Graph::new(self);
        graph.wires.into_iter().map(|wire| wire.edge).collect()
    }

    /// Every wire but replies, also those that end at a node that does not exist.
    pub fn routes(&self) -> Vec<Edge> {
        let mut edges = Vec::new();
        let mut add = |from, to, kind, key: &Name| edges.push(Edge { from, to, kind, key: key.clone() });
        let no_key = Name::default();
        for publisher in &self.publishers {
            let kind =
                if publisher.exchange.is_empty() { EdgeKind::DefaultPublish } else { EdgeKind::Publish };
            let to = first_stop(&publisher.exchange, &publisher.routing_key);
            add(NodeKind::Publisher.named(&publisher.name), to, kind, &publisher.routing_key);
        }
        for (index, binding) in self.bindings.iter().enumerate() {
            let [from, to] = binding.ends();
            add(from, to, EdgeKind::Binding(index), &binding.routing_key);
        }
        for consumer in &self.consumers {
            let node = NodeKind::Consumer.named(&consumer.name);
            for queue in &consumer.queues {
                add(NodeKind::Queue.named(queue), node.clone(), EdgeKind::Consume, &no_key);
            }
            for (index, route) in consumer.routes_in_use().iter().enumerate() {
                add(node.clone(), route.first_stop(), EdgeKind::Retry(index), &route.routing_key);
            }
            if let Some(forward) = &consumer.forward {
                let to = first_stop(&forward.exchange, &forward.routing_key);
                add(node, to, EdgeKind::Forward, &forward.routing_key);
            }
        }
        self.add_routes_from_settings(&mut edges);
        edges
    }

    /// Alternate exchanges and dead-letter routes, whether an argument or a policy sets them.
    fn add_routes_from_settings(&self, edges: &mut Vec<Edge>) {
        use Argument::{AlternateExchange, DeadLetterExchange, DeadLetterRoutingKey, MessageTtl};
        let reroutes = |policy: &Policy| {
            [AlternateExchange, DeadLetterExchange, DeadLetterRoutingKey, MessageTtl]
                .iter()
                .any(|argument| policy.definition.contains_key(argument.policy_key()))
        };
        // Declaring a board is costly, and arguments alone need no broker.
        let broker =
            self.policies.iter().any(reroutes).then(|| self.declared().ok()).flatten().unwrap_or_default();
        for exchange in &self.exchanges {
            let setting = broker.query_alternate_exchange(&exchange.name);
            let target =
                setting.and_then(|it| it.value.as_text()).or(AlternateExchange.text_in(&exchange.arguments));
            let Some(target) = target else { continue };
            let [from, to] = [&exchange.name, target].map(|name| NodeKind::Exchange.named(name));
            let kind = EdgeKind::Alternate { policy: setting.and_then(|it| it.policy.clone()) };
            edges.push(Edge { from, to, kind, key: Name::default() });
        }
        for queue in &self.queues {
            let settings = queue.settings(&broker);
            let Some(target) = &settings.dead_letter_exchange else { continue };
            let key = settings.dead_letter_routing_key.clone().unwrap_or_default();
            let policy = settings.setting(DeadLetterExchange).and_then(|it| it.policy.clone());
            let kind = EdgeKind::DeadLetter { policy, after_ttl: settings.message_ttl_ms.is_some() };
            edges.push(Edge {
                from: NodeKind::Queue.named(&queue.name),
                to: first_stop(target, &key),
                kind,
                key,
            });
        }
    }
}

/// An edge, with the places of its ends among the graph's nodes.
pub(super) struct Wire {
    pub from: usize,
    pub to: usize,
    pub edge: Edge,
}

/// A board by number. Nodes are in the order of [`Scenario::cards`].
pub(super) struct Graph {
    pub nodes: Vec<NodeId>,
    pub wires: Vec<Wire>,
    pub numbers: BTreeMap<NodeId, usize>,
}

impl Graph {
    pub fn new(scenario: &Scenario) -> Self {
        let mut graph = Self::of(scenario.nodes(), scenario.routes());
        if scenario.consumers.iter().any(|consumer| consumer.reply.is_some()) {
            graph.add_replies(scenario);
        }
        scenario.reply_queue_edges().for_each(|edge| graph.add(edge));
        graph
    }

    pub fn of(nodes: Vec<NodeId>, edges: Vec<Edge>) -> Self {
        let mut graph = Self { nodes, wires: Vec::new(), numbers: BTreeMap::new() };
        for (number, node) in graph.nodes.iter().enumerate() {
            graph.numbers.insert(node.clone(), number);
        }
        edges.into_iter().for_each(|edge| graph.add(edge));
        graph
    }

    fn add(&mut self, edge: Edge) {
        if let (Some(&from), Some(&to)) = (self.numbers.get(&edge.from), self.numbers.get(&edge.to)) {
            self.wires.push(Wire { from, to, edge });
        }
    }

    /// Draws one reply from each replying consumer, for the first publisher upstream that asks for one.
    fn add_replies(&mut self, scenario: &Scenario) {
        let next = self.neighbours(|wire| Some((wire.from, wire.to)));
        let first_consumer = self.nodes.len() - scenario.programs.len() - scenario.consumers.len();
        let mut seen = vec![false; self.nodes.len()];
        for (number, publisher) in scenario.publishers.iter().enumerate() {
            let Some(reply_to) = &publisher.properties.reply_to else { continue };
            let to = match &**reply_to {
                DIRECT_REPLY_TO => self.nodes[number].clone(),
                _ => NodeKind::Queue.named(reply_to),
            };
            for reached in reach(&next, &[number], &mut seen) {
                let consumer = reached.checked_sub(first_consumer).and_then(|it| scenario.consumers.get(it));
                if consumer.is_some_and(|it| it.reply.is_some()) {
                    let from = self.nodes[reached].clone();
                    self.add(Edge { from, to: to.clone(), kind: EdgeKind::Reply, key: reply_to.clone() });
                }
            }
        }
    }

    /// For each node, where the chosen steps lead from it.
    pub fn neighbours(&self, step: impl Fn(&Wire) -> Option<(usize, usize)>) -> Vec<Vec<usize>> {
        let mut next = vec![Vec::new(); self.nodes.len()];
        for (from, to) in self.wires.iter().filter_map(step) {
            next[from].push(to);
        }
        next
    }
}

/// The nodes not yet seen that can be reached from `starts`, nearest first. It marks them as seen.
pub(super) fn reach(next: &[Vec<usize>], starts: &[usize], seen: &mut [bool]) -> Vec<usize> {
    let mut found: Vec<usize> = Vec::new();
    let (mut candidates, mut expanded) = (starts, 0);
    loop {
        found.extend(candidates.iter().filter(|&&node| !std::mem::replace(&mut seen[node], true)));
        let Some(&node) = found.get(expanded) else { return found };
        candidates = &next[node];
        expanded += 1;
    }
}
