//! Steps whose place in the order cannot matter, so that a search may take them first and try no other.
//!
//! Such a step commutes with whatever else can happen before it, or else is undone by it, as a delivery
//! just received is by a crash. Every cycle has a step that is not one of them.

use super::clients::client::Client;
use super::clients::consumer::ConsumerState;
use super::net::line::{Down, Up};
use super::{Actor, Choice, Health, Settlement, Slot, StepKind, World};
use crate::broker::{DEFAULT_DELIVERY_LIMIT, FieldValue, Setting};
use crate::scenario::FaultKind::{self, *};
use crate::scenario::{AckMode, Confirms, Consumer, OnFailure, Queue};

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
    pipes: Vec<Option<Slot>>,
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
        let scenario = &world.scenario;
        let consumers = &scenario.consumers;
        let settings: Vec<_> =
            world.disks.iter().map(|disk| world.broker.query_queue_settings(&disk.queue)).collect();
        let is_set = |prefix: &str| settings.iter().flatten().any(|setting| setting.key.starts_with(prefix));
        let lasts = |queue: &Queue| queue.durable && !queue.auto_delete && !queue.exclusive;
        let topology_lasts = scenario.queues.iter().all(lasts) && !is_set("expires");
        let limits = settings.iter().flatten().filter(|setting| &*setting.key == "delivery-limit");
        let lowest_limit = limits.filter_map(|limit| limit.value.as_int()).filter(|limit| *limit >= 0).min();
        let returns_are_few = consumers.iter().all(is_steady)
            && !is_set("consumer-timeout")
            && max_faults <= DEFAULT_DELIVERY_LIMIT
            && lowest_limit.is_none_or(|limit| i64::from(max_faults) <= limit);

        let is_harmless = |setting: &Setting| {
            let harmless =
                ["queue-type", "delivery-limit", "dead-letter-exchange", "dead-letter-routing-key"];
            harmless.contains(&&*setting.key) || setting.value == FieldValue::Bool(false)
        };
        let messages_expire =
            scenario.publishers.iter().any(|publisher| publisher.properties.expiration.is_some());
        let has_priorities =
            scenario.publishers.iter().any(|publisher| publisher.properties.priority.is_some());
        let pipes = world.disks.iter().zip(&settings).map(|(disk, settings)| {
            let plain = topology_lasts && returns_are_few && !messages_expire && !has_priorities;
            let mut takers = consumers.iter().filter(|consumer| consumer.queues.contains(&disk.queue));
            let only = takers.next().filter(|only| takers.next().is_none() && only.queues.len() == 1)?;
            (plain && settings.iter().all(is_harmless)).then(|| world.slots.clients[&only.name])
        });

        let sets_ids = scenario.publishers.iter().any(|publisher| publisher.properties.message_id.is_some());
        let skips_alike = consumers.iter().all(|it| !it.idempotent)
            || (!sets_ids
                && consumers.iter().all(|it| it.idempotent && it.forward.is_none() && it.reply.is_none()));
        Self {
            work_commutes: consumers.len() == 1
                || (skips_alike && consumers.iter().all(|it| it.fail_first_attempts == 0)),
            topology_lasts,
            never_nacks: !is_set("max-length"),
            returns_are_few,
            pipes: pipes.collect(),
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
        let sends = |happening| matches!(happening, StepKind::Send | StepKind::Resend);
        choices.retain(|choice| {
            choice.actor == first.actor
                && (choice.happening == first.happening
                    || (sends(first.happening) && sends(choice.happening)))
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
        self.safe_from(&[BrokerRestart, BrokerCrash])
    }

    fn offers(&self, happening: StepKind, slot: Slot) -> bool {
        self.enabled.contains(&Choice::new(happening, Actor::Client(slot)))
    }

    fn may_go_first(&self, choice: Choice) -> bool {
        match (choice.actor, choice.happening) {
            (Actor::Client(slot), happening) if self.world.clients[slot].as_publisher().is_some() => {
                self.publisher_may_go(slot, happening)
            }
            (Actor::Client(slot), happening) => self.consumer_may_go(slot, happening),
            (Actor::Queue(slot), StepKind::Store) if self.world.disks[slot].is_replicated => {
                self.facts.pipes[slot].is_some_and(|consumer| self.pipe_flows(consumer))
            }
            // A classic store only sends a confirm, which may as well wait on the wire.
            (Actor::Queue(_), StepKind::Store) => self.facts.never_nacks && self.safe_from(&[BrokerCrash]),
            // Two replicas do all that three do.
            (Actor::Queue(slot), StepKind::ReplicaUp) => {
                self.world.disks[slot].replicas_down.len() == 1 && self.safe_from(&[ReplicaDown])
            }
            // Only a publisher with an outbox has anything to gain by restarting while the broker is down.
            (Actor::World, StepKind::BrokerUp) => !self.world.clients.iter().any(|client| {
                client.line.health == Health::Crashed
                    && client.as_publisher().is_some_and(|it| it.settings().outbox)
            }),
            _ => false,
        }
    }

    /// A consumer finishes the work in hand whatever happens to the broker, and an ack just sent dies with it.
    fn has_only_own_faults_to_fear(&self, choice: Choice) -> bool {
        let Actor::Client(slot) = choice.actor else { return false };
        let client = &self.world.clients[slot];
        let Some(consumer) = client.as_consumer() else { return false };
        let commutes = match choice.happening {
            StepKind::Work => self.facts.work_commutes && !consumer.failing.next && client.line.up.is_empty(),
            StepKind::Settle => consumer.inbox.len() == 1 && consumer.settings.ack == AckMode::AfterWork,
            _ => false,
        };
        commutes && self.facts.returns_are_few && stays_connected(client) && consumer.kept.is_empty()
    }

    fn publisher_may_go(&self, slot: Slot, happening: StepKind) -> bool {
        let client = &self.world.clients[slot];
        let line = &client.line;
        let stays = || self.broker_stays() && self.safe_from(&[PublisherCrash, PublisherDisconnect]);
        let Some(publisher) = client.as_publisher() else { return false };
        let settings = publisher.settings();
        match happening {
            StepKind::Commit => settings.outbox || self.safe_from(&[PublisherCrash]),
            // With nothing on its way to the publisher, nothing can come to compete with its sends. One that
            // resends is where it was if the connection is lost.
            StepKind::Send | StepKind::Resend => {
                let is_quiet = line.up.is_empty() && line.down.is_empty() && publisher.unconfirmed.is_empty();
                let resends = settings.confirms != Confirms::Off && (settings.retry || settings.outbox);
                is_quiet && (resends || stays()) && !self.offers(StepKind::Commit, slot)
            }
            StepKind::Receive => {
                stays() && line.down.front().is_some_and(|it| !matches!(it.frame, Down::Close { .. }))
            }
            // Its old connection holds nothing, and its new one sends nothing yet.
            StepKind::Notice => settings.properties.reply_to.is_none(),
            StepKind::Recover => {
                self.reconnects() && self.facts.topology_lasts && !self.offers(StepKind::Commit, slot)
            }
            _ => false,
        }
    }

    fn consumer_may_go(&self, slot: Slot, happening: StepKind) -> bool {
        let client = &self.world.clients[slot];
        let (line, Some(consumer)) = (&client.line, client.as_consumer()) else { return false };
        let is_pipe = || self.facts.pipes.contains(&Some(slot));
        // Whatever is sent to a consumer that acks comes back if it dies, in the same order.
        let acks = consumer.settings.ack != AckMode::Auto;
        match happening {
            StepKind::Receive => {
                let delivers =
                    line.down.front().is_some_and(|packet| matches!(packet.frame, Down::Deliver { .. }));
                delivers && self.broker_stays() && self.safe_from(&[ConsumerDisconnect])
            }
            StepKind::Settle => self.is_calm(slot),
            StepKind::Work => {
                let may_crash = consumer.settings.on_failure == OnFailure::Crash && !line.up.is_empty();
                let is_alone = self.facts.work_commutes && !may_crash;
                is_alone
                    && self.safe_from(&[ConsumerCrash, ConsumerDisconnect, WorkFails])
                    && self.is_calm(slot)
            }
            StepKind::Arrive => is_pipe() && self.pipe_flows(slot),
            StepKind::Notice => is_pipe() && acks && matches!(&line.dead[..], [only] if !only.silent),
            StepKind::Recover => {
                let is_down =
                    matches!(line.health, Health::Crashed | Health::Reconnecting) && line.dead.is_empty();
                is_pipe()
                    && is_down
                    && self.reconnects()
                    && !consumer.failing.next
                    && (acks || self.threats.is_empty())
            }
            _ => false,
        }
    }

    fn reconnects(&self) -> bool {
        self.world.broker_back.is_none()
    }

    /// Whether nothing can end or stall the consumer's connection before its next step, short of a crash or cut.
    fn is_calm(&self, slot: Slot) -> bool {
        self.broker_stays()
            && self.safe_from(&[ConsumerHang])
            && stays_connected(&self.world.clients[slot])
            && !self.offers(StepKind::ConsumerTimeout, slot)
    }

    /// Whether nothing will ever go back into this consumer's queue.
    fn pipe_flows(&self, slot: Slot) -> bool {
        let client = &self.world.clients[slot];
        let only_acks = |it: &ConsumerState| {
            !it.failing.next && it.kept.is_empty() && it.task.is_none_or(|task| !task.stage.gives_back())
        };
        self.safe_from(&[ConsumerCrash, ConsumerDisconnect, WorkFails])
            && self.is_calm(slot)
            && client.line.dead.is_empty()
            && client.as_consumer().is_some_and(only_acks)
            && client
                .line
                .up
                .iter()
                .all(|packet| matches!(&packet.frame, Up::Settle(it) if it.how == Settlement::Ack))
    }
}

fn stays_connected(client: &Client) -> bool {
    let line = &client.line;
    line.health == Health::Running
        && line.connection.as_ref().is_some_and(|connection| connection.channel_open)
        && line.up.iter().all(|packet| matches!(packet.frame, Up::Settle(_)))
}
