//! A queue: ready and unacked messages apart, the next one out nearest the consumers.

use super::{Card, offer};
use crate::broker::{Millis, Name, Setting};
use crate::sim::{Action, QueueView, QueuedView, Verb};
use crate::ui::narration::{field_text, grouped};
use crate::ui::store::{self, Selection};
use crate::ui::widgets::{El, Menu, MenuItem, div, duration, span};

pub const MOST_CHIPS: usize = 3;
const REPLICAS: u8 = 3;

fn kind(card: &Card) -> String {
    let queue = &card.scenario().queues[card.node().index];
    if queue.missing { "queue".into() } else { format!("{} queue", queue.kind()) }
}

pub fn body(card: &Card, view: &QueueView, now: Millis) -> El {
    let (status, name) = (&view.status, &card.node().id.name);
    let stalled = status.replicas_up.is_some_and(|up| up <= REPLICAS / 2);
    let features = match &status.active_consumer {
        _ if stalled => "stalled: no majority".into(),
        Some(consumer) => format!("active: {consumer}"),
        None => features(&store::read(|state| state.world().broker().query_queue_settings(name))),
    };
    let button = |label, verb, meaning| {
        card.button(label, card.action(verb)).map(|it| it.class("quiet").attr("title", meaning))
    };
    // Reading a message is the point of Get, so the one it takes is opened.
    let head = view.ready.first().map(|message| Selection::Message(message.job));
    let open_head = move || head.iter().for_each(|head| store::inspect(head.clone()));
    let foot = div("foot row")
        .child(span("clip", &features).class(if stalled { "bad" } else { "dim" }).attr("title", &features))
        .maybe(
            button("Get", Verb::Get, "basic.get: take the next message")
                .map(|get| div("row").on_click(open_head).child(get)),
        )
        .maybe(button("Purge", Verb::Purge, "Drop every ready message"));
    div("body")
        .child(
            card.head(&kind(card)).maybe(status.replicas_up.map(|up| replicas(card, up))).child(card.menu()),
        )
        .child(shelf(card, status.ready, " ready", &view.ready, now))
        .child(shelf(card, status.unacked, " unacked", &view.unacked, now))
        .child(foot)
}

/// A queue that the broker does not have just now.
pub fn absent(card: &Card) -> El {
    let why = match card.absence() {
        Some("missing") => "It is referred to, but not declared.",
        Some(_) => "It is only kept for export.",
        None => "The broker does not have it now. A client declares it when it connects.",
    };
    div("body").child(card.head(&kind(card)).child(card.menu())).child(div("slot dim").text(why))
}

fn shelf(card: &Card, count: u64, word: &str, messages: &[QueuedView], now: Millis) -> El {
    let mut room = card.node().rect.width - 78 - 8 * grouped(count).len() as i32;
    let mut chips = Vec::new();
    for message in messages {
        let notes = notes(message, now);
        room -=
            34.max(12 + 8 * message.job.0.to_string().len() as i32) + if notes.is_empty() { 0 } else { 22 };
        if room < 0 && !chips.is_empty() {
            break;
        }
        let notes = notes.iter().take(2).map(|(note, meaning)| span("", note).attr("title", meaning));
        chips.push(
            div("queued")
                .child(card.chip(message.job, message.held_by.is_some()))
                .child(div("notes").children(notes)),
        );
    }
    let rest = count.saturating_sub(chips.len() as u64);
    div("slot shelf")
        .child(span("count", &(grouped(count) + word)).class_if(count == 0, "dim"))
        .child(div("chips").children(chips))
        .maybe((rest > 0).then(|| span("rest", &if rest < 10 { format!("+{rest}") } else { "…".into() })))
}

/// A few characters beside a message, each with its meaning.
fn notes(message: &QueuedView, now: Millis) -> Vec<(String, &'static str)> {
    let mut notes = Vec::new();
    if let Some(left) =
        message.expires_at.filter(|_| message.held_by.is_none()).map(|at| at.since(now).div_ceil(100))
    {
        let text = match left {
            0..100 => format!("{}.{}s", left / 10, left % 10),
            100..1200 => format!("{}s", left / 10),
            1200..60_000 => format!("{}m", left / 600),
            60_000..3_600_000 => format!("{}h", left / 36_000),
            _ => format!("{}d", left / 864_000),
        };
        notes.push((text, "Time to live"));
    }
    notes.extend(message.priority.map(|priority| (format!("p{priority}"), "Priority")));
    match message.delivery_count.filter(|&count| count > 0) {
        Some(count) => notes.push((format!("↻{count}"), "Delivery count")),
        None if message.redelivered => notes.push(("↻".into(), "Delivered before")),
        None => {}
    }
    if message.dead_lettered {
        notes.push(("†".into(), "Dead-lettered: it carries x-death"));
    }
    notes
}

fn features(settings: &[Setting]) -> String {
    let feature = |setting: &Setting| {
        let value = field_text(&setting.value);
        Some(match &*setting.key {
            "message-ttl" => format!("TTL {}", duration(setting.value.as_int()? as u64).replace(".0 ", " ")),
            "max-length" => format!("max {value}"),
            "max-length-bytes" => format!("max {value} B"),
            "delivery-limit" => format!("limit {value}"),
            _ => return None,
        })
    };
    settings.iter().filter_map(feature).collect::<Vec<_>>().join(" · ")
}

fn replicas(card: &Card, up: u8) -> El {
    let dots: String = (0..REPLICAS).map(|replica| if replica < up { '●' } else { '○' }).collect();
    let (name, label) = (card.node().id.name.clone(), format!("{up} of {REPLICAS} replicas up"));
    let tone = ["bad", "bad", "warn", "ok"][usize::from(up.min(REPLICAS))];
    let holder = div("replicas").class(tone).attr("title", &label);
    let offered = |verb, useful| useful && card.options.allows(verb) && !card.options.locked;
    if !offered(Verb::ReplicaDown, up > 0) && !offered(Verb::ReplicaUp, up < REPLICAS) {
        return holder.attr("role", "img").label(&label).text(&dots);
    }
    let items = move || {
        let mut items = Vec::new();
        if up > 0 {
            offer(
                &mut items,
                "Stop a replica",
                "Two are a majority. With one, the queue stalls.",
                Action::new(Verb::ReplicaDown, name.clone()),
            );
        }
        if up < REPLICAS {
            offer(&mut items, "Start a replica", "", Action::new(Verb::ReplicaUp, name.clone()));
        }
        items
    };
    holder.child(Menu::new(&label, items).text(&dots).class("quiet"))
}

pub fn offer_peek(items: &mut Vec<MenuItem>, name: &Name) {
    let get = Action { requeue: Some(true), ..Action::new(Verb::Get, name.clone()) };
    offer(items, "Get and requeue", "Look at the next message, and put it back.", get);
}
