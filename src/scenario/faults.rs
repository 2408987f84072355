//! What can go wrong, on a schedule or at random.

use serde::{Deserialize, Serialize};

use super::NodeKind;
use super::defaults::{is, is_usual_faults};
use crate::broker::Name;
use crate::broker::pack::{Pack, Unpack};

/// The one list of the kinds of fault, each with the kind of node that it strikes. It is handed to the macro
/// `$declare`, because both [`FaultKind`] and the simulation's `Verb` need a variant for each.
macro_rules! with_fault_kinds {
    ($declare:ident) => {
        $declare! {
            /// The process dies with whatever it held. It stays down until restarted.
            ConsumerCrash: Some(NodeKind::Consumer),
            /// It stays connected and does nothing, until the consumer timeout closes its channel.
            ConsumerHang: Some(NodeKind::Consumer),
            /// Its network is cut silently. The broker notices at the heartbeat timeout.
            ConsumerDisconnect: Some(NodeKind::Consumer),
            /// Its next piece of work fails; with `recover_after_ms`, all its work for that long.
            WorkFails: Some(NodeKind::Consumer),
            /// The process dies and forgets all but its outbox. It stays down until restarted.
            PublisherCrash: Some(NodeKind::Publisher),
            /// Its connection is reset, with whatever was on the wire.
            PublisherDisconnect: Some(NodeKind::Publisher),
            BrokerRestart: None,
            /// The broker's process is killed. What it had stored survives.
            BrokerCrash: None,
            /// One of a quorum queue's three replicas stops.
            ReplicaDown: Some(NodeKind::Queue),
            /// The broker's machine loses power. A classic queue can lose even what it has confirmed.
            PowerCut: None,
        }
    };
}
pub(crate) use with_fault_kinds;

macro_rules! declare_fault_kind {
    ($($(#[$doc:meta])* $kind:ident: $target:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pack, Unpack)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        pub enum FaultKind {
            $($(#[$doc])* $kind,)*
        }

        impl FaultKind {
            pub const ALL: [Self; [$(FaultKind::$kind),*].len()] = [$(Self::$kind),*];

            /// What its `target` names. Broker faults have none.
            pub fn target_kind(self) -> Option<NodeKind> {
                match self {
                    $(Self::$kind => $target,)*
                }
            }
        }
    };
}
with_fault_kinds!(declare_fault_kind);

impl FaultKind {
    /// Whether its target may be a program. Nothing inside a program can be made to hang or to fail.
    pub fn strikes_programs(self) -> bool {
        matches!(
            self,
            Self::ConsumerCrash | Self::ConsumerDisconnect | Self::PublisherCrash | Self::PublisherDisconnect
        )
    }

    /// Whether its target may be a node of this kind.
    pub fn strikes(self, kind: NodeKind) -> bool {
        self.target_kind() == Some(kind) || (kind == NodeKind::Program && self.strikes_programs())
    }

    /// What chaos and the checker use unless told otherwise. Stored runs depend on this very list.
    pub fn usual() -> Vec<Self> {
        Self::ALL.into_iter().filter(|kind| *kind != Self::PowerCut).collect()
    }
}

impl Default for FaultKind {
    fn default() -> Self {
        Self::ALL[0]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Fault {
    pub at_ms: u64,
    pub kind: FaultKind,
    /// A card with all its instances, or one instance, such as `worker#3`.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub target: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recover_after_ms: Option<u64>,
}

/// Faults at random, drawn from the scenario's seed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Chaos {
    /// The mean gap between faults.
    #[serde(skip_serializing_if = "is::<3000>")]
    pub every_ms: u64,
    #[serde(skip_serializing_if = "is_usual_faults")]
    pub kinds: Vec<FaultKind>,
    #[serde(skip_serializing_if = "is::<1000>")]
    pub recover_after_ms: u64,
    /// Stops after this many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
}

impl Default for Chaos {
    fn default() -> Self {
        Self { every_ms: 3000, kinds: FaultKind::usual(), recover_after_ms: 1000, count: None }
    }
}
