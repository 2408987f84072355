//! A whole board in columns, with each card as level with its neighbours as room allows.

use super::edges::{Graph, reach};
use super::layers::Layers;
use super::{EdgeKind, NodeId, Position};

pub const ROW_GAP: i32 = 28;
/// Room for the label on a wire that hangs down.
pub const HANGING_GAP: i32 = 72;
const COLUMN_GAP: i32 = 64;
pub const ISLAND_GAP: i32 = 64;
const SWEEPS: usize = 9;

/// The gap that a wire needs to show its key.
pub fn gap_for(kind: &EdgeKind, key: &str) -> i32 {
    match kind {
        EdgeKind::Binding(_) => (40 + 8 * key.chars().count().min(24) as i32).max(96),
        EdgeKind::Publish | EdgeKind::Consume => COLUMN_GAP,
        _ => 140,
    }
}

/// Lays out each island of connected cards, then packs the islands into a shape like a screen's.
pub fn arrange(graph: &Graph) -> Vec<Position> {
    let count = graph.nodes.len();
    let mut around = graph.neighbours(|wire| Some((wire.from, wire.to)));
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
    let islands = board.islands();
    let extents: Vec<[i32; 2]> = islands.iter().map(|orders| board.arrange_best(orders)).collect();
    let area: i64 = extents.iter().map(|[w, h]| i64::from(w + ISLAND_GAP) * i64::from(h + ISLAND_GAP)).sum();
    let tallest = extents.iter().map(|[_, height]| *height).max().unwrap_or(0);
    let height_limit = ((area * 2 / 3).isqrt() as i32).max(tallest).max(900);
    let (mut left, mut top, mut right) = (0, 0, 0);
    for ([island, _], [width, height]) in islands.iter().zip(extents) {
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

    /// Each island's cards in two orders to start from: depth first, which suits trees, and outwards from
    /// the island's far end, which suits exchanges that share queues with their neighbours.
    fn islands(&self) -> Vec<[Vec<usize>; 2]> {
        let count = self.around.len();
        let (mut islands, mut island_of) = (Vec::new(), vec![0; count]);
        let (mut seen, mut seen_again) = (vec![false; count], vec![false; count]);
        for &node in &self.layers.order {
            if let Some(&far_end) = reach(&self.around, &[node], &mut seen).last() {
                let outwards = reach(&self.around, &[far_end], &mut seen_again);
                outwards.iter().for_each(|&member| island_of[member] = islands.len());
                islands.push([Vec::new(), outwards]);
            }
            islands[island_of[node]][0].push(node);
        }
        islands
    }

    /// Keeps the first order, which follows the document, unless the second makes wires much shorter.
    fn arrange_best(&mut self, [first, second]: &[Vec<usize>; 2]) -> [i32; 2] {
        self.arrange_island(second);
        let rival = self.wire_length(second);
        let extent = self.arrange_island(first);
        if rival * 10 < self.wire_length(first) * 9 { self.arrange_island(second) } else { extent }
    }

    fn wire_length(&self, island: &[usize]) -> i64 {
        let middle = |node: usize| i64::from(self.positions[node][1] + self.sizes[node][1] / 2);
        let from = |&node: &usize| {
            self.around[node].iter().map(|&it| (middle(it) - middle(node)).abs()).sum::<i64>()
        };
        island.iter().map(from).sum()
    }

    /// Places an island with its corner at the origin, and gives its size.
    fn arrange_island(&mut self, island: &[usize]) -> [i32; 2] {
        let last = island.iter().map(|&node| self.layers.column[node]).max().unwrap_or(0);
        let mut columns = vec![Vec::new(); last + 1];
        let mut room = vec![[0, 0]; last + 1];
        for &node in island {
            self.positions[node] = [0, 0];
            let column = self.layers.column[node];
            room[column] =
                [room[column][0].max(self.sizes[node][0]), room[column][1].max(self.gap_after[node])];
            if !self.around[node].iter().any(|&other| self.layers.below[other] == Some(node)) {
                columns[column].push(node);
            }
        }
        for sweep in 0..SWEEPS {
            for step in 0..=last {
                let column = if sweep % 2 == 0 { step } else { last - step };
                self.settle(&mut columns[column], sweep);
            }
        }
        let top = island.iter().map(|&node| self.positions[node][1]).min().unwrap_or(0);
        let height =
            island.iter().map(|&node| self.positions[node][1] + self.sizes[node][1] - top).max().unwrap_or(0);
        // A tall island spreads out, or its wires would run almost upright, too close to tell apart.
        let spread = height / 8.max(last as i32);
        let mut lefts = vec![0];
        room.iter().for_each(|[width, gap]| lefts.push(lefts[lefts.len() - 1] + width + spread.max(*gap)));
        for &node in island {
            let (column, width) = (self.layers.column[node], self.sizes[node][0]);
            self.positions[node] =
                [lefts[column] + (room[column][0] - width) / 2, self.positions[node][1] - top];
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
