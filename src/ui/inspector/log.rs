//! The Events tab: the log, newest first, with a filter.

use std::cell::RefCell;

use super::redraw::{is_moving, redraw};
use crate::sim::Event;
use crate::ui::narration::{Line, Tone, classify, describe, instant, subject};
use crate::ui::store::{self, State};
use crate::ui::widgets::{El, Field, button, chip, div, el, span};

const MOST_SHOWN: usize = 60;
/// While playing, a text filter reads only this many events back, so that it costs no frames.
const REACH_WHILE_PLAYING: usize = 1000;

const LEVELS: [(&str, &str); 3] = [("", "Main events"), ("problems", "Problems"), ("all", "Every step")];

thread_local! {
    /// The text to look for, and one of [`LEVELS`].
    static FILTER: RefCell<[String; 2]> = const { RefCell::new([String::new(), String::new()]) };
}

pub fn log(state: &State) -> El {
    let [text, level] = FILTER.with_borrow(Clone::clone);
    let set = |index: usize| {
        move |value| {
            FILTER.with_borrow_mut(|filter| filter[index] = value);
            redraw();
        }
    };
    let least = match &*level {
        "all" => Tone::Detail,
        "problems" => Tone::Warn,
        _ => Tone::Plain,
    };
    let wanted = text.trim().to_ascii_lowercase();
    let events = state.timeline().events();
    let reach = if is_moving(state) && !wanted.is_empty() { REACH_WHILE_PLAYING } else { usize::MAX };
    let lines = events.iter().rev().filter(|event| classify(&event.kind).0 >= least).take(reach);
    let lines = lines.map(|event| (event, describe(event, &subject(event))));
    let found = lines.filter(|(_, line)| mentions(line, &wanted)).take(MOST_SHOWN);
    let items: Vec<_> = found.map(|(event, line)| item(state, event, &line)).collect();
    let note = match items.len() {
        _ if events.is_empty() => "Nothing has happened yet.",
        MOST_SHOWN => "These are the latest. Filter, or go back in time, to see earlier ones.",
        _ if events.len() > reach => "Pause to search further back.",
        0 => "No event matches.",
        _ => "",
    };
    let filters = div("log-filters")
        .child(Field::text("Filter events", &text, set(0)).live().placeholder("worker-1, message 2…"))
        .child(Field::select("Show", &level, &LEVELS, set(1)));
    div("stack")
        .child(filters)
        .child(el("ol", "log").label("Events").children(items))
        .child(el("p", "help").text(note))
}

/// "message 2" does not find message 20.
fn mentions(line: &Line, wanted: &str) -> bool {
    if wanted.is_empty() {
        return true;
    }
    let text = [line.tag, " ", &line.sentence.text()].concat().to_ascii_lowercase();
    let is_digit = |character: char| character.is_ascii_digit();
    text.split(wanted).skip(1).any(|after| !(wanted.ends_with(is_digit) && after.starts_with(is_digit)))
}

fn item(state: &State, event: &Event, line: &Line) -> El {
    let step = event.step;
    let time = instant(event.at);
    let jump = button(&time, move || store::seek_step(step)).class("link").label(&format!("Go to {time}"));
    let when = if state.options.panels.timeline { jump } else { span("dim", &time) };
    el("li", "")
        .child(div("row").child(when).child(line.tag()).maybe(event.job.map(|job| chip(job).class("push"))))
        .child(el("p", "").child(line.sentence.html()))
}
