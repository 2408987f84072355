//! Every rule in which the versions differ. Nothing else in the broker compares versions.
//!
//! Each names the recorded case that shows it, or else the module of RabbitMQ that it was read from.

use super::Version;
use crate::broker::refusal::{Code, Outcome, precondition_failed};
use crate::broker::settings::{Rule, check_delayed_retry};
use crate::broker::{Argument, DIRECT_REPLY_TO, QueueType, RequeueCause, Table};

/// The name under which RabbitMQ deprecated queues that are neither durable nor exclusive.
pub const TRANSIENT_SHARED_QUEUES: &str = "transient_nonexcl_queues";

const MOST_HASH_WILDCARDS: usize = 2;

/// What a quorum queue knows from 4.3, in the order in which a redeclaration compares them.
const NEW_QUORUM_ARGUMENTS: &[Argument] = &[
    Argument::ConsumerDisconnectedTimeout,
    Argument::ConsumerTimeout,
    Argument::DelayedRetryType,
    Argument::DelayedRetryMin,
    Argument::DelayedRetryMax,
];

impl Version {
    fn is_4_3(self) -> bool {
        self >= Self::V4_3
    }

    /// Whether a queue may be neither durable nor exclusive (`4.3-a-transient-shared-queue-is-refused`).
    pub fn permits_transient_shared_queues(self) -> bool {
        !self.is_4_3()
    }

    /// Otherwise `basic.qos` ignores its `global` flag (`4.3-global-prefetch`).
    pub fn has_global_prefetch(self) -> bool {
        !self.is_4_3()
    }

    /// Whether only [failures](Self::is_failure) count towards the delivery limit, while `x-acquired-count` counts
    /// every return (`4.3-poison-stops-on-quorum`). A classic queue then counts them too, for its dead letters.
    pub fn counts_only_failures(self) -> bool {
        self.is_4_3()
    }

    /// Whether a return adds to the failures that a message carries from queue to queue.
    pub fn is_failure(self, cause: RequeueCause) -> bool {
        match cause {
            RequeueCause::Nacked | RequeueCause::Recovered => false,
            RequeueCause::Rejected => self.is_4_3(),
            // On 4.2 it closes the channel.
            RequeueCause::ConsumerTimeout => !self.is_4_3(),
            RequeueCause::ChannelClosed
            | RequeueCause::ChannelError
            | RequeueCause::ConnectionLost
            | RequeueCause::BrokerRestart => true,
        }
    }

    /// Whether a quorum queue with no delivery limit sends a requeued message to the back (`rabbit_fifo`).
    pub fn requeues_at_back_without_limit(self) -> bool {
        !self.is_4_3()
    }

    /// Whether a quorum queue has 32 priorities, each served strictly before the next and each expiring from its own
    /// head (`4.3-quorum-priorities`). Otherwise it has two, which take turns.
    pub fn has_strict_priorities(self) -> bool {
        self.is_4_3()
    }

    /// The most that a binding to a hash exchange may weigh, if there is a limit (`rabbit_exchange_type_consistent_hash`).
    pub fn most_weight(self) -> Option<i64> {
        self.is_4_3().then_some(10_000)
    }

    /// Otherwise a hash exchange crashes on a header that is an empty list or table (`hash-empty-header-0`).
    pub(in crate::broker) fn hashes_empty_lists(self) -> bool {
        self.is_4_3()
    }

    pub fn has_delayed_retry(self) -> bool {
        self.is_4_3()
    }

    /// Whether only quorum queues have a consumer timeout, which cancels the consumer
    /// (`4.3-quorum-consumer-timeout`). Otherwise every queue has one, which closes the channel.
    pub fn times_out_by_cancel(self) -> bool {
        self.is_4_3()
    }

    /// Whether a purge takes the at-least-once dead letters that wait, too (`rabbit_fifo`).
    pub(in crate::broker) fn purges_dead_letters(self) -> bool {
        self.is_4_3()
    }

    /// The arguments that a type of queue knows, in the order in which a redeclaration compares them.
    pub fn arguments_of(self, queue_type: QueueType) -> impl Iterator<Item = Argument> + Clone {
        let has_more = self.is_4_3() && queue_type == QueueType::Quorum;
        queue_type.arguments().iter().chain(if has_more { NEW_QUORUM_ARGUMENTS } else { &[] }).copied()
    }

    /// Whether the name means anything, as an argument or as a policy's key.
    pub fn knows(self, argument: Argument) -> bool {
        self.is_4_3() || argument == Argument::ConsumerTimeout || !NEW_QUORUM_ARGUMENTS.contains(&argument)
    }

    /// 4.3 takes any `x-queue-mode`, whatever its release notes say (`4.3-queue-mode-argument`).
    pub(in crate::broker) fn rule_of(self, argument: Argument) -> Rule {
        match argument {
            Argument::QueueMode if self.is_4_3() => Rule::Unchecked,
            Argument::QueueVersion if self.is_4_3() => Rule::Version { oldest: 2 },
            Argument::QueueType if self.is_4_3() => {
                Rule::Supported(&["classic", "quorum", "stream", "undefined", ""], "queue type")
            }
            _ => argument.rule(),
        }
    }

    /// For a new queue whose arguments have passed (`rabbit_amqqueue`, `rabbit_classic_queue`).
    pub(in crate::broker) fn check_deprecated(self, is_transient_shared: bool, arguments: &Table) -> Outcome {
        let feature = if is_transient_shared && !self.permits_transient_shared_queues() {
            TRANSIENT_SHARED_QUEUES
        } else if self.is_4_3() && Argument::MasterLocator.value_in(arguments).is_some() {
            "queue_master_locator"
        } else {
            return Ok(());
        };
        // RabbitMQ goes on to name the setting that permits it, but a reply is cut short before that.
        Err(Code::InternalError.because(format!(
            "Feature `{feature}` is deprecated.\nBy default, this feature is not permitted anymore.\nThe feature \
             will be removed from a future major RabbitMQ version, regardless of the configuration; actual version \
             to be determined.\nTo continue using this feature when it is not permitted by default"
        )))
    }

    /// `4.3-three-hashes-in-a-binding-key`
    pub fn permits_topic_key(self, key: &str) -> bool {
        self.check_topic_key(key).is_ok()
    }

    pub(in crate::broker) fn check_topic_key(self, key: &str) -> Outcome {
        match key.split('.').filter(|word| *word == "#").count() {
            count if count > MOST_HASH_WILDCARDS && self.is_4_3() => Err(precondition_failed(format!(
                "Topic binding key '{key}' uses {count} '#' wildcards, at most {MOST_HASH_WILDCARDS} are allowed"
            ))),
            _ => Ok(()),
        }
    }

    /// `rabbit_channel`
    pub(in crate::broker) fn check_bound_queue(self, queue: &str) -> Outcome {
        if self.is_4_3() && queue.strip_prefix(DIRECT_REPLY_TO).is_some_and(|rest| rest.starts_with('.')) {
            let explanation = "cannot bind or unbind to a volatile (direct reply-to) queue";
            return Err(Code::AccessRefused.because(explanation));
        }
        Ok(())
    }

    /// What this version refuses in a policy that every version could otherwise hold (`rabbit_quorum_queue`,
    /// `rabbit_classic_queue`).
    pub fn check_policy(self, definition: &Table) -> Result<(), String> {
        if self.is_4_3() && definition.contains_key(Argument::MasterLocator.policy_key()) {
            return Err("queue-master-locator is no longer permitted: use queue-leader-locator".into());
        }
        if self.has_delayed_retry() { check_delayed_retry(definition) } else { Ok(()) }
    }
}
