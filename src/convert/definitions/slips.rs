//! Mistakes in a hand-written file, for which RabbitMQ refuses it or reads it otherwise than it was meant.

use std::collections::{BTreeMap, BTreeSet};

use super::file::{Entry, File, List};
use super::hosts::Hosts;
use super::notes::listed;
use super::secrets::Secrets;
use super::spelling::{did_you_mean, meant_argument, meant_policy_key, slip_for};
use super::stock::policy_keys;
use crate::broker::{Argument, Name};
use crate::scenario::{NodeKind, excerpt};

/// In the order in which they are told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slip<'a> {
    NoVirtualHost,
    NoDestinationType,
    NoPattern,
    Misspelt {
        field: &'a str,
        meant: &'static str,
    },
    /// A setting that stands beside the table that should hold it.
    Misplaced {
        field: &'a str,
        table: &'static str,
    },
    NoRoutingKey,
    TypeOutsideArguments,
}

/// One sentence for each kind of mistake, however many items have it. `fields` are the file's own.
pub fn slips(file: &File, fields: &[&str], hosts: &Hosts, secrets: &mut Secrets) -> Vec<Name> {
    let by_key =
        |entry: &&Entry| matches!(entry.kind.as_deref(), Some("direct" | "topic")) && hosts.holds(entry);
    let keyed = file.list(List::Exchanges).iter().filter(by_key).filter_map(|entry| entry.name.as_deref());
    let keyed: BTreeSet<&str> = keyed.chain(["amq.direct", "amq.topic"]).collect();
    let is_hand_written = !file.is_from_rabbitmqctl();
    let mut judged = BTreeMap::new();
    let mut found: BTreeMap<(Slip, List), Vec<Name>> = BTreeMap::new();
    for list in List::ALL {
        for entry in file.list(list) {
            let mut slips = Vec::new();
            // One item without a host refuses the file for every host.
            if entry.vhost.is_none() && !hosts.is_portable {
                slips.push(Slip::NoVirtualHost);
            }
            if entry.vhost.is_none() || hosts.holds(entry) {
                let is_keyed = entry.source.as_deref().is_some_and(|source| keyed.contains(source));
                slips.extend(lacking(list, entry, is_keyed, is_hand_written));
                for field in entry.unknown.keys() {
                    slips.extend(*judged.entry((list, field)).or_insert_with(|| unknown_field(list, field)));
                }
            }
            for slip in slips {
                found.entry((slip, list)).or_default().push(describe(list, entry, secrets));
            }
        }
    }
    let misspelt_lists = fields.iter().filter_map(|field| {
        let meant = did_you_mean(Some(List::meant_by(field)?));
        Some(format!(
            "The file has a list \"{}\", which RabbitMQ ignores, and so does the board.{meant}",
            excerpt(field)
        ))
    });
    let sentences = found.iter().map(|((slip, list), items)| sentence(*slip, *list, items, hosts));
    sentences.chain(misspelt_lists).map(Name::from).collect()
}

fn lacking(list: List, entry: &Entry, is_keyed: bool, is_hand_written: bool) -> Vec<Slip<'static>> {
    let is_typed_in_vain = is_hand_written
        && entry.kind.as_deref().is_some_and(|kind| matches!(kind, "quorum" | "stream"))
        && entry.arguments[Argument::QueueType.name()].is_null();
    let all = [
        (list == List::Bindings && entry.destination_type.is_none(), Slip::NoDestinationType),
        (list == List::Bindings && entry.routing_key.is_none() && is_keyed, Slip::NoRoutingKey),
        (list == List::Policies && entry.pattern.is_none(), Slip::NoPattern),
        (list == List::Queues && is_typed_in_vain, Slip::TypeOutsideArguments),
    ];
    all.into_iter().filter_map(|(holds, slip)| holds.then_some(slip)).collect()
}

fn unknown_field(list: List, field: &str) -> Option<Slip<'_>> {
    if let Some(meant) = slip_for(field, list.item_fields().iter().copied()) {
        return Some(Slip::Misspelt { field, meant });
    }
    let is_argument = |kind| Argument::parse(field).or(meant_argument(kind, field)).is_some();
    let table = match list {
        List::Exchanges if is_argument(NodeKind::Exchange) => "arguments",
        List::Queues if is_argument(NodeKind::Queue) => "arguments",
        List::Bindings if field == "x-match" => "arguments",
        List::Policies if policy_keys().any(|key| key == field) || meant_policy_key(field).is_some() => {
            "definition"
        }
        _ => return None,
    };
    Some(Slip::Misplaced { field, table })
}

fn describe(list: List, entry: &Entry, secrets: &mut Secrets) -> Name {
    let mut clean = |text: &Option<String>| secrets.clean(text.as_deref().unwrap_or("?"));
    match list {
        List::Bindings => format!("from {} to {}", clean(&entry.source), clean(&entry.destination)).into(),
        _ => clean(&entry.name),
    }
}

fn sentence(slip: Slip, list: List, items: &[Name], hosts: &Hosts) -> String {
    let (noun, has) = if items.len() == 1 { (list.item(), "has") } else { (list.field(), "have") };
    let fault = match slip {
        Slip::NoVirtualHost if hosts.all.len() == 1 => {
            "no \"vhost\", so RabbitMQ refuses the whole file. The board assumes the file's only virtual host.".into()
        }
        Slip::NoVirtualHost => {
            "no \"vhost\", so RabbitMQ refuses the whole file. What has no virtual host is not on the board.".into()
        }
        Slip::NoDestinationType => {
            "no \"destination_type\", so RabbitMQ stops the import there. The board assumes \"queue\".".into()
        }
        Slip::NoPattern => {
            "no \"pattern\", so RabbitMQ stops the import there. What has no pattern is not on the board.".into()
        }
        Slip::Misspelt { field, meant } => format!(
            "a field \"{}\", which RabbitMQ ignores, and so does the board.{}",
            excerpt(field),
            did_you_mean(Some(meant))
        ),
        Slip::Misplaced { field, table } => format!(
            "a field \"{}\", which RabbitMQ ignores, and so does the board. Did you mean to put it in \"{table}\"?",
            excerpt(field)
        ),
        Slip::NoRoutingKey => {
            "no \"routing_key\". RabbitMQ does not take that for the empty key, though the board does.".into()
        }
        Slip::TypeOutsideArguments => {
            "a \"type\", which the board follows but RabbitMQ ignores in an import. Did you mean the argument \
             \"x-queue-type\"?"
                .into()
        }
    };
    format!("The {noun} {} {has} {fault}", listed(items.iter().map(|item| &**item)))
}
