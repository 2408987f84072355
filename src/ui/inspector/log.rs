//! The Events tab: the log, newest first, with a filter.

use yew::prelude::*;

use super::cause_link;
use crate::present::inspect::{EventFilter, Level, body_shown};
use crate::present::narration::Line;
use crate::present::words::instant;
use crate::sim::Event;
use crate::state::programs::ProgramMsg;
use crate::state::{AppState, PlaybackMsg};
use crate::ui::store::sends;
use crate::ui::widgets::{El, Field, On, button, chip, closest, div, el, span};

pub fn log(state: &AppState, filter: &UseStateHandle<EventFilter>) -> El {
    let (searched, levelled) = (filter.clone(), filter.clone());
    let search = move |text| searched.set(EventFilter { text, level: searched.level });
    let show = move |value: String| {
        let level = Level::ALL.into_iter().find(|level| level.choice().0 == value).unwrap_or_default();
        levelled.set(EventFilter { text: levelled.text.clone(), level });
    };
    let filters = div("log-filters")
        .child(Field::text("Filter events", &filter.text, search).live().placeholder("worker-1, message 2…"))
        .child(Field::select("Show", filter.level.choice().0, &Level::ALL.map(Level::choice), show));
    let found = filter.apply(state.timeline(), state.is_moving());
    let items = found.lines.iter().map(|(event, line)| item(state, event, line));
    div("stack")
        .child(filters)
        .child(el("ol", "log").label("Events").children(items))
        .child(el("p", "help").text(found.note))
}

fn item(state: &AppState, event: &Event, line: &Line) -> El {
    let time = instant(event.at);
    let when = if state.can_seek_to(event.step) {
        button(&time, sends(PlaybackMsg::SeekStep(event.step))).class("link").label(&format!("Go to {time}"))
    } else {
        span("dim", &time)
    };
    let cause = event.cause.as_ref().map(|cause| cause_link(cause, event.at));
    let show = event.cause.clone().map(|cause| sends(ProgramMsg::ShowCause(cause, event.at)));
    el("li", if show.is_some() { "caused" } else { "" })
        .on(On::onclick, move |click: yew::Event| {
            show.iter().filter(|_| closest(&click, "button").is_none()).for_each(|show| show());
        })
        .child(
            div("row")
                .child(when)
                .child(line.tag())
                .maybe(cause)
                .maybe(event.job.map(|job| chip(job, event.queue()).class("push"))),
        )
        .child(el("p", "").child(line.sentence.html()))
        .maybe(body_shown(state.timeline(), event).map(|body| el("code", "body clip").text(&body)))
}
