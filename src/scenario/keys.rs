//! Keys for new wires, chosen so that messages flow as soon as the wire is there.

use std::rc::Rc;

use super::edges::{Graph, reach};
use super::{Binding, NodeId, NodeKind, Publisher, Scenario, Template, first_stop};
use crate::broker::{Argument, ExchangeKind, Name, Table};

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
        self.exchange(exchange).and_then(|it| it.known_kind()).unwrap_or_default()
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

    /// A routing key and headers that the exchange routes, keeping `key` if a binding has it already.
    pub(super) fn publishing_to(&self, exchange: &Name, key: &Name) -> (Name, Table) {
        let bindings = || self.bindings.iter().filter(|binding| binding.source == *exchange);
        let kind = self.exchange_kind(exchange);
        let keeps =
            !key.is_empty() && (kind == ExchangeKind::Fanout || bindings().any(|it| it.routing_key == *key));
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
            let (key, headers) = self.publishing_to(&target.name, &publisher.routing_key);
            (publisher.exchange, publisher.routing_key) = (target.name.clone(), key);
            if !headers.is_empty() {
                Rc::make_mut(publisher.properties.headers.get_or_insert_default()).extend(headers);
            }
        }
    }
}
