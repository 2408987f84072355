//! Verdicts and proofs of steps with a program. tests/browser/code-lessons.spec.js has them with real clients.

use std::future::ready;
use std::rc::Rc;

use serde_json::{Value, json};
use warren::lesson::{Condition, Grade, Lesson, judge_with, prove, prove_with};
use warren::scenario::Language;
use warren::sim::process::{Start, Turn, Wake};
use warren::sim::{Pending, Processes, Sandbox, block_on};

use crate::{file, lesson};

/// A program's source is the JSON of its only turn.
struct OneTurn;

impl Sandbox for OneTurn {
    fn replay(&mut self, start: &Start, _: &[Rc<Wake>]) -> Pending<(u32, Vec<Turn>)> {
        let source = if start.source.is_empty() { &prints("") } else { &*start.source };
        Box::pin(ready((1, vec![serde_json::from_str(source).unwrap()])))
    }

    fn wake(&mut self, _: u32, _: &Wake) -> Pending<Turn> {
        unreachable!("it ends in its first turn")
    }

    fn kill(&mut self, _: u32) {}
}

fn turn(text: &str, then: Value) -> String {
    json!({ "acts": [{ "print": { "stream": "out", "text": text } }], "then": then }).to_string()
}

fn prints(text: &str) -> String {
    turn(text, json!({ "exit": { "code": 0 } }))
}

fn board() -> Value {
    json!({ "warren": 1, "programs": [{ "name": "app", "language": "python" }] })
}

fn step(starter: &str, solution: &str, condition: &str) -> Value {
    let languages = json!({ "php": { "starter": prints(starter), "solution": prints(solution) } });
    json!({ "program": { "name": "app", "languages": languages }, "goal": { "when": [condition] } })
}

const SAYS_HELLO: &str = "printed app \"hello\" = 1";

fn verdict(source: String) -> (Grade, String) {
    let lesson = lesson(board(), json!([step("", "hello", SAYS_HELLO)]));
    let mut design = lesson.scenario.clone();
    design.programs[0].source = source.into();
    let verdict = block_on(judge_with(&lesson, 0, &design, &mut Processes::new(OneTurn))).unwrap();
    (verdict.grade, verdict.reason)
}

fn problems(step: Value) -> Vec<String> {
    let found = block_on(prove_with(&lesson(board(), json!([step])), &mut Processes::new(OneTurn)));
    found.iter().map(ToString::to_string).collect()
}

#[test]
fn the_conditions_must_hold_at_the_end_of_the_run() {
    assert_eq!(verdict(prints("well\nhello there\n")).0, Grade::Passed);
    let (grade, reason) = verdict(prints("hello\nhello\n"));
    assert_eq!(grade, Grade::Failed);
    assert!(reason.ends_with("lines with \"hello\" that app printed is 2, and should be 1."), "{reason}");
}

#[test]
fn a_program_that_comes_to_grief_fails_though_the_conditions_hold() {
    let error = json!({ "exit": { "code": 1, "error": { "message": "NameError", "line": 7 } } });
    let reason = "app ended with an error at line 7: NameError";
    assert_eq!(verdict(turn("hello\n", error)), (Grade::Failed, reason.into()));
    for why in ["busy", "output", "memory"] {
        assert_eq!(verdict(turn("hello\n", json!({ "stopped": { "why": why } }))).0, Grade::Failed);
    }
}

#[test]
fn a_run_that_says_nothing_about_the_program_is_no_pass() {
    for why in ["unavailable", "unsupported", "diverged", "transcript"] {
        assert_eq!(verdict(turn("hello\n", json!({ "stopped": { "why": why } }))).0, Grade::Unknown);
    }
    let buried = format!("hello\n{}hello\n", "noise\n".repeat(300));
    assert_eq!(verdict(prints(&buried)).0, Grade::Unknown);
}

#[test]
fn check_refuses_a_starter_that_passes_a_solution_that_fails_and_a_goal_that_asks_nothing() {
    assert_eq!(problems(step("", "hello", SAYS_HELLO)), [""; 0]);
    let swapped = problems(step("hello", "", SAYS_HELLO));
    assert_eq!(swapped[0], "steps[0].program.languages.php.starter: it already meets the goal");
    assert!(swapped[1].starts_with("steps[0].program.languages.php.solution: it misses the goal"));
    assert_eq!(
        problems(step("oops", "", "printed app \"oops\" = 0")),
        ["steps[0].goal: it is met by a program that does nothing"]
    );
}

#[test]
fn a_prediction_is_about_the_starter() {
    let mut step = step("", "hello", SAYS_HELLO);
    let answers = json!([{ "text": "Yes", "right": true, "claim": [SAYS_HELLO] }, { "text": "No" }]);
    step["question"] = json!({ "answers": answers });
    assert!(problems(step)[0].contains("with the php starter, it is marked right, but"));
}

#[test]
fn where_no_program_can_run_the_proof_says_so() {
    let found = prove(&lesson(board(), json!([step("", "hello", SAYS_HELLO)])));
    assert!(found[0].cause.starts_with("it has not been checked"), "{found:?}");
}

#[test]
fn no_move_runs_a_program_and_the_checker_alone_is_no_goal_for_one() {
    let run = json!([{ "text": "Go", "setup": [{ "do": { "action": "run", "target": "app" } }] }]);
    assert!(prove(&lesson(board(), run))[0].cause.starts_with("a move cannot run a program"));
    let mut step = step("", "hello", SAYS_HELLO);
    step["goal"] = json!({ "check": {} });
    assert_eq!(Lesson::read(&file(board(), json!([step]))).unwrap_err().path, "steps[0].goal");
}

#[test]
fn a_lesson_needs_the_languages_that_it_offers_and_those_of_its_other_programs() {
    let mut board = board();
    board["programs"][0]["source"] = "replaced".into();
    let steps = json!([step("", "hello", SAYS_HELLO)]);
    assert_eq!(lesson(board.clone(), steps.clone()).languages(), [Language::Php].into());
    let helper = json!({ "name": "helper", "language": "javascript", "source": "1" });
    board["programs"].as_array_mut().unwrap().push(helper);
    assert_eq!(lesson(board, steps).languages(), [Language::Php, Language::Javascript].into());
}

#[test]
fn a_text_in_a_condition_may_hold_signs_and_quotes() {
    for text in ["printed my app \"a >= \"b\" 1\" >= 2", "received worker \"order 2\" = 0"] {
        let condition = Condition::from(text.to_string());
        assert!(matches!(condition, Condition::Compare { .. }));
        assert_eq!(condition.to_string(), text);
    }
}
