//! The card of a consumer with several instances: a cell for each, and a slider for their number.

use std::fmt::Write;

use crate::present::words::{counted, grouped};
use crate::scenario::{AckMode, Consumer};
use crate::sim::{ConsumerView, Health, InstanceView};

/// With more, a cell has no room for its number.
const MOST_NUMBERED: usize = 24;
/// About how much wider than tall the grid is.
const ASPECT: usize = 4;
/// A cell's side in the grid's drawing, with the gap to the next.
const CELL: usize = 10;
/// The slider goes up in ones at first, and then through these.
const LARGE_STOPS: [u32; 14] = [25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 400, 500, 750, 1000];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Idle,
    /// It has deliveries, and is not at work on one.
    Holding,
    Working,
    /// Hung or cut off. The broker still counts on it.
    Stuck,
    Down,
}

impl State {
    pub const ALL: [Self; 5] = [Self::Working, Self::Holding, Self::Idle, Self::Stuck, Self::Down];

    pub fn of(instance: &InstanceView) -> Self {
        match instance.health {
            Health::Running if instance.is_working => Self::Working,
            Health::Running if instance.held > 0 => Self::Holding,
            Health::Running => Self::Idle,
            Health::Hung | Health::CutOff => Self::Stuck,
            Health::Crashed | Health::Reconnecting | Health::Closed => Self::Down,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Holding => "holding",
            Self::Working => "working",
            Self::Stuck => "stuck",
            Self::Down => "down",
        }
    }

    pub fn is_trouble(self) -> bool {
        matches!(self, Self::Stuck | Self::Down)
    }
}

/// The instances in rows, each filled as far as it is loaded.
pub struct Grid<'a> {
    instances: &'a [InstanceView],
    pub columns: usize,
    pub rows: usize,
    /// How many deliveries fill a cell: all that the prefetch allows, or else the most that any instance holds.
    full: u32,
}

impl<'a> Grid<'a> {
    /// There must be at least one instance.
    pub fn new(consumer: &Consumer, instances: &'a [InstanceView]) -> Self {
        let rows = match instances.len() {
            count @ ..=MOST_NUMBERED => count.div_ceil(8),
            count => (count / ASPECT).isqrt().max(3),
        };
        let room = u32::from(consumer.prefetch) * consumer.queues.len() as u32;
        let room = if consumer.ack == AckMode::Auto { 0 } else { room };
        let full = instances.iter().map(|it| it.held).fold(room.max(1), u32::max);
        let columns = instances.len().div_ceil(rows);
        Self { instances, columns, rows: instances.len().div_ceil(columns), full }
    }

    pub fn is_numbered(&self) -> bool {
        self.instances.len() <= MOST_NUMBERED
    }

    pub fn load_percent(&self, instance: &InstanceView) -> u32 {
        (u64::from(instance.held) * 100).div_ceil(self.full.into()) as u32
    }

    pub fn view_box(&self) -> String {
        format!("0 0 {} {}", self.columns * CELL, self.rows * CELL)
    }

    /// An SVG path with an upright stroke for each instance in a state, or with none, for every cell. One path for
    /// each state costs a frame far less than a thousand elements would.
    pub fn strokes(&self, state: Option<State>) -> String {
        let mut path = String::new();
        let cells = self.instances.iter().enumerate();
        for (index, instance) in cells.filter(|(_, it)| state.is_none_or(|state| State::of(it) == state)) {
            let height = match state {
                Some(State::Working | State::Holding) => 2 + self.load_percent(instance) * 6 / 100,
                _ => 8,
            };
            let (left, top) = (index % self.columns * CELL, index / self.columns * CELL);
            _ = write!(path, "M{} {}v-{height}", left + CELL / 2, top + CELL - 1);
        }
        path
    }

    /// The number of the instance at a point, given as shares of the grid's width and height.
    pub fn number_at(columns: usize, count: usize, [across, down]: [f64; 2]) -> u32 {
        let place = |share: f64, cells: usize| ((share * cells as f64) as usize).min(cells - 1);
        (place(down, count.div_ceil(columns)) * columns + place(across, columns) + 1).min(count) as u32
    }
}

/// The number of the first instance in one of these states.
pub fn first_in(view: &ConsumerView, wanted: impl Fn(State) -> bool) -> Option<u32> {
    (1..).zip(&view.instances).find(|(_, it)| wanted(State::of(it))).map(|(number, _)| number)
}

pub fn in_trouble(view: &ConsumerView) -> u64 {
    view.instances.iter().filter(|it| State::of(it).is_trouble()).count() as u64
}

/// Such as "7 working · 1 down".
pub fn census(view: &ConsumerView, wanted: impl Fn(State) -> bool) -> String {
    let states = State::ALL.into_iter().filter(|state| wanted(*state));
    let counts =
        states.map(|state| (view.instances.iter().filter(|it| State::of(it) == state).count(), state));
    let words = counts.filter(|(count, _)| *count > 0);
    Vec::from_iter(words.map(|(count, state)| format!("{} {}", grouped(count as u64), state.word())))
        .join(" · ")
}

/// The line under the grid.
pub fn status(consumer: &Consumer, view: &ConsumerView) -> String {
    // A search plays with a few of them, and the playhead may be before an edit.
    let running = view.instances.len() as u32;
    if running != consumer.instances {
        return format!("{} in this run", size_words(running));
    }
    let busy = census(view, |state| matches!(state, State::Working | State::Holding));
    let (trouble, done) = (census(view, State::is_trouble), format!("{} done", grouped(view.worked_total)));
    match [&*trouble, &*busy] {
        ["", ""] => format!("All idle · {done}"),
        ["", some] | [some, ""] => format!("{some} · {done}"),
        _ => format!("{trouble} · {busy}"),
    }
}

pub fn size_words(instances: u32) -> String {
    counted(instances.into(), "instance")
}

/// The numbers that the slider can give, with the present one among them.
pub fn stops(present: u32) -> Vec<u32> {
    let mut stops = Vec::from_iter((1..=20).chain(LARGE_STOPS));
    if let Err(place) = stops.binary_search(&present) {
        stops.insert(place, present);
    }
    stops
}
