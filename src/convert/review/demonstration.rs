//! A copy of the part of a board that a finding is about, with clients that provoke it.

use std::collections::BTreeSet;

use super::{Demonstration, Letter, Survey};
use crate::broker::{FieldValue, Name, Properties, Table, Via};
use crate::scenario::{
    AckMode, Body, Confirms, Consumer, Exchange, NodeId, NodeKind, OnFailure, Policy, Publisher, Queue,
    Scenario, excerpt, limits,
};

/// How many cards are shown downstream of those that a finding names.
const CONTEXT: usize = 8;
const SHORT_TTL_MS: i64 = 1000;
const SHORT_LIMIT: i64 = 3;

pub(super) enum Recipe {
    /// Publishes something that no binding matches.
    Unroutable,
    /// Publishes something meant for a node that does not exist.
    Undeclared(Letter),
    Reject(Letter),
    Requeue {
        limit: i64,
    },
    Expire {
        letter: Letter,
        cycle: Vec<NodeId>,
    },
    /// Sets the node beside a twin that the hidden policy does apply to.
    Compare(Policy),
}

impl Survey<'_> {
    pub(super) fn stage(&self, node: &NodeId, recipe: Recipe) -> Demonstration {
        let mut named = vec![node.clone()];
        match &recipe {
            Recipe::Expire { cycle, .. } => named.extend(cycle.iter().cloned()),
            Recipe::Compare(policy) => named.extend(targets(&policy.definition)),
            _ => {}
        }
        let entry = match &recipe {
            Recipe::Undeclared(letter) | Recipe::Reject(letter) | Recipe::Expire { letter, .. } => {
                letter.exchange.clone()
            }
            _ => Name::default(),
        };
        // A queue beside the cycle would keep a copy, and the drop would not show in the ledger.
        let context = if matches!(recipe, Recipe::Expire { .. }) { 0 } else { CONTEXT };
        let mut stage = Stage { scenario: self.excerpt(named, context, &entry) };
        let caption = match recipe {
            Recipe::Unroutable => {
                let hops = self.route(&unmatched(node)).hops;
                let misses = hops.first().is_none_or(|hop| hop.via == Via::AlternateExchange);
                stage.unroutable(node, misses)
            }
            Recipe::Undeclared(letter) => stage.undeclared(node, letter),
            Recipe::Reject(letter) => stage.reject(node, letter, self.fate(&node.name)),
            Recipe::Requeue { limit } => stage.requeue(node, limit),
            Recipe::Expire { letter, cycle } => stage.expire(letter, &cycle),
            Recipe::Compare(policy) => stage.compare(node, policy),
        };
        let mut scenario = stage.scenario;
        scenario.title = format!("Demonstration: {}", excerpt(&node.name));
        scenario.lay_out();
        Demonstration { scenario, caption: caption.into() }
    }

    /// The named nodes, a few of those they lead to, and the exchange that the message is published to.
    fn excerpt(&self, mut shown: Vec<NodeId>, context: usize, entry: &Name) -> Scenario {
        let most = shown.len() + context;
        let mut followed = 0;
        while let Some(node) = shown.get(followed) {
            for edge in self.leaving(node) {
                if shown.len() < most && !shown.contains(&edge.to) {
                    shown.push(edge.to.clone());
                }
            }
            followed += 1;
        }
        shown.push(NodeKind::Exchange.named(entry));
        let shown: BTreeSet<NodeId> = shown.into_iter().filter(|node| is_name(&node.name)).collect();
        let mut part = Scenario { policies: self.scenario.policies.clone(), ..Scenario::default() };
        for NodeId { kind, name } in &shown {
            if *kind == NodeKind::Queue {
                let missing = Queue { name: name.clone(), missing: true, ..Queue::default() };
                let queue = self.queues.get(name).map_or(missing, |&it| it.clone());
                part.queues.push(Queue { exclusive: false, ..queue });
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

fn unmatched(exchange: &NodeId) -> Letter {
    Letter { exchange: exchange.name.clone(), key: "no.such.key".into(), headers: Table::new() }
}

/// The exchanges that a policy sends messages to.
fn targets(definition: &Table) -> impl Iterator<Item = NodeId> {
    definition.iter().filter_map(|(key, value)| match value {
        FieldValue::Text(name) if key.ends_with("-exchange") => Some(NodeKind::Exchange.named(name)),
        _ => None,
    })
}

/// Lowers a number that is set, and says whether it did.
fn lower(table: &mut Table, key: &str, most: i64) -> bool {
    match table.get_mut(key) {
        Some(FieldValue::Int(value)) if *value > most => {
            *value = most;
            true
        }
        _ => false,
    }
}

/// Each method that provokes a fault returns the caption.
struct Stage {
    scenario: Scenario,
}

impl Stage {
    fn publish(&mut self, letter: Letter, count: u64) {
        // An internal exchange would refuse the publisher that stands in for whatever feeds it.
        if let Some(exchange) = self.scenario.exchange_mut(&letter.exchange) {
            exchange.internal &= exchange.name.starts_with("amq.");
        }
        let headers = (!letter.headers.is_empty()).then(|| letter.headers.into());
        self.scenario.publishers.push(Publisher {
            name: format!("sender-{}", self.scenario.publishers.len() + 1).into(),
            exchange: letter.exchange,
            routing_key: letter.key,
            body: Body(r#"{"job":{{n}}}"#.into()),
            properties: Properties { delivery_mode: Some(2), headers, ..Properties::default() },
            confirms: Confirms::Each,
            count: Some(count),
            every_ms: 10,
            ..Publisher::default()
        });
    }

    fn fail_on(&mut self, queue: &Name, on_failure: OnFailure) {
        self.scenario.consumers.push(Consumer {
            name: format!("failing-{}", self.scenario.consumers.len() + 1).into(),
            queues: vec![queue.clone()],
            prefetch: 1,
            ack: AckMode::AfterWork,
            work_ms: 10,
            fail_percent: 100,
            on_failure,
            ..Consumer::default()
        });
    }

    fn unroutable(&mut self, exchange: &NodeId, misses: bool) -> String {
        self.publish(unmatched(exchange), 1);
        if !misses {
            self.scenario.bindings.retain(|binding| binding.source != exchange.name);
        }
        let removed =
            if misses { "" } else { " Its bindings are left out of this copy, since they match any key." };
        format!(
            "A message reaches no queue from the {exchange}. It is confirmed all the same, and lost.{removed}"
        )
    }

    fn undeclared(&mut self, node: &NodeId, letter: Letter) -> String {
        self.publish(letter, 1);
        let outcome = match node.kind {
            NodeKind::Queue => "With no other queue in this copy, it is confirmed all the same, and lost.",
            _ => "The broker closes the publisher's channel with a 404.",
        };
        format!("A message is meant for the {node}, which does not exist. {outcome}")
    }

    fn reject(&mut self, queue: &NodeId, letter: Letter, fate: &str) -> String {
        self.publish(letter, 1);
        self.fail_on(&queue.name, OnFailure::Reject);
        format!("A consumer rejects a message from the {queue}. Its dead letters reach no queue, and {fate}.")
    }

    fn requeue(&mut self, queue: &NodeId, limit: i64) -> String {
        self.publish(Letter::straight_to(&queue.name), 1);
        self.fail_on(&queue.name, OnFailure::Requeue);
        let mut caption = format!("A consumer keeps requeueing a message, until the {queue} discards it.");
        if limit > SHORT_LIMIT {
            self.set_argument(&queue.name, "x-delivery-limit", SHORT_LIMIT);
            caption += &format!(" The limit is {SHORT_LIMIT} in this copy, not {limit}.");
        }
        caption
    }

    fn expire(&mut self, letter: Letter, cycle: &[NodeId]) -> String {
        self.publish(letter, 1);
        for queue in cycle.iter().filter(|node| node.kind == NodeKind::Queue) {
            self.set_argument(&queue.name, "x-message-ttl", SHORT_TTL_MS);
        }
        "A message expires, and is dropped when it would come round to a queue that it has expired in. No TTL on \
         its way is longer than a second in this copy."
            .into()
    }

    fn set_argument(&mut self, queue: &str, key: &str, value: i64) {
        if let Some(queue) = self.scenario.queue_mut(queue) {
            queue.arguments.insert(key.into(), FieldValue::Int(value));
        }
    }

    fn compare(&mut self, node: &NodeId, mut policy: Policy) -> String {
        let hidden = policy.name.clone();
        self.scenario.bindings.retain(|binding| !binding.ends().contains(node));
        let copy = self.scenario.duplicate(node);
        let twin = node.kind.named(&"as-intended".into());
        if self.scenario.check_name(&copy, &twin.name).is_ok() {
            self.scenario.rename(&copy, &twin.name);
        }
        let highest = self.scenario.policies.iter().map(|it| it.priority).max().unwrap_or(0);
        (policy.pattern, policy.priority) = (format!("^{}$", twin.name).into(), highest.saturating_add(1));
        let bounds = [
            ("max-length", 2),
            ("max-length-bytes", 20),
            ("delivery-limit", 2),
            ("message-ttl", SHORT_TTL_MS),
        ];
        let lowered = bounds.map(|(key, most)| lower(&mut policy.definition, key, most)).contains(&true);
        let sets = |key: &str| policy.definition.contains_key(key);
        let waits = sets("max-length") || sets("max-length-bytes") || sets("message-ttl");
        for side in [node, &twin] {
            match side.kind {
                NodeKind::Exchange => self.publish(unmatched(side), 1),
                _ => self.publish(Letter::straight_to(&side.name), if waits { 4 } else { 1 }),
            }
            if side.kind == NodeKind::Queue && !waits && sets("delivery-limit") {
                self.fail_on(&side.name, OnFailure::Requeue);
            } else if side.kind == NodeKind::Queue && !waits && sets("dead-letter-exchange") {
                self.fail_on(&side.name, OnFailure::Reject);
            }
        }
        self.scenario.policies.retain(|it| it.operator || it.name != hidden);
        self.scenario.policies.push(policy);
        let scaled = if lowered { ", with its limits scaled down" } else { "" };
        format!("The {node} has a twin here, {}, where the policy {hidden} does apply{scaled}.", twin.name)
    }
}
