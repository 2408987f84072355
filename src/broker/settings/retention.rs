//! How much of its log a stream keeps, and the lengths of time that streams are given as text.

use std::ops::RangeInclusive;

use super::{Argument, Setting};
use crate::broker::pack::{Pack, Unpack};

pub const DEFAULT_SEGMENT_BYTES: u64 = 500_000_000;
const DEFAULT_FILTER_BYTES: u8 = 16;

/// The sizes that RabbitMQ accepts.
pub const SEGMENT_BYTES: RangeInclusive<i64> = 0..=3_000_000_000;
pub const FILTER_BYTES: RangeInclusive<i64> = 16..=255;

/// A stream is a series of segment files. Its limits delete whole segments, and never the newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Retention {
    pub max_bytes: Option<u64>,
    pub max_age_ms: Option<u64>,
    pub segment_bytes: u64,
    /// The size of the Bloom filter that is stored with a message that has a filter value.
    pub filter_bytes: u8,
}

impl Retention {
    pub(super) fn new(written: &[Setting]) -> Self {
        let value = |argument| written.iter().find(|it| it.argument == argument).map(|it| &it.value);
        let number = |argument| value(argument)?.as_int().and_then(|number| u64::try_from(number).ok());
        let filter_bytes = number(Argument::FilterSizeBytes).and_then(|bytes| u8::try_from(bytes).ok());
        Self {
            max_bytes: number(Argument::MaxLengthBytes),
            max_age_ms: value(Argument::MaxAge).and_then(|age| interval_ms(age.as_text()?)),
            segment_bytes: number(Argument::MaxSegmentSizeBytes).unwrap_or(DEFAULT_SEGMENT_BYTES),
            filter_bytes: filter_bytes.unwrap_or(0).max(DEFAULT_FILTER_BYTES),
        }
    }

    pub fn has_limit(&self) -> bool {
        self.max_bytes.is_some() || self.max_age_ms.is_some()
    }
}

/// Reads a positive whole number and one of the units `Y`, `M`, `D`, `h`, `m` and `s`, such as `7D`.
pub fn interval_ms(text: &str) -> Option<u64> {
    const DAY_MS: u64 = 86_400_000;
    let unit = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let unit_ms = match unit {
        "Y" => 365 * DAY_MS,
        "M" => 30 * DAY_MS,
        "D" => DAY_MS,
        "h" => 3_600_000,
        "m" => 60_000,
        "s" => 1000,
        _ => return None,
    };
    let digits = text[..text.len() - 1].trim_start_matches('0');
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(u64::MAX).saturating_mul(unit_ms))
}

/// RabbitMQ's reader of intervals crashes on a text that does not begin with a digit (`stream-odd-offsets`).
pub fn crashes_interval_reader(text: &str) -> bool {
    !text.starts_with(|letter: char| letter.is_ascii_digit())
}
