//! Publishers and consumers, as programs that run beside the broker.

pub mod client;
pub mod consumer;
pub mod forwards;
pub mod publisher;
pub mod work;
