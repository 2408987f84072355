//! A server whose sockets are vectors, and whose clock the test moves.

use std::cell::Cell;
use std::collections::BTreeMap;

use serde_json::Value;
use warren::amqp::{FRAME_MAX, LongBytes, PROTOCOL_HEADER, WireMethod, write_content};
use warren::broker::{FieldValue, Message, Millis, Payload, Properties, Table};
use warren::serve::{Options, Server, Sockets};
use warren::sim::{Ledger, OutsideId};

thread_local!(pub static MEMORY_USED: Cell<u64> = const { Cell::new(0) });

#[derive(Default)]
pub struct Peer {
    pub received: Vec<u8>,
    pub is_stalled: bool,
    pub is_paused: bool,
    pub is_closed: bool,
}

#[derive(Default)]
pub struct Peers {
    by_id: BTreeMap<OutsideId, Peer>,
    pub reports: Vec<String>,
}

impl Sockets for Peers {
    fn write(&mut self, id: OutsideId, bytes: &[u8]) -> bool {
        let peer = self.by_id.entry(id).or_default();
        peer.received.extend(bytes);
        !peer.is_stalled
    }

    fn set_reading(&mut self, id: OutsideId, is_reading: bool) {
        self.by_id.entry(id).or_default().is_paused = !is_reading;
    }

    fn end(&mut self, id: OutsideId) {
        self.by_id.entry(id).or_default().is_closed = true;
    }

    fn cut(&mut self, id: OutsideId) {
        self.end(id);
    }

    fn report(&mut self, sentence: &str) {
        self.reports.push(sentence.into());
    }
}

pub struct Lab {
    pub server: Server,
    pub peers: Peers,
    pub now: Millis,
    next_turn: Option<Millis>,
}

pub fn split_frames(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut frames = Vec::new();
    while !bytes.is_empty() {
        let size =
            if bytes.starts_with(b"AMQP") { 0 } else { u32::from_be_bytes(bytes[3..7].try_into().unwrap()) };
        frames.push(bytes.split_off(..size as usize + 8).unwrap());
    }
    frames
}

impl Lab {
    pub fn new(options: Value) -> Self {
        let server = Server::new(Options::read(&options.to_string()).unwrap(), || MEMORY_USED.get()).unwrap();
        Self { server, peers: Peers::default(), now: Millis(0), next_turn: None }
    }

    pub fn peer(&mut self, id: OutsideId) -> &mut Peer {
        self.peers.by_id.entry(id).or_default()
    }

    /// Takes every turn that the server asks for, until this much time has passed.
    pub fn wait(&mut self, ms: u64) {
        let until = self.now.after(ms);
        self.next_turn = Some(self.now);
        while let Some(due) = self.next_turn.filter(|due| *due <= until) {
            self.now = due.max(self.now);
            self.next_turn = self.server.turn(self.now, &mut self.peers);
        }
        self.now = until;
    }

    pub fn send_bytes(&mut self, id: OutsideId, bytes: &[u8]) {
        self.peer(id).is_paused |= !self.server.receive(id, bytes.to_vec(), self.now);
        self.wait(0);
    }

    pub fn send(&mut self, id: OutsideId, ch: u16, method: WireMethod) {
        let mut bytes = Vec::new();
        method.write(ch, &mut bytes);
        self.send_bytes(id, &bytes);
    }

    /// A connection with channel 1 open.
    pub fn connect(&mut self, name: &str, heartbeat: u16) -> OutsideId {
        let id = self.server.accept(self.now).unwrap();
        let capabilities = Table::from([("connection.blocked".into(), FieldValue::Bool(true))]);
        let properties = Table::from([
            ("connection_name".into(), name.into()),
            ("capabilities".into(), FieldValue::Table(capabilities)),
        ]);
        let (mechanism, response) = ("PLAIN".into(), LongBytes(b"\0guest\0guest".into()));
        self.send_bytes(id, PROTOCOL_HEADER);
        self.send(
            id,
            0,
            WireMethod::ConnectionStartOk { properties, mechanism, response, locale: "".into() },
        );
        self.send(id, 0, WireMethod::ConnectionTuneOk { channel_max: 10, frame_max: FRAME_MAX, heartbeat });
        self.send(
            id,
            0,
            WireMethod::ConnectionOpen { virtual_host: "/".into(), capabilities: "".into(), insist: false },
        );
        self.send(id, 1, WireMethod::ChannelOpen { out_of_band: "".into() });
        assert_eq!(self.heard(id), [(10, 10), (10, 30), (10, 41), (20, 11)]);
        id
    }

    pub fn publish(&mut self, id: OutsideId, queue: &str, message_id: Option<&str>, size: usize) {
        let (exchange, routing_key, mut bytes) = ("".into(), queue.into(), Vec::new());
        WireMethod::BasicPublish { ticket: 0, exchange, routing_key, mandatory: true, immediate: false }
            .write(1, &mut bytes);
        let properties = Properties { message_id: message_id.map(Into::into), ..Properties::default() };
        let message =
            Message { properties, body: Payload::Bytes(vec![0; size].into()), ..Message::default() };
        write_content(&message, 1, FRAME_MAX, &mut bytes);
        self.send_bytes(id, &bytes);
    }

    pub fn consume(&mut self, id: OutsideId, queue: &str, no_ack: bool) {
        let (queue, consumer_tag, arguments) = (queue.into(), "".into(), Table::new());
        let (no_local, exclusive, nowait) = (false, false, true);
        self.send(
            id,
            1,
            WireMethod::BasicConsume {
                ticket: 0,
                queue,
                consumer_tag,
                no_local,
                no_ack,
                exclusive,
                nowait,
                arguments,
            },
        );
    }

    /// The class and method ids of what has arrived since the last call. A heartbeat is `(0, 0)`.
    pub fn heard(&mut self, id: OutsideId) -> Vec<(u8, u8)> {
        let received = std::mem::take(&mut self.peer(id).received);
        let ids = |frame: &[u8]| match frame[0] {
            1 => Some((frame[8], frame[10])),
            kind => (kind == 8).then_some((0, 0)),
        };
        split_frames(&received).into_iter().filter_map(ids).collect()
    }

    pub fn ledger(&mut self) -> Ledger {
        self.server.host(None, self.now).unwrap().world().ledger()
    }
}
