//! The counts of messages, always on screen.

use yew::prelude::*;

use super::store::{self, send};
use super::widgets::{bare_button, button, div, el, span};
use crate::present::ledger::{COPIES_MEANING, copies, is_basic, shown_counts};
use crate::sim::Count;
use crate::state::{Msg, Selection};

#[component]
pub fn LedgerBar() -> Html {
    let view = store::use_view(|state| {
        (state.ledger(), state.selection.clone(), state.options.panels.inspector && state.picture().is_none())
    });
    let (ledger, selection, opens) = &*view;
    let entry = |(count, word, meaning): (Count, &str, &str)| {
        let entry = match opens {
            true => bare_button("quiet").on_click(move || _ = send(Msg::Inspect(Selection::Count(count)))),
            false => el("span", ""),
        };
        entry
            .class(&word.replace(' ', "-"))
            .class_if(ledger.get(count) == 0, "none")
            .class_if(*selection == Selection::Count(count), "selected")
            .class_if(ledger.get(count) == 0 && !is_basic(count), "spare")
            .defined(word, meaning)
            .child(el("b", "").text(&ledger.get(count).to_string()))
            .text(" ")
            .child(span("term", word))
            .text(" ")
    };
    let copies = copies(ledger).map(|(more, word)| {
        el("span", "copies")
            .defined(word, COPIES_MEANING)
            .child(el("b", "").text(&format!("+{more}")))
            .text(" ")
            .child(span("term", word))
            .text(" ")
    });
    let mut entries = shown_counts(ledger).map(entry);
    let results = || {
        button("Results", || _ = send(Msg::Inspect(Selection::Results)))
            .class("quiet")
            .class_if(*selection == Selection::Results, "selected")
            .class_if(ledger.done == 0, "spare")
            .attr("title", "Waiting time, throughput, load and order")
    };
    div("ledger")
        .attr("role", "group")
        .label("ledger")
        .maybe(entries.next())
        .maybe(copies)
        .children(entries)
        .maybe(opens.then(results))
        .into()
}
