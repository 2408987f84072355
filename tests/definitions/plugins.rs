//! Importing and reviewing hash and delayed exchanges.

use serde_json::json;
use warren::convert::review::{Flaw, review};
use warren::scenario::Scenario;

use crate::review::played;
use crate::{assert_sentences, board};

fn flaws(scenario: &Scenario) -> Vec<Flaw> {
    review(scenario).unwrap().findings.iter().map(|it| it.flaw).collect()
}

#[test]
fn dead_letters_that_came_through_a_delayed_exchange_are_not_called_lost() {
    let scenario = board(include_str!("fixtures/delayed-topic.json"));
    assert_eq!(flaws(&scenario), []);
    assert_sentences(
        &review(&scenario).unwrap().notes,
        &["archived as of RabbitMQ 4.3", "matches no binding at all"],
    );
}

#[test]
fn each_trap_is_found_and_shown() {
    let scenario = json!({
        "warren": 1,
        "exchanges": [
            {"name": "ring", "type": "x-consistent-hash"},
            {"name": "typeless", "type": "x-delayed-message"},
            {"name": "later", "type": "x-delayed-message", "arguments": {"x-delayed-type": "direct"}},
        ],
        "queues": [{"name": "a"}, {"name": "b"}],
        "bindings": [
            {"source": "ring", "destination": "a", "routing_key": "1"},
            {"source": "ring", "destination": "a", "routing_key": "5"},
            {"source": "ring", "destination": "b", "routing_key": "orders"},
            {"source": "later", "destination": "a", "routing_key": "k"},
        ],
        "publishers": [{"name": "shop", "exchange": "later", "mandatory": true, "properties": {"headers": {"x-delay": 9}}}],
    });
    let scenario = Scenario::read(&scenario.to_string()).unwrap();
    assert_eq!(
        flaws(&scenario),
        [Flaw::DeclarationRefused, Flaw::DeclarationRefused, Flaw::DelayLooksUnroutable]
    );
    assert_eq!(
        [played(&scenario, 0).refused, played(&scenario, 1).lost, played(&scenario, 2).waiting],
        [1; 3]
    );
    let notes = review(&scenario).unwrap().notes;
    assert!(notes.iter().any(|note| note.contains("bound to the queue a more than once")), "{notes:?}");
}
