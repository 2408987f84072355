//! The document that describes a playground: its types, reading, checking and links.

mod clients;
mod document;
mod faults;
mod problem;
mod topology;

pub use clients::*;
pub use document::*;
pub use faults::*;
pub use problem::*;
pub use topology::*;
