//! Moves the playhead. That can mean replaying for a long time, so it can be done a slice at a time.

use serde::{Deserialize, Serialize};

use super::Timeline;
use super::player::Player;
use super::replay::RunEnd;
use crate::broker::Millis;
use crate::broker::pack::{Pack, Unpack};

/// An exact place in a run: after this many steps, and having waited until this time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
pub struct Moment {
    pub step: u64,
    pub at: Millis,
}

#[derive(Clone, Copy, Debug)]
pub struct Floor {
    moment: Moment,
    moves_made: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// The end of this millisecond.
    Time(Millis),
    /// Just after this step.
    Step(u64),
    Moment(Moment),
    End(RunEnd),
}

impl Timeline {
    pub fn playhead(&self) -> Moment {
        Moment { step: self.step_count(), at: self.now() }
    }

    /// The moment before which the playhead does not go, if that is not the start of the run.
    pub fn floor(&self) -> Option<Moment> {
        self.floor.map(|floor| floor.moment)
    }

    /// How many of the [`moves_made`](Self::moves_made) were made before the floor.
    pub fn moves_below_floor(&self) -> usize {
        self.floor.map_or(0, |floor| floor.moves_made.min(self.player.moves_made))
    }

    /// The moment must not lie ahead of the playhead.
    pub(super) fn set_floor(&mut self, moment: Moment) {
        let mut player = self.history.snapshot(|snapshot| snapshot.world.step_count() <= moment.step).clone();
        while player.world.step_count() < moment.step && self.step_aside(&mut player, &mut Default::default())
        {
        }
        self.floor = Some(Floor { moment, moves_made: player.moves_made });
    }

    pub fn step_back(&mut self) {
        self.seek_step(self.step_count().saturating_sub(1));
    }

    pub fn seek(&mut self, to: Millis) {
        self.go_to(Goal::Time(to));
    }

    pub fn seek_step(&mut self, step: u64) {
        self.go_to(Goal::Step(step));
    }

    pub(super) fn go_to(&mut self, goal: Goal) {
        let goal = self.set_out(goal);
        _ = self.travel(goal, u64::MAX);
    }

    /// Leaps as near to the goal as a snapshot allows. Gives what to [`travel`](Self::travel) to from there.
    pub(super) fn set_out(&mut self, goal: Goal) -> Goal {
        let goal = match (goal, self.floor()) {
            (Goal::Time(at), Some(floor)) if at <= floor.at => Goal::Moment(floor),
            (Goal::Step(step), Some(floor)) if step <= floor.step => Goal::Moment(floor),
            _ => goal,
        };
        let is_behind = |step: u64, at: Millis| (step, at) < (self.step_count(), self.now());
        match goal {
            Goal::Time(at) => self.leap(at < self.now(), |snapshot| snapshot.world.now() <= at),
            Goal::Step(step) => self.leap_to_step(is_behind(step, self.player.last_step_at), step),
            Goal::Moment(Moment { step, at }) => self.leap_to_step(is_behind(step, at), step),
            Goal::End(_) => {}
        }
        goal
    }

    /// Goes back a little, so that travelling to the goal fills the log of a fork again.
    pub(super) fn set_out_to_refill_log(&mut self) -> Goal {
        let here = self.playhead();
        self.log.clear();
        self.leap_to_step(true, here.step);
        Goal::Moment(here)
    }

    fn leap_to_step(&mut self, backwards: bool, step: u64) {
        self.leap(backwards, |snapshot| snapshot.world.step_count() <= step);
    }

    /// Moves to the last snapshot that is `early_enough`, unless playing on is as quick.
    fn leap(&mut self, backwards: bool, early_enough: impl Fn(&Player) -> bool) {
        // Stop short of the target, so that the log has the events that lead up to it.
        let target = self.history.snapshot(early_enough).world.step_count();
        let logged = self.log.front().is_some_and(|event| event.step < target) && target <= self.step_count();
        let snapshot =
            self.history.snapshot(|snapshot| snapshot.world.step_count() + u64::from(!logged) <= target);
        let steps = snapshot.world.step_count();
        if backwards {
            self.log.truncate(self.log.partition_point(|event| event.step <= steps));
        } else if steps > self.step_count() {
            self.log.clear();
        } else {
            return;
        }
        self.player = snapshot.clone();
    }

    /// Plays towards the goal for about this much [`work`](Self::work), and says whether it got there. It stops early at an
    /// [awaited](Self::awaited) turn.
    /// Only the replay of a recorded run can fail.
    pub(super) fn travel(&mut self, goal: Goal, work: u64) -> Result<bool, String> {
        let limit = self.work().saturating_add(work);
        while self.work() < limit {
            if self.awaited().is_some() && self.lies_ahead(goal) {
                return Ok(false);
            }
            let has_stepped = match goal {
                Goal::Time(at) => !self.advance(at, 1),
                Goal::Step(step) | Goal::Moment(Moment { step, .. }) => {
                    self.step_count() < step && self.step()
                }
                Goal::End(end) => self.step_towards(&end)?,
            };
            if !has_stepped {
                if let Goal::Moment(moment) = goal {
                    self.wait_until(moment.at);
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn lies_ahead(&self, goal: Goal) -> bool {
        match goal {
            // A seek is to what has been played, which may end in the middle of its last millisecond.
            Goal::Time(at) => self.now() < at,
            Goal::Step(step) | Goal::Moment(Moment { step, .. }) => self.step_count() < step,
            Goal::End(end) => self.goes_on_towards(&end),
        }
    }

    /// How much of the way from one moment to the goal lies behind the playhead.
    pub(super) fn percent_travelled(&self, from: Moment, goal: Goal) -> u64 {
        let (start, here, end) = match goal {
            Goal::Step(step)
            | Goal::Moment(Moment { step, .. })
            | Goal::End(RunEnd { steps: Some(step), .. }) => (from.step, self.step_count(), step),
            Goal::Time(at) | Goal::End(RunEnd { until: at, .. }) => (from.at.0, self.now().0, at.0),
        };
        (here.saturating_sub(start) * 100 / end.saturating_sub(start).max(1)).min(100)
    }
}
