//! Pins a result, runs the changed board again, and sets the two side by side.

use crate::present::charts::ResultRow;
use crate::state::AppState;
use crate::state::panels::PanelsMsg;
use crate::ui::store::sends;
use crate::ui::widgets::{El, button, div, el};

pub fn comparison(state: &AppState) -> El {
    let Some(comparison) = state.comparison() else {
        let pin = button("Pin this result", sends(PanelsMsg::Pin)).flag("disabled", state.is_replaying());
        let help = "Keeps these figures, so that you can change a setting and compare.";
        return div("facts").child(div("row").child(pin)).child(el("p", "help").text(help));
    };
    let again = button("Run again", sends(PanelsMsg::RunAgain))
        .class("main")
        .attr("title", "From the start, with the same clicks, until it has got as far as the pinned run")
        .flag("disabled", state.options.locked);
    let changes = match &comparison.changes[..] {
        [] => el("p", "help").text("Now change a setting, come back, and run it again."),
        lines => el("ul", "changes").children(lines.iter().map(|line| el("li", "").child(line.html()))),
    };
    let notes = comparison.notes(state.timeline());
    div("facts")
        .child(div("row").child(again).child(button("Unpin", sends(PanelsMsg::Unpin))))
        .child(changes)
        .child(table(&comparison.rows(state.timeline())))
        .children(notes.iter().map(|note| el("p", "help").text(note)))
}

fn table(rows: &[ResultRow]) -> El {
    let heading = |scope, text: &str| el("th", "").attr("scope", scope).text(text);
    let row = |ResultRow { name, pinned, now }: &ResultRow| {
        el("tr", "")
            .class_if(pinned != now, "differs")
            .child(heading("row", name))
            .children([pinned, now].map(|text| el("td", "").text(text)))
    };
    let head = el("tr", "").children(["Result", "Pinned", "Now"].map(|text| heading("col", text)));
    el("table", "comparison")
        .label("Comparison")
        .child(el("thead", "").child(head))
        .child(el("tbody", "").children(rows.iter().map(row)))
}
