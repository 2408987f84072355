use warren::scenario::NodeKind;
use warren::sim::{Action, Edit, Playground, Verb};
use warren::state::{AppState, EditMsg, Effect, Msg, Notice, Outcome, PlaybackMsg, Selection, first_visit};

fn example() -> AppState {
    let mut state = AppState::default();
    state.apply(Msg::Open(Box::new(Playground::new(first_visit()).unwrap())));
    state
}

#[test]
fn a_change_that_rabbitmq_refuses_is_made_by_the_notice_s_button() {
    let mut state = example();
    // Before the first step, an edit starts the run afresh and RabbitMQ has nothing to refuse.
    state.apply(PlaybackMsg::Act(Action::new(Verb::Publish, "shop")));
    let mut scenario = state.draft();
    scenario.exchanges[0].durable ^= true;
    assert_eq!(state.apply(Edit::from(scenario.clone())), Outcome::Refused);
    assert_ne!(*state.scenario(), scenario);

    let (offer, _) = state.notices.iter().next().unwrap();
    assert_eq!(state.apply(Msg::PressNotice(offer, 0)), Outcome::Done);
    assert_eq!(*state.scenario(), scenario);
    assert_eq!(state.notices.iter().count(), 0);
}

#[test]
fn the_selection_follows_a_rename() {
    let mut state = example();
    let queue = NodeKind::Queue.named(&state.scenario().queues[0].name);
    state.apply(Msg::Select(Selection::Node(queue.clone())));
    state.apply(EditMsg::Rename(queue, "renamed".into()));
    assert_eq!(&*state.selected_node().unwrap().name, "renamed");
}

#[test]
fn a_button_pressed_twice_has_its_effect_once() {
    let mut state = example();
    state.apply(Notice::plain("Not saved.").button("Save as a file", Effect::Save));
    let (id, _) = state.notices.iter().next().unwrap();
    state.apply(Msg::PressNotice(id, 0));
    state.apply(Msg::PressNotice(id, 0));
    assert_eq!(state.take_effects(), [Effect::Save]);
}
