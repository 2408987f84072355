//! The world as a search sees it: choices with no regard to time, names for them, and what it may read.

mod probe;
mod state;

use std::rc::Rc;

pub use probe::{ClientProbe, Incoming};

use super::net::line::{Down, Up};
use super::turn::Mode;
use super::{
    Choice, ClientId, ConnectionStep, Effects, JobNo, Move, MoveKind, PublisherStep, QueueId, QueueStep,
    RecordedStep, Run, StepKind, World, WorldStep, faults,
};
use crate::broker::{Millis, Name, Timer};
use crate::scenario::{FaultKind, Scenario};

impl World {
    /// The start of a search in which each publisher has at most `jobs` jobs. The scenario must be valid.
    pub fn for_search(scenario: Rc<Scenario>, jobs: u32) -> Self {
        Self::in_mode(scenario, Mode::Search { jobs })
    }

    /// Adds all that can happen next, however long it may take, other than faults and [timers](Self::timers).
    /// A commit is listed once, with its first variant.
    pub fn enabled(&self, choices: &mut Vec<Choice>) {
        for actor in self.actors() {
            self.offer(actor, &mut |_, choice| {
                if choice != Choice::World(WorldStep::Deadline) {
                    choices.push(choice);
                }
            });
        }
    }

    /// The broker's timers that are running, each with when it would fire.
    pub fn timers(&self) -> impl Iterator<Item = (Choice, Millis)> {
        let unacked = self.queue_names().filter_map(|queue| {
            let at = self.broker().query_unacked_expiry(queue)?;
            Some((Timer::UnackedTtl { queue: queue.clone() }, at))
        });
        let mut delays = 0..;
        self.broker().query_timers().into_iter().chain(unacked).filter_map(move |(timer, at)| {
            let of_queue = |queue: Name, step| Some(Choice::Queue(self.host().disks().id(&queue)?, step));
            let choice = match timer {
                Timer::MessageTtl { queue } => of_queue(queue, QueueStep::MessageExpires)?,
                Timer::UnackedTtl { queue } => of_queue(queue, QueueStep::UnackedExpire)?,
                Timer::DeadLetterRetry { queue } => of_queue(queue, QueueStep::RetryDeadLetters)?,
                Timer::RetryDelay { queue } => of_queue(queue, QueueStep::RetryDelayEnds)?,
                Timer::QueueExpiry { queue } => of_queue(queue, QueueStep::QueueExpires)?,
                Timer::Delay { .. } => Choice::World(WorldStep::DelayEnds { nth: delays.next()? }),
                Timer::ConsumerTimeout { conn, .. } => {
                    let id = self.host().client_of(&conn)?;
                    let is_live = self.clients()[id].line.conn() == Some(conn);
                    is_live.then_some(Choice::Connection(id, ConnectionStep::ConsumerTimeout))?
                }
            };
            Some((choice, at))
        })
    }

    /// The faults of one kind that can strike now.
    pub fn enabled_faults(&self, kind: FaultKind) -> impl Iterator<Item = Choice> {
        faults::targets(kind, self.host(), self.clients()).map(move |actor| Choice::Fault(kind, actor))
    }

    /// In order of id.
    pub fn probes(&self) -> impl Iterator<Item = ClientProbe<'_>> {
        self.clients().iter().map(ClientProbe)
    }

    pub fn probe(&self, id: ClientId) -> ClientProbe<'_> {
        ClientProbe(&self.clients()[id])
    }

    /// In order of id.
    pub fn queue_names(&self) -> impl Iterator<Item = &Name> {
        let disks = self.host().disks();
        disks.ids().map(|id| &disks[id].queue)
    }

    pub fn replicas_down(&self, id: QueueId) -> usize {
        self.host().disks()[id].replicas_down.len()
    }

    /// Whose connection this is, and if the client has lost it, which of its dead connections.
    pub fn connection_owner(&self, conn: &str) -> Option<(ClientId, Option<usize>)> {
        let id = self.host().client_of(conn)?;
        Some((id, self.clients()[id].line.dead.iter().position(|dead| *dead.conn == *conn)))
    }

    fn job_of(&self, choice: Choice) -> Option<JobNo> {
        let clients = self.clients();
        match choice {
            Choice::Publisher(id, PublisherStep::Send) => Some(clients[id].as_publisher()?.unsent.front()?.0),
            Choice::Publisher(id, PublisherStep::Resend) => {
                Some(clients[id].as_publisher()?.retries.front()?.0)
            }
            Choice::Consumer(id, _) => Some(clients[id].as_consumer()?.inbox.front()?.job()),
            Choice::Connection(id, ConnectionStep::Arrive) => match &clients[id].line.up.front()?.frame {
                Up::Publish { message, .. } | Up::Republish { message, .. } => Some(message.label.into()),
                Up::Settle(settle) => Some(settle.job),
            },
            Choice::Connection(id, ConnectionStep::Receive) => match &clients[id].line.down.front()?.frame {
                Down::Deliver { delivery, .. } => Some(delivery.copy.label.into()),
                Down::Confirm { job, .. } | Down::Return { job, .. } => Some(*job),
                Down::Close { .. } | Down::Cancel { .. } => None,
            },
            _ => None,
        }
    }

    /// An enabled choice as a run stores it.
    pub fn name(&self, choice: Choice) -> RecordedStep {
        let (target, job) = match choice {
            Choice::World(WorldStep::DelayEnds { nth })
                if let Some(Timer::Delay { exchange, label, .. }) = self.host().delay_timer(nth) =>
            {
                (exchange, Some(label.into()))
            }
            _ => (choice.actor().name(self.host(), self.clients()), self.job_of(choice)),
        };
        let job = job.and_then(|job| Some(self.job_table().live.get(job.0)?.id.clone()));
        let (what, pick) = choice.stored();
        RecordedStep { what, target, job, pick }
    }

    pub fn choice_named(&self, step: &RecordedStep) -> Result<Choice, String> {
        let mut choices = Vec::new();
        if let StepKind::Fault(kind) = step.what {
            choices.extend(self.enabled_faults(kind));
        } else {
            self.enabled(&mut choices);
            choices.extend(self.timers().map(|(choice, _)| choice));
        }
        let mut alike = choices.into_iter().filter(|choice| choice.stored().0 == step.what);
        let found = alike.find_map(|choice| {
            Some(choice.with_variant(step.pick)).filter(|choice| self.name(*choice) == *step)
        });
        let target = if step.target.is_empty() { "the broker" } else { &step.target };
        found.ok_or_else(|| format!("{target} can no longer take the recorded step"))
    }

    /// When a choice would happen if it were not hurried or held back. A fault comes halfway through a hop,
    /// so that what it catches on the wire is seen there.
    pub fn natural_time(&self, choice: Choice) -> Millis {
        let mut time = match choice {
            Choice::Fault(..) => self.now().after(self.scenario().latency_ms / 2),
            _ => self.timers().find(|(timer, _)| *timer == choice).map_or(self.now(), |(_, at)| at),
        };
        self.offer(choice.actor(), &mut |due, offered| {
            if offered == choice.with_variant(0) {
                time = due.at;
            }
        });
        time.max(self.now())
    }

    /// Takes a step at its natural time, and adds it to a run that began with this world.
    pub fn step_into(&mut self, choice: Choice, run: &mut Run, effects: &mut Effects) {
        self.set_now(self.natural_time(choice));
        let kind = MoveKind::Step(self.name(choice));
        run.moves.push(Move { at_ms: self.now().0, after: None, kind, ledger: None });
        self.step(choice, effects);
        (run.jobs, run.until_ms, run.after) = (self.job_bound(), self.now().0, Some(0));
        (run.steps, run.ledger) = (Some(self.step_count()), Some(self.ledger().checksum()));
    }
}
