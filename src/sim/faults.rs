//! Faults: what each one does, and the two sources that strike unasked.

use std::collections::BTreeMap;

use super::clients::Clients;
use super::clients::client::Role;
use super::fifo::Fifo;
use super::net::{Host, Network};
use super::rng::Rng;
use super::turn::Due;
use super::{Actor, ClientId, EventKind, Health, WorldStep};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Millis, Operation};
use crate::scenario::{Chaos, Fault, FaultKind, NodeKind, Scenario};

/// How long the broker stays down unless told, and how long anything stays down in a search.
pub const DEFAULT_RECOVERY_MS: u64 = 1000;
const CHAOS_STREAM: u64 = u32::MAX as u64;

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Schedule {
    /// Soonest first.
    faults: Fifo<Fault>,
    rng: Rng,
    next_chaos: Option<Millis>,
    chaos_struck: u64,
}

impl Schedule {
    pub fn new(seed: u64) -> Self {
        Self { faults: Fifo::default(), rng: Rng::new(seed, CHAOS_STREAM), next_chaos: None, chaos_struck: 0 }
    }

    /// Takes up the faults that have not had their turn by `now`.
    pub fn change(&mut self, old: &Scenario, new: &Scenario, now: Millis, started: bool) {
        let still_due = |fault: &Fault| fault.at_ms == now.0 && self.faults.iter().any(|due| due == fault);
        let mut faults: Vec<_> =
            new.faults.iter().filter(|it| !started || it.at_ms > now.0 || still_due(it)).collect();
        faults.sort_by_key(|fault| fault.at_ms);
        self.faults = Fifo::default();
        faults.into_iter().for_each(|fault| self.faults.push(fault.clone()));
        if old.seed != new.seed {
            self.rng = Rng::new(new.seed, CHAOS_STREAM);
        }
        if old.chaos != new.chaos {
            self.chaos_struck = 0;
            self.plan_chaos(new.chaos.as_ref(), now);
        }
    }

    fn plan_chaos(&mut self, chaos: Option<&Chaos>, now: Millis) {
        let chaos = chaos.filter(|chaos| chaos.count.is_none_or(|count| self.chaos_struck < count));
        self.next_chaos = chaos.map(|chaos| now.after(1 + self.rng.below((2 * chaos.every_ms).max(2) - 1)));
    }

    /// A fault whose target is already down is passed over.
    pub fn strike_next(&mut self, net: &mut Network) {
        let Some(fault) = self.faults.pop() else { return };
        let actors = named(net, fault.kind, &fault.target);
        _ = strike_all(net, fault.kind, actors, fault.recover_after_ms);
    }

    pub fn strike_at_random(&mut self, net: &mut Network) {
        let Some(chaos) = &net.turn.scenario.chaos else { return };
        // A kind may be listed many times, to make it likelier.
        let mut targets_of = BTreeMap::new();
        for kind in &chaos.kinds {
            targets_of.entry(*kind).or_insert_with(|| Vec::from_iter(targets(*kind, net.host, net.clients)));
        }
        net.turn.effects.work += (chaos.kinds.len() + Actor::all(net.host, net.clients).count()) as u64 / 8;
        let options = chaos.kinds.iter().map(|kind| (*kind, &targets_of[kind]));
        let options: Vec<_> = options.filter(|(_, targets)| !targets.is_empty()).collect();
        self.chaos_struck += 1;
        self.plan_chaos(Some(chaos), net.turn.clock.now);
        if !options.is_empty() {
            let (kind, actors) = self.rng.choose(&options);
            let recover_after_ms = (*kind != FaultKind::WorkFails).then_some(chaos.recover_after_ms);
            strike(net, *kind, *self.rng.choose(actors), recover_after_ms);
        }
    }

    /// A fault comes after everything else in its millisecond.
    pub fn offer(&self, offer: &mut impl FnMut(Due, WorldStep)) {
        if let Some(fault) = self.faults.front() {
            offer(Due { at: Millis(fault.at_ms), sequence: u64::MAX }, WorldStep::ScheduledFault);
        }
        if let Some(at) = self.next_chaos {
            offer(Due { at, sequence: u64::MAX }, WorldStep::Chaos);
        }
    }
}

/// The actors that a fault's `target` names. Only a fleet is more than one.
pub fn named(net: &Network, kind: FaultKind, name: &str) -> Vec<Actor> {
    match (kind.target_kind(), net.host.programs.id(name)) {
        (None, _) => vec![Actor::World],
        (Some(NodeKind::Queue), _) => Vec::from_iter(net.host.disks().id(name).map(Actor::Queue)),
        (Some(_), Some(program)) => vec![Actor::Program(program)],
        (Some(node), None) => {
            let clients = net.clients.members(name).iter().filter(|id| net.clients[**id].kind() == node);
            clients.copied().map(Actor::Client).collect()
        }
    }
}

/// Strikes those that it can. If that is none of them, it gives the [`immunity`] of the first.
pub fn strike_all(
    net: &mut Network,
    kind: FaultKind,
    mut actors: Vec<Actor>,
    recover_after_ms: Option<u64>,
) -> Result<(), &'static str> {
    let of_first = actors.first().and_then(|actor| immunity(kind, *actor, net.host, net.clients));
    actors.retain(|actor| immunity(kind, *actor, net.host, net.clients).is_none());
    actors.iter().for_each(|actor| strike(net, kind, *actor, recover_after_ms));
    of_first.filter(|_| actors.is_empty()).map_or(Ok(()), Err)
}

/// Why a fault cannot strike this actor now.
pub fn immunity(kind: FaultKind, actor: Actor, host: &Host, clients: &Clients) -> Option<&'static str> {
    match (actor, kind.target_kind()) {
        (Actor::World, None) => host.is_down().then_some("is already down"),
        (Actor::Queue(id), Some(NodeKind::Queue)) => match &host.disks()[id] {
            disk if !disk.is_replicated => Some("has no replicas: only a quorum queue does"),
            disk if disk.replicas_down.len() >= 2 => Some("has only one replica left"),
            _ => host.is_down().then_some("is down with the broker"),
        },
        (Actor::Client(id), Some(node)) if node == clients[id].kind() => {
            match (kind, clients[id].line.health) {
                (_, Health::Crashed) => Some("has crashed; restart it first"),
                (FaultKind::ConsumerCrash | FaultKind::PublisherCrash | FaultKind::WorkFails, _) => None,
                (_, Health::Running) => None,
                (_, Health::Hung) => Some("is hung"),
                _ => Some("is not connected"),
            }
        }
        (Actor::Program(id), _) => host.programs[id].immunity(kind),
        _ => Some("has no such fault"),
    }
}

/// The actors that a fault of this kind can strike now.
pub fn targets(kind: FaultKind, host: &Host, clients: &Clients) -> impl Iterator<Item = Actor> {
    let suits = move |actor: &Actor| match actor {
        Actor::Program(id) => kind.target_kind().is_some_and(|node| host.programs[*id].acts_as(node)),
        Actor::Client(_) | Actor::Queue(_) | Actor::World => true,
    };
    Actor::all(host, clients)
        .filter(move |actor| immunity(kind, *actor, host, clients).is_none() && suits(actor))
}

/// The actor must have no [`immunity`].
pub fn strike(net: &mut Network, kind: FaultKind, actor: Actor, recover_after_ms: Option<u64>) {
    net.turn.effects.fault = Some(kind);
    if let Actor::Program(id) = actor {
        net.turn.effects.cause = net.host.programs[id].cause_of_a_fault();
    }
    net.turn.effects.emit(None, || EventKind::Fault { kind, target: actor.name(net.host, net.clients) });
    match actor {
        Actor::Client(id) => strike_client(net, kind, id, recover_after_ms),
        Actor::Program(id) => net.strike_program(kind, id, recover_after_ms),
        Actor::Queue(id) => net.stop_replica(id, recover_after_ms),
        Actor::World => {
            let operation = match kind {
                FaultKind::BrokerCrash => Operation::Crash,
                FaultKind::PowerCut => Operation::PowerCut,
                _ => Operation::Restart,
            };
            net.stop_broker(operation, recover_after_ms.unwrap_or(DEFAULT_RECOVERY_MS));
        }
    }
}

fn strike_client(net: &mut Network, kind: FaultKind, id: ClientId, recover_after_ms: Option<u64>) {
    let (client, turn) = net.open(id);
    let line = &mut client.line;
    match (kind, &mut client.role) {
        (FaultKind::PublisherDisconnect, _) => client.disconnect(recover_after_ms, turn),
        (FaultKind::ConsumerHang, _) => {
            line.health = Health::Hung;
            line.back = recover_after_ms.map(|delay_ms| turn.clock.after(delay_ms));
        }
        (FaultKind::ConsumerDisconnect, _) => {
            line.cut(true, turn);
            line.health = Health::CutOff;
            line.back = Some(turn.clock.after(recover_after_ms.unwrap_or(turn.heartbeat_timeout_ms())));
        }
        (FaultKind::WorkFails, Role::Consumer(consumer)) => match recover_after_ms {
            Some(duration_ms) => consumer.failing.until = turn.clock.now.after(duration_ms),
            None => consumer.failing.next = true,
        },
        _ => client.crash(recover_after_ms, turn),
    }
}

/// In a search everything recovers, and failing work fails once.
pub fn strike_as_searched(net: &mut Network, kind: FaultKind, actor: Actor) {
    strike(net, kind, actor, (kind != FaultKind::WorkFails).then_some(DEFAULT_RECOVERY_MS));
}
