//! How fast simulated time passes. It decides only when steps are seen, never what they are.
//!
//! In light traffic the playhead slows while anything is on a wire, so that each hop can be followed. In heavy
//! traffic, and in every wait, 1× is real time.

use crate::broker::Millis;
use crate::sim::{Timeline, World};

/// The `speed_percent` that plays as fast as the machine can.
pub const TOP_SPEED: u32 = u32::MAX;
pub const HOP_MS: f64 = 400.0;
/// With nothing due sooner than this, as when only the consumer timeout is left, time stands still.
pub const FAR_OFF_MS: u64 = 10 * 60_000;

/// A gap this long ends a stretch of traffic.
const LULL_MS: u64 = 500;
const MOST_LIGHT_FLIGHTS: u64 = 24;
/// An unbroken stretch speeds up after this many steps, and is heavy at three times as many.
const PATIENCE_STEPS: u64 = 90;
/// A publisher with more jobs than this, at five a second or more, is heavy from the start.
const MOST_LIGHT_JOBS: u64 = 20;

#[derive(Default)]
pub struct Pace {
    /// The playhead, finer than the timeline's whole milliseconds.
    pub clock: f64,
    pub heavy: bool,
    stretch_began: u64,
    /// What is left to play of this frame, in real milliseconds at 1×.
    left_ms: Option<f64>,
    at_top_speed: bool,
}

/// How long until the next step, unless time stands still.
pub fn wait_ms(timeline: &Timeline) -> Option<u64> {
    let wait = timeline.next_due()?.since(timeline.now());
    (wait < FAR_OFF_MS || timeline.world().in_flight() > 0).then_some(wait)
}

fn floods(world: &World) -> bool {
    world.scenario().publishers.iter().any(|publisher| {
        let count = publisher.count.unwrap_or(0);
        count > MOST_LIGHT_JOBS
            && publisher.every_ms <= 200 * u64::from(publisher.burst)
            && publisher.start_ms <= world.now().0
            && world.publisher(&publisher.name).is_some_and(|view| view.committed < count)
    })
}

impl Pace {
    /// After someone acted or moved the playhead.
    pub fn start_over(&mut self, timeline: &Timeline) {
        if self.clock as u64 != timeline.now().0 {
            self.clock = timeline.now().0 as f64;
        }
        (self.stretch_began, self.heavy) = (timeline.step_count(), false);
    }

    fn stretch(&self, timeline: &Timeline) -> u64 {
        timeline.step_count().saturating_sub(self.stretch_began)
    }

    /// Simulated milliseconds for each real one at 1×.
    fn rate(&self, timeline: &Timeline) -> f64 {
        let world = timeline.world();
        if self.heavy || world.in_flight() == 0 || world.in_flight() > MOST_LIGHT_FLIGHTS {
            return 1.0;
        }
        let hops = world
            .flights(2)
            .iter()
            .map(|flight| flight.path.len().saturating_sub(1))
            .max()
            .unwrap_or(1)
            .clamp(1, 3);
        let haste = (self.stretch(timeline) as f64 / PATIENCE_STEPS as f64).max(1.0);
        (world.scenario().latency_ms.max(1) as f64 * haste / (HOP_MS * hops as f64)).min(1.0)
    }

    /// Begins a frame that is `real_ms` long. [`Self::play`] then plays it.
    pub fn begin_frame(&mut self, timeline: &Timeline, real_ms: f64, speed_percent: u32) {
        self.at_top_speed = speed_percent == TOP_SPEED;
        self.heavy = self.heavy
            || self.at_top_speed
            || timeline.world().in_flight() > MOST_LIGHT_FLIGHTS
            || self.stretch(timeline) > 3 * PATIENCE_STEPS
            || floods(timeline.world());
        self.left_ms = Some(real_ms * f64::from(speed_percent) / 100.0);
    }

    /// Gives up what is left of the frame.
    pub fn end_frame(&mut self) {
        self.left_ms = None;
    }

    pub fn has_played_frame(&self) -> bool {
        self.left_ms.is_none()
    }

    /// Plays about this much [`work`](Timeline::work) of the frame, and at least one step if one is due.
    /// The caller goes on until the frame is played, a program's turn is awaited, or its own time is up.
    pub fn play(&mut self, timeline: &mut Timeline, most_work: u64) {
        let Some((left_ms, wait)) = self.left_ms.take().zip(wait_ms(timeline)) else { return };
        if wait >= LULL_MS && timeline.world().in_flight() == 0 {
            (self.stretch_began, self.heavy) = (timeline.step_count(), self.at_top_speed);
        }
        let rate = self.rate(timeline);
        // Light traffic changes the rate at each step; heavy traffic is looked at again after a lull's worth.
        let stop = timeline.now().after(if self.heavy { wait.max(LULL_MS) } else { wait }).0 as f64;
        let target = (self.clock + left_ms * rate).min(stop).max(self.clock);
        let (limit, mut arrived) = (timeline.work() + most_work, false);
        while !arrived && timeline.work() < limit {
            arrived = timeline.advance(Millis(target as u64), 1);
        }
        // The rest of the frame is played once the process has taken its turn.
        arrived &= timeline.awaited().is_none();
        let reached = if arrived { target } else { self.clock.max(timeline.now().0 as f64) };
        self.left_ms = (!arrived || target >= stop).then(|| left_ms - (reached - self.clock) / rate);
        self.clock = reached;
    }
}
