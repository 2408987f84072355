use serde_json::json;
use warren::convert::review::demonstrate;
use warren::scenario::{Queue, Scenario};
use warren::sim::{Edit, Playground};
use warren::state::import::ImportMsg;
use warren::state::opening::Wanted;
use warren::state::{AppState, Dialog, EditMsg, Effect, Msg};

/// `jobs` drops what keeps coming back, and its demonstration lowers the limit to 3.
fn demonstrating() -> (AppState, Scenario) {
    let queues = json!([{"name": "jobs", "arguments": {"x-queue-type": "quorum"}}, {"name": "other"}]);
    let mut board = Scenario::read(&json!({"warren": 1, "queues": queues}).to_string()).unwrap();
    board.place_missing();
    let mut state = AppState::default();
    state.apply(Msg::Open(Playground::new(board.clone()).unwrap().into()));
    state.apply(ImportMsg::Demonstrate(demonstrate(&board, 0).unwrap().into()));
    (state, board)
}

fn edit(state: &mut AppState, change: impl FnOnce(&mut Scenario)) {
    let mut scenario = state.draft();
    change(&mut scenario);
    assert!(state.apply(Edit { recreate: true, ..scenario.into() }).is_done());
}

fn press(state: &mut AppState, label: &str) {
    let (id, notice) = state.notices.iter().last().unwrap();
    assert_eq!(notice.buttons[0].0, label);
    assert!(state.apply(Msg::PressNotice(id, 0)).is_done());
}

#[test]
fn the_way_back_outlives_the_caption_and_a_second_demonstration() {
    let (mut state, board) = demonstrating();
    state.apply(ImportMsg::HideCaption);
    state.apply(ImportMsg::Demonstrate(demonstrate(&state.scenario(), 0).unwrap().into()));
    state.apply(ImportMsg::BackToBoard);
    assert_eq!((&*state.scenario(), &state.dialog), (&board, &Some(Dialog::Review)));
    assert!(!state.is_demonstrating() && state.notices.iter().next().is_none());
}

#[test]
fn only_the_users_changes_to_the_copy_are_offered_to_the_board() {
    let (mut state, board) = demonstrating();
    edit(&mut state, |copy| {
        copy.queues.push(Queue { name: "parked".into(), ..Queue::default() });
        copy.queues[0].arguments.insert("x-dead-letter-exchange".into(), "".into());
    });
    assert_eq!(state.keeping.unsaved().count(), 0, "the copy is not for saving");
    state.apply(ImportMsg::BackToBoard);
    assert_eq!(*state.scenario(), board);
    press(&mut state, "Make those changes here");
    let fixed = state.scenario();
    let keys: Vec<_> = fixed.queues[0].arguments.keys().map(|key| &**key).collect();
    assert_eq!(keys, ["x-dead-letter-exchange", "x-queue-type"]);
    assert_eq!((fixed.queues.len(), fixed.publishers.len(), fixed.consumers.len()), (3, 0, 0));
    state.apply(EditMsg::Undo);
    assert_eq!(*state.scenario(), board);
}

#[test]
fn a_copy_whose_changes_cannot_be_carried_over_can_be_opened() {
    let (mut state, _) = demonstrating();
    state.apply(EditMsg::Rename(
        state.scenario().nodes().into_iter().find(|it| &*it.name == "jobs").unwrap(),
        "tasks".into(),
    ));
    state.apply(ImportMsg::BackToBoard);
    press(&mut state, "Open that copy");
    let is_the_copy =
        |effect: &Effect| matches!(effect, Effect::Open(Wanted::Text { text, .. }) if text.contains("tasks"));
    assert!(state.take_effects().iter().any(is_the_copy));
}
