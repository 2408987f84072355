//! Play, pause, step, speed and the timeline; and the faults that act on the broker as a whole.

use yew::prelude::*;

use super::store::{self, State, TOP_SPEED};
use super::widgets::{
    El, Icon, Menu, MenuItem, On, bare_button, button, div, duration, el, icon, input_of, item, list, span,
};
use crate::broker::Millis;
use crate::present::board::pace::FAR_OFF_MS;
use crate::present::narration::fault_label;
use crate::scenario::Chaos;
use crate::sim::{Action, MarkKind, Timeline, Verb};
use crate::state::PlaybackMsg;

const SPEEDS: [(u32, &str); 7] =
    [(25, "¼×"), (50, "½×"), (100, "1×"), (200, "2×"), (400, "4×"), (1600, "16×"), (TOP_SPEED, "Max")];
/// A wait at least this long is worth offering to skip.
const WORTH_SKIPPING_MS: u64 = 2000;
const MOST_LISTED_MARKS: usize = 12;

fn toggle() {
    store::update(|state| state.playing ^= true);
}

fn step_back() {
    store::send(PlaybackMsg::StepBack);
}

fn jump() {
    store::send(PlaybackMsg::Jump);
}

#[component]
pub fn Transport() -> Html {
    store::use_view(|state| {
        (state.stamp(), state.timeline().now(), state.playing, state.speed_percent, state.options.clone())
    });
    store::read(|state| {
        let transport = state.options.panels.transport.then(|| transport(state).into());
        list(vec![transport.unwrap_or_default(), broker_faults(state).map(Html::from).unwrap_or_default()])
    })
}

fn transport(state: &State) -> El {
    let (timeline, rewinds) = (state.timeline(), state.options.panels.timeline);
    let wait = timeline.next_due().map(|due| due.since(timeline.now()));
    // These stay focusable when there is nothing to do, so that the keyboard keeps its place.
    let control = |name, picture, text: &str, useful: bool, on_press: fn()| {
        let button = bare_button("")
            .label(name)
            .attr("title", name)
            .state("aria-disabled", !useful || state.options.locked);
        button
            .on_click(move || useful.then(on_press).unwrap_or_default())
            .child(icon(picture))
            .child(span("word", text))
    };
    let (name, picture) = if state.playing { ("Pause", Icon::PAUSE) } else { ("Play", Icon::PLAY) };
    let begun = timeline.step_count() > 0;
    let skip = wait.filter(|&wait| wait >= WORTH_SKIPPING_MS).map(|wait| {
        if wait < FAR_OFF_MS {
            format!("{} s", wait / 1000)
        } else {
            format!("{} min", wait.div_ceil(60_000))
        }
    });
    let speed = SPEEDS
        .iter()
        .find(|(percent, _)| *percent == state.speed_percent)
        .map_or(format!("{}%", state.speed_percent), |(_, name)| (*name).into());
    el("fieldset", "transport row")
        .label("transport")
        .flag("disabled", state.options.locked)
        .maybe(rewinds.then(|| control("Reset", Icon::RESET, "Reset", true, store::reset)))
        .maybe(rewinds.then(|| control("Step back", Icon::STEP_BACK, "Step", begun, step_back)))
        .child(control(name, picture, name, true, toggle).class("play").class_if(!state.playing, "main"))
        .child(control("Step forward", Icon::STEP, "Step", wait.is_some(), store::step).class("forward"))
        .child(
            control("Jump to next event", Icon::JUMP, "", wait.is_some(), jump)
                .child(span("skip", skip.as_deref().unwrap_or("Jump")).state("aria-hidden", true))
                .class("jump"),
        )
        .child(Menu::new(&format!("Speed {speed}"), speeds).text(&speed))
        .maybe(rewinds.then(|| scrubber(timeline)))
        .child(el("code", "clock push").text(&duration(timeline.now().0)))
        .maybe(
            (rewinds && !timeline.marks().is_empty())
                .then(|| Menu::new("Go to a marked moment", marks).icon(Icon::FLAG).class("quiet")),
        )
}

fn speeds() -> Vec<MenuItem> {
    let current = store::read(|state| state.speed_percent);
    let speed = |&(percent, name): &(u32, &str)| {
        item(name, move || store::update(|state| state.speed_percent = percent)).checked(percent == current)
    };
    SPEEDS.iter().map(speed).collect()
}

fn mark_words(kind: MarkKind) -> (&'static str, &'static str) {
    match kind {
        MarkKind::Fault(kind) => ("fault", fault_label(kind)),
        MarkKind::Loss => ("loss", "A job was lost"),
        MarkKind::Duplicate => ("duplicate", "A job was done twice"),
        MarkKind::Edit => ("edit", "The board was edited"),
    }
}

fn marks() -> Vec<MenuItem> {
    store::read(|state| {
        let marks = state.timeline().marks();
        let latest = marks[marks.len().saturating_sub(MOST_LISTED_MARKS)..].iter();
        latest
            .map(|&mark| {
                item(&format!("{} · {}", duration(mark.at.0), mark_words(mark.kind).1), move || {
                    store::seek_step(mark.step)
                })
            })
            .collect()
    })
}

fn scrubber(timeline: &Timeline) -> El {
    let (now, end) = (timeline.now().0, timeline.end().0);
    let percent = |at: u64| (at * 100 / end.max(1)).min(100);
    let mut taken = [[false; 4]; 101];
    let mut ticks = Vec::new();
    for mark in timeline.marks() {
        let ((class, words), at) = (mark_words(mark.kind), percent(mark.at.0));
        let kind = match mark.kind {
            MarkKind::Fault(_) => 0,
            MarkKind::Loss => 1,
            MarkKind::Duplicate => 2,
            MarkKind::Edit => 3,
        };
        if !std::mem::replace(&mut taken[at as usize][kind], true) {
            ticks.push(el("i", class).attr("title", words).attr("style", &format!("left:{at}%")));
        }
    }
    let seek = |event: Event| {
        let to = Millis(input_of(&event).value_as_number() as u64);
        store::set_playing(false);
        store::with_playground(|playground| playground.timeline_mut().seek(to));
    };
    let slider = el("input", "")
        .attr("type", "range")
        .label("Timeline")
        .attr("max", &end.to_string())
        .attr("aria-valuetext", &duration(now))
        .attr("style", &format!("--played:{}%", percent(now)))
        .value(&now.to_string())
        .on(On::oninput, seek);
    div("scrubber").child(slider).child(div("marks").children(ticks))
}

fn broker_faults(state: &State) -> Option<El> {
    let options = &state.options;
    let (restarts, crashes) = (options.allows(Verb::BrokerRestart), options.allows(Verb::BrokerCrash));
    let (has_chaos, chaos) =
        (options.allows(Verb::Crash) && options.verbs.is_none(), state.scenario().chaos.is_some());
    let fault = |verb| move || _ = store::act(Action::new(verb, ""));
    let holder = el("fieldset", "broker-faults row").label("broker faults").flag("disabled", options.locked);
    if !options.panels.transport || !(restarts || crashes) {
        return None;
    } else if options.compact && has_chaos {
        let items = move || {
            vec![
                item("Restart broker", fault(Verb::BrokerRestart)),
                item("Kill broker", fault(Verb::BrokerCrash)),
                item("Chaos", toggle_chaos).checked(chaos).hint("Faults at random."),
            ]
        };
        return Some(holder.child(Menu::new("Faults", items).icon(Icon::BOLT)));
    }
    let switch =
        button("Chaos", toggle_chaos).class("switch").attr("role", "switch").state("aria-checked", chaos);
    Some(
        holder
            .maybe(has_chaos.then(|| switch.attr("title", "Faults at random, drawn from the seed")))
            .maybe(restarts.then(|| {
                button("Restart broker", fault(Verb::BrokerRestart)).attr("title", "A clean stop and start")
            }))
            .maybe(crashes.then(|| {
                button("Kill broker", fault(Verb::BrokerCrash))
                    .attr("title", "A crash: only what was stored survives")
            })),
    )
}

fn toggle_chaos() {
    let mut scenario = store::draft();
    scenario.chaos = scenario.chaos.is_none().then(Chaos::default);
    store::edit(scenario);
}
