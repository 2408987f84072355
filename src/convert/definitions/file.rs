//! The parts of a definitions file that describe topology. Users and permissions are never read.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::foreign::{HOW_TO_EXPORT, mistaken_for_definitions};
use super::spelling::slip_for;
use crate::broker::Version;
use crate::scenario::{Problem, excerpt, read_json_up_to, top_level_fields, without_bom};

pub const DEFINITIONS_BYTES: usize = 64_000_000;

/// Top-level fields that a scenario or a lesson never has.
const OWN_FIELDS: [&str; 8] = [
    "rabbit_version",
    "rabbitmq_version",
    "vhosts",
    "users",
    "permissions",
    "topic_permissions",
    "parameters",
    "global_parameters",
];

/// The lists that describe a virtual host, in the order in which they are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Exchanges,
    Queues,
    Bindings,
    Policies,
    Parameters,
}

impl List {
    pub const ALL: [Self; 5] =
        [Self::Exchanges, Self::Queues, Self::Bindings, Self::Policies, Self::Parameters];

    pub fn field(self) -> &'static str {
        self.words().0
    }

    /// What one of its items is called.
    pub fn item(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Exchanges => ("exchanges", "exchange"),
            Self::Queues => ("queues", "queue"),
            Self::Bindings => ("bindings", "binding"),
            Self::Policies => ("policies", "policy"),
            Self::Parameters => ("parameters", "parameter"),
        }
    }

    /// The fields of an item that RabbitMQ reads.
    pub fn item_fields(self) -> &'static [&'static str] {
        match self {
            Self::Exchanges => &["name", "vhost", "type", "durable", "auto_delete", "internal", "arguments"],
            Self::Queues => &["name", "vhost", "durable", "auto_delete", "arguments"],
            Self::Bindings => {
                &["source", "vhost", "destination", "destination_type", "routing_key", "arguments"]
            }
            Self::Policies => &["name", "vhost", "pattern", "apply-to", "priority", "definition"],
            Self::Parameters => &["name", "vhost", "component", "value"],
        }
    }

    /// The list that a top-level field is a slip for.
    pub fn meant_by(field: &str) -> Option<&'static str> {
        slip_for(field, Self::ALL.map(Self::field))
    }
}

fn is_known(field: &str) -> bool {
    OWN_FIELDS.contains(&field) || List::ALL.iter().any(|list| list.field() == field)
}

/// Tells a definitions file from Warren's own documents, even when its JSON is broken.
pub fn looks_like_definitions(text: &str) -> bool {
    let fields = top_level_fields(text);
    let is_warrens =
        |field: &&str| field.starts_with("warren") || ["publishers", "consumers"].contains(field);
    !fields.iter().any(is_warrens)
        && fields.iter().any(|field| is_known(field) || List::meant_by(field).is_some())
}

/// Any list may be missing or `null`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct File {
    pub original_vhost_name: Option<String>,
    rabbit_version: Option<Value>,
    rabbitmq_version: Value,
    product_name: Option<IgnoredAny>,
    default_queue_type: Value,
    metadata: Value,
    vhosts: Option<Vec<Entry>>,
    exchanges: Option<Vec<Entry>>,
    queues: Option<Vec<Entry>>,
    bindings: Option<Vec<Entry>>,
    policies: Option<Vec<Entry>>,
    parameters: Option<Vec<Entry>>,
}

/// One item of any list. What an item lacks is judged where it is used.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub name: Option<String>,
    pub vhost: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub durable: Value,
    pub auto_delete: Value,
    pub internal: Value,
    pub arguments: Value,
    pub source: Option<String>,
    pub destination: Option<String>,
    pub destination_type: Option<String>,
    pub routing_key: Option<String>,
    pub pattern: Option<String>,
    #[serde(rename = "apply-to")]
    pub apply_to: Option<String>,
    pub priority: Value,
    pub definition: Value,
    pub component: Option<String>,
    pub value: Value,
    pub default_queue_type: Value,
    pub metadata: Value,
    #[serde(flatten)]
    pub unknown: BTreeMap<String, IgnoredAny>,
}

impl File {
    pub fn read(text: &str) -> Result<Self, Problem> {
        if let Some(cause) = mistaken_for_definitions(text) {
            return Err(Problem::new("", cause));
        }
        let fields = top_level_fields(text);
        let is_object = without_bom(text).trim_start().starts_with('{');
        let is_scenario = fields.contains(&"warren");
        if is_object && !is_scenario && (fields.is_empty() || fields.iter().any(|field| is_known(field))) {
            return read_json_up_to(text, DEFINITIONS_BYTES);
        }
        read_json_up_to::<IgnoredAny>(text, DEFINITIONS_BYTES)?;
        Err(match fields.iter().find_map(|field| Some((field, List::meant_by(field)?))) {
            _ if is_scenario => {
                Problem::new("", "this is a Warren scenario, not a RabbitMQ definitions file")
            }
            Some((field, meant)) => {
                Problem::new(excerpt(field), format!("unknown field; did you mean \"{meant}\"?"))
                    .located(text)
            }
            None => Problem::new(
                "",
                format!(
                    "this is not a RabbitMQ definitions file: expected an object with \"queues\", \"exchanges\" or \
                     \"bindings\". {HOW_TO_EXPORT}"
                ),
            ),
        })
    }

    /// The major and minor number of the RabbitMQ that wrote it, if it says.
    pub fn series(&self) -> Option<(u32, u32)> {
        let read = |written: &Value| {
            let text = written.as_str().map_or_else(|| written.to_string(), String::from);
            let mut numbers = text.trim().trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
            Some((numbers.next()?.ok()?, numbers.next().map_or(Some(0), Result::ok)?))
        };
        self.rabbit_version.iter().chain([&self.rabbitmq_version]).find_map(read)
    }

    /// The nearest that is modelled. A file that names none is taken as other documents are.
    pub fn version(&self) -> Version {
        if self.series() >= Some((4, 3)) { Version::V4_3 } else { Version::V4_2 }
    }

    pub fn vhosts(&self) -> &[Entry] {
        self.vhosts.as_deref().unwrap_or_default()
    }

    pub fn list(&self, list: List) -> &[Entry] {
        let entries = match list {
            List::Exchanges => &self.exchanges,
            List::Queues => &self.queues,
            List::Bindings => &self.bindings,
            List::Policies => &self.policies,
            List::Parameters => &self.parameters,
        };
        entries.as_deref().unwrap_or_default()
    }

    /// The management plugin names its product and says whether each exchange is internal. rabbitmqctl does
    /// neither, and it alone gives each queue a `type`.
    pub fn is_from_rabbitmqctl(&self) -> bool {
        let queues = self.list(List::Queues);
        self.rabbit_version.is_some()
            && self.product_name.is_none()
            && self.list(List::Exchanges).iter().all(|exchange| exchange.internal.is_null())
            && queues.iter().all(|queue| queue.kind.is_some())
            && (!queues.is_empty() || self.vhosts().iter().any(|host| host.unknown.contains_key("limits")))
    }

    /// The queue type that a virtual host gives to queues that name none.
    pub fn default_queue_type(&self, vhost: &str) -> Option<&str> {
        let entry = self.vhosts().iter().find(|entry| entry.name.as_deref() == Some(vhost));
        let (own, metadata) = entry
            .map_or((&self.default_queue_type, &self.metadata), |it| (&it.default_queue_type, &it.metadata));
        own.as_str().or(metadata["default_queue_type"].as_str())
    }
}
