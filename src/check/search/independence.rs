//! Steps whose place in the order cannot matter, so that a search may take them first and try no other.
//!
//! Such a step commutes with whatever else can happen before it, or else is undone by it, as a delivery
//! just received is by a crash. Every cycle has a step that is not one of them.

use super::rules::{Rules, fails_by_itself, failure, may_be_futile};
use crate::broker::{EffectiveSettings, Name, QueueType};
use crate::check::Bounds;
use crate::check::flows::{Part, are_equal};
use crate::scenario::FaultKind::{self, *};
use crate::scenario::{AckMode, Confirms, Consumer, KeepOffset, OnFailure, Queue};
use crate::sim::{
    Actor, Choice, ClientId, ClientProbe, ConnectionStep, ConsumerStep, Health, Incoming, PublisherStep,
    QueueStep, Settlement, World, WorldStep,
};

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
    /// Order is in question, so a job that is yet to be sent is not as good as one that is to be sent again.
    sends_differ: bool,
    /// It is all the same which of two consumers gets to a job first.
    work_commutes: bool,
    /// No queue or exchange ever goes, so redeclaring changes nothing.
    topology_lasts: bool,
    /// No queue can be full, so every confirm is an ack, and their order does not matter.
    never_nacks: bool,
    /// Every consumer finishes each delivery in good time unless a fault strikes, and faults alone cannot use
    /// up a delivery limit.
    is_steady: bool,
    /// No message comes back often enough to reach a delivery limit, even in an outage.
    pub returns_are_few: bool,
    /// Once the faults are over, what becomes of a job depends on no other job and on no order of steps.
    settles_alike: bool,
    /// Retries are few, so it matters whether one goes to a consumer that is in an outage.
    retries: bool,
    /// Each queue's consumer, if the two form a pipe: it is the only consumer, takes from nowhere else and
    /// acks all it gets, and the queue has no setting that makes timing matter. What leaves a pipe depends
    /// only on what went in.
    pipes: Vec<Option<ClientId>>,
    /// For each queue, whether it delivers only what it has stored, as a quorum queue and a stream do.
    stores_first: Vec<bool>,
    /// For each client, whether it keeps an offset, which outlasts its connection.
    keeps_offsets: Vec<bool>,
    /// For each client, whether the consumer timeout may strike while it works.
    slow: Vec<bool>,
}

/// Whether it is all the same which of two consumers gets to a job first.
fn work_commutes(part: &Part, has_dead_letters: bool) -> bool {
    let (publishers, consumers) = (&part.scenario.publishers, &part.scenario.consumers);
    let shares_ids = publishers.iter().any(|it| it.properties.message_id.is_some());
    // Two copies of a job may have had different numbers of retries, so it matters which of them fails.
    let retries = consumers.iter().any(Consumer::retries);
    if retries && consumers.iter().any(|it| it.fail_first_attempts > 0) {
        return false;
    }
    let is_plain = |it: &Consumer| {
        it.fail_first_attempts == 0
            && !(it.idempotent && (shares_ids || it.forward.is_some() || it.reply.is_some()))
    };
    consumers.iter().enumerate().all(|(index, a)| {
        consumers[..index].iter().all(|b| {
            let may_meet =
                has_dead_letters || retries || a.queues.iter().any(|queue| b.queues.contains(queue));
            !may_meet
                || (are_equal(a, b) && !shares_ids)
                || (a.idempotent == b.idempotent && is_plain(a) && is_plain(b))
        })
    })
}

impl Independence {
    pub fn new(world: &World, part: &Part, bounds: &Bounds) -> Self {
        let scenario = world.scenario();
        let consumers = &scenario.consumers;
        let settings: Vec<_> =
            world.queue_names().map(|queue| world.broker().query_settings(queue)).collect();
        let all_settings = || settings.iter().flatten();
        let lasts = |queue: &Queue| {
            !queue.is_simulated() || (queue.durable && !queue.auto_delete && !queue.exclusive)
        };
        let topology_lasts = scenario.queues.iter().all(lasts)
            && scenario.exchanges.iter().all(|exchange| exchange.durable)
            && all_settings().all(|it| it.expires_ms.is_none());
        let finishes = !part.may_circle && consumers.iter().all(|it| part.can_finish_everything(it));
        let limits = || all_settings().filter_map(|it| it.delivery_limit);
        let is_steady = finishes
            && consumers.iter().all(|it| it.fail_first_attempts == 0)
            && limits().all(|limit| u64::from(bounds.max_faults) <= limit);
        let has_outages = bounds.faults.contains(&WorkFails) || consumers.iter().any(fails_by_itself);

        let reorders = scenario
            .publishers
            .iter()
            .any(|it| it.properties.expiration.is_some() || it.properties.priority.is_some());
        let is_plain = |queue: &Name, it: &EffectiveSettings| {
            !(reorders
                || it.single_active_consumer
                || it.retention.is_some()
                || it.message_ttl_ms.is_some()
                || it.delayed_retry.is_some()
                || part.filling.contains(queue))
        };
        let pipes = world.queue_names().zip(&settings).map(|(queue, settings)| {
            let mut takers =
                world.probes().filter(|it| it.consumer().is_some_and(|it| it.queues.contains(queue)));
            let only = takers.next().filter(|only| {
                takers.next().is_none() && only.consumer().is_some_and(|it| it.queues.len() == 1)
            })?;
            (!bounds.order && topology_lasts && is_steady && is_plain(queue, (*settings)?))
                .then_some(only.id())
        });
        let work_commutes =
            !bounds.order && work_commutes(part, all_settings().any(|it| it.dead_letter_exchange.is_some()));
        Self {
            sends_differ: bounds.order,
            work_commutes,
            topology_lasts,
            never_nacks: part.filling.is_empty(),
            is_steady,
            returns_are_few: is_steady && !has_outages,
            settles_alike: finishes
                && work_commutes
                && topology_lasts
                && !part.jobs_compete
                && !part.may_offend,
            retries: consumers.iter().any(Consumer::retries),
            pipes: pipes.collect(),
            keeps_offsets: world
                .probes()
                .map(|it| {
                    it.consumer()
                        .is_some_and(|it| it.keep_offset != KeepOffset::Never && scenario.reads_a_stream(it))
                })
                .collect(),
            stores_first: settings
                .iter()
                .map(|it| it.is_some_and(|it| it.queue_type != QueueType::Classic))
                .collect(),
            slow: world
                .probes()
                .map(|it| it.consumer().is_some_and(|it| part.slow.contains(&it.name)))
                .collect(),
        }
    }

    /// Keeps only choices that may go first, if there are any. `threats` are the faults that may still strike.
    pub fn keep_first(
        &self,
        world: &World,
        rules: &Rules,
        choices: &mut Vec<Choice>,
        threats: &[FaultKind],
    ) -> Rivals {
        let moment = Moment { facts: self, world, rules, enabled: choices, threats };
        let mut all = choices.iter().copied();
        let any_order = moment.order_is_over();
        let (first, rivals) = if let Some(first) =
            all.clone().find(|it| (any_order && moment.is_sure(*it)) || moment.may_go_first(*it))
        {
            (first, Rivals::None)
        } else if let Some(first) = all.find(|choice| moment.has_only_own_faults_to_fear(*choice)) {
            (first, Rivals::ClientFaults)
        } else {
            return Rivals::Any;
        };
        // The variants of a commit, a send or a resend, and work that succeeds or fails are real alternatives.
        let sends = |step| matches!(step, PublisherStep::Send | PublisherStep::Resend);
        choices.retain(|choice| match (first, *choice) {
            (Choice::Publisher(sender, first), Choice::Publisher(id, step)) if sends(first) => {
                id == sender && sends(step)
            }
            (Choice::Consumer(id, ConsumerStep::Work), other) if other == failure(id) => true,
            (_, other) => other.actor() == first.actor() && other.stored().0 == first.stored().0,
        });
        rivals
    }
}

struct Moment<'a> {
    facts: &'a Independence,
    world: &'a World,
    rules: &'a Rules,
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

    /// Whether nothing is left that could make one order of steps end differently from another, apart from the steps
    /// of an absent consumer. Whatever is sent to one that acks might as well have reached it before its fault.
    fn order_is_over(&self) -> bool {
        let races = |client: ClientProbe| {
            let acks = client.consumer().map(|it| it.ack != AckMode::Auto);
            (is_absent(client) && !(acks == Some(true) && self.facts.is_steady))
                || (client.dead_connections().len() > 0 && acks == Some(false))
                || (self.facts.retries
                    && client.is_in_an_outage()
                    && !client.consumer().is_some_and(fails_by_itself))
        };
        self.threats.is_empty() && self.facts.settles_alike && !self.world.probes().any(races)
    }

    /// Whether the step takes the run nearer to its end, and is no part of an absent client's race with the broker.
    fn is_sure(&self, choice: Choice) -> bool {
        match (choice, choice.actor()) {
            (_, Actor::Client(id)) if is_absent(self.world.probe(id)) => false,
            (Choice::Connection(_, ConnectionStep::Recover), _) => self.reconnects(),
            (Choice::Fault(..), _) => false,
            _ => !may_be_futile(choice),
        }
    }

    fn may_commit(&self, id: ClientId) -> bool {
        self.enabled
            .iter()
            .any(|it| matches!(it, Choice::Publisher(by, PublisherStep::Commit { .. }) if *by == id))
    }

    fn may_go_first(&self, choice: Choice) -> bool {
        match choice {
            Choice::Publisher(id, step) => self.publisher_may_go(self.world.probe(id), step),
            Choice::Consumer(id, ConsumerStep::Settle) => {
                self.is_calm(self.world.probe(id))
                    && (!self.facts.keeps_offsets[id.index()]
                        || self.safe_from(&[ConsumerCrash, ConsumerDisconnect]))
            }
            Choice::Consumer(id, ConsumerStep::Work) => self.work_may_go(self.world.probe(id)),
            Choice::Connection(id, step) => match self.world.probe(id) {
                client if client.publisher().is_some() => self.publisher_connection_may_go(client, step),
                client => self.consumer_connection_may_go(client, step),
            },
            Choice::Queue(id, QueueStep::Store) if self.facts.stores_first[id.index()] => self.facts.pipes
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
            Choice::Queue(..) | Choice::Program(..) | Choice::World(_) | Choice::Fault(..) => false,
        }
    }

    /// A consumer finishes the work in hand whatever happens to the broker, and an ack just sent dies with it.
    fn has_only_own_faults_to_fear(&self, choice: Choice) -> bool {
        let Choice::Consumer(id, step) = choice else { return false };
        let client = self.world.probe(id);
        let commutes = match step {
            ConsumerStep::Work => {
                self.facts.work_commutes
                    && !is_sending(client)
                    && client
                        .consumer()
                        .is_some_and(|it| it.forward.is_none() && it.reply.is_none() && !it.retries())
            }
            ConsumerStep::Settle => {
                client.inbox_len() == 1
                    && !client.awaits_confirms()
                    && client.consumer().is_some_and(|it| it.ack == AckMode::AfterWork)
            }
        };
        commutes
            && !self.facts.keeps_offsets[id.index()]
            && self.facts.is_steady
            && self.stays_connected(client)
            && !client.has_forgotten()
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
                let resends = !self.facts.sends_differ
                    && settings.confirms != Confirms::Off
                    && (settings.retry || settings.outbox);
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
                is_pipe() && is_down && self.reconnects() && (acks || self.threats.is_empty())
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
            && self.stays_connected(client)
            && !self.facts.slow[client.id().index()]
            && !self.enabled.contains(&Choice::Connection(client.id(), ConnectionStep::ConsumerTimeout))
    }

    /// A publish can close the channel only where forwards may fail.
    fn stays_connected(&self, client: ClientProbe) -> bool {
        client.health() == Health::Running
            && client.has_open_channel()
            && (self.facts.is_steady || client.outgoing().all(|frame| frame.is_some()))
    }

    /// Whether nothing will ever go back into this consumer's queue.
    fn pipe_flows(&self, client: ClientProbe) -> bool {
        self.safe_from(&[ConsumerCrash, ConsumerDisconnect, WorkFails])
            && self.is_calm(client)
            && client.dead_connections().len() == 0
            && !(self.rules.may_fail_freely(client)
                || client.awaits_confirms()
                || client.has_forgotten()
                || client.is_about_to_give_back())
            && client.outgoing().all(|frame| frame == Some(Settlement::Ack))
    }
}

fn is_absent(client: ClientProbe) -> bool {
    matches!(client.health(), Health::Hung | Health::CutOff)
}

fn is_sending(client: ClientProbe) -> bool {
    client.outgoing().next().is_some()
}
