//! Read-only descriptions of a world, for drawing it and for judging lessons.

mod cards;
mod drain;
mod fleets;
mod flights;
mod stats;
mod streams;
mod symptoms;

pub use cards::{
    ClientView, ConsumerView, Fate, Health, HeldView, JobView, PublisherView, QueueView, QueuedView,
    SendState,
};
pub use fleets::InstanceView;
pub use flights::{Cargo, Flight};
pub use stats::{ConsumerStats, InstanceStats, Latency, QueueStats, Stats};
pub use streams::{ReaderView, StreamView};
pub use symptoms::Symptom;
