//! A whole board in columns, with each card as level with its neighbours as room allows.

use super::edges::{Graph, reach};
use super::layers::Layers;
use super::packing::{ISLAND_GAP, pack, scale_in};
use super::wrapping::LANE_GAP;
use super::{Edge, EdgeKind, NodeId, Position};

pub const ROW_GAP: i32 = 28;
/// Room for the label on a wire that hangs down.
pub const HANGING_GAP: i32 = 72;
pub const COLUMN_GAP: i32 = 64;
/// Cards that must be wrapped cannot spare more than this for a key.
const MOST_WRAPPED_GAP: i32 = 150;
const SWEEPS: usize = 9;
/// In thousandths: a board that fits its frame at this scale is not wrapped.
const FAIR_SCALE: i32 = 860;
/// In percent, how far cards move apart, across and down, to use room that would stay empty.
const MOST_STRETCH: [i32; 2] = [165, 125];
/// Up to this many cards stay close together.
const MOST_UNSTRETCHED: usize = 6;

/// The gap that a wire needs to show its key.
pub fn gap_for(kind: &EdgeKind, key: &str) -> i32 {
    match kind {
        EdgeKind::Binding(_) => (40 + 8 * key.chars().count().min(24) as i32).max(96),
        EdgeKind::Publish | EdgeKind::Consume => COLUMN_GAP,
        _ => 140,
    }
}

/// Positions for cards of these sizes, at which they can be drawn as large as possible in a frame.
pub fn arrange_in(frame: [i32; 2], cards: Vec<(NodeId, [i32; 2])>, edges: Vec<Edge>) -> Vec<Position> {
    let (nodes, sizes) = cards.into_iter().unzip();
    arrange(&Graph::of(nodes, edges), sizes, frame, usize::MAX)
}

/// Lays out each island of connected cards and packs the islands, wrapping them where that gains much.
/// An island of more than `most_fanned` cards keeps its fans whole.
pub fn arrange(graph: &Graph, sizes: Vec<[i32; 2]>, frame: [i32; 2], most_fanned: usize) -> Vec<Position> {
    let mut board = Board::new(graph, sizes);
    let mut islands: Vec<_> = board.islands().into_iter().map(|orders| board.best_order(orders)).collect();
    islands.sort_by_key(|island| std::cmp::Reverse(island.len()));
    let (plain, layers) = (board.positions.clone(), board.column.clone());
    let area: i64 =
        board.sizes.iter().map(|[w, h]| i64::from(w + ISLAND_GAP) * i64::from(h + ISLAND_GAP)).sum();
    let least_height = ((area * i64::from(frame[1]) / i64::from(frame[0])).isqrt() as i32).max(frame[1]);
    let percents: &[i32] =
        if plain.len() > 300 { &[105, 125, 160] } else { &[100, 112, 125, 140, 156, 175, 196, 220] };
    let mut best = (-1, Vec::new(), [0; 2]);
    for wraps in [false, true] {
        for percent in percents {
            if best.0 >= FAIR_SCALE * 115 {
                break;
            }
            let height = least_height * percent / 100;
            let limit = [(i64::from(height) * i64::from(frame[0]) / i64::from(frame[1])) as i32, height];
            board.positions.clone_from(&plain);
            board.column.clone_from(&layers);
            islands.iter().filter(|_| wraps).for_each(|island| board.wrap(island, limit, most_fanned));
            let extents: Vec<_> = islands.iter().map(|island| board.extent(island)).collect();
            let (corners, size) = pack(&extents, limit);
            let merit = scale_in(frame, size).min(1000) * if wraps { 100 } else { 115 };
            if merit > best.0 {
                for (island, [left, top]) in islands.iter().zip(corners) {
                    for &node in island {
                        board.positions[node] =
                            [board.positions[node][0] + left, board.positions[node][1] + top];
                    }
                }
                best = (merit, board.positions.clone(), size);
            }
        }
    }
    stretched(best.1, &board.sizes, best.2, frame)
}

/// A board that must shrink to fit one way spreads out the other way, which makes room for wires and their labels.
fn stretched(
    mut positions: Vec<Position>,
    sizes: &[[i32; 2]],
    whole: [i32; 2],
    frame: [i32; 2],
) -> Vec<Position> {
    let scale = scale_in(frame, whole).max(1);
    if scale >= 1000 || positions.len() <= MOST_UNSTRETCHED {
        return positions;
    }
    for axis in [0, 1] {
        // A tenth is left for the wires that go around the outside.
        let percent = (frame[axis] * 1000 / scale * 90 / whole[axis].max(1)).clamp(100, MOST_STRETCH[axis]);
        for (position, size) in positions.iter_mut().zip(sizes) {
            position[axis] = (position[axis] + size[axis] / 2) * percent / 100 - size[axis] / 2;
        }
    }
    positions
}

pub(super) struct Board {
    pub column: Vec<usize>,
    pub sizes: Vec<[i32; 2]>,
    pub around: Vec<Vec<usize>>,
    pub positions: Vec<Position>,
    below: Vec<Option<usize>>,
    hangs: Vec<bool>,
    order: Vec<usize>,
    gap_before: Vec<i32>,
}

impl Board {
    fn new(graph: &Graph, sizes: Vec<[i32; 2]>) -> Self {
        let (count, Layers { column, below, order }) = (graph.nodes.len(), Layers::new(graph));
        let mut around = graph.neighbours(|wire| Some((wire.from, wire.to)));
        graph.wires.iter().for_each(|wire| around[wire.to].push(wire.from));
        let mut gap_before = vec![COLUMN_GAP; count];
        for wire in graph.wires.iter().filter(|it| column[it.to] > column[it.from]) {
            gap_before[wire.to] = gap_before[wire.to].max(gap_for(&wire.edge.kind, &wire.edge.key));
        }
        let mut hangs = vec![false; count];
        below.iter().flatten().for_each(|&node| hangs[node] = true);
        Self { column, sizes, around, positions: vec![[0, 0]; count], below, hangs, order, gap_before }
    }

    /// A card and those that hang below it.
    pub fn stack(&self, head: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(head), |&node| self.below[node])
    }

    /// For each column, the cards that hang below no other.
    pub fn heads(&self, island: &[usize]) -> Vec<Vec<usize>> {
        let last = island.iter().map(|&node| self.column[node]).max().unwrap_or(0);
        let mut columns = vec![Vec::new(); last + 1];
        island
            .iter()
            .filter(|&&node| !self.hangs[node])
            .for_each(|&node| columns[self.column[node]].push(node));
        columns
    }

    pub fn middle(&self, node: usize) -> i32 {
        self.positions[node][1] + self.sizes[node][1] / 2
    }

    fn extent(&self, island: &[usize]) -> [i32; 2] {
        let end = |axis: usize| island.iter().map(move |&it| self.positions[it][axis] + self.sizes[it][axis]);
        [0, 1].map(|axis| end(axis).max().unwrap_or(0))
    }

    /// Each island's cards in two orders to start from: depth first, which suits trees, and outwards from
    /// the island's far end, which suits exchanges that share queues with their neighbours.
    fn islands(&self) -> Vec<[Vec<usize>; 2]> {
        let count = self.around.len();
        let (mut islands, mut island_of) = (Vec::new(), vec![0; count]);
        let (mut seen, mut seen_again) = (vec![false; count], vec![false; count]);
        for &node in &self.order {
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
    fn best_order(&mut self, [first, second]: [Vec<usize>; 2]) -> Vec<usize> {
        let [(rival, _), (length, last)] = [&second, &first].map(|order| {
            let last = self.level(order, ROW_GAP);
            (self.wire_length(order), last)
        });
        let mut island = first;
        if rival * 10 < length * 9 {
            island = second;
            self.level(&island, ROW_GAP);
        }
        // A tall island spreads out, or its wires would run almost upright, too close to tell apart.
        let spread = self.extent(&island)[1] / 8.max(last as i32);
        self.space(&island, |gap| gap.max(spread));
        island
    }

    fn wire_length(&self, island: &[usize]) -> i64 {
        let from = |&node: &usize| {
            self.around[node]
                .iter()
                .map(|&it| i64::from(self.middle(it) - self.middle(node)).abs())
                .sum::<i64>()
        };
        island.iter().map(from).sum()
    }

    fn wrap(&mut self, island: &[usize], limit: [i32; 2], most_fanned: usize) {
        if scale_in(limit, self.extent(island)) >= 1000 {
            return;
        }
        // The second time is for a piece that holds a wide fan of its own.
        for most_height in [limit[1], limit[1] * 3 / 2] {
            if island.len() <= most_fanned && self.wrap_fans(island, most_height) {
                self.level(island, LANE_GAP);
            }
        }
        let spans = self.space(island, |gap| gap.min(MOST_WRAPPED_GAP));
        self.wrap_chain(island, &spans, limit[0]);
    }

    /// Gives each card of an island its top, counting from 0, and returns the number of the last column.
    fn level(&mut self, island: &[usize], row_gap: i32) -> usize {
        let mut columns = self.heads(island);
        let last = columns.len() - 1;
        island.iter().for_each(|&node| self.positions[node] = [0, 0]);
        for sweep in 0..SWEEPS {
            for step in 0..=last {
                let column = if sweep % 2 == 0 { step } else { last - step };
                self.settle(&mut columns[column], sweep, row_gap);
            }
        }
        let top = island.iter().map(|&node| self.positions[node][1]).min().unwrap_or(0);
        island.iter().for_each(|&node| self.positions[node][1] -= top);
        last
    }

    /// Gives each card of an island its left, and returns the left and right of each column.
    fn space(&mut self, island: &[usize], gap: impl Fn(i32) -> i32) -> Vec<[i32; 2]> {
        let mut room = vec![[0, 0]; island.iter().map(|&node| self.column[node] + 1).max().unwrap_or(0)];
        for &node in island {
            let [width, before] = &mut room[self.column[node]];
            (*width, *before) = (self.sizes[node][0].max(*width), gap(self.gap_before[node]).max(*before));
        }
        let mut spans: Vec<[i32; 2]> = Vec::new();
        for [width, before] in room {
            let left = spans.last().map_or(0, |[_, right]| right + before);
            spans.push([left, left + width]);
        }
        for &node in island {
            let [left, right] = spans[self.column[node]];
            self.positions[node][0] = left + (right - left - self.sizes[node][0]) / 2;
        }
        spans
    }

    /// The top that would put a card level with its neighbours on the side that the sweep comes from.
    fn wanted_top(&self, node: usize, sweep: usize) -> i64 {
        let column = &self.column;
        // The sum and count for neighbours that head a stack, and for those that hang and count only failing these.
        let mut wishes = [(0, 0); 2];
        for &other in &self.around[node] {
            let side = if sweep.is_multiple_of(2) {
                column[other] < column[node]
            } else {
                column[other] > column[node]
            };
            if side {
                let (sum, count) = &mut wishes[usize::from(self.hangs[other])];
                *sum += i64::from(self.middle(other) - self.sizes[node][1] / 2);
                *count += 1;
            }
        }
        wishes
            .iter()
            .find(|(_, count)| *count > 0)
            .map_or(self.positions[node][1].into(), |(sum, count)| sum / count)
    }

    /// Orders a column by where its stacks want to be, then pushes apart runs of them that would overlap,
    /// each run centred on the mean of its wishes.
    fn settle(&mut self, heads: &mut Vec<usize>, sweep: usize, row_gap: i32) {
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
            offset += row_gap - HANGING_GAP;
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
