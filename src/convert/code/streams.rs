//! How a consumer's program reads streams: where it starts, and the files in which it keeps its offsets.

use askama::Template;
use xxhash_rust::xxh3::xxh3_64;

use super::Client;
use super::declarations::OwnQueue;
use super::syntax::percent_encoded;
use crate::broker::Name;
use crate::scenario::{Consumer, KeepOffset, Scenario};

/// A consumer tag and a file's name have at most 255 bytes.
const LONGEST_FILE_STEM: usize = 200;

#[derive(Template)]
#[template(
    source = r#"{% match client %}
        {%- when Client::Pika %}{% include "pika/offsets.j2" %}
        {%- when Client::PhpAmqplib %}{% include "php-amqplib/offsets.j2" %}
        {%- when Client::Amqplib %}{% include "amqplib/offsets.j2" %}
        {%- endmatch %}"#,
    ext = "txt"
)]
pub struct Reading<'a> {
    client: Client,
    consumer: &'a Consumer,
    scenario: &'a Scenario,
    streams: Vec<&'a Name>,
}

impl<'a> Reading<'a> {
    pub fn new(client: Client, consumer: &'a Consumer, scenario: &'a Scenario) -> Self {
        Self {
            client,
            consumer,
            scenario,
            streams: consumer.queues.iter().filter(|it| scenario.is_stream(it)).collect(),
        }
    }

    /// `Some` if the server names this one of its queues.
    pub fn own_queue(&self, name: &Name) -> Option<OwnQueue> {
        let queue = self.scenario.server_named(name).filter(|queue| !queue.missing)?;
        let before = self.consumer.queues.iter().take_while(|it| *it != name);
        let earlier = before.filter(|it| self.scenario.server_named(it).is_some()).count();
        Some(OwnQueue::new(self.client, self.scenario, queue, earlier))
    }

    pub fn has_streams(&self) -> bool {
        !self.streams.is_empty()
    }

    fn has_queues(&self) -> bool {
        self.streams.len() < self.consumer.queues.len()
    }

    /// If so, the program needs the functions that `self` renders as.
    pub fn keeps_offsets(&self) -> bool {
        self.has_streams() && self.consumer.keep_offset != KeepOffset::Never
    }

    fn first_start(&self) -> String {
        self.client.value(&self.consumer.stream_offset.0)
    }

    pub fn note(&self) -> Option<String> {
        let start = match self.consumer.keep_offset {
            KeepOffset::Never => "It keeps no offset, so each connection starts afresh.",
            KeepOffset::BeforeWork => "It keeps each offset in a file before the work.",
            KeepOffset::AfterWork => "It keeps each offset in a file after the work.",
        };
        self.has_streams().then(|| format!("A stream requeues nothing. {start}"))
    }

    /// What to say beside an ack, which means little to a stream.
    pub fn remark(&self, for_a_queue: &'static str) -> &'static str {
        if self.has_streams() && !self.has_queues() {
            "To a stream, this only asks for more."
        } else {
            for_a_queue
        }
    }

    /// What a store that consumers share calls a queue. Each reader of a stream does every job.
    pub fn store_name(&self, queue: &Name) -> String {
        if self.streams.contains(&queue) {
            format!("{queue} for {}", self.consumer.name)
        } else {
            queue.to_string()
        }
    }

    /// The consumer tag, if it keeps offsets, and the value of `x-stream-offset`.
    pub fn subscription(&self, queue: &Name) -> Option<(Option<String>, String)> {
        let stem = format!("{}@{}", percent_encoded(&self.consumer.name), percent_encoded(queue));
        let stem =
            if stem.len() > LONGEST_FILE_STEM { format!("{:x}", xxh3_64(stem.as_bytes())) } else { stem };
        let file = self.client.string(&format!("{stem}.offset"));
        let start = format!("{}({file})", self.client.pick("start_after", "startAfter", "startAfter"));
        let subscription =
            if self.keeps_offsets() { (Some(file), start) } else { (None, self.first_start()) };
        self.streams.contains(&queue).then_some(subscription)
    }

    fn keep(&self, when: KeepOffset) -> Option<&'static str> {
        let keep = self.client.pick(
            "keep_offset(method, properties)",
            "keepOffset($message);",
            "keepOffset(message);",
        );
        (self.has_streams() && self.consumer.keep_offset == when).then_some(keep)
    }

    pub fn keep_before(&self) -> Option<&'static str> {
        self.keep(KeepOffset::BeforeWork)
    }

    pub fn keep_after(&self) -> Option<&'static str> {
        self.keep(KeepOffset::AfterWork)
    }
}
