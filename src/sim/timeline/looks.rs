//! The parts of a scenario that no run depends on: its title, caption and notes, where its cards stand, and the code of
//! its programs, which each `run` action carries for itself.

use std::collections::BTreeMap;

use crate::broker::Name;
use crate::scenario::{Position, Program, Scenario};

/// Whether the two would run alike, as they differ in looks at most.
pub fn same_design(one: &Scenario, other: &Scenario) -> bool {
    dressed(one, other) == *other
}

/// The scenario with the looks of another.
pub fn dressed(scenario: &Scenario, looks: &Scenario) -> Scenario {
    let mut dressed = Scenario {
        title: looks.title.clone(),
        caption: looks.caption.clone(),
        notes: looks.notes.clone(),
        ..scenario.clone()
    };
    copy_positions(
        &mut dressed.exchanges,
        &looks.exchanges,
        |it| (&it.name, it.position),
        |it| &mut it.position,
    );
    copy_positions(&mut dressed.queues, &looks.queues, |it| (&it.name, it.position), |it| &mut it.position);
    copy_positions(
        &mut dressed.publishers,
        &looks.publishers,
        |it| (&it.name, it.position),
        |it| &mut it.position,
    );
    copy_positions(
        &mut dressed.consumers,
        &looks.consumers,
        |it| (&it.name, it.position),
        |it| &mut it.position,
    );
    for program in &mut dressed.programs {
        looks.program(&program.name).inspect(|newer| *program = Program::clone(newer));
    }
    dressed
}

fn copy_positions<T>(
    to: &mut [T],
    from: &[T],
    card: fn(&T) -> (&Name, Option<Position>),
    slot: fn(&mut T) -> &mut Option<Position>,
) {
    let positions: BTreeMap<_, _> = from.iter().map(card).collect();
    for node in to {
        if let Some(position) = positions.get(card(node).0) {
            *slot(node) = *position;
        }
    }
}
