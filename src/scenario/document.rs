//! The scenario as a whole.

use serde::{Deserialize, Serialize};

use super::defaults::{is, is_default};
use super::streams::{read_policies, read_queues};
use super::{
    Binding, Chaos, Consumer, Exchange, Fault, Policy, Problem, Program, Publisher, Queue, check_version,
    indented, read_json,
};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Name, Version};

/// The version of the scenario format that this build writes.
pub const FORMAT_VERSION: u32 = 1;

/// What RabbitMQ proposes to its clients.
pub const DEFAULT_HEARTBEAT_MS: u64 = 60_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["warren"])))]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// Where an editor finds the JSON Schema. Warren only keeps it.
    #[serde(rename = "$schema", skip_serializing_if = "str::is_empty")]
    pub schema: Name,
    /// The format version.
    pub warren: u32,
    /// The version of RabbitMQ whose rules apply.
    #[serde(skip_serializing_if = "is_default")]
    pub rabbitmq: Version,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub title: String,
    /// A line that stays in view above the board, such as what to try.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub caption: Name,
    /// The virtual host that exports and generated code are for.
    #[serde(skip_serializing_if = "is_root")]
    pub vhost: Name,
    /// Decides every random choice, so that a run repeats.
    #[serde(skip_serializing_if = "is::<1>")]
    pub seed: u64,
    /// How long a frame takes between a client and the broker.
    #[serde(skip_serializing_if = "is::<5>")]
    pub latency_ms: u64,
    /// How long the broker takes to store a message.
    #[serde(skip_serializing_if = "is::<10>")]
    pub store_ms: u64,
    /// The heartbeat interval of every connection. The broker notices a silent one after three.
    #[serde(skip_serializing_if = "is::<DEFAULT_HEARTBEAT_MS>")]
    pub heartbeat_ms: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<Exchange>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "read_queues")]
    pub queues: Vec<Queue>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bindings: Vec<Binding>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "read_policies")]
    pub policies: Vec<Policy>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub publishers: Vec<Publisher>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub consumers: Vec<Consumer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<Program>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chaos: Option<Chaos>,
    /// What an import found that has no place on the board, such as a shovel.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Name>,
    /// It was imported from a file that leaves out internal exchanges and exclusive queues.
    #[serde(skip_serializing_if = "is_default")]
    pub incomplete: bool,
}

fn is_root(vhost: &str) -> bool {
    vhost == "/"
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            schema: Name::default(),
            warren: FORMAT_VERSION,
            rabbitmq: Version::default(),
            title: String::new(),
            caption: Name::default(),
            vhost: "/".into(),
            seed: 1,
            latency_ms: 5,
            store_ms: 10,
            heartbeat_ms: DEFAULT_HEARTBEAT_MS,
            exchanges: Vec::new(),
            queues: Vec::new(),
            bindings: Vec::new(),
            policies: Vec::new(),
            publishers: Vec::new(),
            consumers: Vec::new(),
            programs: Vec::new(),
            faults: Vec::new(),
            chaos: None,
            notes: Vec::new(),
            incomplete: false,
        }
    }
}

impl Scenario {
    /// An empty board.
    pub fn on(rabbitmq: Version) -> Self {
        Self { rabbitmq, ..Self::default() }
    }

    /// Reads and validates a scenario file.
    pub fn read(text: &str) -> Result<Self, Problem> {
        check_version(text, "warren", FORMAT_VERSION)?;
        let scenario: Self = read_json(text)?;
        scenario.validate().map_err(|problem| problem.located(text))?;
        Ok(scenario)
    }

    /// The text of a scenario file, with defaults left out.
    pub fn write(&self) -> String {
        indented(&self.to_json())
    }

    /// The same on one line, for links and storage.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
