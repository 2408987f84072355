//! The values inside headers, arguments and policies.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Name, Typed};
use crate::broker::pack::{Pack, Unpack};

pub type Table = BTreeMap<Name, FieldValue>;

/// A value in headers, arguments or a policy. It reads and writes as plain JSON.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum FieldValue {
    Void,
    Bool(bool),
    Int(i64),
    Float(Float),
    Text(Name),
    Array(Vec<FieldValue>),
    Table(Table),
    #[cfg_attr(feature = "schema", schemars(skip))]
    Typed(Typed),
}

impl Serialize for Typed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Serialize::serialize(&self.plain(), serializer)
    }
}

/// A number with a fraction. The broker only carries and compares it, so it is kept as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(into = "f64")]
pub struct Float(#[cfg_attr(feature = "schema", schemars(with = "f64"))] u64);

impl From<f64> for Float {
    fn from(number: f64) -> Self {
        Self(number.to_bits())
    }
}

impl From<Float> for f64 {
    fn from(number: Float) -> Self {
        Self::from_bits(number.0)
    }
}

impl From<&str> for FieldValue {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for FieldValue {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

/// About how much memory a clone of the table takes in wasm. Its texts are shared, and do not count.
pub fn table_bytes(table: &Table) -> u64 {
    280 + table.values().map(|value| 32 + value.clone_bytes()).sum::<u64>()
}

impl FieldValue {
    fn clone_bytes(&self) -> u64 {
        16 + match self {
            Self::Array(items) => items.iter().map(Self::clone_bytes).sum(),
            Self::Table(table) => table_bytes(table),
            _ => 0,
        }
    }

    /// An integer that is sent as a `long`, however small it is.
    pub fn long(number: i64) -> Self {
        i32::try_from(number).map_or(Self::Int(number), |small| Self::Typed(Typed::SmallI64(small)))
    }

    /// An integer of any width.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Typed(typed) => typed.as_int(),
            _ => None,
        }
    }

    /// The value without the type that a real client gave it.
    pub fn plain(&self) -> Cow<'_, Self> {
        if let Self::Typed(typed) = self { Cow::Owned(typed.plain()) } else { Cow::Borrowed(self) }
    }

    pub fn as_text(&self) -> Option<&Name> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The AMQP type that a client would send it as, by RabbitMQ's name.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Void => "void",
            Self::Bool(_) => "bool",
            Self::Int(number) if i32::try_from(*number).is_ok() => "signedint",
            Self::Int(_) => "long",
            Self::Float(_) => "double",
            Self::Text(_) => "longstr",
            Self::Array(_) => "array",
            Self::Table(_) => "table",
            Self::Typed(typed) => typed.type_name(),
        }
    }
}

impl<'de> Deserialize<'de> for FieldValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = FieldValue;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<FieldValue, E> {
        Ok(FieldValue::Void)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<FieldValue, E> {
        Ok(FieldValue::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<FieldValue, E> {
        Ok(FieldValue::Int(number))
    }

    fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<FieldValue, E> {
        i64::try_from(number).map_or_else(|_| self.visit_f64(number as f64), |number| Ok(number.into()))
    }

    /// JavaScript cannot tell 5.0 from 5, so neither does this.
    fn visit_f64<E>(self, number: f64) -> Result<FieldValue, E> {
        let whole = number as i64;
        let exact = whole as f64 == number && whole != i64::MAX;
        Ok(if exact { whole.into() } else { FieldValue::Float(number.into()) })
    }

    fn visit_str<E>(self, text: &str) -> Result<FieldValue, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<FieldValue, A::Error> {
        let mut array = Vec::new();
        while let Some(item) = items.next_element()? {
            array.push(item);
        }
        Ok(FieldValue::Array(array))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<FieldValue, A::Error> {
        let mut table = Table::new();
        while let Some((key, value)) = fields.next_entry()? {
            table.insert(key, value);
        }
        Ok(FieldValue::Table(table))
    }
}
