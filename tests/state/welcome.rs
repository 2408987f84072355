use warren::broker::Millis;
use warren::present::board::cards::publisher::body_row;
use warren::present::board::pace::wait_ms;
use warren::present::forms::{Subject, labels};
use warren::present::narration::headline;
use warren::present::tour::{Stage, Tour};
use warren::present::transport::{jump_label, jump_meaning, nudged};
use warren::scenario::NodeKind;
use warren::sim::{Action, Playground, Verb};
use warren::state::board::CardMsg;
use warren::state::welcome::WelcomeMsg;
use warren::state::{
    AppState, EditMsg, Mode, Msg, PageOption, Place, PlaybackMsg, Selection, TypingMsg, blank, first_visit,
};

use crate::panel_steps::{enter, finish_work, go_to, press};

fn arrive(setting: Option<Msg>) -> AppState {
    let mut state = AppState::default();
    setting.map(|msg| state.apply(msg));
    state.apply(Msg::Open(Box::new(Playground::new(first_visit()).unwrap())));
    state.apply(WelcomeMsg::BeginTour(Tour::default()));
    state
}

fn rest(state: &mut AppState) {
    while state.playing && wait_ms(state.timeline()).is_some() {
        state.apply(PlaybackMsg::Jump);
    }
}

fn does(state: &mut AppState, verb: Verb, target: &str) -> String {
    press(state, verb, target);
    rest(state);
    asked(state)
}

fn asked(state: &AppState) -> String {
    match state.tour_stage() {
        Some(Stage::Prompt(prompt)) => {
            format!("{} {}", prompt.button, prompt.card.map(|card| card.name).unwrap_or_default())
                .trim()
                .into()
        }
        other => format!("{other:?}"),
    }
}

const ONWARD: &str = "Some(Onward)";

#[test]
fn the_prompts_lead_through_publish_crash_and_ack() {
    let mut state = arrive(None);
    assert_eq!(asked(&state), "Publish shop");
    press(&mut state, Verb::Publish, "shop");
    assert_eq!(state.tour_stage(), Some(Stage::Watch));
    rest(&mut state);
    assert_eq!(asked(&state), "Crash worker-1");
    assert_eq!(does(&mut state, Verb::Crash, "worker-1"), "Ack worker-2");
    assert_eq!(does(&mut state, Verb::Ack, "worker-2"), ONWARD);
    state.apply(PlaybackMsg::Reset);
    assert_eq!(asked(&state), ONWARD);
}

#[test]
fn the_prompts_follow_someone_who_does_things_out_of_order() {
    let mut state = arrive(None);
    assert_eq!(does(&mut state, Verb::Crash, "worker-1"), "Publish shop");
    assert_eq!(does(&mut state, Verb::Crash, "worker-2"), "Restart worker-1");
    assert_eq!(does(&mut state, Verb::Restart, "worker-2"), "Publish shop");
    state.apply(PlaybackMsg::SetPlaying(false));
    assert_eq!(does(&mut state, Verb::Publish, "shop"), "Play");
    state.apply(PlaybackMsg::SetPlaying(true));
    rest(&mut state);
    assert_eq!(asked(&state), "Crash worker-2");
    assert_eq!(does(&mut state, Verb::Ack, "worker-2"), "Publish shop");
    state.apply(CardMsg::Delete(NodeKind::Publisher.named(&"shop".into())));
    assert_eq!(asked(&state), ONWARD);
    state.apply(EditMsg::Undo);
    finish_work(&mut state);
    assert_eq!(asked(&state), "Publish shop");
}

#[test]
fn after_any_presses_obeying_the_prompts_reaches_their_end() {
    let verbs = [
        Verb::Publish,
        Verb::Crash,
        Verb::Restart,
        Verb::Ack,
        Verb::Nack,
        Verb::Reject,
        Verb::AckTwice,
        Verb::BrokerCrash,
    ];
    for seed in 0..200_u64 {
        let (mut state, mut random) = (arrive(None), seed);
        let mut pick = |count: usize| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (random >> 33) as usize % count
        };
        for _ in 0..seed % 12 {
            let action = Action::new(verbs[pick(verbs.len())], ["shop", "worker-1", "worker-2", ""][pick(4)]);
            state.apply(PlaybackMsg::Act(action));
            match pick(5) {
                0 => _ = state.apply(PlaybackMsg::StepBack),
                1 => _ = state.apply(PlaybackMsg::TogglePlaying),
                2 => {}
                _ => rest(&mut state),
            }
            finish_work(&mut state);
        }
        for _ in 0..12 {
            rest(&mut state);
            let Some(Stage::Prompt(prompt)) = state.tour_stage() else { break };
            match prompt.card {
                Some(card) => press(
                    &mut state,
                    warren::lesson::verb_named(&prompt.button.to_lowercase()).unwrap(),
                    &card.name,
                ),
                None => _ = state.apply(PlaybackMsg::SetPlaying(true)),
            }
        }
        assert_eq!(asked(&state), ONWARD, "seed {seed}");
    }
}

#[test]
fn there_are_no_prompts_in_a_frame_in_a_narrowed_page_or_on_another_board() {
    assert_eq!(arrive(Some(Msg::SetFramed(true))).tour(), None);
    assert_eq!(arrive(Some(Msg::SetOption(PageOption::Mode(Mode::Watch)))).tour(), None);
    let mut state = arrive(None);
    state.apply(Msg::Open(Box::new(Playground::new(blank()).unwrap())));
    assert_eq!(state.tour(), None);
}

#[test]
fn the_side_panel_is_open_only_while_it_has_a_subject_or_was_asked_for() {
    let (mut state, emails) = (arrive(None), Selection::Node(NodeKind::Queue.named(&"emails".into())));
    let mut is_open_after = |msgs: Vec<Msg>| {
        msgs.into_iter().for_each(|msg| _ = state.apply(msg));
        state.is_side_open()
    };
    let reveal = || Msg::from(WelcomeMsg::RevealSelection);
    assert!(!is_open_after(vec![reveal()]));
    assert!(is_open_after(vec![Msg::Select(emails.clone()), reveal()]));
    assert!(!is_open_after(vec![Msg::Select(Selection::None)]));
    assert!(is_open_after(vec![Msg::Inspect(emails.clone()), Msg::Inspect(Selection::None)]));
    assert!(!is_open_after(vec![Msg::ShowDrawer(false)]));
    assert!(!is_open_after(vec![Msg::ShowTable(true), Msg::Select(emails), reveal()]));
    assert!(is_open_after(vec![Msg::ShowDrawer(true), Msg::Select(Selection::None)]));
    assert!(is_open_after(vec![Msg::ShowDrawer(false), Msg::SetOption(PageOption::AllControls(true))]));
}

#[test]
fn the_first_publish_is_told_without_replicas_until_one_is_missing() {
    let mut state = arrive(None);
    let told = |state: &AppState| headline(state.timeline()).unwrap().sentence.text();
    does(&mut state, Verb::Publish, "shop");
    assert_eq!(
        told(&state),
        "The broker confirmed message 1 to shop once emails had stored it. worker-1 now holds it."
    );
    does(&mut state, Verb::ReplicaDown, "emails");
    does(&mut state, Verb::Publish, "shop");
    assert!(told(&state).contains("a majority of emails’s replicas"));
}

#[test]
fn the_jump_button_says_what_it_skips_and_arrow_keys_cross_the_run_in_twenty_presses() {
    let mut state = arrive(None);
    does(&mut state, Verb::Publish, "shop");
    assert_eq!(jump_label(state.timeline()), "Jump 30 min");
    assert!(jump_meaning(state.timeline()).contains("consumer timeout"));
    go_to(&mut state, 60_000);
    assert_eq!(
        [false, true].map(|forward| nudged(state.timeline(), forward)),
        [Millis(57_000), Millis(60_000)]
    );
    go_to(&mut state, 1);
    assert_eq!([false, true].map(|forward| nudged(state.timeline(), forward)), [Millis(0), Millis(3001)]);
    assert_eq!(jump_meaning(state.timeline()), "Jump to next event");
}

#[test]
fn the_body_on_the_card_is_the_setting_in_the_side_panel() {
    let (mut state, shop) = (arrive(None), Subject::Node(NodeKind::Publisher.named(&"shop".into())));
    let place = enter(&mut state, &shop, labels::PUBLISHER_BODY, "one");
    let row = body_row(&state.scenario().publishers[0]).unwrap();
    assert_eq!((Place::Setting(shop.clone(), row.key.clone()), &*row.value), (place, "one"));
    state.apply(TypingMsg::Enter { subject: shop, row, text: "x".repeat(5000) });
    assert_eq!(state.scenario().publishers[0].body.0.len(), 5000);
    assert_eq!(body_row(&state.scenario().publishers[0]), None);
}
