//! Publishers, consumers, the network and faults around one broker, and the history of a run.
//!
//! A [`World`] is one moment. A [`Timeline`] plays and rewinds worlds. A [`Playground`] adds editing and undo.

mod action;
mod agenda;
mod buttons;
mod by_name;
mod change;
mod choice;
mod client;
mod connect;
mod consumer;
mod dice;
mod event;
mod explore;
mod faults;
mod fifo;
mod fingerprint;
mod flights;
mod history;
mod independence;
mod jobs;
mod journey;
mod ledger;
mod line;
mod player;
mod playground;
mod publisher;
mod replay;
mod run;
mod series;
mod server;
mod symptoms;
mod timeline;
mod turn;
mod view;
mod work;
mod world;

pub use action::*;
pub use choice::*;
pub use event::*;
pub use fingerprint::Fingerprinter;
pub use flights::*;
pub use history::{Mark, MarkKind};
pub use independence::{Independence, Rivals};
pub use ledger::*;
pub use line::HEARTBEAT_TIMEOUT_MS;
pub use playground::*;
pub use run::*;
pub use series::Sample;
pub use symptoms::*;
pub use timeline::Timeline;
pub use turn::{Effects, Undone};
pub use view::*;
pub use work::is_poison;
pub use world::World;
