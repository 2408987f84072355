use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use warren::calls::{JudgeFix, Request};
use warren::lesson::{Grade, Lesson, Verdict};
use warren::scenario::{Language, NodeKind};
use warren::state::lesson::{CodingMsg, DraftMsg, LessonEffect, LessonMsg, Phase, Session, Sheet};
use warren::state::{AppState, EditMsg, Effect, Msg, PlaybackMsg, first_visit};

fn file() -> String {
    let variant =
        |it: &str| json!({ "starter": format!("{it} starter"), "solution": format!("{it} solution") });
    let step = |languages| json!({ "program": { "name": "app", "languages": languages }, "goal": { "when": ["done = 1"] } });
    json!({
        "warren_lesson": 1, "id": "a", "title": "A",
        "scenario": { "warren": 1, "programs": [{ "name": "app", "language": "python" }] },
        "steps": [step(json!({ "python": variant("python"), "php": variant("php") })), step(json!({ "python": variant("second") }))],
    })
    .to_string()
}

fn open(progress: &str) -> AppState {
    let mut state = AppState::default();
    assert!(
        state.apply(LessonMsg::Open { text: file(), prose: None, progress: Some(progress.into()) }).is_done()
    );
    state
}

fn session(state: &AppState) -> &Session {
    state.lessons.session().unwrap()
}

/// The editor and the board must agree on it.
fn code(state: &AppState) -> String {
    let (sheet, board) = (session(state).sheet().unwrap(), state.scenario());
    assert_eq!((board.programs[0].language, &board.programs[0].source), (sheet.language, &sheet.source));
    sheet.source.to_string()
}

fn judged(state: &mut AppState, grade: Grade) -> LessonMsg {
    state.apply(LessonMsg::TestFix);
    let verdict = Verdict { grade, reason: String::new(), run: None, finding: None };
    LessonMsg::Judged(session(state).testing.clone().unwrap(), Ok(Box::new(verdict)))
}

/// The key that a page asks the browser for, and the sheets that it has stored, oldest first.
fn storage(state: &mut AppState) -> (String, Vec<Sheet>) {
    let mut stored = (String::new(), Vec::new());
    for effect in state.take_effects() {
        match effect {
            Effect::Lesson(LessonEffect::LoadSheets { key, .. }) => stored.0 = key,
            Effect::Lesson(LessonEffect::SaveSheet { sheet, .. }) => stored.1.push(sheet),
            _ => {}
        }
    }
    stored
}

#[test]
fn each_language_keeps_its_code_and_a_step_without_that_language_offers_another() {
    let mut state = open("1");
    state.apply(LessonMsg::Previous);
    state.apply(CodingMsg::Type("mine".into()));
    state.apply(CodingMsg::Choose(Language::Php));
    assert_eq!(code(&state), "php starter");
    state.apply(LessonMsg::Next);
    assert_eq!(code(&state), "second starter");
    state.apply(LessonMsg::Previous);
    assert_eq!(code(&state), "php starter");
    state.apply(CodingMsg::Choose(Language::Python));
    assert_eq!(code(&state), "mine");
}

#[test]
fn show_me_reset_and_start_over_set_the_learners_code_aside_and_run_nothing() {
    let mut state = open("");
    state.apply(CodingMsg::Type("mine".into()));
    state.apply(LessonMsg::ShowSolution);
    assert_eq!((code(&state).as_str(), &session(&state).testing), ("python solution", &None));
    assert!(state.timeline().moves_made().is_empty());
    state.apply(CodingMsg::Reset);
    state.apply(CodingMsg::BringBack);
    assert_eq!(code(&state), "mine");
    let pass = judged(&mut state, Grade::Passed);
    state.apply(pass);
    assert_eq!(session(&state).progress.marks(), "0");
    state.apply(LessonMsg::StartOver);
    assert_eq!(code(&state), "python starter");
    state.apply(CodingMsg::BringBack);
    assert_eq!(code(&state), "mine");
}

#[test]
fn a_verdict_is_only_about_the_code_that_was_tested() {
    let mut state = open("");
    let late = judged(&mut state, Grade::Passed);
    state.apply(CodingMsg::Type("other".into()));
    state.apply(late);
    assert_eq!(session(&state).progress.marks(), "");
    let pass = judged(&mut state, Grade::Passed);
    state.apply(pass);
    assert_eq!(session(&state).attempt.phase, Phase::Done);
    state.apply(CodingMsg::Choose(Language::Php));
    let session = session(&state);
    assert_eq!((session.attempt.phase, &session.verdict, session.may_go_on()), (Phase::Doing, &None, true));
}

#[test]
fn where_no_program_can_run_the_step_is_not_passed() {
    let mut state = open("");
    state.apply(LessonMsg::TestFix);
    let (lesson, design) = (session(&state).lesson.clone(), session(&state).testing.clone().unwrap());
    let verdict = JudgeFix { lesson, step: 0, design: design.clone() }.run(&mut |()| ()).unwrap();
    assert_eq!(verdict.grade, Grade::Unknown);
    state.apply(LessonMsg::Judged(design, Ok(Box::new(verdict))));
    assert!(!session(&state).may_go_on());
}

#[test]
fn a_learner_whom_the_host_names_does_not_get_anothers_code() {
    let mut state = open("");
    state.apply(CodingMsg::Type("somebody's".into()));
    let (key, sheets) = storage(&mut state);
    state.apply(LessonMsg::Identify("learner-2".into()));
    state.apply(CodingMsg::Loaded { key, language: None, sheets });
    assert_eq!(code(&state), "python starter");
}

#[test]
fn an_author_gets_a_card_for_a_new_program_and_the_step_follows_its_name() {
    let mut state = AppState::default();
    state.apply(DraftMsg::Open(Lesson::on_board(first_visit()).to_json()));
    state.apply(DraftMsg::AddProgram);
    state.apply(EditMsg::Rename(NodeKind::Program.named(&"app".into()), "mailer".into()));
    let lesson = &state.lessons.draft().unwrap().lesson;
    let names = [&lesson.steps[0].program.as_ref().unwrap().name, &lesson.scenario.programs[0].name];
    assert_eq!(names.map(|name| &**name), ["mailer"; 2]);
}

fn careless_press(pick: usize) -> Msg {
    match pick % 12 {
        0..3 => CodingMsg::Type(format!("mine {pick}").into()).into(),
        3 => CodingMsg::Choose(Language::ALL[pick / 12 % 3]).into(),
        4 => CodingMsg::Reset.into(),
        5 => CodingMsg::BringBack.into(),
        6 => LessonMsg::ShowSolution.into(),
        7 => LessonMsg::Retry.into(),
        8 => LessonMsg::Previous.into(),
        9 => LessonMsg::Next.into(),
        10 => PlaybackMsg::Reset.into(),
        _ => EditMsg::Undo.into(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_a_learner_presses_what_they_last_typed_is_kept_and_stored(picks in prop::collection::vec(0..256_usize, 1..40)) {
        let (mut state, mut typed) = (open("1"), std::collections::BTreeMap::new());
        for pick in picks {
            let before = session(&state).sheet().unwrap();
            state.apply(careless_press(pick));
            // Bring back swaps two texts of the learner's own, so either may be the one that a Reset then keeps.
            if pick % 12 < 3 || (pick % 12 == 5 && before.set_aside.is_some()) {
                typed.insert((before.step, before.language), code(&state));
            }
            prop_assert!(state.timeline().moves_made().is_empty());
        }
        let (key, sheets) = storage(&mut state);
        let mut again = open("1");
        again.apply(CodingMsg::Loaded { key, language: None, sheets });
        for (place, source) in typed {
            let sheet = session(&again).workbook.sheets().find(|it| (it.step, it.language) == place).unwrap();
            prop_assert!(*sheet.source == source || sheet.set_aside.as_deref() == Some(&source));
        }
    }
}
