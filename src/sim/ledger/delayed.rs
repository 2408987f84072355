//! Counts a message that a delayed exchange keeps as waiting.
//!
//! A dead letter stays a copy of its leg. A publish has yet to be routed, so it is an upstream copy, and waits in a
//! leg with no queue even if the job has reached other queues already.

use super::job::{LEG_BYTES, Leg};
use super::jobs::{COPY_BYTES, Jobs};
use crate::broker::{CopyId, Label, Name};
use crate::sim::turn::Effects;

/// About what a delayed exchange needs for one message, in the worst case of each being due at a time of its own.
const KEPT_BYTES: u64 = 5 * COPY_BYTES;

impl Jobs {
    pub fn begin_delay(&mut self, label: Label, first_queue: Option<&Name>, effects: &mut Effects) {
        self.bytes_taken += KEPT_BYTES;
        if let Some(first_queue) = first_queue.cloned() {
            self.change_leg(&CopyId { label, first_queue, reader: None }, 1, effects).discarded = false;
            return;
        }
        let job = self.get_mut(label.into());
        (job.upstream, job.delayed) = (job.upstream + 1, job.delayed + 1);
        if job.legs[0].queue.is_some() {
            job.legs.insert(0, Leg::new(None, None));
            self.ledger.waiting += 1;
            self.ledger.total += 1;
            self.bytes_taken += LEG_BYTES;
        }
    }

    pub fn end_delay(&mut self, label: Label, first_queue: Option<&Name>, effects: &mut Effects) {
        self.bytes_freed += KEPT_BYTES;
        if let Some(first_queue) = first_queue.cloned() {
            self.change_leg(&CopyId { label, first_queue, reader: None }, -1, effects);
            return;
        }
        let job = self.get_mut(label.into());
        job.delayed -= 1;
        if job.delayed == 0 && job.legs.len() > 1 {
            job.legs.remove(0);
            self.ledger.waiting -= 1;
            self.ledger.total -= 1;
            self.bytes_freed += LEG_BYTES;
        }
        self.release(label.into(), effects);
    }
}
