//! How long jobs waited, and which were done out of turn. It is part of a world, so it rewinds with it.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use imbl::OrdMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::job::{Job, Leg};
use super::jobs::Jobs;
use crate::broker::pack::{Pack, Unpack, pack_items, unpack_items};
use crate::broker::{CopyId, Millis, Name, Ordered, Reader};
use crate::sim::JobNo;
use crate::sim::fifo::Fifo;

/// With more different waiting times than this, they are rounded down to this many binary digits.
const MOST_EXACT_WAITS: usize = 10_000;
const ROUNDED_DIGITS: u32 = 10;
const OVERTAKEN_KEPT: usize = 100;
const LANES_ALWAYS_KEPT: usize = 1000;

/// A hash of a job's publisher and routing key. Order is expected only within a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
struct Lane(u64);

impl Lane {
    fn of(job: &Job) -> Self {
        Self(xxh3_64_with_seed(job.message.routing_key.as_bytes(), job.publisher))
    }
}

type LaneInQueue = (Lane, Name, Option<Rc<Reader>>);

/// The jobs that waited equally long.
#[derive(Clone, Copy, Debug, Pack, Unpack)]
pub struct Waited {
    pub jobs: u64,
    pub latest: JobNo,
}

/// A job that was done after a later one.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Overtaken {
    pub job: JobNo,
    pub by: JobNo,
    pub queue: Name,
}

#[derive(Clone, Copy, Debug, Default, Pack, Unpack)]
pub struct InQueue {
    pub done: u64,
    pub out_of_order: u64,
    pub total_wait_ms: u64,
    pub longest_wait_ms: u64,
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Measures {
    pub first_commit: Option<Millis>,
    pub last_done: Millis,
    /// By milliseconds from commit to first done.
    #[borsh(serialize_with = "pack_items", deserialize_with = "unpack_items::<(u64, Waited), _, _>")]
    pub waits: OrdMap<u64, Waited>,
    pub is_rounded: bool,
    /// The longest wait, exactly, and its job.
    pub longest: Option<(u64, JobNo)>,
    /// By the queue that jobs were first routed to.
    #[borsh(serialize_with = "pack_items", deserialize_with = "unpack_items::<(Name, InQueue), _, _>")]
    pub queues: OrdMap<Name, InQueue>,
    /// Only the latest.
    pub overtaken: Fifo<Overtaken>,
    /// The latest job that was done in each lane of each queue, or of each reader of a stream.
    #[borsh(serialize_with = "pack_items", deserialize_with = "unpack_items::<(LaneInQueue, JobNo), _, _>")]
    leaders: OrdMap<LaneInQueue, JobNo>,
    /// How many more leaders it takes to be worth looking for those that can be forgotten.
    leaders_allowed: usize,
}

impl Jobs {
    /// Follows each commit.
    pub fn start_clock(&mut self, no: JobNo, publisher: &str, now: Millis) {
        let Some((measures, job)) = self.measures.as_mut().zip(self.live.get_mut(no.0)) else { return };
        job.committed_at = now;
        job.publisher = xxh3_64(publisher.as_bytes());
        measures.first_commit.get_or_insert(now);
    }

    /// For a search: all that decides whether this job will be out of order, or put another so.
    pub fn write_order(&self, job: &Job, out: &mut impl Hasher) {
        let Some(measures) = &self.measures else { return };
        let own = Lane::of(job);
        let earlier = self.live.values().filter(|other| Lane::of(other) == own && other.no() < job.no());
        (own.0, earlier.count()).hash(out);
        for ((lane, queue, reader), leader) in &measures.leaders {
            let is_done =
                |leg: &Leg| (leg.queue.as_ref(), &leg.reader) == (Some(queue), reader) && leg.work_runs > 0;
            if *lane == own && *leader > job.no() && !job.legs.iter().any(is_done) {
                (queue, reader).hash(out);
            }
        }
    }
}

impl Measures {
    /// The job's work has run for the first time, as far as this queue is concerned.
    pub(super) fn note_done(&mut self, copy: &CopyId, live: &Ordered<Job>, now: Millis) {
        let (no, queue) = (JobNo::from(copy.label), &copy.first_queue);
        let Some(job) = live.get(no.0) else { return };
        let wait_ms = now.since(job.committed_at);
        self.last_done = now;
        self.longest = self.longest.max(Some((wait_ms, no)));
        self.add_wait(wait_ms, Waited { jobs: 1, latest: no });
        if !self.is_rounded && self.waits.len() > MOST_EXACT_WAITS {
            self.is_rounded = true;
            std::mem::take(&mut self.waits).into_iter().for_each(|(ms, waited)| self.add_wait(ms, waited));
        }
        let is_overtaken = self.note_order(job, copy);
        self.forget_empty_lanes(live);
        if !self.queues.contains_key(queue) {
            self.queues.insert(queue.clone(), InQueue::default());
        }
        let sums = &mut self.queues[queue];
        sums.done += 1;
        sums.out_of_order += u64::from(is_overtaken);
        sums.total_wait_ms = sums.total_wait_ms.saturating_add(wait_ms);
        sums.longest_wait_ms = sums.longest_wait_ms.max(wait_ms);
    }

    fn add_wait(&mut self, wait_ms: u64, more: Waited) {
        let digits = u64::BITS - wait_ms.leading_zeros();
        let dropped = if self.is_rounded { digits.saturating_sub(ROUNDED_DIGITS) } else { 0 };
        let wait_ms = wait_ms >> dropped << dropped;
        match self.waits.get_mut(&wait_ms) {
            Some(waited) => *waited = Waited { jobs: waited.jobs + more.jobs, ..more },
            None => _ = self.waits.insert(wait_ms, more),
        }
    }

    /// Says whether a later job was done first.
    fn note_order(&mut self, job: &Job, copy: &CopyId) -> bool {
        let key = (Lane::of(job), copy.first_queue.clone(), copy.reader.clone());
        match self.leaders.get_mut(&key) {
            Some(&mut by) if by > job.no() => {
                self.overtaken.push(Overtaken { job: job.no(), by, queue: copy.first_queue.clone() });
                if self.overtaken.len() > OVERTAKEN_KEPT {
                    self.overtaken.pop();
                }
                return true;
            }
            Some(leader) => *leader = job.no(),
            None => _ = self.leaders.insert(key, job.no()),
        }
        false
    }

    /// Every job may have a routing key of its own. In a lane with no live job, nothing is left to overtake.
    fn forget_empty_lanes(&mut self, live: &Ordered<Job>) {
        if self.leaders.len() > LANES_ALWAYS_KEPT + self.leaders_allowed {
            let in_use: BTreeSet<_> = live.values().map(Lane::of).collect();
            let leaders = std::mem::take(&mut self.leaders).into_iter();
            self.leaders = leaders.filter(|((lane, ..), _)| in_use.contains(lane)).collect();
            self.leaders_allowed = 2 * self.leaders.len() + live.len() as usize / 8;
        }
    }
}
