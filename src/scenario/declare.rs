//! A scenario's topology, declared on a broker of its own.

use std::collections::BTreeSet;

use super::{NodeKind, Policy, Problem, Scenario, transient_shared_refusal};
use crate::broker::{BUILT_IN_EXCHANGES, Broker, Method, Name, Operation, Outbox, Reply, Storage, Version};

/// The type of a built-in exchange.
pub fn built_in_type(exchange: &str) -> Option<&'static str> {
    BUILT_IN_EXCHANGES.iter().find(|(name, _)| *name == exchange).map(|(_, kind)| kind.as_str())
}

/// Tries declarations, to hear what RabbitMQ would say to each.
#[derive(Debug)]
pub struct BareBroker {
    pub broker: Broker,
    conn: Name,
    outbox: Outbox,
}

impl Default for BareBroker {
    fn default() -> Self {
        Self::new(Version::default())
    }
}

impl BareBroker {
    pub fn new(version: Version) -> Self {
        let broker = Broker::new(Storage::Immediate).running(version);
        let mut rehearsal = Self { broker, conn: "".into(), outbox: Outbox::default() };
        rehearsal.reconnect();
        rehearsal
    }

    /// `Err` holds the broker's refusal. Later declarations may still be tried.
    pub fn declare(&mut self, method: Method) -> Result<(), String> {
        let answer = self.apply(Operation::Channel { conn: self.conn.clone(), ch: 1, method });
        if answer.is_err() {
            self.reconnect();
        }
        answer
    }

    pub fn apply(&mut self, operation: Operation) -> Result<(), String> {
        self.broker.apply(operation, &mut self.outbox).map_err(|malformed| malformed.cause)?;
        self.outbox.events.clear();
        for frame in self.outbox.frames.drain(..) {
            if let Reply::ChannelClose(close) | Reply::ConnectionClose(close) = frame.reply {
                return Err(close.reply_text.to_string());
            }
        }
        Ok(())
    }

    /// Whichever of the channel and the connection a refusal closed, opening the other again is harmless.
    fn reconnect(&mut self) {
        let conn = self.conn.clone();
        let _ = self.apply(Operation::ConnectionOpen { conn: conn.clone() });
        let _ = self.apply(Operation::Channel { conn, ch: 1, method: Method::ChannelOpen });
    }
}

impl Scenario {
    /// A broker that holds the topology, with placeholders for what is not simulated, or the first thing RabbitMQ would refuse.
    pub fn declared(&self) -> Result<Broker, Problem> {
        self.declare_under(&self.policies)
    }

    /// Gives a broker a placeholder for each exchange and queue that exists but is not simulated.
    pub fn placeholders(&self) -> Operation {
        let exchanges = self.exchanges.iter().filter(|it| !it.missing && !it.is_simulated());
        let queues = self.queues.iter().filter(|it| !it.missing && !it.is_simulated());
        Operation::PlaceholdersSet {
            exchanges: exchanges.map(|it| it.name.clone()).collect(),
            queues: queues.map(|it| it.name.clone()).collect(),
        }
    }

    pub(super) fn declare_under(&self, policies: &[Policy]) -> Result<Broker, Problem> {
        let mut rehearsal = BareBroker::new(self.rabbitmq);
        let (mut absent, mut lenient) = (BTreeSet::new(), BTreeSet::new());
        let refused = |list: &str, index: usize, text: String| {
            Problem::new(format!("{list}[{index}]"), format!("RabbitMQ refuses this: {text}"))
        };
        for (index, policy) in policies.iter().enumerate() {
            rehearsal.apply(policy.operation()).map_err(|text| refused("policies", index, text))?;
        }
        for (index, exchange) in self.exchanges.iter().enumerate() {
            if exchange.is_simulated() {
                rehearsal
                    .declare(exchange.declaration())
                    .map_err(|text| refused("exchanges", index, text))?;
            }
            // Documents were once free to give a plugin's exchange any binding. The broker leaves out a wrong one.
            if exchange.kind.starts_with("x-") {
                lenient.insert(&exchange.name);
            }
            if !exchange.is_simulated() {
                absent.insert(NodeKind::Exchange.named(&exchange.name));
            }
        }
        for (index, queue) in self.queues.iter().enumerate() {
            if queue.is_simulated() {
                if queue.is_transient_shared() && !self.rabbitmq.permits_transient_shared_queues() {
                    return Err(Problem::new(
                        format!("queues[{index}]"),
                        transient_shared_refusal(&queue.name),
                    ));
                }
                rehearsal.declare(queue.declaration()).map_err(|text| refused("queues", index, text))?;
            } else {
                absent.insert(NodeKind::Queue.named(&queue.name));
            }
        }
        rehearsal.apply(self.placeholders()).map_err(|text| Problem::new("", text))?;
        for (index, binding) in self.bindings.iter().enumerate() {
            let answer = rehearsal.declare(binding.declaration());
            if !lenient.contains(&binding.source) && !binding.ends().iter().any(|end| absent.contains(end)) {
                answer.map_err(|text| refused("bindings", index, text))?;
            }
        }
        Ok(rehearsal.broker)
    }
}
