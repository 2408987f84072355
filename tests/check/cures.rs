use serde_json::{Value, json};
use warren::check::Safeguard::{self, *};
use warren::check::{Finding, check, cures};
use warren::scenario::FaultKind;

use crate::designs::design;
use crate::findings::bounds;

fn offered(changes: Value, faults: &[FaultKind], finding: Finding) -> Vec<Vec<Safeguard>> {
    let cures = cures(&design(changes), &bounds(faults), finding, &mut |_| {}).unwrap();
    for cure in &cures {
        assert_eq!(check(&cure.scenario, &bounds(faults), &mut |_| {}).unwrap().run(finding), None);
    }
    cures.iter().map(|cure| cure.changes.iter().map(|(safeguard, _)| *safeguard).collect()).collect()
}

#[test]
fn one_setting_is_offered_where_one_will_do() {
    assert_eq!(
        offered(json!({"ann": {"ack": "auto"}}), &[FaultKind::ConsumerCrash], Finding::Loss),
        [[AckAfterWork]]
    );
    assert_eq!(offered(json!({}), &[FaultKind::ConsumerCrash], Finding::Duplicate), [[Idempotent]]);
    assert_eq!(offered(json!({"shop": {"routing_key": "stray"}}), &[], Finding::Loss), [[Mandatory]]);
    assert_eq!(
        offered(json!({"ann": {"fail_percent": 100}}), &[], Finding::Livelock),
        [[RejectFailures], [QuorumQueue]]
    );
}

#[test]
fn a_combination_holds_nothing_that_could_be_spared() {
    assert_eq!(offered(json!({}), &[FaultKind::PublisherDisconnect], Finding::Loss), [[Retry, Confirms]]);
    assert_eq!(offered(json!({}), &[FaultKind::PublisherCrash], Finding::Loss), [[Outbox, Confirms]]);
}

#[test]
fn dead_letters_that_go_nowhere_get_a_queue() {
    let changes = json!({"emails": {"arguments": {"x-dead-letter-exchange": "nowhere"}}, "ann": {"on_failure": "reject"}});
    assert_eq!(offered(changes, &[FaultKind::WorkFails], Finding::Loss), [[DeadLetterQueue]]);
}
