//! From an exchange to queues. Publishes, dead letters and explanations all come this way.

use std::rc::Rc;

use super::{Binding, Destination, Exchange, ExchangeId, Exchanges};
use crate::broker::channel::addressee;
use crate::broker::collections::Named;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::queue::{Entry, Queue, QueueId, Trail};
use crate::broker::{Broker, Hop, Message, Name, Route, Table, Unsimulated, Via};

/// Looking at this many bindings counts as one unit of effort.
const BINDINGS_PER_EFFORT: usize = 8;

/// Where routing starts.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    DefaultExchange,
    Exchange(ExchangeId),
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Routed {
    pub queues: Vec<QueueId>,
    pub reply_addresses: Vec<Name>,
    pub placeholder_exchanges: Vec<Name>,
}

impl Routed {
    pub fn len(&self) -> usize {
        self.queues.len() + self.reply_addresses.len() + self.placeholder_exchanges.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Empty vectors, kept so that routing allocates nothing.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Scratch {
    pub spare_queues: Vec<QueueId>,
    frontier: Vec<usize>,
    indices: Vec<usize>,
    /// Bindings, keys and exchanges looked at for the message in hand.
    looked_at: usize,
}

struct Explanation {
    hops: Vec<Hop>,
    misses: bool,
}

impl Exchanges {
    pub fn origin(&self, name: &str) -> Option<Origin> {
        if name.is_empty() { Some(Origin::DefaultExchange) } else { self.id(name).map(Origin::Exchange) }
    }

    pub fn is_internal(&self, origin: Origin) -> bool {
        matches!(origin, Origin::Exchange(id) if self[id].declared.internal)
    }
}

struct Router<'a> {
    exchanges: &'a Exchanges,
    queues: &'a Named<Queue>,
    scratch: &'a mut Scratch,
    explanation: Option<&'a mut Explanation>,
}

impl Router<'_> {
    fn route(mut self, origin: Origin, entry: &Entry) -> Routed {
        let (mut reply_addresses, mut placeholder_exchanges) = (Vec::new(), Vec::new());
        match origin {
            Origin::DefaultExchange => self.route_by_name(entry, &mut reply_addresses),
            Origin::Exchange(id) => self.route_by_bindings(id, entry, &mut placeholder_exchanges),
        }
        let Scratch { spare_queues, indices, .. } = self.scratch;
        indices.sort_unstable();
        indices.dedup();
        spare_queues.extend(indices.drain(..).map(QueueId::at));
        Routed { queues: std::mem::take(spare_queues), reply_addresses, placeholder_exchanges }
    }

    fn route_by_name(&mut self, entry: &Entry, reply_addresses: &mut Vec<Name>) {
        for key in entry.keys() {
            self.scratch.looked_at += 1;
            let queue = self.queues.id(key);
            let is_reply = queue.is_none() && addressee(key).is_some();
            self.scratch.indices.extend(queue.map(QueueId::index));
            if is_reply && !reply_addresses.contains(key) {
                reply_addresses.push(key.clone());
            }
            if let Some(explanation) = &mut self.explanation {
                let matched = queue.is_some() || is_reply;
                explanation.add(&Name::default(), key, false, matched, || Via::DefaultExchange);
            }
        }
    }

    fn route_by_bindings(&mut self, first: ExchangeId, entry: &Entry, placeholders: &mut Vec<Name>) {
        let (mut seen, mut to_visit) = (Vec::new(), Vec::new());
        let mut next = Some(first);
        while let Some(id) = next.take().or_else(|| to_visit.pop()) {
            let exchange = &self.exchanges[id];
            if exchange.is_placeholder {
                placeholders.push(exchange.declared.exchange.clone());
                continue;
            }
            let mut reach = |other: ExchangeId| {
                seen.resize(seen.len().max(other.index() + 1), false);
                if other != first && !std::mem::replace(&mut seen[other.index()], true) {
                    to_visit.push(other);
                }
            };
            let (mut matched, mut explained) = (0, Vec::new());
            let explaining = self.explanation.is_some();
            let Scratch { frontier, indices, .. } = self.scratch;
            let passed_over = exchange.matching(entry, frontier, &mut |binding| {
                matched += 1;
                match binding.destination {
                    Destination::Queue(queue) => indices.push(queue.index()),
                    Destination::Exchange(other) => reach(other),
                }
                if explaining {
                    explained.push(binding);
                }
            });
            self.scratch.looked_at += 1 + matched + passed_over;
            // A match counts even if it leads nowhere (`routing-4`).
            let alternate =
                exchange.alternate.as_ref().filter(|_| matched == 0).and_then(|it| it.value.as_text());
            let alternate = alternate.map(|name| (name, self.exchanges.id(name)));
            if let Some((_, Some(other))) = alternate {
                reach(other);
            }
            if let Some(explanation) = &mut self.explanation {
                explanation.add_bindings(exchange, &explained);
                if let Some((name, other)) = alternate {
                    explanation.add(&exchange.declared.exchange, name, true, other.is_some(), || {
                        Via::AlternateExchange
                    });
                }
            }
        }
    }
}

impl Explanation {
    fn add(
        &mut self,
        source: &Name,
        destination: &Name,
        to_exchange: bool,
        matched: bool,
        via: impl Fn() -> Via,
    ) {
        if matched || self.misses {
            self.hops.push(Hop {
                source: source.clone(),
                destination: destination.clone(),
                to_exchange,
                via: via(),
                matched,
            });
        }
    }

    fn add_bindings(&mut self, exchange: &Exchange, matched: &[&Binding]) {
        let address = |binding: &Binding| std::ptr::from_ref(binding).addr();
        let mut addresses: Vec<usize> = matched.iter().map(|binding| address(binding)).collect();
        addresses.sort_unstable();
        addresses.dedup();
        let mut listed = vec![false; addresses.len()];
        let shown: Vec<&Binding> =
            if self.misses { exchange.bindings.iter().collect() } else { matched.to_vec() };
        for binding in shown {
            let found = addresses.binary_search(&address(binding));
            if found.is_ok_and(|at| std::mem::replace(&mut listed[at], true)) {
                continue;
            }
            let to_exchange = matches!(binding.destination, Destination::Exchange(_));
            self.add(
                &exchange.declared.exchange,
                &binding.destination_name,
                to_exchange,
                found.is_ok(),
                || Via::Binding {
                    routing_key: binding.routing_key.clone(),
                    arguments: Table::clone(&binding.arguments),
                },
            );
        }
    }
}

impl Broker {
    pub(in crate::broker) fn route(&mut self, origin: Origin, entry: &Entry) -> Routed {
        let scratch = &mut self.context.scratch;
        let router = Router { exchanges: &self.exchanges, queues: &self.queues, scratch, explanation: None };
        let routed = router.route(origin, entry);
        self.context.effort +=
            (std::mem::take(&mut self.context.scratch.looked_at) / BINDINGS_PER_EFFORT) as u64;
        routed
    }

    /// Explains routing by the same matching that publishes use. `misses` includes the bindings that do
    /// not match; without it the cost is that of a publish.
    pub fn query_route(&self, message: &Message, misses: bool) -> Route {
        let Some(origin) = self.exchanges.origin(&message.exchange) else { return Route::default() };
        let mut message = Rc::new(message.clone());
        let trail = Trail::of_publish(&mut message);
        let mut explanation = Explanation { hops: Vec::new(), misses };
        let router = Router {
            exchanges: &self.exchanges,
            queues: &self.queues,
            scratch: &mut Scratch::default(),
            explanation: Some(&mut explanation),
        };
        let routed = router.route(origin, &Entry::new(message, trail));
        let mut route = Route { hops: explanation.hops, ..Route::default() };
        for queue in routed.queues.iter().map(|id| &self.queues[*id]) {
            match queue.is_placeholder {
                true => route.not_simulated.push((queue.name.clone(), Unsimulated::Queue)),
                false => route.queues.push(queue.name.clone()),
            }
        }
        route.queues.extend(routed.reply_addresses);
        route
            .not_simulated
            .extend(routed.placeholder_exchanges.into_iter().map(|it| (it, Unsimulated::Exchange)));
        route
    }
}
