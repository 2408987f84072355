//! What became of each job.

mod counts;
pub mod jobs;

pub use counts::{Count, JobNo, JobState, Ledger};
