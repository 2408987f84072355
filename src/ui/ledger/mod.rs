//! The counts of jobs, always on screen, and the symptoms they point to.

mod symptoms;

use yew::prelude::*;

pub use symptoms::symptoms;

use super::inspector::use_redraws;
use super::narration::grouped;
use super::store::{self, Selection, State};
use super::widgets::{El, bare_button, div, el};
pub use crate::present::ledger::{COUNTS, count_words};
use crate::sim::Count;

const PACE_MS: u32 = 100;

#[component]
pub fn LedgerBar() -> Html {
    use_redraws(Some(PACE_MS));
    store::read(|state| {
        let counts =
            COUNTS.iter().map(|(count, word, meaning)| entry(state, *count, word).attr("title", meaning));
        div("ledger").attr("role", "group").label("ledger").children(counts).into()
    })
}

fn entry(state: &State, count: Count, word: &'static str) -> El {
    let number = state.world().ledger().get(count);
    let entry = if state.options.panels.inspector {
        bare_button("quiet").on_click(move || store::inspect(Selection::Count(count)))
    } else {
        el("span", "")
    };
    entry
        .class(word)
        .class_if(number == 0, "none")
        .class_if(state.selection == Selection::Count(count), "selected")
        .child(el("b", "").text(&number.to_string()))
        .text(&format!(" {word} "))
}
