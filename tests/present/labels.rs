//! What labels and names say when they are short of room, and where labels, wires and cards stand on small boards.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Value, json};
use warren::present::board::course::Course;
use warren::present::board::layout::{Flow, Layout};
use warren::present::board::names::{fitted, told_apart};
use warren::present::board::viewport::{Screen, Viewport};
use warren::present::geometry::Rect;
use warren::scenario::{EdgeKind, Scenario};
use warren::state::first_visit;

fn read(mut board: Value) -> Scenario {
    board["warren"] = 1.into();
    Scenario::read(&board.to_string()).unwrap()
}

fn shortened(keys: &[String], most: usize) -> Vec<String> {
    keys.iter().map(|key| told_apart(key, keys, most)).collect()
}

#[test]
fn keys_keep_the_word_that_tells_them_apart() {
    let keys = ["event.case.update", "event.uac.update", "event.respondent.refusal"].map(String::from);
    assert_eq!(shortened(&keys, 9), ["event.ca…", "event.ua…", "event.re…"]);
    let keys = ["company.orders.eu.created", "company.orders.us.created", "company.orders.us.paid"];
    for most in 9..26 {
        let short = shortened(&keys.map(String::from), most);
        assert_eq!(BTreeSet::from_iter(&short).len(), keys.len(), "{short:?}");
        assert!(short.iter().all(|key| key.chars().count() <= most), "{short:?}");
    }
}

#[test]
fn a_long_key_counts_its_repeated_words() {
    let keys = [4, 24, 26].map(|stars| "*.".repeat(stars) + "1.#");
    assert_eq!(shortened(&keys, 13), ["*.*.*.*.1.#", "*×24.1.#", "*×26.1.#"]);
}

#[test]
fn a_name_s_letters_shrink_a_little_before_a_word_breaks() {
    assert_eq!(
        fitted("legacy.notifications", 0, 196, 3, 29),
        (24, vec!["legacy.".into(), "notifications".into()])
    );
    assert_eq!(fitted("orders", 0, 196, 3, 29).0, 29);
}

#[test]
fn the_keys_of_a_fan_stand_on_their_wires_and_its_cards_stay_apart() {
    let board = read(json!({
        "exchanges": [{"name": "events", "position": [220, 61]}],
        "queues": [{"name": "billing", "position": [530, 0]}, {"name": "audit", "position": [530, 150]}],
        "bindings": [
            {"source": "events", "destination": "billing", "routing_key": "order.placed"},
            {"source": "events", "destination": "audit", "routing_key": "order.*"},
        ],
    }));
    for flow in [Flow::AsDrawn, Flow::Narrow] {
        let layout = Layout::new(&board, flow);
        assert!(!layout.nodes[1].rect.touches(layout.nodes[2].rect));
        for (number, wire) in layout.wires.iter().enumerate() {
            let label = layout.label_rect(number, layout.labels[number]).grown(-4);
            assert!(wire.course.samples(2).into_iter().any(|at| Rect::around(at, [2, 2]).touches(label)));
        }
    }
}

#[test]
fn retry_wires_that_would_run_together_are_led_apart_and_labelled_by_their_queues() {
    let wait = |name: &str, left: i32| {
        let arguments = json!({"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "payments"});
        json!({"name": name, "arguments": arguments, "position": [left, 282]})
    };
    let routes = ["wait-1s", "wait-4s", "parked"].map(|key| json!({"routing_key": key}));
    let board = read(json!({
        "queues": [
            {"name": "payments", "position": [310, 22]}, wait("wait-1s", 250), wait("wait-4s", 530),
            {"name": "parked", "position": [810, 282]},
        ],
        "consumers": [{
            "name": "worker", "queues": ["payments"], "ack": "after-work", "on_failure": "retry",
            "retry_routes": routes, "position": [700, 5],
        }],
    }));
    for flow in [Flow::AsDrawn, Flow::Narrow] {
        let layout = Layout::new(&board, flow);
        for (number, wire) in layout.wires.iter().enumerate().filter(|(_, wire)| wire.is_aside()) {
            assert!(matches!(wire.course, Course::Runs(_)));
            let label = layout.label_rect(number, layout.labels[number]);
            let is_retry = matches!(wire.edges[0].kind, EdgeKind::Retry(_));
            assert!(!is_retry || label.shares_columns(layout.nodes[wire.to].rect), "{flow:?} {number}");
        }
    }
}

#[test]
fn beside_an_editor_a_few_cards_take_two_rows_until_it_closes() {
    let screen =
        |width| Screen { size: [width, 602.0], has_toolbar: true, has_narration: true, ..Screen::default() };
    let mut view = Viewport::default();
    view.open(Rc::new(first_visit()), screen(1366.0));
    view.resize(screen(607.0));
    assert!(view.is_overview() && view.camera.scale > 0.8, "{}", view.camera.scale);
    view.resize(screen(1366.0));
    assert!(view.shows_positions());
}
