//! Changes a running world into another scenario, keeping its messages where they are.

use std::collections::{BTreeMap, BTreeSet};

use super::clients::client::{Client, Role};
use super::clients::publisher::PublisherState;
use super::faults::DEFAULT_RECOVERY_MS;
use super::ledger::dropped::Purpose;
use super::net::line::{Down, Origin};
use super::net::{Network, owners};
use super::rng::Rng;
use super::{ClientId, Effects, EventKind, HEAD_START_MS, World};
use crate::broker::{Method, Name, Operation, QueueType};
use crate::scenario::{AckMode, Consumer, Exchange, NodeId, NodeKind, Publisher, Queue, Scenario};

fn exchanges(scenario: &Scenario) -> BTreeMap<&Name, &Exchange> {
    scenario.exchanges.iter().filter(|it| it.is_simulated()).map(|it| (&it.name, it)).collect()
}

fn queues(scenario: &Scenario) -> BTreeMap<&Name, &Queue> {
    scenario.queues.iter().filter(|it| it.is_simulated()).map(|it| (&it.name, it)).collect()
}

/// Whether two settings call for the same `basic.consume`.
fn subscribe_alike(old: &Consumer, new: &Consumer) -> bool {
    let essence = |it: &Consumer| (it.prefetch, it.priority, it.exclusive, it.ack == AckMode::Auto);
    old.queues == new.queues && essence(old) == essence(new) && old.stream_offset == new.stream_offset
}

/// Tries each changed declaration on a copy of the world, and gives the broker's objections.
pub fn refusals(world: &World, old: &Scenario, new: &Scenario) -> Vec<(NodeId, Name)> {
    let mut refusals = Vec::new();
    let (mut shared_copy, mut ignored) = (None, Vec::new());
    let mut try_out = |node: NodeId, owner: Option<&Name>, method| {
        // A refusal closes the channel of an owner, who therefore needs a fresh copy each time.
        let copy = match owner {
            Some(_) => &mut world.clone(),
            None => shared_copy.get_or_insert_with(|| world.clone()),
        };
        let effects = &mut Effects::default();
        let net = &mut copy.network(effects);
        set_version(net, new);
        let reply_text = objection(net, owner, method);
        refusals.extend(reply_text.map(|reply_text| (node, reply_text)));
    };
    let (old_exchanges, old_queues) = (exchanges(old), queues(old));
    for (name, exchange) in exchanges(new) {
        let is_of_a_program = || world.has_run_programs() && world.broker().query_has_exchange(name);
        if old_exchanges
            .get(name)
            .map_or_else(is_of_a_program, |was| was.declaration() != exchange.declaration())
        {
            try_out(NodeKind::Exchange.named(name), None, exchange.declaration());
        }
    }
    // RabbitMQ does not compare a plugin's arguments, and goes on with those that it has.
    for (name, exchange) in exchanges(new) {
        let (node, terms) = (NodeKind::Exchange.named(name), |it: &Exchange| (it.matches_as(), it.hashed()));
        if old_exchanges
            .get(name)
            .is_some_and(|was| was.kind == exchange.kind && terms(was) != terms(exchange))
        {
            ignored.push((
                node,
                "OK, but it goes on with the arguments that it was first declared with.".into(),
            ));
        }
    }
    let (old_owners, new_owners) = (owners(old), owners(new));
    for (name, queue) in queues(new) {
        let owner = new_owners.get(name).copied();
        let is_of_a_program = || world.has_run_programs() && world.broker().query_queue(name).is_some();
        // The broker keeps the arguments that it has through an edit under a version that does not compare them.
        let may_be_stale = old.rabbitmq != new.rabbitmq && queue.queue_type() == QueueType::Quorum;
        let differs = |was: &&Queue| {
            may_be_stale || was.declaration() != queue.declaration() || old_owners.get(name).copied() != owner
        };
        if old_queues.get(name).is_some_and(|was| was.server_named != queue.server_named) {
            ignored.push((
                NodeKind::Queue.named(name),
                "OK, but that declares another queue, under another name.".into(),
            ));
        } else if old_queues.get(name).map_or_else(is_of_a_program, differs) {
            try_out(NodeKind::Queue.named(name), owner, queue.declaration());
        }
    }
    ignored.retain(|(node, _)| refusals.iter().all(|(refused, _)| refused != node));
    [refusals, ignored].concat()
}

fn set_version(net: &mut Network, new: &Scenario) {
    if net.host.broker().query_version() != new.rabbitmq {
        net.ask(Operation::VersionSet(new.rabbitmq));
    }
}

fn objection(net: &mut Network, sender: Option<&Name>, method: Method) -> Option<Name> {
    let line = sender.and_then(|name| net.clients.named(name)).map(|client| &client.line);
    let Some((id, conn)) = line.and_then(|line| Some((line.id, line.conn()?))) else {
        return net.administer(method).err().map(|close| close.reply_text);
    };
    net.send_method(&conn, method);
    match &net.clients[id].line.down.iter().next_back()?.frame {
        Down::Close { close, .. } => Some(close.reply_text.clone()),
        _ => None,
    }
}

/// Takes away what `new` no longer has, while the old scenario is still in force. Gives the queues whose
/// consumers must subscribe again.
pub fn remove_old(net: &mut Network, new: &Scenario, recreated: &[(NodeId, Name)]) -> BTreeSet<Name> {
    remove_clients(net, new);
    net.remove_programs(new);
    remove_topology(net, new, recreated)
}

/// Declares and starts what the scenario now in force has, and `old` had not.
pub fn add_new(net: &mut Network, old: &Scenario, changed_queues: &BTreeSet<Name>) {
    let new = net.turn.scenario;
    set_version(net, new);
    for policy in &old.policies {
        if !new.policies.iter().any(|it| it.removal() == policy.removal()) {
            net.ask(policy.removal());
        }
    }
    for policy in new.policies.iter().filter(|policy| !old.policies.contains(policy)) {
        net.ask(policy.operation());
    }
    queues(new).values().for_each(|queue| net.set_disk(queue));
    net.declare_scenario();
    new.publishers.iter().for_each(|publisher| set_publisher(net, publisher));
    for card in &new.consumers {
        (1..=card.instances).for_each(|number| set_consumer(net, card, number, changed_queues));
    }
    net.add_programs();
    forget_fixed_drops(net, old);
    if old.seed != new.seed {
        for id in net.clients.ids() {
            net.open(id).0.line.rng = Rng::new(new.seed, id.index() as u64);
        }
    }
}

/// Messages that found no route stop being a symptom once they would find one, or are no longer sent that way.
fn forget_fixed_drops(net: &mut Network, old: &Scenario) {
    fn address(it: &Publisher) -> impl PartialEq {
        (&it.exchange, &it.routing_key, &it.properties.headers, it.mandatory)
    }
    let (new, broker, clients) = (net.turn.scenario, net.host.broker(), &*net.clients);
    net.turn.jobs.dropped.forget(|client, purpose, latest| {
        let (route, name) = (broker.query_route(latest, false), &clients[client].line.origin.card);
        let is_sent_alike = match purpose {
            Purpose::Publish => {
                old.publisher(name).map(address) == new.publisher(name).map(address)
                    && old.consumer(name).map(|it| &it.forward) == new.consumer(name).map(|it| &it.forward)
            }
            Purpose::Reply | Purpose::DirectReply => {
                new.publishers.iter().any(|it| it.properties.reply_to.as_ref() == Some(&latest.routing_key))
            }
        };
        !is_sent_alike || !route.queues.is_empty() || !route.not_simulated.is_empty()
    });
}

/// A removed client is one that crashed, with no outbox and no way back.
fn remove_clients(net: &mut Network, new: &Scenario) {
    let mut staying: BTreeMap<_, _> = new.nodes().into_iter().map(|node| (node, 1)).collect();
    staying.extend(new.consumers.iter().map(|it| (NodeKind::Consumer.named(&it.name), it.instances)));
    let is_leaving = |client: &&Client| {
        let Origin { card, instance, first_name } = &*client.line.origin;
        // Streams know it by its first name, which it cannot share with a card.
        let is_displaced = first_name != card && *instance == 1 && new.consumer(first_name).is_some();
        is_displaced || staying.get(&client.node()).is_none_or(|instances| instance > instances)
    };
    let leaving = net.clients.present().filter(is_leaving);
    for (id, name) in leaving.map(|it| (it.line.id, it.line.origin.first_name.clone())).collect::<Vec<_>>() {
        let (client, turn) = net.open(id);
        client.crash(None, turn);
        client.line.back = None;
        if let Role::Publisher(publisher) = &mut client.role {
            publisher.forget_all(&name, turn);
        }
        for dead in std::mem::take(&mut client.line.dead) {
            net.drop_connection(dead.conn);
        }
        net.stop_reading(&name, &[]);
        net.clients.remove(id);
    }
    for card in &new.consumers {
        let first = net.clients.named(&card.name).filter(|it| it.line.origin.card == card.name);
        let name = card.name_of_instance(1);
        if let Some(id) = first.filter(|it| it.line.name != name).map(|it| it.line.id) {
            net.clients.rename(id, name);
        }
    }
}

/// Deletes what goes or is recreated, and gives the queues whose consumers must subscribe again.
fn remove_topology(net: &mut Network, new: &Scenario, recreated: &[(NodeId, Name)]) -> BTreeSet<Name> {
    let old = net.turn.scenario;
    let recreated: BTreeSet<_> = recreated.iter().map(|(node, _)| node).collect();
    let is_recreated = |kind: NodeKind, name: &Name| recreated.contains(&kind.named(name));
    let (old_queues, new_queues, new_exchanges) = (queues(old), queues(new), exchanges(new));
    let (owners, staying) = (owners(old), BTreeSet::from_iter(&new.bindings));
    for binding in old.bindings.iter().filter(|binding| !staying.contains(binding)) {
        remove_as_declarer(net, owners.get(&binding.destination).copied(), binding.removal());
    }
    for (name, queue) in old_queues {
        if is_recreated(NodeKind::Queue, name) || !new_queues.contains_key(name) {
            let method = removal_of(&NodeKind::Queue.named(&queue.name));
            remove_as_declarer(net, owners.get(name).copied(), method);
            if !new_queues.contains_key(name) {
                net.remove_disk(name);
            }
        }
    }
    for name in exchanges(old).into_keys() {
        if is_recreated(NodeKind::Exchange, name) || !new_exchanges.contains_key(name) {
            _ = net.administer(removal_of(&NodeKind::Exchange.named(name)));
        }
    }
    // A program declared these, and the board now has them with other settings.
    for node in recreated.iter().filter(|node| !old.contains(node)) {
        _ = net.administer(removal_of(node));
    }
    new_queues.into_keys().filter(|name| net.host.broker().query_queue(name).is_none()).cloned().collect()
}

fn removal_of(NodeId { kind, name }: &NodeId) -> Method {
    match kind {
        NodeKind::Exchange => Method::ExchangeDelete { exchange: name.clone(), if_unused: false },
        _ => Method::QueueDelete { queue: name.clone(), if_unused: false, if_empty: false },
    }
}

fn remove_as_declarer(net: &mut Network, owner: Option<&Name>, method: Method) {
    match owner.and_then(|name| net.clients.named(name)?.line.conn()) {
        Some(conn) => net.send_method(&conn, method),
        None => _ = net.administer(method),
    }
}

/// A first connection is no news.
fn connect_quietly(net: &mut Network, id: ClientId) {
    let records_events = net.turn.effects.records_events;
    net.recover(id);
    if records_events
        && matches!(net.turn.effects.events.last().map(|event| &event.kind), Some(EventKind::Resumed { .. }))
    {
        net.turn.effects.events.pop();
    }
}

fn set_publisher(net: &mut Network, settings: &Publisher) {
    let mut settings = Publisher { position: None, ..settings.clone() };
    if let Some(bound) = net.turn.mode.job_bound().map(u64::from) {
        settings.count = Some(settings.count.map_or(bound, |count| count.min(bound)));
        if !net.turn.scenario.programs.is_empty() {
            settings.start_ms += HEAD_START_MS;
        }
    }
    let Some(id) = net.clients.exactly(&settings.name) else {
        let name = settings.name.clone();
        let role = Role::Publisher(PublisherState::new(settings, net.turn.clock));
        let id = net.clients.add(&name, role, net.turn.scenario.seed);
        return connect_quietly(net, id);
    };
    if net.clients[id].as_publisher().is_some_and(|publisher| *publisher.settings() != settings) {
        if let (Client { role: Role::Publisher(publisher), .. }, turn) = net.open(id) {
            publisher.change(settings, turn.clock);
        }
        net.set_up_channel(id);
    } else {
        net.listen_for_replies(&settings);
    }
}

/// Someone takes over from a found run. Its consumers stop acking and restarting in their stead.
pub fn restore_consumers(net: &mut Network) {
    for card in &net.turn.scenario.consumers {
        for (number, id) in (1..).zip(net.clients.members(&card.name).to_vec()) {
            if let (Client { role: Role::Consumer(consumer), line }, turn) = net.open(id) {
                consumer.change(Consumer { position: None, ..card.instance(number) }, line, turn);
            }
        }
    }
}

fn set_consumer(net: &mut Network, card: &Consumer, number: u32, changed_queues: &BTreeSet<Name>) {
    let mut settings = Consumer { position: None, ..card.instance(number) };
    if net.turn.mode.job_bound().is_some() {
        settings.restart_after_ms.get_or_insert(DEFAULT_RECOVERY_MS);
        if settings.ack == AckMode::ByHand {
            settings.ack = AckMode::AfterWork;
        }
    }
    let Some(id) = net.clients.exactly(&settings.name) else {
        let id = net.start_instance(card, number, settings);
        return connect_quietly(net, id);
    };
    let Some(old) = net.clients[id].as_consumer().map(|consumer| consumer.settings.clone()) else {
        return;
    };
    let resubscribes = !subscribe_alike(&old, &settings)
        || settings.confirms_publishes() != old.confirms_publishes()
        || settings.queues.iter().any(|it| changed_queues.contains(it));
    if old.queues != settings.queues {
        net.stop_reading(&net.clients[id].line.origin.first_name.clone(), &settings.queues);
    }
    let has_new_start = old.stream_offset != settings.stream_offset;
    for queue in &old.queues {
        if has_new_start || changed_queues.contains(queue) {
            net.start_afresh(id, queue);
        }
    }
    if *old != settings
        && let (Client { role: Role::Consumer(consumer), line }, turn) = net.open(id)
    {
        consumer.change(settings, line, turn);
    }
    if resubscribes {
        net.set_up_channel(id);
    } else {
        net.declare_owned(id);
    }
}
