//! Sentences for whatever a scenario holds that the simulation does not act on.

use std::collections::{BTreeMap, BTreeSet};

use super::spelling::{meant_argument, meant_policy_key};
use super::writable::UNKNOWN_TYPE;
use crate::broker::{
    Argument, DELAY_PLUGIN_ARCHIVED, DELAYED_TYPE, HASH_HEADER, HASH_PROPERTY, Name, TRANSIENT_SHARED_QUEUES,
    Table, Version, simulates_argument, simulates_policy_key,
};
use crate::scenario::{BareBroker, Binding, Exchange, NodeKind, Policy, Scenario, excerpt};

const LISTED: usize = 12;

/// `a`, `a and b`, `a, b and c`; a long list ends with how many more there are.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(LISTED).map(excerpt).collect();
    let more = names.count();
    let last = if more > 0 { format!("{more} more") } else { shown.pop().unwrap_or_default() };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// `policy a` or `operator policy a`.
pub fn policy_title(policy: &Policy) -> String {
    format!("{}policy {}", if policy.operator { "operator " } else { "" }, policy.name)
}

/// Why RabbitMQ does nothing with an argument that looks as if it did, worded to follow the argument's name.
pub fn ignored_argument(kind: NodeKind, key: &str) -> Option<String> {
    match (Argument::parse(key), kind) {
        (Some(Argument::AlternateExchange), NodeKind::Exchange) => None,
        (Some(Argument::AlternateExchange), _) => {
            Some("is meant for exchanges. RabbitMQ ignores it on a queue.".into())
        }
        (Some(_), NodeKind::Exchange) => {
            Some("is meant for queues. RabbitMQ ignores it on an exchange.".into())
        }
        (Some(_), _) => None,
        (None, _) => meant_argument(kind, key).map(|meant| {
            format!("is unknown to RabbitMQ, which ignores it. Did you mean \"{}\"?", meant.name())
        }),
    }
}

/// Whether a simulated argument or policy key came with a later version.
pub fn is_too_new(key: &str, version: Version) -> bool {
    Argument::of_policies().any(|it| !version.knows(it) && it.policy_key() == key.trim_start_matches("x-"))
}

pub fn notes(scenario: &Scenario) -> Vec<Name> {
    let mut notes = node_notes(scenario);
    notes.extend(plugin_notes(scenario));
    notes.extend(policy_notes(scenario));
    notes.extend(skipped_policy_notes(scenario).unwrap_or_default());
    notes.extend(argument_notes(scenario));
    notes.into_iter().map(Name::from).chain(scenario.notes.iter().cloned()).collect()
}

fn node_notes(scenario: &Scenario) -> Vec<String> {
    const MISSING: &str = "is referred to but not declared. It is drawn as missing, and takes no messages.";
    let (mut rehearsal, release) = (BareBroker::new(scenario.rabbitmq), scenario.rabbitmq.release());
    let mut refusal = |method| match rehearsal.declare(method) {
        Err(text) if text.contains(TRANSIENT_SHARED_QUEUES) => {
            format!(
                "is not simulated, because RabbitMQ {release} refuses a queue that is neither durable nor exclusive."
            )
        }
        Err(text) => format!("is not simulated, because RabbitMQ {release} would not declare it: {text}."),
        Ok(()) => "is marked as not simulated.".into(),
    };
    let mut notes = Vec::new();
    for exchange in scenario.exchanges.iter().filter(|it| !it.is_simulated()) {
        let what = match &*exchange.kind {
            _ if exchange.missing => MISSING.into(),
            UNKNOWN_TYPE => {
                "is internal, so the file has only its bindings. Its type is unknown, and it is not simulated."
                    .into()
            }
            kind if kind.starts_with("x-") && exchange.known_kind().is_none() => {
                format!("has the type {kind}, which is not simulated.")
            }
            _ if exchange.name.starts_with("amq.rabbitmq.") => {
                "is fed by the broker itself, which is not simulated.".into()
            }
            _ => refusal(exchange.declaration()),
        };
        notes.push(format!("The exchange {} {what}", exchange.name));
    }
    for queue in scenario.queues.iter().filter(|it| !it.is_simulated()) {
        let what = match &*queue.name {
            _ if queue.missing => MISSING.into(),
            _ if queue.exclusive => {
                "belongs to a connection that is not on this board. It is not simulated.".into()
            }

            name if name.starts_with("amq.gen-") => {
                "was named by the broker for one client and cannot be declared again, so it is not simulated."
                    .into()
            }
            _ => refusal(queue.declaration()),
        };
        notes.push(format!("The queue {} {what}", queue.name));
    }
    notes
}

fn plugin_notes(scenario: &Scenario) -> Vec<String> {
    let named = |is: fn(&Exchange) -> bool| {
        let names =
            listed(scenario.exchanges.iter().filter(|it| it.is_simulated() && is(it)).map(|it| &*it.name));
        (!names.is_empty()).then_some(names)
    };
    let mut notes = Vec::new();
    notes.extend(
        named(Exchange::delays)
            .map(|names| format!("Messages are delayed by {names}. {DELAY_PLUGIN_ARCHIVED}")),
    );
    notes.extend(named(Exchange::is_delayed_topic).map(|names| {
        format!("On this board nothing is routed by {names}. {}", Exchange::DELAYED_TOPIC_FAULT)
    }));
    notes.extend(named(|it| it.hashed().is_some()).map(|names| {
        format!(
            "Which key goes to which queue from {names} depends on the order in which the bindings were made. A \
             definitions file does not keep that order, so a real broker may differ from this board."
        )
    }));
    let hashing: BTreeSet<_> =
        scenario.exchanges.iter().filter(|it| it.hashed().is_some()).map(|it| &it.name).collect();
    let (mut seen, bindings) =
        (BTreeSet::new(), scenario.bindings.iter().filter(|it| hashing.contains(&it.source)));
    let repeated: BTreeSet<_> =
        bindings.map(Binding::ends).filter(|ends| !seen.insert(ends.clone())).collect();
    notes.extend(repeated.iter().map(|[source, destination]| {
        format!("The {source} is bound to the {destination} more than once. Only the first binding's weight counts.")
    }));
    notes
}

fn policy_notes(scenario: &Scenario) -> Vec<String> {
    let mut notes = Vec::new();
    for policy in &scenario.policies {
        let subject = format!("The {}", policy_title(policy));
        let mut ignored = Vec::new();
        for key in policy.definition.keys().filter(|key| !simulates_policy_key(key)) {
            match meant_policy_key(key) {
                Some(meant) => notes.push(format!(
                    "{subject} sets {key}, which RabbitMQ does not know and refuses. Did you mean \"{meant}\"?"
                )),
                None => ignored.push(&**key),
            }
        }
        let newer = listed(
            policy.definition.keys().map(|key| &**key).filter(|key| is_too_new(key, scenario.rabbitmq)),
        );
        if !newer.is_empty() {
            notes.push(format!("{subject} sets {newer}, which needs RabbitMQ 4.3. This board is on 4.2."));
        }
        let ignored = listed(ignored);
        if !policy.simulated {
            let cause = policy.refusal(scenario.rabbitmq).map_or(String::new(), |cause| format!(": {cause}"));
            notes.push(format!("{subject} is kept but not simulated{cause}."));
        } else if !ignored.is_empty() {
            notes.push(format!("{subject} sets {ignored}: kept, but not simulated."));
        }
    }
    notes
}

/// RabbitMQ passes over a whole policy for a queue whose type lacks one of its keys. Those queues are the
/// ones that it would apply to if it had only a key that every type has.
fn skipped_policy_notes(scenario: &Scenario) -> Option<Vec<String>> {
    let has_streams = scenario.queues.iter().any(|it| it.is_stream());
    let is_particular = |key: &Name| {
        !simulates_policy_key(key)
            || has_streams
            || key.starts_with("stream-")
            || matches!(&**key, "delivery-limit" | "dead-letter-strategy" | "max-age")
    };
    scenario.policies.iter().find(|policy| policy.definition.keys().any(is_particular))?;
    let (policies, queues) = (scenario.policies.clone(), scenario.queues.clone());
    let mut part = Scenario { policies, queues, ..Scenario::on(scenario.rabbitmq) };
    let real = part.declared().ok()?;
    part.policies
        .iter_mut()
        .for_each(|it| it.definition = Table::from([("max-length-bytes".into(), 1.into())]));
    let plain = part.declared().ok()?;
    let mut skipped: BTreeMap<Name, Vec<&str>> = BTreeMap::new();
    for queue in &scenario.queues {
        let in_force = real.query_queue_policies(&queue.name).into_iter().next();
        let ranked = plain.query_queue_policies(&queue.name).into_iter();
        for policy in ranked.take_while(|policy| Some(policy) != in_force.as_ref()) {
            skipped.entry(policy).or_default().push(&queue.name);
        }
    }
    let note = |(policy, queues): (Name, Vec<&str>)| {
        format!(
            "The policy {policy} matches {} but does not apply there: RabbitMQ passes over a policy that has a \
             key which the queue's type does not support.",
            listed(queues)
        )
    };
    Some(skipped.into_iter().map(note).collect())
}

/// One note for each argument, however many nodes have it.
fn argument_notes(scenario: &Scenario) -> Vec<String> {
    let mut holders: BTreeMap<(NodeKind, Name), Vec<Name>> = BTreeMap::new();
    let mut add = |kind, name: &Name, arguments: &Table| {
        let is_idle = |key: &&Name| {
            !simulates_argument(key)
                || ignored_argument(kind, key).is_some()
                || is_too_new(key, scenario.rabbitmq)
        };
        for key in arguments.keys().filter(is_idle) {
            holders.entry((kind, key.clone())).or_default().push(name.clone());
        }
    };
    for exchange in scenario.exchanges.iter().filter(|it| it.is_simulated()) {
        let mut others = exchange.arguments.clone();
        others.retain(|key, _| match &**key {
            DELAYED_TYPE => !exchange.delays(),
            HASH_HEADER | HASH_PROPERTY => exchange.hashed().is_none(),
            _ => true,
        });
        add(NodeKind::Exchange, &exchange.name, &others);
    }
    for queue in scenario.queues.iter().filter(|it| it.is_simulated()) {
        add(NodeKind::Queue, &queue.name, &queue.arguments);
    }
    let note = |((kind, key), names): ((NodeKind, Name), Vec<Name>)| {
        let plural = if names.len() > 1 { "s" } else { "" };
        let effect = ignored_argument(kind, &key).unwrap_or(match is_too_new(&key, scenario.rabbitmq) {
            true => "needs RabbitMQ 4.3. This board is on 4.2, which ignores it.".into(),
            false => "is kept, but not simulated.".into(),
        });
        format!(
            "The argument {key} of the {}{plural} {} {effect}",
            kind.word(),
            listed(names.iter().map(|it| &**it))
        )
    };
    holders.into_iter().map(note).collect()
}
