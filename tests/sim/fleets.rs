//! One card that stands for several equal consumers.

use proptest::prelude::*;
use serde_json::{Value, json};
use warren::broker::Millis;
use warren::scenario::{Fault, FaultKind, NodeId, NodeKind, Scenario};
use warren::sim::{Edit, EditError, Health, Symptom, Timeline};

use crate::designs::{design, merged, random_design, random_stream, seeded, stream_board};
use crate::lab::Lab;

fn backlog(jobs: u64, ann: Value) -> Lab {
    let ann = merged(json!({"work_ms": 1000}), Some(ann));
    Lab::new(json!({"latency_ms": 0, "shop": {"count": jobs, "burst": jobs}, "ann": ann}))
}

fn resize(lab: &mut Lab, instances: u32) -> Result<(), EditError> {
    let mut scenario = Scenario::clone(&lab.0.document());
    scenario.consumers[0].instances = instances;
    lab.0.edit(scenario.into())
}

fn healths(lab: &Lab) -> Vec<Health> {
    lab.world().consumer("ann", 0).unwrap().instances.iter().map(|it| it.health).collect()
}

fn refusal(changes: Value) -> String {
    let scenario = merged(json!({"warren": 1, "queues": [{"name": "q"}]}), Some(changes));
    let problem = Scenario::read(&scenario.to_string()).unwrap_err().unplaced();
    problem.to_string()
}

fn replays(lab: &Lab) -> bool {
    let (start, run) = lab.0.moment();
    let mut again = Timeline::new(start.into()).unwrap();
    again.replay(&run).is_ok() && again.digest() == lab.0.timeline().digest()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_fleet_runs_exactly_as_its_instances_do_on_cards_of_their_own(
        mut fleet in prop_oneof![random_design(12), random_stream(12)],
        instances in 2..6u32,
        is_exclusive in prop::bool::weighted(0.15),
        forwards in any::<bool>(),
    ) {
        let ann = &mut fleet.consumers[0];
        (ann.instances, ann.exclusive) = (instances, is_exclusive);
        if forwards && ann.queues.len() == 1 && &*ann.queues[0] == "emails" {
            ann.forward = serde_json::from_value(json!({"routing_key": "audit", "confirms": true})).unwrap();
        }
        fleet.chaos = serde_json::from_value(json!({"every_ms": 60, "recover_after_ms": 40, "count": 6})).unwrap();
        fleet.faults = vec![Fault { at_ms: 30, kind: FaultKind::ConsumerCrash, target: "ann#2".into(), recover_after_ms: Some(9) }];

        let mut cards = json!(fleet);
        let all = cards["consumers"].as_array_mut().unwrap();
        let ann = all.remove(0);
        let card = |n| merged(ann.clone(), Some(json!({"name": format!("ann#{n}"), "instances": 1})));
        all.splice(..0, (1..=instances).map(card));

        let [fleet, cards] = [fleet, Scenario::read(&cards.to_string()).unwrap()].map(|scenario| {
            let mut timeline = Timeline::new(scenario.into()).unwrap();
            timeline.advance(Millis(3000), 5000);
            timeline
        });
        prop_assert_eq!(fleet.events(), cards.events());
        prop_assert_eq!(fleet.digest(), cards.digest());
        prop_assert_eq!(fleet.world().stats().latency_ms, cards.world().stats().latency_ms);
    }

    #[test]
    fn a_fleet_that_is_resized_at_random_loses_no_acked_job_and_replays(
        sizes in prop::collection::vec((1..5u32, 0..400u64), 1..8),
        reads_a_stream in any::<bool>(),
    ) {
        let changes = json!({"shop": {"count": 30, "every_ms": 20}, "ann": {"instances": 2, "stream_offset": "first"}});
        let mut lab = Lab::of(if reads_a_stream { stream_board(changes) } else { design(changes) });
        for (instances, ms) in sizes {
            lab.run(ms);
            let mut scenario = Scenario::clone(&lab.0.document());
            scenario.consumers[0].instances = instances;
            lab.0.edit(Edit { recreate: reads_a_stream, ..scenario.into() }).unwrap();
        }
        lab.finish();
        let (ledger, instances) = (lab.ledger(), lab.0.document().consumers[0].instances);
        prop_assert_eq!((ledger.waiting, ledger.lost), (0, 0));
        match lab.world().stream("emails", 0) {
            Some(stream) => prop_assert_eq!(stream.readers.len(), instances as usize),
            None => prop_assert_eq!((ledger.done, lab.world().queue("emails", 0).unwrap().status.consumers), (30, instances.into())),
        }
        prop_assert!(replays(&lab));
    }
}

#[test]
fn a_hundred_jobs_of_a_second_take_ten_instances_ten_seconds() {
    let mut lab = backlog(100, json!({"instances": 10}));
    lab.finish();
    let stats = lab.world().stats();
    assert_eq!(
        (stats.drain_ms, stats.throughput, stats.busy_percent),
        (Some(10_000), Some(10.0), Some(100.0))
    );
    assert_eq!((stats.latency_ms.p50, stats.latency_ms.max), (Some(5000), Some(10_000)));
    let ann = &stats.consumers["ann"];
    assert_eq!((ann.done, ann.busy_ms, ann.busy_percent), (100, 100_000, Some(100.0)));
    assert_eq!(Vec::from_iter(ann.instances.iter().map(|it| it.done)), [10; 10]);
}

#[test]
fn a_thousand_instances_each_draw_their_own_work_time() {
    let mut lab = backlog(1000, json!({"instances": 1000, "work_ms": 0, "work_max_ms": 1000}));
    lab.finish();
    let stats = lab.world().stats();
    assert!((450..550).contains(&stats.latency_ms.p50.unwrap()), "{:?}", stats.latency_ms);
    assert!((925..975).contains(&stats.latency_ms.p95.unwrap()), "{:?}", stats.latency_ms);
}

#[test]
fn only_one_instance_works_on_a_queue_with_a_single_active_consumer() {
    let mut lab = Lab::new(json!({"shop": {"count": 6}, "ann": {"instances": 3, "work_ms": 10},
        "emails": {"arguments": {"x-single-active-consumer": true}}}));
    lab.run(250).press("crash", "ann#1").finish();
    let done = Vec::from_iter(lab.world().stats().consumers["ann"].instances.iter().map(|it| it.done));
    assert_eq!(done, [3, 3, 0]);
}

#[test]
fn instances_share_what_they_know_to_be_done() {
    let mut lab = Lab::new(json!({"shop": {"count": 4, "properties": {"message_id": "same"}},
        "ann": {"instances": 4, "idempotent": true, "work_ms": 10}}));
    lab.finish();
    assert_eq!(lab.world().consumer("ann", 0).unwrap().worked_total, 1);
}

#[test]
fn a_fault_strikes_one_instance_or_all_that_are_up() {
    use Health::{Crashed, Hung, Running};
    let mut lab = backlog(3, json!({"instances": 3}));
    lab.run(10).press("crash", "ann#2");
    assert_eq!(healths(&lab), [Running, Crashed, Running]);
    assert_eq!(lab.health("ann"), Running);
    lab.press("consumer-hang", "ann");
    assert_eq!(healths(&lab), [Hung, Crashed, Hung]);
    lab.press("crash", "ann");
    let mut refused = |target| {
        let action = serde_json::from_value(json!({"action": "crash", "target": target})).unwrap();
        lab.0.act(action).unwrap_err().cause
    };
    assert_eq!(refused("ann"), "ann has crashed; restart it first");
    assert_eq!(refused("ann#4"), "there is no publisher or consumer named \"ann#4\"");
    lab.press("restart", "ann").finish();
    assert_eq!((healths(&lab), lab.fates()), (vec![Running; 3], "3 done".into()));
    assert!(replays(&lab));
}

#[test]
fn a_scheduled_fault_strikes_one_instance_or_all() {
    let mut lab = Lab::new(json!({"ann": {"instances": 2}, "faults": [
        {"at_ms": 10, "kind": "consumer-hang", "target": "ann#2"},
        {"at_ms": 20, "kind": "consumer-crash", "target": "ann"},
    ]}));
    assert_eq!(healths(lab.run(15)), [Health::Running, Health::Hung]);
    assert_eq!(healths(lab.run(15)), [Health::Crashed; 2]);
}

#[test]
fn a_button_goes_to_the_instance_that_holds_the_job() {
    let mut lab = backlog(3, json!({"instances": 3, "ack": "by-hand"}));
    lab.run(10).act(json!({"action": "ack", "target": "ann", "job": "shop-2"}));
    assert_eq!(lab.held_by("ann"), ["shop-1", "shop-3"]);
    lab.press("ack-twice", "ann");
    assert_eq!(healths(&lab), [Health::Running, Health::Closed, Health::Running]);
    assert_eq!(lab.press("ack", "ann").held_by("ann"), ["shop-3"]);
    assert_eq!(lab.press("ack", "ann#3").fates(), "3 done");
}

#[test]
fn resizing_leaves_the_other_instances_at_their_work() {
    let mut lab = backlog(6, json!({}));
    lab.run(500);
    let in_hand = |lab: &Lab| lab.world().consumer("ann#1", 1).unwrap().held;
    let before = in_hand(&lab);
    resize(&mut lab, 3).unwrap();
    assert_eq!(lab.run(100).held_by("ann"), ["shop-1", "shop-2", "shop-3"]);
    resize(&mut lab, 1).unwrap();
    assert_eq!((in_hand(lab.run(100)), lab.depth("emails")), (before, (5, 1)));
    resize(&mut lab, 2).unwrap();
    assert_eq!(lab.run(100).held_by("ann#2"), ["shop-2 redelivered"]);
    lab.finish();
    resize(&mut lab, 1).unwrap();
    assert_eq!((lab.fates(), lab.world().stats().consumers["ann"].done), ("6 done".into(), 6));
    assert!(replays(&lab));
}

#[test]
fn stopping_instances_asks_first_if_they_hold_what_the_broker_has_forgotten() {
    let mut lab = backlog(4, json!({"instances": 4, "ack": "auto"}));
    lab.run(500);
    assert_eq!(resize(&mut lab, 1), Err(EditError::DropsMessages { messages: 3, queue: None }));
}

#[test]
fn faults_and_history_follow_a_fleet_through_a_rename_and_go_with_it() {
    let mut lab = Lab::new(json!({"shop": {"count": 2}, "ann": {"instances": 2, "work_ms": 900},
        "faults": [{"at_ms": 9000, "kind": "consumer-crash", "target": "ann#2"}]}));
    lab.run(200).press("crash", "ann#1");
    let (ann, mut scenario) = (NodeId::new(NodeKind::Consumer, "ann"), Scenario::clone(&lab.0.document()));
    scenario.rename(&ann, &"eve".into());
    assert_eq!(&*scenario.faults[0].target, "eve#2");
    lab.0.edit(Edit { renamed: Some((ann, "eve".into())), ..scenario.clone().into() }).unwrap();
    assert_eq!((lab.health("eve#1"), lab.held_by("eve#2")), (Health::Crashed, vec!["shop-2".to_owned()]));
    scenario.delete(&NodeId::new(NodeKind::Consumer, "eve"));
    assert_eq!(scenario.faults, []);
}

#[test]
fn a_fleet_shows_each_symptom_once() {
    let mut lab = backlog(20, json!({"instances": 20, "ack": "never", "forward": {"exchange": "orders"}}));
    lab.run(5000);
    let sender = NodeId::new(NodeKind::Consumer, "ann");
    assert_eq!(
        lab.world().symptoms(),
        [
            Symptom::UnroutableDropped { sender, count: 20, confirmed: 0 },
            Symptom::UnackedPilingUp { consumer: "ann#1".into(), unacked: 1 }
        ]
    );
}

#[test]
fn what_does_not_fit_a_fleet_is_refused_with_its_place() {
    let of_size = |instances: u32| json!({"consumers": [{"name": "w", "instances": instances}]});
    assert_eq!(refusal(of_size(0)), "consumers[0].instances: must be at least 1");
    assert_eq!(refusal(of_size(1001)), "consumers[0].instances: 1001 is past the limit of 1000");
    let many = Vec::from_iter((0..11).map(|n| json!({"name": format!("w{n}"), "instances": 1000})));
    assert_eq!(
        refusal(json!({"consumers": many})),
        "consumers: 11000 instances in all are past the limit of 10000"
    );
    assert_eq!(
        refusal(merged(of_size(2), Some(json!({"publishers": [{"name": "w#2"}]})))),
        "consumers[0].instances: instance 2 would be named \"w#2\", as another card is"
    );
    assert_eq!(
        refusal(merged(of_size(2), Some(json!({"faults": [{"kind": "consumer-crash", "target": "w#3"}]})))),
        "faults[0].target: a scheduled fault is aimed at instance 3 of \"w\", which has only 2"
    );
}
