//! Where a message can go from the queue that first takes it: by dead-lettering, retries, forwards and replies.

use std::collections::{BTreeMap, BTreeSet};

use super::HashedIds;
use crate::broker::{Broker, EffectiveSettings, ExchangeKind, Message, Name, Overflow, Properties};
use crate::scenario::{
    Binding, Consumer, DestinationType, Exchange, Problem, Queue, RetryRoute, Scenario, built_in_type,
};

/// A design, indexed for following its messages.
pub struct Board<'a> {
    pub scenario: &'a Scenario,
    pub broker: Broker,
    pub hashed_ids: HashedIds,
    queues: BTreeMap<&'a Name, &'a Queue>,
    exchanges: BTreeMap<&'a Name, &'a Exchange>,
    bindings: BTreeMap<&'a Name, Vec<&'a Binding>>,
    consumers: BTreeMap<&'a Name, Vec<&'a Consumer>>,
}

/// How a message, or a job made from it, gets from one queue to another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: Name,
    pub to: Name,
    pub makes_a_job: bool,
    /// False if it goes there only with certain headers, or once some other queue is gone.
    pub is_certain: bool,
}

/// All that a message may touch. It may hold too much, but never too little.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reach {
    pub queues: BTreeSet<Name>,
    pub exchanges: BTreeSet<Name>,
    pub not_simulated: BTreeSet<Name>,
    pub links: BTreeSet<Link>,
    /// For each hash exchange where the route is not certain, what decides it.
    pub jumps: BTreeSet<(Name, Vec<u64>)>,
    /// The hash exchanges where only a run can tell that.
    pub unforeseen: BTreeSet<Name>,
    /// A plugin crashes on it, which closes its publisher's connection.
    pub crashes: bool,
    /// A delayed exchange takes a copy each time that an at-least-once dead letter is tried.
    pub multiplies: bool,
}

impl Reach {
    pub fn add(&mut self, other: &Self) {
        self.queues.extend(other.queues.iter().cloned());
        self.exchanges.extend(other.exchanges.iter().cloned());
        self.not_simulated.extend(other.not_simulated.iter().cloned());
        self.links.extend(other.links.iter().cloned());
        self.jumps.extend(other.jumps.iter().cloned());
        self.unforeseen.extend(other.unforeseen.iter().cloned());
        self.crashes |= other.crashes;
        self.multiplies |= other.multiplies;
    }

    /// Whether a forward or a reply can lead back to the queue that it came from.
    pub fn makes_jobs_in_a_circle(&self) -> bool {
        let mut onward: BTreeMap<&Name, Vec<&Name>> = BTreeMap::new();
        self.links.iter().for_each(|link| onward.entry(&link.from).or_default().push(&link.to));
        self.links.iter().filter(|link| link.makes_a_job).any(|link| {
            let (mut seen, mut to_visit) = (BTreeSet::new(), vec![&link.to]);
            while let Some(queue) = to_visit.pop() {
                if seen.insert(queue) {
                    to_visit.extend(onward.get(queue).into_iter().flatten());
                }
            }
            seen.contains(&link.from)
        })
    }
}

impl<'a> Board<'a> {
    pub fn new(scenario: &'a Scenario) -> Result<Self, Problem> {
        let (mut bindings, mut consumers) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        scenario
            .bindings
            .iter()
            .for_each(|binding| bindings.entry(&binding.source).or_default().push(binding));
        for consumer in &scenario.consumers {
            consumer.queues.iter().for_each(|queue| consumers.entry(queue).or_default().push(consumer));
        }
        Ok(Self {
            scenario,
            broker: scenario.declared()?,
            hashed_ids: HashedIds::of(scenario.exchanges.iter().filter_map(Exchange::hashed)),
            queues: scenario.queues.iter().map(|queue| (&queue.name, queue)).collect(),
            exchanges: scenario.exchanges.iter().map(|exchange| (&exchange.name, exchange)).collect(),
            bindings,
            consumers,
        })
    }

    /// `None` for a queue that is missing or not simulated.
    pub fn settings(&self, queue: &str) -> Option<&EffectiveSettings> {
        self.broker.query_settings(queue)
    }

    pub fn exchange(&self, name: &Name) -> Option<&'a Exchange> {
        self.exchanges.get(name).copied()
    }

    pub fn consumers_of(&self, queue: &Name) -> &[&'a Consumer] {
        self.consumers.get(queue).map_or(&[], Vec::as_slice)
    }

    pub fn bindings_from(&self, exchange: &Name) -> &[&'a Binding] {
        self.bindings.get(exchange).map_or(&[], Vec::as_slice)
    }

    /// Whether the queue can be deleted while the design runs.
    pub fn is_fleeting(&self, queue: &Name) -> bool {
        self.queues.get(queue).is_some_and(|it| !it.durable || it.auto_delete || it.exclusive)
            || self.settings(queue).is_some_and(|it| it.expires_ms.is_some())
    }

    pub fn may_refuse(&self, queue: &Name) -> bool {
        self.settings(queue).is_some_and(|it| it.has_length_limit() && it.overflow != Overflow::DropHead)
    }

    /// Whether a consumer of the queue can be locked out by another, or refused by a stream. That fails its whole connection.
    pub fn is_contested(&self, queue: &Name) -> bool {
        let consumers = self.consumers_of(queue);
        match self.queues.get(queue) {
            Some(it) if it.is_stream() => consumers.iter().any(|it| it.is_refused_by_streams()),
            declared => {
                consumers.iter().map(|it| it.instances).sum::<u32>() > 1
                    && (consumers.iter().any(|it| it.exclusive) || declared.is_some_and(|it| it.exclusive))
            }
        }
    }

    /// Whether the broker may close the channel of a client that publishes to this exchange.
    pub fn may_offend(&self, exchange: &Name) -> bool {
        match self.exchanges.get(exchange) {
            Some(it) => it.missing || it.internal || it.auto_delete || !it.durable,
            None => !exchange.is_empty() && Exchange::built_in(exchange).is_none_or(|it| it.internal),
        }
    }

    /// Whether the broker may return a retry, or close the channel over it.
    pub fn may_miss(&self, route: &RetryRoute) -> bool {
        let RetryRoute { exchange, routing_key } = route.clone();
        let message = Message { exchange, routing_key, ..Message::default() };
        let targets = self.route(&message, true, &mut Reach::default());
        self.may_offend(&route.exchange)
            || targets.is_empty()
            || targets.iter().any(|(queue, is_certain)| !is_certain || self.is_fleeting(queue))
    }

    /// Whether taking away one of the exchange's bindings can change what it does with other messages.
    pub fn needs_all_bindings(&self, exchange: &Name) -> bool {
        self.alternate(exchange).is_some()
            || self.broker.query_ring(exchange).is_some()
            || self.exchanges.get(exchange).is_some_and(|it| it.auto_delete)
    }

    fn alternate(&self, exchange: &str) -> Option<&Name> {
        self.broker.query_alternate_exchange(exchange)?.value.as_text()
    }

    fn reads_headers(&self, exchange: &Name) -> bool {
        let built_in = || built_in_type(exchange) == Some(ExchangeKind::Headers.as_str());
        self.exchange(exchange).map_or_else(built_in, Exchange::reads_headers)
    }

    /// The queues that a message may be routed to, each with whether that is certain. The exchanges on the
    /// way, and whatever is not simulated, are added to `reach`.
    pub fn route(&self, message: &Message, is_dead_letter: bool, reach: &mut Reach) -> BTreeMap<Name, bool> {
        let route = self.broker.query_route(message, false);
        let passed = route.hops.into_iter().filter(|hop| hop.to_exchange).map(|hop| hop.destination);
        let mut exchanges: Vec<_> = passed.chain([message.exchange.clone()]).collect();
        // Dying adds headers, and a queue that goes takes its bindings with it.
        let is_uncertain = (is_dead_letter && exchanges.iter().any(|it| self.reads_headers(it)))
            || exchanges.iter().any(|it| {
                self.has_shifting_ring(it) || self.hashes_the_unforeseen(it, message, is_dead_letter)
            })
            || (exchanges.iter().any(|it| self.alternate(it).is_some())
                && route.queues.iter().any(|queue| self.is_fleeting(queue)));
        let mut queues: BTreeMap<_, _> = route.queues.into_iter().map(|queue| (queue, true)).collect();
        reach.not_simulated.extend(route.not_simulated.into_iter().map(|(name, _)| name));
        reach.crashes |= route.crashes;
        let mut seen = BTreeSet::new();
        while let Some(exchange) = exchanges.pop() {
            if !seen.insert(exchange.clone()) || !is_uncertain {
                continue;
            }
            self.note_jumps(&exchange, message, reach);
            if self.hashes_the_unforeseen(&exchange, message, is_dead_letter) {
                reach.unforeseen.insert(exchange.clone());
            }
            exchanges.extend(self.alternate(&exchange).cloned());
            for Binding { destination, destination_type, .. } in self.bindings_from(&exchange) {
                match destination_type {
                    DestinationType::Exchange => exchanges.push(destination.clone()),
                    DestinationType::Queue => _ = queues.entry(destination.clone()).or_insert(false),
                }
            }
        }
        reach.exchanges.append(&mut seen);
        queues.retain(|queue, _| self.settings(queue).is_some());
        queues
    }

    /// Adds all that can follow once `queue` has this message of a publisher.
    pub fn follow(&self, sent: &Message, queue: &Name, reach: &mut Reach) {
        // A queue, the key of a message in it, and whether that is still the publisher's own job.
        let mut to_visit = vec![(queue.clone(), sent.routing_key.clone(), true)];
        let mut seen = BTreeSet::new();
        while let Some(place) = to_visit.pop() {
            let Some(settings) = self.settings(&place.0).filter(|_| seen.insert(place.clone())) else {
                continue;
            };
            let (queue, key, has_headers) = place;
            let mut send = |exchange: &Name, key: &Name, makes_a_job: bool| {
                let has_headers = has_headers && !makes_a_job;
                // A consumer passes the correlation id on, and nothing else that an exchange reads.
                let correlation_id = sent.properties.correlation_id.clone();
                let properties = match has_headers {
                    true => sent.properties.clone(),
                    false => Properties { correlation_id, ..Properties::default() },
                };
                let mut message = Message {
                    exchange: exchange.clone(),
                    routing_key: key.clone(),
                    properties,
                    ..Message::default()
                };
                let mut targets = self.route(&message, !makes_a_job, reach);
                reach.multiplies |= !makes_a_job
                    && settings.dead_letters_at_least_once()
                    && !self.broker.query_route(&message, false).delays.is_empty();
                // A dead-letter key replaces the keys in `CC` and `BCC` too.
                if message.properties.headers.take().is_some() {
                    let without = self.route(&message, true, reach).into_keys();
                    without.for_each(|to| _ = targets.entry(to).or_insert(false));
                }
                for (to, is_certain) in targets {
                    to_visit.push((to.clone(), key.clone(), has_headers));
                    reach.links.insert(Link { from: queue.clone(), to, makes_a_job, is_certain });
                }
            };
            if let Some(exchange) = &settings.dead_letter_exchange {
                send(exchange, settings.dead_letter_routing_key.as_ref().unwrap_or(&key), false);
            }
            for consumer in self.consumers_of(&queue) {
                consumer
                    .routes_in_use()
                    .iter()
                    .for_each(|route| send(&route.exchange, &route.routing_key, false));
                if let Some(forward) = &consumer.forward {
                    send(&forward.exchange, &forward.routing_key, true);
                }
                if let Some(reply_to) = consumer.reply.as_ref().and(sent.properties.reply_to.as_ref()) {
                    send(&Name::default(), reply_to, true);
                }
            }
            let others = self.consumers_of(&queue).iter().flat_map(|consumer| &consumer.queues);
            to_visit
                .extend(others.filter(|it| self.is_contested(it)).map(|it| (it.clone(), key.clone(), false)));
            reach.queues.insert(queue);
        }
    }
}
