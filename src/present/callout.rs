//! Where a bubble stands beside the thing that it is about.

use super::geometry::Rect;

/// Between a bubble and what it points at.
pub const GAP: i32 = 10;
const MARGIN: i32 = 6;
/// How much worse it is to cover a pixel of a control than one of a card.
const CONTROL_WEIGHT: i64 = 20;
/// How much worse it is to cover another card than the target's own.
const NEIGHBOUR_WEIGHT: i64 = 8;
/// How many covered pixels of a card are worth standing one pixel further off.
const DISTANCE_WEIGHT: i64 = 100;

/// What a bubble should leave in view.
#[derive(Default)]
pub struct Surroundings {
    pub window: Rect,
    pub controls: Vec<Rect>,
    pub cards: Vec<Rect>,
}

/// The place inside the window that hides least: next to `target`, or next to the card around it.
pub fn place(target: Rect, [width, height]: [i32; 2], around: &Surroundings) -> Rect {
    let window = around.window.grown(-MARGIN);
    let at = |left: i32, top: i32| Rect {
        left: left.min(window.right() - width).max(window.left),
        top: top.min(window.bottom() - height).max(window.top),
        width,
        height,
    };
    let [x, y] = target.centre();
    let (own, others): (Vec<Rect>, Vec<Rect>) = around.cards.iter().partition(|card| card.contains(target));
    let mut places = Vec::new();
    for beside in [target].iter().chain(&own) {
        for top in [beside.top - GAP - height, beside.bottom() + GAP] {
            places.extend([x - width / 2, target.left, target.right() - width].map(|left| at(left, top)));
        }
        for left in [beside.right() + GAP, beside.left - GAP - width] {
            places.extend([y - height / 2, target.top, target.bottom() - height].map(|top| at(left, top)));
        }
    }
    let cost = |place: &Rect| {
        let covered = |rects: &[Rect]| rects.iter().map(|rect| overlap(*rect, *place)).sum::<i64>();
        let [across, down] = gaps(*place, target);
        let [left, top] = tip(*place, target);
        let way = Rect { left, top, width: 1, height: 1 }.union(target);
        // It would seem to point at a control that stands between it and the target.
        let is_misleading = around.controls.iter().any(|it| *it != target && it.touches(way));
        let hidden =
            covered(&around.controls) * CONTROL_WEIGHT + covered(&own) + covered(&others) * NEIGHBOUR_WEIGHT;
        (overlap(target, *place), is_misleading, hidden + i64::from(across.max(down)) * DISTANCE_WEIGHT)
    };
    places.into_iter().min_by_key(cost).unwrap_or(target)
}

/// The point on the bubble's edge that is nearest the middle of the target.
pub fn tip(bubble: Rect, target: Rect) -> [i32; 2] {
    let [x, y] = target.centre();
    [x.min(bubble.right()).max(bubble.left), y.min(bubble.bottom()).max(bubble.top)]
}

/// How far apart two rectangles are, across and down. It is negative where they overlap.
fn gaps(a: Rect, b: Rect) -> [i32; 2] {
    [a.left.max(b.left) - a.right().min(b.right()), a.top.max(b.top) - a.bottom().min(b.bottom())]
}

fn overlap(a: Rect, b: Rect) -> i64 {
    gaps(a, b).map(|gap| i64::from(-gap.min(0))).into_iter().product()
}
