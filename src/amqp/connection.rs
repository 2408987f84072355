//! The server's end of one connection, from its first byte to hanging up.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::content::Publishing;
use super::field::{Reader, Unreadable};
use super::frame::{FRAME_MIN, HEARTBEAT, METHOD, OVERHEAD, RawFrame, erlang_binary};
use super::handshake::{self, Access, Peer};
use super::heartbeat::{Heartbeat, Tick};
use super::method::WireMethod as Wire;
use super::outgoing::Outgoing;
use super::translate::{to_method, to_wire};
use crate::broker::{Close, Code, Message, Method, Millis, Name, Reply};

const HANDSHAKE_TIMEOUT_MS: u64 = 10_000;
/// How long a client has to answer `connection.close`, or to hang up after `connection.close-ok`.
const CLOSING_TIMEOUT_MS: u64 = 30_000;
/// RabbitMQ waits this long before it hangs up on a client that it cannot talk to.
const SILENT_CLOSE_DELAY_MS: u64 = 3000;
/// A client that leaves this much of its answers unread is not listened to until it reads.
const MOST_ANSWER_BYTES: u64 = 8 << 20;

/// What a connection needs from the broker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// `product` is the client library's name.
    Open {
        vhost: Name,
        connection_name: Option<Name>,
        product: Option<Name>,
    },
    Method {
        ch: u16,
        method: Method,
    },
    /// The client is closing the connection properly.
    Close,
    /// The connection has failed, perhaps before it opened. `cause` completes "It was closed because…".
    Fail {
        cause: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Greeting,
    Starting,
    Tuning,
    Opening,
    Running,
    /// Only the closing handshake is heeded.
    Closing,
    /// Nothing is heeded, and the deadline hangs up.
    Deaf,
    /// What is left is sent, and then the socket is closed.
    Finished,
}

#[derive(Clone, Debug)]
enum Channel {
    Open,
    Publishing(Box<Publishing>),
    /// The broker has closed it. What the client sends before it learns that is discarded.
    Closing,
}

/// How a connection fails.
enum Failure {
    Told(Close),
    /// The stream makes no sense any more, so an answer to the `connection.close` could not be read.
    ToldLast(Close),
    Untold(String),
}

impl From<Close> for Failure {
    fn from(close: Close) -> Self {
        Self::Told(close)
    }
}

type Handled = Result<Option<Request>, Failure>;

/// Give it bytes with [`handle_bytes`](Self::handle_bytes), then call [`poll_request`](Self::poll_request) until it
/// gives nothing, passing the broker's answers to [`send`](Self::send) before each next call. Then write what
/// [`poll_transmit`](Self::poll_transmit) gives. When [`poll_timeout`](Self::poll_timeout) is due, poll again.
#[derive(Clone, Debug)]
pub struct Connection {
    access: Rc<Access>,
    state: State,
    now: Millis,
    deadline: Option<Millis>,
    input: Vec<u8>,
    /// How much of `input` has been handled.
    handled: usize,
    outgoing: Outgoing,
    peer: Peer,
    frame_max: u32,
    channel_max: u16,
    heartbeat: Option<Heartbeat>,
    channels: BTreeMap<u16, Channel>,
    /// The channel whose latest request asked for no answer.
    waiving: Option<u16>,
    memory_alarm: bool,
    /// It published during a memory alarm.
    is_blocked: bool,
}

impl Connection {
    pub fn new(access: Rc<Access>, now: Millis) -> Self {
        Self {
            access,
            state: State::Greeting,
            now,
            deadline: Some(now.after(HANDSHAKE_TIMEOUT_MS)),
            input: Vec::new(),
            handled: 0,
            outgoing: Outgoing::default(),
            peer: Peer::default(),
            frame_max: FRAME_MIN,
            channel_max: 0,
            heartbeat: None,
            channels: BTreeMap::new(),
            waiving: None,
            memory_alarm: false,
            is_blocked: false,
        }
    }

    pub fn handle_bytes(&mut self, bytes: Vec<u8>) {
        if let Some(heartbeat) = &mut self.heartbeat {
            heartbeat.has_heard = true;
        }
        if matches!(self.state, State::Deaf | State::Finished) {
            return;
        }
        self.input.drain(..std::mem::take(&mut self.handled));
        if self.input.is_empty() {
            self.input = bytes;
        } else {
            self.input.extend(bytes);
        }
    }

    pub fn poll_request(&mut self, now: Millis) -> Option<Request> {
        (self.now, self.waiving) = (now, None);
        let input = std::mem::take(&mut self.input);
        let handled = self.keep_time().and_then(|()| self.read(&input));
        if self.handled < input.len() {
            self.input = input;
        } else {
            self.handled = 0;
        }
        handled.unwrap_or_else(|failure| self.fail(failure))
    }

    /// Sends what the broker has for this connection.
    pub fn send(&mut self, ch: u16, reply: Reply) {
        if self.state != State::Running
            || (reply.can_be_waived() && self.waiving.take_if(|it| *it == ch).is_some())
        {
            return;
        }
        match reply {
            Reply::BasicCancel { .. } if !self.peer.understands("consumer_cancel_notify") => return,
            Reply::ChannelClose(_) => _ = self.channels.insert(ch, Channel::Closing),
            Reply::ChannelCloseOk => _ = self.channels.remove(&ch),
            Reply::ConnectionClose(_) | Reply::ConnectionCloseOk => {
                self.enter(State::Closing, CLOSING_TIMEOUT_MS)
            }
            _ => {}
        }
        let (method, content) = to_wire(reply);
        self.outgoing.method(ch, method, content);
    }

    /// Appends bytes for the socket, until `out` has `enough` or nothing waits.
    pub fn poll_transmit(&mut self, enough: usize, out: &mut Vec<u8>) {
        if let Some(heartbeat) = &mut self.heartbeat {
            heartbeat.has_sent |= !self.outgoing.is_empty();
        }
        self.outgoing.write(self.frame_max, enough, out);
    }

    pub fn poll_timeout(&self) -> Option<Millis> {
        self.deadline.into_iter().chain(self.heartbeat.as_ref().map(|heartbeat| heartbeat.next_tick)).min()
    }

    /// `None` if the client chose to have no heartbeats.
    pub fn longest_silence_ms(&self) -> Option<u64> {
        self.heartbeat.as_ref().map(Heartbeat::longest_silence_ms)
    }

    /// Whether the latest request asked for no answer. An owner whose answers come later must leave that one out.
    pub fn is_waiving(&self) -> bool {
        self.waiving.is_some()
    }

    /// Answers a `channel.close` that crossed the broker's own on the way, and says whether this is one.
    pub fn answer_crossed_close(&mut self, ch: u16) -> bool {
        let has_crossed = matches!(self.channels.get(&ch), Some(Channel::Closing));
        if has_crossed {
            self.reply(ch, Wire::ChannelCloseOk {});
        }
        has_crossed
    }

    pub fn has_output(&self) -> bool {
        !self.outgoing.is_empty()
    }

    /// While this is false the socket must not be read, so that TCP holds the client back.
    pub fn wants_bytes(&self) -> bool {
        !self.is_blocked && self.outgoing.answer_bytes < MOST_ANSWER_BYTES
    }

    pub fn is_blocked(&self) -> bool {
        self.is_blocked
    }

    /// The socket is to be closed, once the output has been sent.
    pub fn is_finished(&self) -> bool {
        self.state == State::Finished
    }

    /// Ends the connection without another word, as a server that stops does.
    pub fn finish(&mut self) {
        (self.state, self.deadline, self.heartbeat) = (State::Finished, None, None);
    }

    /// During an alarm, a connection is blocked as soon as it publishes. Those that only consume go on.
    pub fn set_memory_alarm(&mut self, is_on: bool) {
        self.memory_alarm = is_on;
        if !is_on && std::mem::take(&mut self.is_blocked) && self.peer.understands("connection.blocked") {
            self.reply(0, Wire::ConnectionUnblocked {});
        }
    }

    fn reply(&mut self, ch: u16, method: Wire) {
        self.outgoing.method(ch, method, None);
    }

    fn enter(&mut self, state: State, for_ms: u64) {
        (self.state, self.deadline) = (state, Some(self.now.after(for_ms)));
        (self.heartbeat, self.is_blocked) = (None, false);
        self.channels.clear();
    }

    fn fail(&mut self, failure: Failure) -> Option<Request> {
        let was = self.state;
        let (state, for_ms, close) = match failure {
            Failure::Told(close) => (State::Closing, CLOSING_TIMEOUT_MS, Ok(close)),
            Failure::ToldLast(close) => (State::Deaf, SILENT_CLOSE_DELAY_MS, Ok(close)),
            Failure::Untold(cause) => (State::Deaf, 0, Err(cause)),
        };
        let cause = close.as_ref().map_or_else(String::clone, |close| format!("of {}", close.reply_text));
        match close {
            // Until the limits are settled, RabbitMQ does not explain.
            Ok(_) if matches!(was, State::Starting | State::Tuning | State::Closing) => {
                self.enter(State::Deaf, SILENT_CLOSE_DELAY_MS);
            }
            Ok(close) => {
                self.reply(0, to_wire(Reply::ConnectionClose(close)).0);
                self.enter(state, for_ms);
            }
            Err(_) => self.finish(),
        }
        (was != State::Closing).then_some(Request::Fail { cause })
    }

    fn keep_time(&mut self) -> Result<(), Failure> {
        if self.deadline.is_some_and(|deadline| deadline <= self.now) {
            if !matches!(self.state, State::Closing | State::Deaf) {
                return Err(Failure::Untold("it did not finish the handshake within 10 s".into()));
            }
            self.finish();
        }
        let is_listening = self.wants_bytes();
        let Some(heartbeat) = self.heartbeat.as_mut().filter(|heartbeat| heartbeat.next_tick <= self.now)
        else {
            return Ok(());
        };
        heartbeat.has_heard |= !is_listening;
        match heartbeat.tick(self.now) {
            Tick::Send if self.outgoing.is_empty() => self.outgoing.heartbeat(),
            Tick::Send | Tick::Quiet => {}
            Tick::ClientIsGone => return Err(Failure::Untold("it missed its heartbeats".into())),
        }
        Ok(())
    }

    fn read(&mut self, input: &[u8]) -> Handled {
        while self.wants_bytes() && !matches!(self.state, State::Deaf | State::Finished) {
            let rest = &input[self.handled..];
            if self.state == State::Greeting {
                let Some(header) = rest.first_chunk() else { break };
                self.handled += header.len();
                self.greet(header)?;
                continue;
            }
            let Some(frame) = RawFrame::first_in(rest, self.frame_max).map_err(Failure::ToldLast)? else {
                break;
            };
            self.handled += frame.payload.len() + OVERHEAD;
            if let Some(request) = self.on_frame(frame)? {
                return Ok(Some(request));
            }
        }
        Ok(None)
    }

    fn greet(&mut self, header: &[u8; 8]) -> Result<(), Failure> {
        let start = handshake::start(header, self.access.version).map_err(|offer| {
            self.outgoing.protocol_header(offer);
            Failure::Untold(handshake::explain_header(header).into())
        })?;
        self.reply(0, start);
        self.state = State::Starting;
        Ok(())
    }

    fn on_frame(&mut self, frame: RawFrame) -> Handled {
        match (self.state, frame.ch, frame.kind) {
            (_, 0, METHOD) if frame.is_known() => self.on_connection_method(read_method(frame)?),
            (State::Closing, ..) => Ok(None),
            _ if !frame.is_known() => Err(frame.error("unknown_frame").into()),
            (_, 0, HEARTBEAT) => Ok(None),
            (State::Running, 1.., kind) if kind != HEARTBEAT => self.on_channel_frame(frame),
            _ => Err(frame.unexpected().into()),
        }
    }

    fn on_connection_method(&mut self, method: Wire) -> Handled {
        let ids = method.ids();
        match (self.state, method) {
            (State::Starting, Wire::ConnectionStartOk { properties, mechanism, response, .. }) => {
                self.peer = Peer::new(&properties);
                return Ok(self.log_in(&mechanism, &response.0));
            }
            (State::Tuning, Wire::ConnectionTuneOk { channel_max, frame_max, heartbeat }) => {
                handshake::check_tuning(channel_max, frame_max).map_err(Failure::Untold)?;
                (self.state, self.channel_max, self.frame_max) = (State::Opening, channel_max, frame_max);
                self.heartbeat = Heartbeat::new(heartbeat, self.now);
            }
            (State::Opening, Wire::ConnectionOpen { virtual_host: vhost, .. }) => {
                if !self.access.is_open_to_all() && !self.access.vhosts.contains(&vhost) {
                    return Err(Code::NotAllowed.close(&format!("vhost {vhost} not found"), ids).into());
                }
                (self.state, self.deadline) = (State::Running, None);
                let Peer { connection_name, product, .. } = self.peer.clone();
                return Ok(Some(Request::Open { vhost, connection_name, product }));
            }
            (State::Running, Wire::ConnectionClose { .. }) => return Ok(Some(Request::Close)),
            (State::Running, Wire::ConnectionUpdateSecret { .. }) => {
                self.reply(0, Wire::ConnectionUpdateSecretOk {})
            }
            (State::Closing, Wire::ConnectionClose { .. }) => self.reply(0, Wire::ConnectionCloseOk {}),
            (State::Closing, Wire::ConnectionCloseOk {}) => self.finish(),
            (State::Closing, _) => {}
            (state, _) => {
                let explanation = format!("unexpected method in connection state {state:?}").to_lowercase();
                return Err(Code::ChannelError.close(&explanation, ids).into());
            }
        }
        Ok(None)
    }

    fn log_in(&mut self, mechanism: &str, response: &[u8]) -> Option<Request> {
        match handshake::log_in(&self.access, mechanism, response) {
            Ok(tune) => {
                self.reply(0, tune);
                self.state = State::Tuning;
                None
            }
            Err(refusal) => {
                if let Some(close) = refusal.filter(|_| self.peer.understands("authentication_failure_close"))
                {
                    self.reply(0, to_wire(Reply::ConnectionClose(close)).0);
                }
                self.enter(State::Deaf, SILENT_CLOSE_DELAY_MS);
                Some(Request::Fail { cause: "its user name or password was refused".into() })
            }
        }
    }

    fn on_channel_frame(&mut self, frame: RawFrame) -> Handled {
        let (ch, is_full) = (frame.ch, self.channels.len() >= self.channel_max.into());
        match self.channels.get_mut(&ch) {
            None if is_full => Err(Close::too_many_channels(self.channel_max).into()),
            Some(Channel::Publishing(publishing)) => {
                let is_whole = publishing.add(frame)?;
                self.block_if_alarmed();
                let Some(Channel::Publishing(whole)) =
                    is_whole.then(|| self.channels.insert(ch, Channel::Open)).flatten()
                else {
                    return Ok(None);
                };
                Ok(Some(Request::Method { ch, method: whole.into_method() }))
            }
            Some(Channel::Closing) => {
                match (frame.kind == METHOD).then(|| read_method(frame)).transpose()? {
                    Some(Wire::ChannelCloseOk {}) => _ = self.channels.remove(&ch),
                    Some(Wire::ChannelClose { .. }) => self.reply(ch, Wire::ChannelCloseOk {}),
                    _ => {}
                }
                Ok(None)
            }
            _ if frame.kind == METHOD => self.on_channel_method(ch, read_method(frame)?),
            _ => Err(Code::UnexpectedFrame
                .close("expected method frame, got non method frame instead", (0, 0))
                .into()),
        }
    }

    fn on_channel_method(&mut self, ch: u16, method: Wire) -> Handled {
        let ids = method.ids();
        if self.channels.insert(ch, Channel::Open).is_none() && !matches!(method, Wire::ChannelOpen { .. }) {
            return Err(Close::channel_not_open(ids).into());
        }
        match method {
            Wire::BasicPublish { exchange, routing_key, mandatory, immediate, .. } => {
                let message = Message { exchange, routing_key, ..Message::default() };
                self.channels
                    .insert(ch, Channel::Publishing(Publishing::new(message, mandatory, immediate).into()));
            }
            Wire::AccessRequest { .. } => self.reply(ch, Wire::AccessRequestOk { ticket: 1 }),
            Wire::BasicRecoverAsync { requeue: false } => {
                return Err(Code::NotImplemented.close("requeue=false", ids).into());
            }
            method => {
                let unimplemented = || Code::CommandInvalid.close("unimplemented method", ids);
                let (method, nowait) = to_method(method).ok_or_else(unimplemented)?;
                self.waiving = nowait.then_some(ch);
                return Ok(Some(Request::Method { ch, method }));
            }
        }
        Ok(None)
    }

    fn block_if_alarmed(&mut self) {
        self.is_blocked = self.memory_alarm;
        if self.is_blocked && self.peer.understands("connection.blocked") {
            self.reply(0, Wire::ConnectionBlocked { reason: "low on memory".into() });
        }
    }
}

fn read_method(frame: RawFrame) -> Result<Wire, Failure> {
    let id = |at: usize| u16::from_be_bytes([frame.payload[at], frame.payload[at + 1]]);
    let (ids, fields) = ((id(0), id(2)), &frame.payload[4..]);
    let mut reader = Reader::new(fields);
    match Wire::read(ids, &mut reader) {
        Ok(None) => Err(Failure::Untold(format!("it sent the unknown method {}.{}", ids.0, ids.1))),
        Err(Unreadable::Table) => Err(Failure::Untold("it sent a table that cannot be read".into())),
        Err(Unreadable::Length) => {
            Err(Code::FrameError.close(&format!("cannot decode {}", erlang_binary(fields)), ids).into())
        }
        // A message's routing key may be any bytes (`key-not-utf8`).
        Ok(Some(method)) if reader.met_raw_name && !matches!(method, Wire::BasicPublish { .. }) => {
            Err(Code::FrameError.close("Malformed UTF-8 in shortstr", (0, 0)).into())
        }
        Ok(Some(method)) => Ok(method),
    }
}
