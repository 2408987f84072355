//! What a design's real workload does that a few jobs cannot: fill a queue, keep a delivery waiting past the
//! consumer timeout, steer a job to one consumer, or get as far as one particular job.
//!
//! Each gives a changed design in which a few jobs are enough. A finding that only such a design shows cannot be
//! called absent.

use std::collections::BTreeSet;

use super::variants::{BodyRules, addresses, counts_jobs, routes_by_number, routings, sizes, texts};
use super::{Flows, HashedIds, are_equal};
use crate::broker::{Argument, FieldValue, Name};
use crate::check::Doubt;
use crate::check::search::rules::fails_by_itself;
use crate::scenario::{Consumer, FaultKind, Publisher, Scenario};
use crate::sim::Rules;

/// Later jobs of one publisher are looked at until this many keys and bodies have been made.
const MOST_LATER_TEXTS: u32 = 5000;

impl Flows<'_> {
    pub fn beyond_the_bounds(&self) -> Vec<(Doubt, Scenario)> {
        let mut changed = self.under_load();
        changed.extend(self.with_lone_consumers());
        changed.extend(self.with_silent_consumers());
        changed.extend(self.with_overtaken_readers().chain(self.with_other_starts()));
        changed.extend(
            self.board
                .scenario
                .publishers
                .iter()
                .enumerate()
                .flat_map(|(index, it)| self.with_later_jobs(index, it)),
        );
        changed
    }

    fn under_load(&self) -> Vec<(Doubt, Scenario)> {
        self.with_full_queues().into_iter().chain(self.with_backlogs()).collect()
    }

    /// How many jobs may reach the queues, if that is more than the bounds allow. A publisher with no count
    /// publishes for as long as someone presses its button.
    pub(super) fn workload(&self, queues: &[Name]) -> Option<u64> {
        let counts = || {
            queues.iter().flat_map(|it| self.publishers_reaching(it)).map(|it| it.count.unwrap_or(u64::MAX))
        };
        counts().any(|count| count > self.bounds.jobs.into()).then(|| counts().fold(0, u64::saturating_add))
    }

    /// The design with only the publishers that reach these queues.
    pub(super) fn around(&self, queues: &[Name]) -> Scenario {
        let publishers = queues.iter().flat_map(|queue| self.publishers_reaching(queue));
        let names: BTreeSet<_> = publishers.map(|it| &it.name).collect();
        let mut scenario = self.board.scenario.clone();
        scenario.publishers.retain(|it| names.contains(&it.name));
        // A search has faults of its own, and these may name a consumer or an instance that is then left out.
        scenario.faults.clear();
        scenario
    }

    fn with_full_queues(&self) -> Vec<(Doubt, Scenario)> {
        let fills = |queue: &&Name| {
            self.workload(&[(*queue).clone()]).is_some_and(|jobs| self.is_filled_by(queue, jobs))
        };
        let queues: Vec<_> = self.visitors.keys().filter(fills).cloned().collect();
        // One at a time, to name the right one, and then all, for a queue that overflows into another.
        let sets = queues.chunks(1).chain((queues.len() > 1).then_some(&queues[..]));
        let with_no_room = |full: &[Name]| {
            let mut scenario = self.around(full);
            for queue in scenario.queues.iter_mut().filter(|queue| full.contains(&queue.name)) {
                queue.arguments.insert(Argument::MaxLength.name().into(), FieldValue::Int(0));
            }
            (Doubt::LengthLimit { queue: full[0].clone() }, scenario)
        };
        sets.map(with_no_room).collect()
    }

    /// An outage strikes one consumer. A job that is searched alone escapes to the next, and so never runs out of tries.
    fn with_lone_consumers(&self) -> Vec<(Doubt, Scenario)> {
        let consumers = &self.board.scenario.consumers;
        let has_outages = self.bounds.max_faults > 0 && self.bounds.faults.contains(&FaultKind::WorkFails);
        let has_limit =
            |queue: &Name| self.board.settings(queue).is_some_and(|it| it.delivery_limit.is_some());
        let may_run_out = |(nth, it): &(usize, &Consumer)| {
            has_outages
                && !fails_by_itself(it)
                && (it.retries() || it.queues.iter().any(has_limit))
                && !consumers[..*nth].iter().any(|other| are_equal(it, other))
                && (it.is_fleet() || consumers[nth + 1..].iter().any(|other| are_equal(it, other)))
                && it.queues.iter().any(|queue| !self.visitors_of(queue).is_empty())
        };
        let alone = |(_, consumer): (usize, &Consumer)| {
            let mut scenario = self.around(&consumer.queues);
            scenario.consumers.retain(|it| !are_equal(it, consumer));
            scenario.consumers.push(Consumer { instances: 1, ..consumer.clone() });
            (Doubt::Outage { consumer: consumer.name.clone() }, scenario)
        };
        consumers.iter().enumerate().filter(may_run_out).map(alone).collect()
    }

    /// A timeout that cancels is a different return from a lost connection, and it may come before the heartbeats are
    /// missed. A search times out only a consumer that hangs, so that fault has to stand in.
    fn with_silent_consumers(&self) -> impl Iterator<Item = (Doubt, Scenario)> {
        let (scenario, faults) = (self.board.scenario, &self.bounds.faults);
        let is_untried = self.bounds.max_faults > 0
            && faults.contains(&FaultKind::ConsumerDisconnect)
            && !faults.contains(&FaultKind::ConsumerHang)
            && scenario.rabbitmq.times_out_by_cancel();
        let noticed_ms = Rules::default().heartbeat_timeout_ms(scenario);
        let times_out_first = move |queue: &&Name| {
            is_untried && self.board.settings(queue).is_some_and(|it| it.consumer_timeout_ms <= noticed_ms)
        };
        self.visitors
            .keys()
            .filter(times_out_first)
            .map(|queue| (Doubt::Silence { queue: queue.clone() }, self.around(std::slice::from_ref(queue))))
    }

    fn with_backlogs(&self) -> impl Iterator<Item = (Doubt, Scenario)> {
        let consumers = &self.board.scenario.consumers;
        consumers.iter().enumerate().filter_map(move |(index, consumer)| {
            let publishers = || consumer.queues.iter().flat_map(|queue| self.publishers_reaching(queue));
            // Jobs that are published by hand do not pile up by themselves.
            let offered = publishers().filter_map(|it| it.count).fold(0, u64::saturating_add);
            let is_new = !consumers[..index].iter().any(|earlier| are_equal(earlier, consumer));
            self.workload(&consumer.queues)
                .filter(|_| is_new && self.times_out_holding(consumer, offered))?;
            let mut scenario = self.may_fall_behind(consumer).then(|| self.around(&consumer.queues))?;
            // One job is then in time, and the one behind it is late.
            scenario.consumers.retain(|other| other.name == consumer.name || !are_equal(other, consumer));
            let slower = scenario.consumers.iter_mut().find(|it| it.name == consumer.name)?;
            slower.instances = 1;
            (slower.work_ms, slower.work_max_ms) =
                (slower.work_ms.max(self.timeout_ms(consumer) / 3 * 2 + 1), None);
            Some((Doubt::Backlog { consumer: consumer.name.clone() }, scenario))
        })
    }

    /// Whether it can be given more work than it gets through, over time or in one burst.
    fn may_fall_behind(&self, consumer: &Consumer) -> bool {
        let publishers = || consumer.queues.iter().flat_map(|queue| self.publishers_reaching(queue));
        let attempts = 100 * (1 + u64::from(consumer.fail_first_attempts));
        let attempts_percent = 100 * attempts / (100 - u64::from(consumer.fail_percent)).max(1);
        let busy_percent = |it: &Publisher| match it.count.unwrap_or(0) {
            0 => 0,
            count if count <= it.burst.into() => u64::MAX,
            _ => {
                let of_a_burst = self.longest_work_ms(consumer).saturating_mul(it.burst.into());
                of_a_burst.saturating_mul(attempts_percent) / it.every_ms.max(1)
            }
        };
        let workers = self.workers_sharing_with(consumer);
        let bursts: u64 = publishers().filter_map(|it| Some(it.count?.min(it.burst.into()))).sum();
        publishers().map(busy_percent).fold(0, u64::saturating_add) > 100 * workers
            || self.times_out_holding(consumer, bursts.div_ceil(workers))
    }

    /// How many equal instances are sure to divide its messages among them.
    fn workers_sharing_with(&self, consumer: &Consumer) -> u64 {
        let gives_one_all = |queue: &Name| {
            self.retention(queue).is_some()
                || self.board.is_contested(queue)
                || self.board.settings(queue).is_some_and(|it| it.single_active_consumer)
        };
        let equals = self.board.scenario.consumers.iter().filter(|other| are_equal(other, consumer));
        match consumer.queues.iter().any(gives_one_all) {
            true => 1,
            false => equals.map(|it| u64::from(it.instances)).sum(),
        }
    }

    /// For each later job whose number gives it a route or a poison that no earlier job has.
    fn with_later_jobs(&self, index: usize, publisher: &Publisher) -> Vec<(Doubt, Scenario)> {
        let flows = self.flows.iter().filter(|flow| flow.publisher == index);
        let poisons = flows.flat_map(|flow| &flow.queue).flat_map(|queue| self.poisons_near(queue)).collect();
        let rules = BodyRules { poisons, ..BodyRules::default() };
        let hashed = self.hashed_ids_of(index);
        if !(routes_by_number(hashed, publisher)
            || (rules.reads_anything() && counts_jobs(&publisher.body.0)))
        {
            return Vec::new();
        }
        let keys = addresses(self.board.hashed_ids, publisher).into_iter().fold(1, u32::saturating_mul);
        let [.., bodies] = sizes(publisher);
        let last =
            publisher.count.unwrap_or(u64::MAX).min((MOST_LATER_TEXTS / keys.saturating_add(bodies)).into());
        let mut seen = BTreeSet::new();
        let is_new = |job: &u32| {
            let traits: BTreeSet<_> =
                texts(&publisher.body.0, *job).map(|body| rules.traits(&body)).collect();
            let routings: Vec<_> = routings(&self.board, publisher, *job).into_keys().collect();
            seen.insert((routings, traits)) && *job > self.bounds.jobs
        };
        let as_first_job = |job: u32| {
            let numbered = |template: &Name| Name::from(template.replace("{{n}}", &job.to_string()));
            let mut only = Publisher { routing_key: numbered(&publisher.routing_key), ..publisher.clone() };
            only.body.0 = numbered(&publisher.body.0);
            only.properties.correlation_id = publisher.properties.correlation_id.as_ref().map(numbered);
            if hashed.message_id {
                let own_id = || format!("{}-{job}", publisher.name).into();
                only.properties.message_id =
                    Some(publisher.properties.message_id.as_ref().map_or_else(own_id, numbered));
            }
            let mut scenario = Scenario { publishers: vec![only], ..self.board.scenario.clone() };
            // The queues that only later jobs reach can fill too.
            let mut changed =
                Flows::new(&scenario, self.bounds).map(|it| it.under_load()).unwrap_or_default();
            // A second job would have had an id of its own.
            if hashed.message_id {
                scenario.publishers[0].count = Some(1);
            }
            changed.insert(0, (Doubt::LaterJob { publisher: publisher.name.clone(), job }, scenario));
            changed
        };
        (1..=last as u32).filter(is_new).flat_map(as_first_job).collect()
    }

    /// The ids that are hashed somewhere on the way of a publisher's jobs.
    fn hashed_ids_of(&self, publisher: usize) -> HashedIds {
        let flows = self.flows.iter().filter(|flow| flow.publisher == publisher);
        HashedIds::of(
            flows.flat_map(|flow| &flow.reach.exchanges).filter_map(|it| self.board.exchange(it)?.hashed()),
        )
    }
}
