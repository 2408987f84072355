//! The settings of the scenario as a whole.

use super::form::{Control, Form};
use super::topology::{self, Names, choices_of};
use super::value::Value;
use crate::broker::{FieldValue, Name};
use crate::scenario::{Fault, FaultKind, NodeKind, Policy, Scenario};
use crate::ui::narration::{fault_clause, fault_label};
use crate::ui::widgets::duration;

pub fn scenario(form: &mut Form, scenario: &mut Scenario, names: &Names) {
    let mut title = Name::from(scenario.title.as_str());
    if form.field("scenario.title", &mut title) {
        scenario.title = title.to_string();
    }
    form.section("timing", false);
    form.field("scenario.seed", &mut scenario.seed);
    form.field("scenario.latency_ms", &mut scenario.latency_ms);
    form.field("scenario.store_ms", &mut scenario.store_ms);
    policies(form, &mut scenario.policies, names);
    faults(form, scenario);

    form.section("random", scenario.chaos.is_some());
    if let Some(chaos) = form.optional("scenario.chaos", &mut scenario.chaos) {
        form.field("chaos.every_ms", &mut chaos.every_ms);
        form.field("chaos.recover_after_ms", &mut chaos.recover_after_ms);
        form.field("chaos.count", &mut chaos.count);
        fault_kinds(form, &mut chaos.kinds);
    }
}

/// A tick box for each kind of fault.
pub fn fault_kinds(form: &mut Form, kinds: &mut Vec<FaultKind>) {
    let ticked = FaultKind::ALL.into_iter().filter(|kind| {
        form.scope = kind.show();
        let mut ticked = kinds.contains(kind);
        form.field("fault_kind", &mut ticked);
        form.last().label = fault_label(*kind).into();
        ticked
    });
    *kinds = ticked.collect();
    form.scope.clear();
}

fn item(form: &mut Form, scope: String, label: String) {
    form.scope = scope;
    form.row("item", Control::Item, String::new());
    form.last().label = label;
}

/// Ends an item, and says whether to keep it.
fn end_item(form: &mut Form, what: &str) -> bool {
    let removed = form.removed("remove", what);
    form.row("end", Control::EndItem, String::new());
    form.scope.clear();
    !removed
}

fn policies(form: &mut Form, policies: &mut Vec<Policy>, names: &Names) {
    form.section("policies", !policies.is_empty());
    let mut number = 0;
    policies.retain_mut(|policy| {
        number += 1;
        item(form, format!("policy {number}"), policy.name.to_string());
        topology::policy(form, policy, names);
        end_item(form, "policy")
    });
    if form.pressed("add_policy") {
        let is_free = |name: &String| policies.iter().all(|policy| *policy.name != **name);
        let name = (1u32..).map(|number| format!("policy-{number}")).find(is_free).unwrap_or_default();
        // RabbitMQ refuses a policy that sets nothing, so it starts with a key and a pattern that matches no name.
        let mut policy = Policy { name: name.into(), pattern: "^$".into(), ..Policy::default() };
        policy.definition.insert("max-length".into(), FieldValue::Int(1000));
        policies.push(policy);
    }
}

fn faults(form: &mut Form, scenario: &mut Scenario) {
    let mut faults = std::mem::take(&mut scenario.faults);
    form.section("schedule", !faults.is_empty());
    let mut number = 0;
    faults.retain_mut(|fault| {
        number += 1;
        let summary =
            format!("{} at {}", fault_clause(fault.kind, &fault.target).text(), duration(fault.at_ms));
        item(form, format!("fault {number}"), summary);
        scheduled_fault(form, fault, scenario);
        end_item(form, "fault")
    });
    if form.pressed("add_fault") {
        let (kind, target) = match scenario.consumers.first() {
            Some(consumer) => (FaultKind::ConsumerCrash, consumer.name.clone()),
            None => (FaultKind::BrokerRestart, Name::default()),
        };
        faults.push(Fault { at_ms: 5000, kind, target, recover_after_ms: Some(1000) });
    }
    scenario.faults = faults;
}

fn scheduled_fault(form: &mut Form, fault: &mut Fault, scenario: &Scenario) {
    let changed = form.field("fault.kind", &mut fault.kind);
    let possible = FaultKind::ALL.iter().filter(|kind| can_strike(**kind, scenario));
    form.among(possible.map(|kind| (kind.show(), fault_label(*kind).into())).collect());
    let targets = targets(fault.kind, scenario);
    if changed && !targets.contains(&fault.target) {
        fault.target = targets.first().cloned().unwrap_or_default();
    }
    if !targets.is_empty() {
        form.field("fault.target", &mut fault.target);
        form.among(choices_of(&targets, ""));
    }
    form.field("fault.at_ms", &mut fault.at_ms);
    form.field("fault.recover_after_ms", &mut fault.recover_after_ms);
}

fn can_strike(kind: FaultKind, scenario: &Scenario) -> bool {
    kind.target_kind().is_none() || !targets(kind, scenario).is_empty()
}

fn targets(kind: FaultKind, scenario: &Scenario) -> Vec<Name> {
    let is_replicated = |name: &str| scenario.queue(name).is_some_and(|queue| queue.kind() == "quorum");
    let nodes = scenario.nodes().into_iter().filter(|node| Some(node.kind) == kind.target_kind());
    nodes
        .filter(|node| node.kind != NodeKind::Queue || is_replicated(&node.name))
        .map(|node| node.name)
        .collect()
}
