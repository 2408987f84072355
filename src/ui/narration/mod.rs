//! Says under the board what just happened and why.

mod markup;
mod symptoms;

use yew::prelude::*;

pub use crate::present::narration::{
    Line, Tone, classify, describe, describe_with_fault, drop_reason, explain_error, fault_clause,
    fault_label, retell, subject, without_implied,
};
pub use crate::present::sentence::{Sentence, say};
pub use crate::present::words::{counted, field_json, field_text, grouped, instant};

use super::store::{self, State};
use super::widgets::{div, el};
use crate::present::ledger::summary;
use crate::present::narration::headline;
use crate::sim::Verb;

const LIGHT_PACE_MS: u32 = 120;
/// Long enough to read a sentence.
const HEAVY_PACE_MS: u32 = 2000;
/// More steps than this between two sentences is heavy traffic.
const HEAVY_STEPS: u64 = 12;
/// After this many sentences in a row, a screen reader hears summaries instead.
const MOST_SPOKEN: u32 = 6;
const SUMMARY_EVERY_MS: f64 = 10_000.0;

#[derive(Default)]
struct Narrator {
    stamp: (u32, u64),
    line: Option<Line>,
    is_heavy: bool,
    /// Sentences since a person last did something.
    unprompted: u32,
    summary: String,
    summarised_at: f64,
}

impl Narrator {
    fn catch_up(&mut self, state: &State) {
        let (revision, step) = state.stamp();
        if (revision, step) != self.stamp {
            let played_on = revision == self.stamp.0 && step > self.stamp.1;
            let line = headline(state.timeline(), if played_on { self.stamp.1 } else { step });
            self.is_heavy = played_on && step - self.stamp.1 > HEAVY_STEPS;
            let told = if self.is_heavy { MOST_SPOKEN } else { u32::from(line != self.line) };
            self.unprompted = if played_on { self.unprompted.saturating_add(told) } else { 0 };
            (self.stamp, self.line) = ((revision, step), line);
        }
        let now = js_sys::Date::now();
        if self.is_summarising() && (!state.is_moving() || now - self.summarised_at > SUMMARY_EVERY_MS) {
            (self.summary, self.summarised_at) = (summary(&state.world().ledger()), now);
        }
    }

    fn is_summarising(&self) -> bool {
        self.unprompted >= MOST_SPOKEN
    }

    fn html(&self, state: &State) -> Html {
        let sentence = self.line.as_ref().map_or_else(|| invitation(state), |line| line.sentence.clone());
        let told = div("told")
            .attr("role", "status")
            .attr("aria-live", if self.is_summarising() { "off" } else { "polite" })
            .maybe(self.line.as_ref().map(Line::tag))
            .text(" ")
            .child(sentence.html());
        let summary = el("p", "sr-only").attr("aria-live", "polite").text(if self.is_summarising() {
            &self.summary
        } else {
            ""
        });
        div("narration")
            .child(div("narration-stack").child(symptoms::symptoms(state)).child(told))
            .child(summary)
            .into()
    }
}

#[component]
pub fn Narration() -> Html {
    let narrator = use_mut_ref(Narrator::default);
    let (html, is_heavy) = store::read(|state| {
        let mut narrator = narrator.borrow_mut();
        narrator.catch_up(state);
        (narrator.html(state), narrator.is_heavy)
    });
    store::use_redraws(Some(if is_heavy { HEAVY_PACE_MS } else { LIGHT_PACE_MS }));
    html
}

fn invitation(state: &State) -> Sentence {
    let scenario = state.scenario();
    match scenario.publishers.first() {
        Some(publisher) if publisher.count.is_none() && state.options.allows(Verb::Publish) => say(
            "Send a message from {name}, and this line will say what happens to it and why.",
            &[&publisher.name],
        ),
        None if state.options.can_edit() => say("Add a publisher to send messages from.", &[]),
        _ => say("Nothing has happened yet.", &[]),
    }
}
