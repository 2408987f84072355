//! The ledger and edits, on boards with a hash or a delayed exchange.

use serde_json::{Value, json};
use warren::scenario::{NodeKind, Scenario};
use warren::sim::{Edit, EditError};

use crate::lab::Lab;
use crate::plugin_boards::{delaying, hashing};

fn fates_at(scenario: Scenario, times_ms: [u64; 2]) -> [String; 2] {
    let mut lab = Lab::of(scenario);
    [times_ms[0], times_ms[1] - times_ms[0]].map(|ms| lab.run(ms).fates())
}

fn ready(lab: &Lab) -> [u64; 3] {
    ["a", "b", "c"].map(|queue| lab.world().broker().query_queue(queue).unwrap().ready)
}

#[test]
fn a_delayed_message_waits_whatever_its_publisher_hears() {
    for (shop, fates) in [
        (json!({}), ["1 waiting", "1 done"]),
        (json!({"mandatory": true}), ["1 waiting", "1 done"]),
        (json!({"mandatory": true, "retry": true, "max_attempts": 2}), ["1 waiting", "1 done, 1 duplicated"]),
        (json!({"routing_key": "stray"}), ["1 waiting", "1 lost"]),
        (json!({"properties": {"headers": {"x-delay": "soon"}}}), ["1 refused", "1 refused"]),
    ] {
        assert_eq!(fates_at(delaying(shop.clone(), json!({})), [900, 9000]), fates, "{shop}");
    }
}

#[test]
fn it_waits_beside_a_copy_that_is_already_done() {
    let board = |key: &str| {
        let later = json!({"x-delayed-type": "direct", "alternate-exchange": "amq.fanout"});
        let changes = json!({
            "exchanges": [{"name": "later", "type": "x-delayed-message", "arguments": later}],
            "queues": [{"name": "emails"}, {"name": "strays"}],
            "bindings": [
                {"source": "later", "destination": "emails", "routing_key": "k"},
                {"source": "amq.fanout", "destination": "strays"},
            ],
            "consumers": [{"name": "ann", "queues": ["emails", "strays"], "ack": "after-work", "work_ms": 10}],
        });
        delaying(json!({"routing_key": key}), changes)
    };
    assert_eq!(fates_at(board("k"), [900, 9000]), ["1 done, 1 waiting", "2 done"]);
    assert_eq!(fates_at(board("stray"), [900, 9000]), ["1 done, 1 waiting", "1 done, 1 duplicated"]);
}

#[test]
fn a_delayed_dead_letter_stays_the_copy_that_it_was() {
    let board = |key: &str| {
        let arguments =
            json!({"x-message-ttl": 0, "x-dead-letter-exchange": "later", "x-dead-letter-routing-key": key});
        let queues = json!([{"name": "emails"}, {"name": "first", "arguments": arguments}]);
        delaying(json!({"exchange": "", "routing_key": "first"}), json!({"queues": queues}))
    };
    assert_eq!(fates_at(board("k"), [900, 9000]), ["1 waiting", "1 done"]);
    assert_eq!(fates_at(board("stray"), [900, 9000]), ["1 waiting", "1 lost"]);
}

#[test]
fn a_restart_keeps_a_delayed_message_and_an_early_crash_does_not() {
    for (fault, fates) in [("broker-restart", "1 done"), ("broker-crash", "1 lost")] {
        let mut lab = Lab::of(delaying(json!({}), json!({})));
        assert_eq!(lab.run(500).press(fault, "").run(20_000).fates(), fates);
    }
}

#[test]
fn deleting_an_exchange_that_keeps_messages_asks_first() {
    let mut board = delaying(json!({}), json!({}));
    let mut lab = Lab::of(board.clone());
    lab.run(500);
    board.delete(&NodeKind::Exchange.named(&"later".into()));
    assert_eq!(lab.0.edit(board.into()), Err(EditError::DropsMessages { messages: 1, queue: None }));
}

#[test]
fn a_change_of_what_is_hashed_takes_effect_by_recreating_the_exchange() {
    let board = |arguments: Value| hashing(json!({"start_ms": 1000}), arguments, json!({}));
    let (mut by_key, mut lab) = (Lab::of(board(json!({}))), Lab::of(board(json!({}))));
    assert_eq!(ready(by_key.run(2000)), [5, 2, 5]);
    lab.press("purge", "a");
    let by_id = board(json!({"hash-property": "message_id"}));
    assert!(matches!(lab.0.edit(by_id.clone().into()), Err(EditError::NeedsRecreate { .. })));
    lab.0.edit(Edit { recreate: true, ..by_id.into() }).unwrap();
    assert_eq!(ready(lab.run(2000)), [4, 5, 3]);
}

#[test]
fn a_live_board_lists_the_bindings_in_the_order_of_the_ring() {
    let bindings = [("c", "2"), ("a", "1"), ("b", "2")]
        .map(|(to, key)| json!({"source": "ring", "destination": to, "routing_key": key}));
    let board = hashing(json!({}), json!({}), json!({"bindings": bindings}));
    assert_eq!(Lab::of(board.clone()).world().board().bindings, board.bindings);
}

#[test]
fn what_rabbitmq_would_refuse_of_a_plugin_still_opens() {
    let bindings = [("a", ""), ("b", "1")]
        .map(|(to, key)| json!({"source": "ring", "destination": to, "routing_key": key}));
    assert_eq!(
        ready(Lab::of(hashing(json!({}), json!({}), json!({"bindings": bindings}))).run(500)),
        [0, 12, 0]
    );
    let unknown = hashing(json!({}), json!({"hash-property": "app_id"}), json!({}));
    assert_eq!(Lab::of(unknown).run(500).fates(), "12 not simulated");
}
