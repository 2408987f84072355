//! Cards with several instances.

use proptest::prelude::*;
use serde_json::{Value, json};
use warren::check::Finding::{Duplicate, Loss, Unfinished};
use warren::check::{Answer, Bounds, Doubt, Finding, Report, check, cures};
use warren::scenario::FaultKind::{BrokerRestart, ConsumerCrash};
use warren::scenario::Scenario;
use warren::sim::Timeline;

use crate::designs::{design, merged, random_design, seeded, stream_board};

fn safe(ann: Value) -> Value {
    json!({"shop": {"confirms": "each", "retry": true, "outbox": true, "mandatory": true},
        "ann": merged(json!({"instances": 1000, "idempotent": true}), Some(ann))})
}

fn search(scenario: &Scenario, bounds: &Bounds) -> Report {
    check(scenario, bounds, &mut drop).unwrap()
}

fn crashes() -> Bounds {
    Bounds { faults: vec![ConsumerCrash, BrokerRestart], max_faults: 1, ..Bounds::default() }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_few_instances_give_the_answers_that_all_of_them_would(mut fleet in random_design(2)) {
        fleet.consumers.truncate(1);
        fleet.consumers[0].instances = 6;
        let bounds = Bounds { max_states: 20_000, ..crashes() };
        let (few, all) = (search(&fleet, &bounds), search(&fleet.with_a_card_for_each_instance(), &bounds));
        for finding in Finding::ALL {
            let answers = [few.answer(finding), all.answer(finding)];
            prop_assert!(!(answers.contains(&&Answer::Found) && answers.contains(&&Answer::None)), "{finding:?}");
        }
    }
}

#[test]
fn a_thousand_instances_cost_no_more_than_the_few_that_can_be_busy() {
    let [thousand, four] =
        [1000, 4].map(|n| search(&design(safe(json!({"instances": n}))), &Bounds::default()));
    assert!(thousand.complete && Finding::ALL.iter().all(|it| thousand.run(*it).is_none()));
    assert_eq!((thousand.instances, four.instances), (Some(4), None));
    assert_eq!(thousand.states, four.states);
}

#[test]
fn a_finding_in_a_large_fleet_replays_and_is_cured_on_its_card() {
    let scenario = design(safe(json!({"idempotent": false})));
    let run = search(&scenario, &crashes()).duplicate.unwrap();
    let mut timeline = Timeline::new(scenario.clone().into()).unwrap();
    timeline.replay(&run).unwrap();
    assert_eq!((timeline.world().ledger().duplicated, timeline.run().instances), (1, Some(3)));

    let cured = &cures(&scenario, &crashes(), Duplicate, &mut drop).unwrap()[0].scenario.consumers[0];
    assert!(cured.idempotent && cured.instances == 1000);
}

#[test]
fn many_readers_of_a_stream_that_all_publish_are_not_called_safe() {
    let mut board = json!(stream_board(safe(json!({"stream_offset": "first"}))));
    board["queues"].as_array_mut().unwrap().push(json!({"name": "audit"}));
    board["consumers"][0]["forward"] = json!({"routing_key": "audit", "confirms": true});
    let bounds = Bounds { jobs: 1, max_faults: 0, ..Bounds::default() };
    let report = search(&Scenario::read(&board.to_string()).unwrap(), &bounds);
    assert_eq!(*report.answer(Loss), Doubt::Fleet { consumer: "ann".into() }.into());
}

#[test]
fn a_few_instances_do_not_stand_for_many_that_use_up_a_delivery_limit_before_another_consumer() {
    let fleet = design(json!({"shop": {"count": 1}, "bob": {"instances": 1, "fail_percent": 0},
        "ann": {"instances": 7, "fail_percent": 100, "on_failure": "requeue"},
        "emails": {"arguments": {"x-queue-type": "quorum", "x-delivery-limit": 5}}}));
    let bounds = Bounds { max_faults: 0, ..Bounds::default() };
    let doubt = Doubt::MixedFleet { consumer: "ann".into(), searched: 2 };
    assert_eq!(*search(&fleet, &bounds).answer(Unfinished), doubt.into());
    assert_eq!(*search(&fleet.with_a_card_for_each_instance(), &bounds).answer(Unfinished), Answer::Found);
}
