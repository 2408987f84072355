//! What lives in the broker, with the field names of RabbitMQ's `definitions.json`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::defaults::{is_all, is_default, is_true};
use super::{NodeId, NodeKind, Position, built_in_type};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{
    Argument, Bind, Broker, EffectiveSettings, ExchangeDeclare, ExchangeKind, Hashed, Method, Name,
    Operation, QueueDeclare, QueueType, Table, Version, check_policy,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["name"])))]
#[serde(default, deny_unknown_fields)]
pub struct Exchange {
    pub name: Name,
    /// `direct`, `fanout`, `topic`, `headers`, `x-consistent-hash` or `x-delayed-message`. Any other `x-` type is
    /// kept but not simulated.
    #[serde(rename = "type")]
    pub kind: Name,
    #[serde(skip_serializing_if = "is_true")]
    pub durable: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub auto_delete: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub internal: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub arguments: Table,
    /// Something refers to it, but it is not declared: it is drawn, and the broker does not have it.
    #[serde(skip_serializing_if = "is_default")]
    pub missing: bool,
    /// False for something imported that RabbitMQ would not declare as it stands. It is drawn and exported.
    #[serde(skip_serializing_if = "is_true")]
    pub simulated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

impl Default for Exchange {
    fn default() -> Self {
        Self {
            name: Name::default(),
            kind: "direct".into(),
            durable: true,
            auto_delete: false,
            internal: false,
            arguments: Table::new(),
            missing: false,
            simulated: true,
            position: None,
        }
    }
}

impl Exchange {
    /// What to say of one that [`is_delayed_topic`](Self::is_delayed_topic).
    pub const DELAYED_TOPIC_FAULT: &str = "In RabbitMQ 4.2, with its default metadata store, a delayed exchange of the \
        type topic matches no binding at all. Make it a fanout, and bind a topic exchange to it.";

    /// The card for one of the `amq.` exchanges that every virtual host has.
    pub fn built_in(name: &Name) -> Option<Self> {
        let (kind, internal) = (built_in_type(name)?.into(), name.ends_with(".trace"));
        Some(Self { name: name.clone(), kind, internal, ..Self::default() })
    }

    /// `None` for a type that is not simulated.
    pub fn known_kind(&self) -> Option<ExchangeKind> {
        ExchangeKind::parse(&self.kind)
    }

    /// The type by which it matches its bindings. For a delayed exchange, that is its `x-delayed-type`.
    pub fn matches_as(&self) -> Option<ExchangeKind> {
        Some(self.known_kind()?.matching(&self.arguments)?.0)
    }

    /// What it hashes, if it matches by a hash.
    pub fn hashed(&self) -> Option<Hashed> {
        let (kind, hashed) = self.known_kind()?.matching(&self.arguments)?;
        (kind == ExchangeKind::ConsistentHash).then_some(hashed)
    }

    /// Whether a message's headers can decide where it goes, or when.
    pub fn reads_headers(&self) -> bool {
        self.matches_as() == Some(ExchangeKind::Headers)
            || self.delays()
            || matches!(self.hashed(), Some(Hashed::Header(_)))
    }

    /// RabbitMQ declares and binds such an exchange, but routes nothing by its bindings.
    pub fn is_delayed_topic(&self) -> bool {
        self.delays() && self.matches_as() == Some(ExchangeKind::Topic)
    }

    pub fn delays(&self) -> bool {
        self.known_kind() == Some(ExchangeKind::Delayed)
    }

    /// A plugin's exchange is not if its plugin is unknown, or would refuse its arguments. Documents were once
    /// free to hold any of those.
    pub fn is_simulated(&self) -> bool {
        self.simulated && !self.missing && (!self.kind.starts_with("x-") || self.matches_as().is_some())
    }

    pub fn declaration(&self) -> Method {
        Method::ExchangeDeclare(ExchangeDeclare {
            exchange: self.name.clone(),
            kind: self.kind.clone(),
            passive: false,
            durable: self.durable,
            auto_delete: self.auto_delete,
            internal: self.internal,
            arguments: self.arguments.clone(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["name"])))]
#[serde(default, deny_unknown_fields)]
pub struct Queue {
    pub name: Name,
    #[serde(skip_serializing_if = "is_true")]
    pub durable: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub auto_delete: bool,
    /// Belongs to the connection of its first consumer, and goes with it.
    #[serde(skip_serializing_if = "is_default")]
    pub exclusive: bool,
    /// An exclusive queue that the server names afresh for each connection of its one client: a consumer, or a
    /// publisher whose `reply_to` it is. `name` then only labels the card.
    #[serde(skip_serializing_if = "is_default")]
    pub server_named: bool,
    /// `x-queue-type` is `classic`, `quorum` or `stream`.
    #[serde(skip_serializing_if = "is_default")]
    pub arguments: Table,
    /// Something refers to it, but it is not declared: it is drawn, and the broker does not have it.
    #[serde(skip_serializing_if = "is_default")]
    pub missing: bool,
    /// False for something imported that RabbitMQ would not declare as it stands. It is drawn and exported.
    #[serde(skip_serializing_if = "is_true")]
    pub simulated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            name: Name::default(),
            durable: true,
            auto_delete: false,
            exclusive: false,
            server_named: false,
            arguments: Table::new(),
            missing: false,
            simulated: true,
            position: None,
        }
    }
}

impl Queue {
    pub fn queue_type(&self) -> QueueType {
        QueueType::of(&self.arguments)
    }

    /// Its type as written, which in an imported queue may be one that RabbitMQ does not know.
    pub fn kind(&self) -> &str {
        Argument::QueueType.text_in(&self.arguments).map_or(QueueType::Classic.as_str(), |kind| kind)
    }

    /// Its settings in a broker, or what its arguments alone say if the broker does not have it.
    pub fn settings<'a>(&self, broker: &'a Broker) -> Cow<'a, EffectiveSettings> {
        match broker.query_settings(&self.name) {
            Some(settings) => Cow::Borrowed(settings),
            None => Cow::Owned(EffectiveSettings::of_arguments(&self.arguments, broker.query_version())),
        }
    }

    pub fn is_simulated(&self) -> bool {
        self.simulated && !self.missing
    }

    pub fn declaration(&self) -> Method {
        Method::QueueDeclare(QueueDeclare {
            queue: self.name.clone(),
            passive: false,
            durable: self.durable,
            exclusive: self.exclusive,
            auto_delete: self.auto_delete,
            arguments: self.arguments.clone(),
        })
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pack, Unpack,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum DestinationType {
    #[default]
    Queue,
    Exchange,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["source", "destination"])))]
#[serde(default, deny_unknown_fields)]
pub struct Binding {
    pub source: Name,
    pub destination: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub destination_type: DestinationType,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub routing_key: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub arguments: Table,
}

impl Binding {
    /// Its source and its destination.
    pub fn ends(&self) -> [NodeId; 2] {
        let kind = match self.destination_type {
            DestinationType::Queue => NodeKind::Queue,
            DestinationType::Exchange => NodeKind::Exchange,
        };
        [NodeKind::Exchange.named(&self.source), kind.named(&self.destination)]
    }

    fn fields(&self) -> Bind {
        Bind {
            source: self.source.clone(),
            destination: self.destination.clone(),
            routing_key: self.routing_key.clone(),
            arguments: self.arguments.clone(),
        }
    }

    pub fn declaration(&self) -> Method {
        match self.destination_type {
            DestinationType::Queue => Method::QueueBind(self.fields()),
            DestinationType::Exchange => Method::ExchangeBind(self.fields()),
        }
    }

    pub fn removal(&self) -> Method {
        match self.destination_type {
            DestinationType::Queue => Method::QueueUnbind(self.fields()),
            DestinationType::Exchange => Method::ExchangeUnbind(self.fields()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["name"])))]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub name: Name,
    pub pattern: Name,
    #[serde(rename = "apply-to", skip_serializing_if = "is_all")]
    pub apply_to: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub priority: i64,
    pub definition: Table,
    /// An operator policy, which sets bounds on top of the ordinary one.
    #[serde(skip_serializing_if = "is_default")]
    pub operator: bool,
    /// False for an imported policy that cannot be applied here. It is kept for export.
    #[serde(skip_serializing_if = "is_true")]
    pub simulated: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            name: Name::default(),
            pattern: Name::default(),
            apply_to: "all".into(),
            priority: 0,
            definition: Table::new(),
            operator: false,
            simulated: true,
        }
    }
}

impl Policy {
    /// Its name in a broker, where an operator policy must not be taken for an ordinary one.
    pub fn label(&self) -> Name {
        if self.operator { format!("{} (operator)", self.name).into() } else { self.name.clone() }
    }

    /// Sets the policy in a broker, which ignores the keys that are not simulated.
    pub fn operation(&self) -> Operation {
        let Self { pattern, apply_to, priority, definition, .. } = self.clone();
        let name = self.label();
        match (self.simulated, self.operator) {
            (false, _) => self.removal(),
            (_, false) => Operation::PolicySet { name, pattern, apply_to, priority, definition },
            (_, true) => Operation::OperatorPolicySet { name, pattern, apply_to, priority, definition },
        }
    }

    /// Why it cannot be applied, if it cannot.
    pub fn refusal(&self, version: Version) -> Option<String> {
        let checked = check_policy(&self.pattern, &self.apply_to, &self.definition).map_err(|it| it.cause);
        checked.and_then(|()| version.check_policy(&self.definition)).err()
    }

    pub fn removal(&self) -> Operation {
        Operation::PolicyClear { name: self.label() }
    }
}

impl From<ExchangeDeclare> for Exchange {
    fn from(declare: ExchangeDeclare) -> Self {
        let ExchangeDeclare { exchange: name, kind, durable, auto_delete, internal, arguments, .. } = declare;
        Self { name, kind, durable, auto_delete, internal, arguments, ..Self::default() }
    }
}

impl From<QueueDeclare> for Queue {
    fn from(declare: QueueDeclare) -> Self {
        let QueueDeclare { queue: name, durable, auto_delete, exclusive, arguments, .. } = declare;
        Self { name, durable, auto_delete, exclusive, arguments, ..Self::default() }
    }
}
