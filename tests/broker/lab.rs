//! A broker with clients that have one channel each, and short ways to drive it.

use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

use serde_json::{Value, json};
use warren::broker::*;

#[derive(Clone)]
pub struct Lab {
    pub broker: Broker,
    /// What the last operation gave.
    pub last: Outbox,
    published: u64,
}

pub fn table(json: Value) -> Table {
    serde_json::from_value(json).unwrap()
}

impl Lab {
    pub fn new(storage: Storage) -> Self {
        Self { broker: Broker::new(storage), last: Outbox::default(), published: 0 }
    }

    /// With the queue `q`, and the publisher in confirm mode.
    pub fn with_queue(storage: Storage, arguments: Value) -> Self {
        let mut lab = Self::new(storage);
        lab.queue("q", arguments);
        lab.send("pub", Method::ConfirmSelect);
        lab
    }

    /// Gives the frames in short: `pub basic.ack 1`, `ann basic.deliver m1`.
    pub fn apply(&mut self, operation: Operation) -> Vec<String> {
        self.last = Outbox::default();
        self.broker.apply(operation, &mut self.last).unwrap();
        let short = |frame: &Frame| {
            let detail = match &frame.reply {
                Reply::BasicAck { delivery_tag, .. } => format!("ack {delivery_tag}"),
                Reply::BasicNack { delivery_tag, multiple, .. } => {
                    format!("nack {delivery_tag} multiple={multiple}")
                }
                Reply::BasicDeliver { delivery, .. } | Reply::BasicGetOk { delivery, .. } => {
                    format!(
                        "gets {}{}",
                        delivery.message.body.text(),
                        if delivery.redelivered { " again" } else { "" }
                    )
                }
                _ => json!(frame)["frame"].as_str().unwrap().to_owned(),
            };
            format!("{} {detail}", frame.conn)
        };
        self.last.frames.iter().map(short).collect()
    }

    pub fn send(&mut self, conn: &str, method: Method) -> Vec<String> {
        if !self.broker.query_has_connection(conn) {
            self.apply(Operation::ConnectionOpen { conn: conn.into() });
        }
        if !self.broker.query_has_channel(conn, 1) {
            self.apply(Operation::Channel { conn: conn.into(), ch: 1, method: Method::ChannelOpen });
        }
        self.apply(Operation::Channel { conn: conn.into(), ch: 1, method })
    }

    pub fn queue(&mut self, name: &str, arguments: Value) {
        let declare = QueueDeclare {
            queue: name.into(),
            durable: true,
            arguments: table(arguments),
            ..Default::default()
        };
        assert_eq!(self.send("admin", Method::QueueDeclare(declare)), ["admin queue.declare-ok"]);
    }

    pub fn bind(&mut self, exchange: &str, queue: &str, key: &str) {
        let bind = Bind {
            source: exchange.into(),
            destination: queue.into(),
            routing_key: key.into(),
            ..Default::default()
        };
        assert_eq!(self.send("admin", Method::QueueBind(bind)), ["admin queue.bind-ok"]);
    }

    pub fn policy(&mut self, name: &str, pattern: &str, priority: i64, definition: Value) {
        let (name, pattern, definition) = (name.into(), pattern.into(), table(definition));
        self.apply(Operation::PolicySet { name, pattern, apply_to: "all".into(), priority, definition });
    }

    /// A persistent message to `q`.
    pub fn publish(&mut self) -> Vec<String> {
        self.publish_to("", "q", json!({"delivery_mode": 2}))
    }

    pub fn publish_to(&mut self, exchange: &str, key: &str, properties: Value) -> Vec<String> {
        self.published += 1;
        let message = Rc::new(Message {
            exchange: exchange.into(),
            routing_key: key.into(),
            properties: serde_json::from_value(properties).unwrap(),
            body: format!("m{}", self.published).into(),
            label: Label(self.published),
        });
        self.send("pub", Method::BasicPublish { message, mandatory: false })
    }

    /// Gives the deliveries that follow.
    pub fn consume(&mut self, conn: &str, prefetch_count: u16) -> Vec<String> {
        self.send(conn, Method::BasicQos { prefetch_count, global_qos: false });
        let consume = Consume { queue: "q".into(), consumer_tag: conn.into(), ..Default::default() };
        self.send(conn, Method::BasicConsume(consume)).split_off(1)
    }

    pub fn ack(&mut self, conn: &str, delivery_tag: u64) -> Vec<String> {
        self.send(conn, Method::BasicAck { delivery_tag, multiple: false })
    }

    pub fn reject(&mut self, conn: &str, delivery_tag: u64, requeue: bool) -> Vec<String> {
        self.send(conn, Method::BasicReject { delivery_tag, requeue })
    }

    pub fn store(&mut self, queue: &str) -> Vec<String> {
        self.apply(Operation::Store { queue: queue.into() })
    }

    pub fn ready(&self, queue: &str) -> Vec<String> {
        self.broker
            .query_ready(queue, usize::MAX)
            .iter()
            .map(|queued| queued.message.body.text().into_owned())
            .collect()
    }

    /// What the last operation removed, by label.
    pub fn removals(&self) -> Vec<(u64, Removal)> {
        let removal = |event: &Event| match event {
            Event::Removed { copy, cause, .. } => Some((copy.label.0, *cause)),
            _ => None,
        };
        self.last.events.iter().filter_map(removal).collect()
    }

    /// Connections whose names are as long count as interchangeable.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.broker.query_fingerprint_with(&mut hasher, &|conn| conn.len() as u64, &|label| label.0, true);
        hasher.finish()
    }
}
