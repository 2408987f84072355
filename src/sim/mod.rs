//! Publishers, consumers, the network and faults around one broker, and the history of a run.
//!
//! A [`World`] is one moment. A [`Timeline`] plays and rewinds worlds. A [`Playground`] adds editing and undo.

mod action;
mod event;
mod view;

use std::collections::VecDeque;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use action::*;
pub use event::*;
pub use view::*;

use crate::broker::{Broker, Millis, Name, Route};
use crate::scenario::{FaultKind, NodeId, Problem, Scenario};

/// The number that a message shows everywhere, from 1 in order of commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobNo(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobState {
    Done,
    Waiting,
    Refused,
    Discarded,
    Lost,
}

/// One of the ledger's counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Count {
    Published,
    Confirmed,
    Done,
    Waiting,
    Refused,
    Discarded,
    Lost,
    Duplicated,
}

/// `published` and `confirmed` count jobs at the publisher. The rest count a job once for each queue it
/// was routed to, and `done + waiting + refused + discarded + lost = total`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Ledger {
    pub published: u64,
    pub confirmed: u64,
    pub done: u64,
    pub waiting: u64,
    pub refused: u64,
    pub discarded: u64,
    pub lost: u64,
    pub duplicated: u64,
    pub total: u64,
}

impl Ledger {
    pub fn get(&self, _count: Count) -> u64 {
        todo!()
    }
}

/// A classic sign of a design fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symptom {
    RequeueLoop {
        queue: Name,
        job: JobNo,
        deliveries: u32,
    },
    UnackedPilingUp {
        consumer: Name,
        unacked: u64,
    },
    /// `confirmed`: the publisher was told that all was well.
    UnroutableDropped {
        publisher: Name,
        count: u64,
        confirmed: bool,
    },
    Hoarding {
        consumer: Name,
        queue: Name,
        held: u64,
        idle: Name,
    },
}

#[derive(Clone, Debug)]
pub struct World {}

impl World {
    pub fn now(&self) -> Millis {
        todo!()
    }
    pub fn ledger(&self) -> Ledger {
        todo!()
    }
    /// For `query_route`, `query_queue_settings` and other reads.
    pub fn broker(&self) -> &Broker {
        todo!()
    }
    /// While the broker is down, when it comes back.
    pub fn broker_back_at(&self) -> Option<Millis> {
        todo!()
    }
    /// The latest jobs behind a count, newest first. The last 1,000 finished jobs of each kind are kept.
    pub fn jobs(&self, _count: Count, _limit: usize) -> Vec<JobView> {
        todo!()
    }
    pub fn job(&self, _job: JobNo) -> Option<JobView> {
        todo!()
    }
    pub fn symptoms(&self) -> Vec<Symptom> {
        todo!()
    }
}

/// A recorded run: everything that was done to a scenario, and when. It is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Run {
    pub until_ms: u64,
}

/// Where a replayed run stopped matching. The timeline stands there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    pub at: Millis,
    /// How many of the run's moves were made.
    pub moves_made: usize,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Fault(FaultKind),
    Loss,
    Duplicate,
    Edit,
}

/// A moment worth a tick on the scrubber.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub at: Millis,
    pub step: u64,
    pub kind: MarkKind,
}

/// A queue at one moment. A rate is the difference between two totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sample {
    pub at: Millis,
    pub ready: u64,
    pub unacked: u64,
    pub published_total: u64,
    pub acked_total: u64,
    pub redelivered_total: u64,
}

#[derive(Debug)]
pub struct Timeline {}

impl Timeline {
    pub fn new(_scenario: Rc<Scenario>) -> Result<Self, Problem> {
        todo!()
    }
    pub fn world(&self) -> &World {
        todo!()
    }
    pub fn now(&self) -> Millis {
        todo!()
    }
    /// Steps taken up to the playhead. While it stays the same, so does every view of the world.
    pub fn step_count(&self) -> u64 {
        todo!()
    }
    /// The furthest moment this future has been played to.
    pub fn end(&self) -> Millis {
        todo!()
    }
    /// When the next step happens; `None` when nothing will until someone acts.
    pub fn next_due(&self) -> Option<Millis> {
        todo!()
    }
    /// Plays towards `until` for at most `max_steps`, and says whether it got there.
    pub fn advance(&mut self, _until: Millis, _max_steps: u64) -> bool {
        todo!()
    }
    /// Takes the next step however far off it is ("jump to next event"), and says whether there was one.
    pub fn step(&mut self) -> bool {
        todo!()
    }
    pub fn step_back(&mut self) {
        todo!()
    }
    pub fn seek(&mut self, _to: Millis) {
        todo!()
    }
    pub fn seek_step(&mut self, _step: u64) {
        todo!()
    }
    /// Acts at the playhead. In the past, that starts a new future.
    pub fn act(&mut self, _action: Action) -> Result<(), Problem> {
        todo!()
    }
    /// The latest events up to the playhead, oldest first.
    pub fn events(&self) -> &VecDeque<Event> {
        todo!()
    }
    /// A job's events up to the playhead. It may replay history, so ask only when the job has new events.
    pub fn journey(&self, _job: JobNo) -> Vec<Event> {
        todo!()
    }
    /// For an `Arrived` event: every binding tried, as the topology stood then. It replays history.
    pub fn route_at(&self, _arrival: &Event) -> Option<Route> {
        todo!()
    }
    pub fn marks(&self) -> &[Mark] {
        todo!()
    }
    /// A few hundred evenly spaced samples at most, up to the playhead.
    pub fn series(&self, _queue: &str) -> Vec<Sample> {
        todo!()
    }
    /// What was done up to the playhead.
    pub fn run(&self) -> Run {
        todo!()
    }
    /// Starts again from the first scenario and plays the run to its end.
    pub fn replay(&mut self, _run: &Run) -> Result<(), Divergence> {
        todo!()
    }
    /// The same for equal runs, on any machine.
    pub fn digest(&self) -> u64 {
        todo!()
    }
}

/// A change to the board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The whole scenario as it should be.
    pub scenario: Scenario,
    /// The node, under its old name, and its new name: it keeps its messages and history.
    pub renamed: Option<(NodeId, Name)>,
    /// Deletes and declares again whatever RabbitMQ would refuse to change.
    pub recreate: bool,
    /// Consecutive edits with the same key, such as the keystrokes in one field, are undone as one.
    pub merge_key: Option<Name>,
}

impl From<Scenario> for Edit {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, renamed: None, recreate: false, merge_key: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EditError {
    Invalid(Problem),
    /// RabbitMQ refuses with `reply_text`. Recreating the node would drop this many `messages`.
    NeedsRecreate {
        node: NodeId,
        reply_text: Name,
        messages: u64,
    },
}

#[derive(Debug)]
pub struct Playground {}

impl Playground {
    pub fn new(_scenario: Scenario) -> Result<Self, Problem> {
        todo!()
    }
    /// The board at the playhead, with the latest positions and title. Edits start from this.
    pub fn scenario(&self) -> Rc<Scenario> {
        todo!()
    }
    /// The board after its latest edit: what is saved and shared.
    pub fn document(&self) -> Rc<Scenario> {
        todo!()
    }
    /// The scenario that the run began with and the run up to the playhead: a link to this very moment.
    pub fn moment(&self) -> (Scenario, Run) {
        todo!()
    }
    pub fn timeline(&self) -> &Timeline {
        todo!()
    }
    /// For playing and seeking. Act and replay through the playground, so that undo sees it.
    pub fn timeline_mut(&mut self) -> &mut Timeline {
        todo!()
    }
    pub fn act(&mut self, _action: Action) -> Result<(), Problem> {
        todo!()
    }
    /// Messages stay where they are. A refused edit changes nothing.
    pub fn edit(&mut self, _edit: Edit) -> Result<(), EditError> {
        todo!()
    }
    /// Starts the document again at time 0.
    pub fn reset(&mut self) {
        todo!()
    }
    /// Replays a run from the start of the document, and stands at its end.
    pub fn replay(&mut self, _run: &Run) -> Result<(), Divergence> {
        todo!()
    }
    /// Takes back the last edit, reset, replay or action in the past.
    pub fn undo(&mut self) {
        todo!()
    }
    pub fn redo(&mut self) {
        todo!()
    }
    pub fn can_undo(&self) -> bool {
        todo!()
    }
    pub fn can_redo(&self) -> bool {
        todo!()
    }
}
