//! On random topologies, the review's claims are compared with what the broker does with every short key.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use warren::broker::{Broker, Message, Name};
use warren::convert::review::{Flaw, Severity, demonstrate, review};
use warren::scenario::Scenario;

use crate::imported_whole;
use crate::review::played;

const EXCHANGES: [&str; 3] = ["x", "y", "z"];
const QUEUES: [&str; 3] = ["a", "b", "a.b"];
const PATTERNS: [&str; 11] = ["", "a", "b", "a.b", "*", "#", "a.*", "*.b", "a.#", "#.a", "b.#.b"];

fn topology() -> impl Strategy<Value = Scenario> {
    let exchange = (select(&["direct", "topic", "fanout"]), prop::option::weighted(0.3, select(&EXCHANGES)));
    let queue =
        (select(&["", "x", "y", "z"]), prop::option::weighted(0.3, select(&["a", "b", "c"])), any::<bool>());
    let binding = (select(&EXCHANGES), select(&["a", "b", "a.b", "a", "b", "y", "z"]), select(&PATTERNS));
    let parts =
        (prop::array::uniform3(exchange), prop::array::uniform3(queue), prop::collection::vec(binding, 0..7));
    parts.prop_map(|(exchanges, queues, bindings)| {
        let table = |mut table: Value| {
            table.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            table
        };
        let exchanges = EXCHANGES.iter().zip(exchanges).map(|(name, (kind, alternate))| {
            json!({"name": name, "type": kind, "arguments": table(json!({"alternate-exchange": alternate}))})
        });
        let queues = QUEUES.iter().zip(queues).map(|(name, (exchange, key, expires))| {
            let arguments = json!({"x-dead-letter-exchange": exchange, "x-dead-letter-routing-key": key,
                "x-message-ttl": expires.then_some(100)});
            json!({"name": name, "arguments": table(arguments)})
        });
        let bindings = bindings.iter().map(|(source, to, key)| {
            let kind = if EXCHANGES.contains(to) { "exchange" } else { "queue" };
            json!({"source": source, "destination": to, "destination_type": kind, "routing_key": key})
        });
        let [exchanges, queues, bindings] =
            [exchanges.collect::<Value>(), queues.collect(), bindings.collect()];
        imported_whole(json!({"exchanges": exchanges, "queues": queues, "bindings": bindings})).scenario
    })
}

/// Every key of up to four words, and the patterns, which a direct exchange takes literally.
fn keys() -> Vec<String> {
    let mut keys: Vec<String> = PATTERNS.map(String::from).into();
    let mut longest = vec![String::new()];
    for _ in 0..4 {
        let longer = |key: &String| {
            ["a", "b", "c"].map(|word| format!("{key}.{word}").trim_start_matches('.').to_owned())
        };
        longest = longest.iter().flat_map(longer).collect();
        keys.extend(longest.iter().cloned());
    }
    keys
}

fn queues_for(broker: &Broker, exchange: &Name, key: &str) -> Vec<Name> {
    let message = Message { exchange: exchange.clone(), routing_key: key.into(), ..Message::default() };
    broker.query_route(&message, false).queues
}

/// Whether there is a way into the queue, all of whose messages are dead-lettered to no queue.
fn loses_a_whole_way_in(scenario: &Scenario, broker: &Broker, queue: &Name) -> bool {
    let settings = broker.query_settings(queue).unwrap();
    let exchange = settings.dead_letter_exchange.as_ref().unwrap();
    let is_lost = |key: &str| {
        queues_for(broker, exchange, settings.dead_letter_routing_key.as_deref().unwrap_or(key)).is_empty()
    };
    let mut by_bindings = scenario.bindings.iter().filter(|it| it.destination == *queue).map(|binding| {
        let mut alone = Scenario { bindings: vec![binding.clone()], ..scenario.clone() };
        alone.exchanges.iter_mut().for_each(|it| it.arguments.clear());
        let alone = alone.declared().unwrap();
        keys()
            .iter()
            .filter(|key| !queues_for(&alone, &binding.source, key).is_empty())
            .all(|key| is_lost(key))
    });
    is_lost(queue) || by_bindings.any(|all_lost| all_lost)
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_loss_that_is_claimed_happens(scenario in topology()) {
        let broker = scenario.declared().unwrap();
        for (index, finding) in review(&scenario).unwrap().findings.iter().enumerate() {
            demonstrate(&scenario, index).unwrap().scenario.validate().unwrap();
            if finding.flaw == Flaw::DeadLetterUnrouted {
                prop_assert!(loses_a_whole_way_in(&scenario, &broker, &finding.node.name), "{finding:?}");
            }
            if finding.severity == Severity::Loss {
                let ledger = played(&scenario, index);
                prop_assert!(ledger.lost + ledger.discarded > 0, "{finding:?}: {ledger:?}");
            }
        }
    }
}
