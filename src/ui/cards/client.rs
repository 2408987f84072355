//! What publishers and consumers have in common: going down and coming back.

use super::Card;
use crate::present::board::cards::client::Outage;
use crate::sim::Verb;
use crate::ui::widgets::{El, div, el};

pub fn restart_button(card: &Card) -> Option<El> {
    card.button("Restart", card.action(Verb::Restart))
}

pub fn explanation(outage: &Outage) -> El {
    div("slot why")
        .attr("tabindex", if outage.error.is_some() { "0" } else { "-1" })
        .child(el("p", "").words(&outage.explanation))
        .maybe(outage.error.as_ref().map(|error| el("code", "bad").attr("title", error).text(error)))
        .maybe(outage.returns.as_ref().map(|returns| el("p", "dim").text(returns)))
}
