//! Pins a result, runs the changed board for as long on the same seed, and sets the two side by side.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;

use crate::broker::{Millis, Name};
use crate::scenario::Scenario;
use crate::sim::{Ledger, Run, Sample};
use crate::ui::inspector::{redraw, settings};
use crate::ui::ledger::COUNTS;
use crate::ui::narration::{Sentence, grouped};
use crate::ui::store::{self, State};
use crate::ui::widgets::{El, button, div, duration, el};

/// A rerun gives way to the page after this long.
const SLICE_MS: f64 = 8.0;
const STEPS_PER_CLOCK_READING: u64 = 200;
const MOST_CHANGES: usize = 8;

pub struct Pinned {
    /// Which opened document it belongs to.
    opened: u32,
    scenario: Rc<Scenario>,
    run: Run,
    at: Millis,
    ledger: Ledger,
    series: Vec<(Name, Vec<Sample>)>,
    /// How the board differs, kept for as long as the board stays the same.
    changes: RefCell<(Rc<Scenario>, Vec<Sentence>)>,
}

thread_local!(static PINNED: RefCell<Option<Rc<Pinned>>> = const { RefCell::new(None) });

impl Pinned {
    pub fn series(&self, queue: &str) -> &[Sample] {
        self.series.iter().find(|(name, _)| **name == *queue).map_or(&[], |(_, samples)| samples)
    }

    fn changes(&self, scenario: Rc<Scenario>) -> El {
        let mut changes = self.changes.borrow_mut();
        if !Rc::ptr_eq(&changes.0, &scenario) {
            *changes = (scenario.clone(), settings::differences(&self.scenario, &scenario, MOST_CHANGES));
        }
        match &changes.1[..] {
            [] => el("p", "help").text("Now change a setting, come back, and run it again."),
            lines => el("ul", "changes").children(lines.iter().map(|line| el("li", "").child(line.html()))),
        }
    }
}

pub fn pinned(state: &State) -> Option<Rc<Pinned>> {
    PINNED.with_borrow(Clone::clone).filter(|pinned| pinned.opened == state.opened)
}

fn pin() {
    PINNED.set(Some(Rc::new(store::read(|state| {
        let (scenario, timeline) = (state.scenario(), state.timeline());
        Pinned {
            opened: state.opened,
            run: timeline.run(),
            at: timeline.now(),
            ledger: state.world().ledger(),
            series: scenario
                .queues
                .iter()
                .map(|queue| (queue.name.clone(), timeline.series(&queue.name)))
                .collect(),
            changes: (scenario.clone(), Vec::new()).into(),
            scenario,
        }
    }))));
    redraw();
}

fn unpin() {
    PINNED.take();
    redraw();
}

/// Anything a person does meanwhile ends it.
async fn rerun() {
    let Some(pinned) = store::read(pinned) else { return };
    store::set_playing(false);
    store::with_playground(|playground| playground.rehearse(&pinned.run));
    let revision = store::read(|state| state.revision);
    while store::read(|state| {
        state.revision == revision && !state.playing && state.timeline().now() < pinned.at
    }) {
        let deadline = js_sys::Date::now() + SLICE_MS;
        store::update(|state| {
            let timeline = state.playground.timeline_mut();
            while !timeline.advance(pinned.at, STEPS_PER_CLOCK_READING) && js_sys::Date::now() < deadline {}
        });
        TimeoutFuture::new(0).await;
    }
    redraw();
}

pub fn comparison(state: &State, pinned: Option<&Pinned>) -> El {
    let Some(pinned) = pinned else {
        let help = "Keeps these figures, so that you can change a setting and compare.";
        return div("facts")
            .child(div("row").child(button("Pin this result", pin)))
            .child(el("p", "help").text(help));
    };
    let ledger = state.world().ledger();
    let cell = |text: &str| el("td", "").text(text);
    let heading = |scope, text: &str| el("th", "").attr("scope", scope).text(text);
    let row = |name, before: String, now: String| {
        el("tr", "")
            .class_if(before != now, "differs")
            .child(heading("row", name))
            .child(cell(&before))
            .child(cell(&now))
    };
    let counts = COUNTS.iter().filter(|(count, ..)| pinned.ledger.get(*count) + ledger.get(*count) > 0);
    let rows = el("tbody", "")
        .child(row("time", duration(pinned.at.0), duration(state.timeline().now().0)))
        .children(counts.map(|(count, word, _)| {
            row(word, grouped(pinned.ledger.get(*count)), grouped(ledger.get(*count)))
        }));
    let head = el("tr", "").children(["Result", "Pinned", "Now"].map(|text| heading("col", text)));
    let again = button("Run again", || wasm_bindgen_futures::spawn_local(rerun()))
        .class("main")
        .attr(
            "title",
            "From the start, with the same seed and the same clicks, for as long as the pinned run",
        )
        .flag("disabled", state.options.locked);
    div("facts")
        .child(div("row").child(again).child(button("Unpin", unpin)))
        .child(pinned.changes(state.scenario()))
        .child(el("table", "comparison").label("Comparison").child(el("thead", "").child(head)).child(rows))
}
