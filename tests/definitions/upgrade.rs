//! A file's version of RabbitMQ, and what the review says changes on 4.3.

use std::rc::Rc;

use serde_json::{Value, json};
use warren::broker::Version::{self, V4_2, V4_3};
use warren::broker::{self, Millis};
use warren::convert::definitions::{ExportOptions, export, notes};
use warren::convert::review::ChangeKind::{self, *};
use warren::convert::review::{Shown, review, show};
use warren::scenario::Scenario;
use warren::sim::{EventKind, Timeline};

use crate::{ESTATE, FLAWED, assert_sentences, board, imported, imported_whole};

const REFUSED: &str = include_str!("fixtures/refused-by-4.3.json");

#[test]
fn an_import_follows_the_file_and_an_export_keeps_its_version() {
    for (written, version) in [
        (json!("3.13.7"), V4_2),
        (json!("4.2.5"), V4_2),
        (Value::Null, V4_2),
        (json!("4.3.0-rc.1"), V4_3),
        (json!("4.10.1"), V4_3),
    ] {
        let scenario = imported(json!({"rabbit_version": written, "queues": [{"name": "q"}]})).scenario;
        assert_eq!(scenario.rabbitmq, version, "{written}");
        assert_eq!(board(&export(&scenario, &ExportOptions::default()).text).rabbitmq, version);
    }
}

#[test]
fn a_queue_that_the_file_s_version_refuses_is_kept_and_explained() {
    let file = json!({"rabbit_version": "4.3.5", "queues": [{"name": "control", "durable": false}]});
    let scenario = imported(file).scenario;
    assert_sentences(&notes(&scenario), &["neither durable nor exclusive"]);
    let ways = scenario.ways_out();
    assert!(ways.len() == 3 && ways.iter().all(|(_, board)| board.queues[0].is_simulated()));
}

#[test]
fn the_review_names_what_4_3_refuses_and_not_what_it_merely_ignores() {
    let upgrade = review(&board(REFUSED)).unwrap().upgrade;
    let nodes = |change: &warren::convert::review::Change| -> Vec<_> {
        change.cases.iter().map(|case| case.node.as_ref().unwrap().name.to_string()).collect()
    };
    let listed: Vec<_> = upgrade.changes.iter().map(|change| (change.kind, nodes(change))).collect();
    assert_eq!(
        listed,
        [(TransientQueueRefused, vec!["control".into()]), (NoTimeout, vec!["backlog".to_string()])]
    );
    assert_sentences(&upgrade.remarks, &["x-queue-mode is accepted", "no global prefetch"]);
}

/// It meets every kind of change.
fn affected() -> Scenario {
    let quorum = |name: &str, mut arguments: Value| {
        arguments["x-queue-type"] = "quorum".into();
        json!({"name": name, "arguments": arguments})
    };
    imported_whole(json!({
        "exchanges": [{"name": "events", "type": "topic"}],
        "queues": [
            {"name": "control", "durable": false},
            {"name": "located", "arguments": {"x-queue-master-locator": "client-local"}},
            {"name": "parked"},
            quorum("jobs", json!({"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "parked"})),
            quorum("endless", json!({"x-delivery-limit": -1})),
            quorum("patient", json!({"x-delayed-retry-type": "failed", "x-delayed-retry-min": 60000})),
        ],
        "bindings": [{"source": "events", "destination": "parked", "routing_key": "#.a.#.b.#"}],
        "policies": [{"name": "old", "pattern": "^parked$", "definition": {"queue-master-locator": "client-local", "max-length": 9}}],
    }))
    .scenario
}

fn played(board: &Scenario, kind: ChangeKind, case: usize, rabbitmq: Version) -> Timeline {
    let demonstration = show(board, Shown::Change { kind, case, rabbitmq }).unwrap();
    assert_eq!(demonstration.scenario.rabbitmq, rabbitmq);
    let mut timeline = Timeline::new(Rc::new(demonstration.scenario)).unwrap();
    assert!(timeline.advance(Millis(70_000), 100_000));
    timeline
}

fn on_both<T>(kind: ChangeKind, read: impl Fn(&Timeline) -> T) -> [T; 2] {
    Version::ALL.map(|rabbitmq| read(&played(&affected(), kind, 0, rabbitmq)))
}

fn has(timeline: &Timeline, fits: impl Fn(&EventKind) -> bool) -> bool {
    timeline.events().iter().any(|event| fits(&event.kind))
}

#[test]
fn each_run_goes_as_its_caption_says() {
    for kind in [TransientQueueRefused, QueueRefused, BindingRefused] {
        let fates = on_both(kind, |run| (run.world().ledger().waiting, run.world().ledger().lost));
        assert_eq!(fates, [(1, 0), (0, 1)], "{kind:?}");
    }
    let longest = |run: &Timeline| run.world().broker().query_settings("parked").unwrap().max_length;
    assert_eq!(on_both(PolicyRefused, longest), [Some(9), None]);
    let is_parked = |run: &Timeline| run.world().queue("parked", 0).unwrap().status.ready == 1;
    assert_eq!(on_both(NackNotCounted, is_parked), [true, false]);
    assert_eq!(on_both(RequeueAtFront, |run| run.world().ledger().done), [2, 0]);
    let is_delay = |it: &EventKind| {
        matches!(it, EventKind::Broker(broker::Event::Requeued { delay_ms: Some(2000), .. }))
    };
    assert_eq!(
        on_both(DelayedRetry, |run| (has(run, is_delay), run.world().ledger().done)),
        [(false, 1), (true, 1)]
    );
    let ends = |run: &Timeline| {
        (
            has(run, |it| matches!(it, EventKind::ChannelClosed { .. })),
            has(run, |it| matches!(it, EventKind::Cancelled { .. })),
        )
    };
    assert_eq!(on_both(NoTimeout, ends), [(true, false), (false, false)]);
    assert_eq!(on_both(TimeoutCancels, ends), [(true, false), (false, true)]);
    let order = |run: &Timeline| -> Vec<_> {
        let queue = &run.world().scenario().consumers[0].queues[0];
        run.world().queue(queue, 9).unwrap().ready.iter().map(|it| it.priority).collect()
    };
    let [before, after] = on_both(StrictPriorities, order);
    assert!(before != after && after == [Some(20), Some(9), Some(5), None, Some(0)], "{before:?} {after:?}");
    let is_flagged = |run: &Timeline| run.world().queue("parked", 1).unwrap().ready[0].redelivered;
    assert_eq!(on_both(DeadLetterRedelivered, is_flagged), [false, true]);
}

#[test]
fn every_case_of_a_real_file_can_be_run_on_both_versions() {
    let estate = warren::convert::definitions::import(ESTATE, Some("shop")).unwrap().scenario;
    for board in [estate, board(FLAWED), board(REFUSED), affected()] {
        for change in review(&board).unwrap().upgrade.changes {
            for case in (0..change.cases.len()).filter(|case| change.cases[*case].node.is_some()) {
                for rabbitmq in Version::ALL {
                    assert!(played(&board, change.kind, case, rabbitmq).world().ledger().published > 0);
                }
            }
        }
    }
}

#[test]
fn dead_letters_into_a_fanout_are_flagged_in_a_queue_other_than_their_own() {
    let queue = |name, kind| json!({"name": name, "arguments": {"x-queue-type": kind, "x-dead-letter-exchange": "amq.fanout"}});
    let queues = [queue("a", "quorum"), queue("b", "quorum"), queue("c", "quorum"), queue("d", "classic")];
    let bindings = ["a", "b", "c", "d"].map(|name| json!({"source": "amq.fanout", "destination": name}));
    let scenario = board(&json!({"queues": queues, "bindings": bindings}).to_string());
    let changes = review(&scenario).unwrap().upgrade.changes;
    let cases = &changes.iter().find(|it| it.kind == DeadLetterRedelivered).unwrap().cases;
    let reached: Vec<_> = cases.iter().map(|case| case.detail.rsplit(' ').next().unwrap()).collect();
    assert_eq!(reached, ["d.", "d.", "d.", "a."]);
}
