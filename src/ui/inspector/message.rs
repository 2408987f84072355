//! The Inspect tab for one message, and for the messages behind a ledger count.

use std::rc::Rc;

use serde_json::Value;

use super::journey::Journey;
use crate::broker::{self, FieldValue, Message, Table};
use crate::scenario::indented;
use crate::sim::{Count, Event, EventKind, Fate, JobNo, JobState, JobView};
use crate::ui::ledger::count_words;
use crate::ui::narration::{field_json, field_text, grouped};
use crate::ui::store::{State, Tone};
use crate::ui::widgets::{El, chip, div, el, span, tag};

const MOST_LISTED: usize = 100;
const MOST_BODY_CHARACTERS: usize = 2000;
/// How deep in a queue a message is looked for, to show the headers it has there.
const QUEUE_REACH: usize = 1000;

pub fn message(state: &State, job: JobNo) -> El {
    let journey = Journey::of(state, job);
    let now = state.timeline().step_count();
    let past = &journey.events[..journey.events.partition_point(|event| event.step <= now)];
    let view = state.world().job(job);
    let fates = view.as_ref().map_or(&[][..], |view| &view.fates);
    let head = div("row panel-head")
        .child(span("chip", &job.0.to_string()).state("aria-hidden", true))
        .child(el("h2", "").text(&format!("Message {}", job.0)))
        .maybe(fates.first().filter(|_| fates.len() == 1).map(|fate| fate_tag(fate, past)));
    let panel = div("stack").child(head);
    let Some(message) = latest_form(state, past).or_else(|| Some(view.as_ref()?.message.clone())) else {
        return panel.child(el("p", "dim").text("There is no record of it at this moment of the run."));
    };
    let copy = |fate: &Fate| {
        el("li", "row").child(span("clip", queue_of(fate))).child(fate_tag(fate, past).class("push"))
    };
    panel
        .maybe(
            (fates.len() > 1).then(|| el("ul", "listing").children(fates.iter().take(MOST_LISTED).map(copy))),
        )
        .child(el("h3", "").text("Body"))
        .child(body(&message.body))
        .child(el("h3", "").text("Properties"))
        .child(properties(&message))
        .child(el("h3", "").text("What happened to it"))
        .child(journey.html(state))
}

fn queue_of(fate: &Fate) -> &str {
    fate.queue.as_deref().unwrap_or("in no queue")
}

/// The message as it now stands, with what the broker has added on the way.
fn latest_form(state: &State, past: &[Event]) -> Option<Rc<Message>> {
    past.iter().rev().take(8).chain(past.first()).find_map(|event| match &event.kind {
        EventKind::Committed { message, .. }
        | EventKind::Arrived { message, .. }
        | EventKind::Received { message, .. } => Some(message.clone()),
        EventKind::Broker(
            broker::Event::Enqueued { copy, queue, dead_letter_from: Some(_) }
            | broker::Event::Requeued { copy, queue, .. },
        ) => {
            let queued = state
                .world()
                .broker()
                .query_ready(queue, QUEUE_REACH)
                .into_iter()
                .find(|queued| queued.copy == *copy)?;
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

fn fate_tag(fate: &Fate, past: &[Event]) -> El {
    use broker::Event::*;
    let place = |event: &Event| match &event.kind {
        EventKind::Broker(Delivered { copy, .. }) => Some((copy.first_queue.clone(), "unacked")),
        EventKind::Broker(Enqueued { copy, .. } | Requeued { copy, .. }) => {
            Some((copy.first_queue.clone(), "ready"))
        }
        EventKind::Broker(Removed { copy, .. }) => Some((copy.first_queue.clone(), "")),
        _ => None,
    };
    let place = past.iter().rev().filter_map(place).find(|(queue, _)| Some(queue) == fate.queue.as_ref());
    match (fate.state, place.map_or("", |(_, place)| place)) {
        (JobState::Done, _) if fate.work_runs > 1 => {
            tag(Tone::Bad, &format!("done {} times", fate.work_runs))
        }
        (JobState::Done, "") => tag(Tone::Ok, "done"),
        (JobState::Done, place) => tag(Tone::Warn, &format!("done, but {place}")),
        (JobState::Waiting, "") => tag(Tone::Plain, "waiting"),
        (JobState::Waiting, place) => tag(if place == "ready" { Tone::Plain } else { Tone::Warn }, place),
        (JobState::Refused, _) => tag(Tone::Warn, "refused"),
        (JobState::Discarded, _) => tag(Tone::Warn, "discarded"),
        (JobState::Lost, _) => tag(Tone::Bad, "lost"),
    }
}

fn body(text: &str) -> El {
    let block = el("pre", "body");
    match text.char_indices().nth(MOST_BODY_CHARACTERS) {
        _ if text.is_empty() => block.child(span("dim", "Empty")),
        None if serde_json::from_str::<Value>(text).is_ok() => block.text(indented(text).trim_end()),
        None => block.text(text),
        Some((cut, _)) => block
            .text(&text[..cut])
            .child(span("dim", &format!("… {} bytes in all", grouped(text.len() as u64)))),
    }
}

fn properties(message: &Message) -> El {
    let properties = &message.properties;
    let mut pairs = Vec::new();
    let mut add = |name: &str, value: Option<&str>| {
        let class = if name == "x-death" { "whole-row" } else { "" };
        pairs.extend(
            value.into_iter().flat_map(|value| [el("dt", class).text(name), el("dd", class).text(value)]),
        );
    };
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
    el("dl", "pairs").children(pairs)
}

/// One field of an `x-death` entry to a line.
fn death_text(death: &FieldValue) -> String {
    let lines = |fields: &Table| {
        fields.iter().map(|(name, value)| format!("{name}: {}\n", field_text(value))).collect()
    };
    match death {
        FieldValue::Table(fields) => lines(fields),
        other => field_json(other),
    }
}

pub fn count(state: &State, count: Count) -> El {
    let (word, meaning) = count_words(count);
    let jobs = state.world().jobs(count, MOST_LISTED);
    let line = |view: &JobView| {
        let worst = view.fates.iter().find(|fate| counts(fate, count)).or(view.fates.first());
        el("li", "row")
            .key(&view.job.0.to_string())
            .child(chip(view.job))
            .child(span("clip mono", &view.job_id))
            .child(span("clip dim push", worst.map_or("", queue_of)))
            .maybe(worst.map(|fate| fate_tag(fate, &[])))
    };
    let total = state.world().ledger().get(count);
    let note = match jobs.len() {
        0 => "None at this moment.",
        MOST_LISTED => "These are the latest. Each number opens its journey.",
        _ => "Each number opens its journey.",
    };
    div("stack")
        .child(
            div("row panel-head")
                .child(el("h2", "").text(&format!("Messages {word}")))
                .child(tag(Tone::Plain, &grouped(total))),
        )
        .child(el("p", "").text(meaning))
        .child(el("p", "help").text(note))
        .child(el("ul", "listing").children(jobs.iter().map(line)))
}

/// Whether this copy is the reason its job is listed under a count.
fn counts(fate: &Fate, count: Count) -> bool {
    use JobState::*;
    match count {
        Count::Duplicated => fate.work_runs > 1,
        _ => matches!(
            (count, fate.state),
            (Count::Done, Done)
                | (Count::Waiting, Waiting)
                | (Count::Refused, Refused)
                | (Count::Discarded, Discarded)
                | (Count::Lost, Lost)
        ),
    }
}
