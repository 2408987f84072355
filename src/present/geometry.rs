//! Rectangles and the curves between them, in board pixels.

pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub fn around([x, y]: [i32; 2], [width, height]: [i32; 2]) -> Self {
        Self { left: x - width / 2, top: y - height / 2, width, height }
    }

    pub fn right(self) -> i32 {
        self.left + self.width
    }

    pub fn bottom(self) -> i32 {
        self.top + self.height
    }

    pub fn centre(self) -> [i32; 2] {
        [self.left + self.width / 2, self.top + self.height / 2]
    }

    pub fn union(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self { left, top, width: right - left, height: bottom - top }
    }

    pub fn shares_columns(self, other: Self) -> bool {
        self.left < other.right() && other.left < self.right()
    }

    pub fn touches(self, other: Self) -> bool {
        self.shares_columns(other) && self.top < other.bottom() && other.top < self.bottom()
    }

    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn grown(self, by: i32) -> Self {
        Self {
            left: self.left - by,
            top: self.top - by,
            width: self.width + 2 * by,
            height: self.height + 2 * by,
        }
    }

    pub fn moved(self, [x, y]: [i32; 2]) -> Self {
        Self { left: self.left + x, top: self.top + y, ..self }
    }
}

/// The least gap in which a wire still runs straight from one side to the other.
const CLEARANCE: i32 = 16;
/// Keeps a wire that runs up beside one that runs down.
const UPWARD_LANE: i32 = 30;
/// Keeps confirms beside the publishes that they answer.
const ANSWER_LANE: i32 = 18;

/// A cubic Bézier curve: start, two controls, end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Curve(pub [[i32; 2]; 4]);

impl Curve {
    /// The wire from one card to another. `downward` prefers tops and bottoms to sides.
    pub fn between(from: Rect, to: Rect, downward: bool) -> Self {
        let ([from_x, from_y], [to_x, to_y]) = (from.centre(), to.centre());
        let (ahead, below) = (to.left - from.right(), to.top - from.bottom());
        let above = from.top - to.bottom();
        if from == to {
            let ([left, right], top) = ([from_x - 24, from_x + 24], from.top);
            Self([[right, top], [right + 30, top - 56], [left, top - 56], [left, top]])
        } else if ahead >= CLEARANCE && !(downward && below >= CLEARANCE) {
            let bend = ahead / 2 + (ahead / 2).min((to_y - from_y).abs() / 5);
            Self([
                [from.right(), from_y],
                [from.right() + bend, from_y],
                [to.left - bend, to_y],
                [to.left, to_y],
            ])
        } else if below >= CLEARANCE || (below > 0 && from.shares_columns(to)) {
            Self::upright([from_x, from.bottom()], [to_x, to.top])
        } else if above >= CLEARANCE || (above > 0 && from.shares_columns(to)) {
            Self::upright([from_x + UPWARD_LANE, from.top], [to_x + UPWARD_LANE, to.bottom()])
        } else {
            Self::detour(from, to, 50 + (from_x - to_x).abs() / 10, false)
        }
    }

    /// A wire that swings out below both cards, or above them if `swing` is negative; with `sideways`, to the right
    /// or the left.
    pub fn detour(from: Rect, to: Rect, swing: i32, sideways: bool) -> Self {
        let axis = usize::from(!sideways);
        let side =
            |rect: Rect| if swing > 0 { [rect.right(), rect.bottom()] } else { [rect.left, rect.top] }[axis];
        let far = swing + if swing > 0 { side(from).max(side(to)) } else { side(from).min(side(to)) };
        Self([(from, side(from)), (from, far), (to, far), (to, side(to))].map(|(rect, out)| {
            let mut point = rect.centre();
            point[axis] = out;
            point
        }))
    }

    /// Whether it passes under a card, give or take a corner.
    pub fn crosses(self, card: Rect) -> bool {
        let corners = self.0.map(|[left, top]| Rect { left, top, width: 0, height: 0 });
        corners.into_iter().reduce(Rect::union).is_some_and(|hull| hull.grown(1).touches(card))
            && (1..24).any(|step| self.around(f64::from(step) / 24.0, 4).touches(card))
    }

    fn around(self, progress: f64, by: i32) -> Rect {
        let [x, y] = self.at(progress);
        Rect { left: x as i32, top: y as i32, width: 0, height: 0 }.grown(by)
    }

    fn upright(start: [i32; 2], end: [i32; 2]) -> Self {
        let half = (end[1] - start[1]) / 2;
        let bend = half + half.signum() * half.abs().min((end[0] - start[0]).abs() / 6);
        Self([start, [start[0], start[1] + bend], [end[0], end[1] - bend], end])
    }

    /// Whether it runs forward from the side of one card to the side of the other.
    pub fn is_level(self) -> bool {
        let [start, first, second, end] = self.0;
        start[1] == first[1] && start[0] < first[0] && second[0] < end[0]
    }

    pub fn reversed(self) -> Self {
        let [start, first, second, end] = self.0;
        Self([end, second, first, start])
    }

    /// The same curve, moved aside for traffic in the other direction.
    pub fn answer_lane(self) -> Self {
        let level = self.0[0][1] == self.0[1][1];
        Self(self.0.map(|[x, y]| if level { [x, y + ANSWER_LANE] } else { [x + ANSWER_LANE, y] }))
    }

    /// `progress` runs from 0 to 1.
    pub fn at(self, progress: f64) -> Point {
        let rest = 1.0 - progress;
        let weights = [
            rest * rest * rest,
            3.0 * rest * rest * progress,
            3.0 * rest * progress * progress,
            progress * progress * progress,
        ];
        let mut point = [0.0; 2];
        for ([x, y], weight) in self.0.into_iter().zip(weights) {
            point = [point[0] + f64::from(x) * weight, point[1] + f64::from(y) * weight];
        }
        point
    }

    pub fn middle(self) -> Rect {
        self.around(0.5, 14)
    }

    /// As SVG path data.
    pub fn path(self) -> String {
        let [[a, b], [c, d], [e, f], [g, h]] = self.0;
        format!("M{a} {b}C{c} {d} {e} {f} {g} {h}")
    }
}
