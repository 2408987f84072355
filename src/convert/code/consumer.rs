//! A consumer's program.

use std::ops::Deref;

use askama::Template;

use super::declarations::Declarations;
use super::streams::Reading;
use super::syntax::seconds;
use super::{Client, retry};
use crate::broker::{Name, STREAM_OFFSET};
use crate::scenario::{AckMode, Consumer, OnFailure};

/// Half of the 60 s heartbeat timeout. Work this long must not keep the client from its socket.
pub const LONG_WORK_MS: u64 = 30_000;

#[derive(Template)]
#[template(
    source = r#"{% match client %}
        {%- when Client::Pika %}{% include "pika/consumer.j2" %}
        {%- when Client::PhpAmqplib %}{% include "php-amqplib/consumer.j2" %}
        {%- when Client::Amqplib %}{% include "amqplib/consumer.j2" %}
        {%- endmatch %}"#,
    ext = "txt"
)]
struct Program<'a> {
    client: Client,
    header: String,
    url: String,
    declarations: String,
    has_tables: bool,
    c: Plan<'a>,
}

/// `most_dots` is the most that any body in the scenario has.
pub fn program(
    client: Client,
    consumer: &Consumer,
    most_dots: u64,
    reading: Reading,
    declarations: Declarations,
    mut notes: Vec<String>,
) -> String {
    if consumer.queues.is_empty() {
        notes.push("It has no queue to consume from yet.".to_owned());
    }
    if let Some(delay_ms) = consumer.restart_after_ms {
        notes.push(format!("run.sh restarts it {} s after a crash.", seconds(delay_ms)));
    }
    notes.extend(reading.note());
    let Declarations { url, code: declarations, has_tables } = declarations;
    let mut own_queues = consumer.queues.iter().filter_map(|queue| reading.own_queue(queue));
    let has_tables = has_tables || own_queues.any(|own| own.statements.has_tables);
    let header = client.header(summary(consumer), &notes);
    Program {
        client,
        header,
        url,
        declarations,
        has_tables,
        c: Plan::new(client, consumer, most_dots, reading),
    }
    .to_string()
}

pub fn summary(consumer: &Consumer) -> &'static str {
    match consumer.ack {
        AckMode::ByHand | AckMode::AfterWork => "Acks each message after its work.",
        AckMode::Auto => "Consumes without acks: the broker forgets each message as it sends it.",
        AckMode::BeforeWork => "Acks each message before its work.",
        AckMode::Never => "Works on each message and never acks it.",
    }
}

/// The statement that subscribes to one queue, after those that declare it if the server names it.
pub fn consume(
    client: Client,
    consumer: &Consumer,
    reading: &Reading,
    queue: &Name,
    handler: &str,
) -> String {
    let flag = |name: &str, on: bool| on.then(|| client.named(name, &client.boolean(true)));
    let (tag, start) = reading.subscription(queue).unzip();
    let priority = (consumer.priority != 0).then(|| ("x-priority", consumer.priority.to_string()));
    let arguments = Vec::from_iter(priority.into_iter().chain(start.map(|start| (STREAM_OFFSET, start))));
    let table = || client.table_of(arguments.iter().map(|(key, value)| (client.string(key), value.clone())));
    let options = [
        flag(client.pick("auto_ack", "no_ack", "no_ack"), consumer.ack == AckMode::Auto),
        flag("exclusive", consumer.exclusive),
        tag.flatten().map(|tag| client.named("consumer_tag", &tag)),
        (!arguments.is_empty()).then(|| client.named("arguments", &table())),
    ];
    let method = client.pick("basic_consume", "basic_consume", "consume");
    let (mut lines, name) = match reading.own_queue(queue) {
        Some(own) => (own.statements.lines, own.variable),
        None => (Vec::new(), client.string(queue)),
    };
    lines.push(client.call(
        method,
        &[name, handler.to_owned()],
        &Vec::from_iter(options.into_iter().flatten()),
    ));
    lines.join("\n")
}

/// What it does when work fails. `None`: the message is already settled, so there is nothing to do.
pub fn response(consumer: &Consumer) -> Option<OnFailure> {
    let response = match consumer.on_failure {
        OnFailure::Retry if !consumer.retries() => OnFailure::Reject,
        other => other,
    };
    (!consumer.acks_early() || matches!(response, OnFailure::Crash | OnFailure::Retry)).then_some(response)
}

/// Attempts are counted there too, because they add up over consumers and restarts.
pub fn uses_database(consumer: &Consumer) -> bool {
    consumer.idempotent || consumer.fail_first_attempts > 0
}

struct ForwardLiterals {
    exchange: String,
    routing_key: String,
    body: Option<String>,
}

/// A consumer's settings, with its texts as literals of one language.
struct Plan<'a> {
    settings: &'a Consumer,
    poison: Option<String>,
    forward_literals: Option<ForwardLiterals>,
    reply_literal: Option<String>,
    retry_function: Option<String>,
    subscriptions: Vec<String>,
    reading: Reading<'a>,
    long_work: bool,
}

impl Deref for Plan<'_> {
    type Target = Consumer;

    fn deref(&self) -> &Consumer {
        self.settings
    }
}

impl<'a> Plan<'a> {
    fn new(client: Client, settings: &'a Consumer, most_dots: u64, reading: Reading<'a>) -> Self {
        let longest_ms = settings.work_max_ms.unwrap_or(0).max(settings.work_ms);
        let mut plan = Self {
            settings,
            poison: settings.fail_matching.as_deref().filter(|it| !it.is_empty()).map(|it| client.string(it)),
            forward_literals: settings.forward.as_ref().map(|forward| ForwardLiterals {
                exchange: client.string(&forward.exchange),
                routing_key: client.string(&forward.routing_key),
                body: forward.body.as_ref().map(|body| client.string(&body.0)),
            }),
            reply_literal: settings.reply.as_ref().map(|body| client.string(&body.0)),
            retry_function: retry::function(client, settings),
            subscriptions: Vec::new(),
            reading,
            long_work: longest_ms + settings.work_per_dot_ms * most_dots >= LONG_WORK_MS,
        };
        plan.subscriptions = settings.queues.iter().map(|queue| plan.subscription(client, queue)).collect();
        plan
    }

    fn subscription(&self, client: Client, name: &Name) -> String {
        let queue = client.string(&self.reading.store_name(name));
        let handler = match (client, self.knows_queue()) {
            (Client::Pika, true) => format!("partial(on_message, {queue})"),
            (Client::Pika, false) => "on_message".to_owned(),
            (Client::PhpAmqplib, true) if self.is_flooded() => {
                format!("callback: fn ($message) => $waiting->enqueue([{queue}, $message])")
            }
            (Client::PhpAmqplib, false) if self.is_flooded() => "callback: $waiting->enqueue(...)".to_owned(),
            (Client::PhpAmqplib, true) => {
                let db = if self.uses_database() { "$db, " } else { "" };
                format!("callback: fn ($message) => onMessage({db}{queue}, $message)")
            }
            (Client::PhpAmqplib, false) => "callback: onMessage(...)".to_owned(),
            (Client::Amqplib, true) => format!("enqueue({queue})"),
            (Client::Amqplib, false) => "enqueue".to_owned(),
        };
        consume(client, self.settings, &self.reading, name, &handler)
    }

    fn work_range_end_ms(&self) -> Option<u64> {
        self.work_max_ms.filter(|&max_ms| max_ms > self.work_ms)
    }

    fn draws(&self) -> bool {
        self.fail_percent > 0 || self.work_range_end_ms().is_some()
    }

    fn publishes(&self) -> bool {
        self.forward.is_some() || self.reply.is_some()
    }

    fn acks_after_work(&self) -> bool {
        matches!(self.ack, AckMode::ByHand | AckMode::AfterWork)
    }

    /// The broker sends it the whole queue at once, and whatever it has not read is lost with the connection.
    fn is_flooded(&self) -> bool {
        self.ack == AckMode::Auto
    }

    /// It can finish a message and send the broker nothing.
    fn can_stay_silent(&self) -> bool {
        matches!(self.ack, AckMode::Auto | AckMode::Never) || self.response() == Some(OnFailure::Forget)
    }

    fn response(&self) -> Option<OnFailure> {
        response(self.settings)
    }

    fn uses_database(&self) -> bool {
        uses_database(self.settings)
    }

    /// The database keeps each queue's messages apart, and so does the id of a confirmed forward.
    fn knows_queue(&self) -> bool {
        self.uses_database() || self.confirms_forwards()
    }

    /// It publishes something that must not be published again for a repeat.
    fn publishes_once(&self) -> bool {
        self.reply.is_some() || (self.forward.is_some() && !self.confirms_forwards())
    }

    fn schema(&self) -> String {
        let tables = [
            (self.idempotent, "processed (\n  queue TEXT, message_id TEXT, UNIQUE (queue, message_id)\n)"),
            (self.idempotent, "results (queue TEXT, message_id TEXT, result BLOB)"),
            (
                self.fail_first_attempts > 0,
                "attempts (\n  queue TEXT, message_id TEXT, n INTEGER, UNIQUE (queue, message_id)\n)",
            ),
        ];
        let needed = tables.iter().filter(|(needed, _)| *needed);
        needed.map(|(_, table)| format!("CREATE TABLE IF NOT EXISTS {table};")).collect::<Vec<_>>().join("\n")
    }
}
