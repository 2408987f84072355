//! Where a message would go and why, found by the same matching that publishes use.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::route::{Origin, Routed};
use super::{Binding, Destination, Exchange};
use crate::broker::delayed::mark_as_delayed;
use crate::broker::queue::{Entry, Trail};
use crate::broker::{Broker, Hashing, Hop, Message, Name, Route, Table, Unsimulated, Via};

pub struct Explanation {
    route: Route,
    misses: bool,
}

impl Explanation {
    pub fn add(
        &mut self,
        source: &Name,
        destination: &Name,
        to_exchange: bool,
        matched: bool,
        via: impl Fn() -> Via,
    ) {
        if matched || self.misses {
            self.route.hops.push(Hop {
                source: source.clone(),
                destination: destination.clone(),
                to_exchange,
                via: via(),
                matched,
            });
        }
    }

    pub fn add_bindings(&mut self, exchange: &Exchange, matched: &[&Binding]) {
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

    pub fn add_ring(&mut self, exchange: &Exchange, message: &Message, bucket: u64) {
        let owner = exchange.ring.owner(bucket);
        self.route.hashings.extend(owner.map(|share| Hashing {
            owner: share.destination().clone(),
            exchange: exchange.declared.exchange.clone(),
            hashed: exchange.hashed.clone(),
            value: exchange.hashed.value(message),
            bucket,
            buckets: exchange.ring.buckets(),
        }));
        let matched = owner.and_then(|share| {
            let made_it = exchange.bindings.with_key(&share.binding.routing_key).iter();
            made_it.chain(exchange.bindings.iter()).find(|binding| share.is_for(binding))
        });
        self.add_bindings(exchange, matched.as_slice());
    }
}

impl Broker {
    /// Follows a message through any delay, as if no binding changed meanwhile. `misses` includes the bindings that
    /// do not match; without it the cost is that of a publish.
    pub fn query_route(&self, message: &Message, misses: bool) -> Route {
        let Some(origin) = self.exchanges.origin(&message.exchange) else { return Route::default() };
        let mut message = Rc::new(message.clone());
        let trail = Trail::of_publish(&mut message);
        let (mut entry, mut explanation) =
            (Entry::new(message, trail), Explanation { route: Route::default(), misses });
        let mut all = vec![self.route_explaining(origin, &entry, &mut explanation)];
        explanation.route.crashes = all[0].crashed;
        explanation.route.hops_at_once = explanation.route.hops.len();
        explanation.route.is_routed_at_once = !all[0].is_empty();
        for (id, delay_ms) in all[0].delays.clone() {
            explanation.route.delays.push((self.exchanges[id].declared.exchange.clone(), delay_ms));
            mark_as_delayed(&mut entry, delay_ms);
            all.push(self.route_explaining(Origin::Exchange(id), &entry, &mut explanation));
        }
        self.with_ends(explanation.route, all)
    }

    fn with_ends(&self, mut route: Route, all: Vec<Routed>) -> Route {
        let queues = BTreeSet::from_iter(all.iter().flat_map(|routed| &routed.queues));
        for queue in queues.into_iter().map(|id| &self.queues[*id]) {
            match queue.is_placeholder {
                true => route.not_simulated.push((queue.name.clone(), Unsimulated::Queue)),
                false => route.queues.push(queue.name.clone()),
            }
        }
        for routed in all {
            route.queues.extend(routed.reply_addresses);
            let exchanges = routed.placeholder_exchanges.into_iter();
            route.not_simulated.extend(exchanges.map(|name| (name, Unsimulated::Exchange)));
        }
        route
    }
}
