//! RabbitMQ's `definitions.json`, in and out.

mod export;
mod file;
mod import;
mod notes;
mod secrets;

pub use export::{Export, ExportOptions, export};
pub use file::{DEFINITIONS_BYTES, looks_like_definitions};
pub use import::{Import, VirtualHost, import};
pub use notes::{listed, notes};
