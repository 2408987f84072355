//! Boards with a hash or a delayed exchange.

use serde_json::{Value, json};
use warren::scenario::Scenario;

fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

/// `shop` sends one reminder through `later`, which keeps it for a second, to `emails`, where `ann` works on it.
pub fn delaying(shop: Value, changes: Value) -> Scenario {
    let properties = json!({"delivery_mode": 2, "headers": {"x-delay": 1000}});
    let usual = json!({"name": "shop", "exchange": "later", "routing_key": "k", "count": 1, "confirms": "each", "properties": properties});
    let board = json!({
        "warren": 1,
        "publishers": [with(usual, shop)],
        "exchanges": [{"name": "later", "type": "x-delayed-message", "arguments": {"x-delayed-type": "direct"}}],
        "queues": [{"name": "emails"}],
        "bindings": [{"source": "later", "destination": "emails", "routing_key": "k"}],
        "consumers": [{"name": "ann", "queues": ["emails"], "ack": "after-work"}],
    });
    Scenario::read(&with(board, changes).to_string()).unwrap()
}

/// `shop` sends twelve keys through `ring` to the queues `a`, `b` and `c`.
pub fn hashing(shop: Value, arguments: Value, changes: Value) -> Scenario {
    let usual = json!({"name": "shop", "exchange": "ring", "routing_key": "customer-{{n}}", "count": 12, "every_ms": 1});
    let names = ["a", "b", "c"];
    let board = json!({
        "warren": 1,
        "publishers": [with(usual, shop)],
        "exchanges": [{"name": "ring", "type": "x-consistent-hash", "arguments": arguments}],
        "queues": names.map(|name| json!({"name": name})),
        "bindings": names.map(|name| json!({"source": "ring", "destination": name, "routing_key": "1"})),
    });
    Scenario::read(&with(board, changes).to_string()).unwrap()
}
