//! An exchange, and under a delayed one the messages that it keeps, the next one due nearest the queues.

use super::Card;
use crate::broker::{Label, Millis, Waiting};
use crate::present::board::cards::exchange::kind;
use crate::present::board::cards::queue::countdown;
use crate::present::words::grouped;
use crate::ui::widgets::{El, div, span};

pub fn body(card: &Card) -> El {
    let exchange = &card.scenario().exchanges[card.node().index];
    div("body").child(card.head(&kind(exchange))).child(card.menu())
}

pub fn with_waiting(card: &Card, waiting: &Waiting, now: Millis) -> El {
    let chip = |&(label, due): &(Label, Millis)| {
        let left = span("", &countdown(due, now))
            .defined("delay", "The time until the exchange routes this message.");
        div("queued").child(card.chip(label.into(), None, false)).child(div("notes").child(left))
    };
    let count = span("count", &format!("{} waiting", grouped(waiting.count)))
        .defined("waiting", "The messages that this exchange keeps until their delay is over.");
    body(card).child(div("kept").child(count).child(div("chips").children(waiting.next.iter().map(chip))))
}
