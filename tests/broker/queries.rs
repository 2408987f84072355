//! Reads agree with what the broker does.

use serde_json::json;
use warren::broker::*;

use crate::lab::{Lab, table};

#[test]
fn a_route_lists_matches_misses_and_the_alternate_exchange() {
    let mut lab = Lab::with_queue(Storage::Immediate, json!({}));
    lab.queue("rest", json!({}));
    lab.bind("amq.topic", "q", "order.*");
    lab.bind("amq.topic", "q", "#.eu");
    lab.bind("amq.fanout", "rest", "");
    lab.policy("ae", "topic", 0, json!({"alternate-exchange": "amq.fanout"}));
    let explain = |key: &str, misses| {
        let message = Message { exchange: "amq.topic".into(), routing_key: key.into(), ..Default::default() };
        let route = lab.broker.query_route(&message, misses);
        let hop = |hop: &Hop| match &hop.via {
            Via::Binding { routing_key, .. } => format!("[{routing_key}] {}", hop.matched),
            _ => format!("{} {}", hop.destination, hop.matched),
        };
        format!(
            "{} => {}",
            route.hops.iter().map(hop).collect::<Vec<_>>().join(", "),
            route.queues.join(", ")
        )
    };
    assert_eq!(explain("order.eu", true), "[order.*] true, [#.eu] true => q");
    assert_eq!(explain("order.us", false), "[order.*] true => q");
    assert_eq!(explain("user", true), "[order.*] false, [#.eu] false, amq.fanout true, [] true => rest");
}

#[test]
fn ready_messages_are_listed_in_the_order_a_quorum_queue_delivers_them() {
    let mut lab = Lab::with_queue(Storage::Immediate, json!({"x-queue-type": "quorum"}));
    for priority in [0, 0, 9, 9, 9, 9, 0, 9] {
        lab.publish_to("", "q", json!({"priority": priority}));
    }
    let listed: Vec<_> = lab.ready("q").iter().map(|body| format!("ann gets {body}")).collect();
    assert_eq!(lab.consume("ann", 0), listed);
}

#[test]
fn settings_say_whether_argument_policy_or_operator_won() {
    let mut lab = Lab::with_queue(Storage::Immediate, json!({"x-max-length": 5, "x-message-ttl": 900}));
    lab.policy("low", "", 0, json!({"expires": 1}));
    lab.policy("high", "q", 1, json!({"max-length": 9, "message-ttl": 500, "max-length-bytes": 70}));
    lab.apply(Operation::OperatorPolicySet {
        name: "cap".into(),
        pattern: "".into(),
        apply_to: "queues".into(),
        priority: 0,
        definition: table(json!({"max-length-bytes": 50, "message-ttl": 600})),
    });
    let setting = |argument: Argument, value: i64, policy: Option<&str>| Setting {
        argument,
        value: value.into(),
        policy: policy.map(Name::from),
    };
    assert_eq!(
        lab.broker.query_settings("q").unwrap().written,
        [
            setting(Argument::MaxLength, 5, None),
            setting(Argument::MaxLengthBytes, 50, Some("cap")),
            setting(Argument::MessageTtl, 500, Some("high"))
        ]
    );
    assert_eq!(lab.broker.query_queue_policies("q"), [Name::from("high"), "low".into()]);
}

#[test]
fn a_timer_can_be_fired_early_without_moving_the_clock() {
    let mut lab = Lab::with_queue(Storage::Immediate, json!({"x-message-ttl": 500}));
    lab.consume("ann", 1);
    lab.publish();
    lab.publish();
    let (ttl, timeout) =
        (Timer::MessageTtl { queue: "q".into() }, Timer::ConsumerTimeout { conn: "ann".into(), ch: 1 });
    assert_eq!(
        lab.broker.query_timers(),
        [(ttl.clone(), Millis(500)), (timeout.clone(), Millis(31 * 60_000))]
    );
    lab.apply(Operation::Fire(ttl));
    assert_eq!(
        lab.removals(),
        [(2, Removal::Died { reason: DeathReason::Expired, dead_letter: DeadLetter::NotConfigured })]
    );
    assert_eq!(lab.apply(Operation::Fire(timeout)), ["ann channel.close"]);
    assert_eq!((lab.ready("q"), lab.broker.query_now()), (vec!["m1".to_owned()], Millis(0)));
}

#[test]
fn a_fingerprint_ignores_time_tags_and_which_twin_holds_the_message() {
    let mut lab = Lab::with_queue(Storage::Immediate, json!({}));
    lab.consume("w1", 1);
    lab.consume("w2", 1);
    lab.publish();
    let before = lab.fingerprint();
    lab.apply(Operation::ClockAdvance { ms: 5000 });
    assert_eq!(lab.reject("w1", 1, true), ["w2 gets m1 again"]);
    assert_eq!(lab.fingerprint(), before);
    lab.ack("w2", 1);
    assert_ne!(lab.fingerprint(), before);
}

#[test]
fn a_fingerprint_sees_stores_and_counted_returns() {
    let mut lab = Lab::with_queue(Storage::Deferred, json!({"x-queue-type": "quorum"}));
    lab.consume("w1", 1);
    let mut seen = std::collections::BTreeSet::from([lab.fingerprint()]);
    lab.publish();
    assert!(seen.insert(lab.fingerprint()));
    lab.store("q");
    for tag in 1..4 {
        assert!(seen.insert(lab.fingerprint()));
        lab.reject("w1", tag, true);
    }
}

#[test]
fn effective_settings_fill_in_defaults_and_leave_out_what_rabbitmq_ignores() {
    let of = |arguments| EffectiveSettings::of_arguments(&table(arguments), warren::broker::Version::V4_2);
    assert_eq!(of(json!({})).delivery_limit, None);
    let quorum = of(json!({"x-queue-type": "quorum", "x-overflow": "reject-publish-dlx",
        "x-dead-letter-exchange": "", "x-dead-letter-strategy": "at-least-once"}));
    assert_eq!(
        (quorum.delivery_limit, quorum.overflow, quorum.dead_letter_strategy),
        (Some(20), Overflow::DropHead, DeadLetterStrategy::AtMostOnce)
    );
    assert_eq!(quorum.setting(Argument::Overflow).unwrap().value, Overflow::RejectPublishDlx.into());
}
