//! A real program's connection, or that of the person at a live board.

use super::Card;
use crate::broker::Holding;
use crate::present::board::cards::connection::{condition, counts, story};
use crate::present::board::live::is_by_hand;
use crate::present::narration::Tone;
use crate::sim::{Command, ConnectionView, Settlement, Verb};
use crate::state::live::LiveMsg;
use crate::ui::store::sends;
use crate::ui::widgets::{El, button, div, el, span};

const MOST_CHIPS: usize = 5;

pub fn body(card: &Card, view: &ConnectionView) -> El {
    let cut =
        card.button("Cut", card.action(Verb::Crash)).filter(|_| view.ending.is_none() && !is_by_hand(view));
    let cut = cut.map(|cut| cut.class("bad").attr("title", "Break its socket, as a failing network would"));
    let inside = match (&view.status.held[..], story(view)) {
        ([], (Tone::Plain, text)) => div("slot empty").child(span("dim idle", &text)),
        ([], (_, text)) => div("slot why").attr("tabindex", "0").child(el("p", "").text(&text)),
        (held, _) if is_by_hand(view) => {
            div("deliveries").children(held.iter().map(|held| by_hand(card, held)))
        }
        (held, _) => {
            let more = view.status.unacked > MOST_CHIPS as u64;
            let chips = held.iter().take(MOST_CHIPS).map(|held| chip(card, held));
            div("slot empty")
                .child(div("row wrap buffer").children(chips).maybe(more.then(|| span("dim", "…"))))
        }
    };
    let counts = counts(view);
    div("body")
        .child(card.head(&condition(view)).maybe(cut))
        .child(inside)
        .child(div("foot row").child(el("span", "dim clip").label_words(&counts).attr("title", &counts)))
}

fn chip(card: &Card, held: &Holding) -> El {
    card.chip(held.label.into(), Some(&held.queue), true)
}

fn by_hand(card: &Card, held: &Holding) -> El {
    let settle = |label, how, meaning| {
        button(label, sends(LiveMsg::Send(Command::Settle { delivery_tag: held.delivery_tag, how })))
            .defined(label, meaning)
    };
    let row = div("row verbs")
        .child(chip(card, held))
        .child(settle("Ack", Settlement::Ack, "Tells the broker that it may forget the message.").class("ok"))
        .child(settle(
            "Nack",
            Settlement::Nack { requeue: true },
            "Hands the message back to its queue, to be delivered again.",
        ))
        .child(settle(
            "Reject",
            Settlement::Reject { requeue: false },
            "Refuses the message for good, so that it is dead-lettered or dropped.",
        ));
    div("slot").key(&held.delivery_tag.to_string()).child(row)
}
