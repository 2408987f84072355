//! Exchanges, the bindings between them, and the way a message takes through them.

mod bindings;
mod exchange;
mod explanation;
mod hashing;
mod ring;
mod route;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use bindings::{Binding, Destination};
pub use exchange::{Exchange, Terms};
pub use hashing::{HASH_HEADER, HASH_PROPERTY, HashKey, Hashed};
pub(super) use ring::whole_number;
pub use ring::{Ring, Share, is_weight};
pub use route::{Routed, Scratch};

use super::collections::{Id, Named};
use super::fingerprint::digest;
use super::policy::{InForce, Policies, Subject};
use super::{ExchangeDeclare, ExchangeKind};
use crate::broker::pack::{Pack, Unpack};

/// The exchanges that every virtual host has besides the default one.
pub const BUILT_IN_EXCHANGES: [(&str, ExchangeKind); 6] = [
    ("amq.direct", ExchangeKind::Direct),
    ("amq.fanout", ExchangeKind::Fanout),
    ("amq.headers", ExchangeKind::Headers),
    ("amq.match", ExchangeKind::Headers),
    ("amq.rabbitmq.trace", ExchangeKind::Topic),
    ("amq.topic", ExchangeKind::Topic),
];

pub type ExchangeId = Id<Exchange>;

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Exchanges {
    exchanges: Named<Exchange>,
    /// For each destination, its bindings with their sources. Those of a deleted source linger harmlessly.
    inbound: Vec<BTreeSet<(ExchangeId, Binding)>>,
    /// The sum of the digests of every exchange, binding and ring.
    pub digest: u64,
    /// Whether hash and delayed exchanges can be declared.
    pub has_plugins: bool,
}

impl Default for Exchanges {
    fn default() -> Self {
        let mut exchanges =
            Self { exchanges: Named::default(), inbound: Vec::new(), digest: 0, has_plugins: true };
        // Publishes to the default exchange go by queue name. As an alternate exchange it has no bindings.
        for (name, kind) in [("", ExchangeKind::Direct)].into_iter().chain(BUILT_IN_EXCHANGES) {
            let declare = ExchangeDeclare {
                exchange: name.into(),
                kind: kind.as_str().into(),
                durable: true,
                internal: name == "amq.rabbitmq.trace",
                ..ExchangeDeclare::default()
            };
            exchanges.create(Exchange::new(kind, declare, InForce::default()));
        }
        exchanges
    }
}

impl super::Broker {
    /// As RabbitMQ is installed, refusing the hash and the delayed exchange.
    pub fn without_plugins(mut self) -> Self {
        Rc::make_mut(&mut self.exchanges).has_plugins = false;
        self
    }
}

impl std::ops::Deref for Exchanges {
    type Target = Named<Exchange>;

    fn deref(&self) -> &Named<Exchange> {
        &self.exchanges
    }
}

fn binding_digest(source: &Exchange, binding: &Binding) -> u64 {
    let to_queue = matches!(binding.destination, Destination::Queue(_));
    let ends = (&source.declared.exchange, &binding.destination_name, to_queue);
    digest(&(ends, &binding.routing_key, &binding.arguments))
}

/// 0 for an empty ring.
fn ring_digest(exchange: &Exchange) -> u64 {
    exchange.ring.digest.wrapping_mul(digest(&exchange.declared.exchange) | 1)
}

impl Exchanges {
    pub fn create(&mut self, exchange: Exchange) {
        self.digest = self.digest.wrapping_add(digest(&exchange.declared));
        self.exchanges.add(exchange.declared.exchange.clone(), exchange);
    }

    pub fn delete(&mut self, id: ExchangeId) {
        self.remove(id);
        self.unbind_all(Destination::Exchange(id), true);
    }

    pub fn bind(&mut self, source: ExchangeId, binding: Binding) {
        self.digest = self.digest.wrapping_add(binding_digest(&self.exchanges[source], &binding));
        self.inbound(binding.destination).insert((source, binding.clone()));
        self.change_ring(source, |ring| ring.add(&binding));
        self.exchanges[source].bindings.insert(binding);
    }

    /// As the broker starts, a destination that has a binding but lost its buckets gets them back
    /// (`restart-mends-the-ring-x-consistent-hash-true`).
    pub fn recover_rings(self: &mut Rc<Self>) {
        for id in self.ids() {
            let exchange = &self[id];
            if exchange.kind == ExchangeKind::ConsistentHash && exchange.declared.durable {
                let mut bindings: Vec<_> = exchange.bindings.iter().cloned().collect();
                bindings.sort_by_key(|it| {
                    let to_queue = matches!(it.destination, Destination::Queue(_));
                    (it.routing_key.clone(), to_queue, it.destination_name.clone())
                });
                Rc::make_mut(self).change_ring(id, |ring| bindings.iter().for_each(|it| ring.add(it)));
            }
        }
    }

    fn change_ring(&mut self, id: ExchangeId, change: impl FnOnce(&mut Ring)) {
        let exchange = &mut self.exchanges[id];
        if exchange.kind == ExchangeKind::ConsistentHash {
            self.digest = self.digest.wrapping_sub(ring_digest(exchange));
            change(&mut exchange.ring);
            self.digest = self.digest.wrapping_add(ring_digest(exchange));
        }
    }

    pub fn unbind(&mut self, source: ExchangeId, binding: &Binding) {
        self.inbound(binding.destination).remove(&(source, binding.clone()));
        if self.remove_binding(source, binding, true) {
            self.unbind_all(Destination::Exchange(source), true);
        }
    }

    /// For a destination that is gone. An auto-delete exchange goes with its last binding, and so on upstream.
    pub fn unbind_all(&mut self, destination: Destination, frees_buckets: bool) {
        let mut gone = vec![destination];
        while let Some(destination) = gone.pop() {
            for (source, binding) in std::mem::take(self.inbound(destination)) {
                if self.remove_binding(source, &binding, frees_buckets) {
                    gone.push(Destination::Exchange(source));
                }
            }
        }
    }

    pub fn apply_policies(self: &mut Rc<Self>, policies: &Policies, changed: &str) {
        for id in self.ids() {
            let (name, current) = (&self[id].declared.exchange, &self[id].policy);
            if let Some(policy) = policies.successor(name, Subject::Exchange, current, changed) {
                Rc::make_mut(self).exchanges[id].set_policy(policy);
            }
        }
    }

    /// Says whether the source was deleted with it.
    fn remove_binding(&mut self, source: ExchangeId, binding: &Binding, frees_buckets: bool) -> bool {
        let Some(exchange) = self.exchanges.get_mut(source) else { return false };
        if !exchange.bindings.remove(binding) {
            return false;
        }
        self.digest = self.digest.wrapping_sub(binding_digest(exchange, binding));
        let unused = exchange.declared.auto_delete && exchange.bindings.is_empty();
        if frees_buckets {
            self.change_ring(source, |ring| ring.remove(binding));
        }
        if unused {
            self.remove(source);
        }
        unused
    }

    fn remove(&mut self, id: ExchangeId) {
        self.change_ring(id, |ring| *ring = Ring::default());
        let exchange = &self.exchanges[id];
        let bindings = exchange.bindings.iter().map(|binding| binding_digest(exchange, binding));
        self.digest = self.digest.wrapping_sub(bindings.fold(digest(&exchange.declared), u64::wrapping_add));
        self.exchanges.take(&exchange.declared.exchange.clone());
    }

    fn inbound(&mut self, destination: Destination) -> &mut BTreeSet<(ExchangeId, Binding)> {
        if self.inbound.len() <= destination.index() {
            self.inbound.resize(destination.index() + 1, BTreeSet::new());
        }
        &mut self.inbound[destination.index()]
    }
}
