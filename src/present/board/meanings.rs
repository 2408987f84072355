//! What the label on a wire means, in one sentence.

use crate::broker::ExchangeKind;
use crate::scenario::{Edge, EdgeKind, Exchange, Scenario};

/// `None` for a wire that has no label.
pub fn meaning(edge: &Edge, scenario: &Scenario) -> Option<String> {
    let (from, to) = (&edge.from.name, &edge.to.name);
    Some(match edge.kind {
        EdgeKind::Publish | EdgeKind::Consume => return None,
        EdgeKind::DefaultPublish => {
            format!(
                "The built-in exchange with no name puts these messages in {to}, as their routing key names it."
            )
        }
        EdgeKind::DeadLetter { .. } => {
            format!("Messages that {from} gives up on, such as rejected or expired ones, go on to {to}.")
        }
        EdgeKind::Alternate { .. } => format!("Messages that match no binding of {from} go on to {to}."),
        EdgeKind::Forward => format!("After its work on each message, {from} publishes a new one to {to}."),
        EdgeKind::Retry(index) => {
            format!(
                "After failure {} of a message, {from} publishes it to {to} and acks the original.",
                index + 1
            )
        }
        EdgeKind::Reply => format!("After its work on each message, {from} sends an answer to {to}."),
        EdgeKind::Binding(_) => {
            let which = match scenario.exchange(from).and_then(Exchange::matches_as) {
                Some(ExchangeKind::Fanout) => "every message, whatever its routing key".into(),
                Some(ExchangeKind::Headers) => {
                    "each message that has all, or with x-match=any one, of these headers".into()
                }
                Some(ExchangeKind::ConsistentHash) => {
                    "a share of the routing keys, which is larger for a larger whole number here".into()
                }
                Some(ExchangeKind::Topic) => by_pattern(&edge.key),
                Some(ExchangeKind::Direct) => exactly(&edge.key),
                _ => "the messages that this key selects".into(),
            };
            format!("This binding copies from {from} to {to} {which}.")
        }
    })
}

fn exactly(key: &str) -> String {
    format!("each message whose routing key is {}", if key.is_empty() { "empty" } else { "exactly this" })
}

fn by_pattern(pattern: &str) -> String {
    let has = |wildcard| pattern.split('.').any(|word| word == wildcard);
    let rule = match (has("*"), has("#")) {
        (false, false) => return exactly(pattern),
        (true, false) => "* stands for exactly one word between dots",
        (false, true) => "# stands for any number of words between dots, or none",
        (true, true) => "* stands for one word between dots and # for any number",
    };
    format!("each message whose routing key fits, such as {}: {rule}", example_of(pattern))
}

/// A routing key that a topic pattern matches.
pub fn example_of(pattern: &str) -> String {
    let words = pattern.split('.').map(|word| match word {
        "*" => "x",
        "#" => "a.b",
        word => word,
    });
    words.collect::<Vec<_>>().join(".")
}
