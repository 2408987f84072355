//! Wraps an island that is too tall or too long: a wide fan into several columns, and a chain into several bands.

use std::collections::BTreeMap;

use super::arrange::Board;

/// Room for wires to pass between the cards of a wrapped fan.
pub const LANE_GAP: i32 = 52;
const BAND_GAP: i32 = 76;
/// A chain is cut only where no more wires than this must lead back to the next band.
const MOST_CUT_WIRES: i32 = 3;

impl Board {
    /// Cuts each run of columns that are taller than `limit` into pieces, and stands those side by side.
    /// It goes by the cards' present positions, and says whether it cut any.
    pub(super) fn wrap_fans(&mut self, island: &[usize], limit: i32) -> bool {
        let columns = self.heads(island);
        let height = |heads: &Vec<usize>| {
            let cards = heads.iter().flat_map(|&head| self.stack(head));
            cards.map(|node| self.sizes[node][1] + LANE_GAP).sum::<i32>() - LANE_GAP
        };
        let heights: Vec<i32> = columns.iter().map(height).collect();
        let is_tall = |column: usize| heights[column] > limit && columns[column].len() > 2;
        let (mut moves, mut first, mut added) = (Vec::new(), 0, 0);
        while first < columns.len() {
            let length = (first..columns.len()).take_while(|&column| is_tall(column)).count().max(1);
            let tallest = (first..first + length).max_by_key(|&column| heights[column]).unwrap_or(first);
            let cuts = if is_tall(first) {
                self.cuts(&columns[tallest], heights[tallest], limit)
            } else {
                Vec::new()
            };
            let mut pieces = BTreeMap::new();
            for &head in columns[first..first + length].iter().flatten() {
                // A card stays with the one card of the run that feeds it.
                let mut feeders = self.around[head].iter().filter_map(|other| pieces.get(other).copied());
                let piece = feeders.next().filter(|&piece| feeders.all(|other| other == piece));
                let piece = piece.unwrap_or_else(|| cuts.partition_point(|&cut| cut < self.middle(head)));
                for node in self.stack(head) {
                    pieces.insert(node, piece);
                    moves.push((node, added + piece * length));
                }
            }
            (first, added) = (first + length, added + cuts.len() * length);
        }
        moves.into_iter().for_each(|(node, by)| self.column[node] += by);
        added > 0
    }

    /// The levels at which a column falls into equal pieces that are about `limit` high.
    fn cuts(&self, heads: &[usize], height: i32, limit: i32) -> Vec<i32> {
        let mut middles: Vec<i32> = heads.iter().map(|&head| self.middle(head)).collect();
        middles.sort_unstable();
        let each = heads.len().div_ceil((height / limit + 1) as usize).max(2);
        (each..heads.len()).step_by(each).map(|rank| middles[rank - 1].midpoint(middles[rank])).collect()
    }

    /// Moves the columns that reach past `limit` to a new band below. `spans` has each column's left and right.
    pub(super) fn wrap_chain(&mut self, island: &[usize], spans: &[[i32; 2]], limit: i32) {
        let mut cut_wires = vec![0; spans.len()];
        let mut levels = vec![[i32::MAX, i32::MIN]; spans.len()];
        for &node in island {
            let (column, top) = (self.column[node], self.positions[node][1]);
            levels[column] = [levels[column][0].min(top), levels[column][1].max(top + self.sizes[node][1])];
            for &other in &self.around[node] {
                cut_wires[column] += self.column[other].cmp(&column) as i32;
            }
        }
        let (mut starts, mut passing) = (vec![0], 0);
        for column in 1..spans.len() {
            passing += cut_wires[column - 1];
            if passing <= MOST_CUT_WIRES && spans[column][1] - spans[starts[starts.len() - 1]][0] > limit {
                starts.push(column);
            }
        }
        starts.push(spans.len());
        let (mut shifts, mut floor) = (Vec::new(), 0);
        for band in starts.windows(2) {
            let used = || levels[band[0]..band[1]].iter().filter(|[top, bottom]| top < bottom);
            let top = used().map(|[top, _]| *top).min().unwrap_or(0);
            shifts.resize(band[1], [-spans[band[0]][0], floor - top]);
            floor += used().map(|[_, bottom]| bottom - top + BAND_GAP).max().unwrap_or(0);
        }
        for &node in island {
            let ([x, y], [across, down]) = (self.positions[node], shifts[self.column[node]]);
            self.positions[node] = [x + across, y + down];
        }
    }
}
