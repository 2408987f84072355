//! Where each card and wire is drawn. It is pure, and worked out once for each edit.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::present::geometry::{Curve, Rect};
use crate::scenario::{AckMode, Consumer, Edge, EdgeKind, NodeId, NodeKind, Scenario};

/// How the scenario's positions become places on a screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    #[default]
    AsDrawn,
    /// Smaller cards, closer together, so that a small frame need not shrink their text.
    Narrow,
    /// Top to bottom in the order that messages travel, for a phone. It ignores the positions.
    Column,
    /// The same, with a lone publisher beside the card it sends to to save height.
    ShortColumn,
    /// As drawn, with lower cards, since those in a picture have no buttons.
    Picture,
}

/// How much of its width and of its height a narrow board keeps.
const NARROW_PERCENT: [i32; 2] = [82, 89];
/// What one more held delivery adds to a consumer's card.
const DELIVERY_HEIGHT: i32 = 66;
const MORE_READERS_HEIGHT: i32 = 60;
const PICTURE_CARD_HEIGHT: i32 = 84;

impl Flow {
    pub fn is_column(self) -> bool {
        matches!(self, Self::Column | Self::ShortColumn)
    }

    /// A distance on the board, as one in the scenario.
    pub fn widen(self, by: [i32; 2]) -> [i32; 2] {
        if self == Self::Narrow { [0, 1].map(|axis| by[axis] * 100 / NARROW_PERCENT[axis]) } else { by }
    }
}

pub struct Node {
    pub id: NodeId,
    /// Its place in the scenario's list of its kind.
    pub index: usize,
    pub rect: Rect,
    /// How tall it may grow before it covers the card below.
    pub room: i32,
    pub wires_in: Vec<usize>,
    pub wires_out: Vec<usize>,
}

/// Every edge from one card to another shares one wire.
pub struct Wire {
    pub from: usize,
    pub to: usize,
    pub curve: Curve,
    pub edges: Vec<Edge>,
}

#[derive(Default)]
pub struct Layout {
    /// With a position for every card.
    pub scenario: Scenario,
    pub flow: Flow,
    pub nodes: Vec<Node>,
    pub wires: Vec<Wire>,
    numbers: BTreeMap<NodeId, usize>,
}

/// A layout never changes, so it is equal only to itself.
impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Layout {
    pub fn new(scenario: &Scenario, flow: Flow) -> Rc<Self> {
        Self::with_edges(scenario, &[], flow)
    }

    /// Also draws edges that the scenario has no way to say.
    pub fn with_edges(scenario: &Scenario, more_edges: &[Edge], flow: Flow) -> Rc<Self> {
        let mut layout = Self { scenario: scenario.clone(), flow, ..Self::default() };
        layout.scenario.place_missing();
        for (id, position) in layout.scenario.cards() {
            layout.add_node(id, position.unwrap_or_default());
        }
        for edge in layout.scenario.edges().into_iter().chain(more_edges.iter().cloned()) {
            layout.add_edge(edge);
        }
        if flow.is_column() {
            layout.stack();
        }
        for number in 0..layout.wires.len() {
            let Wire { from, to, .. } = layout.wires[number];
            layout.wires[number].curve = layout.clear_curve(from, to);
        }
        layout.make_room();
        Rc::new(layout)
    }

    fn add_node(&mut self, id: NodeId, [left, top]: [i32; 2]) {
        let [width, height] = id.card_size();
        let mut rect = Rect { left, top, width, height };
        if self.flow == Flow::Picture {
            rect.height = height.min(PICTURE_CARD_HEIGHT);
            rect.top += (height - rect.height) / 2;
        } else if self.flow != Flow::AsDrawn {
            let [across, down] = NARROW_PERCENT;
            rect.width = if id.kind == NodeKind::Exchange { width - 18 } else { width * across / 100 };
            rect.height = match id.kind {
                NodeKind::Publisher => 164,
                NodeKind::Exchange => 50,
                NodeKind::Queue => 136,
                NodeKind::Consumer => 146,
                NodeKind::Program => 196,
            };
            rect.left = (left + width / 2) * across / 100 - rect.width / 2;
            rect.top = (top + height / 2) * down / 100 - rect.height / 2;
        }
        let index = self.nodes.last().filter(|last| last.id.kind == id.kind).map_or(0, |last| last.index + 1);
        self.numbers.insert(id.clone(), self.nodes.len());
        self.nodes.push(Node { id, index, rect, room: height, wires_in: Vec::new(), wires_out: Vec::new() });
    }

    fn add_edge(&mut self, edge: Edge) {
        let (Some(from), Some(to)) = (self.number(&edge.from), self.number(&edge.to)) else { return };
        if let Some(wire) = self.wire_between(from, to) {
            return self.wires[wire].edges.push(edge);
        }
        self.nodes[from].wires_out.push(self.wires.len());
        self.nodes[to].wires_in.push(self.wires.len());
        self.wires.push(Wire { from, to, curve: Curve([[0; 2]; 4]), edges: vec![edge] });
    }

    /// The usual curve or, if that would pass under other cards, the smallest detour that does not.
    fn clear_curve(&self, from: usize, to: usize) -> Curve {
        const MOST_CHECKED_PAIRS: usize = 100_000;
        let (start, end) = (self.nodes[from].rect, self.nodes[to].rect);
        let usual = self.curve(start, end);
        let others = || self.nodes.iter().enumerate().filter(|(number, _)| ![from, to].contains(number));
        let clear = |curve: &Curve| !others().any(|(_, node)| curve.crosses(node.rect));
        if self.nodes.len() * self.wires.len() > MOST_CHECKED_PAIRS || clear(&usual) {
            return usual;
        }
        let sideways = self.flow.is_column() || start.shares_columns(end);
        let swings = [60, -60, 110, -110, 170, -170, 250, -250];
        swings
            .into_iter()
            .map(|swing| Curve::detour(start, end, swing, sideways))
            .find(clear)
            .unwrap_or(usual)
    }

    /// A consumer that can hold several deliveries, and a stream with many readers, grow downwards into whatever space is free.
    fn make_room(&mut self) {
        const MOST_MEASURED: usize = 600;
        for number in 0..self.nodes.len() {
            let Node { id: NodeId { kind, .. }, index, rect, .. } = self.nodes[number];
            self.nodes[number].room = rect.height;
            let holds_several = |it: &Consumer| {
                it.ack == AckMode::ByHand && (it.prefetch != 1 || it.queues.len() > 1 || it.is_fleet())
            };
            let most = rect.height
                + match kind {
                    _ if self.nodes.len() > MOST_MEASURED => continue,
                    NodeKind::Consumer if holds_several(&self.scenario.consumers[index]) => DELIVERY_HEIGHT,
                    NodeKind::Queue if self.scenario.queues[index].is_stream() => MORE_READERS_HEIGHT,
                    _ => continue,
                };
            let below = self.nodes.iter().filter(|it| it.rect.top > rect.top && it.rect.shares_columns(rect));
            let free = below.map(|it| it.rect.top - rect.top - 8).min().unwrap_or(most);
            self.nodes[number].room = free.clamp(rect.height, most);
        }
    }

    pub fn number(&self, node: &NodeId) -> Option<usize> {
        self.numbers.get(node).copied()
    }

    /// Why the broker does not have this exchange or queue.
    pub fn absence(&self, number: usize) -> Option<&'static str> {
        let (scenario, Node { id, index, .. }) = (&self.scenario, &self.nodes[number]);
        let (missing, simulated) = match id.kind {
            NodeKind::Exchange => {
                (scenario.exchanges[*index].missing, scenario.exchanges[*index].is_simulated())
            }
            NodeKind::Queue => (scenario.queues[*index].missing, scenario.queues[*index].is_simulated()),
            _ => return None,
        };
        (!simulated).then_some(if missing { "missing" } else { "not simulated" })
    }

    pub fn wire_between(&self, from: usize, to: usize) -> Option<usize> {
        self.nodes[to].wires_in.iter().copied().find(|&wire| self.wires[wire].from == from)
    }

    /// Wires that fan out or in run together at their middles, so a label goes by the card that its wire has to itself.
    pub fn label_spot(&self, wire: usize) -> Rect {
        let Wire { from, to, curve, edges } = &self.wires[wire];
        let worded = !matches!(edges[0].kind, EdgeKind::Publish | EdgeKind::Consume);
        let ([start, first, _, end], [x, y]) = (curve.0, curve.middle().centre());
        let downward = self.flow.is_column() && start[0] == first[0] && start[1] < end[1];
        curve.middle().moved(
            match (worded, self.nodes[*from].wires_out.len(), self.nodes[*to].wires_in.len()) {
                (true, 2.., 1) if curve.is_level() => [0, end[1] - y],
                (true, 1, 2..) if curve.is_level() => [0, start[1] - y],
                (true, 2.., _) if downward => [end[0] - x, end[1] - 26 - y],
                _ => [0, 0],
            },
        )
    }

    pub fn curve(&self, from: Rect, to: Rect) -> Curve {
        Curve::between(from, to, self.flow.is_column())
    }

    /// The way from one card to the next: along a wire, back along one, or else across the board.
    pub fn hop(&self, from: usize, to: usize) -> Curve {
        match (self.wire_between(from, to), self.wire_between(to, from)) {
            (Some(wire), _) => self.wires[wire].curve,
            (_, Some(wire)) => self.wires[wire].curve.reversed(),
            _ => self.curve(self.nodes[from].rect, self.nodes[to].rect),
        }
    }

    /// The hops from one card to another, through a few exchanges if need be.
    pub fn trail(&self, from: usize, to: usize) -> Vec<Curve> {
        const MOST_EXCHANGES: usize = 3;
        self.search_back(from, to, MOST_EXCHANGES).unwrap_or_else(|| vec![self.hop(from, to)])
    }

    fn search_back(&self, from: usize, to: usize, exchanges: usize) -> Option<Vec<Curve>> {
        if let Some(wire) = self.wire_between(from, to) {
            return Some(vec![self.wires[wire].curve]);
        }
        let wires = self.nodes[to].wires_in.iter().map(|&wire| &self.wires[wire]);
        let through =
            wires.filter(|wire| exchanges > 0 && self.nodes[wire.from].id.kind == NodeKind::Exchange);
        through.take(8).find_map(|wire| {
            let mut trail = self.search_back(from, wire.from, exchanges - 1)?;
            trail.push(wire.curve);
            Some(trail)
        })
    }

    /// For each card, whether it is this one, feeds it or is fed by it, however indirectly.
    pub fn related(&self, number: usize) -> Vec<bool> {
        let mut related = vec![false; self.nodes.len()];
        for downstream in [false, true] {
            let (mut seen, mut open) = (vec![false; self.nodes.len()], vec![number]);
            while let Some(number) = open.pop() {
                if !std::mem::replace(&mut seen[number], true) {
                    related[number] = true;
                    let node = &self.nodes[number];
                    for &wire in if downstream { &node.wires_out } else { &node.wires_in } {
                        open.push(if downstream { self.wires[wire].to } else { self.wires[wire].from });
                    }
                }
            }
        }
        related
    }

    /// Around the chosen cards at their tallest, and the middles of the wires between them.
    pub fn bounds(&self, chosen: impl Fn(usize) -> bool) -> Option<Rect> {
        let cards = self.nodes.iter().enumerate().filter(|(number, _)| chosen(*number));
        let middles = self
            .wires
            .iter()
            .filter(|wire| chosen(wire.from) && chosen(wire.to))
            .map(|wire| wire.curve.middle());
        cards.map(|(_, node)| Rect { height: node.room, ..node.rect }).chain(middles).reduce(Rect::union)
    }
}
