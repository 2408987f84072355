//! One socket of a process, and the wire from it to the broker.
//!
//! The AMQP codec sits at the program's end. So the wire carries whole methods, and a job exists from the moment at
//! which it is written, whether or not it ever arrives.

use std::rc::Rc;

use super::process::{Bytes, Read};
use super::transcripts::Key;
use crate::amqp::{Access, Connection, Request};
use crate::broker::{Method, Name, Reply};
use crate::sim::fifo::Fifo;
use crate::sim::net::line::Packet;
use crate::sim::outside::Publishes;
use crate::sim::turn::{Due, Turn};
use crate::sim::{Casualty, JobNo, ProgramStep};

#[derive(Clone, Debug)]
pub struct Up {
    /// `None` when the socket has been closed.
    pub request: Option<Request>,
    /// It asked for no answer.
    pub(super) is_waived: bool,
    pub(super) line: Option<u32>,
    /// For an ack, nack or reject: the last job that it settles, and that job's queue.
    pub settles: Option<(JobNo, Name)>,
}

#[derive(Clone, Debug)]
pub enum Down {
    /// `upstream` is a returned job, or one that the channel is closed over. The frame counts as a copy of it.
    Frame {
        ch: u16,
        reply: Reply,
        upstream: Option<JobNo>,
    },
    Closed,
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    Sound,
    /// Nothing gets through, and neither end is told.
    Silent,
    /// The process is about to be told that it has ended.
    Breaking,
    Broken,
}

#[derive(Clone, Debug)]
pub struct Link {
    /// Its name in the broker.
    pub(super) conn: Name,
    /// `None` once the process has closed it, or has ended.
    pub(super) socket: Option<u32>,
    pub(super) codec: Connection,
    pub(super) condition: Condition,
    pub up: Fifo<Packet<Up>>,
    pub down: Fifo<Packet<Down>>,
    pub publishes: Publishes,
    /// Since when the codec has had something of its own to say, as in the handshake.
    pub(super) speaks: Option<Due>,
    pub(super) has_shaken_hands: bool,
    /// The broker has it open.
    pub(super) is_known: bool,
    /// When the broker finds that it is dead, and whether that is by missed heartbeats.
    pub(super) noticed: Option<(Due, bool)>,
    /// The broker has closed these, and discards what is still on its way to them.
    pub(super) closed_channels: Vec<u16>,
    /// The channel whose method is being carried out, if that asked for no answer.
    pub(super) waiving: Option<u16>,
}

/// A millisecond at least, so that time passes in a loop of frames.
pub(super) fn after_a_hop(turn: &mut Turn) -> Due {
    turn.clock.after(turn.scenario.latency_ms.max(1))
}

impl Link {
    pub(super) fn new(conn: Name, socket: u32, turn: &Turn) -> Self {
        Self {
            conn,
            socket: Some(socket),
            codec: Connection::new(Rc::new(Access::anyone(turn.scenario.rabbitmq)), turn.clock.now),
            condition: Condition::Sound,
            up: Fifo::default(),
            down: Fifo::default(),
            publishes: Publishes::default(),
            speaks: None,
            has_shaken_hands: false,
            is_known: false,
            noticed: None,
            closed_channels: Vec::new(),
            waiving: None,
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.condition == Condition::Sound && self.socket.is_some()
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.socket.is_some() || self.is_known || !self.up.is_empty()
    }

    pub(super) fn offer(&self, nth: u32, offer: &mut impl FnMut(Due, ProgramStep)) {
        self.up.front().inspect(|packet| offer(packet.due, ProgramStep::Arrive { nth }));
        self.noticed.inspect(|(due, _)| offer(*due, ProgramStep::Notice { nth }));
        if let Some(at) = self.codec.poll_timeout().filter(|_| self.is_sound()) {
            offer(Due { at, sequence: 0 }, ProgramStep::Tick { nth });
        }
    }

    /// When there is next something to read.
    pub(super) fn next_read(&self) -> Option<Due> {
        self.down.front().map(|packet| packet.due).into_iter().chain(self.speaks).min()
    }

    pub(super) fn send_up(&mut self, up: Up, name: &Name, turn: &mut Turn) {
        if self.condition == Condition::Sound {
            return self.up.push(Packet { sent: turn.clock.now, due: after_a_hop(turn), frame: up });
        }
        up.lose(name, turn);
        if self.condition == Condition::Broken {
            self.publishes.stop_awaiting(true, turn);
        }
    }

    pub(super) fn send_down(&mut self, down: Down, name: &Name, turn: &mut Turn) {
        if self.is_sound() {
            self.down.push(Packet { sent: turn.clock.now, due: after_a_hop(turn), frame: down });
        } else {
            down.lose(name, turn);
        }
    }

    /// The other end is gone. The process is told after whatever is already on its way.
    pub(super) fn hang_up(&mut self, how: Down, name: &Name, turn: &mut Turn) {
        self.send_down(how, name, turn);
        if self.condition == Condition::Sound {
            self.condition = Condition::Breaking;
        }
    }

    pub(super) fn lose_up(&mut self, name: &Name, turn: &mut Turn) {
        while let Some(packet) = self.up.pop() {
            packet.frame.lose(name, turn);
        }
    }

    pub(super) fn lose_down(&mut self, name: &Name, turn: &mut Turn) {
        self.speaks = None;
        while let Some(packet) = self.down.pop() {
            packet.frame.lose(name, turn);
        }
    }

    /// The broker finds that it is dead after this long, unless it is about to anyway.
    pub(super) fn be_noticed(&mut self, due: Due, by_heartbeat: bool) {
        if self.is_known {
            self.noticed.get_or_insert((due, by_heartbeat));
        }
    }

    /// What the codec has for the process, and the transcript's key with that added.
    pub(super) fn read(&mut self, socket: u32, key: &mut Key) -> Option<Read> {
        let mut bytes = Vec::new();
        self.speaks = None;
        self.codec.poll_transmit(usize::MAX, &mut bytes);
        if bytes.is_empty() || self.condition == Condition::Silent {
            return None;
        }
        // The handshake names this version of Warren, and a recorded run must outlast that.
        *key = key.with_number(socket.into()).with_bytes(if self.has_shaken_hands { &bytes } else { &[] });
        Some(Read::Bytes { socket, bytes: Bytes(bytes.into()) })
    }
}

impl Up {
    pub fn is_about_a_job(&self) -> bool {
        self.settles.is_some() || self.published().is_some()
    }

    pub(super) fn published(&self) -> Option<JobNo> {
        match &self.request {
            Some(Request::Method { method: Method::BasicPublish { message, .. }, .. }) => {
                Some(message.label.into())
            }
            _ => None,
        }
    }

    pub(super) fn lose(&self, name: &Name, turn: &mut Turn) {
        if let Some(job) = self.published() {
            turn.effects.vanished(job, name, Casualty::PublishOnWire);
            turn.jobs.release(job, turn.effects);
        }
        self.settles
            .as_ref()
            .inspect(|(job, _)| turn.effects.vanished(*job, name, Casualty::SettlementOnWire));
    }
}

impl Down {
    fn lose(&self, name: &Name, turn: &mut Turn) {
        let Self::Frame { reply, upstream, .. } = self else { return };
        if let Some(delivery) = reply.delivery() {
            turn.effects.vanished(delivery.copy.label.into(), name, Casualty::DeliveryOnWire);
            turn.jobs.change_leg(&delivery.copy, -1, turn.effects);
        }
        if let Some(job) = *upstream {
            turn.effects.vanished(job, name, Casualty::AnswerOnWire);
            turn.jobs.release(job, turn.effects);
        }
    }
}
