//! One message as it now stands: its fate, its body and its properties.

use std::rc::Rc;

use serde_json::Value;

use crate::broker::{self, Broker, FieldValue, Message};
use crate::present::narration::Tone;
use crate::present::words::{field_json, field_text, grouped};
use crate::scenario::indented;
use crate::sim::{Count, Event, EventKind, Fate, JobState, JobView};

const MOST_BODY_CHARACTERS: usize = 2000;
/// How deep in a queue a message is looked for, to show the headers it has there.
const QUEUE_REACH: usize = 1000;

/// The message with what the broker has added on the way. `past` is its journey so far.
pub fn latest_form(broker: &Broker, past: &[Event]) -> Option<Rc<Message>> {
    past.iter().rev().take(8).chain(past.first()).find_map(|event| match &event.kind {
        EventKind::Committed { message, .. }
        | EventKind::Arrived { message, .. }
        | EventKind::Received { message, .. } => Some(message.clone()),
        EventKind::Broker(
            broker::Event::Enqueued { copy, queue, dead_letter_from: Some(_) }
            | broker::Event::Requeued { copy, queue, .. },
        ) => {
            let queued = broker.query_ready(queue, QUEUE_REACH).into_iter().find(|it| it.copy == *copy)?;
            let mut message = Message::clone(&queued.message);
            if let Some(count) = queued.delivery_count.filter(|count| *count > 0) {
                let headers = Rc::make_mut(message.properties.headers.get_or_insert_default());
                headers.insert("x-delivery-count".into(), FieldValue::Int(count as i64));
            }
            Some(Rc::new(message))
        }
        _ => None,
    })
}

/// What became of one copy of a job.
pub struct FateWords {
    pub queue: String,
    pub tone: Tone,
    pub state: String,
}

#[derive(Clone, Copy)]
enum InQueue {
    Ready,
    Unacked,
}

impl FateWords {
    pub fn of(fate: &Fate, past: &[Event]) -> Self {
        let times = format!("done {} times", fate.work_runs);
        let (tone, state) = match (fate.state, in_queue(fate, past)) {
            (JobState::Done, _) if fate.work_runs > 1 => (Tone::Bad, &*times),
            (JobState::Done, None) => (Tone::Good, "done"),
            (JobState::Done, Some(InQueue::Ready)) => (Tone::Warn, "done, but ready"),
            (JobState::Done, Some(InQueue::Unacked)) => (Tone::Warn, "done, but unacked"),
            (JobState::Waiting, None) => (Tone::Plain, "waiting"),
            (JobState::Waiting, Some(InQueue::Ready)) => (Tone::Plain, "ready"),
            (JobState::Waiting, Some(InQueue::Unacked)) => (Tone::Warn, "unacked"),
            (JobState::NotSimulated, _) => (Tone::Plain, "not simulated"),
            (JobState::Refused, _) => (Tone::Warn, "refused"),
            (JobState::Discarded, _) => (Tone::Warn, "discarded"),
            (JobState::Lost, _) => (Tone::Bad, "lost"),
        };
        Self { queue: fate.queue.as_deref().unwrap_or("in no queue").into(), tone, state: state.into() }
    }
}

fn in_queue(fate: &Fate, past: &[Event]) -> Option<InQueue> {
    use broker::Event::{Delivered, Enqueued, Removed, Requeued};
    let mut changes = past.iter().rev().filter_map(|event| match &event.kind {
        EventKind::Broker(Delivered { copy, .. }) => Some((copy, Some(InQueue::Unacked))),
        EventKind::Broker(Enqueued { copy, .. } | Requeued { copy, .. }) => {
            Some((copy, Some(InQueue::Ready)))
        }
        EventKind::Broker(Removed { copy, .. }) => Some((copy, None)),
        _ => None,
    });
    changes.find(|(copy, _)| Some(&copy.first_queue) == fate.queue.as_ref())?.1
}

/// The copy that is the reason why a job is listed under a count.
pub fn fate_behind(job: &JobView, count: Count) -> Option<&Fate> {
    let counts = |fate: &&Fate| match count {
        Count::Published | Count::Confirmed => true,
        Count::Duplicated => fate.work_runs > 1,
        _ => Some(fate.state) == count.state(),
    };
    job.fates.iter().find(counts).or(job.fates.first())
}

#[derive(Debug, PartialEq, Eq)]
pub struct BodyText {
    /// JSON is indented, and a long body is cut short.
    pub text: String,
    pub note: Option<String>,
}

impl BodyText {
    pub fn of(body: &str) -> Self {
        let (text, note) = match body.char_indices().nth(MOST_BODY_CHARACTERS) {
            _ if body.is_empty() => (String::new(), Some("Empty".into())),
            None if serde_json::from_str::<Value>(body).is_ok() => (indented(body).trim_end().into(), None),
            None => (body.into(), None),
            Some((cut, _)) => {
                (body[..cut].into(), Some(format!("… {} bytes in all", grouped(body.len() as u64))))
            }
        };
        Self { text, note }
    }
}

/// The name and value of the address, of each property that is set, and of each header.
pub fn properties(message: &Message) -> Vec<(String, String)> {
    let properties = &message.properties;
    let mut pairs = Vec::new();
    let mut add =
        |name: &str, value: Option<&str>| pairs.extend(value.map(|value| (name.into(), value.into())));
    add("exchange", Some(if message.exchange.is_empty() { "(default)" } else { &message.exchange }));
    add("routing_key", Some(&message.routing_key));
    add(
        "delivery_mode",
        properties.delivery_mode.map(|mode| if mode == 2 { "2 persistent" } else { "1 transient" }),
    );
    add("priority", properties.priority.map(|priority| priority.to_string()).as_deref());
    add("timestamp", properties.timestamp.map(|seconds| seconds.to_string()).as_deref());
    for (name, value) in [
        ("content_type", &properties.content_type),
        ("content_encoding", &properties.content_encoding),
        ("message_id", &properties.message_id),
        ("correlation_id", &properties.correlation_id),
        ("reply_to", &properties.reply_to),
        ("expiration", &properties.expiration),
        ("type", &properties.kind),
        ("user_id", &properties.user_id),
        ("app_id", &properties.app_id),
        ("cluster_id", &properties.cluster_id),
    ] {
        add(name, value.as_deref());
    }
    for (name, value) in properties.headers.iter().flat_map(|headers| headers.iter()) {
        match value {
            FieldValue::Array(deaths) if &**name == "x-death" => {
                deaths.iter().for_each(|death| add(name, Some(&death_text(death))));
            }
            _ => add(name, Some(&field_json(value))),
        }
    }
    pairs
}

/// One field of an `x-death` entry to a line.
fn death_text(death: &FieldValue) -> String {
    match death {
        FieldValue::Table(fields) => {
            fields.iter().map(|(name, value)| format!("{name}: {}\n", field_text(value))).collect()
        }
        other => field_json(other),
    }
}
