//! Steps whose place in the order cannot matter, so that a search may take them first and try no other.
//!
//! Such a step is a client's own. It commutes with whatever else can happen before it, or else is undone
//! by it, as a delivery just received is by a crash. None of them can repeat without a step of the broker
//! between, so no cycle consists of them alone.

use super::client::Client;
use super::line::{Down, Up};
use super::{Actor, Choice, Happening, Health, World};
use crate::scenario::FaultKind::{self, *};
use crate::scenario::OnFailure;

impl World {
    /// Keeps only choices that may go first, if there are any, and says whether there were. `threats` are
    /// the faults that may still strike.
    pub fn keep_independent(&self, choices: &mut Vec<Choice>, threats: &[FaultKind]) -> bool {
        let Some(first) = choices.iter().copied().find(|choice| self.may_go_first(*choice, choices, threats))
        else {
            return false;
        };
        // The variants of a commit, and a send or a resend, are real alternatives.
        let sends = |happening| matches!(happening, Happening::Send | Happening::Resend);
        choices.retain(|choice| {
            choice.actor == first.actor
                && (choice.happening == first.happening
                    || (sends(first.happening) && sends(choice.happening)))
        });
        true
    }

    fn may_go_first(&self, choice: Choice, enabled: &[Choice], threats: &[FaultKind]) -> bool {
        let Actor::Client(slot) = choice.actor else { return false };
        let client = &*self.clients[slot];
        let line = &client.line;
        let safe_from = |kinds: &[FaultKind]| !kinds.iter().any(|kind| threats.contains(kind));
        let broker_stays = || safe_from(&[BrokerRestart, BrokerCrash]);
        let publisher_stays = || broker_stays() && safe_from(&[PublisherCrash, PublisherDisconnect]);
        let is_offered = |happening| enabled.contains(&Choice::new(happening, choice.actor));
        let consumer_is_calm = || {
            broker_stays()
                && safe_from(&[ConsumerHang])
                && !is_offered(Happening::ConsumerTimeout)
                && stays_connected(client)
        };
        match choice.happening {
            Happening::Commit => safe_from(&[PublisherCrash]),
            // With nothing on its way to the publisher, nothing can come to compete with its sends.
            Happening::Send | Happening::Resend => {
                let is_quiet = line.up.is_empty() && line.down.is_empty();
                is_quiet
                    && publisher_stays()
                    && !is_offered(Happening::Commit)
                    && client.as_publisher().is_some_and(|publisher| publisher.unconfirmed.is_empty())
            }
            Happening::Receive => match line.down.front().map(|packet| &packet.frame) {
                Some(Down::Close { .. }) | None => false,
                Some(_) if client.as_publisher().is_some() => publisher_stays(),
                Some(_) => broker_stays() && safe_from(&[ConsumerDisconnect]),
            },
            Happening::Settle => consumer_is_calm(),
            Happening::Work => {
                let may_crash =
                    client.as_consumer().is_some_and(|it| it.settings.on_failure == OnFailure::Crash);
                safe_from(&[ConsumerCrash, ConsumerDisconnect, WorkFails])
                    && consumer_is_calm()
                    && (!may_crash || line.up.is_empty())
                    && self.work_commutes()
            }
            _ => false,
        }
    }

    /// Whether it is all the same which of two consumers gets to a job first.
    fn work_commutes(&self) -> bool {
        let consumers = &self.scenario.consumers;
        let sets_ids =
            self.scenario.publishers.iter().any(|publisher| publisher.properties.message_id.is_some());
        let skips_alike = consumers.iter().all(|it| !it.idempotent)
            || (!sets_ids
                && consumers.iter().all(|it| it.idempotent && it.forward.is_none() && it.reply.is_none()));
        consumers.len() == 1
            || (skips_alike && consumers.iter().all(|consumer| consumer.fail_first_attempts == 0))
    }
}

/// Whether only a fault or the consumer timeout could end its connection before its next step.
fn stays_connected(client: &Client) -> bool {
    let line = &client.line;
    line.health == Health::Running
        && line.connection.as_ref().is_some_and(|connection| connection.channel_open)
        && line.up.iter().all(|packet| matches!(packet.frame, Up::Settle(_)))
}
