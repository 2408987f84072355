//! One sentence for each event, read on its own.

use super::{delays, outside, retries, streams};
use crate::broker::{
    self, DIRECT_REPLY_TO, DeadLetter, DeathReason, DelayEnd, Removal, RequeueCause, Unsimulated,
};
use crate::present::sentence::{Sentence, say};
use crate::present::words::{counted, duration, grouped};
use crate::scenario::FaultKind;
use crate::sim::{Casualty, Event, EventKind, Failure, Settlement};

pub const UNCOUNTED: &str = " On 4.3 that does not count toward the delivery limit.";

/// How an event reads, from least to most important.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    /// A step that the next one implies.
    Detail,
    Plain,
    Good,
    Warn,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Detail | Self::Plain => "",
            Self::Good => "ok",
            Self::Warn => "warn",
            Self::Bad => "bad",
        }
    }

    /// [`Self::class`] for a tag or a note, which is dim unless it has a colour.
    pub fn class_or_dim(self) -> &'static str {
        if self > Self::Plain { self.class() } else { "dim" }
    }
}

/// An event in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub tone: Tone,
    /// A word or two that says what the tone's colour says.
    pub tag: &'static str,
    pub sentence: Sentence,
}

/// What a sentence calls the event's message.
pub fn subject(event: &Event) -> String {
    event.job.map_or_else(|| "a message".into(), |job| format!("message {}", job.0))
}

/// Words an event. `it` is what to call its message: [`subject`], or "it" within a journey.
pub fn describe(event: &Event, it: &str) -> Line {
    let (tone, tag) = classify(&event.kind);
    Line { tone, tag, sentence: client_sentence(&event.kind, it) }
}

/// Cheap enough to ask of every event in heavy traffic.
pub fn classify(kind: &EventKind) -> (Tone, &'static str) {
    use Tone::*;
    match kind {
        EventKind::Committed { outbox: true, .. } => (Plain, "saved"),
        EventKind::Committed { .. } => (Detail, "committed"),
        EventKind::Sent { attempt: ..=1, .. } => (Plain, "published"),
        EventKind::Sent { .. } => (Warn, "resent"),
        EventKind::Arrived { .. } => (Detail, "arrived"),
        EventKind::Broker(event) => classify_broker(event),
        EventKind::Confirmed { .. } => (Good, "confirmed"),
        EventKind::Nacked { .. } => (Warn, "nacked"),
        EventKind::Returned { .. } => (Warn, "returned"),
        EventKind::GaveUp { .. } => (Warn, "refused"),
        EventKind::Received { redelivered: true, .. } => (Warn, "redelivered"),
        EventKind::Received { .. } => (Plain, "received"),
        EventKind::Worked { times: ..=1, .. } => (Good, "done"),
        EventKind::Worked { .. } => (Bad, "duplicate"),
        EventKind::Skipped { .. } => (Good, "skipped"),
        EventKind::WorkFailed { .. } => (Warn, "failed"),
        EventKind::Retry { news, .. } => retries::classify(news),
        EventKind::Settling { .. } => (Plain, "settling"),
        EventKind::LeftUnacked { .. } => (Warn, "unsettled"),
        EventKind::Vanished { .. } => (Warn, "cut short"),
        EventKind::Lost { .. } => (Bad, "lost"),
        EventKind::Overtaken { .. } => (Warn, "unread"),
        EventKind::KeptOffset { .. } => (Plain, "offset kept"),
        EventKind::NothingToGet { .. } => (Plain, "empty"),
        EventKind::Fault { .. } => (Bad, "fault"),
        EventKind::Noticed { by_heartbeat: true, .. } => (Warn, "timed out"),
        EventKind::Noticed { .. } => (Detail, "disconnected"),
        EventKind::ChannelClosed { .. } => (Bad, "channel error"),
        EventKind::Cancelled { .. } => (Bad, "cancelled"),
        EventKind::Resumed { .. } | EventKind::BrokerUp | EventKind::ReplicaUp { .. } => (Good, "recovered"),
        EventKind::Recreated { .. } => (Warn, "recreated"),
        EventKind::Edited => (Detail, "edited"),
        EventKind::Outside { news, .. } => outside::classify(news),
    }
}

fn classify_broker(event: &broker::Event) -> (Tone, &'static str) {
    use Tone::*;
    use broker::Event::*;
    match event {
        Unroutable { .. } => (Warn, "unroutable"),
        ReplyDropped { .. } => (Warn, "reply dropped"),
        Delayed { returned: false, .. } => (Plain, "delayed"),
        Delayed { .. } => (Warn, "delayed"),
        DelayEnded { end: DelayEnd::Routed, .. } => (Plain, "due"),
        DelayEnded { .. } => (Warn, "dropped"),
        NotSimulated { .. } => (Warn, "not simulated"),
        Refused { .. } => (Warn, "queue full"),
        Enqueued { dead_letter_from: None, .. } => (Plain, "routed"),
        Enqueued { .. } => (Warn, "dead letter"),
        StoreWanted { .. } | Stored { .. } => (Detail, "storing"),
        Delivered { redelivered: true, .. } => (Warn, "redelivered"),
        Delivered { .. } => (Plain, "delivered"),
        Requeued { delay_ms: Some(_), .. } => (Warn, "delayed"),
        Requeued { .. } => (Warn, "requeued"),
        Removed { cause: Removal::Acked, .. } => (Good, "acked"),
        Removed { cause: Removal::AutoAcked, .. } => (Plain, "auto-acked"),
        Removed { cause: Removal::Died { dead_letter: DeadLetter::Routed, .. }, .. } => (Warn, "dead letter"),
        Removed { cause: Removal::Retention, .. } => (Detail, "retention"),
        Removed { cause: Removal::PassedOver(_), .. } => (Warn, "not requeued"),
        Removed { cause: Removal::Died { .. }, copy, .. } if copy.reader.is_some() => (Warn, "rejected"),
        Stream { what, .. } => streams::classify(what),
        Removed { .. } => (Warn, "dropped"),
        QueueDeleted { .. } => (Warn, "deleted"),
    }
}

/// Only a `reply_to` tells anybody the name of a server-named queue.
pub fn is_reply_to_own_queue(message: &broker::Message) -> bool {
    message.exchange.is_empty() && message.routing_key.starts_with(broker::SERVER_NAMED)
}

/// The Get button has no name of its own.
pub fn client_name(client: &str) -> &str {
    if client.is_empty() { "basic.get" } else { client }
}

fn client_sentence(kind: &EventKind, it: &str) -> Sentence {
    use EventKind::*;
    let by = |template, client: &str| say(template, &[client_name(client), it]);
    match kind {
        Committed { client, outbox: true, .. } => by("{name} saved {} in its outbox.", client),
        Committed { client, .. } => by("{name} committed {}, ready to send.", client),
        Sent { client, attempt: ..=1 } => by("{name} published {}.", client),
        Sent { client, attempt } => {
            by("{name} sent {} again", client).and(" (attempt {}).", &[&attempt.to_string()])
        }
        Arrived { message, .. } if message.exchange.is_empty() => {
            say("{} reached the default exchange with key {code}.", &[it, &message.routing_key])
        }
        // The exchange that it names may not exist.
        Arrived { message, .. } => say(
            "{} reached the broker, addressed to {name} with key {code}.",
            &[it, &message.exchange, &message.routing_key],
        ),
        Broker(event) => broker_sentence(event, it),
        Confirmed { client } => by("{name} got the broker’s confirm for {}.", client),
        Nacked { client } => by("{name} got a nack for {}: the broker did not take it.", client),
        Returned { client, reply_text } => {
            by("{name} got {} back", client).and(" with {code}.", &[reply_text])
        }
        GaveUp { client, attempts } => {
            by("{name} gave up on {}", client).and(" after {}.", &[&counted((*attempts).into(), "attempt")])
        }
        Received { client, queue, .. } if queue.starts_with(DIRECT_REPLY_TO) => {
            by("{name} received {} as a direct reply.", client)
        }
        Received { client, message, .. } if is_reply_to_own_queue(message) => {
            let reply = by("{name} received {} as a reply", client);
            match &message.properties.correlation_id {
                Some(id) => reply.and(". Its correlation_id, {name}, says to which request.", &[id]),
                None => reply.and(", with no correlation_id to say to which request.", &[]),
            }
        }
        Received { client, queue, redelivered, .. } => by("{name} received {}", client)
            .and(" from {name}", &[queue])
            .and(if *redelivered { ", flagged as redelivered." } else { "." }, &[]),
        Worked { client, times } if client.is_empty() => {
            by("{name} took {} from the queue with auto-ack, so the broker has forgotten it.", client)
                .and(" The ledger counts it as done{}.", &[if *times > 1 { " again" } else { "" }])
        }
        Worked { client, times: ..=1 } => by("{name} did the work for {}.", client),
        Worked { client, times: 2 } => by("{name} did the work for {} a second time.", client),
        Worked { client, times } => by("{name} did the work for {} again", client)
            .and(": that makes {} times.", &[&times.to_string()]),
        Skipped { client } => by("{name} skipped {}: it has seen that message_id before.", client),
        WorkFailed { client, cause } => by("{name} failed on {}", client).and(failure(*cause), &[]),
        Retry { client, news } => retries::sentence(client, news, it),
        Settling { client, how, multiple } => {
            say("{name} sent {} for {}", &[client_name(client), settlement(*how), it])
                .and(if *multiple { " and every earlier delivery." } else { "." }, &[])
        }
        LeftUnacked { client } => by("{name} moved on without acking {}.", client),
        Vanished { client, what } => by(casualty(*what), client),
        Lost { queue: None, .. } => say("{} is lost: no copy is left, and nobody was told.", &[it]),
        Lost { queue: Some(queue), reader: None } => {
            say("{} is lost to {name}, and nobody was told.", &[it, queue])
        }
        Lost { queue: Some(queue), reader: Some(reader) } => streams::lost(queue, reader, it),
        Overtaken { queue, reader } => streams::overtaken(queue, reader.as_deref(), it),
        KeptOffset { client, offset, .. } => {
            by("{name} wrote down the offset of {}", client).and(", which is {}.", &[&grouped(*offset)])
        }
        NothingToGet { queue } => by("{name} has no ready message to get.", queue),
        Fault { kind, target } => fault_clause(*kind, target).and(".", &[]),
        Noticed { client, by_heartbeat: true } => {
            by("The broker missed {name}’s heartbeats and closed its connection.", client)
        }
        Noticed { client, .. } => by("The broker saw {name}’s connection close.", client),
        ChannelClosed { client, close } => {
            say("The broker closed {name}’s channel: {code}.", &[client, &close.reply_text])
        }
        Cancelled { client, queue } => say(
            "{name} cancelled {name} for passing the consumer timeout. Its channel stayed open, but it is sent \
             nothing more until it subscribes again.",
            &[queue, client],
        ),
        Resumed { client } => by("{name} is back.", client),
        BrokerUp => say("The broker is back, with what it had stored.", &[]),
        ReplicaUp { queue } => by("A replica of {name} is back.", queue),
        Recreated { node } => say("{name} was deleted and declared again.", &[&node.name]),
        Edited => say("The board was edited.", &[]),
        Outside { client, news } => outside::sentence(client, news),
    }
}

fn broker_sentence(event: &broker::Event, it: &str) -> Sentence {
    use broker::Event::*;
    match event {
        Unroutable { exchange, returned, .. } => match &**exchange {
            "" => say("The default exchange found no queue for {}", &[it]),
            _ => say("{name} found no queue for {}", &[exchange, it]),
        }
        .and(if *returned { ", so the broker returned it." } else { ", so the broker dropped it." }, &[]),
        Enqueued { queue, .. } | Delivered { queue, .. } | Removed { queue, .. }
            if queue.starts_with(DIRECT_REPLY_TO) =>
        {
            say("The broker passed {} straight to the requester: a direct reply is never queued.", &[it])
        }
        ReplyDropped { .. } => say(
            "The broker dropped {}: it is a direct reply, and the channel that asked for it is gone.",
            &[it],
        ),
        Delayed { exchange, delay_ms, returned, .. } => delays::kept(exchange, it, *delay_ms, *returned),
        DelayEnded { exchange, end, .. } => delays::ended(exchange, it, *end),
        NotSimulated { name, what, .. } => say(not_simulated(*what), &[it, name]),
        Refused { queue, .. } => say("{name} is full, so it refused {}.", &[queue, it]),
        Enqueued { queue, dead_letter_from: None, .. } => say("{} was routed to {name}.", &[it, queue]),
        Enqueued { queue, dead_letter_from: Some(from), .. } => {
            say("{} reached {name} as a dead letter from {name}.", &[it, queue, from])
        }
        StoreWanted { queue, .. } => say("{name} began to store {}.", &[queue, it]),
        Stored { queue, replicas: None, .. } => {
            say("{name} wrote {} to its store, without waiting for the disk.", &[queue, it])
        }
        Stored { queue, replicas: Some(replicas), .. } => {
            say("{name} stored {} on {} of 3 replicas.", &[queue, it, &replicas.to_string()])
        }
        Delivered { queue, conn, redelivered, .. } => {
            say("{name} gave {} to {name}", &[queue, it, client_name(conn)])
                .and(if *redelivered { ", flagged as redelivered." } else { "." }, &[])
        }
        Requeued { queue, conn, cause, at_back, delay_ms, is_uncounted, .. } => {
            requeue_cause(*cause, conn, it)
                .and(", so {name} took it back", &[queue])
                .and(if *at_back { ", last in line." } else { "." }, &[])
                .then(
                    delay_ms
                        .map(|ms| say(" Delayed retry holds it for {}.", &[&duration(ms)]))
                        .unwrap_or_default(),
                )
                .and(if *is_uncounted { UNCOUNTED } else { "" }, &[])
        }
        Removed { queue, cause, copy } => (copy.reader.as_ref())
            .and_then(|reader| streams::end_of_delivery(*cause, queue, reader, it))
            .unwrap_or_else(|| removal(*cause, queue, it)),
        Stream { queue, what } => streams::sentence(queue, what, it),
        QueueDeleted { queue, automatic: true } => {
            say("The broker deleted {name}: it was a temporary queue.", &[queue])
        }
        QueueDeleted { queue, .. } => say("{name} was deleted.", &[queue]),
    }
}

/// A clause with no full stop.
pub fn fault_clause(kind: FaultKind, target: &str) -> Sentence {
    let template = match kind {
        FaultKind::ConsumerCrash | FaultKind::PublisherCrash => "{name} crashed",
        FaultKind::ConsumerHang => "{name} hung, still connected",
        FaultKind::ConsumerDisconnect => "{name}’s network was cut silently",
        FaultKind::WorkFails => "{name}’s work is set to fail",
        FaultKind::PublisherDisconnect => "{name}’s connection was reset",
        FaultKind::BrokerRestart => "The broker restarted",
        FaultKind::BrokerCrash => "The broker crashed",
        FaultKind::PowerCut => "The broker lost power",
        FaultKind::ReplicaDown => "A replica of {name} went down",
    };
    say(template, &[target])
}

/// The name of a kind of fault, for a list or a tick box.
pub fn fault_label(kind: FaultKind) -> &'static str {
    match kind {
        FaultKind::ConsumerCrash => "Consumer crashes",
        FaultKind::ConsumerHang => "Consumer hangs",
        FaultKind::ConsumerDisconnect => "Consumer is cut off",
        FaultKind::WorkFails => "Work fails",
        FaultKind::PublisherCrash => "Publisher crashes",
        FaultKind::PublisherDisconnect => "Publisher disconnects",
        FaultKind::BrokerRestart => "Broker restarts",
        FaultKind::BrokerCrash => "Broker crashes",
        FaultKind::PowerCut => "Broker loses power",
        FaultKind::ReplicaDown => "Replica goes down",
    }
}

/// A clause with no full stop.
pub fn requeue_cause(cause: RequeueCause, consumer: &str, it: &str) -> Sentence {
    let template = match cause {
        RequeueCause::Nacked => "{name} nacked {} with requeue",
        RequeueCause::Rejected => "{name} rejected {} with requeue",
        RequeueCause::Recovered => "{name} asked to recover {}",
        RequeueCause::ChannelClosed => "{name} closed its channel without acking {}",
        RequeueCause::ChannelError => "{name} lost its channel to an error while holding {}",
        RequeueCause::ConnectionLost => "{name} never acked {}",
        RequeueCause::ConsumerTimeout => "{name} held {} past the consumer timeout",
        RequeueCause::BrokerRestart => "The broker went down before {name} acked {}",
    };
    say(template, &[client_name(consumer), it])
}

fn removal(cause: Removal, queue: &str, it: &str) -> Sentence {
    let template = match cause {
        Removal::Acked => "{name} got the ack and forgot {}.",
        Removal::AutoAcked => "{name} forgot {} on sending, as auto-ack asks.",
        Removal::Died { reason, dead_letter } => return death(reason, dead_letter, queue, it),
        Removal::Purged => "{name} was purged, and {} went too.",
        Removal::Retention => "{name}’s retention deleted the segment that held {}.",
        Removal::PassedOver(_) => "{name} does not requeue {}.",
        Removal::QueueDeleted { .. } => "{name} was deleted, and {} went too.",
        Removal::NotPersistent => "{name} could not keep {} through the restart: it was not persistent.",
        Removal::QueueNotDurable => "{name} is not durable, so {} went down with the broker.",
        Removal::NotYetStored => "{name} had not yet stored {} when the broker crashed.",
        Removal::NotSynced => "{name} had written {}, but the power failed before it reached the disk.",
    };
    say(template, &[queue, it])
}

fn not_simulated(what: Unsimulated) -> &'static str {
    match what {
        Unsimulated::Queue => {
            "{} reached {name}. That queue is not simulated, so Warren follows it no further."
        }
        Unsimulated::Exchange => {
            "{} reached {name}. That exchange is not simulated, so Warren follows it no further."
        }
        Unsimulated::TooManyCopies => {
            "The dead letters of {} multiply too fast, so Warren follows them no further than {name}."
        }
    }
}

fn death(reason: DeathReason, dead_letter: DeadLetter, queue: &str, it: &str) -> Sentence {
    let cause = match reason {
        DeathReason::Rejected => "{} was rejected without requeue, so {name} ",
        DeathReason::Expired => "{} outlived its TTL, so {name} ",
        DeathReason::Maxlen => "{} did not fit the length limit, so {name} ",
        DeathReason::DeliveryLimit => "{} came back more often than the delivery limit allows, so {name} ",
    };
    let effect = match dead_letter {
        DeadLetter::NotConfigured => "dropped it: it has no dead-letter exchange.",
        DeadLetter::Routed => "dead-lettered it.",
        DeadLetter::ExchangeMissing => "dead-lettered it, to an exchange that does not exist.",
        DeadLetter::NoRoute => "dead-lettered it, but no binding there matched.",
        DeadLetter::Cycle => "dropped it: it would circle for ever with no rejection in the loop.",
    };
    say(cause, &[it, queue]).and(effect, &[])
}

fn failure(cause: Failure) -> &'static str {
    match cause {
        Failure::Share => ", as its failure rate decided.",
        Failure::EarlyAttempt => ", as its first attempts do.",
        Failure::Outage => " during the outage.",
        Failure::Poison => ", a poison message.",
        Failure::Fault => ".",
    }
}

fn settlement(how: Settlement) -> &'static str {
    match how {
        Settlement::Ack => "an ack",
        Settlement::Nack { requeue: true } => "a nack with requeue",
        Settlement::Nack { requeue: false } => "a nack without requeue",
        Settlement::Reject { requeue: true } => "a reject with requeue",
        Settlement::Reject { requeue: false } => "a reject without requeue",
    }
}

fn casualty(what: Casualty) -> &'static str {
    match what {
        Casualty::PublishOnWire => "{name}’s connection died with {} still on the wire.",
        Casualty::DeliveryOnWire => "{name}’s connection died before {} arrived.",
        Casualty::SettlementOnWire => "{name}’s answer for {} died on the wire.",
        Casualty::AnswerOnWire => "{name} never heard the broker’s answer for {}.",
        Casualty::Held { worked: true } => "{name} was holding {}, with the work already done.",
        Casualty::Held { worked: false } => "{name} was holding {}, and had not done the work.",
        Casualty::Unconfirmed => "{name} let go of {} without a confirm.",
    }
}

/// Why an event took a message off the board, in a few words. `None` if it did not.
pub fn drop_reason(kind: &EventKind) -> Option<&'static str> {
    use broker::Event::*;
    Some(match kind {
        EventKind::Broker(Unroutable { returned: false, .. }) => "no route",
        EventKind::Broker(DelayEnded { end: DelayEnd::NoRoute, .. }) => "no route",
        EventKind::Broker(DelayEnded { end: DelayEnd::NotYetStored, .. }) => "not yet stored",
        EventKind::Broker(ReplyDropped { .. }) => "requester gone",
        EventKind::Broker(Refused { .. }) => "queue full",
        EventKind::Overtaken { .. } => "deleted unread",
        // A stream's own copy tells whether the message is gone.
        EventKind::Broker(Removed { cause, copy, .. }) if copy.reader.is_none() => match cause {
            Removal::Acked
            | Removal::AutoAcked
            | Removal::Retention
            | Removal::PassedOver(_)
            | Removal::Died { dead_letter: DeadLetter::Routed, .. } => {
                return None;
            }
            Removal::Died { dead_letter: DeadLetter::Cycle, .. } => "dead-letter cycle",
            Removal::Died { dead_letter: DeadLetter::ExchangeMissing | DeadLetter::NoRoute, .. } => {
                "dead letter had no route"
            }
            Removal::Died { reason: DeathReason::Rejected, .. } => "rejected",
            Removal::Died { reason: DeathReason::Expired, .. } => "expired",
            Removal::Died { reason: DeathReason::Maxlen, .. } => "over max-length",
            Removal::Died { reason: DeathReason::DeliveryLimit, .. } => "past the delivery limit",
            Removal::Purged => "purged",
            Removal::QueueDeleted { .. } => "queue deleted",
            Removal::NotPersistent => "not persistent",
            Removal::QueueNotDurable => "queue not durable",
            Removal::NotYetStored => "not yet stored",
            Removal::NotSynced => "not yet on the disk",
        },
        _ => return None,
    })
}
