use serde_json::{Value, json};
use warren::sim::{Health, MarkKind};

use crate::lab::Lab;

fn struck(kind: &str, at_ms: u64, target: &str, mut changes: Value) -> Lab {
    changes["faults"] = json!([{"at_ms": at_ms, "kind": kind, "target": target}]);
    Lab::new(changes)
}

#[test]
fn a_hung_consumer_keeps_its_message_until_the_consumer_timeout() {
    let mut lab = struck("consumer-hang", 50, "ann", json!({"shop": {"count": 1}, "bob": {}}));
    assert_eq!((lab.run(29 * 60_000).fates(), lab.health("ann")), ("1 waiting".into(), Health::Hung));
    assert_eq!((lab.run(3 * 60_000).fates(), lab.health("ann")), ("1 done".into(), Health::Running));
}

#[test]
fn a_silent_cut_is_noticed_only_after_three_heartbeats() {
    let mut lab = struck("consumer-disconnect", 50, "ann", json!({"shop": {"count": 1}, "bob": {}}));
    assert_eq!((lab.run(180_049).fates(), lab.depth("emails")), ("1 done".into(), (0, 1)));
    assert_eq!((lab.run(1000).fates(), lab.depth("emails")), ("1 done, 1 duplicated".into(), (0, 0)));
}

#[test]
fn a_broker_crash_keeps_only_what_was_stored_and_a_restart_stores_first() {
    let fates = |kind, at_ms| {
        struck(kind, at_ms, "", json!({"shop": {"count": 1}, "consumers": []})).run(5000).fates()
    };
    assert_eq!(fates("broker-crash", 14), "1 lost");
    assert_eq!(fates("broker-crash", 15), "1 waiting");
    assert_eq!(fates("broker-restart", 14), "1 waiting");
}

#[test]
fn a_power_cut_loses_a_confirmed_message_of_a_classic_queue_and_none_of_a_quorum_queue() {
    let outcome = |kind, at_ms, queue_type| {
        let emails = json!({"arguments": {"x-queue-type": queue_type}});
        let shop = json!({"count": 1, "confirms": "each", "retry": true, "outbox": true});
        let mut lab = struck(kind, at_ms, "", json!({"shop": shop, "emails": emails, "consumers": []}));
        assert_eq!(lab.run(60_000).ledger().confirmed, 1);
        lab.fates()
    };
    assert_eq!(outcome("power-cut", 1000, "classic"), "1 lost");
    assert_eq!(outcome("power-cut", 31_000, "classic"), "1 waiting");
    assert_eq!(outcome("power-cut", 1000, "quorum"), "1 waiting");
    assert_eq!(outcome("broker-crash", 1000, "classic"), "1 waiting");
}

#[test]
fn a_confirm_follows_the_store_only_where_there_is_one() {
    let confirmed_at = |delivery_mode, emails| {
        let shop = json!({"count": 1, "confirms": "each", "properties": {"delivery_mode": delivery_mode}});
        Lab::new(json!({"shop": shop, "emails": emails, "consumers": []})).finish().0
    };
    assert_eq!(confirmed_at(2, json!({})), 20);
    assert_eq!(confirmed_at(1, json!({})), 10);
    assert_eq!(confirmed_at(2, json!({"durable": false})), 10);
    assert_eq!(confirmed_at(1, json!({"arguments": {"x-queue-type": "quorum"}})), 20);
}

#[test]
fn a_quorum_queue_confirms_with_two_replicas_stalls_with_one_and_resumes() {
    let mut lab =
        Lab::new(json!({"shop": {"confirms": "async"}, "emails": {"arguments": {"x-queue-type": "quorum"}}}));
    let counts = |lab: &mut Lab| (lab.run(1000).ledger().confirmed, lab.ledger().done);
    assert_eq!(counts(lab.press("replica-down", "emails").press("publish", "shop")), (1, 1));
    assert_eq!(counts(lab.press("replica-down", "emails").press("publish", "shop")), (1, 1));
    assert_eq!(counts(lab.press("replica-up", "emails")), (2, 2));
}

#[test]
fn clients_reconnect_and_redeclare_after_a_restart_but_a_crashed_one_stays_down() {
    let mut lab = Lab::new(json!({"emails": {"durable": false}, "bob": {}}));
    lab.press("crash", "ann").press("broker-restart", "");
    assert_eq!((lab.health("bob"), lab.world().queue("emails", 0)), (Health::Reconnecting, None));
    lab.run(2000).press("publish", "shop").run(200);
    assert_eq!(
        (lab.fates(), lab.health("ann"), lab.health("bob")),
        ("1 done".into(), Health::Crashed, Health::Running)
    );
}

#[test]
fn a_restarted_publisher_goes_on_with_the_next_job() {
    let mut lab = struck(
        "publisher-crash",
        102,
        "shop",
        json!({"shop": {"count": 3, "confirms": "each", "retry": true}}),
    );
    assert_eq!(lab.run(1000).fates(), "1 done, 1 lost");
    assert_eq!(lab.press("restart", "shop").run(1000).fates(), "2 done, 1 lost");
}

#[test]
fn work_fails_once_or_for_a_while() {
    let mut lab = Lab::new(json!({"ann": {"on_failure": "reject", "work_ms": 0}}));
    lab.press("work-fails", "ann").press("publish", "shop").press("publish", "shop");
    assert_eq!(lab.fates(), "1 done, 1 discarded");
    lab.act(json!({"action": "work-fails", "target": "ann", "recover_after_ms": 150}));
    lab.press("publish", "shop").press("publish", "shop").press("publish", "shop");
    assert_eq!(lab.fates(), "2 done, 3 discarded");
}

#[test]
fn chaos_repeats_with_its_seed() {
    let faults = |seed| {
        let mut lab =
            Lab::new(json!({"seed": seed, "shop": {"count": 100}, "chaos": {"every_ms": 500, "count": 10}}));
        lab.run(20_000);
        let marks = lab.timeline().marks().iter().filter(|mark| matches!(mark.kind, MarkKind::Fault(_)));
        marks.copied().collect::<Vec<_>>()
    };
    assert_eq!(faults(1), faults(1));
    assert_ne!(faults(1), faults(2));
    assert!((5..=10).contains(&faults(1).len()));
}
