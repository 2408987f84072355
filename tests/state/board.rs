use warren::broker::Millis;
use warren::scenario::{EdgeKind, NodeId, NodeKind};
use warren::sim::{Action, Playground, Verb};
use warren::state::board::{BoardMsg, CardMsg, Focus, Pending};
use warren::state::{AppState, EditMsg, Msg, Outcome, PlaybackMsg, first_visit};

fn example() -> AppState {
    let mut state = AppState::default();
    state.apply(BoardMsg::Resize([1040.0, 640.0]));
    state.apply(Msg::Open(Box::new(Playground::new(first_visit()).unwrap())));
    state
}

fn emails() -> NodeId {
    NodeId::new(NodeKind::Queue, "emails")
}

fn publish(state: &mut AppState, count: u32) {
    (0..count).for_each(|_| _ = state.apply(PlaybackMsg::Act(Action::new(Verb::Publish, "shop"))));
    let until = Millis(state.timeline().now().0 + 1000);
    state.playground.timeline_mut().advance(until, 10_000);
}

#[test]
fn a_new_card_is_laid_out_selected_and_given_the_focus() {
    let mut state = example();
    state.apply(CardMsg::Add(NodeKind::Consumer, Some(emails())));
    let number = state.board.viewport.layout.number(state.selected_node().unwrap()).unwrap();
    assert_eq!(state.board.focus.unwrap().1, Focus::Card(number));
    assert_eq!(state.board.viewport.layout.nodes[number].wires_in.len(), 1);
}

#[test]
fn undo_brings_back_what_the_notice_of_a_deletion_promises() {
    let mut state = example();
    publish(&mut state, 27);
    state.apply(CardMsg::Delete(emails()));
    let (_, notice) = state.notices.iter().next().unwrap();
    assert_eq!(notice.text, "Deleted the queue emails and its 27 messages. Undo brings them back.");

    let until = Millis(state.timeline().now().0 + 5000);
    state.playground.timeline_mut().advance(until, 10_000);
    assert_eq!(state.apply(EditMsg::Undo), Outcome::Done);
    let status = state.world().queue("emails", 0).unwrap().status;
    assert_eq!(status.ready + status.unacked, 27);
}

#[test]
fn a_refused_name_goes_back_to_its_open_field() {
    let mut state = example();
    let worker = NodeId::new(NodeKind::Consumer, "worker-1");
    state.apply(BoardMsg::SetPending(Pending::Rename(worker.clone())));
    assert!(matches!(state.apply(CardMsg::Rename(worker.clone(), "worker-2".into())), Outcome::Invalid(_)));
    assert_eq!(state.board.pending, Pending::Rename(worker));
}

#[test]
fn a_command_that_has_outlived_its_card_or_wire_changes_nothing() {
    let mut state = example();
    let edges = state.scenario().edges();
    let binding = edges.into_iter().find(|edge| matches!(edge.kind, EdgeKind::Binding(_))).unwrap();
    state.apply(BoardMsg::OpenEdge(binding.clone()));
    state.apply(CardMsg::Delete(emails()));
    assert_eq!(state.board.pending, Pending::None);

    let before = state.scenario();
    for msg in
        [CardMsg::SetEdgeKey(binding, "x".into()), CardMsg::Duplicate(emails()), CardMsg::Delete(emails())]
    {
        assert_eq!(state.apply(msg), Outcome::Refused);
    }
    assert_eq!(state.scenario(), before);
}

#[test]
fn a_camera_that_someone_has_moved_stays_through_an_edit() {
    let mut state = example();
    state.apply(BoardMsg::Pan([40.0, -40.0]));
    let camera = state.board.viewport.camera;
    state.apply(CardMsg::Nudge(emails(), [20, 0]));
    assert_eq!(state.board.viewport.camera, camera);
}

fn notices(state: &AppState) -> Vec<&str> {
    state.notices.iter().map(|(_, notice)| &*notice.text).collect()
}

#[test]
fn emptying_the_key_of_a_wire_is_announced() {
    let mut state = example();
    let edges = state.scenario().edges();
    let binding = edges.into_iter().find(|edge| matches!(edge.kind, EdgeKind::Binding(_))).unwrap();
    state.apply(CardMsg::SetEdgeKey(binding, "".into()));
    assert_eq!(notices(&state), ["The wire is still there, with an empty key in place of order.#."]);
}

#[test]
fn the_notice_that_time_stands_still_goes_once_it_does_not() {
    for go_on in [PlaybackMsg::TogglePlaying, PlaybackMsg::Step] {
        let mut state = example();
        state.apply(PlaybackMsg::SetPlaying(false));
        state.apply(PlaybackMsg::Act(Action::new(Verb::Publish, "shop")));
        assert_eq!(notices(&state).len(), 1);
        state.apply(go_on);
        assert_eq!(notices(&state), Vec::<&str>::new());
    }
}

#[test]
fn a_crash_while_paused_says_that_time_stands_still_until_it_moves() {
    let mut state = example();
    publish(&mut state, 1);
    state.apply(PlaybackMsg::SetPlaying(false));
    let worker = state.scenario().consumers[0].name.clone();
    state.apply(PlaybackMsg::Act(Action::new(Verb::Crash, &*worker)));
    assert_eq!(notices(&state), ["Time stands still. Play, or step forward, to see what follows."]);
    state.apply(PlaybackMsg::Step);
    assert_eq!(notices(&state), Vec::<&str>::new());
}
