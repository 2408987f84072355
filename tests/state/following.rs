//! Overviews, groups and parts of a board change what is shown, and never what is saved or counted.

use serde_json::json;
use warren::broker::Millis;
use warren::check::{Bounds, Finding};
use warren::present::board::cards::group::GroupView;
use warren::present::board::part::Part;
use warren::present::board::viewport::Detail;
use warren::scenario::{AckMode, FaultKind, NodeId, NodeKind, Scenario};
use warren::sim::{Action, JobNo, Playground, Verb};
use warren::state::board::{BoardMsg, CardMsg, SeveralMsg};
use warren::state::check::CheckMsg;
use warren::state::{AppState, EditMsg, Msg, PlaybackMsg};

/// Twenty consumers share the queue `jobs`.
fn crowd(instances: impl Fn(u32) -> u32) -> Scenario {
    let worker =
        |n| json!({"name": format!("w{n}"), "queues": ["jobs"], "prefetch": 2, "instances": instances(n)});
    let board = json!({"warren": 1, "queues": [{"name": "jobs"}, {"name": "idle"}],
        "publishers": [{"name": "shop", "routing_key": "jobs"}], "consumers": Vec::from_iter((1..=20).map(worker))});
    Scenario::read(&board.to_string()).unwrap()
}

fn opened(board: Scenario) -> AppState {
    let mut state = AppState::default();
    state.apply(BoardMsg::Resize([1040.0, 640.0]));
    state.apply(Msg::Open(Box::new(Playground::new(board).unwrap())));
    state
}

fn worker(number: u32) -> NodeId {
    NodeId::new(NodeKind::Consumer, format!("w{number}"))
}

fn act(state: &mut AppState, verb: Verb, target: &str) {
    state.apply(PlaybackMsg::Act(Action::new(verb, target)));
    let until = Millis(state.timeline().now().0 + 1000);
    state.playground.timeline_mut().advance(until, 100_000);
    state.apply(BoardMsg::Pan([0.0; 2]));
}

fn group_of(state: &AppState, card: &NodeId) -> GroupView {
    let layout = &state.board.viewport.layout;
    GroupView::of(layout, layout.number(card).unwrap(), |card| state.card(card, Detail::Brief))
}

fn shown(state: &AppState) -> Vec<&str> {
    state.board.viewport.layout.nodes.iter().map(|node| &*node.id.name).collect()
}

#[test]
fn no_way_of_looking_changes_a_saved_position() {
    let mut board = crowd(|_| 1);
    board.lay_out();
    board.set_position(&worker(7), [-900, 333]);
    let mut state = opened(board.clone());
    for look in [
        BoardMsg::ShowOverview(true),
        BoardMsg::Fit,
        BoardMsg::Unfold(worker(1)),
        BoardMsg::Card(CardMsg::Nudge(worker(7), [20, 0])),
        BoardMsg::Several(SeveralMsg::All),
        BoardMsg::Several(SeveralMsg::Move([50, 50])),
        BoardMsg::Fold,
        BoardMsg::Show(Some(Part::Around(worker(7)))),
        BoardMsg::Card(CardMsg::Move(worker(7), [20, 0])),
        BoardMsg::Resize([400.0, 700.0]),
        BoardMsg::ShowOverview(false),
    ] {
        state.apply(look.clone());
        assert_eq!((&*state.scenario(), state.can_undo()), (&board, false), "{look:?}");
    }
}

#[test]
fn a_group_adds_up_its_cards_and_names_the_one_in_trouble() {
    let mut state = opened(crowd(|_| 1));
    (0..45).for_each(|_| act(&mut state, Verb::Publish, "shop"));
    act(&mut state, Verb::Crash, "w17");
    let group = group_of(&state, &worker(1));
    assert_eq!(group.count, "20 consumers");
    assert_eq!((group.held.as_deref(), group.trouble.as_deref()), (Some("38 held"), Some("1 crashed")));
    assert_eq!(group.rows[0], ("w17".into(), "crashed".into()));
    let queue = state.card(&NodeId::new(NodeKind::Queue, "jobs"), Detail::Brief);
    assert_eq!(
        (queue.count(), Vec::from_iter(queue.unsettled())),
        (Some((7, "ready")), vec![(38, "unacked")])
    );
}

#[test]
fn fleets_are_not_counted_as_single_consumers() {
    let state = opened(crowd(|number| if number > 12 { 50 } else { 1 }));
    assert_eq!([1, 20].map(|it| group_of(&state, &worker(it)).count), ["12 consumers", "8 fleets"]);
}

#[test]
fn selecting_all_takes_the_cards_of_a_group_and_none_that_are_hidden() {
    let mut state = opened(crowd(|_| 1));
    state.apply(SeveralMsg::All);
    assert_eq!((state.selected_cards().len(), shown(&state).len()), (23, 4));
    state.apply(BoardMsg::Show(Some(Part::Around(worker(3)))));
    assert_eq!(state.selected_cards().len(), 3);
    state.apply(SeveralMsg::All);
    assert_eq!(state.selected_cards().len(), 3);
}

#[test]
fn a_followed_message_adds_each_card_that_it_reaches() {
    let mut state = opened(crowd(|_| 1));
    act(&mut state, Verb::Publish, "shop");
    state.apply(BoardMsg::FollowMessage(JobNo(1)));
    assert_eq!(shown(&state), ["shop", "jobs", "w1"]);
    act(&mut state, Verb::Crash, "w1");
    assert_eq!(shown(&state), ["shop", "jobs", "w1", "w2"]);
    assert_eq!(state.board.viewport.hidden_cards(), 19);
}

#[test]
fn undoing_many_additions_leaves_cards_in_view() {
    let mut state = opened(warren::state::first_visit());
    (0..50).for_each(|_| _ = state.apply(CardMsg::Add(NodeKind::Queue, None)));
    for _ in 0..50 {
        state.apply(EditMsg::Undo);
        assert!(!state.board.viewport.is_astray);
    }
    assert_eq!(state.board.viewport.detail, Detail::Full);
}

#[test]
fn a_replay_shows_the_cards_on_which_it_happens_wherever_the_camera_was() {
    let mut board = crowd(|_| 1);
    board.consumers.iter_mut().for_each(|consumer| consumer.ack = AckMode::Auto);
    let bounds = Bounds { faults: vec![FaultKind::ConsumerCrash], jobs: 1, ..Bounds::default() };
    let mut state = opened(board);
    state.apply(CheckMsg::SetBounds(bounds));
    state.apply(CheckMsg::Begin);
    state.apply(crate::check::next_news(&state).unwrap());
    state.apply(BoardMsg::Pan([9000.0, 0.0]));
    crate::check::watch(&mut state, Finding::Loss);
    let view = &state.board.viewport;
    assert_eq!((view.detail, view.is_astray, shown(&state).len()), (Detail::Full, false, 3));
    assert!(!view.layout.is_group(2));
}
