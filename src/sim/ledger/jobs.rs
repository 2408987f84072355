//! Follows every copy of every job, and keeps the ledger's counts in step.
//!
//! Within a step a job may for an instant have no copy, as when it is dead-lettered. So changes only mark
//! it, and [`Jobs::recount`] judges it when the step ends.

use std::rc::Rc;

use imbl::OrdSet;

use super::dropped::{Dropped, Purpose};
use super::finished::Finished;
use super::job::{Job, LEG_BYTES, Leg, Moved, Tally};
use super::measures::Measures;
use super::resends::ByMessageId;
use crate::broker::pack::{Pack, Unpack, pack_items, unpack_items};
use crate::broker::{CopyId, Message, Name, Ordered};
use crate::sim::turn::{Effects, Undone};
use crate::sim::{ClientId, EventKind, JobNo, JobState, Ledger};

/// After this many returns to its queue a job counts as looping.
const LOOP_REQUEUES: u32 = 10;

/// A job that is still live when this many more have begun is taken to be part of a backlog.
const BACKLOG_JOBS: u64 = 100;

/// About what one copy takes in memory, in a queue, on a wire or in a consumer.
pub(super) const COPY_BYTES: u64 = 100;
/// About what an entry in the idempotence store takes beside its id.
const RECORD_BYTES: u64 = 60;

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Jobs {
    pub ledger: Ledger,
    /// Jobs of which a copy exists. The rest are only counted, so that memory levels off.
    pub live: Ordered<Job>,
    /// The idempotence store, by queue, for ids that a scenario sets itself.
    #[borsh(serialize_with = "pack_items", deserialize_with = "unpack_items::<(Name, Name), _, _>")]
    pub recorded_ids: OrdSet<(Name, Name)>,
    pub finished: Finished,
    pub dropped: Dropped,
    /// `None` in a search, where time means nothing, unless it is about order.
    pub measures: Option<Box<Measures>>,
    pub(super) by_message_id: ByMessageId,
    /// Those of the latest jobs that were left in a backlog.
    usual_tallies: Vec<Rc<Tally>>,
    /// The job that was last seen going round and round, its queue, and how often it has been delivered.
    pub looping: Option<(JobNo, Name, u32)>,
    /// Estimates of the memory that all jobs so far have taken, and have given back.
    pub bytes_taken: u64,
    pub bytes_freed: u64,
    /// The most memory that one message has taken.
    pub heaviest_bytes: u64,
}

impl Jobs {
    pub fn next_no(&self) -> JobNo {
        JobNo(self.ledger.published + 1)
    }

    /// Begins a job, with one copy in the client that made it.
    pub fn commit(&mut self, id: Name, origin: ClientId, message: Rc<Message>) {
        self.begin(id, Some(origin), message);
    }

    pub(super) fn begin(&mut self, id: Name, origin: Option<ClientId>, message: Rc<Message>) {
        let no = self.next_no();
        self.ledger.published += 1;
        self.ledger.waiting += 1;
        self.ledger.total += 1;
        let job = Job::new(id, origin, message);
        self.heaviest_bytes = self.heaviest_bytes.max(job.bytes());
        self.bytes_taken += job.bytes();
        self.live.insert(no.0, job);
        if let Some(waiting) = no.0.checked_sub(BACKLOG_JOBS).and_then(|earlier| self.live.get_mut(earlier)) {
            waiting.share_tally(&mut self.usual_tallies);
        }
    }

    pub fn bytes_held(&self) -> u64 {
        self.bytes_taken - self.bytes_freed
    }

    /// A job made from another may share its body, and keep that alive after the other has gone.
    pub fn share_body(&mut self, no: JobNo, source: JobNo) {
        let (body, source) = (&self.get(no).message.body, self.get(source));
        if source.owns_body && body.shares_memory_with(&source.message.body) {
            self.bytes_taken += body.len() as u64;
            self.get_mut(no).owns_body = true;
        }
    }

    /// The broker has given a copy headers of its own, which take this much memory.
    pub fn note_rewrite(&mut self, copy: &CopyId, bytes: u64) {
        self.heaviest_bytes = self.heaviest_bytes.max(bytes);
        let job = self.live.get_mut(copy.label.0).expect("a job with a copy is live");
        let Ok(index) = job.find_leg(copy) else { return };
        let leg = &mut job.legs[index];
        let more = (bytes as u32).saturating_sub(leg.rewritten_bytes);
        leg.rewritten_bytes += more;
        self.bytes_taken += u64::from(more) * u64::from(leg.copies);
    }

    /// Adds an id to a queue's idempotence store, which never forgets.
    pub fn record_id(&mut self, key: (Name, Name)) {
        self.bytes_taken += RECORD_BYTES + key.1.len() as u64;
        self.recorded_ids.insert(key);
    }

    pub fn get(&self, no: JobNo) -> &Job {
        self.live.get(no.0).expect("a job with a copy is live")
    }

    pub fn get_mut(&mut self, no: JobNo) -> &mut Job {
        self.live.get_mut(no.0).expect("a job with a copy is live")
    }

    pub fn confirm(&mut self, no: JobNo) {
        let job = self.live.get_mut(no.0).expect("a job with a copy is live");
        if !std::mem::replace(&mut job.confirmed, true) {
            self.ledger.confirmed += 1;
            if let Some(origin) = job.origin.filter(|_| job.dropped) {
                self.dropped.confirm(origin);
            }
        }
    }

    /// The broker found no route for the job, and told nobody.
    pub fn note_drop(&mut self, no: JobNo, purpose: Purpose, was_delayed: bool) {
        let job = self.live.get_mut(no.0).expect("a job with a copy is live");
        if !std::mem::replace(&mut job.dropped, true)
            && let Some(origin) = job.origin
        {
            self.dropped.add(origin, purpose, &job.message);
            // A delayed message is confirmed long before it is routed.
            if job.confirmed && was_delayed {
                self.dropped.confirm(origin);
            }
        }
    }

    /// A copy has entered a queue, from its publisher unless it `has_moved` as a dead letter or a retry.
    pub fn enqueue(&mut self, copy: &CopyId, queue: &Name, has_moved: bool, effects: &mut Effects) {
        let leg = self.change_leg(copy, 1, effects);
        leg.discarded = false;
        leg.moved = match (has_moved, &leg.moved, leg.copies) {
            (false, ..) => None,
            (true, Some(Moved::To(other)), 2..) if other != queue => Some(Moved::ToSeveral),
            (true, Some(Moved::ToSeveral), 2..) => Some(Moved::ToSeveral),
            (true, ..) => (*queue != copy.first_queue).then(|| Moved::To(queue.clone())),
        };
    }

    /// The job that an earlier delivery of this copy was forwarded as, to the same address.
    pub fn forward_of(&self, source: &CopyId, message: &Message) -> Option<JobNo> {
        let of_leg = self.get(source.label.into()).forwards.iter().filter(|(leg, _)| leg == source);
        of_leg.map(|(_, forward)| *forward).find(|forward| {
            let earlier = &self.get(*forward).message;
            (&earlier.exchange, &earlier.routing_key) == (&message.exchange, &message.routing_key)
        })
    }

    /// The source takes over the copy that the forward was committed with.
    pub fn note_forward(&mut self, source: &CopyId, forward: JobNo) {
        self.get_mut(source.label.into()).forwards.push((source.clone(), forward));
    }

    /// Lets go of the forwards of those legs that can never be delivered again.
    fn release_forwards(&mut self, no: JobNo, effects: &mut Effects) {
        let Some(job) = self.live.get(no.0).filter(|job| job.upstream == 0 && !job.forwards.is_empty())
        else {
            return;
        };
        let is_over = |(leg, _): &(CopyId, JobNo)| job.leg(leg).is_none_or(|leg| leg.copies == 0);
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
        let index = job.find_leg(copy).unwrap_or_else(|index| {
            if job.legs[0].queue.is_none() && job.delayed == 0 {
                job.legs[0] = Leg::new(Some(queue.clone()), copy.reader.clone());
                return 0;
            }
            self.ledger.waiting += 1;
            self.ledger.total += 1;
            self.bytes_taken += LEG_BYTES;
            job.legs.insert(index, Leg::new(Some(queue.clone()), copy.reader.clone()));
            index
        });
        job.routed = job.routed.strict_add_signed(copies);
        let leg = &mut job.legs[index];
        let bytes = COPY_BYTES + u64::from(leg.rewritten_bytes);
        self.bytes_taken += bytes * u64::from(copies > 0);
        self.bytes_freed += bytes * u64::from(copies < 0);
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
        let was_counted = std::mem::replace(&mut leg.is_counted, true);
        let (times, was) = (leg.work_runs, std::mem::replace(&mut leg.state, JobState::Done));
        match was_counted {
            true => *self.ledger.of_state(was) -= 1,
            false => self.ledger.total += 1,
        }
        self.ledger.done += 1;
        self.ledger.duplicated += u64::from(times == 2);
        if let Some(measures) = self.measures.as_mut().filter(|_| times == 1) {
            measures.note_done(copy, &self.live, effects.at);
        }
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
        for (at, (no, queue)) in marked.iter().enumerate() {
            let Some(job) = self.live.get_mut(no.0) else { continue };
            let mut has_excused = false;
            for index in queue.as_ref().map_or(0..job.legs.len(), |queue| job.legs_of(queue)) {
                let (state, is_counted) = (job.state_of(&job.legs[index]), job.counts(index));
                let was = std::mem::replace(&mut job.legs[index].state, state);
                if std::mem::replace(&mut job.legs[index].is_counted, is_counted) {
                    *self.ledger.of_state(was) -= 1;
                    self.ledger.total -= 1;
                }
                if !is_counted {
                    has_excused |= job.legs[index].reader.is_some();
                    continue;
                }
                *self.ledger.of_state(state) += 1;
                self.ledger.total += 1;
                if state != was && state == JobState::NotSimulated {
                    self.ledger.not_simulated_given_up += u64::from(job.given_up);
                } else if state != was && state != JobState::Done && state != JobState::Waiting {
                    effects.undone.push(Undone {
                        message: job.message.clone(),
                        queue: job.legs[index].queue.clone(),
                        state,
                        confirmed: job.confirmed,
                    });
                    if state == JobState::Lost {
                        let Leg { queue, reader, .. } = &job.legs[index];
                        effects.emit(Some(*no), || EventKind::Lost {
                            queue: queue.clone(),
                            reader: reader.clone(),
                        });
                    }
                }
            }
            let legs = job.legs.len();
            if has_excused {
                job.legs.retain(|leg| leg.is_counted || leg.reader.is_none() || leg.copies > 0);
                self.bytes_freed += LEG_BYTES * (legs - job.legs.len()) as u64;
            }
            // Legs marked later in this step must be counted before the job goes.
            let is_marked_next = marked.get(at + 1).is_some_and(|(next, _)| next == no);
            if !is_marked_next
                && job.is_finished()
                && job.legs.iter().all(|leg| leg.state != JobState::Waiting)
            {
                self.retire(*no, keeps_finished);
            }
        }
        marked.clear();
        effects.recount = marked;
    }

    fn retire(&mut self, no: JobNo, keeps_finished: bool) {
        let Some(job) = self.live.remove(no.0) else { return };
        self.bytes_freed += job.bytes();
        self.by_message_id.remember(&job);
        if keeps_finished {
            self.finished.keep(job);
        }
    }
}
