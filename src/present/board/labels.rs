//! What the wires say.

use crate::broker::{ExchangeKind, Table, is_weight};
use crate::present::words::{counted, field_text};
use crate::scenario::{Edge, EdgeKind, Exchange, NodeKind, Scenario};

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
        EdgeKind::Retry(index) => with_key(&format!("failure {}", index + 1)),
        EdgeKind::Reply => "replies".into(),
        EdgeKind::Binding(index) => match scenario.exchange(&edge.from.name).and_then(Exchange::matches_as) {
            Some(ExchangeKind::Fanout) if edge.key.is_empty() => "every message".into(),
            Some(ExchangeKind::Fanout) => format!("key ignored: {}", edge.key),
            Some(ExchangeKind::Headers) => headers(&scenario.bindings[index].arguments),
            Some(ExchangeKind::ConsistentHash) if is_weight(&edge.key, scenario.rabbitmq) => {
                format!("weight {}", edge.key)
            }
            Some(ExchangeKind::ConsistentHash) => format!("refused, no weight: {}", edge.key),
            _ if edge.key.is_empty() => "\"\"".into(),
            _ => edge.key.to_string(),
        },
    })
}

/// What all the edges of one wire say, in one line.
pub fn summary(edges: &[Edge], scenario: &Scenario) -> Option<String> {
    const MOST_COMPARED: usize = 20;
    let first = label(&edges[0], scenario)?;
    let agree = edges.iter().all(|edge| edge.key == edges[0].key)
        && edges.iter().take(MOST_COMPARED).all(|edge| label(edge, scenario).as_ref() == Some(&first));
    match edges[0].kind {
        _ if agree => Some(first),
        EdgeKind::Binding(_) => Some(counted(edges.len() as u64, "binding")),
        _ => label(&Edge { key: Default::default(), ..edges[0].clone() }, scenario),
    }
}

/// The way of matching comes first, where clipping cannot hide it. RabbitMQ takes `all` if none is given.
fn headers(arguments: &Table) -> String {
    let mode = arguments.get("x-match").map_or("all".into(), field_text);
    let pairs = arguments.iter().filter(|(name, _)| &***name != "x-match");
    let pairs: Vec<_> = pairs.map(|(name, value)| format!("{name}={}", field_text(value))).collect();
    format!("x-match={mode}: {}", if pairs.is_empty() { "no headers".into() } else { pairs.join(" ") })
}
