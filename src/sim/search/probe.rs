//! The questions that a search may ask about a client.

use crate::broker::Message;
use crate::scenario::{Consumer, Publisher};
use crate::sim::clients::client::Client;
use crate::sim::clients::consumer::Stage;
use crate::sim::net::line::{Down, Up};
use crate::sim::{ClientId, Health, Settlement};

#[derive(Clone, Copy)]
pub struct ClientProbe<'a>(pub(super) &'a Client);

/// A frame on its way to a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incoming {
    Delivery,
    /// A confirm, nack or return.
    Answer,
    Close,
}

impl<'a> ClientProbe<'a> {
    pub fn id(self) -> ClientId {
        self.0.line.id
    }

    pub fn health(self) -> Health {
        self.0.line.health
    }

    /// Its settings as the search runs them, if it is a publisher.
    pub fn publisher(self) -> Option<&'a Publisher> {
        Some(self.0.as_publisher()?.settings())
    }

    pub fn consumer(self) -> Option<&'a Consumer> {
        Some(&self.0.as_consumer()?.settings)
    }

    pub fn variants(self, with_bodies: bool) -> u32 {
        self.0.as_publisher().map_or(1, |publisher| publisher.recipe.variants(with_bodies))
    }

    pub fn has_open_channel(self) -> bool {
        self.0.line.connection.as_ref().is_some_and(|connection| connection.channel_open)
    }

    /// For each lost connection that the broker has yet to notice, whether it ended silently.
    pub fn dead_connections(self) -> impl ExactSizeIterator<Item = bool> {
        self.0.line.dead.iter().map(|dead| dead.silent)
    }

    /// The frames on their way to the broker, oldest first. `None` is a publish.
    pub fn outgoing(self) -> impl Iterator<Item = Option<Settlement>> {
        self.0.line.up.iter().map(|packet| match &packet.frame {
            Up::Publish { .. } => None,
            Up::Settle(settle) => Some(settle.how),
        })
    }

    /// The frame that reaches it next.
    pub fn incoming(self) -> Option<Incoming> {
        self.0.line.down.front().map(|packet| match packet.frame {
            Down::Deliver { .. } => Incoming::Delivery,
            Down::Confirm { .. } | Down::Return { .. } => Incoming::Answer,
            Down::Close { .. } => Incoming::Close,
        })
    }

    pub fn awaits_confirms(self) -> bool {
        self.0.as_publisher().is_some_and(|publisher| !publisher.unconfirmed.is_empty())
            || self.0.as_consumer().is_some_and(|consumer| !consumer.forwards.unanswered.is_empty())
    }

    /// How many deliveries it has yet to deal with, the one in hand included.
    pub fn inbox_len(self) -> usize {
        self.0.as_consumer().map_or(0, |consumer| consumer.inbox.len())
    }

    /// The delivery in hand, if the broker still waits for its ack.
    pub fn unacked_in_hand(self) -> Option<&'a Message> {
        let held = self.0.as_consumer()?.inbox.front().filter(|held| held.needs_ack)?;
        Some(&held.delivery.message)
    }

    /// Whether it has moved on from a delivery without settling it.
    pub fn has_forgotten(self) -> bool {
        self.0.as_consumer().is_some_and(|consumer| !consumer.kept.is_empty())
    }

    fn stage(self) -> Option<Stage> {
        Some(self.0.as_consumer()?.task?.stage)
    }

    pub fn is_working(self) -> bool {
        self.stage() == Some(Stage::Work)
    }

    pub fn is_about_to_give_back(self) -> bool {
        self.stage().is_some_and(Stage::gives_back)
    }

    /// Whether a `work-fails` fault has struck its next piece of work.
    pub fn will_fail(self) -> bool {
        self.0.as_consumer().is_some_and(|consumer| consumer.failing.next)
    }
}
