//! A scenario's topology as a definitions file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::notes::policy_title;
use super::stock::{StockBroker, is_known_policy_key, unknown_key_refusals};
use super::writable::Writable;
use crate::broker::{FieldValue, Name, Table, Version};
use crate::scenario::{Exchange, NodeId, NodeKind, Policy, Queue, Scenario, built_in_type, indented};

/// What importing an export does to a broker. The file says it too.
pub const EXPORT_EFFECTS: [&str; 3] = [
    "The virtual host must exist already. Its settings, limits and permissions are left as they are.",
    "RabbitMQ adds what the host lacks, replaces policies of the same name, and deletes nothing.",
    "It silently ignores changed arguments of a queue or exchange that exists. Delete that one first, or use a policy.",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ExportOptions {
    /// Left out, the scenario's `vhost`.
    pub vhost: Option<Name>,
    /// Leaves out whatever the scenario's version of RabbitMQ would refuse, with no plugins.
    pub stock: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub text: Name,
    /// What a stock broker would refuse, and a `stock` export leaves out.
    pub refused: Vec<Name>,
    /// What the file does not hold.
    pub left_out: Vec<Name>,
}

pub fn export(board: &Scenario, options: &ExportOptions) -> Export {
    let Writable { scenario, left_out } = Writable::new(board);
    let mut exporter = Exporter {
        vhost: options.vhost.as_deref().unwrap_or(&board.vhost),
        stock: options.stock,
        version: board.rabbitmq,
        broker: StockBroker::new(board.rabbitmq),
        absent: BTreeMap::new(),
        refused: Vec::new(),
        left_out,
    };
    let exchanges: Vec<_> = scenario.exchanges.iter().filter_map(|it| exporter.exchange(it)).collect();
    let queues: Vec<_> = scenario.queues.iter().filter_map(|it| exporter.queue(it)).collect();
    let bindings = exporter.bindings(&scenario);
    let mut policies = |operator| -> Vec<_> {
        scenario
            .policies
            .iter()
            .filter(|it| it.operator == operator)
            .filter_map(|it| exporter.policy(it))
            .collect()
    };
    let (policies, parameters) = (policies(false), policies(true));
    // An entry in `vhosts` would reset the host's description, tags and default queue type.
    let file = json!({
        "rabbit_version": board.rabbitmq.release(),
        "explanation": EXPORT_EFFECTS.join(" "),
        "parameters": parameters,
        "policies": policies,
        "queues": queues,
        "exchanges": exchanges,
        "bindings": bindings,
    });
    Export {
        text: indented(&file.to_string()).into(),
        refused: exporter.refused,
        left_out: exporter.left_out,
    }
}

const NO_NULLS: &str = "a definitions file may not have null in arguments";

fn has_null(arguments: &Table) -> bool {
    fn holds_null(value: &FieldValue) -> bool {
        match value {
            FieldValue::Array(items) => items.iter().any(holds_null),
            FieldValue::Table(table) => has_null(table),
            plain => *plain == FieldValue::Void,
        }
    }
    arguments.values().any(holds_null)
}

/// Why a stock broker would not have a node after the import.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Absence {
    Undeclared,
    Refused,
    Exclusive,
}

struct Exporter<'a> {
    vhost: &'a str,
    stock: bool,
    version: Version,
    broker: StockBroker,
    absent: BTreeMap<NodeId, Absence>,
    refused: Vec<Name>,
    left_out: Vec<Name>,
}

impl Exporter<'_> {
    /// Records a refusal, and says whether the thing is written all the same.
    fn refuse(&mut self, what: String) -> bool {
        self.refused.push(what.into());
        !self.stock
    }

    fn admit(&mut self, node: NodeId, arguments: &Table, refusal: Option<String>) -> bool {
        let Some(refusal) = refusal.or(has_null(arguments).then(|| NO_NULLS.into())) else { return true };
        self.absent.insert(node.clone(), Absence::Refused);
        self.refuse(format!("The {node}: {refusal}."))
    }

    fn exchange(&mut self, exchange: &Exchange) -> Option<Value> {
        let Exchange { name, kind, durable, auto_delete, internal, arguments, .. } = exchange;
        let node = NodeKind::Exchange.named(name);
        if built_in_type(name).is_some() {
            return None;
        }
        if exchange.missing || name.starts_with("amq.rabbitmq.") {
            self.absent.insert(node, Absence::Undeclared);
            return None;
        }
        let refusal = self.broker.exchange_refusal(exchange);
        self.admit(node, arguments, refusal).then(|| {
            json!({"name": name, "vhost": self.vhost, "type": kind, "durable": durable,
                "auto_delete": auto_delete, "internal": internal, "arguments": arguments})
        })
    }

    fn queue(&mut self, queue: &Queue) -> Option<Value> {
        let Queue { name, durable, auto_delete, arguments, .. } = queue;
        let node = NodeKind::Queue.named(name);
        if queue.missing {
            self.absent.insert(node, Absence::Undeclared);
            return None;
        }
        if queue.exclusive {
            self.left_out.push(
                format!("The {node} and its bindings: an exclusive queue belongs to a connection.").into(),
            );
            self.absent.insert(node, Absence::Exclusive);
            return None;
        }
        let refusal = self.broker.queue_refusal(queue);
        self.admit(node, arguments, refusal).then(|| {
            json!({"name": name, "vhost": self.vhost, "durable": durable, "auto_delete": auto_delete,
                "arguments": arguments})
        })
    }

    fn bindings(&mut self, scenario: &Scenario) -> Vec<Value> {
        let mut dangling: BTreeMap<NodeId, usize> = BTreeMap::new();
        let mut written = Vec::new();
        for binding in &scenario.bindings {
            let ends = binding.ends();
            if self.absent.get(&ends[1]) == Some(&Absence::Exclusive) {
                continue;
            }
            let [source, destination] = &ends;
            if has_null(&binding.arguments)
                && !self.refuse(format!("A binding from the {source} to the {destination}: {NO_NULLS}."))
            {
                continue;
            }
            if let Some(end) = ends.into_iter().find(|end| self.absent.contains_key(end)) {
                *dangling.entry(end).or_default() += 1;
                if self.stock {
                    continue;
                }
            }
            written.push(
                json!({"source": binding.source, "vhost": self.vhost, "destination": binding.destination,
                "destination_type": binding.destination_type, "routing_key": binding.routing_key,
                "arguments": binding.arguments}),
            );
        }
        for (node, count) in dangling {
            let cause = if self.absent[&node] == Absence::Refused { "is refused" } else { "is not declared" };
            let bindings = if count == 1 { "The binding".into() } else { format!("The {count} bindings") };
            self.refuse(format!("{bindings} of the {node}, which {cause}."));
        }
        written
    }

    fn policy(&mut self, policy: &Policy) -> Option<Value> {
        let subject = policy_title(policy);
        let mut definition = policy.definition.clone();
        self.refused.extend(unknown_key_refusals(policy, self.version));
        if self.stock {
            definition.retain(|key, _| is_known_policy_key(policy, key, self.version));
            if definition.is_empty() && !policy.definition.is_empty() {
                return None;
            }
        }
        if policy
            .refusal(self.version)
            .is_some_and(|refusal| !self.refuse(format!("The {subject}: {refusal}.")))
        {
            return None;
        }
        let Policy { name, pattern, apply_to, priority, .. } = policy;
        Some(match policy.operator {
            true => json!({"component": "operator_policy", "name": name, "vhost": self.vhost, "value":
                {"pattern": pattern, "apply-to": apply_to, "definition": definition, "priority": priority}}),
            false => json!({"name": name, "vhost": self.vhost, "pattern": pattern, "apply-to": apply_to,
                "definition": definition, "priority": priority}),
        })
    }
}
