//! Adds and stops the instances behind a consumer's card. Each is a client like any other.

use super::ClientId;
use super::clients::client::{Client, Role};
use super::clients::consumer::ConsumerState;
use super::net::Network;
use crate::scenario::Consumer;

impl Network<'_> {
    /// The client that runs as this instance. One that is new, or that an edit had stopped, has yet to connect.
    pub(super) fn start_instance(&mut self, card: &Consumer, number: u32, settings: Consumer) -> ClientId {
        let now = self.turn.clock.now;
        let (name, fresh) = (settings.name.clone(), ConsumerState::new(settings, now));
        let Some(id) = self.clients.take_back(&card.name, &name) else {
            let seed = self.turn.scenario.seed;
            return self.clients.add_instance(&card.name, number, &name, Role::Consumer(fresh), seed);
        };
        // It is a new process, but what the earlier one did still counts for the card.
        if let (Client { role: Role::Consumer(consumer), .. }, _) = self.open(id) {
            *consumer = fresh.with_tallies_of(consumer, now);
        }
        id
    }
}
