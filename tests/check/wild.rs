//! Random designs that lean on time: TTLs, timeouts, outages, limits and loops, in one flow or several.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use warren::broker::Table;
use warren::scenario::{Binding, Consumer, Exchange, OnFailure, Scenario};

use crate::designs::{merged, mix, one_of};

fn publisher() -> impl Strategy<Value = Value> {
    let safe = json!({"confirms": "each", "retry": true, "outbox": true, "mandatory": true});
    mix(json!([
        [{"exchange": "x", "count": 2}, {"exchange": "x", "count": 2}, {"exchange": "x", "count": 1}],
        [{"routing_key": "a"}, {"routing_key": "a"}, {"routing_key": "a"}, {"routing_key": "b"}, {"routing_key": "both"},
         {"routing_key": "{{a|b}}"}, {"routing_key": "{{a|a.too|stray}}"}],
        [{"body": "job {{n}}"}, {"body": "job {{n}}"}, {"body": "{{a|a much longer body...}}"}],
        [safe, safe, safe, merged(safe.clone(), Some(json!({"confirms": "async", "max_attempts": 3}))), {"confirms": "each"}, {}],
        [{"properties": {"delivery_mode": 2}}, {"properties": {"delivery_mode": 2}}, {"properties": {"delivery_mode": 2}},
         {"properties": {"delivery_mode": 2}}, {"properties": {"delivery_mode": 2, "expiration": "40"}},
         {"properties": {"delivery_mode": 2, "message_id": "{{same|other}}"}}, {}],
        [{"every_ms": 0}, {"every_ms": 7}, {"every_ms": 90}],
    ]))
}

fn queue() -> impl Strategy<Value = Value> {
    let to = |queue| json!({"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue});
    let arguments = mix(json!([
        [{}, {}, {"x-queue-type": "quorum"}, {"x-queue-type": "quorum", "x-delivery-limit": 3},
         {"x-queue-type": "quorum", "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish"}],
        [{}, {}, {}, {}, {}, {"x-message-ttl": 50}, {"x-message-ttl": 5000}, {"x-max-length": 1}, {"x-max-length-bytes": 10},
         {"x-max-length": 1, "x-overflow": "reject-publish"}, {"x-expires": 300}, {"x-consumer-timeout": 60000},
         {"x-single-active-consumer": true}],
        [{}, {}, to("wait"), to("wait"), to("parked"), to("b"), {"x-dead-letter-exchange": "nowhere"}],
    ]));
    let lifetime = one_of(json!([{}, {}, {}, {}, {}, {}, {}, {"durable": false}, {"auto_delete": true}]));
    (arguments, lifetime).prop_map(|(arguments, lifetime)| {
        let is_classic = arguments.get("x-queue-type").is_none();
        merged(json!({"arguments": arguments}), is_classic.then_some(lifetime))
    })
}

fn consumer() -> impl Strategy<Value = Value> {
    let forward = |queue, confirms| json!({"forward": {"routing_key": queue, "confirms": confirms}});
    mix(json!([
        [{"queues": ["a"]}, {"queues": ["a"]}, {"queues": ["a"]}, {"queues": ["b"]}, {"queues": ["a", "b"]}],
        [{"ack": "after-work"}, {"ack": "after-work"}, {"ack": "after-work"}, {"ack": "after-work"}, {"ack": "after-work"},
         {"ack": "after-work"}, {"ack": "auto"}, {"ack": "before-work"}, {"ack": "never"}],
        [{"prefetch": 0}, {"prefetch": 1}, {"prefetch": 2}],
        [{"work_ms": 0}, {"work_ms": 30}, {"work_ms": 100}, {"work_ms": 5, "work_max_ms": 80}, {"work_ms": 20, "work_per_dot_ms": 700_000},
         {"work_ms": 30}, {"work_ms": 100}, {"work_ms": 1_200_000}],
        [{}, {}, {}, {}, {"fail_percent": 60}, {"fail_first_attempts": 1}, {"fail_matching": "job 2"},
         {"fail_during": {"until_ms": 4000}}],
        [{}, {}, {}, {"on_failure": "reject"}, {"on_failure": "reject"}, {"on_failure": "crash"}, {"on_failure": "forget"}],
        [{"idempotent": true}, {"idempotent": true}, {}],
        [{}, {}, {}, {}, {}, {}, {}, forward("parked", true), forward("b", true), forward("b", false)],
        [{"restart_after_ms": 200}],
    ]))
}

/// One or two publishers, two queues that may lead to a delay queue or a parking queue, and their consumers.
pub fn wild_design() -> impl Strategy<Value = Scenario> {
    let publishers =
        prop_oneof![3 => prop::collection::vec(publisher(), 1), 1 => prop::collection::vec(publisher(), 2)];
    let consumers = prop_oneof![
        4 => prop::collection::vec(consumer(), 1..=2),
        1 => (consumer(), 2..=4usize).prop_map(|(twin, count)| vec![twin; count]),
    ];
    (publishers, queue(), queue(), consumers, any::<bool>(), 0..1000u64).prop_map(
        |(publishers, a, b, mut consumers, reads_the_rest, seed)| {
            let unread = ["b", "parked"].into_iter().filter(|queue| {
                reads_the_rest && !consumers.iter().any(|it| it["queues"].as_array().unwrap().contains(&json!(queue)))
            });
            let steady = |queue| json!({"queues": [queue], "ack": "after-work", "idempotent": true, "restart_after_ms": 200});
            consumers.extend(unread.map(steady).collect::<Vec<_>>());
board(publishers, [a, b], consumers, seed)
        },
    )
}

/// A wild design in which most consumers retry, by routes that wait, park, refuse or lead nowhere.
pub fn retry_design() -> impl Strategy<Value = Scenario> {
    let to = |queue| json!({"routing_key": queue});
    let routes = one_of(json!([
        [to("wait")], [to("wait")], [to("wait"), to("parked")], [to("wait"), to("parked")], [to("wait"), to("wait")],
        [to("wait"), to("wait"), to("parked")], [to("wait"), to("wait"), to("wait")],
        [to("a")], [to("b")], [to("nowhere")], [{"exchange": "x", "routing_key": "both"}], [],
    ]));
    let retrying = prop::collection::vec((routes, select(vec![0, 0, 0, 1, 2])), 2);
    (wild_design(), retrying).prop_map(|(mut design, retrying)| {
        let first = design.consumers[0].clone();
        for (index, consumer) in design.consumers.iter_mut().enumerate() {
            let is_twin = *consumer == Consumer { name: consumer.name.clone(), ..first.clone() };
            let Some((routes, failures)) = retrying.get(if is_twin { 0 } else { index }) else { continue };
            consumer.on_failure = OnFailure::Retry;
            consumer.retry_routes = serde_json::from_value(routes.clone()).unwrap();
            consumer.fail_first_attempts = consumer.fail_first_attempts.max(*failures);
        }
        design
    })
}

fn board(publishers: Vec<Value>, [a, b]: [Value; 2], consumers: Vec<Value>, seed: u64) -> Scenario {
    let named = |prefix: &str, all: Vec<Value>| -> Vec<_> {
        (1..).zip(all).map(|(n, it)| merged(json!({"name": format!("{prefix}{n}")}), Some(it))).collect()
    };
    let bindings = [("a", "a.#"), ("b", "b"), ("a", "both"), ("b", "both")]
        .map(|(queue, key)| json!({"source": "x", "destination": queue, "routing_key": key}));
    let wait = json!({"x-message-ttl": 200, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "a"});
    let scenario = json!({
        "warren": 1,
        "seed": seed,
        "exchanges": [{"name": "x", "type": "topic"}],
        "queues": [
            merged(json!({"name": "a"}), Some(a)), merged(json!({"name": "b"}), Some(b)),
            {"name": "wait", "arguments": wait}, {"name": "parked"},
        ],
        "bindings": bindings,
        "publishers": named("p", publishers),
        "consumers": named("c", consumers),
    });
    Scenario::read(&scenario.to_string()).unwrap()
}

fn reader() -> impl Strategy<Value = Value> {
    let forward = |queue, confirms| json!({"forward": {"routing_key": queue, "confirms": confirms}});
    mix(json!([
        [{"queues": ["a"]}, {"queues": ["a"]}, {"queues": ["a"]}, {"queues": ["a"]}, {"queues": ["a", "b"]}],
        [{"ack": "after-work"}, {"ack": "after-work"}, {"ack": "after-work"}, {"ack": "before-work"}, {"ack": "never"}],
        [{"prefetch": 1}, {"prefetch": 1}, {"prefetch": 1}, {"prefetch": 2}, {"prefetch": 2}, {"prefetch": 2}, {"prefetch": 0}],
        [{"stream_offset": "first"}, {"stream_offset": "first"}, {"stream_offset": "first"}, {}, {"stream_offset": "last"},
         {"stream_offset": 1}],
        [{"keep_offset": "after-work"}, {"keep_offset": "after-work"}, {"keep_offset": "before-work"}, {}],
        [{"work_ms": 0}, {"work_ms": 30}, {"work_ms": 100}],
        [{}, {}, {}, {}, {}, {"fail_percent": 60}, {"fail_first_attempts": 1}, {"fail_matching": "job 2"}],
        [{}, {"on_failure": "reject"}, {"on_failure": "crash"}, {"on_failure": "crash"}, {"on_failure": "forget"}],
        [{"idempotent": true}, {"idempotent": true}, {}],
        [{}, {}, {}, {}, {}, {}, forward("parked", true), forward("parked", false)],
        [{"restart_after_ms": 200}],
    ]))
}

/// A stream with one or two readers. Beside it is a queue that may dead-letter into it.
pub fn stream_design() -> impl Strategy<Value = Scenario> {
    let retention = one_of(json!([
        {}, {}, {}, {"x-max-length-bytes": 1, "x-stream-max-segment-size-bytes": 1},
        {"x-max-age": "1s", "x-stream-max-segment-size-bytes": 1},
    ]));
    let beside = one_of(
        json!([{}, {"x-message-ttl": 50, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "a"}]),
    );
    (publisher(), retention, beside, prop::collection::vec(reader(), 1..=2), 0..1000u64).prop_map(
        |(publisher, retention, beside, mut consumers, seed)| {
            let stream = json!({"arguments": merged(json!({"x-queue-type": "stream"}), Some(retention))});
            consumers.push(json!({"queues": ["parked"], "ack": "after-work", "idempotent": true, "restart_after_ms": 200}));
            board(vec![publisher], [stream, json!({"arguments": beside})], consumers, seed)
        },
    )
}

/// A wild design whose exchange is a hash or a delayed one, or leads to one.
pub fn plugin_design() -> impl Strategy<Value = Scenario> {
    let hash = |arguments: Value| json!({"type": "x-consistent-hash", "arguments": arguments});
    let delayed = |arguments: Value| json!({"type": "x-delayed-message", "arguments": arguments});
    let exchange = one_of(json!([
        hash(json!({})),
        hash(json!({})),
        hash(json!({"hash-property": "message_id"})),
        hash(json!({"hash-property": "correlation_id"})),
        hash(json!({"hash-header": "x-delay"})),
        delayed(json!({"x-delayed-type": "fanout"})),
        delayed(json!({"x-delayed-type": "direct"})),
        delayed(json!({"x-delayed-type": "direct", "alternate-exchange": "spare"})),
        delayed(json!({"x-delayed-type": "x-consistent-hash"})),
    ]));
    let choices =
        (any::<bool>(), 0..3u8, select(vec![0, 30, 300]), select(vec!["c-{{n}}", "{{c-1|c-2|c-3}}"]));
    (wild_design(), exchange, choices).prop_map(
        |(mut design, exchange, (is_mandatory, place, delay_ms, id))| {
            let exchange: Exchange =
                serde_json::from_value(merged(exchange, Some(json!({"name": "plugin"})))).unwrap();
            let keys = if exchange.hashed().is_some() { ["1", "2"] } else { ["a", "b"] };
            let more = json!([
                {"source": "plugin", "destination": "a", "routing_key": keys[0]},
                {"source": "plugin", "destination": "b", "routing_key": keys[1]},
                {"source": "spare", "destination": "parked"},
                {"source": "x", "destination": "plugin", "destination_type": "exchange", "routing_key": "#"},
            ]);
            let more: Vec<Binding> = serde_json::from_value(more).unwrap();
            design.bindings.extend(more.into_iter().take(if place == 1 { 4 } else { 3 }));
            design.exchanges.extend([
                exchange,
                Exchange { name: "spare".into(), kind: "fanout".into(), ..Exchange::default() },
            ]);
            for publisher in &mut design.publishers {
                publisher.exchange = if place == 0 { "plugin" } else { "x" }.into();
                (publisher.mandatory, publisher.max_attempts) = (publisher.mandatory && is_mandatory, 2);
                publisher.properties.correlation_id = Some(id.into());
                publisher.properties.headers =
                    Some(Table::from([("x-delay".into(), delay_ms.into())]).into());
            }
            if place == 2 {
                let arguments = &mut design.queues[0].arguments;
                arguments.insert("x-dead-letter-exchange".into(), "plugin".into());
                arguments.remove("x-dead-letter-routing-key");
            }
            design.validate().unwrap();
            design
        },
    )
}

/// Makes fleets of most consumers, often larger than a search needs, and sets priorities on all that can have one.
pub fn as_fleets(designs: impl Strategy<Value = Scenario>) -> impl Strategy<Value = Scenario> {
    let cards = prop::collection::vec((select(vec![1, 2, 3, 7]), select(vec![0, 0, 0, 5])), 2);
    let messages = prop::collection::vec(select(vec![None, Some(1), Some(9)]), 2);
    (designs, cards, messages, prop::bool::weighted(0.3)).prop_map(|(mut design, cards, messages, ranks)| {
        let streams: Vec<_> = design.consumers.iter().map(|it| design.reads_a_stream(it)).collect();
        for ((card, (instances, priority)), reads_a_stream) in
            design.consumers.iter_mut().zip(cards).zip(streams)
        {
            (card.instances, card.priority) = (instances, if reads_a_stream { 0 } else { priority });
        }
        design.consumers[0].instances = design.consumers[0].instances.max(2);
        for (publisher, priority) in design.publishers.iter_mut().zip(messages) {
            publisher.properties.priority = priority;
        }
        for queue in design.queues.iter_mut().filter(|it| ranks && it.kind() == "classic") {
            queue.arguments.insert("x-max-priority".into(), 10.into());
        }
        design.validate().unwrap();
        design
    })
}
