//! What the wires say.

use crate::present::words::field_text;
use crate::scenario::{Edge, EdgeKind, NodeKind, Scenario};

/// What an edge says on the board. The plain ones say nothing.
pub fn label(edge: &Edge, scenario: &Scenario) -> Option<String> {
    let with_key = |words: &str| match edge.key.is_empty() || edge.to.kind == NodeKind::Queue {
        true => words.into(),
        false => format!("{words}: {}", edge.key),
    };
    Some(match edge.kind {
        EdgeKind::Publish | EdgeKind::Consume => return None,
        EdgeKind::DefaultPublish => "default exchange".into(),
        EdgeKind::DeadLetter { .. } => with_key("dead letters"),
        EdgeKind::Alternate { .. } => "unroutable".into(),
        EdgeKind::Forward => with_key("sends on"),
        EdgeKind::Reply => "replies".into(),
        EdgeKind::Binding(index) => {
            match scenario.exchange(&edge.from.name).map(|exchange| &*exchange.kind) {
                Some("fanout") => "all".into(),
                Some("headers") => {
                    let pairs = scenario.bindings[index]
                        .arguments
                        .iter()
                        .map(|(key, value)| format!("{key}={}", field_text(value)));
                    Some(pairs.collect::<Vec<_>>().join(" "))
                        .filter(|text| !text.is_empty())
                        .unwrap_or("any headers".into())
                }
                _ if edge.key.is_empty() => "\"\"".into(),
                _ => edge.key.to_string(),
            }
        }
    })
}
