//! What hash exchanges add to the ways in which a publisher's messages differ.

use super::reach::{Board, Reach};
use super::variants::counts_jobs;
use crate::broker::{HashKey, Hashed, Message, Name, RETRY_COUNT_HEADER};
use crate::scenario::{DestinationType, Publisher};

/// Which of a message's ids some exchange of a design hashes.
#[derive(Clone, Copy, Debug, Default)]
pub struct HashedIds {
    pub message_id: bool,
    pub correlation_id: bool,
}

impl HashedIds {
    pub fn of(hashed: impl Iterator<Item = Hashed>) -> Self {
        hashed.fold(Self::default(), |ids, hashed| Self {
            message_id: ids.message_id || hashed == Hashed::MessageId,
            correlation_id: ids.correlation_id || hashed == Hashed::CorrelationId,
        })
    }

    pub fn any(self) -> bool {
        self.message_id || self.correlation_id
    }

    /// Whether one of these ids has the job's number in it, as a message id has unless it is set.
    pub fn count_jobs(self, publisher: &Publisher) -> bool {
        let properties = &publisher.properties;
        (self.message_id && properties.message_id.as_ref().is_none_or(counts_jobs))
            || (self.correlation_id && properties.correlation_id.as_ref().is_some_and(counts_jobs))
    }
}

impl Board<'_> {
    /// Whether the exchange hashes over destinations that can come and go, which moves keys between the others.
    pub fn has_shifting_ring(&self, exchange: &Name) -> bool {
        self.broker.query_ring(exchange).is_some()
            && self.bindings_from(exchange).iter().any(|binding| match binding.destination_type {
                DestinationType::Queue => self.is_fleeting(&binding.destination),
                DestinationType::Exchange => {
                    self.exchange(&binding.destination).is_some_and(|it| it.auto_delete)
                }
            })
    }

    /// Whether the exchange hashes something that only a run can tell: the id of a job that a consumer makes, or a
    /// header that the broker or a retry writes.
    pub fn hashes_the_unforeseen(&self, exchange: &Name, message: &Message, is_dead_letter: bool) -> bool {
        self.broker.query_ring(exchange).is_some_and(|(hashed, ring)| {
            ring.shares().len() > 1
                && match hashed {
                    Hashed::MessageId => message.properties.message_id.is_none(),
                    Hashed::Header(name) => {
                        is_dead_letter
                            && (&name[..] == RETRY_COUNT_HEADER
                                || (name.starts_with("x-") && name.contains("death")))
                    }
                    _ => false,
                }
        })
    }

    /// Two messages with the same jumps share a bucket in any part of the ring, in whatever order it is bound.
    pub fn note_jumps(&self, exchange: &Name, message: &Message, reach: &mut Reach) {
        if let Some((hashed, ring)) = self.broker.query_ring(exchange)
            && let Some(key) = HashKey::of(hashed.value(message).as_ref(), self.scenario.rabbitmq)
        {
            reach.jumps.insert((exchange.clone(), key.jumps(ring.buckets()).collect()));
        }
    }
}
