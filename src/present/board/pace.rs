//! How fast simulated time passes. It decides only when steps are seen, never what they are.
//!
//! In light traffic the playhead slows while anything is on a wire, so that each hop can be followed. In heavy
//! traffic, and in every wait, 1× is real time.

use crate::broker::Millis;
use crate::scenario::Scenario;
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
/// A prime, so that a short loop is not always caught at the same point.
const STEPS_BETWEEN_CLOCK_READS: u64 = 127;

#[derive(Default)]
pub struct Pace {
    /// The playhead, finer than the timeline's whole milliseconds.
    pub clock: f64,
    pub heavy: bool,
    stretch_began: u64,
}

/// How long until the next step, unless time stands still.
pub fn wait_ms(timeline: &Timeline) -> Option<u64> {
    let wait = timeline.next_due()?.since(timeline.now());
    (wait < FAR_OFF_MS || timeline.world().in_flight() > 0).then_some(wait)
}

fn floods(scenario: &Scenario, world: &World) -> bool {
    scenario.publishers.iter().any(|publisher| {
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
    fn rate(&self, timeline: &Timeline, latency_ms: u64) -> f64 {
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
        (latency_ms.max(1) as f64 * haste / (HOP_MS * hops as f64)).min(1.0)
    }

    /// Plays `real_ms` worth, or as much of it as there is time for.
    pub fn play(
        &mut self,
        timeline: &mut Timeline,
        scenario: &Scenario,
        real_ms: f64,
        speed_percent: u32,
        has_time: &dyn Fn() -> bool,
    ) {
        self.heavy = self.heavy
            || speed_percent == TOP_SPEED
            || timeline.world().in_flight() > MOST_LIGHT_FLIGHTS
            || self.stretch(timeline) > 3 * PATIENCE_STEPS
            || floods(scenario, timeline.world());
        let mut left_ms = real_ms * f64::from(speed_percent) / 100.0;
        while let Some(wait) = wait_ms(timeline).filter(|_| has_time()) {
            if wait >= LULL_MS && timeline.world().in_flight() == 0 {
                (self.stretch_began, self.heavy) = (timeline.step_count(), speed_percent == TOP_SPEED);
            }
            let rate = self.rate(timeline, scenario.latency_ms);
            // Light traffic changes the rate at each step; heavy traffic is looked at again after a lull's worth.
            let stop = timeline.now().after(if self.heavy { wait.max(LULL_MS) } else { wait });
            let target = (self.clock + left_ms * rate).min(stop.0 as f64).max(self.clock);
            let arrived = timeline.advance(Millis(target as u64), STEPS_BETWEEN_CLOCK_READS);
            let reached = if arrived { target } else { self.clock.max(timeline.now().0 as f64) };
            left_ms -= (reached - self.clock) / rate;
            self.clock = reached;
            if arrived && target < stop.0 as f64 {
                break;
            }
        }
    }
}
