//! The board of a running server: what its clients have declared, and a card for each connection.

mod programs;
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

struct Columns {
    publishers_end: i32,
    exchanges_middle: i32,
    queues: i32,
    consumers: i32,
}

const COLUMNS: Columns = Columns { publishers_end: 190, exchanges_middle: 340, queues: 520, consumers: 800 };

/// A connection stands in the scenario as a consumer if it has taken from a queue, and else as a publisher.
#[derive(Default)]
pub struct Drawing {
    pub scenario: Rc<Scenario>,
    /// A connection may publish to many places, which a scenario cannot say.
    pub more_edges: Rc<[Edge]>,
    /// Where someone has put cards that no document holds.
    moved: BTreeMap<NodeId, Position>,
}

impl Drawing {
    pub fn of(scenario: Rc<Scenario>) -> Self {
        Self { scenario, ..Self::default() }
    }

    pub fn shift(&mut self, node: &NodeId, [across, down]: [i32; 2]) {
        if let Some([left, top]) = self.scenario.position(node) {
            Rc::make_mut(&mut self.scenario).set_position(node, [left + across, top + down]);
            self.moved.insert(node.clone(), [left + across, top + down]);
        }
    }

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
            more_edges.extend(targets.map(|target| publish_edge(&from, target)));
        }
        self.finish(board, more_edges, [0, 0]);
    }

    /// The columns count from `origin`, and a card with no neighbour stands at its height.
    fn finish(&mut self, mut board: Scenario, more_edges: Vec<Edge>, origin: Position) {
        self.place(&mut board, &more_edges, origin);
        (self.scenario, self.more_edges) = (Rc::new(board), more_edges.into());
    }

    /// Cards come one by one and mostly before their wires, so each kind has a column of its own.
    fn place(&self, board: &mut Scenario, more_edges: &[Edge], [left, level]: Position) {
        let before: BTreeMap<_, _> = self.scenario.cards().into_iter().collect();
        let mut placed = BTreeMap::new();
        let mut new = Vec::new();
        for (node, position) in board.cards() {
            match position.or(before.get(&node).copied().flatten()).or(self.moved.get(&node).copied()) {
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
                let mut neighbours = edges.iter().chain(more_edges).filter_map(other_end);
                let middle = neighbours.find_map(|it| Some(placed.get(&it)?[1] + it.card_size()[1] / 2));
                placed.insert(node.clone(), free_place(&node, [left, middle.unwrap_or(level)], &placed));
            }
        }
        for (node, _) in board.cards().into_iter().filter(|(_, position)| position.is_none()) {
            placed.get(&node).inspect(|position| board.set_position(&node, **position));
        }
        board.place_missing();
    }
}

fn publish_edge(from: &NodeId, (exchange, key): &(Name, Name)) -> Edge {
    let kind = if exchange.is_empty() { EdgeKind::DefaultPublish } else { EdgeKind::Publish };
    Edge { from: from.clone(), to: first_stop(exchange, key), kind, key: key.clone() }
}

/// The first free place in the card's column, from this height down.
fn free_place(
    node: &NodeId,
    [origin, mut middle]: Position,
    placed: &BTreeMap<NodeId, Position>,
) -> Position {
    let [width, height] = node.card_size();
    let left = origin
        + match node.kind {
            NodeKind::Publisher => COLUMNS.publishers_end - width,
            NodeKind::Exchange => COLUMNS.exchanges_middle - width / 2,
            NodeKind::Queue => COLUMNS.queues,
            NodeKind::Consumer | NodeKind::Program => COLUMNS.consumers,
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
