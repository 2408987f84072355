//! Every argument of a queue or exchange that RabbitMQ knows, with its check on the value.

use super::{DeadLetterStrategy, Overflow, interval_ms};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::refusal::Quoted;
use crate::broker::{FieldValue, Name, Table};

const TEN_YEARS_MS: u64 = 315_360_000_000;

/// `undefined` means classic.
const QUEUE_TYPES: &[&str] = &["classic", "quorum", "stream", "undefined"];
const LEADER_LOCATORS: &[&str] = &["client-local", "balanced", "random", "least-leaders", "min-masters"];

macro_rules! arguments {
    ($($variant:ident $name:literal $rule:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
        pub enum Argument {
            $($variant,)*
        }

        impl Argument {
            /// In the order in which RabbitMQ checks a new queue.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// As a declaration spells it, such as `x-max-length`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn parse(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(in crate::broker) fn rule(self) -> Rule {
                match self {
                    $(Self::$variant => $rule,)*
                }
            }
        }
    };
}

arguments! {
    QueueType "x-queue-type" Rule::Supported(QUEUE_TYPES, "queue type"),
    Expires "x-expires" Rule::PositiveDuration,
    MessageTtl "x-message-ttl" Rule::Duration,
    DeadLetterExchange "x-dead-letter-exchange" Rule::Text,
    DeadLetterRoutingKey "x-dead-letter-routing-key" Rule::DeadLetterKey,
    DeadLetterStrategy "x-dead-letter-strategy" Rule::OneOf(DeadLetterStrategy::WORDS, "invalid_dlx_strategy"),
    MaxLength "x-max-length" Rule::Count,
    MaxLengthBytes "x-max-length-bytes" Rule::Count,
    MaxInMemoryLength "x-max-in-memory-length" Rule::Count,
    MaxInMemoryBytes "x-max-in-memory-bytes" Rule::Count,
    MaxPriority "x-max-priority" Rule::Priority,
    Overflow "x-overflow" Rule::OneOf(Overflow::WORDS, "invalid_overflow"),
    QueueMode "x-queue-mode" Rule::Supported(&["default", "lazy"], "queue mode"),
    QueueVersion "x-queue-version" Rule::Version { oldest: 1 },
    SingleActiveConsumer "x-single-active-consumer" Rule::Flag,
    ConsumerTimeout "x-consumer-timeout" Rule::Count,
    ConsumerDisconnectedTimeout "x-consumer-disconnected-timeout" Rule::Count,
    InitialGroupSize "x-quorum-initial-group-size" Rule::PositiveCount,
    MaxAge "x-max-age" Rule::Interval,
    MaxSegmentSizeBytes "x-stream-max-segment-size-bytes" Rule::Count,
    FilterSizeBytes "x-stream-filter-size-bytes" Rule::Unchecked,
    InitialClusterSize "x-initial-cluster-size" Rule::PositiveCount,
    LeaderLocator "x-queue-leader-locator" Rule::OneOf(LEADER_LOCATORS, "invalid_queue_locator_arg"),
    MasterLocator "x-queue-master-locator" Rule::Unchecked,
    DeliveryLimit "x-delivery-limit" Rule::Unchecked,
    DelayedRetryType "x-delayed-retry-type" Rule::Unchecked,
    DelayedRetryMin "x-delayed-retry-min" Rule::Unchecked,
    DelayedRetryMax "x-delayed-retry-max" Rule::Unchecked,
    AlternateExchange "alternate-exchange" Rule::Text,
}

impl Argument {
    /// The simulated arguments of a queue that a policy can set too, in the order in which they are shown.
    pub const OF_QUEUE_POLICIES: [Self; 16] = [
        Self::MaxLength,
        Self::MaxLengthBytes,
        Self::MaxAge,
        Self::MaxSegmentSizeBytes,
        Self::FilterSizeBytes,
        Self::Overflow,
        Self::MessageTtl,
        Self::Expires,
        Self::DeadLetterExchange,
        Self::DeadLetterRoutingKey,
        Self::DeadLetterStrategy,
        Self::DeliveryLimit,
        Self::ConsumerTimeout,
        Self::DelayedRetryType,
        Self::DelayedRetryMin,
        Self::DelayedRetryMax,
    ];

    pub const OF_DELAYED_RETRY: [Self; 3] =
        [Self::DelayedRetryType, Self::DelayedRetryMin, Self::DelayedRetryMax];

    /// The simulated arguments that a policy can set, for exchanges and queues.
    pub fn of_policies() -> impl Iterator<Item = Self> {
        [Self::AlternateExchange].into_iter().chain(Self::OF_QUEUE_POLICIES)
    }

    /// As a policy spells it, such as `max-length`.
    pub fn policy_key(self) -> &'static str {
        self.name().trim_start_matches("x-")
    }

    pub fn value_in(self, arguments: &Table) -> Option<&FieldValue> {
        arguments.get(self.name())
    }

    pub fn text_in(self, arguments: &Table) -> Option<&Name> {
        self.value_in(arguments)?.as_text()
    }

    /// Whether it changes what this broker does. Other arguments are checked and have no effect.
    pub fn is_simulated(self) -> bool {
        matches!(self, Self::QueueType | Self::MaxPriority | Self::SingleActiveConsumer)
            || Self::of_policies().any(|argument| argument == self)
    }
}

/// Whether the key changes what this broker does. Others are accepted and have no effect.
pub fn simulates_policy_key(key: &str) -> bool {
    Argument::of_policies().any(|argument| argument.policy_key() == key)
}

/// Whether a queue's or exchange's argument changes what this broker does.
pub fn simulates_argument(name: &str) -> bool {
    Argument::parse(name).is_some_and(Argument::is_simulated)
}

#[derive(Clone, Copy)]
pub enum Rule {
    Unchecked,
    Integer,
    Count,
    PositiveCount,
    Duration,
    PositiveDuration,
    /// A length of time as text.
    Interval,
    Priority,
    Version {
        oldest: i64,
    },
    Flag,
    Text,
    DeadLetterKey,
    /// With the name of the error.
    OneOf(&'static [&'static str], &'static str),
    /// With what the error calls it.
    Supported(&'static [&'static str], &'static str),
}

impl Rule {
    /// The error is the term that RabbitMQ prints.
    pub fn check(self, value: &FieldValue, arguments: &Table) -> Result<(), String> {
        let kind = value.type_name();
        let sentence = |text: String| Quoted(&text).to_string();
        let number = value.as_int().map(FieldValue::Int);
        Err(match (self, number.as_ref().unwrap_or(value)) {
            (Self::Unchecked, _) | (Self::Flag, FieldValue::Bool(_)) | (Self::Text, FieldValue::Text(_)) => {
                return Ok(());
            }
            (Self::Interval, FieldValue::Text(text)) => {
                return interval_ms(text).map(drop).ok_or("invalid_max_age".into());
            }
            (Self::DeadLetterKey, FieldValue::Text(_))
                if Argument::DeadLetterExchange.value_in(arguments).is_some() =>
            {
                return Ok(());
            }
            (Self::DeadLetterKey, FieldValue::Text(_)) => "routing_key_but_no_dlx_defined".into(),
            (Self::OneOf(known, _) | Self::Supported(known, _), FieldValue::Text(text))
                if known.contains(&&**text) =>
            {
                return Ok(());
            }
            (Self::OneOf(_, error), FieldValue::Text(_)) => error.into(),
            (Self::Supported(_, what), FieldValue::Text(text)) => {
                sentence(format!("unsupported {what} '{text}'"))
            }
            (
                Self::Flag
                | Self::Text
                | Self::Interval
                | Self::DeadLetterKey
                | Self::OneOf(..)
                | Self::Supported(..),
                _,
            ) => {
                format!("{{unacceptable_type,{kind}}}")
            }
            (Self::Integer, FieldValue::Int(_)) => return Ok(()),
            (_, FieldValue::Int(number @ ..0)) => format!("{{value_negative,{number}}}"),
            (Self::PositiveCount | Self::PositiveDuration, FieldValue::Int(0)) => "{value_zero,0}".into(),
            (Self::Duration | Self::PositiveDuration, FieldValue::Int(ms)) => {
                return check_duration(&ms.to_string());
            }
            (Self::Priority, FieldValue::Int(number @ 256..)) => format!("{{max_value_exceeded,{number}}}"),
            (Self::Version { oldest }, FieldValue::Int(number)) if !(oldest..=2).contains(number) => {
                sentence(format!("unsupported queue version '{number}'"))
            }
            (_, FieldValue::Int(_)) => return Ok(()),
            _ => sentence(format!("expected integer, got {kind}")),
        })
    }
}

/// Takes digits, because an `expiration` may be a number of any size.
pub fn check_duration(ms: &str) -> Result<(), String> {
    match ms.parse::<u64>() {
        Ok(..=TEN_YEARS_MS) => Ok(()),
        _ if ms.starts_with('-') => Err(format!("{{value_negative,{ms}}}")),
        _ => Err(format!("{{value_too_large,{ms}}}")),
    }
}
