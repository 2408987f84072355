//! One exchange, and which of its bindings a message matches.

use super::bindings::{Binding, Bindings};
use super::hashing::{HashKey, Hashed};
use super::ring::{Ring, check_weight};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::policy::{InForce, Subject};
use crate::broker::queue::Entry;
use crate::broker::refusal::{Outcome, Refusal, Resource, Term, precondition_failed};
use crate::broker::settings::setting_in_force;
use crate::broker::{
    Argument, DELAYED_TYPE, ExchangeDeclare, ExchangeKind, FieldValue, Malformed, Message, Name, Setting,
    Table, Version,
};

/// RabbitMQ calls a type invalid, not unknown, when the word is an atom anywhere in its code. These are the
/// ones that get tried (`odd-exchange-types`).
const KNOWN_ATOMS: &[&str] = &[
    "",
    "broadcast",
    "classic",
    "default",
    "exchange",
    "foo",
    "header",
    "invalid",
    "none",
    "queue",
    "quorum",
    "random",
    "stream",
    "true",
    "undefined",
    "unknown",
    "x-consistent-hash",
    "x-random",
];

impl ExchangeKind {
    pub(in crate::broker) fn of_declaration(name: &str, has_plugins: bool) -> Outcome<Self> {
        match name {
            _ if let Some(kind) = Self::parse(name).filter(|_| has_plugins || !name.starts_with("x-")) => {
                Ok(kind)
            }
            "x-local-random" => {
                let cause = "x-local-random exchanges are not simulated".into();
                Err(Refusal::NotSimulated(Malformed { field: "type", cause }))
            }
            _ if KNOWN_ATOMS.contains(&name) => {
                Err(precondition_failed(format!("invalid exchange type '{name}'")))
            }
            _ => Err(precondition_failed(format!("unknown exchange type '{name}'"))),
        }
    }

    /// The type by which an exchange with these arguments matches its bindings, and what it hashes if that is a
    /// hash. `None` if RabbitMQ would refuse the arguments, or that type is not simulated.
    pub fn matching(self, arguments: &Table) -> Option<(Self, Hashed)> {
        self.check_arguments(arguments).ok()
    }

    fn check_arguments(self, arguments: &Table) -> Outcome<(Self, Hashed)> {
        let invalid = |cause| Err(precondition_failed(format!("Invalid argument, {cause}")));
        match self {
            Self::ConsistentHash => Ok((self, Hashed::of(arguments)?)),
            Self::Delayed => match arguments.get(DELAYED_TYPE).and_then(FieldValue::as_text) {
                None => invalid("'x-delayed-type' must be an existing exchange type"),
                Some(name) => match Self::of_declaration(name, true)? {
                    Self::Delayed => invalid("'x-delayed-message' can't be used for 'x-delayed-type'"),
                    kind => kind.check_arguments(arguments),
                },
            },
            _ => Ok((self, Hashed::default())),
        }
    }
}

/// How an exchange routes, apart from its bindings.
#[derive(Clone, Debug, Hash, Pack, Unpack)]
pub struct Terms {
    pub kind: ExchangeKind,
    pub hashed: Hashed,
    pub alternate: Option<Name>,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Exchange {
    /// The type by which it matches, and so never `Delayed`.
    pub kind: ExchangeKind,
    pub hashed: Hashed,
    /// It keeps a message for as long as its `x-delay` asks.
    pub delays: bool,
    /// Empty unless it is a hash exchange.
    pub ring: Ring,
    pub declared: ExchangeDeclare,
    pub policy: InForce,
    pub alternate: Option<Setting>,
    pub bindings: Bindings,
    /// It stands for an exchange that is not simulated, and routes nothing on.
    pub is_placeholder: bool,
}

impl Exchange {
    pub fn declared_as(kind: ExchangeKind, declared: ExchangeDeclare, policy: InForce) -> Outcome<Self> {
        let (matches_as, hashed) = kind.check_arguments(&declared.arguments)?;
        Ok(Self { hashed, delays: kind == ExchangeKind::Delayed, ..Self::new(matches_as, declared, policy) })
    }

    pub fn new(kind: ExchangeKind, declared: ExchangeDeclare, policy: InForce) -> Self {
        let bindings = Bindings::new(kind == ExchangeKind::Topic);
        let mut exchange = Self {
            kind,
            hashed: Hashed::default(),
            delays: false,
            ring: Ring::default(),
            declared,
            policy: InForce::default(),
            alternate: None,
            bindings,
            is_placeholder: false,
        };
        exchange.set_policy(policy);
        exchange
    }

    pub fn set_policy(&mut self, policy: InForce) {
        self.alternate = setting_in_force(
            Argument::AlternateExchange,
            Subject::Exchange,
            &self.declared.arguments,
            &policy,
        );
        self.policy = policy;
    }

    pub fn alternate_name(&self) -> Option<&Name> {
        self.alternate.as_ref()?.value.as_text()
    }

    pub fn terms(&self) -> Terms {
        Terms { kind: self.kind, hashed: self.hashed.clone(), alternate: self.alternate_name().cloned() }
    }

    pub fn check_equivalent(&self, new: &ExchangeDeclare) -> Outcome {
        let (old, resource) = (&self.declared, Resource::Exchange(&new.exchange));
        // A type is an atom, which Erlang puts in quotes if it has a hyphen.
        let kind = |declare: &ExchangeDeclare| match &declare.kind {
            kind if kind.contains('-') => format!("'{kind}'").as_str().into(),
            kind => FieldValue::Text(kind.clone()),
        };
        resource.check_same("type", Some(&kind(new)), Some(&kind(old)))?;
        resource.check_same_flag("durable", new.durable, old.durable)?;
        resource.check_same_flag("auto_delete", new.auto_delete, old.auto_delete)?;
        resource.check_same_flag("internal", new.internal, old.internal)?;
        let key = Argument::AlternateExchange.name();
        resource.check_same(key, new.arguments.get(key), old.arguments.get(key))
    }

    pub fn check_binding(&self, binding: &Binding, version: Version) -> Outcome {
        if self.kind == ExchangeKind::ConsistentHash {
            return check_weight(&binding.routing_key, version);
        }
        let Some(mode) = binding.arguments.get("x-match").filter(|_| self.kind == ExchangeKind::Headers)
        else {
            return Ok(());
        };
        let (kind, term) = (mode.type_name(), Term(mode));
        Err(precondition_failed(match mode.as_text().map(|mode| &**mode) {
            Some("all" | "any" | "all-with-x" | "any-with-x") => return Ok(()),
            Some(_) => {
                format!("Invalid x-match field value {term}; expected all, any, all-with-x, or any-with-x")
            }
            None => format!("Invalid x-match field type {kind} (value {term}); expected longstr"),
        }))
    }

    /// The bucket that a message falls into. With only one, nothing is hashed. `None` if hashing it crashes.
    pub fn bucket(&self, hashed: &Hashed, message: &Message, version: Version) -> Option<u64> {
        match self.ring.buckets() {
            0 | 1 => Some(0),
            buckets => Some(HashKey::of(hashed.value(message).as_ref(), version)?.bucket(buckets)),
        }
    }

    /// Matches as the type `kind`, which is not a hash. A binding may be found once for each of the message's keys. Gives
    /// how many things it looked at beside those it found.
    pub fn matching<'a>(
        &'a self,
        kind: ExchangeKind,
        entry: &Entry,
        frontier: &mut Vec<usize>,
        found: &mut impl FnMut(&'a Binding),
    ) -> usize {
        let bindings = &self.bindings;
        // The type differs only for a delayed message whose exchange has been declared anew. RabbitMQ indexes
        // bindings by what their own exchange needs (`delay-as-direct-then-topic`).
        let is_indexed_twice = self.delays || self.kind == ExchangeKind::ConsistentHash;
        match kind {
            ExchangeKind::Direct | ExchangeKind::Fanout if self.kind != kind && !is_indexed_twice => 0,
            ExchangeKind::Direct => {
                entry.keys().flat_map(|key| bindings.with_key(key)).for_each(found);
                entry.keys().count()
            }
            ExchangeKind::Fanout => {
                bindings.iter().for_each(found);
                0
            }
            // Its tree of topics leaves out a delayed exchange's bindings (`delayed-209`).
            ExchangeKind::Topic if self.kind == kind && !self.delays => {
                entry.keys().map(|key| bindings.match_topic(key, frontier, found)).sum()
            }
            ExchangeKind::Topic | ExchangeKind::ConsistentHash | ExchangeKind::Delayed => 0,
            ExchangeKind::Headers => {
                bindings
                    .iter()
                    .filter(|binding| headers_match(&binding.arguments, &entry.message))
                    .for_each(found);
                bindings.len()
            }
        }
    }
}

fn headers_match(wanted: &Table, message: &Message) -> bool {
    let mode = wanted.get("x-match").and_then(FieldValue::as_text).map_or("all", |mode| mode);
    let skipped =
        |key: &str| if mode.ends_with("-with-x") { key == "x-match" } else { key.starts_with("x-") };
    let mut results = wanted.iter().filter(|(key, _)| !skipped(key)).map(|(key, value)| {
        message
            .header(key)
            .is_some_and(|header| header.plain() == value.plain() || *value == FieldValue::Void)
    });
    if mode.starts_with("any") { results.any(|matched| matched) } else { results.all(|matched| matched) }
}
