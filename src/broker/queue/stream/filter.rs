//! `x-stream-filter`. It is a Bloom filter, so a consumer is also sent some messages that it did not ask for.

use std::collections::BTreeSet;

use crate::broker::pack::{Pack, Unpack};
use crate::broker::phash2::Phash2;
use crate::broker::refusal::{Outcome, Refusal};
use crate::broker::{FieldValue, Message, Table, bytes_of_text};

pub const FILTER: &str = "x-stream-filter";
pub const MATCH_UNFILTERED: &str = "x-stream-match-unfiltered";
const FILTER_VALUE: &str = "x-stream-filter-value";

#[derive(Clone, Debug, Hash, Pack, Unpack)]
pub struct Filter {
    size_bytes: u8,
    /// The two bits of each value that is asked for.
    wanted: BTreeSet<[u32; 2]>,
    takes_unfiltered: bool,
}

/// Empty for a message that has none.
pub fn filter_value(message: &Message) -> &str {
    message.header(FILTER_VALUE).and_then(FieldValue::as_text).map_or("", |value| value)
}

/// A channel crashes when it gives such a message to a stream (`stream-filters`).
pub fn has_odd_filter_value(message: &Message) -> bool {
    message.header(FILTER_VALUE).is_some_and(|value| value.as_text().is_none())
}

fn bits(value: &str, size_bytes: u8) -> [u32; 2] {
    let hash = Phash2::default().binary(&bytes_of_text(value));
    [hash, hash.list_end()].map(|hash| hash.below(8 * u32::from(size_bytes) - 1))
}

impl Filter {
    /// The filter that a consumer's arguments ask for, if any.
    pub fn of(arguments: &Table, size_bytes: u8) -> Outcome<Option<Self>> {
        let values: Vec<_> = match arguments.get(FILTER) {
            Some(FieldValue::Text(value)) => vec![value],
            Some(FieldValue::Array(items)) => items.iter().filter_map(FieldValue::as_text).collect(),
            _ => return Ok(None),
        };
        // An empty value stands for the messages without one, but only at the end of the list.
        let takes_unfiltered = values.last().ok_or(Refusal::Crash)?.is_empty()
            || arguments.get(MATCH_UNFILTERED) == Some(&FieldValue::Bool(true));
        let wanted = values.iter().filter(|value| !value.is_empty()).map(|value| bits(value, size_bytes));
        Ok(Some(Self { size_bytes, wanted: wanted.collect(), takes_unfiltered }))
    }

    pub fn passes(&self, message: &Message) -> bool {
        match filter_value(message) {
            "" => self.takes_unfiltered,
            value => {
                let [a, b] = bits(value, self.size_bytes);
                [[a, b], [b, a], [a, a], [b, b]].iter().any(|pair| self.wanted.contains(pair))
            }
        }
    }
}
