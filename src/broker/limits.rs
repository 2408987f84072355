//! What does not fit in an AMQP frame, and so can never reach a broker.

use super::{FieldValue, MAX_NAME_BYTES, Malformed, Message, Method, Table, bytes_of_text};

pub fn check_fits(method: &Method) -> Result<(), Malformed> {
    match method {
        Method::BasicPublish { message, .. } | Method::BasicRepublish { message, .. } => {
            check_message(message)
        }
        Method::ExchangeDeclare(declare) => {
            short("exchange", &declare.exchange)?;
            short("type", &declare.kind)?;
            short_keys("arguments", &declare.arguments)
        }
        Method::ExchangeDelete { exchange, .. } => short("exchange", exchange),
        Method::QueueDeclare(declare) => {
            short("queue", &declare.queue)?;
            short_keys("arguments", &declare.arguments)
        }
        Method::QueueDelete { queue, .. } | Method::QueuePurge { queue } | Method::BasicGet { queue, .. } => {
            short("queue", queue)
        }
        Method::ExchangeBind(bind)
        | Method::ExchangeUnbind(bind)
        | Method::QueueBind(bind)
        | Method::QueueUnbind(bind) => {
            let to_queue = matches!(method, Method::QueueBind(_) | Method::QueueUnbind(_));
            short(if to_queue { "exchange" } else { "source" }, &bind.source)?;
            short(if to_queue { "queue" } else { "destination" }, &bind.destination)?;
            short("routing_key", &bind.routing_key)?;
            short_keys("arguments", &bind.arguments)
        }
        Method::BasicConsume(consume) => {
            short("queue", &consume.queue)?;
            short("consumer_tag", &consume.consumer_tag)?;
            short_keys("arguments", &consume.arguments)
        }
        Method::BasicCancel { consumer_tag } => short("consumer_tag", consumer_tag),
        _ => Ok(()),
    }
}

fn check_message(message: &Message) -> Result<(), Malformed> {
    short("exchange", &message.exchange)?;
    short("routing_key", &message.routing_key)?;
    let properties = &message.properties;
    properties.texts().try_for_each(|(field, text)| short(field, text))?;
    properties.headers.as_ref().map_or(Ok(()), |headers| short_keys("properties.headers", headers))
}

fn fits(text: &str) -> bool {
    text.len() <= MAX_NAME_BYTES || bytes_of_text(text).len() <= MAX_NAME_BYTES
}

fn short(field: &'static str, text: &str) -> Result<(), Malformed> {
    if fits(text) { Ok(()) } else { Err(too_long(field, "it", text)) }
}

fn short_keys(field: &'static str, table: &Table) -> Result<(), Malformed> {
    table.iter().try_for_each(|(key, value)| {
        if !fits(key) { Err(too_long(field, "a key", key)) } else { short_inside(field, value) }
    })
}

fn short_inside(field: &'static str, value: &FieldValue) -> Result<(), Malformed> {
    match value {
        FieldValue::Table(table) => short_keys(field, table),
        FieldValue::Array(items) => items.iter().try_for_each(|item| short_inside(field, item)),
        _ => Ok(()),
    }
}

#[cold]
fn too_long(field: &'static str, what: &str, text: &str) -> Malformed {
    Malformed { field, cause: format!("{what} has {} bytes, and AMQP allows {MAX_NAME_BYTES}", text.len()) }
}
