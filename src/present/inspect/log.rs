//! The events of a run, newest first, through a filter.

use crate::broker::{self, DeathReason, Removal};
use crate::present::narration::{Line, Tone, classify, describe_in, subject};
use crate::present::words::glimpse;
use crate::sim::{Event, EventKind, Settlement, Timeline};

const MOST_SHOWN: usize = 60;
/// While playing, a search reads only this many events back, so that it costs no frames.
const REACH_WHILE_PLAYING: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    Main,
    Problems,
    All,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Main, Self::Problems, Self::All];

    /// Its value in a list, and its words.
    pub fn choice(self) -> (&'static str, &'static str) {
        match self {
            Self::Main => ("", "Main events"),
            Self::Problems => ("problems", "Problems"),
            Self::All => ("all", "Every step"),
        }
    }

    fn least_tone(self) -> Tone {
        match self {
            Self::Main => Tone::Plain,
            Self::Problems => Tone::Warn,
            Self::All => Tone::Detail,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EventFilter {
    pub text: String,
    pub level: Level,
}

pub struct EventList<'a> {
    pub lines: Vec<(&'a Event, Line)>,
    /// Why the list ends where it does.
    pub note: &'static str,
}

impl EventFilter {
    pub fn apply<'a>(&self, timeline: &'a Timeline, is_moving: bool) -> EventList<'a> {
        let (events, wanted) = (timeline.events(), terms(&self.text));
        let reach = if is_moving && !wanted.is_empty() { REACH_WHILE_PLAYING } else { usize::MAX };
        let shown = events.iter().rev().filter(|event| classify(&event.kind).0 >= self.level.least_tone());
        let lines = shown.take(reach).map(|event| (event, describe_in(timeline, event, &subject(event))));
        let lines: Vec<_> =
            lines.filter(|(event, line)| mentions(event, line, &wanted)).take(MOST_SHOWN).collect();
        let note = match lines.len() {
            _ if events.is_empty() => "Nothing has happened yet.",
            MOST_SHOWN => "These are the latest. Filter, or go back in time, to see earlier ones.",
            _ if events.len() > reach => "Pause to search further back.",
            0 => "No event matches.",
            _ => "",
        };
        EventList { lines, note }
    }
}

/// The start of the body, for an event in which a client sends or gets it.
pub fn body_shown(timeline: &Timeline, event: &Event) -> Option<String> {
    let message = match &event.kind {
        EventKind::Received { message, .. } => message.clone(),
        EventKind::Sent { .. } => timeline.world().job(event.job?)?.message,
        _ => return None,
    };
    Some(glimpse(message.body.as_bytes()))
}

/// The words to look for. A number stays with the word before it, as in "message 2".
fn terms(text: &str) -> Vec<String> {
    let mut terms: Vec<String> = Vec::new();
    for word in text.to_lowercase().split_whitespace() {
        match terms.last_mut() {
            Some(last) if word.parse::<u64>().is_ok() => *last = format!("{last} {word}"),
            _ => terms.push(word.into()),
        }
    }
    terms
}

/// Every term must be there, in any order. "message 2" does not find message 20.
fn mentions(event: &Event, line: &Line, terms: &[String]) -> bool {
    if terms.is_empty() {
        return true;
    }
    let text = [line.tag, &line.sentence.text(), keywords(&event.kind)].join(" ").to_lowercase();
    let is_digit = |character: char| character.is_ascii_digit();
    terms.iter().all(|term| {
        text.split(term).skip(1).any(|after| !(term.ends_with(is_digit) && after.starts_with(is_digit)))
    })
}

/// RabbitMQ's own words for an event, which its sentence may put more plainly.
fn keywords(kind: &EventKind) -> &'static str {
    use broker::Event::{Delivered, Enqueued, Refused, Removed, Requeued, Unroutable};
    match kind {
        EventKind::Broker(Delivered { redelivered: true, .. })
        | EventKind::Received { redelivered: true, .. } => {
            "basic.deliver redelivered redelivery redeliveries"
        }
        EventKind::Broker(Delivered { .. }) | EventKind::Received { .. } => "basic.deliver delivery",
        EventKind::Sent { .. } => "basic.publish",
        EventKind::Retry { .. } => "retry retried retries",
        EventKind::Confirmed { .. } => "basic.ack",
        EventKind::Nacked { .. } => "basic.nack",
        EventKind::Returned { .. } | EventKind::Broker(Unroutable { returned: true, .. }) => {
            "basic.return mandatory"
        }
        EventKind::Settling { how: Settlement::Ack, .. } => "basic.ack acknowledged acknowledgement",
        EventKind::Worked { times: 2.., .. } => "duplicated",
        EventKind::Broker(Requeued { .. }) => "requeue",
        EventKind::Broker(Refused { .. }) => "overflow max-length reject-publish",
        EventKind::Broker(Enqueued { dead_letter_from: Some(_), .. }) => "dead-lettered dead-letter dlx",
        EventKind::Broker(Removed { cause: Removal::Died { reason, .. }, .. }) => match reason {
            DeathReason::Expired => "expired ttl",
            DeathReason::Maxlen => "maxlen max-length overflow",
            DeathReason::Rejected => "rejected",
            DeathReason::DeliveryLimit => "delivery_limit delivery-limit poison",
        },
        EventKind::Cancelled { .. } => "basic.cancel",
        EventKind::ChannelClosed { .. } => "channel.close",
        _ => "",
    }
}
