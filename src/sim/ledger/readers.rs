//! Counts a job in a stream once for each reader.
//!
//! A message that a reader may still be sent, on its present connection or on a later one, is a copy in that reader's
//! leg. So it waits until the reader is past it for good, and only then can it be lost.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::job::Leg;
use super::jobs::Jobs;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{CopyId, Name, Ordered, Reader, Removal};
use crate::sim::turn::Effects;
use crate::sim::{EventKind, JobState};

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Progress {
    /// What lies before the earliest offset at which it has started is no business of its own.
    since: u64,
    /// The least offset that it may still be sent.
    pub ahead: u64,
    /// Its latest subscription, as the broker names it.
    pub subscription: Option<Rc<Reader>>,
    /// Where that had got to when it ended.
    pub left_at: u64,
    /// How many messages retention has deleted before it did their work.
    pub missed: u64,
}

/// One stream, as the ledger knows it.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Readers {
    queue: Name,
    /// By offset, each with how many were written before it.
    copies: Ordered<(u64, CopyId)>,
    /// Retention has deleted what lies before this offset.
    pub start: u64,
    pub all: BTreeMap<Rc<Reader>, Progress>,
}

fn copies_in(copies: &Ordered<(u64, CopyId)>, offsets: Range<u64>) -> impl Iterator<Item = (u64, &CopyId)> {
    let all = std::iter::successors(copies.entry_from(offsets.start), |(at, _)| copies.entry_from(at + 1));
    all.map(|(offset, (_, copy))| (*offset, copy)).take_while(move |(offset, _)| *offset < offsets.end)
}

fn of_reader(copy: &CopyId, reader: &Rc<Reader>) -> CopyId {
    CopyId { reader: Some(reader.clone()), ..copy.clone() }
}

impl Readers {
    pub fn new(queue: Name) -> Self {
        Self { queue, ..Self::default() }
    }

    /// How many messages have been written from this offset on.
    pub fn count_from(&self, offset: u64) -> u64 {
        let ends = self.copies.first_from(offset).zip(self.copies.values().next_back());
        ends.map_or(0, |((first, _), (last, _))| last - first + 1)
    }

    pub fn append(&mut self, offset: u64, copy: &CopyId, jobs: &mut Jobs, effects: &mut Effects) {
        let earlier = self.copies.values().next_back().map_or(0, |(earlier, _)| earlier + 1);
        self.copies.insert(offset, (earlier, copy.clone()));
        for (reader, progress) in self.all.iter().filter(|(_, progress)| progress.since <= offset) {
            jobs.expect(&of_reader(copy, reader), i32::from(progress.ahead <= offset), effects);
        }
    }

    /// A stream holds a copy for each delivery until that is settled. Which messages pass a filter is not known
    /// beforehand, so a reader that has one is counted only for what it does.
    pub fn deliver(&self, copy: &CopyId, jobs: &mut Jobs, effects: &mut Effects) {
        let progress = copy.reader.as_ref().and_then(|reader| self.all.get(reader));
        let leg = jobs.expect(copy, 1, effects);
        (leg.is_rejected, leg.is_excused) = (false, progress.is_none_or(|it| it.since == u64::MAX));
    }

    /// Adds the reader if it is new.
    pub fn subscribe(&mut self, reader: &Rc<Reader>, subscription: &Rc<Reader>) -> &Progress {
        let new = Progress { since: u64::MAX, ahead: u64::MAX, subscription: None, left_at: 0, missed: 0 };
        let progress = self.all.entry(reader.clone()).or_insert(new);
        progress.subscription = Some(subscription.clone());
        progress
    }

    /// From now on, the reader may be sent only what lies at `ahead` or later.
    pub fn move_to(&mut self, reader: &Rc<Reader>, ahead: u64, jobs: &mut Jobs, effects: &mut Effects) {
        let Some(progress) = self.all.get_mut(reader) else { return };
        let was = std::mem::replace(&mut progress.ahead, ahead);
        progress.since = progress.since.min(ahead);
        for (_, copy) in copies_in(&self.copies, ahead..was) {
            jobs.expect(&of_reader(copy, reader), 1, effects);
        }
        for (offset, copy) in copies_in(&self.copies, was..ahead) {
            let copy = of_reader(copy, reader);
            jobs.change_leg(&copy, -1, effects);
            if offset < self.start {
                progress.missed += jobs.overtake(&copy, &self.queue, effects);
            }
        }
    }

    /// Nobody can read these offsets any more.
    pub fn end(&mut self, offsets: Range<u64>, cause: Removal, jobs: &mut Jobs, effects: &mut Effects) {
        while let Some((offset, _)) = { copies_in(&self.copies, offsets.clone()).next() }
            && let Some((_, own)) = self.copies.remove(offset)
        {
            if cause == Removal::Retention {
                jobs.overtake(&own, &self.queue, effects);
            }
            for (reader, progress) in self.all.iter_mut().filter(|(_, progress)| progress.ahead <= offset) {
                let copy = of_reader(&own, reader);
                let leg = jobs.change_leg(&copy, -1, effects);
                match cause {
                    Removal::Retention => progress.missed += jobs.overtake(&copy, &self.queue, effects),
                    Removal::QueueDeleted { .. } => leg.discarded = true,
                    _ => {}
                }
            }
        }
        // A power cut has the offsets used again, for messages that every reader is meant to get.
        for progress in
            self.all.values_mut().filter(|it| cause == Removal::NotSynced && it.since <= offsets.end)
        {
            progress.since = progress.since.min(offsets.start);
        }
    }

    /// The reader is not coming back, so what it has not done is no longer expected of it.
    pub fn remove(&mut self, reader: &Rc<Reader>, jobs: &mut Jobs, effects: &mut Effects) {
        let Some(progress) = self.all.remove(reader) else { return };
        for (offset, copy) in copies_in(&self.copies, progress.since..u64::MAX) {
            let leg =
                jobs.change_leg(&of_reader(copy, reader), -i32::from(progress.ahead <= offset), effects);
            leg.is_excused |= leg.state == JobState::Waiting;
        }
    }
}

impl Jobs {
    pub fn reject_as_reader(&mut self, copy: &CopyId, effects: &mut Effects) {
        self.expect(copy, -1, effects).is_rejected = true;
    }

    /// Changes a reader's leg, and has it counted afresh.
    fn expect(&mut self, copy: &CopyId, copies: i32, effects: &mut Effects) -> &mut Leg {
        effects.recount.push((copy.label.into(), Some(copy.first_queue.clone())));
        let leg = self.change_leg(copy, copies, effects);
        leg.is_excused &= copies < 0;
        leg
    }

    /// Retention has deleted a message. Gives 1 if that leg was counted as waiting for it and had not been sent it.
    fn overtake(&mut self, copy: &CopyId, queue: &Name, effects: &mut Effects) -> u64 {
        let leg = self.change_leg(copy, 0, effects);
        leg.discarded = true;
        let is_missed =
            leg.is_counted && leg.state == JobState::Waiting && (leg.copies == 0 || copy.reader.is_none());
        if is_missed {
            let (queue, reader) = (queue.clone(), copy.reader.clone());
            effects.emit(Some(copy.label.into()), || EventKind::Overtaken { queue, reader });
        }
        is_missed.into()
    }
}
