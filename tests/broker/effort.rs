//! An operation that would do too much at once pauses, and comes to the same end.

use serde_json::{Value, json};
use warren::broker::*;

use crate::lab::Lab;

const BACKLOG: usize = 12_000;
const SLICE: u64 = 500;

/// Gives the frames, the number of events, and the most events that came at once.
fn in_slices(lab: &mut Lab, operation: Operation) -> (Vec<String>, usize, usize) {
    let (mut frames, mut events, mut most) = (Vec::new(), 0, 0);
    let mut next = Some(operation);
    while let Some(operation) = next {
        lab.broker.pause_after(Some(SLICE));
        frames.extend(lab.apply(operation));
        (events, most) = (events + lab.last.events.len(), most.max(lab.last.events.len()));
        let is_paused = lab.broker.query_next_deadline() == Some(lab.broker.query_now());
        next = is_paused.then_some(Operation::ClockAdvance { ms: 0 });
    }
    (frames, events, most)
}

fn assert_pauses(arguments: Value, operation: Operation) {
    let mut sliced = Lab::with_queue(Storage::Immediate, arguments);
    sliced.queue("dead", json!({}));
    sliced.send("ann", Method::BasicQos { prefetch_count: 0, global_qos: false });
    (0..BACKLOG).for_each(|_| drop(sliced.publish_to("", "q", json!({}))));
    let mut whole = sliced.clone();
    let expected = whole.apply(operation.clone());
    let (frames, events, most) = in_slices(&mut sliced, operation);
    assert!(events >= BACKLOG && most < 2 * SLICE as usize, "{most} of {events} events came at once");
    assert!((frames, events) == (expected, whole.last.events.len()));
    assert!(["q", "dead"].iter().all(|queue| sliced.ready(queue) == whole.ready(queue)));
}

fn from_ann(method: Method) -> Operation {
    Operation::Channel { conn: "ann".into(), ch: 1, method }
}

#[test]
fn a_backlog_expires_and_is_trimmed_in_slices() {
    for kind in ["classic", "quorum"] {
        let arguments = json!({"x-queue-type": kind, "x-message-ttl": 10,
            "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"});
        assert_pauses(arguments.clone(), Operation::ClockAdvance { ms: 10 });
        let trim = Operation::PolicySet {
            name: "short".into(),
            pattern: "^q$".into(),
            apply_to: "queues".into(),
            priority: 0,
            definition: crate::lab::table(json!({"max-length": 3})),
        };
        assert_pauses(arguments, trim);
    }
}

#[test]
fn a_backlog_is_dispatched_in_slices() {
    for (kind, no_ack) in [("classic", false), ("classic", true), ("quorum", true)] {
        let consume = Consume { queue: "q".into(), consumer_tag: "c".into(), no_ack, ..Default::default() };
        assert_pauses(json!({"x-queue-type": kind}), from_ann(Method::BasicConsume(consume)));
    }
}

#[test]
fn a_backlog_is_purged_and_deleted_in_slices() {
    assert_pauses(json!({}), from_ann(Method::QueuePurge { queue: "q".into() }));
    let delete = Method::QueueDelete { queue: "q".into(), if_unused: false, if_empty: false };
    assert_pauses(json!({}), from_ann(delete));
    assert_pauses(json!({}), Operation::Crash);
}

#[test]
fn dead_letters_that_multiply_are_given_up_for_one_message_but_a_large_backlog_never_is() {
    let gave_up = |lab: &Lab| lab.last.events.iter().any(|event| matches!(event, Event::NotSimulated { .. }));
    let mut lab = Lab::new(Storage::Immediate);
    for name in (0..400).map(|n| format!("q{n}")) {
        lab.queue(&name, json!({"x-max-length": 0, "x-dead-letter-exchange": "amq.fanout"}));
        lab.bind("amq.fanout", &name, "");
    }
    lab.publish_to("amq.fanout", "", json!({}));
    assert!(gave_up(&lab) && lab.last.events.len() < 2000);

    // Each of many messages dies three times and then goes to forty queues.
    let mut lab = Lab::new(Storage::Immediate);
    let to =
        |key| json!({"x-message-ttl": 1, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": key});
    lab.queue("a", to("b"));
    lab.queue("b", to("c"));
    lab.queue("c", json!({"x-message-ttl": 1, "x-dead-letter-exchange": "amq.fanout"}));
    for name in (0..40).map(|n| format!("tap{n}")) {
        lab.queue(&name, json!({}));
        lab.bind("amq.fanout", &name, "");
    }
    (0..3000).for_each(|_| drop(lab.publish_to("", "a", json!({}))));
    lab.apply(Operation::ClockAdvance { ms: 10 });
    assert_eq!((gave_up(&lab), lab.broker.query_queue("tap7").unwrap().ready), (false, 3000));
}
