//! The function with which a consumer republishes what failed. The full form and the short form share it.

use askama::Template;

use super::Client;
use crate::broker::RETRY_COUNT_HEADER;
use crate::scenario::{AckMode, Consumer};

/// The same headers as the simulation leaves out.
const SPENT_HEADER: &str = "CC|x-(death|(first|last)-death-.*|delay|(delivery|acquired)-count)";

#[derive(Template)]
#[template(
    source = r#"{% match client %}
        {%- when Client::Pika %}{% include "pika/retry.j2" %}
        {%- when Client::PhpAmqplib %}{% include "php-amqplib/retry.j2" %}
        {%- when Client::Amqplib %}{% include "amqplib/retry.j2" %}
        {%- endmatch %}"#,
    ext = "txt"
)]
struct Function {
    client: Client,
    routes: String,
    count_header: String,
    spent_header: &'static str,
    /// The broker still has the delivery when its work fails.
    can_give_back: bool,
    acks: bool,
}

/// Its constants and its definition, unless the consumer has no retry route in use.
pub fn function(client: Client, consumer: &Consumer) -> Option<String> {
    let (open, close) = client.pick(("(", ")"), ("[", "]"), ("[", "]"));
    let routes = consumer.routes_in_use().iter().map(|route| {
        format!("{open}{}, {}{close}", client.string(&route.exchange), client.string(&route.routing_key))
    });
    let start = client.pick("RETRY_ROUTES = [", "const RETRY_ROUTES = [", "const RETRY_ROUTES = [");
    let function = Function {
        client,
        routes: client.list(start, &routes.collect::<Vec<_>>(), client.pick("]", "];", "];")),
        count_header: client.string(RETRY_COUNT_HEADER),
        spent_header: SPENT_HEADER,
        can_give_back: !consumer.acks_early(),
        acks: matches!(consumer.ack, AckMode::ByHand | AckMode::AfterWork),
    };
    consumer.retries().then(|| function.to_string().trim_end().to_owned())
}

/// The statement that calls it.
pub fn call(client: Client) -> &'static str {
    client.pick(
        "retry(channel, method, properties, body)",
        "retry($message);",
        "await retry(channel, message);",
    )
}
