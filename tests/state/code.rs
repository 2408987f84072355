use std::rc::Rc;

use serde_json::json;
use warren::convert::code::Client;
use warren::scenario::{FaultKind, Language, NodeKind, Scenario};
use warren::sim::{Edit, Playground};
use warren::state::code::{CodeMsg, Written};
use warren::state::{AppState, EditMsg, Msg};

fn board() -> AppState {
    let document = json!({
        "warren": 1,
        "queues": [{"name": "worker"}, {"name": "own", "exclusive": true}],
        "bindings": [{"source": "amq.fanout", "destination": "own"}],
        "publishers": [{"name": "shop", "routing_key": "own"}],
        "consumers": [{"name": "worker", "queues": ["worker", "own"]}],
        "faults": [
            {"at_ms": 5, "kind": "consumer-crash", "target": "worker"},
            {"at_ms": 9, "kind": "consumer-hang", "target": "worker"},
        ],
    });
    let mut scenario = Scenario::read(&document.to_string()).unwrap();
    scenario.place_missing();
    let mut state = AppState::default();
    state.apply(Msg::Open(Box::new(Playground::new(scenario).unwrap())));
    state
}

fn turn(scenario: Rc<Scenario>) -> CodeMsg {
    let node = NodeKind::Consumer.named(&"worker".into());
    CodeMsg::TurnIntoProgram(Box::new(Written {
        scenario,
        node,
        client: Client::PhpAmqplib,
        source: "<?php".into(),
    }))
}

#[test]
fn a_consumer_becomes_a_program_in_its_place_and_undo_brings_it_back() {
    let mut state = board();
    let before = state.scenario();
    state.apply(turn(before.clone()));
    let after = state.scenario();
    let program = &after.programs[0];
    assert_eq!(
        (&*program.name, program.language, &*program.work_marker),
        ("worker", Language::Php, "[x] Done")
    );
    assert_eq!((program.position, after.consumers.len()), (before.consumers[0].position, 0));
    assert_eq!(after.faults.iter().map(|it| it.kind).collect::<Vec<_>>(), [FaultKind::ConsumerCrash]);
    assert_eq!(
        (after.queues.len(), after.bindings.len()),
        (1, 0),
        "the program declares its exclusive queue"
    );
    assert_eq!(state.selected_node(), Some(&NodeKind::Program.named(&program.name)));
    assert!(state.notices.iter().any(|(_, notice)| notice.text.contains("Removed 1 fault")));

    state.apply(EditMsg::Undo);
    assert_eq!(state.scenario(), before);
}

#[test]
fn code_that_was_written_for_earlier_settings_replaces_nothing() {
    let mut state = board();
    let (before, mut edited) = (state.scenario(), state.draft());
    edited.consumers[0].prefetch = 7;
    state.apply(Edit::from(edited.clone()));
    state.apply(turn(before));
    assert_eq!(*state.scenario(), edited);
}
