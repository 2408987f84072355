//! A message meant for a queue that is not simulated or a plugin's exchange is never lost, unroutable or refused.

use serde_json::{Value, json};
use warren::broker::{self, Unsimulated};
use warren::scenario::Scenario;
use warren::sim::{Count, Edit, EventKind, JobNo};

use crate::lab::Lab;

fn board(mut shop: Value) -> Scenario {
    let careful = json!({"name": "shop", "count": 1, "confirms": "each", "mandatory": true, "retry": true});
    shop.as_object_mut().unwrap().extend(careful.as_object().unwrap().clone());
    let dying = |name, exchange, more: Value| {
        let mut arguments = json!({"x-message-ttl": 50, "x-dead-letter-exchange": exchange, "x-dead-letter-routing-key": "log"});
        arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"name": name, "arguments": arguments})
    };
    let at_least_once = json!({"x-queue-type": "quorum", "x-overflow": "reject-publish", "x-dead-letter-strategy": "at-least-once"});
    let scenario = json!({
        "warren": 1,
        "exchanges": [
            {"name": "hash", "type": "x-random"},
            {"name": "front", "type": "fanout", "arguments": {"alternate-exchange": "amq.fanout"}},
            {"name": "empty", "arguments": {"alternate-exchange": "hash"}},
            {"name": "both", "type": "fanout"},
        ],
        "queues": [
            {"name": "log", "simulated": false},
            {"name": "odd", "simulated": false},
            {"name": "plain"},
            dying("to-log", "", json!({})),
            dying("to-plugin", "hash", json!({})),
            dying("surely", "", at_least_once),
        ],
        "bindings": [
            {"source": "front", "destination": "hash", "destination_type": "exchange"},
            {"source": "hash", "destination": "plain"},
            {"source": "amq.fanout", "destination": "plain"},
            {"source": "both", "destination": "plain"},
            {"source": "both", "destination": "log"},
        ],
        "policies": [{"name": "brief", "pattern": "^log", "definition": {"expires": 1}}],
        "publishers": [shop],
        "consumers": [{"name": "reader", "queues": ["log"], "ack": "after-work"}],
    });
    Scenario::read(&scenario.to_string()).unwrap()
}

#[test]
fn by_whichever_way_it_gets_there_it_is_confirmed_and_counted_as_not_simulated() {
    let keys = ["log", "odd", "to-log", "to-plugin", "surely"].map(|key| json!({"routing_key": key}));
    let exchanges = ["hash", "front", "empty"].map(|exchange| json!({"exchange": exchange}));
    for shop in keys.into_iter().chain(exchanges) {
        let mut lab = Lab::of(board(shop.clone()));
        lab.finish();
        assert_eq!((lab.fates(), lab.ledger().confirmed), ("1 not simulated".into(), 1), "{shop}");
        assert_eq!((lab.world().symptoms(), lab.world().jobs(Count::NotSimulated, 5).len()), (vec![], 1));
    }
}

#[test]
fn a_copy_beside_it_counts_as_usual_and_the_journey_names_the_queue() {
    let mut lab = Lab::of(board(json!({"exchange": "both"})));
    lab.finish();
    assert_eq!((lab.fates(), lab.ledger().total), ("1 waiting, 1 not simulated".into(), 2));
    assert!(lab.timeline().journey(JobNo(1)).iter().any(|event| matches!(
        &event.kind,
        EventKind::Broker(broker::Event::NotSimulated { name, what: Unsimulated::Queue, .. }) if &**name == "log"
    )));
}

#[test]
fn a_queue_can_become_simulated_and_back_and_outlasts_a_crash() {
    let marked = board(json!({"routing_key": "log"}));
    let mut classic = Scenario { policies: Vec::new(), ..marked.clone() };
    classic.queue_mut("log").unwrap().simulated = true;
    let mut lab = Lab::of(marked.clone());
    lab.run(500);
    for (design, fates) in [(classic, "1 done, 1 not simulated"), (marked, "1 done, 2 not simulated")] {
        lab.0.edit(Edit { recreate: true, ..design.into() }).unwrap();
        lab.press("broker-crash", "").run(5000).press("publish", "shop");
        assert_eq!(lab.run(500).fates(), fates);
    }
}
