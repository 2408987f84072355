//! Builds the delay queues and the parking queue behind a consumer's `retry_routes`.
//!
//! Nothing that is on the board is declared anew. Each delay queue dead-letters through the default exchange, so a
//! retry comes back to its own queue and to no other subscriber.

use super::holding::{LIMITS, quorum_queue};
use super::queue_settings::{set_argument, settings_of};
use super::{AckMode, Consumer, OnFailure, Queue, RetryRoute, Scenario};
use crate::broker::{Argument, DeadLetterStrategy, FieldValue, Message, Name, Overflow};

/// A delay, and how a queue's name spells it, such as `10s`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rung {
    pub delay_ms: u64,
    pub word: String,
}

/// Where a message goes once it has had every delay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LastStop {
    /// The last retry route leads there.
    Parked(Name),
    /// It is rejected, and its queue already dead-letters to this one.
    DeadLettered(Name),
}

/// What [`Scenario::build_ladder`] has put together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ladder {
    pub source: Name,
    /// The consumer, and all that differ from it only in name, place and number.
    pub consumers: Vec<Name>,
    /// One for each rung. Those that were fit already are used again.
    pub delay_queues: Vec<Name>,
    pub last_stop: LastStop,
    /// A limit that an operator policy sets on one of its queues.
    pub limited: Option<(Name, Argument)>,
}

impl Scenario {
    /// A refusal is a sentence for the person who asked, and leaves the board half changed.
    pub fn build_ladder(&mut self, consumer: &str, rungs: &[Rung]) -> Result<Ladder, String> {
        let mut worker = self.consumer(consumer).ok_or(format!("There is no consumer {consumer}."))?.clone();
        let source = self.source_of_retries(&worker)?;
        let is_like = |it: &Consumer| {
            *it == Consumer {
                name: it.name.clone(),
                position: it.position,
                instances: it.instances,
                ..worker.clone()
            }
        };
        let consumers: Vec<_> =
            self.consumers.iter().filter(|it| is_like(it)).map(|it| it.name.clone()).collect();
        if matches!(worker.ack, AckMode::ByHand | AckMode::Never) {
            worker.ack = AckMode::AfterWork;
        }
        let delay_queues =
            rungs.iter().map(|rung| self.delay_queue(&source, rung)).collect::<Result<Vec<_>, _>>()?;
        let mut routes: Vec<_> = delay_queues.iter().map(RetryRoute::to_queue).collect();
        let last_stop = match self.dead_letter_queue(&source).filter(|_| !worker.acks_early()) {
            Some(queue) => LastStop::DeadLettered(queue),
            None => {
                let parked = self.parked_after_retries(&source).unwrap_or_else(|| {
                    let queue = self.parking_queue(&source);
                    let name = queue.name.clone();
                    self.add_holding_queue(queue);
                    name
                });
                routes.push(RetryRoute::to_queue(&parked));
                LastStop::Parked(parked)
            }
        };
        let limited = routes.iter().map(|route| &route.routing_key).find_map(|queue| {
            let settings = settings_of(self, queue)?;
            let is_meant = |limit: &Argument| *limit == Argument::MessageTtl && delay_queues.contains(queue);
            let limit =
                LIMITS.into_iter().find(|limit| !is_meant(limit) && settings.setting(*limit).is_some())?;
            Some((queue.clone(), limit))
        });
        for it in self.consumers.iter_mut().filter(|it| consumers.contains(&it.name)) {
            (it.ack, it.on_failure, it.retry_routes) = (worker.ack, OnFailure::Retry, routes.clone());
        }
        Ok(Ladder { source, consumers, delay_queues, last_stop, limited })
    }

    fn source_of_retries(&self, consumer: &Consumer) -> Result<Name, String> {
        let name = &consumer.name;
        Err(match &consumer.queues[..] {
            [] => format!("Give {name} a queue first."),
            [queue] if self.is_stream(queue) => {
                format!("{queue} is a stream, so every one of its readers would get each retry.")
            }
            [queue] if self.server_named(queue).is_some() => {
                format!(
                    "The server names {queue} anew for each connection, so no delay queue can lead back to it."
                )
            }
            [queue] if settings_of(self, queue).is_none() => format!("{queue} is not simulated."),
            [queue] => return Ok(queue.clone()),
            _ => format!(
                "{name} reads several queues, and a delay queue leads back to only one. Give each queue its own consumer."
            ),
        })
    }

    fn is_read(&self, queue: &Name) -> bool {
        self.consumers.iter().any(|it| it.queues.contains(queue))
    }

    /// A quorum queue that dead-letters at least once, since any other can lose a message on its way back.
    fn delay_queue(&mut self, source: &Name, Rung { delay_ms, word }: &Rung) -> Result<Name, String> {
        let wanted: [(Argument, FieldValue); 5] = [
            (Argument::DeadLetterExchange, "".into()),
            (Argument::DeadLetterRoutingKey, FieldValue::Text(source.clone())),
            (Argument::MessageTtl, delay_ms.cast_signed().into()),
            (Argument::Overflow, Overflow::RejectPublish.into()),
            (Argument::DeadLetterStrategy, DeadLetterStrategy::AtLeastOnce.into()),
        ];
        let is_fit = |queue: &&Queue| {
            Argument::DeadLetterRoutingKey.text_in(&queue.arguments) == Some(source)
                && !self.is_read(&queue.name)
                && settings_of(self, &queue.name).is_some_and(|now| {
                    wanted
                        .iter()
                        .all(|(argument, value)| now.setting(*argument).is_some_and(|it| it.value == *value))
                })
        };
        if let Some(queue) = self.queues.iter().find(is_fit) {
            return Ok(queue.name.clone());
        }
        let names =
            [format!("{source}.retry.{word}"), format!("retry-{word}-of-{source}"), format!("retry-{word}")];
        let mut queue = self.named_freely(&quorum_queue(), &names);
        queue
            .arguments
            .extend(wanted.iter().map(|(argument, value)| (argument.name().into(), value.clone())));
        let name = queue.name.clone();
        self.add_holding_queue(queue);
        for (argument, value) in wanted {
            set_argument(self, &name, argument, Some(value)).ok_or_else(|| {
                format!("An operator policy would overrule the {} of {name}.", argument.policy_key())
            })?;
        }
        Ok(name)
    }

    /// Where the queue's dead letters are sure to stay. After a retry, a message's key is the name of its queue.
    fn dead_letter_queue(&self, source: &Name) -> Option<Name> {
        let exchange = settings_of(self, source)?.dead_letter_exchange?;
        let broker = self.declared().ok()?;
        let routing_key =
            broker.query_settings(source)?.dead_letter_routing_key.as_ref().unwrap_or(source).clone();
        let queues =
            broker.query_route(&Message { exchange, routing_key, ..Message::default() }, false).queues;
        let passes_on = |queue: &Name| {
            let settings = broker.query_settings(queue);
            queue == source
                || settings.is_none_or(|it| it.message_ttl_ms.is_some() && it.dead_letter_exchange.is_some())
        };
        queues.first().filter(|_| !queues.iter().any(passes_on)).cloned()
    }

    /// The queue in which the retries of a consumer of `source` end already.
    fn parked_after_retries(&self, source: &Name) -> Option<Name> {
        let consumers = self.consumers.iter().filter(|it| it.queues.contains(source));
        let mut last_routes =
            consumers.filter_map(|it| it.retry_routes.last()).filter(|it| it.exchange.is_empty());
        let keeps = |queue: &Name| {
            queue != source
                && settings_of(self, queue)
                    .is_some_and(|it| it.dead_letter_exchange.is_none() || it.message_ttl_ms.is_none())
        };
        last_routes.find(|route| keeps(&route.routing_key)).map(|route| route.routing_key.clone())
    }
}
