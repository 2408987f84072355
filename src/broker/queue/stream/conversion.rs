//! What is left of a message that has been stored as AMQP 1.0 and turned back (`stream-properties`).

use crate::broker::queue::Entry;
use crate::broker::{FieldValue, Message, Name, Table, Typed};

/// The header that tells a consumer where in the stream a message is, and the argument that says where to start.
pub const STREAM_OFFSET: &str = "x-stream-offset";

/// An annotation may hold a value of any type.
pub fn is_annotation(key: &str) -> bool {
    key.starts_with("x-") || key == "CC"
}

pub fn is_kept(key: &str, value: &FieldValue) -> bool {
    is_annotation(key)
        || !matches!(value, FieldValue::Array(_) | FieldValue::Table(_) | FieldValue::Typed(Typed::Fields(_)))
}

/// It has room for 32 bits. A dead letter gets back the one that it was published with (`stream-takes-dead-letters`).
pub fn expiration_ms(entry: &Entry) -> Option<u32> {
    let original = || entry.deaths().iter().find_map(|death| death.original_expiration.as_ref());
    let ms: u64 = entry.message.properties.expiration.as_ref().or_else(original)?.parse().ok()?;
    Some(ms as u32)
}

pub fn as_delivered(entry: &Entry, offset: u64) -> Message {
    let published = &entry.message;
    let mut message = Message::clone(published);
    let properties = &mut message.properties;
    // RabbitMQ keeps some properties in annotations of its own, and believes a publisher that sets those.
    let annotation = |key| published.header(key).and_then(FieldValue::as_text).cloned();
    properties.kind = properties.kind.take().or_else(|| annotation("x-basic-type"));
    properties.priority =
        properties.priority.or_else(|| published.header("x-basic-priority")?.as_int()?.try_into().ok());
    properties.expiration =
        expiration_ms(entry).map(|ms| ms.to_string().into()).or_else(|| annotation("x-basic-expiration"));
    properties.delivery_mode = Some(if published.is_persistent() { 2 } else { 1 });
    properties.cluster_id = None;
    for id in [&mut properties.message_id, &mut properties.correlation_id].into_iter().flatten() {
        if id.len() == 45 && id.starts_with("urn:uuid:") {
            *id = id.to_ascii_lowercase().into();
        }
    }
    let mut headers = headers_kept(entry);
    headers.insert(STREAM_OFFSET.into(), FieldValue::long(offset as i64));
    properties.headers = Some(headers.into());
    message
}

fn headers_kept(entry: &Entry) -> Table {
    let kept = |(key, value): (&Name, &FieldValue)| {
        let key = match &**key {
            "x-cc" => "CC".into(),
            "x-exchange" | "x-routing-key" | "x-opt-deaths" => return None,
            "x-death" if entry.deaths().is_empty() => return None,
            other if other.starts_with("x-basic-") || !is_kept(other, value) => return None,
            _ => key.clone(),
        };
        Some(match value {
            FieldValue::Typed(Typed::Binary(bytes)) => (key, FieldValue::Text(bytes.clone())),
            _ => (key, value.clone()),
        })
    };
    entry.message.properties.headers.as_deref().into_iter().flatten().filter_map(kept).collect()
}
