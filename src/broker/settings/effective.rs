//! A queue's arguments and policies, resolved into what the queue does.

use super::{
    Argument, DeadLetterStrategy, DelayedRetry, Overflow, QueueType, Retention, Setting, setting_in_force,
};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::policy::{InForce, Subject};
use crate::broker::{FieldValue, Name, Table, Version};

pub const DEFAULT_DELIVERY_LIMIT: u32 = 20;
pub const DEFAULT_CONSUMER_TIMEOUT_MS: u64 = 30 * 60 * 1000;

/// How a queue behaves. Defaults are filled in, and a setting that RabbitMQ ignores is left out.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct EffectiveSettings {
    pub version: Version,
    pub queue_type: QueueType,
    pub max_length: Option<u64>,
    pub max_length_bytes: Option<u64>,
    /// A quorum queue that is asked for `reject-publish-dlx` drops its head.
    pub overflow: Overflow,
    pub message_ttl_ms: Option<u64>,
    pub expires_ms: Option<u64>,
    /// `u64::MAX` where there is none: on 4.3, in all but quorum queues.
    pub consumer_timeout_ms: u64,
    pub dead_letter_exchange: Option<Name>,
    pub dead_letter_routing_key: Option<Name>,
    /// At-least-once takes effect only with `reject-publish` and a dead-letter exchange.
    pub dead_letter_strategy: DeadLetterStrategy,
    /// `None` in a classic queue, and for a negative limit, with which 4.2 requeues at the back.
    pub delivery_limit: Option<u64>,
    pub delayed_retry: Option<DelayedRetry>,
    pub max_priority: Option<u8>,
    pub single_active_consumer: bool,
    /// Only a stream has it, and it has no length limit.
    pub retention: Option<Retention>,
    /// Those of [`Argument::OF_QUEUE_POLICIES`] that are set, as written and with where they come from.
    pub written: Vec<Setting>,
}

impl EffectiveSettings {
    /// The settings of a queue to which no policy applies.
    pub fn of_arguments(arguments: &Table, version: Version) -> Self {
        Self::new(arguments, &InForce::default(), version)
    }

    pub(in crate::broker) fn new(arguments: &Table, policies: &InForce, version: Version) -> Self {
        let queue_type = QueueType::of(arguments);
        let in_force = |argument| setting_in_force(argument, Subject::Queue(queue_type), arguments, policies);
        let known = Argument::OF_QUEUE_POLICIES.into_iter().filter(|argument| version.knows(*argument));
        let written: Vec<_> = known.filter_map(in_force).collect();
        let value = |argument| written.iter().find(|it| it.argument == argument).map(|it| &it.value);
        let text = |argument| value(argument).and_then(FieldValue::as_text);
        // RabbitMQ lets some arguments be other than numbers, and those compare as greater than any number.
        let number =
            |argument| value(argument).map(|it| it.as_int().map_or(u64::MAX, |n| n.max(0).unsigned_abs()));
        let is_quorum = queue_type == QueueType::Quorum;
        let is_stream = queue_type == QueueType::Stream;
        let overflow = (text(Argument::Overflow).and_then(|word| Overflow::parse(word)))
            .filter(|overflow| !is_quorum || *overflow != Overflow::RejectPublishDlx)
            .unwrap_or_default();
        let dead_letter_exchange = text(Argument::DeadLetterExchange).cloned();
        let dead_letter_strategy = (text(Argument::DeadLetterStrategy))
            .and_then(|word| DeadLetterStrategy::parse(word))
            .filter(|_| overflow == Overflow::RejectPublish && dead_letter_exchange.is_some())
            .unwrap_or_default();
        let has_delivery_limit =
            is_quorum && !matches!(value(Argument::DeliveryLimit).and_then(FieldValue::as_int), Some(..0));
        let max_priority = Argument::MaxPriority.value_in(arguments).and_then(FieldValue::as_int);
        Self {
            version,
            queue_type,
            max_length: number(Argument::MaxLength),
            max_length_bytes: number(Argument::MaxLengthBytes).filter(|_| !is_stream),
            retention: is_stream.then(|| Retention::new(&written)),
            overflow,
            message_ttl_ms: number(Argument::MessageTtl),
            expires_ms: number(Argument::Expires),
            consumer_timeout_ms: match version.times_out_by_cancel() && !is_quorum {
                true => u64::MAX,
                false => number(Argument::ConsumerTimeout).unwrap_or(DEFAULT_CONSUMER_TIMEOUT_MS),
            },
            dead_letter_exchange,
            dead_letter_routing_key: text(Argument::DeadLetterRoutingKey).cloned(),
            dead_letter_strategy,
            delivery_limit: has_delivery_limit
                .then(|| number(Argument::DeliveryLimit).unwrap_or(DEFAULT_DELIVERY_LIMIT.into())),
            delayed_retry: DelayedRetry::new(value).filter(|_| is_quorum),
            max_priority: max_priority.map(|max| max.clamp(1, 255) as u8),
            single_active_consumer: Argument::SingleActiveConsumer.value_in(arguments)
                == Some(&FieldValue::Bool(true)),
            written,
        }
    }

    /// What an argument or policy says about this setting, whether or not it takes effect.
    pub fn setting(&self, argument: Argument) -> Option<&Setting> {
        self.written.iter().find(|setting| setting.argument == argument)
    }

    pub fn has_length_limit(&self) -> bool {
        self.max_length.is_some() || self.max_length_bytes.is_some()
    }

    pub fn dead_letters_at_least_once(&self) -> bool {
        self.dead_letter_strategy == DeadLetterStrategy::AtLeastOnce
    }

    pub(in crate::broker) fn is_exceeded_by(&self, (length, bytes): (u64, u64)) -> bool {
        self.max_length.is_some_and(|max| length > max)
            || self.max_length_bytes.is_some_and(|max| bytes > max)
    }
}
