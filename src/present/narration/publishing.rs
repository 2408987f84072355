//! The publisher's side of a story: where a publish went, and how the broker answered it.

use super::delays::is_delay;
use super::outside::is_real;
use super::story::Story;
use super::trail::Trail;
use super::wording::{Line, Tone, classify, describe};
use crate::broker::{self, Unsimulated};
use crate::present::board::cards::queue::REPLICAS;
use crate::present::sentence::{Sentence, say};
use crate::present::words::counted;
use crate::sim::{EventKind, RetryNews};

/// How many of a consumer's deliveries are searched for a message that it may still hold.
const HELD_REACH: usize = 50;

impl<'a> Story<'a> {
    pub fn routed(&self) -> Option<Line> {
        let arrival = self.trail.latest(is_arrival)?;
        let EventKind::Arrived { message, .. } = arrival.kind() else { return None };
        let queues: Vec<_> = before_any_delay_ends(this_attempt(arrival)).filter_map(first_queue).collect();
        let sentence = match &*message.exchange {
            "" => say("The default exchange routed {}", &[&self.it]),
            exchange => say("{name} routed {}", &[exchange, &self.it]),
        };
        Some(Line { tone: Tone::Plain, tag: "routed", sentence: to_queues(sentence, &queues) })
    }

    pub fn confirmed(&self, publisher: &str) -> Option<Line> {
        use broker::Event::{StoreWanted, Stored, Unroutable};
        let attempt = self.trail.since(self.arrival_from(publisher)?);
        let attempt: Vec<_> = attempt.take_while(|kind| !is_arrival(kind)).collect();
        let attempt = attempt.into_iter();
        let queues: Vec<_> = before_any_delay_ends(attempt.clone()).filter_map(first_queue).collect();
        let decisive = attempt.clone().rev().find_map(|kind| match kind {
            EventKind::Broker(it @ (Stored { queue, .. } | StoreWanted { queue, .. }))
                if queues.contains(&&**queue) =>
            {
                Some(it)
            }
            EventKind::Broker(it @ Unroutable { .. }) => Some(it),
            _ => None,
        });
        let sentence = say("The broker confirmed {} to {name}", &[&self.it, publisher]);
        let sentence = match (decisive, &queues[..]) {
            (Some(Unroutable { .. }), _) => {
                let sentence = sentence.and(", though it reached no queue.", &[]);
                return Some(Line { tone: Tone::Bad, tag: "confirmed", sentence });
            }
            (_, []) if attempt.clone().any(is_delay) => {
                sentence.and(" as its delay began, without asking whether any queue would take it.", &[])
            }
            (_, [_, _]) => sentence.and(" once both of its queues had taken it.", &[]),
            (_, [_, _, ..]) => {
                sentence.and(" once all of its {} had taken it.", &[&counted(queues.len() as u64, "queue")])
            }
            // Replicas are worth a word only once one of them is missing.
            (Some(Stored { queue, replicas: Some(REPLICAS), .. }), _) => {
                sentence.and(" once {name} had stored it.", &[queue])
            }
            (Some(Stored { queue, replicas: Some(_), .. }), _) => {
                sentence.and(" once a majority of {name}’s replicas had stored it.", &[queue])
            }
            (Some(Stored { queue, .. }), _) => sentence.and(" once {name} had written it.", &[queue]),
            // A server stores at once, and tells of no store.
            (None, [queue]) if self.timeline.horizon().is_some() && is_real(self.timeline, publisher) => {
                sentence.and(" once {name} had taken it.", &[queue])
            }
            (None, [queue]) => sentence.and(" once {name} had it in memory.", &[queue]),
            _ => sentence.and(".", &[]),
        };
        let sentence = match attempt.clone().find_map(not_simulated) {
            Some(name) => sentence.and(" It reached {name}, which is not simulated.", &[name]),
            None => sentence,
        };
        let holder = self.holder().map(|client| say(" {name} now holds it.", &[client]));
        Some(Line { tone: Tone::Good, tag: "confirmed", sentence: sentence.then(holder.unwrap_or_default()) })
    }

    /// A consumer that retries a message sends it too.
    fn arrival_from(&self, sender: &str) -> Option<Trail<'a>> {
        self.trail.latest(|kind| matches!(kind, EventKind::Arrived { client, .. } if **client == *sender))
    }

    fn holder(&self) -> Option<&'a str> {
        let mut events = self.trail.later().chain(self.trail.back().map(Trail::kind));
        let client = events.find_map(|kind| match kind {
            EventKind::Received { client, .. } => Some(client),
            _ => None,
        })?;
        let held = self.world.consumer(client, HELD_REACH)?.held;
        held.iter().any(|held| Some(held.job) == self.trail.event().job).then_some(client)
    }

    /// Why the broker nacked or returned this publish, and all that its publisher has heard and done about it.
    pub fn refusal(&self, sender: &str) -> Option<Line> {
        let arrival = self.arrival_from(sender)?;
        let answer = this_attempt(arrival).find(|kind| is_refusal(kind))?;
        let mut sentence = match (self.trail.latest(is_cause_of_refusal), answer) {
            (Some(cause), EventKind::Returned { client, reply_text }) if is_delay(cause.kind()) => say(
                "{name} got {} back with {code}, ",
                &[client, &self.it, reply_text],
            )
            .and(
                "as a delayed exchange returns every mandatory message that it delays. It keeps a copy too.",
                &[],
            ),
            (Some(cause), EventKind::Returned { client, reply_text }) => (self.describe(cause).sentence)
                .and(" It was mandatory, so {name} got it back with {code}.", &[client, reply_text]),
            (Some(cause), EventKind::Nacked { client }) if cause.event().step >= arrival.event().step => {
                self.describe(cause).sentence.and(" {name} got a nack.", &[client])
            }
            _ => self.describe(self.trail.latest(is_refusal)?).sentence,
        };
        for kind in this_attempt(arrival) {
            sentence = match kind {
                EventKind::Confirmed { .. } => sentence.and(" The broker confirmed it all the same.", &[]),
                EventKind::GaveUp { .. } => sentence.and(" It will not be sent again.", &[]),
                _ => sentence,
            };
        }
        let (tone, tag) = classify(answer);
        Some(Line { tone, tag, sentence })
    }

    pub fn resent(&self) -> Option<Line> {
        let before =
            self.trail.back().skip(1).find(|trail| matches!(trail.kind(), EventKind::Sent { .. }))?;
        let line = self.describe(self.trail);
        let sentence = match self.trail.latest(is_cause_of_refusal) {
            Some(cause)
                if self.trail.since(before).any(is_refusal)
                    && self.trail.since(before).any(is_cause_of_refusal) =>
            {
                self.describe(cause).sentence.and(" ", &[]).then(describe(self.trail.event(), "it").sentence)
            }
            _ if self
                .trail
                .since(before)
                .any(|it| is_refusal(it) || matches!(it, EventKind::ChannelClosed { .. })) =>
            {
                line.sentence
            }
            _ => line.sentence.and(" No answer had come, so it may arrive twice.", &[]),
        };
        Some(Line { sentence, ..line })
    }
}

pub fn to_queues(sentence: Sentence, queues: &[&str]) -> Sentence {
    match queues {
        [queue] => sentence.and(" to {name}.", &[queue]),
        [first, second] => sentence.and(" to {name} and {name}.", &[first, second]),
        _ => sentence.and(" to {}.", &[&counted(queues.len() as u64, "queue")]),
    }
}

fn before_any_delay_ends<'a>(
    events: impl Iterator<Item = &'a EventKind>,
) -> impl Iterator<Item = &'a EventKind> {
    events.take_while(|kind| !matches!(kind, EventKind::Broker(broker::Event::DelayEnded { .. })))
}

/// What came of one arrival at the broker, until the message was sent again.
fn this_attempt<'a>(arrival: Trail<'a>) -> impl Iterator<Item = &'a EventKind> {
    arrival.later().take_while(|kind| {
        !matches!(kind, EventKind::Sent { .. } | EventKind::Retry { news: RetryNews::Republished { .. }, .. })
    })
}

/// The queue that a publish was routed to, as opposed to one that it reached as a dead letter.
fn first_queue(kind: &EventKind) -> Option<&str> {
    match kind {
        EventKind::Broker(broker::Event::Enqueued { queue, dead_letter_from: None, .. }) => Some(queue),
        _ => None,
    }
}

fn not_simulated(kind: &EventKind) -> Option<&str> {
    match kind {
        EventKind::Broker(broker::Event::NotSimulated {
            name,
            what: Unsimulated::Queue | Unsimulated::Exchange,
            ..
        }) => Some(name),
        _ => None,
    }
}

pub fn is_arrival(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Arrived { .. })
}

fn is_refusal(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Nacked { .. } | EventKind::Returned { .. })
}

fn is_cause_of_refusal(kind: &EventKind) -> bool {
    matches!(
        kind,
        EventKind::Broker(
            broker::Event::Refused { .. }
                | broker::Event::Unroutable { returned: true, .. }
                | broker::Event::Delayed { returned: true, .. }
        )
    )
}
