//! Small designs that ask for a great deal end in a result or a stop, and no step does much.

use serde_json::{Value, json};
use warren::scenario::Scenario;
use warren::sim::Stop;

use crate::lab::Lab;

/// Twice what a step may do before the broker pauses.
const MOST_WORK_IN_A_STEP: u64 = 60_000;

/// Plays until nothing more happens.
fn played(mut scenario: Value) -> Lab {
    scenario["warren"] = 1.into();
    let mut lab = Lab::of(Scenario::read(&scenario.to_string()).unwrap());
    loop {
        let before = lab.world().work();
        if !lab.timeline().step() {
            return lab;
        }
        let work = lab.world().work() - before;
        assert!(work < MOST_WORK_IN_A_STEP, "step {} did {work}", lab.world().step_count());
    }
}

fn fan(queues: usize, arguments: Value) -> Value {
    let names = || (0..queues).map(|n| format!("q{n}"));
    json!({
        "exchanges": [{"name": "x", "type": "fanout"}],
        "queues": Vec::from_iter(names().map(|name| json!({"name": name, "arguments": arguments}))),
        "bindings": Vec::from_iter(names().map(|name| json!({"source": "x", "destination": name}))),
        "publishers": [{"name": "p", "exchange": "x", "count": 1000, "burst": 1000}],
    })
}

#[test]
fn dead_letters_that_multiply_stop_the_run() {
    for arguments in [
        json!({"x-dead-letter-exchange": "x", "x-max-length": 0}),
        json!({"x-dead-letter-exchange": "x", "x-max-length": 0, "x-overflow": "reject-publish-dlx"}),
    ] {
        for queues in [10, 400] {
            let lab = played(fan(queues, arguments.clone()));
            assert!(matches!(lab.world().stop(), Some(Stop::Multiplying { .. })), "{arguments}");
        }
    }
    let mut over_time = fan(30, json!({"x-dead-letter-exchange": "x", "x-message-ttl": 1}));
    over_time["publishers"][0]["count"] = 1.into();
    assert!(matches!(played(over_time).world().stop(), Some(Stop::Multiplying { .. })));
}

#[test]
fn headers_that_each_dead_letter_copies_count_against_the_memory_limit() {
    let lab = played(json!({
        "queues": [{"name": "q", "arguments": {"x-message-ttl": 1, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "d"}}, {"name": "d"}],
        "publishers": [{"name": "p", "routing_key": "q", "count": 1_000_000_000, "every_ms": 1, "burst": 100,
            "properties": {"headers": {"h": vec![0; 30_000]}}}],
    }));
    assert_eq!(lab.world().stop(), Some(&Stop::Memory));
    assert!((1500..2500).contains(&lab.depth("d").0));
}

#[test]
fn a_body_counts_against_the_memory_limit_for_as_long_as_a_forward_keeps_it() {
    let lab = played(json!({
        "queues": [{"name": "q"}, {"name": "next"}],
        "publishers": [{"name": "p", "routing_key": "q", "count": 20_000, "every_ms": 1, "body": "x".repeat(60_000) + "{{n}}"}],
        "consumers": [{"name": "c", "queues": ["q"], "ack": "auto", "work_ms": 0, "forward": {"routing_key": "next"}}],
    }));
    assert_eq!(lab.world().stop(), Some(&Stop::Memory));
}

#[test]
fn too_many_extra_keys_stop_the_run_until_they_are_taken_away() {
    let keys = Vec::from_iter((0..5000).map(|n| format!("k{n}")));
    let mut lab = played(json!({
        "queues": [{"name": "q"}],
        "publishers": [{"name": "p", "routing_key": "q", "count": 1, "properties": {"headers": {"BCC": keys}}}],
    }));
    assert_eq!(lab.world().stop(), Some(&Stop::TooManyKeys { publisher: "p".into() }));
    let mut fixed = Scenario::clone(&lab.0.document());
    fixed.publishers[0].properties.headers = None;
    lab.0.edit(fixed.into()).unwrap();
    assert_eq!(lab.run(100).fates(), "1 waiting");
}

#[test]
fn a_backlog_that_moves_all_at_once_takes_several_steps_of_one_millisecond() {
    let backlog = |queue: Value, faults: Value| {
        json!({"queues": [queue, {"name": "dead"}], "faults": faults,
            "publishers": [{"name": "p", "routing_key": "q", "count": 60_000, "burst": 60_000}]})
    };
    let arguments =
        json!({"x-message-ttl": 100, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"});
    let lab = played(backlog(json!({"name": "q", "arguments": arguments}), json!([])));
    assert_eq!((lab.depth("dead"), lab.world().now().0), ((60_000, 0), 105));
    let lab = played(backlog(json!({"name": "q"}), json!([{"at_ms": 50, "kind": "broker-crash"}])));
    assert_eq!(lab.fates(), "60000 lost");
}

#[test]
fn a_millisecond_without_end_stops_the_run() {
    let mut lab = played(json!({
        "latency_ms": 0,
        "publishers": [{"name": "p", "count": 1_000_000_000, "every_ms": 0, "body": "x".repeat(60_000) + "{{n}}"}],
    }));
    assert_eq!((lab.world().stop(), lab.world().now().0), (Some(&Stop::TooBusy), 0));
    assert!(lab.timeline().events().len() < 20_000, "heavy messages shorten the log");
}
