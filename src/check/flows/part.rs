//! A group of flows as a small design of its own, with what can be known of it before it is searched.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::fleets::has_a_mixed_line;
use super::ladders::shorten_ladders;
use super::reach::Reach;
use super::variants::{
    BodyRules, MOST_VARIANTS, Routing, addresses, combine, has_unread_addresses, has_unread_texts, sizes,
    texts,
};
use super::{Flows, are_equal};
use crate::broker::{Argument, FieldValue, Name};
use crate::check::{Bounds, Doubt, Finding};
use crate::scenario::{AckMode, Binding, Consumer, DestinationType, Queue, Scenario};

#[derive(Clone, Debug, Default)]
pub struct Part {
    pub scenario: Rc<Scenario>,
    /// For each publisher and each of its jobs, the variants that are worth trying.
    pub variants: BTreeMap<Name, Vec<Vec<u32>>>,
    /// Set if those leave some out.
    pub doubt: Option<Doubt>,
    pub bodies: BodyRules,
    /// A job that was routed to a queue may stay undone if its body has one of these texts.
    pub poisons: BTreeMap<Name, BTreeSet<Name>>,
    /// The queues whose length limit may take effect.
    pub filling: BTreeSet<Name>,
    /// The consumers whose work may pass the consumer timeout.
    pub slow: BTreeSet<Name>,
    /// Every queue of the whole design that the jobs of these publishers may reach.
    pub surroundings: BTreeSet<Name>,
    /// One job can change what becomes of another.
    pub jobs_compete: bool,
    /// Some publisher's later jobs have other routes or bodies than its first.
    pub jobs_differ: bool,
    /// A publisher's channel may be closed over what it publishes.
    pub may_offend: bool,
    /// Consumers may make jobs in a circle, have their forwards or retries refused, or lock each other out.
    pub may_circle: bool,
    /// No two of its jobs have an order between them. It is known only where order is in question.
    pub keeps_order: bool,
}

impl Part {
    /// How many queues and clients take steps in it.
    pub fn size(&self) -> usize {
        let Scenario { queues, publishers, consumers, .. } = &*self.scenario;
        queues.iter().filter(|queue| queue.is_simulated()).count() + publishers.len() + consumers.len()
    }

    /// How many jobs of each publisher show all that `jobs` of them can.
    pub fn jobs_needed(&self, jobs: u32) -> u32 {
        if self.jobs_compete || self.jobs_differ || self.may_offend || self.may_circle { jobs } else { 1 }
    }

    /// Whether the settings alone show that no run has this finding.
    pub fn rules_out(&self, finding: Finding) -> bool {
        let Scenario { publishers, consumers, .. } = &*self.scenario;
        match finding {
            // An idempotent consumer records a job in the same step as it does the work.
            Finding::Duplicate => {
                consumers.iter().all(|it| it.idempotent)
                    && publishers
                        .iter()
                        .all(|it| it.properties.message_id.is_none() && it.properties.reply_to.is_none())
            }
            // Every other retry has a limit, and the broker drops a dead letter that circles unrejected.
            Finding::Livelock => {
                !self.may_circle && consumers.iter().all(|it| self.can_finish_everything(it))
            }
            Finding::Loss | Finding::Unfinished => false,
            Finding::OutOfOrder => self.keeps_order,
        }
    }

    /// Whether a consumer can, in the end, do and settle whatever it is given, in good time.
    pub fn can_finish_everything(&self, consumer: &Consumer) -> bool {
        consumer.fail_percent < 100
            && consumer.fail_matching.is_none()
            && consumer.ack != AckMode::Never
            && !self.slow.contains(&consumer.name)
    }

    /// A copy with fewer equal consumers and fewer retries, if that makes it smaller. Whatever goes wrong in
    /// the part goes wrong in the copy, but not the other way round.
    pub fn simplified(&self, bounds: &Bounds) -> Option<Self> {
        let mut scenario = Scenario::clone(&self.scenario);
        // One for each job, and at least two, so that a job can pass from one to another.
        let enough = (scenario.publishers.len() * self.jobs_needed(bounds.jobs) as usize).max(2);
        let all = Vec::from_iter(&self.scenario.consumers);
        for consumer in std::mem::take(&mut scenario.consumers) {
            let twins = scenario.consumers.iter().filter(|kept| are_equal(kept, &consumer)).count();
            if twins < enough
                || scenario.reads_a_stream(&consumer)
                || has_a_mixed_line(&consumer, &all, |it| self.slow.contains(&it.name))
            {
                scenario.consumers.push(consumer);
            }
        }
        // A job that is given up sooner can no longer be done late.
        if bounds.order {
            return (scenario != *self.scenario)
                .then(|| Self { scenario: Rc::new(scenario), ..self.clone() });
        }
        scenario
            .publishers
            .iter_mut()
            .filter(|it| it.retry)
            .for_each(|it| it.max_attempts = it.max_attempts.min(2));
        // Enough for every return that a fault or an early attempt can cause. Other returns can go on for ever.
        let early = scenario.consumers.iter().map(|it| u64::from(it.fail_first_attempts)).max().unwrap_or(0);
        let broker = scenario.declared().ok()?;
        shorten_ladders(&mut scenario, &broker);
        // From 4.3 the limit also counts each rejection in a queue that dead-lettered the job before.
        let dead_letters = |queue: &&Queue| queue.settings(&broker).dead_letter_exchange.is_some();
        let inherited = scenario.queues.iter().filter(dead_letters).count() as u64;
        let inherited = if scenario.rabbitmq.counts_only_failures() { inherited } else { 0 };
        let returns = u64::from(bounds.max_faults).max(1) + early + inherited;
        for queue in &mut scenario.queues {
            if broker.query_settings(&queue.name).is_some_and(|it| it.delivery_limit > Some(returns)) {
                queue
                    .arguments
                    .insert(Argument::DeliveryLimit.name().into(), FieldValue::Int(returns as i64));
            }
        }
        (scenario != *self.scenario).then(|| Self { scenario: Rc::new(scenario), ..self.clone() })
    }
}

impl Flows<'_> {
    /// The design as it stands, with every variant of every message.
    pub fn whole(&self) -> Part {
        let scenario = self.board.scenario;
        let mut reach =
            Reach { queues: scenario.queues.iter().map(|it| it.name.clone()).collect(), ..Reach::default() };
        self.flows.iter().for_each(|flow| reach.add(&flow.reach));
        let mut part = self.describe(scenario.clone(), &reach);
        (part.surroundings, part.jobs_differ) = (reach.queues, true);
        part.slow = scenario.consumers.iter().map(|it| it.name.clone()).collect();
        for publisher in &scenario.publishers {
            let count = sizes(publisher)
                .into_iter()
                .fold(addresses(self.board.hashed_ids, publisher)[2], u32::saturating_mul);
            if count as usize > MOST_VARIANTS {
                part.doubt = Some(Doubt::TooManyVariants { publisher: publisher.name.clone() });
            }
            let all = (0..count).take(MOST_VARIANTS).collect();
            part.variants.insert(publisher.name.clone(), vec![all; self.bounds.jobs as usize]);
        }
        part
    }

    pub(super) fn part(&self, group: &[usize]) -> Part {
        let (mut reach, mut entries) = (Reach::default(), BTreeMap::<_, BTreeSet<_>>::new());
        for flow in group.iter().map(|flow| &self.flows[*flow]) {
            reach.add(&flow.reach);
            entries.entry(flow.publisher).or_default().insert(&flow.queue);
        }
        let mut part = self.describe(self.clients_of(&reach, entries.keys().copied()), &reach);
        let mut elsewhere = BTreeSet::new();
        for (index, queues) in &entries {
            let publisher = &self.board.scenario.publishers[*index];
            let has_ids = part.scenario.consumers.iter().any(|consumer| consumer.idempotent);
            let ids = if has_ids && !self.board.hashed_ids.message_id { sizes(publisher)[1] } else { 1 };
            let mut is_all = !(has_unread_addresses(self.board.hashed_ids, publisher)
                || (part.bodies.reads_anything() && has_unread_texts(&publisher.body.0)));
            for (job, routings) in (1..).zip(&self.routings[*index]) {
                let traits = |job| {
                    BTreeSet::from_iter(texts(&publisher.body.0, job).map(|body| part.bodies.traits(&body)))
                };
                part.jobs_differ |= !routings.keys().eq(self.routings[*index][0].keys())
                    || (part.bodies.reads_anything() && traits(job) != traits(1));
                let (mut keys, other) = keys_into(queues, routings);
                // Sending a job elsewhere matters only where jobs compete, or to get on to the next job.
                if let Some((routing, key)) = other.filter(|_| part.jobs_compete || keys.is_empty()) {
                    keys.push(key);
                    for (queue, beyond) in routing.targets.iter().take(1) {
                        elsewhere.extend(queue.clone());
                        reach.exchanges.extend(beyond.exchanges.iter().cloned());
                        reach.not_simulated.extend(beyond.not_simulated.iter().cloned());
                    }
                }
                let (variants, fit) =
                    combine(publisher, &keys, ids, &part.bodies.distinct_bodies(publisher, job));
                is_all &= fit;
                part.variants.entry(publisher.name.clone()).or_default().push(variants);
            }
            if !is_all {
                part.doubt = Some(Doubt::TooManyVariants { publisher: publisher.name.clone() });
            }
        }
        let of_publishers = self.flows.iter().filter(|flow| entries.contains_key(&flow.publisher));
        part.surroundings = of_publishers.flat_map(|flow| flow.reach.queues.iter().cloned()).collect();
        self.add_topology(Rc::make_mut(&mut part.scenario), reach, elsewhere);
        if self.bounds.order {
            self.fit_for_order(&mut part);
        }
        part
    }

    fn clients_of(&self, reach: &Reach, publishers: impl Iterator<Item = usize>) -> Scenario {
        let whole = self.board.scenario;
        let is_reached = |queue: &Name| reach.queues.contains(queue);
        let consumers = whole.consumers.iter().filter(|it| it.queues.iter().any(is_reached));
        let narrowed = |it: &Consumer| Consumer {
            queues: it.queues.iter().filter(|it| is_reached(it)).cloned().collect(),
            ..it.clone()
        };
        Scenario {
            latency_ms: whole.latency_ms,
            store_ms: whole.store_ms,
            policies: whole.policies.clone(),
            publishers: publishers.map(|index| whole.publishers[index].clone()).collect(),
            consumers: consumers.map(narrowed).collect(),
            ..Scenario::on(whole.rabbitmq)
        }
    }

    /// Queues outside the part that its routing depends on become placeholders, which accept everything.
    fn add_topology(&self, part: &mut Scenario, mut reach: Reach, mut outside: BTreeSet<Name>) {
        let whole = self.board.scenario;
        // Whether a delayed message is returned depends on every other route that it has.
        let delays = reach.exchanges.iter().any(|it| self.board.exchange(it).is_some_and(|it| it.delays()));
        let fragile = reach.exchanges.iter().filter(|it| delays || self.board.needs_all_bindings(it));
        for binding in fragile.flat_map(|it| self.board.bindings_from(it)).collect::<Vec<_>>() {
            match binding.destination_type {
                DestinationType::Queue => outside.insert(binding.destination.clone()),
                DestinationType::Exchange => reach.exchanges.insert(binding.destination.clone()),
            };
        }
        outside.append(&mut reach.not_simulated);
        let has_queue = |name: &Name| reach.queues.contains(name) || outside.contains(name);
        let queues = whole.queues.iter().filter(|queue| has_queue(&queue.name));
        part.queues =
            queues.map(|it| Queue { simulated: reach.queues.contains(&it.name), ..it.clone() }).collect();
        part.exchanges =
            whole.exchanges.iter().filter(|it| reach.exchanges.contains(&it.name)).cloned().collect();
        let is_kept = |it: &&&Binding| match it.destination_type {
            DestinationType::Queue => has_queue(&it.destination),
            DestinationType::Exchange => reach.exchanges.contains(&it.destination),
        };
        let bindings = reach.exchanges.iter().flat_map(|it| self.board.bindings_from(it)).filter(is_kept);
        part.bindings = bindings.map(|it| Binding::clone(it)).collect();
    }

    fn describe(&self, scenario: Scenario, reach: &Reach) -> Part {
        let (queues, consumers) = (|| reach.queues.iter(), || scenario.consumers.iter());
        let poisons: BTreeMap<_, _> =
            queues().map(|queue| (queue.clone(), self.poisons_near(queue))).collect();
        Part {
            bodies: BodyRules {
                poisons: poisons.values().flatten().cloned().collect(),
                reads_length: queues().any(|queue| {
                    (self.board.settings(queue).is_some_and(|it| it.max_length_bytes.is_some())
                        && self.may_fill(queue))
                        || self.may_trim(queue, self.most_messages(queue))
                }),
                reads_dots: consumers().any(|it| it.work_per_dot_ms > 0 && self.may_be_slow(it)),
            },
            poisons,
            filling: queues().filter(|queue| self.may_fill(queue)).cloned().collect(),
            slow: consumers().filter(|it| self.may_be_slow(it)).map(|it| it.name.clone()).collect(),
            jobs_compete: queues().any(|it| self.jobs_compete_in(it))
                || consumers().any(|it| self.jobs_compete_at(it)),
            doubt: reach.unforeseen.first().map(|exchange| Doubt::Hashing { exchange: exchange.clone() }),
            may_offend: reach.crashes
                || scenario.publishers.iter().any(|it| self.board.may_offend(&it.exchange)),
            may_circle: reach.multiplies
                || reach.makes_jobs_in_a_circle()
                || consumers().any(|it| self.forward_may_fail(it))
                || queues().any(|it| self.board.is_contested(it)),
            scenario: Rc::new(scenario),
            ..Part::default()
        }
    }
}

/// One key for each way in which a job can enter these queues, and one that misses them all, if any does.
fn keys_into<'a>(
    queues: &BTreeSet<&Option<Name>>,
    routings: &'a BTreeMap<Routing, u32>,
) -> (Vec<u32>, Option<(&'a Routing, u32)>) {
    let (mut ways, mut other) = (BTreeMap::new(), None);
    for (routing, key) in routings {
        let inside: Vec<_> = routing.targets.iter().filter(|(queue, _)| queues.contains(queue)).collect();
        if inside.is_empty() {
            // The jobs that reach no queue sort first, and are taken only if there is nothing else.
            other = Some((routing, *key));
        } else {
            let first = ways.entry((inside, &routing.uncertain, routing.id)).or_insert(*key);
            *first = (*first).min(*key);
        }
    }
    (ways.into_values().collect(), other)
}
