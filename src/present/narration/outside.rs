//! Sentences for what real programs do.

use super::errors::explain_error;
use super::{Line, Tone, describe};
use crate::broker::TRANSIENT_SHARED_QUEUES;
use crate::present::sentence::{Sentence, say};
use crate::sim::{Ending, Event, EventKind, News, Timeline};

/// Whether the client is a real program, of which only the frames are known.
pub fn is_real(timeline: &Timeline, client: &str) -> bool {
    let scenario = timeline.world().scenario();
    let is_simulated = scenario.publisher(client).is_some() || scenario.consumer(client).is_some();
    timeline.horizon().is_some() && !client.is_empty() && !is_simulated
}

/// [`describe`], claiming nothing about the inside of a real program.
pub fn describe_in(timeline: &Timeline, event: &Event, it: &str) -> Line {
    let line = describe(event, it);
    let (client, template) = match &event.kind {
        EventKind::Committed { client, .. } => (client, "{name} began to publish {}."),
        EventKind::Sent { client, attempt: 2.. } => {
            (client, "{name} published {} again, with the same message_id.")
        }
        EventKind::Worked { client, times: ..=1 } => {
            (client, "{name} acked {}, or took it with automatic acks, so it counts as done.")
        }
        EventKind::Worked { client, .. } => {
            (client, "{name} acked {} once more, or took it with automatic acks, so it counts as duplicated.")
        }
        _ => return line,
    };
    if is_real(timeline, client) { Line { sentence: say(template, &[client, it]), ..line } } else { line }
}

pub fn classify(news: &News) -> (Tone, &'static str) {
    match news {
        News::Started => (Tone::Plain, "started"),
        News::Finished(_) => (Tone::Plain, "ended"),
        News::Connected => (Tone::Plain, "connected"),
        News::Declared(_) => (Tone::Plain, "declared"),
        News::Bound { .. } => (Tone::Plain, "bound"),
        News::Subscribed { .. } => (Tone::Plain, "consuming"),
        News::Blocked(true) => (Tone::Warn, "blocked"),
        News::Blocked(false) => (Tone::Good, "unblocked"),
        News::Ended(Ending::Closed) => (Tone::Detail, "closed"),
        News::Ended(Ending::Dropped(_) | Ending::BrokerStopped) => (Tone::Warn, "disconnected"),
        News::Ended(Ending::Cut) => (Tone::Bad, "fault"),
        News::Ended(Ending::Refused(_)) => (Tone::Bad, "connection error"),
    }
}

pub fn sentence(client: &str, news: &News) -> Sentence {
    let by = |template| say(template, &[client]);
    match news {
        News::Started => by("{name} started."),
        News::Finished(_) => by("{name} ended."),
        News::Connected => by("{name} connected."),
        News::Declared(node) => {
            say("{name} declared the {} {name}.", &[client, node.kind.word(), &node.name])
        }
        News::Bound { source, destination, routing_key } => {
            let bound = say("{name} bound {name} to {name}", &[client, &destination.name, source]);
            if routing_key.is_empty() {
                bound.and(".", &[])
            } else {
                bound.and(" with {code}.", &[routing_key])
            }
        }
        News::Subscribed { queue, no_ack: false } => say("{name} consumes from {name}.", &[client, queue]),
        News::Subscribed { queue, no_ack: true } => say(
            "{name} consumes from {name} with automatic acks, so a message counts as done once it is sent.",
            &[client, queue],
        ),
        News::Blocked(true) => {
            by("The broker is low on memory, so it has stopped reading what {name} publishes.")
        }
        News::Blocked(false) => by("{name} may publish again."),
        News::Ended(Ending::Closed) => by("{name} closed its connection."),
        News::Ended(Ending::Dropped(None)) => by("{name} went away without closing its connection."),
        News::Ended(Ending::Dropped(Some(cause))) => {
            say("The broker hung up on {name} because {}.", &[client, cause])
        }
        News::Ended(Ending::Cut) => by("{name}’s connection was cut."),
        News::Ended(Ending::Refused(close)) if close.reply_text.contains(TRANSIENT_SHARED_QUEUES) => {
            say("{name} got error 541. {}", &[client, explain_error(&close.reply_text)])
        }
        News::Ended(Ending::Refused(close)) => {
            say("The broker closed {name}’s connection: {code}.", &[client, &close.reply_text])
        }
        News::Ended(Ending::BrokerStopped) => by("{name} lost its connection as the broker stopped."),
    }
}
