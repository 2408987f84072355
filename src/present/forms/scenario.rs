//! The settings of the scenario as a whole.

use super::form::{Control, Form};
use super::labels;
use super::topology::{self, Names, choices_of};
use super::value::Value;
use crate::broker::{FieldValue, Name, QueueType};
use crate::check::Bounds;
use crate::present::narration::{fault_clause, fault_label};
use crate::present::words::duration;
use crate::scenario::{Fault, FaultKind, NodeKind, Policy, Scenario, instance_name, split_instance};

pub fn scenario(form: &mut Form, scenario: &mut Scenario, names: &Names) {
    let mut title = Name::from(scenario.title.as_str());
    if form.field(labels::SCENARIO_TITLE, &mut title) {
        scenario.title = title.to_string();
    }
    form.field(labels::SCENARIO_CAPTION, &mut scenario.caption);
    form.section(labels::TIMING, false);
    form.field(labels::SCENARIO_SEED, &mut scenario.seed);
    form.field(labels::SCENARIO_LATENCY_MS, &mut scenario.latency_ms);
    form.field(labels::SCENARIO_STORE_MS, &mut scenario.store_ms);
    form.field(labels::SCENARIO_HEARTBEAT_MS, &mut scenario.heartbeat_ms);
    policies(form, &mut scenario.policies, names);
    faults(form, scenario);

    form.section(labels::RANDOM, scenario.chaos.is_some());
    if let Some(chaos) = form.optional(labels::SCENARIO_CHAOS, &mut scenario.chaos) {
        form.field(labels::CHAOS_EVERY_MS, &mut chaos.every_ms);
        form.field(labels::CHAOS_RECOVER_AFTER_MS, &mut chaos.recover_after_ms);
        form.field(labels::CHAOS_COUNT, &mut chaos.count);
        fault_kinds(form, &mut chaos.kinds);
    }
}

/// What a search may try: the faults first, then its limits in a folded section.
pub fn bounds(form: &mut Form, bounds: &mut Bounds) {
    fault_kinds(form, &mut bounds.faults);
    form.field(labels::BOUNDS_ORDER, &mut bounds.order);
    form.section(labels::BOUNDS, false);
    form.field(labels::BOUNDS_JOBS, &mut bounds.jobs);
    form.field(labels::BOUNDS_MAX_FAULTS, &mut bounds.max_faults);
    form.field(labels::BOUNDS_MAX_STATES, &mut bounds.max_states);
}

/// A tick box for each kind of fault.
pub fn fault_kinds(form: &mut Form, kinds: &mut Vec<FaultKind>) {
    let ticked = FaultKind::ALL.into_iter().filter(|kind| {
        form.scope = kind.show();
        let mut ticked = kinds.contains(kind);
        form.field(labels::ALLOWED_FAULT, &mut ticked);
        form.last().label = fault_label(*kind).into();
        ticked
    });
    *kinds = ticked.collect();
    form.scope.clear();
}

pub(super) fn item(form: &mut Form, scope: String, label: String) {
    form.scope = scope;
    form.row(labels::ITEM, Control::Item, String::new());
    form.last().label = label;
}

/// Ends an item, and says whether to keep it.
pub(super) fn end_item(form: &mut Form, what: &str) -> bool {
    let removed = form.removed(labels::REMOVE, what);
    form.row(labels::ITEM, Control::EndItem, String::new());
    form.scope.clear();
    !removed
}

fn policies(form: &mut Form, policies: &mut Vec<Policy>, names: &Names) {
    form.section(labels::POLICIES, !policies.is_empty());
    let mut number = 0;
    policies.retain_mut(|policy| {
        number += 1;
        item(form, format!("policy {number}"), policy.name.to_string());
        topology::policy(form, policy, names);
        end_item(form, "policy")
    });
    if form.pressed(labels::ADD_POLICY) {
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
    form.section(labels::SCHEDULE, !faults.is_empty());
    let mut number = 0;
    faults.retain_mut(|fault| {
        number += 1;
        let summary =
            format!("{} at {}", fault_clause(fault.kind, &fault.target).text(), duration(fault.at_ms));
        item(form, format!("fault {number}"), summary);
        scheduled_fault(form, fault, scenario);
        end_item(form, "fault")
    });
    if form.pressed(labels::ADD_FAULT) {
        let (kind, target) = match scenario.consumers.first() {
            Some(consumer) => (FaultKind::ConsumerCrash, consumer.name.clone()),
            None => (FaultKind::BrokerRestart, Name::default()),
        };
        faults.push(Fault { at_ms: 5000, kind, target, recover_after_ms: Some(1000) });
    }
    scenario.faults = faults;
}

fn scheduled_fault(form: &mut Form, fault: &mut Fault, scenario: &Scenario) {
    let changed = form.field(labels::FAULT_KIND, &mut fault.kind);
    let possible = FaultKind::ALL.iter().filter(|kind| can_strike(**kind, scenario));
    form.among(possible.map(|kind| (kind.show(), fault_label(*kind).into())).collect());
    let targets = targets(fault.kind, scenario);
    let mut card = Name::from(scenario.card_of(&fault.target));
    let mut instance =
        split_instance(&fault.target).filter(|_| card != fault.target).map(|(_, number)| number);
    if changed && !targets.contains(&card) {
        (card, instance) = (targets.first().cloned().unwrap_or_default(), None);
    }
    if !targets.is_empty() {
        if form.field(labels::FAULT_TARGET, &mut card) {
            instance = None;
        }
        form.among(choices_of(&targets, ""));
    }
    let fleet = scenario.consumer(&card).filter(|it| it.is_fleet() || instance.is_some());
    if let Some(fleet) = fleet.filter(|_| fault.kind.strikes(NodeKind::Consumer))
        && form.field(labels::FAULT_INSTANCE, &mut instance)
        && instance.is_some_and(|number| !(1..=fleet.instances).contains(&number))
    {
        form.error = Some(format!("Give a number from 1 to {}, or leave it empty for all.", fleet.instances));
    }
    fault.target = instance.map_or(card.clone(), |number| instance_name(&card, number));
    form.field(labels::FAULT_AT_MS, &mut fault.at_ms);
    form.field(labels::FAULT_RECOVER_AFTER_MS, &mut fault.recover_after_ms);
}

fn can_strike(kind: FaultKind, scenario: &Scenario) -> bool {
    kind.target_kind().is_none() || !targets(kind, scenario).is_empty()
}

fn targets(kind: FaultKind, scenario: &Scenario) -> Vec<Name> {
    let is_replicated =
        |name: &str| scenario.queue(name).is_some_and(|queue| queue.queue_type() == QueueType::Quorum);
    let nodes = scenario.nodes().into_iter().filter(|node| Some(node.kind) == kind.target_kind());
    nodes
        .filter(|node| node.kind != NodeKind::Queue || is_replicated(&node.name))
        .map(|node| node.name)
        .collect()
}
