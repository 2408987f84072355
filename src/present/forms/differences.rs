//! How two boards differ, in the words of their forms.

use std::collections::BTreeSet;

use super::{Names, Row, Subject, labels, rows};
use crate::broker::Name;
use crate::present::sentence::{Sentence, say};
use crate::scenario::{Binding, NodeId, NodeKind, Scenario};
use crate::sim::same_design;

/// Empty only if the two would run alike. Past `most` lines, one more says that there are others.
pub fn differences(before: &Scenario, after: &Scenario, most: usize) -> Vec<Sentence> {
    let mut boards = [before.clone(), after.clone()];
    // Cards that changed in the same way share a line.
    let mut changes: Vec<(Change, Vec<Name>)> = Vec::new();
    let mut settings_of = |subject: Subject, name: &str| {
        let [old, new] = boards.each_mut().map(|scenario| rows(scenario, &subject, &Names::default()));
        for change in changed_rows(&old, &new) {
            match changes.iter_mut().find(|(other, _)| *other == change) {
                Some((_, names)) => names.push(name.into()),
                None => changes.push((change, vec![name.into()])),
            }
        }
        changes.len()
    };
    let mut count = settings_of(Subject::Scenario, "Scenario");
    for node in after.nodes() {
        if count <= most && before.contains(&node) && differs(before, after, &node) {
            count = settings_of(Subject::Node(node.clone()), &node.name);
        }
    }
    let mut lines: Vec<_> = changes.iter().map(|(change, cards)| change.sentence(cards)).collect();
    lines.extend(cards_only_in(after, before).into_iter().map(|line| line.and("new.", &[])));
    let rewritten = after
        .programs
        .iter()
        .filter(|it| before.program(&it.name).is_some_and(|was| was.source != it.source));
    lines.extend(rewritten.map(|program| say("The code of {name} changed.", &[&program.name])));
    lines.extend(cards_only_in(before, after).into_iter().map(|line| line.and("gone.", &[])));
    lines.extend(bindings_only_in(after, before).map(|line| line.and("is new.", &[])));
    lines.extend(bindings_only_in(before, after).map(|line| line.and("is gone.", &[])));
    if lines.is_empty() && !same_design(before, after) {
        lines.push(say("The cards or their wires are in another order, which can change the run.", &[]));
    }
    if lines.len() > most {
        lines.truncate(most);
        lines.push(say("And more.", &[]));
    }
    lines
}

#[derive(PartialEq)]
enum Change {
    /// Its label, and its value before and after.
    Setting([String; 3]),
    Subscription {
        queue: String,
        is_new: bool,
    },
}

impl Change {
    fn sentence(&self, cards: &[Name]) -> Sentence {
        let subject = Sentence::default().and_names(&Vec::from_iter(cards));
        match self {
            Self::Setting([label, was, is]) => {
                subject.and(": {} changed from {code} to {code}.", &[label, was, is])
            }
            Self::Subscription { queue, is_new } => {
                let (adverb, ending) =
                    (if *is_new { "now" } else { "no longer" }, if cards.len() == 1 { "s" } else { "" });
                subject.and(" {} consume{} from {name}.", &[adverb, ending, queue])
            }
        }
    }
}

fn changed_rows(old: &[Row], new: &[Row]) -> Vec<Change> {
    let find = |rows: &[Row], key: &str| rows.iter().find(|row| row.key == key).map(|row| row.value.clone());
    let removed = old.iter().filter(|row| find(new, &row.key).is_none());
    let line = |row: &Row| {
        let (was, is) = (find(old, &row.key), find(new, &row.key));
        if row.of == labels::DROP_QUEUE && was.is_some() != is.is_some() {
            return Some(Change::Subscription { queue: row.owner.clone(), is_new: is.is_some() });
        }
        let is_retyped = row.of == labels::ENTRY_TYPE && was.is_some() && is.is_some();
        let is_setting =
            !row.name.is_empty() || [labels::ENTRY, labels::ALLOWED_FAULT].contains(&row.of) || is_retyped;
        // An empty control means "not set", but a header can be there and empty.
        let [was, is] = [was, is].map(|value| value.filter(|it| !it.is_empty() || row.of == labels::ENTRY));
        let words =
            || [&whole_label(row), or_unset(was.as_deref()), or_unset(is.as_deref())].map(String::from);
        (is_setting && was != is).then(|| Change::Setting(words()))
    };
    new.iter().chain(removed).filter_map(line).collect()
}

/// Says which of several policies, faults or headers the row belongs to.
fn whole_label(row: &Row) -> String {
    match row.key.split_once('/') {
        _ if !row.owner.is_empty() => format!("{} of {}", row.label, row.owner),
        Some((item, _)) if item.contains(' ') => format!("{} of {item}", row.label),
        _ => row.label.clone(),
    }
}

/// One line for each kind of card, up to its verb.
fn cards_only_in(one: &Scenario, other: &Scenario) -> Vec<Sentence> {
    let cards: Vec<_> = one.nodes().into_iter().filter(|node| !other.contains(node)).collect();
    let line = |alike: &[NodeId]| {
        let names = Vec::from_iter(alike.iter().map(|card| &card.name));
        Sentence::default().and_names(&names).and(if names.len() == 1 { " is " } else { " are " }, &[])
    };
    cards.chunk_by(|one, next| one.kind == next.kind).map(line).collect()
}

fn bindings_only_in<'a>(one: &'a Scenario, other: &Scenario) -> impl Iterator<Item = Sentence> + use<'a> {
    let text = |binding: &Binding| serde_json::to_string(binding).unwrap_or_default();
    let others: BTreeSet<_> = other.bindings.iter().map(text).collect();
    one.bindings.iter().filter(move |binding| !others.contains(&text(binding))).map(|binding| {
        let ends = [&*binding.source, &binding.destination, &binding.routing_key];
        say("A binding from {name} to {name} with key {code} ", &ends)
    })
}

fn differs(before: &Scenario, after: &Scenario, NodeId { kind, name }: &NodeId) -> bool {
    match kind {
        NodeKind::Publisher => before.publisher(name) != after.publisher(name),
        NodeKind::Exchange => before.exchange(name) != after.exchange(name),
        NodeKind::Queue => before.queue(name) != after.queue(name),
        NodeKind::Consumer => before.consumer(name) != after.consumer(name),
        NodeKind::Program => before.program(name) != after.program(name),
    }
}

fn or_unset(value: Option<&str>) -> &str {
    value.map_or("not set", |value| &value[..value.floor_char_boundary(40)])
}
