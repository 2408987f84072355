//! What the page says of hash and delayed exchanges, and their settings.

use serde_json::json;
use warren::present::forms::{self, Subject};
use warren::present::inspect::{Destination, Spread};
use warren::scenario::{NodeKind, Scenario};

use crate::lab::Lab;
use crate::narration::{watch, words};
use crate::plugin_boards::{delaying, hashing};

fn told(scenario: Scenario) -> String {
    let mut lines = Vec::new();
    watch(Lab::of(scenario).timeline(), 100_000, |_, line, _| lines.push(words(line)));
    lines.join("\n")
}

fn entered(scenario: Scenario, subject: &Subject, key: &str, text: &str) -> Result<Scenario, String> {
    let scenario = Scenario::clone(&forms::enter(scenario, subject, key, text)?.edit.scenario);
    assert_eq!(scenario.validate(), Ok(()));
    Ok(scenario)
}

fn exchange(name: &str) -> Subject {
    Subject::Node(NodeKind::Exchange.named(&name.into()))
}

#[test]
fn a_returned_message_is_told_of_again_when_it_is_delivered() {
    let told = told(delaying(json!({"mandatory": true}), json!({})));
    for part in [
        "a delayed exchange returns every mandatory message that it delays. It keeps a copy too.",
        "The delay of message 1 is over, so later routed it to emails. This is the message that shop got back",
    ] {
        assert!(told.contains(part), "{told}");
    }
    assert!(!told.contains("lost") && !told.contains("found no queue"), "{told}");
}

#[test]
fn a_loss_at_the_end_of_a_delay_names_its_cause() {
    let lost = "later found no queue for message 1 at the end of its delay, so the broker dropped it. It is lost, though shop got a confirm.";
    let stray = told(delaying(json!({"routing_key": "stray"}), json!({})));
    assert!(stray.ends_with(lost), "{stray}");
    let topic =
        json!([{"name": "later", "type": "x-delayed-message", "arguments": {"x-delayed-type": "topic"}}]);
    let topic = told(delaying(json!({}), json!({"exchanges": topic})));
    assert!(topic.contains("a delayed exchange of the type topic matches no binding at all"), "{topic}");
}

#[test]
fn a_route_is_explained_through_a_hash_and_a_delay() {
    let explained = |scenario: Scenario| {
        let found =
            Destination::of(&scenario.publishers[0].message(2, 0), &scenario, &scenario.declared().unwrap());
        Vec::from_iter(
            [found.verdict.text()].into_iter().chain(found.attempts.iter().map(|it| it.why.text())),
        )
    };
    assert_eq!(
        explained(hashing(json!({}), json!({}), json!({})))[..3],
        [
            "customer-2 reaches c.",
            "ring hashes the routing key customer-2 to bucket 3 of 3, which belongs to c.",
            "c: it has that bucket.",
        ]
    );
    let lacking = explained(hashing(json!({}), json!({"hash-header": "tenant"}), json!({})));
    assert!(
        lacking[1].starts_with("ring hashes every message that lacks the header tenant to"),
        "{lacking:?}"
    );
    assert_eq!(
        explained(delaying(json!({}), json!({}))),
        [
            "k reaches emails. First later keeps it for 1.0 s.",
            "later keeps it for 1.0 s, and only then tries its bindings.",
            "emails: matched k.",
        ]
    );
}

#[test]
fn the_keys_that_are_said_to_move_are_those_that_do() {
    let spread =
        |scenario: &Scenario| Spread::of(&"ring".into(), scenario, &scenario.declared().unwrap()).unwrap();
    let three = hashing(json!({}), json!({}), json!({}));
    let two = Scenario { bindings: three.bindings[..2].to_vec(), ..three.clone() };
    let (before, after) = (spread(&two), spread(&three));
    assert!(after.summary.text().contains("Binding c moved 5 of them"), "{}", after.summary.text());
    for (before, after) in before.placements.iter().zip(&after.placements) {
        assert_eq!(before.would_move, before.destination != after.destination);
        assert_eq!(after.moved_from, before.would_move.then(|| before.destination.clone()));
    }
}

#[test]
fn choosing_a_type_gives_the_arguments_and_weights_that_it_needs() {
    let later = exchange("later");
    let hash =
        entered(delaying(json!({}), json!({})), &later, "/exchange.type", "x-consistent-hash").unwrap();
    assert_eq!((hash.exchanges[0].arguments.len(), &*hash.bindings[0].routing_key), (0, "1"));
    let by_header = entered(hash, &later, "/hash_by", "header").unwrap();
    let by_id = entered(by_header, &later, "/hash_by", "message_id").unwrap();
    let both = entered(by_id, &later, "/exchange.type", "x-delayed-message").unwrap();
    assert_eq!(
        json!(both.exchanges[0].arguments),
        json!({"x-delayed-type": "x-consistent-hash", "hash-property": "message_id"})
    );
    let plain = entered(both, &later, "/exchange.type", "fanout").unwrap();
    assert!(plain.exchanges[0].arguments.is_empty());
}

#[test]
fn a_new_wire_gets_a_weight_or_a_delay_and_a_wrong_weight_is_refused() {
    let mut board = hashing(json!({}), json!({}), json!({"bindings": []}));
    let (ring, queue) = (NodeKind::Exchange.named(&"ring".into()), NodeKind::Queue.named(&"a".into()));
    board.connect(&ring, &queue).unwrap();
    assert_eq!(&*board.bindings[0].routing_key, "1");
    assert!(board.connect(&ring, &queue).unwrap_err().contains("Raise its weight"));
    let binding = Subject::Binding(board.bindings[0].clone());
    assert!(
        entered(board, &binding, "/weight.routing_key", "orders")
            .unwrap_err()
            .contains("a whole number from 1")
    );

    let mut board = delaying(json!({"exchange": "", "properties": {}}), json!({}));
    let shop = NodeKind::Publisher.named(&"shop".into());
    board.connect(&shop, &NodeKind::Exchange.named(&"later".into())).unwrap();
    assert_eq!(json!(board.publishers[0].properties), json!({"headers": {"x-delay": 5000}}));
    let board = entered(board, &Subject::Node(shop), "/header.x-delay", "60,000").unwrap();
    assert_eq!(json!(board.publishers[0].properties), json!({"headers": {"x-delay": 60_000}}));
}
