//! Keys for new wires, chosen so that messages flow as soon as the wire is there.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::edges::{Graph, reach};
use super::{Binding, Exchange, NodeId, NodeKind, Publisher, Scenario, Template, first_stop};
use crate::broker::{Argument, DELAY_HEADER, ExchangeKind, Hashed, Name, Table, is_weight};

/// What a new binding to a hash exchange gets, and a new publisher to a delayed one.
const USUAL_WEIGHT: &str = "1";
const USUAL_DELAY_MS: i64 = 5000;

impl Binding {
    /// A routing key and headers that the binding matches on an exchange of the given type.
    pub fn example(&self, exchange_type: &str) -> (Name, Table) {
        let mut headers = Table::new();
        match ExchangeKind::parse(exchange_type) {
            Some(ExchangeKind::Topic) => {
                let words = self
                    .routing_key
                    .split('.')
                    .map(|word| if matches!(word, "*" | "#") { "any" } else { word });
                return (words.collect::<Vec<_>>().join(".").into(), headers);
            }
            Some(ExchangeKind::Headers) => {
                headers.clone_from(&self.arguments);
                headers.remove("x-match");
            }
            // The binding's key is a weight, and any message may take it.
            Some(ExchangeKind::ConsistentHash) => return ("hello".into(), headers),
            _ => {}
        }
        (self.routing_key.clone(), headers)
    }
}

/// One of the keys that a publisher's template gives.
pub fn first_expansion(template: &Name) -> Name {
    Template::parse(template).render(1, |_| 0)
}

impl Scenario {
    fn exchange_kind(&self, exchange: &str) -> ExchangeKind {
        self.exchange(exchange).and_then(|it| it.matches_as()).unwrap_or_default()
    }

    /// The routing key, or its template, of the nearest thing upstream that sets one.
    pub(super) fn key_reaching(&self, node: &NodeId) -> Option<Name> {
        let graph = Graph::new(self);
        let previous = graph.neighbours(|wire| Some((wire.to, wire.from)));
        let upstream = reach(&previous, &[*graph.numbers.get(node)?], &mut vec![false; previous.len()]);
        upstream[1..].iter().map(|&number| &graph.nodes[number]).find_map(
            |NodeId { kind, name }| match kind {
                NodeKind::Publisher => Some(self.publisher(name)?.routing_key.clone()),
                NodeKind::Consumer => Some(self.consumer(name)?.forward.as_ref()?.routing_key.clone()),
                NodeKind::Queue => {
                    let arguments = &self.queue(name)?.arguments;
                    Argument::DeadLetterExchange.text_in(arguments)?;
                    Argument::DeadLetterRoutingKey.text_in(arguments).cloned()
                }
                NodeKind::Exchange | NodeKind::Program => None,
            },
        )
    }

    /// A binding key that matches what is being published to the exchange.
    pub(super) fn binding_key(&self, exchange: &NodeId, destination: &Name) -> Name {
        match (self.exchange_kind(&exchange.name), self.key_reaching(exchange)) {
            (ExchangeKind::Fanout | ExchangeKind::Headers, _) => Name::default(),
            (ExchangeKind::ConsistentHash, _) => USUAL_WEIGHT.into(),
            (ExchangeKind::Topic, None) => "#".into(),
            (_, None) => destination.clone(),
            (ExchangeKind::Topic, Some(key)) => match key.split_once("{{") {
                Some((fixed, _)) => {
                    format!("{}#", &fixed[..fixed.rfind('.').map_or(0, |dot| dot + 1)]).into()
                }
                None => key,
            },
            (_, Some(key)) => first_expansion(&key),
        }
    }

    /// Refuses a key that is no weight, for a binding of a hash exchange.
    pub fn check_binding_key(&self, exchange: &str, key: &Name) -> Result<(), String> {
        if self.exchange_kind(exchange) != ExchangeKind::ConsistentHash || is_weight(key, self.rabbitmq) {
            return Ok(());
        }
        let most = self.rabbitmq.most_weight().map(|most| format!(" to {most}")).unwrap_or_default();
        Err(format!("The key of a binding to a hash exchange is its weight: a whole number from 1{most}."))
    }

    pub fn give_weight(&self, binding: &mut Binding) {
        if self.check_binding_key(&binding.source, &binding.routing_key).is_err() {
            binding.routing_key = USUAL_WEIGHT.into();
        }
    }

    /// For an exchange that may just have become a hash exchange. Bindings that then differ in nothing become one.
    pub fn give_weights(&mut self, exchange: &Name) {
        if self.exchange_kind(exchange) != ExchangeKind::ConsistentHash {
            return;
        }
        let (version, mut seen) = (self.rabbitmq, BTreeSet::new());
        self.bindings.retain_mut(|binding| {
            if binding.source == *exchange && !is_weight(&binding.routing_key, version) {
                binding.routing_key = USUAL_WEIGHT.into();
            }
            binding.source != *exchange || seen.insert(binding.clone())
        });
    }

    /// A routing key and headers that the exchange routes, keeping `key` if a binding has it already.
    pub(super) fn publishing_to(&self, exchange: &Name, key: &Name) -> (Name, Table) {
        let bindings = || self.bindings.iter().filter(|binding| binding.source == *exchange);
        let kind = self.exchange_kind(exchange);
        let keeps = !key.is_empty()
            && (matches!(kind, ExchangeKind::Fanout | ExchangeKind::ConsistentHash)
                || bindings().any(|it| it.routing_key == *key));
        match bindings().next() {
            Some(binding) if !keeps => binding.example(kind.as_str()),
            _ if key.is_empty() => ("hello".into(), Table::new()),
            _ => (key.clone(), Table::new()),
        }
    }

    /// Points a publisher at an exchange, or at a queue through the default exchange.
    pub(super) fn aim(&self, publisher: &mut Publisher, target: &NodeId) {
        if target.kind == NodeKind::Queue {
            (publisher.exchange, publisher.routing_key) = (Name::default(), target.name.clone());
        } else if first_stop(&publisher.exchange, &publisher.routing_key) != *target {
            let (mut key, mut headers) = self.publishing_to(&target.name, &publisher.routing_key);
            let exchange = self.exchange(&target.name);
            // One key would only ever reach one queue.
            if &*key == "hello" && exchange.and_then(Exchange::hashed) == Some(Hashed::RoutingKey) {
                key = "key-{{n}}".into();
            }
            let has_delay =
                publisher.properties.headers.as_ref().is_some_and(|it| it.contains_key(DELAY_HEADER));
            if exchange.is_some_and(Exchange::delays) && !has_delay {
                headers.insert(DELAY_HEADER.into(), USUAL_DELAY_MS.into());
            }
            (publisher.exchange, publisher.routing_key) = (target.name.clone(), key);
            if !headers.is_empty() {
                Rc::make_mut(publisher.properties.headers.get_or_insert_default()).extend(headers);
            }
        }
    }
}
