//! Big boards at 1366×768 after Fit. `WARREN_BOARDS` names more files to try, separated by colons.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Value, json};
use warren::convert::definitions::import;
use warren::present::board::course::Course;
use warren::present::board::layout::{Flow, Layout};
use warren::present::board::names::{abridged, telling_starts, wrapped};
use warren::present::board::part::Part;
use warren::present::board::viewport::{Detail, Screen, Viewport};
use warren::present::board::wires::LabelPose;
use warren::present::geometry::Rect;
use warren::scenario::{NodeId, NodeKind, Scenario};

const WORKERS: &str = include_str!("boards/twenty-workers.json");
const LADDER: &str = include_str!("boards/delay-ladder.json");
const SERVICES: &str = include_str!("boards/two-hosts.json");
/// The board of a 1366×768 window, with the side panel and without.
const LAPTOP: [[f64; 2]; 2] = [[1050.0, 638.0], [1366.0, 638.0]];

fn read(text: &str) -> Scenario {
    let imported = || import(text, Some("shop")).or_else(|_| import(text, None)).unwrap().scenario;
    Scenario::read(text).unwrap_or_else(|_| imported())
}

fn board(mut board: Value) -> Scenario {
    board["warren"] = 1.into();
    Scenario::read(&board.to_string()).unwrap()
}

fn each(count: usize, make: impl Fn(usize) -> Value) -> Vec<Value> {
    (0..count).map(make).collect()
}

fn bind(source: &str, destination: &str, key: &str) -> Value {
    json!({"source": source, "destination": destination, "routing_key": key})
}

fn publishers(count: usize) -> Scenario {
    board(json!({
        "publishers": each(count, |n| json!({"name": format!("till-{n}"), "exchange": "sales", "routing_key": "sale"})),
        "exchanges": [{"name": "sales"}], "queues": [{"name": "ledger"}], "bindings": [bind("sales", "ledger", "sale")],
        "consumers": [{"name": "clerk", "queues": ["ledger"]}],
    }))
}

fn pipeline() -> Scenario {
    let steps = ["fetch", "parse", "check", "enrich", "price", "store", "notify"];
    let worker = |n: usize| {
        let forward = steps.get(n + 1).map(|next| json!({"routing_key": next}));
        json!({"name": format!("{}-worker", steps[n]), "queues": [steps[n]], "forward": forward})
    };
    board(json!({"queues": each(7, |n| json!({"name": steps[n]})), "consumers": each(7, worker)}))
}

/// An export that grew over the years: one busy exchange, one shared retry loop, and many odds and ends.
fn estate() -> Scenario {
    let name = |n: usize| {
        format!("{}.{}", ["claims", "policy", "Broker"][n % 3], ["intake", "auditTrail", "sync"][n / 3 % 3])
            + &"s".repeat(n / 9)
    };
    let mut queues =
        each(24, |n| json!({"name": name(n), "arguments": {"x-dead-letter-exchange": "redelivery"}}));
    queues.extend(
        ["redelivery.wait", "quarantine", "letters.out", "letters.failed"].map(|name| json!({"name": name})),
    );
    let mut bindings = each(15, |n| bind("happenings", &name(n), &format!("event.{}.changed", name(n))));
    bindings
        .extend(each(4, |n| bind(&format!("partner-{}-inbound-exchange", n / 2), &name(15 + n), "inbound")));
    bindings.extend([bind("redelivery", "redelivery.wait", ""), bind("letters", "letters.out", "letter.#")]);
    let exchanges = [
        "happenings",
        "redelivery",
        "letters",
        "unused",
        "partner-0-inbound-exchange",
        "partner-1-inbound-exchange",
    ];
    board(
        json!({"exchanges": exchanges.map(|name| json!({"name": name, "type": "topic"})), "queues": queues, "bindings": bindings}),
    )
}

fn shards(count: usize) -> Scenario {
    board(json!({
        "exchanges": [{"name": "by-customer", "type": "x-consistent-hash"}],
        "queues": each(count, |n| json!({"name": format!("shard-{n}")})),
        "bindings": each(count, |n| bind("by-customer", &format!("shard-{n}"), "1")),
        "consumers": each(count, |n| json!({"name": format!("worker-{n}"), "queues": [format!("shard-{n}")]})),
    }))
}

fn boards() -> Vec<(String, Scenario)> {
    let own = [
        ("workers", read(WORKERS)),
        ("ladder", read(LADDER)),
        ("services", read(SERVICES)),
        ("publishers", publishers(10)),
        ("pipeline", pipeline()),
        ("estate", estate()),
        ("four shards", shards(4)),
        ("sixteen shards", shards(16)),
    ];
    let more = std::env::var("WARREN_BOARDS").unwrap_or_default();
    let files = more.split(':').filter(|path| !path.is_empty());
    let more = files.map(|path| (path, read(&std::fs::read_to_string(path).unwrap())));
    own.into_iter().chain(more).map(|(name, board)| (name.into(), board)).collect()
}

fn opened(board: &Scenario, size: [f64; 2]) -> Viewport {
    let mut view = Viewport::default();
    view.open(
        Rc::new(board.clone()),
        Screen { size, has_toolbar: true, has_narration: true, ..Screen::default() },
    );
    view
}

fn names(layout: &Layout) -> Vec<&str> {
    layout.nodes.iter().map(|node| &*node.id.name).collect()
}

/// Two wires that lie on each other for a stretch, so that one cannot tell which goes where.
fn run_together(one: &Course, other: &Course) -> bool {
    let (Course::Runs(one), Course::Runs(other)) = (one, other) else { return false };
    let stretch = |run: &[[i32; 2]]| Rect::around(run[0], [2, 2]).union(Rect::around(run[1], [2, 2]));
    one.windows(2).map(stretch).any(|a| {
        other.windows(2).map(stretch).any(|b| {
            let union = a.union(b);
            a.touches(b) && (a.width + b.width - union.width).max(a.height + b.height - union.height) > 20
        })
    })
}

fn faults(view: &Viewport) -> Vec<String> {
    let (layout, mut faults) = (&view.layout, Vec::new());
    let mut things: Vec<(String, Rect)> =
        layout.nodes.iter().map(|it| (it.id.to_string(), it.rect)).collect();
    let ends = |wire: usize| [layout.wires[wire].from, layout.wires[wire].to];
    let called = |wire: usize| ends(wire).map(|end| &*layout.nodes[end].id.name).join(" to ");
    for (number, wire) in layout.wires.iter().enumerate() {
        for (_, node) in layout.nodes.iter().enumerate().filter(|(card, _)| !ends(number).contains(card)) {
            if wire.course.samples(8).into_iter().any(|at| Rect::around(at, [2, 2]).touches(node.rect)) {
                faults.push(format!("{} passes under {}", called(number), node.id));
            }
        }
        for (earlier, other) in layout.wires[..number].iter().enumerate() {
            if wire.from != other.from && wire.to != other.to && run_together(&wire.course, &other.course) {
                faults.push(format!("{} runs on {}", called(number), called(earlier)));
            }
        }
        let place = layout.labels[number];
        if view.detail == Detail::Full && wire.is_worded() && place.pose != LabelPose::Tucked {
            let label = layout.label_rect(number, place).grown(-1);
            let mut badges = (0..layout.nodes.len()).filter_map(|card| layout.badge(card));
            faults.extend(
                badges.any(|it| it.touches(label)).then(|| format!("{} covers a badge", called(number))),
            );
            things.push((called(number), label));
        }
    }
    if view.detail == Detail::Brief {
        things.extend(layout.captions(view.lettering).into_iter().map(|it| (it.text, it.rect)));
    }
    let [_, top, bottom] = view.screen.margins();
    let [[left, top], [right, bottom]] =
        [[0.0, top - 14.0], [view.screen.size[0], view.screen.size[1] - bottom + 14.0]]
            .map(|corner| view.camera.to_board(corner).map(|along| along as i32));
    let clear = Rect { left, top, width: right - left, height: bottom - top };
    for (number, (name, rect)) in things.iter().enumerate() {
        faults.extend((!clear.contains(*rect)).then(|| format!("{name} is out of view")));
        let covered = things[..number].iter().filter(|(_, other)| other.touches(*rect));
        faults.extend(covered.map(|(other, _)| format!("{name} covers {other}")));
    }
    faults
}

#[test]
fn nothing_overlaps_and_everything_can_be_read() {
    let mut found = Vec::new();
    for (name, board) in boards() {
        for size in LAPTOP {
            let view = opened(&board, size);
            let (bounds, scale) = (view.layout.bounds().unwrap(), view.camera.scale);
            let used = [0, 1].map(|it| {
                f64::from([bounds.width, bounds.height][it]) * scale / f64::from(view.screen.room()[it])
            });
            println!("{name} {size:?}: {} cards at {scale:.2}, using {used:.2?}", view.layout.nodes.len());
            let mut faults = faults(&view);
            let letters = scale * if view.detail == Detail::Full { 14.0 } else { view.lettering.into() };
            faults.extend((letters < 8.6).then(|| format!("names are {letters} px high")));
            faults.extend(
                (scale < 0.86 && used[0].min(used[1]) < 0.5).then(|| format!("it uses only {used:?}")),
            );
            found.extend(faults.into_iter().map(|fault| format!("{name} {size:?}: {fault}")));
        }
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn each_group_opens_without_overlaps_and_folds_again() {
    let mut found = Vec::new();
    for (name, board) in boards() {
        let mut view = opened(&board, LAPTOP[0]);
        let folded = view.layout.clone();
        for group in folded.nodes.iter().filter(|node| !node.members.is_empty()) {
            view.unfold(&group.id);
            println!(
                "{name}, {} open: {} cards at {:.2}",
                group.id,
                view.layout.nodes.len(),
                view.camera.scale
            );
            assert!(
                group.members.iter().all(|card| !view.layout.is_group(view.layout.number(card).unwrap()))
            );
            let faults =
                faults(&view).into_iter().filter(|fault| view.fitted || !fault.ends_with("out of view"));
            found.extend(faults.map(|fault| format!("{name}, {} open: {fault}", group.id)));
            view.fold();
            assert_eq!(names(&view.layout), names(&folded));
        }
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn repeated_shapes_fold_and_the_odd_one_out_does_not() {
    let groups = |board: &Scenario| {
        let view = opened(board, LAPTOP[0]);
        let big = view.layout.nodes.iter().filter(|node| node.members.len() > 5);
        big.map(|node| format!("{} {}", node.members.len(), node.id)).collect::<Vec<_>>()
    };
    assert_eq!(groups(&read(WORKERS)), ["20 consumer billing-1"]);
    assert_eq!(groups(&read(LADDER)), ["28 exchange celery_delayed_27", "28 queue celery_delayed_27"]);
    assert_eq!(
        groups(&read(SERVICES)),
        ["20 queue orders.work", "20 queue orders.retry", "20 queue orders.parked"]
    );
    let mut odd = read(WORKERS);
    odd.consumers[0].queues.push("billing.failed".into());
    assert_eq!(groups(&odd), ["19 consumer billing-2"]);
}

#[test]
fn ten_publishers_keep_their_buttons_however_they_came() {
    let mut added = publishers(1);
    added.place_missing();
    (1..10).for_each(|_| {
        _ = added.add_node(NodeKind::Publisher, Some(&NodeId::new(NodeKind::Exchange, "sales")))
    });
    for board in [publishers(10), added] {
        let view = opened(&board, LAPTOP[1]);
        assert_eq!((view.detail, view.layout.nodes.len(), faults(&view)), (Detail::Full, 13, vec![]));
    }
}

#[test]
fn a_board_that_someone_has_laid_out_opens_as_it_is_drawn() {
    let mut board = read(WORKERS);
    board.lay_out();
    assert!(opened(&board, LAPTOP[0]).is_overview());
    let billing = NodeId::new(NodeKind::Queue, "billing");
    board.set_position(&billing, [-400, -300]);
    let mut view = opened(&board, LAPTOP[0]);
    assert!(view.shows_positions() && view.offers_overview());
    view.show_overview(Some(true));
    assert!(view.is_overview());
    assert_eq!(*view.layout.scenario, board);
}

#[test]
fn one_retry_loop_can_be_isolated_by_a_card_or_by_a_key() {
    let mut view = opened(&read(SERVICES), LAPTOP[0]);
    let mut shown = |part| {
        view.show(Some(part));
        assert_eq!((view.detail, faults(&view)), (Detail::Full, vec![]));
        names(&view.layout).join(" ")
    };
    let tax = "events retry requeue tax.work tax.retry";
    assert_eq!(shown(Part::Around(NodeId::new(NodeKind::Queue, "tax.work"))), tax);
    assert_eq!(shown(Part::Around(NodeId::new(NodeKind::Queue, "tax.retry"))), tax);
    let key = |key: &str| Part::Key { exchange: "events".into(), key: key.into() };
    assert_eq!(shown(key("tax.due")), tax);
    assert_eq!(shown(key("nobody.cares")), "events unrouted unrouted.messages");
    assert_eq!(
        shown(key("orders.eu.placed")),
        "events retry requeue orders.work orders.retry emails.work emails.retry"
    );
}

#[test]
fn dead_letters_that_keep_their_key_are_followed_by_it() {
    let teams = ["red", "blue"];
    let work = |team| json!({"name": team, "arguments": {"x-dead-letter-exchange": "dlx"}});
    let mut bindings = teams.map(|team| bind("in", team, &format!("{team}.#"))).to_vec();
    bindings.extend(teams.map(|team| bind("dlx", &format!("{team}-dead"), &format!("{team}.*"))));
    let board = board(json!({
        "publishers": teams.map(|team| json!({"name": format!("{team}-app"), "exchange": "in", "routing_key": format!("{team}.{{{{n}}}}")})),
        "exchanges": [{"name": "in", "type": "topic"}, {"name": "dlx", "type": "topic"}],
        "queues": [work("red"), work("blue"), {"name": "red-dead"}, {"name": "blue-dead"}], "bindings": bindings,
    }));
    let mut view = opened(&board, LAPTOP[0]);
    for (kind, name) in
        [(NodeKind::Publisher, "red-app"), (NodeKind::Queue, "red"), (NodeKind::Queue, "red-dead")]
    {
        view.show(Some(Part::Around(NodeId::new(kind, name))));
        assert_eq!(names(&view.layout).join(" "), "red-app in dlx red red-dead", "{name}");
    }
}

#[test]
fn names_that_differ_look_different_however_short_they_must_be() {
    let mut sorted = vec![
        "reconciliation-worker-1",
        "reconciliation-worker-2",
        "reconciliation-worker-12",
        "größenänderung1",
        "größenänderung2",
    ];
    sorted.extend([
        "orders.europe.priority.retry",
        "orders.america.priority.retry",
        "consumer-1",
        "consumer-2",
        "q",
    ]);
    sorted.sort_unstable();
    let starts = telling_starts(&sorted);
    for most in 8..32 {
        let short: BTreeSet<_> =
            sorted.iter().zip(&starts).map(|(name, &at)| abridged(name, at, most)).collect();
        assert_eq!(short.len(), sorted.len(), "{short:?}");
        assert!(short.iter().all(|name| name.chars().count() <= most), "{short:?}");
    }
    assert_eq!(wrapped("case.fulfilmentConfirmed", 0, 12, 3), ["case.", "fulfilment", "Confirmed"]);
}

#[test]
fn beside_code_and_on_a_phone_a_big_board_is_still_legible() {
    for board in [read(WORKERS), read(LADDER), shards(16)] {
        for size in [[450.0, 638.0], [390.0, 720.0]] {
            let view = opened(&board, size);
            assert!(view.detail != Detail::Distant && view.camera.scale > 0.33, "{}", view.camera.scale);
            assert_eq!(faults(&view), [""; 0]);
        }
    }
}

#[test]
fn on_a_phone_the_keys_of_one_wire_have_room_between_its_cards() {
    let bindings = ["a", "b", "c"].map(|key| bind("in", "jobs", key));
    let board =
        board(json!({"exchanges": [{"name": "in"}], "queues": [{"name": "jobs"}], "bindings": bindings}));
    let layout = Layout::new(&board, Flow::Column);
    let keys = layout.label_rect(0, layout.labels[0]);
    assert!(layout.nodes[0].rect.bottom() < keys.top && keys.bottom() < layout.nodes[1].rect.top);
}

#[test]
fn a_small_board_fills_a_big_screen() {
    let scale = |size| opened(&warren::state::first_visit(), size).camera.scale;
    assert_eq!(scale(LAPTOP[1]), 1.0);
    assert!(scale([1920.0, 950.0]) > 1.5);
}

#[test]
fn the_largest_boards_fold_and_open() {
    let count = (warren::scenario::limits::NODES - 1) / 2;
    let mut view = opened(&shards(count), LAPTOP[0]);
    assert_eq!(names(&view.layout), ["by-customer", "shard-0", "worker-0"]);
    view.go_to(&NodeId::new(NodeKind::Queue, "shard-777"));
    assert_eq!((view.layout.nodes.len(), view.detail, view.is_astray), (2 * count + 1, Detail::Full, false));
}
