//! Looks up the past of one job, by replaying whatever the log no longer holds.

use super::player::Player;
use crate::broker::Route;
use crate::sim::turn::Effects;
use crate::sim::{Event, EventKind, JobNo, Timeline};

/// A look into the past replays this many steps at most.
const MOST_REPLAYED_STEPS: u64 = 200_000;

impl Timeline {
    /// A job's events up to the playhead. It may replay history, so ask only when the job has new events.
    pub fn journey(&self, job: JobNo) -> Vec<Event> {
        let is_its = |event: &Event| event.job == Some(job);
        let logged: Vec<_> = self.log.iter().filter(|event| is_its(event)).cloned().collect();
        let is_whole = logged.first().is_some_and(|event| matches!(event.kind, EventKind::Committed { .. }));
        if is_whole || job.0 > self.world().ledger().published {
            return logged;
        }
        // The log's first step may have lost some of its events.
        let last_step = self.log.front().map_or(self.step_count(), |event| event.step);
        let mut player = self.history.snapshot(|snapshot| snapshot.world.ledger().published < job.0).clone();
        let (mut journey, mut replayed) = (Vec::new(), 0);
        let mut effects = Effects { records_events: true, ..Effects::default() };
        while player.world.step_count() < last_step
            && replayed < MOST_REPLAYED_STEPS
            && self.step_aside(&mut player, &mut effects)
        {
            journey.extend(effects.events.drain(..).filter(is_its));
            replayed += u64::from(!journey.is_empty());
            if !journey.is_empty() && player.world.job_table().live.get(job.0).is_none() {
                break;
            }
        }
        journey.extend(logged.into_iter().filter(|event| event.step > player.world.step_count()));
        journey
    }

    /// For an `Arrived` event: every binding tried, as the topology stood then.
    pub fn route_at(&self, arrival: &Event) -> Option<Route> {
        let EventKind::Arrived { message, .. } = &arrival.kind else { return None };
        let mut player = self.history.snapshot(|snapshot| snapshot.world.step_count() < arrival.step).clone();
        let effects = &mut Effects::default();
        while player.world.step_count() + 1 < arrival.step && self.step_aside(&mut player, effects) {}
        Some(player.world.broker().query_route(message, true))
    }

    pub(super) fn step_aside(&self, player: &mut Player, effects: &mut Effects) -> bool {
        player.peek(&self.moves).is_some_and(|next| player.take(next, effects).is_ok())
    }
}
