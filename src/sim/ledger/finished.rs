//! The latest finished jobs behind each count, kept so that they can be listed.

use std::rc::Rc;

use super::job::Job;
use crate::broker::pack::{Pack, Unpack};
use crate::sim::fifo::Fifo;
use crate::sim::{Count, JobNo};

/// For each count. The very latest job is kept whatever its size.
const MOST_JOBS: usize = 500;
const MOST_BYTES: u64 = 8_000_000;

const COUNTS: [Count; 6] =
    [Count::Done, Count::Refused, Count::Discarded, Count::Lost, Count::Duplicated, Count::NotSimulated];

#[derive(Clone, Debug, Default, Pack, Unpack)]
struct List {
    jobs: Fifo<Rc<Job>>,
    bytes: u64,
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Finished(Rc<[List; COUNTS.len()]>);

impl Finished {
    pub fn keep(&mut self, job: Job) {
        let job = Rc::new(job);
        for (count, list) in COUNTS.into_iter().zip(Rc::make_mut(&mut self.0)) {
            if job.is_counted_in(count) {
                list.bytes += job.bytes();
                list.jobs.push(job.clone());
                while list.jobs.len() > MOST_JOBS || (list.bytes > MOST_BYTES && list.jobs.len() > 1) {
                    list.bytes -= list.jobs.pop().map_or(0, |oldest| oldest.bytes());
                }
            }
        }
    }

    pub fn forget(&mut self, no: JobNo) {
        for list in Rc::make_mut(&mut self.0) {
            list.bytes -= list.jobs.remove(|job| job.no() == no).map_or(0, |job| job.bytes());
        }
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|list| list.bytes).sum()
    }

    /// A job may come more than once.
    pub fn iter(&self) -> impl Iterator<Item = &Job> {
        self.0.iter().flat_map(|list| list.jobs.iter()).map(Rc::as_ref)
    }
}
