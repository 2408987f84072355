//! Messages and time.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::value::table_bytes;
use super::{FieldValue, Name, Payload, Reader, Table};
use crate::broker::pack::{Pack, Unpack};

/// About what a [`Message`] itself takes in memory.
const MESSAGE_BYTES: u64 = 160;

/// The most bytes that AMQP has room for in a name, a key or a property.
pub const MAX_NAME_BYTES: usize = 255;

/// RabbitMQ's default `max_message_size`.
pub const MAX_BODY_BYTES: usize = 16 << 20;

/// Where a consumer that republishes a failed message counts its failures.
pub const RETRY_COUNT_HEADER: &str = "x-retry-count";

/// An instant, in milliseconds since the broker began.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pack, Unpack,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Millis(pub u64);

impl Millis {
    pub(super) const NEVER: Self = Self(u64::MAX);

    pub(super) fn finite(self) -> Option<Self> {
        (self != Self::NEVER).then_some(self)
    }

    /// The first tick after this instant, of those that come every `period_ms` from `origin`.
    pub(super) fn next_tick(self, origin: Self, period_ms: u64) -> Self {
        origin.after((self.since(origin) / period_ms + 1).saturating_mul(period_ms))
    }

    pub fn after(self, duration_ms: u64) -> Self {
        Self(self.0.saturating_add(duration_ms))
    }

    pub fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

/// The properties of AMQP's `basic` class.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Pack, Unpack)]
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

impl Properties {
    /// The text properties that are set, each with its path in a publish or a publisher.
    pub fn texts(&self) -> impl Iterator<Item = (&'static str, &Name)> {
        [
            ("properties.content_type", &self.content_type),
            ("properties.content_encoding", &self.content_encoding),
            ("properties.correlation_id", &self.correlation_id),
            ("properties.reply_to", &self.reply_to),
            ("properties.expiration", &self.expiration),
            ("properties.message_id", &self.message_id),
            ("properties.type", &self.kind),
            ("properties.user_id", &self.user_id),
            ("properties.app_id", &self.app_id),
            ("properties.cluster_id", &self.cluster_id),
        ]
        .into_iter()
        .filter_map(|(field, text)| Some((field, text.as_ref()?)))
    }
}

/// The caller's own mark on a message. The broker carries it into frames and events and never reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct Label(pub u64);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Message {
    pub exchange: Name,
    pub routing_key: Name,
    pub properties: Properties,
    pub body: Payload,
    #[serde(skip)]
    pub label: Label,
}

impl Message {
    pub(super) fn header(&self, key: &str) -> Option<&FieldValue> {
        self.properties.headers.as_ref()?.get(key)
    }

    /// Anything but a whole number from 0 counts as none.
    pub fn retry_count(&self) -> u32 {
        let count = self.header(RETRY_COUNT_HEADER).and_then(FieldValue::as_int);
        count.unwrap_or(0).clamp(0, u32::MAX.into()) as u32
    }

    pub(super) fn headers_mut(&mut self) -> &mut Table {
        Rc::make_mut(self.properties.headers.get_or_insert_default())
    }

    /// About how much memory a copy with headers of its own takes, beside the texts that copies share.
    pub fn rewritten_bytes(&self) -> u64 {
        MESSAGE_BYTES + self.properties.headers.as_deref().map_or(0, table_bytes)
    }

    pub(crate) fn is_persistent(&self) -> bool {
        self.properties.delivery_mode == Some(2)
    }
}

/// Which copy of which message: it keeps the queue it was first routed to through any dead-lettering.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct CopyId {
    pub label: Label,
    pub first_queue: Name,
    /// For what a stream has delivered: to whom.
    pub reader: Option<Rc<Reader>>,
}
