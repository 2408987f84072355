use serde_json::{Value, json};
use warren::lesson::{Condition, Lesson, Progress, Rehearsal, is_lesson, prove, with_value};
use warren::scenario::{AckMode, Link, Scenario};

use crate::{file, lesson, publish, work_queue};

/// Frozen: files and links like these are in people's courses.
const RELEASED_FILE: &str = include_str!("fixtures/version-1.json");

fn refusal(steps: Value) -> String {
    Lesson::read(&file(work_queue("by-hand"), steps)).unwrap_err().unplaced().to_string()
}

#[test]
fn a_version_1_file_with_every_field_still_opens_and_tells_the_truth() {
    assert_eq!(prove(&Lesson::read(RELEASED_FILE).unwrap()), []);
}

#[test]
fn the_example_in_the_manual_tells_the_truth() {
    let example =
        include_str!("../../docs/lessons.md").split("```").nth(1).unwrap().trim_start_matches("json");
    assert_eq!(prove(&Lesson::read(example).unwrap()), []);
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    let saved = format!("\u{feff}{}", RELEASED_FILE.replace('\n', "\r\n"));
    assert!(is_lesson(&saved));
    assert_eq!(Lesson::read(&saved), Lesson::read(RELEASED_FILE));
}

#[test]
fn a_lesson_survives_a_link() {
    let link = Link::Lesson(RELEASED_FILE.into()).encode().unwrap();
    let Ok(Link::Lesson(text)) = Link::decode(&link) else { panic!("{link} is no lesson") };
    assert_eq!(Lesson::read(&text), Lesson::read(RELEASED_FILE));
}

#[test]
fn a_scenario_that_mentions_lessons_is_not_one() {
    assert!(!is_lesson(r#"{"warren": 1, "title": "warren_lesson"}"#));
    assert!(!is_lesson(r#"{"warren": 1, "publishers": [{"name": "a", "body": {"warren_lesson": 1}}]}"#));
    assert!(is_lesson(r#"{"warren_lesson": 1, "title": "cut sho"#));
}

#[test]
fn a_newer_file_is_called_newer_rather_than_misspelt() {
    let problem = Lesson::read(r#"{"warren_lesson": 2, "chapters": []}"#).unwrap_err();
    assert!(problem.cause.contains("newer version"), "{problem}");
}

#[test]
fn a_mistake_is_named_by_field_line_and_column() {
    let problem = Lesson::read(&RELEASED_FILE.replacen("\"hints\"", "\"hint\"", 1)).unwrap_err();
    let line = RELEASED_FILE.lines().position(|line| line.contains("\"hints\"")).unwrap() + 1;
    assert_eq!((problem.path.as_str(), problem.place), ("steps[0].hint", Some((line, 7))));
    assert_eq!(problem.cause, "unknown field \"hint\"; did you mean \"hints\"?");
}

#[test]
fn a_lesson_that_cannot_be_played_is_refused() {
    let unmarked = json!({ "text": "?", "answers": [{ "text": "a" }, { "text": "b" }] });
    let stray = json!({ "warren": 1, "queues": [{ "name": "a" }, { "name": "a" }] });
    assert_eq!(refusal(json!([])), "steps: a lesson needs a step");
    assert_eq!(
        refusal(json!([{ "question": unmarked }])),
        "steps[0].question.answers: no answer is marked right"
    );
    assert_eq!(refusal(json!([{}, { "goal": {} }])), "steps[1].goal: it needs \"when\" or \"check\"");
    assert!(refusal(json!([{ "scenario": stray }])).starts_with("steps[0].scenario.queues[1]"));
    assert_eq!(refusal(vec![json!({}); 51].into()), "steps: there are 51 steps, and the limit is 50");
}

#[test]
fn a_condition_may_be_typed_loosely_and_name_a_card_with_spaces() {
    for (typed, meant) in [("done>=3", "done >= 3"), ("  ready  my queue 2 <1 ", "ready my queue 2 < 1")] {
        assert_eq!(Condition::from(typed.to_string()).to_string(), meant);
    }
}

#[test]
fn a_bad_condition_says_what_is_wrong_with_it() {
    let cause = |condition: &str| refusal(json!([{ "goal": { "when": [condition] } }]));
    assert!(cause("redy emails = 1").ends_with("did you mean \"ready\"?"));
    assert!(cause("ready = 1").ends_with("needs the name of a queue after it"));
    assert!(cause("done worker = 1").contains("takes no name"));
    for malformed in ["done", "done = -1", "done = 1.5", "ready emails == 1", "ready emails != 1"] {
        assert!(cause(malformed).contains("is not a condition"), "{}", cause(malformed));
    }
}

#[test]
fn a_path_reaches_a_card_by_name_index_or_star() {
    let mut board = work_queue("auto");
    board["consumers"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "name": "a/b", "queues": ["emails"], "ack": "auto" }));
    let board = Scenario::read(&board.to_string()).unwrap();
    let modes = |path, value: Value| {
        let changed = with_value(&board, path, &value).unwrap();
        changed.consumers.iter().map(|consumer| consumer.ack).collect::<Vec<_>>()
    };
    assert_eq!(modes("consumers/a~1b/ack", "never".into()), [AckMode::Auto, AckMode::Never]);
    assert_eq!(modes("consumers/0/ack", Value::Null), [AckMode::ByHand, AckMode::Auto]);
    assert_eq!(modes("consumers/*/ack", "never".into()), [AckMode::Never; 2]);
    assert!(with_value(&board, "consumers/nobody/ack", &"never".into()).is_err());
    assert!(with_value(&board, "consumers/worker/ack", &"sometimes".into()).is_err());
}

#[test]
fn a_step_starts_where_the_solution_before_it_ends_unless_it_restarts() {
    let steps = json!([{ "solution": [publish()] }, { "setup": [publish()] }, { "restart": true }]);
    let lesson = lesson(work_queue("by-hand"), steps);
    let published =
        |index| Rehearsal::at_start_of(&lesson, index).unwrap().board.timeline().world().ledger().published;
    assert_eq!([0, 1, 2].map(published), [0, 2, 0]);
}

#[test]
fn a_setup_with_no_end_is_refused() {
    let mut board = work_queue("after-work");
    board["consumers"][0]["fail_percent"] = 100.into();
    let lesson = lesson(board, json!([{ "setup": [publish(), { "wait_ms": 1_000_000_000_000_u64 }] }]));
    let problem = Rehearsal::at_start_of(&lesson, 0).err().unwrap();
    assert_eq!(problem.to_string(), "steps[0].setup[1]: a lesson may play at most 50000 simulation steps");
}

#[test]
fn the_score_counts_first_tries_at_goals_and_quizzes() {
    let goal = json!({ "goal": { "when": ["done >= 1"] } });
    let lesson = lesson(work_queue("by-hand"), json!([{}, goal, goal]));
    let mut progress = Progress::default();
    for (step, earned) in [(0, true), (1, false), (1, true), (2, true)] {
        progress.finish(step, earned);
    }
    assert_eq!((progress.marks(), progress.score(&lesson), progress.is_complete(&lesson)), ("101", 50, true));
    assert_eq!(Progress::resume("10", &lesson).finished_steps(), 2);
    for foreign in ["1111", "1x"] {
        assert_eq!(Progress::resume(foreign, &lesson), Progress::default());
    }
}
