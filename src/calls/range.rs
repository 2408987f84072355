//! Running each design of a range to its end.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Outcome, Request};
use crate::scenario::{Axis, Scenario, combinations};
use crate::sim::{Ledger, Stats, Timeline, World};

/// For one design, in the units of [`Timeline::work`]. It is enough for a few hundred thousand jobs.
const MOST_WORK: u64 = 5_000_000;

#[derive(Serialize, Deserialize)]
pub struct TryRange {
    pub scenario: Rc<Scenario>,
    pub axes: Vec<Axis>,
}

/// The figures of a whole run, without those of each queue and consumer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    pub ledger: Ledger,
    pub stats: Stats,
}

impl Figures {
    pub fn of(timeline: &Timeline) -> Self {
        let stats =
            Stats { queues: Default::default(), consumers: Default::default(), ..timeline.world().stats() };
        Self { ledger: timeline.world().ledger(), stats }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub figures: Figures,
    /// Otherwise it was cut short, with jobs still to come or on the move.
    pub has_ended: bool,
}

impl Request for TryRange {
    type Answer = ();
    /// One for each of the [`combinations`], in order.
    type Progress = Trial;

    fn run(self, progress: &mut dyn FnMut(Trial)) -> Outcome<()> {
        for values in combinations(&self.axes) {
            let design =
                self.scenario.at_point(&self.axes, &values).ok_or("a value is too large for its setting")?;
            let mut timeline = Timeline::new(design.into())?.quiet();
            let has_ended = run_out(&mut timeline);
            progress(Trial { figures: Figures::of(&timeline), has_ended });
        }
        Ok(())
    }
}

fn run_out(timeline: &mut Timeline) -> bool {
    let has_endless_faults = timeline.base().chaos.as_ref().is_some_and(|chaos| chaos.count.is_none());
    while timeline.work() < MOST_WORK {
        if !(0..1000).all(|_| timeline.step()) {
            return timeline.world().stop().is_none();
        }
        if has_endless_faults && timeline.world().has_drained() && !may_deliver_again(timeline.world()) {
            return true;
        }
    }
    false
}

/// Whether a queue that is read still has a message, which would make a duplicate.
fn may_deliver_again(world: &World) -> bool {
    let board = world.scenario();
    let read = board.consumers.iter().flat_map(|it| &it.queues).filter(|queue| !board.is_stream(queue));
    read.filter_map(|queue| world.broker().query_queue(queue))
        .any(|it| it.ready + it.unacked + it.delayed > 0)
}
