//! The rules of 4.3 that were read from RabbitMQ's source, as no recording shows them, and changing the version.

use serde_json::{Value, json};
use warren::broker::*;

use crate::lab::{Lab, table};

const NOTHING: [&str; 0] = [];

fn merged(base: Value, more: Value) -> Value {
    json!(table(base).into_iter().chain(table(more)).collect::<Table>())
}

/// With the quorum queue `q`.
fn on(version: Version, arguments: Value) -> Lab {
    let mut lab = Lab::new(Storage::Immediate);
    lab.apply(Operation::VersionSet(version));
    lab.queue("q", merged(json!({"x-queue-type": "quorum"}), arguments));
    lab
}

fn retrying(more: Value) -> Lab {
    on(Version::V4_3, merged(json!({"x-delayed-retry-type": "all", "x-delayed-retry-min": 1000}), more))
}

fn wait(lab: &mut Lab, ms: u64) -> Vec<String> {
    lab.apply(Operation::ClockAdvance { ms })
}

fn get(lab: &mut Lab) -> Vec<String> {
    lab.send("ann", Method::BasicGet { queue: "q".into(), no_ack: false })
}

fn closing_text(lab: &Lab) -> &str {
    match &lab.last.frames[0].reply {
        Reply::ChannelClose(close) | Reply::ConnectionClose(close) => &close.reply_text,
        other => panic!("{other:?}"),
    }
}

#[test]
fn an_overdue_get_closes_its_channel_as_there_is_no_consumer_to_cancel() {
    let mut lab = on(Version::V4_3, json!({"x-consumer-timeout": 1000}));
    lab.publish();
    get(&mut lab);
    assert_eq!(wait(&mut lab, 1000), ["ann channel.close"]);
    assert!(closing_text(&lab).contains("Timeout value used: -1 ms"));
    assert_eq!(lab.ready("q"), ["m1"]);
}

#[test]
fn a_late_ack_removes_nothing_and_lets_the_queue_deliver_again() {
    let mut lab = on(Version::V4_3, json!({"x-consumer-timeout": 1000}));
    lab.publish();
    lab.consume("ann", 1);
    assert_eq!(wait(&mut lab, 1000), ["ann basic.cancel"]);
    assert_eq!(lab.ack("ann", 1), ["ann gets m1 again"]);
    assert_eq!(lab.removals(), []);
}

#[test]
fn a_consumer_s_own_timeout_comes_before_its_queue_s() {
    let mut lab = on(Version::V4_3, json!({"x-consumer-timeout": 1000}));
    lab.publish();
    let arguments = table(json!({"x-consumer-timeout": 300}));
    lab.send("ann", Method::BasicConsume(Consume { queue: "q".into(), arguments, ..Default::default() }));
    assert_eq!(wait(&mut lab, 299), NOTHING);
    assert_eq!(wait(&mut lab, 1), ["ann basic.cancel"]);
}

#[test]
fn a_delayed_message_counts_towards_the_length_and_is_purged() {
    let mut lab = retrying(json!({"x-max-length": 2}));
    lab.publish();
    get(&mut lab);
    lab.reject("ann", 1, true);
    lab.publish();
    lab.publish();
    assert_eq!(lab.ready("q"), ["m3"]);
    lab.send("ann", Method::QueuePurge { queue: "q".into() });
    wait(&mut lab, 5000);
    assert_eq!(lab.broker.query_queue("q").map(|it| (it.ready, it.delayed)), Some((0, 0)));
}

#[test]
fn a_policy_gives_delayed_retry_on_4_3_alone() {
    for (version, at_once, later) in
        [(Version::V4_2, &["ann gets m1 again"][..], &[][..]), (Version::V4_3, &[], &["ann gets m1 again"])]
    {
        let mut lab = on(version, json!({}));
        lab.policy("retry", "q", 0, json!({"delayed-retry-type": "all", "delayed-retry-min": 500}));
        lab.publish();
        lab.consume("ann", 1);
        assert_eq!(lab.reject("ann", 1, true), at_once);
        assert_eq!(wait(&mut lab, 500), later);
    }
}

#[test]
fn each_priority_expires_from_its_own_head() {
    let mut lab = on(Version::V4_3, json!({}));
    lab.publish_to("", "q", json!({"priority": 9}));
    lab.publish_to("", "q", json!({"priority": 1, "expiration": "100"}));
    wait(&mut lab, 2000);
    assert_eq!(lab.ready("q"), ["m1"]);
}

#[test]
fn the_master_locator_is_refused() {
    let mut lab = on(Version::V4_3, json!({}));
    let arguments = table(json!({"x-queue-master-locator": "client-local"}));
    let declare = QueueDeclare { queue: "old".into(), durable: true, arguments, ..Default::default() };
    assert_eq!(lab.send("ann", Method::QueueDeclare(declare)), ["ann connection.close"]);
    assert!(closing_text(&lab).contains("`queue_master_locator` is deprecated"));
}

#[test]
fn a_change_of_version_keeps_what_is_ready_held_and_delayed() {
    let mut lab = retrying(json!({}));
    for priority in [4, 9, 20, 0] {
        lab.publish_to("", "q", json!({"priority": priority}));
    }
    assert_eq!([get(&mut lab), get(&mut lab)].concat(), ["ann gets m3", "ann gets m2"]);
    lab.reject("ann", 1, true);
    lab.apply(Operation::VersionSet(Version::V4_2));
    wait(&mut lab, 1000);
    assert_eq!(lab.ready("q"), ["m3", "m1", "m4"]);
    lab.ack("ann", 2);
    assert_eq!(lab.removals(), [(2, Removal::Acked)]);
}
