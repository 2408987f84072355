//! Generated programs against a real RabbitMQ, in all three languages.

mod endurance;
mod expected;
mod relay;
mod site;

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use warren::broker::DIRECT_REPLY_TO;
use warren::convert::code::Client;
use warren::scenario::{NodeKind, Scenario};

use crate::hostile::{TEXTS, hostile, option};
use crate::{fixture, scenario};
use expected::{Expected, Kill, Tally};
use relay::Relay;
use site::{PATIENCE, Site, broker_port};

/// How long the programs get to print something that the simulation did not foresee.
const AFTERMATH: Duration = Duration::from_millis(500);

fn in_each_language(name: &str, scenario: &Scenario, test: impl Fn(&mut Site)) {
    for client in Client::ALL {
        test(&mut Site::new(name, scenario, client));
    }
}

/// Deliveries, redeliveries, returns, confirms, work and final queue depths are the simulation's.
fn compare(name: &str, scenario: &Scenario, kill: Kill) {
    let expected = Expected::new(scenario, kill);
    in_each_language(name, scenario, |site| {
        for consumer in &scenario.consumers {
            site.start(&NodeKind::Consumer.named(&consumer.name), broker_port());
            assert_eq!(site.next().1.as_deref(), Some("consuming"), "{}", site.transcript);
        }
        for publisher in &scenario.publishers {
            site.start(&NodeKind::Publisher.named(&publisher.name), broker_port());
        }
        let ending = scenario
            .publishers
            .iter()
            .filter(|it| it.properties.reply_to.as_deref() != Some(DIRECT_REPLY_TO));
        follow(site, &expected, kill, ending.count());
    });
    println!("{name}: {:?}, depths {:?}", expected.tally.0, expected.depths);
}

fn follow(site: &mut Site, expected: &Expected, kill: Kill, mut still_to_end: usize) {
    let (mut tally, mut begun) = (Tally::default(), 0);
    while let Some((name, line)) =
        site.hear(if tally == expected.tally && still_to_end == 0 { AFTERMATH } else { PATIENCE })
    {
        let victim = kill.filter(|(victim, _)| *victim == name);
        let Some(line) = line else {
            site.assert_ended_well(&name);
            match site.folder.scenario.consumer(&name).map(|consumer| consumer.restart_after_ms) {
                Some(Some(_)) => site.start(&NodeKind::Consumer.named(&name.into()), broker_port()),
                Some(None) => {}
                None => still_to_end -= 1,
            }
            continue;
        };
        let word = line.split(' ').next().unwrap();
        tally.add(&name, word);
        assert!(tally.0.get(word) <= expected.tally.0.get(word), "{:?}\n{}", expected.tally, site.transcript);
        if victim.is_some() && matches!(word, "received" | "redelivered") {
            begun += 1;
            if victim.is_some_and(|(_, number)| number == begun) {
                let work_ms = site.folder.scenario.consumer(&name).unwrap().work_ms;
                std::thread::sleep(Duration::from_millis(work_ms / 4));
                site.kill(&name);
            }
        }
    }
    assert_eq!((&tally, still_to_end), (&expected.tally, 0), "{:?}\n{}", site.folder.client, site.transcript);
    site.stop_all();
    let queues: Vec<_> = expected.depths.keys().map(|queue| &**queue).collect();
    site.await_probe("depths", &queues, &expected.depths.values().copied().collect());
}

#[test]
#[ignore = "needs ./dev oracle"]
fn a_killed_worker_s_message_goes_to_the_other() {
    compare("safe", &fixture("safe"), Some(("worker-1", 2)));
}

#[test]
#[ignore = "needs ./dev oracle"]
fn what_a_kill_costs_depends_on_the_ack_mode() {
    for ack in ["auto", "before-work", "after-work"] {
        let design = json!({
            "warren": 1,
            "queues": [{"name": "jobs"}],
            "publishers": [{"name": "source", "routing_key": "jobs", "count": 5, "every_ms": 0, "confirms": "batch"}],
            "consumers": [
                {"name": "worker", "queues": ["jobs"], "prefetch": 2, "ack": ack, "work_ms": 500, "restart_after_ms": 100},
            ],
        });
        compare(ack, &scenario(&design), Some(("worker", 2)));
    }
}

#[test]
#[ignore = "needs ./dev oracle"]
fn failures_are_answered_as_simulated() {
    compare("failures", &fixture("failures"), None);
}

#[test]
#[ignore = "needs ./dev oracle"]
fn replies_forwards_and_repeats_go_as_simulated() {
    compare("pipeline", &fixture("pipeline"), None);
}

/// Of each publisher's five jobs two fit its queue, two are nacked and one is unroutable.
#[test]
#[ignore = "needs ./dev oracle"]
fn every_mix_of_safeguards_meets_nacks_and_returns_as_simulated() {
    for confirms in ["off", "each", "batch", "async"] {
        let (mut queues, mut bindings, mut publishers) = (Vec::new(), Vec::new(), Vec::new());
        for mix in 0..8 {
            let name = format!("mix{mix}");
            queues.push(
                json!({"name": name, "arguments": {"x-max-length": 2, "x-overflow": "reject-publish"}}),
            );
            for job in [1, 3, 4, 5] {
                bindings.push(
                    json!({"source": "x", "destination": name, "routing_key": format!("{name}.{job}")}),
                );
            }
            publishers.push(json!({
                "name": name, "exchange": "x", "routing_key": format!("{name}.{{{{n}}}}"), "count": 5,
                "every_ms": if mix % 3 == 0 { 0 } else { 20 }, "confirms": confirms, "batch_size": 3, "window": 3,
                "mandatory": mix & 1 > 0, "retry": mix & 2 > 0, "outbox": mix & 4 > 0, "max_attempts": 3,
            }));
        }
        let design = json!({
            "warren": 1, "exchanges": [{"name": "x"}], "queues": queues, "bindings": bindings, "publishers": publishers,
        });
        compare(confirms, &scenario(&design), None);
    }
}

#[test]
#[ignore = "needs ./dev oracle"]
fn run_sh_restarts_a_consumer_that_crashes() {
    let design = scenario(&json!({
        "warren": 1,
        "queues": [{"name": "jobs"}],
        "publishers": [{"name": "source", "routing_key": "jobs", "count": 2}],
        "consumers": [{
            "name": "worker", "queues": ["jobs"], "prefetch": 1, "ack": "after-work", "work_ms": 20,
            "fail_first_attempts": 1, "on_failure": "crash", "restart_after_ms": 50,
        }],
    }));
    let expected = Expected::new(&design, None);
    in_each_language("supervised", &design, |site| {
        let mut script = Command::new("sh");
        script.arg(site.folder.path.join("run.sh"));
        site.spawn("run.sh", script, broker_port());
        follow(site, &expected, None, 0);
        // Its output ends only when every program that it started has.
        site.finish("run.sh");
    });
}

/// The SHA-256 of `p-1@q` and of `p-2@q`.
const FORWARD_IDS: [&str; 2] = [
    "c34ada87bb38e2b7128e17d2c7489aafc938b1b7b91f29b481cf01a2b3cc7377",
    "5a1cc9837ab526e4b780048c3af825825eccc03060f93308de1f9f24be6a82fd",
];

/// The second job's forward is nacked until the full queue is drained, and each repeat is forwarded with one id.
#[test]
#[ignore = "needs ./dev oracle"]
fn a_confirmed_forward_is_acked_only_once_the_broker_has_it() {
    for (ack, idempotent) in [("after-work", false), ("after-work", true), ("auto", false)] {
        let design = scenario(&json!({
            "warren": 1,
            "queues": [{"name": "q"}, {"name": "next", "arguments": {"x-max-length": 1, "x-overflow": "reject-publish"}}],
            "publishers": [{"name": "p", "routing_key": "q", "count": 2, "confirms": "each"}],
            "consumers": [{"name": "c", "queues": ["q"], "prefetch": 1, "ack": ack, "work_ms": 20,
                "idempotent": idempotent, "forward": {"routing_key": "next", "confirms": true}}],
        }));
        in_each_language("forward", &design, |site| {
            site.start(&NodeKind::Publisher.named(&"p".into()), broker_port());
            site.finish("p");
            site.start(&NodeKind::Consumer.named(&"c".into()), broker_port());
            while !site.next().1.unwrap().starts_with("the forward of p-2") {}
            let mut ids = ids_in(site, "next");
            if ack != "auto" && ids.len() == 1 {
                site.await_probe("depths", &["next"], &json!([1]));
                ids.extend(ids_in(site, "next"));
            }
            assert_eq!(ids, FORWARD_IDS[..if ack == "auto" { 1 } else { 2 }], "{}", site.transcript);
        });
    }
}

fn ids_in(site: &Site, queue: &str) -> Vec<String> {
    let messages = site.probe("drain", &[queue]);
    messages
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["properties"]["message_id"].as_str().unwrap().into())
        .collect()
}

/// While no confirm comes, exactly one message, one batch or one window goes out. What happens to those after a
/// cut or a crash is up to `retry` and `outbox`.
#[test]
#[ignore = "needs ./dev oracle"]
fn unconfirmed_messages_are_pipelined_and_resent_with_their_ids() {
    for (confirms, unconfirmed) in [("each", 1), ("batch", 3), ("async", 4)] {
        for safeguard in ["none", "retry", "outbox"] {
            let design = json!({"warren": 1, "queues": [{"name": "q"}], "publishers": [{
                "name": "p", "routing_key": "q", "count": 7, "every_ms": 0, "confirms": confirms, "batch_size": 3,
                "window": 4, "retry": safeguard == "retry", "outbox": safeguard == "outbox",
            }]});
            in_each_language(&format!("{confirms}-{safeguard}"), &scenario(&design), |site| {
                let (relay, publisher) = (Relay::start(), NodeKind::Publisher.named(&"p".into()));
                site.start(&publisher, relay.port);
                site.await_probe("depths", &["q"], &json!([unconfirmed]));
                if safeguard == "outbox" {
                    site.kill("p");
                    site.finish("p");
                    site.start(&publisher, relay.port);
                } else {
                    relay.cut();
                }
                site.finish("p");
                let second_start = if safeguard == "none" { unconfirmed + 1 } else { 1 };
                let expected: Vec<_> =
                    (1..=unconfirmed).chain(second_start..=7).map(|n| format!("p-{n}")).collect();
                assert_eq!(ids_in(site, "q"), expected, "{:?}\n{}", site.folder.client, site.transcript);
            });
        }
    }
}

#[test]
#[ignore = "needs ./dev oracle"]
fn a_consumer_cut_off_mid_work_reconnects_and_skips_the_repeat() {
    let design = scenario(&json!({
        "warren": 1,
        "queues": [{"name": "q"}],
        "publishers": [{"name": "p", "routing_key": "q"}],
        "consumers": [{"name": "c", "queues": ["q"], "work_ms": 500, "idempotent": true}],
    }));
    in_each_language("cut-off", &design, |site| {
        site.start(&NodeKind::Publisher.named(&"p".into()), broker_port());
        site.finish("p");
        let relay = Relay::start();
        site.start(&NodeKind::Consumer.named(&"c".into()), relay.port);
        for expected in ["received p-1", "done p-1", "redelivered p-1", "skipped p-1"] {
            while site.next().1.as_deref() != Some(expected) {}
            if expected.starts_with("received") {
                relay.cut();
            }
        }
    });
}

/// Sends the scenario's one message, and reads it from its one queue.
fn round_trip(site: &mut Site) -> Value {
    let publisher = site.folder.scenario.publishers[0].name.clone();
    site.start(&NodeKind::Publisher.named(&publisher), broker_port());
    site.finish(&publisher);
    site.probe("drain", &[&site.folder.scenario.queues[0].name])[0].take()
}

#[test]
#[ignore = "needs ./dev oracle"]
fn properties_and_headers_keep_their_types() {
    let properties = json!({
        "content_type": "text/plain", "content_encoding": "utf-8", "delivery_mode": 2, "priority": 0,
        "correlation_id": "c", "reply_to": "r", "expiration": "600000", "message_id": "0", "timestamp": 1_700_000_000,
        "type": "t", "user_id": "guest", "app_id": "a",
        "headers": {
            "text": "1", "small": -1, "least": i64::MIN, "most": i64::MAX, "yes": true, "void": null, "7": [],
            "list": [1, "a", {}], "table": {"0": "a", "!": "int", "value": 1}, "__proto__": {"a": 1}, "!": "x",
        },
    });
    let design = json!({
        "warren": 1, "queues": [{"name": "q"}],
        "publishers": [{"name": "p", "routing_key": "q", "body": "{{n}}", "outbox": true, "properties": properties}],
    });
    in_each_language("properties", &scenario(&design), |site| {
        let expected = json!({"routing_key": "q", "body": "1", "properties": properties});
        assert_eq!(round_trip(site), expected, "{:?}", site.folder.client);
    });
}

#[test]
#[ignore = "needs ./dev oracle"]
fn hostile_text_crosses_the_broker_unchanged() {
    // RabbitMQ strips line breaks from the names that it is asked to declare.
    for text in TEXTS.map(|text| text.replace(['\n', '\r'], " ")) {
        let mut design = hostile(&text);
        design.publishers[0].outbox = true;
        in_each_language("hostile-real", &design, |site| {
            let message = round_trip(site);
            assert_eq!(message["routing_key"], format!("key {text}"));
            assert_eq!(message["body"], format!("{text}1{}", option(&text)));
            assert_eq!(message["properties"]["message_id"], format!("{text}-1"));
            assert_eq!(
                message["properties"]["headers"],
                json!({format!("header {text}"): format!("value {text}")})
            );
        });
    }
}
