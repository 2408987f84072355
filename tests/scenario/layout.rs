use serde_json::json;
use warren::scenario::{EdgeKind, NodeId, Scenario};

use crate::{WELCOME, node, overlapping, scenario};

fn middle(board: &Scenario, node: &NodeId) -> [i64; 2] {
    [0, 1].map(|axis| i64::from(board.position(node).unwrap()[axis] + node.card_size()[axis] / 2))
}

/// Pairs of left-to-right wires that cross, taken as straight lines.
fn crossings(board: &Scenario) -> usize {
    let lines = board.edges().into_iter().map(|it| [middle(board, &it.from), middle(board, &it.to)]);
    let lines: Vec<_> = lines.filter(|[from, to]| from[0] < to[0]).collect();
    let side = |[a, b]: [[i64; 2]; 2], c: [i64; 2]| {
        ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).signum()
    };
    let splits = |line, [a, b]: [[i64; 2]; 2]| side(line, a) * side(line, b) < 0;
    let crossed = |(index, &line): (usize, _)| {
        lines[..index].iter().filter(|&&it| splits(line, it) && splits(it, line)).count()
    };
    lines.iter().enumerate().map(crossed).sum()
}

/// Services that share one exchange, each with a retry loop, declared in a scrambled order.
fn retrying_services(count: usize) -> Scenario {
    let (mut exchanges, mut queues, mut bindings) = (vec![json!({"name": "events"})], vec![], vec![]);
    for n in (0..count).map(|n| n * 37 % count) {
        let (work, retry, wait) = (format!("work-{n}"), format!("retry-{n}"), format!("wait-{n}"));
        exchanges.insert(0, json!({"name": retry, "type": "fanout"}));
        queues.push(json!({"name": work, "arguments": {"x-dead-letter-exchange": retry}}));
        queues.insert(
            n % queues.len(),
            json!({"name": wait, "arguments": {"x-dead-letter-exchange": "events", "x-message-ttl": 5000}}),
        );
        bindings.push(json!({"source": "events", "destination": work, "routing_key": work}));
        bindings.insert(0, json!({"source": retry, "destination": wait}));
    }
    scenario(json!({"exchanges": exchanges, "queues": queues, "bindings": bindings}))
}

#[test]
fn a_chain_runs_level_from_left_to_right_with_its_dead_letter_queue_below() {
    let mut board = Scenario::read(WELCOME).unwrap();
    let parked = board.add_node(warren::scenario::NodeKind::Queue, None);
    board.connect(&node("queue emails"), &parked).unwrap();
    board.lay_out();
    let chain = ["publisher shop", "exchange orders", "queue emails", "consumer worker-1"]
        .map(|it| middle(&board, &node(it)));
    assert!(chain.windows(2).all(|pair| pair[0][0] < pair[1][0] && pair[0][1] == pair[1][1]), "{chain:?}");
    let below = middle(&board, &parked);
    assert!(below[0] == chain[2][0] && below[1] > chain[2][1]);
}

#[test]
fn a_hundred_queues_with_retry_loops_neither_overlap_nor_cross() {
    let mut board = retrying_services(50);
    board.lay_out();
    assert_eq!((overlapping(&board), crossings(&board)), (None, 0));
    for edge in board.edges().iter().filter(|it| matches!(it.kind, EdgeKind::Binding(_))) {
        assert!(middle(&board, &edge.from)[0] < middle(&board, &edge.to)[0], "{edge:?}");
    }
}

#[test]
fn queues_shared_between_neighbouring_exchanges_are_untangled() {
    let exchanges: Vec<_> = (0..11).map(|n| json!({"name": format!("x{}", n * 7 % 11)})).collect();
    let scrambled = || (0..100).map(|n| n * 37 % 100);
    let queues: Vec<_> = scrambled().map(|n| json!({"name": format!("q{n}")})).collect();
    let bind =
        |exchange, queue| json!({"source": format!("x{exchange}"), "destination": format!("q{queue}")});
    let shared = (0..10).map(|n| bind(n + 1, n * 10));
    let bindings: Vec<_> = scrambled().map(|n| bind(n / 10, n)).chain(shared).collect();
    let mut board = scenario(json!({"exchanges": exchanges, "queues": queues, "bindings": bindings}));
    board.lay_out();
    assert_eq!((overlapping(&board), crossings(&board)), (None, 0));
}

#[test]
fn unconnected_queues_fill_a_shape_like_a_screen() {
    let mut board =
        scenario(json!({"queues": (0..100).map(|n| json!({"name": format!("q{n}")})).collect::<Vec<_>>()}));
    board.lay_out();
    let [width, height] =
        [0, 1].map(|axis| board.queues.iter().map(|it| it.position.unwrap()[axis]).max().unwrap());
    assert!(height < width && width < 3 * height, "{width} by {height}");
}

#[test]
fn cards_that_have_a_position_keep_it() {
    for count in [2, 20] {
        let mut board = retrying_services(count);
        board.set_position(&node("exchange events"), [700, -40]);
        board.place_missing();
        assert_eq!((board.position(&node("exchange events")), overlapping(&board)), (Some([700, -40]), None));
    }
}

#[test]
fn the_longest_chain_stays_within_the_limits() {
    let count = warren::scenario::limits::NODES;
    let dead_letter = |n: usize| json!({"x-dead-letter-exchange": "", "x-dead-letter-routing-key": format!("q{}", (n + 1) % count)});
    let queues: Vec<_> =
        (0..count).map(|n| json!({"name": format!("q{n}"), "arguments": dead_letter(n)})).collect();
    let mut board = scenario(json!({"queues": queues}));
    board.lay_out();
    assert_eq!(board.validate(), Ok(()));
}
