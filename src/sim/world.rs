//! One moment of a simulation, and the one transition function.
//!
//! Each actor offers what it can do next, and [`World::step`] makes one of those things happen. Playing,
//! replaying and searching differ only in how they choose.

use std::rc::Rc;

use super::clients::Clients;
use super::faults::{self, Schedule};
use super::ledger::jobs::Jobs;
use super::load::{Load, MAX_HELD_BYTES, STEP_WORK};
use super::net::{Host, Network};
use super::outside::{Outside, OutsideId, OutsideStep};
use super::turn::{Clock, Due, Effects, Mode, Turn};
use super::{Action, Actor, Choice, EventKind, Ledger, Rules, Run, Stop, WorldStep, act, change};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{BYTES_PER_EFFORT, Broker, Millis, Name, Site, Storage};
use crate::scenario::{NodeId, Problem, Scenario};

/// Cheap to clone, whatever it holds.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct World {
    scenario: Rc<Scenario>,
    /// The scenario as its rules [play it](Rules::playable).
    played: Rc<Scenario>,
    mode: Mode,
    rules: Rules,
    instance_bound: Option<u32>,
    clock: Clock,
    host: Host,
    clients: Clients,
    jobs: Jobs,
    schedule: Rc<Schedule>,
    steps: u64,
    load: Load,
}

impl World {
    /// The scenario must be valid. Every client starts connected. A `job_bound` makes it the start of a run
    /// that a search found.
    pub fn new(scenario: Rc<Scenario>, job_bound: Option<u32>) -> Self {
        Self::in_mode(scenario, Mode::for_bound(job_bound))
    }

    /// The start of a recorded run, under the rules that it was recorded with. A board that was only saved, with
    /// nothing played, need not keep its placeholders.
    pub(crate) fn for_run(scenario: Rc<Scenario>, run: &Run) -> Self {
        let has_begun = run.all_moves().next().is_some() || run.until_ms > 0 || run.steps > Some(0);
        let rules = if run.rules == Rules::Second && !has_begun { Rules::Third } else { run.rules };
        // With fewer than two, the instances would go by other names.
        let instance_bound = run.jobs.and(run.instances).map(|most| most.max(2));
        let world = Self::starting(scenario, Mode::for_bound(run.jobs), rules, instance_bound);
        world.host.programs.transcripts.take_in(&run.turns);
        world
    }

    /// For a world at its start: takes over what the programs of another run have done.
    pub(super) fn with_transcripts_of(mut self, other: &Self) -> Self {
        self.host.programs.transcripts = other.host.programs.transcripts.clone();
        self
    }

    pub(super) fn in_mode(scenario: Rc<Scenario>, mode: Mode) -> Self {
        Self::starting(scenario, mode, Rules::default(), None)
    }

    /// A world that outside clients may join.
    pub(super) fn live(scenario: Rc<Scenario>, storage: Storage, site: Site) -> Self {
        let broker = Broker::new(storage).running(scenario.rabbitmq).at(site);
        let host = Host::new(broker, Outside::new(&scenario.policies));
        Self::around(host, scenario, Mode::Play, Rules::default(), None)
    }

    fn starting(scenario: Rc<Scenario>, mode: Mode, rules: Rules, instance_bound: Option<u32>) -> Self {
        let broker = Broker::new(Storage::Deferred).running(scenario.rabbitmq);
        Self::around(Host::new(broker, Outside::default()), scenario, mode, rules, instance_bound)
    }

    fn around(
        host: Host,
        scenario: Rc<Scenario>,
        mode: Mode,
        rules: Rules,
        instance_bound: Option<u32>,
    ) -> Self {
        let mut world = Self {
            scenario: Rc::default(),
            played: Rc::new(Scenario { seed: scenario.seed, ..Scenario::on(scenario.rabbitmq) }),
            mode,
            rules,
            instance_bound,
            clock: Clock::default(),
            host,
            clients: Clients::default(),
            jobs: Jobs::default(),
            schedule: Rc::new(Schedule::new(scenario.seed)),
            steps: 0,
            load: Load::default(),
        };
        world.jobs.measures = (!matches!(mode, Mode::Search { .. })).then(Box::default);
        let effects = &mut Effects::default();
        world.network(effects).open_admin();
        world.become_scenario(scenario, &[], effects);
        world
    }

    pub fn now(&self) -> Millis {
        self.clock.now
    }

    pub(super) fn set_now(&mut self, now: Millis) {
        self.clock.now = now;
    }

    pub fn step_count(&self) -> u64 {
        self.steps
    }

    /// In a search and in the runs that it finds, how many jobs each publisher has.
    pub fn job_bound(&self) -> Option<u32> {
        self.mode.job_bound()
    }

    pub(super) fn is_searched(&self) -> bool {
        matches!(self.mode, Mode::Search { .. })
    }

    /// Has a world that is to be searched note which jobs are done out of order, as a played one does.
    pub fn watch_order(&mut self) {
        self.jobs.measures.get_or_insert_default();
    }

    /// In a run that a search found, how many instances of a card take part.
    pub fn instance_bound(&self) -> Option<u32> {
        self.instance_bound
    }

    pub fn ledger(&self) -> Ledger {
        self.jobs.ledger
    }

    pub fn scenario(&self) -> &Rc<Scenario> {
        &self.scenario
    }

    /// For `query_route`, `query_settings` and other reads.
    pub fn broker(&self) -> &Broker {
        self.host.broker()
    }

    pub(super) fn host(&self) -> &Host {
        &self.host
    }

    pub(super) fn clients(&self) -> &Clients {
        &self.clients
    }

    /// They are still counted, but no longer listed.
    pub(super) fn forget_finished_jobs(&mut self) {
        self.jobs.finished = Default::default();
    }

    pub(super) fn job_table(&self) -> &Jobs {
        &self.jobs
    }

    /// Why the run does not go on by itself, if it has reached a limit.
    pub fn stop(&self) -> Option<&Stop> {
        self.load.stop.as_ref().or((self.jobs.bytes_held() > MAX_HELD_BYTES).then_some(&Stop::Memory))
    }

    /// The work of all steps so far, in units that each cost about as much as one simple step.
    pub fn work(&self) -> u64 {
        self.load.work
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// How long the broker takes to notice a connection that has gone silent.
    pub fn heartbeat_timeout_ms(&self) -> u64 {
        self.rules.heartbeat_timeout_ms(&self.scenario)
    }

    /// While the broker is down, when it comes back.
    pub fn broker_back_at(&self) -> Option<Millis> {
        self.host.back_at()
    }

    pub(super) fn actors(&self) -> impl Iterator<Item = Actor> + use<> {
        Actor::all(&self.host, &self.clients)
    }

    /// What one actor can do next, and when it would if time decided.
    pub(super) fn offer(&self, actor: Actor, offer: &mut impl FnMut(Due, Choice)) {
        match actor {
            Actor::Client(id) => self.clients[id].offer(offer),
            Actor::Queue(id) => {
                self.host.disks()[id].offer(&mut |due, step| offer(due, Choice::Queue(id, step)))
            }
            Actor::Program(id) => {
                self.host.programs[id].offer(&mut |due, step| offer(due, Choice::Program(id, step)))
            }
            Actor::World => {
                let offer = &mut |due, step| offer(due, Choice::World(step));
                self.host.offer(offer);
                self.schedule.offer(offer);
            }
        }
    }

    /// Makes an enabled choice happen now. `effects` then describes this step alone.
    pub fn step(&mut self, choice: Choice, effects: &mut Effects) {
        self.begin_step(effects);
        let (mut net, schedule) = self.open(effects);
        match choice {
            Choice::Publisher(id, step) => {
                let (client, turn) = net.open(id);
                let earlier_bytes = turn.jobs.bytes_taken;
                client.step_publisher(step, turn);
                // A commit writes out its templates.
                turn.effects.work += (turn.jobs.bytes_taken - earlier_bytes) / BYTES_PER_EFFORT;
            }
            Choice::Consumer(id, step) => {
                let (client, turn) = net.open(id);
                client.step_consumer(step, turn);
            }
            Choice::Connection(id, step) => net.step_connection(id, step),
            Choice::Queue(id, step) => net.step_queue(id, step),
            Choice::Program(id, step) => net.step_program(id, step),
            Choice::World(WorldStep::BrokerUp) => net.start_broker(),
            Choice::World(WorldStep::Deadline) => net.advance_broker_clock(),
            Choice::World(WorldStep::DelayEnds { nth }) => net.end_delay(nth),
            Choice::World(WorldStep::ScheduledFault) => Rc::make_mut(schedule).strike_next(&mut net),
            Choice::World(WorldStep::Chaos) => Rc::make_mut(schedule).strike_at_random(&mut net),
            Choice::Fault(kind, actor) => faults::strike_as_searched(&mut net, kind, actor),
        }
        self.end_step(effects);
    }

    /// Takes a step that time has chosen. After a found run, this starts the broker's clock.
    pub(super) fn step_in_time(&mut self, choice: Choice, effects: &mut Effects) {
        if let Mode::FoundRun { jobs } = self.mode {
            self.mode = Mode::AfterFoundRun { jobs };
        }
        self.step(choice, effects);
    }

    /// Takes one step. After an error the world is half changed and must be dropped.
    pub(super) fn act(&mut self, action: &Action, effects: &mut Effects) -> Result<(), Problem> {
        self.load.try_again(&self.scenario);
        self.begin_step(effects);
        act::act(&mut self.network(effects), action)?;
        self.end_step(effects);
        Ok(())
    }

    /// Takes one step.
    pub(super) fn step_outside(&mut self, id: OutsideId, step: OutsideStep, effects: &mut Effects) {
        self.load.try_again(&self.scenario);
        self.begin_step(effects);
        self.network(effects).step_outside(id, step);
        self.end_step(effects);
    }

    /// The changes in `new` that RabbitMQ would refuse, each with its reply.
    pub(super) fn refusals(&self, new: &Rc<Scenario>) -> Vec<(NodeId, Name)> {
        change::refusals(self, &self.played, &self.rules.playable(new))
    }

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

    fn become_scenario(&mut self, new: Rc<Scenario>, recreated: &[(NodeId, Name)], effects: &mut Effects) {
        self.load.try_again(&new);
        let mut played = self.rules.playable(&new);
        if let Some(most) = self.instance_bound {
            played = Rc::new(played.with_instances_up_to(most));
        }
        let changed_queues = change::remove_old(&mut self.network(effects), &played, recreated);
        let old = std::mem::replace(&mut self.played, played);
        self.scenario = new;
        change::add_new(&mut self.network(effects), &old, &changed_queues);
        if self.mode == Mode::Play {
            Rc::make_mut(&mut self.schedule).change(&old, &self.scenario, self.clock.now, self.steps > 0);
        }
    }

    fn begin_step(&mut self, effects: &mut Effects) {
        self.steps += 1;
        effects.begin(self.steps, self.clock.now);
        // A search and its runs have no clock that could take a pause up again.
        self.host.pause_after(self.mode.keeps_time().then_some(STEP_WORK));
        effects.earlier_effort = self.broker().query_effort();
    }

    fn end_step(&mut self, effects: &mut Effects) {
        if !self.host.streams().is_empty() {
            self.network(effects).follow_readers();
        }
        // Most steps touch a client and the broker, and mark one job.
        let handled = (effects.touched.len() + effects.recount.len()) as u64 / 4;
        self.load.note_step(
            self.clock.now,
            1 + handled + effects.work + self.broker().query_effort() - effects.earlier_effort,
        );
        if let Some(stop) = effects.stop.take() {
            self.load.stop = Some(stop);
        }
        if !effects.recount.is_empty() {
            self.jobs.recount(!matches!(self.mode, Mode::Search { .. }), effects);
        }
    }

    pub(super) fn network<'a>(&'a mut self, effects: &'a mut Effects) -> Network<'a> {
        self.open(effects).0
    }

    fn open<'a>(&'a mut self, effects: &'a mut Effects) -> (Network<'a>, &'a mut Rc<Schedule>) {
        let Self {
            scenario: _,
            played: scenario,
            mode,
            rules,
            instance_bound: _,
            clock,
            host,
            clients,
            jobs,
            schedule,
            steps: _,
            load: _,
        } = self;
        (
            Network {
                host,
                clients,
                turn: Turn { clock, jobs, effects, scenario, mode: *mode, rules: *rules },
            },
            schedule,
        )
    }
}
