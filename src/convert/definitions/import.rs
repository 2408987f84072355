//! One virtual host of a definitions file, as a scenario.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::file::{Entry, File};
use super::hosts::{VirtualHost, choose, virtual_hosts};
use super::notes::{listed, notes};
use super::secrets::{REMOVED, without_uris};
use crate::broker::{FieldValue, Name, Table};
use crate::scenario::{
    Binding, DestinationType, Exchange, NodeId, NodeKind, Policy, Problem, Queue, Rehearsal, Scenario,
    built_in_type, excerpt, limits,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Import {
    pub scenario: Scenario,
    /// A sentence for everything that is not simulated, does not exist or was changed.
    pub notes: Vec<Name>,
    /// The virtual host that was imported.
    pub vhost: Name,
    pub vhosts: Vec<VirtualHost>,
}

/// Without a `vhost` it takes `/`, or if that is empty, the largest.
pub fn import(text: &str, vhost: Option<&str>) -> Result<Import, Problem> {
    let file = File::read(text)?;
    // RabbitMQ puts a single virtual host's export into whichever host it is told.
    let is_single = file.list("vhosts").is_empty();
    let home = vhost.filter(|_| is_single).or(file.original_vhost_name.as_deref()).unwrap_or("/");
    let vhosts = virtual_hosts(&file, home);
    let chosen = choose(&vhosts, vhost)?;
    let mut importer = Importer::default();
    importer.read(&file, &chosen, home).map_err(|problem| problem.located(text))?;
    let mut scenario = importer.finish()?;
    scenario.title = format!("Virtual host {}", excerpt(&without_uris(&chosen)));
    let mut notes = notes(&scenario);
    if scenario.queues.is_empty() && scenario.exchanges.is_empty() {
        notes.insert(0, "This virtual host has no queues or exchanges.".into());
    }
    if vhosts.len() > 1 {
        let others = listed(vhosts.iter().map(|it| &*it.name).filter(|name| *name != &*chosen));
        notes.push(without_uris(&format!("Virtual host {chosen} was imported. The file also has {others}.")));
    }
    Ok(Import { scenario, notes, vhost: chosen, vhosts })
}

#[derive(Default)]
struct Importer {
    scenario: Scenario,
    rehearsal: Rehearsal,
    /// Every node so far, and whether the rehearsal's broker has it.
    nodes: BTreeMap<NodeId, bool>,
    bindings: BTreeSet<([NodeId; 2], Name, Table)>,
    /// Whose arguments are being read, for notes.
    subject: String,
}

type Read = Result<(), Problem>;

fn text(field: &str, value: &Option<String>) -> Result<Name, Problem> {
    let text = without_uris(value.as_deref().ok_or_else(|| Problem::new(field, "this field is required"))?);
    if text.len() > limits::NAME_BYTES {
        return Err(Problem::new(field, format!("AMQP allows at most {} bytes here", limits::NAME_BYTES)));
    }
    Ok(text)
}

fn flag(field: &str, value: &Value, default: bool) -> Result<bool, Problem> {
    match value {
        Value::Null => Ok(default),
        Value::Bool(flag) => Ok(*flag),
        _ => (value.as_str().and_then(|text| text.to_ascii_lowercase().parse().ok()))
            .ok_or_else(|| Problem::new(field, "expected true or false")),
    }
}

impl Importer {
    fn read(&mut self, file: &File, vhost: &str, home: &str) -> Read {
        let default_type = file.default_queue_type(vhost).filter(|kind| matches!(*kind, "quorum" | "stream"));
        for list in ["exchanges", "queues", "bindings", "policies", "parameters"] {
            for (index, entry) in file.list(list).iter().enumerate() {
                let read = match list {
                    _ if entry.vhost.as_deref().unwrap_or(home) != vhost => continue,
                    "exchanges" => self.exchange(entry),
                    "queues" => self.queue(entry, default_type),
                    "bindings" => self.binding(entry),
                    "policies" => self.policy(entry, false),
                    _ => {
                        self.parameter(entry);
                        Ok(())
                    }
                };
                read.map_err(|problem| problem.within(&format!("{list}[{index}]")))?;
                // Refuses an oversized host before the time goes into reading the rest of it.
                self.scenario.check_sizes()?;
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Scenario, Problem> {
        for route in self.scenario.routes() {
            if !route.to.name.is_empty() && route.to.name.len() <= limits::NAME_BYTES {
                self.mention(&route.to);
            }
        }
        self.scenario.validate()?;
        self.scenario.lay_out();
        Ok(self.scenario)
    }

    fn note(&mut self, text: String) {
        let note = without_uris(&text);
        if self.scenario.notes.len() < limits::NOTES && self.scenario.notes.last() != Some(&note) {
            self.scenario.notes.push(note);
        }
    }

    /// Starts on a declaration, unless it repeats an earlier one.
    fn begin(&mut self, node: &NodeId) -> bool {
        self.subject = node.to_string();
        let is_new = !self.nodes.contains_key(node);
        if !is_new {
            self.note(format!("The {node} is declared more than once. The first declaration counts."));
        }
        is_new
    }

    fn exchange(&mut self, entry: &Entry) -> Read {
        let node = NodeKind::Exchange.named(&text("name", &entry.name)?);
        if node.name.is_empty() || !self.begin(&node) {
            return Ok(());
        }
        if built_in_type(&node.name).is_some() {
            self.mention(&node);
            return Ok(());
        }
        let mut exchange = Exchange {
            name: node.name.clone(),
            kind: text("type", &entry.kind)?,
            durable: flag("durable", &entry.durable, true)?,
            auto_delete: flag("auto_delete", &entry.auto_delete, false)?,
            internal: flag("internal", &entry.internal, false)?,
            arguments: self.table("arguments", &entry.arguments)?,
            ..Exchange::default()
        };
        exchange.simulated =
            !exchange.is_simulated() || self.rehearsal.declare(exchange.declaration()).is_ok();
        self.nodes.insert(node, exchange.is_simulated());
        self.scenario.exchanges.push(exchange);
        Ok(())
    }

    fn queue(&mut self, entry: &Entry, default_type: Option<&str>) -> Read {
        let node = NodeKind::Queue.named(&text("name", &entry.name)?);
        if node.name.is_empty() {
            self.note("A queue with an empty name is left out: RabbitMQ would make up a name for it.".into());
            return Ok(());
        }
        if !self.begin(&node) {
            return Ok(());
        }
        let mut queue = Queue {
            name: node.name.clone(),
            durable: flag("durable", &entry.durable, true)?,
            auto_delete: flag("auto_delete", &entry.auto_delete, false)?,
            arguments: self.table("arguments", &entry.arguments)?,
            ..Queue::default()
        };
        // Some 3.x brokers wrote this word for a queue that named no type.
        if queue.kind() == "undefined" {
            queue.arguments.remove("x-queue-type");
        }
        if !queue.arguments.contains_key("x-queue-type") {
            let stated = entry.kind.as_deref().map(|kind| {
                let short = kind.strip_prefix("rabbit_").and_then(|it| it.strip_suffix("_queue"));
                short.filter(|it| matches!(*it, "classic" | "quorum" | "stream")).unwrap_or(kind)
            });
            let inherited = default_type.filter(|_| stated.is_none() && queue.durable && !queue.auto_delete);
            if let Some(kind) = inherited {
                self.note(format!("Queues that name no type are given the virtual host's default, {kind}."));
            }
            if let Some(kind) = stated.or(inherited).filter(|kind| *kind != "classic") {
                queue.arguments.insert("x-queue-type".into(), FieldValue::Text(without_uris(kind)));
            }
        }
        queue.simulated = !queue.is_simulated() || self.rehearsal.declare(queue.declaration()).is_ok();
        self.nodes.insert(node, queue.is_simulated());
        self.scenario.queues.push(queue);
        Ok(())
    }

    /// Gives a card to a node that is referred to, and says whether the broker has it.
    fn mention(&mut self, node: &NodeId) -> bool {
        if let Some(&exists) = self.nodes.get(node) {
            return exists;
        }
        let name = node.name.clone();
        let built_in = Exchange::built_in(&name).filter(|_| node.kind == NodeKind::Exchange);
        self.nodes.insert(node.clone(), built_in.is_some());
        match built_in {
            Some(exchange) => self.scenario.exchanges.push(exchange),
            None if node.kind == NodeKind::Queue => {
                self.scenario.queues.push(Queue { name, missing: true, ..Queue::default() });
            }
            // The broker's own feeds, such as amq.rabbitmq.log, exist when they are turned on.
            None if name.starts_with("amq.rabbitmq.") => {
                let feed = Exchange { kind: "topic".into(), internal: true, ..Exchange::default() };
                self.scenario.exchanges.push(Exchange { name, simulated: false, ..feed });
            }
            None => self.scenario.exchanges.push(Exchange { name, missing: true, ..Exchange::default() }),
        }
        self.nodes[node]
    }

    fn binding(&mut self, entry: &Entry) -> Read {
        let (source, destination) =
            (text("source", &entry.source)?, text("destination", &entry.destination)?);
        self.subject = format!("binding from {source} to {destination}");
        let binding = Binding {
            source,
            destination,
            destination_type: match entry.destination_type.as_deref() {
                None | Some("queue" | "q") => DestinationType::Queue,
                Some("exchange" | "e") => DestinationType::Exchange,
                Some(_) => {
                    return Err(Problem::new("destination_type", "expected \"queue\" or \"exchange\""));
                }
            },
            routing_key: text("routing_key", &entry.routing_key.clone().or(Some(String::new())))?,
            arguments: self.table("arguments", &entry.arguments)?,
        };
        let ends = binding.ends();
        if binding.source.is_empty() || binding.destination.is_empty() {
            if binding.routing_key != binding.destination || binding.destination.is_empty() {
                let to = &ends[usize::from(binding.source.is_empty())];
                self.note(format!(
                    "A binding between the default exchange and the {to} is left out: RabbitMQ allows none."
                ));
            }
            return Ok(());
        }
        if !self.bindings.insert((ends.clone(), binding.routing_key.clone(), binding.arguments.clone())) {
            return Ok(());
        }
        let exists = ends.map(|end| self.mention(&end));
        match (exists == [true; 2]).then(|| self.rehearsal.declare(binding.declaration())) {
            Some(Err(refusal)) => self.note(format!("The {} is left out: {refusal}.", self.subject)),
            _ => self.scenario.bindings.push(binding),
        }
        Ok(())
    }

    fn policy(&mut self, entry: &Entry, operator: bool) -> Read {
        let name = text("name", &entry.name)?;
        self.subject = format!("policy {name}");
        let priority = match &entry.priority {
            Value::Null => Some(0),
            Value::String(digits) => digits.parse().ok(),
            number => self.field_value("priority", number).as_int(),
        };
        let mut policy = Policy {
            name,
            pattern: without_uris(entry.pattern.as_deref().unwrap_or("")),
            apply_to: without_uris(entry.apply_to.as_deref().unwrap_or("all")),
            priority: priority.ok_or_else(|| Problem::new("priority", "expected a whole number"))?,
            definition: self.table("definition", &entry.definition)?,
            operator,
            simulated: true,
        };
        if policy.name.is_empty() {
            return Err(Problem::new("name", "a policy needs a name"));
        }
        policy.simulated = policy.refusal().is_none();
        // As in RabbitMQ, setting a policy again replaces it.
        self.scenario.policies.retain(|it| (&it.name, it.operator) != (&policy.name, operator));
        self.scenario.policies.push(policy);
        Ok(())
    }

    /// Of a parameter's value, only an operator policy and the names at the ends of a shovel are read.
    fn parameter(&mut self, entry: &Entry) {
        let name = excerpt(&without_uris(entry.name.as_deref().unwrap_or("")));
        let value = &entry.value;
        let end = |side: &str| {
            let named = |kind: &str| Some(format!("{kind} {}", value[format!("{side}-{kind}")].as_str()?));
            excerpt(&without_uris(
                &named("queue").or_else(|| named("exchange")).unwrap_or("elsewhere".into()),
            ))
        };
        match entry.component.as_deref().unwrap_or("") {
            "operator_policy" => {
                let owned = |field: &str| value[field].as_str().map(String::from);
                let policy = Entry {
                    name: entry.name.clone(),
                    pattern: owned("pattern"),
                    apply_to: owned("apply-to"),
                    priority: value["priority"].clone(),
                    definition: value["definition"].clone(),
                    ..Entry::default()
                };
                if let Err(problem) = self.policy(&policy, true) {
                    self.note(format!("The operator policy {name} is left out: {problem}."));
                }
            }
            "shovel" => self.note(format!(
                "The shovel {name}, from {} to {}, is not simulated or exported. Its URIs were left out.",
                end("src"),
                end("dest")
            )),
            component => self.note(format!(
                "The {} parameter {name} is not simulated or exported. Its value was left out.",
                excerpt(component)
            )),
        }
    }

    fn table(&mut self, field: &str, value: &Value) -> Result<Table, Problem> {
        let pair = |item: FieldValue| match item {
            FieldValue::Array(pair) if pair.len() == 2 => Some((pair[0].as_text()?.clone(), pair[1].clone())),
            _ => None,
        };
        let table = match self.field_value(field, value) {
            FieldValue::Void => Some(Table::new()),
            FieldValue::Table(table) => Some(table),
            // To Erlang a table is a list of pairs, and some brokers wrote it as one, most often as `[]`.
            FieldValue::Array(items) => items.into_iter().map(pair).collect(),
            _ => None,
        };
        table.ok_or_else(|| Problem::new(field, "expected an object"))
    }

    fn field_value(&mut self, key: &str, value: &Value) -> FieldValue {
        match value {
            Value::String(text) => {
                let clean = without_uris(text);
                if *clean != **text {
                    self.note(format!(
                        "A URI in {} of the {} now reads {REMOVED}.",
                        excerpt(key),
                        self.subject
                    ));
                }
                FieldValue::Text(clean)
            }
            Value::Array(items) => {
                FieldValue::Array(items.iter().map(|it| self.field_value(key, it)).collect())
            }
            Value::Object(fields) => FieldValue::Table(
                fields.iter().map(|(key, value)| (without_uris(key), self.field_value(key, value))).collect(),
            ),
            plain => FieldValue::deserialize(plain).unwrap_or(FieldValue::Void),
        }
    }
}
