//! Splits a shared queue into one for each of its consumers, behind an exchange that hashes the routing key.

use std::collections::BTreeSet;

use crate::broker::{Argument, ExchangeKind, FieldValue, Message, Name};
use crate::check::flows::counts_jobs;
use crate::scenario::queue_settings::{free_name, settings_for};
use crate::scenario::{Binding, Consumer, DestinationType, Exchange, NodeKind, Queue, Scenario, Template};

/// More queues than this are no longer one change that a person can look over.
const MOST_SHARDS: usize = 32;
/// For each publisher.
const MOST_KEYS: u32 = 64;

/// `None`, with nothing changed, where that cannot be done, or would leave all the work to one consumer.
pub fn hash_by_key(scenario: &mut Scenario, name: &Name) -> Option<()> {
    let readers: Vec<_> = scenario.consumers.iter().filter(|it| it.queues.contains(name)).collect();
    let shards: usize = readers.iter().map(|it| it.instances as usize).sum();
    let is_possible = (2..=MOST_SHARDS).contains(&shards) && readers.iter().all(|it| it.queues.len() == 1);
    (is_possible && !scenario.is_stream(name) && gets_several_keys(scenario, name)).then_some(())?;

    let mut changed = scenario.clone();
    let exchange = free_name(&format!("{name}.by-key"), |it| scenario.exchange(it).is_none());
    let node = NodeKind::Queue.named(name);
    for binding in changed.bindings.iter_mut().filter(|it| it.ends()[1] == node) {
        (binding.destination, binding.destination_type) = (exchange.clone(), DestinationType::Exchange);
    }
    let kind = ExchangeKind::ConsistentHash.as_str().into();
    changed.exchanges.push(Exchange { name: exchange.clone(), kind, ..Exchange::default() });
    // A consumer that reconnects after a cut would otherwise share its queue with its own dead connection.
    let first = changed.queue_mut(name)?;
    first.arguments.insert(Argument::SingleActiveConsumer.name().into(), FieldValue::Bool(true));
    let first = first.clone();
    let settings = settings_for(scenario, &first)?;

    let workers = readers.iter().flat_map(|card| (0..card.instances).map(move |nth| (card, nth)));
    for (number, (card, nth)) in (1..).zip(workers) {
        let mut queue = name.clone();
        if number > 1 {
            queue = free_name(&format!("{name}.shard-{number}"), |it| changed.queue(it).is_none());
            let shard = Queue { name: queue.clone(), position: None, ..first.clone() };
            // A policy may match only some of the names.
            (settings_for(scenario, &shard)?.written == settings.written).then_some(())?;
            changed.queues.push(shard);
        }
        let (source, destination) = (exchange.clone(), queue.clone());
        changed.bindings.push(Binding { source, destination, routing_key: "1".into(), ..Binding::default() });
        let worker = Consumer { queues: vec![queue], instances: 1, ..Consumer::clone(card) };
        if nth == 0 {
            *changed.consumer_mut(&card.name)? = worker;
        } else {
            let unnamed = NodeKind::Consumer.named(&Name::default());
            let name = free_name(&format!("{}-{}", card.name, nth + 1), |it| {
                changed.check_name(&unnamed, it).is_ok()
            });
            changed.consumers.push(Consumer { name, position: None, ..worker });
        }
    }
    changed.validate().ok()?;
    *scenario = changed;
    Some(())
}

/// How many of the queues behind a hash exchange get no message, and how many there are. `None` unless every key
/// is known.
pub fn idle_shards(scenario: &Scenario, exchange: &Name) -> Option<(usize, usize)> {
    let is_known = |key: &Name| !counts_jobs(key) && Template::parse(key).variants() <= MOST_KEYS;
    (scenario.publishers.iter().all(|it| is_known(&it.routing_key))
        && scenario.consumers.iter().all(|it| it.forward.is_none()))
    .then_some(())?;
    let broker = scenario.declared().ok()?;
    let reached: BTreeSet<_> =
        one_of_each_key(scenario).flat_map(|message| broker.query_route(&message, false).queues).collect();
    let shards = || scenario.bindings.iter().filter(|it| it.source == *exchange);
    Some((shards().filter(|it| !reached.contains(&it.destination)).count(), shards().count()))
}

/// Of those that go by bindings.
fn one_of_each_key(scenario: &Scenario) -> impl Iterator<Item = Message> {
    scenario.publishers.iter().filter(|it| !it.exchange.is_empty()).flat_map(|publisher| {
        let variants = Template::parse(&publisher.routing_key).variants().min(MOST_KEYS);
        (0..variants).map(|variant| publisher.message(1, variant))
    })
}

/// Whether publishers reach the queue by its bindings with more than one routing key.
fn gets_several_keys(scenario: &Scenario, queue: &Name) -> bool {
    let Ok(broker) = scenario.declared() else { return false };
    let arriving =
        one_of_each_key(scenario).filter(|message| broker.query_route(message, false).queues.contains(queue));
    arriving.map(|message| message.routing_key).collect::<BTreeSet<_>>().len() > 1
}
