//! The side panel: settings and messages, the event log, and charts.

mod declared;
mod live;
mod log;
mod message;
mod retries;
mod selected;
mod several;
mod sheet;
mod spread;

use std::rc::Rc;

use yew::prelude::*;

pub use sheet::Sheet;

use crate::broker::Millis;
use crate::present::inspect::{Attempt, EventFilter};
use crate::present::ledger::count_words;
use crate::sim::Cause;
use crate::state::programs::ProgramMsg;
use crate::state::{Msg, Selection};
use crate::ui::widgets::{El, button, div, el, focus, tabs};
use crate::ui::{charts, store};
use selected::Trial;

const PACE_MS: u32 = 250;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Inspect,
    Events,
    Charts,
}

const TABS: [(Tab, &str); 3] = [(Tab::Inspect, "Inspect"), (Tab::Events, "Events"), (Tab::Charts, "Charts")];

#[component]
pub fn SidePanel() -> Html {
    let (selection, selections) = store::read(|state| (state.selection.clone(), state.selections));
    let (tab, pick) = use_tab((selection != Selection::None).then_some(selections));
    // These are kept here so that they outlast a look at another tab.
    let (filter, trial) = (use_state(EventFilter::default), use_state(Trial::default));
    let charted_queue = use_state(String::new);
    let journey = use_mut_ref(|| None);

    // A live board has no run to pin, and one that shows counts only has no events either.
    let view = store::use_view(|state| {
        state
            .live
            .as_ref()
            .map(|live| (live.pictures, live.mirror.address.clone(), state.picture().is_some()))
    });
    let offered =
        &TABS[..view.as_ref().as_ref().map_or(3, |(.., has_picture)| if *has_picture { 1 } else { 2 })];
    let index = offered.iter().position(|(other, _)| *other == tab).unwrap_or(0);
    let tab = offered[index].0;
    let follows_run = view.is_some()
        || tab != Tab::Inspect
        || matches!(selection, Selection::Message(..) | Selection::Count(_) | Selection::Results);
    store::use_redraws(follows_run.then_some(PACE_MS));
    store::use_view(|state| (state.probe.clone(), state.panels.pins));
    use_effect(keep_focus());
    // Another subject gets a new panel, scrolled to its top.
    let (key, body) = store::read(|state| match (tab, &selection) {
        _ if state.picture().is_some() => ("live".into(), live::panel(state)),
        (Tab::Events, _) => ("events".into(), log::log(state, &filter)),
        (Tab::Charts, _) => ("charts".into(), charts::charts(state, &charted_queue)),
        (_, Selection::Message(job, queue)) => {
            (job.0.to_string().into(), message::message(state, *job, queue.as_ref(), &journey))
        }
        (_, Selection::Several(cards)) => ("several".into(), several::panel(state, cards)),
        (_, Selection::Results) => ("results".into(), charts::results(state)),
        (_, Selection::Count(count)) => (count_words(*count).0.into(), message::count(state, *count)),
        _ if state.live.is_some() => ("live".into(), live::panel(state)),
        _ if let Some(panel) = declared::panel(state) => ("declared".into(), panel),
        _ => selected::settings(state, &trial),
    });
    let back = || {
        button(if view.is_some() { "‹ The broker" } else { "‹ Scenario settings" }, || {
            _ = store::send(Msg::Inspect(Selection::None))
        })
        .class("link")
    };
    let panel = div("tab-panel")
        .attr("role", "tabpanel")
        .label(TABS[index].1)
        .attr("tabindex", "0")
        .key(&key)
        .child(body)
        .maybe((tab == Tab::Inspect && selection != Selection::None).then(back));
    let row = tabs(
        "Side panel",
        &TABS.map(|(_, name)| name)[..offered.len()],
        index,
        Rc::new(move |at| {
            pick.emit(TABS[at].0);
            // Events and charts are about the whole run, so the panel now outlasts the selection.
            if !store::read(|state| state.is_side_fixed()) {
                store::send(Msg::ShowDrawer(true));
            }
        }),
    );
    div("side-panel").child(row).children([panel]).into()
}

/// Each new `selection` brings the Inspect tab forward.
#[hook]
fn use_tab(selection: Option<u32>) -> (Tab, Callback<Tab>) {
    let (shown, draw) = (use_mut_ref(|| (Tab::Inspect, selection)), use_force_update());
    if selection.is_some() && shown.borrow().1 != selection {
        shown.replace((Tab::Inspect, selection));
    }
    let tab = shown.borrow().0;
    let pick = move |tab| {
        shown.borrow_mut().0 = tab;
        draw.force_update();
    };
    (tab, pick.into())
}

/// If drawing takes away the control that has the focus, the panel gets it, so that the keyboard stays nearby.
fn keep_focus() -> impl FnOnce() {
    let document = gloo::utils::document();
    let focused = document.query_selector(".tab-panel :focus").ok().flatten();
    move || {
        if focused.is_some_and(|control| !control.is_connected())
            && let Ok(Some(panel)) = document.query_selector(".tab-panel")
        {
            focus(&panel);
        }
    }
}

/// Each binding tried, and whether it matched.
fn hops(attempts: &[Attempt]) -> El {
    let line =
        |attempt: &Attempt| el("li", if attempt.matched { "hit" } else { "miss" }).child(attempt.why.html());
    el("ul", "hops").children(attempts.iter().map(line))
}

/// Opens a program's code at the line that caused an event.
fn cause_link(cause: &Cause, at: Millis) -> El {
    let words = format!("line {} of {}", cause.line, cause.program);
    let show = store::sends(ProgramMsg::ShowCause(cause.clone(), at));
    button(&words, show).class("link cause-line").label(&format!("Show {words}"))
}
