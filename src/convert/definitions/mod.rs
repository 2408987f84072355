//! RabbitMQ's `definitions.json`, in and out.

mod export;
mod file;
mod foreign;
mod hosts;
mod import;
mod importer;
mod notes;
mod parameters;
mod secrets;
mod slips;
mod spelling;
mod stock;
mod writable;

pub use export::{EXPORT_EFFECTS, Export, ExportOptions, export};
pub use file::{DEFINITIONS_BYTES, looks_like_definitions};
pub use foreign::mistaken_for_definitions;
pub use hosts::VirtualHost;
pub use import::{Import, import};
pub(super) use notes::{ignored_argument, policy_title};
pub use notes::{listed, notes};
pub(super) use spelling::{did_you_mean, meant_argument, meant_policy_key, slip_for};
pub(super) use stock::StockBroker;
pub(super) use writable::{UNKNOWN_TYPE, Writable};
