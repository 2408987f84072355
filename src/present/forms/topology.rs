//! The settings of exchanges, queues, bindings and policies.

use super::form::{Control, Form};
use super::labels::{self, Label};
use super::plugins;
use super::value::{Value, ValueType};
use crate::broker::{self, ExchangeKind, Name, Table};
use crate::scenario::{Binding, DestinationType, Exchange, NodeId, NodeKind, Policy, Queue, Scenario};

/// What the choices in a form can refer to.
#[derive(Default)]
pub struct Names {
    pub exchanges: Vec<Name>,
    pub queues: Vec<Name>,
    pub streams: Vec<Name>,
    pub delayed_exchanges: Vec<Name>,
}

impl Names {
    pub fn of(scenario: &Scenario) -> Self {
        Self {
            exchanges: scenario.exchanges.iter().map(|exchange| exchange.name.clone()).collect(),
            delayed_exchanges: scenario
                .exchanges
                .iter()
                .filter(|it| it.delays())
                .map(|it| it.name.clone())
                .collect(),
            queues: scenario.queues.iter().map(|queue| queue.name.clone()).collect(),
            streams: scenario.queues.iter().filter(|it| it.is_stream()).map(|it| it.name.clone()).collect(),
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

pub fn exchange_field(form: &mut Form, label: &'static Label, exchange: &mut Name, names: &Names) {
    form.field(label, exchange);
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

/// An argument that the broker acts on. Its policy key is the name in its label; as an argument it takes `x-`.
struct Argument {
    label: &'static Label,
    kind: Kind,
    in_policy: bool,
}

const fn known(label: &'static Label, kind: Kind, in_policy: bool) -> Argument {
    Argument { label, kind, in_policy }
}

const QUEUE_TYPE: Argument = known(labels::ARGUMENT_QUEUE_TYPE, Kind::Text, false);
const ALTERNATE_EXCHANGE: Argument = known(labels::ARGUMENT_ALTERNATE_EXCHANGE, Kind::Exchange, true);
const MATCH: Argument = known(labels::ARGUMENT_MATCH, Kind::Text, false);

/// The folded sections of a queue's form.
const QUEUE_SECTIONS: [(&Label, &[Argument]); 4] = [
    (
        labels::DEAD,
        &[
            known(labels::ARGUMENT_DEAD_LETTER_EXCHANGE, Kind::Exchange, true),
            known(labels::ARGUMENT_DEAD_LETTER_ROUTING_KEY, Kind::Text, true),
            known(labels::ARGUMENT_DELIVERY_LIMIT, Kind::Number, true),
            known(labels::ARGUMENT_DEAD_LETTER_STRATEGY, Kind::Text, true),
        ],
    ),
    (
        labels::RETRY,
        &[
            known(labels::ARGUMENT_DELAYED_RETRY_TYPE, Kind::Text, true),
            known(labels::ARGUMENT_DELAYED_RETRY_MIN, Kind::Number, true),
            known(labels::ARGUMENT_DELAYED_RETRY_MAX, Kind::Number, true),
        ],
    ),
    (
        labels::LIMITS,
        &[
            known(labels::ARGUMENT_MESSAGE_TTL, Kind::Number, true),
            known(labels::ARGUMENT_MAX_LENGTH, Kind::Number, true),
            known(labels::ARGUMENT_MAX_LENGTH_BYTES, Kind::Number, true),
            known(labels::ARGUMENT_OVERFLOW, Kind::Text, true),
            known(labels::ARGUMENT_EXPIRES, Kind::Number, true),
        ],
    ),
    (
        labels::DISPATCH,
        &[
            known(labels::ARGUMENT_MAX_PRIORITY, Kind::Number, false),
            known(labels::ARGUMENT_SINGLE_ACTIVE_CONSUMER, Kind::Flag, false),
            known(labels::ARGUMENT_CONSUMER_TIMEOUT, Kind::Number, true),
        ],
    ),
];

/// A stream has these in their place. A policy has one row for the limit in bytes of both.
const STREAM_SECTIONS: [(&Label, &[Argument]); 1] = [(
    labels::RETENTION,
    &[
        known(labels::RETENTION_MAX_LENGTH_BYTES, Kind::Number, false),
        known(labels::RETENTION_MAX_AGE, Kind::Text, true),
        known(labels::RETENTION_SEGMENT_SIZE, Kind::Number, true),
    ],
)];

fn arguments_in<'a>(sections: &'a [(&Label, &'a [Argument])]) -> impl Iterator<Item = &'a Argument> {
    sections.iter().flat_map(|(_, arguments)| *arguments).chain([&QUEUE_TYPE])
}

impl Argument {
    fn name(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.label.name())
    }

    /// An empty control or a cleared tick box removes the argument.
    fn visit(&self, form: &mut Form, prefix: &str, table: &mut Table, names: &Names) {
        let name = self.name(prefix);
        let shown = match table.get(&*name).map(Value::show) {
            Some(text) if text.is_empty() && self.kind == Kind::Exchange => DEFAULT_EXCHANGE.into(),
            shown => shown.unwrap_or_default(),
        };
        let entered =
            form.row(self.label, if self.kind == Kind::Flag { Control::Flag } else { Control::Text }, shown);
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
            (Kind::Exchange, Some(DEFAULT_EXCHANGE)) => ValueType::Text.read(""),
            (Kind::Number, Some(text)) => ValueType::Integer.read(text),
            (Kind::Flag, Some(text)) => ValueType::Boolean.read(text),
            (Kind::Text | Kind::Exchange, Some(text)) => ValueType::Text.read(text),
        };
        form.check(value.map(|value| drop(table.insert(name.into(), value))));
    }
}

fn other_arguments(form: &mut Form, table: &mut Table, has_row: impl Fn(&str) -> bool) {
    form.section(labels::ARGUMENTS, table.keys().any(|name| !has_row(name)));
    form.entries(labels::ADD_ARGUMENT, table, has_row);
}

pub fn queue(form: &mut Form, queue: &mut Queue, names: &Names) {
    QUEUE_TYPE.visit(form, "x-", &mut queue.arguments, names);
    form.field(labels::QUEUE_DURABLE, &mut queue.durable);
    let sections: &[_] = if queue.is_stream() { &STREAM_SECTIONS } else { &QUEUE_SECTIONS };
    for &(section, arguments) in sections {
        let in_use = arguments.iter().any(|argument| queue.arguments.contains_key(&*argument.name("x-")));
        if section == labels::RETRY && !in_use && !form.version.has_delayed_retry() {
            continue;
        }
        form.section(section, in_use);
        for argument in arguments {
            argument.visit(form, "x-", &mut queue.arguments, names);
        }
    }
    form.section(labels::LIFETIME, queue.auto_delete || queue.exclusive || queue.missing);
    form.field(labels::QUEUE_AUTO_DELETE, &mut queue.auto_delete);
    form.field(labels::QUEUE_EXCLUSIVE, &mut queue.exclusive);
    queue.server_named &= queue.exclusive;
    form.field(labels::QUEUE_SERVER_NAMED, &mut queue.server_named);
    queue.exclusive |= queue.server_named;
    form.field(labels::NODE_MISSING, &mut queue.missing);
    let has_row = |name: &str| arguments_in(sections).any(|argument| argument.name("x-") == name);
    other_arguments(form, &mut queue.arguments, has_row);
}

/// Gives what the exchange should now be bound to, if that was chosen.
pub fn exchange(form: &mut Form, exchange: &mut Exchange, names: &Names) -> Option<NodeId> {
    let own_rows = plugins::exchange_type(form, exchange);
    let bind_to = form.row(labels::ADD_BINDING, Control::Choice, String::new());
    form.among(names.destinations());
    form.last().choices.insert(0, (String::new(), "Choose…".into()));
    ALTERNATE_EXCHANGE.visit(form, "", &mut exchange.arguments, names);
    form.section(
        labels::LIFETIME,
        !exchange.durable || exchange.auto_delete || exchange.internal || exchange.missing,
    );
    form.field(labels::EXCHANGE_DURABLE, &mut exchange.durable);
    form.field(labels::EXCHANGE_AUTO_DELETE, &mut exchange.auto_delete);
    form.field(labels::EXCHANGE_INTERNAL, &mut exchange.internal);
    form.field(labels::NODE_MISSING, &mut exchange.missing);
    other_arguments(form, &mut exchange.arguments, |name| {
        name == "alternate-exchange" || own_rows.contains(&name)
    });
    bind_to.map(destination)
}

pub fn binding(form: &mut Form, binding: &mut Binding, kind: Option<ExchangeKind>, names: &Names) {
    form.field(labels::BINDING_SOURCE, &mut binding.source);
    form.among(choices_of(&names.exchanges, ""));
    let word = if binding.destination_type == DestinationType::Queue { "queue" } else { "exchange" };
    let chosen =
        form.row(labels::BINDING_DESTINATION, Control::Choice, format!("{word} {}", binding.destination));
    form.among(names.destinations());
    if let Some(NodeId { kind, name }) = chosen.map(destination) {
        binding.destination = name;
        binding.destination_type =
            if kind == NodeKind::Queue { DestinationType::Queue } else { DestinationType::Exchange };
    }
    let is_weight = kind == Some(ExchangeKind::ConsistentHash);
    form.field(
        if is_weight { labels::BINDING_WEIGHT } else { labels::BINDING_ROUTING_KEY },
        &mut binding.routing_key,
    );
    if kind == Some(ExchangeKind::Headers) {
        MATCH.visit(form, "x-", &mut binding.arguments, names);
        form.entries(labels::ADD_MATCH, &mut binding.arguments, |name| name == "x-match");
    } else {
        other_arguments(form, &mut binding.arguments, |_| false);
    }
}

pub fn policy(form: &mut Form, policy: &mut Policy, names: &Names) {
    form.field(labels::POLICY_NAME, &mut policy.name);
    form.field(labels::POLICY_PATTERN, &mut policy.pattern);
    form.field(labels::POLICY_APPLY_TO, &mut policy.apply_to);
    form.field(labels::POLICY_PRIORITY, &mut policy.priority);
    form.field(labels::POLICY_OPERATOR, &mut policy.operator);
    form.field(labels::POLICY_SIMULATED, &mut policy.simulated);
    let keys = || {
        arguments_in(&QUEUE_SECTIONS)
            .chain(arguments_in(&STREAM_SECTIONS))
            .chain([&ALTERNATE_EXCHANGE])
            .filter(|argument| argument.in_policy)
    };
    let version = form.version;
    let is_known = |argument: &Argument| {
        broker::Argument::parse(&argument.name("x-")).is_none_or(|it| version.knows(it))
    };
    for argument in keys() {
        if !is_known(argument) && !policy.definition.contains_key(argument.label.name()) {
            continue;
        }
        argument.visit(form, "", &mut policy.definition, names);
    }
    form.entries(labels::ADD_KEY, &mut policy.definition, |name| {
        keys().any(|argument| argument.name("") == name)
    });
}
