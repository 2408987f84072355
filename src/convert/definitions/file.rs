//! The parts of a definitions file that describe topology. Users and permissions are never read.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::scenario::{Problem, read_json_up_to, top_level_fields, without_bom};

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
const SHARED_FIELDS: [&str; 4] = ["queues", "exchanges", "bindings", "policies"];

/// Tells a definitions file from Warren's own documents, even when its JSON is broken.
pub fn looks_like_definitions(text: &str) -> bool {
    let fields = top_level_fields(text);
    let has = |names: &[&str]| fields.iter().any(|field| names.contains(field));
    let is_warrens =
        fields.iter().any(|field| field.starts_with("warren")) || has(&["publishers", "consumers"]);
    !is_warrens && (has(&OWN_FIELDS) || has(&SHARED_FIELDS))
}

/// A list that may be missing or `null`.
type List = Option<Vec<Entry>>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct File {
    pub original_vhost_name: Option<String>,
    pub default_queue_type: Value,
    pub metadata: Value,
    vhosts: List,
    exchanges: List,
    queues: List,
    bindings: List,
    policies: List,
    parameters: List,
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
    #[serde(rename = "apply-to", alias = "apply_to")]
    pub apply_to: Option<String>,
    pub priority: Value,
    pub definition: Value,
    pub component: Option<String>,
    pub value: Value,
    pub default_queue_type: Value,
    pub metadata: Value,
}

impl File {
    pub fn read(text: &str) -> Result<Self, Problem> {
        let fields = top_level_fields(text);
        let is_known = |field: &&str| OWN_FIELDS.contains(field) || SHARED_FIELDS.contains(field);
        let is_object = without_bom(text).trim_start().starts_with('{');
        if is_object && (fields.is_empty() || fields.iter().any(is_known)) && !fields.contains(&"warren") {
            return read_json_up_to(text, DEFINITIONS_BYTES);
        }
        read_json_up_to::<IgnoredAny>(text, DEFINITIONS_BYTES)?;
        Err(Problem::new(
            "",
            if fields.contains(&"warren") {
                "this is a Warren scenario, not a RabbitMQ definitions file"
            } else {
                "this is not a RabbitMQ definitions file: expected an object with \"queues\", \"exchanges\" or \
                 \"bindings\", as rabbitmqctl export_definitions writes"
            },
        ))
    }

    pub fn list(&self, name: &str) -> &[Entry] {
        let list = match name {
            "vhosts" => &self.vhosts,
            "exchanges" => &self.exchanges,
            "queues" => &self.queues,
            "bindings" => &self.bindings,
            "policies" => &self.policies,
            _ => &self.parameters,
        };
        list.as_deref().unwrap_or_default()
    }

    /// The queue type that a virtual host gives to queues that name none.
    pub fn default_queue_type(&self, vhost: &str) -> Option<&str> {
        let entry = self.list("vhosts").iter().find(|entry| entry.name.as_deref() == Some(vhost));
        let (own, metadata) = entry
            .map_or((&self.default_queue_type, &self.metadata), |it| (&it.default_queue_type, &it.metadata));
        own.as_str().or(metadata["default_queue_type"].as_str())
    }
}
