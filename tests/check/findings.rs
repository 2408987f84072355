use std::rc::Rc;

use serde_json::{Value, json};
use warren::check::{Bounds, Doubt, Finding, Report, check, check_unreduced};
use warren::scenario::FaultKind::{self, *};
use warren::scenario::Scenario;
use warren::sim::{Ledger, MoveKind, Run, StepKind, Timeline};

use crate::designs::design;
use crate::timing::{self, certain, doubts};

pub fn bounds(faults: &[FaultKind]) -> Bounds {
    Bounds { faults: faults.to_vec(), ..Bounds::default() }
}

fn report(changes: &Value, faults: &[FaultKind]) -> Report {
    let report = check(&design(changes.clone()), &bounds(faults), &mut |_| {}).unwrap();
    assert!(report.complete);
    report
}

fn found(changes: Value, faults: &[FaultKind]) -> Vec<Finding> {
    let report = report(&changes, faults);
    Finding::ALL[..3].iter().copied().filter(|finding| report.run(*finding).is_some()).collect()
}

fn replayed(changes: Value, run: &Run) -> Ledger {
    let mut timeline = Timeline::new(Rc::new(design(changes))).unwrap();
    timeline.replay(run).unwrap();
    timeline.world().ledger()
}

#[test]
fn acking_early_loses_a_job_to_a_consumer_crash() {
    assert_eq!(found(json!({"ann": {"ack": "auto"}}), &[ConsumerCrash]), [Finding::Loss]);
    // An early ack can also die on the wire, after the work is done.
    assert_eq!(
        found(json!({"ann": {"ack": "before-work"}}), &[ConsumerCrash]),
        [Finding::Loss, Finding::Duplicate]
    );
}

#[test]
fn acking_after_work_duplicates_unless_idempotent() {
    for ack in ["after-work", "by-hand"] {
        assert_eq!(found(json!({"ann": {"ack": ack}}), &[ConsumerCrash]), [Finding::Duplicate]);
    }
    assert_eq!(found(json!({"ann": {"idempotent": true}, "bob": {}}), &[ConsumerCrash]), []);
}

#[test]
fn a_disconnect_loses_without_confirms_and_duplicates_with_retry() {
    assert_eq!(found(json!({}), &[PublisherDisconnect]), [Finding::Loss]);
    assert_eq!(
        found(json!({"shop": {"confirms": "each", "retry": true}}), &[PublisherDisconnect]),
        [Finding::Duplicate]
    );
}

#[test]
fn a_publisher_crash_loses_without_an_outbox() {
    let shop = |outbox| json!({"shop": {"confirms": "each", "retry": true, "outbox": outbox}});
    assert_eq!(found(shop(false), &[PublisherCrash]), [Finding::Loss]);
    assert_eq!(found(shop(true), &[PublisherCrash]), [Finding::Duplicate]);
}

#[test]
fn what_is_transient_or_unroutable_is_lost_though_confirmed() {
    let designs = [
        (json!({"shop": {"confirms": "each", "properties": {}}}), &[BrokerRestart][..]),
        (json!({"shop": {"confirms": "each"}, "emails": {"durable": false}}), &[BrokerRestart]),
        (json!({"shop": {"confirms": "each", "routing_key": "stray"}}), &[]),
        (json!({"shop": {"confirms": "each", "routing_key": "{{order|order.eu|stray}}"}}), &[]),
    ];
    for (changes, faults) in designs {
        let ledger = replayed(changes.clone(), &report(&changes, faults).loss.unwrap());
        assert!(ledger.lost > 0 && ledger.confirmed == ledger.published, "{changes}: {ledger:?}");
    }
}

#[test]
fn work_that_always_fails_circles_for_ever_unless_a_quorum_queue_counts() {
    assert_eq!(found(json!({"ann": {"fail_percent": 100}}), &[]), [Finding::Livelock]);
    assert_eq!(
        found(
            json!({"ann": {"fail_percent": 100}, "emails": {"arguments": {"x-queue-type": "quorum"}}}),
            &[]
        ),
        []
    );
}

#[test]
fn work_that_fails_only_sometimes_is_no_livelock_but_is_tried() {
    assert_eq!(found(json!({"ann": {"fail_percent": 50}}), &[]), []);
    assert_eq!(found(json!({"ann": {"fail_percent": 50, "ack": "auto"}}), &[]), [Finding::Loss]);
}

#[test]
fn the_consumer_timeout_strikes_only_those_who_sit_on_a_delivery() {
    assert_eq!(found(json!({}), &[]), []);
    assert_eq!(found(json!({"ann": {"ack": "never"}}), &[]), [Finding::Duplicate, Finding::Livelock]);
}

#[test]
fn a_retry_loop_through_a_delay_queue_is_a_livelock() {
    let to = |queue| json!({"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue});
    let mut delay = to("emails");
    delay["x-message-ttl"] = 5000.into();
    let queues = json!([{"name": "emails", "arguments": to("delay")}, {"name": "delay", "arguments": delay}]);
    let ann = |rule: &str, value| json!({rule: value, "on_failure": "reject"});
    assert_eq!(found(json!({"queues": queues, "ann": ann("fail_percent", 100)}), &[]), [Finding::Livelock]);
    assert_eq!(found(json!({"queues": queues, "ann": ann("fail_first_attempts", 2)}), &[]), []);
}

#[test]
fn a_job_left_undone_counts_unless_it_is_poison() {
    let unfinished = |ann| report(&json!({"ann": ann}), &[]).unfinished.is_some();
    assert!(unfinished(json!({"fail_percent": 100, "on_failure": "reject"})));
    assert!(unfinished(json!({"queues": []})));
    assert!(!unfinished(json!({"fail_matching": "job 1", "on_failure": "reject"})));
}

#[test]
fn a_finding_takes_as_few_faults_as_it_can() {
    let run = report(&json!({"ann": {"ack": "auto"}}), &[ConsumerCrash, PublisherCrash]).loss.unwrap();
    let is_fault =
        |kind: &MoveKind| matches!(kind, MoveKind::Step(step) if matches!(step.what, StepKind::Fault(_)));
    assert_eq!(run.moves.iter().filter(|made| is_fault(&made.kind)).count(), 1);
}

#[test]
fn of_all_faults_a_crash_gives_the_shortest_duplicate() {
    let run = report(&json!({"shop": {"count": 1, "confirms": "each"}}), &FaultKind::ALL).duplicate.unwrap();
    let steps = run
        .moves
        .iter()
        .filter_map(|made| if let MoveKind::Step(step) = &made.kind { Some(step.what) } else { None });
    assert_eq!(
        steps.filter(|what| matches!(what, StepKind::Fault(_))).collect::<Vec<_>>(),
        [StepKind::Fault(ConsumerCrash)]
    );
}

#[test]
fn a_job_that_waits_for_ever_is_left_undone_though_the_run_never_rests() {
    let requeue_loop = design(json!({"ann": {"fail_percent": 100}}));
    assert_eq!(certain(&requeue_loop, &[]), [Finding::Livelock, Finding::Unfinished]);

    // The job that circles has been done, and the other queue has no consumer.
    let beside_a_loop = design(json!({
        "queues": [{"name": "emails"}, {"name": "audit"}], "ann": {"ack": "never", "prefetch": 0, "idempotent": true},
        "bindings": (["emails", "audit"].map(|queue| json!({"source": "orders", "destination": queue, "routing_key": "#"}))),
    }));
    let unreduced = check_unreduced(&beside_a_loop, &bounds(&[])).unwrap();
    assert_eq!(
        [certain(&beside_a_loop, &[]), timing::found(&unreduced)],
        [[Finding::Livelock, Finding::Unfinished]; 2]
    );
    assert_eq!(
        certain(&design(json!({"ann": {"ack": "never", "prefetch": 0, "idempotent": true}})), &[]),
        [Finding::Livelock]
    );
}

#[test]
fn an_outage_that_may_be_over_is_no_way_out_of_a_loop() {
    let forgetful = json!({"ack": "never", "on_failure": "reject", "fail_during": {"until_ms": 1}});
    assert!(certain(&design(json!({"ann": forgetful})), &[]).contains(&Finding::Livelock));
}

#[test]
fn a_crowd_of_forwards_that_can_drain_is_said_to_be_the_doubt() {
    let doubts =
        doubts(&Scenario::read(include_str!("inputs/crowd-that-drains.json")).unwrap(), &[ConsumerCrash]);
    assert!(doubts.contains(&(Finding::Livelock, Doubt::EndlessJobs)), "{doubts:?}");
}
