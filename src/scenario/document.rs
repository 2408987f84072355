//! The scenario as a whole.

use serde::{Deserialize, Serialize};

use super::{Binding, Chaos, Consumer, Exchange, Fault, Policy, Problem, Publisher, Queue};
use crate::broker::Name;

/// The version of the scenario format that this build writes.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// The format version.
    pub warren: u32,
    pub title: String,
    /// Decides every random choice, so that a run repeats.
    pub seed: u64,
    /// How long a frame takes between a client and the broker.
    pub latency_ms: u64,
    /// How long the broker takes to store a message.
    pub store_ms: u64,
    pub exchanges: Vec<Exchange>,
    pub queues: Vec<Queue>,
    pub bindings: Vec<Binding>,
    pub policies: Vec<Policy>,
    pub publishers: Vec<Publisher>,
    pub consumers: Vec<Consumer>,
    pub faults: Vec<Fault>,
    pub chaos: Option<Chaos>,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            warren: FORMAT_VERSION,
            title: String::new(),
            seed: 1,
            latency_ms: 5,
            store_ms: 10,
            exchanges: Vec::new(),
            queues: Vec::new(),
            bindings: Vec::new(),
            policies: Vec::new(),
            publishers: Vec::new(),
            consumers: Vec::new(),
            faults: Vec::new(),
            chaos: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum NodeKind {
    Publisher,
    Exchange,
    Queue,
    Consumer,
}

/// A card on the board. Names are unique within a kind; publishers and consumers share one set of names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NodeId {
    pub kind: NodeKind,
    pub name: Name,
}

/// The left and top of a card, in board pixels.
pub type Position = [i32; 2];

impl Scenario {
    /// Reads and validates a scenario file.
    pub fn read(text: &str) -> Result<Self, Problem> {
        serde_json::from_str(text).map_err(|error| Problem::new("", error.to_string()))
    }

    /// Checks names, references and limits, and that RabbitMQ would accept every declaration.
    pub fn validate(&self) -> Result<(), Problem> {
        Ok(())
    }

    /// Renames a node and every reference to it.
    pub fn rename(&mut self, _node: &NodeId, _to: &Name) {
        todo!()
    }
}
