//! Which of an argument, a policy and an operator policy decides a setting.

use std::ops::RangeInclusive;

use super::{Argument, FILTER_BYTES, Rule, SEGMENT_BYTES, interval_ms};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::policy::{InForce, Subject};
use crate::broker::{FieldValue, Name, QueueType, Table};

/// A setting in force on a queue or exchange, as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Setting {
    pub argument: Argument,
    pub value: FieldValue,
    /// The policy it comes from; `None` for an argument.
    pub policy: Option<Name>,
}

pub fn setting_in_force(
    argument: Argument,
    subject: Subject,
    arguments: &Table,
    policies: &InForce,
) -> Option<Setting> {
    let [ordinary, operator] = policies.values_of(argument);
    let from_policy = match (ordinary, operator) {
        // The stricter of two shortest delays is the longer.
        (Some((own, _)), Some((imposed, _))) if argument == Argument::DelayedRetryMin => {
            if is_stricter(imposed, own) { ordinary } else { operator }
        }
        (Some((own, _)), Some((imposed, _))) if is_stricter(own, imposed) => ordinary,
        _ => operator.or(ordinary),
    };
    // Of two numbers the stricter wins. Of two texts the argument does, except for a quorum queue's overflow
    // and its type of retry. A stream's policy always wins (`stream-policy-wins`).
    let policy_always_wins = (subject == Subject::Queue(QueueType::Stream)
        && argument != Argument::ConsumerTimeout)
        || (matches!(argument, Argument::Overflow | Argument::DelayedRetryType)
            && subject == Subject::Queue(QueueType::Quorum));
    let (value, policy) = match (argument.value_in(arguments), from_policy) {
        (Some(own), Some((value, _))) if !is_stricter(value, own) && !policy_always_wins => (own, None),
        (_, Some((value, policy))) => (value, Some(policy.clone())),
        (own, None) => (own?, None),
    };
    Some(Setting { argument, value: value.clone(), policy })
}

/// A negative number, or a value that is no number, sets no limit.
fn is_stricter(value: &FieldValue, other: &FieldValue) -> bool {
    let limit =
        |value: &FieldValue| value.as_int().and_then(|number| u64::try_from(number).ok()).unwrap_or(u64::MAX);
    limit(value) < limit(other)
}

/// Checks the simulated keys of a policy that every version knows.
pub fn check_definition(definition: &Table) -> Result<(), String> {
    if definition.is_empty() {
        return Err("a policy needs at least one key".into());
    }
    for argument in Argument::of_policies().filter(|it| !Argument::OF_DELAYED_RETRY.contains(it)) {
        let key = argument.policy_key();
        let Some(value) = definition.get(key) else { continue };
        let at_least = |least| value.as_int().is_some_and(|number| number >= least);
        let within = |range: RangeInclusive<i64>| {
            (
                value.as_int().is_some_and(|number| range.contains(&number)),
                format!("a whole number from {} to {}", range.start(), range.end()),
            )
        };
        let (holds, wanted) = match argument.rule() {
            _ if argument == Argument::MaxSegmentSizeBytes => within(SEGMENT_BYTES),
            _ if argument == Argument::FilterSizeBytes => within(FILTER_BYTES),
            Rule::Interval => (
                value.as_text().and_then(|text| interval_ms(text)).is_some(),
                "a number and one of the units Y, M, D, h, m and s, such as 7D".into(),
            ),
            Rule::Text | Rule::DeadLetterKey => (value.as_text().is_some(), "text".into()),
            Rule::OneOf(known, _) => (
                value.as_text().is_some_and(|word| known.contains(&&**word)),
                format!("one of {}", known.join(", ")),
            ),
            Rule::Count | Rule::Duration => (at_least(0), "a whole number, 0 or more".into()),
            Rule::PositiveDuration => (at_least(1), "a whole number, 1 or more".into()),
            _ => (at_least(i64::MIN), "a whole number".into()),
        };
        if !holds {
            return Err(format!("{key} must be {wanted}"));
        }
    }
    Ok(())
}
