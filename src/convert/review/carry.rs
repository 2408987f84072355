//! Makes on a board the changes that were made to a demonstration's copy of it.

use std::collections::BTreeSet;

use crate::broker::Table;
use crate::scenario::{Exchange, NodeKind, Policy, Queue, Scenario};

/// The board with the changes to the topology that led from `staged` to `edited`. What the demonstration itself
/// had changed stays out of it, and so do clients.
///
/// `None` if a queue or exchange was deleted or renamed, since the board may have wires to it that the copy lacks.
pub fn carry_over(staged: &Scenario, edited: &Scenario, board: &Scenario) -> Option<Scenario> {
    let kept: BTreeSet<_> = edited.nodes().into_iter().collect();
    let is_topology = |kind| matches!(kind, NodeKind::Exchange | NodeKind::Queue);
    if staged.nodes().iter().any(|node| is_topology(node.kind) && !kept.contains(node)) {
        return None;
    }
    let mut board = board.clone();
    carry_list([&staged.exchanges, &edited.exchanges], &mut board.exchanges);
    carry_list([&staged.queues, &edited.queues], &mut board.queues);
    carry_list([&staged.policies, &edited.policies], &mut board.policies);
    board.bindings.retain(|it| !staged.bindings.contains(it) || edited.bindings.contains(it));
    for binding in edited.bindings.iter().filter(|it| !staged.bindings.contains(it)) {
        if !board.bindings.contains(binding) {
            board.bindings.push(binding.clone());
        }
    }
    Some(board)
}

trait Item: Sized {
    fn is_same(&self, other: &Self) -> bool;
    /// The item as it is added to another board.
    fn unplaced(&self) -> Self;
    fn carry(&mut self, before: &Self, after: &Self);
}

fn carry_list<T: Item>([before, after]: [&Vec<T>; 2], own: &mut Vec<T>) {
    let holds = |list: &[T], item: &T| list.iter().any(|it| it.is_same(item));
    own.retain(|item| !holds(before, item) || holds(after, item));
    for item in after {
        match (before.iter().find(|it| it.is_same(item)), own.iter_mut().find(|it| it.is_same(item))) {
            (Some(before), Some(own)) => own.carry(before, item),
            (None, None) => own.push(item.unplaced()),
            // Only the demonstration has it, or the board already has what was added to the copy.
            (Some(_), None) | (None, Some(_)) => {}
        }
    }
}

fn carry<T: Clone + PartialEq>(own: &mut T, before: &T, after: &T) {
    if before != after {
        own.clone_from(after);
    }
}

fn carry_table(own: &mut Table, before: &Table, after: &Table) {
    own.retain(|key, _| !before.contains_key(key) || after.contains_key(key));
    let changed = after.iter().filter(|(key, value)| before.get(*key) != Some(value));
    own.extend(changed.map(|(key, value)| (key.clone(), value.clone())));
}

impl Item for Exchange {
    fn is_same(&self, other: &Self) -> bool {
        self.name == other.name
    }

    fn unplaced(&self) -> Self {
        Self { position: None, ..self.clone() }
    }

    fn carry(&mut self, before: &Self, after: &Self) {
        carry(&mut self.kind, &before.kind, &after.kind);
        carry(&mut self.durable, &before.durable, &after.durable);
        carry(&mut self.auto_delete, &before.auto_delete, &after.auto_delete);
        carry(&mut self.internal, &before.internal, &after.internal);
        carry(&mut self.missing, &before.missing, &after.missing);
        carry(&mut self.simulated, &before.simulated, &after.simulated);
        carry_table(&mut self.arguments, &before.arguments, &after.arguments);
    }
}

impl Item for Queue {
    fn is_same(&self, other: &Self) -> bool {
        self.name == other.name
    }

    fn unplaced(&self) -> Self {
        Self { position: None, ..self.clone() }
    }

    fn carry(&mut self, before: &Self, after: &Self) {
        carry(&mut self.durable, &before.durable, &after.durable);
        carry(&mut self.auto_delete, &before.auto_delete, &after.auto_delete);
        carry(&mut self.exclusive, &before.exclusive, &after.exclusive);
        carry(&mut self.server_named, &before.server_named, &after.server_named);
        carry(&mut self.missing, &before.missing, &after.missing);
        carry(&mut self.simulated, &before.simulated, &after.simulated);
        carry_table(&mut self.arguments, &before.arguments, &after.arguments);
    }
}

impl Item for Policy {
    fn is_same(&self, other: &Self) -> bool {
        (&self.name, self.operator) == (&other.name, other.operator)
    }

    fn unplaced(&self) -> Self {
        self.clone()
    }

    fn carry(&mut self, before: &Self, after: &Self) {
        carry(&mut self.pattern, &before.pattern, &after.pattern);
        carry(&mut self.apply_to, &before.apply_to, &after.apply_to);
        carry(&mut self.priority, &before.priority, &after.priority);
        carry(&mut self.simulated, &before.simulated, &after.simulated);
        carry_table(&mut self.definition, &before.definition, &after.definition);
    }
}
