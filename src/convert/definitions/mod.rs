//! RabbitMQ's `definitions.json`, in and out.

mod export;
mod file;
mod hosts;
mod import;
mod notes;
mod secrets;

pub use export::{Export, ExportOptions, export};
pub use file::{DEFINITIONS_BYTES, looks_like_definitions};
pub use hosts::VirtualHost;
pub use import::{Import, import};
pub use notes::{listed, notes};
