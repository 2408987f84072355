//! Changing the version of RabbitMQ, and the ways out when 4.3 refuses a queue.

use serde_json::{Value, json};
use warren::broker::Version::{V4_2, V4_3};
use warren::scenario::Scenario;
use warren::sim::{Action, Edit, Playground, Verb};
use warren::state::{AppState, EditMsg, Msg, Outcome, PlaybackMsg, blank, first_visit};

fn board(rabbitmq: &str, queue: Value) -> AppState {
    let board = json!({"warren": 1, "rabbitmq": rabbitmq, "queues": [queue],
        "publishers": [{"name": "shop", "routing_key": "q"}]});
    let mut board = Scenario::read(&board.to_string()).unwrap();
    board.place_missing();
    let mut state = AppState::default();
    state.apply(Msg::Open(Playground::new(board).unwrap().into()));
    state
}

fn publish(state: &mut AppState) {
    state.apply(PlaybackMsg::Act(Action::new(Verb::Publish, "shop")));
    state.apply(PlaybackMsg::Seek(state.timeline().world().now().after(100)));
}

fn ready(state: &AppState) -> u64 {
    state.timeline().world().queue("q", 0).unwrap().status.ready
}

fn offered(state: &AppState) -> Vec<&str> {
    state.notices.iter().flat_map(|(_, notice)| &notice.buttons).map(|(label, _)| *label).collect()
}

fn press(state: &mut AppState, label: &str) -> Outcome {
    let (id, index) =
        (state.notices.iter().next().unwrap().0, offered(state).iter().position(|it| *it == label));
    state.apply(Msg::PressNotice(id, index.unwrap()))
}

#[test]
fn new_boards_are_on_4_3_and_a_document_that_does_not_say_is_on_4_2() {
    assert_eq!([blank().rabbitmq, first_visit().rabbitmq], [V4_3; 2]);
    assert_eq!(Scenario::read(r#"{"warren": 1}"#).unwrap().rabbitmq, V4_2);
}

#[test]
fn one_click_changes_the_version_and_undo_changes_it_back_with_nothing_lost() {
    let arguments =
        json!({"x-queue-type": "quorum", "x-delayed-retry-type": "all", "x-delayed-retry-min": 500});
    let mut state = board("4.3", json!({"name": "q", "arguments": arguments}));
    let before = state.scenario();
    publish(&mut state);
    assert!(state.apply(EditMsg::SetVersion(V4_2)).is_done());
    assert_eq!((state.version(), &state.scenario().queues, ready(&state)), (V4_2, &before.queues, 1));
    assert!(state.notices.iter().any(|(_, notice)| notice.text.contains("delayed retry are kept")));
    state.apply(EditMsg::Undo);
    assert_eq!((state.scenario(), ready(&state)), (before, 1));
}

#[test]
fn a_transient_shared_queue_keeps_a_board_from_4_3_until_a_way_out_is_taken() {
    for (way, durable, exclusive) in [("Make it durable", true, false), ("Make it exclusive", false, true)] {
        let mut state = board("4.2", json!({"name": "q", "durable": false}));
        assert_eq!((state.apply(EditMsg::SetVersion(V4_3)), state.version()), (Outcome::Refused, V4_2));
        assert_eq!(offered(&state), ["Make it durable", "Make it exclusive"]);
        assert!(press(&mut state, way).is_done());
        let queue = &state.scenario().queues[0];
        assert_eq!((state.version(), queue.durable, queue.exclusive), (V4_3, durable, exclusive));
    }
}

#[test]
fn a_way_out_asks_before_it_drops_messages() {
    let mut state = board("4.2", json!({"name": "q", "durable": false}));
    publish(&mut state);
    state.apply(EditMsg::SetVersion(V4_3));
    assert_eq!(press(&mut state, "Make it durable"), Outcome::Refused);
    assert_eq!((state.version(), ready(&state), offered(&state).len()), (V4_2, 1, 1));
}

#[test]
fn making_a_queue_transient_on_4_3_offers_the_earlier_version() {
    let mut state = board("4.3", json!({"name": "q"}));
    let mut changed = state.draft();
    changed.queues[0].durable = false;
    assert!(!state.apply(Edit::from(changed)).is_done());
    assert!(press(&mut state, "Use RabbitMQ 4.2").is_done());
    assert_eq!((state.version(), state.scenario().queues[0].durable), (V4_2, false));
}
