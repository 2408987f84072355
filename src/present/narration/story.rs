//! Ties an event to its cause, and to what has come of it since.

use std::collections::{BTreeSet, VecDeque};

use super::blame::{UNNOTICED, describe_with_fault};
use super::delays::hopeless_route;
use super::errors::explain_error;
use super::losses::losses;
use super::outside::{has_marker, is_real};
use super::publishing::is_arrival;
use super::retries::is_ack_of_retry;
use super::trail::{Trail, gather};
use super::wording::{
    Line, Tone, UNCOUNTED, classify, client_name, describe, drop_reason, requeue_cause, subject,
};
use crate::broker::{self, CopyId, DIRECT_REPLY_TO, Name, QueueType, Removal};
use crate::present::sentence::{Sentence, say};
use crate::present::words::{counted, duration, grouped};
use crate::scenario::{FaultKind, Queue};
use crate::sim::{Event, EventKind, Timeline, World};

/// Tells one event of the timeline's log. Whatever it says in the present tense holds at the playhead.
pub fn tell(timeline: &Timeline, index: usize) -> Line {
    let log = timeline.events();
    let (events, at) = gather(log, index);
    Story {
        timeline,
        world: timeline.world(),
        log,
        index,
        trail: Trail::new(&events, at),
        it: subject(&log[index]),
    }
    .line()
}

pub struct Story<'a> {
    pub timeline: &'a Timeline,
    pub world: &'a World,
    log: &'a VecDeque<Event>,
    index: usize,
    pub trail: Trail<'a>,
    /// What to call the message.
    pub it: String,
}

impl Story<'_> {
    fn line(&self) -> Line {
        use broker::Event::*;
        let event = self.trail.event();
        let linked = match &event.kind {
            EventKind::Broker(Delivered { conn: client, redelivered: true, .. })
            | EventKind::Received { client, redelivered: true, .. } => self.second_delivery(client),
            EventKind::Broker(Delivered { conn, queue, .. }) => {
                self.came_due().or_else(|| self.first_delivery(conn, queue))
            }
            EventKind::Broker(DelayEnded { .. } | Enqueued { .. }) if let Some(line) = self.came_due() => {
                Some(line)
            }
            EventKind::Broker(Enqueued { queue, dead_letter_from: Some(from), .. }) => {
                self.dead_letter(from, queue)
            }
            EventKind::Broker(Enqueued { .. }) => self.routed(),
            EventKind::Broker(Removed { copy, .. }) if copy.reader.is_some() => None,
            EventKind::Broker(Removed { cause: Removal::Acked, queue, .. }) => self.acked(queue),
            EventKind::Broker(Removed { cause, queue, .. }) => self.dropped_together(queue, *cause),
            EventKind::Recreated { node } => Some(self.recreated(&node.name)),
            EventKind::Resumed { client } => self.reconnected(client),
            EventKind::Confirmed { client } => self.refusal(client).or_else(|| self.confirmed(client)),
            EventKind::Nacked { client }
            | EventKind::Returned { client, .. }
            | EventKind::GaveUp { client, .. } => self.refusal(client),
            EventKind::Worked { client, times }
                if is_real(self.timeline, client) && !has_marker(self.timeline, client, event.at) =>
            {
                self.counted_as_done(client, *times)
            }
            EventKind::Sent { attempt: 2.., client } if !is_real(self.timeline, client) => self.resent(),
            EventKind::Worked { .. } => self.trail.latest(is_direct_reply).map(|reply| self.describe(reply)),
            EventKind::Lost { .. } => losses(self.log, event.step).map(|(line, _)| Line {
                sentence: line.sentence.then(hopeless_route(self.timeline, event.step)),
                ..line
            }),
            _ => None,
        };
        linked.unwrap_or_else(|| {
            let alone = describe_with_fault(self.timeline, event, &self.it);
            Line { sentence: self.with_moral(alone.sentence), ..alone }
        })
    }

    pub fn describe(&self, trail: Trail) -> Line {
        describe(trail.event(), &self.it)
    }

    /// How many events of this one's step fit. `None` if the log no longer holds the whole step.
    fn count_kinds_in_step(&self, step: u64, fits: impl Fn(&EventKind) -> bool) -> Option<u64> {
        let start = self.log.partition_point(|event| event.step < step);
        let events = self.log.range(start..).take_while(|event| event.step == step);
        (start > 0).then(|| events.filter(|event| fits(&event.kind)).count() as u64)
    }

    /// The same for the broker's events. A message that leaves a stream counts once, however many readers hold it.
    fn count_in_step(&self, step: u64, fits: impl Fn(&broker::Event) -> bool) -> Option<u64> {
        self.count_kinds_in_step(step, |kind| match kind {
            EventKind::Broker(broker::Event::Removed { copy, .. }) if copy.reader.is_some() => false,
            kind => matches!(kind, EventKind::Broker(event) if fits(event)),
        })
    }

    /// " 3 more … with it.", if the step of `trail` did the same to other messages.
    fn others(&self, trail: Trail, did: &str, fits: impl Fn(&broker::Event) -> bool) -> Sentence {
        match self.count_in_step(trail.event().step, fits) {
            Some(all @ 2..) => say(" {} more {} with it.", &[&grouped(all - 1), did]),
            _ => Sentence::default(),
        }
    }

    fn others_requeued(&self, requeue: Trail, consumer: &Name) -> Sentence {
        self.others(
            requeue,
            "went back",
            |it| matches!(it, broker::Event::Requeued { conn, .. } if conn == consumer),
        )
    }

    /// Adds what follows from an event that has no earlier cause to name.
    fn with_moral(&self, sentence: Sentence) -> Sentence {
        let handover = |client: &str| self.trail.handover_to(client);
        let version = self.world.scenario().rabbitmq;
        let moral = match self.trail.kind() {
            EventKind::Broker(broker::Event::Delivered { redelivered: true, message, .. })
                if version.counts_only_failures()
                    && message.properties.headers.as_ref().is_some_and(|it| it.contains_key("x-death")) =>
            {
                " A dead letter keeps the count of its earlier failures."
            }
            EventKind::Fault { kind: FaultKind::ConsumerHang, .. } if version.times_out_by_cancel() => {
                " Only a quorum queue takes back what it holds, at the consumer timeout."
            }
            EventKind::ChannelClosed { client, close } => return error(client, close),
            EventKind::Broker(broker::Event::Requeued { conn, copy, .. }) => {
                let is_done = self.is_done(copy);
                return sentence
                    .and(
                        if is_done {
                            " Its work has been done, so it counts as done, not as waiting."
                        } else {
                            ""
                        },
                        &[],
                    )
                    .then(self.others_requeued(self.trail, conn));
            }
            EventKind::Overtaken { queue, reader } => {
                let alike = |it: &EventKind| matches!(it, EventKind::Overtaken { queue: from, reader: to } if (from, to) == (queue, reader));
                return match self.count_kinds_in_step(self.trail.event().step, alike) {
                    Some(all @ 2..) => sentence.and(" {} more went the same way.", &[&grouped(all - 1)]),
                    _ => sentence,
                };
            }
            EventKind::KeptOffset { .. } => " On its next connection it starts after that.",
            EventKind::Received { client, .. } | EventKind::Worked { client, times: ..=1 }
                if handover(client).is_some_and(|it| it.copy.reader.is_some()) =>
            {
                " The stream keeps it for other readers."
            }
            EventKind::Received { queue, .. } if queue.starts_with(DIRECT_REPLY_TO) => "",
            EventKind::Received { client, .. } => match handover(client) {
                Some(it) if it.was_removed_as(Removal::AutoAcked) => {
                    " With auto-ack, the queue has already forgotten it."
                }
                Some(it) if it.is_unacked() => " The queue keeps its own copy until it is acked.",
                _ => "",
            },
            EventKind::Worked { client, .. } if is_real(self.timeline, client) => "",
            EventKind::Worked { times: 2.., .. } => " Only an idempotent consumer skips a repeat.",
            EventKind::Worked { client, .. }
                if handover(client)
                    .is_some_and(|it| it.is_unacked() && !self.trail.since(it.trail).any(is_settling)) =>
            {
                " The broker will not know until the ack arrives."
            }
            EventKind::Settling { .. } => " The queue acts on it only when it arrives.",
            // A program has its own heartbeat, and its own ways to remember.
            EventKind::Fault { kind, target } if self.world.scenario().program(target).is_some() => {
                if *kind == FaultKind::ConsumerDisconnect { UNNOTICED } else { "" }
            }
            EventKind::Fault { kind: kind @ FaultKind::ConsumerDisconnect, .. } => {
                let wait =
                    duration(self.world.heartbeat_timeout_ms()).replace(" 0 s", "").replace(".0 s", " s");
                return sentence.and(fault_moral(*kind), &[]).and(" Here that takes {}.", &[&wait]);
            }
            EventKind::Fault { kind, .. } if self.world.scenario().queues.iter().any(Queue::is_stream) => {
                moral_with_streams(*kind)
            }
            EventKind::Fault { kind, .. } => fault_moral(*kind),
            _ => "",
        };
        sentence.and(moral, &[])
    }

    /// A real program's work cannot be seen, so its ack stands for it.
    fn counted_as_done(&self, client: &str, times: u32) -> Option<Line> {
        let template = match self.trail.handover_to(client)?.was_removed_as(Removal::AutoAcked) {
            true => "{name} took {} with automatic acks, so it counts as {}.",
            false => "{name} acked {}, so it counts as {}.",
        };
        let sentence = say(template, &[client, &self.it, if times > 1 { "done once more" } else { "done" }]);
        Some(Line { sentence, ..self.describe(self.trail) })
    }

    fn first_delivery(&self, consumer: &str, queue: &str) -> Option<Line> {
        self.trail.latest(is_arrival).filter(|arrival| arrival.event().step == self.trail.event().step)?;
        let template = "{} was routed to {name}, which gave it straight to {name}.";
        let sentence = say(template, &[&self.it, queue, client_name(consumer)]);
        Some(Line { tone: Tone::Plain, tag: "delivered", sentence })
    }

    fn is_done(&self, copy: &CopyId) -> bool {
        let job = self.world.job(copy.label.into());
        let mut fates = job.iter().flat_map(|job| &job.fates);
        fates.any(|fate| fate.queue.as_ref() == Some(&copy.first_queue) && fate.work_runs > 0)
    }

    fn second_delivery(&self, consumer: &Name) -> Option<Line> {
        use broker::Event::{Delivered, Enqueued, Requeued};
        let handover = self.trail.handover_to(consumer)?;
        let requeue = handover.trail.back().skip(1).find(|trail| {
            matches!(trail.kind(), EventKind::Broker(Requeued { queue, .. } | Delivered { queue, .. } | Enqueued { queue, .. })
                if queue == handover.queue)
        })?;
        let EventKind::Broker(Requeued { conn, cause, delay_ms, is_uncounted, .. }) = requeue.kind() else {
            return None;
        };
        let sentence = requeue_cause(*cause, conn, &self.it)
            .and(", so {name} gave it to {name}", &[handover.queue, client_name(consumer)])
            .and(if conn == consumer { " again" } else { "" }, &[])
            .then(delay_ms.map(|ms| say(", after a retry delay of {}", &[&duration(ms)])).unwrap_or_default())
            .and(".", &[])
            .and(if *is_uncounted { UNCOUNTED } else { "" }, &[]);
        let done_since =
            requeue.later().any(|kind| matches!(kind, EventKind::Worked { .. } | EventKind::Skipped { .. }));
        let warning = if self.is_done(handover.copy) && !done_since {
            " Its work is already done: doing it again makes a duplicate."
        } else {
            ""
        };
        let sentence = sentence.and(warning, &[]).then(self.others_requeued(requeue, conn));
        Some(Line { tone: Tone::Warn, tag: "requeued", sentence })
    }

    fn dead_letter(&self, from: &Name, to: &Name) -> Option<Line> {
        use broker::Event::{Delivered, Enqueued, Refused, Removed, Stored};
        let death = self.trail.latest(
            |kind| matches!(kind, EventKind::Broker(Removed { queue, .. } | Refused { queue, .. }) if queue == from),
        )?;
        let has_left = (self.trail.later())
            .any(|kind| matches!(kind, EventKind::Broker(Removed { queue, .. } | Delivered { queue, .. }) if queue == to));
        // A quorum queue shows a message only once it has stored it.
        let is_unstored =
            self.world.broker().query_settings(to).is_some_and(|it| it.queue_type == QueueType::Quorum)
                && !self
                    .trail
                    .later()
                    .any(|kind| matches!(kind, EventKind::Broker(Stored { queue, .. }) if queue == to));
        let others = self.others(self.trail, "went", |it| {
            matches!(it, Enqueued { queue, dead_letter_from: Some(source), .. } if queue == to && source == from)
        });
        let line = self.describe(death);
        let sentence = line.sentence.and(
            if has_left || is_unstored { " It went to {name}." } else { " It is now in {name}." },
            &[to],
        );
        Some(Line { sentence: sentence.then(others), ..line })
    }

    fn acked(&self, queue: &Name) -> Option<Line> {
        use broker::Event::{Delivered, Removed};
        let client = self.trail.back().find_map(|trail| match trail.kind() {
            EventKind::Broker(Delivered { queue: from, conn, .. }) if from == queue => Some(conn),
            _ => None,
        })?;
        let others =
            self.others(self.trail, "went", |it| matches!(it, Removed { cause: Removal::Acked, .. }));
        let sentence = say("{name} acked {}, so {name} forgot it.", &[client_name(client), &self.it, queue]);
        if is_ack_of_retry(self.trail) {
            let sentence = sentence.and(" The work failed, and the republished copy took its place.", &[]);
            return Some(Line { tone: Tone::Plain, tag: "acked", sentence });
        }
        Some(Line { tone: Tone::Good, tag: "acked", sentence: sentence.then(others) })
    }

    /// Counts the messages that one step dropped from a queue for one reason, if there were several.
    fn dropped_together(&self, from: &Name, reason: Removal) -> Option<Line> {
        let why = drop_reason(self.trail.kind())?;
        let alike = |it: &_| matches!(it, broker::Event::Removed { queue, cause, .. } if queue == from && *cause == reason);
        let messages = match self.count_in_step(self.trail.event().step, alike) {
            Some(..2) => return None,
            Some(count) => counted(count, "message"),
            None => "more messages than the log can hold".into(),
        };
        let sentence = match reason {
            Removal::Purged => say("{name} was purged of {}.", &[from, &messages]),
            Removal::QueueDeleted { .. } => say("{name} was deleted with {} in it.", &[from, &messages]),
            _ => say("{name} dropped {}: {}.", &[from, &messages, why]),
        };
        Some(Line { tone: Tone::Warn, tag: "dropped", sentence })
    }

    fn recreated(&self, name: &Name) -> Line {
        let line = self.describe(self.trail);
        let dropped = self.count_in_step(self.trail.event().step, |it| {
            matches!(it, broker::Event::Removed { queue, cause: Removal::QueueDeleted { .. }, .. } if queue == name)
        });
        let sentence = match dropped {
            Some(0) => line.sentence.and(" No message was dropped.", &[]),
            Some(count) => {
                let sentence =
                    line.sentence.and(" Its messages were dropped. It held {}.", &[&grouped(count)]);
                match self.dropped_but_held(name) {
                    0 => sentence,
                    held => sentence.and(
                        " A consumer still has {} of them, which it can still work on.",
                        &[&grouped(held)],
                    ),
                }
            }
            None => line.sentence,
        };
        Line { sentence, ..line }
    }

    /// How many of the messages that this step dropped from a queue had been delivered, and are still in hand.
    fn dropped_but_held(&self, name: &Name) -> u64 {
        let step = self.trail.event().step;
        let consumers = self.world.scenario().consumers.iter();
        let held =
            consumers.filter_map(|it| self.world.consumer(&it.name, self.log.len())).flat_map(|it| it.held);
        let held: BTreeSet<_> = held.filter(|it| it.queue == *name).map(|it| it.job).collect();
        let dropped_and_held = self.count_in_step(step, |it| {
            matches!(it, broker::Event::Removed { queue, copy, cause: Removal::QueueDeleted { .. } }
                if queue == name && held.contains(&copy.label.into()))
        });
        dropped_and_held.unwrap_or(0)
    }

    /// A reconnect follows a channel error too soon for the error to be read, so the error stays.
    fn reconnected(&self, name: &str) -> Option<Line> {
        let cause = self.log.range(..self.index).rfind(|event| match &event.kind {
            EventKind::ChannelClosed { client, .. }
            | EventKind::Cancelled { client, .. }
            | EventKind::Resumed { client } => **client == *name,
            EventKind::Fault { target, .. } => target.is_empty() || **target == *name,
            kind => matches!(kind, EventKind::Edited),
        })?;
        let sentence = match &cause.kind {
            EventKind::ChannelClosed { close, .. } => error(name, close),
            EventKind::Cancelled { queue, .. } => {
                say("{name} cancelled {name} for passing the consumer timeout.", &[queue, name])
            }
            _ => return None,
        };
        let (tone, tag) = classify(&cause.kind);
        Some(Line { tone, tag, sentence: sentence.and(" {name} has since reconnected.", &[name]) })
    }
}

fn fault_moral(kind: FaultKind) -> &'static str {
    match kind {
        FaultKind::ConsumerHang => " What it holds stays unacked until the consumer timeout.",
        FaultKind::ConsumerDisconnect => UNNOTICED,
        FaultKind::PublisherCrash => " It remembers only what is in an outbox.",
        FaultKind::BrokerRestart => " Only quorum queues, and persistent messages in durable ones, survive.",
        FaultKind::BrokerCrash => " Only what it had already written survives.",
        FaultKind::PowerCut => {
            " A classic queue confirms before the disk has a message, so it can lose even that. A quorum queue waits for the disk."
        }
        FaultKind::ReplicaDown => " A quorum queue works as long as two of its three are up.",
        FaultKind::ConsumerCrash | FaultKind::WorkFails | FaultKind::PublisherDisconnect => "",
    }
}

fn moral_with_streams(kind: FaultKind) -> &'static str {
    match kind {
        FaultKind::BrokerRestart => {
            " Streams and quorum queues survive, and so do persistent messages in durable queues."
        }
        FaultKind::PowerCut => {
            " A stream confirms before the disk has a message, as a classic queue does, so it can lose even that."
        }
        kind => fault_moral(kind),
    }
}

fn error(client: &str, close: &broker::Close) -> Sentence {
    say("{name} got error {}. {}", &[client, &close.reply_code.to_string(), explain_error(&close.reply_text)])
}

fn is_settling(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Settling { .. })
}

fn is_direct_reply(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Received { queue, .. } if queue.starts_with(DIRECT_REPLY_TO))
}
