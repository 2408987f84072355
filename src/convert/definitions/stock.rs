//! What RabbitMQ refuses when it has no plugins.

use super::notes::{is_too_new, listed, policy_title};
use super::spelling::meant_policy_key;
use crate::broker::{
    Argument, DELAYED_TYPE, ExchangeKind, Name, QueueType, TRANSIENT_SHARED_QUEUES, Version,
};
use crate::scenario::{BareBroker, Exchange, Policy, Queue};

/// The policy keys that it knows besides the simulated ones.
const OTHER_POLICY_KEYS: [&str; 8] = [
    "initial-cluster-size",
    "max-in-memory-bytes",
    "max-in-memory-length",
    "queue-leader-locator",
    "queue-master-locator",
    "queue-mode",
    "queue-version",
    "target-group-size",
];
const OPERATOR_POLICY_KEYS: [&str; 11] = [
    "delivery-limit",
    "expires",
    "max-in-memory-bytes",
    "max-in-memory-length",
    "max-length",
    "max-length-bytes",
    "message-ttl",
    "overflow",
    "queue-master-locator",
    "queue-version",
    "target-group-size",
];

pub fn policy_keys() -> impl Iterator<Item = &'static str> {
    Argument::of_policies().map(Argument::policy_key).chain(OTHER_POLICY_KEYS)
}

pub fn is_known_policy_key(policy: &Policy, key: &str, version: Version) -> bool {
    let is_of_retry = Argument::OF_DELAYED_RETRY.iter().any(|it| it.policy_key() == key);
    match policy.operator {
        _ if is_of_retry => version.has_delayed_retry(),
        true => OPERATOR_POLICY_KEYS.contains(&key),
        false if key == Argument::ConsumerDisconnectedTimeout.policy_key() => {
            version.knows(Argument::ConsumerDisconnectedTimeout)
        }
        false => policy_keys().any(|known| known == key),
    }
}

/// A sentence for each misspelt key of a policy, and one for its other unknown keys.
pub fn unknown_key_refusals(policy: &Policy, version: Version) -> Vec<Name> {
    let subject = policy_title(policy);
    let (mut sentences, mut others) = (Vec::new(), Vec::new());
    for key in policy.definition.keys().filter(|key| !is_known_policy_key(policy, key, version)) {
        match meant_policy_key(key) {
            _ if is_too_new(key, version) => {
                sentences.push(format!("{key} in the {subject}: it needs RabbitMQ 4.3."))
            }
            Some(meant) => sentences.push(format!("{key} in the {subject}. Did you mean \"{meant}\"?")),
            None => others.push(&**key),
        }
    }
    if !others.is_empty() {
        let cause = match policy.operator && others.iter().all(|key| policy_keys().any(|known| known == *key))
        {
            true => "only an ordinary policy may set that",
            false => "removed from RabbitMQ, or part of a plugin",
        };
        sentences.push(format!("{} in the {subject}: {cause}.", listed(others)));
    }
    sentences.into_iter().map(Name::from).collect()
}

pub struct StockBroker(BareBroker);

impl StockBroker {
    pub fn new(version: Version) -> Self {
        Self(BareBroker::new(version))
    }

    pub fn exchange_refusal(&mut self, exchange: &Exchange) -> Option<String> {
        match &*exchange.kind {
            "x-local-random" => None,
            kind if kind.starts_with("x-") => Some(format!("its type, {kind}, needs a plugin")),
            _ => self.0.declare(exchange.declaration()).err(),
        }
    }

    /// What a broker says that has the hash and the delayed-message plugin, and whichever one the exchange delays for.
    pub fn refusal_with_plugins(&mut self, exchange: &Exchange) -> Option<String> {
        let delays_for =
            exchange.arguments.get(DELAYED_TYPE).and_then(|it| it.as_text()).filter(|_| exchange.delays());
        let is_unknown =
            delays_for.is_some_and(|it| it.starts_with("x-") && ExchangeKind::parse(it).is_none());
        self.0.declare(exchange.declaration()).err().filter(|_| !is_unknown)
    }

    pub fn queue_refusal(&mut self, queue: &Queue) -> Option<String> {
        match queue.queue_type() {
            QueueType::Stream if !queue.durable || queue.auto_delete => {
                Some("a stream must be durable, and not auto-delete".into())
            }
            QueueType::Stream => None,
            _ => self.0.declare(queue.declaration()).err().map(|text| {
                match text.contains(TRANSIENT_SHARED_QUEUES) {
                    true => "a queue must be durable or exclusive".into(),
                    false => text,
                }
            }),
        }
    }
}
