//! Steps whose place in the order cannot matter, so that a search may take them first and try no other.
//!
//! Such a step commutes with whatever else can happen before it, or else is undone by it, as a delivery
//! just received is by a crash. Every cycle has a step that is not one of them.

use crate::broker::{DEFAULT_CONSUMER_TIMEOUT_MS, EffectiveSettings, Name, QueueType};
use crate::scenario::FaultKind::{self, *};
use crate::scenario::{AckMode, Confirms, Consumer, OnFailure, Queue};
use crate::sim::{
    Choice, ClientId, ClientProbe, ConnectionStep, ConsumerStep, Health, Incoming, PublisherStep, QueueStep,
    Settlement, World, WorldStep,
};

/// Work this short cannot meet the default consumer timeout.
const SHORT_WORK_MS: u64 = 60_000;

/// What else must be tried in place of the choices that were kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rivals {
    None,
    ClientFaults,
    Any,
}

/// What a design's settings allow to be known before searching it.
#[derive(Debug)]
pub struct Independence {
    /// It is all the same which of two consumers gets to a job first.
    work_commutes: bool,
    /// No queue or exchange ever goes, so redeclaring changes nothing.
    topology_lasts: bool,
    /// No queue has a length limit, so all confirms are good news and their order is of no account.
    never_nacks: bool,
    /// Only a fault returns a message, and too few can happen to reach a delivery limit.
    pub returns_are_few: bool,
    /// Each queue's consumer, if the two form a pipe: it is the only consumer, takes from nowhere else and
    /// acks all it gets, and the queue has no setting that makes timing matter. What leaves a pipe depends
    /// only on what went in.
    pipes: Vec<Option<ClientId>>,
    /// For each queue, whether it is a quorum queue.
    replicated: Vec<bool>,
}

/// Unless a fault strikes, it finishes every delivery in good time and is never refused.
fn is_steady(consumer: &Consumer) -> bool {
    let fails =
        consumer.fail_percent >= 100 || consumer.fail_first_attempts > 0 || consumer.fail_matching.is_some();
    let publishes = consumer.forward.is_some() || consumer.reply.is_some();
    let slow = consumer.work_per_dot_ms > 0
        || consumer.work_ms.max(consumer.work_max_ms.unwrap_or(0)) > SHORT_WORK_MS;
    !(fails || publishes || slow || consumer.exclusive || consumer.ack == AckMode::Never)
}

impl Independence {
    pub fn new(world: &World, max_faults: u32) -> Self {
        let scenario = world.scenario();
        let consumers = &scenario.consumers;
        let in_force = |queue: &Name| scenario.queue(queue).map(|queue| queue.settings(world.broker()));
        let settings: Vec<_> = world.queue_names().filter_map(in_force).collect();
        let lasts = |queue: &Queue| queue.durable && !queue.auto_delete && !queue.exclusive;
        let topology_lasts =
            scenario.queues.iter().all(lasts) && settings.iter().all(|it| it.expires_ms.is_none());
        let returns_are_few = consumers.iter().all(is_steady)
            && settings.iter().all(|it| {
                it.consumer_timeout_ms >= DEFAULT_CONSUMER_TIMEOUT_MS
                    && it.delivery_limit.is_none_or(|limit| u64::from(max_faults) <= limit)
            });
        let is_plain = |it: &EffectiveSettings| {
            let reorders = it.max_priority.is_some() || it.single_active_consumer;
            !(reorders || it.has_length_limit() || it.message_ttl_ms.is_some())
        };
        let messages_expire =
            scenario.publishers.iter().any(|publisher| publisher.properties.expiration.is_some());
        let has_priorities =
            scenario.publishers.iter().any(|publisher| publisher.properties.priority.is_some());
        let pipes = world.queue_names().zip(&settings).map(|(queue, settings)| {
            let plain = topology_lasts && returns_are_few && !messages_expire && !has_priorities;
            let mut takers = consumers.iter().filter(|consumer| consumer.queues.contains(queue));
            let only = takers.next().filter(|only| takers.next().is_none() && only.queues.len() == 1)?;
            let taker =
                world.probes().find(|client| client.consumer().is_some_and(|it| it.name == only.name))?;
            (plain && is_plain(settings)).then_some(taker.id())
        });

        let sets_ids = scenario.publishers.iter().any(|publisher| publisher.properties.message_id.is_some());
        let skips_alike = consumers.iter().all(|it| !it.idempotent)
            || (!sets_ids
                && consumers.iter().all(|it| it.idempotent && it.forward.is_none() && it.reply.is_none()));
        Self {
            work_commutes: consumers.len() == 1
                || (skips_alike && consumers.iter().all(|it| it.fail_first_attempts == 0)),
            topology_lasts,
            never_nacks: !settings.iter().any(|it| it.has_length_limit()),
            returns_are_few,
            pipes: pipes.collect(),
            replicated: settings.iter().map(|it| it.queue_type == QueueType::Quorum).collect(),
        }
    }

    /// Keeps only choices that may go first, if there are any. `threats` are the faults that may still strike.
    pub fn keep_first(&self, world: &World, choices: &mut Vec<Choice>, threats: &[FaultKind]) -> Rivals {
        let moment = Moment { facts: self, world, enabled: choices, threats };
        let first = |may_go: &dyn Fn(Choice) -> bool| choices.iter().copied().find(|choice| may_go(*choice));
        let (first, rivals) = if let Some(first) = first(&|choice| moment.may_go_first(choice)) {
            (first, Rivals::None)
        } else if let Some(first) = first(&|choice| moment.has_only_own_faults_to_fear(choice)) {
            (first, Rivals::ClientFaults)
        } else {
            return Rivals::Any;
        };
        // The variants of a commit, and a send or a resend, are real alternatives.
        let sends = |step| matches!(step, PublisherStep::Send | PublisherStep::Resend);
        choices.retain(|choice| match (*choice, first) {
            (Choice::Publisher(id, step), Choice::Publisher(sender, first)) if sends(first) => {
                id == sender && sends(step)
            }
            _ => choice.actor() == first.actor() && choice.stored().0 == first.stored().0,
        });
        rivals
    }
}

struct Moment<'a> {
    facts: &'a Independence,
    world: &'a World,
    enabled: &'a [Choice],
    threats: &'a [FaultKind],
}

impl Moment<'_> {
    fn safe_from(&self, kinds: &[FaultKind]) -> bool {
        !kinds.iter().any(|kind| self.threats.contains(kind))
    }

    fn broker_stays(&self) -> bool {
        self.threats.iter().all(|kind| kind.target_kind().is_some())
    }

    fn may_commit(&self, id: ClientId) -> bool {
        self.enabled
            .iter()
            .any(|it| matches!(it, Choice::Publisher(by, PublisherStep::Commit { .. }) if *by == id))
    }

    fn may_go_first(&self, choice: Choice) -> bool {
        match choice {
            Choice::Publisher(id, step) => self.publisher_may_go(self.world.probe(id), step),
            Choice::Consumer(id, ConsumerStep::Settle) => self.is_calm(self.world.probe(id)),
            Choice::Consumer(id, ConsumerStep::Work) => self.work_may_go(self.world.probe(id)),
            Choice::Connection(id, step) => match self.world.probe(id) {
                client if client.publisher().is_some() => self.publisher_connection_may_go(client, step),
                client => self.consumer_connection_may_go(client, step),
            },
            Choice::Queue(id, QueueStep::Store) if self.facts.replicated[id.index()] => self.facts.pipes
                [id.index()]
            .is_some_and(|consumer| self.pipe_flows(self.world.probe(consumer))),
            // A classic store only sends a confirm, which may as well wait on the wire. A clean restart
            // would store the message too.
            Choice::Queue(_, QueueStep::Store) => {
                let keeps_unstored =
                    |kind: &FaultKind| *kind == BrokerRestart || kind.target_kind().is_some();
                self.facts.never_nacks && self.threats.iter().all(keeps_unstored)
            }
            // Two replicas do all that three do.
            Choice::Queue(id, QueueStep::ReplicaUp { .. }) => {
                self.world.replicas_down(id) == 1 && self.safe_from(&[ReplicaDown])
            }
            // Only a publisher with an outbox has anything to gain by restarting while the broker is down.
            Choice::World(WorldStep::BrokerUp) => !self.world.probes().any(|client| {
                client.health() == Health::Crashed && client.publisher().is_some_and(|it| it.outbox)
            }),
            Choice::Queue(..) | Choice::World(_) | Choice::Fault(..) => false,
        }
    }

    /// A consumer finishes the work in hand whatever happens to the broker, and an ack just sent dies with it.
    fn has_only_own_faults_to_fear(&self, choice: Choice) -> bool {
        let Choice::Consumer(id, step) = choice else { return false };
        let client = self.world.probe(id);
        let commutes = match step {
            ConsumerStep::Work => self.facts.work_commutes && !client.will_fail() && !is_sending(client),
            ConsumerStep::Settle => {
                client.inbox_len() == 1 && client.consumer().is_some_and(|it| it.ack == AckMode::AfterWork)
            }
        };
        commutes && self.facts.returns_are_few && stays_connected(client) && !client.has_forgotten()
    }

    fn publishers_stay(&self) -> bool {
        self.broker_stays() && self.safe_from(&[PublisherCrash, PublisherDisconnect])
    }

    fn publisher_may_go(&self, client: ClientProbe, step: PublisherStep) -> bool {
        let Some(settings) = client.publisher() else { return false };
        match step {
            PublisherStep::Commit { .. } => settings.outbox || self.safe_from(&[PublisherCrash]),
            // With nothing on its way to the publisher, no answer can change what it sends next. If it resends,
            // then losing the connection leaves it as though it had not sent yet.
            PublisherStep::Send | PublisherStep::Resend => {
                let is_quiet =
                    !is_sending(client) && client.incoming().is_none() && !client.awaits_confirms();
                let resends = settings.confirms != Confirms::Off && (settings.retry || settings.outbox);
                is_quiet && (resends || self.publishers_stay()) && !self.may_commit(client.id())
            }
        }
    }

    fn publisher_connection_may_go(&self, client: ClientProbe, step: ConnectionStep) -> bool {
        match step {
            ConnectionStep::Receive => self.publishers_stay() && client.incoming() != Some(Incoming::Close),
            // Its old connection holds nothing, and its new one sends nothing yet.
            ConnectionStep::Notice { .. } => {
                client.publisher().is_some_and(|it| it.properties.reply_to.is_none())
            }
            ConnectionStep::Recover => {
                self.reconnects() && self.facts.topology_lasts && !self.may_commit(client.id())
            }
            ConnectionStep::Arrive | ConnectionStep::ConsumerTimeout => false,
        }
    }

    fn work_may_go(&self, client: ClientProbe) -> bool {
        let may_crash =
            client.consumer().is_some_and(|it| it.on_failure == OnFailure::Crash) && is_sending(client);
        self.facts.work_commutes
            && !may_crash
            && self.safe_from(&[ConsumerCrash, ConsumerDisconnect, WorkFails])
            && self.is_calm(client)
    }

    fn consumer_connection_may_go(&self, client: ClientProbe, step: ConnectionStep) -> bool {
        let is_pipe = || self.facts.pipes.contains(&Some(client.id()));
        // Whatever is sent to a consumer that acks comes back if it dies, in the same order.
        let acks = client.consumer().is_some_and(|it| it.ack != AckMode::Auto);
        match step {
            ConnectionStep::Receive => {
                client.incoming() == Some(Incoming::Delivery)
                    && self.broker_stays()
                    && self.safe_from(&[ConsumerDisconnect])
            }
            ConnectionStep::Arrive => is_pipe() && self.pipe_flows(client),
            ConnectionStep::Notice { .. } => is_pipe() && acks && client.dead_connections().eq([false]),
            ConnectionStep::Recover => {
                let is_down = matches!(client.health(), Health::Crashed | Health::Reconnecting)
                    && client.dead_connections().len() == 0;
                is_pipe()
                    && is_down
                    && self.reconnects()
                    && !client.will_fail()
                    && (acks || self.threats.is_empty())
            }
            ConnectionStep::ConsumerTimeout => false,
        }
    }

    fn reconnects(&self) -> bool {
        self.world.broker_back_at().is_none()
    }

    /// Whether nothing can end or stall the consumer's connection before its next step, short of a crash or cut.
    fn is_calm(&self, client: ClientProbe) -> bool {
        self.broker_stays()
            && self.safe_from(&[ConsumerHang])
            && stays_connected(client)
            && !self.enabled.contains(&Choice::Connection(client.id(), ConnectionStep::ConsumerTimeout))
    }

    /// Whether nothing will ever go back into this consumer's queue.
    fn pipe_flows(&self, client: ClientProbe) -> bool {
        self.safe_from(&[ConsumerCrash, ConsumerDisconnect, WorkFails])
            && self.is_calm(client)
            && client.dead_connections().len() == 0
            && !(client.will_fail() || client.has_forgotten() || client.is_about_to_give_back())
            && client.outgoing().all(|frame| frame == Some(Settlement::Ack))
    }
}

fn is_sending(client: ClientProbe) -> bool {
    client.outgoing().next().is_some()
}

fn stays_connected(client: ClientProbe) -> bool {
    client.health() == Health::Running
        && client.has_open_channel()
        && client.outgoing().all(|it| it.is_some())
}
