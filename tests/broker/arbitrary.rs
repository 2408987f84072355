//! Seeded operations of every kind on a few names, so that features meet.

use std::rc::Rc;

use rand_core::RngCore;
use rand_pcg::Pcg32;
use serde_json::{Value, json};
use warren::broker::*;

use crate::lab::table;

pub const QUEUES: [&str; 3] = ["a", "b", "c"];
const EXCHANGES: [&str; 3] = ["x", "y", "amq.fanout"];

pub struct Arbitrary {
    random: Pcg32,
    serial: u64,
    /// The version that it starts on, and whether it ever changes to the other.
    pub version: Version,
    pub changes_version: bool,
}

impl Arbitrary {
    pub fn new(seed: u64) -> Self {
        let (version, changes_version) = (Version::ALL[seed as usize % 2], seed % 8 > 5);
        Self { random: Pcg32::new(seed, 7), serial: 0, version, changes_version }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn percent(&mut self, share: usize) -> bool {
        self.below(100) < share
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn name(&mut self, options: &[&str]) -> Name {
        self.pick(options).into()
    }

    /// Some of an object's keys, each with one of its listed values.
    fn some(&mut self, share: usize, options: Value) -> Value {
        let mut chosen = json!({});
        for (key, values) in options.as_object().unwrap() {
            if self.percent(share) {
                chosen[key] = self.pick(values.as_array().unwrap());
            }
        }
        chosen
    }

    fn settings(&mut self, quorum: bool) -> Table {
        let mut settings = table(self.some(
            25,
            json!({"max-length": [0, 1, 3], "max-length-bytes": [4], "message-ttl": [0, 50], "consumer-timeout": [10],
                "overflow": ["drop-head", "reject-publish", "reject-publish-dlx"], "expires": [3000, 900000]}),
        ));
        if self.percent(70) {
            settings.insert("dead-letter-exchange".into(), self.pick(&["", "x", "amq.fanout"]).into());
            settings.extend(table(self.some(70, json!({"dead-letter-routing-key": QUEUES}))));
        }
        if quorum && self.percent(40) {
            settings.extend(table(
                json!({"dead-letter-strategy": "at-least-once", "overflow": "reject-publish"}),
            ));
        }
        settings.extend(table(self.some(if quorum { 50 } else { 0 }, json!({"delivery-limit": [-1, 0, 2]}))));
        if quorum && self.version.has_delayed_retry() && self.percent(50) {
            let kind = self.pick(&["all", "failed", "returned"]);
            settings.extend(table(
                json!({"delayed-retry-type": kind, "delayed-retry-min": 20, "delayed-retry-max": 50}),
            ));
        }
        settings
    }

    /// `tags` gives the delivery tags that a channel holds.
    pub fn operation(&mut self, broker: &Broker, tags: &dyn Fn(&Name, u16) -> Vec<u64>) -> Operation {
        let (conn, ch, queue) = (self.name(&["p", "q", "r"]), self.pick(&[1, 1, 2]), self.name(&QUEUES));
        if self.changes_version && self.percent(2) {
            self.version = self.pick(&Version::ALL);
        }
        if broker.query_version() != self.version {
            return Operation::VersionSet(self.version);
        }
        if !broker.query_has_connection(&conn) {
            return Operation::ConnectionOpen { conn };
        }
        match self.below(400) {
            0 => Operation::Restart,
            1 => Operation::Crash,
            2..4 => Operation::ConnectionClose { conn },
            4..7 => Operation::ConnectionDrop { conn },
            7..17 => Operation::ClockAdvance { ms: self.pick(&[1, 30, 30, 2000, 200_000]) },
            17..45 => Operation::Store { queue },
            45..49 => Operation::ReplicaDown { queue },
            49..53 => Operation::ReplicaUp { queue },
            53..55 => Operation::PolicyClear { name: queue },
            55..59 => {
                let quorum = self.percent(40);
                let mut definition = self.settings(quorum);
                definition.insert("federation-upstream".into(), "elsewhere".into());
                Operation::PolicySet {
                    name: queue.clone(),
                    pattern: queue,
                    apply_to: "all".into(),
                    priority: 0,
                    definition,
                }
            }
            59..63 if !broker.query_timers().is_empty() => {
                Operation::Fire(self.pick(&broker.query_timers()).0)
            }
            _ if !broker.query_has_channel(&conn, ch) => {
                Operation::Channel { conn, ch, method: Method::ChannelOpen }
            }
            _ if broker.query_queue(&queue).is_none() => {
                Operation::Channel { conn, ch, method: self.declare(queue) }
            }
            _ => Operation::Channel { method: self.method(broker, queue, &tags(&conn, ch)), conn, ch },
        }
    }

    fn declare(&mut self, queue: Name) -> Method {
        if self.percent(20) {
            let retention = json!({"x-max-length-bytes": [0, 200], "x-max-age": ["1s"], "x-stream-max-segment-size-bytes": [1, 150]});
            let mut arguments = table(self.some(70, retention));
            arguments.insert("x-queue-type".into(), "stream".into());
            return Method::QueueDeclare(QueueDeclare {
                queue,
                durable: true,
                arguments,
                ..Default::default()
            });
        }
        let quorum = self.percent(50);
        let mut arguments: Table = self
            .settings(quorum)
            .into_iter()
            .map(|(key, value)| (format!("x-{key}").into(), value))
            .collect();
        let mut own = self.some(25, json!({"x-single-active-consumer": [true], "x-max-priority": [5]}));
        if quorum {
            own.as_object_mut().unwrap().remove("x-max-priority");
            own["x-queue-type"] = "quorum".into();
        }
        arguments.extend(table(own));
        if !quorum && self.version.times_out_by_cancel() {
            arguments.remove("x-consumer-timeout");
        }
        let (exclusive, auto_delete) = (!quorum && self.percent(8), !quorum && self.percent(20));
        let durable = quorum || self.percent(80);
        Method::QueueDeclare(QueueDeclare {
            queue,
            passive: false,
            durable,
            exclusive,
            auto_delete,
            arguments,
        })
    }

    fn method(&mut self, broker: &Broker, queue: Name, tags: &[u64]) -> Method {
        self.serial += 1;
        let (yes, multiple) = (self.percent(50), self.percent(25));
        let delivery_tag = if tags.is_empty() || self.percent(2) { 0 } else { self.pick(tags) };
        let (exchange, routing_key) = (self.name(&EXCHANGES), self.name(&["a", "b", "#"]));
        let bind =
            Bind { source: exchange.clone(), destination: queue.clone(), routing_key, ..Default::default() };
        match self.below(200) {
            0..20 if !tags.is_empty() => Method::BasicAck { delivery_tag, multiple },
            20..60 if !tags.is_empty() => Method::BasicNack { delivery_tag, multiple, requeue: yes },
            60..75 if broker.query_stream(&queue, 0).is_some() => Method::BasicConsume(Consume {
                queue,
                consumer_tag: format!("c{}", self.serial).into(),
                arguments: table(
                    self.some(80, json!({"x-stream-offset": ["first", "first", "last", 2, "1s"]})),
                ),
                ..Default::default()
            }),
            60..75 => Method::BasicConsume(Consume {
                queue,
                // A reused tag gains its predecessor's credit, in RabbitMQ too.
                consumer_tag: format!("c{}", self.serial).into(),
                no_ack: self.percent(15),
                exclusive: self.percent(5),
                arguments: table(self.some(30, json!({"x-priority": [-1, 3]}))),
            }),
            75..83 => Method::BasicCancel {
                consumer_tag: format!("c{}", self.serial.saturating_sub(self.below(15) as u64)).into(),
            },
            83..103 => {
                Method::BasicQos { prefetch_count: self.pick(&[0, 1, 1, 2]), global_qos: self.percent(15) }
            }
            103..112 => Method::BasicGet { queue, no_ack: multiple },
            112..120 => Method::QueueBind(bind),
            120 => Method::QueueUnbind(bind),
            121..124 => Method::ExchangeBind(Bind { destination: self.name(&EXCHANGES), ..bind }),
            124..132 => Method::ExchangeDeclare(ExchangeDeclare {
                auto_delete: &*exchange == "y",
                exchange: self.name(&EXCHANGES[..2]),
                kind: "topic".into(),
                arguments: table(json!({"alternate-exchange": "y"})),
                ..Default::default()
            }),
            132 => Method::ExchangeDelete { exchange, if_unused: yes },
            133 => Method::QueueDelete { queue, if_unused: false, if_empty: multiple },
            134 => Method::QueuePurge { queue },
            135 => Method::BasicRecover { requeue: true },
            136 => Method::ChannelClose,
            137..149 => Method::ConfirmSelect,
            149..151 => Method::TxSelect,
            151..154 => self.pick(&[Method::TxCommit, Method::TxCommit, Method::TxRollback]),
            _ => self.publish(queue, yes),
        }
    }

    fn publish(&mut self, routing_key: Name, mandatory: bool) -> Method {
        let properties = json!({"delivery_mode": [2], "priority": [1, 9], "expiration": ["0", "40", "9000"],
            "headers": [{"CC": ["b"]}, {"BCC": ["c"]}, {}]});
        let message = Message {
            exchange: self.name(&["", "", "", "", "", "x", "amq.fanout"]),
            routing_key,
            properties: serde_json::from_value(self.some(35, properties)).unwrap(),
            body: "m".repeat(self.below(4)).into(),
            label: Label(self.serial),
        };
        Method::BasicPublish { message: Rc::new(message), mandatory }
    }
}
