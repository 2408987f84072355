//! What changes about the parts of a design, and about what lies beyond the bounds, when order is in question.
//!
//! Order is expected among the jobs of one sender that have one routing key.

use std::collections::BTreeSet;

use super::variants::{addresses, counts_jobs, has_unread_texts, sizes, texts};
use super::{Flows, Groups, Part};
use crate::broker::{Argument, FieldValue, Name};
use crate::check::Doubt;
use crate::scenario::{Consumer, Publisher, Scenario};

fn makes_jobs(consumer: &Consumer) -> bool {
    consumer.forward.is_some() || consumer.reply.is_some()
}

impl Flows<'_> {
    /// The forwards of one consumer have an order among them, whichever flows they were made from.
    pub(super) fn join_by_sender(&self, groups: &mut Groups) {
        for consumer in self.board.scenario.consumers.iter().filter(|it| makes_jobs(it)) {
            let links = self.flows.iter().flat_map(|flow| &flow.reach.links);
            let made = links.filter(|link| link.makes_a_job && consumer.queues.contains(&link.from));
            let queues: BTreeSet<_> = made.map(|link| &link.to).chain(&consumer.queues).collect();
            groups.join(queues.into_iter().flat_map(|queue| self.visitors_of(queue)).copied());
        }
    }

    /// Whether two of the publisher's jobs within the bounds may have the same key.
    fn repeats_a_key(&self, publisher: &Publisher) -> bool {
        let jobs = publisher.count.unwrap_or(u64::MAX).min(self.bounds.jobs.into()) as u32;
        let mut seen = BTreeSet::new();
        let mut keys = (1..=jobs).flat_map(|job| BTreeSet::from_iter(texts(&publisher.routing_key, job)));
        has_unread_texts(&publisher.routing_key) || keys.any(|key| !seen.insert(key))
    }

    pub(super) fn fit_for_order(&self, part: &mut Part) {
        let Scenario { publishers, consumers, .. } = &*part.scenario;
        let mut repeating = publishers.iter().filter(|it| self.repeats_a_key(it));
        // One key stands for all that go the same way. Two jobs get the same one only if nothing else decides the way.
        let keys_may_part = |it: &&Publisher| {
            let [_, ids, correlations] = addresses(self.board.hashed_ids, it);
            sizes(it)[0] > 1
                && (ids > 1
                    || correlations > 1
                    || counts_jobs(&it.routing_key)
                    || self.board.hashed_ids.count_jobs(it))
        };
        let has_pairs = repeating.clone().next().is_some() || consumers.iter().any(makes_jobs);
        let unsure =
            repeating.find(keys_may_part).map(|it| Doubt::TooManyVariants { publisher: it.name.clone() });
        part.keeps_order = !has_pairs || consumers.is_empty();
        part.doubt = part.doubt.take().or(unsure.filter(|_| !part.keeps_order));
        part.jobs_differ = true;
    }

    /// Whether a job past the bounds can be out of turn with an earlier one of this publisher.
    pub fn has_later_pairs(&self, publisher: &Name) -> bool {
        let scenario = self.board.scenario;
        scenario.consumers.iter().any(makes_jobs)
            || scenario.publisher(publisher).is_some_and(|it| !counts_jobs(&it.routing_key))
    }

    /// The design with so little room that a few jobs spill over, as its real workload can: to a consumer of lower
    /// priority, or back to the publisher. `None` if the bounds cover that workload.
    pub fn crowded(&self) -> Option<Scenario> {
        let mut scenario = self.board.scenario.clone();
        scenario.publishers.iter().find(|it| it.count.is_none_or(|count| count > self.bounds.jobs.into()))?;
        for queue in &mut scenario.queues {
            let workload = self.workload(std::slice::from_ref(&queue.name));
            if workload.is_some_and(|jobs| self.is_filled_by(&queue.name, jobs)) {
                queue.arguments.insert(Argument::MaxLength.name().into(), FieldValue::Int(1));
            }
        }
        scenario.consumers.iter_mut().for_each(|it| it.prefetch = it.prefetch.min(2));
        Some(scenario)
    }
}
