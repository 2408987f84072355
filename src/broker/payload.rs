//! A message's body.

use std::borrow::Cow;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Name;
use crate::broker::pack::{Pack, Unpack};

/// The broker never reads it. It remembers which form it was given, so that a caller gets the same form back.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum Payload {
    Text(Name),
    Bytes(Rc<[u8]>),
}

impl Payload {
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }

    pub fn len(&self) -> usize {
        self.as_bytes().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Bytes that are not UTF-8 become U+FFFD.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Bytes(bytes) => String::from_utf8_lossy(bytes),
        }
    }

    /// Whether nothing else holds the same memory.
    pub fn is_unshared(&self) -> bool {
        match self {
            Self::Text(text) => text.is_unshared(),
            Self::Bytes(bytes) => Rc::strong_count(bytes) == 1,
        }
    }

    pub fn shares_memory_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.as_bytes(), other.as_bytes())
    }
}

impl Default for Payload {
    fn default() -> Self {
        Self::Text(Name::default())
    }
}

impl<T: Into<Name>> From<T> for Payload {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Serialize for Payload {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text())
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <Name as Deserialize>::deserialize(deserializer).map(Self::Text)
    }
}

/// The SDK takes and gives a `Uint8Array` too, which JSON Schema has no word for.
#[cfg(feature = "schema")]
impl schemars::JsonSchema for Payload {
    fn schema_name() -> Cow<'static, str> {
        "Payload".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "tsType": "any", "description": "A string or a Uint8Array, as it was published." })
    }
}
