//! Publishers and consumers, as programs that run beside the broker.

pub mod busy;
pub mod client;
pub mod consumer;
pub mod forwards;
pub mod offsets;
pub mod publisher;
pub mod received;
pub mod retry;
pub mod work;

use std::collections::BTreeMap;
use std::ops::Index;
use std::rc::Rc;

use client::{Client, Role};

use super::net::line::{Line, Origin};
use super::rng::Rng;
use super::{Actor, ClientId, Effects};
use crate::broker::Name;
use crate::broker::pack::{Pack, Unpack};
use crate::scenario::instance_name;

/// Every client that a world has had. One that has left the board keeps its id, but cannot be found by name.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Clients {
    all: Vec<Rc<Client>>,
    ids: Rc<BTreeMap<Name, ClientId>>,
    /// The cards that have had several instances.
    fleets: Rc<BTreeMap<Name, Fleet>>,
}

#[derive(Clone, Debug, Pack, Unpack)]
struct Fleet {
    /// By number. Those past the first `present` have been stopped.
    all: Vec<ClientId>,
    present: usize,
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

    /// For the name of a fleet, its first instance.
    pub fn id(&self, name: &str) -> Option<ClientId> {
        self.members(name).first().copied()
    }

    /// The client that goes by this very name.
    pub fn exactly(&self, name: &str) -> Option<ClientId> {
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

    /// The clients that a name stands for: all the instances of a card, or one of them.
    pub fn members(&self, name: &str) -> &[ClientId] {
        match (self.fleets.get(name), self.ids.get(name)) {
            (Some(fleet), _) => &fleet.all[..fleet.present],
            (None, Some(id)) => std::slice::from_ref(id),
            // The first instance answers to its number even while it is alone.
            (None, None) => match name.strip_suffix("#1").and_then(|card| self.ids.get_key_value(card)) {
                Some((card, id))
                    if self[*id].as_consumer().is_some() && self[*id].line.origin.card == *card =>
                {
                    std::slice::from_ref(id)
                }
                _ => &[],
            },
        }
    }

    /// With the instances that an edit has stopped.
    pub fn members_ever(&self, name: &str) -> &[ClientId] {
        self.fleets.get(name).map_or_else(|| self.members(name), |fleet| &fleet.all)
    }

    pub fn add(&mut self, name: &Name, role: Role, seed: u64) -> ClientId {
        self.add_instance(name, 1, name, role, seed)
    }

    /// Instances are added in the order of their numbers.
    pub fn add_instance(
        &mut self,
        card: &Name,
        instance: u32,
        name: &Name,
        role: Role,
        seed: u64,
    ) -> ClientId {
        let id = ClientId::at(self.all.len());
        if instance > 1 {
            let first = Fleet { all: Vec::from_iter(self.id(&instance_name(card, 1))), present: 1 };
            let fleet = Rc::make_mut(&mut self.fleets).entry(card.clone()).or_insert(first);
            fleet.all.push(id);
            fleet.present += 1;
        }
        let origin = Origin { card: card.clone(), instance, first_name: name.clone() };
        let line = Line::new(id, origin, Rng::new(seed, id.index() as u64));
        self.all.push(Rc::new(Client { line, role }));
        Rc::make_mut(&mut self.ids).insert(name.clone(), id);
        id
    }

    /// Puts the next of a card's stopped instances back on the board, if it has one.
    pub fn take_back(&mut self, card: &str, name: &Name) -> Option<ClientId> {
        let id = *self.fleets.get(card).and_then(|fleet| fleet.all.get(fleet.present))?;
        Rc::make_mut(&mut self.fleets).get_mut(card)?.present += 1;
        Rc::make_mut(&mut self.ids).insert(name.clone(), id);
        Some(id)
    }

    /// For a first instance, as its card gains a second or loses it.
    pub fn rename(&mut self, id: ClientId, to: Name) {
        let line = &mut Rc::make_mut(&mut self.all[id.index()]).line;
        let ids = Rc::make_mut(&mut self.ids);
        ids.remove(&line.name);
        ids.insert(to.clone(), id);
        line.name = to;
    }

    /// The instances that leave a card must be its last ones.
    pub fn remove(&mut self, id: ClientId) {
        let Line { name, origin, .. } = &self.all[id.index()].line;
        Rc::make_mut(&mut self.ids).remove(name);
        if self.fleets.contains_key(&origin.card) {
            let fleets = Rc::make_mut(&mut self.fleets);
            fleets.entry(origin.card.clone()).and_modify(|fleet| fleet.present -= 1);
            if fleets[&origin.card].present == 0 {
                fleets.remove(&origin.card);
            }
        }
    }
}

impl Index<ClientId> for Clients {
    type Output = Client;

    fn index(&self, id: ClientId) -> &Client {
        &self.all[id.index()]
    }
}
