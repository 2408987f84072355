//! The world as a search sees it: choices with no regard to time, and names for them.

use super::clients::consumer::Stage;
use super::clients::work;
use super::net::line::{Down, Up};
use super::{
    Actor, Choice, Effects, Health, JobNo, Move, MoveKind, RecordedStep, Run, Slot, StepKind, World,
};
use crate::broker::{Millis, Timer};
use crate::scenario::FaultKind;

/// A search tries this many variants of one message at most.
const MOST_VARIANTS: u32 = 64;

impl World {
    /// Everything that can happen next without a fault, however long each part may take.
    pub fn enabled(&self, choices: &mut Vec<Choice>) {
        for actor in self.actors() {
            self.offer(actor, &mut |_, choice| match (choice.happening, actor) {
                (StepKind::Deadline, _) => choices.extend(self.timers().map(|(choice, _)| choice)),
                (StepKind::Commit, Actor::Client(slot)) => {
                    choices.extend(
                        (0..self.variants(slot).min(MOST_VARIANTS)).map(|pick| Choice { pick, ..choice }),
                    );
                }
                _ => choices.push(choice),
            });
        }
    }

    /// The faults of one kind that can strike now.
    pub fn enabled_faults(&self, kind: FaultKind, choices: &mut Vec<Choice>) {
        let struck = self.actors().filter(|actor| self.immunity(kind, *actor).is_none());
        choices.extend(struck.map(|actor| Choice::new(StepKind::Fault(kind), actor)));
    }

    fn variants(&self, slot: Slot) -> u32 {
        let reads_bodies = self.scenario.consumers.iter().any(|consumer| consumer.fail_matching.is_some());
        self.clients[slot].as_publisher().map_or(1, |publisher| publisher.recipe.variants(reads_bodies))
    }

    /// Whether some publisher has more variants of its message than [`enabled`](Self::enabled) lists.
    pub fn has_unlisted_variants(&self) -> bool {
        (0..self.clients.len()).any(|slot| self.variants(slot) > MOST_VARIANTS)
    }

    fn timers(&self) -> impl Iterator<Item = (Choice, Millis)> {
        self.broker.query_timers().into_iter().filter_map(|(timer, at)| {
            let of_queue = |happening, queue| {
                Some(Choice::new(happening, Actor::Queue(*self.slots.queues.get(&queue)?)))
            };
            let choice = match timer {
                Timer::MessageTtl { queue } => of_queue(StepKind::MessageExpires, queue)?,
                Timer::QueueExpiry { queue } => of_queue(StepKind::QueueExpires, queue)?,
                Timer::ConsumerTimeout { conn, .. } => {
                    let slot = super::net::line::slot_of(&conn)
                        .filter(|slot| self.conn_of(*slot).as_ref() == Some(&conn))?;
                    let stalls = self.stalls(slot, at.since(self.broker.query_now()));
                    stalls.then_some(Choice::new(StepKind::ConsumerTimeout, Actor::Client(slot)))?
                }
            };
            Some((choice, at))
        })
    }

    /// Whether a consumer can sit on a delivery for this long. One that is merely working cannot.
    fn stalls(&self, slot: Slot, timeout_ms: u64) -> bool {
        let client = &self.clients[slot];
        client.as_consumer().is_some_and(|consumer| {
            let settings = &consumer.settings;
            let longest_ms = settings.work_ms.max(settings.work_max_ms.unwrap_or(0));
            let slow = consumer.inbox.front().is_some_and(|held| {
                held.needs_ack
                    && longest_ms.saturating_add(work::dots_ms(settings, &held.delivery.message))
                        >= timeout_ms
            });
            client.line.health == Health::Hung || !consumer.kept.is_empty() || slow
        })
    }

    /// Whether this consumer's next step is the end of its work, and nothing has yet doomed it.
    pub fn is_about_to_work(&self, actor: Actor) -> bool {
        let Actor::Client(slot) = actor else { return false };
        let consumer = self.clients[slot].as_consumer().filter(|consumer| !consumer.failing.next);
        consumer.and_then(|consumer| consumer.task).is_some_and(|task| task.stage == Stage::Work)
    }

    /// Whether this consumer's settings make its work fail by chance or for a while.
    pub fn fails_now_and_then(&self, actor: Actor) -> bool {
        let Actor::Client(slot) = actor else { return false };
        let settings = self.clients[slot].as_consumer().map(|consumer| &consumer.settings);
        settings.is_some_and(|settings| {
            (1..100).contains(&settings.fail_percent) || settings.fail_during.is_some()
        })
    }

    pub fn has_passing_failures(&self) -> bool {
        self.actors().any(|actor| self.fails_now_and_then(actor))
    }

    /// Drops what only people look at.
    pub fn forget_finished_jobs(&mut self) {
        self.jobs.forgets_finished = true;
    }

    fn job_of(&self, choice: Choice) -> Option<JobNo> {
        let Actor::Client(slot) = choice.actor else { return None };
        let client = &self.clients[slot];
        match choice.happening {
            StepKind::Send => Some(client.as_publisher()?.unsent.front()?.0),
            StepKind::Resend => Some(client.as_publisher()?.retries.front()?.0),
            StepKind::Work | StepKind::Settle => Some(client.as_consumer()?.inbox.front()?.job()),
            StepKind::Arrive => match &client.line.up.front()?.frame {
                Up::Publish { message, .. } => Some(message.label.into()),
                Up::Settle(settle) => Some(settle.job),
            },
            StepKind::Receive => match &client.line.down.front()?.frame {
                Down::Deliver { delivery, .. } => Some(delivery.copy.label.into()),
                Down::Confirm { job, .. } | Down::Return { job, .. } => Some(*job),
                Down::Close { .. } => None,
            },
            _ => None,
        }
    }

    fn name(&self, choice: Choice) -> RecordedStep {
        let job = self.job_of(choice).and_then(|job| Some(self.jobs.live.get(job.0)?.id.clone()));
        RecordedStep { what: choice.happening, target: self.name_of(choice.actor), job, pick: choice.pick }
    }

    pub(super) fn choice_named(&self, step: &RecordedStep) -> Result<Choice, String> {
        let mut choices = Vec::new();
        match step.what {
            StepKind::Fault(kind) => self.enabled_faults(kind, &mut choices),
            _ => self.enabled(&mut choices),
        }
        let target = if step.target.is_empty() { "the broker" } else { &step.target };
        let found =
            choices.into_iter().find(|choice| choice.happening == step.what && self.name(*choice) == *step);
        found.ok_or_else(|| format!("{target} can no longer take the recorded step"))
    }

    /// When a choice would happen if it were not hurried or held back. A fault comes halfway through a hop,
    /// so that what it catches on the wire is seen there.
    fn natural_time(&self, choice: Choice) -> Millis {
        let mut time = match choice.happening {
            StepKind::Fault(_) => self.now().after(self.scenario.latency_ms / 2),
            _ => self.timers().find(|(timer, _)| *timer == choice).map_or(self.now(), |(_, at)| at),
        };
        self.offer(choice.actor, &mut |due, offered| {
            if offered == choice
                || (offered.happening == StepKind::Commit && choice.happening == StepKind::Commit)
            {
                time = due.at;
            }
        });
        time.max(self.now())
    }

    /// Of some enabled choices, the one that playing would take.
    pub fn soonest(&self, choices: &[Choice]) -> Option<Choice> {
        choices.iter().copied().min_by_key(|choice| self.natural_time(*choice))
    }

    /// Takes a step at its natural time, and adds it to a run that began with this world.
    pub fn step_into(&mut self, choice: Choice, run: &mut Run, effects: &mut Effects) {
        self.clock.now = self.natural_time(choice);
        run.moves.push(Move {
            at_ms: self.now().0,
            after: None,
            kind: MoveKind::Step(self.name(choice)),
            ledger: None,
        });
        self.step(choice, effects);
        (run.jobs, run.until_ms, run.after) = (self.job_bound, self.now().0, Some(0));
        (run.steps, run.ledger) = (Some(self.steps), Some(self.ledger().checksum()));
    }
}
