//! Settings that drop messages, or that do not do what they seem to.

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::survey::Survey;
use crate::broker::{
    Argument, DeadLetterStrategy, EffectiveSettings, FieldValue, Name, Overflow, QueueType, RetryType, Table,
};
use crate::convert::definitions::{ignored_argument, meant_argument};
use crate::scenario::{NodeId, NodeKind, Policy};

/// A flaw, its sentences and how to show it.
type Trap = Option<(Flaw, String, Recipe)>;

const TRAPS: [fn(&EffectiveSettings) -> Trap; 6] = [
    retry_ignored,
    expires_before_ttl,
    at_least_once_ignored,
    overflow_ignored,
    length_limit_drops,
    delivery_limit_drops,
];

impl Survey<'_> {
    pub fn setting_findings(&self) -> Vec<Found> {
        let mut findings = Vec::new();
        for (queue, settings) in self.simulated_queues() {
            for (flaw, text, recipe) in TRAPS.iter().filter_map(|trap| trap(settings)) {
                findings.push(Found::new(flaw, Severity::Risk, &queue, text, recipe));
            }
            findings.extend(ignored_arguments(&queue, &self.queues[&queue.name].arguments));
        }
        for exchange in self.scenario.exchanges.iter().filter(|it| it.is_simulated()) {
            findings
                .extend(ignored_arguments(&NodeKind::Exchange.named(&exchange.name), &exchange.arguments));
        }
        findings
    }
}

fn ignored_arguments(node: &NodeId, arguments: &Table) -> Vec<Found> {
    let finding = |(key, value): (&Name, &FieldValue)| {
        let text = format!("Its argument {key} {}", ignored_argument(node.kind, key)?);
        let meant = meant_argument(node.kind, key).map(|meant| (meant.policy_key().into(), value.clone()));
        let policy = Policy {
            name: "as-intended".into(),
            definition: meant.into_iter().collect(),
            ..Policy::default()
        };
        Some(Found::new(Flaw::KeyIgnored, Severity::Risk, node, text, Recipe::corrected(policy)))
    };
    arguments.iter().filter_map(finding).collect()
}

/// Names the policy that a setting comes from, if one does.
pub fn origin(settings: &EffectiveSettings, argument: Argument) -> String {
    let policy = settings.setting(argument).and_then(|setting| setting.policy.as_ref());
    policy.map_or_else(String::new, |policy| format!(" (from the policy {policy})"))
}

fn asks_for(settings: &EffectiveSettings, argument: Argument, value: impl Into<FieldValue>) -> bool {
    settings.setting(argument).is_some_and(|setting| setting.value == value.into())
}

fn expires_before_ttl(settings: &EffectiveSettings) -> Trap {
    let (expires_ms, ttl_ms) = (settings.expires_ms?, settings.message_ttl_ms?);
    (expires_ms <= ttl_ms).then(|| {
        let text = format!(
            "The queue expires after {expires_ms} ms without use{}, and its messages after {ttl_ms} ms{}. Publishing \
             does not count as use, so with no consumer it is deleted with its messages in it, and none is \
             dead-lettered.",
            origin(settings, Argument::Expires),
            origin(settings, Argument::MessageTtl)
        );
        (Flaw::ExpiresBeforeTtl, text, Recipe::Unused { expires_ms })
    })
}

fn retry_ignored(settings: &EffectiveSettings) -> Trap {
    let asked =
        Argument::OF_DELAYED_RETRY.into_iter().find(|argument| settings.setting(*argument).is_some())?;
    let is_off = asks_for(settings, Argument::DelayedRetryType, RetryType::Disabled);
    (settings.queue_type == QueueType::Quorum && settings.delayed_retry.is_none() && !is_off).then(|| {
        let text = format!(
            "It sets {}{}, but has no delayed retry. That takes both a type (all, failed or returned) and a minimum \
             above 0, and RabbitMQ declares the queue without complaint.",
            asked.policy_key(),
            origin(settings, asked)
        );
        (Flaw::KeyIgnored, text, Recipe::Unaffected)
    })
}

fn at_least_once_ignored(settings: &EffectiveSettings) -> Trap {
    let is_asked = asks_for(settings, Argument::DeadLetterStrategy, DeadLetterStrategy::AtLeastOnce);
    (is_asked && !settings.dead_letters_at_least_once()).then(|| {
        let effect = match settings.dead_letter_exchange {
            None => "it has no dead-letter exchange, so rejected and expired messages are discarded".into(),
            Some(_) => format!(
                "its overflow is {}{} and not reject-publish. RabbitMQ then dead-letters at most once, and does \
                 not keep a message that no queue takes",
                settings.overflow,
                origin(settings, Argument::Overflow)
            ),
        };
        let origin = origin(settings, Argument::DeadLetterStrategy);
        let text = format!("It asks for at-least-once dead-lettering{origin}, but {effect}.");
        (Flaw::AtLeastOnceIgnored, text, Recipe::RejectUnreceived)
    })
}

fn overflow_ignored(settings: &EffectiveSettings) -> Trap {
    let effect = match settings.queue_type {
        _ if !asks_for(settings, Argument::Overflow, Overflow::RejectPublishDlx) => return None,
        QueueType::Quorum => {
            "a quorum queue does not support that. At its length limit it takes new messages and drops the oldest"
        }
        _ if settings.dead_letter_exchange.is_none() => {
            "it has no dead-letter exchange. At its length limit it only refuses new messages"
        }
        _ => return None,
    };
    let text =
        format!("Its overflow is reject-publish-dlx{}, but {effect}.", origin(settings, Argument::Overflow));
    Some((Flaw::OverflowIgnored, text, Recipe::Overfill))
}

fn length_limit_drops(settings: &EffectiveSettings) -> Trap {
    let limit = match (settings.max_length, settings.max_length_bytes) {
        (Some(length), _) => format!("{length} messages{}", origin(settings, Argument::MaxLength)),
        (None, bytes) => format!("{} bytes{}", bytes?, origin(settings, Argument::MaxLengthBytes)),
    };
    (settings.overflow == Overflow::DropHead && settings.dead_letter_exchange.is_none()).then(|| {
        let text = format!(
            "It has a length limit of {limit} and no dead-letter exchange. If it fills up, it drops its oldest \
             messages, though they were confirmed."
        );
        (Flaw::LengthLimitDrops, text, Recipe::Overfill)
    })
}

fn delivery_limit_drops(settings: &EffectiveSettings) -> Trap {
    let limit = settings.delivery_limit.filter(|_| settings.dead_letter_exchange.is_none())?;
    let origin = match settings.setting(Argument::DeliveryLimit) {
        Some(_) => origin(settings, Argument::DeliveryLimit),
        None => " (the default)".into(),
    };
    let how = if settings.version.counts_only_failures() {
        "being rejected, or losing its consumer,"
    } else {
        "coming back"
    };
    let text = format!(
        "This quorum queue has a delivery limit of {limit}{origin} and no dead-letter exchange. A message that \
         keeps {how} is dropped."
    );
    Some((Flaw::DeliveryLimitDrops, text, Recipe::Requeue { limit }))
}
