//! Reads and changes what is in force for one queue, whether its arguments or a policy set it.

use super::{Policy, Queue, Scenario};
use crate::broker::{Argument, DEFAULT_SEGMENT_BYTES, EffectiveSettings, FieldValue, Name, Overflow};

/// The design's policies and one of its queues, which is all that decides that queue's settings.
fn with_only(scenario: &Scenario, queue: Queue) -> Scenario {
    Scenario { policies: scenario.policies.clone(), queues: vec![queue], ..Scenario::on(scenario.rabbitmq) }
}

pub fn settings_for(scenario: &Scenario, queue: &Queue) -> Option<EffectiveSettings> {
    with_only(scenario, queue.clone()).declared().ok()?.query_settings(&queue.name).cloned()
}

pub fn settings_of(scenario: &Scenario, queue: &str) -> Option<EffectiveSettings> {
    settings_for(scenario, scenario.queue(queue)?)
}

pub fn policy_of<'a>(scenario: &'a Scenario, queue: &str) -> Option<&'a Policy> {
    let broker = with_only(scenario, scenario.queue(queue)?.clone()).declared().ok()?;
    let in_force = broker.query_queue_policies(queue).into_iter().next()?;
    scenario.policies.iter().find(|policy| policy.label() == in_force)
}

/// Gives one queue a setting, or with no value takes it away. If its policy would overrule the argument, the
/// queue gets a policy of its own, since changing the shared one would change other queues too.
pub fn set_argument(
    scenario: &mut Scenario,
    queue: &Name,
    argument: Argument,
    value: Option<FieldValue>,
) -> Option<()> {
    let holds = |scenario: &Scenario| {
        settings_of(scenario, queue)
            .is_some_and(|now| now.setting(argument).map(|it| &it.value) == value.as_ref())
    };
    if holds(scenario) {
        return Some(());
    }
    let arguments = &mut scenario.queue_mut(queue)?.arguments;
    let earlier = match &value {
        Some(value) => arguments.insert(argument.name().into(), value.clone()),
        None => arguments.remove(argument.name()),
    };
    if holds(scenario) {
        return Some(());
    }
    if earlier.is_none() {
        scenario.queue_mut(queue)?.arguments.remove(argument.name());
    }
    let is_stream = scenario.is_stream(queue);
    let policy = own_policy(scenario, queue)?;
    match &value {
        Some(value) => policy.definition.insert(argument.policy_key().into(), value.clone()),
        None => policy.definition.remove(argument.policy_key()),
    };
    // RabbitMQ refuses an empty policy. This key says only what a queue does anyway.
    if policy.definition.is_empty() {
        let (argument, value) = match is_stream {
            true => (Argument::MaxSegmentSizeBytes, (DEFAULT_SEGMENT_BYTES as i64).into()),
            false => (Argument::Overflow, Overflow::DropHead.into()),
        };
        policy.definition.insert(argument.policy_key().into(), value);
    }
    holds(scenario).then_some(())
}

/// The policy in force, or if other queues can match that one, a copy for this queue alone.
fn own_policy<'a>(scenario: &'a mut Scenario, queue: &Name) -> Option<&'a mut Policy> {
    let escaped = queue
        .chars()
        .flat_map(|letter| "\\^$.|?*+()[]{}".contains(letter).then_some('\\').into_iter().chain([letter]));
    let pattern = Name::from(format!("^{}$", escaped.collect::<String>()));
    let shared = policy_of(scenario, queue)?.clone();
    if shared.pattern == pattern {
        return scenario.policies.iter_mut().find(|policy| **policy == shared);
    }
    let name = free_name(queue, |name| scenario.policies.iter().all(|policy| *policy.name != *name));
    let priority = shared.priority.checked_add(1)?;
    scenario.policies.push(Policy { name, pattern, priority, apply_to: "queues".into(), ..shared });
    scenario.policies.last_mut()
}

/// `wanted`, or else the first of `wanted-2`, `wanted-3` and so on that is free.
pub fn free_name(wanted: &str, is_free: impl Fn(&str) -> bool) -> Name {
    // Leaves room for the number within the 255 bytes of a name.
    let wanted = &wanted[..wanted.floor_char_boundary(240)];
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    let mut names = std::iter::once(wanted.to_owned()).chain(numbered);
    names.find(|name| is_free(name)).unwrap_or_default().into()
}
