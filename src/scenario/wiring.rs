//! Making, changing and removing wires. A refusal is a sentence for the person who tried.

use super::NodeKind::{Consumer, Exchange, Program, Publisher, Queue};
use super::{Binding, DestinationType, Edge, EdgeKind, Forward, NodeId, RetryRoute, Scenario};
use crate::broker::Argument::{
    AlternateExchange, DeadLetterExchange, DeadLetterRoutingKey, DeadLetterStrategy,
};
use crate::broker::{Argument, FieldValue, Name, Table};

impl Scenario {
    /// Wires two cards together in the way that AMQP allows. A refusal changes nothing.
    pub fn connect(&mut self, from: &NodeId, to: &NodeId) -> Result<(), String> {
        if let Some(gone) = [from, to].into_iter().find(|node| !self.contains(node)) {
            return Err(format!("There is no {gone}."));
        }
        if let Some(reason) = self.impossible(from, to) {
            return Err(reason.into());
        }
        let joined =
            |from: &NodeId, to: &NodeId| self.routes().iter().any(|it| it.from == *from && it.to == *to);
        let again = joined(from, to) || (from.kind == Consumer && to.kind == Queue && joined(to, from));
        let hashes =
            from.kind == Exchange && self.exchange(&from.name).is_some_and(|it| it.hashed().is_some());
        let is_bound = |it: &Binding| it.ends() == [from.clone(), to.clone()];
        if hashes && self.bindings.iter().any(is_bound) {
            return Err(format!(
                "The {to} is already bound, and a hash exchange ignores a second binding. Raise its weight instead."
            ));
        }
        if again && from.kind != Exchange {
            return Err(format!("The {from} and the {to} are already connected."));
        }
        match (from.kind, to.kind) {
            (Publisher, _) => self.publish_to(&from.name, to),
            (Exchange, _) => self.bind(from, to),
            (Queue, Consumer) => self.subscribe(&to.name, &from.name),
            (Queue, Publisher) => self.set_reply_to(&to.name, Some(from.name.clone())),
            (Queue, _) => self.dead_letter_to(from, to),
            // A wire drawn backwards from an idle consumer is meant as a subscription.
            (Consumer, Queue) if self.consumer(&from.name).is_some_and(|it| it.queues.is_empty()) => {
                self.subscribe(&from.name, &to.name);
            }
            (Consumer, _) => self.forward_to(&from.name, to),
            (Program, _) => unreachable!("it is refused as impossible"),
        }
        Ok(())
    }

    fn impossible(&self, from: &NodeId, to: &NodeId) -> Option<&'static str> {
        let internal = to.kind == Exchange && self.exchange(&to.name).is_some_and(|it| it.internal);
        Some(match (from.kind, to.kind) {
            _ if from == to => "A card cannot be connected to itself. Choose another card.",
            (Program, _) | (_, Program) => {
                "A program's own code decides what it connects to. Run it to see its wires."
            }
            (Publisher, Consumer) => {
                "A publisher cannot send straight to a consumer: messages wait in a queue. Put a queue between them."
            }
            (Exchange, Consumer) => {
                "A consumer cannot read from an exchange, which stores nothing. Put a queue between them."
            }
            (Consumer, Consumer) => "Consumers cannot talk to each other directly. Put a queue between them.",
            (Queue, Publisher) if self.server_named(&from.name).is_some() => return None,
            (_, Publisher) => {
                "A publisher only sends, so nothing can be connected into it. Start the wire at the publisher."
            }
            (Queue, Queue | Exchange) if self.is_stream(&from.name) => {
                "A stream has no dead letters, so only a consumer can take messages from it."
            }
            (Publisher | Consumer, Exchange) if internal => {
                "That exchange is internal: it takes messages only from other exchanges, not from clients."
            }
            _ => return None,
        })
    }

    fn publish_to(&mut self, name: &str, target: &NodeId) {
        if let Some(index) = self.publishers.iter().position(|it| *it.name == *name) {
            let mut publisher = self.publishers[index].clone();
            self.aim(&mut publisher, target);
            self.publishers[index] = publisher;
        }
    }

    fn set_reply_to(&mut self, publisher: &str, queue: Option<Name>) {
        if let Some(publisher) = self.publisher_mut(publisher) {
            publisher.properties.reply_to = queue;
        }
    }

    /// A second binding between the same two cards gets a key of its own, to be edited.
    fn bind(&mut self, source: &NodeId, destination: &NodeId) {
        let key = self.binding_key(source, &destination.name);
        let mut binding = Binding {
            source: source.name.clone(),
            destination: destination.name.clone(),
            destination_type: if destination.kind == Queue {
                DestinationType::Queue
            } else {
                DestinationType::Exchange
            },
            routing_key: key,
            arguments: Table::new(),
        };
        let mut number = 1;
        while self.bindings.contains(&binding) {
            number += 1;
            binding.routing_key = format!("key-{number}").into();
        }
        self.bindings.push(binding);
    }

    fn subscribe(&mut self, consumer: &str, queue: &Name) {
        let is_first_stream =
            self.is_stream(queue) && self.consumer(consumer).is_some_and(|it| !self.reads_a_stream(it));
        if let Some(consumer) = self.consumer_mut(consumer) {
            consumer.queues.push(queue.clone());
            if is_first_stream {
                consumer.suit_to_streams();
            }
        }
    }

    fn dead_letter_to(&mut self, queue: &NodeId, target: &NodeId) {
        let (exchange, key) = if target.kind == Queue {
            (Name::default(), Some(target.name.clone()))
        } else {
            let own = self.key_reaching(queue).unwrap_or_default();
            let bound = self.bindings.iter().any(|binding| binding.source == target.name);
            let key = self.publishing_to(&target.name, &own).0;
            (target.name.clone(), (bound && key != own && !key.is_empty()).then_some(key))
        };
        if let Some(queue) = self.queue_mut(&queue.name) {
            set_text(&mut queue.arguments, DeadLetterExchange, Some(exchange));
            set_text(&mut queue.arguments, DeadLetterRoutingKey, key);
        }
    }

    fn forward_to(&mut self, consumer: &str, target: &NodeId) {
        let (exchange, routing_key) = match target.kind {
            Queue => (Name::default(), target.name.clone()),
            _ => (target.name.clone(), self.publishing_to(&target.name, &Name::default()).0),
        };
        if let Some(consumer) = self.consumer_mut(consumer) {
            let earlier = consumer.forward.take().unwrap_or_default();
            consumer.forward = Some(Forward { exchange, routing_key, ..earlier });
        }
    }

    /// Removes a wire that [`Scenario::edges`] gave for this scenario.
    pub fn disconnect(&mut self, edge: &Edge) -> Result<(), String> {
        let name = &edge.from.name;
        match &edge.kind {
            EdgeKind::DeadLetter { policy: Some(policy), .. }
            | EdgeKind::Alternate { policy: Some(policy) } => {
                return Err(format!("The policy {policy} sets this route. Change the policy to remove it."));
            }
            EdgeKind::Publish | EdgeKind::DefaultPublish => {
                // It is left on the default exchange, where a key that names a queue would be a wire again.
                let names_queue =
                    self.publisher(name).is_some_and(|it| self.queue(&it.routing_key).is_some());
                if let Some(publisher) = self.publisher_mut(name) {
                    publisher.exchange = Name::default();
                    if names_queue {
                        publisher.routing_key = Name::default();
                    }
                }
            }
            &EdgeKind::Binding(index) => {
                if self.binding_of(edge, index).is_some() {
                    self.bindings.remove(index);
                }
            }
            EdgeKind::Consume => {
                if let Some(consumer) = self.consumer_mut(&edge.to.name) {
                    consumer.queues.retain(|queue| queue != name);
                }
            }
            EdgeKind::DeadLetter { .. } => {
                if let Some(queue) = self.queue_mut(name) {
                    for argument in [DeadLetterExchange, DeadLetterRoutingKey, DeadLetterStrategy] {
                        queue.arguments.remove(argument.name());
                    }
                }
            }
            EdgeKind::Alternate { .. } => {
                if let Some(exchange) = self.exchange_mut(name) {
                    exchange.arguments.remove(AlternateExchange.name());
                }
            }
            &EdgeKind::Retry(index) => {
                let leads_there = |it: &RetryRoute| it.first_stop() == edge.to;
                if let Some(consumer) = self.consumer_mut(name)
                    && consumer.retry_routes.get(index).is_some_and(leads_there)
                {
                    consumer.retry_routes.remove(index);
                }
            }
            EdgeKind::Reply if edge.from.kind == Queue => self.set_reply_to(&edge.to.name, None),
            EdgeKind::Forward | EdgeKind::Reply => match self.consumer_mut(name) {
                Some(consumer) if edge.kind == EdgeKind::Forward => consumer.forward = None,
                Some(consumer) => consumer.reply = None,
                None => {}
            },
        }
        Ok(())
    }

    /// Changes the key of a wire for which [`Edge::has_editable_key`] holds.
    pub fn set_edge_key(&mut self, edge: &Edge, key: &str) {
        let (name, key) = (&edge.from.name, Name::from(key));
        let slot = match edge.kind {
            _ if !edge.has_editable_key() => None,
            EdgeKind::Binding(index) => self.binding_of(edge, index).map(|it| &mut it.routing_key),
            EdgeKind::Publish => self.publisher_mut(name).map(|it| &mut it.routing_key),
            EdgeKind::Retry(index) => {
                self.consumer_mut(name).and_then(|it| Some(&mut it.retry_routes.get_mut(index)?.routing_key))
            }
            EdgeKind::Forward => {
                self.consumer_mut(name).and_then(|it| Some(&mut it.forward.as_mut()?.routing_key))
            }
            _ => {
                if let Some(queue) = self.queue_mut(name) {
                    set_text(&mut queue.arguments, DeadLetterRoutingKey, (!key.is_empty()).then_some(key));
                }
                return;
            }
        };
        if let Some(slot) = slot {
            *slot = key;
        }
    }

    fn binding_of(&mut self, edge: &Edge, index: usize) -> Option<&mut Binding> {
        self.bindings.get_mut(index).filter(|binding| binding.ends() == [edge.from.clone(), edge.to.clone()])
    }
}

impl Edge {
    /// Through the default exchange the key is the queue's name, so it cannot be chosen.
    pub fn has_editable_key(&self) -> bool {
        match self.kind {
            EdgeKind::Binding(_) | EdgeKind::Publish => true,
            EdgeKind::Forward | EdgeKind::Retry(_) | EdgeKind::DeadLetter { policy: None, .. } => {
                self.to.kind == Exchange
            }
            _ => false,
        }
    }
}

fn set_text(table: &mut Table, argument: Argument, text: Option<Name>) {
    match text {
        Some(text) => table.insert(argument.name().into(), FieldValue::Text(text)),
        None => table.remove(argument.name()),
    };
}
