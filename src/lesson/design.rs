//! How two designs differ, and carrying that difference over to a third.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::setting::path_part;
use super::{Condition, with_value};
use crate::scenario::Scenario;
use crate::sim::dressed;

/// The first word of each of a design's [`parts`].
pub(super) const PART_KINDS: [&str; 6] = ["publisher", "exchange", "queue", "consumer", "binding", "policy"];

/// What `has` can ask for. A binding is there twice: with its key, and without.
pub(super) fn parts(design: &Scenario) -> BTreeSet<String> {
    let mut parts: BTreeSet<_> = design.nodes().iter().map(ToString::to_string).collect();
    parts.extend(design.policies.iter().map(|policy| format!("policy {}", policy.name)));
    for binding in &design.bindings {
        let wire = format!("binding {} to {}", binding.source, binding.destination);
        if !binding.routing_key.is_empty() {
            parts.insert(format!("{wire} with key {}", binding.routing_key));
        }
        parts.insert(wire);
    }
    parts
}

/// A `has` or a `lacks` for each part that was added or removed.
pub(super) fn changed_parts(from: &Scenario, to: &Scenario) -> Vec<Condition> {
    let (from, to) = (parts(from), parts(to));
    let has = |part: &String| Condition::Has { part: part.clone(), present: to.contains(part) };
    from.symmetric_difference(&to).map(has).collect()
}

pub(super) struct FieldChange {
    pub path: String,
    pub from: Value,
    pub to: Value,
}

/// Each field that differs, other than in looks or in a card that only one design has.
pub(super) fn changed_fields(from: &Scenario, to: &Scenario) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    compare(&json!(dressed(from, to)), &json!(to), &[], &mut changes);
    changes
}

/// The changed fields, if each belongs to one card or binding, and setting them in turn makes the whole change.
pub(super) fn as_field_changes(from: &Scenario, to: &Scenario) -> Option<Vec<FieldChange>> {
    let changes = changed_fields(from, to);
    let set = |design: Scenario, change: &FieldChange| {
        with_value(&design, &change.path, &change.to).ok().filter(|_| change.path.split('/').count() >= 3)
    };
    let reached = changes.iter().try_fold(dressed(from, to), set)?;
    (reached == *to).then_some(changes)
}

fn compare(from: &Value, to: &Value, path: &[String], changes: &mut Vec<FieldChange>) {
    let below = |part: &str| [path, &[path_part(part)]].concat();
    let is_named = |items: &[Value]| items.iter().all(|item| item["name"].is_string());
    let is_body = path.last().is_some_and(|field| field == "body");
    match (from, to) {
        _ if from == to => {}
        (Value::Array(from), Value::Array(to)) if path.len() == 1 && is_named(from) && is_named(to) => {
            for item in from {
                if let (Some(name), Some(twin)) = (item["name"].as_str(), twin_of(item, to)) {
                    compare(item, twin, &below(name), changes);
                }
            }
        }
        (Value::Array(from), Value::Array(to)) if path.len() == 1 && from.len() == to.len() => {
            for (index, (from, to)) in from.iter().zip(to).enumerate() {
                compare(from, to, &below(&index.to_string()), changes);
            }
        }
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) if path.len() != 1 && !is_body => {
            keys(&[from, to]).into_iter().for_each(|key| compare(&from[key], &to[key], &below(key), changes));
        }
        _ => changes.push(FieldChange { path: path.join("/"), from: from.clone(), to: to.clone() }),
    }
}

fn keys<'a>(objects: &[&'a Value]) -> BTreeSet<&'a String> {
    objects.iter().filter_map(|object| object.as_object()).flat_map(|fields| fields.keys()).collect()
}

/// The item of the same name or, for one with no name, an equal item.
fn twin_of<'a>(item: &Value, items: &'a [Value]) -> Option<&'a Value> {
    items
        .iter()
        .find(|other| if item["name"].is_string() { other["name"] == item["name"] } else { *other == item })
}

/// Makes in `later` the change that led from `from` to `to`. What `later` changed for itself stays.
/// `None` if that gives no valid design.
pub(super) fn carry_over(from: &Scenario, to: &Scenario, later: &Scenario) -> Option<Scenario> {
    Scenario::read(&merge(&json!(from), &json!(to), &json!(later)).to_string()).ok()
}

fn merge(from: &Value, to: &Value, later: &Value) -> Value {
    let all_are =
        |is_kind: fn(&Value) -> bool| [from, to, later].iter().all(|it| it.is_null() || is_kind(it));
    if from == later {
        to.clone()
    } else if from == to {
        later.clone()
    } else if all_are(Value::is_object) {
        let merged = |key: &String| (key.clone(), merge(&from[key], &to[key], &later[key]));
        keys(&[to, later]).into_iter().map(merged).filter(|(_, value)| !value.is_null()).collect()
    } else if all_are(Value::is_array) && !from[0].is_number() {
        let [from, to, later] = [from, to, later].map(|list| list.as_array().map_or(&[][..], Vec::as_slice));
        let kept = later.iter().filter_map(|item| match twin_of(item, from) {
            Some(before) => Some(merge(before, twin_of(item, to)?, item)),
            None => Some(item.clone()),
        });
        let added = to.iter().filter(|item| twin_of(item, from).is_none() && twin_of(item, later).is_none());
        kept.chain(added.cloned()).collect()
    } else {
        later.clone()
    }
}
