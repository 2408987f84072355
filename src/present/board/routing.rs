//! Leads wires around cards, by the cheapest way over a grid. Wires share a run only if they share a card too,
//! so that a fan reads as one bus and no wire can be mistaken for another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::course::Course;
use super::layout::{Layout, Wire};
use crate::present::geometry::{Curve, Rect};
use crate::scenario::{EdgeKind, Position};

/// Up to this many cards, wires stay curves wherever a curve is clear.
pub const FEW_CARDS: usize = 8;
/// Past these limits the remaining wires are plain curves, so that a board of any size is drawn at once.
const MOST_CHECKED_PAIRS: usize = 100_000;
const MOST_CELLS: i64 = 200_000;
const MOST_STEPS: u32 = 600_000;

const CELL: i32 = 14;
const CLEARANCE: i32 = 5;
/// The stretch before a card that is kept clear for the label of its wire.
const APRON: i32 = 110;
/// The same above a card, for retries, which tend to come down to a row of queues.
const LOFT: i32 = 50;

/// Curves that merely cross are close at no more of their points than this.
const MOST_CLOSE_POINTS: usize = 8;

const SHARED_STEP: u32 = 2;
const FREE_STEP: u32 = 4;
const STEP_ON_ANOTHER_WIRE: u32 = 60;
const CROSSING: u32 = 8;
const BEND: u32 = 18;
/// For a binding that arrives from above or below, where the gap between cards is too low for its key.
const NO_ROOM_FOR_KEY: u32 = 70;
/// For leaving by the left, the right, the top and the bottom. Arriving costs the same by the opposite side.
const SIDES: [u32; 4] = [40, 0, 20, 14];

/// The cards that all the wires along one axis of a cell come from and go to, where they have them in common.
type Owners = Option<[Option<u16>; 2]>;

/// A state is a cell and an axis of travel: twice the cell's number, plus one if upright.
struct Grid {
    corner: Position,
    columns: usize,
    blocked: Vec<bool>,
    tolls: Vec<u8>,
    owners: Vec<Owners>,
    /// For each state, the cost of the best way to it and the state before.
    reached: Vec<(u32, u32)>,
    steps_left: u32,
}

impl Layout {
    pub(super) fn route_wires(&mut self) {
        if self.nodes.len() * self.wires.len() > MOST_CHECKED_PAIRS {
            return;
        }
        let is_small = self.nodes.len() <= FEW_CARDS && !self.is_arranged;
        let mut astray: Vec<bool> =
            (0..self.wires.len()).map(|wire| !self.keeps_curve(wire, is_small)).collect();
        // A fan that is half curves and half runs would cross itself.
        let mut in_fan = vec![[false; 2]; self.nodes.len()];
        for (wire, _) in self.wires.iter().zip(&astray).filter(|(_, astray)| **astray && !is_small) {
            (in_fan[wire.from][0], in_fan[wire.to][1]) = (true, true);
        }
        for (wire, astray) in self.wires.iter().zip(&mut astray) {
            *astray |= wire.from != wire.to && (in_fan[wire.from][0] || in_fan[wire.to][1]);
        }
        if is_small && self.has_tangle(&astray) {
            for (wire, astray) in self.wires.iter().zip(&mut astray) {
                *astray |= wire.is_aside() && wire.from != wire.to;
            }
        }
        let Some(mut grid) = astray.contains(&true).then(|| Grid::new(self)).flatten() else { return };
        let mut order = Vec::new();
        for (number, wire) in self.wires.iter().enumerate() {
            let [from, to] = [wire.from, wire.to].map(|end| self.nodes[end].rect.centre());
            match astray[number] {
                // The longest wire of a fan lays the bus that the others follow.
                true => order.push((i64::from(-(from[0] - to[0]).abs() - (from[1] - to[1]).abs()), number)),
                false => grid.occupy(wire),
            }
        }
        order.sort_unstable();
        for (_, number) in order {
            let wire = &mut self.wires[number];
            if let Some(corners) = grid.search(wire, self.nodes[wire.from].rect, self.nodes[wire.to].rect) {
                wire.course = Course::Runs(corners.into());
            }
            grid.occupy(wire);
        }
    }

    /// Whether a curve off the main road runs along another with which it shares neither its start nor its end.
    fn has_tangle(&self, astray: &[bool]) -> bool {
        let curves = self.wires.iter().zip(astray).filter(|(_, astray)| !**astray);
        let curves: Vec<_> = curves.map(|(wire, _)| (wire, wire.course.samples(CELL / 2))).collect();
        curves.iter().filter(|(wire, _)| wire.is_aside()).any(|(wire, points)| {
            let mut strangers =
                curves.iter().filter(|(other, _)| other.from != wire.from && other.to != wire.to);
            strangers.any(|(_, others)| {
                let is_close = |&&[x, y]: &&Position| {
                    others.iter().any(|[a, b]| (a - x).abs() + (b - y).abs() < CELL * 2 / 3)
                };
                points.iter().filter(is_close).count() > MOST_CLOSE_POINTS
            })
        })
    }

    /// On a small board it tries wider and wider swings around the cards in the way.
    fn keeps_curve(&mut self, wire: usize, is_small: bool) -> bool {
        let Wire { from, to, .. } = self.wires[wire];
        let (start, end) = (self.nodes[from].rect, self.nodes[to].rect);
        let usual = self.curve(start, end);
        let others = || self.nodes.iter().enumerate().filter(|(number, _)| ![from, to].contains(number));
        let clear = |curve: &Curve| !others().any(|(_, node)| curve.crosses(node.rect));
        if !is_small {
            let runs_down = end.top > start.bottom() && (self.flow.is_column() || start.shares_columns(end));
            return from == to || ((usual.is_level() || runs_down) && clear(&usual));
        }
        let sideways = self.flow.is_column() || start.shares_columns(end);
        let swings = [60, -60, 110, -110, 170, -170].map(|swing| Curve::detour(start, end, swing, sideways));
        let found = [usual].into_iter().chain(swings).find(clear);
        found.map(|curve| self.wires[wire].course = Course::Curve(curve)).is_some()
    }
}

impl Grid {
    fn new(layout: &Layout) -> Option<Self> {
        let area = layout.bounds()?.grown(5 * CELL);
        let [columns, rows] = [area.width, area.height].map(|length| i64::from(length / CELL + 1));
        let cells = Some(columns * rows).filter(|&cells| cells <= MOST_CELLS)? as usize;
        let mut grid = Self {
            corner: [area.left, area.top],
            columns: columns as usize,
            blocked: vec![false; cells],
            tolls: vec![0; 2 * cells],
            owners: vec![None; 2 * cells],
            reached: vec![(u32::MAX, 0); 2 * cells],
            steps_left: MOST_STEPS,
        };
        // A closed rim spares the search any check of the grid's edges.
        for cell in 0..cells {
            let is_inner = (grid.columns..cells - grid.columns).contains(&cell) && cell % grid.columns != 0;
            grid.blocked[cell] = !is_inner;
        }
        for node in &layout.nodes {
            let rect = Rect { height: node.room, ..node.rect };
            grid.cells_in(rect.grown(CLEARANCE)).for_each(|cell| grid.blocked[cell] = true);
            for cell in grid.cells_in(rect.grown(CLEARANCE + CELL)) {
                grid.tolls[2 * cell..][..2].iter_mut().for_each(|toll| *toll = 3.max(*toll));
            }
            if node.wires_in.iter().any(|&wire| layout.wires[wire].is_worded()) {
                for cell in grid.cells_in(Rect { left: rect.left - APRON, width: APRON, ..rect }) {
                    grid.tolls[2 * cell + 1] = (4 + (grid.place(cell)[0] + APRON - rect.left) / CELL) as u8;
                }
            }
            if node
                .wires_in
                .iter()
                .any(|&wire| matches!(layout.wires[wire].edges[0].kind, EdgeKind::Retry(_)))
            {
                for cell in grid.cells_in(Rect { top: rect.top - LOFT, height: LOFT, ..rect }) {
                    grid.tolls[2 * cell] = 6;
                }
            }
        }
        Some(grid)
    }

    fn place(&self, cell: usize) -> Position {
        [
            self.corner[0] + (cell % self.columns) as i32 * CELL,
            self.corner[1] + (cell / self.columns) as i32 * CELL,
        ]
    }

    fn nearest(&self, point: Position) -> usize {
        let [x, y] = [0, 1].map(|axis| ((point[axis] - self.corner[axis] + CELL / 2) / CELL).max(0) as usize);
        (y * self.columns + x.min(self.columns - 1)).min(self.blocked.len() - 1)
    }

    /// The first and last column and row within a rectangle.
    fn span(&self, rect: Rect) -> [[usize; 2]; 2] {
        let lines = |start: i32, end: i32, origin: i32| {
            [start + CELL - 1, end].map(|at| ((at - origin) / CELL).max(0) as usize)
        };
        [lines(rect.left, rect.right(), self.corner[0]), lines(rect.top, rect.bottom(), self.corner[1])]
    }

    fn cells_in(&self, rect: Rect) -> impl Iterator<Item = usize> + use<> {
        let ([[left, right], [top, bottom]], columns) = (self.span(rect), self.columns);
        (top..=bottom).flat_map(move |row| row * columns + left..=row * columns + right)
    }

    fn occupy(&mut self, wire: &Wire) {
        let ends = [wire.from, wire.to].map(|end| Some(end as u16));
        for step in wire.course.samples(CELL / 2).windows(2) {
            let is_upright = (step[1][1] - step[0][1]).abs() > (step[1][0] - step[0][0]).abs();
            let state = 2 * self.nearest(step[0]) + usize::from(is_upright);
            let earlier = self.owners[state].unwrap_or(ends);
            self.owners[state] = Some([0, 1].map(|end| ends[end].filter(|_| earlier[end] == ends[end])));
        }
    }

    fn step_cost(&self, state: usize, wire: &Wire) -> u32 {
        let is_kin =
            |[from, to]: [Option<u16>; 2]| from == Some(wire.from as u16) || to == Some(wire.to as u16);
        let crossing = CROSSING * u32::from(self.owners[state ^ 1].is_some_and(|it| !is_kin(it)));
        match self.owners[state].map(is_kin) {
            Some(true) => SHARED_STEP,
            Some(false) => STEP_ON_ANOTHER_WIRE,
            None => FREE_STEP + u32::from(self.tolls[state]) + crossing,
        }
    }

    /// Where a wire can meet a card: the state just outside, what it costs, and the point on the card's edge.
    fn ports(&self, card: Rect, arriving: bool) -> Vec<(usize, u32, Position)> {
        let [[left, right], [top, bottom]] = self.span(card.grown(CLEARANCE));
        let sides = [
            (left - 1, card.left),
            (right + 1, card.right()),
            (top - 1, card.top),
            (bottom + 1, card.bottom()),
        ];
        let mut ports = Vec::new();
        for (side, (line, edge)) in sides.into_iter().enumerate() {
            let axis = side / 2;
            for along in if axis == 0 { top..=bottom } else { left..=right } {
                let cell = if axis == 0 { along * self.columns + line } else { line * self.columns + along };
                let mut point = self.place(cell);
                point[axis] = edge;
                let off_centre = (point[1 - axis] - card.centre()[1 - axis]).abs();
                if !self.blocked[cell] && off_centre <= [card.height, card.width][axis] * 3 / 10 {
                    ports.push((
                        2 * cell + axis,
                        SIDES[side ^ usize::from(arriving)] + off_centre as u32 / 2,
                        point,
                    ));
                }
            }
        }
        ports
    }

    /// The corners of the cheapest way, by A*.
    fn search(&mut self, wire: &Wire, from: Rect, to: Rect) -> Option<Vec<Position>> {
        let (starts, mut ends) = (self.ports(from, false), self.ports(to, true));
        if matches!(wire.edges[0].kind, EdgeKind::Binding(_)) {
            ends.iter_mut()
                .filter(|(state, ..)| state % 2 == 1)
                .for_each(|(_, cost, _)| *cost += NO_ROOM_FOR_KEY);
        }
        let goal = to.grown(CLEARANCE + CELL);
        let gap = |[x, y]: Position| {
            ((goal.left - x).max(x - goal.right()).max(0) + (goal.top - y).max(y - goal.bottom()).max(0))
                as u32
        };
        let (mut open, mut touched, mut best) =
            (BinaryHeap::new(), Vec::new(), None::<(u32, usize, Position)>);
        let mut offers: Vec<_> = starts.iter().map(|&(state, cost, _)| (state, cost, state)).collect();
        while self.steps_left > 0 {
            for (state, cost, before) in offers.drain(..) {
                let cost = cost + self.step_cost(state, wire);
                if !self.blocked[state / 2] && cost < self.reached[state].0 {
                    self.reached[state] = (cost, before as u32);
                    touched.push(state);
                    open.push((
                        Reverse(cost + gap(self.place(state / 2)) * FREE_STEP / CELL as u32),
                        cost,
                        state,
                    ));
                }
            }
            let Some((Reverse(hope), cost, state)) = open.pop() else { break };
            if best.is_some_and(|(least, ..)| least <= hope) {
                break;
            } else if cost > self.reached[state].0 {
                continue;
            }
            self.steps_left -= 1;
            if gap(self.place(state / 2)) == 0
                && let Some(&(_, toll, point)) = ends.iter().find(|(end, ..)| *end == state)
                && best.is_none_or(|(least, ..)| cost + toll < least)
            {
                best = Some((cost + toll, state, point));
            }
            let stride = if state % 2 == 0 { 2 } else { 2 * self.columns };
            offers.extend([(state + stride, cost, state), (state - stride, cost, state)]);
            offers.push((state ^ 1, cost + BEND, state));
        }
        let corners = best.and_then(|(_, mut state, end)| {
            let mut corners = vec![end];
            while let Some(before) = Some(self.reached[state].1 as usize).filter(|&before| before != state) {
                corners.extend((before == state ^ 1).then(|| self.place(state / 2)));
                state = before;
            }
            corners.push(starts.iter().find(|(start, ..)| *start == state)?.2);
            corners.reverse();
            Some(corners)
        });
        touched.into_iter().for_each(|state| self.reached[state].0 = u32::MAX);
        corners
    }
}
