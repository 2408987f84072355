//! The words for what only happens in a stream.

use super::wording::{Tone, requeue_cause};
use crate::broker::{Reader, Removal, RequeueCause, RetentionLimit, StreamEvent};
use crate::present::sentence::{Sentence, say};
use crate::present::words::{counted, grouped};

pub fn classify(what: &StreamEvent) -> (Tone, &'static str) {
    match what {
        StreamEvent::Appended { .. } => (Tone::Plain, "appended"),
        StreamEvent::Subscribed { .. } => (Tone::Plain, "subscribed"),
        StreamEvent::Unsubscribed { .. } => (Tone::Detail, "unsubscribed"),
        StreamEvent::Trimmed { .. } => (Tone::Plain, "retention"),
        StreamEvent::Gone { .. } => (Tone::Detail, "gone"),
    }
}

pub fn sentence(stream: &str, what: &StreamEvent, it: &str) -> Sentence {
    match what {
        StreamEvent::Appended { offset, .. } => {
            say("{name} added {} to its log, at offset {}.", &[stream, it, &grouped(*offset)])
        }
        StreamEvent::Subscribed { reader, offset, is_filtered } => {
            say("{name} reads {name} from offset {}", &[&reader.to_string(), stream, &grouped(*offset)])
                .and(if *is_filtered { ", through a filter." } else { "." }, &[])
        }
        StreamEvent::Unsubscribed { reader, .. } => say(
            "{name} stopped reading {name}, which does not remember how far it got.",
            &[&reader.to_string(), stream],
        ),
        StreamEvent::Trimmed { start, messages, limit } => {
            let limit = if *limit == RetentionLimit::Age { "age" } else { "size" };
            let template = "{name} was past its limit on {}, so it deleted its oldest segment, with {}. \
                            It now starts at offset {}.";
            say(template, &[stream, limit, &counted(*messages, "message"), &grouped(*start)])
        }
        StreamEvent::Gone { start, end, .. } => say(
            "{name} no longer has the offsets from {} to {}.",
            &[stream, &grouped(*start), &grouped(end.saturating_sub(1))],
        ),
    }
}

/// How a delivery from a stream ended. `None` if it went with the stream or the broker.
pub fn end_of_delivery(cause: Removal, stream: &str, reader: &Reader, it: &str) -> Option<Sentence> {
    use RequeueCause::{Nacked, Recovered, Rejected};
    let reader = &reader.to_string();
    Some(match cause {
        Removal::Acked => say(
            "{name} acked {}. It stays in {name}, where an ack only asks for more.",
            &[reader, it, stream],
        ),
        Removal::Died { .. } => say(
            "{name} rejected {}. It stays in {name}: a stream has no dead letters.",
            &[reader, it, stream],
        ),
        Removal::PassedOver(cause @ (Nacked | Rejected | Recovered)) => {
            requeue_cause(cause, reader, it).and(", but {name} is a stream, and never requeues.", &[stream])
        }
        Removal::PassedOver(cause) => requeue_cause(cause, reader, it)
            .and(". {name} sends it again only if asked to start at its offset or before.", &[stream]),
        _ => return None,
    })
}

pub fn overtaken(stream: &str, reader: Option<&Reader>, it: &str) -> Sentence {
    let who = reader.map_or(say("anybody", &[]), |reader| say("{name}", &[&reader.to_string()]));
    say("{name}’s retention deleted {} before ", &[stream, it]).then(who).and(" had read it.", &[])
}

pub fn lost(stream: &str, reader: &Reader, it: &str) -> Sentence {
    say("{} is lost to {name}, which will not be sent it from {name}.", &[it, &reader.to_string(), stream])
}
