use std::rc::Rc;

use serde_json::{Value, json};
use warren::check::Safeguard::{self, *};
use warren::check::{Answer, Bounds, Cure, Doubt, Finding, Proof, Trail, check, search, try_cures};
use warren::present::charts::Results;
use warren::present::findings::{CureView, Inquiry};
use warren::scenario::FaultKind::{self, *};
use warren::scenario::Scenario;
use warren::sim::Timeline;

use crate::designs::design;

fn asking(faults: &[FaultKind]) -> Bounds {
    Bounds { faults: faults.to_vec(), order: true, ..Bounds::default() }
}

fn answer(scenario: &Scenario, bounds: &Bounds) -> Result<bool, Doubt> {
    let report = search(scenario, bounds, Some(Finding::OutOfOrder), &mut |_| {}).unwrap();
    match report.answer(Finding::OutOfOrder) {
        Answer::CouldNotTell { doubt, .. } => Err(doubt.clone()),
        answer => Ok(*answer == Answer::Found),
    }
}

fn breaks(changes: Value, faults: &[FaultKind]) -> bool {
    answer(&design(changes), &asking(faults)).unwrap()
}

fn cures(changes: Value, faults: &[FaultKind]) -> Vec<Cure> {
    try_cures(&design(changes), &asking(faults), Finding::OutOfOrder, None, &mut |_, _| {}).unwrap().cures
}

fn safeguards(cures: &[Cure]) -> Vec<Vec<Safeguard>> {
    cures.iter().map(|cure| cure.changes.iter().map(|(safeguard, _)| *safeguard).collect()).collect()
}

fn single_active() -> Value {
    json!({"arguments": {"x-single-active-consumer": true}})
}

#[test]
fn order_is_not_in_a_report_unless_it_is_asked_about() {
    let scenario = design(json!({"bob": {}}));
    let asked = asking(&[ConsumerCrash]);
    let [plain, with_order] = [&Bounds { order: false, ..asked.clone() }, &asked]
        .map(|bounds| check(&scenario, bounds, &mut |_| {}).unwrap());
    assert!(plain.complete && !serde_json::to_string(&plain).unwrap().contains("order\""));
    assert!(with_order.complete && with_order.out_of_order.is_some());
    assert!(
        Finding::ALL
            .iter()
            .all(|it| (plain.answer(*it), plain.run(*it)) == (with_order.answer(*it), with_order.run(*it)))
    );
}

#[test]
fn competing_consumers_break_order_among_messages_with_one_key() {
    assert!(breaks(json!({"bob": {}}), &[]));
    assert!(breaks(json!({"ann": {"instances": 100}}), &[]));
    assert!(breaks(json!({"bob": {}, "shop": {"routing_key": "order.{{a|b}}"}}), &[]));
    assert!(!breaks(json!({"bob": {}, "shop": {"routing_key": "order.{{n}}"}}), &[]));
    assert!(!breaks(json!({"bob": {}, "shop": {"count": 1}}), &[]));
    assert!(!breaks(json!({"bob": {}, "emails": single_active()}), &[ConsumerCrash, ConsumerDisconnect]));
}

#[test]
fn one_consumer_breaks_order_by_a_requeue_a_retry_a_cut_or_a_resend() {
    assert!(!breaks(json!({}), &[ConsumerCrash, WorkFails]));
    assert!(breaks(json!({"ann": {"prefetch": 2}}), &[WorkFails]));
    assert!(breaks(
        json!({"ann": {"on_failure": "retry", "retry_routes": [{"routing_key": "emails"}]}}),
        &[WorkFails]
    ));
    assert!(breaks(json!({}), &[ConsumerDisconnect]));
    assert!(breaks(json!({"shop": {"confirms": "async", "retry": true}}), &[PublisherDisconnect]));
    assert!(!breaks(json!({"shop": {"confirms": "each", "retry": true}}), &[PublisherDisconnect]));
}

#[test]
fn the_forwards_of_one_consumer_have_an_order_though_they_come_from_two_publishers() {
    let reader = |name| json!({"name": name, "queues": ["next"], "prefetch": 1, "ack": "after-work"});
    let changes = json!({
        "publishers": (["a", "b"].map(|name| json!({"name": name, "routing_key": "emails", "count": 1}))),
        "queues": [{"name": "emails"}, {"name": "next"}],
        "consumers": [{"name": "ann", "queues": ["emails"], "ack": "after-work", "forward": {"routing_key": "next"}}, reader("x"), reader("y")],
    });
    assert!(breaks(changes, &[]));
}

#[test]
fn a_forward_with_a_higher_priority_overtakes_only_in_a_priority_queue() {
    let sender = |priority: u8| json!({"name": format!("p{priority}"), "routing_key": "emails", "count": 1, "properties": {"priority": priority}});
    let changes = |arguments: Value| {
        json!({
            "publishers": [sender(1), sender(5), sender(9)],
            "queues": [{"name": "emails"}, {"name": "next", "arguments": arguments}],
            "consumers": [
                {"name": "ann", "queues": ["emails"], "ack": "after-work", "forward": {"routing_key": "next"}},
                {"name": "bob", "queues": ["next"], "prefetch": 1, "ack": "after-work"},
            ],
        })
    };
    assert!(breaks(changes(json!({"x-max-priority": 10})), &[]));
    assert!(!breaks(changes(json!({})), &[]));
}

#[test]
fn the_results_of_a_found_run_say_how_small_it_is() {
    let scenario = design(json!({"ann": {"instances": 100}}));
    let report = search(&scenario, &asking(&[]), Some(Finding::OutOfOrder), &mut |_| {}).unwrap();
    let mut timeline = Timeline::new(Rc::new(scenario)).unwrap();
    timeline.replay(&report.out_of_order.unwrap()).unwrap();
    assert!(Results::of(&timeline).stale.unwrap().contains("2 messages from each publisher and 4 instances"));
}

#[test]
fn a_finding_has_its_story_though_forwards_go_on_for_ever() {
    let scenario = design(json!({"shop": {"count": 2}, "queues": [{"name": "emails"}, {"name": "next"}],
        "ann": {"instances": 2, "queues": ["emails", "next"], "forward": {"routing_key": "next", "confirms": true}}}));
    let bounds = Bounds { max_faults: 1, max_states: 4000, ..asking(&[ConsumerCrash]) };
    for finding in [Finding::OutOfOrder, Finding::Duplicate] {
        let report = search(&scenario, &bounds, Some(finding), &mut |_| {}).unwrap();
        let mut timeline = Timeline::new(Rc::new(scenario.clone())).unwrap();
        timeline.replay(report.run(finding).unwrap()).unwrap();
        assert!(Trail::of(&timeline, finding).is_some(), "{finding:?}");
    }
}

#[test]
fn what_only_more_jobs_can_show_is_not_ruled_out() {
    let doubt = |changes, bounds: Bounds| answer(&design(changes), &bounds).unwrap_err();
    assert_eq!(doubt(json!({"bob": {}}), Bounds { jobs: 1, ..asking(&[]) }), Doubt::OneJob);
    let spills_over = json!({"ann": {"prefetch": 50, "priority": 1}, "bob": {"priority": 0}});
    assert_eq!(doubt(spills_over, asking(&[])), Doubt::MoreJobs);
    let full = json!({"arguments": {"x-max-length": 1000, "x-overflow": "reject-publish"}});
    assert_eq!(
        doubt(json!({"emails": full, "shop": {"confirms": "async", "retry": true}}), asking(&[])),
        Doubt::MoreJobs
    );
    let program = json!({"programs": [{"name": "p", "language": "python"}]});
    assert_eq!(doubt(program, asking(&[])), Doubt::OrderOfPrograms);
}

#[test]
fn the_cures_are_a_single_active_consumer_or_hashing_with_whatever_else_it_takes() {
    assert_eq!(safeguards(&cures(json!({"bob": {}}), &[ConsumerCrash])), [[SingleActiveConsumer]]);
    let keyed = json!({"shop": {"routing_key": "order.{{a|b|c|d|e|f}}", "count": 60, "every_ms": 5},
        "ann": {"instances": 3, "prefetch": 5, "fail_percent": 20, "work_ms": 5, "work_max_ms": 50}});
    let offered = cures(keyed.clone(), &[]);
    assert_eq!(safeguards(&offered), [[SingleActiveConsumer, PrefetchOne], [HashByKey, PrefetchOne]]);
    let played = |scenario: Scenario| {
        let mut timeline = Timeline::new(Rc::new(scenario)).unwrap();
        while timeline.step() {}
        let stats = timeline.world().stats();
        (
            timeline.world().ledger().done,
            stats.out_of_order > 0,
            stats.consumers.values().filter(|it| it.done > 0).count() > 1,
        )
    };
    assert!(played(design(keyed)).1 && offered.iter().all(|cure| cure.proof == Proof::Everywhere));
    assert_eq!(played(offered[0].scenario.clone()), (60, false, false));
    assert_eq!(played(offered[1].scenario.clone()), (60, false, true));
}

#[test]
fn a_cure_says_which_fault_still_breaks_order_when_no_setting_is_enough() {
    let outbox = json!({"bob": {}, "shop": {"confirms": "each", "outbox": true}});
    let offered = cures(outbox, &[PublisherDisconnect]);
    assert_eq!(safeguards(&offered), [[SingleActiveConsumer]]);
    assert_eq!(offered[0].proof, Proof::ThisRun { faults_left: vec![PublisherDisconnect] });
}

#[test]
fn the_story_names_both_messages_and_a_cure_lists_each_change() {
    let changes = json!({"bob": {}, "shop": {"routing_key": "order.{{a|b}}"}});
    let mut inquiry = Inquiry::new(Rc::new(design(changes.clone())), asking(&[]));
    inquiry.take_report(check(&inquiry.scenario, &inquiry.bounds, &mut |_| {}).unwrap(), true);
    let story = inquiry.found(Finding::OutOfOrder).unwrap().story.iter().map(|line| line.sentence.text());
    let view = CureView::new(&inquiry, Finding::OutOfOrder, &cures(changes, &[])[1]);
    let cure =
        [&view.words].into_iter().chain(view.differences.iter().map(|it| &it.sentence)).chain([&view.proof]);
    insta::assert_snapshot!(story.chain(cure.map(|it| it.text())).collect::<Vec<_>>().join("\n"));
}

#[test]
fn hashing_says_how_many_consumers_too_few_keys_leave_idle() {
    let changes = json!({"shop": {"routing_key": "order.{{a|b}}", "count": 40}, "ann": {"instances": 6}});
    let inquiry = Inquiry::new(Rc::new(design(changes.clone())), asking(&[]));
    let cure = &cures(changes, &[])[1];
    let mut timeline = Timeline::new(Rc::new(cure.scenario.clone())).unwrap();
    while timeline.step() {}
    let idle = timeline.world().stats().consumers.values().filter(|it| it.done == 0).count();
    let expected =
        format!("With the keys that are published, {idle} of the 6 consumers would get no messages.");
    assert!(
        CureView::new(&inquiry, Finding::OutOfOrder, cure).cautions.iter().any(|it| it.text() == expected)
    );
}

#[test]
fn a_cure_that_ends_retrying_lists_the_routes_that_go() {
    let ann = json!({"on_failure": "retry", "retry_routes": [{"routing_key": "emails"}], "fail_percent": 20});
    let inquiry = Inquiry::new(Rc::new(design(json!({"ann": ann}))), asking(&[]));
    let view = CureView::new(&inquiry, Finding::OutOfOrder, &cures(json!({"ann": ann}), &[])[0]);
    assert!(view.differences.iter().any(|it| it.sentence.text() == "ann: retry_routes emails → not set"));
}

#[test]
fn equal_consumers_ahead_of_a_different_one_are_all_searched() {
    let ann = json!({"instances": 7, "fail_first_attempts": 1, "on_failure": "crash", "restart_after_ms": 200,
        "idempotent": true});
    let bob =
        json!({"fail_first_attempts": 0, "fail_matching": "job 2", "on_failure": "reject", "ack": "never"});
    let fleet = design(json!({"shop": {"count": 2}, "ann": ann, "bob": bob,
        "emails": {"arguments": {"x-message-ttl": 50}}}));
    assert_eq!(answer(&fleet.with_a_card_for_each_instance(), &asking(&[])), Ok(true));
}

#[test]
fn a_timeout_before_a_cut_is_noticed_leaves_order_in_doubt() {
    let scenario = design(json!({"rabbitmq": "4.3", "shop": {"count": 2, "every_ms": 0}, "bob": {},
        "faults": [{"at_ms": 0, "kind": "consumer-disconnect", "target": "ann", "recover_after_ms": 4000}],
        "emails": {"arguments": {"x-queue-type": "quorum", "x-single-active-consumer": true,
            "x-consumer-timeout": 3000, "x-delayed-retry-type": "returned", "x-delayed-retry-min": 450}}}));
    let mut timeline = Timeline::new(Rc::new(scenario.clone())).unwrap();
    while timeline.step() {}
    assert!(timeline.world().stats().out_of_order > 0);

    let one_of = |faults| Bounds { max_faults: 1, ..asking(faults) };
    assert_eq!(
        answer(&scenario, &one_of(&[ConsumerDisconnect])),
        Err(Doubt::Silence { queue: "emails".into() })
    );
    assert_eq!(answer(&scenario, &one_of(&[ConsumerDisconnect, ConsumerHang])), Ok(true));
}
