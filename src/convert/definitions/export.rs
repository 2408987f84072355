//! A scenario's topology as a definitions file.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::notes::listed;
use crate::broker::{FieldValue, Name, Table, simulates_policy_key};
use crate::scenario::{
    Exchange, NodeId, NodeKind, Policy, Queue, Rehearsal, Scenario, built_in_type, indented,
};

/// The policy keys that RabbitMQ 4.2.5 knows with no plugin, besides the simulated ones.
const OTHER_POLICY_KEYS: [&str; 11] = [
    "initial-cluster-size",
    "max-age",
    "max-in-memory-bytes",
    "max-in-memory-length",
    "queue-leader-locator",
    "queue-master-locator",
    "queue-mode",
    "queue-version",
    "stream-filter-size-bytes",
    "stream-max-segment-size-bytes",
    "target-group-size",
];
const OPERATOR_POLICY_KEYS: [&str; 11] = [
    "delivery-limit",
    "expires",
    "max-in-memory-bytes",
    "max-in-memory-length",
    "max-length",
    "max-length-bytes",
    "message-ttl",
    "overflow",
    "queue-master-locator",
    "queue-version",
    "target-group-size",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ExportOptions {
    /// Left out, `/`.
    pub vhost: Option<Name>,
    /// Leaves out whatever RabbitMQ 4.2.5 with no plugins would refuse.
    pub stock: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub text: Name,
    /// What a stock broker would refuse, and a `stock` export leaves out.
    pub refused: Vec<Name>,
    /// What a definitions file cannot hold.
    pub left_out: Vec<Name>,
}

pub fn export(scenario: &Scenario, options: &ExportOptions) -> Export {
    let mut exporter = Exporter {
        vhost: options.vhost.as_deref().unwrap_or("/"),
        stock: options.stock,
        rehearsal: Rehearsal::default(),
        absent: BTreeMap::new(),
        refused: Vec::new(),
        left_out: Vec::new(),
    };
    let exchanges: Vec<_> = scenario.exchanges.iter().filter_map(|it| exporter.exchange(it)).collect();
    let queues: Vec<_> = scenario.queues.iter().filter_map(|it| exporter.queue(it)).collect();
    let bindings = exporter.bindings(scenario);
    let mut policies = |operator| -> Vec<_> {
        scenario
            .policies
            .iter()
            .filter(|it| it.operator == operator)
            .filter_map(|it| exporter.policy(it))
            .collect()
    };
    let (policies, parameters) = (policies(false), policies(true));
    let file = json!({
        "rabbit_version": "4.2.5",
        "vhosts": [{"name": exporter.vhost}],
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
    rehearsal: Rehearsal,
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
        let refusal = match &**kind {
            "x-local-random" => None,
            _ if kind.starts_with("x-") => Some(format!("its type, {kind}, needs a plugin")),
            _ => self.rehearsal.declare(exchange.declaration()).err(),
        };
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
        let refusal = match queue.kind() {
            "stream" if !durable || *auto_delete => {
                Some("a stream must be durable, and not auto-delete".into())
            }
            "stream" => None,
            _ => self.rehearsal.declare(queue.declaration()).err(),
        };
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
        let is_known = |key: &str| match policy.operator {
            true => OPERATOR_POLICY_KEYS.contains(&key),
            false => simulates_policy_key(key) || OTHER_POLICY_KEYS.contains(&key),
        };
        let subject = format!("{}policy {}", if policy.operator { "operator " } else { "" }, policy.name);
        let unknown = listed(policy.definition.keys().map(|key| &**key).filter(|key| !is_known(key)));
        let mut definition = policy.definition.clone();
        if !unknown.is_empty()
            && !self
                .refuse(format!("{unknown} in the {subject}: removed from RabbitMQ, or part of a plugin."))
        {
            definition.retain(|key, _| is_known(key));
            if definition.is_empty() {
                return None;
            }
        }
        if policy.refusal().is_some_and(|refusal| !self.refuse(format!("The {subject}: {refusal}."))) {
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
