//! What publishers and consumers have in common: their health, their connection and the frames on it. Each
//! direction is first in, first out, and its frames are lost with the connection.

use std::fmt::Display;
use std::rc::Rc;

use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Close, CopyId, Delivery, Label, Message, Millis, Name};
use crate::sim::fifo::Fifo;
use crate::sim::rng::Rng;
use crate::sim::turn::{Due, Turn};
use crate::sim::{Casualty, ClientId, EventKind, Health, JobNo, Settlement};

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Packet<T> {
    pub sent: Millis,
    pub due: Due,
    pub frame: T,
}

/// From a client to the broker.
#[derive(Clone, Debug, Pack, Unpack)]
pub enum Up {
    Publish {
        message: Rc<Message>,
        mandatory: bool,
    },
    /// A retry. On the wire it is a copy in the leg of `first_queue`.
    Republish {
        message: Rc<Message>,
        first_queue: Name,
    },
    Settle(Settle),
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Settle {
    pub how: Settlement,
    pub delivery_tag: u64,
    pub multiple: bool,
    pub on_another_channel: bool,
    /// The tag has been settled before.
    pub repeated: bool,
    pub job: JobNo,
    pub queue: Name,
}

/// From the broker to a client.
#[derive(Clone, Debug, Pack, Unpack)]
pub enum Down {
    Deliver {
        delivery: Delivery,
        needs_ack: bool,
    },
    Confirm {
        job: JobNo,
        accepted: bool,
    },
    Return {
        job: JobNo,
        reply_text: Name,
    },
    /// `basic.cancel`, for holding a message of this queue past the consumer timeout.
    Cancel {
        queue: Name,
    },
    /// `offender` is the job whose publish caused it.
    Close {
        close: Close,
        offender: Option<JobNo>,
    },
}

/// A connection that its client has lost and the broker still believes in.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct DeadConnection {
    pub conn: Name,
    pub since: Millis,
    pub noticed: Due,
    pub silent: bool,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Connection {
    pub conn: Name,
    /// False from when the broker closes the channel, which the client learns later.
    pub channel_open: bool,
    pub no_ack: bool,
    /// In confirm mode, how many publishes have arrived.
    pub publishes: Option<u64>,
    /// Publishes that the broker has yet to answer, by sequence number.
    pub unanswered: Fifo<(u64, JobNo)>,
    pub consumer_tags: Rc<[Name]>,
}

impl Connection {
    /// Numbers a publish that has arrived. The client is sent its confirm if it `is_awaited`.
    pub fn count_publish(&mut self, job: JobNo, is_awaited: bool) {
        if let Some(publishes) = &mut self.publishes {
            *publishes += 1;
            if is_awaited {
                self.unanswered.push((*publishes, job));
            }
        }
    }
}

/// What never changes about a client.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Origin {
    pub card: Name,
    /// Which of the card's instances it is, from 1.
    pub instance: u32,
    /// It stays the same reader of a stream when a card of one becomes a fleet.
    pub first_name: Name,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Line {
    pub id: ClientId,
    /// That of its card, or such as `worker#3` while the card has several instances.
    pub name: Name,
    pub origin: Rc<Origin>,
    pub health: Health,
    pub back: Option<Due>,
    pub error: Option<Close>,
    /// The queue whose consumer timeout ended its last connection.
    pub cancelled_by: Option<Name>,
    pub failed_reconnects: u32,
    pub connection: Option<Connection>,
    pub dead: Vec<DeadConnection>,
    pub up: Fifo<Packet<Up>>,
    pub down: Fifo<Packet<Down>>,
    pub rng: Rng,
    /// Jobs begun here.
    pub commits: u64,
    /// Makes connection names and consumer tags unique.
    serial: u32,
}

impl Line {
    pub fn new(id: ClientId, origin: Origin, rng: Rng) -> Self {
        Self {
            id,
            name: origin.first_name.clone(),
            origin: Rc::new(origin),
            health: Health::Reconnecting,
            back: None,
            error: None,
            cancelled_by: None,
            failed_reconnects: 0,
            connection: None,
            dead: Vec::new(),
            up: Fifo::default(),
            down: Fifo::default(),
            rng,
            commits: 0,
            serial: 0,
        }
    }

    pub fn fresh_name(&mut self, prefix: impl Display) -> Name {
        self.serial += 1;
        format!("{prefix}.{}", self.serial).into()
    }

    pub fn conn(&self) -> Option<Name> {
        self.connection.as_ref().map(|connection| connection.conn.clone())
    }

    /// Begins a job. It gets its label, and a `message_id` unless it has one.
    pub fn commit(&mut self, mut message: Message, outbox: bool, turn: &mut Turn) -> JobNo {
        self.commits += 1;
        let job = turn.jobs.next_no();
        let text = &mut turn.effects.text;
        text.clear();
        text.extend([&self.name, "-", itoa::Buffer::new().format(self.commits)]);
        let id = Name::from(text.as_str());
        message.label = Label(job.0);
        message.properties.message_id.get_or_insert_with(|| id.clone());
        let message = Rc::new(message);
        turn.effects.emit(Some(job), || EventKind::Committed {
            client: self.name.clone(),
            message: message.clone(),
            outbox,
        });
        turn.jobs.commit(id, self.id, message);
        turn.jobs.start_clock(job, &self.name, turn.clock.now);
        job
    }

    /// Puts a job on the wire. Unless the client `keeps` its copy, that copy is the one that travels.
    pub fn publish(&mut self, job: JobNo, mandatory: bool, keeps: bool, min_delay_ms: u64, turn: &mut Turn) {
        let record = turn.jobs.get_mut(job);
        record.upstream += u32::from(keeps);
        record.sends += 1;
        let (message, attempt) = (record.message.clone(), record.sends);
        turn.effects.emit(Some(job), || EventKind::Sent { client: self.name.clone(), attempt });
        self.send(Up::Publish { message, mandatory }, min_delay_ms, turn);
    }

    pub fn send(&mut self, frame: Up, min_delay_ms: u64, turn: &mut Turn) {
        if self.connection.is_none() {
            return self.lose_up(&frame, turn);
        }
        let due = turn.clock.after(turn.scenario.latency_ms.max(min_delay_ms));
        self.up.push(Packet { sent: turn.clock.now, due, frame });
    }

    /// Puts a frame from the broker on the wire.
    pub fn send_down(&mut self, frame: Down, turn: &mut Turn) {
        let due = turn.clock.after(turn.scenario.latency_ms);
        self.down.push(Packet { sent: turn.clock.now, due, frame });
    }

    /// The connection is gone with all that was on it. The broker notices when the reset reaches it, or if
    /// the end was `silent`, at the heartbeat timeout.
    pub fn cut(&mut self, silent: bool, turn: &mut Turn) {
        let Some(Connection { conn, .. }) = self.connection.take() else { return };
        self.cancelled_by = None;
        let delay_ms = if silent { turn.heartbeat_timeout_ms() } else { turn.scenario.latency_ms };
        let noticed = turn.clock.after(delay_ms);
        self.dead.push(DeadConnection { conn, since: turn.clock.now, noticed, silent });
        while let Some(packet) = self.up.pop() {
            self.lose_up(&packet.frame, turn);
        }
        while let Some(packet) = self.down.pop() {
            self.lose_down(&packet.frame, turn);
        }
    }

    pub fn lose_up(&self, frame: &Up, turn: &mut Turn) {
        match frame {
            Up::Publish { message, .. } => {
                turn.effects.vanished(message.label.into(), &self.name, Casualty::PublishOnWire);
                turn.jobs.release(message.label.into(), turn.effects);
            }
            Up::Republish { message, first_queue } => {
                let copy = CopyId { label: message.label, first_queue: first_queue.clone(), reader: None };
                turn.effects.vanished(message.label.into(), &self.name, Casualty::PublishOnWire);
                turn.jobs.change_leg(&copy, -1, turn.effects);
            }
            Up::Settle(settle) => turn.effects.vanished(settle.job, &self.name, Casualty::SettlementOnWire),
        }
    }

    pub fn lose_down(&self, frame: &Down, turn: &mut Turn) {
        match frame {
            Down::Deliver { delivery, .. } => {
                turn.effects.vanished(delivery.copy.label.into(), &self.name, Casualty::DeliveryOnWire);
                turn.jobs.change_leg(&delivery.copy, -1, turn.effects);
            }
            Down::Confirm { job, .. } => turn.effects.vanished(*job, &self.name, Casualty::AnswerOnWire),
            Down::Return { job, .. } | Down::Close { offender: Some(job), .. } => {
                turn.effects.vanished(*job, &self.name, Casualty::AnswerOnWire);
                turn.jobs.release(*job, turn.effects);
            }
            Down::Close { offender: None, .. } | Down::Cancel { .. } => {}
        }
    }
}
