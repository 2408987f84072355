//! How a process begins and ends, and the faults that strike it.

use std::rc::Rc;

use super::link::{Condition, Down, Up, after_a_hop};
use super::process::{File, Start};
use super::transcripts::{Input, Key};
use super::{Process, ProgramState, Runner};
use crate::broker::Millis;
use crate::scenario::{Code, FaultKind, Scenario, limits};
use crate::sim::faults::DEFAULT_RECOVERY_MS;
use crate::sim::net::Network;
use crate::sim::net::line::Packet;
use crate::sim::turn::Turn;
use crate::sim::{EventKind, News, ProgramId};

/// In a search, each execution of a program finds its clock this much later than the one before did.
const CLOCK_STEP_MS: u64 = 3_600_000;

impl Network<'_> {
    pub fn add_programs(&mut self) {
        let programs = &mut self.host.programs;
        for program in &self.turn.scenario.programs {
            if programs.id(&program.name).is_none() {
                Rc::make_mut(&mut programs.ids)
                    .insert(program.name.clone(), ProgramId::at(programs.all.len()));
                programs.all.push(Rc::new(Runner { name: program.name.clone(), ..Runner::default() }));
            }
        }
    }

    /// A removed program is one that crashed, and that the broker forgets at once.
    pub fn remove_programs(&mut self, new: &Scenario) {
        for (name, id) in
            self.host.programs.ids.clone().iter().filter(|(name, _)| new.program(name).is_none())
        {
            self.crash_program(*id, None);
            for nth in 0..self.host.programs[*id].links.len() {
                let (runner, turn) = self.open_program(*id);
                runner.links[nth].lose_up(name, turn);
                if runner.links[nth].is_known {
                    self.drop_link(*id, nth, None);
                }
            }
            self.stop_reading(name, &[]);
            *self.open_program(*id).0 = Runner::default();
            Rc::make_mut(&mut self.host.programs.ids).remove(name);
        }
    }

    /// A process that is running is crashed first.
    pub fn start_program(&mut self, id: ProgramId, code: Rc<Code>) {
        if self.host.programs[id].process.is_some() {
            let runner = &self.host.programs[id];
            let kind = runner.crash_kind();
            self.turn.effects.cause = runner.cause(runner.state.line());
            self.turn.effects.emit(None, || EventKind::Fault { kind, target: runner.name.clone() });
            self.crash_program(id, None);
            self.turn.effects.cause = None;
        }
        let (runner, turn) = self.open_program(id);
        let start = runner.start(id, code, turn);
        let cursor = Key::default().with_bytes(turn.scenario.rabbitmq.as_str().as_bytes()).with_start(&start);
        runner.process = Some(Process {
            cursor,
            acting: Some((0, turn.clock.after(0))),
            woke_at: turn.clock.now,
            clock_ms: start.now_ms,
            timer: None,
            early_ack_arrives: Millis(0),
            has_received: false,
            has_lost_the_broker: false,
        });
        let saved = start.files.iter().map(|file| file.bytes.0.len());
        self.host.programs.transcript_bytes += (start.source.len() + saved.sum::<usize>()) as u64;
        self.host.programs.transcripts.note_input(cursor, Input::Start(Rc::new(start)));
        self.host.outside.board_version += 1;
        self.tell_of_program(id, News::Started);
    }

    /// The fault must be one to which it has no immunity.
    pub fn strike_program(&mut self, kind: FaultKind, id: ProgramId, recover_after_ms: Option<u64>) {
        if matches!(kind, FaultKind::ConsumerCrash | FaultKind::PublisherCrash) {
            return self.crash_program(id, recover_after_ms);
        }
        let (Runner { name, links, .. }, turn) = self.open_program(id);
        for link in links.iter_mut().filter(|link| link.is_sound()) {
            link.lose_up(name, turn);
            link.lose_down(name, turn);
            if kind == FaultKind::PublisherDisconnect {
                link.be_noticed(after_a_hop(turn), false);
                link.hang_up(Down::Closed, name, turn);
                continue;
            }
            // A connection with no heartbeats is given up when the scenario's other connections would be.
            let timeout_ms = link.codec.longest_silence_ms().unwrap_or(turn.heartbeat_timeout_ms());
            link.be_noticed(turn.clock.after(timeout_ms), true);
            let due = turn.clock.after(recover_after_ms.unwrap_or(timeout_ms));
            link.down.push(Packet { sent: turn.clock.now, due, frame: Down::Closed });
            link.condition = Condition::Silent;
        }
    }

    /// What the process had written is lost with it, as a simulated client's is.
    fn crash_program(&mut self, id: ProgramId, back_after_ms: Option<u64>) {
        let (runner, turn) = self.open_program(id);
        if runner.process.is_none() {
            return;
        }
        for link in runner.links.iter_mut().filter(|link| link.socket.is_some()) {
            link.lose_up(&runner.name, turn);
            link.be_noticed(after_a_hop(turn), false);
            link.condition = Condition::Broken;
        }
        runner.back = back_after_ms.map(|delay_ms| turn.clock.after(delay_ms.max(1)));
        let line = runner.state.line();
        self.end_process(id, ProgramState::Crashed { line });
    }

    /// The process exits or is stopped. What it had written still arrives.
    pub(super) fn finish_process(&mut self, id: ProgramId, state: ProgramState) {
        let (runner, turn) = self.open_program(id);
        turn.effects.cause = runner.cause(state.line());
        if turn.mode.job_bound().is_some() && runner.is_restarted_after(&state) {
            runner.back = Some(turn.clock.after(DEFAULT_RECOVERY_MS));
        }
        self.tell_of_program(id, News::Finished(state.clone()));
        self.end_process(id, state);
    }

    fn end_process(&mut self, id: ProgramId, state: ProgramState) {
        let (runner, turn) = self.open_program(id);
        runner.deliveries.lose_all(&runner.name, turn);
        for nth in 0..runner.links.len() {
            runner.close_socket(nth, None, turn);
        }
        runner.state = state;
        let cursor = runner.process.take().map(|process| process.cursor);
        cursor.into_iter().for_each(|cursor| self.host.programs.ended.push(cursor));
    }
}

impl Runner {
    pub fn crash_kind(&self) -> FaultKind {
        if self.wires.sources.is_empty() { FaultKind::PublisherCrash } else { FaultKind::ConsumerCrash }
    }

    pub fn cause_of_a_fault(&self) -> Option<crate::sim::Cause> {
        self.cause(self.state.line())
    }

    fn start(&mut self, id: ProgramId, code: Rc<Code>, turn: &Turn) -> Start {
        let numbers = [turn.scenario.seed, id.index() as u64, self.runs.into()];
        let seed = numbers.into_iter().fold(Key::default(), Key::with_number).number() & limits::SEED;
        let now_ms = turn.mode.job_bound().map_or(turn.clock.now.0, |_| u64::from(self.runs) * CLOCK_STEP_MS);
        let files = self.files.iter().map(|(path, bytes)| File { path: path.clone(), bytes: bytes.clone() });
        let start = Start {
            language: code.language,
            name: self.name.clone(),
            source: code.source.trim_start_matches('\u{feff}').into(),
            args: code.args.clone(),
            seed,
            now_ms,
            files: files.collect(),
        };
        // What a process printed stays when it is brought back unasked, so that a crash loop can be read.
        if self.back.take().is_none_or(|due| due.at > turn.clock.now) {
            (self.output, self.wires) = Default::default();
        }
        (self.code, self.state, self.error) = (code, ProgramState::Running { line: None }, None);
        self.runs += 1;
        start
    }

    /// In a search a supervisor brings back a process that a fault or a message has brought down.
    fn is_restarted_after(&self, state: &ProgramState) -> bool {
        let (Some(process), ProgramState::Exited { code, .. }) = (&self.process, state) else { return false };
        let has_failed = *code != 0;
        (has_failed && process.has_received)
            || (process.has_lost_the_broker && (has_failed || !self.wires.sources.is_empty()))
    }

    pub(super) fn close_socket(&mut self, nth: usize, line: Option<u32>, turn: &mut Turn) {
        let link = &mut self.links[nth];
        if link.socket.take().is_some() {
            link.lose_down(&self.name, turn);
            link.publishes.stop_awaiting(false, turn);
            link.send_up(Up { request: None, is_waived: false, line, settles: None }, &self.name, turn);
            self.deliveries.end_channels(
                &link.conn,
                None,
                &self.name,
                !self.code.work_marker.is_empty(),
                turn,
            );
        }
    }
}
