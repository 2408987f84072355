//! Where each card and wire is drawn. It is pure, and worked out once for each edit.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::course::Course;
use super::graph::{Card, Graph, absence};
use super::placing::LabelPlace;
use crate::present::geometry::{Curve, Rect};
use crate::scenario::{AckMode, Consumer, Edge, NodeId, NodeKind, Scenario, arrange_in};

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
    /// For an overview that is seen from afar: every card has room for its name on several lines.
    Wide,
}

/// How much of its width and of its height a narrow board keeps.
const NARROW_PERCENT: [i32; 2] = [82, 89];
const LEAST_GAP: i32 = 3;
/// Cards that overlap by more than this were drawn so.
const MOST_PUSH: i32 = 30;
/// What one more held delivery adds to a consumer's card, and in a column, where its buttons are for fingers.
const DELIVERY_HEIGHTS: [i32; 2] = [66, 94];
const MORE_READERS_HEIGHT: i32 = 60;
const PICTURE_CARD_HEIGHT: i32 = 84;
const GROUP: [i32; 2] = [212, 136];
/// For a name of two lines, and of three.
const WIDE_EXCHANGE_HEIGHTS: [i32; 2] = [76, 114];

impl Flow {
    pub fn is_narrow(self) -> bool {
        self == Self::Narrow || self.is_column()
    }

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
    /// Where the part of its name begins that tells it from the others.
    pub telling: usize,
    /// For a folded group, all its cards. The first of them gives it its `id`.
    pub members: Vec<NodeId>,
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
    pub course: Course,
    pub edges: Vec<Edge>,
}

#[derive(Default)]
pub struct Layout {
    /// With a position for every card.
    pub scenario: Rc<Scenario>,
    pub flow: Flow,
    /// It is laid out for the screen, and takes no notice of the scenario's positions.
    pub is_arranged: bool,
    pub nodes: Vec<Node>,
    pub wires: Vec<Wire>,
    /// For each wire.
    pub labels: Vec<LabelPlace>,
    /// What the labels with words cover.
    pub worded: Vec<Rect>,
    /// What the labels say, each once.
    pub(super) sayings: Vec<String>,
    numbers: BTreeMap<NodeId, usize>,
    wire_numbers: BTreeMap<[i32; 2], usize>,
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
        Self::as_drawn(&Graph::new(scenario, more_edges), flow).finished()
    }

    pub(super) fn as_drawn(graph: &Graph, flow: Flow) -> Self {
        Self::draft(graph, &Vec::from_iter((0..graph.cards.len()).map(|card| vec![card])), flow)
    }

    /// One node for each group of the graph's cards. It is good for measuring until it is [`finished`](Self::finished).
    pub(super) fn draft(graph: &Graph, groups: &[Vec<usize>], flow: Flow) -> Self {
        let mut layout = Self { scenario: graph.scenario.clone(), flow, ..Self::default() };
        let mut numbers = vec![None; graph.cards.len()];
        for group in groups {
            for &card in group {
                numbers[card] = Some(layout.nodes.len());
                layout.numbers.insert(graph.cards[card].id.clone(), layout.nodes.len());
            }
            let members = group.iter().filter(|_| group.len() > 1).map(|&card| graph.cards[card].id.clone());
            layout.add_node(&graph.cards[group[0]], members.collect());
        }
        for link in &graph.links {
            // The wires within a group are folded with it.
            if let (Some(from), Some(to)) = (numbers[link.from], numbers[link.to])
                && (from != to || layout.nodes[from].members.is_empty())
            {
                layout.add_edge(from, to, link.edge.clone());
            }
        }
        if flow.is_column() {
            layout.stack();
        } else if flow == Flow::Narrow {
            layout.part_rows();
        }
        layout.settled()
    }

    /// Narrow cards move closer by more than they shrink, so one may have to give way to the card above it.
    fn part_rows(&mut self) {
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&number| self.nodes[number].rect.top);
        for (place, &number) in order.iter().enumerate() {
            let rect = self.nodes[number].rect;
            let above =
                order[..place].iter().map(|&it| self.nodes[it].rect).filter(|it| it.shares_columns(rect));
            let pushes = above.map(|it| it.bottom() + LEAST_GAP - rect.top);
            self.nodes[number].rect.top += pushes.filter(|&by| by <= MOST_PUSH).fold(0, i32::max);
        }
    }

    /// With its cards placed to fill a frame of this size.
    pub(super) fn arranged(mut self, frame: [i32; 2]) -> Self {
        self.is_arranged = true;
        if self.flow.is_column() {
            return self;
        }
        let cards = self.nodes.iter().map(|node| (node.id.clone(), [node.rect.width, node.rect.height]));
        let edge = |wire: &Wire| {
            let [from, to] = [wire.from, wire.to].map(|end| self.nodes[end].id.clone());
            Edge { from, to, ..wire.edges[0].clone() }
        };
        let positions = arrange_in(frame, cards.collect(), self.wires.iter().map(edge).collect());
        for (node, [left, top]) in self.nodes.iter_mut().zip(positions) {
            node.rect = Rect { left, top, ..node.rect };
        }
        self.settled()
    }

    fn settled(mut self) -> Self {
        for number in 0..self.wires.len() {
            let Wire { from, to, .. } = self.wires[number];
            self.wires[number].course = Course::Curve(self.curve(self.nodes[from].rect, self.nodes[to].rect));
        }
        self.make_room();
        self
    }

    /// With its wires led around cards, and their labels placed.
    pub(super) fn finished(mut self) -> Rc<Self> {
        self.route_wires();
        self.place_labels();
        Rc::new(self)
    }

    fn add_node(&mut self, card: &Card, members: Vec<NodeId>) {
        let (id, [left, top]) = (card.id.clone(), card.position);
        let [width, height] = id.card_size();
        let mut rect = Rect { left, top, width, height };
        if !members.is_empty() {
            [rect.width, rect.height] = GROUP;
        } else if self.flow == Flow::Wide && id.kind == NodeKind::Exchange {
            (rect.width, rect.height) =
                (width.max(170), WIDE_EXCHANGE_HEIGHTS[usize::from(id.name.len() > 16)]);
        } else if self.flow == Flow::Picture {
            rect.height = height.min(PICTURE_CARD_HEIGHT);
            rect.top += (height - rect.height) / 2;
        } else if self.flow.is_narrow() {
            let [across, down] = NARROW_PERCENT;
            rect.width = if id.kind == NodeKind::Exchange { width - 18 } else { width * across / 100 };
            rect.height = match id.kind {
                // On a phone its button is higher.
                NodeKind::Publisher if self.flow.is_column() => 176,
                NodeKind::Publisher => 164,
                NodeKind::Exchange => 50,
                NodeKind::Queue => 136,
                NodeKind::Consumer => 146,
                NodeKind::Program => 196,
            };
            rect.left = (left + width / 2) * across / 100 - rect.width / 2;
            rect.top = (top + height / 2) * down / 100 - rect.height / 2;
        }
        let (index, telling, wires_in, wires_out) = (card.index, card.telling, Vec::new(), Vec::new());
        self.nodes.push(Node { id, index, telling, members, rect, room: height, wires_in, wires_out });
    }

    fn add_edge(&mut self, from: usize, to: usize, edge: Edge) {
        if let Some(wire) = self.wire_between(from, to) {
            return self.wires[wire].edges.push(edge);
        }
        self.nodes[from].wires_out.push(self.wires.len());
        self.nodes[to].wires_in.push(self.wires.len());
        self.wire_numbers.insert([from as i32, to as i32], self.wires.len());
        self.wires.push(Wire { from, to, course: Course::Curve(Curve([[0; 2]; 4])), edges: vec![edge] });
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
                    _ if self.nodes.len() > MOST_MEASURED || self.is_group(number) => continue,
                    NodeKind::Consumer if holds_several(&self.scenario.consumers[index]) => {
                        DELIVERY_HEIGHTS[usize::from(self.flow.is_column())]
                    }
                    NodeKind::Queue if self.scenario.queues[index].is_stream() => MORE_READERS_HEIGHT,
                    _ => continue,
                };
            let below = self.nodes.iter().filter(|it| it.rect.top > rect.top && it.rect.shares_columns(rect));
            let free = below.map(|it| it.rect.top - rect.top - 8).min().unwrap_or(most);
            self.nodes[number].room = free.clamp(rect.height, most);
        }
    }

    /// The node that shows a card: its own, or the group that it is folded into.
    pub fn number(&self, node: &NodeId) -> Option<usize> {
        self.numbers.get(node).copied()
    }

    /// Why the broker does not have this exchange or queue.
    pub fn absence(&self, number: usize) -> Option<&'static str> {
        absence(&self.scenario, self.nodes[number].id.kind, self.nodes[number].index)
    }

    pub fn is_group(&self, number: usize) -> bool {
        !self.nodes[number].members.is_empty()
    }

    pub fn wire_between(&self, from: usize, to: usize) -> Option<usize> {
        self.wire_numbers.get(&[from as i32, to as i32]).copied()
    }

    pub fn label_spot(&self, wire: usize) -> Rect {
        Rect::around(self.labels[wire].at, [28, 28])
    }

    pub fn curve(&self, from: Rect, to: Rect) -> Curve {
        Curve::between(from, to, self.flow.is_column())
    }

    /// The way from one card to the next: along a wire, back along one, or else across the board.
    pub fn hop(&self, from: usize, to: usize) -> Course {
        match (self.wire_between(from, to), self.wire_between(to, from)) {
            (Some(wire), _) => self.wires[wire].course.clone(),
            (_, Some(wire)) => self.wires[wire].course.reversed(),
            _ => Course::Curve(self.curve(self.nodes[from].rect, self.nodes[to].rect)),
        }
    }

    /// The hops from one card to another, through a few exchanges if need be.
    pub fn trail(&self, from: usize, to: usize) -> Vec<Course> {
        const MOST_EXCHANGES: usize = 3;
        self.search_back(from, to, MOST_EXCHANGES).unwrap_or_else(|| vec![self.hop(from, to)])
    }

    fn search_back(&self, from: usize, to: usize, exchanges: usize) -> Option<Vec<Course>> {
        if let Some(wire) = self.wire_between(from, to) {
            return Some(vec![self.wires[wire].course.clone()]);
        }
        let wires = self.nodes[to].wires_in.iter().map(|&wire| &self.wires[wire]);
        let through =
            wires.filter(|wire| exchanges > 0 && self.nodes[wire.from].id.kind == NodeKind::Exchange);
        through.take(8).find_map(|wire| {
            let mut trail = self.search_back(from, wire.from, exchanges - 1)?;
            trail.push(wire.course.clone());
            Some(trail)
        })
    }

    /// Around the cards at their tallest, and the wires between them.
    pub fn bounds(&self) -> Option<Rect> {
        let wires = self.wires.iter().map(|wire| wire.course.reach());
        self.nodes.iter().map(|node| Rect { height: node.room, ..node.rect }).chain(wires).reduce(Rect::union)
    }
}
