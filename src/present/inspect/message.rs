//! One message as it now stands: its fate, its body and its properties.

use std::rc::Rc;

use serde_json::Value;

use crate::broker::{self, Broker, CopyId, FieldValue, Message, Name};
use crate::present::narration::Tone;
use crate::present::words::{counted, field_json, field_text, grouped};
use crate::scenario::indented;
use crate::sim::{Count, Event, EventKind, Fate, JobState, JobView, Moved};

const MOST_BODY_CHARACTERS: usize = 2000;
/// How deep in a queue a message is looked for, to show the headers it has there.
const QUEUE_REACH: usize = 1000;

/// One form of a message, with what the broker has added on the way.
pub struct Form {
    pub message: Rc<Message>,
    /// The queue whose copy it is, once it has been routed.
    pub queue: Option<Name>,
}

/// The latest form of the copy that is in `queue` or was first routed there, or without a queue, of any copy.
/// `past` is the job's journey so far.
pub fn latest_form(broker: &Broker, past: &[Event], queue: Option<&Name>) -> Option<Form> {
    use broker::Event::{Delivered, Enqueued, Requeued};
    let is_meant = |copy: &CopyId, at: &Name| queue.is_none_or(|it| it == at || *it == copy.first_queue);
    let form = |message, queue: Option<&Name>| Some(Form { message, queue: queue.cloned() });
    let of_copy =
        past.iter().rev().find_map(|event| match &event.kind {
            EventKind::Broker(
                Enqueued { copy, queue, message, .. } | Delivered { copy, queue, message, .. },
            ) if is_meant(copy, queue) => form(message.clone(), Some(queue)),
            EventKind::Broker(Requeued { copy, queue, .. }) if is_meant(copy, queue) => {
                form(with_delivery_count(broker, copy, queue)?, Some(queue))
            }
            _ => None,
        });
    of_copy.or_else(|| match &past.first()?.kind {
        EventKind::Committed { message, .. } => form(message.clone(), None),
        _ => None,
    })
}

/// A requeued copy as its next consumer will get it.
fn with_delivery_count(broker: &Broker, copy: &CopyId, queue: &Name) -> Option<Rc<Message>> {
    let waiting = [broker.query_ready(queue, QUEUE_REACH), broker.query_delayed(queue, QUEUE_REACH)];
    let mut queued = waiting.into_iter().flatten().find(|it| it.copy == *copy)?;
    queued.counts.unwrap_or_default().stamp(&mut queued.message);
    Some(queued.message)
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
            (JobState::Waiting, None) if is_delayed(fate, past) => (Tone::Plain, "delayed"),
            (JobState::Waiting, None) => (Tone::Plain, "waiting"),
            (JobState::Waiting, Some(InQueue::Ready)) => (Tone::Plain, "ready"),
            (JobState::Waiting, Some(InQueue::Unacked)) => (Tone::Warn, "unacked"),
            (JobState::NotSimulated, _) => (Tone::Plain, "not simulated"),
            (JobState::Refused, _) => (Tone::Warn, "refused"),
            (JobState::Discarded, _) => (Tone::Warn, "discarded"),
            (JobState::Lost, _) => (Tone::Bad, "lost"),
        };
        let first = fate.queue.as_deref().unwrap_or("in no queue");
        let queue = match &fate.moved {
            None => fate.reader.as_ref().map_or(first.into(), |reader| format!("{first}, for {reader}")),
            Some(Moved::To(queue)) => format!("{queue}, from {first}"),
            Some(Moved::ToSeveral) => format!("several queues, from {first}"),
        };
        Self { queue, tone, state: state.into() }
    }
}

fn is_delayed(fate: &Fate, past: &[Event]) -> bool {
    use broker::Event::{DelayEnded, Delayed};
    let change = |event: &Event| match &event.kind {
        EventKind::Broker(Delayed { first_queue, .. }) if *first_queue == fate.queue => 1,
        EventKind::Broker(DelayEnded { first_queue, .. }) if *first_queue == fate.queue => -1,
        _ => 0,
    };
    past.iter().map(change).sum::<i64>() > 0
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
    changes.find(|(copy, _)| Some(&copy.first_queue) == fate.queue.as_ref() && copy.reader == fate.reader)?.1
}

/// One line of the list behind a count.
pub struct Listed<'a> {
    pub job: &'a JobView,
    /// The queue that its copy was first routed to, if the line is about one copy.
    pub copy: Option<&'a Name>,
    pub place: String,
    pub fate: Option<FateWords>,
}

/// A line for each thing that the count counts: a job for `published` and `confirmed`, and otherwise a copy.
pub fn listed(job: &JobView, count: Count) -> Vec<Listed<'_>> {
    let is_counted = |fate: &&Fate| match count {
        Count::Published | Count::Confirmed => true,
        Count::Duplicated => fate.work_runs > 1,
        _ => Some(fate.state) == count.state(),
    };
    if matches!(count, Count::Published | Count::Confirmed) && job.fates.len() > 1 {
        let noun = if job.fates.iter().any(|fate| fate.reader.is_some()) { "destination" } else { "queue" };
        return vec![Listed { job, copy: None, place: counted(job.fates.len() as u64, noun), fate: None }];
    }
    let lines = job.fates.iter().filter(is_counted).map(|fate| {
        let words = FateWords::of(fate, &[]);
        Listed { job, copy: fate.queue.as_ref(), place: words.queue.clone(), fate: Some(words) }
    });
    lines.collect()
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
