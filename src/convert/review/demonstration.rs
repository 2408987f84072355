//! A copy of the part of a board that a finding is about, with clients that provoke it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::stage::{Stage, unmatched};
use super::survey::{Letter, Survey};
use crate::broker::{ExchangeKind, FieldValue, Message, Name, Table, Version, Via, simulates_policy_key};
use crate::scenario::{
    Binding, Consumer, Exchange, NodeId, NodeKind, Policy, Queue, Scenario, excerpt, limits,
};

/// How many cards are shown downstream of those that a finding names.
pub const CONTEXT: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Demonstration {
    /// The part of the board that matters, with clients that provoke the fault unprompted.
    pub scenario: Scenario,
    /// What to watch for, and whatever was changed to make it quick.
    pub caption: Name,
}

impl Demonstration {
    pub(super) fn new(mut scenario: Scenario, node: &NodeId, caption: String) -> Self {
        scenario.title = format!("Demonstration: {}", excerpt(&node.name));
        // Its scaled-down policies have the names of the real ones, which an export for their host would replace.
        scenario.vhost = "demonstration".into();
        scenario.lay_out();
        Self { scenario, caption: caption.into() }
    }
}

pub(super) enum Recipe {
    /// Publishes something that no binding matches.
    Unroutable,
    /// Publishes something meant for a node that does not exist.
    Undeclared(Letter),
    Reject(Letter),
    /// Rejects a message while nothing can take the dead letter.
    RejectUnreceived,
    Requeue {
        limit: u64,
    },
    /// Has a copy of the consumer fail on a message until it is past these routes, which lead to these nodes.
    Retry {
        consumer: Box<Consumer>,
        nodes: Vec<NodeId>,
        outcome: String,
    },
    /// Publishes a mandatory message with a short delay.
    Delay(Letter),
    /// Publishes to a hash exchange that has only this binding.
    Weightless(Binding),
    /// Publishes more than the queue holds.
    Overfill,
    /// Has a stream keep what has been read.
    Accumulate {
        has_limit: bool,
    },
    /// Leaves the queue without a consumer until it expires.
    Unused {
        expires_ms: u64,
    },
    /// The first of the nodes dead-letters because of its TTL if it `expires`, and otherwise its length limit.
    Cycle {
        letter: Letter,
        nodes: Vec<NodeId>,
        expires: bool,
    },
    /// Sets the node beside a twin to which the policy applies.
    Compare {
        policy: Policy,
        difference: String,
    },
    /// Publishes to a node whose fault changes nothing that is simulated.
    Unaffected,
}

impl Recipe {
    /// Shows what a misspelt key would have done, given a policy that has it right.
    pub fn corrected(policy: Policy) -> Self {
        match policy.refusal(Version::NEWEST).is_none()
            && policy.definition.keys().any(|key| simulates_policy_key(key))
        {
            true => Self::Compare { policy, difference: "the key is spelt as RabbitMQ knows it".into() },
            false => Self::Unaffected,
        }
    }
}

impl Survey<'_> {
    pub fn stage(&self, node: &NodeId, recipe: Recipe) -> Demonstration {
        let mut stage = Stage { scenario: self.cards_for(node, &recipe) };
        let settings = self.broker.query_settings(&node.name).filter(|_| node.kind == NodeKind::Queue);
        let caption = match recipe {
            Recipe::Unroutable => {
                let Letter { exchange, key, .. } = unmatched(node);
                let message = Message { exchange, routing_key: key, ..Message::default() };
                let hops = self.broker.query_route(&message, false).hops;
                stage.unroutable(node, hops.first().is_none_or(|hop| hop.via == Via::AlternateExchange))
            }
            Recipe::Undeclared(letter) => stage.undeclared(node, letter),
            Recipe::Reject(letter) => {
                stage.reject(node, letter, settings.is_some_and(|it| it.dead_letters_at_least_once()))
            }
            Recipe::RejectUnreceived => {
                stage.reject_unreceived(node, settings.is_some_and(|it| it.dead_letter_exchange.is_some()))
            }
            Recipe::Requeue { limit } => stage.requeue(node, limit),
            Recipe::Retry { consumer, outcome, .. } => stage.retry(node, &consumer, &outcome),
            Recipe::Delay(letter) => stage.delay(node, letter),
            Recipe::Weightless(binding) => stage.weightless(node, &binding),
            Recipe::Overfill => stage.overfill(node),
            Recipe::Accumulate { has_limit } => stage.accumulate(node, has_limit),
            Recipe::Unused { expires_ms } => stage.leave_unused(node, expires_ms),
            Recipe::Cycle { letter, nodes, expires } => stage.cycle(letter, &nodes, expires),
            Recipe::Compare { policy, difference } => stage.compare(node, policy, &difference),
            Recipe::Unaffected => stage.unaffected(node),
        };
        Demonstration::new(stage.scenario, node, caption)
    }

    fn cards_for(&self, node: &NodeId, recipe: &Recipe) -> Scenario {
        let (named, context) = match recipe {
            // A queue beside the cycle would keep a copy, and the drop would not show in the ledger.
            Recipe::Cycle { nodes, .. } | Recipe::Retry { nodes, .. } => (nodes.clone(), 0),
            Recipe::Weightless(binding) => (binding.ends().into(), 0),
            Recipe::RejectUnreceived => (vec![node.clone()], 0),
            Recipe::Compare { policy, .. } => {
                ([node.clone()].into_iter().chain(targets(&policy.definition)).collect(), CONTEXT)
            }
            _ => (vec![node.clone()], CONTEXT),
        };
        let entry = match recipe {
            Recipe::Undeclared(letter) | Recipe::Reject(letter) | Recipe::Cycle { letter, .. } => {
                letter.exchange.clone()
            }
            _ => Name::default(),
        };
        let mut part = self.excerpt(named, context, &entry);
        // The publisher stands in for whatever feeds the queue, and must get through.
        if let Some(exchange) = part.exchange_mut(&entry).filter(|it| it.is_delayed_topic()) {
            exchange.kind = ExchangeKind::Topic.as_str().into();
        }
        part
    }

    /// The named nodes, a few of those they lead to, and the exchange that the message is published to.
    pub fn excerpt(&self, mut shown: Vec<NodeId>, context: usize, entry: &Name) -> Scenario {
        let most = shown.len() + context;
        let mut followed = 0;
        while let Some(node) = shown.get(followed) {
            for next in self.leaving.get(node).into_iter().flatten() {
                if shown.len() < most && !shown.contains(next) {
                    shown.push(next.clone());
                }
            }
            followed += 1;
        }
        shown.push(NodeKind::Exchange.named(entry));
        let shown: BTreeSet<NodeId> = shown.into_iter().filter(|node| is_name(&node.name)).collect();
        let mut part =
            Scenario { policies: self.scenario.policies.clone(), ..Scenario::on(self.scenario.rabbitmq) };
        for NodeId { kind, name } in &shown {
            if *kind == NodeKind::Queue {
                let missing = Queue { name: name.clone(), missing: true, ..Queue::default() };
                let queue = self.queues.get(name).map_or(missing, |&it| it.clone());
                // Whatever was exclusive is shared here, and from 4.3 must then be durable.
                let durable =
                    queue.durable || (queue.exclusive && !part.rabbitmq.permits_transient_shared_queues());
                part.queues.push(Queue { exclusive: false, server_named: false, durable, ..queue });
            } else {
                let missing = Exchange { name: name.clone(), missing: true, ..Exchange::default() };
                let exchange = self.exchanges.get(name).map(|&it| it.clone());
                part.exchanges.push(exchange.or(Exchange::built_in(name)).unwrap_or(missing));
            }
        }
        let within =
            self.scenario.bindings.iter().filter(|it| it.ends().iter().all(|end| shown.contains(end)));
        part.bindings = within.cloned().collect();
        part
    }
}

fn is_name(name: &str) -> bool {
    (1..=limits::NAME_BYTES).contains(&name.len())
}

/// The exchanges that a policy sends messages to.
fn targets(definition: &Table) -> impl Iterator<Item = NodeId> {
    definition.iter().filter_map(|(key, value)| match value {
        FieldValue::Text(name) if key.ends_with("-exchange") => Some(NodeKind::Exchange.named(name)),
        _ => None,
    })
}
