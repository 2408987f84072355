//! The connections between the clients and the broker, and the frames on them.

mod connect;
pub mod line;
mod server;

pub use connect::owner_of;
