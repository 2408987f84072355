use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use warren::lesson::{Condition, Lesson, MoveList, Rehearsal, prove, record, with_value};
use warren::scenario::{NodeKind, Problem};
use warren::sim::{Action, Edit, Playground, Verb};

use crate::{lesson, publish, work_queue};

/// The last step as it is after recording. Its goal must be false before and true after, and the step provable.
fn recorded_in(mut lesson: Lesson, play: impl Fn(&mut Playground)) -> Result<Value, Problem> {
    let index = lesson.steps.len() - 1;
    let mut board = Rehearsal::at_start_of(&lesson, index)?.board;
    play(&mut board);
    let (first, run) = board.moment();
    lesson.steps[index] = record(&lesson, index, MoveList::Solution, &first, &run)?.step;
    let goal = &lesson.steps[index].goal.as_ref().unwrap().when;
    assert!(!Condition::all_hold(goal, Rehearsal::at_start_of(&lesson, index)?.timeline()));
    assert!(Condition::all_hold(goal, Rehearsal::at_end_of(&lesson, index)?.timeline()));
    assert_eq!(prove(&Lesson::read(&lesson.write())?), [], "{}", lesson.to_json());
    Ok(json!(lesson.steps[index]))
}

fn recorded(steps: Value, play: impl Fn(&mut Playground)) -> Result<Value, Problem> {
    recorded_in(lesson(work_queue("by-hand"), steps), play)
}

fn publishing_step() -> Value {
    json!({ "solution": [publish()], "goal": { "when": ["held worker >= 1"] } })
}

fn press(board: &mut Playground, verb: Verb, target: &str, then_wait_ms: u64) {
    board.act(Action::new(verb, target)).unwrap();
    let until = board.timeline().now().after(then_wait_ms);
    board.timeline_mut().advance(until, 1000);
}

fn change(board: &mut Playground, path: &str, to: Value) {
    board.edit(Edit { recreate: true, ..with_value(&board.document(), path, &to).unwrap().into() }).unwrap();
}

#[test]
fn presses_keep_their_timing_and_what_they_achieved_becomes_the_goal() {
    let step = recorded(json!([{}]), |board| {
        press(board, Verb::Publish, "shop", 2);
        press(board, Verb::PublisherDisconnect, "shop", 500);
    });
    let cut = json!({ "do": { "action": "publisher-disconnect", "target": "shop" } });
    let when = ["lost >= 1", "pressed publish shop >= 1", "pressed publisher-disconnect shop >= 1"];
    let solution = json!([publish(), { "wait_ms": 2 }, cut, { "wait_ms": 500 }]);
    assert_eq!(step.unwrap(), json!({ "solution": solution, "goal": { "when": when } }));
}

#[test]
fn a_later_step_records_only_its_own_moves() {
    let step = recorded(json!([publishing_step(), {}]), |board| press(board, Verb::Ack, "worker", 200));
    let step = step.unwrap();
    assert_eq!(step["solution"][0]["do"]["action"], "ack");
    assert_eq!(step["goal"]["when"], json!(["done >= 1", "acked emails >= 1", "pressed ack worker >= 1"]));
}

#[test]
fn a_changed_field_becomes_a_setting_for_the_learner() {
    let step = recorded(json!([{}]), |board| {
        change(board, "consumers/worker/ack", "after-work".into());
        change(board, "consumers/worker/idempotent", true.into());
        change(board, "publishers/shop/properties/delivery_mode", 2.into());
        press(board, Verb::Publish, "shop", 500);
    });
    let step = step.unwrap();
    let values = |label: &str| {
        step["settings"].as_array().unwrap().iter().find(|setting| setting["label"] == label).unwrap()["values"].clone()
    };
    assert_eq!(values("worker ack"), json!(["by-hand", "auto", "before-work", "after-work", "never"]));
    assert_eq!(values("worker idempotent"), json!([false, true]));
    assert_eq!(values("shop delivery_mode"), json!([null, 2]));
    assert_eq!(step["edit"], Value::Null);
}

#[test]
fn a_new_card_makes_the_board_editable() {
    let step = recorded(json!([{}]), |board| {
        change(board, "queues", json!([{ "name": "emails" }, { "name": "audit" }]));
        change(board, "publishers/shop/routing_key", "audit".into());
        press(board, Verb::Publish, "shop", 100);
    });
    let step = step.unwrap();
    let when = [
        "ready audit >= 1",
        "pressed publish shop >= 1",
        "has queue audit",
        "field publishers/shop/routing_key = audit",
    ];
    assert_eq!((&step["edit"], &step["goal"]["when"]), (&json!(true), &json!(when)));
}

#[test]
fn going_back_before_the_step_is_refused() {
    let problem = recorded(json!([publishing_step(), {}]), Playground::reset).unwrap_err();
    assert_eq!(problem.cause, "the recording went back to before the start of the step");
}

fn goal_of(play: impl Fn(&mut Playground)) -> Value {
    recorded(json!([{ "setup": [publish()] }]), play).unwrap()["goal"]["when"].clone()
}

fn add_queue(board: &mut Playground) {
    let mut design = (*board.document()).clone();
    design.add_node(NodeKind::Queue, None);
    board.edit(design.into()).unwrap();
}

#[test]
fn a_solution_that_finishes_no_job_still_gets_a_goal() {
    assert_eq!(
        goal_of(|board| press(board, Verb::Crash, "shop", 100)),
        json!(["down shop >= 1", "pressed crash shop >= 1"])
    );
    assert_eq!(
        goal_of(|board| press(board, Verb::Publish, "shop", 100)),
        json!(["published >= 2", "pressed publish shop >= 2"])
    );
    assert_eq!(
        goal_of(|board| press(board, Verb::Nack, "worker", 100)),
        json!(["redelivered worker >= 1", "pressed nack worker >= 1"])
    );
    assert_eq!(
        goal_of(|board| press(board, Verb::Purge, "emails", 100)),
        json!(["pressed purge emails >= 1"])
    );
    assert_eq!(goal_of(add_queue), json!(["has queue queue-1"]));
    assert_eq!(
        goal_of(|board| change(board, "consumers/worker/prefetch", 3.into())),
        json!(["field consumers/worker/prefetch = 3"])
    );
    assert_eq!(
        goal_of(|board| change(board, "chaos", json!({ "count": 0 }))),
        json!([r#"field chaos = {"count":0}"#])
    );
}

#[test]
fn half_of_a_solution_does_not_meet_its_goal() {
    let goal = goal_of(|board| {
        add_queue(board);
        press(board, Verb::Ack, "worker", 100);
    });
    assert_eq!(
        goal,
        json!(["done >= 1", "acked emails >= 1", "pressed ack worker >= 1", "has queue queue-1"])
    );
}

#[test]
fn the_same_result_by_other_buttons_does_not_meet_the_goal() {
    let mut design = work_queue("by-hand");
    design["consumers"].as_array_mut().unwrap().push(json!({ "name": "spare", "queues": ["emails"] }));
    let lesson = lesson(design, json!([{ "setup": [publish()] }]));
    let step = recorded_in(lesson.clone(), |board| {
        press(board, Verb::Crash, "worker", 100);
        press(board, Verb::Ack, "spare", 100);
    });
    let goal: Vec<Condition> = serde_json::from_value(step.unwrap()["goal"]["when"].take()).unwrap();
    let mut shortcut = Rehearsal::at_start_of(&lesson, 0).unwrap().board;
    press(&mut shortcut, Verb::Ack, "worker", 100);
    assert!(!Condition::all_hold(&goal, shortcut.timeline()));
}

#[test]
fn a_recording_of_nothing_is_refused() {
    assert!(recorded(json!([{}]), |_| ()).unwrap_err().cause.starts_with("nothing has changed"));
}

#[test]
fn an_authors_goal_stays_only_while_the_new_solution_meets_it() {
    let goal_after = |verb| {
        let step = json!({ "setup": [publish()], "goal": { "when": ["unacked emails = 0"] } });
        recorded(json!([step]), |board| press(board, verb, "worker", 100)).unwrap()["goal"]["when"].clone()
    };
    assert_eq!(goal_after(Verb::Ack), json!(["unacked emails = 0"]));
    assert_eq!(goal_after(Verb::Work), json!(["done >= 1", "pressed work worker >= 1"]));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn whatever_an_author_does_yields_a_goal(
        moves in prop::collection::vec((0..16_usize, prop::sample::select(vec![0, 3, 100])), 1..5),
        restart: bool,
    ) {
        let presses = [
            (Verb::Publish, "shop"),
            (Verb::Crash, "shop"),
            (Verb::PublisherDisconnect, "shop"),
            (Verb::Work, "worker"),
            (Verb::Ack, "worker"),
            (Verb::Nack, "worker"),
            (Verb::Reject, "worker"),
            (Verb::Crash, "worker"),
            (Verb::Restart, "worker"),
            (Verb::ConsumerHang, "worker"),
            (Verb::WorkFails, "worker"),
            (Verb::Get, "emails"),
            (Verb::BrokerRestart, ""),
        ];
        let play = |board: &mut Playground| {
            for &(choice, wait_ms) in &moves {
                let design = board.document();
                match (presses.get(choice), choice % 3) {
                    (Some(&(verb, target)), _) => _ = board.act(Action::new(verb, target)),
                    (None, 0) => add_queue(board),
                    (None, 1) => change(board, "consumers/worker/prefetch", 1.into()),
                    (None, _) => change(board, "queues/emails/arguments/x-max-length", 1.into()),
                }
                if restart && board.document() != design {
                    *board = Playground::new((*board.document()).clone()).unwrap();
                }
                let until = board.timeline().now().after(wait_ms);
                board.timeline_mut().advance(until, 1000);
            }
        };
        let step = recorded(json!([{ "restart": restart, "setup": [publish()] }]), play);
        prop_assert!(step.is_ok(), "{step:?}");
    }
}
