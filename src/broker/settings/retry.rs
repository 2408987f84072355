//! The settings of delayed retry.

use super::{Argument, RetryType};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{FieldValue, Table};

/// How long a quorum queue waits before it delivers again what came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct DelayedRetry {
    /// Never [`RetryType::Disabled`].
    pub kind: RetryType,
    pub min_ms: u64,
    pub max_ms: u64,
}

impl DelayedRetry {
    /// A declaration is never refused for these. Without a known type and a positive minimum there is no delay.
    pub(super) fn new<'a>(value: impl Fn(Argument) -> Option<&'a FieldValue>) -> Option<Self> {
        let positive = |argument| value(argument)?.as_int().filter(|ms| *ms > 0).map(i64::unsigned_abs);
        let kind = RetryType::parse(value(Argument::DelayedRetryType)?.as_text()?)?;
        let min_ms = positive(Argument::DelayedRetryMin).filter(|_| kind != RetryType::Disabled)?;
        Some(Self { kind, min_ms, max_ms: positive(Argument::DelayedRetryMax).unwrap_or(min_ms) })
    }

    /// The wait after a return, if that kind of return waits. It grows with the message's `failures`, so a message
    /// that is only ever nacked always waits the minimum.
    pub fn delay_ms(self, has_failed: bool, failures: u32) -> Option<u64> {
        let waits = self.kind == RetryType::All || has_failed == (self.kind == RetryType::Failed);
        waits.then(|| self.min_ms.saturating_mul(failures.max(1).into()).min(self.max_ms))
    }
}

/// A policy, unlike a declaration, is refused for these.
pub fn check_delayed_retry(definition: &Table) -> Result<(), String> {
    let [kind, min, max] = Argument::OF_DELAYED_RETRY.map(|argument| definition.get(argument.policy_key()));
    let kind = kind.map(|kind| kind.as_text().and_then(|word| RetryType::parse(word)));
    let [min, max] = [min, max].map(|ms| ms.map(|ms| ms.as_int().filter(|ms| *ms > 0)));
    Err(match (kind, min, max) {
        (Some(None), ..) => format!("delayed-retry-type must be one of {}", RetryType::WORDS.join(", ")),
        (_, Some(None), _) => "delayed-retry-min must be a whole number, 1 or more".into(),
        (.., Some(None)) => "delayed-retry-max must be a whole number, 1 or more".into(),
        (Some(Some(kind)), None, _) if kind != RetryType::Disabled => {
            format!("delayed-retry-min is required when delayed-retry-type is {kind}")
        }
        (_, Some(min), Some(max)) if max < min => {
            "delayed-retry-max must not be below delayed-retry-min".into()
        }
        _ => return Ok(()),
    })
}
