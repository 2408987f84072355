use serde_json::json;
use warren::broker::Millis;
use warren::convert::review::{Flaw, demonstrate, review};
use warren::scenario::Scenario;
use warren::sim::{Ledger, Timeline};

use crate::{ESTATE, FLAWED, board, imported};

fn flaws(scenario: &Scenario) -> Vec<(Flaw, String)> {
    review(scenario).unwrap().findings.into_iter().map(|it| (it.flaw, it.node.name.to_string())).collect()
}

fn played(scenario: &Scenario, finding: usize) -> Ledger {
    let mut timeline = Timeline::new(demonstrate(scenario, finding).unwrap().scenario.into()).unwrap();
    assert!(timeline.advance(Millis(10_000), 10_000));
    timeline.world().ledger()
}

#[test]
fn each_flaw_is_found_once() {
    let expected = [
        (Flaw::DeadLetterMissing, "emails"),
        (Flaw::DeadLetterUnrouted, "invoices"),
        (Flaw::ExpiryCycle, "ping"),
        (Flaw::DeliveryLimitDrops, "payments"),
        (Flaw::AlternateMissing, "orders"),
        (Flaw::AlternateUnrouted, "events"),
        (Flaw::NoBindings, "forgotten"),
        (Flaw::PolicyHidden, "reports"),
    ];
    assert_eq!(flaws(&board(FLAWED)), expected.map(|(flaw, name)| (flaw, name.to_owned())));
}

#[test]
fn each_demonstration_shows_its_message_going() {
    for scenario in [board(FLAWED), board(ESTATE)] {
        for (index, (flaw, name)) in flaws(&scenario).into_iter().enumerate() {
            if flaw != Flaw::PolicyHidden {
                let ledger = played(&scenario, index);
                assert_eq!((ledger.confirmed, ledger.lost + ledger.discarded), (1, 1), "{name}: {ledger:?}");
                assert!(
                    ledger.lost == 1 || matches!(flaw, Flaw::DeliveryLimitDrops | Flaw::ExpiryCycle),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn bindings_with_an_undeclared_end_come_first_and_are_shown() {
    let scenario = imported(json!({
        "exchanges": [{"name": "idle", "type": "direct"}],
        "queues": [{"name": "kept"}],
        "bindings": [
            {"source": "amq.topic", "destination": "gone", "routing_key": "a.*"},
            {"source": "amq.topic", "destination": "gone", "routing_key": "b.*"},
            {"source": "amq.topic", "destination": "kept", "routing_key": "#"},
            {"source": "absent", "destination": "kept"},
        ],
    }))
    .scenario;
    let expected =
        [(Flaw::BindingDangling, "absent"), (Flaw::BindingDangling, "gone"), (Flaw::NoBindings, "idle")];
    assert_eq!(flaws(&scenario), expected.map(|(flaw, name)| (flaw, name.to_owned())));
    assert!(review(&scenario).unwrap().findings[1].text.contains("2 bindings name it"));
    assert_eq!((played(&scenario, 0).refused, played(&scenario, 1).lost), (1, 1));
}

#[test]
fn a_cycle_that_also_feeds_another_queue_says_so_and_still_shows_the_drop() {
    let scenario = imported(json!({
        "queues": [{"name": "loop", "arguments": {"x-message-ttl": 50, "x-dead-letter-exchange": "amq.fanout"}}, {"name": "audit"}],
        "bindings": [{"source": "amq.fanout", "destination": "loop"}, {"source": "amq.fanout", "destination": "audit"}],
    }))
    .scenario;
    assert!(review(&scenario).unwrap().findings[0].text.ends_with("Other queues still get their copies."));
    let ledger = played(&scenario, 0);
    assert_eq!((ledger.total, ledger.lost + ledger.discarded), (1, 1));
}

#[test]
fn a_hidden_policy_is_shown_at_work_on_a_twin() {
    let ledger = played(&board(FLAWED), 7);
    assert_eq!((ledger.published, ledger.waiting, ledger.discarded), (8, 6, 2));
}

#[test]
fn sound_designs_have_no_findings() {
    let sound = imported(json!({
        "exchanges": [
            {"name": "events", "type": "topic", "arguments": {"alternate-exchange": "amq.fanout"}},
            {"name": "retry", "type": "headers"},
            {"name": "later", "type": "x-delayed-message"},
            {"name": "archive", "type": "direct"},
        ],
        "queues": [
            {"name": "work", "arguments": {"x-queue-type": "quorum", "x-dead-letter-exchange": "retry", "x-dead-letter-routing-key": "work"}},
            {"name": "wait", "arguments": {"x-message-ttl": 5000, "x-dead-letter-exchange": ""}},
            {"name": "patient", "arguments": {"x-queue-type": "quorum", "x-delivery-limit": -1}},
            {"name": "by-policy", "arguments": {"x-queue-type": "quorum"}},
            {"name": "old", "arguments": {"x-dead-letter-exchange": "archive", "x-dead-letter-routing-key": "all"}},
            {"name": "log", "arguments": {"x-queue-type": "stream"}},
        ],
        "bindings": [
            {"source": "events", "destination": "work", "routing_key": "order.*"},
            {"source": "amq.fanout", "destination": "patient"},
            {"source": "retry", "destination": "wait"},
            {"source": "archive", "destination": "log", "routing_key": "all"},
        ],
        "policies": [
            {"name": "default", "pattern": "", "apply-to": "queues", "definition": {"max-length": 10}},
            {"name": "special", "pattern": "^by-", "priority": 1, "definition": {"max-length": 99, "dead-letter-exchange": "later"}},
        ],
    }));
    assert_eq!(flaws(&sound.scenario), []);
}

#[test]
fn a_policy_that_is_in_force_nowhere_or_ties_is_hidden() {
    for priority in [0, 1] {
        let policy = |name: &str, priority| json!({"name": name, "pattern": "q", "priority": priority, "definition": {"max-length": 5}});
        let file = json!({"queues": [{"name": "q"}], "policies": [policy("a", 0), policy("b", priority)]});
        assert_eq!(flaws(&imported(file).scenario), [(Flaw::PolicyHidden, "q".to_owned())]);
    }
}
