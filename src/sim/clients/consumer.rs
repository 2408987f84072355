//! A consumer: the deliveries it holds, and the order in which it works and settles.

use std::rc::Rc;

use super::busy::BusyTime;
use super::forwards::{Forwards, Unanswered};
use super::offsets::Offsets;
use super::received::Received;
use super::retry::Retrying;
use super::work::{self, Failing};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Delivery, Millis, Name};
use crate::scenario::{AckMode, Consumer, KeepOffset, OnFailure};
use crate::sim::fifo::Fifo;
use crate::sim::net::line::{Line, Settle, Up};
use crate::sim::turn::{Due, Turn};
use crate::sim::{Casualty, ConsumerStep, EventKind, Health, JobNo, Settlement};

const DROPPED_SHOWN: usize = 8;

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Held {
    pub delivery: Delivery,
    pub attempt: u32,
    pub needs_ack: bool,
    pub worked: bool,
    /// In a search, which has no clock: the longest that the work ahead of it could take when it came.
    pub wait_ms: u64,
}

impl Held {
    pub fn job(&self) -> JobNo {
        self.delivery.copy.label.into()
    }

    pub fn settlement(&self, how: Settlement) -> Settle {
        Settle {
            how,
            delivery_tag: self.delivery.delivery_tag,
            multiple: false,
            on_another_channel: false,
            repeated: false,
            job: self.job(),
            queue: self.delivery.queue.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum Stage {
    KeepOffsetFirst,
    AckFirst,
    Work,
    /// Keeps the offset of a message that is dealt with, and settles it so if it is still to be settled.
    KeepOffset(Option<Settlement>),
    Settle(Settlement),
}

impl Stage {
    pub fn gives_back(self) -> bool {
        matches!(self, Self::Settle(how) | Self::KeepOffset(Some(how)) if how != Settlement::Ack)
    }
}

/// What an automatic consumer is doing with the front of its inbox.
#[derive(Clone, Copy, Debug, Pack, Unpack)]
pub struct Task {
    pub stage: Stage,
    pub began: Millis,
    pub due: Due,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct ConsumerState {
    pub settings: Rc<Consumer>,
    pub inbox: Fifo<Held>,
    pub task: Option<Task>,
    /// Deliveries it has moved on from without settling them.
    pub kept: Fifo<Held>,
    pub failing: Failing,
    pub forwards: Forwards,
    pub retrying: Option<Retrying>,
    pub offsets: Offsets,
    pub last_settled: Option<Settle>,
    pub received: Received,
    pub worked_total: u64,
    /// The time spent on work that has ended, in whatever way.
    busy: BusyTime,
    /// What it held when it last went down: job, whether worked, and the queue that will take it back.
    pub dropped: Rc<[(JobNo, bool, Option<Name>)]>,
}

/// The process died of a failure in its work.
#[must_use]
pub struct Died(pub bool);

impl ConsumerState {
    pub fn new(settings: Consumer, now: Millis) -> Self {
        Self {
            settings: Rc::new(settings),
            inbox: Fifo::default(),
            task: None,
            kept: Fifo::default(),
            failing: Failing::default(),
            forwards: Forwards::default(),
            retrying: None,
            offsets: Offsets::default(),
            last_settled: None,
            received: Received::default(),
            worked_total: 0,
            busy: BusyTime::default().joining(now),
            dropped: Rc::default(),
        }
    }

    pub fn with_tallies_of(self, earlier: &Self, now: Millis) -> Self {
        Self { worked_total: earlier.worked_total, busy: earlier.busy.joining(now), ..self }
    }

    /// Oldest first.
    pub fn held(&self) -> impl Iterator<Item = &Held> {
        self.kept.iter().chain(self.inbox.iter())
    }

    /// With the work in hand.
    pub fn busy_by(&self, now: Millis) -> BusyTime {
        self.task.map_or(self.busy, |task| self.busy.with_work(task.began, task.due.at.min(now)))
    }

    pub fn end_task(&mut self, now: Millis) {
        (self.busy, self.task) = (self.busy_by(now), None);
    }

    pub fn change(&mut self, settings: Consumer, line: &mut Line, turn: &mut Turn) {
        if settings.ack != self.settings.ack {
            self.end_task(turn.clock.now);
        }
        self.settings = Rc::new(settings);
        self.begin_next(line, turn);
    }

    pub fn offer(&self, line: &Line, offer: &mut impl FnMut(Due, ConsumerStep)) {
        if let Some(task) = self.task.filter(|_| line.health != Health::Hung) {
            offer(
                task.due,
                if task.stage == Stage::Work { ConsumerStep::Work } else { ConsumerStep::Settle },
            );
        }
    }

    pub fn on_delivery(&mut self, line: &mut Line, mut held: Held, turn: &mut Turn) {
        if turn.mode.keeps_time() {
            self.received.note(&held.delivery, turn.clock.now);
        } else {
            let ahead = self.inbox.iter().map(|it| work::longest_ms(&self.settings, &it.delivery.message));
            let confirms_ms = self.inbox.len() as u64 * turn.scenario.confirm_wait_ms(&self.settings);
            held.wait_ms = ahead.fold(confirms_ms, u64::saturating_add);
        }
        self.inbox.push(held);
        self.begin_next(line, turn);
    }

    pub fn begin_next(&mut self, line: &mut Line, turn: &mut Turn) {
        let is_free = self.task.is_none() && self.forwards.unanswered.is_empty() && self.retrying.is_none();
        let Some(held) = self.inbox.front().filter(|_| is_free) else { return };
        match (self.settings.ack, held.is_kept(KeepOffset::BeforeWork, &self.settings)) {
            (AckMode::ByHand, false) => {}
            (AckMode::ByHand, true) => self.offsets.keep(held, &line.name, turn),
            (_, true) => self.begin(Stage::KeepOffsetFirst, line, turn),
            (_, false) => self.begin_handling(line, turn),
        }
    }

    fn begin_handling(&mut self, line: &mut Line, turn: &mut Turn) {
        let acks_first =
            self.settings.ack == AckMode::BeforeWork && self.inbox.front().is_some_and(|held| held.needs_ack);
        self.begin(if acks_first { Stage::AckFirst } else { Stage::Work }, line, turn);
    }

    pub(super) fn begin(&mut self, stage: Stage, line: &mut Line, turn: &mut Turn) {
        let duration_ms = match self.inbox.front() {
            Some(held) if stage == Stage::Work && !held.worked => {
                work::duration_ms(&self.settings, held, &mut line.rng, turn)
            }
            _ => 0,
        };
        self.task = Some(Task { stage, began: turn.clock.now, due: turn.clock.after(duration_ms) });
    }

    /// Keeps the offset or sends the settlement that is due, before the work or after it.
    pub fn settle(&mut self, line: &mut Line, turn: &mut Turn) {
        let (Some(task), Some(held)) = (self.task.take(), self.inbox.front_mut()) else { return };
        if matches!(task.stage, Stage::KeepOffsetFirst | Stage::KeepOffset(_)) {
            self.offsets.keep(held, &line.name, turn);
        }
        let after_work = match task.stage {
            Stage::KeepOffsetFirst => return self.begin_handling(line, turn),
            Stage::KeepOffset(None) => return self.move_on(line, turn),
            Stage::KeepOffset(Some(how)) | Stage::Settle(how) => Some(how),
            Stage::AckFirst | Stage::Work => None,
        };
        held.needs_ack = false;
        let settle = held.settlement(after_work.unwrap_or(Settlement::Ack));
        self.send_settlement(settle, line, turn);
        match after_work {
            Some(_) => self.move_on(line, turn),
            None => self.begin(Stage::Work, line, turn),
        }
    }

    pub fn end_work(&mut self, line: &mut Line, turn: &mut Turn) -> Died {
        self.end_task(turn.clock.now);
        let Some(held) = self.inbox.front_mut() else { return Died(false) };
        let failed = !held.worked && work::fails(&self.settings, &mut self.failing, held, line, turn);
        if !failed {
            self.worked_total += work::finish(&self.settings, &mut self.forwards, held, line, turn);
        }
        if failed && self.settings.on_failure == OnFailure::Retry && self.republish(line, turn) {
            return Died(false);
        }
        let Some(held) = self.inbox.front() else { return Died(false) };
        let settlement = match (failed, self.settings.on_failure) {
            (false, _) => (self.settings.ack != AckMode::Never).then_some(Settlement::Ack),
            (true, OnFailure::Requeue) => Some(Settlement::Nack { requeue: true }),
            (true, OnFailure::RejectRequeue) => Some(Settlement::Reject { requeue: true }),
            (true, OnFailure::Reject | OnFailure::Retry) => Some(Settlement::Reject { requeue: false }),
            (true, OnFailure::Forget) => None,
            (true, OnFailure::Crash) => return Died(true),
        };
        let is_dealt_with = !failed || self.settings.on_failure == OnFailure::Reject;
        match settlement.filter(|_| held.needs_ack) {
            how if is_dealt_with && held.is_kept(KeepOffset::AfterWork, &self.settings) => {
                self.begin(Stage::KeepOffset(how), line, turn)
            }
            Some(how) => self.begin(Stage::Settle(how), line, turn),
            None => self.move_on(line, turn),
        }
        Died(false)
    }

    pub(super) fn move_on(&mut self, line: &mut Line, turn: &mut Turn) {
        match self.inbox.pop() {
            Some(held) if held.needs_ack => {
                turn.effects.emit(Some(held.job()), || EventKind::LeftUnacked { client: line.name.clone() });
                self.kept.push(held);
            }
            Some(held) => _ = turn.jobs.change_leg(&held.delivery.copy, -1, turn.effects),
            None => {}
        }
        self.begin_next(line, turn);
    }

    /// The broker answers for a forward or a retry. A confirm of a reply on the same channel is ignored.
    pub fn on_confirm(&mut self, job: JobNo, accepted: bool, line: &mut Line, turn: &mut Turn) {
        if self.on_retry_answer(job, accepted, line, turn) {
            return;
        }
        let Some(Unanswered { source, .. }) = self.forwards.unanswered.remove(|it| it.forward == job) else {
            return;
        };
        let client = line.name.clone();
        if accepted {
            turn.effects.emit(Some(job), || EventKind::Confirmed { client });
            turn.jobs.confirm(job);
        } else {
            turn.effects.emit(Some(job), || EventKind::Nacked { client });
            source.into_iter().for_each(|source| self.forwards.refused.push(source));
        }
        turn.jobs.release(job, turn.effects);
        for settle in std::mem::take(&mut self.forwards.withheld).iter() {
            self.send_settlement(settle.clone(), line, turn);
        }
        self.begin_next(line, turn);
    }

    pub fn send_settlement(&mut self, settle: Settle, line: &mut Line, turn: &mut Turn) {
        let Some(settle) = self.forwards.pass(settle) else { return };
        let Settle { how, multiple, job, .. } = settle;
        turn.effects.emit(Some(job), || EventKind::Settling { client: line.name.clone(), how, multiple });
        if self.settings.ack == AckMode::ByHand {
            self.last_settled = Some(settle.clone());
        }
        // Whatever can come back takes a millisecond, so that time passes in a loop with no other delay.
        line.send(Up::Settle(settle), u64::from(how != Settlement::Ack), turn);
    }

    /// Delivery tags die with their channel. A process that lives on still finishes the work in hand, and
    /// whatever the broker has already forgotten.
    pub fn on_disconnect(&mut self, line: &mut Line, survives: bool, turn: &mut Turn) {
        self.last_settled = None;
        self.forwards.forget(turn);
        self.abandon_retry(line, turn);
        let working = self.task.is_some_and(|task| task.stage == Stage::Work);
        let keeping = self.task.is_some_and(|task| matches!(task.stage, Stage::KeepOffset(_)));
        let goes_on = survives && line.health != Health::Hung;
        match self.inbox.front_mut() {
            Some(held) if goes_on && working => held.needs_ack = false,
            Some(held) if goes_on && keeping => {
                self.offsets.keep(held, &line.name, turn);
                self.task = None;
            }
            _ => self.end_task(turn.clock.now),
        }
        let mut dropped = Vec::new();
        let mut inbox = std::mem::take(&mut self.inbox);
        while let Some(held) = self.kept.pop().or_else(|| inbox.pop()) {
            if survives && !held.needs_ack {
                self.inbox.push(held);
                continue;
            }
            turn.effects.vanished(held.job(), &line.name, Casualty::Held { worked: held.worked });
            turn.jobs.change_leg(&held.delivery.copy, -1, turn.effects);
            if dropped.len() < DROPPED_SHOWN {
                let goes_back = held.needs_ack && held.delivery.copy.reader.is_none();
                dropped.push((held.job(), held.worked, goes_back.then_some(held.delivery.queue)));
            }
        }
        self.dropped = dropped.into();
        self.offsets.outdated_through = 0;
        self.begin_next(line, turn);
    }
}
