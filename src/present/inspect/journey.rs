//! What happened to one message, step by step.

use std::collections::BTreeMap;

use super::{Attempt, attempts};
use crate::broker::Millis;
use crate::present::narration::{Line, describe_with_fault, without_implied};
use crate::sim::{Cause, Event, EventKind, JobNo, Timeline};

/// A message in a loop has thousands of steps: this many are shown from each end.
const STEPS_AT_EACH_END: usize = 20;

/// Reading a journey or a route may replay history, so keep this and let it [`follow`](Self::follow) the run.
pub struct Journey {
    pub job: JobNo,
    read_to_step: u64,
    has_gap: bool,
    /// Otherwise some steps were too far back to look up.
    is_whole: bool,
    events: Vec<Event>,
    /// By the step of each arrival at the broker.
    routes: BTreeMap<u64, Vec<Attempt>>,
}

pub struct JourneyStep {
    pub step: u64,
    pub at: Millis,
    pub line: Line,
    pub cause: Option<Cause>,
    /// For an arrival at the broker: each binding tried.
    pub attempts: Vec<Attempt>,
    /// Steps were left out before this one.
    pub follows_gap: bool,
}

impl Journey {
    pub fn read(timeline: &Timeline, job: JobNo) -> Self {
        let (read_to_step, trace) = (timeline.step_count(), timeline.lookback().trace(job));
        let (events, is_whole) = (trace.events, trace.is_whole);
        Self { job, read_to_step, has_gap: false, is_whole, events, routes: BTreeMap::new() }
    }

    /// Adds what has happened since. After a rewind it keeps the steps that now lie ahead.
    pub fn follow(&mut self, timeline: &Timeline) {
        let log = timeline.events();
        let unread = log.partition_point(|event| event.step <= self.read_to_step);
        self.has_gap |= unread == 0 && !log.is_empty();
        self.events.extend(log.range(unread..).filter(|event| event.job == Some(self.job)).cloned());
        if self.events.len() > 4 * STEPS_AT_EACH_END {
            self.events.drain(2 * STEPS_AT_EACH_END..self.events.len() - 2 * STEPS_AT_EACH_END);
        }
        self.read_to_step = self.read_to_step.max(timeline.step_count());
    }

    /// Heavy traffic outran the log, so steps may be missing until the journey is read again.
    pub fn has_gap(&self) -> bool {
        self.has_gap
    }

    /// What to say under the steps, if some could not be looked up.
    pub fn caveat(&self) -> Option<&'static str> {
        (!self.is_whole)
            .then_some("This run is too long to look through at once, so some steps may be missing.")
    }

    pub fn events_up_to(&self, step: u64) -> &[Event] {
        &self.events[..self.events.partition_point(|event| event.step <= step)]
    }

    pub fn steps(&mut self, timeline: &Timeline) -> Vec<JourneyStep> {
        let mut told = without_implied(self.events.iter().collect());
        let is_cut = told.len() > 2 * STEPS_AT_EACH_END;
        if is_cut {
            told.drain(STEPS_AT_EACH_END..told.len() - STEPS_AT_EACH_END);
        }
        let mut lookback = timeline.lookback();
        let step = |(index, event): (usize, &Event)| {
            let attempts = match &event.kind {
                EventKind::Arrived { message, .. } if was_routed(&self.events, event.step) => {
                    let mut explain = || {
                        let then = lookback.world_before(event.step)?;
                        Some(attempts(&then.broker().query_route(message, true), message, then.scenario()))
                    };
                    self.routes.entry(event.step).or_insert_with(|| explain().unwrap_or_default()).clone()
                }
                _ => Vec::new(),
            };
            let line = describe_with_fault(timeline, event, "it");
            let follows_gap = is_cut && index == STEPS_AT_EACH_END;
            JourneyStep {
                step: event.step,
                at: event.at,
                line,
                cause: event.cause.clone(),
                attempts,
                follows_gap,
            }
        };
        told.into_iter().enumerate().map(step).collect()
    }
}

/// A publish that the broker refuses, as it does one to a missing exchange, is never routed.
fn was_routed(events: &[Event], step: u64) -> bool {
    events.iter().any(|event| event.step == step && matches!(event.kind, EventKind::Broker(_)))
}
