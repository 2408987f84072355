//! Play, pause, step, speed and the timeline; and the faults that act on the broker as a whole.

mod notes;

use yew::prelude::*;

pub use notes::{RunNotes, replay_on};

use crate::broker::Millis;
use crate::present::transport::{Scrubber, jump_label, jump_meaning, mark_words, nudged};
use crate::present::words::duration;
use crate::scenario::Chaos;
use crate::sim::{Action, Edit, Mark, Timeline, Verb};
use crate::state::live::LiveMsg;
use crate::state::{AppState, PlaybackMsg, TOP_SPEED};
use crate::ui::store::{self, sends};
use crate::ui::widgets::{
    El, Icon, Menu, MenuItem, On, bare_button, button, div, el, icon, input_of, item, list, span,
};

const SPEEDS: [(u32, &str); 7] =
    [(25, "¼×"), (50, "½×"), (100, "1×"), (200, "2×"), (400, "4×"), (1600, "16×"), (TOP_SPEED, "Max")];
const MOST_LISTED_MARKS: usize = 12;
const RESTART: &str = "A clean stop and start.";
const KILL: &str = "A crash: only what was stored survives.";
const CUT: &str = "A classic queue can lose even what it has confirmed.";

#[component]
pub fn Transport() -> Html {
    store::use_view(|state| {
        let live = (state.timeline().end(), state.picture().is_some(), state.tour().copied());
        (
            state.stamp(),
            state.timeline().now(),
            state.playing,
            state.speed_percent,
            state.options.clone(),
            live,
        )
    });
    store::read(|state| {
        let transport =
            (state.options.panels.transport && state.picture().is_none()).then(|| transport(state).into());
        list(vec![transport.unwrap_or_default(), broker_faults(state).map(Html::from).unwrap_or_default()])
    })
}

fn transport(state: &AppState) -> El {
    let (timeline, rewinds) = (state.timeline(), state.options.panels.timeline);
    // A live board has no start to go back to, and the server sets its pace.
    let following = state.live.as_ref().map(|live| live.is_following);
    let go_live = |following| {
        button("Live", sends(LiveMsg::GoLive)).state("aria-pressed", following).class_if(!following, "main")
    };
    let has_next = timeline.next_due().is_some();
    // These stay focusable when there is nothing to do, so that the keyboard keeps its place.
    let control = |name, picture, text: &str, useful: bool, msg: PlaybackMsg| {
        let button = bare_button("")
            .label(name)
            .attr("title", name)
            .state("aria-disabled", !useful || state.options.locked);
        button
            .on_click(move || _ = useful.then(|| store::send(msg.clone())))
            .child(icon(picture))
            .child(span("word", text))
    };
    let (name, picture) = if state.playing { ("Pause", Icon::PAUSE) } else { ("Play", Icon::PLAY) };
    let begun = timeline.step_count() > timeline.floor().unwrap_or_default().step;
    let speed = SPEEDS
        .iter()
        .find(|(percent, _)| *percent == state.speed_percent)
        .map_or(format!("{}%", state.speed_percent), |(_, name)| (*name).into());
    el("fieldset", "transport row")
        .label("transport")
        // A first visit shows the ways to travel through the run once there is a run.
        .class_if(state.tour().is_some_and(|tour| !tour.has_acted) && !begun && !has_next, "unbegun")
        .flag("disabled", state.options.locked)
        .maybe(
            (rewinds && following.is_none())
                .then(|| control("Reset", Icon::RESET, "Reset", true, PlaybackMsg::Reset)),
        )
        .maybe(rewinds.then(|| control("Step back", Icon::STEP_BACK, "Step", begun, PlaybackMsg::StepBack)))
        .child(
            control(name, picture, name, true, PlaybackMsg::TogglePlaying)
                .class("play")
                .class_if(!state.playing, "main"),
        )
        .child(control("Step forward", Icon::STEP, "Step", has_next, PlaybackMsg::Step).class("forward"))
        .child(
            control("Jump to next event", Icon::JUMP, "", has_next, PlaybackMsg::Jump)
                .attr("title", jump_meaning(timeline))
                .child(span("skip", &jump_label(timeline)).state("aria-hidden", true))
                .class("jump"),
        )
        .maybe(following.is_none().then(|| Menu::new(&format!("Speed {speed}"), speeds).text(&speed)))
        .maybe(following.map(go_live))
        .maybe(rewinds.then(|| scrubber(timeline)))
        .child(el("code", "clock push").text(&duration(timeline.now().0)))
        .maybe(
            (rewinds && state.options.all_controls && !timeline.marks().is_empty())
                .then(|| Menu::new("Go to a marked moment", marks).icon(Icon::FLAG).class("quiet")),
        )
}

fn speeds() -> Vec<MenuItem> {
    let current = store::read(|state| state.speed_percent);
    let speed = |&(percent, name): &(u32, &str)| {
        item(name, sends(PlaybackMsg::SetSpeed(percent))).checked(percent == current)
    };
    SPEEDS.iter().map(speed).collect()
}

fn marks() -> Vec<MenuItem> {
    let go_to = |mark: &Mark| {
        let name = format!("{} · {}", duration(mark.at.0), mark_words(mark.kind).1);
        item(&name, sends(PlaybackMsg::SeekStep(mark.step)))
    };
    store::read(|state| {
        let marks = state.timeline().marks();
        marks[marks.len().saturating_sub(MOST_LISTED_MARKS)..].iter().map(go_to).collect()
    })
}

fn scrubber(timeline: &Timeline) -> El {
    let (start, now, end) = (timeline.floor().unwrap_or_default().at.0, timeline.now().0, timeline.end().0);
    let Scrubber { played, ticks } = Scrubber::of(timeline);
    let ticks = ticks.into_iter().map(|(place, kind)| {
        let (class, words) = mark_words(kind);
        el("i", class).attr("title", words).attr("style", &format!("left:{place}%"))
    });
    let seek =
        |event: Event| _ = store::send(PlaybackMsg::Seek(Millis(input_of(&event).value_as_number() as u64)));
    let slider = el("input", "")
        .attr("type", "range")
        .label("Timeline")
        .attr("min", &start.to_string())
        .attr("max", &end.to_string())
        .attr("aria-valuetext", &duration(now))
        .attr("style", &format!("--played:{played}%"))
        .value(&now.to_string())
        .on(On::onkeydown, nudge)
        .on(On::oninput, seek);
    div("scrubber").child(slider).child(div("marks").children(ticks))
}

/// With Shift, an arrow key keeps the slider's own step of a millisecond.
fn nudge(event: KeyboardEvent) {
    let is_forward = match event.key().as_str() {
        _ if event.shift_key() || event.alt_key() || event.meta_key() => return,
        "ArrowRight" | "ArrowUp" => true,
        "ArrowLeft" | "ArrowDown" => false,
        _ => return,
    };
    event.prevent_default();
    store::send(PlaybackMsg::Seek(store::read(|state| nudged(state.timeline(), is_forward))));
}

fn broker_faults(state: &AppState) -> Option<El> {
    let options = &state.options;
    let (restarts, crashes) = (options.allows(Verb::BrokerRestart), options.allows(Verb::BrokerCrash));
    let cuts = options.allows(Verb::PowerCut);
    let (has_chaos, chaos) = (
        options.allows(Verb::Crash) && options.verbs.is_none() && state.live.is_none(),
        state.scenario().chaos.is_some(),
    );
    let fault = |verb| sends(PlaybackMsg::Act(Action::new(verb, "")));
    let holder = el("fieldset", "broker-faults row").label("broker faults").flag("disabled", options.locked);
    if !options.panels.transport || !(restarts || crashes || cuts) {
        return None;
    } else if (options.compact || !options.all_controls) && (has_chaos || state.live.is_some()) {
        let is_compact = options.compact;
        let items = move || {
            let faults = [
                item("Restart broker", fault(Verb::BrokerRestart)).hint(RESTART),
                item("Kill broker", fault(Verb::BrokerCrash)).hint(KILL),
                item("Cut power", fault(Verb::PowerCut)).hint(CUT),
            ];
            faults
                .into_iter()
                .chain(
                    has_chaos.then(|| item("Chaos", toggle_chaos).checked(chaos).hint("Faults at random.")),
                )
                .collect()
        };
        let menu = Menu::new("Faults", items);
        return Some(holder.child(if is_compact { menu.icon(Icon::BOLT) } else { menu }));
    }
    let switch =
        button("Chaos", toggle_chaos).class("switch").attr("role", "switch").state("aria-checked", chaos);
    Some(
        holder
            .maybe(has_chaos.then(|| switch.attr("title", "Faults at random, drawn from the seed")))
            .maybe(
                restarts.then(|| button("Restart broker", fault(Verb::BrokerRestart)).attr("title", RESTART)),
            )
            .maybe(crashes.then(|| button("Kill broker", fault(Verb::BrokerCrash)).attr("title", KILL)))
            .maybe(cuts.then(|| button("Cut power", fault(Verb::PowerCut)).attr("title", CUT))),
    )
}

fn toggle_chaos() {
    let mut scenario = store::read(AppState::draft);
    scenario.chaos = scenario.chaos.is_none().then(Chaos::default);
    store::send(Edit::from(scenario));
}
