//! The Inspect tab for the results of the run.

use super::save_csv;
use crate::present::charts::{Behind, ResultLine, Results, results_csv};
use crate::state::check::CheckMsg;
use crate::state::{AppState, Dialog};
use crate::ui::store::{read, sends};
use crate::ui::widgets::{El, button, chip, div, el, span};

pub fn results(state: &AppState) -> El {
    let Results { overall, consumers, queues, stale, notes } = Results::of(state.timeline());
    let section = |heading: &str, lines: &[ResultLine]| {
        (!lines.is_empty())
            .then(|| div("").child(el("h3", "").text(heading)).children(lines.iter().map(line)))
    };
    let can_check = state.live.is_none() && (state.options.can_edit() || !state.options.framed);
    let ask_about_order = || button("Can order break?", sends(CheckMsg::AskAboutOrder)).class("link");
    let save = || save_csv("-results.csv", &read(|state| results_csv(state.world())));
    div("stack results")
        .child(el("h2", "").text("Results"))
        .maybe(stale.map(|note| el("p", "warn").text(&note)))
        .child(div("").children(overall.iter().map(line)).maybe(can_check.then(ask_about_order)))
        .children(notes.iter().map(|note| el("p", "help").text(note)))
        .child(
            div("row wrap")
                .maybe(state.live.is_none().then(|| button("Try a range…", sends(Dialog::Range))))
                .child(button("Save as CSV", save)),
        )
        .maybe(section("How busy each consumer was", &consumers))
        .maybe(section("Mean wait in each queue", &queues))
}

/// It opens on what the figure means, and on the messages behind it.
fn line(ResultLine { name, value, percent, meaning, behind }: &ResultLine) -> El {
    let bar = |percent: f64| span("bar", "").attr("style", &format!("--filled: {percent:.0}%"));
    let summary = el("summary", "")
        .child(span("clip", name).attr("title", name))
        .maybe(percent.map(bar))
        .child(el("b", "").text(value));
    let message = |Behind { job, queue, words }: &Behind| {
        el("li", "row").child(chip(*job, queue.as_ref())).child(span("", "").child(words.html()))
    };
    el("details", "result")
        .key(name)
        .child(summary)
        .child(el("p", "help").text(meaning))
        .child(el("ul", "listing").children(behind.iter().map(message)))
}
