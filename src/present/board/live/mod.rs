//! The board of a running server: what its clients have declared, and a card for each connection.

mod save;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use save::as_playground;

use crate::broker::{DIRECT_REPLY_TO, Name};
use crate::scenario::{
    AckMode, Consumer, Edge, EdgeKind, NodeId, NodeKind, Position, Publisher, Scenario, first_stop,
};
use crate::sim::{ConnectionView, OutsideId};

/// More new cards than this at once are laid out as a block of their own.
const FEW: usize = 24;
/// From the middle of one card to the middle of the next below it.
const ROW_HEIGHT: i32 = 200;
const CLEARANCE: i32 = 12;

/// A connection stands in the scenario as a consumer if it has taken from a queue, and else as a publisher.
#[derive(Default)]
pub struct Drawing {
    pub scenario: Rc<Scenario>,
    /// A connection may publish to many places, which a scenario cannot say.
    pub more_edges: Rc<[Edge]>,
}

impl Drawing {
    /// Cards that were drawn before stay where they are.
    pub fn redraw(&mut self, mut board: Scenario, connections: &[ConnectionView]) {
        let mut more_edges = Vec::new();
        for connection in connections {
            let (name, queues) = (connection.name.clone(), sources(connection));
            let mut targets = connection.targets.iter();
            let from = if queues.is_empty() {
                let (exchange, routing_key) = targets.next().cloned().unwrap_or_default();
                board.publishers.push(Publisher { name, exchange, routing_key, ..Publisher::default() });
                NodeKind::Publisher.named(&connection.name)
            } else {
                let ack = if is_by_hand(connection) { AckMode::ByHand } else { AckMode::AfterWork };
                board.consumers.push(Consumer { name, queues, ack, prefetch: 0, ..Consumer::default() });
                NodeKind::Consumer.named(&connection.name)
            };
            more_edges.extend(targets.map(|(exchange, key)| {
                let kind = if exchange.is_empty() { EdgeKind::DefaultPublish } else { EdgeKind::Publish };
                Edge { from: from.clone(), to: first_stop(exchange, key), kind, key: key.clone() }
            }));
        }
        self.place(&mut board);
        (self.scenario, self.more_edges) = (Rc::new(board), more_edges.into());
    }

    /// Cards come one by one and mostly before their wires, so each kind has a column of its own.
    fn place(&self, board: &mut Scenario) {
        let before: BTreeMap<_, _> = self.scenario.cards().into_iter().collect();
        let mut placed = BTreeMap::new();
        let mut new = Vec::new();
        for (node, position) in board.cards() {
            match before.get(&node).copied().flatten().or(position) {
                Some(position) => _ = placed.insert(node, position),
                None => new.push(node),
            }
        }
        if new.len() <= FEW {
            let edges = board.edges();
            // Clients go beside the queues and exchanges that they use.
            new.sort_by_key(|node| matches!(node.kind, NodeKind::Publisher | NodeKind::Consumer));
            for node in new {
                let other_end = |edge: &Edge| match (edge.from == node, edge.to == node) {
                    (true, _) => Some(edge.to.clone()),
                    (_, true) => Some(edge.from.clone()),
                    _ => None,
                };
                let mut neighbours = edges.iter().filter_map(other_end);
                let middle = neighbours.find_map(|it| Some(placed.get(&it)?[1] + it.card_size()[1] / 2));
                placed.insert(node.clone(), free_place(&node, middle.unwrap_or(0), &placed));
            }
        }
        placed.iter().for_each(|(node, position)| board.set_position(node, *position));
        board.place_missing();
    }
}

/// The first free place in the card's column, from this height down.
fn free_place(node: &NodeId, mut middle: i32, placed: &BTreeMap<NodeId, Position>) -> Position {
    let [width, height] = node.card_size();
    let left = match node.kind {
        NodeKind::Publisher => 0,
        NodeKind::Exchange => 340 - width / 2,
        NodeKind::Queue => 520,
        NodeKind::Consumer | NodeKind::Program => 800,
    };
    let in_column = placed.iter().filter(|(it, [x, _])| *x < left + width && left < x + it.card_size()[0]);
    let spans: BTreeSet<_> =
        in_column.map(|(it, [_, y])| (y - CLEARANCE, y + it.card_size()[1] + CLEARANCE)).collect();
    for (top, bottom) in spans {
        while top < middle + height / 2 && middle - height / 2 < bottom {
            middle += ROW_HEIGHT;
        }
    }
    [left, middle - height / 2]
}

pub fn is_by_hand(connection: &ConnectionView) -> bool {
    &*connection.name == OutsideId::BY_HAND_NAME
}

/// The queues that it has taken from. A client may leave out the name of a queue that the broker named.
fn sources(connection: &ConnectionView) -> Vec<Name> {
    let consumed = connection.status.consuming.iter().map(|consuming| &consuming.queue);
    let queues: BTreeSet<_> = connection.sources.iter().chain(consumed).collect();
    queues
        .into_iter()
        .filter(|queue| !queue.is_empty() && !queue.starts_with(DIRECT_REPLY_TO))
        .cloned()
        .collect()
}
