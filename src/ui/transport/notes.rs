//! Notes over the board that last as long as what they tell of: a replay, a rewound run, text that is not applied.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use crate::present::transport::activity_words;
use crate::sim::Progress;
use crate::state::panels::PanelsMsg;
use crate::state::programs::ProgramMsg;
use crate::state::{AppState, Msg, Pending, Place, Selection, TypingMsg};
use crate::ui::store::{self, sends};
use crate::ui::widgets::{El, button, div, el, span};

/// A replay gives way to the page after this long.
const SLICE_MS: f64 = 30.0;
const MOST_PENDING: usize = 3;

#[component]
pub fn RunNotes() -> Html {
    let view = store::use_view(|state| {
        let is_behind = state.playground.is_before_an_edit() && state.options.can_edit();
        (
            state.playground.progress(),
            is_behind,
            out_of_sight(state),
            can_replay(state),
            state.unasked_program(),
        )
    });
    let (progress, is_behind, pending, can_replay, unasked) = &*view;
    use_work(*can_replay);
    let behind =
        "This moment is before your latest edit. The cards show your design; acting here applies it.";
    div("run-notes")
        .maybe(unasked.as_deref().map(ask_to_run))
        .maybe(progress.map(working))
        .maybe((*is_behind && progress.is_none()).then(|| div("run-note dim").text(behind)))
        .children(pending.iter().map(not_applied))
        .into()
}

fn can_replay(state: &AppState) -> bool {
    state.is_replaying() && !state.awaits_program()
}

/// Does a slice of the replay that is under way, if there is one. It tells no watcher.
pub fn replay_on() {
    let deadline = js_sys::Date::now() + SLICE_MS;
    while store::read(can_replay) && js_sys::Date::now() < deadline {
        store::send_quietly(PanelsMsg::Work);
    }
}

fn ask_to_run(program: &str) -> El {
    let text = format!(
        "To go on, the code of {program} has to run. It runs in a sandbox, with no way to your network or files."
    );
    div("run-note asking")
        .child(span("", &text).attr("role", "status"))
        .child(button("Let it run", sends(ProgramMsg::Allow)).class("main"))
}

/// Drives a replay by timer, as a frame that is off screen gets no animation frames.
#[hook]
fn use_work(is_replaying: bool) {
    let (timer, draw) = (use_mut_ref(|| None), use_force_update());
    let work = move || {
        replay_on();
        store::changed();
        draw.force_update();
    };
    timer.replace(is_replaying.then(|| Timeout::new(0, work)));
}

fn working(Progress { activity, percent }: Progress) -> El {
    let words = activity_words(activity);
    div("run-note")
        .child(span("", words).attr("role", "status"))
        .child(el("progress", "").label(words).attr("max", "100").attr("value", &percent.to_string()))
        .child(button("Cancel", sends(PanelsMsg::CancelWork)))
}

/// Refused text whose field is not the one in the side panel.
fn out_of_sight(state: &AppState) -> Vec<Pending> {
    let is_open = state.is_side_open();
    let is_elsewhere = |pending: &&Pending| match &pending.place {
        Place::Setting(subject, _) => !is_open || state.selection != subject.clone().into(),
        Place::Named(_) => true,
        Place::Passing(_) => false,
    };
    state.typing.refused().filter(is_elsewhere).take(MOST_PENDING).cloned().collect()
}

fn not_applied(pending: &Pending) -> El {
    let show = match &pending.place {
        Place::Setting(subject, _) => Some(Selection::from(subject.clone())),
        Place::Named(_) | Place::Passing(_) => None,
    };
    let name = pending.name();
    let reason = pending.refusal.as_ref().map_or("", |refusal| &refusal.reason);
    let show = show.map(|selection| button("Show", move || _ = store::send(Msg::Inspect(selection.clone()))));
    div("run-note pending")
        .key(&name)
        .attr("data-subject", &name)
        .child(span("", &format!("Not applied: {name}")).attr("title", reason))
        .child(el("code", "clip").text(&pending.text))
        .maybe(show)
        .child(button("Discard", sends(TypingMsg::Discard(pending.place.clone()))))
}
