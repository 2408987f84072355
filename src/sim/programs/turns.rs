//! The program's end of its wires: waking a process, and carrying out what it does in its turn.

use std::rc::Rc;

use super::link::{Condition, Down, Link, Up};
use super::process::{self, Act, Bytes, Read, Then, Wake, Why};
use super::transcripts::{Input, Key};
use super::work::Settle;
use super::{Process, ProgramState, Runner};
use crate::amqp::Request;
use crate::broker::{BYTES_PER_EFFORT, Method, Millis, Name, Reply};
use crate::scenario::limits;
use crate::sim::net::Network;
use crate::sim::turn::Turn;
use crate::sim::{EventKind, JobNo, ProgramId};

const AMQP_PORT: u32 = 5672;
const MOST_SOCKETS: usize = 200;
const MOST_FILES: usize = 100;
const MOST_FILE_BYTES: usize = 8_000_000;
/// Room for about half a million messages.
const MOST_TRANSCRIPT_BYTES: u64 = 400_000_000;
/// What one socket gives a process in one wake. The rest waits for the next millisecond.
const MOST_FRAMES_A_WAKE: usize = 1000;
const MOST_BYTES_A_WAKE: usize = 4 << 20;
/// How many acts after a marker are searched for the ack that goes with it.
const LOOKAHEAD: usize = 16;

impl Network<'_> {
    pub(super) fn wake_program(&mut self, id: ProgramId) {
        let (runner, turn) = self.open_program(id);
        let line = runner.state.line();
        turn.effects.cause = runner.cause(line);
        let Some(process) = &mut runner.process else { return };
        let (earlier, now_ms) = (process.cursor, process.tell_the_time(turn));
        let (mut key, mut reads) = (earlier.with_number(now_ms), Vec::new());
        for nth in 0..runner.links.len() {
            runner.read(nth, &mut reads, &mut key, turn);
        }
        runner.state = ProgramState::Running { line };
        if let Some(process) = &mut runner.process {
            (process.cursor, process.acting) = (key, Some((0, turn.clock.after(0))));
        }
        let wake = Wake { now_ms, reads };
        self.spend_on_transcript(wake.bytes());
        self.host.programs.transcripts.note_input(key, Input::Wake(earlier, Rc::new(wake)));
    }

    fn spend_on_transcript(&mut self, bytes: u64) {
        self.host.programs.transcript_bytes += bytes;
        self.turn.effects.work += bytes / BYTES_PER_EFFORT;
    }

    /// The turn must have been fetched.
    pub(super) fn take_next_act(&mut self, id: ProgramId) {
        let programs = &self.host.programs;
        let Some(Process { cursor, acting: Some((done, _)), .. }) = programs[id].process else { return };
        let Some(taken) = programs.transcripts.turn(cursor) else { return };
        let Some((act, later)) = taken.acts[done..].split_first() else {
            self.spend_on_transcript(taken.bytes());
            return self.end_turn(id, &taken.then);
        };
        self.turn.effects.cause = programs[id].cause(act.line());
        if let Err(why) = self.carry_out(id, act, later) {
            return self.finish_process(id, ProgramState::Stopped { why, detail: None, line: act.line() });
        }
        let (runner, turn) = self.open_program(id);
        // It stands at a write until its next act, so that a crash which loses those bytes names their line.
        let next = later.first().filter(|_| !matches!(act, Act::Write { .. }));
        let line = next.and_then(Act::line).or(act.line()).or(runner.state.line());
        runner.state = ProgramState::Running { line };
        let is_marker = later.first().is_some_and(|next| runner.is_marker(next));
        if let Some(process) = &mut runner.process {
            // Work takes some time. Without this, an ack that is sent just before it would be as safe as one after.
            let delay_ms = if is_marker { process.early_ack_arrives.since(turn.clock.now) } else { 0 };
            process.acting = Some((done + 1, turn.clock.after(delay_ms)));
        }
    }

    fn end_turn(&mut self, id: ProgramId, then: &Then) {
        let state = match then.clone() {
            Then::Exit { code, error } => ProgramState::Exited { code, error },
            Then::Stopped { why, detail, line } => ProgramState::Stopped { why, detail, line },
            Then::Wait { line, .. } if self.host.programs.transcript_bytes > MOST_TRANSCRIPT_BYTES => {
                ProgramState::Stopped { why: Why::Transcript, detail: None, line }
            }
            Then::Wait { until_ms, line } => {
                let (runner, turn) = self.open_program(id);
                let until = runner.process.as_mut().and_then(|process| process.wait(until_ms, turn));
                runner.state = ProgramState::Waiting { line, until };
                return;
            }
        };
        self.finish_process(id, state);
    }

    fn carry_out(&mut self, id: ProgramId, act: &Act, later: &[Act]) -> Result<(), Why> {
        let is_down = self.host.is_down();
        let (runner, turn) = self.open_program(id);
        match act {
            Act::Connect { socket, port, .. } => {
                runner.connect(id, *socket, *port == AMQP_PORT && !is_down, turn)?
            }
            Act::Write { socket, bytes, line } => {
                if let Some(nth) = runner.link_of(*socket) {
                    runner.links[nth].codec.handle_bytes(bytes.0.to_vec());
                    self.take_requests(id, nth, *line);
                }
            }
            Act::Close { socket, line } => {
                runner.link_of(*socket).into_iter().for_each(|nth| runner.close_socket(nth, *line, turn));
            }
            Act::Print { stream, text, line } => {
                for marked in
                    Rc::make_mut(&mut runner.output).print(*stream, text, *line, &runner.code.work_marker)
                {
                    let next_ack =
                        runner.deliveries.is_in_doubt().then(|| runner.next_ack(later, turn.clock.now));
                    runner.deliveries.note_work(&marked, *line, next_ack.flatten(), &runner.name, turn);
                }
            }
            Act::Save { path, bytes, .. } => {
                runner.save(path, bytes.as_ref())?;
                turn.effects.has_saved = true;
            }
        }
        Ok(())
    }

    /// Puts on the wire whatever the codec has made of the bytes and the time so far.
    pub(super) fn take_requests(&mut self, id: ProgramId, nth: usize, line: Option<u32>) {
        let (runner, turn) = self.open_program(id);
        let mut has_new_wire = false;
        while let Some(mut request) = runner.links[nth].codec.poll_request(turn.clock.now) {
            let mut settles = None;
            match &mut request {
                Request::Open { .. } => runner.links[nth].has_shaken_hands = true,
                Request::Method { ch, method } => {
                    has_new_wire |= runner.wires.note(method);
                    settles = runner.note_method(nth, *ch, method, turn);
                }
                Request::Fail { .. } => {
                    runner.process.iter_mut().for_each(|it| it.has_lost_the_broker = true)
                }
                Request::Close => {}
            }
            let link = &mut runner.links[nth];
            let up = Up { request: Some(request), is_waived: link.codec.is_waiving(), line, settles };
            link.send_up(up, &runner.name, turn);
            turn.effects.work += 1;
        }
        let link = &mut runner.links[nth];
        if link.is_sound() && link.codec.has_output() {
            link.speaks.get_or_insert_with(|| turn.clock.after(0));
        }
        if link.is_sound() && link.codec.is_finished() {
            link.hang_up(Down::Closed, &runner.name, turn);
        }
        self.host.outside.board_version += u64::from(has_new_wire);
    }
}

impl Process {
    /// In a search, a wait for the network takes a millisecond or whole seconds by the process's own clock. Runs
    /// that differ only in the moment of a fault then share their turns, which saves most executions.
    fn tell_the_time(&mut self, turn: &Turn) -> u64 {
        let waited_ms = turn.clock.now.since(std::mem::replace(&mut self.woke_at, turn.clock.now));
        let roughly = self.clock_ms + waited_ms / 1000 * 1000;
        let now_ms = match self.timer {
            _ if turn.mode.job_bound().is_none() => turn.clock.now.0,
            Some((until_ms, due)) if due.at <= turn.clock.now => until_ms,
            Some((until_ms, _)) => roughly.min(until_ms.saturating_sub(1)),
            None => roughly,
        };
        self.clock_ms = now_ms.max(self.clock_ms + 1);
        self.clock_ms
    }

    /// Gives the end of the wait by the world's clock.
    fn wait(&mut self, until_ms: Option<u64>, turn: &mut Turn) -> Option<Millis> {
        let until_ms = until_ms.filter(|until_ms| until_ms.saturating_sub(self.clock_ms) <= limits::TIME_MS);
        let going_on =
            self.timer.filter(|(earlier, due)| Some(*earlier) == until_ms && due.at > self.woke_at);
        self.timer = going_on.or_else(|| {
            let at = self.woke_at.after(until_ms?.saturating_sub(self.clock_ms));
            Some((until_ms?, turn.clock.after(at.since(turn.clock.now))))
        });
        self.acting = None;
        self.timer.map(|(_, due)| due.at)
    }
}

impl Runner {
    fn link_of(&self, socket: u32) -> Option<usize> {
        self.links.iter().position(|link| link.socket == Some(socket))
    }

    fn is_marker(&self, act: &Act) -> bool {
        let marker = &*self.code.work_marker;
        !marker.is_empty() && act.printed().is_some_and(|text| text.contains(marker))
    }

    fn connect(&mut self, id: ProgramId, socket: u32, is_answered: bool, turn: &mut Turn) -> Result<(), Why> {
        self.link_of(socket).into_iter().for_each(|nth| self.close_socket(nth, None, turn));
        if self.links.iter().filter(|link| link.socket.is_some()).count() >= MOST_SOCKETS {
            return Err(Why::Output);
        }
        self.links_made += 1;
        let mut link = Link::new(format!("program.{}.{}", id.index(), self.links_made).into(), socket, turn);
        if !is_answered {
            link.codec.finish();
            link.hang_up(Down::Refused, &self.name, turn);
        }
        self.links.push(link);
        Ok(())
    }

    fn save(&mut self, path: &Name, bytes: Option<&Bytes>) -> Result<(), Why> {
        let others =
            self.files.iter().filter(|(other, _)| *other != path).map(|(path, it)| path.len() + it.0.len());
        let Some(bytes) = bytes else {
            Rc::make_mut(&mut self.files).remove(path);
            return Ok(());
        };
        if others.clone().count() >= MOST_FILES || others.sum::<usize>() + bytes.0.len() > MOST_FILE_BYTES {
            return Err(Why::Output);
        }
        Rc::make_mut(&mut self.files).insert(path.clone(), bytes.clone());
        Ok(())
    }

    /// Keeps the ledger in step with a method that the process has written. Gives what it settles.
    fn note_method(
        &mut self,
        nth: usize,
        ch: u16,
        method: &mut Method,
        turn: &mut Turn,
    ) -> Option<(JobNo, Name)> {
        let (link, has_marker) = (&mut self.links[nth], !self.code.work_marker.is_empty());
        link.publishes.note(ch, method, &self.name, &mut self.published, turn);
        if matches!(method, Method::ChannelClose | Method::BasicRecover { .. }) {
            self.deliveries.end_channels(&link.conn, Some(ch), &self.name, has_marker, turn);
        }
        let settle = Settle::of(&link.conn, ch, method, None)?;
        let (settled, is_early) = self.deliveries.settle(&settle, &self.name, has_marker, turn)?;
        if let Some(process) = self.process.as_mut().filter(|_| is_early) {
            process.early_ack_arrives = turn.clock.now.after(turn.scenario.latency_ms.max(1));
        }
        Some(settled)
    }

    /// The first ack, nack or reject that the process writes before it prints the marker again.
    fn next_ack(&self, later: &[Act], now: Millis) -> Option<Settle> {
        let mut copies: Vec<(usize, crate::amqp::Connection)> = Vec::new();
        later.iter().take(LOOKAHEAD).take_while(|act| !self.is_marker(act)).find_map(|act| {
            let process::Act::Write { socket, bytes, line } = act else { return None };
            let nth = self.link_of(*socket)?;
            if !copies.iter().any(|(copied, _)| *copied == nth) {
                copies.push((nth, self.links[nth].codec.clone()));
            }
            let (_, codec) = copies.iter_mut().find(|(copied, _)| *copied == nth)?;
            codec.handle_bytes(bytes.0.to_vec());
            std::iter::from_fn(|| codec.poll_request(now)).find_map(|request| match request {
                Request::Method { ch, method } => Settle::of(&self.links[nth].conn, ch, &method, *line),
                _ => None,
            })
        })
    }

    /// Adds what has reached one socket by now.
    fn read(&mut self, nth: usize, reads: &mut Vec<Read>, key: &mut Key, turn: &mut Turn) {
        let Some(socket) = self.links[nth].socket else { return };
        let (mut end, mut bytes) = (None, 0);
        for _ in 0..MOST_FRAMES_A_WAKE {
            let down = &mut self.links[nth].down;
            if bytes > MOST_BYTES_A_WAKE || down.front().is_none_or(|packet| packet.due.at > turn.clock.now) {
                break;
            }
            match down.pop().map(|packet| packet.frame) {
                Some(Down::Frame { ch, reply, upstream }) => {
                    bytes += reply.message().map_or(0, |message| message.body.len());
                    self.hear(nth, ch, reply, upstream, turn);
                }
                Some(Down::Refused) => end = Some(Read::Refused { socket, refused: true }),
                Some(Down::Closed) | None => end = Some(Read::Closed { socket, closed: true }),
            }
        }
        reads.extend(self.links[nth].read(socket, key));
        if let Some(end) = end {
            let is_refused = matches!(end, Read::Refused { .. });
            *key = key.with_number(socket.into()).with_bytes(if is_refused { b"refused" } else { b"closed" });
            self.links[nth].condition = Condition::Broken;
            self.lose_the_broker(nth, turn);
            reads.push(end);
        }
    }

    /// The process knows that the connection has ended, and so that nothing more will be confirmed.
    fn lose_the_broker(&mut self, nth: usize, turn: &mut Turn) {
        let (link, has_marker) = (&mut self.links[nth], !self.code.work_marker.is_empty());
        link.publishes.stop_awaiting(true, turn);
        self.deliveries.end_channels(&link.conn, None, &self.name, has_marker, turn);
        self.process.iter_mut().for_each(|process| process.has_lost_the_broker = true);
    }

    fn hear(&mut self, nth: usize, ch: u16, reply: Reply, upstream: Option<JobNo>, turn: &mut Turn) {
        let (link, has_marker) = (&mut self.links[nth], !self.code.work_marker.is_empty());
        link.publishes.hear(ch, &reply, upstream, true, &self.name, turn);
        upstream.inspect(|job| turn.jobs.release(*job, turn.effects));
        turn.effects.work += 1;
        if let Some(delivery) = reply.delivery() {
            self.received += 1;
            self.process.iter_mut().for_each(|process| process.has_received = true);
            turn.effects.emit(Some(delivery.copy.label.into()), || EventKind::received(&self.name, delivery));
            self.deliveries.receive(&link.conn, ch, delivery.clone(), &self.name, has_marker, turn);
        }
        match &reply {
            Reply::ChannelCloseOk if link.codec.answer_crossed_close(ch) => return,
            Reply::ChannelClose(close) => {
                self.error = Some(close.clone());
                self.deliveries.end_channels(&link.conn, Some(ch), &self.name, has_marker, turn);
            }
            Reply::ConnectionClose(close) => {
                self.error = Some(close.clone());
                self.lose_the_broker(nth, turn);
            }
            _ => {}
        }
        self.links[nth].codec.send(ch, reply);
    }
}
