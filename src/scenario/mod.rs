//! The document that describes a playground: its types, reading, checking, editing, layout and links.

mod arrange;
mod clients;
mod declare;
mod defaults;
mod deserializer;
mod document;
mod edges;
mod editing;
mod faults;
mod fleets;
mod holding;
mod json;
mod keys;
mod knobs;
mod ladder;
mod layers;
mod layout;
pub mod limits;
mod link;
mod nodes;
mod problem;
mod programs;
pub(crate) mod queue_settings;
mod reader;
mod retries;
mod server_named;
mod streams;
mod template;
mod topology;
mod validate;
mod version;
mod wiring;

pub use clients::{AckMode, Body, Confirms, Consumer, Forward, OnFailure, Outage, Publisher};
pub use declare::{BareBroker, built_in_type};
pub(crate) use defaults::is_default;
pub use document::{DEFAULT_HEARTBEAT_MS, FORMAT_VERSION, Scenario};
pub use edges::{Edge, EdgeKind, first_stop};
pub(crate) use faults::with_fault_kinds;
pub use faults::{Chaos, Fault, FaultKind};
pub use fleets::{instance_name, split_instance};
pub use json::{indented, top_level_fields, without_trailing_commas};
pub use keys::first_expansion;
pub use knobs::{Axis, Knob, combinations};
pub use ladder::{Ladder, LastStop, Rung};
pub use link::{Link, LinkError, checksum};
pub use nodes::{NodeId, NodeKind, Position};
pub use problem::Problem;
pub use programs::{Code, Language, Program};
pub use reader::{
    check_version, excerpt, read_json, read_json_up_to, read_own_json, suggestion, without_bom,
};
pub use retries::RetryRoute;
pub use streams::{KeepOffset, StreamOffset};
pub use template::{Piece, Template};
pub use topology::{Binding, DestinationType, Exchange, Policy, Queue};
pub use version::{WayOut, transient_shared_refusal};
