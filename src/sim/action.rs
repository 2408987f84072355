//! What a person or a program can do to a running simulation.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::broker::Name;
use crate::broker::pack::{Pack, Unpack};
use crate::scenario::{Code, FaultKind, with_fault_kinds};

macro_rules! declare_verb {
    ($($(#[$doc:meta])* $kind:ident: $target:expr,)*) => {
        /// A card button or a fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        pub enum Verb {
            Publish,
            /// Does the job without acking.
            Work,
            /// Does the job if it is not yet done, then acks.
            Ack,
            Nack,
            Reject,
            /// Acks the last settled tag again, or a held one twice over.
            AckTwice,
            AckOnAnotherChannel,
            /// Crashes a publisher, a consumer or a program.
            Crash,
            /// Brings back a client that is crashed, hung, cut off or closed.
            Restart,
            Purge,
            /// `basic.get`. Reading the message counts as its work, unless `requeue` puts it back.
            Get,
            ReplicaUp,
/// Starts a program. One that is running is crashed first.
Run,
            $($(#[$doc])* $kind,)*
        }

        impl Verb {
            pub fn fault(self) -> Option<FaultKind> {
                match self {
                    $(Self::$kind => Some(FaultKind::$kind),)*
                    _ => None,
                }
            }
        }

        impl From<FaultKind> for Verb {
            fn from(kind: FaultKind) -> Self {
                match kind {
                    $(FaultKind::$kind => Self::$kind,)*
                }
            }
        }
    };
}
with_fault_kinds!(declare_verb);

/// Names things as a person would, never by index or delivery tag, so that a recorded one keeps its meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub action: Verb,
    /// The publisher, consumer, program or queue. Broker faults have none. A consumer's name stands for all its
    /// instances, and `worker#3` for one of them.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub target: Name,
    /// Which held delivery, such as `shop-2`. Left out, the oldest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<Name>,
    /// Which delivery of that job, counted from 1 over all consumers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<u32>,
    /// Left out, `nack` requeues, and `reject` and `get` do not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requeue: Option<bool>,
    /// For `ack` and `nack`: every earlier delivery too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub multiple: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recover_after_ms: Option<u64>,
    /// For `run`: what is run. Left out, what the program's card holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Rc<Code>>,
    /// A search of programs made it, so nobody is taking over from that search.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_search: bool,
}

impl Action {
    pub fn new(action: Verb, target: impl Into<Name>) -> Self {
        Self {
            action,
            target: target.into(),
            job: None,
            attempt: None,
            requeue: None,
            multiple: false,
            recover_after_ms: None,
            code: None,
            by_search: false,
        }
    }
}
