//! Chooses the most telling of the latest events, and ties it to its cause.

use std::collections::VecDeque;

use super::blame::{UNNOTICED, describe_with_fault};
use super::errors::explain_error;
use super::wording::{
    Line, Tone, classify, client_name, describe, drop_reason, fault_clause, requeue_cause, subject,
};
use crate::broker::{self, DIRECT_REPLY_TO, Removal};
use crate::present::sentence::{Sentence, say};
use crate::scenario::FaultKind;
use crate::sim::{Casualty, Event, EventKind, Timeline, World};

/// How many events back a choice or a cause is looked for, so that heavy traffic costs no more than light.
const REACH: usize = 400;

/// The most telling event after step `since`, or else the last that is worth a sentence.
pub fn headline(timeline: &Timeline, since: u64) -> Option<Line> {
    let events = timeline.events();
    let worth_telling = || events.iter().enumerate().rev().take(REACH).filter(|(_, event)| weight(event) > 0);
    let last_step = worth_telling().next()?.1.step;
    let fresh = worth_telling().take_while(|(_, event)| event.step > since || event.step == last_step);
    let (index, event) = fresh.min_by_key(|(_, event)| u8::MAX - weight(event))?;
    Some(Story { world: timeline.world(), events, index, event, it: subject(event) }.line())
}

fn weight(event: &Event) -> u8 {
    match &event.kind {
        EventKind::Lost { .. } => 9,
        EventKind::ChannelClosed { .. } | EventKind::Worked { times: 2.., .. } => 8,
        EventKind::Broker(broker::Event::Delivered { redelivered: true, .. }) => 7,
        EventKind::Broker(broker::Event::Requeued { .. }) => 6,
        EventKind::Fault { .. } => 5,
        kind => match classify(kind).0 {
            Tone::Detail => 0,
            Tone::Plain => 1,
            Tone::Good => 2,
            Tone::Warn | Tone::Bad => 3,
        },
    }
}

struct Story<'a> {
    world: &'a World,
    events: &'a VecDeque<Event>,
    index: usize,
    event: &'a Event,
    it: String,
}

impl<'a> Story<'a> {
    /// The latest earlier event that fits.
    fn earlier(&self, fits: &dyn Fn(&Event) -> bool) -> Option<&'a Event> {
        self.events.range(..self.index).rev().take(REACH).find(|event| fits(event))
    }

    /// The latest earlier event of the same message that fits.
    fn before(&self, fits: fn(&EventKind) -> bool) -> Option<&'a Event> {
        self.earlier(&|event| event.job == self.event.job && fits(&event.kind))
    }

    /// False too when its delivery lies too far back to tell.
    fn awaits_ack(&self) -> bool {
        let is_delivery =
            |kind: &EventKind| matches!(kind, EventKind::Broker(broker::Event::Delivered { .. }));
        self.before(is_delivery).is_some() && self.before(is_forgotten).is_none()
    }

    fn line(&self) -> Line {
        use broker::Event::*;
        let alone = describe_with_fault(self.events, self.event, &self.it);
        let linked = match &self.event.kind {
            EventKind::Broker(Delivered { conn: client, queue, redelivered: true, .. })
            | EventKind::Received { client, queue, redelivered: true, .. } => {
                self.second_delivery(client, queue)
            }
            EventKind::Broker(Delivered { conn, queue, .. }) => self.first_delivery(conn, queue),
            EventKind::Broker(Enqueued { queue, dead_letter_from: Some(_), .. }) => self.dead_letter(queue),
            EventKind::Broker(Enqueued { .. }) => self.routed(),
            EventKind::Broker(Removed { cause: Removal::Acked, queue, .. }) => self.acked(queue),
            EventKind::Broker(
                QueueDeleted { queue, automatic: false }
                | Removed { queue, cause: Removal::QueueDeleted { automatic: false }, .. },
            ) => self.recreated(queue),
            EventKind::Resumed { client } => self.reconnected(client),
            EventKind::Confirmed { client } => self.confirmed(client),
            EventKind::GaveUp { .. } => self.gave_up(&alone),
            EventKind::Worked { .. } => self.before(is_direct_reply).map(|reply| describe(reply, &self.it)),
            EventKind::Lost { .. } => self.lost(),
            _ => None,
        };
        linked.unwrap_or_else(|| Line { sentence: self.with_moral(alone.sentence), ..alone })
    }

    /// Adds what follows from an event that has no earlier cause to name.
    fn with_moral(&self, sentence: Sentence) -> Sentence {
        let moral = match &self.event.kind {
            EventKind::ChannelClosed { client, close } => return error(client, close),
            EventKind::Received { queue, .. } if queue.starts_with(DIRECT_REPLY_TO) => "",
            EventKind::Received { .. } if self.before(is_auto_ack).is_some() => {
                " With auto-ack, the queue has already forgotten it."
            }
            EventKind::Received { .. } if self.awaits_ack() => {
                " The queue keeps its own copy until it is acked."
            }
            EventKind::Worked { times: 2.., .. } => " Only an idempotent consumer skips a repeat.",
            EventKind::Worked { .. } if self.awaits_ack() => {
                " The broker will not know until the ack arrives."
            }
            EventKind::Returned { .. } => " It was mandatory, and reached no queue.",
            EventKind::Sent { attempt: 2.., .. } if self.before(is_refusal).is_none() => {
                " It was never confirmed, so it may now arrive twice."
            }
            EventKind::Settling { .. } => " The queue acts on it only when it arrives.",
            EventKind::Fault { kind, .. } => match kind {
                FaultKind::ConsumerHang => " What it holds stays unacked until the consumer timeout.",
                FaultKind::ConsumerDisconnect => UNNOTICED,
                FaultKind::PublisherCrash => " It remembers only what is in an outbox.",
                FaultKind::BrokerRestart => {
                    " Only quorum queues, and persistent messages in durable ones, survive."
                }
                FaultKind::BrokerCrash => " Only what it had already stored survives.",
                FaultKind::ReplicaDown => " A quorum queue works as long as two of its three are up.",
                _ => "",
            },
            _ => "",
        };
        sentence.and(moral, &[])
    }

    fn routed(&self) -> Option<Line> {
        let EventKind::Arrived { message, .. } = &self.before(is_arrival)?.kind else { return None };
        let mut queues: Vec<&str> = Vec::new();
        for event in self.events.range(..=self.index).rev().take(REACH) {
            match &event.kind {
                _ if event.step != self.event.step => break,
                EventKind::Broker(broker::Event::Enqueued { queue, dead_letter_from: None, .. })
                    if event.job == self.event.job =>
                {
                    queues.insert(0, queue)
                }
                _ => {}
            }
        }
        let sentence = match &*message.exchange {
            "" => say("The default exchange routed {}", &[&self.it]),
            exchange => say("{name} routed {}", &[exchange, &self.it]),
        };
        let sentence = match queues[..] {
            [queue] => sentence.and(" to {name}", &[queue]),
            [first, second] => sentence.and(" to {name} and {name}", &[first, second]),
            _ => sentence.and(" to {} queues", &[&queues.len().to_string()]),
        };
        Some(Line { tone: Tone::Plain, tag: "routed", sentence: sentence.and(".", &[]) })
    }

    fn first_delivery(&self, consumer: &str, queue: &str) -> Option<Line> {
        self.before(is_arrival).filter(|arrival| arrival.step == self.event.step)?;
        let template = "{} was routed to {name}, which gave it straight to {name}.";
        let sentence = say(template, &[&self.it, queue, client_name(consumer)]);
        Some(Line { tone: Tone::Plain, tag: "delivered", sentence })
    }

    fn second_delivery(&self, consumer: &str, queue: &str) -> Option<Line> {
        let requeue =
            self.before(|kind| matches!(kind, EventKind::Broker(broker::Event::Requeued { .. })))?;
        let EventKind::Broker(broker::Event::Requeued { conn, cause, .. }) = &requeue.kind else {
            return None;
        };
        let sentence = requeue_cause(*cause, conn, &self.it)
            .and(", so {name} gave it to {name}", &[queue, client_name(consumer)])
            .and(if **conn == *consumer { " again." } else { "." }, &[]);
        let worked = self.before(|kind| matches!(kind, EventKind::Worked { .. })).is_some();
        let warning =
            if worked { " Its work is already done: doing it again makes a duplicate." } else { "" };
        Some(Line { tone: Tone::Warn, tag: "requeued", sentence: sentence.and(warning, &[]) })
    }

    fn dead_letter(&self, queue: &str) -> Option<Line> {
        let death = describe(self.before(is_removal)?, &self.it);
        Some(Line { sentence: death.sentence.and(" It is now in {name}.", &[queue]), ..death })
    }

    fn acked(&self, queue: &str) -> Option<Line> {
        let ack = self.before(|kind| matches!(kind, EventKind::Settling { .. }))?;
        let EventKind::Settling { client, .. } = &ack.kind else { return None };
        let sentence = say("{name} acked {}, so {name} forgot it.", &[client_name(client), &self.it, queue]);
        Some(Line { tone: Tone::Good, tag: "acked", sentence })
    }

    fn confirmed(&self, publisher: &str) -> Option<Line> {
        use broker::Event::*;
        let cause = self.before(|kind| {
            matches!(kind, EventKind::Broker(Stored { .. } | Enqueued { .. } | Unroutable { .. }))
        })?;
        let EventKind::Broker(cause) = &cause.kind else { return None };
        let sentence = say("The broker confirmed {} to {name}", &[&self.it, publisher]);
        let (tone, sentence) = match cause {
            Stored { queue, replicas: Some(_), .. } => {
                (Tone::Good, sentence.and(" once a majority of {name}’s replicas had stored it.", &[queue]))
            }
            Stored { queue, .. } => (Tone::Good, sentence.and(" once {name} had stored it.", &[queue])),
            Enqueued { queue, .. } => (Tone::Good, sentence.and(" once {name} had it in memory.", &[queue])),
            Unroutable { returned: true, .. } => {
                (Tone::Warn, sentence.and(" just after returning it: it reached no queue.", &[]))
            }
            _ => (Tone::Bad, sentence.and(", though it reached no queue.", &[])),
        };
        let holder = self.before(|kind| {
            matches!(
                kind,
                EventKind::Received { .. } | EventKind::Settling { .. } | EventKind::Vanished { .. }
            )
        });
        let sentence = match holder.map(|event| &event.kind) {
            Some(EventKind::Received { client, .. }) => {
                sentence.and(" {name} now holds it.", &[client_name(client)])
            }
            _ => sentence,
        };
        Some(Line { tone, tag: "confirmed", sentence })
    }

    fn recreated(&self, queue: &str) -> Option<Line> {
        self.world.broker().query_queue(queue)?;
        let mut of_its_step = self.events.iter().rev().take_while(|event| event.step >= self.event.step);
        let dropped = of_its_step.any(|event| match &event.kind {
            EventKind::Broker(broker::Event::Removed {
                queue: from,
                cause: Removal::QueueDeleted { .. },
                ..
            }) => **from == *queue,
            _ => false,
        });
        let sentence = say("{name} was deleted and declared again.", &[queue])
            .and(if dropped { " Its messages were dropped." } else { " It had no messages to drop." }, &[]);
        Some(Line { tone: Tone::Warn, tag: "recreated", sentence })
    }

    /// A reconnect follows a channel error too soon for the error to be read, so the error stays.
    fn reconnected(&self, name: &str) -> Option<Line> {
        let cause = self.earlier(&|event| match &event.kind {
            EventKind::ChannelClosed { client, .. } | EventKind::Resumed { client } => **client == *name,
            EventKind::Fault { target, .. } => target.is_empty() || **target == *name,
            kind => matches!(kind, EventKind::Edited),
        })?;
        let EventKind::ChannelClosed { close, .. } = &cause.kind else { return None };
        let (tone, tag) = classify(&cause.kind);
        Some(Line { tone, tag, sentence: error(name, close).and(" {name} has since reconnected.", &[name]) })
    }

    fn gave_up(&self, alone: &Line) -> Option<Line> {
        let refusal = describe(self.before(is_refusal)?, &self.it).sentence;
        Some(Line { sentence: refusal.and(" It will not be sent again.", &[]), ..*alone })
    }

    fn lost(&self) -> Option<Line> {
        let cause =
            self.before(|kind| drop_reason(kind).is_some() || matches!(kind, EventKind::Vanished { .. }))?;
        let blow =
            self.earlier(&|event| event.step == cause.step && matches!(event.kind, EventKind::Fault { .. }));
        let sentence = match (&cause.kind, blow.map(|event| &event.kind)) {
            (EventKind::Vanished { what, .. }, Some(EventKind::Fault { kind, target })) => {
                let why = match what {
                    Casualty::Held { .. } | Casualty::DeliveryOnWire
                        if self.before(is_auto_ack).is_some() =>
                    {
                        " before the work for {} was done, and auto-ack had already removed it from the queue."
                    }
                    Casualty::Held { .. } if self.before(is_forgotten).is_some() => {
                        " after acking {} but before doing its work."
                    }
                    Casualty::Held { .. } | Casualty::DeliveryOnWire => {
                        " before the work for {} was done, and the queue no longer had a copy."
                    }
                    _ => " before {} reached a queue, and nothing will send it again.",
                };
                fault_clause(*kind, target).and(why, &[&self.it])
            }
            _ => describe(cause, &self.it).sentence,
        };
        let sentence =
            match self.before(|kind| matches!(kind, EventKind::Confirmed { .. })).map(|event| &event.kind) {
                Some(EventKind::Confirmed { client }) => {
                    sentence.and(" It is lost, though {name} got a confirm.", &[client])
                }
                _ => sentence.and(" It is lost, and nobody was told.", &[]),
            };
        Some(Line { tone: Tone::Bad, tag: "lost", sentence })
    }
}

fn error(client: &str, close: &broker::Close) -> Sentence {
    say("{name} got error {}. {}", &[client, &close.reply_code.to_string(), explain_error(&close.reply_text)])
}

fn is_arrival(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Arrived { .. })
}

fn is_refusal(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Nacked { .. } | EventKind::Returned { .. })
}

fn is_direct_reply(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Received { queue, .. } if queue.starts_with(DIRECT_REPLY_TO))
}

fn is_removal(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Broker(broker::Event::Removed { .. }))
}

fn is_auto_ack(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Broker(broker::Event::Removed { cause: Removal::AutoAcked, .. }))
}

fn is_forgotten(kind: &EventKind) -> bool {
    is_auto_ack(kind) || matches!(kind, EventKind::Settling { .. })
}
