//! Messages and the values inside them.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

/// Shared text: names, keys and bodies are cloned far more often than made.
pub type Name = Rc<str>;

/// An instant, in milliseconds since the broker began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Millis(pub u64);

impl Millis {
    pub fn after(self, duration_ms: u64) -> Self {
        Self(self.0.saturating_add(duration_ms))
    }

    pub fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

pub type Table = BTreeMap<Name, FieldValue>;

/// A value in headers, arguments or a policy. It reads and writes as plain JSON.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum FieldValue {
    Void,
    Bool(bool),
    Int(i64),
    Text(Name),
    Array(Vec<FieldValue>),
    Table(Table),
}

/// The properties of AMQP's `basic` class.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Properties {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_type: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_encoding: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<Rc<Table>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery_mode: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correlation_id: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expiration: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timestamp: Option<u64>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_id: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app_id: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster_id: Option<Name>,
}

/// The caller's own mark on a message. The broker carries it into frames and events and never reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u64);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    pub exchange: Name,
    pub routing_key: Name,
    pub properties: Properties,
    pub body: Name,
    pub label: Label,
}

/// Which copy of which message: it keeps the queue it was first routed to through any dead-lettering.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CopyId {
    pub label: Label,
    pub first_queue: Name,
}
