//! What a delayed exchange does with a message.

use super::story::Story;
use super::wording::{Line, Tone};
use crate::broker::{self, DelayEnd};
use crate::present::sentence::{Sentence, say};
use crate::present::words::duration;
use crate::scenario::Exchange;
use crate::sim::{EventKind, Timeline};

pub fn kept(exchange: &str, it: &str, delay_ms: u64, returned: bool) -> Sentence {
    let sentence =
        say("{name} took {} to keep for {}", &[exchange, it, &duration(delay_ms).replace(".0 s", " s")]);
    let ending = if returned { ". No queue has it yet, so the broker returned it as well." } else { "." };
    sentence.and(ending, &[])
}

pub fn ended(exchange: &str, it: &str, end: DelayEnd) -> Sentence {
    let template = match end {
        DelayEnd::Routed => "{name} let {} go at the end of its delay.",
        DelayEnd::NoRoute => {
            "{name} found no queue for {} at the end of its delay, so the broker dropped it."
        }
        DelayEnd::NotYetStored => "{name} did not yet have {} on the disk when the broker went down.",
    };
    say(template, &[exchange, it])
}

pub fn is_delay(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Broker(broker::Event::Delayed { .. }))
}

/// If a message found no route in this step because no key could have helped, the sentence that says why.
pub fn hopeless_route(timeline: &Timeline, step: u64) -> Sentence {
    let log = timeline.events();
    let of_step = log.range(log.partition_point(|event| event.step < step)..);
    let is_hopeless = of_step.take_while(|event| event.step == step).any(|event| match &event.kind {
        EventKind::Broker(
            broker::Event::DelayEnded { exchange, end: DelayEnd::NoRoute, .. }
            | broker::Event::Unroutable { exchange, .. },
        ) => timeline.world().scenario().exchange(exchange).is_some_and(Exchange::is_delayed_topic),
        _ => false,
    });
    if is_hopeless { say(" {}", &[Exchange::DELAYED_TOPIC_FAULT]) } else { Sentence::default() }
}

impl Story<'_> {
    /// For an event of the step in which a delay ends: where the message went, and that its publisher had it back.
    pub fn came_due(&self) -> Option<Line> {
        let step = self.trail.event().step;
        let mut this_step = self.trail.back().take_while(|trail| trail.event().step == step);
        let (ending, exchange) = this_step.find_map(|trail| match trail.kind() {
            EventKind::Broker(broker::Event::DelayEnded { exchange, .. }) => Some((trail, exchange)),
            _ => None,
        })?;
        let queues = ending.later().map_while(|kind| match kind {
            EventKind::Broker(broker::Event::DelayEnded { .. }) => None,
            EventKind::Broker(broker::Event::Enqueued { queue, .. }) => Some(Some(&**queue)),
            EventKind::Broker(broker::Event::Removed { .. }) => None,
            EventKind::Broker(_) => Some(None),
            _ => None,
        });
        let queues: Vec<_> = queues.flatten().collect();
        queues.first()?;
        let sentence = say("The delay of {} is over, so {name} routed it", &[&self.it, exchange]);
        let sentence = super::publishing::to_queues(sentence, &queues);
        let returned_to = self.trail.back().find_map(|trail| match trail.kind() {
            EventKind::Returned { client, .. } => Some(client),
            _ => None,
        });
        Some(match returned_to {
            Some(client) => {
                let sentence =
                    sentence.and(" This is the message that {name} got back as unroutable.", &[client]);
                Line { tone: Tone::Warn, tag: "due", sentence }
            }
            None => Line { tone: Tone::Plain, tag: "due", sentence },
        })
    }
}
