//! Which queue a hash exchange gives each key, and which keys move when a queue is added.

use crate::present::inspect::{Placement, Spread};
use crate::ui::widgets::{El, div, el};

pub fn spread(spread: &Spread) -> El {
    let heading = |text| el("th", "").attr("scope", "col").text(text);
    let row = |it: &Placement| {
        let moved =
            it.moved_from.as_ref().map(|from| el("span", "warn").text(&format!(" moved from {from}")));
        el("tr", "")
            .child(el("td", "").child(el("code", "").text(&it.key)))
            .child(el("td", "").child(el("b", "").text(&it.destination)).maybe(moved))
            .child(el("td", if it.would_move { "warn" } else { "dim" }).text(if it.would_move {
                "moves"
            } else {
                "stays"
            }))
    };
    let table = el("table", "spread")
        .label("Where keys go")
        .child(el("thead", "").child(el("tr", "").children(["Key", "Goes to", "With one more"].map(heading))))
        .child(el("tbody", "").children(spread.placements.iter().map(row)));
    div("facts")
        .child(el("h3", "").text("Where keys go"))
        .child(el("ul", "").children(spread.shares.iter().map(|line| el("li", "").child(line.html()))))
        .child(el("p", "").child(spread.summary.html()))
        .child(table)
}
