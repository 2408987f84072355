use serde_json::{Value, json};
use warren::broker::Millis;
use warren::present::board::live::Drawing;
use warren::present::picture::{Palette, Picture};
use warren::scenario::Scenario;
use warren::sim::Playground;

fn board(mut scenario: Value) -> Playground {
    scenario["warren"] = 1.into();
    Playground::new(Scenario::read(&scenario.to_string()).unwrap()).unwrap()
}

fn svg(playground: &Playground) -> String {
    Picture::of(playground, &Drawing::of(playground.document()), &Palette::LIGHT).svg
}

fn texts(svg: &str) -> Vec<&str> {
    svg.lines().filter_map(|line| Some(line.strip_suffix("</text>")?.split_once('>')?.1)).collect()
}

fn act(playground: &mut Playground, action: &str, target: &str) {
    playground.act(serde_json::from_value(json!({ "action": action, "target": target })).unwrap()).unwrap();
}

fn pipeline() -> Playground {
    board(json!({
        "latency_ms": 100,
        "queues": [{ "name": "jobs" }],
        "publishers": [{ "name": "app", "routing_key": "jobs" }],
        "consumers": [{ "name": "worker", "queues": ["jobs"] }],
    }))
}

#[test]
fn a_message_on_a_wire_is_drawn() {
    let mut playground = pipeline();
    assert!(!texts(&svg(&playground)).contains(&"1"));
    act(&mut playground, "publish", "app");
    playground.timeline_mut().advance(Millis(50), 1000);
    let svg = svg(&playground);
    assert!(["1", "0 ready", "0 held"].iter().all(|text| texts(&svg).contains(text)), "{svg}");
}

#[test]
fn the_wires_of_a_crashed_client_and_of_a_missing_exchange_are_dead() {
    let dead_wires = |playground: &Playground| svg(playground).matches(r#"stroke-dasharray="2 7""#).count();
    let mut playground = pipeline();
    assert_eq!(dead_wires(&playground), 0);
    act(&mut playground, "crash", "worker");
    assert_eq!(dead_wires(&playground), 1);

    let missing = board(json!({
        "exchanges": [{ "name": "gone", "missing": true }],
        "queues": [{ "name": "jobs", "arguments": { "x-dead-letter-exchange": "gone" } }],
    }));
    assert_eq!(dead_wires(&missing), 1);
    assert!(texts(&svg(&missing)).contains(&"missing"));
}

#[test]
fn every_key_of_a_wire_is_written_out() {
    let keys = ["orders.europe.created.priority", "orders.america.cancelled"];
    let bindings = keys.map(|key| json!({ "source": "events", "destination": "jobs", "routing_key": key }));
    let svg = svg(&board(json!({
        "exchanges": [{ "name": "events", "type": "topic" }],
        "queues": [{ "name": "jobs" }],
        "bindings": bindings,
    })));
    assert!(keys.iter().all(|key| texts(&svg).contains(key)), "{svg}");
}

#[test]
fn a_name_in_square_letters_stays_inside_its_card() {
    let svg = svg(&board(
        json!({ "queues": [{ "name": "注文確認メール送信待ちの優先度付きキュー東京リージョン" }] }),
    ));
    let line = svg.lines().find(|line| line.contains('注')).unwrap();
    let size: usize = line.split("font-size=\"").nth(1).unwrap()[..2].parse().unwrap();
    assert!(texts(line)[0].chars().count() * size <= 212 - 24, "{line}");
}
