//! What can happen next in a search, before any reduction.
//!
//! A search has no clock, so whatever time or chance could bring about is a choice here.

use crate::broker::Name;
use crate::check::Bounds;
use crate::check::flows::Part;
use crate::scenario::{AckMode, Consumer, FaultKind, OnFailure};
use crate::sim::{
    Actor, Choice, ClientId, ClientProbe, ConnectionStep, ConsumerStep, Effects, Health, PublisherStep,
    QueueStep, World, WorldStep,
};

#[derive(Default)]
struct ClientRules {
    /// For each of a publisher's jobs.
    variants: Vec<Vec<u32>>,
    /// For a consumer that may be too slow: how long it can hold a delivery that is acked in time.
    patience_ms: Option<u64>,
    /// Its ack is late only if the delivery waits behind others.
    is_quick_enough_alone: bool,
    fails_by_itself: bool,
    fails_by_chance: bool,
}

pub struct Rules {
    clients: Vec<ClientRules>,
    /// For each queue, whether a message that keeps coming back to it starts its time afresh and is dealt with
    /// before that runs out.
    outruns_ttl: Vec<bool>,
    /// For each queue, whether a consumer that loses its connection is back before the unused queue expires.
    outruns_expiry: Vec<bool>,
    has_queue_timers: bool,
    has_outages: bool,
}

fn fails_by_chance(consumer: &Consumer) -> bool {
    (1..100).contains(&consumer.fail_percent)
}

/// Whether a consumer's settings make its work fail by chance or for a while.
pub fn fails_by_itself(consumer: &Consumer) -> bool {
    fails_by_chance(consumer)
        || consumer.fail_during.as_ref().is_some_and(|outage| outage.from_ms < outage.until_ms)
}

/// The choice that a consumer's work in hand ends in failure.
pub fn failure(id: ClientId) -> Choice {
    Choice::Fault(FaultKind::WorkFails, Actor::Client(id))
}

/// Takes a choice through `step`. A failure is two steps: the fault, and the work that it spoils.
pub fn take(
    world: &mut World,
    choice: Choice,
    effects: &mut Effects,
    step: &mut impl FnMut(&mut World, Choice, &mut Effects),
) {
    step(world, choice, effects);
    if let Choice::Fault(FaultKind::WorkFails, Actor::Client(id)) = choice {
        step(world, Choice::Consumer(id, ConsumerStep::Work), effects);
    }
}

/// Whether the step may change nothing, however often it is taken.
pub fn may_be_futile(choice: Choice) -> bool {
    matches!(
        choice,
        Choice::Connection(_, ConnectionStep::Recover) | Choice::Queue(_, QueueStep::RetryDeadLetters)
    )
}

pub fn is_timer(choice: Choice) -> bool {
    match choice {
        Choice::Queue(_, step) => !matches!(step, QueueStep::Store | QueueStep::ReplicaUp { .. }),
        Choice::Connection(_, step) => step == ConnectionStep::ConsumerTimeout,
        Choice::World(WorldStep::DelayEnds { .. }) => true,
        Choice::Publisher(..)
        | Choice::Consumer(..)
        | Choice::Program(..)
        | Choice::World(_)
        | Choice::Fault(..) => false,
    }
}

impl Rules {
    /// `world` is the start of the part, or of the whole design that it is a part of.
    pub fn new(world: &World, part: &Part, bounds: &Bounds) -> Self {
        let (scenario, settings) = (world.scenario(), |queue: &str| world.broker().query_settings(queue));
        let of_client = |client: ClientProbe| match (client.publisher(), client.consumer()) {
            (Some(it), _) => ClientRules {
                variants: part.variants.get(&it.name).cloned().unwrap_or_default(),
                ..ClientRules::default()
            },
            (_, Some(it)) => {
                let timeouts =
                    it.queues.iter().filter_map(|queue| Some(settings(queue)?.consumer_timeout_ms));
                let timeout_ms = timeouts.min().filter(|_| part.slow.contains(&it.name));
                let patience_ms = timeout_ms
                    .map(|ms| ms.saturating_sub(2 * scenario.latency_ms + scenario.confirm_wait_ms(it)));
                ClientRules {
                    patience_ms,
                    is_quick_enough_alone: it.work_per_dot_ms == 0
                        && Some(it.work_ms.max(it.work_max_ms.unwrap_or(0))) < patience_ms,
                    fails_by_itself: fails_by_itself(it),
                    fails_by_chance: fails_by_chance(it),
                    ..ClientRules::default()
                }
            }
            _ => ClientRules::default(),
        };
        let outruns_ttl = |queue: &Name| {
            let mut consumers = scenario.consumers.iter().filter(|it| it.queues.contains(queue)).peekable();
            let dead_letters = settings(queue).is_some_and(|it| it.dead_letter_exchange.is_some());
            consumers.peek().is_some()
                && consumers.all(|it| {
                    (it.on_failure == OnFailure::Reject
                        || (it.on_failure == OnFailure::Retry && dead_letters))
                        && !part.slow.contains(&it.name)
                        && it.ack != AckMode::Never
                })
        };
        let outruns_expiry = |queue: &Name| {
            let expires_ms = settings(queue).and_then(|it| it.expires_ms);
            let mut consumers = scenario.consumers.iter().filter(|it| it.queues.contains(queue));
            consumers.any(|it| it.on_failure != OnFailure::Crash || it.restart_after_ms < expires_ms)
        };
        Self {
            outruns_expiry: world.queue_names().map(outruns_expiry).collect(),
            clients: world.probes().map(of_client).collect(),
            outruns_ttl: world.queue_names().map(outruns_ttl).collect(),
            has_queue_timers: scenario.exchanges.iter().any(|it| it.delays())
                || scenario.publishers.iter().any(|it| it.properties.expiration.is_some())
                || world.queue_names().filter_map(|queue| settings(queue)).any(|it| {
                    it.message_ttl_ms.is_some()
                        || it.delayed_retry.is_some()
                        || it.expires_ms.is_some()
                        || it.dead_letters_at_least_once()
                }),
            has_outages: bounds.max_faults > 0 && bounds.faults.contains(&FaultKind::WorkFails),
        }
    }

    /// Everything that can happen next without another fault, however long each part may take.
    pub fn list(&self, world: &World, choices: &mut Vec<Choice>) {
        choices.clear();
        world.enabled(choices);
        if self.has_queue_timers || world.probes().any(|client| self.stalls(client)) {
            for (timer, at) in world.timers() {
                let Choice::Connection(id, _) = timer else {
                    choices.push(timer);
                    continue;
                };
                if self.stalls(world.probe(id)) {
                    choices.push(timer);
                    // Work that is sure to outlast the timeout cannot end first.
                    if world.probe(id).shortest_unacked_work_ms() > Some(at.0) {
                        choices.retain(|choice| *choice != Choice::Consumer(id, ConsumerStep::Work));
                    }
                }
            }
        }
        for index in 0..choices.len() {
            match choices[index] {
                commit @ Choice::Publisher(id, PublisherStep::Commit { .. }) => {
                    let variants =
                        self.clients[id.index()].variants.get(world.probe(id).jobs_begun() as usize);
                    if let Some((first, others)) = variants.and_then(|variants| variants.split_first()) {
                        choices[index] = commit.with_variant(*first);
                        choices.extend(others.iter().map(|variant| commit.with_variant(*variant)));
                    }
                }
                Choice::Consumer(id, ConsumerStep::Work) if self.may_fail_freely(world.probe(id)) => {
                    choices.push(failure(id));
                }
                _ => {}
            }
        }
    }

    /// Whether the consumer timeout can strike. A consumer that is merely working is too quick for it.
    fn stalls(&self, client: ClientProbe) -> bool {
        client.health() == Health::Hung
            || client.has_forgotten()
            || self.lateness(client).next() == Some(true)
    }

    /// For each delivery in a slow consumer's inbox, whether its ack may come too late.
    pub fn lateness(&self, client: ClientProbe) -> impl Iterator<Item = bool> {
        let patience_ms = self.clients[client.id().index()].patience_ms;
        patience_ms
            .into_iter()
            .flat_map(move |ms| client.latest_acks_ms().map(move |ack_ms| ack_ms >= Some(ms)))
    }

    /// Whether its work can fail without another fault: by its own settings, or because an outage goes on.
    pub fn may_fail_freely(&self, client: ClientProbe) -> bool {
        self.clients[client.id().index()].fails_by_itself || (self.has_outages && client.is_in_an_outage())
    }

    /// Whether the choice is a way out of a loop that may never come: a TTL, an expiry or a consumer timeout that a
    /// consumer keeps ahead of, a failure in an outage that may be over, whatever a consumer does while its cancel is
    /// on the wire, or a retry delay that ends before that consumer has reconnected.
    pub fn can_be_outrun(&self, world: &World, choice: Choice) -> bool {
        match choice {
            Choice::Consumer(id, _) | Choice::Fault(FaultKind::WorkFails, Actor::Client(id))
                if world.probe(id).is_being_cancelled() =>
            {
                true
            }
            Choice::Queue(id, QueueStep::MessageExpires | QueueStep::UnackedExpire) => {
                self.outruns_ttl[id.index()]
            }
            Choice::Queue(id, QueueStep::QueueExpires) => self.outruns_expiry[id.index()],
            Choice::Connection(id, ConnectionStep::ConsumerTimeout) => {
                // Reconnecting takes far less time than any timeout.
                let is_away = |it: ClientProbe| it.consumer().is_some() && !it.has_open_channel();
                (self.clients[id.index()].is_quick_enough_alone && !world.probe(id).has_forgotten())
                    || world.probes().any(is_away)
            }
            Choice::Queue(_, QueueStep::RetryDelayEnds) => {
                world.probes().any(|it| it.is_being_cancelled() || it.is_reconnecting_after_cancel())
            }
            Choice::Fault(FaultKind::WorkFails, Actor::Client(id)) => {
                !self.clients[id.index()].fails_by_chance
            }
            _ => false,
        }
    }
}
