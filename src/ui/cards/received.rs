//! What a consumer has received lately: on its card while it waits, and in the side panel at any time.

use yew::prelude::*;

use crate::broker::Name;
use crate::present::board::cards::consumer::received_body;
use crate::sim::Receipt;
use crate::ui::store;
use crate::ui::widgets::{El, chip, div, el, span};

pub fn list(receipts: &[Receipt]) -> El {
    let row = |receipt: &Receipt| {
        let body = received_body(receipt);
        el("li", "row")
            .child(chip(receipt.job, None).label(&format!("received {}", receipt.job.0)))
            .maybe(receipt.redelivered.then(|| span("warn", "↻").defined_as("redelivered")))
            .child(el("code", "clip").attr("title", &body).text(&body))
    };
    el("ol", "received").label("Received").children(receipts.iter().map(row))
}

/// The middle of a card that holds nothing.
pub fn idle(words: &str, receipts: &[Receipt], rows: usize) -> El {
    match receipts {
        [] => div("slot empty").child(span("dim idle", words)),
        _ => div("slot empty has-received")
            .child(div("dim clip").child(span("state", &format!("{words}. "))).text("Received:"))
            .child(list(&receipts[..receipts.len().min(rows)])),
    }
}

#[derive(PartialEq, Properties)]
pub struct Of {
    pub consumer: Name,
}

#[component]
pub fn ReceivedSection(Of { consumer }: &Of) -> Html {
    let consumer = consumer.clone();
    let receipts = store::use_view(move |state| state.world().consumer(&consumer, 1).map(|it| it.received));
    let receipts = receipts.as_deref().filter(|receipts| !receipts.is_empty());
    let section =
        |receipts| div("facts").child(el("h3", "").text("Received lately")).child(list(receipts)).into();
    receipts.map(section).unwrap_or_default()
}
