//! What would be different for a board on RabbitMQ 4.3 than on 4.2.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::survey::{Letter, Survey};
use crate::broker::{
    Argument, DELAY_PLUGIN_ARCHIVED, DELAYED_TYPE, EffectiveSettings, ExchangeKind, Message, Name, QueueType,
    Version,
};
use crate::convert::definitions::policy_title;
use crate::scenario::{BareBroker, NodeId, NodeKind, Queue};

/// Those that stop a deployment come first, and then those that are most likely to do harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    TransientQueueRefused,
    QueueRefused,
    BindingRefused,
    PolicyRefused,
    NackNotCounted,
    RequeueAtFront,
    DelayedRetry,
    NoTimeout,
    TimeoutCancels,
    StrictPriorities,
    DeadLetterRedelivered,
}

impl ChangeKind {
    pub fn is_refusal(self) -> bool {
        self <= Self::PolicyRefused
    }

    fn title_and_text(self) -> (&'static str, &'static str) {
        match self {
            Self::TransientQueueRefused => (
                "Transient shared queues are refused",
                "4.3 closes the connection that declares a queue which is neither durable nor exclusive. Make it \
                 durable, or exclusive if only one connection uses it.",
            ),
            Self::QueueRefused => {
                ("Arguments that are refused", "4.3 does not declare these queues as they stand.")
            }
            Self::BindingRefused => {
                ("Bindings that are refused", "A topic binding's key may have at most two #.")
            }
            Self::PolicyRefused => {
                ("Policies that are refused", "4.3 does not take these policies as they stand.")
            }
            Self::NackNotCounted => (
                "A nack no longer counts toward the delivery limit",
                "A message that is always nacked with requeue now comes back for ever. Requeue with basic.reject, \
                 which still counts, as a lost consumer does. x-delivery-count holds only those, and the new \
                 x-acquired-count holds every return.",
            ),
            Self::RequeueAtFront => (
                "With no delivery limit, a requeue goes to the front",
                "On 4.2 it went to the back of such a queue. Now a message that always fails holds up those behind it.",
            ),
            Self::DelayedRetry => (
                "Delayed retry takes effect",
                "4.2 does nothing with these settings. On 4.3 a message that comes back waits before its next delivery.",
            ),
            Self::NoTimeout => (
                "Classic queues have no consumer timeout",
                "A consumer that hangs, or forgets to ack, keeps its messages for as long as it stays connected.",
            ),
            Self::TimeoutCancels => (
                "The consumer timeout cancels the consumer",
                "The channel stays open, and the client gets a basic.cancel. One that ignores it sits idle.",
            ),
            Self::StrictPriorities => (
                "Quorum queues have 32 strict priorities",
                "4.2 had two, and kept the lower one moving. Now a lower priority waits until no higher one is left, \
                 and a message with no priority counts as 4. It matters only if publishers set one.",
            ),
            Self::DeadLetterRedelivered => (
                "Dead letters can arrive flagged as redelivered",
                "A message that was rejected keeps that count, so its first delivery from the next queue may have \
                 the flag. On 4.2 that happened only between quorum queues.",
            ),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Upgrade {
    pub changes: Vec<Change>,
    /// What else is worth knowing, though no run of the board would show it.
    pub remarks: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Change {
    pub kind: ChangeKind,
    pub title: Name,
    pub text: Name,
    pub cases: Vec<Case>,
}

/// One place on the board where a change shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Case {
    /// For a policy, a queue that it applies to. With none, there is nothing to run.
    pub node: Option<NodeId>,
    /// What is particular to this place, or nothing.
    pub detail: Name,
}

/// A case, with a message that would meet it.
pub struct Met {
    pub case: Case,
    pub letter: Letter,
}

#[derive(Default)]
struct Cases(BTreeMap<ChangeKind, Vec<Met>>);

impl Cases {
    fn add(&mut self, kind: ChangeKind, node: Option<NodeId>, detail: &str, letter: Letter) {
        self.0.entry(kind).or_default().push(Met { case: Case { node, detail: detail.into() }, letter });
    }
}

const GLOBAL_PREFETCH: &str = "There is no global prefetch: basic.qos with global=true limits each consumer on its \
    own, so a channel with several may hold more. A board cannot show what your clients ask for.";
const QUEUE_MODE: &str = "x-queue-mode is accepted and does nothing, although the release notes of 4.3 say that it \
    is refused.";

/// For each fanout that leads only to queues, the first two of each type: one may be the queue that sends to it.
type Fanouts = BTreeMap<Name, Vec<Name>>;

impl Survey<'_> {
    pub fn upgrade(&self) -> Upgrade {
        let change = |(kind, met): (ChangeKind, Vec<Met>)| {
            let (title, text) = kind.title_and_text();
            Change {
                kind,
                title: title.into(),
                text: text.into(),
                cases: met.into_iter().map(|it| it.case).collect(),
            }
        };
        let has_mode = self.queues.values().any(|it| Argument::QueueMode.value_in(&it.arguments).is_some());
        let has_plugin = self.exchanges.values().any(|it| &*it.kind == DELAYED_TYPE);
        let remarks = [(has_plugin, DELAY_PLUGIN_ARCHIVED), (has_mode, QUEUE_MODE), (true, GLOBAL_PREFETCH)];
        Upgrade {
            changes: self.changes().into_iter().map(change).collect(),
            remarks: remarks
                .into_iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, text)| text.into())
                .collect(),
        }
    }

    /// Whatever the board's own version is, it is declared on a broker of each.
    pub fn changes(&self) -> BTreeMap<ChangeKind, Vec<Met>> {
        let (mut cases, [mut old, mut new]) = (Cases::default(), Version::ALL.map(BareBroker::new));
        for policy in self.scenario.policies.iter().filter(|policy| policy.simulated) {
            if let Err(refusal) = new.apply(policy.operation()) {
                let is_in_force =
                    |it: &&Queue| self.broker.query_queue_policies(&it.name).first() == Some(&policy.label());
                let node =
                    self.scenario.queues.iter().find(is_in_force).map(|it| NodeKind::Queue.named(&it.name));
                let letter = node.as_ref().map(|node| Letter::straight_to(&node.name)).unwrap_or_default();
                cases.add(
                    ChangeKind::PolicyRefused,
                    node,
                    &format!("The {}: {refusal}.", policy_title(policy)),
                    letter,
                );
            }
        }
        let fanouts = self.plain_fanouts();
        for queue in self.scenario.queues.iter().filter(|it| !it.missing) {
            let (node, letter) = (NodeKind::Queue.named(&queue.name), Letter::straight_to(&queue.name));
            match (old.declare(queue.declaration()), new.declare(queue.declaration())) {
                (Err(_), _) => {}
                (_, Err(_)) if queue.is_transient_shared() => {
                    cases.add(ChangeKind::TransientQueueRefused, Some(node), "", letter)
                }
                (_, Err(refusal)) => {
                    cases.add(ChangeKind::QueueRefused, Some(node), &format!("It answers {refusal}."), letter)
                }
                (_, Ok(())) => {
                    let settings = new.broker.query_settings(&queue.name).filter(|_| queue.is_simulated());
                    settings.inspect(|settings| self.add_changes_of(&node, settings, &fanouts, &mut cases));
                }
            }
        }
        for binding in self.scenario.bindings.iter().filter(|it| self.is_refused_binding(it, Version::V4_3)) {
            let [source, destination] = binding.ends();
            let detail = format!("Its binding from the {source} has the key {}.", binding.routing_key);
            cases.add(
                ChangeKind::BindingRefused,
                Some(destination),
                &detail,
                self.way_through(binding).example,
            );
        }
        cases.0
    }

    fn add_changes_of(
        &self,
        queue: &NodeId,
        settings: &EffectiveSettings,
        fanouts: &Fanouts,
        cases: &mut Cases,
    ) {
        let mut add = |kind| cases.add(kind, Some(queue.clone()), "", Letter::straight_to(&queue.name));
        match settings.queue_type {
            QueueType::Classic => add(ChangeKind::NoTimeout),
            QueueType::Quorum => {
                add(if settings.delivery_limit.is_some() {
                    ChangeKind::NackNotCounted
                } else {
                    ChangeKind::RequeueAtFront
                });
                settings.delayed_retry.inspect(|_| add(ChangeKind::DelayedRetry));
                add(ChangeKind::TimeoutCancels);
                add(ChangeKind::StrictPriorities);
            }
            QueueType::Stream => {}
        }
        if let Some((letter, target)) = self.newly_flagged(queue, settings, fanouts) {
            let detail = format!("Its dead letters reach the queue {target}.");
            cases.add(ChangeKind::DeadLetterRedelivered, Some(queue.clone()), &detail, letter);
        }
    }

    /// A message for the queue, and where its dead letter would be flagged on 4.3 alone.
    fn newly_flagged(
        &self,
        queue: &NodeId,
        settings: &EffectiveSettings,
        fanouts: &Fanouts,
    ) -> Option<(Letter, Name)> {
        let exchange = settings.dead_letter_exchange.clone()?;
        let letter = self.ways_in(queue).into_iter().next()?.example;
        let routing_key = settings.dead_letter_routing_key.clone().unwrap_or(letter.key.clone());
        let mut message = Message { exchange, routing_key, ..Message::default() };
        message.properties.headers = Some(letter.headers.clone().into());
        let differs = |target: &Name| {
            let types = (settings.queue_type, self.broker.query_settings(target).map(|it| it.queue_type));
            *target != queue.name
                && matches!(
                    types,
                    (_, Some(QueueType::Classic)) | (QueueType::Classic, Some(QueueType::Quorum))
                )
        };
        let known = fanouts.get(&message.exchange).cloned();
        let reached = known.unwrap_or_else(|| self.broker.query_route(&message, true).queues);
        Some((letter, reached.into_iter().find(differs)?))
    }

    /// Each is routed once, since thousands of queues may dead-letter to it.
    fn plain_fanouts(&self) -> Fanouts {
        let plain = self.leaving.iter().filter(|(from, ends)| {
            from.kind == NodeKind::Exchange
                && self.exchange_kind(&from.name) == Some(ExchangeKind::Fanout)
                && ends.iter().all(|end| end.kind == NodeKind::Queue)
        });
        let samples = |exchange: &Name| {
            let message = Message { exchange: exchange.clone(), ..Message::default() };
            let (mut queues, mut types) = (self.broker.query_route(&message, true).queues, Vec::new());
            queues.retain(|queue| {
                let kind = self.broker.query_settings(queue).map(|it| it.queue_type);
                let is_wanted = types.iter().filter(|it| **it == kind).count() < 2;
                types.extend(is_wanted.then_some(kind));
                is_wanted
            });
            queues
        };
        plain.map(|(from, _)| (from.name.clone(), samples(&from.name))).collect()
    }
}
