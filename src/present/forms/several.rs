//! The form of several cards at once: the settings that they all have.

use super::{Control, Form, Row, labels};
use crate::present::words::counted;
use crate::scenario::{NodeId, NodeKind};

/// Each card's form is visited whenever the panel is drawn.
pub const MOST_EDITED_TOGETHER: usize = 200;
const MIXED: &str = "(mixed)";

/// How many there are of each kind. The cards must be sorted.
pub fn kinds_among(cards: &[NodeId]) -> impl Iterator<Item = (NodeKind, u64)> {
    cards.chunk_by(|one, next| one.kind == next.kind).map(|alike| (alike[0].kind, alike.len() as u64))
}

/// Such as "3 consumers", or "5 cards" if they are of several kinds.
pub fn several_words(cards: &[NodeId]) -> String {
    let word = match Vec::from_iter(kinds_among(cards))[..] {
        [(kind, _)] => kind.word(),
        _ => "card",
    };
    counted(cards.len() as u64, word)
}

/// Why these cards have no form in common.
pub fn why_no_form(cards: &[NodeId]) -> Option<String> {
    if kinds_among(cards).count() > 1 {
        Some("Cards of different kinds have no settings in common.".into())
    } else if cards.iter().any(|card| card.kind == NodeKind::Program) {
        Some("A program’s settings belong to its code, so they are changed one program at a time.".into())
    } else {
        (cards.len() > MOST_EDITED_TOGETHER)
            .then(|| format!("The settings of up to {MOST_EDITED_TOGETHER} cards can be changed together."))
    }
}

/// Has `visit` show or change each card in a form of its own, and adds the rows that they share.
pub fn visit_each(form: &mut Form, cards: &[NodeId], mut visit: impl FnMut(&mut Form, &NodeId)) {
    let mut shared: Option<Vec<Row>> = None;
    for card in cards {
        let mut own = form.another();
        visit(&mut own, card);
        form.error = form.error.take().or(own.error.map(|error| format!("{}: {error}", card.name)));
        match &mut shared {
            None => shared = Some(own.rows),
            Some(shared) => shared.retain_mut(|row| {
                own.rows.iter().find(|its| its.key == row.key).map(|its| merge(row, its)).is_some()
            }),
        }
    }
    let for_one_card = [
        labels::DUPLICATE,
        labels::DELETE,
        labels::NAME,
        labels::PLACE,
        labels::LEFT,
        labels::BUILD_RETRY_QUEUES,
        labels::TOP,
    ];
    form.rows.extend(shared.into_iter().flatten().filter(|row| !for_one_card.contains(&row.of)).map(shown));
}

fn merge(row: &mut Row, other: &Row) {
    if row.choices != other.choices {
        row.choices.retain(|choice| other.choices.contains(choice));
    }
    match row.control {
        Control::Section if row.value.is_empty() => row.value.clone_from(&other.value),
        Control::Section => {}
        _ => row.is_mixed |= row.value != other.value,
    }
}

/// A setting in which the cards differ shows none of their values.
fn shown(mut row: Row) -> Row {
    if row.is_mixed && row.control == Control::Flag {
        row.control = Control::Choice;
        row.choices = vec![("true".into(), "Yes".into()), ("false".into(), "No".into())];
    }
    if row.is_mixed && row.control == Control::Choice {
        row.choices.insert(0, (MIXED.into(), MIXED.into()));
        row.value = MIXED.into();
    } else if row.is_mixed {
        row.value.clear();
    }
    row
}
