//! A list that may have thousands of rows. It draws them a batch at a time, on request.

use yew::prelude::*;
use yew::virtual_dom::VChild;

use crate::broker::Name;
use crate::present::words::grouped;
use crate::ui::widgets::{El, button, div, el};

/// Drawing more rows at once would stall the page.
const BATCH: usize = 400;

#[derive(PartialEq, Properties)]
struct Rows {
    class: &'static str,
    count: usize,
    at_first: usize,
    row: Callback<usize, El>,
}

/// `row` draws the `li` with an index below `count`.
pub fn long_list(
    class: &'static str,
    count: usize,
    at_first: usize,
    row: impl Fn(usize) -> El + 'static,
) -> Html {
    VChild::<LongList>::new(Rows { class, count, at_first, row: row.into() }, None).into()
}

pub fn sentences(heading: &str, all: &[impl AsRef<str>]) -> El {
    let all: Vec<Name> = all.iter().map(|it| it.as_ref().into()).collect();
    let list = long_list("sentences", all.len(), BATCH, move |index| el("li", "").text(&all[index]));
    div("").child(el("h3", "").text(heading)).child(list)
}

#[component]
fn LongList(rows: &Rows) -> Html {
    let batches = use_state(|| 0);
    let shown = rows.count.min(rows.at_first + *batches * BATCH);
    let label = match rows.count - shown {
        ..=BATCH => format!("Show all {}", grouped(rows.count as u64)),
        hidden => format!("Show {BATCH} more of {}", grouped(hidden as u64)),
    };
    let more = button(&label, move || batches.set(*batches + 1)).class("link more");
    div("")
        .child(el("ul", rows.class).children((0..shown).map(|index| rows.row.emit(index))))
        .maybe((shown < rows.count).then_some(more))
        .into()
}
