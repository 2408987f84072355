//! From an exchange to queues. Publishes, dead letters and explanations all come this way.

use super::explanation::Explanation;
use super::{Destination, Exchange, ExchangeId, Exchanges, Hashed, Terms};
use crate::broker::channel::addressee;
use crate::broker::collections::Named;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::queue::{Entry, Queue, QueueId};
use crate::broker::server_names;
use crate::broker::{Broker, Delay, ExchangeKind, Name, Version, Via};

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
    /// The delayed exchanges that keep it, each with for how long. They do not count as routes.
    pub delays: Vec<(ExchangeId, u64)>,
    /// A plugin would crash on the message. It then has no routes.
    pub crashed: bool,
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
    version: Version,
    scratch: &'a mut Scratch,
    explanation: Option<&'a mut Explanation>,
}

impl Router<'_> {
    fn route(mut self, origin: Origin, terms: Option<&Terms>, entry: &Entry) -> Routed {
        let mut routed = Routed::default();
        match origin {
            Origin::DefaultExchange => self.route_by_name(entry, &mut routed.reply_addresses),
            Origin::Exchange(id) => self.route_by_bindings(id, terms, entry, &mut routed),
        }
        let Scratch { spare_queues, indices, .. } = self.scratch;
        if routed.crashed {
            indices.clear();
            routed.placeholder_exchanges.clear();
        }
        indices.sort_unstable();
        indices.dedup();
        spare_queues.extend(indices.drain(..).map(QueueId::at));
        Routed { queues: std::mem::take(spare_queues), ..routed }
    }

    fn route_by_name(&mut self, entry: &Entry, reply_addresses: &mut Vec<Name>) {
        for key in entry.keys() {
            self.scratch.looked_at += 1;
            let queue = server_names::addressed(self.queues, key);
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

    /// `terms` replace those of the first exchange.
    fn route_by_bindings(
        &mut self,
        first: ExchangeId,
        mut terms: Option<&Terms>,
        entry: &Entry,
        routed: &mut Routed,
    ) {
        let (mut seen, mut to_visit) = (Vec::new(), Vec::new());
        let mut next = Some(first);
        while let Some(id) = next.take().or_else(|| to_visit.pop()) {
            let exchange = &self.exchanges[id];
            if exchange.is_placeholder {
                routed.placeholder_exchanges.push(exchange.declared.exchange.clone());
                continue;
            }
            let (kind, hashed, alternate) = match terms.take() {
                Some(terms) => (terms.kind, &terms.hashed, terms.alternate.as_ref()),
                None => (exchange.kind, &exchange.hashed, exchange.alternate_name()),
            };
            let mut reach = |other: ExchangeId| {
                seen.resize(seen.len().max(other.index() + 1), false);
                if other != first && !std::mem::replace(&mut seen[other.index()], true) {
                    to_visit.push(other);
                }
            };
            let mut matched = 0;
            match if exchange.delays { Delay::of(&entry.message) } else { Delay::None } {
                Delay::For(ms) => routed.delays.push((id, ms)),
                Delay::Unreadable => routed.crashed = true,
                Delay::None => match self.follow_bindings(exchange, (kind, hashed), entry, &mut reach) {
                    Some(count) => matched = count,
                    None => routed.crashed = true,
                },
            }
            // A match counts even if it leads nowhere (`routing-4`).
            let Some(name) = alternate.filter(|_| matched == 0) else { continue };
            let other = self.exchanges.id(name);
            other.into_iter().for_each(reach);
            if let Some(explanation) = &mut self.explanation {
                explanation
                    .add(&exchange.declared.exchange, name, true, other.is_some(), || Via::AlternateExchange);
            }
        }
    }

    /// Gives how many bindings matched, or `None` if RabbitMQ would crash.
    fn follow_bindings(
        &mut self,
        exchange: &Exchange,
        (kind, hashed): (ExchangeKind, &Hashed),
        entry: &Entry,
        reach: &mut impl FnMut(ExchangeId),
    ) -> Option<usize> {
        let (mut matched, mut explained) = (0, Vec::new());
        let explaining = self.explanation.is_some();
        let Scratch { frontier, indices, .. } = self.scratch;
        let mut follow = |destination| match destination {
            Destination::Queue(queue) => indices.push(queue.index()),
            Destination::Exchange(other) => reach(other),
        };
        if kind == ExchangeKind::ConsistentHash {
            let bucket = exchange.bucket(hashed, &entry.message, self.version)?;
            let owner = exchange.ring.owner(bucket);
            match owner {
                Some(share) if share.is_of_a_queue() => {
                    self.queues.id(share.destination()).map(Destination::Queue).into_iter().for_each(follow)
                }
                _ => owner.into_iter().for_each(|share| follow(share.binding.destination)),
            }
            self.scratch.looked_at += BINDINGS_PER_EFFORT;
            self.explanation.iter_mut().for_each(|it| it.add_ring(exchange, &entry.message, bucket));
            return Some(owner.is_some().into());
        }
        let passed_over = exchange.matching(kind, entry, frontier, &mut |binding| {
            matched += 1;
            follow(binding.destination);
            if explaining {
                explained.push(binding);
            }
        });
        self.scratch.looked_at += 1 + matched + passed_over;
        self.explanation.iter_mut().for_each(|it| it.add_bindings(exchange, &explained));
        Some(matched)
    }
}

impl Broker {
    pub(in crate::broker) fn route(&mut self, origin: Origin, entry: &Entry) -> Routed {
        self.route_as(origin, None, entry)
    }

    /// Routes a message whose delay is over, by the bindings of whichever exchange has that name now.
    pub(in crate::broker) fn route_released(
        &mut self,
        exchange: &str,
        terms: &Terms,
        entry: &Entry,
    ) -> Routed {
        let alternate = || self.exchanges.id(terms.alternate.as_ref()?);
        match (self.exchanges.id(exchange), alternate()) {
            (Some(id), _) => self.route_as(Origin::Exchange(id), Some(terms), entry),
            (None, Some(id)) => self.route(Origin::Exchange(id), entry),
            (None, None) => Routed::default(),
        }
    }

    fn route_as(&mut self, origin: Origin, terms: Option<&Terms>, entry: &Entry) -> Routed {
        let (version, scratch) = (self.context.version, &mut self.context.scratch);
        let router =
            Router { exchanges: &self.exchanges, queues: &self.queues, version, scratch, explanation: None };
        let routed = router.route(origin, terms, entry);
        self.context.effort +=
            (std::mem::take(&mut self.context.scratch.looked_at) / BINDINGS_PER_EFFORT) as u64;
        routed
    }

    pub(super) fn route_explaining(
        &self,
        origin: Origin,
        entry: &Entry,
        explanation: &mut Explanation,
    ) -> Routed {
        let router = Router {
            exchanges: &self.exchanges,
            queues: &self.queues,
            version: self.context.version,
            scratch: &mut Scratch::default(),
            explanation: Some(explanation),
        };
        router.route(origin, None, entry)
    }
}
