//! The way that a wire takes: one curve or, where cards stand in its way, straight runs with round corners.

use std::rc::Rc;

use crate::present::geometry::{Curve, Point, Rect};
use crate::scenario::Position;

const CORNER_RADIUS: i32 = 12;
/// Keeps confirms beside the publishes that they answer.
const ANSWER_SHIFT: i32 = 7;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Course {
    Curve(Curve),
    /// The start, each corner and the end. Each run is level or upright.
    Runs(Rc<[Position]>),
}

fn distance(from: Position, to: Position) -> i32 {
    (to[0] - from[0]).abs() + (to[1] - from[1]).abs()
}

fn towards(from: Position, to: Position, by: i32) -> Position {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]).signum() * by)
}

impl Course {
    fn points(&self) -> &[Position] {
        match self {
            Self::Curve(curve) => &curve.0,
            Self::Runs(corners) => corners,
        }
    }

    /// For a curve, a little more than its length.
    fn length(&self) -> i32 {
        self.points().windows(2).map(|run| distance(run[0], run[1])).sum()
    }

    /// `progress` runs from 0 to 1.
    pub fn at(&self, progress: f64) -> Point {
        if let Self::Curve(curve) = self {
            return curve.at(progress);
        }
        let (mut left, mut point) = ((progress * f64::from(self.length())) as i32, self.points()[0]);
        for &corner in self.points() {
            let by = left.min(distance(point, corner));
            (left, point) = (left - by, towards(point, corner, by));
        }
        point.map(f64::from)
    }

    /// Points along it, from start to end, about `spacing` apart unless it is very long.
    pub fn samples(&self, spacing: i32) -> Vec<Position> {
        let count = (self.length() / spacing).clamp(2, 1000);
        (0..=count).map(|step| self.at(f64::from(step) / f64::from(count)).map(|it| it as i32)).collect()
    }

    pub fn middle(&self) -> Rect {
        Rect::around(self.at(0.5).map(|along| along as i32), [28, 28])
    }

    /// The part of the board that it needs beyond its two cards.
    pub fn reach(&self) -> Rect {
        let corners = if let Self::Runs(corners) = self { &corners[..] } else { &[] };
        corners.iter().map(|&corner| Rect::around(corner, [8, 8])).fold(self.middle(), Rect::union)
    }

    pub fn reversed(&self) -> Self {
        match self {
            Self::Curve(curve) => Self::Curve(curve.reversed()),
            Self::Runs(corners) => Self::Runs(corners.iter().rev().copied().collect()),
        }
    }

    /// The same way, moved aside for traffic in the other direction.
    pub fn answer_lane(&self) -> Self {
        match self {
            Self::Curve(curve) => Self::Curve(curve.answer_lane()),
            Self::Runs(corners) => {
                Self::Runs(corners.iter().map(|at| at.map(|it| it + ANSWER_SHIFT)).collect())
            }
        }
    }

    /// As SVG path data.
    pub fn path(&self) -> String {
        let corners = match self {
            Self::Curve(curve) => return curve.path(),
            Self::Runs(corners) => corners,
        };
        let ([left, top], [right, bottom]) = (corners[0], corners[corners.len() - 1]);
        let mut path = format!("M{left} {top}");
        for turn in corners.windows(3) {
            let radius = CORNER_RADIUS.min(distance(turn[0], turn[1]).min(distance(turn[1], turn[2])) / 2);
            let ([x, y], [[a, b], [c, d]]) = (turn[1], [0, 2].map(|end| towards(turn[1], turn[end], radius)));
            path += &format!("L{a} {b}Q{x} {y} {c} {d}");
        }
        path + &format!("L{right} {bottom}")
    }

    /// A chevron at its end, as SVG path data.
    pub fn arrowhead(&self) -> String {
        let [before, [x, y]] = [2, 1].map(|back| self.points()[self.points().len() - back]);
        let (along_x, along_y) = ((x - before[0]).signum(), (y - before[1]).signum());
        let wing = |side: i32| [x - 7 * along_x + side * along_y, y - 7 * along_y + side * along_x];
        let ([a, b], [c, d]) = (wing(4), wing(-4));
        format!("M{a} {b}L{} {} {c} {d}", x - along_x, y - along_y)
    }
}
