//! A recorded run. It is a stored format: links carry it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Action, OutsideId, OutsideStep, RecordedTurns, Rules, Verb};
use crate::broker::{Millis, Name};
use crate::scenario::{FaultKind, NodeId, NodeKind, Scenario, is_default};

/// The longest run that is replayed, in steps. About eight steps make a job.
pub const MAX_REPLAY_STEPS: u64 = 20_000_000;
/// The most edits in a run that is replayed.
pub const MAX_REPLAY_EDITS: usize = 1000;

/// Everything that was done to a scenario, and when. The rest follows from the scenario's seed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    /// The edition of the simulation's rules that it was recorded under. Left out, 1.
    #[serde(default = "Rules::unnamed", skip_serializing_if = "Rules::is_unnamed")]
    pub rules: Rules,
    /// For a run that a search found: how many jobs it gave each publisher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jobs: Option<u32>,
    /// For a run that a search found: how many instances of a card take part in it, at most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instances: Option<u32>,
    pub moves: Vec<Move>,
    /// Where the run ends.
    pub until_ms: u64,
    /// If it ends within that millisecond, after how many of its steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<u64>,
    /// How many steps it took when it was recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
    /// A checksum of the ledger at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ledger: Option<u16>,
    /// For a run that was rewound to before an edit: what follows its end, up to the last edit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub later: Vec<Move>,
    /// What its programs did, so that it replays without running them. A long run leaves this out.
    #[serde(skip_serializing_if = "RecordedTurns::is_empty")]
    pub turns: RecordedTurns,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub at_ms: u64,
    /// How many unprompted steps of that millisecond come first. Left out, all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<u64>,
    #[serde(rename = "do")]
    pub kind: MoveKind,
    /// A checksum of the ledger just before, by which a replay knows that it still matches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ledger: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Deed"))]
#[serde(rename_all = "kebab-case")]
pub enum MoveKind {
    Act(Action),
    /// The board becomes this scenario. Whatever RabbitMQ would refuse to change is recreated.
    Edit(Rc<Scenario>),
    /// A search's choice. While these last, nothing happens unprompted.
    Step(RecordedStep),
    /// What a real client sent. Only the mirror of a live run has these, and they are never stored.
    #[serde(skip)]
    Outside(OutsideId, Box<OutsideStep>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Step"))]
#[serde(deny_unknown_fields)]
pub struct RecordedStep {
    pub what: StepKind,
    /// The client, queue or delayed exchange.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub target: Name,
    /// The job that it concerns, such as `shop-2`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<Name>,
    /// Which variant of a message, dead connection or stopped replica, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pick: u32,
}

/// Recorded runs store these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Happening"))]
#[serde(rename_all = "kebab-case")]
pub enum StepKind {
    /// A publisher begins a job.
    Commit,
    Send,
    Resend,
    /// A frame reaches the broker.
    Arrive,
    /// A frame reaches a client.
    Receive,
    /// A consumer's work ends.
    Work,
    /// A consumer sends an ack, nack or reject.
    Settle,
    /// The broker notices a dead connection.
    Notice,
    /// A client restarts, wakes or reconnects.
    Recover,
    ConsumerTimeout,
    Store,
    ReplicaUp,
    MessageExpires,
    /// The time of a queue's unacked messages runs out, so that they expire if they are given back.
    UnackedExpire,
    /// A queue offers its at-least-once dead letters again.
    RetryDeadLetters,
    /// The retry delay of one message ends.
    RetryDelayEnds,
    QueueExpires,
    /// A delayed exchange routes a message that it has kept.
    DelayEnds,
    /// Any step of a program. No run stores one, as time alone chooses them.
    Program,
    BrokerUp,
    /// The broker's clock reaches a deadline. A search fires timers one by one instead.
    Deadline,
    ScheduledFault,
    Chaos,
    Fault(FaultKind),
}

impl StepKind {
    fn is_of_a_queue(self) -> bool {
        match self {
            Self::Fault(kind) => kind.target_kind() == Some(NodeKind::Queue),
            _ => matches!(
                self,
                Self::Store
                    | Self::ReplicaUp
                    | Self::MessageExpires
                    | Self::UnackedExpire
                    | Self::RetryDeadLetters
                    | Self::QueueExpires
            ),
        }
    }
}

/// Where a replayed run stopped matching. The timeline stands there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    pub at: Millis,
    /// How many of the run's moves were made.
    pub moves_made: usize,
    pub cause: String,
}

impl Run {
    pub(super) fn all_moves(&self) -> impl DoubleEndedIterator<Item = &Move> {
        self.moves.iter().chain(&self.later)
    }

    /// What each edit made of the board, in order.
    pub fn designs(&self) -> impl DoubleEndedIterator<Item = &Rc<Scenario>> {
        self.all_moves().filter_map(|made| match &made.kind {
            MoveKind::Edit(design) => Some(design),
            MoveKind::Act(_) | MoveKind::Step(_) | MoveKind::Outside(..) => None,
        })
    }

    /// The board after the last edit, if there is one.
    pub fn last_design(&self) -> Option<&Rc<Scenario>> {
        self.designs().next_back()
    }

    /// Rewrites the run as if the node had always had the new name.
    pub fn rename(&mut self, node: &NodeId, to: &Name) {
        self.moves.iter_mut().chain(&mut self.later).for_each(|made| made.kind.rename(node, to));
    }
}

impl Move {
    pub fn action(&self) -> Option<&Action> {
        match &self.kind {
            MoveKind::Act(action) => Some(action),
            MoveKind::Edit(_) | MoveKind::Step(_) | MoveKind::Outside(..) => None,
        }
    }
}

impl MoveKind {
    fn rename(&mut self, node: &NodeId, to: &Name) {
        let is_client = node.kind.is_client();
        let on_exchange = matches!(self, Self::Step(RecordedStep { what: StepKind::DelayEnds, .. }));
        let (target, on_queue, job) = match self {
            Self::Outside(..) => return,
            Self::Edit(scenario) => return Rc::make_mut(scenario).rename(node, to),
            Self::Act(Action { action, target, job, .. }) => {
                (target, matches!(action, Verb::Purge | Verb::Get | Verb::ReplicaUp | Verb::ReplicaDown), job)
            }
            Self::Step(RecordedStep { what, target, job, .. }) => (target, what.is_of_a_queue(), job),
        };
        let is_its_kind = match (on_exchange, on_queue) {
            (true, _) => node.kind == NodeKind::Exchange,
            (_, true) => node.kind == NodeKind::Queue,
            _ => is_client,
        };
        let renamed = |name: &str| node.renames(name, to);
        if let Some(name) = renamed(target).filter(|_| is_its_kind) {
            *target = name;
        }
        if let Some((source, serial)) = job.as_ref().and_then(|job| job.rsplit_once('-'))
            && is_client
            && let Some(source) = renamed(source)
        {
            *job = Some(format!("{source}-{serial}").into());
        }
    }
}
