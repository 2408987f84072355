//! What a queue was declared with, and RabbitMQ's checks on it, in RabbitMQ's order.

use crate::broker::connection::ConnectionId;
use crate::broker::policy::Subject;
use crate::broker::refusal::{Outcome, Quoted, Refusal, Resource, precondition_failed};
use crate::broker::{FieldValue, Malformed, Name, QueueDeclare, Table};

const TEN_YEARS_MS: u64 = 315_360_000_000;

// The arguments that each type knows, in the order a redeclaration compares them.
const CLASSIC_ARGUMENTS: &[&str] = &[
    "x-expires",
    "x-message-ttl",
    "x-dead-letter-exchange",
    "x-dead-letter-routing-key",
    "x-max-length",
    "x-max-length-bytes",
    "x-max-priority",
    "x-overflow",
    "x-queue-mode",
    "x-queue-version",
    "x-single-active-consumer",
    "x-queue-type",
    "x-queue-master-locator",
    "x-queue-leader-locator",
];
const QUORUM_ARGUMENTS: &[&str] = &[
    "x-dead-letter-exchange",
    "x-dead-letter-routing-key",
    "x-dead-letter-strategy",
    "x-expires",
    "x-max-length",
    "x-max-length-bytes",
    "x-max-in-memory-length",
    "x-max-in-memory-bytes",
    "x-overflow",
    "x-single-active-consumer",
    "x-queue-type",
    "x-quorum-initial-group-size",
    "x-delivery-limit",
    "x-message-ttl",
    "x-queue-leader-locator",
];
const STREAM_ONLY_ARGUMENTS: &[&str] =
    &["x-max-age", "x-stream-max-segment-size-bytes", "x-initial-cluster-size"];
const STREAM_CONSUMER_ARGUMENTS: &[&str] =
    &["x-stream-offset", "x-stream-filter", "x-stream-match-unfiltered"];

pub const OVERFLOW_MODES: &[&str] = &["drop-head", "reject-publish", "reject-publish-dlx"];
pub const DEAD_LETTER_STRATEGIES: &[&str] = &["at-most-once", "at-least-once"];
const LEADER_LOCATORS: &[&str] = &["client-local", "balanced", "random", "least-leaders", "min-masters"];

#[derive(Clone, Copy)]
enum Rule {
    Integer,
    Count,
    PositiveCount,
    Duration,
    PositiveDuration,
    Priority,
    Version,
    Flag,
    Text,
    DeadLetterKey,
    /// With the name of the error.
    OneOf(&'static [&'static str], &'static str),
    /// With what the error calls it.
    Supported(&'static [&'static str], &'static str),
}

/// `undefined` means classic.
const QUEUE_TYPE: Rule = Rule::Supported(&["classic", "quorum", "stream", "undefined"], "queue type");

/// In the order they are checked. `x-delivery-limit` and `x-consumer-timeout` have no check.
const RULES: &[(&str, Rule)] = &[
    ("x-expires", Rule::PositiveDuration),
    ("x-message-ttl", Rule::Duration),
    ("x-dead-letter-exchange", Rule::Text),
    ("x-dead-letter-routing-key", Rule::DeadLetterKey),
    ("x-dead-letter-strategy", Rule::OneOf(DEAD_LETTER_STRATEGIES, "invalid_dlx_strategy")),
    ("x-max-length", Rule::Count),
    ("x-max-length-bytes", Rule::Count),
    ("x-max-in-memory-length", Rule::Count),
    ("x-max-in-memory-bytes", Rule::Count),
    ("x-max-priority", Rule::Priority),
    ("x-overflow", Rule::OneOf(OVERFLOW_MODES, "invalid_overflow")),
    ("x-queue-mode", Rule::Supported(&["default", "lazy"], "queue mode")),
    ("x-queue-version", Rule::Version),
    ("x-single-active-consumer", Rule::Flag),
    ("x-quorum-initial-group-size", Rule::PositiveCount),
    ("x-queue-leader-locator", Rule::OneOf(LEADER_LOCATORS, "invalid_queue_locator_arg")),
];

impl Rule {
    /// The error is the term that RabbitMQ prints.
    fn check(self, value: &FieldValue, arguments: &Table) -> Result<(), String> {
        let kind = value.type_name();
        let sentence = |text: String| Quoted(&text).to_string();
        Err(match (self, value) {
            (Self::Flag, FieldValue::Bool(_)) | (Self::Text, FieldValue::Text(_)) => return Ok(()),
            (Self::DeadLetterKey, FieldValue::Text(_))
                if arguments.contains_key("x-dead-letter-exchange") =>
            {
                return Ok(());
            }
            (Self::DeadLetterKey, FieldValue::Text(_)) => "routing_key_but_no_dlx_defined".into(),
            (Self::OneOf(known, _) | Self::Supported(known, _), FieldValue::Text(text))
                if known.contains(&&**text) =>
            {
                return Ok(());
            }
            (Self::OneOf(_, error), FieldValue::Text(_)) => error.into(),
            (Self::Supported(_, what), FieldValue::Text(text)) => {
                sentence(format!("unsupported {what} '{text}'"))
            }
            (Self::Flag | Self::Text | Self::DeadLetterKey | Self::OneOf(..) | Self::Supported(..), _) => {
                format!("{{unacceptable_type,{kind}}}")
            }
            (Self::Integer, FieldValue::Int(_)) => return Ok(()),
            (_, FieldValue::Int(number @ ..0)) => format!("{{value_negative,{number}}}"),
            (Self::PositiveCount | Self::PositiveDuration, FieldValue::Int(0)) => "{value_zero,0}".into(),
            (Self::Duration | Self::PositiveDuration, FieldValue::Int(ms)) => {
                return check_duration(&ms.to_string());
            }
            (Self::Priority, FieldValue::Int(number @ 256..)) => format!("{{max_value_exceeded,{number}}}"),
            (Self::Version, FieldValue::Int(number @ (0 | 3..))) => {
                sentence(format!("unsupported queue version '{number}'"))
            }
            (_, FieldValue::Int(_)) => return Ok(()),
            _ => sentence(format!("expected integer, got {kind}")),
        })
    }
}

/// Takes digits, because an `expiration` may be a number of any size.
pub fn check_duration(ms: &str) -> Result<(), String> {
    match ms.parse::<u64>() {
        Ok(..=TEN_YEARS_MS) => Ok(()),
        _ if ms.starts_with('-') => Err(format!("{{value_negative,{ms}}}")),
        _ => Err(format!("{{value_too_large,{ms}}}")),
    }
}

#[derive(Clone, Debug)]
pub struct Declared {
    pub name: Name,
    pub durable: bool,
    pub auto_delete: bool,
    pub owner: Option<ConnectionId>,
    /// Always with `x-queue-type`.
    pub arguments: Table,
    pub quorum: bool,
    pub single_active: bool,
    /// Zero for a queue without priorities.
    pub max_priority: u8,
}

impl Declared {
    pub fn new(declare: QueueDeclare, owner: Option<ConnectionId>) -> Self {
        let QueueDeclare { queue: name, durable, auto_delete, mut arguments, .. } = declare;
        if !arguments.contains_key("x-queue-type") {
            arguments.insert("x-queue-type".into(), "classic".into());
        }
        let max_priority = arguments.get("x-max-priority").and_then(FieldValue::as_int);
        Self {
            name,
            durable: durable && owner.is_none(),
            auto_delete,
            owner,
            quorum: arguments.get("x-queue-type") == Some(&"quorum".into()),
            single_active: arguments.get("x-single-active-consumer") == Some(&FieldValue::Bool(true)),
            max_priority: max_priority.map_or(0, |max| max.clamp(1, 255) as u8),
            arguments,
        }
    }

    pub fn subject(&self) -> Subject {
        if self.quorum { Subject::QuorumQueue } else { Subject::ClassicQueue }
    }

    fn known_arguments(&self) -> &'static [&'static str] {
        if self.quorum { QUORUM_ARGUMENTS } else { CLASSIC_ARGUMENTS }
    }

    pub fn check_server_named(&self) -> Outcome {
        let Some(kind) = self.replicated_type() else { return Ok(()) };
        Err(precondition_failed(format!("Cannot declare a server-named queue for type rabbit_{kind}_queue")))
    }

    fn replicated_type(&self) -> Option<&str> {
        let kind = self.arguments.get("x-queue-type")?.as_text()?;
        matches!(&**kind, "quorum" | "stream").then_some(kind)
    }

    pub fn check_equivalent(&self, new: &Self) -> Outcome {
        let resource = Resource::Queue(&self.name);
        resource.check_same_flag("durable", new.durable, self.durable)?;
        resource.check_same_flag("auto_delete", new.auto_delete, self.auto_delete)?;
        let same = |key: &&str| resource.check_same(key, new.arguments.get(*key), self.arguments.get(*key));
        self.known_arguments().iter().try_for_each(same)
    }

    /// Only a new queue is checked.
    pub fn check(&self) -> Outcome {
        let resource = Resource::Queue(&self.name);
        resource.check_names_exchange(&self.arguments, "x-dead-letter-exchange")?;
        self.check_value(&self.arguments, "x-queue-type", QUEUE_TYPE)?;
        if self.replicated_type() == Some("stream") {
            self.check_replicable()?;
            let cause = "streams are not simulated".into();
            return Err(Refusal::NotSimulated(Malformed { field: "arguments.x-queue-type", cause }));
        }
        let known = self.known_arguments();
        for (key, rule) in RULES.iter().filter(|(key, _)| known.contains(key)) {
            self.check_value(&self.arguments, key, *rule)?;
        }
        let of_any_type = [CLASSIC_ARGUMENTS, QUORUM_ARGUMENTS, STREAM_ONLY_ARGUMENTS];
        self.check_keys(&self.arguments, &|key| {
            !known.contains(&key) && of_any_type.iter().any(|keys| keys.contains(&key))
        })?;
        if self.quorum { self.check_replicable() } else { Ok(()) }
    }

    fn check_replicable(&self) -> Outcome {
        let resource = Resource::Queue(&self.name);
        let refused = [
            (self.auto_delete, "auto-delete"),
            (self.owner.is_some(), "exclusive-owner"),
            (!self.durable, "non-durable"),
        ];
        match refused.iter().find(|(asked, _)| *asked) {
            Some((_, property)) => {
                Err(precondition_failed(format!("invalid property '{property}' for {resource}")))
            }
            None => Ok(()),
        }
    }

    fn check_value(&self, arguments: &Table, key: &str, rule: Rule) -> Outcome {
        let checked = arguments.get(key).map_or(Ok(()), |value| rule.check(value, arguments));
        let resource = Resource::Queue(&self.name);
        checked.map_err(|cause| precondition_failed(format!("invalid arg '{key}' for {resource}: {cause}")))
    }

    fn check_keys(&self, arguments: &Table, is_foreign: &dyn Fn(&str) -> bool) -> Outcome {
        let Some(key) = arguments.keys().find(|key| is_foreign(key)) else { return Ok(()) };
        let (resource, kind) = (Resource::Queue(&self.name), if self.quorum { "quorum" } else { "classic" });
        Err(precondition_failed(format!(
            "invalid arg '{key}' for {resource} of queue type rabbit_{kind}_queue"
        )))
    }
}

pub fn check_consumer_arguments(queue: &Declared, arguments: &Table) -> Outcome {
    queue.check_value(arguments, "x-priority", Rule::Integer)?;
    queue.check_keys(arguments, &|key| STREAM_CONSUMER_ARGUMENTS.contains(&key))
}
