//! What became of each job.

mod counts;
mod delayed;
pub mod dropped;
mod finished;
pub mod job;
pub mod jobs;
mod measures;
pub mod readers;
mod resends;

pub use counts::{Count, JobNo, JobState, Ledger};
pub use job::Moved;
pub use measures::{Measures, Overtaken, Waited};
