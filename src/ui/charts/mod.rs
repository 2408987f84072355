//! Queues over time.
