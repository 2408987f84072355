//! The clients and changes of settings that provoke each fault.

use super::survey::Letter;
use crate::broker::{Argument, DEFAULT_SEGMENT_BYTES, DELAY_HEADER, FieldValue, Name, Properties, Table};
use crate::scenario::{
    AckMode, Binding, Body, Confirms, Consumer, NodeId, NodeKind, OnFailure, Policy, Publisher, Scenario,
};

const SHORT_TTL_MS: i64 = 1000;
pub const SHORT_LIMIT: i64 = 3;
const SHORT_LENGTH: i64 = 2;
/// More messages than the short length.
const TOO_MANY: u64 = 4;

pub fn unmatched(exchange: &NodeId) -> Letter {
    Letter { exchange: exchange.name.clone(), key: "no.such.key".into(), headers: Table::new() }
}

fn aimed_at(node: &NodeId) -> Letter {
    if node.kind == NodeKind::Queue { Letter::straight_to(&node.name) } else { unmatched(node) }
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
pub struct Stage {
    pub scenario: Scenario,
}

impl Stage {
    pub fn publish(&mut self, letter: Letter, count: u64) {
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

    pub fn fail_on(&mut self, queue: &Name, on_failure: OnFailure) {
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

    /// A requeue that the delivery limit counts.
    fn counted_requeue(&self) -> OnFailure {
        if self.scenario.rabbitmq.counts_only_failures() {
            OnFailure::RejectRequeue
        } else {
            OnFailure::Requeue
        }
    }

    pub fn unroutable(&mut self, exchange: &NodeId, misses: bool) -> String {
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

    pub fn undeclared(&mut self, node: &NodeId, letter: Letter) -> String {
        self.publish(letter, 1);
        // What RabbitMQ refuses to declare does not exist either.
        match node.kind {
            NodeKind::Queue => {
                self.scenario.queue_mut(&node.name).into_iter().for_each(|it| it.missing = true)
            }
            _ => self.scenario.exchange_mut(&node.name).into_iter().for_each(|it| it.missing = true),
        }
        let outcome = match node.kind {
            NodeKind::Queue => "With no other queue in this copy, it is confirmed all the same, and lost.",
            _ => "The broker closes the publisher's channel with a 404.",
        };
        format!("A message is meant for the {node}, which does not exist. {outcome}")
    }

    pub fn reject(&mut self, queue: &NodeId, letter: Letter, at_least_once: bool) -> String {
        self.publish(letter, 1);
        self.fail_on(&queue.name, OnFailure::Reject);
        let fate = if at_least_once { "pile up in the queue, which keeps trying" } else { "are lost" };
        format!("A consumer rejects a message from the {queue}. Its dead letters reach no queue, and {fate}.")
    }

    pub fn reject_unreceived(&mut self, queue: &NodeId, has_exchange: bool) -> String {
        self.publish(Letter::straight_to(&queue.name), 1);
        self.fail_on(&queue.name, OnFailure::Reject);
        let absent = if has_exchange {
            " The queues that take its dead letters are left out of this copy."
        } else {
            ""
        };
        format!(
            "A consumer rejects a message from the {queue}, and it is gone. With at-least-once dead-lettering in \
             force, the queue would keep it until another took it.{absent}"
        )
    }

    pub fn requeue(&mut self, queue: &NodeId, limit: u64) -> String {
        self.publish(Letter::straight_to(&queue.name), 1);
        self.fail_on(&queue.name, self.counted_requeue());
        let mut caption = format!("A consumer keeps requeueing a message, until the {queue} discards it.");
        if limit > SHORT_LIMIT.unsigned_abs() {
            self.set_argument(&queue.name, Argument::DeliveryLimit, SHORT_LIMIT);
            caption += &format!(" The limit is {SHORT_LIMIT} in this copy, not {limit}.");
        }
        caption
    }

    pub fn delay(&mut self, exchange: &NodeId, mut letter: Letter) -> String {
        letter.headers.insert(DELAY_HEADER.into(), SHORT_TTL_MS.into());
        self.publish(letter, 1);
        self.scenario.publishers.iter_mut().for_each(|publisher| publisher.mandatory = true);
        format!(
            "A mandatory message asks the {exchange} for a delay of one second. It is treated as unroutable at once, \
             and routed when the second is over."
        )
    }

    pub fn weightless(&mut self, exchange: &NodeId, binding: &Binding) -> String {
        self.scenario.bindings.retain(|it| it == binding);
        self.publish(unmatched(exchange), 1);
        format!("The broker refuses the binding, so a message reaches no queue from the {exchange}.")
    }

    pub fn overfill(&mut self, queue: &NodeId) -> String {
        self.set_argument(&queue.name, Argument::MaxLength, SHORT_LENGTH);
        self.publish(Letter::straight_to(&queue.name), TOO_MANY);
        format!(
            "{TOO_MANY} messages are sent to the {queue}, which holds no more than {SHORT_LENGTH} in this copy. \
             Watch which are confirmed, and which stay."
        )
    }

    pub fn accumulate(&mut self, stream: &NodeId, has_limit: bool) -> String {
        self.publish(Letter::straight_to(&stream.name), TOO_MANY);
        let queues = vec![stream.name.clone()];
        let mut reader = Consumer {
            name: "reader".into(),
            queues,
            ack: AckMode::AfterWork,
            work_ms: 10,
            ..Consumer::default()
        };
        reader.suit_to_streams();
        self.scenario.consumers.push(reader);
        let caption = format!("{TOO_MANY} messages are sent to the {stream}, and read. All of them stay.");
        if !has_limit {
            return caption;
        }
        // A stream's policy would overrule these.
        self.scenario.policies.clear();
        self.set_argument(&stream.name, Argument::MaxLengthBytes, 1);
        self.set_argument(&stream.name, Argument::MaxSegmentSizeBytes, DEFAULT_SEGMENT_BYTES as i64);
        caption + " Its limit is 1 byte in this copy, but they are in its newest segment."
    }

    pub fn leave_unused(&mut self, queue: &NodeId, expires_ms: u64) -> String {
        self.publish(Letter::straight_to(&queue.name), 1);
        let mut caption = format!("Nobody consumes from the {queue}, so it expires with a message in it.");
        if expires_ms > SHORT_TTL_MS.unsigned_abs() {
            self.set_argument(&queue.name, Argument::Expires, SHORT_TTL_MS);
            caption += " That takes a second in this copy.";
        }
        caption
    }

    pub fn cycle(&mut self, letter: Letter, nodes: &[NodeId], expires: bool) -> String {
        self.publish(letter, if expires { 1 } else { TOO_MANY });
        for queue in nodes.iter().skip(usize::from(!expires)).filter(|node| node.kind == NodeKind::Queue) {
            self.set_argument(&queue.name, Argument::MessageTtl, SHORT_TTL_MS);
        }
        let cause = if expires {
            "A message expires".into()
        } else {
            self.set_argument(&nodes[0].name, Argument::MaxLength, SHORT_LENGTH);
            format!("A message is pushed out of a queue that holds {SHORT_LENGTH} in this copy")
        };
        format!(
            "{cause}, and gets no further when it would come round to that queue again. No TTL on its way is \
             longer than a second here."
        )
    }

    pub fn unaffected(&mut self, node: &NodeId) -> String {
        self.publish(aimed_at(node), 1);
        format!("The {node} takes a message just as it would without the key.")
    }

    pub fn set_argument(&mut self, queue: &str, argument: Argument, value: i64) {
        if let Some(queue) = self.scenario.queue_mut(queue) {
            queue.arguments.insert(argument.name().into(), value.into());
        }
    }

    pub fn compare(&mut self, node: &NodeId, mut policy: Policy, difference: &str) -> String {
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
            ("max-length", SHORT_LENGTH),
            ("max-length-bytes", 20),
            ("delivery-limit", 2),
            ("message-ttl", SHORT_TTL_MS),
        ];
        let lowered = bounds.map(|(key, most)| lower(&mut policy.definition, key, most)).contains(&true);
        let sets = |key: &str| policy.definition.contains_key(key);
        let waits = sets("max-length") || sets("max-length-bytes") || sets("message-ttl");
        for side in [node, &twin] {
            self.publish(aimed_at(side), if waits && side.kind == NodeKind::Queue { TOO_MANY } else { 1 });
            if side.kind == NodeKind::Queue && !waits && sets("delivery-limit") {
                self.fail_on(&side.name, self.counted_requeue());
            } else if side.kind == NodeKind::Queue && !waits && sets("dead-letter-exchange") {
                self.fail_on(&side.name, OnFailure::Reject);
            }
        }
        self.scenario.policies.retain(|it| it.operator || it.name != hidden);
        self.scenario.policies.push(policy);
        let scaled = if lowered { ", with its limits scaled down" } else { "" };
        format!("The {node} has a twin here, {}, where {difference}{scaled}.", twin.name)
    }
}
