//! One exchange, and which of its bindings a message matches.

use super::bindings::{Binding, Bindings};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::policy::{InForce, Subject};
use crate::broker::queue::Entry;
use crate::broker::refusal::{Outcome, Refusal, Resource, Term, precondition_failed};
use crate::broker::settings::setting_in_force;
use crate::broker::{
    Argument, ExchangeDeclare, ExchangeKind, FieldValue, Malformed, Message, Setting, Table,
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
    pub(in crate::broker) fn of_declaration(name: &str) -> Outcome<Self> {
        match name {
            _ if let Some(kind) = Self::parse(name) => Ok(kind),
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
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Exchange {
    kind: ExchangeKind,
    pub declared: ExchangeDeclare,
    pub policy: InForce,
    pub alternate: Option<Setting>,
    pub bindings: Bindings,
    /// It stands for an exchange that is not simulated, and routes nothing on.
    pub is_placeholder: bool,
}

impl Exchange {
    pub fn new(kind: ExchangeKind, declared: ExchangeDeclare, policy: InForce) -> Self {
        let bindings = Bindings::new(kind == ExchangeKind::Topic);
        let mut exchange = Self {
            kind,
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

    pub fn check_equivalent(&self, new: &ExchangeDeclare) -> Outcome {
        let (old, resource) = (&self.declared, Resource::Exchange(&new.exchange));
        let kind = |declare: &ExchangeDeclare| FieldValue::Text(declare.kind.clone());
        resource.check_same("type", Some(&kind(new)), Some(&kind(old)))?;
        resource.check_same_flag("durable", new.durable, old.durable)?;
        resource.check_same_flag("auto_delete", new.auto_delete, old.auto_delete)?;
        resource.check_same_flag("internal", new.internal, old.internal)?;
        let key = Argument::AlternateExchange.name();
        resource.check_same(key, new.arguments.get(key), old.arguments.get(key))
    }

    pub fn check_binding(&self, binding: &Binding) -> Outcome {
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

    /// A binding may be found once for each of the message's keys. Gives how many things it looked at
    /// beside those it found.
    pub fn matching<'a>(
        &'a self,
        entry: &Entry,
        frontier: &mut Vec<usize>,
        found: &mut impl FnMut(&'a Binding),
    ) -> usize {
        let bindings = &self.bindings;
        match self.kind {
            ExchangeKind::Direct => {
                entry.keys().flat_map(|key| bindings.with_key(key)).for_each(found);
                entry.keys().count()
            }
            ExchangeKind::Fanout => {
                bindings.iter().for_each(found);
                0
            }
            ExchangeKind::Topic => entry.keys().map(|key| bindings.match_topic(key, frontier, found)).sum(),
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
