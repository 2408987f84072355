//! Scenarios for tests: one plain design to vary, and random ones.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use warren::broker::{Table, Version};
use warren::scenario::{FaultKind, OnFailure, Scenario};

/// `WARREN_SEED` and `WARREN_CASES` try other and more cases.
pub fn seeded(cases: u32) -> ProptestConfig {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u32>().unwrap());
    let rng_seed = RngSeed::Fixed(setting("WARREN_SEED").unwrap_or(1).into());
    ProptestConfig {
        cases: setting("WARREN_CASES").unwrap_or(cases),
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn merged(mut base: Value, changes: Option<Value>) -> Value {
    if let Some(Value::Object(changes)) = changes {
        base.as_object_mut().unwrap().extend(changes);
    }
    base
}

/// `shop` → `orders` → `emails` → `ann`. In `changes`, `shop`, `emails` and `ann` change those nodes, `bob`
/// adds a consumer like `ann`, and any other key replaces that field of the scenario.
pub fn design(mut changes: Value) -> Scenario {
    let mut take = |name: &str| changes.as_object_mut().unwrap().remove(name);
    let shop = json!({"name": "shop", "exchange": "orders", "routing_key": "order.placed", "body": "job {{n}}",
        "properties": {"delivery_mode": 2}});
    let ann =
        json!({"name": "ann", "queues": ["emails"], "prefetch": 1, "ack": "after-work", "work_ms": 100});
    let ann = merged(ann, take("ann"));
    let bob = take("bob").map(|bob| merged(merged(ann.clone(), Some(json!({"name": "bob"}))), Some(bob)));
    let base = json!({
        "warren": 1,
        "exchanges": [{"name": "orders", "type": "topic"}],
        "queues": [merged(json!({"name": "emails"}), take("emails"))],
        "bindings": [{"source": "orders", "destination": "emails", "routing_key": "order.#"}],
        "publishers": [merged(shop, take("shop"))],
        "consumers": ([ann].into_iter().chain(bob).collect::<Vec<_>>()),
    });
    Scenario::read(&merged(base, Some(changes)).to_string()).unwrap()
}

/// The same, but `emails` is a stream, and in `changes` it gives that stream's arguments.
pub fn stream_board(mut changes: Value) -> Scenario {
    let arguments = merged(json!({"x-queue-type": "stream"}), changes.get("emails").cloned());
    changes["emails"] = json!({"arguments": arguments});
    design(changes)
}

pub fn one_of(options: Value) -> impl Strategy<Value = Value> {
    select(options.as_array().unwrap().clone())
}

/// An object with one choice from each list of partial objects.
pub fn mix(lists: Value) -> impl Strategy<Value = Value> {
    let parts: Vec<_> = lists.as_array().unwrap().iter().cloned().map(one_of).collect();
    parts.prop_map(|parts| parts.into_iter().fold(json!({}), |all, part| merged(all, Some(part))))
}

fn publisher() -> impl Strategy<Value = Value> {
    mix(json!([
        [{"name": "shop", "exchange": "orders", "body": "job {{n}}"}],
        [{"routing_key": "order.placed"}, {"routing_key": "order.placed"}, {"routing_key": "{{order|stray}}.placed"}],
        [{"confirms": "off"}, {"confirms": "each"}, {"confirms": "batch", "batch_size": 2}, {"confirms": "async", "window": 3}],
        [{}, {"retry": true, "max_attempts": 2}],
        [{}, {"mandatory": true}],
        [{}, {"outbox": true}],
        [{}, {"properties": {"delivery_mode": 2}}, {"properties": {"delivery_mode": 2}}],
        [{"every_ms": 0}, {"every_ms": 7}, {"every_ms": 40, "burst": 3}],
    ]))
}

fn consumer() -> impl Strategy<Value = Value> {
    mix(json!([
        [{"queues": ["emails"]}, {"queues": ["emails"]}, {"queues": ["audit"]}, {"queues": ["emails", "audit"]}],
        [{"ack": "auto"}, {"ack": "before-work"}, {"ack": "after-work"}, {"ack": "after-work"}, {"ack": "after-work"}, {"ack": "never"}],
        [{"prefetch": 0}, {"prefetch": 1}, {"prefetch": 2}],
        [{"work_ms": 0}, {"work_ms": 12}, {"work_ms": 5, "work_max_ms": 50}],
        [{}, {}, {}, {"fail_percent": 30}, {"fail_first_attempts": 1}, {"fail_matching": "job 2"}],
        [{}, {"on_failure": "reject"}, {"on_failure": "crash", "restart_after_ms": 200}, {"on_failure": "forget"}],
        [{}, {"idempotent": true}],
    ]))
}

fn queue() -> impl Strategy<Value = Value> {
    let dead = |mut arguments: Value| {
        arguments["x-dead-letter-exchange"] = "".into();
        arguments["x-dead-letter-routing-key"] = "audit".into();
        json!({"arguments": arguments})
    };
    one_of(json!([
        {}, {}, {"durable": false}, {"auto_delete": true}, {"exclusive": true, "durable": false},
        {"arguments": {"x-queue-type": "quorum", "x-delivery-limit": 2}},
        {"arguments": {"x-queue-type": "quorum", "x-delivery-limit": 2}},
        {"arguments": {"x-max-length": 1, "x-overflow": "reject-publish"}},
        {"arguments": {"x-single-active-consumer": true}},
        dead(json!({"x-max-length": 1})), dead(json!({"x-message-ttl": 20})),
    ]))
}

/// One publisher, two queues and one or two consumers, with settings of every kind.
pub fn random_design(jobs: u64) -> impl Strategy<Value = Scenario> {
    let consumers = prop_oneof![
        prop::collection::vec(consumer(), 1..=2),
        consumer().prop_map(|twin| vec![twin.clone(), twin]),
    ];
    (publisher(), queue(), consumers, any::<bool>(), 0..1000u64).prop_map(
        move |(shop, emails, consumers, audits, seed)| {
            let named = |(settings, name)| merged(settings, Some(json!({"name": name})));
            let bound = ["emails", "audit"]
                .map(|queue| json!({"source": "orders", "destination": queue, "routing_key": "order.#"}));
            design(json!({
                "seed": seed,
                "publishers": [merged(shop, Some(json!({"count": jobs})))],
                "queues": [named((emails, "emails")), {"name": "audit"}],
                "bindings": bound[..1 + usize::from(audits)],
                "consumers": consumers.into_iter().zip(["ann", "bob"]).map(named).collect::<Vec<_>>(),
            }))
        },
    )
}

/// Like [`random_design`], but `emails` is a stream, and its readers start and go on in every way.
pub fn random_stream(jobs: u64) -> impl Strategy<Value = Scenario> {
    let reading = || {
        (
            one_of(json!(["first", "first", "last", "next", 2, "1s"])),
            one_of(json!(["never", "before-work", "after-work"])),
        )
    };
    let retention = one_of(json!([{}, {"x-max-length-bytes": 300}, {"x-max-age": "1s"}]));
    (random_design(jobs), retention, [reading(), reading()]).prop_map(|(design, retention, readings)| {
        let mut design = json!(design);
        let stream = json!({"x-queue-type": "stream", "x-stream-max-segment-size-bytes": 150});
        design["queues"][0] = json!({"name": "emails", "arguments": merged(stream, Some(retention))});
        for (reader, (start, keep)) in design["consumers"].as_array_mut().unwrap().iter_mut().zip(readings) {
            (reader["stream_offset"], reader["keep_offset"]) = (start, keep);
        }
        let mut design = Scenario::read(&design.to_string()).unwrap();
        design.consumers.iter_mut().for_each(|it| it.make_acceptable_to_streams());
        design
    })
}

/// Two queues with a consumer each and no surprises, where a search takes the most short cuts.
pub fn plain_design() -> impl Strategy<Value = Scenario> {
    let worker = || {
        mix(json!([
            [{"ack": "auto"}, {"ack": "before-work"}, {"ack": "after-work"}, {"ack": "after-work"}],
            [{"prefetch": 0}, {"prefetch": 1}],
            [{}, {"on_failure": "reject"}, {"on_failure": "crash"}, {"on_failure": "forget"}],
        ]))
    };
    let queue = one_of(
        json!([{}, {"x-queue-type": "quorum"}, {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "audit"}]),
    );
    (publisher(), queue, worker(), worker(), any::<bool>()).prop_map(
        |(shop, arguments, ann, bob, idempotent)| {
            let taking =
                |worker, queue| merged(worker, Some(json!({"queues": [queue], "idempotent": idempotent})));
            design(json!({
                "shop": merged(shop, Some(json!({"count": 2}))),
                "queues": [{"name": "emails", "arguments": arguments}, {"name": "audit"}],
                "ann": taking(ann, "emails"),
                "bob": taking(bob, "audit"),
            }))
        },
    )
}

/// The designs on RabbitMQ 4.3, less what it refuses and often with what is new in it.
pub fn on_4_3(designs: impl Strategy<Value = Scenario>) -> impl Strategy<Value = Scenario> {
    let retry = |kind, ms| json!({"x-delayed-retry-type": kind, "x-delayed-retry-min": ms, "x-delayed-retry-max": 3 * ms});
    let news = mix(json!([
        [{}, {}, retry("all", 30), retry("all", 2000), retry("failed", 150), retry("returned", 150)],
        [{}, {}, {}, {"x-consumer-timeout": 70}, {"x-consumer-timeout": 3000}],
    ]));
    let news = prop::collection::vec((news, any::<bool>()), 2);
    let clients =
        prop::collection::vec((select(vec![None, None, Some(0), Some(9), Some(20)]), any::<bool>()), 2);
    (designs, news, clients).prop_map(|(design, news, clients)| {
        let mut design = Scenario { rabbitmq: Version::V4_3, ..design };
        for (index, queue) in design.queues.iter_mut().enumerate() {
            queue.durable |= queue.is_transient_shared();
            let is_plain =
                queue.kind() == "classic" && queue.durable && !queue.auto_delete && !queue.exclusive;
            if is_plain && news.get(index).is_some_and(|(_, becomes_quorum)| *becomes_quorum) {
                queue.arguments.insert("x-queue-type".into(), "quorum".into());
            }
            if queue.kind() != "quorum" {
                queue.arguments.remove("x-consumer-timeout");
            } else if let Some((arguments, _)) = news.get(index) {
                queue.arguments.extend(serde_json::from_value::<Table>(arguments.clone()).unwrap());
            }
        }
        for (publisher, (priority, _)) in design.publishers.iter_mut().zip(&clients) {
            publisher.properties.priority = *priority;
        }
        for (consumer, (_, rejects)) in design.consumers.iter_mut().zip(&clients) {
            if *rejects && consumer.on_failure == OnFailure::Requeue {
                consumer.on_failure = OnFailure::RejectRequeue;
            }
        }
        design
    })
}

/// A [`random_design`] on either version.
pub fn design_of_any_version(jobs: u64) -> impl Strategy<Value = Scenario> {
    prop_oneof![random_design(jobs), on_4_3(random_design(jobs))]
}

/// Faults of any kind within the first second, each of which passes.
pub fn random_faults(most: usize) -> impl Strategy<Value = Vec<(u64, FaultKind, bool, u64)>> {
    let at_ms = prop_oneof![0..60u64, 0..1000u64];
    prop::collection::vec((at_ms, select(FaultKind::usual()), any::<bool>(), 1..1500u64), 0..=most)
}

/// Schedules each fault that has a target in the scenario.
pub fn with_faults(mut scenario: Scenario, faults: &[(u64, FaultKind, bool, u64)]) -> Scenario {
    for &(at_ms, kind, last, recover_after_ms) in faults {
        let nodes = scenario.nodes().into_iter().filter(|node| Some(node.kind) == kind.target_kind());
        let quorum = |name: &str| scenario.queue(name).is_none_or(|queue| queue.kind() == "quorum");
        let mut targets = nodes.map(|node| node.name).filter(|name| quorum(name));
        let target = if last { targets.next_back() } else { targets.next() };
        if let Some(target) = target.or_else(|| kind.target_kind().is_none().then(Default::default)) {
            let recover_after_ms = (kind != FaultKind::WorkFails).then_some(recover_after_ms);
            scenario.faults.push(warren::scenario::Fault { at_ms, kind, target, recover_after_ms });
        }
    }
    scenario
}
