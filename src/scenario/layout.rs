//! Positions for cards: all of them in layers, or new ones beside what they are wired to.

use super::edges::{Graph, reach};
use super::layers::Layers;
use super::{EdgeKind, Exchange, NodeId, NodeKind, Position, Scenario};
use crate::broker::{FieldValue, Name};

const ROW_GAP: i32 = 28;
/// Room for the label on a wire that hangs down.
const HANGING_GAP: i32 = 72;
const COLUMN_GAP: i32 = 64;
const ISLAND_GAP: i32 = 64;
const SWEEPS: usize = 9;
/// More cards than this without a position are laid out as a block of their own.
const FEW: usize = 24;

impl Scenario {
    /// Gives every card a new position.
    pub fn lay_out(&mut self) {
        self.positions_mut().for_each(|position| *position = None);
        self.place_missing();
    }

    /// Adds a card for each built-in exchange in use, and finds a place for each card that has none.
    pub fn place_missing(&mut self) {
        self.add_built_in_cards();
        let cards = self.cards();
        let unplaced = cards.iter().filter(|(_, position)| position.is_none()).count();
        if unplaced == 0 {
            return;
        }
        let graph = Graph::new(self);
        if unplaced < cards.len() && unplaced <= FEW {
            return self.place_each(&graph, cards.into_iter().map(|(_, position)| position).collect());
        }
        let bottoms = cards.iter().filter_map(|(node, position)| Some((*position)?[1] + node.card_size()[1]));
        let top = bottoms.max().map_or(0, |bottom| bottom + ISLAND_GAP);
        for (slot, [x, y]) in self.positions_mut().zip(arrange(&graph)) {
            slot.get_or_insert([x, top + y]);
        }
    }

    fn add_built_in_cards(&mut self) {
        let mut used: Vec<Name> = self.publishers.iter().map(|it| it.exchange.clone()).collect();
        used.extend(self.consumers.iter().filter_map(|it| Some(it.forward.as_ref()?.exchange.clone())));
        let ends = self.bindings.iter().flat_map(|binding| binding.ends());
        used.extend(ends.filter(|end| end.kind == NodeKind::Exchange).map(|end| end.name));
        let settings = (self.queues.iter().map(|it| &it.arguments))
            .chain(self.exchanges.iter().map(|it| &it.arguments))
            .chain(self.policies.iter().map(|it| &it.definition));
        for (key, value) in settings.flatten() {
            if let (true, FieldValue::Text(name)) = (key.ends_with("-exchange"), value) {
                used.push(name.clone());
            }
        }
        for name in used {
            let card = Exchange::built_in(&name).filter(|_| self.exchange(&name).is_none());
            self.exchanges.extend(card);
        }
    }

    /// Places first the cards that have a placed neighbour, so that chains grow outwards.
    fn place_each(&mut self, graph: &Graph, mut positions: Vec<Option<Position>>) {
        while let Some(first) = positions.iter().position(Option::is_none) {
            let beside = graph.wires.iter().find_map(|wire| {
                let [[from_width, from_height], [to_width, to_height]] =
                    [wire.edge.from.card_size(), wire.edge.to.card_size()];
                let offset = match wire.edge.kind {
                    EdgeKind::DeadLetter { .. } => [(from_width - to_width) / 2, from_height + HANGING_GAP],
                    _ => {
                        [from_width + gap_for(&wire.edge.kind, &wire.edge.key), (from_height - to_height) / 2]
                    }
                };
                match (positions[wire.from], positions[wire.to]) {
                    (Some([x, y]), None) => Some((wire.to, [x + offset[0], y + offset[1]])),
                    (None, Some([x, y])) => Some((wire.from, [x - offset[0], y - offset[1]])),
                    _ => None,
                }
            });
            let (number, wanted) = beside.unwrap_or_else(|| (first, lone_place(graph, &positions, first)));
            positions[number] = Some(self.place_near(&graph.nodes[number], wanted));
        }
    }

    /// Puts a card at the wanted place, or in the first free one below it.
    pub(super) fn place_near(&mut self, node: &NodeId, [x, mut y]: Position) -> Position {
        let [width, height] = node.card_size();
        let mut in_the_way: Vec<(i64, usize)> = Vec::new();
        for (other, position) in self.cards() {
            let [other_width, other_height] = other.card_size();
            if let Some([left, top]) = position.filter(|_| other != *node)
                && left < x + width + ROW_GAP
                && x < left + other_width + ROW_GAP
            {
                in_the_way.push((top.into(), other_height as usize));
            }
        }
        in_the_way.sort_unstable();
        for (top, other_height) in in_the_way {
            if top < i64::from(y + height + ROW_GAP) {
                y = y.max(top as i32 + other_height as i32 + ROW_GAP);
            }
        }
        self.set_position(node, [x, y]);
        [x, y]
    }
}

/// A card with no wire goes under the last of its kind, or else where its kind usually stands.
fn lone_place(graph: &Graph, positions: &[Option<Position>], number: usize) -> Position {
    let kind = graph.nodes[number].kind;
    let usual_x = |kind: NodeKind| [0, 254, 500, 776][kind as usize];
    let mut placed = graph.nodes.iter().zip(positions).filter_map(|(node, at)| Some((node.kind, (*at)?)));
    let sibling = placed.clone().rfind(|(other, _)| *other == kind);
    sibling.or(placed.next()).map_or([0, 0], |(other, [x, y])| [x + usual_x(kind) - usual_x(other), y])
}

/// The gap that a wire needs to show its key.
fn gap_for(kind: &EdgeKind, key: &str) -> i32 {
    match kind {
        EdgeKind::Binding(_) => (40 + 8 * key.chars().count().min(24) as i32).max(96),
        EdgeKind::Publish | EdgeKind::Consume => COLUMN_GAP,
        _ => 140,
    }
}

/// Lays out each island of connected cards, then packs the islands into a shape like a screen's.
fn arrange(graph: &Graph) -> Vec<Position> {
    let count = graph.nodes.len();
    let mut around = graph.neighbours(&|wire| Some((wire.from, wire.to)));
    graph.wires.iter().for_each(|wire| around[wire.to].push(wire.from));
    let mut board = Board {
        layers: Layers::new(graph),
        sizes: graph.nodes.iter().map(NodeId::card_size).collect(),
        gap_after: vec![COLUMN_GAP; count],
        positions: vec![[0, 0]; count],
        around,
    };
    for wire in graph.wires.iter().filter(|it| board.layers.column[it.to] > board.layers.column[it.from]) {
        board.gap_after[wire.from] = board.gap_after[wire.from].max(gap_for(&wire.edge.kind, &wire.edge.key));
    }
    let (mut islands, mut island_of, mut seen) = (Vec::new(), vec![0; count], vec![false; count]);
    for &node in &board.layers.order {
        if !seen[node] {
            reach(&board.around, &[node], &mut seen).into_iter().for_each(|it| island_of[it] = islands.len());
            islands.push(Vec::new());
        }
        islands[island_of[node]].push(node);
    }
    let extents: Vec<[i32; 2]> = islands.iter().map(|island| board.arrange_island(island)).collect();
    let area: i64 = extents.iter().map(|[w, h]| i64::from(w + ISLAND_GAP) * i64::from(h + ISLAND_GAP)).sum();
    let tallest = extents.iter().map(|[_, height]| *height).max().unwrap_or(0);
    let height_limit = ((area * 2 / 3).isqrt() as i32).max(tallest).max(900);
    let (mut left, mut top, mut right) = (0, 0, 0);
    for (island, [width, height]) in islands.iter().zip(extents) {
        if top + height > height_limit {
            (left, top) = (right + ISLAND_GAP, 0);
        }
        for &node in island {
            board.positions[node][0] += left;
            board.positions[node][1] += top;
        }
        (top, right) = (top + height + ISLAND_GAP, right.max(left + width));
    }
    board.positions
}

struct Board {
    layers: Layers,
    sizes: Vec<[i32; 2]>,
    gap_after: Vec<i32>,
    around: Vec<Vec<usize>>,
    positions: Vec<Position>,
}

impl Board {
    /// A card and those that hang below it.
    fn stack(&self, head: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(head), |&node| self.layers.below[node])
    }

    /// Places an island with its corner at the origin, and gives its size.
    fn arrange_island(&mut self, island: &[usize]) -> [i32; 2] {
        let last = island.iter().map(|&node| self.layers.column[node]).max().unwrap_or(0);
        let mut columns = vec![Vec::new(); last + 1];
        let mut room = vec![[0, 0]; last + 1];
        for &node in island {
            let column = self.layers.column[node];
            room[column] =
                [room[column][0].max(self.sizes[node][0]), room[column][1].max(self.gap_after[node])];
            if !self.around[node].iter().any(|&other| self.layers.below[other] == Some(node)) {
                columns[column].push(node);
            }
        }
        let mut lefts = vec![0];
        room.iter().for_each(|[width, gap]| lefts.push(lefts[lefts.len() - 1] + width + gap));
        for sweep in 0..SWEEPS {
            for step in 0..=last {
                let column = if sweep % 2 == 0 { step } else { last - step };
                self.settle(&mut columns[column], sweep);
            }
        }
        let top = island.iter().map(|&node| self.positions[node][1]).min().unwrap_or(0);
        let mut height = 0;
        for &node in island {
            let (column, [width, own_height]) = (self.layers.column[node], self.sizes[node]);
            self.positions[node] =
                [lefts[column] + (room[column][0] - width) / 2, self.positions[node][1] - top];
            height = height.max(self.positions[node][1] + own_height);
        }
        [lefts[last] + room[last][0], height]
    }

    /// The top that would put a card level with its neighbours on the side that the sweep comes from.
    fn wanted_top(&self, node: usize, sweep: usize) -> i64 {
        let column = &self.layers.column;
        let (mut sum, mut count) = (0, 0);
        for &other in &self.around[node] {
            let side = if sweep.is_multiple_of(2) {
                column[other] < column[node]
            } else {
                column[other] > column[node]
            };
            if side {
                sum += i64::from(self.positions[other][1] + (self.sizes[other][1] - self.sizes[node][1]) / 2);
                count += 1;
            }
        }
        if count == 0 { self.positions[node][1].into() } else { sum / count }
    }

    /// Orders a column by where its stacks want to be, then pushes apart runs of them that would overlap,
    /// each run centred on the mean of its wishes.
    fn settle(&mut self, heads: &mut Vec<usize>, sweep: usize) {
        let mut wishes: Vec<(i64, usize)> = heads
            .iter()
            .enumerate()
            .map(|(place, &head)| (self.wanted_top(head, sweep) + i64::from(self.sizes[head][1] / 2), place))
            .collect();
        wishes.sort_unstable();
        *heads = wishes.iter().map(|&(_, place)| heads[place]).collect();
        let mut runs: Vec<(i64, i64)> = Vec::new();
        let mut offsets = Vec::new();
        let mut offset = 0;
        for (&head, (middle, _)) in heads.iter().zip(wishes) {
            let mut run = (middle - i64::from(self.sizes[head][1] / 2 + offset), 1);
            while let Some((sum, count)) = runs.pop_if(|(sum, count)| *sum / *count > run.0 / run.1) {
                run = (run.0 + sum, run.1 + count);
            }
            runs.push(run);
            let first = offsets.len();
            for node in self.stack(head) {
                offsets.push((node, offset, offsets.len() == first));
                offset += self.sizes[node][1] + HANGING_GAP;
            }
            offset += ROW_GAP - HANGING_GAP;
        }
        let mut shifts =
            runs.into_iter().flat_map(|(sum, count)| (0..count).map(move |_| (sum / count) as i32));
        let mut shift = 0;
        for (node, offset, is_head) in offsets {
            if is_head {
                shift = shifts.next().unwrap_or(shift);
            }
            self.positions[node][1] = shift + offset;
        }
    }
}
