//! Looks up the past, by replaying whatever the log no longer holds.

use super::player::Player;
use crate::sim::turn::Effects;
use crate::sim::{Event, EventKind, JobNo, Timeline, World};

/// In the units of [`World::work`].
const MOST_WORK: u64 = 100_000;

/// Replays aside from the playhead, until it has done as much work as one task of a page can afford.
pub struct Lookback<'a> {
    timeline: &'a Timeline,
    effects: Effects,
    work_left: u64,
}

/// A job's events up to the playhead.
pub struct Trace {
    pub events: Vec<Event>,
    /// Otherwise events may be missing, as they lie too far from any snapshot and from the log.
    pub is_whole: bool,
}

impl Timeline {
    pub fn lookback(&self) -> Lookback<'_> {
        let effects = Effects { records_events: true, ..Effects::default() };
        Lookback { timeline: self, effects, work_left: MOST_WORK }
    }

    pub fn journey(&self, job: JobNo) -> Vec<Event> {
        self.lookback().trace(job).events
    }

    pub(super) fn step_aside(&self, player: &mut Player, effects: &mut Effects) -> bool {
        player.peek(&self.moves).is_some_and(|next| player.take(next, effects).is_ok())
    }
}

impl Lookback<'_> {
    /// For a caller that is not a page, and can wait.
    pub fn unhurried(self) -> Self {
        Self { work_left: u64::MAX, ..self }
    }

    pub fn trace(&mut self, job: JobNo) -> Trace {
        let (timeline, is_its) = (self.timeline, |event: &Event| event.job == Some(job));
        let logged: Vec<_> = timeline.log.iter().filter(|event| is_its(event)).cloned().collect();
        let is_logged = logged.first().is_some_and(|event| matches!(event.kind, EventKind::Committed { .. }));
        if is_logged || job.0 > timeline.world().ledger().published {
            return Trace { events: logged, is_whole: true };
        }
        // The log's first step may have lost some of its events.
        let last_step = timeline.log.front().map_or(timeline.step_count(), |event| event.step);
        let mut player =
            timeline.history.snapshot(|snapshot| snapshot.world.ledger().published < job.0).clone();
        let (mut events, mut is_whole) = (Vec::new(), job.0 > player.world.ledger().published);
        while player.world.step_count() < last_step {
            if !self.step(&mut player) {
                is_whole = false;
                break;
            }
            events.extend(self.effects.events.drain(..).filter(is_its));
            if !events.is_empty() && player.world.job_table().live.get(job.0).is_none() {
                break;
            }
        }
        events.extend(logged.into_iter().filter(|event| event.step > player.world.step_count()));
        Trace { events, is_whole }
    }

    /// The world in which this step was taken, unless that is out of reach.
    pub fn world_before(&mut self, step: u64) -> Option<World> {
        let mut player =
            self.timeline.history.snapshot(|snapshot| snapshot.world.step_count() < step).clone();
        while player.world.step_count() + 1 < step {
            self.step(&mut player).then_some(())?;
        }
        Some(player.world)
    }

    fn step(&mut self, player: &mut Player) -> bool {
        let work_before = player.world.work();
        let has_stepped = self.work_left > 0 && self.timeline.step_aside(player, &mut self.effects);
        self.work_left = self.work_left.saturating_sub(player.world.work() - work_before);
        has_stepped
    }
}
