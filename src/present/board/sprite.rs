//! Something that moves over the board, and how it looks.

use crate::present::geometry::Point;
use crate::sim::JobNo;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Message,
    Ok,
    Warn,
    Bad,
    Paper,
    Accent,
    Text,
    Dim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// A whole message, with a sign before its number.
    Chip(Ink, &'static str),
    /// A word about a message.
    Pill(Ink, &'static str),
    Dropped(&'static str),
    Dot(Ink),
}

impl Look {
    pub fn ink(self) -> Ink {
        match self {
            Self::Chip(ink, _) | Self::Pill(ink, _) | Self::Dot(ink) => ink,
            Self::Dropped(_) => Ink::Bad,
        }
    }

    pub fn dot(self) -> Self {
        Self::Dot(self.ink())
    }

    pub fn is_dot(self) -> bool {
        matches!(self, Self::Dot(_))
    }
}

#[derive(Debug)]
pub struct Sprite {
    pub at: Point,
    pub job: Option<JobNo>,
    pub look: Look,
    /// From 0 to 1, as it comes out of a card or fades.
    pub presence: f64,
}

impl Sprite {
    /// What is written on it. A dot has no room for anything.
    pub fn text(&self) -> Option<String> {
        let number = self.job.map(|job| job.0.to_string()).unwrap_or_default();
        match self.look {
            Look::Chip(_, before) | Look::Pill(_, before) => Some(format!("{before}{number}")),
            Look::Dropped(reason) => Some(format!("✕ {number} {reason}")),
            Look::Dot(_) => None,
        }
    }

    pub fn covers(&self, [x, y]: Point) -> bool {
        let reach = if self.look.is_dot() { [9.0, 9.0] } else { [24.0, 16.0] };
        (x - self.at[0]).abs() < reach[0] && (y - self.at[1]).abs() < reach[1]
    }

    /// Messages sent in the same instant stack up, so that each can be read and picked.
    pub fn make_way(&mut self, earlier: &[Sprite]) {
        for other in earlier.iter().filter(|_| !self.look.is_dot()) {
            if other.at == self.at && other.job != self.job {
                self.at[1] -= 26.0;
            }
        }
    }
}
