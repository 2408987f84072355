//! The layout for a phone: rows of one or two cards, each row a step further from the publishers.

use super::labels::label;
use super::layout::{Flow, Layout, Node};
use super::placing::MOST_LABELS;
use crate::scenario::{AckMode, NodeKind};

const HALF_ROW_WIDTH: i32 = 180;
/// A consumer or a program that shares a row needs a further line.
const FURTHER_LINE: i32 = 30;
/// Work, Ack, Nack and Reject at a finger's size take two rows on a card that shares its row, and else a wider card.
const TWO_BY_TWO_VERBS: [i32; 2] = [HALF_ROW_WIDTH, 220];
const FOUR_VERBS: [i32; 2] = [250, 164];
/// A program that has a row to itself is wide and low, for its output.
const LONE_PROGRAM: [i32; 2] = [340, 170];
const PLAIN_GAP: i32 = 34;
const LABELLED_GAP: i32 = 54;
const FURTHER_LABEL: i32 = 32;
/// What a publisher has committed is written below its card.
const DATABASE_LINE: i32 = 16;

impl Layout {
    pub(super) fn stack(&mut self) {
        let mut rows = self.rows();
        if let [first, second, ..] = &mut rows[..]
            && self.flow == Flow::ShortColumn
            && first.len() + second.len() == 2
            && self.nodes[first[0]].id.kind == NodeKind::Publisher
        {
            first.append(second);
        }
        let mut top = 0;
        for row in rows.iter().flat_map(|row| row.chunks(2)) {
            top += self.place_row(row, top);
            let wires =
                row.iter().flat_map(|&number| &self.nodes[number].wires_out).map(|&wire| &self.wires[wire]);
            let labels = wires
                .filter(|wire| !row.contains(&wire.to) && label(&wire.edges[0], &self.scenario).is_some())
                .map(|wire| wire.edges.len().min(MOST_LABELS + 1) as i32)
                .max();
            top += labels.map_or(PLAIN_GAP, |count| LABELLED_GAP + (count - 1) * FURTHER_LABEL);
            if labels.is_some() && row.iter().all(|&number| self.nodes[number].id.kind == NodeKind::Publisher)
            {
                top += DATABASE_LINE;
            }
        }
    }

    /// Centres a row on the column, and returns its height.
    fn place_row(&mut self, row: &[usize], top: i32) -> i32 {
        let centres = match *row {
            [left, right] if self.wire_between(left, right).is_some() => [-104, 104],
            [_, _] => [-94, 94],
            _ => [0, 0],
        };
        let mut height = 0;
        for (&number, centre) in row.iter().zip(centres) {
            let node = &mut self.nodes[number];
            let is_by_hand = || self.scenario.consumers[node.index].ack == AckMode::ByHand;
            let half = node.rect.width.min(HALF_ROW_WIDTH);
            [node.rect.width, node.rect.height] = match (node.id.kind, row.len()) {
                (NodeKind::Consumer, 2) if is_by_hand() => TWO_BY_TWO_VERBS,
                (NodeKind::Consumer, _) if is_by_hand() => FOUR_VERBS,
                (NodeKind::Consumer | NodeKind::Program, 2) => [half, node.rect.height + FURTHER_LINE],
                (NodeKind::Program, _) => LONE_PROGRAM,
                (_, 2) => [half, node.rect.height],
                _ => [node.rect.width, node.rect.height],
            };
            node.rect.left = centre - node.rect.width / 2;
            height = height.max(node.rect.height);
        }
        for &number in row {
            let rect = &mut self.nodes[number].rect;
            rect.top = top + (height - rect.height) / 2;
        }
        height
    }

    /// A program stands with the publishers or with the consumers, even before it has wires.
    fn part_played(&self, node: &Node) -> NodeKind {
        match node.id.kind {
            NodeKind::Program if self.scenario.programs[node.index].seems_to_consume() => NodeKind::Consumer,
            NodeKind::Program => NodeKind::Publisher,
            kind => kind,
        }
    }

    /// The cards by their distance from the nearest card that nothing feeds.
    fn rows(&self) -> Vec<Vec<usize>> {
        let mut rows: Vec<Vec<usize>> = Vec::new();
        let mut placed = vec![false; self.nodes.len()];
        let kinds: Vec<_> = self.nodes.iter().map(|node| self.part_played(node)).collect();
        let order = || (0..kinds.len()).filter(|&it| kinds[it] == NodeKind::Publisher).chain(0..kinds.len());
        while let Some(first) = order().find(|&number| !placed[number]) {
            let kind = kinds[first];
            let starts = |&number: &usize| {
                !placed[number]
                    && kinds[number] == kind
                    && (number == first || self.nodes[number].wires_in.is_empty())
            };
            let mut row: Vec<usize> = (0..self.nodes.len()).filter(starts).collect();
            row.iter().for_each(|&number| placed[number] = true);
            while !row.is_empty() {
                let mut next = Vec::new();
                for &wire in row.iter().flat_map(|&number| &self.nodes[number].wires_out) {
                    if !std::mem::replace(&mut placed[self.wires[wire].to], true) {
                        next.push(self.wires[wire].to);
                    }
                }
                rows.push(std::mem::replace(&mut row, next));
            }
        }
        rows
    }
}
