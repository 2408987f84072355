use serde_json::{Value, json};
use warren::lesson::{Condition, Grade, Rehearsal, Verdict, judge, prove, with_value};
use warren::sim::{Playground, Verb};

use crate::{lesson, publish, work_queue};

/// The verdict on an auto-ack design, on a board that the learner may edit at will.
fn verdict(once: bool, changes: &[(&str, Value)]) -> (Verdict, Playground) {
    let mut board = work_queue("auto");
    board["publishers"][0]["count"] = 2.into();
    board["faults"] =
        json!([{ "at_ms": 50, "kind": "consumer-crash", "target": "worker", "recover_after_ms": 100 }]);
    let goal = json!({ "check": { "faults": ["consumer-crash"], "max_faults": 1 }, "once": once });
    let lesson = lesson(board, json!([{ "edit": true, "goal": goal }]));
    let design = changes
        .iter()
        .fold(lesson.scenario.clone(), |design, (path, to)| with_value(&design, path, to).unwrap());
    (judge(&lesson, 0, &design).unwrap(), Playground::new(design).unwrap())
}

fn ack_late() -> (&'static str, Value) {
    ("consumers/worker/ack", "after-work".into())
}

#[test]
fn a_design_that_loses_a_job_fails_with_a_run_that_loses_it() {
    let (verdict, mut board) = verdict(false, &[]);
    assert!(!verdict.passed());
    board.replay(&verdict.run.unwrap()).unwrap();
    assert!(board.timeline().world().ledger().lost > 0);
}

#[test]
fn duplicates_fail_only_a_goal_that_asks_for_once() {
    assert!(verdict(false, &[ack_late()]).0.passed());
    assert!(verdict(true, &[ack_late()]).0.reason.contains("done twice"));
    assert!(verdict(true, &[ack_late(), ("consumers/worker/idempotent", true.into())]).0.passed());
}

#[test]
fn changing_the_workload_or_the_faults_never_passes() {
    let evasions = [
        ("publishers/shop/count", json!(0), "what shop publishes"),
        ("publishers", json!([]), "what shop publishes"),
        ("consumers/worker/fail_percent", json!(100), "the work that worker does"),
        ("consumers/worker/fail_matching", json!("a"), "the work that worker does"),
        ("consumers/worker/queues", json!([]), "the work that worker does"),
        ("faults", json!([]), "the faults"),
    ];
    for (path, to, named) in evasions {
        let (verdict, _) =
            verdict(false, &[ack_late(), ("consumers/worker/on_failure", "reject".into()), (path, to)]);
        assert!(!verdict.passed() && verdict.reason.contains(named), "{path}: {}", verdict.reason);
    }
}

#[test]
fn discarding_jobs_that_could_succeed_never_passes() {
    let (verdict, _) = verdict(false, &[ack_late(), ("queues/emails/arguments/x-max-length", 0.into())]);
    assert!(verdict.reason.contains("never gets done"), "{}", verdict.reason);
}

#[test]
fn rejecting_whatever_fails_once_never_passes() {
    let mut board = work_queue("after-work");
    board["consumers"][0]["fail_first_attempts"] = 1.into();
    let lesson = lesson(board, json!([{ "edit": true, "goal": { "check": { "faults": [] } } }]));
    let rejecting = with_value(&lesson.scenario, "consumers/worker/on_failure", &"reject".into()).unwrap();
    assert!(judge(&lesson, 0, &lesson.scenario).unwrap().passed());
    assert!(!judge(&lesson, 0, &rejecting).unwrap().passed());
}

#[test]
fn a_search_that_was_cut_short_is_no_pass() {
    let lesson =
        lesson(work_queue("after-work"), json!([{ "goal": { "check": { "faults": [], "max_states": 1 } } }]));
    let verdict = judge(&lesson, 0, &lesson.scenario).unwrap();
    assert_eq!(verdict.grade, Grade::Unknown);
    assert!(verdict.reason.contains("could not tell") && verdict.reason.contains("not a pass"));
    assert!(prove(&lesson).iter().any(|problem| problem.cause.starts_with("it cannot pass")));
}

fn findings(step: Value) -> Vec<String> {
    prove(&lesson(work_queue("by-hand"), json!([step]))).iter().map(ToString::to_string).collect()
}

#[test]
fn the_proof_catches_a_goal_that_is_free_or_out_of_reach() {
    let step = |condition| json!({ "goal": { "when": [condition] }, "solution": [publish()] });
    assert_eq!(findings(step("held worker = 1")), [""; 0]);
    assert_eq!(findings(step("lost = 0")), ["steps[0].goal: it is met without the solution"]);
    assert_eq!(
        findings(step("done >= 1")),
        ["steps[0].solution: it misses the goal: \"done >= 1\" does not hold, as done is 0"]
    );
}

#[test]
fn the_proof_catches_answers_marked_the_wrong_way_round() {
    let answers = json!([
        { "text": "ready", "right": true, "claim": ["ready emails = 1"] },
        { "text": "unacked", "claim": ["unacked emails = 1"] },
        { "text": "misspelt", "claim": ["unacked email = 1"] },
    ]);
    assert_eq!(
        findings(json!({ "setup": [publish()], "question": { "answers": answers } })),
        [
            "steps[0]: \"unacked email = 1\" needs a queue email on the board",
            "steps[0].question.answers[0]: it is marked right, but \"ready emails = 1\" does not hold, as ready emails is 0",
            "steps[0].question.answers[1]: it is marked wrong, but its claim holds",
        ]
    );
}

#[test]
fn the_proof_catches_a_solution_that_the_learner_has_no_control_for() {
    let step = json!({ "controls": ["ack"], "goal": { "when": ["published = 1"] }, "solution": [publish()] });
    assert_eq!(findings(step), ["steps[0].solution[0]: the step has no control for this move"]);
}

#[test]
fn the_proof_refuses_an_empty_step_and_parts_that_need_a_goal() {
    let refused = |step| -> Vec<_> {
        prove(&lesson(work_queue("by-hand"), json!([step]))).into_iter().map(|problem| problem.path).collect()
    };
    assert_eq!(refused(json!({ "text": " " })), ["steps[0]"]);
    assert_eq!(refused(json!({ "text": "Read this." })), [""; 0]);
    assert_eq!(
        refused(json!({ "task": "Do.", "hints": ["So."], "solution": [publish()], "outcome": "Done." })),
        ["steps[0].task", "steps[0].hints", "steps[0].solution", "steps[0].outcome"]
    );
}

#[test]
fn the_proof_refuses_a_solution_that_the_page_has_no_way_to_play() {
    let refusal = |ack, step: Value| prove(&lesson(work_queue(ack), json!([step])))[0].cause.clone();
    let press = |action: Value| json!({ "do": action });
    let ack = press(json!({ "action": "ack", "target": "worker" }));
    let step = json!({ "setup": [publish()], "solution": [ack], "goal": { "when": ["acked emails = 1"] } });
    assert!(refusal("never", step).ends_with("worker does not work by hand, so it has no ack button"));

    let crash = press(json!({ "action": "crash", "target": "worker", "recover_after_ms": 100 }));
    let step =
        json!({ "setup": [publish()], "solution": [crash], "goal": { "when": ["redelivered worker = 1"] } });
    assert!(refusal("by-hand", step).contains("No button sets recover_after_ms"));

    let step = json!({ "solution": [{ "wait_ms": 500 }], "goal": { "when": ["time_ms >= 500"] } });
    assert!(refusal("by-hand", step).contains("time passes only while something is due"));

    let nack = press(json!({ "action": "nack", "target": "worker", "requeue": false }));
    let goal = json!({ "when": ["discarded = 1"] });
    let step = json!({ "setup": [publish()], "controls": ["nack"], "solution": [nack], "goal": goal });
    assert_eq!(refusal("by-hand", step), "the step has no control for this move");
}

#[test]
fn a_fault_that_has_no_button_of_its_own_turns_on_crash() {
    let crash = json!({ "do": { "action": "consumer-crash", "target": "worker" } });
    assert_eq!(
        lesson(work_queue("auto"), json!([{ "solution": [crash] }])).steps[0].controls(),
        [Verb::Crash]
    );
}

#[test]
fn a_message_that_is_never_settled_is_not_said_to_circle() {
    let reason = |on_failure: &str| {
        let mut board = work_queue("after-work");
        board["consumers"][0]["fail_percent"] = 100.into();
        board["consumers"][0]["on_failure"] = on_failure.into();
        let lesson = lesson(board, json!([{ "goal": { "check": { "faults": [] } } }]));
        judge(&lesson, 0, &lesson.scenario).unwrap().reason
    };
    assert!(reason("forget").contains("worker never settles a message"), "{}", reason("forget"));
    assert!(reason("requeue").contains("circles for ever"));
}

#[test]
fn a_measure_of_a_fleet_counts_all_its_instances_and_may_name_one() {
    let mut board = work_queue("by-hand");
    board["consumers"][0]["instances"] = 3.into();
    let crash = json!({ "do": { "action": "crash", "target": "worker#2" } });
    let lesson = lesson(board, json!([{ "setup": [publish(), publish(), { "wait_ms": 100 }, crash] }]));
    let rehearsal = Rehearsal::at_end_of(&lesson, 0).unwrap();
    for fact in [
        "received worker >= 2",
        "received worker#1 = 1",
        "down worker#2 = 1",
        "down worker = 0",
        "pressed crash worker = 1",
        "pressed crash worker#1 = 0",
    ] {
        assert!(Condition::from(fact.to_owned()).holds(rehearsal.timeline()), "{fact}");
    }
}
