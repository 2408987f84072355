//! The side panel: settings and messages, the event log, and charts.

mod journey;
mod log;
mod message;
mod redraw;
mod routing;
mod selected;
pub mod settings;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

pub use redraw::{is_moving, redraw, use_redraws};

use super::charts;
use super::ledger::count_words;
use super::store::{self, Selection, State};
use super::widgets::{button, closest, div, focus, tabs};

const TABS: [&str; 3] = ["Inspect", "Events", "Charts"];
const PACE_MS: u32 = 250;

thread_local! {
    static TAB: Cell<usize> = const { Cell::new(0) };
    static SELECTIONS: Cell<u32> = const { Cell::new(0) };
    /// The document and the selection last drawn.
    static SHOWN: RefCell<(u32, Selection)> = const { RefCell::new((0, Selection::None)) };
}

fn pick_tab(tab: usize) {
    TAB.set(tab);
    redraw();
}

#[component]
pub fn SidePanel() -> Html {
    let selection = store::read(follow_selection);
    let tab = TAB.get();
    let follows_run = tab > 0 || matches!(selection, Selection::Message(_) | Selection::Count(_));
    use_redraws(follows_run.then_some(PACE_MS));
    use_effect_with((), |()| {
        let listener = commit_on_press();
        || drop(listener)
    });
    use_effect(keep_focus());
    // Another subject gets a new panel, scrolled to its top.
    let (subject, body) = store::read(|state| match (tab, &selection) {
        (1, _) => ("events".into(), log::log(state)),
        (2, _) => ("charts".into(), charts::charts(state)),
        (_, Selection::Message(job)) => (job.0.to_string().into(), message::message(state, *job)),
        (_, Selection::Count(count)) => (count_words(*count).0.into(), message::count(state, *count)),
        _ => selected::settings(state),
    });
    let back = || button("‹ Scenario settings", || store::select(Selection::None)).class("link");
    let panel = div("tab-panel")
        .attr("role", "tabpanel")
        .label(TABS[tab])
        .attr("tabindex", "0")
        .key(&subject)
        .child(body)
        .maybe((tab == 0 && selection != Selection::None).then(back));
    div("side-panel").child(tabs("Side panel", &TABS, tab, Rc::new(pick_tab))).children([panel]).into()
}

/// Selecting something brings the Inspect tab forward, even if it was selected already.
fn follow_selection(state: &State) -> Selection {
    let is_picked = SELECTIONS.replace(state.selections) != state.selections;
    if is_picked && state.selection != Selection::None {
        TAB.set(0);
    }
    let now = (state.opened, state.selection.clone());
    if SHOWN.replace(now.clone()) != now {
        settings::forget_refusals();
    }
    now.1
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

/// A field hands over its text when it loses the focus. A press on the board, or on a button in Safari or on a
/// touch screen, may not take the focus, and yet must act on what was just typed.
fn commit_on_press() -> EventListener {
    let document = gloo::utils::document();
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: true };
    EventListener::new_with_options(&document.clone(), "pointerdown", options, move |event| {
        let typing =
            document.active_element().filter(|element| element.matches(".side .field > *") == Ok(true));
        if let Some(field) = typing.filter(|_| closest(event, ".side").is_none()) {
            _ = field.unchecked_ref::<HtmlElement>().blur();
        }
    })
}
