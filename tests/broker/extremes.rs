//! Input that would hang a careless broker, or overflow its stack. These pass by finishing.

use serde_json::json;
use warren::broker::*;

use crate::lab::Lab;

#[test]
fn a_topic_pattern_of_nothing_but_wildcards_does_not_backtrack() {
    let mut lab = Lab::with_queue(Storage::Immediate, json!({}));
    lab.bind("amq.topic", "q", &format!("{}z", "#.a.".repeat(60)));
    lab.publish_to("amq.topic", &format!("{}b", "a.".repeat(127)), json!({}));
    lab.publish_to("amq.topic", &format!("{}z", "a.".repeat(127)), json!({}));
    assert_eq!(lab.ready("q"), ["m2"]);
}

#[test]
fn a_policy_pattern_with_nested_repeats_does_not_backtrack() {
    let mut lab = Lab::new(Storage::Immediate);
    let name = format!("{}!", "a".repeat(254));
    lab.queue(&name, json!({}));
    lab.policy("misses", "^(((a+)+)*(?=(a|aa)*))+$", 0, json!({"max-length": 1}));
    lab.policy("matches", "^(a|a?)+(?<=^(a*)*)!$", 0, json!({"max-length": 1}));
    assert_eq!(lab.broker.query_queue_policies(&name), [Name::from("matches")]);
}

#[test]
fn a_bad_policy_pattern_is_refused_with_cause_and_place() {
    for (pattern, cause) in [
        ("^(ab", "missing ) at character 4"),
        ("é)", "unmatched ) at character 1"),
        ("*.log", "nothing to repeat at character 1"),
        ("[z-a]", "bad range at character 4"),
        (r"(a)\1", "this escape is not supported at character 5"),
        ("(a{999}){999}", "the pattern is too large at character 13"),
        (&"(".repeat(100_000), "groups are nested too deeply at character 51"),
    ] {
        assert_eq!(check_pattern(pattern).unwrap_err(), cause);
    }
}

#[test]
fn queues_that_all_dead_letter_to_each_other_come_to_rest() {
    let mut lab = Lab::new(Storage::Immediate);
    for name in (0..16).map(|n| format!("q{n}")) {
        lab.queue(&name, json!({"x-max-length": 0, "x-dead-letter-exchange": "amq.fanout"}));
        lab.bind("amq.fanout", &name, "");
    }
    lab.publish_to("", "q0", json!({}));
    let cycle = Removal::Died { reason: DeathReason::Maxlen, dead_letter: DeadLetter::Cycle };
    assert_eq!(lab.removals().last(), Some(&(1, cycle)));
}

#[test]
fn a_long_chain_of_auto_delete_exchanges_routes_and_unravels() {
    let mut lab = Lab::with_queue(Storage::Immediate, json!({}));
    for n in 0..10_000 {
        let exchange = Name::from(format!("x{n}"));
        let declare = ExchangeDeclare {
            exchange: exchange.clone(),
            kind: "fanout".into(),
            auto_delete: true,
            ..Default::default()
        };
        lab.send("admin", Method::ExchangeDeclare(declare));
        if n > 0 {
            let bind =
                Bind { source: exchange, destination: format!("x{}", n - 1).into(), ..Default::default() };
            lab.send("admin", Method::ExchangeBind(bind));
        }
    }
    lab.bind("x0", "q", "");
    lab.publish_to("x9999", "", json!({}));
    assert_eq!(lab.ready("q"), ["m1"]);
    lab.send("admin", Method::QueueDelete { queue: "q".into(), if_unused: false, if_empty: false });
    assert!(!lab.broker.query_has_exchange("x9999"));
}

#[test]
fn a_large_backlog_goes_back_in_order() {
    let mut lab = Lab::with_queue(Storage::Immediate, json!({}));
    lab.consume("ann", 0);
    lab.consume("bob", 0);
    let bodies: Vec<_> = (1..=20_000).map(|n| format!("m{n}")).collect();
    bodies.iter().for_each(|_| drop(lab.publish()));
    lab.apply(Operation::ConnectionDrop { conn: "ann".into() });
    lab.apply(Operation::ConnectionDrop { conn: "bob".into() });
    assert!(lab.ready("q") == bodies);
}

#[test]
fn the_clock_can_run_to_its_end_while_a_dead_letter_is_retried() {
    let mut lab = Lab::with_queue(
        Storage::Immediate,
        json!({"x-queue-type": "quorum", "x-overflow": "reject-publish", "x-message-ttl": 0,
            "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead", "x-dead-letter-strategy": "at-least-once"}),
    );
    lab.publish();
    lab.apply(Operation::ClockAdvance { ms: 1 << 60 });
    assert_eq!(lab.broker.query_queue("q").unwrap().dead_letters_held, 1);
    lab.queue("dead", json!({}));
    lab.apply(Operation::ClockAdvance { ms: u64::MAX });
    assert_eq!(lab.ready("dead"), ["m1"]);
}

#[test]
fn many_bindings_and_subscriptions_come_and_go_one_by_one() {
    const MANY: i64 = 20_000;
    let mut lab = Lab::with_queue(Storage::Immediate, json!({}));
    let bind = |n: i64| Bind {
        source: "amq.headers".into(),
        destination: "q".into(),
        arguments: [("tenant".into(), n.into())].into(),
        ..Default::default()
    };
    (0..MANY).for_each(|n| drop(lab.send("admin", Method::QueueBind(bind(n)))));
    (0..MANY).step_by(2).for_each(|n| drop(lab.send("admin", Method::QueueUnbind(bind(n)))));
    for tenant in [0, 1, MANY - 2, MANY - 1] {
        lab.publish_to("amq.headers", "", json!({"headers": {"tenant": tenant}}));
    }
    assert_eq!(lab.ready("q"), ["m2", "m4"]);

    let names: Vec<Name> = (0..MANY).map(|n| format!("q{n}").into()).collect();
    for name in &names {
        lab.queue(name, json!({}));
        lab.send("ann", Method::BasicConsume(Consume { queue: name.clone(), ..Default::default() }));
    }
    for queue in names {
        let frames = lab.send("admin", Method::QueueDelete { queue, if_unused: false, if_empty: false });
        assert_eq!(frames, ["admin queue.delete-ok", "ann basic.cancel"]);
    }
}
