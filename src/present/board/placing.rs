//! Finds each wire's labels a place on it where they cover no card, no other label and, if it can, no other wire.

use std::collections::{BTreeMap, BTreeSet};

use super::course::Course;
use super::labels::{label, summary};
use super::layout::{Flow, Layout, Wire};
use super::names::told_apart;
use super::routing::FEW_CARDS;
use super::wires::LabelPose;
use crate::present::geometry::{Curve, Rect};
use crate::scenario::{EdgeKind, NodeKind, Position};

/// Of more keys on one wire, the rest are counted.
pub const MOST_LABELS: usize = 4;
/// With more wires than this, labels stay in their usual places and a distant board has none.
const MOST_PLACED: usize = 250;
const UPRIGHT_ROOM: i32 = 170;
const HANDLE: i32 = 24;
/// The square around the tip of an arrow that captions leave clear.
const ARROW: i32 = 36;
/// At the small scale of a big board, a label and a queue's last buttons are enlarged towards each other by this.
const BELOW_QUEUE: i32 = 11;
/// Wires are noted in squares of this size.
const SQUARE: i32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelPlace {
    pub at: Position,
    pub pose: LabelPose,
    /// How wide a label may be.
    pub room: i32,
}

/// A wire's words on a board that is seen from afar.
pub struct Caption {
    pub wire: usize,
    pub rect: Rect,
    pub text: String,
}

/// What is on the board so far.
struct Ground {
    /// What Fit shows.
    area: Rect,
    taken: Vec<Rect>,
    /// By row and column: the wire that passes there, or `None` if several do.
    wires: BTreeMap<Position, Option<usize>>,
}

impl Ground {
    fn new(layout: &Layout) -> Self {
        let mut wires = BTreeMap::new();
        for (number, wire) in layout.wires.iter().enumerate() {
            for [x, y] in wire.course.samples(SQUARE) {
                let square = [y, x].map(|along| along.div_euclid(SQUARE));
                wires.entry(square).or_insert(Some(number)).take_if(|other| *other != number);
            }
        }
        Self {
            area: layout.bounds().unwrap_or_default().grown(if layout.flow.is_column() { 4 } else { 12 }),
            taken: layout.nodes.iter().map(|node| Rect { height: node.room, ..node.rect }).collect(),
            wires,
        }
    }

    fn is_free(&self, rect: Rect, wire: usize, heed_wires: bool) -> bool {
        let inner = rect.grown(-2);
        let [left, right, top, bottom] =
            [inner.left, inner.right(), inner.top, inner.bottom()].map(|along| along.div_euclid(SQUARE));
        let is_clear = |row| self.wires.range([row, left]..=[row, right]).all(|(_, it)| *it == Some(wire));
        !self.taken.iter().any(|other| other.touches(rect)) && (!heed_wires || (top..=bottom).all(is_clear))
    }

    /// On the wire if it can be, and else just above or below it, or with `may_lean` to one side.
    fn find(
        &self,
        spots: &[Position],
        size: [i32; 2],
        wire: usize,
        heed_wires: bool,
        may_lean: bool,
    ) -> Option<Rect> {
        let [across, down] = size.map(|length| length / 2 + 2);
        let shifts = [[0, 0], [0, -down], [0, down], [across, 0], [-across, 0]];
        // Beside a stretch that wires share, a label could belong to any of them.
        let is_own = |&&[x, y]: &&Position| {
            !heed_wires || self.wires.get(&[y, x].map(|along| along.div_euclid(SQUARE))) != Some(&None)
        };
        let rects = shifts
            .into_iter()
            .take(if may_lean { 5 } else { 3 })
            .flat_map(|by| spots.iter().filter(is_own).map(move |&at| Rect::around(at, size).moved(by)));
        rects
            .into_iter()
            .find(|&rect| self.area.contains(rect) && self.is_free(rect.grown(1), wire, heed_wires))
    }
}

impl Layout {
    pub(super) fn place_labels(&mut self) {
        self.labels = (0..self.wires.len()).map(|wire| self.usual_place(wire)).collect();
        if self.wires.len() > MOST_PLACED || self.nodes.len() > 4 * MOST_PLACED {
            return;
        }
        let sayings = self.wires.iter().flat_map(|wire| wire.edges.iter().take(MOST_LABELS));
        let sayings: BTreeSet<_> = sayings.filter_map(|edge| label(edge, &self.scenario)).collect();
        self.sayings = sayings.into_iter().take(MOST_PLACED).collect();
        let mut ground = Ground::new(self);
        ground.taken.extend((0..self.nodes.len()).filter_map(|number| self.badge(number)));
        let queues =
            self.nodes.iter().filter(|node| node.id.kind == NodeKind::Queue && self.nodes.len() > FEW_CARDS);
        ground.taken.extend(queues.map(|node| Rect { height: node.room + BELOW_QUEUE, ..node.rect }));
        for wire in self.by_importance() {
            let (place, rect) = self.free_place(wire, &ground);
            self.labels[wire] = place;
            self.worded.extend(self.wires[wire].is_worded().then_some(rect));
            ground.taken.push(rect);
        }
    }

    /// The badge on top of an exchange that the broker does not have.
    pub fn badge(&self, number: usize) -> Option<Rect> {
        let (node, words) = (&self.nodes[number], self.absence(number)?);
        let size = Rect { width: 18 + 6 * words.len() as i32, height: 17, ..node.rect };
        (node.id.kind == NodeKind::Exchange && !self.is_group(number)).then(|| size.moved([12, -12]))
    }

    /// What a wire's label says in its place, if that is too small for all of it.
    pub fn shortened(&self, wire: usize, words: &str, is_key: bool) -> Option<String> {
        let (padding, tenths_per_character) = match is_key {
            true if self.flow.is_narrow() => (12, 67),
            true => (16, 73),
            false => (16, 58),
        };
        let most = (self.labels[wire].room - padding) * 10 / tenths_per_character;
        Some(told_apart(words, &self.sayings, most as usize)).filter(|short| short != words)
    }

    /// Labels with letters of this height, for as many wires as have room for one.
    pub fn captions(&self, lettering: i32) -> Vec<Caption> {
        if self.wires.len() > MOST_PLACED {
            return Vec::new();
        }
        let (mut ground, mut captions) = (Ground::new(self), Vec::new());
        let tip = |wire: &Wire| Rect::around(wire.course.at(1.0).map(|along| along as i32), [ARROW; 2]);
        ground.taken.extend(self.wires.iter().map(tip));
        for wire in self.by_importance() {
            let Some(words) = summary(&self.wires[wire].edges, &self.scenario) else { continue };
            let spots = self.spots(wire);
            let caption = [28, 18, 13, 9].into_iter().find_map(|most| {
                let text = told_apart(&words, &self.sayings, most);
                let size = [(text.chars().count() as i32 * 56 + 50) * lettering / 100, lettering * 5 / 4];
                Some(Caption { wire, rect: ground.find(&spots, size, wire, true, false)?, text })
            });
            ground.taken.extend(caption.as_ref().map(|caption| caption.rect));
            captions.extend(caption);
        }
        captions
    }

    /// Whether a wire ends at a group, and so has one line for all its edges.
    pub fn is_folded(&self, wire: usize) -> bool {
        self.is_group(self.wires[wire].from) || self.is_group(self.wires[wire].to)
    }

    /// Bindings, then other wires with words, then those that have only a handle.
    fn by_importance(&self) -> Vec<usize> {
        let rank = |wire: &Wire| usize::from(wire.is_aside()) + 2 * usize::from(!wire.is_worded());
        (0..3)
            .flat_map(|wanted| (0..self.wires.len()).filter(move |&it| rank(&self.wires[it]) == wanted))
            .collect()
    }

    /// Points along a wire, from the best for a label to the worst.
    fn spots(&self, wire: usize) -> Vec<Position> {
        let Wire { from, to, course, .. } = &self.wires[wire];
        let mut spots = course.samples(10);
        match (self.nodes[*from].wires_out.len(), self.nodes[*to].wires_in.len()) {
            (2.., 1) => spots.reverse(),
            (1, 2..) => {}
            _ => {
                let (before, after) = spots.split_at(spots.len() / 2);
                spots = after.iter().zip(before.iter().rev()).flat_map(|(a, b)| [*a, *b]).collect();
            }
        }
        spots.truncate(80);
        spots
    }

    fn free_place(&self, wire: usize, ground: &Ground) -> (LabelPlace, Rect) {
        let usual = self.labels[wire];
        let usual_rect = self.label_rect(wire, usual);
        let is_curve = matches!(self.wires[wire].course, Course::Curve(_));
        let spots = self.spots(wire);
        let moved = |pose, room, heed_wires| {
            let Rect { width, height, .. } = self.label_rect(wire, LabelPlace { pose, room, ..usual });
            let rect = ground.find(&spots, [width, height], wire, heed_wires, true)?;
            Some((LabelPlace { at: rect.centre(), pose, room }, rect))
        };
        // Across a wide gap, a fan's curves pass far from the usual place.
        let stands_over = self.wires[wire].edges[0].kind == EdgeKind::DefaultPublish
            || matches!(usual.pose, LabelPose::LeansLeft | LabelPose::LeansRight);
        let reach = usual_rect.grown(if stands_over { 8 } else { -6 });
        let is_by_wire = spots.iter().any(|&at| Rect::around(at, [2, 2]).touches(reach));
        let is_in_view = !self.flow.is_column() || ground.area.contains(usual_rect);
        let stays = |heed_wires| {
            let is_free = self.flow == Flow::Picture
                || (is_by_wire && is_in_view && ground.is_free(usual_rect.grown(-1), wire, heed_wires));
            (is_curve && is_free).then_some((usual, usual_rect))
        };
        let worded = |heed_wires| {
            let rooms = [220, UPRIGHT_ROOM, 130, 100, 72];
            stays(heed_wires)
                .or_else(|| rooms.into_iter().find_map(|room| moved(LabelPose::Centred, room, heed_wires)))
        };
        let is_small = self.nodes.len() <= FEW_CARDS && is_curve;
        worded(true)
            .or_else(|| worded(false))
            .or(is_small.then_some((usual, usual_rect)))
            .or_else(|| moved(LabelPose::Tucked, HANDLE, false))
            .unwrap_or((LabelPlace { pose: LabelPose::Tucked, ..usual }, usual_rect))
    }

    /// What a wire's labels cover. It follows the stylesheet's sizes, for the widest of the fonts that it names.
    pub fn label_rect(&self, wire: usize, LabelPlace { at, pose, room }: LabelPlace) -> Rect {
        let (edges, is_folded) = (&self.wires[wire].edges, self.is_folded(wire));
        let (mut size, mut lift) = ([HANDLE, -4], 0);
        for edge in edges.iter().take(if is_folded { 1 } else { MOST_LABELS + 1 }) {
            let text = if is_folded { summary(edges, &self.scenario) } else { label(edge, &self.scenario) };
            let text = text.unwrap_or_default();
            let (length, is_key) = (text.chars().count() as i32, *text == *edge.key);
            let natural = 16 + length * if is_key { 73 } else { 62 } / 10;
            let [width, height] = match (pose, &edge.kind) {
                (LabelPose::Tucked, _) => return Rect::around(at, [HANDLE; 2]),
                _ if is_folded => [natural.min(room), 24],
                (LabelPose::Level { tight: true }, EdgeKind::DefaultPublish) => [24, natural],
                (LabelPose::Level { .. }, EdgeKind::DefaultPublish) => {
                    lift = 19;
                    [64, 33]
                }
                (_, EdgeKind::Binding(_)) if !is_key && natural > room => {
                    [room, 8 + 13 * (natural / room + 2).min(4)]
                }
                _ => [natural.min(room), 24],
            };
            size = [size[0].max(width), size[1] + height + 4];
        }
        let lean = match pose {
            LabelPose::LeansLeft => -size[0] / 2 - 6,
            LabelPose::LeansRight => size[0] / 2 + 6,
            _ => 0,
        };
        Rect::around(at, size).moved([lean, -lift])
    }

    fn usual_place(&self, number: usize) -> LabelPlace {
        let wire @ Wire { from, to, course, .. } = &self.wires[number];
        let [x, y] = course.middle().centre();
        let Course::Curve(curve @ Curve([start, first, _, end])) = *course else {
            return LabelPlace { at: [x, y], pose: LabelPose::Centred, room: UPRIGHT_ROOM };
        };
        let downward = self.flow.is_column() && start[0] == first[0] && start[1] < end[1];
        // Wires that fan out or in run together at their middles, so a label goes by the card that its wire has to itself.
        let at = match (wire.is_worded(), self.nodes[*from].wires_out.len(), self.nodes[*to].wires_in.len()) {
            (true, 2.., 1) if curve.is_level() => [x, end[1]],
            (true, 1, 2..) if curve.is_level() => [x, start[1]],
            (true, 2.., _) if downward => [end[0], end[1] - 26],
            _ => [x, y],
        };
        let (pose, room) = if curve.is_level() {
            (LabelPose::Level { tight: end[0] - start[0] < 66 }, (end[0] - start[0] - 10).max(72))
        } else if self.wire_between(*to, *from).is_some() && start[1] < end[1] {
            // Two wires side by side turn their labels away from each other.
            (LabelPose::LeansLeft, UPRIGHT_ROOM)
        } else if self.wire_between(*to, *from).is_some()
            || (start[0] == end[0] && (end[1] - start[1]).abs() < 50)
        {
            // A label would hide all of a short wire.
            (LabelPose::LeansRight, UPRIGHT_ROOM)
        } else {
            (LabelPose::Centred, UPRIGHT_ROOM)
        };
        LabelPlace { at, pose, room }
    }
}
