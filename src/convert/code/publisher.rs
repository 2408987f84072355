//! A publisher's program.

use std::ops::Deref;

use askama::Template as Askama;

use super::Client;
use super::declarations::Declarations;
use super::syntax::seconds;
use crate::broker::{DIRECT_REPLY_TO, Name};
use crate::scenario::{Confirms, Piece, Publisher, Template};

/// How long a publisher without confirms allows for the round trips of returns.
const RETURN_GRACE_MS: u64 = 1000;

#[derive(Askama)]
#[template(
    source = r#"{% match client %}
        {%- when Client::Pika %}{% include "pika/publisher.j2" %}
        {%- when Client::PhpAmqplib %}{% include "php-amqplib/publisher.j2" %}
        {%- when Client::Amqplib %}{% include "amqplib/publisher.j2" %}
        {%- endmatch %}"#,
    ext = "txt"
)]
struct Program<'a> {
    client: Client,
    header: String,
    url: String,
    stem: &'a str,
    declarations: String,
    has_tables: bool,
    p: Plan<'a>,
}

pub fn program(
    client: Client,
    publisher: &Publisher,
    stem: &str,
    declarations: Declarations,
    mut notes: Vec<String>,
) -> String {
    let plan = Plan::new(client, publisher);
    if plan.numbered_by_argument() {
        notes.push("Its argument is the job's number, 1 if left out.".to_owned());
    }
    if plan.direct_reply() {
        notes.push("It then listens for replies until you stop it.".to_owned());
    }
    if client == Client::Amqplib && publisher.properties.cluster_id.is_some() {
        notes.push("amqplib cannot set the cluster_id property.".to_owned());
    }
    let Declarations { url, code: declarations, has_tables } = declarations;
    let header = client.header(&summary(publisher), &notes);
    Program { client, header, url, stem, declarations, has_tables, p: plan }.to_string()
}

/// A publisher's settings, with its texts as expressions of one language.
struct Plan<'a> {
    settings: &'a Publisher,
    exchange_literal: String,
    routing_key_expression: String,
    body_expression: String,
    message_id: String,
    correlation_id: Option<String>,
    property_lines: Vec<String>,
    /// One of its templates has a choice.
    draws: bool,
}

impl Deref for Plan<'_> {
    type Target = Publisher;

    fn deref(&self) -> &Publisher {
        self.settings
    }
}

impl<'a> Plan<'a> {
    fn new(client: Client, settings: &'a Publisher) -> Self {
        let mut draws = false;
        let mut expression = |text: &Name| {
            let template = Template::parse(text);
            draws |= template.variants() > 1;
            client.expression(&template)
        };
        let numbered = Template(vec![Piece::Text(format!("{}-", settings.name).into()), Piece::Counter]);
        let properties = &settings.properties;
        Self {
            settings,
            exchange_literal: client.string(&settings.exchange),
            routing_key_expression: expression(&settings.routing_key),
            body_expression: expression(&settings.body.0),
            message_id: properties.message_id.as_ref().map_or(client.expression(&numbered), &mut expression),
            correlation_id: properties.correlation_id.as_ref().map(&mut expression),
            property_lines: property_lines(client, settings),
            draws,
        }
    }

    fn confirming(&self) -> bool {
        self.confirms != Confirms::Off
    }

    fn pipelined(&self) -> bool {
        matches!(self.confirms, Confirms::Batch | Confirms::Async)
    }

    fn paced(&self) -> bool {
        self.every_ms > 0 && self.count.is_some_and(|count| count > self.burst.into())
    }

    fn numbered_by_argument(&self) -> bool {
        self.count.is_none() && !self.outbox
    }

    /// It keeps jobs, to send them again on a new connection.
    fn remembers(&self) -> bool {
        self.outbox || (self.retry && self.confirming())
    }

    fn resends_refused(&self) -> bool {
        self.retry && (self.confirming() || self.mandatory)
    }

    fn resends_returns_unconfirmed(&self) -> bool {
        self.resends_refused() && !self.confirming()
    }

    fn direct_reply(&self) -> bool {
        self.properties.reply_to.as_deref() == Some(DIRECT_REPLY_TO)
    }

    /// How long it stays after its last job for returns and their resends, when no confirm marks their end.
    fn linger_ms(&self) -> Option<u64> {
        let resends = if self.retry { self.max_attempts.saturating_sub(1) } else { 0 };
        let backoff_ms = |resend: u32| (100 << resend.min(6)).min(5000);
        (self.mandatory && !self.confirming() && !self.direct_reply())
            .then(|| RETURN_GRACE_MS + (0..resends).map(backoff_ms).sum::<u64>())
    }

    fn outbox_schema(&self) -> String {
        let correlation_id = if self.correlation_id.is_some() { "correlation_id TEXT, " } else { "" };
        format!(
            "CREATE TABLE IF NOT EXISTS orders (n INTEGER PRIMARY KEY); -- Stands for your data.\n\
             CREATE TABLE IF NOT EXISTS outbox (\n  \
               n INTEGER PRIMARY KEY, message_id TEXT, routing_key TEXT, body TEXT,\n  \
               {correlation_id}refused INTEGER\n\
             );"
        )
    }

    fn outbox_columns(&self) -> &'static str {
        match self.correlation_id {
            Some(_) => "n, message_id, routing_key, body, correlation_id",
            None => "n, message_id, routing_key, body",
        }
    }

    fn outbox_placeholders(&self) -> &'static str {
        if self.correlation_id.is_some() { "?, ?, ?, ?, ?" } else { "?, ?, ?, ?" }
    }
}

pub fn summary(publisher: &Publisher) -> String {
    let messages = match publisher.count {
        None | Some(1) => "one message".to_owned(),
        Some(count) => format!("{count} messages"),
    };
    let manner = match publisher.confirms {
        Confirms::Off => "without confirms".to_owned(),
        Confirms::Each => "waiting for each confirm".to_owned(),
        Confirms::Batch => format!("waiting for confirms after every {}", publisher.batch_size),
        Confirms::Async => format!("with up to {} unconfirmed", publisher.window),
    };
    format!("Publishes {messages}{}, {manner}.", if publisher.outbox { " through an outbox" } else { "" })
}

fn property_lines(client: Client, publisher: &Publisher) -> Vec<String> {
    let message_id = client.pick("job.message_id", "$job->messageId", "job.messageId");
    let correlation_id = client.pick("job.correlation_id", "$job->correlationId", "job.correlationId");
    properties(client, publisher, message_id, correlation_id, None).into_iter().map(|it| it + ",").collect()
}

/// The ids are expressions, and so is `reply_to` if it stands in for the card's.
pub fn properties(
    client: Client,
    publisher: &Publisher,
    message_id: &str,
    correlation_id: &str,
    reply_to: Option<String>,
) -> Vec<String> {
    let properties = &publisher.properties;
    let text = |value: &Option<Name>| value.as_deref().map(|text| client.string(text));
    let delivery_mode = match properties.delivery_mode {
        Some(2) => {
            let (name, value) = client.pick(
                ("delivery_mode", "pika.DeliveryMode.Persistent"),
                ("delivery_mode", "AMQPMessage::DELIVERY_MODE_PERSISTENT"),
                ("persistent", "true"),
            );
            (name, Some(value.to_owned()))
        }
        mode => ("delivery_mode", mode.map(|mode| mode.to_string())),
    };
    let headers = client.pick("headers", "application_headers", "headers");
    let values = [
        ("message_id", Some(message_id.to_owned())),
        ("correlation_id", properties.correlation_id.as_ref().map(|_| correlation_id.to_owned())),
        delivery_mode,
        ("content_type", text(&properties.content_type)),
        ("content_encoding", text(&properties.content_encoding)),
        ("priority", properties.priority.map(|priority| priority.to_string())),
        ("reply_to", reply_to.or_else(|| text(&properties.reply_to))),
        ("expiration", text(&properties.expiration)),
        ("timestamp", properties.timestamp.map(|timestamp| timestamp.to_string())),
        ("type", text(&properties.kind)),
        ("user_id", text(&properties.user_id)),
        ("app_id", text(&properties.app_id)),
        ("cluster_id", text(&properties.cluster_id).filter(|_| client != Client::Amqplib)),
        (headers, properties.headers.as_deref().map(|table| client.table(table))),
    ];
    values.into_iter().filter_map(|(name, value)| Some(client.property(name, &value?))).collect()
}
