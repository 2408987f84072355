//! The broker beyond what a recording can show: invariants, deferred storage, reads and hostile input.

mod arbitrary;
mod effort;
mod extremes;
mod json;
mod lab;
mod plugins;
mod properties;
mod queries;
mod storage;
mod version;
