//! How many instances of a fleet a search needs.

use super::{Flows, are_equal};
use crate::check::Doubt;
use crate::check::search::rules::fails_by_itself;
use crate::scenario::{AckMode, Consumer};

/// Whether a message that keeps coming back goes along the consumer's equals and then reaches a different one.
/// How many equals there are then decides what becomes of it. `near` are the consumers that its messages can reach.
pub(super) fn has_a_mixed_line(
    consumer: &Consumer,
    near: &[&Consumer],
    is_slow: impl Fn(&Consumer) -> bool,
) -> bool {
    let shares_a_queue = |it: &Consumer| it.queues.iter().any(|queue| consumer.queues.contains(queue));
    let gives_back = |it: &Consumer| {
        fails_by_itself(it)
            || it.fail_percent > 0
            || it.fail_first_attempts > 0
            || it.fail_matching.is_some()
            || it.ack == AckMode::Never
            || is_slow(it)
    };
    near.iter().any(|it| shares_a_queue(it) && !are_equal(it, consumer))
        && near.iter().any(|it| gives_back(it))
}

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

    /// Why the instances that are searched may not stand for all.
    pub fn fleet_doubt(&self, searched: u32) -> Option<Doubt> {
        let multiplying =
            self.multiplying_fleet(searched).map(|it| Doubt::Fleet { consumer: it.name.clone() });
        multiplying.or_else(|| {
            let consumer = self.mixed_fleet(searched)?.name.clone();
            Some(Doubt::MixedFleet { consumer, searched })
        })
    }

    fn mixed_fleet(&self, searched: u32) -> Option<&Consumer> {
        let consumers = &self.board.scenario.consumers;
        consumers.iter().filter(|it| it.instances > searched).find(|fleet| {
            let lined_up = fleet.queues.iter().filter(|queue| self.retention(queue).is_none());
            let flows: Vec<_> = lined_up.flat_map(|queue| self.visitors_of(queue)).collect();
            let is_near = |it: &&Consumer| {
                flows
                    .iter()
                    .any(|flow| it.queues.iter().any(|queue| self.flows[**flow].reach.queues.contains(queue)))
            };
            has_a_mixed_line(fleet, &Vec::from_iter(consumers.iter().filter(is_near)), |it| {
                self.may_be_slow(it)
            })
        })
    }

    /// Each reader of a stream is sent every job, so a few instances do not stand for many if they pass it on.
    fn multiplying_fleet(&self, searched: u32) -> Option<&Consumer> {
        let is_a_read_stream = |queue| self.retention(queue).is_some() && !self.visitors_of(queue).is_empty();
        self.board.scenario.consumers.iter().find(|it| {
            let publishes = it.forward.is_some() || it.reply.is_some();
            it.instances > searched && publishes && it.queues.iter().any(is_a_read_stream)
        })
    }
}
