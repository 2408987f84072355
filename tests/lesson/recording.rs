use serde_json::{Value, json};
use warren::lesson::{Lesson, Rehearsal, prove, record, with_value};
use warren::scenario::Problem;
use warren::sim::{Action, Playground, Verb};

use crate::{file, publish, work_queue};

/// The last step as it is after recording. The lesson must then tell the truth.
fn recorded(steps: Value, play: impl Fn(&mut Playground)) -> Result<Value, Problem> {
    let index = steps.as_array().unwrap().len() - 1;
    let text = file(work_queue("by-hand"), steps);
    let mut board = Rehearsal::at_start_of(&Lesson::read(&text)?, index)?.board;
    play(&mut board);
    let (first, run) = board.moment();
    let lesson = record(&text, index, &first, &run)?.lesson;
    assert_eq!(prove(&Lesson::read(&lesson.to_string())?), [], "{lesson}");
    Ok(lesson["steps"][index].clone())
}

fn press(board: &mut Playground, verb: Verb, target: &str, then_wait_ms: u64) {
    board.act(Action::new(verb, target)).unwrap();
    let until = board.timeline().now().after(then_wait_ms);
    board.timeline_mut().advance(until, 1000);
}

fn change(board: &mut Playground, path: &str, to: Value) {
    board.edit(with_value(&board.document(), path, &to).unwrap().into()).unwrap();
}

#[test]
fn presses_keep_their_timing_and_what_they_achieved_becomes_the_goal() {
    let step = recorded(json!([{}]), |board| {
        press(board, Verb::Publish, "shop", 2);
        press(board, Verb::PublisherDisconnect, "shop", 500);
    });
    let cut = json!({ "do": { "action": "publisher-disconnect", "target": "shop" } });
    let solution = json!([publish(), { "wait_ms": 2 }, cut, { "wait_ms": 500 }]);
    assert_eq!(step.unwrap(), json!({ "solution": solution, "goal": { "when": ["lost >= 1"] } }));
}

#[test]
fn a_later_step_records_only_its_own_moves() {
    let step =
        recorded(json!([{ "solution": [publish()] }, {}]), |board| press(board, Verb::Ack, "worker", 200));
    let step = step.unwrap();
    assert_eq!(step["solution"][0]["do"]["action"], "ack");
    assert_eq!(step["goal"]["when"], json!(["done >= 1", "acked emails >= 1"]));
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
    assert_eq!((&step["edit"], &step["goal"]["when"]), (&json!(true), &json!(["ready audit >= 1"])));
}

#[test]
fn going_back_before_the_step_is_refused() {
    let problem = recorded(json!([{ "solution": [publish()] }, {}]), Playground::reset).unwrap_err();
    assert_eq!(problem.cause, "the recording went back to before the start of the step");
}
