//! Changes a running world into another scenario, keeping its messages where they are.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::clients::client::{Client, Role};
use super::clients::consumer::ConsumerState;
use super::clients::publisher::PublisherState;
use super::faults::DEFAULT_RECOVERY_MS;
use super::net::line::{Down, Line};
use super::net::owner_of;
use super::rng::Rng;
use super::turn::Effects;
use super::world::Disk;
use super::{EventKind, Slot, World};
use crate::broker::{Method, Name, Operation};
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
    old.queues == new.queues && essence(old) == essence(new)
}

impl World {
    /// Takes one step, in which whatever is among the [`refusals`](Self::refusals) is recreated.
    /// The scenario must be valid.
    pub(super) fn edit(&mut self, new: Rc<Scenario>, refusals: &[(NodeId, Name)], effects: &mut Effects) {
        self.begin_step(effects);
        effects.emit(None, || EventKind::Edited);
        self.become_scenario(new, refusals, effects);
        for (node, _) in refusals {
            effects.emit(None, || EventKind::Recreated { node: node.clone() });
        }
        self.end_step(effects);
    }

    /// Tries each changed declaration on a copy of the world, and gives the broker's objections.
    pub(super) fn refusals(&self, new: &Scenario) -> Vec<(NodeId, Name)> {
        let old = &*self.scenario;
        let mut refusals = Vec::new();
        let mut try_out = |kind, name: &Name, owner: Option<Slot>, method| {
            if let Some(reply_text) = self.clone().objection(owner, method) {
                refusals.push((NodeId { kind, name: name.clone() }, reply_text));
            }
        };
        let (old_exchanges, old_queues) = (exchanges(old), queues(old));
        for (name, exchange) in exchanges(new) {
            if old_exchanges.get(name).is_some_and(|was| was.declaration() != exchange.declaration()) {
                try_out(NodeKind::Exchange, name, None, exchange.declaration());
            }
        }
        for (name, queue) in queues(new) {
            let Some(was) = old_queues.get(name) else { continue };
            let (old_owner, owner) = (owner_of(old, was), owner_of(new, queue));
            if was.declaration() != queue.declaration() || old_owner != owner {
                let slot = owner.and_then(|owner| self.slots.clients.get(owner)).copied();
                try_out(
                    NodeKind::Queue,
                    name,
                    slot.filter(|slot| self.conn_of(*slot).is_some()),
                    queue.declaration(),
                );
            }
        }
        refusals
    }

    fn objection(mut self, sender: Option<Slot>, method: Method) -> Option<Name> {
        let effects = &mut Effects::default();
        let Some((slot, conn)) = sender.and_then(|slot| Some((slot, self.conn_of(slot)?))) else {
            return self.administer(method, effects).err().map(|close| close.reply_text);
        };
        self.send_method(&conn, method, effects);
        match &self.clients[slot].line.down.iter().next_back()?.frame {
            Down::Close { close, .. } => Some(close.reply_text.clone()),
            _ => None,
        }
    }

    pub(super) fn become_scenario(
        &mut self,
        new: Rc<Scenario>,
        recreated: &[(NodeId, Name)],
        effects: &mut Effects,
    ) {
        let old = self.scenario.clone();
        self.remove_clients(&new, effects);
        let changed_queues = self.remove_topology(&old, &new, recreated, effects);
        self.scenario = new.clone();
        for policy in old
            .policies
            .iter()
            .filter(|policy| !new.policies.iter().any(|it| it.removal() == policy.removal()))
        {
            self.ask(policy.removal(), effects);
        }
        for policy in new.policies.iter().filter(|policy| !old.policies.contains(policy)) {
            self.ask(policy.operation(), effects);
        }
        queues(&new).values().for_each(|queue| self.set_disk(queue, effects));
        self.needs_declaring = true;
        self.declare_shared(effects);
        new.publishers.iter().for_each(|publisher| self.set_publisher(publisher, effects));
        new.consumers.iter().for_each(|consumer| self.set_consumer(consumer, &changed_queues, effects));
        if old.seed != new.seed {
            for slot in 0..self.clients.len() {
                self.turn(slot, effects).0.line.rng = Rng::new(new.seed, slot as u64);
            }
        }
        if self.job_bound.is_none() {
            Rc::make_mut(&mut self.schedule).change(&old, &new, self.clock.now, self.steps > 0);
        }
    }

    /// A removed client is one that crashed, with no outbox and no way back.
    fn remove_clients(&mut self, new: &Scenario, effects: &mut Effects) {
        let publishers: BTreeSet<_> = new.publishers.iter().map(|it| &it.name).collect();
        let consumers: BTreeSet<_> = new.consumers.iter().map(|it| &it.name).collect();
        for (name, &slot) in &self.slots.clone().clients {
            let is_publisher = self.clients[slot].as_publisher().is_some();
            if (is_publisher && publishers.contains(name)) || (!is_publisher && consumers.contains(name)) {
                continue;
            }
            let (client, mut turn) = self.turn(slot, effects);
            client.crash(None, &mut turn);
            client.line.back = None;
            if let Role::Publisher(publisher) = &mut client.role {
                publisher.forget_all(name, &mut turn);
            }
            for dead in std::mem::take(&mut client.line.dead) {
                self.ask(Operation::ConnectionDrop { conn: dead.conn }, effects);
            }
            Rc::make_mut(&mut self.slots).clients.remove(name);
        }
    }

    /// Deletes what goes or is recreated, and gives the queues whose consumers must subscribe again.
    fn remove_topology(
        &mut self,
        old: &Scenario,
        new: &Scenario,
        recreated: &[(NodeId, Name)],
        effects: &mut Effects,
    ) -> Vec<Name> {
        let is_recreated =
            |kind, name: &Name| recreated.iter().any(|(node, _)| node.kind == kind && node.name == *name);
        let (old_queues, new_queues, new_exchanges) = (queues(old), queues(new), exchanges(new));
        // Bindings mostly keep their place, so look there before looking everywhere.
        for (index, binding) in old.bindings.iter().enumerate() {
            let (before, after) = new.bindings.split_at(index.saturating_sub(1).min(new.bindings.len()));
            if !after.contains(binding) && !before.contains(binding) {
                self.remove_as_declarer(
                    old_queues.get(&binding.destination).copied(),
                    binding.removal(),
                    effects,
                );
            }
        }
        for (name, queue) in old_queues {
            if is_recreated(NodeKind::Queue, name) || !new_queues.contains_key(name) {
                let method =
                    Method::QueueDelete { queue: queue.name.clone(), if_unused: false, if_empty: false };
                self.remove_as_declarer(Some(queue), method, effects);
                if !new_queues.contains_key(name) {
                    Rc::make_mut(&mut self.slots).queues.remove(name);
                }
            }
        }
        for name in exchanges(old).into_keys() {
            if is_recreated(NodeKind::Exchange, name) || !new_exchanges.contains_key(name) {
                _ = self
                    .administer(Method::ExchangeDelete { exchange: name.clone(), if_unused: false }, effects);
            }
        }
        new_queues.into_keys().filter(|name| self.broker.query_queue(name).is_none()).cloned().collect()
    }

    fn remove_as_declarer(&mut self, queue: Option<&Queue>, method: Method, effects: &mut Effects) {
        let owner = queue.and_then(|queue| self.slots.clients.get(owner_of(&self.scenario, queue)?));
        match owner.and_then(|slot| self.conn_of(*slot)) {
            Some(conn) => self.send_method(&conn, method, effects),
            None => _ = self.administer(method, effects),
        }
    }

    fn set_disk(&mut self, queue: &Queue, effects: &mut Effects) {
        let is_replicated = queue.kind() == "quorum";
        match self.slots.queues.get(&queue.name) {
            Some(&slot) => self.disk_mut(slot, effects).is_replicated = is_replicated,
            None => {
                Rc::make_mut(&mut self.slots).queues.insert(queue.name.clone(), self.disks.len());
                self.disks.push(Rc::new(Disk {
                    queue: queue.name.clone(),
                    is_replicated,
                    ..Disk::default()
                }));
            }
        }
    }

    fn add_client(&mut self, name: &Name, role: Role, effects: &mut Effects) {
        let slot = self.clients.len();
        let line = Line::new(name.clone(), Rng::new(self.scenario.seed, slot as u64));
        self.clients.push(Rc::new(Client { line, role }));
        Rc::make_mut(&mut self.slots).clients.insert(name.clone(), slot);
        // Its first connection is no news.
        let records_events = effects.records_events;
        self.recover(slot, effects);
        if records_events
            && matches!(effects.events.last().map(|event| &event.kind), Some(EventKind::Resumed { .. }))
        {
            effects.events.pop();
        }
    }

    fn set_publisher(&mut self, settings: &Publisher, effects: &mut Effects) {
        let mut settings = Publisher { position: None, ..settings.clone() };
        if let Some(bound) = self.job_bound.map(u64::from) {
            settings.count = Some(settings.count.map_or(bound, |count| count.min(bound)));
        }
        let Some(&slot) = self.slots.clients.get(&settings.name) else {
            let name = settings.name.clone();
            let role = Role::Publisher(PublisherState::new(settings, &mut self.clock));
            return self.add_client(&name, role, effects);
        };
        if self.clients[slot].as_publisher().is_some_and(|publisher| *publisher.settings() != settings) {
            if let (Client { role: Role::Publisher(publisher), .. }, turn) = self.turn(slot, effects) {
                publisher.change(settings, turn.clock);
            }
            self.set_up_channel(slot, effects);
        }
    }

    fn set_consumer(&mut self, settings: &Consumer, changed_queues: &[Name], effects: &mut Effects) {
        let mut settings = Consumer { position: None, ..settings.clone() };
        if self.job_bound.is_some() {
            settings.restart_after_ms.get_or_insert(DEFAULT_RECOVERY_MS);
            if settings.ack == AckMode::ByHand {
                settings.ack = AckMode::AfterWork;
            }
        }
        let name = settings.name.clone();
        let Some(&slot) = self.slots.clients.get(&name) else {
            return self.add_client(&name, Role::Consumer(ConsumerState::new(settings)), effects);
        };
        let Some(old) = self.clients[slot].as_consumer().map(|consumer| consumer.settings.clone()) else {
            return;
        };
        let resubscribes =
            !subscribe_alike(&old, &settings) || settings.queues.iter().any(|it| changed_queues.contains(it));
        if *old != settings
            && let (Client { role: Role::Consumer(consumer), line }, mut turn) = self.turn(slot, effects)
        {
            consumer.change(settings, line, &mut turn);
        }
        if resubscribes {
            self.set_up_channel(slot, effects);
        } else if let Some(conn) = self.conn_of(slot) {
            self.declare_owned(&conn, &name, effects);
        }
    }
}
