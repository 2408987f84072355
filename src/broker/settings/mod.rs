//! What arguments and policies can set, and what they come to for one queue or exchange.

mod arguments;
mod effective;
mod in_force;
mod kinds;
mod retention;
mod retry;

pub use arguments::{Argument, Rule, check_duration, simulates_argument, simulates_policy_key};
pub use effective::{DEFAULT_CONSUMER_TIMEOUT_MS, DEFAULT_DELIVERY_LIMIT, EffectiveSettings};
pub use in_force::{Setting, check_definition, setting_in_force};
pub use kinds::{DeadLetterStrategy, ExchangeKind, Overflow, QueueType, RetryType};
pub use retry::{DelayedRetry, check_delayed_retry};

pub use retention::{
    DEFAULT_SEGMENT_BYTES, FILTER_BYTES, Retention, SEGMENT_BYTES, crashes_interval_reader, interval_ms,
};
