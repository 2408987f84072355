//! Reads from a failing job's trail which safeguards might have saved it, and where.

use super::Safeguard::{self, *};
use super::Step;
use crate::broker::{self, DeadLetter, DeathReason, Name, Removal};
use crate::check::{Finding, Trail};
use crate::scenario::{Consumer, FaultKind, OnFailure, Publisher, Scenario};
use crate::sim::{Casualty, EventKind};

/// Steps that are of use only together.
pub type Remedy = Vec<Step>;

/// The remedies for the last thing that went wrong come first.
pub fn remedies(scenario: &Scenario, trail: &Trail, finding: Finding) -> Vec<Remedy> {
    let mut remedies = Vec::new();
    for index in (0..trail.events.len()).rev() {
        let moment = Moment { scenario, trail, index };
        let suggested = match finding {
            Finding::Loss => moment.against_loss(),
            Finding::Unfinished => [moment.against_giving_up(), moment.against_loss()].concat(),
            Finding::Duplicate => moment.against_duplicates(),
            Finding::Livelock => moment.against_circling(),
            Finding::OutOfOrder => return super::order::remedies(scenario, trail),
        };
        for remedy in suggested {
            // A parked job is not lost, but neither is it done.
            let only_parks =
                finding == Finding::Unfinished && remedy.iter().any(|it| it.safeguard == DeadLetterQueue);
            if !only_parks && !remedies.contains(&remedy) {
                remedies.push(remedy);
            }
        }
    }
    remedies
}

/// One event of a trail.
struct Moment<'a> {
    scenario: &'a Scenario,
    trail: &'a Trail,
    index: usize,
}

impl Moment<'_> {
    fn kind(&self) -> &EventKind {
        &self.trail.events[self.index].kind
    }

    /// The latest event up to this one from which `pick` takes something.
    fn latest<T>(&self, pick: impl Fn(&EventKind) -> Option<T>) -> Option<T> {
        self.trail.events[..=self.index].iter().rev().find_map(|event| pick(&event.kind))
    }

    fn on_queue(&self, safeguard: Safeguard, queue: &Name) -> Step {
        Step { safeguard, nodes: vec![queue.clone()] }
    }

    /// Clients that differ only in name fail alike, so they are changed together.
    fn on_client(&self, safeguard: Safeguard, client: &Name) -> Step {
        let plain_consumer = |it: &Consumer| Consumer { name: Name::default(), position: None, ..it.clone() };
        let plain_publisher =
            |it: &Publisher| Publisher { name: Name::default(), position: None, ..it.clone() };
        let (consumer, publisher) = (
            self.scenario.consumer_behind(client).map(plain_consumer),
            self.scenario.publisher(client).map(plain_publisher),
        );
        let consumers = self.scenario.consumers.iter().filter(|it| Some(plain_consumer(it)) == consumer);
        let publishers = self.scenario.publishers.iter().filter(|it| Some(plain_publisher(it)) == publisher);
        let nodes = consumers.map(|it| it.name.clone()).chain(publishers.map(|it| it.name.clone()));
        Step { safeguard, nodes: nodes.collect() }
    }

    /// For the consumer that last had the job.
    fn on_holder(&self, safeguard: Safeguard) -> Vec<Remedy> {
        let holder = self.latest(|kind| match kind {
            EventKind::Broker(broker::Event::Delivered { conn, .. }) => Some(conn.clone()),
            _ => None,
        });
        holder.into_iter().map(|holder| vec![self.on_client(safeguard, &holder)]).collect()
    }

    /// Has the sender keep the job until the broker has it safe.
    fn send_reliably(&self) -> Remedy {
        let sender = self.trail.sender();
        let crashes = |event: &crate::sim::Event| {
            matches!(event.kind, EventKind::Fault { kind: FaultKind::PublisherCrash, .. })
        };
        let safeguards = match self.scenario.publisher(sender) {
            None => [ConfirmedForwards, AckAfterWork],
            Some(_) if self.trail.events.iter().any(crashes) => [Confirms, Outbox],
            Some(_) => [Confirms, Retry],
        };
        safeguards.map(|safeguard| self.on_client(safeguard, sender)).into()
    }

    /// Has whoever put the job into its present queue keep it until that queue has it safe.
    fn hand_over_reliably(&self) -> Remedy {
        let dead_lettered_by = self.latest(|kind| match kind {
            EventKind::Broker(broker::Event::Removed {
                queue,
                cause: Removal::Died { dead_letter: DeadLetter::Routed, .. },
                ..
            }) => Some(queue.clone()),
            _ => None,
        });
        match dead_lettered_by {
            Some(queue) => vec![self.on_queue(QuorumQueue, &queue), self.on_queue(AtLeastOnce, &queue)],
            None => self.send_reliably(),
        }
    }

    /// For the reader of a stream, to which nothing comes back unless it goes back itself.
    fn on_reader(&self, reader: &Name) -> Vec<Remedy> {
        let [resume, crash, reject] =
            [ResumeFromOffset, CrashOnFailure, RejectFailures].map(|it| self.on_client(it, reader));
        match self.latest(|kind| matches!(kind, EventKind::WorkFailed { .. }).then_some(())) {
            Some(()) => vec![vec![resume, crash], vec![reject]],
            None => vec![vec![resume]],
        }
    }

    fn against_loss(&self) -> Vec<Remedy> {
        use broker::Event::*;
        let sender = self.trail.sender();
        match self.kind() {
            EventKind::Lost { .. }
            | EventKind::WorkFailed { .. }
            | EventKind::Vanished { what: Casualty::Held { .. } | Casualty::DeliveryOnWire, .. }
                if self.trail.reader.is_some() =>
            {
                self.trail.reader.iter().flat_map(|reader| self.on_reader(reader)).collect()
            }
            EventKind::Vanished {
                what: Casualty::PublishOnWire | Casualty::Unconfirmed | Casualty::AnswerOnWire,
                ..
            } => {
                vec![self.send_reliably()]
            }
            EventKind::Vanished {
                what: Casualty::Held { worked: false } | Casualty::DeliveryOnWire,
                client,
            }
            | EventKind::WorkFailed { client, .. } => vec![vec![self.on_client(AckAfterWork, client)]],
            EventKind::Broker(Unroutable { returned: false, .. }) => match self.scenario.publisher(sender) {
                Some(_) => vec![vec![self.on_client(Mandatory, sender)]],
                None => vec![self.send_reliably()],
            },
            EventKind::Broker(QueueDeleted { queue, .. }) => {
                [DurableQueue, LastingQueue].map(|safeguard| vec![self.on_queue(safeguard, queue)]).into()
            }
            EventKind::Broker(Removed { queue, cause, .. }) => self.against_removal(queue, *cause),
            _ => Vec::new(),
        }
    }

    fn against_removal(&self, queue: &Name, cause: Removal) -> Vec<Remedy> {
        let alone = |safeguard| vec![self.on_queue(safeguard, queue)];
        match cause {
            Removal::Acked
            | Removal::AutoAcked
            | Removal::Purged
            | Removal::Retention
            | Removal::PassedOver(_) => Vec::new(),
            Removal::Died { dead_letter: DeadLetter::Routed | DeadLetter::NotConfigured, .. } => Vec::new(),
            Removal::Died { dead_letter: DeadLetter::ExchangeMissing | DeadLetter::NoRoute, .. } => {
                vec![alone(DeadLetterQueue)]
            }
            Removal::Died { dead_letter: DeadLetter::Cycle, .. } => {
                let moments = (0..=self.index).rev().map(|index| Moment { index, ..*self });
                moments.flat_map(|moment| moment.against_giving_up()).collect()
            }
            Removal::QueueDeleted { .. } => vec![alone(LastingQueue)],
            Removal::QueueNotDurable => vec![alone(DurableQueue)],
            Removal::NotPersistent => {
                vec![vec![self.on_client(Persistent, &self.trail.publisher)], alone(QuorumQueue)]
            }
            Removal::NotYetStored => vec![self.hand_over_reliably()],
            Removal::NotSynced => vec![alone(QuorumQueue)],
        }
    }

    /// For a job that was dropped, refused or left waiting as the design asks.
    fn against_giving_up(&self) -> Vec<Remedy> {
        use broker::Event::*;
        let alone = |safeguard, queue| vec![self.on_queue(safeguard, queue)];
        match self.kind() {
            EventKind::Overtaken { queue, .. } => vec![alone(NoRetention, queue)],
            EventKind::Broker(Stream { queue, .. }) => {
                let readers = self.scenario.consumers.iter().filter(|it| it.queues.contains(queue));
                let refused = readers.filter(|it| it.is_refused_by_streams());
                vec![refused.map(|it| self.on_client(SuitStream, &it.name)).collect()]
            }
            EventKind::GaveUp { .. } => vec![self.send_reliably()],
            EventKind::Retry { client, .. } => vec![vec![self.on_client(RequeueFailures, client)]],
            EventKind::LeftUnacked { .. } => {
                [self.on_holder(AckAfterWork), self.on_holder(RequeueFailures)].concat()
            }
            EventKind::Broker(Refused { queue, .. }) => {
                vec![self.hand_over_reliably(), alone(NoLengthLimit, queue)]
            }
            EventKind::Broker(Removed { queue, cause: Removal::Died { reason, .. }, .. }) => match reason {
                DeathReason::Rejected => self.on_holder(RequeueFailures),
                DeathReason::DeliveryLimit => vec![alone(NoDeliveryLimit, queue)],
                DeathReason::Maxlen => vec![alone(NoLengthLimit, queue)],
                // Where nothing consumes, the TTL is a delay, and the only way out of the queue.
                DeathReason::Expired
                    if !self.scenario.consumers.iter().any(|it| it.queues.contains(queue)) =>
                {
                    Vec::new()
                }
                DeathReason::Expired => {
                    vec![vec![
                        self.on_queue(NoTtl, queue),
                        self.on_client(NoExpiration, &self.trail.publisher),
                    ]]
                }
            },
            _ => Vec::new(),
        }
    }

    fn against_duplicates(&self) -> Vec<Remedy> {
        match self.kind() {
            EventKind::LeftUnacked { .. } => self.on_holder(AckAfterWork),
            EventKind::Broker(broker::Event::Delayed { returned: true, .. }) => {
                vec![vec![self.on_client(NotMandatory, self.trail.sender())]]
            }
            EventKind::Worked { times: 2.., .. } => {
                let mut steps = Vec::new();
                for event in &self.trail.events {
                    if let EventKind::Worked { client, .. } = &event.kind {
                        steps.push(self.on_client(Idempotent, client));
                    }
                }
                vec![steps]
            }
            _ => Vec::new(),
        }
    }

    fn against_circling(&self) -> Vec<Remedy> {
        if let (Some(reader), EventKind::WorkFailed { .. }) = (&self.trail.reader, self.kind()) {
            return vec![vec![self.on_client(RejectFailures, reader)]];
        }
        let EventKind::Broker(broker::Event::Requeued { queue, conn, .. }) = self.kind() else {
            return Vec::new();
        };
        let has_failed =
            self.latest(|kind| matches!(kind, EventKind::WorkFailed { .. }).then_some(())).is_some();
        let rejects =
            self.scenario.consumer_behind(conn).is_some_and(|it| it.on_failure == OnFailure::Reject);
        let in_consumer = if has_failed && !rejects { RejectFailures } else { AckAfterWork };
        let mut limited = vec![self.on_queue(QuorumQueue, queue), self.on_queue(DeliveryLimit, queue)];
        if self.scenario.rabbitmq.counts_only_failures() {
            limited.push(self.on_client(CountedRequeue, conn));
        }
        vec![vec![self.on_client(in_consumer, conn)], limited]
    }
}
