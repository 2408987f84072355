//! How many bytes a message takes in a segment. A stream stores it as AMQP 1.0, whoever published it.

use super::conversion::{expiration_ms, is_annotation, is_kept};
use super::filter::filter_value;
use crate::broker::queue::{Death, Entry};
use crate::broker::{FieldValue, Name, Retention, Typed, bytes_of_text};

/// A chunk's header, and the length that precedes its one entry.
const CHUNK_BYTES: u64 = 48 + 4;
/// A publishing channel's id holds that of its Erlang process, which is taken to have four digits.
const WRITER_ID_BYTES: u64 = 34;
const MOST_WRITERS_LISTED: u64 = 255;
/// Each section of a message begins with its descriptor.
const DESCRIPTOR: u64 = 3;
const NULL_OR_FLAG: u64 = 1;
const TIMESTAMP: u64 = 9;

pub fn snapshot_bytes(writers: u64) -> u64 {
    CHUNK_BYTES + writers.min(MOST_WRITERS_LISTED) * (18 + WRITER_ID_BYTES)
}

pub fn chunk_bytes(entry: &Entry, retention: &Retention) -> u64 {
    let filter = if filter_value(&entry.message).is_empty() { 0 } else { retention.filter_bytes.into() };
    let trailer = if entry.deaths().is_empty() { 10 + WRITER_ID_BYTES } else { 0 };
    let body = DESCRIPTOR + variable(entry.message.body.len());
    let sections = header(entry) + annotations(entry) + properties(entry) + application_properties(entry);
    CHUNK_BYTES + filter + sections + body + trailer
}

fn header(entry: &Entry) -> u64 {
    let priority = entry.message.properties.priority.map_or(NULL_OR_FLAG, |_| 2);
    let ttl = expiration_ms(entry).map_or(NULL_OR_FLAG, |ms| unsigned(ms.into(), 5));
    DESCRIPTOR + compound([NULL_OR_FLAG, priority, ttl, NULL_OR_FLAG, NULL_OR_FLAG])
}

fn annotations(entry: &Entry) -> u64 {
    let message = &entry.message;
    let own = [
        ("x-exchange", Some(text(&message.exchange))),
        ("x-routing-key", Some(text(&message.routing_key))),
        ("x-basic-type", message.properties.kind.as_deref().map(text)),
        ("x-opt-deaths", (!entry.deaths().is_empty()).then(|| array(entry.deaths().iter().map(death)))),
    ];
    let own = own.into_iter().filter_map(|(key, bytes)| Some([text(key), bytes?]));
    let is_replaced = |key: &str| key == "x-death" && !entry.deaths().is_empty();
    let headers = headers(entry).filter(|(key, _)| is_annotation(key) && !is_replaced(key));
    let headers = headers.map(|(key, it)| [text(if &**key == "CC" { "x-cc" } else { key }), value(it)]);
    DESCRIPTOR + compound(own.chain(headers).flatten())
}

/// As an element of an array, which always takes the wide form of its type.
fn death(death: &Death) -> u64 {
    let keys = death.routing_keys.iter().map(|key| 4 + key.len() as u64);
    let ttl = death.original_expiration.as_ref().and_then(|ms| ms.parse().ok());
    let fields = [
        ("queue", Some(text(&death.queue))),
        ("reason", Some(text(death.reason.as_str()))),
        ("count", Some(unsigned(death.count.unsigned_abs(), 9))),
        ("first-time", Some(TIMESTAMP)),
        ("last-time", Some(TIMESTAMP)),
        ("exchange", Some(text(&death.exchange))),
        ("routing-keys", Some(array(keys))),
        ("ttl", ttl.map(|ms| unsigned(ms, 5))),
    ];
    8 + fields.into_iter().filter_map(|(key, bytes)| Some(text(key) + bytes?)).sum::<u64>()
}

fn properties(entry: &Entry) -> u64 {
    let it = &entry.message.properties;
    let plain = |field: &Option<Name>| field.as_deref().map(text);
    // A reply address is stored as `/queues/` and the name, percent-encoded.
    let escaped = |byte: u8| if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) { 1 } else { 3 };
    let address = |queue: &Name| variable(8 + queue.bytes().map(escaped).sum::<usize>());
    let fields = [
        plain(&it.message_id),
        plain(&it.user_id),
        None,
        None,
        it.reply_to.as_ref().map(address),
        plain(&it.correlation_id),
        plain(&it.content_type),
        plain(&it.content_encoding),
        None,
        it.timestamp.map(|_| TIMESTAMP),
        plain(&it.app_id),
    ];
    let Some(last) = fields.iter().rposition(Option::is_some) else { return 0 };
    DESCRIPTOR + compound(fields[..=last].iter().map(|bytes| bytes.unwrap_or(NULL_OR_FLAG)))
}

fn application_properties(entry: &Entry) -> u64 {
    let mut kept = headers(entry).filter(|(key, it)| !is_annotation(key) && is_kept(key, it)).peekable();
    match kept.peek() {
        Some(_) => DESCRIPTOR + compound(kept.flat_map(|(key, it)| [text(key), value(it)])),
        None => 0,
    }
}

fn headers(entry: &Entry) -> impl Iterator<Item = (&Name, &FieldValue)> {
    entry.message.properties.headers.as_deref().into_iter().flatten()
}

fn value(it: &FieldValue) -> u64 {
    match it {
        FieldValue::Void => NULL_OR_FLAG,
        FieldValue::Bool(_) | FieldValue::Int(-128..128) => 2,
        FieldValue::Int(number) if i32::try_from(*number).is_ok() => 5,
        FieldValue::Int(_) | FieldValue::Float(_) => 9,
        FieldValue::Text(it) | FieldValue::Typed(Typed::Binary(it)) => text(it),
        FieldValue::Array(items) if items.is_empty() => 1,
        FieldValue::Array(items) => compound(items.iter().map(value)),
        FieldValue::Table(table) => compound(table.iter().flat_map(|(key, it)| [text(key), value(it)])),
        FieldValue::Typed(Typed::I8(_) | Typed::U8(_) | Typed::SmallI64(-128..128)) => 2,
        FieldValue::Typed(Typed::I16(_) | Typed::U16(_)) => 3,
        FieldValue::Typed(Typed::U32(number)) => unsigned((*number).into(), 5),
        FieldValue::Typed(Typed::F32(_) | Typed::Decimal { .. }) => 5,
        FieldValue::Typed(Typed::SmallI64(_) | Typed::Timestamp(_)) => 9,
        FieldValue::Typed(fields @ Typed::Fields(_)) => value(&fields.plain()),
    }
}

fn unsigned(number: u64, widest: u64) -> u64 {
    match number {
        0 => 1,
        1..256 => 2,
        _ => widest,
    }
}

fn text(text: &str) -> u64 {
    variable(bytes_of_text(text).len())
}

fn variable(length: usize) -> u64 {
    length as u64 + if length < 256 { 2 } else { 5 }
}

/// A list or a map of items of these sizes.
fn compound(items: impl IntoIterator<Item = u64>) -> u64 {
    let bytes: u64 = items.into_iter().sum();
    bytes + if bytes < 255 { 3 } else { 9 }
}

/// An array names the type of its elements once.
fn array(elements: impl Iterator<Item = u64>) -> u64 {
    compound(elements.chain([1]))
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use serde_json::json;

    use super::*;
    use crate::broker::Message;

    /// The sizes are those by which a segment file of RabbitMQ 4.2.5 grew.
    #[test]
    fn a_chunk_is_as_large_as_on_a_real_disk() {
        let full = json!({
            "delivery_mode": 2, "priority": 3, "expiration": "1000", "message_id": "id", "reply_to": "a b",
            "type": "t", "timestamp": 5, "app_id": "a",
            "headers": {"k": 1, "b": true, "x-l": [1, true], "x-stream-filter-value": "e"},
        });
        let retention = Retention { max_bytes: None, max_age_ms: None, segment_bytes: 0, filter_bytes: 16 };
        for (body, properties, bytes) in
            [(1, json!({}), 152), (0, full, 287), (300, json!({"content_type": "a/b"}), 471)]
        {
            let message = Message {
                routing_key: "sz".into(),
                properties: serde_json::from_value(properties).unwrap(),
                body: "x".repeat(body).into(),
                ..Message::default()
            };
            assert_eq!(chunk_bytes(&Entry::new(Rc::new(message), None), &retention), bytes);
        }
    }
}
