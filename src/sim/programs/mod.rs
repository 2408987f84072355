//! Real code in a world. A world never runs any: it holds a cursor into each process's transcript.
//!
//! Waking a process moves its cursor on. If the transcript has no turn there yet, the world waits until
//! [`Processes`] has fetched one. Then each act of the turn is a step of its own, so a crash can fall between any two.

mod broker_end;
mod life;
mod link;
mod output;
pub mod process;
mod processes;
mod transcripts;
mod turns;
mod view;
mod work;

use std::collections::BTreeMap;
use std::ops::Index;
use std::rc::Rc;

pub use link::{Down, Link, Up};
use output::Output;
pub use output::OutputLine;
use process::{Bytes, ProgramError, Why};
pub use processes::{Pending, Processes, Sandbox, block_on};
use rustc_hash::FxHashMap;
use transcripts::Key;
pub use transcripts::{Awaited, RecordedTurns, Transcripts};
pub use view::ProgramView;
use work::Deliveries;
pub use work::method_settles;

use super::fifo::Fifo;
use super::net::Network;
use super::outside::Wires;
use super::turn::{Due, Turn};
use super::{Actor, Cause, ProgramId, ProgramStep};
use crate::broker::{Close, Millis, Name};
use crate::scenario::{Code, FaultKind, NodeKind};

/// In a search, the programs that consume have this long to subscribe before anything is published.
pub const HEAD_START_MS: u64 = 1000;

/// Where a program stands, or how its last process ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ProgramState {
    /// It has not been run.
    #[default]
    Idle,
    /// It is in the middle of a turn.
    Running {
        line: Option<u32>,
    },
    Waiting {
        line: Option<u32>,
        until: Option<Millis>,
    },
    Exited {
        code: i32,
        error: Option<ProgramError>,
    },
    Crashed {
        line: Option<u32>,
    },
    Stopped {
        why: Why,
        detail: Option<Name>,
        line: Option<u32>,
    },
}

impl ProgramState {
    pub fn is_alive(&self) -> bool {
        matches!(self, Self::Running { .. } | Self::Waiting { .. })
    }

    pub fn line(&self) -> Option<u32> {
        match self {
            Self::Idle => None,
            Self::Exited { error, .. } => error.as_ref()?.line,
            Self::Running { line }
            | Self::Waiting { line, .. }
            | Self::Crashed { line }
            | Self::Stopped { line, .. } => *line,
        }
    }
}

#[derive(Clone, Debug)]
struct Process {
    cursor: Key,
    /// During a turn: how many of its acts are done, and when the next one is.
    acting: Option<(usize, Due)>,
    woke_at: Millis,
    /// The time that it was last told.
    clock_ms: u64,
    /// The end of its wait, by its own clock and by the world's.
    timer: Option<(u64, Due)>,
    /// When the broker gets the last ack that it sent ahead of the work.
    early_ack_arrives: Millis,
    has_received: bool,
    has_lost_the_broker: bool,
}

/// One program's card, through all its processes.
#[derive(Clone, Debug, Default)]
pub struct Runner {
    pub name: Name,
    code: Rc<Code>,
    state: ProgramState,
    process: Option<Process>,
    runs: u32,
    /// When it is run again.
    back: Option<Due>,
    /// The process's sockets, and those of earlier ones that the broker still believes in.
    pub links: Vec<Link>,
    links_made: u32,
    deliveries: Deliveries,
    output: Rc<Output>,
    files: Rc<BTreeMap<Name, Bytes>>,
    pub wires: Wires,
    /// The latest reason for which the broker closed one of its channels or connections.
    error: Option<Close>,
    published: u64,
    received: u64,
}

impl Runner {
    pub fn offer(&self, offer: &mut impl FnMut(Due, ProgramStep)) {
        for (nth, link) in (0..).zip(&self.links) {
            link.offer(nth, offer);
        }
        self.back.inspect(|due| offer(*due, ProgramStep::Recover));
        let Some(process) = &self.process else { return };
        if let Some((_, due)) = process.acting {
            return offer(due, ProgramStep::Act);
        }
        let timer = process.timer.map(|(_, due)| due);
        if let Some(due) = self.links.iter().filter_map(Link::next_read).chain(timer).min() {
            // One turn a millisecond at most, so that time passes whatever a program does.
            offer(Due { at: due.at.max(process.woke_at.after(1)), ..due }, ProgramStep::Wake);
        }
    }

    fn cause(&self, line: Option<u32>) -> Option<Cause> {
        Some(Cause { program: self.name.clone(), line: line? })
    }

    /// Why a fault cannot strike it now.
    pub fn immunity(&self, kind: FaultKind) -> Option<&'static str> {
        match kind {
            _ if !kind.strikes_programs() => Some("is a program, so it can only be crashed or disconnected"),
            _ if self.process.is_none() => Some("is not running"),
            FaultKind::ConsumerCrash | FaultKind::PublisherCrash => None,
            _ => (!self.links.iter().any(Link::is_sound)).then_some("is not connected"),
        }
    }

    /// Whether chaos and a search take it for a client of this kind. It may be both.
    pub fn acts_as(&self, kind: NodeKind) -> bool {
        let consumes = !self.wires.sources.is_empty();
        match kind {
            NodeKind::Consumer => consumes,
            NodeKind::Publisher => !consumes || self.published > 0,
            NodeKind::Exchange | NodeKind::Queue | NodeKind::Program => false,
        }
    }
}

/// One runner for every program that a world has had. One that has left the board cannot be found by name.
#[derive(Clone, Debug, Default)]
pub struct Programs {
    all: Vec<Rc<Runner>>,
    ids: Rc<BTreeMap<Name, ProgramId>>,
    /// The program behind each connection that the broker believes in.
    connections: Rc<FxHashMap<Name, ProgramId>>,
    pub transcripts: Transcripts,
    /// The last cursor of each process that has ended.
    ended: Fifo<Key>,
    /// About how much memory the transcripts of this run take.
    transcript_bytes: u64,
}

impl Programs {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = ProgramId> + use<> {
        (0..self.all.len()).map(ProgramId::at)
    }

    pub fn id(&self, name: &str) -> Option<ProgramId> {
        self.ids.get(name).copied()
    }

    /// Those that are on the board.
    pub fn present(&self) -> impl Iterator<Item = &Runner> {
        self.ids.values().map(|id| &self[*id])
    }

    pub fn owner_of(&self, conn: &str) -> Option<ProgramId> {
        self.connections.get(conn).copied()
    }

    /// The turn that the program's next act belongs to, if it has yet to be fetched.
    pub fn awaited(&self, id: ProgramId) -> Option<Awaited> {
        self.transcripts.awaited(self[id].process.as_ref()?.cursor, &self[id].name, &self[id].code)
    }

    /// For a program that has just been run: an earlier try from the same moment may have failed for a passing reason.
    pub fn forget_bad_luck(&self, name: &str) {
        let process = self.id(name).and_then(|id| self[id].process.as_ref());
        process.inspect(|process| self.transcripts.forget_if_unavailable(process.cursor));
    }

    /// Every turn that has been taken, unless they are too many for a run to carry.
    pub fn recorded_turns(&self) -> RecordedTurns {
        let alive = self.all.iter().filter_map(|runner| Some(runner.process.as_ref()?.cursor));
        self.transcripts.up_to(self.ended.iter().copied().chain(alive))
    }
}

impl Index<ProgramId> for Programs {
    type Output = Runner;

    fn index(&self, id: ProgramId) -> &Runner {
        &self.all[id.index()]
    }
}

impl<'a> Network<'a> {
    /// Opens a program for changing.
    fn open_program(&mut self, id: ProgramId) -> (&mut Runner, &mut Turn<'a>) {
        self.turn.effects.touch(Actor::Program(id));
        (Rc::make_mut(&mut self.host.programs.all[id.index()]), &mut self.turn)
    }

    pub fn step_program(&mut self, id: ProgramId, step: ProgramStep) {
        match step {
            ProgramStep::Wake => self.wake_program(id),
            ProgramStep::Act => self.take_next_act(id),
            ProgramStep::Arrive { nth } => self.arrive_from_program(id, nth as usize),
            ProgramStep::Notice { nth } => self.notice_program(id, nth as usize),
            ProgramStep::Tick { nth } => self.take_requests(id, nth as usize, None),
            ProgramStep::Recover => self.start_program(id, self.host.programs[id].code.clone()),
        }
        self.open_program(id).0.links.retain(Link::is_in_use);
    }
}
