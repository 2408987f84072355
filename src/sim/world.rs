//! One moment of a simulation, and the one transition function.
//!
//! [`World::enabled`] lists what can happen and [`World::step`] makes one of those things happen. Playing,
//! replaying and searching differ only in how they choose.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::clients::client::Client;
use super::faults::Schedule;
use super::fifo::Fifo;
use super::ledger::jobs::Jobs;
use super::turn::{Clock, Due, Effects, Turn};
use super::{Actor, Choice, EventKind, JobNo, Ledger, Slot, StepKind};
use crate::broker::{Broker, Millis, Name, Operation, Storage, Timer};
use crate::scenario::Scenario;

/// Room for about two million queued messages.
pub const MAX_HELD_BYTES: u64 = 1_000_000_000;

/// What is pending for a queue outside the broker's rules: its disk and its replicas.
#[derive(Clone, Debug, Default)]
pub struct Disk {
    pub queue: Name,
    pub is_replicated: bool,
    pub stores: Fifo<Due>,
    /// One for each stopped replica: when it returns by itself.
    pub replicas_down: Vec<Option<Due>>,
}

/// The slots of the scenario's present clients and queues.
#[derive(Clone, Debug, Default)]
pub struct Slots {
    pub clients: BTreeMap<Name, Slot>,
    pub queues: BTreeMap<Name, Slot>,
}

/// Cheap to clone, whatever it holds.
#[derive(Clone, Debug)]
pub struct World {
    pub(super) scenario: Rc<Scenario>,
    /// In a search, and in the runs it finds: how many jobs each publisher has.
    pub(super) job_bound: Option<u32>,
    /// While a search chooses the steps, the broker's clock stands still.
    pub(super) keeps_time: bool,
    pub(super) clock: Clock,
    pub(super) broker: Broker,
    pub(super) broker_back: Option<Due>,
    /// Something may have been deleted since the topology was last declared.
    pub(super) needs_declaring: bool,
    pub(super) slots: Rc<Slots>,
    pub(super) clients: Vec<Rc<Client>>,
    pub(super) disks: Vec<Rc<Disk>>,
    pub(super) jobs: Jobs,
    pub(super) schedule: Rc<Schedule>,
    /// The job most lately seen going round and round, and the queue it returns to.
    pub(super) looping: Option<(JobNo, Name, u32)>,
    pub(super) steps: u64,
}

impl World {
    /// The scenario must be valid. Every client starts connected.
    pub fn new(scenario: Rc<Scenario>, job_bound: Option<u32>) -> Self {
        let mut world = Self {
            scenario: Rc::new(Scenario { seed: scenario.seed, ..Scenario::default() }),
            job_bound,
            keeps_time: job_bound.is_none(),
            clock: Clock::default(),
            broker: Broker::new(Storage::Deferred),
            broker_back: None,
            needs_declaring: true,
            slots: Rc::default(),
            clients: Vec::new(),
            disks: Vec::new(),
            jobs: Jobs::default(),
            schedule: Rc::new(Schedule::new(scenario.seed)),
            looping: None,
            steps: 0,
        };
        let effects = &mut Effects::default();
        world.open_admin(effects);
        world.become_scenario(scenario, &[], effects);
        world
    }

    pub fn now(&self) -> Millis {
        self.clock.now
    }

    pub fn set_now(&mut self, now: Millis) {
        self.clock.now = now;
    }

    pub fn step_count(&self) -> u64 {
        self.steps
    }

    pub fn job_bound(&self) -> Option<u32> {
        self.job_bound
    }

    pub fn job_table(&self) -> &Jobs {
        &self.jobs
    }

    pub fn ledger(&self) -> Ledger {
        self.jobs.ledger
    }

    pub fn scenario(&self) -> &Rc<Scenario> {
        &self.scenario
    }

    /// For `query_route`, `query_queue_settings` and other reads.
    pub fn broker(&self) -> &Broker {
        &self.broker
    }

    /// The jobs in hand take more than [`MAX_HELD_BYTES`]. Playing then stops until some are taken away.
    pub fn is_overfull(&self) -> bool {
        self.jobs.bytes_held() > MAX_HELD_BYTES
    }

    /// While the broker is down, when it comes back.
    pub fn broker_back_at(&self) -> Option<Millis> {
        self.broker_back.map(|due| due.at)
    }

    pub(super) fn actors(&self) -> impl Iterator<Item = Actor> + use<> {
        let (clients, disks) = (0..self.clients.len(), 0..self.disks.len());
        clients.map(Actor::Client).chain(disks.map(Actor::Queue)).chain([Actor::World])
    }

    /// What one actor can do next, and when it would if time decided.
    pub(super) fn offer(&self, actor: Actor, offer: &mut impl FnMut(Due, Choice)) {
        let offer = &mut |due, happening, pick| offer(due, Choice { happening, actor, pick });
        match actor {
            Actor::Client(slot) => self.clients[slot].offer(offer),
            Actor::Queue(slot) => {
                let disk = &self.disks[slot];
                if let Some(due) = disk.stores.front().filter(|_| disk.replicas_down.len() < 2) {
                    offer(*due, StepKind::Store, 0);
                }
                for (pick, back) in (0..).zip(&disk.replicas_down) {
                    back.inspect(|due| offer(*due, StepKind::ReplicaUp, pick));
                }
            }
            Actor::World => {
                self.broker_back.inspect(|due| offer(*due, StepKind::BrokerUp, 0));
                if let Some(at) = self.broker.query_next_deadline() {
                    offer(Due { at, sequence: 0 }, StepKind::Deadline, 0);
                }
                self.schedule.offer(&mut |due, happening| offer(due, happening, 0));
            }
        }
    }

    /// Makes an enabled choice happen now. `effects` then describes this step alone.
    pub fn step(&mut self, choice: Choice, effects: &mut Effects) {
        self.begin_step(effects);
        let Choice { happening, actor, pick } = choice;
        match (actor, happening) {
            (_, StepKind::Fault(kind)) => self.strike_as_searched(kind, actor, effects),
            (Actor::Client(slot), StepKind::Arrive) => self.arrive(slot, effects),
            (Actor::Client(slot), StepKind::Notice) => self.notice(slot, pick as usize, effects),
            (Actor::Client(slot), StepKind::Recover) => self.recover(slot, effects),
            (Actor::Client(slot), StepKind::ConsumerTimeout) => {
                if let Some(conn) = self.conn_of(slot) {
                    self.ask(Operation::Fire(Timer::ConsumerTimeout { conn, ch: 1 }), effects);
                }
            }
            (Actor::Client(slot), _) => {
                let (client, mut turn) = self.turn(slot, effects);
                client.step(happening, pick, &mut turn);
            }
            (Actor::Queue(slot), _) => self.step_queue(slot, happening, pick as usize, effects),
            (Actor::World, StepKind::BrokerUp) => {
                self.broker_back = None;
                effects.emit(None, || EventKind::BrokerUp);
            }
            (Actor::World, StepKind::ScheduledFault) => self.strike_as_scheduled(effects),
            (Actor::World, StepKind::Chaos) => self.strike_at_random(effects),
            (Actor::World, _) => self.advance_broker_clock(effects),
        }
        self.end_step(effects);
    }

    fn step_queue(&mut self, slot: Slot, happening: StepKind, pick: usize, effects: &mut Effects) {
        let disk = self.disk_mut(slot, effects);
        let queue = disk.queue.clone();
        let operation = match happening {
            StepKind::Store => {
                disk.stores.pop();
                Operation::Store { queue }
            }
            StepKind::ReplicaUp => {
                disk.replicas_down.remove(pick);
                effects.emit(None, || EventKind::ReplicaUp { queue: queue.clone() });
                Operation::ReplicaUp { queue }
            }
            StepKind::MessageExpires => Operation::Fire(Timer::MessageTtl { queue }),
            _ => Operation::Fire(Timer::QueueExpiry { queue }),
        };
        self.ask(operation, effects);
    }

    pub(super) fn begin_step(&mut self, effects: &mut Effects) {
        self.steps += 1;
        effects.begin(self.steps, self.clock.now);
    }

    pub(super) fn end_step(&mut self, effects: &mut Effects) {
        if !effects.recount.is_empty() {
            self.jobs.recount(effects);
        }
    }

    /// Opens a client for changing.
    pub(super) fn turn<'a>(&'a mut self, slot: Slot, effects: &'a mut Effects) -> (&'a mut Client, Turn<'a>) {
        touch(Actor::Client(slot), effects);
        let turn = Turn {
            clock: &mut self.clock,
            jobs: &mut self.jobs,
            effects,
            latency_ms: self.scenario.latency_ms,
            searching: self.job_bound.is_some(),
        };
        (Rc::make_mut(&mut self.clients[slot]), turn)
    }

    pub(super) fn disk_mut(&mut self, slot: Slot, effects: &mut Effects) -> &mut Disk {
        touch(Actor::Queue(slot), effects);
        Rc::make_mut(&mut self.disks[slot])
    }

    pub(super) fn conn_of(&self, slot: Slot) -> Option<Name> {
        self.clients[slot].line.connection.as_ref().map(|connection| connection.conn.clone())
    }

    pub(super) fn client_named(&self, name: &str) -> Option<&Client> {
        self.slots.clients.get(name).map(|slot| &*self.clients[*slot])
    }

    pub(super) fn name_of(&self, actor: Actor) -> Name {
        match actor {
            Actor::Client(slot) => self.clients[slot].line.name.clone(),
            Actor::Queue(slot) => self.disks[slot].queue.clone(),
            Actor::World => Name::default(),
        }
    }
}

pub(super) fn touch(actor: Actor, effects: &mut Effects) {
    if effects.touched.last() != Some(&actor) {
        effects.touched.push(actor);
    }
}
