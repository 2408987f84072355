//! Cuts a design into parts that can be searched apart.
//!
//! A flow is one publisher's jobs in one of the queues that they are routed to, with all that follows from
//! there. Any step may take any time, so flows that can only delay each other need not be searched together,
//! even if they share exchanges, queues or consumers. [`Flows::groups`] joins those that can do more.

mod beyond;
mod fleets;
mod hashing;
mod ladders;
mod order;
mod part;
mod reach;
mod streams;
mod variants;

use std::collections::{BTreeMap, BTreeSet};

pub use hashing::HashedIds;
pub use part::Part;
use reach::{Board, Reach};
pub use variants::{BodyRules, counts_jobs};
use variants::{Routing, routes_by_number, routings, texts};

use super::Bounds;
use crate::broker::Name;
use crate::scenario::{AckMode, Consumer, OnFailure, Problem, Publisher, Scenario};

/// Room for the copies that resends, fanouts and forwards make of one job.
const COPIES_PER_JOB: u64 = 8;

struct Flow {
    publisher: usize,
    /// `None` for the jobs that reach no queue.
    queue: Option<Name>,
    reach: Reach,
}

pub struct Flows<'a> {
    board: Board<'a>,
    bounds: &'a Bounds,
    flows: Vec<Flow>,
    /// For each publisher and each of its jobs.
    routings: Vec<Vec<BTreeMap<Routing, u32>>>,
    /// The flows that reach each queue.
    visitors: BTreeMap<Name, Vec<usize>>,
}

/// Whether two consumers differ only in name, place and number.
pub fn are_equal(a: &Consumer, b: &Consumer) -> bool {
    a.queues == b.queues
        && *a == Consumer { name: a.name.clone(), position: a.position, instances: a.instances, ..b.clone() }
}

/// Groups of publishers whose jobs cannot meet those of another group.
pub fn publishers_by_flow(scenario: &Scenario, order: bool) -> Vec<Vec<Name>> {
    let bounds = Bounds { order, ..Bounds::default() };
    let mut groups = Groups::new(scenario.publishers.len());
    if let Ok(flows) = Flows::new(scenario, &bounds) {
        for visitors in flows.visitors.values() {
            groups.join(visitors.iter().map(|flow| flows.flows[*flow].publisher));
        }
        for group in flows.groups() {
            groups.join(group.iter().map(|flow| flows.flows[*flow].publisher));
        }
    }
    let names =
        |group: Vec<usize>| group.into_iter().map(|it| scenario.publishers[it].name.clone()).collect();
    groups.into_lists().into_iter().map(names).collect()
}

impl<'a> Flows<'a> {
    pub fn new(scenario: &'a Scenario, bounds: &'a Bounds) -> Result<Self, Problem> {
        let board = Board::new(scenario)?;
        let (mut flows, mut all_routings) = (Vec::new(), Vec::new());
        for (index, publisher) in scenario.publishers.iter().enumerate() {
            let mut of_jobs: Vec<BTreeMap<Routing, u32>> = Vec::new();
            for job in 1..=publisher.count.unwrap_or(u64::MAX).min(bounds.jobs.into()) as u32 {
                let same = of_jobs.last().filter(|_| !routes_by_number(board.hashed_ids, publisher)).cloned();
                of_jobs.push(same.unwrap_or_else(|| routings(&board, publisher, job)));
            }
            let mut targets = BTreeMap::<_, Reach>::new();
            for (queue, reach) in of_jobs.iter().flat_map(BTreeMap::keys).flat_map(|it| &it.targets) {
                targets.entry(queue.clone()).or_default().add(reach);
            }
            flows.extend(targets.into_iter().map(|(queue, reach)| Flow { publisher: index, queue, reach }));
            all_routings.push(of_jobs);
        }
        let mut visitors = BTreeMap::<_, Vec<_>>::new();
        for (index, flow) in flows.iter().enumerate() {
            flow.reach.queues.iter().for_each(|queue| visitors.entry(queue.clone()).or_default().push(index));
        }
        Ok(Self { board, bounds, flows, routings: all_routings, visitors })
    }

    /// Smallest first.
    pub fn parts(&self) -> Vec<Part> {
        let mut parts: Vec<_> =
            self.groups().iter().flat_map(|group| self.one_reader_at_a_time(self.part(group))).collect();
        parts.sort_by_key(Part::size);
        parts
    }

    /// Each flow by itself that is joined with others. What it shows may be a run of the design too.
    pub fn joined_flows(&self) -> impl Iterator<Item = Part> {
        self.groups().into_iter().filter(|group| group.len() > 1).flatten().map(|flow| self.part(&[flow]))
    }

    /// A queue or exchange that is not simulated, and that some job reaches.
    pub fn not_simulated(&self) -> Option<&Name> {
        self.flows.iter().find_map(|flow| flow.reach.not_simulated.first())
    }

    fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups = Groups::new(self.flows.len());
        for (queue, visitors) in &self.visitors {
            if self.jobs_compete_in(queue) {
                groups.join(visitors.iter().copied());
            }
        }
        for consumer in &self.board.scenario.consumers {
            if self.jobs_compete_at(consumer) {
                groups.join(consumer.queues.iter().flat_map(|queue| self.visitors_of(queue)).copied());
            }
        }
        let flow_at: BTreeMap<_, _> = self
            .flows
            .iter()
            .enumerate()
            .map(|(index, it)| ((it.publisher, it.queue.as_ref()), index))
            .collect();
        // A queue that refuses a job, or is gone, changes what the publisher hears about the others too.
        for (publisher, of_jobs) in self.routings.iter().enumerate() {
            for Routing { targets, .. } in of_jobs.iter().flat_map(BTreeMap::keys) {
                let is_heard = |it: &Name| {
                    self.board.is_fleeting(it) || (self.board.may_refuse(it) && self.may_fill(it))
                };
                if targets.keys().flatten().any(is_heard) {
                    groups.join(targets.keys().map(|queue| flow_at[&(publisher, queue.as_ref())]));
                }
            }
        }
        // A run of one flow must also be a run of the design, where the same job is in its other queues too.
        for (index, flow) in self.flows.iter().enumerate() {
            let consumers = flow.reach.queues.iter().flat_map(|queue| self.board.consumers_of(queue));
            let met = flow.reach.queues.iter().chain(consumers.flat_map(|consumer| &consumer.queues));
            groups.join(
                met.filter_map(|queue| flow_at.get(&(flow.publisher, Some(queue)))).copied().chain([index]),
            );
        }
        if self.bounds.order {
            self.join_by_sender(&mut groups);
        }
        groups.into_lists()
    }

    fn visitors_of(&self, queue: &Name) -> &[usize] {
        self.visitors.get(queue).map_or(&[], Vec::as_slice)
    }

    fn publishers_reaching(&self, queue: &Name) -> impl Iterator<Item = &'a Publisher> {
        self.visitors_of(queue)
            .iter()
            .map(|flow| &self.board.scenario.publishers[self.flows[*flow].publisher])
    }

    /// More messages than the queue can hold at once within the bounds.
    fn most_messages(&self, queue: &Name) -> u64 {
        let jobs = self.visitors_of(queue).len() as u64 * u64::from(self.bounds.jobs);
        jobs * u64::from(self.bounds.max_faults + 1) * COPIES_PER_JOB
    }

    /// No body that reaches the queue measures more than this.
    fn largest_body(&self, queue: &Name, measure: fn(&str) -> usize) -> u64 {
        let consumers = &self.board.scenario.consumers;
        let made = consumers.iter().flat_map(|it| it.forward.iter().flat_map(|it| &it.body).chain(&it.reply));
        let of_publisher = |it: &Publisher| {
            let last_job = it.count.unwrap_or(0).clamp(self.bounds.jobs.into(), u32::MAX.into()) as u32;
            let unread = variants::has_unread_texts(&it.body.0).then(|| it.body.0.clone());
            texts(&it.body.0, last_job).chain(unread)
        };
        let bodies =
            self.publishers_reaching(queue).flat_map(of_publisher).chain(made.map(|it| it.0.clone()));
        bodies.map(|body| measure(&body) as u64).max().unwrap_or(0)
    }

    fn is_filled_by(&self, queue: &Name, messages: u64) -> bool {
        self.board.settings(queue).is_some_and(|it| {
            it.max_length.is_some_and(|limit| messages > limit)
                || it
                    .max_length_bytes
                    .is_some_and(|limit| messages.saturating_mul(self.largest_body(queue, str::len)) > limit)
        })
    }

    /// Whether the queue's length limit may take effect within the bounds.
    fn may_fill(&self, queue: &Name) -> bool {
        self.is_filled_by(queue, self.most_messages(queue))
    }

    fn messages_expire_in(&self, queue: &Name) -> bool {
        self.board.settings(queue).is_some_and(|it| it.message_ttl_ms.is_some())
            || self.publishers_reaching(queue).any(|it| it.properties.expiration.is_some())
    }

    /// Whether one job in the queue can change what becomes of another.
    fn jobs_compete_in(&self, queue: &Name) -> bool {
        let consumers = self.board.consumers_of(queue);
        self.may_fill(queue)
            || self.board.is_contested(queue)
            || consumers.first().is_some_and(|first| {
                // A reader that goes past one job of a stream is past the earlier ones too.
                self.retention(queue).is_some()
                    || self.messages_expire_in(queue)
                    || !consumers.iter().all(|other| are_equal(first, other))
            })
    }

    /// Whether what a consumer does with one job can change what becomes of another that it holds.
    fn jobs_compete_at(&self, consumer: &Consumer) -> bool {
        let mut publishers = consumer.queues.iter().flat_map(|queue| self.publishers_reaching(queue));
        matches!(consumer.on_failure, OnFailure::Crash | OnFailure::Forget)
            || consumer.ack == AckMode::Never
            || self.may_be_slow(consumer)
            || self.forward_may_fail(consumer)
            || (consumer.idempotent && publishers.any(|it| it.properties.message_id.is_some()))
    }

    /// Or its retry.
    fn forward_may_fail(&self, consumer: &Consumer) -> bool {
        let links = || self.visitors.iter().filter(|(queue, _)| consumer.queues.contains(queue));
        let mut targets =
            links().flat_map(|(_, flows)| flows).flat_map(|flow| &self.flows[*flow].reach.links);
        consumer.forward.as_ref().is_some_and(|forward| self.board.may_offend(&forward.exchange))
            || consumer.routes_in_use().iter().any(|route| self.board.may_miss(route))
            || (consumer.confirms_publishes()
                && targets.any(|it| self.board.may_refuse(&it.to) && self.may_fill(&it.to)))
    }

    /// Whether its work, with the wait for it, may pass the consumer timeout within the bounds.
    fn may_be_slow(&self, consumer: &Consumer) -> bool {
        self.times_out_holding(consumer, consumer.queues.iter().map(|queue| self.most_messages(queue)).sum())
    }

    fn timeout_ms(&self, consumer: &Consumer) -> u64 {
        let settings = consumer.queues.iter().filter_map(|queue| self.board.settings(queue));
        settings.map(|it| it.consumer_timeout_ms).min().unwrap_or(u64::MAX)
    }

    fn longest_work_ms(&self, consumer: &Consumer) -> u64 {
        let dots = |queue| self.largest_body(queue, |body| body.matches('.').count());
        let dots = if consumer.work_per_dot_ms > 0 { consumer.queues.iter().map(dots).max() } else { None };
        let plain_ms = consumer.work_ms.max(consumer.work_max_ms.unwrap_or(0));
        plain_ms.saturating_add(consumer.work_per_dot_ms.saturating_mul(dots.unwrap_or(0)))
    }

    fn times_out_holding(&self, consumer: &Consumer, offered: u64) -> bool {
        let room = u64::from(consumer.prefetch) * consumer.queues.len() as u64;
        // One that acks first has a delivery in hand that takes up no room.
        let held = if room == 0 {
            offered
        } else {
            offered.min(room + u64::from(consumer.ack == AckMode::BeforeWork))
        };
        let longest_ms = held.saturating_mul(
            self.longest_work_ms(consumer).saturating_add(self.board.scenario.confirm_wait_ms(consumer)),
        );
        consumer.ack != AckMode::Auto
            && longest_ms.saturating_add(2 * self.board.scenario.latency_ms) >= self.timeout_ms(consumer)
    }

    /// The poison rules of the consumers that a job in this queue may meet, or may have met.
    fn poisons_near(&self, queue: &Name) -> BTreeSet<Name> {
        let queues = self.visitors_of(queue).iter().flat_map(|flow| &self.flows[*flow].reach.queues);
        let consumers = queues.flat_map(|queue| self.board.consumers_of(queue));
        consumers.filter_map(|it| it.fail_matching.clone()).filter(|poison| !poison.is_empty()).collect()
    }
}

/// Numbers from 0, sorted into groups by joining them.
struct Groups(Vec<usize>);

impl Groups {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, mut members: impl Iterator<Item = usize>) {
        let Some(first) = members.next() else { return };
        for member in members {
            let (a, b) = (self.leader(first), self.leader(member));
            self.0[a.max(b)] = a.min(b);
        }
    }

    fn into_lists(mut self) -> Vec<Vec<usize>> {
        let mut lists = BTreeMap::<_, Vec<_>>::new();
        (0..self.0.len()).for_each(|member| lists.entry(self.leader(member)).or_default().push(member));
        lists.into_values().collect()
    }
}
