//! Policies: which one applies to a queue or exchange. They never merge.

mod pattern;
mod pattern_parser;

use std::rc::Rc;

use pattern::Pattern;

use super::fingerprint::digest;
use super::settings::check_definition;
use super::{Argument, Broker, FieldValue, Malformed, Name, QueueType, Table};
use crate::broker::pack::{Pack, Unpack};

/// What a policy's `apply-to` can be.
pub const APPLY_TO: &[&str] = &["all", "queues", "exchanges", "classic_queues", "quorum_queues", "streams"];

const UNKNOWN_TO_STREAMS: &[&str] = &[
    "expires",
    "message-ttl",
    "dead-letter-exchange",
    "dead-letter-routing-key",
    "dead-letter-strategy",
    "delivery-limit",
    "max-length",
    "max-in-memory-length",
    "max-in-memory-bytes",
    "max-priority",
    "overflow",
    "queue-mode",
    "queue-master-locator",
    "target-group-size",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Exchange,
    Queue(QueueType),
}

impl Subject {
    /// Whether a policy with this key is passed over, because the queue's type does not support it.
    fn rules_out(self, key: &str) -> bool {
        let Self::Queue(queue_type) = self else { return false };
        if queue_type == QueueType::Stream {
            return key.starts_with("ha-") || UNKNOWN_TO_STREAMS.contains(&key);
        }
        match key {
            "max-age" | "stream-max-segment-size-bytes" | "initial-cluster-size" => true,
            "delivery-limit" | "dead-letter-strategy" | "target-group-size" => {
                queue_type == QueueType::Classic
            }
            "max-in-memory-length" | "max-in-memory-bytes" => queue_type == QueueType::Classic,
            "max-priority" | "queue-mode" | "queue-master-locator" => queue_type == QueueType::Quorum,
            _ => key.starts_with("ha-") && queue_type == QueueType::Quorum,
        }
    }
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Policy {
    pub name: Name,
    pattern: Pattern,
    apply_to: Name,
    priority: i64,
    definition: Table,
    digest: u64,
}

impl PartialEq for Policy {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Policy {
    /// One key that a queue's type does not support rules out the whole policy.
    fn applies(&self, name: &str, subject: Subject) -> bool {
        let meant = matches!(
            (&*self.apply_to, subject),
            ("all", _)
                | ("exchanges", Subject::Exchange)
                | ("queues", Subject::Queue(_))
                | ("classic_queues", Subject::Queue(QueueType::Classic))
                | ("quorum_queues", Subject::Queue(QueueType::Quorum))
                | ("streams", Subject::Queue(QueueType::Stream))
        );
        meant && !self.definition.keys().any(|key| subject.rules_out(key)) && self.pattern.matches(name)
    }
}

/// Highest priority first. RabbitMQ leaves ties open; here they go by name.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Ranking(Rc<Vec<Rc<Policy>>>);

impl Ranking {
    pub fn set(
        &mut self,
        name: Name,
        pattern: &str,
        apply_to: &Name,
        priority: i64,
        definition: Table,
    ) -> Result<(), Malformed> {
        let compiled = compile(pattern, apply_to, &definition)?;
        self.clear(&name);
        let at = self.0.partition_point(|other| (priority, &other.name) < (other.priority, &name));
        let digest = digest(&(&name, pattern, apply_to, priority, &definition));
        let policy =
            Policy { name, pattern: compiled, apply_to: apply_to.clone(), priority, definition, digest };
        Rc::make_mut(&mut self.0).insert(at, Rc::new(policy));
        Ok(())
    }

    pub fn clear(&mut self, name: &str) {
        Rc::make_mut(&mut self.0).retain(|policy| *policy.name != *name);
    }

    pub fn matching(&self, name: &str, subject: Subject) -> impl Iterator<Item = &Rc<Policy>> {
        self.0.iter().filter(move |policy| policy.applies(name, subject))
    }
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Policies {
    pub ordinary: Ranking,
    pub operator: Ranking,
}

/// The policies in force on one queue or exchange.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
pub struct InForce {
    ordinary: Option<Rc<Policy>>,
    operator: Option<Rc<Policy>>,
}

impl InForce {
    /// What the ordinary and the operator policy say about a setting, each with the policy's name.
    pub fn values_of(&self, argument: Argument) -> [Option<(&FieldValue, &Name)>; 2] {
        [&self.ordinary, &self.operator].map(|policy| {
            let policy = policy.as_ref()?;
            Some((policy.definition.get(argument.policy_key())?, &policy.name))
        })
    }
}

impl Policies {
    pub fn in_force(&self, name: &str, subject: Subject) -> InForce {
        let first = |ranking: &Ranking| ranking.matching(name, subject).next().cloned();
        let operator = first(&self.operator).filter(|_| subject != Subject::Exchange);
        InForce { ordinary: first(&self.ordinary), operator }
    }

    /// What replaces `current`, if anything does, now that the policy `changed` has been set or cleared.
    pub fn successor(
        &self,
        name: &str,
        subject: Subject,
        current: &InForce,
        changed: &str,
    ) -> Option<InForce> {
        let is_changed = |policy: &&Rc<Policy>| *policy.name == *changed;
        let concerned = current.ordinary.iter().chain(&current.operator).any(|policy| is_changed(&policy))
            || self.all().filter(is_changed).any(|policy| policy.applies(name, subject));
        concerned.then(|| self.in_force(name, subject)).filter(|next| next != current)
    }

    fn all(&self) -> impl Iterator<Item = &Rc<Policy>> {
        self.ordinary.0.iter().chain(self.operator.0.iter())
    }

    pub fn digest(&self) -> u64 {
        self.all().fold(0, |sum, policy| sum.wrapping_add(policy.digest))
    }
}

impl Broker {
    pub(super) fn apply_policies(&mut self, changed: &str) {
        self.exchanges.apply_policies(&self.policies, changed);
        for id in self.queues.ids() {
            let queue = &self.queues[id];
            let (subject, current) = (queue.declared.subject(), &queue.policy);
            if !queue.is_placeholder
                && let Some(policy) =
                    self.policies.successor(queue.declared.public_name(), subject, current, changed)
            {
                self.queues[id].set_policy(policy, &mut self.context);
            }
        }
        self.retime_channels();
    }
}

/// Says why a policy's pattern cannot be used.
pub fn check_pattern(pattern: &str) -> Result<(), String> {
    Pattern::new(pattern).map(drop)
}

/// How many instructions a pattern compiles to, which is what matching it against one name costs.
pub fn pattern_size(pattern: &str) -> usize {
    Pattern::new(pattern).map_or(0, |pattern| pattern.size())
}

/// Says why [`Operation::PolicySet`](super::Operation::PolicySet) would be refused. A key that RabbitMQ
/// itself does not know is allowed, since a plugin may.
pub fn check_policy(pattern: &str, apply_to: &str, definition: &Table) -> Result<(), Malformed> {
    compile(pattern, apply_to, definition).map(drop)
}

fn compile(pattern: &str, apply_to: &str, definition: &Table) -> Result<Pattern, Malformed> {
    if !APPLY_TO.contains(&apply_to) {
        let cause = format!("'{apply_to}' is not one of {}", APPLY_TO.join(", "));
        return Err(Malformed { field: "apply-to", cause });
    }
    check_definition(definition).map_err(|cause| Malformed { field: "definition", cause })?;
    Pattern::new(pattern).map_err(|cause| Malformed { field: "pattern", cause })
}
