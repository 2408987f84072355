//! A run of one difference between the versions, on a copy of the part of the board that it is about.

use super::demonstration::{CONTEXT, Demonstration};
use super::stage::{SHORT_LIMIT, Stage};
use super::survey::{Letter, Survey};
use super::upgrade::ChangeKind;
use crate::broker::{Argument, ExchangeKind, FieldValue, Name, RetryType, Table, Version};
use crate::scenario::{AckMode, BareBroker, Binding, Consumer, NodeId, OnFailure, Policy};

const SHORT_TIMEOUT_MS: i64 = 2000;
const SHORT_DELAY_MS: i64 = 2000;
/// Slow enough to be followed by eye.
const WORK_MS: u64 = 400;
/// In the order of publishing. The two versions serve them differently from the first.
const PRIORITIES: [Option<u8>; 5] = [Some(0), None, Some(5), Some(9), Some(20)];

impl Survey<'_> {
    pub fn is_refused_binding(&self, binding: &Binding, version: Version) -> bool {
        !version.permits_topic_key(&binding.routing_key)
            && self.exchange_kind(&binding.source) == Some(ExchangeKind::Topic)
    }

    pub fn stage_change(
        &self,
        kind: ChangeKind,
        node: &NodeId,
        letter: Letter,
        version: Version,
    ) -> Demonstration {
        let context = match kind {
            ChangeKind::TransientQueueRefused | ChangeKind::QueueRefused => 0,
            _ => CONTEXT,
        };
        let mut stage = Stage { scenario: self.excerpt(vec![node.clone()], context, &letter.exchange) };
        stage.scenario.rabbitmq = version;
        let [setting, on_4_2, on_4_3] = stage.provoke(kind, node, letter);
        stage.scenario.bindings.retain(|binding| !self.is_refused_binding(binding, version));
        stage.leave_out_what_is_refused();
        let outcome = if version == Version::V4_2 { on_4_2 } else { on_4_3 };
        Demonstration::new(stage.scenario, node, format!("{setting} On RabbitMQ {version}, {outcome}"))
    }
}

impl Stage {
    /// Says what is set up, and then what comes of it on each version.
    fn provoke(&mut self, kind: ChangeKind, node: &NodeId, letter: Letter) -> [String; 3] {
        let queue = &node.name;
        let told = match kind {
            ChangeKind::TransientQueueRefused | ChangeKind::QueueRefused => {
                self.publish(letter, 1);
                [
                    "A message is sent to the {}.",
                    "it waits there.",
                    "the queue was refused, so the message is confirmed and lost.",
                ]
            }
            ChangeKind::BindingRefused => {
                self.publish(letter, 1);
                [
                    "A message matches a binding of the {}.",
                    "the binding routes it.",
                    "the binding was refused, so it routes nothing.",
                ]
            }
            ChangeKind::PolicyRefused => {
                self.publish(letter, 1);
                [
                    "A message is sent to the {}. Select the queue to see its settings.",
                    "the policy is in force.",
                    "the policy was refused, so none of its keys applies.",
                ]
            }
            ChangeKind::NackNotCounted => {
                self.publish(letter, 1);
                self.set_argument(queue, Argument::DeliveryLimit, SHORT_LIMIT);
                self.consume(queue).fail_percent = 100;
                [
                    "A consumer keeps nacking a message of the {}, whose delivery limit is at most 3 in this copy.",
                    "it soon passes the limit.",
                    "it comes back for ever.",
                ]
            }
            ChangeKind::RequeueAtFront => {
                self.publish(letter, 3);
                self.consume(queue).fail_matching = Some(r#""job":1}"#.into());
                [
                    "A consumer keeps nacking the first of three messages of the {}.",
                    "it goes to the back, and the others get done.",
                    "it goes to the front, and the others wait unless it is delayed.",
                ]
            }
            ChangeKind::DelayedRetry => {
                self.publish(letter, 1);
                self.fail_once(queue);
                [
                    "The work on a message of the {} fails once. Its delay is at most 2 s in this copy.",
                    "it is delivered again at once.",
                    "it waits before it is delivered again.",
                ]
            }
            ChangeKind::NoTimeout => {
                self.hold_too_long(queue, letter);
                [
                    "A consumer never acks a message of the {}, whose consumer timeout is 2 s in this copy.",
                    "its channel is closed at the next check, which is made once a minute.",
                    "it keeps the message for ever.",
                ]
            }
            ChangeKind::TimeoutCancels => {
                self.hold_too_long(queue, letter);
                [
                    "A consumer never acks a message of the {}, whose consumer timeout is 2 s in this copy.",
                    "its channel is closed at the next check, which is made once a minute.",
                    "it is cancelled after those 2 s.",
                ]
            }
            ChangeKind::StrictPriorities => {
                self.publish_priorities(queue, &letter);
                [
                    "Messages with the priorities 0, none, 5, 9 and 20 reach the {} in that order. Ack each to see the next.",
                    "those above 4 share one level, and every third turn goes to the oldest message.",
                    "the rest leave strictly by priority: 20, 9, 5, none and 0.",
                ]
            }
            ChangeKind::DeadLetterRedelivered => {
                self.publish(letter, 1);
                self.fail_on(queue, OnFailure::Reject);
                [
                    "A consumer rejects a message of the {}.",
                    "its dead letter is like a new message.",
                    "its dead letter is marked ↻, as delivered before.",
                ]
            }
        };
        told.map(|text| text.replace("{}", &node.to_string()))
    }

    /// A consumer that takes one message at a time, and nacks what fails.
    fn consume(&mut self, queue: &Name) -> &mut Consumer {
        let worker = Consumer {
            name: "worker".into(),
            queues: vec![queue.clone()],
            prefetch: 1,
            ..Consumer::default()
        };
        self.scenario.consumers.push(Consumer { ack: AckMode::AfterWork, work_ms: WORK_MS, ..worker });
        self.scenario.consumers.last_mut().expect("one was just added")
    }

    /// In the way that the queue's type of retry delays.
    fn fail_once(&mut self, queue: &Name) {
        let newer = self.scenario.with_version(Version::V4_3);
        let mut newer = Stage { scenario: newer };
        newer.leave_out_what_is_refused();
        let retry = newer.scenario.declared().ok().and_then(|it| it.query_settings(queue)?.delayed_retry);
        if retry.is_some_and(|it| it.min_ms > SHORT_DELAY_MS.unsigned_abs()) {
            self.set_argument(queue, Argument::DelayedRetryMin, SHORT_DELAY_MS);
        }
        let worker = self.consume(queue);
        worker.fail_first_attempts = 1;
        if retry.is_some_and(|it| it.kind == RetryType::Failed) {
            worker.on_failure = OnFailure::RejectRequeue;
        }
    }

    /// By a policy, since 4.3 refuses the argument on a classic queue.
    fn hold_too_long(&mut self, queue: &Name, letter: Letter) {
        self.publish(letter, 1);
        let definition =
            Table::from([(Argument::ConsumerTimeout.policy_key().into(), FieldValue::Int(SHORT_TIMEOUT_MS))]);
        self.scenario.policies = vec![Policy {
            name: "short-timeout".into(),
            pattern: ".*".into(),
            definition,
            ..Policy::default()
        }];
        self.consume(queue).ack = AckMode::Never;
    }

    /// A first message keeps the consumer busy, so that the others meet in the queue.
    fn publish_priorities(&mut self, queue: &Name, letter: &Letter) {
        for (start_ms, priority) in (0..).step_by(50).zip([None].into_iter().chain(PRIORITIES)) {
            self.publish(letter.clone(), 1);
            if let Some(publisher) = self.scenario.publishers.last_mut() {
                (publisher.start_ms, publisher.properties.priority) = (start_ms, priority);
            }
        }
        self.consume(queue).ack = AckMode::ByHand;
    }

    /// What the version would not declare does not exist on it.
    fn leave_out_what_is_refused(&mut self) {
        let version = self.scenario.rabbitmq;
        self.scenario.policies.retain(|policy| !policy.simulated || policy.refusal(version).is_none());
        let mut broker = BareBroker::new(version);
        for queue in self.scenario.queues.iter_mut().filter(|queue| !queue.missing) {
            queue.missing = broker.declare(queue.declaration()).is_err();
            queue.simulated = true;
        }
    }
}
