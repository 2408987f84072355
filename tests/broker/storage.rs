//! The gap between taking a message and storing it.

use serde_json::{Value, json};
use warren::broker::*;

use crate::lab::Lab;

const NOTHING: [&str; 0] = [];

fn deferred(arguments: Value) -> Lab {
    Lab::with_queue(Storage::Deferred, arguments)
}

fn quorum() -> Value {
    json!({"x-queue-type": "quorum"})
}

#[test]
fn a_classic_queue_delivers_before_it_stores_and_confirms_after() {
    let mut lab = deferred(json!({}));
    lab.consume("ann", 0);
    assert_eq!(lab.publish(), ["ann gets m1"]);
    assert_eq!(lab.store("q"), ["pub ack 1"]);
}

#[test]
fn an_ack_before_the_store_confirms_and_leaves_nothing_to_store() {
    let mut lab = deferred(json!({}));
    lab.consume("ann", 0);
    lab.publish();
    assert_eq!(lab.ack("ann", 1), ["pub ack 1"]);
    assert_eq!(lab.store("q"), NOTHING);
    assert_eq!(lab.last.events, []);
}

#[test]
fn transient_and_unroutable_messages_overtake_a_waiting_confirm() {
    let mut lab = deferred(json!({}));
    assert_eq!(lab.publish(), NOTHING);
    assert_eq!(lab.publish_to("", "q", json!({})), ["pub ack 2"]);
    assert_eq!(lab.publish_to("", "nowhere", json!({"delivery_mode": 2})), ["pub ack 3"]);
    assert_eq!(lab.store("q"), ["pub ack 1"]);
}

#[test]
fn a_nack_does_not_cover_an_earlier_publish_that_still_waits() {
    let mut lab = deferred(json!({"x-max-length": 1, "x-overflow": "reject-publish"}));
    lab.publish();
    assert_eq!(lab.publish(), ["pub nack 2 multiple=false"]);
}

#[test]
fn a_confirm_waits_for_every_queue() {
    let mut lab = deferred(quorum());
    lab.queue("other", json!({}));
    lab.publish_to("", "q", json!({"delivery_mode": 2, "headers": {"CC": ["other"]}}));
    assert_eq!(lab.store("other"), NOTHING);
    assert_eq!(lab.store("q"), ["pub ack 1"]);
}

#[test]
fn a_commit_waits_for_the_store() {
    let mut lab = Lab::new(Storage::Deferred);
    lab.queue("q", quorum());
    lab.send("pub", Method::TxSelect);
    lab.publish();
    assert_eq!(lab.send("pub", Method::TxCommit), NOTHING);
    assert_eq!(lab.store("q"), ["pub tx.commit-ok"]);
}

#[test]
fn a_crash_keeps_only_what_was_stored_and_tells_nobody() {
    let mut lab = deferred(json!({}));
    lab.publish();
    lab.store("q");
    lab.publish();
    lab.publish_to("", "q", json!({}));
    assert_eq!(lab.apply(Operation::Crash), NOTHING);
    assert_eq!(lab.removals(), [(2, Removal::NotYetStored), (3, Removal::NotPersistent)]);
    assert_eq!(lab.consume("ann", 0), ["ann gets m1 again"]);
}

#[test]
fn a_clean_restart_stores_first() {
    let mut lab = deferred(quorum());
    lab.publish();
    assert_eq!(
        lab.apply(Operation::Restart),
        ["pub ack 1", "admin connection.close", "pub connection.close"]
    );
    assert_eq!(lab.consume("ann", 0), ["ann gets m1"]);
}

#[test]
fn a_quorum_queue_without_a_majority_stalls_until_a_replica_returns() {
    let mut lab = deferred(quorum());
    let queue = || Name::from("q");
    lab.publish();
    lab.apply(Operation::ReplicaDown { queue: queue() });
    assert_eq!(lab.store("q"), ["pub ack 1"]);
    lab.apply(Operation::ReplicaDown { queue: queue() });
    lab.publish();
    assert_eq!(lab.consume("ann", 0), NOTHING);
    assert_eq!(lab.store("q"), NOTHING);
    assert_eq!(lab.apply(Operation::ReplicaUp { queue: queue() }), ["ann gets m1"]);
    assert_eq!(lab.store("q"), ["ann gets m2", "pub ack 2"]);
}

#[test]
fn a_crash_loses_an_at_most_once_dead_letter_but_not_an_at_least_once_one() {
    for (strategy, kept) in [("at-most-once", &NOTHING[..]), ("at-least-once", &["m1"])] {
        let mut lab = deferred(json!({"x-queue-type": "quorum", "x-overflow": "reject-publish",
            "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead", "x-dead-letter-strategy": strategy}));
        lab.queue("dead", quorum());
        lab.publish();
        lab.store("q");
        lab.consume("ann", 0);
        lab.reject("ann", 1, false);
        lab.apply(Operation::Crash);
        assert_eq!(lab.ready("dead"), kept, "{strategy}");
    }
}

#[test]
fn a_power_cut_loses_what_a_classic_queue_confirmed_since_the_last_writeback() {
    let mut lab = deferred(json!({}));
    for _ in 0..2 {
        lab.apply(Operation::ClockAdvance { ms: 20_000 });
        lab.publish();
        assert_eq!(lab.store("q").len(), 1, "it is confirmed");
    }
    let after = |operations: &[Operation]| {
        let mut lab = lab.clone();
        operations.iter().for_each(|operation| drop(lab.apply(operation.clone())));
        lab.apply(Operation::PowerCut);
        lab.removals()
    };
    assert_eq!(after(&[]), [(2, Removal::NotSynced)]);
    assert_eq!(after(&[Operation::Crash]), [(2, Removal::NotSynced)]);
    assert_eq!(after(&[Operation::Restart]), []);
    assert_eq!(after(&[Operation::ClockAdvance { ms: 20_000 }]), []);
}

#[test]
fn a_power_cut_loses_nothing_that_a_quorum_queue_confirmed() {
    let mut lab = deferred(quorum());
    lab.publish();
    lab.store("q");
    lab.publish();
    lab.apply(Operation::PowerCut);
    assert_eq!((lab.removals(), lab.ready("q")), (vec![(2, Removal::NotYetStored)], vec!["m1".to_owned()]));
}
