//! Publishers, consumers, the network and faults around one broker, and the history of a run.
//!
//! A [`World`] is one moment. A [`Timeline`] plays and rewinds worlds. A [`Playground`] adds editing and undo.

mod act;
mod action;
mod change;
mod choice;
mod clients;
mod event;
mod faults;
mod fifo;
mod fleets;
mod search;

mod ledger;
mod load;
mod net;
mod outside;
mod programs;
mod rng;
mod rules;
mod run;
mod timeline;
mod turn;
mod view;
mod world;

pub use action::{Action, Verb};
pub use choice::{
    Actor, Choice, ClientId, ConnectionStep, ConsumerStep, ProgramId, ProgramStep, PublisherStep, QueueId,
    QueueStep, WorldStep,
};
pub use clients::received::Receipt;
pub use clients::work::{dots_ms, is_poison};
pub use event::{Casualty, Cause, Event, EventKind, Failure, RetryNews, Settlement};

pub use ledger::{Count, JobNo, JobState, Ledger, Moved, Overtaken};
pub use load::Stop;
pub use outside::{ConnectionView, Ending, Habits, News, Output, OutsideId, OutsideStep};
pub use programs::{
    Awaited, HEAD_START_MS, OutputLine, Pending, Processes, ProgramState, ProgramView, RecordedTurns,
    Sandbox, block_on, process,
};
pub use rules::{FIRST_RULES_HEARTBEAT_MS, Rules};
pub use run::{Divergence, MAX_REPLAY_EDITS, MAX_REPLAY_STEPS, Move, MoveKind, RecordedStep, Run, StepKind};
pub use search::{ClientProbe, Incoming};
pub use timeline::{
    Activity, Branch, Change, Command, Cursor, Edit, EditError, Live, Mark, MarkKind, Moment, Picture,
    Playground, Progress, Sample, Setback, Timeline, Update, dressed, same_design,
};
pub use turn::{Effects, Undone};
pub use view::{
    Cargo, ClientView, ConsumerStats, ConsumerView, Fate, Flight, Health, HeldView, InstanceStats,
    InstanceView, JobView, Latency, PublisherView, QueueStats, QueueView, QueuedView, ReaderView, SendState,
    Stats, StreamView, Symptom,
};
pub use world::World;
