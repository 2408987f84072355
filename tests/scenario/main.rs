//! Scenario files, editing, layout and links.

mod editing;
mod layout;
mod links;
mod manual;
mod reading;

use serde_json::Value;
use warren::scenario::{NodeId, NodeKind, Scenario};

const EVERY_FIELD: &str = include_str!("fixtures/every-field.json");
const WELCOME: &str = include_str!("fixtures/welcome.json");

fn scenario(mut fields: Value) -> Scenario {
    fields["warren"] = 1.into();
    Scenario::read(&fields.to_string()).unwrap()
}

/// `node("queue emails")`.
fn node(label: &str) -> NodeId {
    let (kind, name) = label.split_once(' ').unwrap();
    NodeId::new(serde_json::from_value::<NodeKind>(kind.into()).unwrap(), name)
}

fn overlapping(scenario: &Scenario) -> Option<(NodeId, NodeId)> {
    let cards: Vec<_> =
        scenario.cards().into_iter().map(|(it, at)| (at.unwrap(), it.card_size(), it)).collect();
    cards.iter().enumerate().find_map(|(index, (at, size, first))| {
        let second = cards[..index].iter().find(|(other, other_size, _)| {
            (0..2)
                .all(|axis| at[axis] < other[axis] + other_size[axis] && other[axis] < at[axis] + size[axis])
        })?;
        Some((first.clone(), second.2.clone()))
    })
}
