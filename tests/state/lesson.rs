use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use warren::calls::{JudgeFix, Request};
use warren::check::{Bounds, check};
use warren::present::forms::labels;
use warren::sim::{Action, Verb};
use warren::state::lesson::{LessonEffect, LessonMsg, Phase, Place, Session};
use warren::state::panels::PanelsMsg;
use warren::state::{AppState, EditMsg, Effect, Mode, Msg, PlaybackMsg};

fn open_text(text: String, progress: &str) -> AppState {
    let mut state = AppState::default();
    assert!(state.apply(LessonMsg::Open { text, prose: None, progress: Some(progress.into()) }).is_done());
    state
}

fn open(id: &str, progress: &str) -> AppState {
    let path = format!("{}/www/lessons/{id}.json", env!("CARGO_MANIFEST_DIR"));
    open_text(std::fs::read_to_string(path).unwrap(), progress)
}

fn session(state: &AppState) -> &Session {
    state.lessons.session().unwrap()
}

pub fn run_out(state: &mut AppState) {
    while state.timeline().next_due().is_some_and(|due| due.since(state.timeline().now()) < 1000) {
        state.apply(PlaybackMsg::Step);
    }
}

pub fn press(state: &mut AppState, verb: Verb, target: &str) {
    assert!(state.apply(PlaybackMsg::Act(Action::new(verb, target))).is_done());
    run_out(state);
}

/// Another page that is told where the learner was, by way of JSON.
fn reloaded(id: &str, state: &AppState) -> AppState {
    let place: Place = serde_json::from_value(json!(state.lesson_place())).unwrap();
    let mut again = open(id, "");
    again.apply(LessonMsg::Return(Box::new(place)));
    again
}

#[test]
fn a_prediction_locks_the_board_and_the_goal_finishes_the_step() {
    let mut state = open("ack", "");
    assert!(state.options.locked);
    state.apply(LessonMsg::Next);
    assert_eq!(session(&state).index, 0);
    state.apply(LessonMsg::Answer(0));
    assert_eq!((state.options.locked, &state.options.verbs), (false, &Some(vec![Verb::Publish])));
    press(&mut state, Verb::Publish, "shop");
    assert_eq!((session(&state).attempt.phase, session(&state).progress.marks()), (Phase::Done, "1"));
    state.apply(LessonMsg::Close);
    assert_eq!((state.options.mode, state.options.verbs.is_none()), (Mode::Edit, true));
}

#[test]
fn time_stops_at_the_start_of_the_step() {
    let mut state = open("ack", "11");
    let start = (state.timeline().now(), state.world().ledger());
    let rewinds = [PlaybackMsg::Reset.into(), PlaybackMsg::SeekStep(0).into(), Msg::from(EditMsg::Undo)];
    for rewind in rewinds {
        state.apply(rewind);
        assert_eq!((state.timeline().now(), state.world().ledger()), start);
    }
    press(&mut state, Verb::Ack, "worker");
    assert_eq!(session(&state).progress.marks(), "111");
}

#[test]
fn a_finished_lesson_opens_at_its_summary() {
    let state = open("ack", "101");
    assert_eq!((session(&state).step(), session(&state).progress.marks()), (None, "101"));
}

#[test]
fn an_earlier_step_leads_forward_again_without_being_played() {
    let mut state = open("ack", "10");
    state.apply(LessonMsg::Previous);
    state.apply(LessonMsg::Previous);
    state.take_effects();
    for _ in 0..3 {
        state.apply(LessonMsg::Next);
    }
    assert_eq!((session(&state).index, session(&state).progress.marks()), (2, "10"));
    let is_place = |effect: &Effect| matches!(effect, Effect::Lesson(LessonEffect::SavePlace { .. }));
    assert!(state.take_effects().iter().all(is_place));
}

#[test]
fn a_place_brings_back_the_answer_the_hints_and_the_board_with_its_floor() {
    let mut state = open("crash-redelivery", "1");
    let start = state.timeline().step_count();
    state.apply(LessonMsg::Answer(1));
    state.apply(LessonMsg::Hint);
    press(&mut state, Verb::Crash, "worker-2");
    let mut again = reloaded("crash-redelivery", &state);
    assert_eq!(again.lesson_place(), state.lesson_place());
    assert!(!again.options.locked);
    again.apply(PlaybackMsg::SeekStep(0));
    assert_eq!(again.timeline().step_count(), start);
}

#[test]
fn a_place_brings_back_a_pinned_result_and_text_that_is_not_in_force() {
    let mut state = open("crash-redelivery", "1");
    state.apply(PanelsMsg::Pin);
    let queue = crate::panel_steps::queue(&state.scenario().queues[0].name);
    let field = crate::panel_steps::enter(&mut state, &queue, labels::ARGUMENT_MESSAGE_TTL, "soon");
    let again = reloaded("crash-redelivery", &state);
    assert!(again.comparison().is_some());
    assert_eq!(again.typing.at(&field).map(|pending| &*pending.text), Some("soon"));
    assert_eq!(again.lesson_place(), state.lesson_place());
}

#[test]
fn a_place_that_no_learner_can_have_reached_keeps_only_its_progress() {
    let mut state = open("ack", "1");
    let honest = state.lesson_place().unwrap();
    let mut answered = honest.clone();
    (answered.attempt.answer, answered.attempt.phase) = (Some(9), Phase::Doing);
    for place in
        [Place { step: 2, ..honest.clone() }, Place { checksum: 0, step: 0, ..honest.clone() }, answered]
    {
        state.apply(LessonMsg::Return(Box::new(place)));
        assert_eq!(state.lesson_place().unwrap(), honest);
    }
}

#[test]
fn show_me_costs_the_point_even_across_a_reload_or_a_step_back() {
    let mut state = open("ack", "11");
    state.apply(LessonMsg::ShowSolution);
    state.apply(LessonMsg::Previous);
    let mut state = reloaded("ack", &state);
    state.apply(LessonMsg::Next);
    press(&mut state, Verb::Ack, "worker");
    assert_eq!(session(&state).progress.marks(), "110");
}

#[test]
fn a_verdict_counts_only_for_the_design_that_is_on_the_board() {
    let judged = |state: &mut AppState| {
        state.apply(LessonMsg::TestFix);
        let (lesson, design) = (session(state).lesson.clone(), session(state).testing.clone().unwrap());
        let verdict = JudgeFix { lesson, step: 1, design: design.clone() }.run(&mut |()| ()).unwrap();
        LessonMsg::Judged(design, Ok(Box::new(verdict)))
    };
    let mut state = open("auto-ack-loss", "1");
    state.apply(LessonMsg::Choose { setting: 0, value: 2 });
    let late = judged(&mut state);
    state.apply(LessonMsg::Choose { setting: 0, value: 0 });
    state.apply(late);
    assert_eq!((session(&state).attempt.phase, &session(&state).verdict), (Phase::Doing, &None));

    state.apply(LessonMsg::Choose { setting: 0, value: 2 });
    let mut state = reloaded("auto-ack-loss", &state);
    assert_eq!(session(&state).chosen(0), Some(2));
    let verdict = judged(&mut state);
    state.apply(verdict);
    assert_eq!(session(&state).progress.marks(), "11");
}

#[test]
fn a_goal_about_the_design_is_met_by_an_edit() {
    let step = json!({ "edit": true, "goal": { "when": ["has queue queue-1"] } });
    let file =
        json!({ "warren_lesson": 1, "id": "a", "title": "A", "scenario": { "warren": 1 }, "steps": [step] });
    let mut state = open_text(file.to_string(), "");
    crate::draft::add_queue(&mut state);
    assert_eq!(session(&state).attempt.phase, Phase::Done);
}

#[test]
fn a_run_of_the_checker_meets_no_goal_and_reset_leads_back_to_the_start_of_the_step() {
    let mut state = open("routing-key", "1");
    state.apply(LessonMsg::Answer(0));
    let start = state.timeline().playhead();
    let report = check(&state.playground.document(), &Bounds::default(), &mut |_| ()).unwrap();
    state.playground.replay(&report.loss.unwrap()).unwrap();
    state.apply(PlaybackMsg::Step);
    assert_eq!((state.world().ledger().lost > 0, session(&state).attempt.phase), (true, Phase::Doing));
    state.apply(PlaybackMsg::Reset);
    assert_eq!(state.timeline().playhead(), start);
}

fn careless_press(state: &AppState, pick: usize) -> Msg {
    let verbs = state.options.verbs.clone().filter(|_| !state.options.locked).unwrap_or_default();
    let cards = state.playground.document().nodes();
    match (pick % 16, pick / 16) {
        (0, more) => LessonMsg::Answer(more % 3).into(),
        (1, more) => LessonMsg::Choose { setting: more % 2, value: more / 2 % 4 }.into(),
        (2, _) => LessonMsg::Hint.into(),
        (3, _) => LessonMsg::ShowSolution.into(),
        (4, _) => LessonMsg::Retry.into(),
        (5, _) => LessonMsg::Next.into(),
        (6, _) => LessonMsg::Previous.into(),
        (7, _) => PlaybackMsg::Reset.into(),
        (8, _) => PlaybackMsg::StepBack.into(),
        (9, _) => EditMsg::Undo.into(),
        (10..13, more) if !verbs.is_empty() => PlaybackMsg::Act(Action::new(
            verbs[more % verbs.len()],
            cards[more / 2 % cards.len()].name.clone(),
        ))
        .into(),
        _ => PlaybackMsg::Step.into(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn whatever_a_learner_presses_no_step_is_lost_and_a_reload_changes_nothing(
        id in prop::sample::select(vec!["ack", "routing-key", "nack-and-reject", "mandatory-return", "prefetch"]),
        progress in "1{0,2}",
        picks in prop::collection::vec(0..256_usize, 1..60),
    ) {
        let mut state = open(id, &progress);
        for pick in picks {
            let marks = session(&state).progress.marks().to_string();
            state.apply(careless_press(&state, pick));
            prop_assert!(session(&state).progress.marks().starts_with(&marks));
        }
        let seen = |state: &AppState| {
            let (session, board) = (session(state), state.playground.document());
            let run = session.step().map(|_| (state.timeline().playhead(), state.world().ledger()));
            (session.index, session.attempt, session.progress.clone(), board, run)
        };
        let mut again = reloaded(id, &state);
        prop_assert_eq!(seen(&again), seen(&state));
        again.apply(PlaybackMsg::Reset);
        state.apply(PlaybackMsg::Reset);
        prop_assert_eq!(seen(&again), seen(&state));
    }
}

#[test]
fn a_run_that_a_setting_restarted_is_still_there_after_a_reload() {
    let mut state = open("mandatory-return", "11");
    state.apply(LessonMsg::Choose { setting: 0, value: 1 });
    state.apply(PlaybackMsg::Step);
    assert_eq!(reloaded("mandatory-return", &state).lesson_place(), state.lesson_place());
}
