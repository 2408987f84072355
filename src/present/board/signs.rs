//! Names for a board seen from afar. As on a map, they keep their size, and give way where they would collide.

use super::names::abridged;
use super::sprite::Ink;
use super::viewport::{Detail, Viewport};
use crate::present::geometry::{Point, Rect};
use crate::scenario::NodeKind;

const HEIGHT: i32 = 13;
const CHARACTER_WIDTH: i32 = 6;
const MOST_CHARACTERS: usize = 34;
const REACH: i32 = CHARACTER_WIDTH * MOST_CHARACTERS as i32;
/// The screen is divided into cells of this size to find collisions.
const CELL: i32 = 3;

pub struct Sign {
    pub card: usize,
    /// In screen pixels.
    pub rect: Rect,
    pub text: String,
    pub ink: Ink,
}

pub fn signs(view: &Viewport) -> Vec<Sign> {
    let (layout, scale) = (&view.layout, view.camera.scale);
    let [across, down] = view.camera.offset.map(|offset| offset as i32);
    let screen = Rect {
        left: -across,
        top: -down,
        width: view.screen.size[0] as i32,
        height: view.screen.size[1] as i32,
    };
    let mut taken = Cells::over(screen.grown(2 * REACH));
    let mut signs = Vec::new();
    for kind in
        [NodeKind::Queue, NodeKind::Exchange, NodeKind::Consumer, NodeKind::Publisher, NodeKind::Program]
    {
        for (number, node) in layout.nodes.iter().enumerate().filter(|(_, node)| node.id.kind == kind) {
            let scaled = |length: i32| (f64::from(length) * scale) as i32;
            let [x, y] = node.rect.centre().map(scaled);
            let hidden = view.dragged.is_some_and(|(card, _)| card == number);
            if hidden || !screen.grown(REACH / 2).contains(Rect { left: x, top: y, width: 0, height: 0 }) {
                continue;
            }
            let (mark, ink) = match kind {
                _ if layout.absence(number).is_some() => ("⚠ ", Ink::Warn),
                NodeKind::Queue => ("", Ink::Message),
                _ => ("", Ink::Dim),
            };
            let mut text = [mark, &abridged(&node.id.name, node.telling, MOST_CHARACTERS)].concat();
            if let Some(more @ 1..) = node.members.len().checked_sub(1) {
                text += &format!(" +{more}");
            }
            let (card_width, height) =
                (scaled(node.rect.width) + 2, (scaled(node.rect.height) + 2).max(HEIGHT));
            let width = card_width.max(6 + CHARACTER_WIDTH * text.chars().count() as i32);
            let centred = Rect { left: x - width / 2, top: y - height / 2, width, height };
            let slack = (width - card_width) / 2;
            if let Some(rect) = [0, -slack, slack]
                .map(|shift| centred.moved([shift, 0]))
                .into_iter()
                .find(|&rect| taken.claim(rect))
            {
                signs.push(Sign { card: number, rect: rect.moved([across, down]), text, ink });
            }
        }
    }
    signs
}

/// A sign is wider than its card, and takes presses for it.
pub fn card_at(view: &Viewport, [x, y]: Point) -> Option<usize> {
    let point = Rect { left: x as i32, top: y as i32, width: 0, height: 0 };
    let signs = (view.detail == Detail::Distant).then(|| signs(view))?;
    signs.into_iter().find(|sign| sign.rect.contains(point)).map(|sign| sign.card)
}

/// The cells are fixed to the board, so that panning does not change which names show.
struct Cells {
    corner: [i32; 2],
    columns: usize,
    taken: Vec<bool>,
}

impl Cells {
    fn over(area: Rect) -> Self {
        let [columns, rows] = [area.width, area.height].map(|length| (length / CELL + 4) as usize);
        Self {
            corner: [area.left, area.top].map(|at| (at.div_euclid(CELL) - 1) * CELL),
            columns,
            taken: vec![false; columns * rows],
        }
    }

    fn claim(&mut self, rect: Rect) -> bool {
        let cell = |at: i32, axis: usize| ((at - self.corner[axis]).max(0) / CELL) as usize;
        let (left, right) = (cell(rect.left, 0), cell(rect.right(), 0));
        let lines = (cell(rect.top, 1)..cell(rect.bottom(), 1))
            .map(|row| row * self.columns + left..row * self.columns + right);
        let lines: Vec<_> = lines.collect();
        let free =
            lines.iter().all(|line| self.taken.get(line.clone()).is_some_and(|cells| !cells.contains(&true)));
        for line in lines.into_iter().filter(|_| free) {
            self.taken[line].fill(true);
        }
        free
    }
}
