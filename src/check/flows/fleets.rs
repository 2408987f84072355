//! How many instances of a fleet a search needs.

use super::Flows;
use crate::scenario::Consumer;

impl Flows<'_> {
    /// One for each job that can reach a fleet and one for each fault, so that some instance is always free.
    /// More would stay idle. `None` if no card has more.
    pub fn instances_needed(&self) -> Option<u32> {
        let fleets = || self.board.scenario.consumers.iter().filter(|it| it.is_fleet());
        let flows =
            |fleet: &Consumer| fleet.queues.iter().map(|it| self.visitors_of(it).len() as u32).sum::<u32>();
        let needed = (fleets().map(flows).max()? * self.bounds.jobs + self.bounds.max_faults).max(2);
        fleets().any(|it| it.instances > needed).then_some(needed)
    }

    /// Each reader of a stream is sent every job, so a few instances do not stand for many if they pass it on.
    pub fn multiplying_fleet(&self, searched: u32) -> Option<&Consumer> {
        let is_a_read_stream = |queue| self.retention(queue).is_some() && !self.visitors_of(queue).is_empty();
        self.board.scenario.consumers.iter().find(|it| {
            let publishes = it.forward.is_some() || it.reply.is_some();
            it.instances > searched && publishes && it.queues.iter().any(is_a_read_stream)
        })
    }
}
