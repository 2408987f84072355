//! The keys of a policy, and how each meets the argument of the same meaning.

use super::{InForce, Subject};
use crate::broker::queue::{DEAD_LETTER_STRATEGIES, OVERFLOW_MODES};
use crate::broker::{FieldValue, Setting, Table};

#[derive(Clone, Copy)]
enum Values {
    Text,
    OneOf(&'static [&'static str]),
    From(i64),
}

/// The keys that are simulated. A queue's argument is `x-` and the key; an exchange's is the key itself.
const KEYS: &[(&str, Values)] = &[
    ("alternate-exchange", Values::Text),
    ("max-length", Values::From(0)),
    ("max-length-bytes", Values::From(0)),
    ("overflow", Values::OneOf(OVERFLOW_MODES)),
    ("message-ttl", Values::From(0)),
    ("expires", Values::From(1)),
    ("dead-letter-exchange", Values::Text),
    ("dead-letter-routing-key", Values::Text),
    ("dead-letter-strategy", Values::OneOf(DEAD_LETTER_STRATEGIES)),
    ("delivery-limit", Values::From(i64::MIN)),
    ("consumer-timeout", Values::From(0)),
];

/// Simulated arguments that no policy can set.
const ARGUMENTS_ONLY: &[&str] = &["x-queue-type", "x-max-priority", "x-single-active-consumer"];

/// Whether the key changes what this broker does. Others are accepted and have no effect.
pub fn simulates_policy_key(key: &str) -> bool {
    KEYS.iter().any(|(known, _)| *known == key)
}

/// Whether a queue's or exchange's argument changes what this broker does.
pub fn simulates_argument(key: &str) -> bool {
    let of_queue = |key| key != "alternate-exchange" && simulates_policy_key(key);
    key == "alternate-exchange"
        || ARGUMENTS_ONLY.contains(&key)
        || key.strip_prefix("x-").is_some_and(of_queue)
}

pub fn rules_out(key: &str, subject: Subject) -> bool {
    match key {
        "max-age" | "stream-max-segment-size-bytes" | "initial-cluster-size" => subject != Subject::Exchange,
        "delivery-limit" | "dead-letter-strategy" | "target-group-size" => subject == Subject::ClassicQueue,
        "max-in-memory-length" | "max-in-memory-bytes" => subject == Subject::ClassicQueue,
        "max-priority" | "queue-mode" | "queue-master-locator" => subject == Subject::QuorumQueue,
        _ => key.starts_with("ha-") && subject == Subject::QuorumQueue,
    }
}

pub fn check_definition(definition: &Table) -> Result<(), String> {
    if definition.is_empty() {
        return Err("a policy needs at least one key".into());
    }
    for (key, values) in KEYS {
        let wanted = match (definition.get(*key), values) {
            (None, _) | (Some(FieldValue::Text(_)), Values::Text) => continue,
            (Some(FieldValue::Text(text)), Values::OneOf(known)) if known.contains(&&**text) => continue,
            (Some(FieldValue::Int(number)), Values::From(least)) if number >= least => continue,
            (_, Values::Text) => "text".into(),
            (_, Values::OneOf(known)) => format!("one of {}", known.join(", ")),
            (_, Values::From(i64::MIN)) => "a whole number".into(),
            (_, Values::From(least)) => format!("a whole number, {least} or more"),
        };
        return Err(format!("{key} must be {wanted}"));
    }
    Ok(())
}

pub fn settings_in_force(subject: Subject, arguments: &Table, policies: &InForce) -> Vec<Setting> {
    let (keys, prefix) = if subject == Subject::Exchange { (&KEYS[..1], "") } else { (&KEYS[1..], "x-") };
    let in_force = |key: &str| {
        let argument = arguments.get(&*[prefix, key].concat());
        let [ordinary, operator] = [&policies.ordinary, &policies.operator].map(|policy| {
            policy.as_ref().and_then(|policy| Some((policy.definition.get(key)?, Some(&policy.name))))
        });
        let from_policy = match (ordinary, operator) {
            (Some((own, _)), Some((imposed, _))) if is_stricter(own, imposed) => ordinary,
            _ => operator.or(ordinary),
        };
        let (value, policy) = match (argument, from_policy) {
            (Some(argument), Some((value, _))) if !policy_wins(key, subject, value, argument) => {
                (argument, None)
            }
            _ => from_policy.or(argument.map(|argument| (argument, None)))?,
        };
        Some(Setting { key: key.into(), value: value.clone(), policy: policy.cloned() })
    };
    keys.iter().filter_map(|(key, _)| in_force(key)).collect()
}

/// Of two numbers the stricter wins. Of two texts the argument does, but for a quorum queue's overflow.
fn policy_wins(key: &str, subject: Subject, policy: &FieldValue, argument: &FieldValue) -> bool {
    is_stricter(policy, argument) || (key == "overflow" && subject == Subject::QuorumQueue)
}

/// A negative number, or a value that is no number, sets no limit.
fn is_stricter(value: &FieldValue, other: &FieldValue) -> bool {
    let limit =
        |value: &FieldValue| value.as_int().and_then(|number| u64::try_from(number).ok()).unwrap_or(u64::MAX);
    limit(value) < limit(other)
}
