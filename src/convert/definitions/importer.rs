//! Turns the items of a definitions file into those of a scenario.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::file::Entry;
use super::secrets::{Role, Secrets};
use super::spelling::slip_for;
use super::writable::UNKNOWN_TYPE;
use crate::broker::{
    Argument, FieldValue, Name, QueueType, Table, Version, simulates_argument, simulates_policy_key,
};
use crate::scenario::{
    BareBroker, Binding, DestinationType, Exchange, NodeId, NodeKind, Policy, Problem, Queue, Scenario,
    built_in_type, excerpt, limits,
};

#[derive(Default)]
pub struct Importer {
    pub scenario: Scenario,
    pub secrets: Secrets,
    /// A binding named something that rabbitmqctl had left out.
    pub has_stand_ins: bool,
    rehearsal: BareBroker,
    /// Every node so far, and whether the rehearsal's broker has it.
    nodes: BTreeMap<NodeId, bool>,
    bindings: BTreeSet<([NodeId; 2], Name, Table)>,
    notes: BTreeSet<Name>,
    /// Whose arguments are being read, for notes.
    subject: String,
}

pub type Read = Result<(), Problem>;

fn flag(field: &str, value: &Value, default: bool) -> Result<bool, Problem> {
    match value {
        Value::Null => Ok(default),
        Value::Bool(flag) => Ok(*flag),
        _ => (value.as_str().and_then(|text| text.to_ascii_lowercase().parse().ok()))
            .ok_or_else(|| Problem::new(field, "expected true or false")),
    }
}

impl Importer {
    pub fn new(version: Version) -> Self {
        Self { scenario: Scenario::on(version), rehearsal: BareBroker::new(version), ..Self::default() }
    }

    pub fn finish(mut self) -> Result<Scenario, Problem> {
        for route in self.scenario.routes() {
            if !route.to.name.is_empty() && route.to.name.len() <= limits::NAME_BYTES {
                self.mention(&route.to);
            }
        }
        self.scenario.validate()?;
        self.scenario.lay_out();
        Ok(self.scenario)
    }

    pub fn note(&mut self, text: String) {
        let note = Name::from(text);
        if self.scenario.notes.len() < limits::NOTES && self.notes.insert(note.clone()) {
            self.scenario.notes.push(note);
        }
    }

    pub fn has(&self, node: &NodeId) -> bool {
        self.nodes.contains_key(node)
    }

    /// A name, key or pattern without any secret that it holds.
    fn clean(&mut self, text: &str) -> Name {
        let clean = self.secrets.clean(text);
        if *clean != *text {
            self.note(format!("What looked like a credential was removed from \"{}\".", excerpt(&clean)));
        }
        clean
    }

    fn required(&mut self, entry: &Entry, field: &str, value: &Option<String>) -> Result<Name, Problem> {
        let Some(text) = value else {
            let slip = entry.unknown.keys().find(|written| slip_for(written, [field]).is_some());
            let advice =
                slip.map_or_else(String::new, |it| format!("; did you mean it by \"{}\"?", excerpt(it)));
            return Err(Problem::new(field, format!("this field is required{advice}")));
        };
        self.short(field, text)
    }

    fn short(&mut self, field: &str, text: &str) -> Result<Name, Problem> {
        let text = self.clean(text);
        if text.len() > limits::NAME_BYTES {
            return Err(Problem::new(
                field,
                format!("AMQP allows at most {} bytes here", limits::NAME_BYTES),
            ));
        }
        Ok(text)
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

    pub fn exchange(&mut self, entry: &Entry) -> Read {
        let node = NodeKind::Exchange.named(&self.required(entry, "name", &entry.name)?);
        if node.name.is_empty() || !self.begin(&node) {
            return Ok(());
        }
        if built_in_type(&node.name).is_some() {
            self.mention(&node);
            return Ok(());
        }
        let mut exchange = Exchange {
            name: node.name.clone(),
            kind: self.required(entry, "type", &entry.kind)?,
            durable: flag("durable", &entry.durable, true)?,
            auto_delete: flag("auto_delete", &entry.auto_delete, false)?,
            internal: flag("internal", &entry.internal, false)?,
            arguments: self.table("arguments", &entry.arguments, Role::Remark)?,
            ..Exchange::default()
        };
        exchange.simulated =
            !exchange.is_simulated() || self.rehearsal.declare(exchange.declaration()).is_ok();
        self.nodes.insert(node, exchange.is_simulated());
        self.scenario.exchanges.push(exchange);
        Ok(())
    }

    pub fn queue(&mut self, entry: &Entry, default_type: QueueType) -> Read {
        let node = NodeKind::Queue.named(&self.required(entry, "name", &entry.name)?);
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
            arguments: self.table("arguments", &entry.arguments, Role::Remark)?,
            ..Queue::default()
        };
        self.give_type(&mut queue, entry.kind.as_deref(), default_type);
        queue.simulated = !queue.is_simulated() || self.rehearsal.declare(queue.declaration()).is_ok();
        self.nodes.insert(node, queue.is_simulated());
        self.scenario.queues.push(queue);
        Ok(())
    }

    /// Fills in the type of a queue whose arguments name none.
    fn give_type(&mut self, queue: &mut Queue, stated: Option<&str>, default_type: QueueType) {
        let key = Argument::QueueType.name();
        // Some 3.x brokers wrote this word for a queue that named no type.
        if queue.arguments.get(key).is_some_and(|kind| *kind != "undefined".into()) {
            return;
        }
        queue.arguments.remove(key);
        let kind = match stated {
            Some(kind) => {
                let short = kind.strip_prefix("rabbit_").and_then(|it| it.strip_suffix("_queue"));
                self.clean(short.filter(|it| QueueType::parse(it).is_some()).unwrap_or(kind))
            }
            None if default_type != QueueType::Classic && queue.durable && !queue.auto_delete => {
                self.note(format!(
                    "Queues that name no type are given the virtual host's default, {default_type}."
                ));
                default_type.as_str().into()
            }
            None => return,
        };
        if QueueType::parse(&kind) != Some(QueueType::Classic) {
            queue.arguments.insert(key.into(), FieldValue::Text(kind));
        }
    }

    /// Gives a card to an internal exchange or an exclusive queue that the broker has and the file does not.
    pub fn stand_in(&mut self, node: &NodeId) {
        let name = node.name.clone();
        self.nodes.insert(node.clone(), false);
        if node.kind == NodeKind::Queue {
            self.scenario.queues.push(Queue { name, exclusive: true, simulated: false, ..Queue::default() });
        } else {
            let unknown = Exchange { kind: UNKNOWN_TYPE.into(), internal: true, ..Exchange::default() };
            self.scenario.exchanges.push(Exchange { name, simulated: false, ..unknown });
        }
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

    pub fn binding(&mut self, entry: &Entry) -> Read {
        let (source, destination) = (
            self.required(entry, "source", &entry.source)?,
            self.required(entry, "destination", &entry.destination)?,
        );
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
            routing_key: self.short("routing_key", entry.routing_key.as_deref().unwrap_or(""))?,
            arguments: self.table("arguments", &entry.arguments, Role::Routing)?,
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
        for end in &ends {
            let is_brokers_own = end.kind == NodeKind::Exchange && end.name.starts_with("amq.");
            if self.scenario.incomplete && !self.has(end) && !is_brokers_own {
                self.has_stand_ins = true;
                self.stand_in(end);
            }
        }
        let exists = ends.map(|end| self.mention(&end));
        match (exists == [true; 2]).then(|| self.rehearsal.declare(binding.declaration())) {
            Some(Err(refusal)) => self.note(format!("The {} is left out: {refusal}.", self.subject)),
            _ => self.scenario.bindings.push(binding),
        }
        Ok(())
    }

    pub fn policy(&mut self, entry: &Entry, operator: bool) -> Read {
        let name = self.required(entry, "name", &entry.name)?;
        self.subject = format!("policy {name}");
        let pattern =
            entry.pattern.as_deref().ok_or_else(|| Problem::new("pattern", "this field is required"))?;
        let priority = match &entry.priority {
            Value::Null => Some(0),
            Value::String(digits) => digits.parse().ok(),
            number => FieldValue::deserialize(number).ok().and_then(|it| it.as_int()),
        };
        let mut policy = Policy {
            name,
            pattern: self.clean(pattern),
            apply_to: self.clean(entry.apply_to.as_deref().unwrap_or("all")),
            priority: priority.ok_or_else(|| Problem::new("priority", "expected a whole number"))?,
            definition: self.table("definition", &entry.definition, Role::Remark)?,
            operator,
            simulated: true,
        };
        if policy.name.is_empty() {
            return Err(Problem::new("name", "a policy needs a name"));
        }
        policy.simulated = policy.refusal(self.scenario.rabbitmq).is_none();
        // As in RabbitMQ, setting a policy again replaces it.
        self.scenario.policies.retain(|it| (&it.name, it.operator) != (&policy.name, operator));
        self.scenario.policies.push(policy);
        Ok(())
    }

    fn table(&mut self, field: &str, value: &Value, role: Role) -> Result<Table, Problem> {
        let pair = |item: FieldValue| match item {
            FieldValue::Array(pair) if pair.len() == 2 => Some((pair[0].as_text()?.clone(), pair[1].clone())),
            _ => None,
        };
        let table = match FieldValue::deserialize(value) {
            Ok(FieldValue::Void) => Some(Table::new()),
            Ok(FieldValue::Table(table)) => Some(table),
            // To Erlang a table is a list of pairs, and some brokers wrote it as one, most often as `[]`.
            Ok(FieldValue::Array(items)) => items.into_iter().map(pair).collect(),
            _ => None,
        };
        Ok(self.clean_table(table.ok_or_else(|| Problem::new(field, "expected an object"))?, role))
    }

    fn clean_table(&mut self, table: Table, role: Role) -> Table {
        let entry = |(key, value): (Name, FieldValue)| {
            let key = self.clean(&key);
            let value = self.clean_value(&key, value, role);
            (key, value)
        };
        table.into_iter().map(entry).collect()
    }

    fn clean_value(&mut self, key: &str, value: FieldValue, role: Role) -> FieldValue {
        // These hold names and keys, which must come out as they do where they are declared.
        if let Some(name) = value.as_text().filter(|_| simulates_argument(key) || simulates_policy_key(key)) {
            return FieldValue::Text(self.clean(name));
        }
        if let Some(clean) = self.secrets.remove_from_value(key, &value, role) {
            self.note(format!(
                "What looked like a credential was removed from {} of the {}.",
                excerpt(key),
                self.subject
            ));
            return FieldValue::Text(clean);
        }
        match value {
            FieldValue::Array(items) => {
                FieldValue::Array(items.into_iter().map(|item| self.clean_value(key, item, role)).collect())
            }
            FieldValue::Table(table) => FieldValue::Table(self.clean_table(table, role)),
            plain => plain,
        }
    }
}
