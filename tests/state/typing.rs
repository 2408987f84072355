use serde_json::{Value, json};
use warren::present::forms::{Offer, Subject, labels};
use warren::state::{AppState, EditMsg, Msg, Pending, Selection, TypingMsg};

use crate::panel_steps::{consumer, enter, go_to, line, notices, queue};

fn with_two_messages() -> AppState {
    let mut state = line(json!({"count": 2}), Value::Null);
    go_to(&mut state, 500);
    state
}

fn refused(state: &AppState) -> Vec<String> {
    state.typing.refused().map(|pending| format!("{}: {}", pending.name(), pending.text)).collect()
}

#[test]
fn a_ttl_that_needs_recreating_waits_through_other_selections_edits_and_a_rename() {
    let mut state = with_two_messages();
    enter(&mut state, &queue("jobs"), labels::ARGUMENT_MESSAGE_TTL, "60000");
    state.apply(Msg::Select(Selection::None));
    enter(&mut state, &Subject::Scenario, labels::SCENARIO_TITLE, "Mail");
    enter(&mut state, &queue("jobs"), labels::NAME, "work");
    assert_eq!(refused(&state), ["Message TTL (ms) of queue work: 60000"]);
    state.apply(EditMsg::Undo);
    assert_eq!(refused(&state), ["Message TTL (ms) of queue jobs: 60000"]);
    assert_eq!(state.typing.status().unwrap(), "1 not applied");

    let Pending { place, refusal, .. } = state.typing.refused().next().unwrap().clone();
    assert_eq!(refusal.unwrap().offer, Some(Offer::Recreate));
    state.apply(TypingMsg::Agree(place));
    assert_eq!((state.typing.status(), state.world().ledger().discarded), (None, 2));
    assert_eq!(state.scenario().queues[0].arguments.len(), 1);
}

#[test]
fn one_yes_applies_every_setting_that_waits_for_the_same_queue() {
    let mut state = with_two_messages();
    enter(&mut state, &queue("jobs"), labels::ARGUMENT_QUEUE_TYPE, "quorum");
    let place = enter(&mut state, &queue("jobs"), labels::ARGUMENT_MAX_LENGTH, "5");
    assert_eq!(refused(&state).len(), 2);
    state.apply(TypingMsg::Agree(place));
    assert_eq!((refused(&state).len(), state.scenario().queues[0].arguments.len()), (0, 2));
}

#[test]
fn a_refused_value_is_applied_once_another_makes_it_valid() {
    let mut state = line(json!({}), json!({"work_ms": 100}));
    enter(&mut state, &consumer("ann"), labels::CONSUMER_WORK_MAX_MS, "50");
    assert_eq!(refused(&state).len(), 1);
    enter(&mut state, &consumer("ann"), labels::CONSUMER_WORK_MS, "10");
    assert_eq!((refused(&state).len(), state.scenario().consumers[0].work_max_ms), (0, Some(50)));
}

#[test]
fn pending_text_ends_when_its_setting_is_changed_in_another_way() {
    let mut state = line(json!({}), json!({"prefetch": 1}));
    enter(&mut state, &consumer("ann"), labels::CONSUMER_PREFETCH_COUNT, "2");
    enter(&mut state, &consumer("ann"), labels::CONSUMER_PREFETCH_COUNT, "many");
    assert_eq!(refused(&state), ["Prefetch of consumer ann: many"]);
    state.apply(EditMsg::Undo);
    assert_eq!((refused(&state).len(), state.scenario().consumers[0].prefetch), (0, 1));
}

#[test]
fn delete_needs_no_second_yes_but_redoing_it_over_new_messages_does() {
    let mut state = line(json!({"count": 9}), Value::Null);
    go_to(&mut state, 250);
    enter(&mut state, &queue("jobs"), labels::DELETE, "");
    state.apply(EditMsg::Undo);
    go_to(&mut state, 450);
    assert!(!state.apply(EditMsg::Redo).is_done());
    assert_eq!(
        notices(&state),
        [
            "Redoing this would discard 5 messages, as the queue jobs would be deleted. Nothing has changed yet."
        ]
    );
    let (question, _) = state.notices.iter().next().unwrap();
    state.apply(Msg::PressNotice(question, 0));
    assert_eq!((state.scenario().queues.len(), state.world().ledger().discarded), (0, 5));
}
