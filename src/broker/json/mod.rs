//! The broker as JSON drives it: the SDK's operations, and those of the recorded cases.

mod request;

use std::fmt;

pub use request::Request;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Broker, Frame, Malformed, Operation, Outbox, Version};

/// A broker that answers each operation with its frames.
#[derive(Debug, Default)]
pub struct Session {
    broker: Broker,
    outbox: Outbox,
}

impl Session {
    pub fn new(version: Version) -> Self {
        Self { broker: Broker::default().running(version), outbox: Outbox::default() }
    }

    pub fn with_plugins(self, plugins: bool) -> Self {
        if plugins { self } else { Self { broker: self.broker.without_plugins(), ..self } }
    }

    pub fn apply(&mut self, request: Request) -> Result<&[Frame], Malformed> {
        let (operation, nowait) = request.into_operation();
        self.perform(operation)?;
        let frames = &mut self.outbox.frames;
        if nowait && let Some(at) = frames.iter().position(|frame| frame.reply.can_be_waived()) {
            frames.remove(at);
        }
        Ok(frames)
    }

    pub fn perform(&mut self, operation: Operation) -> Result<&[Frame], Malformed> {
        self.outbox.frames.clear();
        self.outbox.events.clear();
        self.broker.apply(operation, &mut self.outbox)?;
        Ok(&self.outbox.frames)
    }
}

impl Request {
    /// An error begins with the field at fault.
    pub fn from_json(text: &str) -> Result<Self, String> {
        serde_json::from_str(text).map(|OpFirst(request)| request).or_else(|_| Self::from_any_order(text))
    }

    fn from_any_order(text: &str) -> Result<Self, String> {
        let value = serde_json::from_str(text).map_err(|error| format!("operation: {error}"))?;
        let serde_json::Value::Object(mut fields) = value else {
            return Err(
                "operation: expected an object with an `op`, such as {op: \"connection.open\"}".into()
            );
        };
        let op = fields.shift_remove("op").ok_or("op: missing")?;
        fields.shift_insert(0, "op".into(), op);
        let read = serde_path_to_error::deserialize(serde_json::Value::Object(fields));
        read.map(|OpFirst(request)| request).map_err(|error| match error.path().to_string().as_str() {
            "." => format!("operation: {}", error.inner()),
            path => format!("{path}: {}", error.inner()),
        })
    }
}

/// Reads an object whose first field is `op` in one pass. `#[serde(tag)]` would copy the whole of it first,
/// and lose the path to an error.
struct OpFirst(Request);

impl<'de> Deserialize<'de> for OpFirst {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(OpVisitor).map(Self)
    }
}

struct OpVisitor;

impl<'de> Visitor<'de> for OpVisitor {
    type Value = Request;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an operation")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Request, A::Error> {
        #[derive(Deserialize)]
        #[serde(field_identifier, rename_all = "lowercase")]
        enum First {
            Op,
        }
        let First::Op = fields.next_key()?.ok_or_else(|| Error::missing_field("op"))?;
        Request::deserialize(de::value::EnumAccessDeserializer::new(Tagged(fields)))
    }
}

/// The value of `op` as the variant's name, and the remaining fields as its content.
struct Tagged<A>(A);

impl<'de, A: MapAccess<'de>> de::EnumAccess<'de> for Tagged<A> {
    type Error = A::Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(mut self, seed: V) -> Result<(V::Value, Self), A::Error> {
        Ok((self.0.next_value_seed(seed)?, self))
    }
}

impl<'de, A: MapAccess<'de>> de::VariantAccess<'de> for Tagged<A> {
    type Error = A::Error;

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, A::Error> {
        visitor.visit_map(self.0)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, A::Error> {
        seed.deserialize(MapAccessDeserializer::new(self.0))
    }

    fn unit_variant(self) -> Result<(), A::Error> {
        Ok(())
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, A::Error> {
        Err(Error::invalid_type(de::Unexpected::Map, &visitor))
    }
}
