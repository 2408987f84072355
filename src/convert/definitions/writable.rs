//! A board's topology as it may be written to a real broker, for the export and for generated code alike.

use std::collections::BTreeSet;

use super::notes::policy_title;
use super::secrets::is_marked;
use crate::broker::{Argument, FieldValue, Name, QueueType, Table, simulates_argument};
use crate::scenario::{NodeId, NodeKind, Scenario};

/// The type of an exchange that a file's bindings name, but that the file does not describe.
pub const UNKNOWN_TYPE: &str = "unknown";

const REMOVED: &str = "a credential was removed from it on import";

pub struct Writable {
    /// Queues and exchanges keep their places. Those that must not be declared are marked as missing.
    pub scenario: Scenario,
    /// A sentence for each thing that was taken out.
    pub left_out: Vec<Name>,
}

impl Writable {
    /// Whatever an import removed a secret from is taken out: writing the mark in its place would add a stray
    /// queue or binding to the broker, or overwrite a working policy.
    pub fn new(board: &Scenario) -> Self {
        let mut scenario = board.clone();
        let mut withheld = Withheld::default();
        for exchange in &mut scenario.exchanges {
            let node = NodeKind::Exchange.named(&exchange.name);
            exchange.missing |= !withheld.admits(node, &mut exchange.arguments);
            exchange.missing |= &*exchange.kind == UNKNOWN_TYPE;
        }
        for queue in &mut scenario.queues {
            queue.missing |= !withheld.admits(NodeKind::Queue.named(&queue.name), &mut queue.arguments);
            // A queue that names no type gets the virtual host's default, which may be quorum.
            if Argument::QueueType.value_in(&queue.arguments).is_none_or(|kind| *kind == "undefined".into()) {
                queue.arguments.insert(Argument::QueueType.name().into(), QueueType::Classic.into());
            }
        }
        let Withheld { nodes, mut sentences } = withheld;
        scenario.bindings.retain(|binding| {
            let [source, destination] = binding.ends();
            if nodes.contains(&source) || nodes.contains(&destination) {
                return false;
            }
            let is_whole = !is_marked(&binding.routing_key) && !has_mark(&binding.arguments);
            if !is_whole {
                sentences
                    .push(format!("A binding from the {source} to the {destination}: {REMOVED}.").into());
            }
            is_whole
        });
        scenario.policies.retain(|policy| {
            let is_whole =
                !is_marked(&policy.name) && !is_marked(&policy.pattern) && !has_mark(&policy.definition);
            if !is_whole {
                sentences.push(format!("The {}: {REMOVED}.", policy_title(policy)).into());
            }
            is_whole
        });
        Self { scenario, left_out: sentences }
    }
}

#[derive(Default)]
struct Withheld {
    nodes: BTreeSet<NodeId>,
    sentences: Vec<Name>,
}

impl Withheld {
    /// Says whether the node can be declared, and drops its marked arguments if it works without them.
    fn admits(&mut self, node: NodeId, arguments: &mut Table) -> bool {
        let marked: Vec<Name> = arguments
            .iter()
            .filter(|(key, value)| is_marked_entry(key, value))
            .map(|it| it.0.clone())
            .collect();
        if is_marked(&node.name) || marked.iter().any(|key| simulates_argument(key)) {
            self.sentences.push(format!("The {node} and its bindings: {REMOVED}.").into());
            self.nodes.insert(node);
            return false;
        }
        for key in marked {
            arguments.remove(&key);
            self.sentences.push(format!("The argument {key} of the {node}: {REMOVED}.").into());
        }
        true
    }
}

fn has_mark(table: &Table) -> bool {
    table.iter().any(|(key, value)| is_marked_entry(key, value))
}

fn is_marked_entry(key: &str, value: &FieldValue) -> bool {
    is_marked(key)
        || match value {
            FieldValue::Text(text) => is_marked(text),
            FieldValue::Array(items) => items.iter().any(|item| is_marked_entry("", item)),
            FieldValue::Table(table) => has_mark(table),
            _ => false,
        }
}
