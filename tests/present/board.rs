use std::rc::Rc;

use serde_json::{Value, json};
use warren::broker::Message;
use warren::present::board::labels::label;
use warren::present::board::layout::{Flow, Layout};
use warren::present::board::pace::{Pace, wait_ms};
use warren::present::board::signs::signs;
use warren::present::board::traffic::{Moment, Traffic};
use warren::present::board::viewport::{Detail, Screen, Viewport};
use warren::present::board::wires::Trial;
use warren::scenario::{EdgeKind, NodeKind, Scenario};
use warren::state::first_visit;

use crate::designs::design;
use crate::lab::Lab;

fn opened(scenario: Scenario, size: [f64; 2]) -> Viewport {
    let mut viewport = Viewport::default();
    viewport.open(Rc::new(scenario), Screen { size, compact: size[0] < 1000.0, ..Screen::default() });
    viewport
}

fn bound(kind: &str, bindings: Value) -> Value {
    let bind = |binding: &Value| {
        let mut binding = binding.clone();
        (binding["source"], binding["destination"]) = ("orders".into(), "emails".into());
        binding
    };
    let bindings: Vec<_> = bindings.as_array().unwrap().iter().map(bind).collect();
    json!({"exchanges": [{"name": "orders", "type": kind}], "bindings": bindings})
}

#[test]
fn the_first_board_is_laid_out_as_before() {
    let mut text = String::new();
    for flow in [Flow::AsDrawn, Flow::Narrow, Flow::Column, Flow::ShortColumn] {
        let layout = Layout::new(&first_visit(), flow);
        text += &format!("# {flow:?}\n");
        for node in &layout.nodes {
            let rect = node.rect;
            text += &format!("{}: {}×{} at {},{}\n", node.id, rect.width, rect.height, rect.left, rect.top);
            assert_eq!(layout.nodes.iter().filter(|other| other.rect.touches(rect)).count(), 1);
        }
        layout.wires.iter().for_each(|wire| text += &format!("{}\n", wire.course.path()));
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_board_is_fitted_whole_and_a_phone_gets_a_column() {
    for (size, is_column) in [([1040.0, 640.0], false), ([390.0, 700.0], true)] {
        let Viewport { layout, camera, .. } = opened(first_visit(), size);
        assert_eq!(layout.flow.is_column(), is_column);
        let ([left, top], [right, bottom]) = (camera.to_board([0.0; 2]), camera.to_board(size));
        let bounds = layout.bounds().unwrap();
        assert!(left <= bounds.left.into() && right >= bounds.right().into());
        assert!(top <= bounds.top.into() && bottom >= bounds.bottom().into());
    }
}

#[test]
fn zooming_keeps_the_point_under_the_pointer() {
    let mut viewport = opened(first_visit(), [1040.0, 640.0]);
    let before = viewport.camera.to_board([300.0, 200.0]);
    viewport.zoom(1.7, [300.0, 200.0]);
    let after = viewport.camera.to_board([300.0, 200.0]);
    assert!((before[0] - after[0]).hypot(before[1] - after[1]) < 1e-6);
}

#[test]
fn a_big_board_shows_names_that_never_overlap_until_one_card_is_visited() {
    let queues: Vec<_> = (0..600).map(|index| json!({"name": format!("queue-{index}")})).collect();
    let scenario = Scenario::read(&json!({"warren": 1, "queues": queues}).to_string()).unwrap();
    let mut viewport = opened(scenario, [1040.0, 640.0]);
    viewport.show_overview(Some(false));
    assert_eq!(viewport.detail, Detail::Distant);
    let signs = signs(&viewport);
    assert!(signs.len() > 10);
    for sign in &signs {
        assert_eq!(signs.iter().filter(|other| other.rect.grown(-2).touches(sign.rect.grown(-2))).count(), 1);
    }

    viewport.go_to(&NodeKind::Queue.named(&"queue-300".into()));
    assert_eq!(viewport.detail, Detail::Full);
    let window = viewport.window.unwrap();
    assert!((1..100).contains(&viewport.layout.nodes.iter().filter(|it| window.touches(it.rect)).count()));
}

#[test]
fn a_binding_s_label_says_what_it_matches() {
    let labels = |kind, bindings| {
        let scenario = design(bound(kind, bindings));
        let edges = scenario.edges().into_iter().filter(|edge| matches!(edge.kind, EdgeKind::Binding(_)));
        edges.map(|edge| label(&edge, &scenario).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(
        labels("fanout", json!([{}, {"routing_key": "user.joined"}])),
        ["every message", "key ignored: user.joined"]
    );
    assert_eq!(
        labels(
            "headers",
            json!([{"arguments": {"format": "pdf", "x-match": "any"}}, {"arguments": {"a": 1, "b": "x"}}, {}])
        ),
        ["x-match=any: format=pdf", "x-match=all: a=1 b=x", "x-match=all: no headers"]
    );
}

#[test]
fn a_key_with_choices_lights_every_binding_that_it_can_take() {
    let keys = ["order.eu.*", "order.us.*", "order.asia.*"].map(|key| json!({"routing_key": key}));
    let lab = Lab::new(bound("topic", json!(keys)));
    let layout = Layout::new(&lab.0.document(), Flow::AsDrawn);
    let typed = Message {
        exchange: "orders".into(),
        routing_key: "order.{{eu|us}}.{{n}}".into(),
        ..Message::default()
    };
    let trial = Trial::new(&layout, lab.world().broker(), Some(&typed));
    let wire = layout.wires.iter().position(|wire| wire.edges.len() == 3).unwrap();
    let verdicts: Vec<_> = layout.wires[wire].edges.iter().map(|edge| trial.verdict(wire, edge)).collect();
    assert_eq!(verdicts, [Some(true), Some(true), Some(false)]);
}

#[test]
fn a_message_is_seen_on_each_wire_and_the_pace_changes_nothing() {
    let changes = json!({"shop": {"count": 1, "confirms": "each"}});
    let mut lab = Lab::new(changes.clone());
    let (mut pace, mut traffic) = (Pace::default(), Traffic::default());
    let (layout, mut frames) = (Layout::new(&lab.0.document(), Flow::AsDrawn), Vec::new());
    while wait_ms(lab.timeline()).is_some() {
        pace.begin_frame(lab.timeline(), 20.0, 100);
        while !pace.has_played_frame() {
            pace.play(lab.timeline(), 1);
        }
        let now = frames.len() as f64 * 20.0;
        let moment = Moment {
            now,
            clock: pace.clock,
            running: true,
            heavy: pace.heavy,
            speed: 1.0,
            reduced_motion: false,
        };
        traffic.update(lab.timeline(), &layout, &moment);
        frames.push(traffic.sprites.iter().filter_map(|sprite| sprite.text()).collect::<Vec<_>>());
    }
    let seen_ms = |text: &str| 20 * frames.iter().filter(|frame| frame.iter().any(|it| it == text)).count();
    assert!(seen_ms("1") >= 1100 && seen_ms("✓ 1") >= 380 && seen_ms("ack 1") >= 380, "{frames:?}");

    let mut unwatched = Lab::new(changes);
    unwatched.run(60_000);
    assert_eq!(lab.timeline().digest(), unwatched.timeline().digest());
}
