//! Follows every copy of every job, and keeps the ledger's counts in step.
//!
//! Within a step a job may for an instant have no copy, as when it is dead-lettered. So changes only mark
//! it, and [`Jobs::recount`] judges it when the step ends.

use std::rc::Rc;

use imbl::OrdSet;
use smallvec::{SmallVec, smallvec};

use crate::broker::{CopyId, Message, Name, Ordered};
use crate::sim::fifo::Fifo;
use crate::sim::turn::{Effects, Undone};
use crate::sim::{ClientId, Count, EventKind, JobNo, JobState, Ledger};

/// How many finished jobs are kept for each count.
const KEPT_FINISHED: usize = 500;
const KEPT_COUNTS: [Count; 5] =
    [Count::Done, Count::Refused, Count::Discarded, Count::Lost, Count::Duplicated];

/// After this many returns to its queue a job counts as looping.
const LOOP_REQUEUES: u32 = 10;

/// About what a job and each copy of it take in memory, apart from the body.
const JOB_BYTES: u64 = 350;
const COPY_BYTES: u64 = 100;

#[derive(Clone, Debug)]
pub struct Job {
    /// Such as `shop-2`.
    pub id: Name,
    /// The client that began it.
    pub origin: ClientId,
    pub message: Rc<Message>,
    /// Copies that may yet be routed: in the publisher, on its wire or inside a return.
    pub upstream: u32,
    /// Copies in all legs together.
    routed: u32,
    pub sends: u32,
    pub refusals: u32,
    pub deliveries: u32,
    pub confirmed: bool,
    pub given_up: bool,
    /// A body with no counter or choice in it is shared with the scenario instead.
    owns_body: bool,
    /// Sorted by queue. Until the job is routed, one leg with no queue.
    pub legs: SmallVec<[Leg; 1]>,
    /// The confirmed forwards made from it, by leg. While a leg can be delivered again, its forward can be
    /// sent again, so the leg counts as an upstream copy of that.
    pub forwards: Vec<(Name, JobNo)>,
}

/// The job as far as one queue is concerned.
#[derive(Clone, Debug)]
pub struct Leg {
    pub queue: Option<Name>,
    pub copies: u32,
    pub attempts: u32,
    pub work_runs: u32,
    pub requeues: u32,
    /// An idempotent consumer has recorded the job's own id.
    pub recorded: bool,
    pub discarded: bool,
    /// As the ledger counts it.
    pub state: JobState,
}

impl Leg {
    fn new(queue: Option<Name>) -> Self {
        let state = JobState::Waiting;
        Self {
            queue,
            copies: 0,
            attempts: 0,
            work_runs: 0,
            requeues: 0,
            recorded: false,
            discarded: false,
            state,
        }
    }
}

impl Job {
    pub fn no(&self) -> JobNo {
        self.message.label.into()
    }

    fn bytes(&self) -> u64 {
        JOB_BYTES + if self.owns_body { self.message.body.len() as u64 } else { 0 }
    }

    fn state_of(&self, leg: &Leg) -> JobState {
        if leg.work_runs > 0 {
            JobState::Done
        } else if leg.copies > 0 || self.upstream > 0 {
            JobState::Waiting
        } else if self.given_up {
            JobState::Refused
        } else if leg.discarded {
            JobState::Discarded
        } else {
            JobState::Lost
        }
    }

    fn is_finished(&self) -> bool {
        self.upstream == 0 && self.routed == 0
    }

    fn find_leg(&self, queue: &Name) -> Result<usize, usize> {
        self.legs.binary_search_by(|leg| leg.queue.as_ref().cmp(&Some(queue)))
    }

    pub fn leg(&self, queue: &Name) -> Option<&Leg> {
        self.find_leg(queue).ok().map(|index| &self.legs[index])
    }

    pub fn is_counted_in(&self, count: Count) -> bool {
        let any = |state| self.legs.iter().any(|leg| leg.state == state);
        match count {
            Count::Published => true,
            Count::Confirmed => self.confirmed,
            Count::Done => any(JobState::Done),
            Count::Waiting => any(JobState::Waiting),
            Count::Refused => any(JobState::Refused),
            Count::Discarded => any(JobState::Discarded),
            Count::Lost => any(JobState::Lost),
            Count::Duplicated => self.legs.iter().any(|leg| leg.work_runs > 1),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Jobs {
    pub ledger: Ledger,
    /// Jobs of which a copy exists. The rest are only counted, so that memory levels off.
    pub live: Ordered<Job>,
    /// The idempotence store, by queue, for ids that a scenario sets itself.
    pub recorded_ids: OrdSet<(Name, Name)>,
    finished: Rc<[Fifo<Rc<Job>>; KEPT_COUNTS.len()]>,
    /// The job that was last seen going round and round, its queue, and how often it has been delivered.
    pub looping: Option<(JobNo, Name, u32)>,
    /// Estimates of the memory that all jobs so far have taken, and have given back.
    pub bytes_taken: u64,
    pub bytes_freed: u64,
}

impl Jobs {
    pub fn next_no(&self) -> JobNo {
        JobNo(self.ledger.published + 1)
    }

    /// Begins a job, with one copy in the client that made it.
    pub fn commit(&mut self, id: Name, origin: ClientId, message: Rc<Message>) {
        let no = self.next_no();
        self.ledger.published += 1;
        self.ledger.waiting += 1;
        self.ledger.total += 1;
        let job = Job {
            owns_body: Rc::strong_count(&message.body) == 1,
            id,
            origin,
            message,
            upstream: 1,
            routed: 0,
            sends: 0,
            refusals: 0,
            deliveries: 0,
            confirmed: false,
            given_up: false,
            legs: smallvec![Leg::new(None)],
            forwards: Vec::new(),
        };
        self.bytes_taken += job.bytes();
        self.live.insert(no.0, job);
    }

    pub fn bytes_held(&self) -> u64 {
        self.bytes_taken - self.bytes_freed
    }

    /// What the finished jobs that are kept would take, if they were of average size.
    pub fn bytes_of_finished(&self) -> u64 {
        let kept = self.finished.iter().map(|list| list.len() as u64).sum::<u64>();
        kept * (self.bytes_taken / self.ledger.published.max(1))
    }

    pub fn get(&self, no: JobNo) -> &Job {
        self.live.get(no.0).expect("a job with a copy is live")
    }

    pub fn get_mut(&mut self, no: JobNo) -> &mut Job {
        self.live.get_mut(no.0).expect("a job with a copy is live")
    }

    pub fn confirm(&mut self, no: JobNo) {
        let was_confirmed = std::mem::replace(&mut self.get_mut(no).confirmed, true);
        self.ledger.confirmed += u64::from(!was_confirmed);
    }

    /// The job that an earlier delivery of this copy was forwarded as, to the same address.
    pub fn forward_of(&self, source: &CopyId, message: &Message) -> Option<JobNo> {
        let of_leg =
            self.get(source.label.into()).forwards.iter().filter(|(leg, _)| *leg == source.first_queue);
        of_leg.map(|(_, forward)| *forward).find(|forward| {
            let earlier = &self.get(*forward).message;
            (&earlier.exchange, &earlier.routing_key) == (&message.exchange, &message.routing_key)
        })
    }

    /// The source takes over the copy that the forward was committed with.
    pub fn note_forward(&mut self, source: &CopyId, forward: JobNo) {
        self.get_mut(source.label.into()).forwards.push((source.first_queue.clone(), forward));
    }

    /// Lets go of the forwards of those legs that can never be delivered again.
    fn release_forwards(&mut self, no: JobNo, effects: &mut Effects) {
        let Some(job) = self.live.get(no.0).filter(|job| job.upstream == 0 && !job.forwards.is_empty())
        else {
            return;
        };
        let is_over = |(leg, _): &(Name, JobNo)| job.leg(leg).is_none_or(|leg| leg.copies == 0);
        let (over, kept): (Vec<_>, Vec<_>) = job.forwards.iter().cloned().partition(is_over);
        self.get_mut(no).forwards = kept;
        over.into_iter().for_each(|(_, forward)| self.release(forward, effects));
    }

    /// One upstream copy is gone.
    pub fn release(&mut self, no: JobNo, effects: &mut Effects) {
        let job = self.get_mut(no);
        job.upstream -= 1;
        let is_stale = |leg: &Leg| leg.state != job.state_of(leg);
        if job.upstream == 0 && (job.routed == 0 || !job.forwards.is_empty() || job.legs.iter().any(is_stale))
        {
            effects.recount.push((no, None));
        }
    }

    /// Changes the leg that a copy belongs to, and its number of copies by `copies`.
    pub fn change_leg(&mut self, copy: &CopyId, copies: i32, effects: &mut Effects) -> &mut Leg {
        let no = JobNo::from(copy.label);
        let job = self.live.get_mut(no.0).expect("a job with a copy is live");
        let queue = &copy.first_queue;
        let index = job.find_leg(queue).unwrap_or_else(|index| {
            if job.legs[0].queue.is_none() {
                job.legs[0].queue = Some(queue.clone());
                return 0;
            }
            self.ledger.waiting += 1;
            self.ledger.total += 1;
            job.legs.insert(index, Leg::new(Some(queue.clone())));
            index
        });
        job.routed = job.routed.strict_add_signed(copies);
        self.bytes_taken += COPY_BYTES * u64::from(copies > 0);
        self.bytes_freed += COPY_BYTES * u64::from(copies < 0);
        let leg = &mut job.legs[index];
        leg.copies = leg.copies.strict_add_signed(copies);
        if leg.copies == 0 {
            effects.recount.push((no, Some(queue.clone())));
        }
        leg
    }

    pub fn note_requeue(&mut self, copy: &CopyId, queue: &Name, effects: &mut Effects) {
        let leg = self.change_leg(copy, 0, effects);
        leg.requeues += 1;
        if leg.requeues >= LOOP_REQUEUES {
            self.looping = Some((copy.label.into(), queue.clone(), leg.requeues + 1));
        }
    }

    /// Runs the job's work once more, and says how many times that makes.
    pub fn work(&mut self, copy: &CopyId, effects: &mut Effects) -> u32 {
        let leg = self.change_leg(copy, 0, effects);
        leg.work_runs += 1;
        let (times, was) = (leg.work_runs, std::mem::replace(&mut leg.state, JobState::Done));
        *self.ledger.of_state(was) -= 1;
        self.ledger.done += 1;
        self.ledger.duplicated += u64::from(times == 2);
        times
    }

    pub fn recount(&mut self, keeps_finished: bool, effects: &mut Effects) {
        // Releasing a forward marks it, so the list may grow.
        let mut next = 0;
        while let Some(&(no, _)) = effects.recount.get(next) {
            self.release_forwards(no, effects);
            next += 1;
        }
        let mut marked = std::mem::take(&mut effects.recount);
        for (no, queue) in &marked {
            let Some(job) = self.live.get_mut(no.0) else { continue };
            let only = queue.as_ref().and_then(|queue| job.find_leg(queue).ok());
            for index in only.map_or(0..job.legs.len(), |index| index..index + 1) {
                let state = job.state_of(&job.legs[index]);
                let was = std::mem::replace(&mut job.legs[index].state, state);
                *self.ledger.of_state(was) -= 1;
                *self.ledger.of_state(state) += 1;
                if state != was && state != JobState::Done && state != JobState::Waiting {
                    effects.undone.push(Undone {
                        message: job.message.clone(),
                        queue: job.legs[index].queue.clone(),
                        state,
                        confirmed: job.confirmed,
                    });
                    if state == JobState::Lost {
                        effects.emit(Some(*no), || EventKind::Lost { queue: job.legs[index].queue.clone() });
                    }
                }
            }
            // Legs marked later in this step must be counted before the job goes.
            if job.is_finished() && job.legs.iter().all(|leg| leg.state != JobState::Waiting) {
                self.retire(*no, keeps_finished);
            }
        }
        marked.clear();
        effects.recount = marked;
    }

    fn retire(&mut self, no: JobNo, keeps_finished: bool) {
        let Some(job) = self.live.remove(no.0) else { return };
        self.bytes_freed += job.bytes();
        if !keeps_finished {
            return;
        }
        let job = Rc::new(job);
        for (count, list) in KEPT_COUNTS.into_iter().zip(Rc::make_mut(&mut self.finished)) {
            if job.is_counted_in(count) {
                list.push(job.clone());
                if list.len() > KEPT_FINISHED {
                    list.pop();
                }
            }
        }
    }

    /// A job may come more than once.
    pub fn finished(&self) -> impl Iterator<Item = &Job> {
        self.finished.iter().flat_map(Fifo::iter).map(Rc::as_ref)
    }
}
