//! What a teacher is told of a learner's answers, and what browsers have stored of lessons.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use warren::lesson::{Answers, Lesson, MOST_ATTEMPTS};
use warren::scenario::Language;
use warren::state::lesson::{CodingMsg, LessonMsg, Place, Sheet};
use warren::state::{AppState, Effect};

fn quizzes() -> String {
    let quiz = |text| json!({ "question": { "text": text, "answers": [{ "text": "No" }, { "text": "Yes", "right": true }] } });
    let steps = [quiz("First?"), json!({ "text": "Read." }), quiz("Second?")];
    json!({ "warren_lesson": 1, "id": "a", "title": "A", "scenario": { "warren": 1 }, "steps": steps })
        .to_string()
}

fn open(text: String, progress: &str) -> AppState {
    let mut state = AppState::default();
    assert!(state.apply(LessonMsg::Open { text, prose: None, progress: Some(progress.into()) }).is_done());
    state
}

fn built_in(id: &str) -> AppState {
    open(
        std::fs::read_to_string(format!("{}/www/lessons/{id}.json", env!("CARGO_MANIFEST_DIR"))).unwrap(),
        "",
    )
}

/// The last result that these messages bring about.
fn result_of(state: &mut AppState, messages: impl IntoIterator<Item = LessonMsg>) -> Value {
    messages.into_iter().for_each(|msg| _ = state.apply(msg));
    let told = state.take_effects().into_iter().rev().find_map(|effect| match effect {
        Effect::TellResult(result) => Some(result),
        _ => None,
    });
    json!(told.unwrap())
}

#[test]
fn a_result_has_the_first_answer_and_every_attempt_even_after_starting_over() {
    use LessonMsg::{Answer, Retry, StartOver};
    let result =
        result_of(&mut open(quizzes(), ""), [Answer(0), Answer(1), Retry, Answer(1), StartOver, Answer(1)]);
    let question = json!({
        "step": 1, "kind": "quiz", "question": "First?", "answer": "No", "right": false,
        "choices": ["No", "Yes"], "attempts": 3, "chosen": [1, 2, 2], "right_answers": [2],
    });
    assert_eq!((&result["questions"], &result["answers"]), (&json!([question]), &json!("abb")));
}

#[test]
fn answers_come_back_from_a_host_and_from_a_place() {
    let mut state = open(quizzes(), "01");
    let result = result_of(&mut state, [LessonMsg::Recall("ab".into()), LessonMsg::Answer(1)]);
    assert_eq!(result["answers"], "ab..b");
    let place = serde_json::from_value(json!(state.lesson_place())).unwrap();
    let again =
        [LessonMsg::Recall("ab".into()), LessonMsg::Return(place), LessonMsg::Retry, LessonMsg::Answer(0)];
    assert_eq!(result_of(&mut open(quizzes(), ""), again)["answers"], "ab..ba");
}

#[test]
fn answers_that_the_lesson_does_not_offer_are_dropped_and_attempts_are_bounded() {
    let lesson = Lesson::read(&quizzes()).unwrap();
    for text in ["c", "a.a", "a..a.", "A", "é"] {
        assert_eq!(Answers::resume(text, &lesson).text(), "", "{text}");
    }
    let mut answers = Answers::resume(&"a".repeat(1000), &lesson);
    answers.give(0, 1);
    assert_eq!(answers.text(), "a".repeat(MOST_ATTEMPTS));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn answers_survive_their_text(given in prop::collection::vec((prop::sample::select(vec![0, 2]), 0..2usize), 0..30)) {
        let (lesson, mut answers) = (Lesson::read(&quizzes()).unwrap(), Answers::default());
        given.iter().for_each(|(step, choice)| answers.give(*step, *choice));
        let questions = Answers::resume(&answers.text(), &lesson).questions(&lesson);
        prop_assert_eq!(questions.iter().map(|it| it.attempts).sum::<usize>(), given.len());
        prop_assert_eq!(questions, answers.questions(&lesson));
    }
}

/// A browser's storage, by key.
fn frozen(text: &str) -> BTreeMap<String, String> {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_place_stored_before_a_lesson_was_reworded_comes_back_whole() {
    let stored = frozen(include_str!("../lesson/fixtures/stored-places-1.json"));
    for (id, answers) in
        [("ack", "a"), ("crash-redelivery", ""), ("auto-ack-loss", "a"), ("at-least-once", "a")]
    {
        let place: Place = serde_json::from_str(&stored[&format!("warren-lesson:{id}:place")]).unwrap();
        let mut state = built_in(id);
        state.apply(LessonMsg::Return(Box::new(place.clone())));
        let now = state.lesson_place().unwrap();
        assert_eq!(now, Place { checksum: now.checksum, answers: answers.into(), ..place }, "{id}");
    }
}

#[test]
fn stored_code_opens_in_each_language_with_what_was_set_aside() {
    let stored = frozen(include_str!("../lesson/fixtures/stored-code-1.json"));
    let sheets = stored.iter().filter(|(key, _)| key.contains(":code:"));
    let sheets: Vec<Sheet> = sheets.map(|(_, text)| serde_json::from_str(text).unwrap()).collect();
    let place = serde_json::from_str(&stored["warren-lesson:code-hello:place"]).unwrap();
    let mut state = built_in("code-hello");
    state.apply(LessonMsg::Return(Box::new(Place { sheets, ..place })));
    let mut code_after = |msg: CodingMsg| {
        state.apply(msg);
        state.scenario().programs[0].source.to_string()
    };
    assert_eq!(code_after(CodingMsg::Choose(Language::Python)), "print(\"Grüße, \\\"world\\\"\")\n");
    assert_eq!(code_after(CodingMsg::Choose(Language::Javascript)), "console.log(`mine`);\n");
    assert!(code_after(CodingMsg::Choose(Language::Php)).contains("// Publish the message here."));
    assert_eq!(code_after(CodingMsg::BringBack), "<?php\necho \"set aside\";\n");
}
