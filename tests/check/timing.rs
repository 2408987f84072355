//! What only time brings about, what lies beyond the bounds, and what is not simulated.

use std::rc::Rc;

use serde_json::{Value, json};
use warren::check::Finding::{self, *};
use warren::check::{Answer, Bounds, Doubt, Report, Trail, check};
use warren::scenario::FaultKind::{self, *};
use warren::scenario::Scenario;
use warren::sim::{Run, Timeline};

use crate::designs::design;
use crate::findings::bounds;

macro_rules! input {
    ($name:literal) => {
        Scenario::read(include_str!(concat!("inputs/", $name, ".json"))).unwrap()
    };
}

pub fn report(scenario: &Scenario, bounds: &Bounds) -> Report {
    let report = check(scenario, bounds, &mut |_| {}).unwrap();
    for finding in found(&report) {
        let mut timeline = Timeline::new(Rc::new(scenario.clone())).unwrap();
        timeline.replay(report.run(finding).unwrap()).unwrap();
        assert!(Trail::of(&timeline, finding).is_some(), "{finding:?} has no failing job");
    }
    report
}

pub fn found(report: &Report) -> Vec<Finding> {
    Finding::ALL.into_iter().filter(|finding| *report.answer(*finding) == Answer::Found).collect()
}

pub fn certain(scenario: &Scenario, faults: &[FaultKind]) -> Vec<Finding> {
    let report = report(scenario, &bounds(faults));
    assert!(report.complete, "{:?}", report.answers);
    found(&report)
}

pub fn doubts(scenario: &Scenario, faults: &[FaultKind]) -> Vec<(Finding, Doubt)> {
    let report = report(scenario, &bounds(faults));
    let doubts: Vec<_> = (Finding::ALL.into_iter())
        .filter_map(|finding| match report.answer(finding) {
            Answer::CouldNotTell { doubt, .. } => Some((finding, doubt.clone())),
            _ => None,
        })
        .collect();
    assert_eq!(report.complete, doubts.is_empty());
    doubts
}

#[test]
fn a_ttl_runs_out_while_the_message_is_unacked() {
    assert_eq!(certain(&input!("ttl-on-requeue"), &[]), [Loss, Unfinished]);
}

#[test]
fn one_outage_spends_the_whole_delivery_limit() {
    assert_eq!(certain(&input!("outage-default-quorum"), &[]), [Unfinished]);
    assert_eq!(certain(&input!("workfails-window"), &[WorkFails]), [Loss, Unfinished]);
    assert_eq!(certain(&input!("workfails-window"), &[ConsumerCrash]), [Duplicate]);
}

#[test]
fn a_job_that_waits_in_the_buffer_passes_the_consumer_timeout() {
    let mut scenario = input!("timeout-buffered");
    assert_eq!(certain(&scenario, &[]), [Duplicate]);
    scenario.consumers[0].prefetch = 1;
    assert_eq!(certain(&scenario, &[]), []);
}

#[test]
fn work_that_always_outlasts_the_consumer_timeout_circles() {
    assert_eq!(
        certain(&design(json!({"ann": {"work_ms": 2_400_000}, "shop": {"count": 1}})), &[])[..2],
        [Duplicate, Livelock]
    );
}

#[test]
fn on_4_3_it_circles_though_a_late_ack_could_race_with_the_cancel() {
    let emails = json!({"arguments": {"x-queue-type": "quorum", "x-consumer-timeout": 70}});
    let scenario = design(json!({"rabbitmq": "4.3", "emails": emails, "shop": {"count": 1}}));
    assert!(certain(&scenario, &[]).contains(&Livelock));
}

#[test]
fn on_4_3_it_circles_though_the_job_would_be_trimmed_if_it_came_back_sooner() {
    let emails = json!({"arguments": {"x-queue-type": "quorum", "x-consumer-timeout": 70, "x-max-length-bytes": 1,
        "x-delayed-retry-type": "returned", "x-delayed-retry-min": 150}});
    let scenario = design(json!({"rabbitmq": "4.3", "emails": emails, "shop": {"count": 1}}));
    assert!(certain(&scenario, &[]).contains(&Livelock));
}

#[test]
fn a_choice_of_body_changes_its_size() {
    assert_eq!(certain(&input!("body-bytes"), &[]), [Loss, Unfinished]);
}

#[test]
fn a_dead_letter_that_a_full_queue_refused_is_offered_again() {
    let source = json!({"x-queue-type": "quorum", "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish",
        "x-message-ttl": 10, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "late"});
    let target = json!({"x-max-length": 1, "x-overflow": "reject-publish"});
    let queues = json!([{"name": "emails", "arguments": source}, {"name": "late", "arguments": target}]);
    let scenario = design(json!({"queues": queues, "shop": {"count": 3}, "ann": {"queues": ["late"]}}));
    let report = report(&scenario, &Bounds { jobs: 3, ..bounds(&[]) });
    assert!(report.complete && found(&report).is_empty());
}

#[test]
fn a_length_limit_beyond_the_jobs_is_a_doubt_for_what_it_can_cause() {
    let limited = |count, arguments: Value| {
        design(
            json!({"emails": {"arguments": arguments}, "shop": {"count": count, "confirms": "each", "every_ms": 1}}),
        )
    };
    let doubt = || Doubt::LengthLimit { queue: "emails".into() };
    assert_eq!(doubts(&limited(3000, json!({"x-max-length": 1000})), &[]), [(Unfinished, doubt())]);
    assert_eq!(doubts(&limited(3000, json!({"x-max-length-bytes": 9000})), &[]), [(Unfinished, doubt())]);
    let astray = json!({"x-max-length": 1000, "x-dead-letter-exchange": "nowhere"});
    assert_eq!(doubts(&limited(3000, astray), &[]), [(Loss, doubt()), (Unfinished, doubt())]);
    assert_eq!(doubts(&limited(1000, json!({"x-max-length": 1000})), &[]), []);
    assert!(doubt().why().contains("discards confirmed messages"));
}

#[test]
fn a_backlog_beyond_the_jobs_is_a_doubt_unless_the_prefetch_holds_it_back() {
    let slow =
        |prefetch| design(json!({"shop": {"count": 100}, "ann": {"work_ms": 60_000, "prefetch": prefetch}}));
    assert_eq!(doubts(&slow(0), &[]), [(Duplicate, Doubt::Backlog { consumer: "ann".into() })]);
    assert_eq!(doubts(&slow(10), &[]), []);
}

#[test]
fn a_backlog_is_a_doubt_wherever_the_timed_run_meets_the_consumer_timeout() {
    let steady = json!({"count": 400, "every_ms": 30_000});
    let single = json!({"arguments": {"x-single-active-consumer": true}});
    let fleet = json!({"instances": 3, "work_ms": 60_000, "prefetch": 0});
    let failing = json!({"instances": 3, "work_ms": 60_000, "prefetch": 0, "fail_first_attempts": 3});
    let bursts = json!({"count": 400, "burst": 200, "every_ms": 86_400_000});
    for (changes, falls_behind) in [
        (json!({"shop": steady, "ann": fleet}), false),
        (json!({"shop": steady, "ann": fleet, "emails": single}), true),
        (json!({"shop": steady, "ann": failing}), true),
        (json!({"shop": bursts, "ann": fleet}), true),
    ] {
        let scenario = design(changes);
        let mut timeline = Timeline::new(scenario.clone().into()).unwrap();
        while timeline.step() {}
        let is_doubted =
            doubts(&scenario, &[]).contains(&(Duplicate, Doubt::Backlog { consumer: "ann".into() }));
        assert_eq!([timeline.world().ledger().duplicated > 0, is_doubted], [falls_behind; 2]);
    }
}

#[test]
fn a_poison_job_beyond_the_bounds_is_a_doubt() {
    let poisoned = |count| design(json!({"shop": {"count": count}, "ann": {"fail_matching": "job 7"}}));
    assert_eq!(
        doubts(&poisoned(10), &[]),
        [(Livelock, Doubt::LaterJob { publisher: "shop".into(), job: 7 })]
    );
    assert_eq!(doubts(&poisoned(6), &[]), []);
}

#[test]
fn what_is_not_simulated_is_neither_lost_nor_safe() {
    let mut scenario = input!("consistent-hash");
    scenario.exchanges[1].kind = "x-random".into();
    assert_eq!(
        doubts(&scenario, &[]),
        Finding::ALL.map(|it| (it, Doubt::NotSimulated { node: "shards".into() }))
    );
}

#[test]
fn a_consumer_that_forwards_to_its_own_queue_circles_on_a_board_of_any_size() {
    let idle = (0..2100).map(|n| json!({"name": format!("idle-{n}")}));
    let exchanges: Vec<_> = idle.chain([json!({"name": "orders", "type": "topic"})]).collect();
    let scenario = design(json!({"exchanges": exchanges, "ann": {"forward": {"routing_key": "emails"}}}));
    assert_eq!(certain(&scenario, &[]), [Livelock]);
}

#[test]
fn forwards_that_multiply_circle_and_leave_the_rest_in_doubt() {
    let bound = |queue| json!({"source": "orders", "destination": queue, "routing_key": "#"});
    let scenario = design(json!({
        "queues": [{"name": "emails"}, {"name": "audit"}],
        "bindings": [bound("emails"), bound("audit")],
        "shop": {"count": 1},
        "ann": {"queues": ["emails", "audit"], "forward": {"exchange": "orders"}},
    }));
    let report = report(&scenario, &bounds(&[]));
    assert_eq!((found(&report), report.complete), (vec![Livelock], false));
}

#[test]
fn a_retry_loop_circles_even_if_its_queue_has_a_ttl() {
    let to = |queue, ttl| json!({"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue, "x-message-ttl": ttl});
    let queues = json!([{"name": "emails", "arguments": to("delay", 60_000)}, {"name": "delay", "arguments": to("emails", 5000)}]);
    let scenario = design(json!({"queues": queues, "ann": {"fail_percent": 100, "on_failure": "reject"}}));
    assert!(certain(&scenario, &[]).contains(&Livelock));
}

#[test]
fn a_forgotten_ack_circles_though_its_queue_could_expire_between_two_connections() {
    let scenario = design(json!({"emails": {"arguments": {"x-expires": 60_000}}, "ann": {"ack": "never"}}));
    assert!(certain(&scenario, &[]).contains(&Livelock));
}

#[test]
fn a_slow_forward_circles_though_a_second_one_could_time_out_and_take_the_queue_away() {
    let ann = json!({"prefetch": 0, "work_ms": 1_200_000, "forward": {"routing_key": "emails"}});
    let scenario = design(json!({"emails": {"auto_delete": true}, "shop": {"count": 1}, "ann": ann}));
    assert!(found(&report(&scenario, &bounds(&[]))).contains(&Livelock));
}

#[test]
fn a_forgotten_ack_circles_though_all_consumers_could_be_away_at_once() {
    let scenario = design(json!({"emails": {"auto_delete": true}, "ann": {"ack": "never"}, "bob": {}}));
    assert!(certain(&scenario, &[]).contains(&Livelock));
}

#[test]
fn a_timeout_still_ends_a_loop_beside_a_consumer_that_is_locked_out() {
    let limited = json!({"x-queue-type": "quorum", "x-delivery-limit": 2});
    let scenario = design(json!({
        "queues": [{"name": "emails", "arguments": limited}, {"name": "private", "exclusive": true}],
        "ann": {"ack": "never", "queues": ["emails", "private"]},
        "bob": {},
    }));
    assert!(!certain(&scenario, &[]).contains(&Livelock));
}

#[test]
fn three_publishers_are_not_too_many() {
    assert_eq!(certain(&input!("three-by-three"), &FaultKind::usual()), [Loss, Unfinished]);
}

/// Found by the first release, and frozen.
#[test]
fn runs_that_an_earlier_release_found_still_replay() {
    let stored: Vec<(Scenario, Run)> =
        serde_json::from_str(include_str!("inputs/found-runs-1.json")).unwrap();
    assert!(stored.len() >= 10);
    for (scenario, run) in stored {
        assert_eq!(Timeline::new(Rc::new(scenario)).unwrap().replay(&run), Ok(()));
    }
}
