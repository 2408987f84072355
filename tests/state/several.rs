//! Several cards that are selected together.

use serde_json::json;
use warren::present::forms::{self, Names, Offer, Row, labels};
use warren::scenario::{NodeId, NodeKind, Scenario};
use warren::sim::Playground;
use warren::state::board::{BoardMsg, SeveralMsg};
use warren::state::{AppState, EditMsg, Msg, Selection, TypingMsg};

use crate::panel_steps::{enter, go_to, notices};

/// Each of two queues holds two messages that nobody takes.
fn board() -> AppState {
    let scenario = json!({
        "warren": 1,
        "exchanges": [{"name": "all", "type": "fanout"}],
        "queues": [{"name": "a"}, {"name": "b"}, {"name": "c"}],
        "bindings": [{"source": "all", "destination": "a"}, {"source": "all", "destination": "b"}],
        "publishers": [{"name": "shop", "exchange": "all", "count": 2}],
        "consumers": [
            {"name": "ann", "queues": ["c"], "prefetch": 1, "idempotent": true},
            {"name": "bob", "queues": ["c"], "prefetch": 5, "work_max_ms": 150},
            {"name": "eve", "queues": ["c"], "prefetch": 9},
        ],
        "faults": [{"at_ms": 90000, "kind": "consumer-crash", "target": "bob"}],
    });
    let (mut state, mut scenario) = (AppState::default(), Scenario::read(&scenario.to_string()).unwrap());
    scenario.place_missing();
    state.apply(BoardMsg::Resize([2000.0, 1200.0]));
    state.apply(Msg::Open(Box::new(Playground::new(scenario).unwrap())));
    go_to(&mut state, 1000);
    state
}

fn toggle(state: &mut AppState, kind: NodeKind, names: &[&str]) {
    names.iter().for_each(|name| _ = state.apply(SeveralMsg::Toggle(NodeId::new(kind, *name))));
}

fn selected(state: &AppState) -> Vec<&str> {
    state.selected_cards().iter().map(|card| &*card.name).collect()
}

fn rows(state: &AppState) -> Vec<Row> {
    forms::rows(&mut state.draft(), &state.subject(), &Names::default())
}

fn assert_one_undo_restores(state: &mut AppState, before: &Scenario) {
    state.apply(EditMsg::Undo);
    assert_eq!((&*state.scenario(), state.can_undo()), (before, false));
}

#[test]
fn cards_are_selected_one_by_one_by_a_box_all_at_once_and_by_kind() {
    let mut state = board();
    toggle(&mut state, NodeKind::Consumer, &["eve", "ann", "eve"]);
    assert_eq!(state.selection, Selection::Node(NodeId::new(NodeKind::Consumer, "ann")));
    let layout = state.board.viewport.layout.clone();
    let shop = layout.nodes[layout.number(&NodeId::new(NodeKind::Publisher, "shop")).unwrap()].rect;
    state.apply(SeveralMsg::AddWithin(shop));
    assert_eq!((selected(&state), rows(&state)), (vec!["shop", "ann"], vec![]));
    state.apply(SeveralMsg::All);
    assert_eq!(selected(&state).len(), 8);
    state.apply(SeveralMsg::KeepOnly(NodeKind::Queue));
    assert_eq!(selected(&state), ["a", "b", "c"]);
}

#[test]
fn a_setting_is_shown_where_the_cards_agree_and_changed_on_all_of_them_alone() {
    let (mut state, before) = (board(), board().draft());
    toggle(&mut state, NodeKind::Consumer, &["ann", "bob"]);
    let shown =
        |label| rows(&state).into_iter().find(|row| row.of == label).map(|row| (row.value, row.is_mixed));
    assert_eq!(shown(labels::CONSUMER_WORK_MS), Some(("100".into(), false)));
    assert_eq!(shown(labels::CONSUMER_PREFETCH_COUNT), Some((String::new(), true)));
    assert_eq!(shown(labels::CONSUMER_IDEMPOTENT), Some(("(mixed)".into(), true)));
    assert_eq!(shown(labels::NAME), None);

    let subject = state.subject();
    enter(&mut state, &subject, labels::CONSUMER_PREFETCH_COUNT, "3");
    let mut expected = before.clone();
    expected.consumers[..2].iter_mut().for_each(|it| it.prefetch = 3);
    assert_eq!((state.draft(), selected(&state)), (expected, vec!["ann", "bob"]));
    assert_one_undo_restores(&mut state, &before);
}

#[test]
fn a_value_that_one_card_cannot_take_changes_none_and_is_kept() {
    let (mut state, before) = (board(), board().draft());
    toggle(&mut state, NodeKind::Consumer, &["ann", "bob"]);
    let subject = state.subject();
    let place = enter(&mut state, &subject, labels::CONSUMER_WORK_MS, "200");
    assert_eq!(state.draft(), before);
    assert_eq!(state.typing.at(&place).unwrap().name(), "Work time (ms) of 2 consumers");
}

#[test]
fn recreating_several_queues_asks_once_and_counts_all_their_messages() {
    let mut state = board();
    toggle(&mut state, NodeKind::Queue, &["a", "b"]);
    let subject = state.subject();
    let place = enter(&mut state, &subject, labels::ARGUMENT_QUEUE_TYPE, "quorum");
    let refusal = state.typing.at(&place).unwrap().refusal.clone().unwrap();
    assert!(
        refusal.reason.starts_with("Each card that this changes") && refusal.reason.contains("4 messages")
    );
    assert_eq!((refusal.offer, state.world().ledger().discarded), (Some(Offer::Recreate), 0));
    state.apply(TypingMsg::Agree(place));
    assert_eq!(
        Vec::from_iter(state.scenario().queues.iter().map(|it| it.kind())),
        ["quorum", "quorum", "classic"]
    );
}

#[test]
fn they_move_together_and_a_row_of_nudges_is_one_undo() {
    let (mut state, before) = (board(), board().draft());
    toggle(&mut state, NodeKind::Consumer, &["ann", "eve"]);
    (0..3).for_each(|_| _ = state.apply(SeveralMsg::Nudge([20, -10])));
    for (node, position) in state.scenario().cards() {
        let ([x, y], [was_x, was_y]) = (position.unwrap(), before.position(&node).unwrap());
        assert_eq!([x - was_x, y - was_y], if state.is_selected(&node) { [60, -30] } else { [0, 0] });
    }
    assert_one_undo_restores(&mut state, &before);
}

#[test]
fn they_are_deleted_as_each_would_be_and_one_undo_brings_back_their_messages() {
    let (mut state, before) = (board(), board().draft());
    toggle(&mut state, NodeKind::Queue, &["a", "b", "c"]);
    toggle(&mut state, NodeKind::Consumer, &["bob"]);
    let mut expected = before.clone();
    state.selected_cards().iter().for_each(|card| expected.delete(card));
    state.apply(SeveralMsg::Delete);
    assert_eq!((state.draft(), &state.selection), (expected, &Selection::None));
    assert_eq!(notices(&state), ["Deleted 4 cards and their 4 messages. Undo brings them back."]);
    assert_one_undo_restores(&mut state, &before);
    assert_eq!(state.world().ledger().waiting, 4);
}
