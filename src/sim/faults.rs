//! Faults: what each one does, and the two sources that strike unasked.

use std::rc::Rc;

use super::clients::client::Role;
use super::fifo::Fifo;
use super::net::line::HEARTBEAT_TIMEOUT_MS;
use super::rng::Rng;
use super::turn::{Due, Effects};
use super::{Actor, EventKind, Health, Slot, StepKind, World};
use crate::broker::{Millis, Operation};
use crate::scenario::{Chaos, Fault, FaultKind, NodeKind, Scenario};

/// How long the broker stays down unless told, and how long anything stays down in a search.
pub const DEFAULT_RECOVERY_MS: u64 = 1000;
const CHAOS_STREAM: u64 = u32::MAX as u64;

#[derive(Clone, Debug)]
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

    /// A fault comes after everything else in its millisecond.
    pub fn offer(&self, offer: &mut impl FnMut(Due, StepKind)) {
        if let Some(fault) = self.faults.front() {
            offer(Due { at: Millis(fault.at_ms), sequence: u64::MAX }, StepKind::ScheduledFault);
        }
        if let Some(at) = self.next_chaos {
            offer(Due { at, sequence: u64::MAX }, StepKind::Chaos);
        }
    }
}

impl World {
    /// The actor that a fault's `target` names.
    pub(super) fn fault_target(&self, kind: FaultKind, target: &str) -> Option<Actor> {
        match kind.target_kind() {
            None => Some(Actor::World),
            Some(NodeKind::Queue) => self.slots.queues.get(target).copied().map(Actor::Queue),
            Some(node) => {
                let slot = *self.slots.clients.get(target)?;
                (self.clients[slot].node().kind == node).then_some(Actor::Client(slot))
            }
        }
    }

    /// Why a fault cannot strike this actor now.
    pub(super) fn immunity(&self, kind: FaultKind, actor: Actor) -> Option<&'static str> {
        match actor {
            Actor::World if kind.target_kind().is_some() => Some("has no such fault"),
            Actor::World => self.broker_back.map(|_| "is already down"),
            Actor::Queue(slot) => {
                let disk = &self.disks[slot];
                match disk.replicas_down.len() {
                    _ if kind != FaultKind::ReplicaDown => Some("has no such fault"),
                    _ if !disk.is_replicated => Some("has no replicas: only a quorum queue does"),
                    2.. => Some("has only one replica left"),
                    _ => self.broker_back.map(|_| "is down with the broker"),
                }
            }
            Actor::Client(slot) => {
                let client = &self.clients[slot];
                let is_consumer = client.as_consumer().is_some();
                match (kind, client.line.health) {
                    _ if kind.target_kind()
                        != Some(if is_consumer { NodeKind::Consumer } else { NodeKind::Publisher }) =>
                    {
                        Some("has no such fault")
                    }
                    (_, Health::Crashed) => Some("has crashed; restart it first"),
                    (FaultKind::ConsumerCrash | FaultKind::PublisherCrash | FaultKind::WorkFails, _) => None,
                    (_, Health::Running) => None,
                    (_, Health::Hung) => Some("is hung"),
                    _ => Some("is not connected"),
                }
            }
        }
    }

    /// The actor must have no [`immunity`](Self::immunity).
    pub(super) fn strike(
        &mut self,
        kind: FaultKind,
        actor: Actor,
        recover_after_ms: Option<u64>,
        effects: &mut Effects,
    ) {
        effects.fault = Some(kind);
        effects.emit(None, || EventKind::Fault { kind, target: self.name_of(actor) });
        match actor {
            Actor::Client(slot) => self.strike_client(kind, slot, recover_after_ms, effects),
            Actor::Queue(slot) => {
                let back = recover_after_ms.map(|delay_ms| self.clock.after(delay_ms));
                let disk = self.disk_mut(slot, effects);
                disk.replicas_down.push(back);
                let queue = disk.queue.clone();
                self.ask(Operation::ReplicaDown { queue }, effects);
            }
            Actor::World => {
                self.strike_broker(kind, recover_after_ms.unwrap_or(DEFAULT_RECOVERY_MS), effects)
            }
        }
    }

    fn strike_client(
        &mut self,
        kind: FaultKind,
        slot: Slot,
        recover_after_ms: Option<u64>,
        effects: &mut Effects,
    ) {
        let (client, mut turn) = self.turn(slot, effects);
        let line = &mut client.line;
        match (kind, &mut client.role) {
            (FaultKind::PublisherDisconnect, _) => client.disconnect(recover_after_ms, &mut turn),
            (FaultKind::ConsumerHang, _) => {
                line.health = Health::Hung;
                line.back = recover_after_ms.map(|delay_ms| turn.clock.after(delay_ms));
            }
            (FaultKind::ConsumerDisconnect, _) => {
                line.cut(true, &mut turn);
                line.health = Health::CutOff;
                line.back = Some(turn.clock.after(recover_after_ms.unwrap_or(HEARTBEAT_TIMEOUT_MS)));
            }
            (FaultKind::WorkFails, Role::Consumer(consumer)) => match recover_after_ms {
                Some(duration_ms) => consumer.failing.until = turn.clock.now.after(duration_ms),
                None => consumer.failing.next = true,
            },
            _ => client.crash(recover_after_ms, &mut turn),
        }
    }

    fn strike_broker(&mut self, kind: FaultKind, down_ms: u64, effects: &mut Effects) {
        for slot in 0..self.clients.len() {
            let (client, mut turn) = self.turn(slot, effects);
            if client.line.connection.is_some() {
                client.disconnect(None, &mut turn);
            }
            client.line.dead.clear();
        }
        for slot in 0..self.disks.len() {
            if !self.disks[slot].stores.is_empty() || !self.disks[slot].replicas_down.is_empty() {
                let disk = self.disk_mut(slot, effects);
                (disk.stores, disk.replicas_down) = Default::default();
            }
        }
        self.ask(if kind == FaultKind::BrokerCrash { Operation::Crash } else { Operation::Restart }, effects);
        self.open_admin(effects);
        self.broker_back = Some(self.clock.after(down_ms));
    }

    /// In a search everything recovers, and failing work fails once.
    pub(super) fn strike_as_searched(&mut self, kind: FaultKind, actor: Actor, effects: &mut Effects) {
        self.strike(kind, actor, (kind != FaultKind::WorkFails).then_some(DEFAULT_RECOVERY_MS), effects);
    }

    /// A fault whose target is already down is passed over.
    pub(super) fn strike_as_scheduled(&mut self, effects: &mut Effects) {
        let Some(fault) = Rc::make_mut(&mut self.schedule).faults.pop() else { return };
        let target = self.fault_target(fault.kind, &fault.target);
        if let Some(actor) = target.filter(|actor| self.immunity(fault.kind, *actor).is_none()) {
            self.strike(fault.kind, actor, fault.recover_after_ms, effects);
        }
    }

    pub(super) fn strike_at_random(&mut self, effects: &mut Effects) {
        let scenario = self.scenario.clone();
        let Some(chaos) = &scenario.chaos else { return };
        let targets_of =
            |kind| self.actors().filter(|actor| self.immunity(kind, *actor).is_none()).collect::<Vec<_>>();
        let mut options: Vec<_> = chaos.kinds.iter().map(|kind| (*kind, targets_of(*kind))).collect();
        options.retain(|(_, targets)| !targets.is_empty());
        let schedule = Rc::make_mut(&mut self.schedule);
        schedule.chaos_struck += 1;
        schedule.plan_chaos(Some(chaos), self.clock.now);
        if !options.is_empty() {
            let (kind, targets) = &options[schedule.rng.below(options.len() as u64) as usize];
            let actor = targets[schedule.rng.below(targets.len() as u64) as usize];
            self.strike(
                *kind,
                actor,
                (*kind != FaultKind::WorkFails).then_some(chaos.recover_after_ms),
                effects,
            );
        }
    }
}
