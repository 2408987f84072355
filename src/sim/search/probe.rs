//! The questions that a search may ask about a client.

use crate::scenario::{AckMode, Consumer, Publisher};
use crate::sim::clients::client::Client;
use crate::sim::clients::consumer::Stage;
use crate::sim::clients::work;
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
    /// Or a cancel, over which the client closes the connection itself.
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

    pub fn jobs_begun(self) -> u64 {
        self.0.line.commits
    }

    /// It has none from the moment that the broker sends what will end it.
    pub fn has_open_channel(self) -> bool {
        self.0.line.connection.as_ref().is_some_and(|connection| connection.channel_open)
            && !self.0.line.down.iter().any(|packet| matches!(packet.frame, Down::Cancel { .. }))
    }

    /// For each lost connection that the broker has yet to notice, whether it ended silently.
    pub fn dead_connections(self) -> impl ExactSizeIterator<Item = bool> {
        self.0.line.dead.iter().map(|dead| dead.silent)
    }

    /// The frames on their way to the broker, oldest first. `None` is a publish.
    pub fn outgoing(self) -> impl Iterator<Item = Option<Settlement>> {
        self.0.line.up.iter().map(|packet| match &packet.frame {
            Up::Publish { .. } | Up::Republish { .. } => None,
            Up::Settle(settle) => Some(settle.how),
        })
    }

    /// The frame that reaches it next.
    pub fn incoming(self) -> Option<Incoming> {
        self.0.line.down.front().map(|packet| match packet.frame {
            Down::Deliver { .. } => Incoming::Delivery,
            Down::Confirm { .. } | Down::Return { .. } => Incoming::Answer,
            Down::Close { .. } | Down::Cancel { .. } => Incoming::Close,
        })
    }

    pub fn is_being_cancelled(self) -> bool {
        self.0.line.down.iter().any(|packet| matches!(packet.frame, Down::Cancel { .. }))
    }

    pub fn is_reconnecting_after_cancel(self) -> bool {
        self.0.line.cancelled_by.is_some() && self.0.line.connection.is_none()
    }

    pub fn awaits_confirms(self) -> bool {
        self.0.as_publisher().is_some_and(|publisher| !publisher.unconfirmed.is_empty())
            || self
                .0
                .as_consumer()
                .is_some_and(|it| !it.forwards.unanswered.is_empty() || it.retrying.is_some())
    }

    /// How many deliveries it has yet to deal with, the one in hand included.
    pub fn inbox_len(self) -> usize {
        self.0.as_consumer().map_or(0, |consumer| consumer.inbox.len())
    }

    /// For each of those, how long after it came its ack may follow. `None` if the broker awaits no ack.
    pub fn latest_acks_ms(self) -> impl Iterator<Item = Option<u64>> {
        self.0.as_consumer().into_iter().flat_map(|consumer| {
            let acks_first = consumer.settings.ack == AckMode::BeforeWork;
            consumer.inbox.iter().map(move |held| {
                let work_ms =
                    if acks_first { 0 } else { work::longest_ms(&consumer.settings, &held.delivery.message) };
                held.needs_ack.then_some(held.wait_ms.saturating_add(work_ms))
            })
        })
    }

    /// The least time that the work in hand takes, if the broker awaits an ack for it.
    pub fn shortest_unacked_work_ms(self) -> Option<u64> {
        let consumer = self.0.as_consumer()?;
        let held = consumer.inbox.front().filter(|held| held.needs_ack)?;
        // Work that an idempotent consumer skips takes no time.
        consumer.task.filter(|task| task.stage == Stage::Work && task.due.at > task.began)?;
        Some(
            consumer
                .settings
                .work_ms
                .saturating_add(work::dots_ms(&consumer.settings, &held.delivery.message)),
        )
    }

    /// Whether it has moved on from a delivery without settling it.
    pub fn has_forgotten(self) -> bool {
        self.0.as_consumer().is_some_and(|consumer| !consumer.kept.is_empty())
    }

    pub fn is_about_to_give_back(self) -> bool {
        self.0.as_consumer().and_then(|consumer| consumer.task).is_some_and(|task| task.stage.gives_back())
    }

    /// Whether a `work-fails` fault has struck, and no work has succeeded since.
    pub fn is_in_an_outage(self) -> bool {
        self.0.as_consumer().is_some_and(|consumer| consumer.failing.is_ongoing)
    }
}
