//! The settings of exchanges, queues, bindings and policies.

use super::form::{Control, Form};
use super::value::{Value, typed};
use crate::broker::{Name, Table};
use crate::scenario::{Binding, DestinationType, Exchange, NodeId, NodeKind, Policy, Queue, Scenario};

/// What the choices in a form can refer to.
#[derive(Default)]
pub struct Names {
    pub exchanges: Vec<Name>,
    pub queues: Vec<Name>,
}

impl Names {
    pub fn of(scenario: &Scenario) -> Self {
        Self {
            exchanges: scenario.exchanges.iter().map(|exchange| exchange.name.clone()).collect(),
            queues: scenario.queues.iter().map(|queue| queue.name.clone()).collect(),
        }
    }

    /// Everything a binding can lead to, as "queue emails".
    pub fn destinations(&self) -> Vec<(String, String)> {
        let mut choices = choices_of(&self.queues, "queue ");
        choices.append(&mut choices_of(&self.exchanges, "exchange "));
        choices
    }
}

pub fn choices_of(names: &[Name], prefix: &str) -> Vec<(String, String)> {
    names.iter().map(|name| format!("{prefix}{name}")).map(|text| (text.clone(), text)).collect()
}

/// Reads one of [`Names::destinations`].
pub fn destination(choice: &str) -> NodeId {
    let (kind, name) = choice.split_once(' ').unwrap_or_default();
    NodeId { kind: if kind == "queue" { NodeKind::Queue } else { NodeKind::Exchange }, name: name.into() }
}

/// Stands for the default exchange where an empty choice already means "not set".
const DEFAULT_EXCHANGE: &str = "amq.default";

pub fn exchange_field(form: &mut Form, id: &'static str, exchange: &mut Name, names: &Names) {
    form.field(id, exchange);
    form.among(choices_of(&names.exchanges, ""));
    form.last().choices.insert(0, (String::new(), "The default exchange".into()));
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Text,
    Flag,
    Exchange,
}

/// An argument that the broker acts on. Its policy key is the name in its id; as an argument it takes `x-`.
struct Argument {
    id: &'static str,
    kind: Kind,
    section: &'static str,
    in_policy: bool,
}

const fn known(id: &'static str, kind: Kind, section: &'static str, in_policy: bool) -> Argument {
    Argument { id, kind, section, in_policy }
}

const QUEUE_ARGUMENTS: [Argument; 13] = [
    known("argument.queue-type", Kind::Text, "", false),
    known("argument.dead-letter-exchange", Kind::Exchange, "dead", true),
    known("argument.dead-letter-routing-key", Kind::Text, "dead", true),
    known("argument.delivery-limit", Kind::Number, "dead", true),
    known("argument.dead-letter-strategy", Kind::Text, "dead", true),
    known("argument.message-ttl", Kind::Number, "limits", true),
    known("argument.max-length", Kind::Number, "limits", true),
    known("argument.max-length-bytes", Kind::Number, "limits", true),
    known("argument.overflow", Kind::Text, "limits", true),
    known("argument.expires", Kind::Number, "limits", true),
    known("argument.max-priority", Kind::Number, "dispatch", false),
    known("argument.single-active-consumer", Kind::Flag, "dispatch", false),
    known("argument.consumer-timeout", Kind::Number, "dispatch", true),
];
const ALTERNATE_EXCHANGE: Argument = known("argument.alternate-exchange", Kind::Exchange, "", true);
const MATCH: Argument = known("argument.match", Kind::Text, "", false);

impl Argument {
    fn name(&self, prefix: &str) -> String {
        self.id.replace("argument.", prefix)
    }

    /// An empty control or a cleared tick box removes the argument.
    fn visit(&self, form: &mut Form, prefix: &str, table: &mut Table, names: &Names) {
        let name = self.name(prefix);
        let shown = match table.get(&*name).map(Value::show) {
            Some(text) if text.is_empty() && self.kind == Kind::Exchange => DEFAULT_EXCHANGE.into(),
            shown => shown.unwrap_or_default(),
        };
        let entered =
            form.row(self.id, if self.kind == Kind::Flag { Control::Flag } else { Control::Text }, shown);
        if self.kind == Kind::Exchange {
            let mut choices = vec![
                (String::new(), "None".into()),
                (DEFAULT_EXCHANGE.into(), "The default exchange".into()),
            ];
            choices.append(&mut choices_of(&names.exchanges, ""));
            form.among(choices);
        }
        form.last().name.clone_from(&name);
        let value = match (self.kind, entered) {
            (_, None) => return,
            (_, Some("")) | (Kind::Flag, Some("false")) => return drop(table.remove(&*name)),
            (Kind::Exchange, Some(DEFAULT_EXCHANGE)) => typed("text", ""),
            (Kind::Number, Some(text)) => typed("number", text),
            (Kind::Flag, Some(text)) => typed("boolean", text),
            (Kind::Text | Kind::Exchange, Some(text)) => typed("text", text),
        };
        form.check(value.map(|value| drop(table.insert(name.into(), value))));
    }
}

fn other_arguments(form: &mut Form, table: &mut Table, has_row: &dyn Fn(&str) -> bool) {
    form.section("arguments", table.keys().any(|name| !has_row(name)));
    form.entries("add_argument", table, has_row);
}

pub fn queue(form: &mut Form, queue: &mut Queue, names: &Names) {
    QUEUE_ARGUMENTS[0].visit(form, "x-", &mut queue.arguments, names);
    form.field("queue.durable", &mut queue.durable);
    for section in ["dead", "limits", "dispatch"] {
        let arguments = || QUEUE_ARGUMENTS.iter().filter(|argument| argument.section == section);
        form.section(
            section,
            arguments().any(|argument| queue.arguments.contains_key(&*argument.name("x-"))),
        );
        for argument in arguments() {
            argument.visit(form, "x-", &mut queue.arguments, names);
        }
    }
    form.section("lifetime", queue.auto_delete || queue.exclusive || queue.missing);
    form.field("queue.auto_delete", &mut queue.auto_delete);
    form.field("queue.exclusive", &mut queue.exclusive);
    form.field("node.missing", &mut queue.missing);
    let has_row = |name: &str| QUEUE_ARGUMENTS.iter().any(|argument| argument.name("x-") == name);
    other_arguments(form, &mut queue.arguments, &has_row);
}

/// Gives what the exchange should now be bound to, if that was chosen.
pub fn exchange(form: &mut Form, exchange: &mut Exchange, names: &Names) -> Option<NodeId> {
    form.field("exchange.type", &mut exchange.kind);
    let bind_to = form.row("add_binding", Control::Choice, String::new());
    form.among(names.destinations());
    form.last().choices.insert(0, (String::new(), "Choose…".into()));
    ALTERNATE_EXCHANGE.visit(form, "", &mut exchange.arguments, names);
    form.section(
        "lifetime",
        !exchange.durable || exchange.auto_delete || exchange.internal || exchange.missing,
    );
    form.field("exchange.durable", &mut exchange.durable);
    form.field("exchange.auto_delete", &mut exchange.auto_delete);
    form.field("exchange.internal", &mut exchange.internal);
    form.field("node.missing", &mut exchange.missing);
    other_arguments(form, &mut exchange.arguments, &|name| name == "alternate-exchange");
    bind_to.map(destination)
}

pub fn binding(form: &mut Form, binding: &mut Binding, by_headers: bool, names: &Names) {
    form.field("binding.source", &mut binding.source);
    form.among(choices_of(&names.exchanges, ""));
    let kind = if binding.destination_type == DestinationType::Queue { "queue" } else { "exchange" };
    let chosen = form.row("binding.destination", Control::Choice, format!("{kind} {}", binding.destination));
    form.among(names.destinations());
    if let Some(NodeId { kind, name }) = chosen.map(destination) {
        binding.destination = name;
        binding.destination_type =
            if kind == NodeKind::Queue { DestinationType::Queue } else { DestinationType::Exchange };
    }
    form.field("binding.routing_key", &mut binding.routing_key);
    if by_headers {
        MATCH.visit(form, "x-", &mut binding.arguments, names);
        form.entries("add_match", &mut binding.arguments, &|name| name == "x-match");
    } else {
        other_arguments(form, &mut binding.arguments, &|_| false);
    }
}

pub fn policy(form: &mut Form, policy: &mut Policy, names: &Names) {
    form.field("policy.name", &mut policy.name);
    form.field("policy.pattern", &mut policy.pattern);
    form.field("policy.apply-to", &mut policy.apply_to);
    form.field("policy.priority", &mut policy.priority);
    form.field("policy.operator", &mut policy.operator);
    form.field("policy.simulated", &mut policy.simulated);
    let keys = || QUEUE_ARGUMENTS.iter().chain([&ALTERNATE_EXCHANGE]).filter(|argument| argument.in_policy);
    for argument in keys() {
        argument.visit(form, "", &mut policy.definition, names);
    }
    form.entries("add_key", &mut policy.definition, &|name| keys().any(|argument| argument.name("") == name));
}
