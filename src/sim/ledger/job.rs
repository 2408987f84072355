//! One job, and what has become of it in each queue that it was routed to.

use std::ops::{Deref, DerefMut, Range};
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use crate::broker::pack::{Pack, Unpack, pack_items, unpack_items};
use crate::broker::{CopyId, Message, Millis, Name, Reader};
use crate::sim::{ClientId, Count, JobNo, JobState};

/// About the most that a job takes in memory apart from its texts, and what each further leg adds.
const JOB_BYTES: u64 = 340;
pub const LEG_BYTES: u64 = 70;
/// Enough for a few publishers and routes that take turns.
const USUAL_TALLIES: usize = 8;

/// Where the dead letters of a job's copy went last.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Moved {
    To(Name),
    ToSeveral,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Job {
    /// Such as `shop-2`.
    pub id: Name,
    pub message: Rc<Message>,
    pub(super) committed_at: Millis,
    pub(super) tally: Rc<Tally>,
}

/// What has become of a job. It is the same for all of a backlog, so jobs share it until it changes.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Tally {
    /// The simulated client that began it. `None` for an outside client.
    pub origin: Option<ClientId>,
    /// A hash of the name of whoever began it.
    pub(super) publisher: u64,
    /// Copies that may yet be routed: in the publisher, on its wire or inside a return.
    pub upstream: u32,
    /// Of those, the copies that delayed exchanges keep. While there are any, the job has a leg with no queue.
    pub(super) delayed: u32,
    /// Copies in all legs together.
    pub(super) routed: u32,
    pub sends: u32,
    pub refusals: u32,
    pub deliveries: u32,
    pub confirmed: bool,
    pub given_up: bool,
    /// The broker dropped it for want of a route.
    pub(super) dropped: bool,
    /// A body with no counter or choice in it is shared with the scenario instead.
    pub(super) owns_body: bool,
    /// The memory of its other texts, and of what the broker makes of `CC` and `BCC`.
    pub(super) other_bytes: u32,
    /// Sorted by queue and reader. Until the job is routed, one leg with no queue.
    #[borsh(serialize_with = "pack_items", deserialize_with = "unpack_items::<Leg, _, _>")]
    pub legs: SmallVec<[Leg; 1]>,
    /// The confirmed forwards made from it, by leg. While a leg can be delivered again, its forward can be
    /// sent again, so the leg counts as an upstream copy of that.
    pub forwards: Vec<(CopyId, JobNo)>,
}

impl Deref for Job {
    type Target = Tally;

    fn deref(&self) -> &Tally {
        &self.tally
    }
}

impl DerefMut for Job {
    fn deref_mut(&mut self) -> &mut Tally {
        Rc::make_mut(&mut self.tally)
    }
}

/// The job as far as one queue is concerned, or one reader of a stream.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Leg {
    pub queue: Option<Name>,
    pub reader: Option<Rc<Reader>>,
    pub copies: u32,
    pub attempts: u32,
    pub work_runs: u32,
    pub requeues: u32,
    /// An idempotent consumer has recorded the job's own id.
    pub recorded: bool,
    pub discarded: bool,
    /// A copy went where the simulation does not follow.
    pub not_simulated: bool,
    pub moved: Option<Moved>,
    /// The most memory that a copy takes alone, since the broker has rewritten its headers.
    pub(super) rewritten_bytes: u32,
    /// As the ledger counts it.
    pub state: JobState,
    /// False for a stream's own copy once readers are counted in its place, and for a reader that is excused.
    pub is_counted: bool,
    /// Its reader left before it had done the work, and is not expected back.
    pub(super) is_excused: bool,
    /// Its reader rejected it. The stream keeps it all the same.
    pub is_rejected: bool,
}

impl Leg {
    pub(super) fn new(queue: Option<Name>, reader: Option<Rc<Reader>>) -> Self {
        let state = JobState::Waiting;
        Self {
            queue,
            reader,
            is_counted: true,
            is_excused: false,
            is_rejected: false,
            copies: 0,
            attempts: 0,
            work_runs: 0,
            requeues: 0,
            recorded: false,
            discarded: false,
            not_simulated: false,
            moved: None,
            rewritten_bytes: 0,
            state,
        }
    }
}

impl Job {
    /// It has one copy, in the client that made it.
    pub(super) fn new(id: Name, origin: Option<ClientId>, message: Rc<Message>) -> Self {
        let is_own = |text: &&Name| text.is_unshared();
        let properties = &message.properties;
        let texts = [&message.routing_key]
            .into_iter()
            .chain(&properties.message_id)
            .chain(&properties.correlation_id);
        let has_extra_keys =
            properties.headers.as_ref().is_some_and(|it| it.contains_key("CC") || it.contains_key("BCC"));
        let key_bytes = if has_extra_keys { message.rewritten_bytes() as usize } else { 0 };
        let tally = Tally {
            other_bytes: (id.len() + texts.filter(is_own).map(|text| text.len()).sum::<usize>() + key_bytes)
                as u32,
            owns_body: message.body.is_unshared(),
            origin,
            publisher: 0,
            upstream: 1,
            delayed: 0,
            routed: 0,
            sends: 0,
            refusals: 0,
            deliveries: 0,
            confirmed: false,
            given_up: false,
            dropped: false,
            legs: smallvec![Leg::new(None, None)],
            forwards: Vec::new(),
        };
        Self { id, message, committed_at: Millis::default(), tally: Rc::new(tally) }
    }

    /// Shares its tally with an equal one among `usual`, or else puts it among them.
    pub(super) fn share_tally(&mut self, usual: &mut Vec<Rc<Tally>>) {
        match usual.iter().find(|tally| **tally == self.tally) {
            Some(tally) => self.tally = tally.clone(),
            None => {
                usual.truncate(USUAL_TALLIES - 1);
                usual.insert(0, self.tally.clone());
            }
        }
    }

    pub fn no(&self) -> JobNo {
        self.message.label.into()
    }

    /// About how much memory it takes without its copies.
    pub(super) fn bytes(&self) -> u64 {
        let body = if self.owns_body { self.message.body.len() as u64 } else { 0 };
        JOB_BYTES + body + u64::from(self.other_bytes) + LEG_BYTES * (self.legs.len() as u64 - 1)
    }

    pub(super) fn state_of(&self, leg: &Leg) -> JobState {
        if leg.work_runs > 0 {
            JobState::Done
        } else if leg.is_rejected {
            JobState::Discarded
        } else if leg.copies > 0 || self.upstream > 0 {
            JobState::Waiting
        } else if leg.not_simulated {
            JobState::NotSimulated
        } else if self.given_up {
            JobState::Refused
        } else if leg.discarded {
            JobState::Discarded
        } else {
            JobState::Lost
        }
    }

    /// Wherever they are.
    pub fn copies(&self) -> u64 {
        u64::from(self.upstream) + u64::from(self.routed)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.upstream == 0 && self.routed == 0
    }

    pub(super) fn find_leg(&self, copy: &CopyId) -> Result<usize, usize> {
        let wanted = (Some(&copy.first_queue), &copy.reader);
        self.legs.binary_search_by(|leg| (leg.queue.as_ref(), &leg.reader).cmp(&wanted))
    }

    /// Where the legs of one queue are: its own, and those of its readers.
    pub(super) fn legs_of(&self, queue: &Name) -> Range<usize> {
        if self.legs.len() == 1 {
            return 0..1;
        }
        let start = self.legs.partition_point(|leg| leg.queue.as_ref() < Some(queue));
        start..start + self.legs[start..].partition_point(|leg| leg.queue.as_ref() == Some(queue))
    }

    pub(super) fn counts(&self, index: usize) -> bool {
        let (leg, is_expected) = (&self.legs[index], |leg: &Leg| leg.work_runs > 0 || !leg.is_excused);
        let mut readers =
            self.legs[index + 1..].iter().take_while(|it| it.reader.is_some() && it.queue == leg.queue);
        match leg.reader {
            Some(_) => is_expected(leg),
            None => !readers.any(is_expected) || leg.work_runs > 0 || leg.moved == Some(Moved::ToSeveral),
        }
    }

    pub fn counted_legs(&self) -> impl Iterator<Item = &Leg> {
        self.legs.iter().filter(|leg| leg.is_counted)
    }

    pub fn leg(&self, copy: &CopyId) -> Option<&Leg> {
        self.find_leg(copy).ok().map(|index| &self.legs[index])
    }

    pub fn is_counted_in(&self, count: Count) -> bool {
        match count {
            Count::Published => true,
            Count::Confirmed => self.confirmed,
            Count::Duplicated => self.legs.iter().any(|leg| leg.work_runs > 1),
            _ => self.counted_legs().any(|leg| Some(leg.state) == count.state()),
        }
    }
}
