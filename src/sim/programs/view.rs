//! What a program's card shows.

use std::rc::Rc;

use super::link::Condition;
use super::{OutputLine, ProgramState};
use crate::broker::{Close, Millis, Name};
use crate::scenario::Code;
use crate::sim::{JobNo, World};

const MOST_HELD_SHOWN: usize = 24;

/// The counts cover all its processes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProgramView {
    pub state: ProgramState,
    /// What was last run, which may be older than the card's text.
    pub code: Option<Rc<Code>>,
    /// The last lines since someone ran it, and how many there have been.
    pub output: Vec<OutputLine>,
    pub lines_printed: u64,
    pub published: u64,
    pub unconfirmed: u64,
    pub received: u64,
    pub done: u64,
    /// The first few deliveries that it has yet to work on or to settle.
    pub held: Vec<JobNo>,
    pub held_count: u64,
    /// The latest reason for which the broker closed one of its channels or connections.
    pub error: Option<Close>,
    /// Its network has been cut silently.
    pub is_cut_off: bool,
    /// When it is run again after a fault.
    pub back_at: Option<Millis>,
    pub runs: u32,
    /// The first few exchanges that it has published to, each with a routing key that it used.
    pub targets: Vec<(Name, Name)>,
    /// The first few queues that it has consumed from or got from.
    pub sources: Vec<Name>,
}

impl World {
    pub fn program(&self, name: &str) -> Option<ProgramView> {
        let programs = &self.host().programs;
        let runner = &programs[programs.id(name)?];
        let sockets = || runner.links.iter().filter(|link| link.socket.is_some());
        Some(ProgramView {
            state: runner.state.clone(),
            code: (runner.runs > 0).then(|| runner.code.clone()),
            output: runner.output.lines.iter().cloned().collect(),
            lines_printed: runner.output.count,
            published: runner.published,
            unconfirmed: sockets().map(|link| link.publishes.unconfirmed()).sum(),
            received: runner.received,
            done: runner.deliveries.done,
            held: runner.deliveries.jobs().take(MOST_HELD_SHOWN).collect(),
            held_count: runner.deliveries.len() as u64,
            error: runner.error.clone(),
            is_cut_off: sockets().any(|link| link.condition == Condition::Silent),
            back_at: runner.back.map(|due| due.at),
            runs: runner.runs,
            targets: runner.wires.targets.clone(),
            sources: runner.wires.sources.clone(),
        })
    }

    /// The part of [`program`](Self::program) that costs nothing to ask for.
    pub fn program_state(&self, name: &str) -> Option<&ProgramState> {
        let programs = &self.host().programs;
        Some(&programs[programs.id(name)?].state)
    }

    pub fn is_running(&self, program: &str) -> bool {
        self.program_state(program).is_some_and(ProgramState::is_alive)
    }

    pub fn holds_deliveries(&self, program: &str) -> bool {
        let programs = &self.host().programs;
        programs.id(program).is_some_and(|id| programs[id].deliveries.len() > 0)
    }

    /// Whether a program is down after a fault, and will be run again.
    pub fn has_a_program_coming_back(&self) -> bool {
        self.host().programs.present().any(|runner| runner.back.is_some())
    }

    /// Whether any program has been run, so that the broker may have what the scenario does not.
    pub fn has_run_programs(&self) -> bool {
        self.host().programs.transcript_bytes > 0
    }
}
