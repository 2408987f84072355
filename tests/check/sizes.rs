//! Boards of a real size. What a search costs is counted in states; `benches/checker.js` has the times.

use serde_json::{Value, json};
use warren::check::Finding::*;
use warren::check::{Answer, Bounds, Doubt, Finding, Report, check, check_unreduced, search};
use warren::scenario::FaultKind::*;
use warren::scenario::{OnFailure, Rung, Scenario};

use crate::designs::merged;
use crate::findings::bounds;
use crate::timing::{found, report};

fn safe_publisher(name: String, changes: Value) -> Value {
    let safe = json!({"name": name, "confirms": "each", "retry": true, "outbox": true, "mandatory": true,
        "properties": {"delivery_mode": 2}});
    merged(safe, Some(changes))
}

fn safe_consumer(name: String, queue: &str, changes: Value) -> Value {
    let safe =
        json!({"name": name, "queues": [queue], "ack": "after-work", "prefetch": 1, "idempotent": true});
    merged(safe, Some(changes))
}

/// Ten queues with a consumer each, on one topic exchange. Queue `n` takes the key `n` and the key `all`.
fn ten_queues(keys: &[&str]) -> Value {
    let each = |make: &dyn Fn(usize) -> Value| (0..10).map(make).collect::<Vec<_>>();
    let bind = |n, key: String| json!({"source": "x", "destination": format!("q{n}"), "routing_key": key});
    let publisher = |(n, key)| safe_publisher(format!("p{n}"), json!({"exchange": "x", "routing_key": key}));
    json!({
        "warren": 1,
        "exchanges": [{"name": "x", "type": "topic"}],
        "queues": each(&|n| json!({"name": format!("q{n}")})),
        "bindings": ([each(&|n| bind(n, format!("{n}.#"))), each(&|n| bind(n, "all".into()))].concat()),
        "publishers": keys.iter().enumerate().map(publisher).collect::<Vec<_>>(),
        "consumers": each(&|n| safe_consumer(format!("c{n}"), &format!("q{n}"), json!({}))),
    })
}

fn twenty_workers(changes: Value) -> Value {
    let to = |queue| {
        json!({"x-queue-type": "quorum", "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish",
            "x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue})
    };
    let worker = merged(json!({"on_failure": "reject", "fail_percent": 20}), Some(changes));
    json!({
        "warren": 1,
        "queues": [
            {"name": "jobs", "arguments": to("wait")},
            {"name": "wait", "arguments": merged(to("jobs"), Some(json!({"x-message-ttl": 5000})))},
        ],
        "publishers": [safe_publisher("shop".into(), json!({"routing_key": "jobs", "body": "job {{n}}"}))],
        "consumers": (0..20).map(|n| safe_consumer(format!("w{n}"), "jobs", worker.clone())).collect::<Vec<_>>(),
    })
}

fn read(board: &Value) -> Scenario {
    Scenario::read(&board.to_string()).unwrap()
}

fn one_fault() -> Bounds {
    Bounds { max_faults: 1, ..Bounds::default() }
}

const TEN_KEYS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

#[test]
fn ten_flows_cost_ten_times_one() {
    let cost = |keys: &[&str]| {
        let report = report(&read(&ten_queues(keys)), &one_fault());
        assert!(report.complete && found(&report).is_empty());
        report.states
    };
    let one = cost(&["0"]);
    assert_eq!(cost(&TEN_KEYS), 10 * one);
    assert_eq!(cost(&["all"]), 10 * one);
    assert_eq!(cost(&["{{0|1|2|3|4|5|6|7|8|9}}.{{a|b|c|d|e|f|g|h}}"]), 10 * one);
    assert_eq!(cost(&["0"; 10]), 10 * one);
}

#[test]
fn the_one_unsafe_flow_among_ten_is_found() {
    for keys in [&TEN_KEYS[..], &["all"], &["{{0|1|2|3|4|5|6|7|8|9}}"]] {
        let mut board = ten_queues(keys);
        board["consumers"][7]["ack"] = "auto".into();
        board["queues"][2]["arguments"] = json!({"x-queue-type": "quorum"});
        assert_eq!(found(&report(&read(&board), &bounds(&[ConsumerCrash]))), [Loss, Unfinished]);
    }
}

#[test]
fn flows_that_compete_for_room_are_searched_together() {
    let mut board = ten_queues(&["0", "0", "0"]);
    board["queues"][0]["arguments"] = json!({"x-max-length": 1});
    (0..3).for_each(|n| board["publishers"][n]["count"] = 1.into());
    assert_eq!(found(&report(&read(&board), &bounds(&[]))), [Unfinished]);
}

#[test]
fn a_board_too_tangled_to_finish_still_gives_its_finding_early() {
    let mut board = ten_queues(&["all", "1", "2", "3", "4"]);
    for n in 0..10 {
        let changes = json!({"queues": [format!("q{n}"), format!("q{}", (n + 1) % 10)], "idempotent": false});
        board["consumers"][n] = merged(board["consumers"][n].take(), Some(changes));
    }
    let mut first_at = None;
    let watch =
        &mut |so_far: &Report| first_at = first_at.or(so_far.duplicate.as_ref().map(|_| so_far.states));
    let report =
        search(&read(&board), &Bounds { max_states: 4000, ..Bounds::default() }, None, watch).unwrap();
    assert!(first_at.is_some_and(|states| states < 2000), "{first_at:?}");
    assert_eq!(*report.answer(Loss), Doubt::StateLimit.into());
    assert!(!report.complete);
}

#[test]
fn twenty_equal_workers_cost_what_two_do() {
    let mut two = twenty_workers(json!({}));
    two["consumers"].as_array_mut().unwrap().truncate(2);
    let [few, many] = [two, twenty_workers(json!({}))].map(|board| report(&read(&board), &one_fault()));
    assert!(many.complete && found(&many).is_empty());
    assert_eq!(many.states, few.states);
}

#[test]
fn what_two_workers_show_is_played_on_all_twenty() {
    let board = read(&twenty_workers(json!({"fail_matching": "job 2", "idempotent": false})));
    assert_eq!(found(&report(&board, &bounds(&[ConsumerCrash]))), [Duplicate, Livelock]);
}

fn fleet_with_ladder(delays: &[u64], fail_percent: u8) -> Scenario {
    let worker = json!({"instances": 20, "fail_percent": fail_percent, "idempotent": false});
    let mut board = read(&json!({
        "warren": 1,
        "rabbitmq": "4.3",
        "queues": [{"name": "jobs", "arguments": {"x-queue-type": "quorum"}}],
        "publishers": [safe_publisher("shop".into(), json!({"routing_key": "jobs", "confirms": "async"}))],
        "consumers": [safe_consumer("worker".into(), "jobs", worker)],
    }));
    let rungs = delays.iter().map(|&delay_ms| Rung { delay_ms, word: format!("{delay_ms}ms") });
    board.build_ladder("worker", &rungs.collect::<Vec<_>>()).unwrap();
    board
}

#[test]
fn a_fleet_with_a_retry_ladder_is_searched_to_the_end_at_little_cost() {
    let board = fleet_with_ladder(&[1000, 10_000, 60_000], 20);
    let report = report(&board, &Bounds { max_faults: 1, max_states: 5000, ..Bounds::default() });
    assert_eq!((report.complete, found(&report)), (true, vec![Duplicate, Unfinished]));
}

#[test]
fn a_second_job_can_steer_every_retry_to_the_one_worker_in_an_outage() {
    let mut retries = fleet_with_ladder(&[1000], 0);
    retries.consumers[0].instances = 2;
    let mut requeues = retries.clone();
    requeues.consumers[0].on_failure = OnFailure::RejectRequeue;
    requeues.queues[0].arguments.insert("x-delivery-limit".into(), 2i64.into());
    let outage = Bounds { max_faults: 1, ..bounds(&[WorkFails]) };
    for board in [retries, requeues] {
        assert_eq!(found(&check_unreduced(&board, &outage).unwrap()), [Unfinished]);
        let report = report(&board, &outage);
        assert!(matches!(
            report.answer(Unfinished),
            Answer::CouldNotTell { doubt: Doubt::Outage { .. }, .. }
        ));
        assert_eq!(*report.answer(Loss), Answer::None);
    }
}

#[test]
fn a_power_cut_loses_a_parked_message_only_from_a_classic_queue() {
    let mut board = fleet_with_ladder(&[1000, 10_000, 60_000], 20);
    let power_cut = Bounds { max_faults: 1, ..bounds(&[PowerCut]) };
    assert_eq!(*report(&board, &power_cut).answer(Loss), Answer::None);
    board.queue_mut("jobs.parked").unwrap().arguments.clear();
    assert_eq!(*report(&board, &power_cut).answer(Loss), Answer::Found);
}

#[test]
fn a_search_told_to_stop_claims_nothing_about_the_rest() {
    let mut board = ten_queues(&TEN_KEYS);
    board["consumers"][0]["idempotent"] = false.into();
    let report = search(&read(&board), &Bounds::default(), Some(Duplicate), &mut |_| {}).unwrap();
    assert_eq!((found(&report), report.complete), (vec![Duplicate], false));
    assert_eq!(*report.answer(Loss), Doubt::NotSearched.into());
}

#[test]
fn at_its_limit_the_search_stops_and_says_how_far_it_got() {
    let bounds = Bounds { max_states: 40, ..Bounds::default() };
    let report = check(&read(&ten_queues(&["0"])), &bounds, &mut |_| {}).unwrap();
    assert_eq!((report.complete, report.states, report.faults_reached), (false, 40, 1));
    let stopped = Answer::from(Doubt::StateLimit);
    assert_eq!(Finding::ALL.map(|it| report.answer(it)), [&stopped, &Answer::None, &Answer::None, &stopped]);
}
