use proptest::prelude::*;
use serde_json::json;
use warren::broker::Message;
use warren::scenario::NodeKind::{self, Consumer, Exchange, Publisher, Queue};
use warren::scenario::{EdgeKind, Scenario, first_expansion};

use crate::{EVERY_FIELD, WELCOME, node, overlapping, scenario};

const KINDS: [NodeKind; 4] = [Publisher, Exchange, Queue, Consumer];

fn wires(scenario: &Scenario) -> Vec<String> {
    scenario.edges().iter().map(|it| format!("{} > {}", it.from.name, it.to.name)).collect()
}

/// The queues that a publisher's message reaches.
fn reached(scenario: &Scenario, publisher: usize) -> Vec<String> {
    let publisher = &scenario.publishers[publisher];
    let message = Message {
        exchange: publisher.exchange.clone(),
        routing_key: first_expansion(&publisher.routing_key),
        properties: publisher.properties.clone(),
        ..Message::default()
    };
    scenario.declared().unwrap().query_route(&message, false).queues.iter().map(|it| it.to_string()).collect()
}

#[test]
fn adding_cards_one_after_another_makes_a_working_route() {
    for kinds in [
        &[Publisher, Consumer][..],
        &[Publisher, Queue, Consumer],
        &[Publisher, Exchange, Consumer],
        &[Publisher, Exchange, Queue, Consumer],
        &[Queue, Publisher, Consumer],
        &[Queue, Consumer, Publisher],
        &[Consumer, Queue, Exchange, Publisher],
        &[Exchange, Consumer, Publisher],
        &[Consumer, Publisher],
    ] {
        let (mut board, mut selected) = (Scenario::default(), None);
        for &kind in kinds {
            selected = Some(board.add_node(kind, selected.as_ref()));
        }
        assert_eq!(reached(&board, 0), ["queue-1"], "{kinds:?}");
        assert_eq!(board.consumers[0].queues, ["queue-1".into()], "{kinds:?}");
        assert_eq!(overlapping(&board), None);
    }
}

#[test]
fn a_new_binding_matches_what_is_being_published() {
    for (kind, key, expected) in [
        ("direct", "{{eu|us}}.order", "eu.order"),
        ("topic", "order.{{placed|paid}}.eu", "order.#"),
        ("topic", "order.placed", "order.placed"),
        ("fanout", "anything", ""),
        ("headers", "anything", ""),
    ] {
        let publishers = json!([{"name": "p", "exchange": "x", "routing_key": key}]);
        let mut board =
            scenario(json!({"exchanges": [{"name": "x", "type": kind}], "publishers": publishers}));
        board.add_node(Queue, Some(&node("exchange x")));
        assert_eq!(
            (&*board.bindings[0].routing_key, reached(&board, 0)),
            (expected, vec!["queue-1".to_owned()])
        );
    }
}

#[test]
fn a_new_publisher_matches_a_binding_that_is_there() {
    for (kind, key) in [("direct", "a"), ("direct", ""), ("topic", "*.a.#"), ("headers", "")] {
        let bindings = json!([{"source": "x", "destination": "q", "routing_key": key, "arguments": {"x-match": "any", "to": "eu"}}]);
        let mut board = scenario(
            json!({"exchanges": [{"name": "x", "type": kind}], "queues": [{"name": "q"}], "bindings": bindings}),
        );
        board.add_node(Publisher, Some(&node("exchange x")));
        assert_eq!(reached(&board, 0), ["q"], "{kind}");
    }
}

#[test]
fn every_kind_of_route_is_a_wire() {
    let board = Scenario::read(EVERY_FIELD).unwrap();
    let expected = "shop > orders, orders > billing, unrouted > dead, dead > parked, billing > biller, \
        biller > shipping, answers > listener, orders > unrouted, billing > parked, shipping > dead, biller > answers";
    assert_eq!(wires(&board).join(", "), expected);
    assert_eq!(board.edges()[9].kind, EdgeKind::DeadLetter { policy: Some("dlx".into()), after_ttl: false });
}

#[test]
fn every_wire_can_be_removed_unless_a_policy_sets_it() {
    let board = Scenario::read(EVERY_FIELD).unwrap();
    for (edge, wire) in board.edges().iter().zip(wires(&board)) {
        let mut changed = board.clone();
        match changed.disconnect(edge) {
            Ok(()) => assert!(!wires(&changed).contains(&wire) && changed.validate().is_ok(), "{wire}"),
            Err(reason) => assert!(wire == "shipping > dead" && reason.contains("policy dlx")),
        }
    }
}

#[test]
fn an_impossible_connection_says_why_and_changes_nothing() {
    let board = Scenario::read(WELCOME).unwrap();
    for (from, to, reason) in [
        ("publisher shop", "consumer worker-1", "Put a queue between them"),
        ("exchange orders", "consumer worker-1", "stores nothing"),
        ("queue emails", "publisher shop", "only sends"),
        ("queue emails", "queue emails", "itself"),
        ("queue emails", "consumer worker-1", "already connected"),
        ("consumer worker-1", "queue emails", "already connected"),
    ] {
        let mut tried = board.clone();
        assert!(tried.connect(&node(from), &node(to)).unwrap_err().contains(reason), "{from} to {to}");
        assert_eq!(tried, board);
    }
}

#[test]
fn renaming_keeps_every_wire() {
    let mut board = Scenario::read(EVERY_FIELD).unwrap();
    // A policy's pattern is not a reference, so this one must not depend on the name.
    board.policies[0].pattern = "ship".into();
    for old in board.nodes() {
        let (mut renamed, new) = (board.clone(), format!("{}-renamed", old.name));
        renamed.rename(&old, &new.as_str().into());
        assert_eq!(renamed.validate(), Ok(()));
        assert_eq!(wires(&renamed).join(",").replace("-renamed", ""), wires(&board).join(","), "{old}");
    }
}

#[test]
fn a_duplicated_queue_gets_the_same_messages() {
    let mut board = Scenario::read(WELCOME).unwrap();
    board.place_missing();
    assert_eq!(board.duplicate(&node("queue emails")), node("queue emails-2"));
    assert_eq!(board.duplicate(&node("consumer worker-1")), node("consumer worker-2"));
    let mut queues = reached(&board, 0);
    queues.sort();
    assert_eq!((queues, overlapping(&board)), (vec!["emails".to_owned(), "emails-2".to_owned()], None));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_edits_leave_a_valid_board_with_no_overlap(edits in prop::collection::vec((0..10_usize, 0..99_usize, 0..99_usize), 1..40)) {
        let mut board = Scenario::read(EVERY_FIELD).unwrap();
        board.lay_out();
        for (edit, first, second) in edits {
            let (nodes, edges) = (board.nodes(), board.edges());
            let [first_node, second_node] = [first, second].map(|pick| nodes.get(pick % nodes.len().max(1)));
            match (edit, first_node, second_node) {
                (3..=5, Some(from), Some(to)) => drop(board.connect(from, to)),
                (6, Some(node), _) => board.delete(node),
                (7, Some(node), _) => drop(board.duplicate(node)),
                (8, ..) if !edges.is_empty() => drop(board.disconnect(&edges[first % edges.len()])),
                (9, ..) => board.lay_out(),
                _ => drop(board.add_node(KINDS[second % 4], first_node)),
            }
            prop_assert_eq!(board.validate(), Ok(()));
            prop_assert_eq!(overlapping(&board), None);
        }
    }
}

#[test]
fn deleting_an_exchange_keeps_its_publishers_keys_unless_they_name_a_queue() {
    let text = r#"{"warren": 1, "exchanges": [{"name": "x"}], "queues": [{"name": "q"}], "publishers": [
        {"name": "a", "exchange": "x", "routing_key": "order.placed"}, {"name": "b", "exchange": "x", "routing_key": "q"}]}"#;
    let mut scenario = Scenario::read(text).unwrap();
    scenario.delete(&NodeKind::Exchange.named(&"x".into()));
    let addresses: Vec<_> = scenario.publishers.iter().map(|it| (&*it.exchange, &*it.routing_key)).collect();
    assert_eq!((addresses, scenario.edges().len()), (vec![("", "order.placed"), ("", "")], 0));
}
