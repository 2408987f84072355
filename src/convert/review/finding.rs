//! What a review finds, and how bad each thing is.

use serde::{Deserialize, Serialize};

use super::demonstration::Recipe;
use crate::broker::Name;
use crate::scenario::NodeId;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// RabbitMQ would not import the definitions.
    Refusal,
    /// On a broker that holds just this topology, every message that takes the way described is lost.
    Loss,
    /// Whether it does harm depends on something that the topology does not tell.
    Risk,
    /// It is often meant.
    Notice,
}

/// Within a severity, those that are least likely to be meant come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    BindingDangling,
    DeclarationRefused,
    DeadLetterMissing,
    DeadLetterUnrouted,
    ExpiryCycle,
    RetryUnrouted,
    RetryShared,
    AlternateMissing,
    AlternateUnrouted,
    DelayLooksUnroutable,
    ExpiresBeforeTtl,
    KeyIgnored,
    AtLeastOnceIgnored,
    OverflowIgnored,
    PolicyHidden,
    LengthLimitDrops,
    DeliveryLimitDrops,
    RetriesRunOut,
    SegmentOutgrowsLimit,
    NoRetention,
    NoBindings,
}

impl Flaw {
    /// What the findings have in common, and what cures them.
    fn title_and_advice(self) -> (&'static str, &'static str) {
        match self {
            Self::BindingDangling => {
                ("Bindings to something that is not declared", "Declare it, or remove its bindings.")
            }
            Self::DeclarationRefused => {
                ("Declaration that RabbitMQ refuses", "Correct the setting that it names.")
            }
            Self::DeadLetterMissing => {
                ("Dead-letter exchange not declared", "Declare the exchange, and bind a queue to it.")
            }
            Self::DeadLetterUnrouted => (
                "Dead letters that reach no queue",
                "Bind a queue with a key that matches, or set a dead-letter routing key.",
            ),
            Self::ExpiryCycle => (
                "Dead letters that go round in a cycle",
                "Send them to a queue that keeps them, or have a consumer reject them on the way.",
            ),
            Self::RetryUnrouted => (
                "Retry route that reaches no queue",
                "Declare the queue, or bind one with a key that matches.",
            ),
            Self::RetryShared => (
                "Retries that reach other subscribers",
                "Send them back through the default exchange, with the queue's name as the key.",
            ),
            Self::RetriesRunOut => {
                ("Nowhere to go after the last retry", "Make a parking queue the last retry route.")
            }
            Self::AlternateMissing => {
                ("Alternate exchange not declared", "Declare the exchange, and bind a queue to it.")
            }
            Self::AlternateUnrouted => ("Alternate exchange that leads to no queue", "Bind a queue to it."),
            Self::DelayLooksUnroutable => (
                "Delayed messages that also count as unroutable",
                "Give a delayed exchange no alternate exchange, and do not publish to it as mandatory.",
            ),
            Self::ExpiresBeforeTtl => (
                "Queue that expires before its messages",
                "Remove expires, or make it longer than the TTL and declare the queue again at each publish.",
            ),
            Self::KeyIgnored => ("Misspelt or misplaced key", "Correct it, or remove it."),
            Self::AtLeastOnceIgnored => (
                "At-least-once dead-lettering that is not in force",
                "It needs both a dead-letter exchange and the overflow reject-publish.",
            ),
            Self::OverflowIgnored => (
                "reject-publish-dlx that does not dead-letter",
                "Use reject-publish, or a classic queue with a dead-letter exchange.",
            ),
            Self::PolicyHidden => {
                ("Policy hidden by another", "Put all the keys that a queue or exchange needs in one policy.")
            }
            Self::LengthLimitDrops => (
                "Length limit with no dead-letter exchange",
                "Set the overflow reject-publish, or give the queue a dead-letter exchange.",
            ),
            Self::DeliveryLimitDrops => (
                "Delivery limit with no dead-letter exchange",
                "One policy can give all these queues a dead-letter exchange.",
            ),
            Self::SegmentOutgrowsLimit => (
                "Stream whose segments are too large for its limit",
                "Declare it with a smaller segment size. That of an existing stream cannot be changed.",
            ),
            Self::NoRetention => {
                ("Stream that keeps every message", "Set max-age or max-length-bytes, by a policy.")
            }
            Self::NoBindings => (
                "Exchange with no bindings",
                "This is as it should be if clients bind their own queues when they start.",
            ),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewFinding {
    pub flaw: Flaw,
    pub severity: Severity,
    pub node: NodeId,
    /// The other queues or exchanges that it is about. The text may name only the first few.
    pub others: Vec<NodeId>,
    pub text: Name,
}

/// The findings that have the same flaw and severity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FindingGroup {
    pub flaw: Flaw,
    pub severity: Severity,
    pub title: Name,
    pub advice: Name,
    /// The index of its first finding. The rest follow that one.
    pub first: usize,
    pub count: usize,
}

impl FindingGroup {
    pub(super) fn of(findings: &[ReviewFinding]) -> Vec<Self> {
        let mut next = 0;
        let group = |alike: &[ReviewFinding]| {
            let (ReviewFinding { flaw, severity, .. }, count) = (&alike[0], alike.len());
            let (title, advice) = flaw.title_and_advice();
            next += count;
            let (title, advice) = (title.into(), advice.into());
            Self { flaw: *flaw, severity: *severity, title, advice, first: next - count, count }
        };
        findings.chunk_by(|a, b| (a.severity, a.flaw) == (b.severity, b.flaw)).map(group).collect()
    }
}

/// A finding, and how to show it happening.
pub(super) struct Found {
    pub finding: ReviewFinding,
    pub recipe: Recipe,
}

impl Found {
    pub fn new(flaw: Flaw, severity: Severity, node: &NodeId, text: String, recipe: Recipe) -> Self {
        let (node, text) = (node.clone(), text.into());
        Self { finding: ReviewFinding { flaw, severity, node, others: Vec::new(), text }, recipe }
    }

    pub fn also_about(mut self, others: Vec<NodeId>) -> Self {
        self.finding.others = others;
        self
    }
}
