//! Publishers and consumers, as programs that run beside the broker.

pub mod client;
pub mod consumer;
pub mod forwards;
pub mod offsets;
pub mod publisher;
pub mod work;

use std::collections::BTreeMap;
use std::ops::Index;
use std::rc::Rc;

use client::{Client, Role};

use super::net::line::Line;
use super::rng::Rng;
use super::{Actor, ClientId, Effects};
use crate::broker::Name;
use crate::broker::pack::{Pack, Unpack};

/// Every client that a world has had. One that has left the board keeps its id, but cannot be found by name.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Clients {
    all: Vec<Rc<Client>>,
    ids: Rc<BTreeMap<Name, ClientId>>,
}

impl Clients {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = ClientId> + use<> {
        (0..self.all.len()).map(ClientId::at)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Client> {
        self.all.iter().map(Rc::as_ref)
    }

    /// The clients on the board, in order of name.
    pub fn present(&self) -> impl Iterator<Item = &Client> {
        self.ids.values().map(|id| &self[*id])
    }

    pub fn id(&self, name: &str) -> Option<ClientId> {
        self.ids.get(name).copied()
    }

    pub fn named(&self, name: &str) -> Option<&Client> {
        self.id(name).map(|id| &self[id])
    }

    /// Opens a client for changing, and notes that the step touched it.
    pub fn open(&mut self, id: ClientId, effects: &mut Effects) -> &mut Client {
        effects.touch(Actor::Client(id));
        Rc::make_mut(&mut self.all[id.index()])
    }

    pub fn add(&mut self, name: &Name, role: Role, seed: u64) -> ClientId {
        let id = ClientId::at(self.all.len());
        let line = Line::new(id, name.clone(), Rng::new(seed, id.index() as u64));
        self.all.push(Rc::new(Client { line, role }));
        Rc::make_mut(&mut self.ids).insert(name.clone(), id);
        id
    }

    pub fn remove(&mut self, name: &str) {
        Rc::make_mut(&mut self.ids).remove(name);
    }
}

impl Index<ClientId> for Clients {
    type Output = Client;

    fn index(&self, id: ClientId) -> &Client {
        &self.all[id.index()]
    }
}
