//! The machine that runs the broker, and the connections between it and the clients.

mod connect;
mod disks;
mod first_rules;
pub mod line;
mod own_queues;
mod republish;
mod server;
mod streams;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use connect::owners;
pub use disks::Disks;
use rustc_hash::FxHashMap;
use streams::Streams;

use super::clients::Clients;
use super::clients::client::Client;
use super::outside::Outside;
use super::programs::Programs;
use super::turn::{Due, Turn};
use super::{ClientId, WorldStep};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Broker, Method, Millis, Name, Timer};

/// The broker, with its disks and the connections that it has accepted. Only a [`Network`] changes it.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Host {
    broker: Broker,
    /// While the broker is down, when it comes back.
    back: Option<Due>,
    /// Something may have been deleted since the topology was last declared.
    needs_declaring: bool,
    /// What each client declares on its own connection: its exclusive queues and their bindings.
    owned: Rc<BTreeMap<Name, Vec<Method>>>,
    /// Under the first rules only: the topology with the placeholders that `broker` then lacks.
    whole_topology: Option<Rc<Broker>>,
    disks: Disks,
    pub outside: Outside,
    streams: Streams,
    /// Only a live world is ever packed, and it has none.
    #[borsh(skip)]
    pub programs: Programs,
    /// The client behind each connection that the broker believes in.
    connections: Rc<FxHashMap<Name, ClientId>>,
}

impl Host {
    pub fn new(broker: Broker, outside: Outside) -> Self {
        Self {
            broker,
            outside,
            programs: Programs::default(),
            back: None,
            needs_declaring: true,
            owned: Rc::default(),
            whole_topology: None,
            disks: Disks::default(),
            streams: Streams::default(),
            connections: Rc::default(),
        }
    }

    pub fn broker(&self) -> &Broker {
        &self.broker
    }

    pub fn pause_after(&mut self, effort: Option<u64>) {
        self.broker.pause_after(effort);
    }

    pub fn disks(&self) -> &Disks {
        &self.disks
    }

    pub fn streams(&self) -> &Streams {
        &self.streams
    }

    pub fn back_at(&self) -> Option<Millis> {
        self.back.map(|due| due.at)
    }

    pub fn is_down(&self) -> bool {
        self.back.is_some()
    }

    pub fn needs_declaring(&self) -> bool {
        self.needs_declaring
    }

    /// `None` for the connection that declares the topology and serves the buttons on queues.
    pub fn client_of(&self, conn: &str) -> Option<ClientId> {
        self.connections.get(conn).copied()
    }

    pub fn client_name(&self, conn: &str, clients: &Clients) -> Name {
        match self.client_of(conn) {
            Some(id) => clients[id].line.name.clone(),
            None if self.outside.id_of(conn).is_some() => conn.into(),
            None => self.programs.owner_of(conn).map(|id| self.programs[id].name.clone()).unwrap_or_default(),
        }
    }

    /// One for each delayed exchange and each time at which it has messages due.
    pub fn delay_timer(&self, nth: u32) -> Option<Timer> {
        let timers = self.broker.query_timers().into_iter().map(|(timer, _)| timer);
        timers.filter(|timer| matches!(timer, Timer::Delay { .. })).nth(nth as usize)
    }

    pub fn offer(&self, offer: &mut impl FnMut(Due, WorldStep)) {
        if let Some(due) = self.back {
            offer(due, WorldStep::BrokerUp);
        }
        if let Some(at) = self.broker.query_next_deadline() {
            offer(Due { at, sequence: 0 }, WorldStep::Deadline);
        }
    }
}

/// The host and its clients, opened for one step.
pub struct Network<'a> {
    pub host: &'a mut Host,
    pub clients: &'a mut Clients,
    pub turn: Turn<'a>,
}

impl<'a> Network<'a> {
    /// Opens a client for changing.
    pub fn open(&mut self, id: ClientId) -> (&mut Client, &mut Turn<'a>) {
        (self.clients.open(id, self.turn.effects), &mut self.turn)
    }
}
