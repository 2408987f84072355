//! Clients that are not simulated: real programs, of which a world sees only what they send.
//!
//! Each thing that one sends is an [`OutsideStep`], and a move of the run. So rewinding and replaying need the
//! moves alone, and never the program.

mod board;
mod publishes;
mod traffic;
mod wires;

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

pub use board::ConnectionView;
pub use publishes::Publishes;
use rustc_hash::FxHashMap;
pub use wires::{Wires, may_change_the_board, news_of};

use super::ProgramState;
use super::fifo::Fifo;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Close, Code, Method, Name, Reply};
use crate::scenario::{NodeId, Policy};

/// How many connections that have closed are remembered, so that a short program leaves its card behind.
const CLOSED_KEPT: usize = 4;

/// Connections are numbered from 1, in the order in which they were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct OutsideId(pub u32);

impl OutsideId {
    /// The connection of the person at the board.
    pub const BY_HAND: Self = Self(0);
    pub const BY_HAND_NAME: &str = "you";

    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1).max(1))
    }
}

impl fmt::Display for OutsideId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{}", self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum OutsideStep {
    /// `name` is what the program calls the connection, and `product` is its client library.
    Connect {
        name: Option<Name>,
        product: Option<Name>,
    },
    Method {
        ch: u16,
        method: Method,
    },
    /// Its socket has room for this many more bytes of deliveries.
    Window {
        bytes: u64,
    },
    /// The memory alarm has blocked it, or has let it go on.
    Blocked(bool),
    Close,
    /// It is gone without closing. A `cause` completes "It was closed because…".
    Drop {
        cause: Option<Name>,
    },
    /// The server closes it for a reason that is not one of the broker's rules.
    Refuse(Close),
    /// What an administrator does, who needs no connection.
    SetPolicy(Box<Policy>),
    ClearPolicy(Name),
}

/// What a step leaves for an outside client's socket.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    Frame(u16, Reply),
    /// The broker has stopped, and closes the socket after what it has sent.
    End,
    /// The socket is broken.
    Cut,
}

/// Something that an outside client did or met, other than with a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum News {
    Connected,
    /// It did not exist before.
    Declared(NodeId),
    Bound {
        source: Name,
        destination: NodeId,
        routing_key: Name,
    },
    Subscribed {
        queue: Name,
        no_ack: bool,
    },
    Blocked(bool),
    Ended(Ending),
    /// A program was run.
    Started,
    /// Its process exited, or was stopped.
    Finished(ProgramState),
}

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Ending {
    /// With `connection.close`.
    Closed,
    /// Its socket closed, or failed for this cause.
    Dropped(Option<Name>),
    /// By a fault.
    Cut,
    Refused(Close),
    BrokerStopped,
}

impl Ending {
    /// By the broker's `connection.close`, or with none by its `connection.close-ok`.
    pub(super) fn by(close: Option<&Close>) -> Self {
        match close {
            None => Self::Closed,
            Some(close) if close.reply_code == Code::ConnectionForced.number() => Self::BrokerStopped,
            Some(close) => Self::Refused(close.clone()),
        }
    }
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
struct Client {
    /// Unique, such as `pika#3`. It is the connection's name in the broker too.
    name: Name,
    product: Option<Name>,
    ending: Option<Ending>,
    is_blocked: bool,
    /// The latest reason for which the broker closed one of its channels.
    error: Option<Close>,
    published: u64,
    received: u64,
    done: u64,
    publishes: Publishes,
    wires: Wires,
    habits: Habits,
}

/// How a client last published and consumed. Unlike its channels, this outlasts its connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pack, Unpack)]
pub struct Habits {
    pub confirms: bool,
    pub mandatory: bool,
    pub persistent: bool,
    pub prefetch: u16,
    pub no_ack: bool,
}

impl Habits {
    fn note(&mut self, method: &Method) {
        match method {
            Method::ConfirmSelect => self.confirms = true,
            Method::BasicPublish { message, mandatory } => {
                (self.mandatory, self.persistent) = (*mandatory, message.is_persistent());
            }
            Method::BasicQos { prefetch_count, .. } => self.prefetch = *prefetch_count,
            Method::BasicConsume(consume) => self.no_ack = consume.no_ack,
            Method::BasicGet { no_ack, .. } => self.no_ack = *no_ack,
            _ => {}
        }
    }
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Outside {
    clients: BTreeMap<OutsideId, Rc<Client>>,
    /// The open connections.
    ids: Rc<FxHashMap<Name, OutsideId>>,
    /// Oldest first.
    closed: Fifo<OutsideId>,
    /// The scenario's policies, as an administrator has changed them since.
    policies: Rc<Vec<Policy>>,
    /// Goes up whenever a card or a wire may have come or gone.
    pub board_version: u64,
}

impl Outside {
    pub fn new(policies: &[Policy]) -> Self {
        Self { policies: Rc::new(policies.to_vec()), ..Self::default() }
    }

    pub fn id_of(&self, conn: &str) -> Option<OutsideId> {
        self.ids.get(conn).copied()
    }

    /// The open connections that an action's target means: one by its whole name, or all that gave this name.
    pub fn named(&self, target: &str) -> Vec<OutsideId> {
        let is_meant =
            |name: &str| name == target || name.rsplit_once('#').is_some_and(|(given, _)| given == target);
        self.open().filter(|id| is_meant(&self.clients[id].name)).collect()
    }

    pub fn open(&self) -> impl Iterator<Item = OutsideId> {
        self.clients.iter().filter(|(_, client)| client.ending.is_none()).map(|(id, _)| *id)
    }

    pub fn is_open(&self, id: OutsideId) -> bool {
        self.clients.get(&id).is_some_and(|client| client.ending.is_none())
    }

    fn client(&mut self, id: OutsideId) -> &mut Client {
        Rc::make_mut(self.clients.get_mut(&id).expect("a step is taken only for an open connection"))
    }

    fn add(&mut self, id: OutsideId, name: Option<Name>, product: Option<Name>) -> Name {
        let library = product.as_deref().and_then(|product| product.split(' ').next()).map(str::to_lowercase);
        let given =
            name.as_deref().or(library.as_deref()).filter(|given| !given.is_empty()).unwrap_or("client");
        let name: Name = match id {
            OutsideId::BY_HAND => OutsideId::BY_HAND_NAME.into(),
            _ => format!("{}{id}", &given[..given.floor_char_boundary(100)]).into(),
        };
        let product = product.map(|product| product[..product.floor_char_boundary(100)].into());
        self.closed.remove(|closed| *closed == id);
        self.clients.insert(id, Rc::new(Client { name: name.clone(), product, ..Client::default() }));
        Rc::make_mut(&mut self.ids).insert(name.clone(), id);
        self.board_version += 1;
        name
    }

    fn end(&mut self, id: OutsideId, ending: Ending) {
        let client = self.client(id);
        (client.ending, client.is_blocked) = (Some(ending), false);
        let name = client.name.clone();
        Rc::make_mut(&mut self.ids).remove(&name);
        self.closed.push(id);
        if self.closed.len() > CLOSED_KEPT {
            self.closed.pop().and_then(|oldest| self.clients.remove(&oldest));
        }
        self.board_version += 1;
    }
}
