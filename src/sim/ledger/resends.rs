//! An outside client's job is known by its `message_id`, so that publishing it again is not a new job.

use std::rc::Rc;

use imbl::OrdMap;

use super::job::Job;
use super::jobs::Jobs;
use crate::broker::pack::{Pack, Unpack, pack_items, unpack_items};
use crate::broker::{Message, Name, Ordered};
use crate::sim::{JobNo, JobState};

/// How many finished jobs are still known by their `message_id`.
const MOST_REMEMBERED: u64 = 10_000;

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct ByMessageId {
    #[borsh(serialize_with = "pack_items", deserialize_with = "unpack_items::<(Name, JobNo), _, _>")]
    numbers: OrdMap<Name, JobNo>,
    /// Without their messages.
    finished: Ordered<Job>,
}

impl ByMessageId {
    pub(super) fn remember(&mut self, job: &Job) {
        if job.origin.is_some() || self.numbers.get(&job.id) != Some(&job.no()) {
            return;
        }
        self.finished.insert(job.no().0, Job { message: Rc::default(), ..job.clone() });
        if self.finished.len() > MOST_REMEMBERED {
            self.finished.pop_first().and_then(|oldest| self.numbers.remove(&oldest.id));
        }
    }
}

impl Jobs {
    pub fn with_message_id(&self, message_id: &Name) -> Option<JobNo> {
        self.by_message_id.numbers.get(message_id).copied()
    }

    /// Begins a job, with one copy upstream. It is named by its `message_id`, if it has one.
    pub fn commit_outside(&mut self, other_name: impl FnOnce() -> Name, message: Rc<Message>) {
        let message_id = message.properties.message_id.clone().filter(|id| !id.is_empty());
        message_id.clone().map(|id| self.by_message_id.numbers.insert(id, message.label.into()));
        self.begin(message_id.unwrap_or_else(other_name), None, message);
    }

    /// Adds an upstream copy to the job whose label the message has, and takes that job up again if it had finished.
    pub fn publish_again(&mut self, message: Rc<Message>) {
        let no = JobNo::from(message.label);
        if let Some(mut job) = self.by_message_id.finished.remove(no.0) {
            job.message = message;
            job.owns_body = true;
            self.bytes_taken += job.bytes();
            self.finished.forget(no);
            self.live.insert(no.0, job);
        }
        let job = self.get_mut(no);
        (job.upstream, job.given_up) = (job.upstream + 1, false);
        // A job that reached no queue has another chance to.
        if job.legs[0].queue.is_none() {
            let was = std::mem::replace(&mut job.legs[0].state, JobState::Waiting);
            *self.ledger.of_state(was) -= 1;
            self.ledger.waiting += 1;
        }
    }
}
