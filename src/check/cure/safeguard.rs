//! The settings that can make a design safer, and how each is set.

use serde::{Deserialize, Serialize};

use super::parking::park_dead_letters;
use super::sharding::hash_by_key;
use crate::broker::{
    Argument, DEFAULT_DELIVERY_LIMIT, DeadLetterStrategy, FieldValue, Name, Overflow, QueueType, Start,
};
use crate::scenario::queue_settings::{set_argument, settings_of};
use crate::scenario::{
    AckMode, Confirms, Consumer, KeepOffset, OnFailure, Publisher, Queue, Scenario, StreamOffset,
};

const RESTART_AFTER_MS: u64 = 1000;

/// In the order in which a cure lists them and tries to do without them: the most drastic first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Safeguard {
    /// A queue for each consumer, behind an exchange that hashes the routing key.
    HashByKey,
    SingleActiveConsumer,
    /// A quorum queue, with its default delivery limit.
    QuorumQueue,
    /// Dead letters that reach no queue get a new one.
    DeadLetterQueue,
    /// `at-least-once` dead-lettering, with the `reject-publish` that it needs.
    AtLeastOnce,
    /// The default delivery limit, on a quorum queue that had none.
    DeliveryLimit,
    NoDeliveryLimit,
    NoLengthLimit,
    /// No `x-message-ttl` on the queue.
    NoTtl,
    /// A stream keeps every message.
    NoRetention,
    /// No `expiration` on the publisher's messages.
    NoExpiration,
    /// Neither exclusive, auto-delete nor expiring.
    LastingQueue,
    /// Durable, and so not exclusive.
    DurableQueue,
    Outbox,
    Mandatory,
    /// For a publisher to a delayed exchange, which returns all that it delays.
    NotMandatory,
    Retry,
    Confirms,
    /// A publisher waits for each confirm before it sends the next message.
    ConfirmEach,
    /// `delivery_mode` 2.
    Persistent,
    /// A consumer acks only once the broker has confirmed what it forwards.
    ConfirmedForwards,
    /// A prefetch, manual acks and no priority, without which a stream refuses a consumer.
    SuitStream,
    /// `on_failure: crash`, so that a stream's reader comes back to the job.
    CrashOnFailure,
    /// A stream's reader keeps its offset after the work, and until it has one, starts at the first.
    ResumeFromOffset,
    /// `on_failure: reject`.
    RejectFailures,
    /// `on_failure: requeue`.
    RequeueFailures,
    /// `on_failure: reject-requeue` in place of a nack, which from 4.3 no delivery limit counts.
    CountedRequeue,
    PrefetchOne,
    AckAfterWork,
    Idempotent,
}

impl Safeguard {
    /// Sets it on the node of this name, and says whether that changed how the node behaves.
    pub(super) fn set(self, scenario: &mut Scenario, name: &Name) -> bool {
        use Safeguard::*;
        match self {
            Outbox | Mandatory | NotMandatory | Retry | Confirms | ConfirmEach | Persistent
            | NoExpiration => {
                changes(scenario.publisher_mut(name), |publisher| self.set_on_publisher(publisher))
            }
            SuitStream | CrashOnFailure | ResumeFromOffset | ConfirmedForwards | RejectFailures
            | RequeueFailures | CountedRequeue | PrefetchOne | AckAfterWork | Idempotent => {
                changes(scenario.consumer_mut(name), |consumer| self.set_on_consumer(consumer))
            }
            DeadLetterQueue => park_dead_letters(scenario, name).is_some(),
            HashByKey => hash_by_key(scenario, name).is_some(),
            SingleActiveConsumer | QuorumQueue | AtLeastOnce | DeliveryLimit | NoDeliveryLimit
            | NoLengthLimit | NoTtl | NoRetention | LastingQueue | DurableQueue => {
                let mut changed = scenario.clone();
                let took_effect = self.set_on_queue(&mut changed, name).is_some() && changed != *scenario;
                if took_effect {
                    *scenario = changed;
                }
                took_effect
            }
        }
    }

    fn set_on_publisher(self, publisher: &mut Publisher) {
        match self {
            Self::Confirms if publisher.confirms == Confirms::Off => publisher.confirms = Confirms::Each,
            Self::ConfirmEach => publisher.confirms = Confirms::Each,
            Self::Retry => publisher.retry = true,
            Self::Mandatory => publisher.mandatory = true,
            Self::NotMandatory => publisher.mandatory = false,
            Self::Outbox => publisher.outbox = true,
            Self::Persistent => publisher.properties.delivery_mode = Some(2),
            Self::NoExpiration => publisher.properties.expiration = None,
            _ => {}
        }
    }

    fn set_on_consumer(self, consumer: &mut Consumer) {
        match self {
            // A search already has by-hand consumers ack after their work.
            Self::AckAfterWork if consumer.ack != AckMode::ByHand => consumer.ack = AckMode::AfterWork,
            Self::SuitStream => consumer.make_acceptable_to_streams(),
            Self::CrashOnFailure => {
                consumer.on_failure = OnFailure::Crash;
                consumer.restart_after_ms.get_or_insert(RESTART_AFTER_MS);
            }
            Self::ResumeFromOffset => {
                consumer.keep_offset = KeepOffset::AfterWork;
                if !matches!(consumer.stream_offset.start(), Start::Offset(_)) {
                    consumer.stream_offset = StreamOffset::first();
                }
            }
            Self::PrefetchOne => consumer.prefetch = 1,
            Self::Idempotent => consumer.idempotent = true,
            Self::RejectFailures => consumer.on_failure = OnFailure::Reject,
            Self::RequeueFailures => consumer.on_failure = OnFailure::Requeue,
            Self::CountedRequeue if consumer.on_failure == OnFailure::Requeue => {
                consumer.on_failure = OnFailure::RejectRequeue
            }
            Self::ConfirmedForwards => {
                consumer.forward.iter_mut().for_each(|forward| forward.confirms = true)
            }
            _ => {}
        }
    }

    /// `None` if it cannot be set, as when an operator policy forbids it.
    fn set_on_queue(self, scenario: &mut Scenario, name: &Name) -> Option<()> {
        let now = settings_of(scenario, name)?;
        let shares_it = matches!(self, Self::DurableQueue | Self::QuorumQueue | Self::LastingQueue);
        // A requester would no longer listen to it.
        if shares_it
            && scenario
                .publishers
                .iter()
                .any(|it| scenario.reply_queue_of(it).is_some_and(|it| it.name == *name))
        {
            return None;
        }
        let queue = scenario.queue_mut(name)?;
        queue.server_named &= !shares_it;
        let is_quorum = now.queue_type == QueueType::Quorum;
        match self {
            Self::SingleActiveConsumer if !queue.is_stream() => {
                queue.arguments.insert(Argument::SingleActiveConsumer.name().into(), FieldValue::Bool(true));
            }
            Self::DurableQueue => (queue.durable, queue.exclusive) = (true, false),
            Self::QuorumQueue if now.queue_type == QueueType::Classic => make_quorum(queue),
            Self::LastingQueue => {
                (queue.exclusive, queue.auto_delete) = (false, false);
                queue.durable |= !now.version.permits_transient_shared_queues();
                set_argument(scenario, name, Argument::Expires, None)?;
            }
            Self::AtLeastOnce if is_quorum && now.dead_letter_exchange.is_some() => {
                set_argument(scenario, name, Argument::Overflow, Some(Overflow::RejectPublish.into()))?;
                let strategy = DeadLetterStrategy::AtLeastOnce.into();
                set_argument(scenario, name, Argument::DeadLetterStrategy, Some(strategy))?;
            }
            Self::DeliveryLimit if is_quorum && now.delivery_limit.is_none() => {
                let limit = FieldValue::Int(DEFAULT_DELIVERY_LIMIT.into());
                set_argument(scenario, name, Argument::DeliveryLimit, Some(limit))?;
            }
            Self::NoDeliveryLimit if now.delivery_limit.is_some() => {
                set_argument(scenario, name, Argument::DeliveryLimit, Some(FieldValue::Int(-1)))?;
            }
            Self::NoLengthLimit => {
                set_argument(scenario, name, Argument::MaxLength, None)?;
                set_argument(scenario, name, Argument::MaxLengthBytes, None)?;
            }
            Self::NoRetention => {
                set_argument(scenario, name, Argument::MaxAge, None)?;
                set_argument(scenario, name, Argument::MaxLengthBytes, None)?;
            }
            Self::NoTtl => set_argument(scenario, name, Argument::MessageTtl, None)?,
            _ => {}
        }
        Some(())
    }
}

fn changes<T: Clone + PartialEq>(node: Option<&mut T>, change: impl FnOnce(&mut T)) -> bool {
    node.is_some_and(|node| {
        let before = node.clone();
        change(node);
        *node != before
    })
}

fn make_quorum(queue: &mut Queue) {
    (queue.durable, queue.exclusive, queue.auto_delete) = (true, false, false);
    let is_refused = |argument: &&Argument| !QueueType::Quorum.arguments().contains(argument);
    for argument in QueueType::Classic.arguments().iter().filter(is_refused) {
        queue.arguments.remove(argument.name());
    }
    queue.arguments.insert(Argument::QueueType.name().into(), QueueType::Quorum.into());
}
