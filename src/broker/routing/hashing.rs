//! What an `x-consistent-hash` exchange hashes, and the bucket that it gets from that.

use crate::broker::pack::{Pack, Unpack};
use crate::broker::phash2::{DEFAULT_RANGE, Phash2};
use crate::broker::refusal::{Outcome, Refusal, precondition_failed};
use crate::broker::{FieldValue, Message, Name, Table, Typed, Version, bytes_of_text};

pub const HASH_HEADER: &str = "hash-header";
pub const HASH_PROPERTY: &str = "hash-property";

/// The part of a message that decides where it goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum Hashed {
    /// Its own key alone, and none from `CC` or `BCC`.
    #[default]
    RoutingKey,
    Header(Name),
    MessageId,
    CorrelationId,
    Timestamp,
}

impl Hashed {
    /// Reads an exchange's arguments.
    pub(in crate::broker) fn of(arguments: &Table) -> Outcome<Self> {
        let text = |key| arguments.get(key).map(|value| value.as_text().ok_or(Refusal::Crash)).transpose();
        match (text(HASH_HEADER)?, text(HASH_PROPERTY)?.map(|name| &**name)) {
            (None, None) => Ok(Self::RoutingKey),
            (Some(header), None) => Ok(Self::Header(header.clone())),
            (None, Some("message_id")) => Ok(Self::MessageId),
            (None, Some("correlation_id")) => Ok(Self::CorrelationId),
            (None, Some("timestamp")) => Ok(Self::Timestamp),
            (None, Some(other)) => Err(precondition_failed(format!("Unsupported property: {other}"))),
            (Some(_), Some(_)) => {
                Err(precondition_failed("hash-header and hash-property are mutually exclusive"))
            }
        }
    }

    /// `None` if the message lacks it. All such messages hash alike.
    pub fn value(&self, message: &Message) -> Option<FieldValue> {
        let properties = &message.properties;
        match self {
            Self::RoutingKey => Some(FieldValue::Text(message.routing_key.clone())),
            Self::Header(name) => message.header(name).cloned(),
            Self::MessageId => properties.message_id.clone().map(FieldValue::Text),
            Self::CorrelationId => properties.correlation_id.clone().map(FieldValue::Text),
            Self::Timestamp => properties.timestamp.map(|seconds| seconds.to_string().as_str().into()),
        }
    }
}

/// A hashed value, as the seed of the random numbers that choose its bucket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HashKey(u64);

impl HashKey {
    /// An integer is its own seed, and of a list or table only the first item counts. `None` for an empty one,
    /// on which RabbitMQ 4.2 crashes (`hash-empty-header-0`).
    pub fn of(value: Option<&FieldValue>, version: Version) -> Option<Self> {
        let (value, start) = (value.unwrap_or(&FieldValue::Void), Phash2::default());
        let first = match value {
            _ if let Some(number) = value.as_int() => return Some(Self(number as u64)),
            FieldValue::Typed(Typed::Timestamp(seconds)) => return Some(Self(seconds.wrapping_mul(1000))),
            FieldValue::Array(items) => items.first().map(|item| hash_item(start, item)),
            FieldValue::Table(table) => table.iter().next().map(|(name, item)| hash_field(start, name, item)),
            FieldValue::Typed(Typed::Fields(fields)) => {
                fields.first().map(|(name, item)| hash_field(start, name, item))
            }
            _ => Some(hash_value(start, value)),
        };
        let hash = first.or(version.hashes_empty_lists().then(|| start.list_end()))?;
        Some(Self(hash.below(DEFAULT_RANGE).into()))
    }

    /// Lamping and Veach's jump hash: each bucket that the key has as the ring grows to this many. A key only
    /// ever jumps to a new bucket, and so stays put or moves to the newest queue.
    pub fn jumps(self, buckets: u64) -> impl Iterator<Item = u64> {
        let mut random = Exs1024::new(self.0);
        // IEEE 754 defines a division to the last bit, so this is the same natively and in wasm.
        std::iter::successors(Some(0), move |bucket| Some(((*bucket as f64 + 1.0) / random.uniform()) as u64))
            .take_while(move |bucket| *bucket < buckets)
    }

    /// Counted from 0. There must be a bucket.
    pub fn bucket(self, buckets: u64) -> u64 {
        self.jumps(buckets).last().unwrap_or(0)
    }
}

/// RabbitMQ holds an item of a list as `{Type, Value}`, and one of a table as `{Name, Type, Value}`.
fn hash_item(hash: Phash2, item: &FieldValue) -> Phash2 {
    hash_value(hash.tuple(2).atom(item.type_name()), item)
}

fn hash_field(hash: Phash2, name: &str, item: &FieldValue) -> Phash2 {
    hash_value(hash.tuple(3).binary(&bytes_of_text(name)).atom(item.type_name()), item)
}

fn hash_value(hash: Phash2, value: &FieldValue) -> Phash2 {
    match value {
        FieldValue::Void => hash.atom("undefined"),
        FieldValue::Bool(flag) => hash.atom(if *flag { "true" } else { "false" }),
        FieldValue::Int(number) => hash.integer((*number).into()),
        FieldValue::Float(number) => hash.float((*number).into()),
        FieldValue::Text(text) => hash.binary(&bytes_of_text(text)),
        FieldValue::Array(items) => items.iter().fold(hash, hash_item).list_end(),
        FieldValue::Table(table) => {
            table.iter().fold(hash, |hash, (name, item)| hash_field(hash, name, item)).list_end()
        }
        FieldValue::Typed(Typed::Fields(fields)) => {
            fields.iter().fold(hash, |hash, (name, item)| hash_field(hash, name, item)).list_end()
        }
        FieldValue::Typed(Typed::Decimal { scale, digits }) => {
            hash.tuple(2).integer((*scale).into()).integer((*digits).into())
        }
        FieldValue::Typed(Typed::Timestamp(seconds)) => hash.integer((*seconds).into()),
        FieldValue::Typed(typed) => hash_value(hash, &typed.plain()),
    }
}

/// Vigna's xorshift1024*, seeded as Erlang's `rand` seeds it from three equal numbers.
struct Exs1024 {
    words: [u64; 16],
    at: usize,
}

impl Exs1024 {
    fn new(seed: u64) -> Self {
        const LOW_BITS: u64 = (1 << 21) - 1;
        let [high, middle, low] =
            [2_097_131, 2_097_133, 2_097_143].map(|prime| (((seed & LOW_BITS) + 1) * prime) & LOW_BITS);
        let (mut state, mut words) = (high << 43 | middle << 22 | low << 1 | 1, [0; 16]);
        for word in words.iter_mut().rev() {
            state ^= state >> 12;
            state ^= state << 25;
            state ^= state >> 27;
            *word = state.wrapping_mul(2_685_821_657_736_338_717);
        }
        Self { words, at: 0 }
    }

    /// Between 0 and 1.
    fn uniform(&mut self) -> f64 {
        let first = self.words[self.at];
        self.at = (self.at + 1) % self.words.len();
        let second = self.words[self.at] ^ self.words[self.at] << 31;
        self.words[self.at] = first ^ first >> 30 ^ second ^ second >> 11;
        self.words[self.at].wrapping_mul(1_181_783_497_276_652_981) as f64 / u64::MAX as f64
    }
}
