//! The settings whose value is one of a few words.

use std::fmt;

use super::Argument;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{FieldValue, Table};

/// Declares an enum together with the words that RabbitMQ uses for its variants.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),*];

            pub fn parse(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str(self.as_str())
            }
        }

        impl From<$name> for FieldValue {
            fn from(value: $name) -> Self {
                value.as_str().into()
            }
        }
    };
}

words! {
    QueueType {
        #[default]
        Classic = "classic",
        Quorum = "quorum",
        Stream = "stream",
    }
}

words! {
    /// The exchange types that are simulated.
    ExchangeKind {
        #[default]
        Direct = "direct",
        Fanout = "fanout",
        Topic = "topic",
        Headers = "headers",
        ConsistentHash = "x-consistent-hash",
        /// It matches as the type that its `x-delayed-type` names.
        Delayed = "x-delayed-message",
    }
}

words! {
    /// What a queue does at its length limit.
    Overflow {
        #[default]
        DropHead = "drop-head",
        RejectPublish = "reject-publish",
        RejectPublishDlx = "reject-publish-dlx",
    }
}

words! {
    DeadLetterStrategy {
        #[default]
        AtMostOnce = "at-most-once",
        AtLeastOnce = "at-least-once",
    }
}

words! {
    /// Which returns wait, in a quorum queue with delayed retry.
    RetryType {
        #[default]
        Disabled = "disabled",
        All = "all",
        /// A `basic.reject`, or a lost channel.
        Failed = "failed",
        /// A `basic.nack` or `basic.recover`, or the consumer timeout.
        Returned = "returned",
    }
}

impl QueueType {
    /// The type that a queue's arguments ask for. Anything but `quorum` or `stream` counts as classic.
    pub fn of(arguments: &Table) -> Self {
        Argument::QueueType.text_in(arguments).and_then(|word| Self::parse(word)).unwrap_or_default()
    }

    /// The arguments that this type knows, in the order in which a redeclaration compares them.
    pub fn arguments(self) -> &'static [Argument] {
        use Argument::*;
        match self {
            Self::Classic => &[
                Expires,
                MessageTtl,
                DeadLetterExchange,
                DeadLetterRoutingKey,
                MaxLength,
                MaxLengthBytes,
                MaxPriority,
                Overflow,
                QueueMode,
                QueueVersion,
                SingleActiveConsumer,
                QueueType,
                MasterLocator,
                LeaderLocator,
            ],
            Self::Quorum => &[
                DeadLetterExchange,
                DeadLetterRoutingKey,
                DeadLetterStrategy,
                Expires,
                MaxLength,
                MaxLengthBytes,
                MaxInMemoryLength,
                MaxInMemoryBytes,
                Overflow,
                SingleActiveConsumer,
                QueueType,
                InitialGroupSize,
                DeliveryLimit,
                MessageTtl,
                LeaderLocator,
            ],
            Self::Stream => {
                &[MaxLengthBytes, QueueType, MaxAge, MaxSegmentSizeBytes, InitialClusterSize, LeaderLocator]
            }
        }
    }
}
