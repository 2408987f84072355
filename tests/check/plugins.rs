//! Searching boards with a hash or a delayed exchange.

use serde_json::{Value, json};
use warren::check::Finding::{self, *};
use warren::check::{Answer, Doubt, Safeguard, cures};
use warren::scenario::FaultKind::{self, *};
use warren::scenario::Scenario;

use crate::findings::bounds;
use crate::plugin_boards::{delaying, hashing};
use crate::timing::{found, report};

fn certain(scenario: &Scenario, faults: &[FaultKind]) -> Vec<Finding> {
    let report = report(scenario, &bounds(faults));
    assert!(report.complete, "{:?}", report.answers);
    found(&report)
}

/// Every queue but one has a careful consumer.
fn with_unread(unread: &str, shop: Value, arguments: Value) -> Scenario {
    let read = ["a", "b", "c"].into_iter().filter(|queue| *queue != unread);
    let consumers = read.map(|it| json!({"name": format!("of-{it}"), "queues": [it], "ack": "after-work"}));
    hashing(shop, arguments, json!({"consumers": Vec::from_iter(consumers)}))
}

fn doubt(scenario: &Scenario, finding: Finding) -> Doubt {
    match report(scenario, &bounds(&[])).answer(finding) {
        Answer::CouldNotTell { doubt, .. } => doubt.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_careful_design_behind_a_hash_exchange_is_safe() {
    let scenario = Scenario::read(include_str!("inputs/consistent-hash.json")).unwrap();
    assert_eq!(certain(&scenario, &[ConsumerCrash, PublisherDisconnect, BrokerCrash]), []);
    assert_eq!(certain(&with_unread("", json!({}), json!({})), &[]), []);
}

#[test]
fn keys_and_ids_that_hash_apart_are_each_tried() {
    let keys = "customer-{{1|2|3}}";
    for (shop, arguments) in [
        (json!({"routing_key": keys}), json!({})),
        (
            json!({"routing_key": "k", "properties": {"message_id": keys}}),
            json!({"hash-property": "message_id"}),
        ),
        (
            json!({"routing_key": "{{k|l}}", "body": "{{x|y}}", "properties": {"correlation_id": keys}}),
            json!({"hash-property": "correlation_id"}),
        ),
    ] {
        for unread in ["a", "b", "c"] {
            assert_eq!(
                certain(&with_unread(unread, shop.clone(), arguments.clone()), &[]),
                [Unfinished],
                "{shop}"
            );
        }
    }
    let one_key = json!({"routing_key": "customer-1"});
    assert_eq!(certain(&with_unread("b", one_key, json!({})), &[]), []);
}

#[test]
fn a_queue_that_only_a_later_job_hashes_to_is_not_called_safe() {
    let later = |job| Doubt::LaterJob { publisher: "shop".into(), job };
    assert_eq!(doubt(&with_unread("b", json!({}), json!({})), Unfinished), later(3));
    let by_id = with_unread("c", json!({"routing_key": "k"}), json!({"hash-property": "message_id"}));
    assert_eq!(doubt(&by_id, Unfinished), later(7));

    let mut limited = with_unread("", json!({}), json!({}));
    limited.consumers[1].prefetch = 1;
    limited.queues[1].arguments.insert("x-max-length".into(), 5.into());
    assert_eq!(doubt(&limited, Unfinished), Doubt::LengthLimit { queue: "b".into() });
}

#[test]
fn the_ids_of_forwards_cannot_be_foreseen() {
    let mut scenario =
        with_unread("", json!({"exchange": "", "routing_key": "in"}), json!({"hash-property": "message_id"}));
    scenario.queues.push(serde_json::from_value(json!({"name": "in"})).unwrap());
    let relay =
        json!({"name": "relay", "queues": ["in"], "ack": "after-work", "forward": {"exchange": "ring"}});
    scenario.consumers.push(serde_json::from_value(relay).unwrap());
    assert_eq!(doubt(&scenario, Loss), Doubt::Hashing { exchange: "ring".into() });
}

#[test]
fn a_delay_is_no_loss_until_the_broker_crashes() {
    let scenario = delaying(json!({"count": 2}), json!({}));
    assert_eq!(certain(&scenario, &[]), []);
    assert!(certain(&scenario, &[BrokerCrash]).contains(&Loss));
    assert_eq!(certain(&delaying(json!({"routing_key": "stray"}), json!({})), &[]), [Loss, Unfinished]);
}

#[test]
fn resending_what_a_delayed_exchange_returns_duplicates_it() {
    let scenario = delaying(json!({"mandatory": true, "retry": true, "max_attempts": 2}), json!({}));
    assert_eq!(certain(&scenario, &[]), [Duplicate]);
    let cures = cures(&scenario, &bounds(&[]), Duplicate, &mut |_| {}).unwrap();
    assert!(cures.iter().any(|cure| matches!(cure.changes[..], [(Safeguard::NotMandatory, _)])));
}
