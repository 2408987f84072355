//! How two boards differ, in the words of their forms.

use super::{Form, Names, Row, visit};
use crate::scenario::{NodeId, NodeKind, Scenario};
use crate::ui::narration::{Sentence, say};
use crate::ui::store::Selection;

pub fn differences(before: &Scenario, after: &Scenario, most: usize) -> Vec<Sentence> {
    let mut lines = Vec::new();
    let mut boards = [before.clone(), after.clone()];
    let mut compare = |lines: &mut Vec<Sentence>, subject: Selection, name: &str| {
        let [old, new] = boards.each_mut().map(|scenario| rows(scenario, &subject));
        for row in new.iter().filter(|row| !row.name.is_empty() || row.id == "entry") {
            let was = old.iter().find(|other| other.key == row.key).map_or("", |other| &other.value);
            if was != row.value {
                let values = [name, &row.label, or_unset(was), or_unset(&row.value)];
                lines.push(say("{name}: {} changed from {code} to {code}.", &values));
            }
        }
    };
    compare(&mut lines, Selection::None, "Scenario");
    for node in after.nodes() {
        if !before.contains(&node) {
            lines.push(say("{name} is new.", &[&node.name]));
        } else if lines.len() <= most && differs(before, after, &node) {
            compare(&mut lines, Selection::Node(node.clone()), &node.name);
        }
    }
    let gone = before.nodes().into_iter().filter(|node| !after.contains(node));
    lines.extend(gone.map(|node| say("{name} is gone.", &[&node.name])));
    let queues = |scenario: &Scenario| {
        scenario.consumers.iter().flat_map(|consumer| consumer.queues.clone()).collect::<Vec<_>>()
    };
    if before.bindings != after.bindings || queues(before) != queues(after) {
        lines.push(say("The wiring has changed.", &[]));
    }
    if lines.len() > most {
        lines.truncate(most);
        lines.push(say("And more.", &[]));
    }
    lines
}

fn differs(before: &Scenario, after: &Scenario, NodeId { kind, name }: &NodeId) -> bool {
    match kind {
        NodeKind::Publisher => before.publisher(name) != after.publisher(name),
        NodeKind::Exchange => before.exchange(name) != after.exchange(name),
        NodeKind::Queue => before.queue(name) != after.queue(name),
        NodeKind::Consumer => before.consumer(name) != after.consumer(name),
    }
}

fn rows(scenario: &mut Scenario, subject: &Selection) -> Vec<Row> {
    let mut form = Form::default();
    visit(&mut form, scenario, subject, &Names::default());
    form.rows
}

fn or_unset(value: &str) -> &str {
    if value.is_empty() { "not set" } else { &value[..value.floor_char_boundary(40)] }
}
