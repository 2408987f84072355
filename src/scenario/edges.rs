//! The wires of a board: every way a message can get from one card to another.

use std::collections::BTreeMap;

use super::{NodeId, NodeKind, Policy, Scenario};
use crate::broker::{DIRECT_REPLY_TO, FieldValue, Name, Setting, Table};

pub(super) const DEAD_LETTER_EXCHANGE: &str = "x-dead-letter-exchange";
pub(super) const DEAD_LETTER_KEY: &str = "x-dead-letter-routing-key";
pub(super) const ALTERNATE_EXCHANGE: &str = "alternate-exchange";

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
    /// A consumer to a publisher's reply queue, or to the publisher for a direct reply.
    Reply,
}

/// The card that a publish goes to first. The default exchange has none.
pub fn first_stop(exchange: &Name, routing_key: &Name) -> NodeId {
    if exchange.is_empty() { NodeKind::Queue.named(routing_key) } else { NodeKind::Exchange.named(exchange) }
}

pub(super) fn text_of<'a>(table: &'a Table, key: &str) -> Option<&'a Name> {
    table.get(key)?.as_text()
}

/// A text setting and the policy it comes from. An argument wins over a policy.
fn in_force(argument: &str, arguments: &Table, settings: &[Setting]) -> Option<(Name, Option<Name>)> {
    if let Some(text) = text_of(arguments, argument) {
        return Some((text.clone(), None));
    }
    match settings.iter().find(|setting| *setting.key == *argument.trim_start_matches("x-"))? {
        Setting { value: FieldValue::Text(text), policy, .. } => Some((text.clone(), policy.clone())),
        _ => None,
    }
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
            if let Some(forward) = &consumer.forward {
                let to = first_stop(&forward.exchange, &forward.routing_key);
                add(node, to, EdgeKind::Forward, &forward.routing_key);
            }
        }
        let reroutes = |policy: &Policy| {
            policy.definition.keys().any(|key| {
                key.starts_with("dead-letter-") || &**key == ALTERNATE_EXCHANGE || &**key == "message-ttl"
            })
        };
        let broker = self.policies.iter().any(reroutes).then(|| self.declared().ok()).flatten();
        for exchange in &self.exchanges {
            let settings =
                broker.as_ref().map_or(Vec::new(), |it| it.query_exchange_settings(&exchange.name));
            if let Some((target, policy)) = in_force(ALTERNATE_EXCHANGE, &exchange.arguments, &settings) {
                let [from, to] = [&exchange.name, &target].map(|name| NodeKind::Exchange.named(name));
                add(from, to, EdgeKind::Alternate { policy }, &no_key);
            }
        }
        for queue in &self.queues {
            let settings = broker.as_ref().map_or(Vec::new(), |it| it.query_queue_settings(&queue.name));
            if let Some((target, policy)) = in_force(DEAD_LETTER_EXCHANGE, &queue.arguments, &settings) {
                let key = in_force(DEAD_LETTER_KEY, &queue.arguments, &settings).unwrap_or_default().0;
                let after_ttl = queue.arguments.contains_key("x-message-ttl")
                    || settings.iter().any(|setting| &*setting.key == "message-ttl");
                let kind = EdgeKind::DeadLetter { policy, after_ttl };
                add(NodeKind::Queue.named(&queue.name), first_stop(&target, &key), kind, &key);
            }
        }
        edges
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
        let mut graph = Self { nodes: scenario.nodes(), wires: Vec::new(), numbers: BTreeMap::new() };
        for (number, node) in graph.nodes.iter().enumerate() {
            graph.numbers.insert(node.clone(), number);
        }
        for edge in scenario.routes() {
            graph.add(edge);
        }
        if scenario.consumers.iter().any(|consumer| consumer.reply.is_some()) {
            graph.add_replies(scenario);
        }
        graph
    }

    fn add(&mut self, edge: Edge) {
        if let (Some(&from), Some(&to)) = (self.numbers.get(&edge.from), self.numbers.get(&edge.to)) {
            self.wires.push(Wire { from, to, edge });
        }
    }

    /// Draws one reply from each replying consumer, for the first publisher upstream that asks for one.
    #[inline(never)]
    fn add_replies(&mut self, scenario: &Scenario) {
        let next = self.neighbours(&|wire| Some((wire.from, wire.to)));
        let first_consumer = self.nodes.len() - scenario.consumers.len();
        let mut seen = vec![false; self.nodes.len()];
        for (number, publisher) in scenario.publishers.iter().enumerate() {
            let Some(reply_to) = &publisher.properties.reply_to else { continue };
            let to = match &**reply_to {
                DIRECT_REPLY_TO => self.nodes[number].clone(),
                _ => NodeKind::Queue.named(reply_to),
            };
            for reached in reach(&next, &[number], &mut seen) {
                if reached >= first_consumer && scenario.consumers[reached - first_consumer].reply.is_some() {
                    let from = self.nodes[reached].clone();
                    self.add(Edge { from, to: to.clone(), kind: EdgeKind::Reply, key: reply_to.clone() });
                }
            }
        }
    }

    /// For each node, where the chosen steps lead from it.
    pub fn neighbours(&self, step: &dyn Fn(&Wire) -> Option<(usize, usize)>) -> Vec<Vec<usize>> {
        let mut next = vec![Vec::new(); self.nodes.len()];
        for (from, to) in self.wires.iter().filter_map(step) {
            next[from].push(to);
        }
        next
    }
}

/// The nodes not yet seen that can be reached from `starts`, nearest first. It marks them as seen.
pub(super) fn reach(next: &[Vec<usize>], starts: &[usize], seen: &mut [bool]) -> Vec<usize> {
    let mut found = Vec::new();
    let (mut candidates, mut expanded) = (starts, 0);
    loop {
        found.extend(candidates.iter().filter(|&&node| !std::mem::replace(&mut seen[node], true)));
        let Some(&node) = found.get(expanded) else { return found };
        let node: usize = node;
        candidates = &next[node];
        expanded += 1;
    }
}
