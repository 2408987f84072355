//! A consumer: the deliveries it holds, and everything that can be done with them or to it.

use super::{Card, client, defined_tag, fleet, offer, received};
use crate::broker::{Millis, Name};
use crate::present::board::cards::consumer::{Inside, can_err, can_hold, condition, received_rows, status};
use crate::present::words::grouped;
use crate::scenario::AckMode;
use crate::sim::{Action, ConsumerView, Health, HeldView, Verb};
use crate::state::Tone;
use crate::state::board::CardMsg;
use crate::ui::store::{self, sends};
use crate::ui::widgets::{El, Icon, Menu, MenuItem, On, closest, div, el, focus, item, span, tag};

const FIRST_FLEET: u32 = 3;

pub fn body(card: &Card, view: &ConsumerView, now: Millis) -> El {
    let consumer = &card.scenario().consumers[card.node().index];
    let button = match view.client.health {
        Health::Running => card.button("Crash", card.action(Verb::Crash)).map(|button| button.class("bad")),
        _ => client::restart_button(card),
    };
    let kind = [if card.is_narrow() { "" } else { "consumer · " }, condition(consumer, view)].concat();
    div("body")
        .child(card.head(&kind).maybe(button).child(card.menu()))
        .child(inside(card, view, now))
        .maybe(can_hold(view).then(|| foot(card, &consumer.name, view)))
}

pub fn inside(card: &Card, view: &ConsumerView, now: Millis) -> El {
    match Inside::new(&card.scenario().consumers[card.node().index], view, now) {
        Inside::Down(outage) => client::explanation(&outage),
        Inside::Idle(words) => received::idle(words, &view.received, received_rows(card.node().rect.height)),
        Inside::ByHand(held) => {
            let has_holders = !view.instances.is_empty();
            div("deliveries").children(held.iter().map(|held| by_hand_delivery(card, held, has_holders)))
        }
        Inside::AtWork { current, percent, buffered, more } => {
            let bar =
                div("").key(&current.delivery_tag.to_string()).attr("style", &format!("width:{percent}%"));
            let buffer = div("row buffer")
                .children(buffered.iter().map(|held| card.chip(held.job, Some(&held.queue), held.needs_ack)))
                .maybe((more > 0).then(|| span("dim clip", &format!("+{}", grouped(more)))));
            div("slot working")
                .child(heading(card, current))
                .child(div("progress").children([bar]))
                .child(buffer)
        }
    }
}

fn heading(card: &Card, held: &HeldView) -> El {
    div("row delivery-head")
        .child(card.chip(held.job, Some(&held.queue), held.needs_ack))
        .child(el("code", "dim clip").label_words(
            &held.offset.map_or(format!("tag {}", held.delivery_tag), |at| format!("offset {at}")),
        ))
        .maybe(held.worked.then(|| span("ok worked", "✓").defined_as("worked").child(span("", " worked"))))
        .maybe(
            held.redelivered.then(|| {
                tag(Tone::Warn, "↻ ").child(el("span", "").label_words("redelivered")).class("push")
            }),
        )
}

fn by_hand_delivery(card: &Card, held: &HeldView, names_holder: bool) -> El {
    let name = &card.node().id.name;
    let button = |label, verb, meaning| {
        card.button(label, held.action(verb, name)).map(|it| it.defined(label, meaning))
    };
    let (delivery, consumer) = (held.clone(), name.clone());
    let [ack, nack, reject] = match held.offset {
        None => [
            "Does the work if it is not done yet, and tells the broker that it may forget the message.",
            "Hands the message back to its queue, to be delivered again.",
            "Refuses the message for good, so that it is dead-lettered or dropped.",
        ],
        Some(_) => [
            "Does the work if it is not done yet, and asks the stream for more.",
            "Asks for a requeue, which a stream never does.",
            "Goes past the message, which the stream keeps.",
        ],
    };
    let has_variants =
        [Verb::Ack, Verb::Nack, Verb::Reject].iter().filter(|&&verb| card.options.allows(verb)).count() > 1;
    let variants = Menu::new("Other ways to settle", move || variants(&delivery, &consumer)).icon(Icon::DOWN);
    // These buttons go with the delivery, so the card keeps the keyboard's place.
    let keep_focus = |event: yew::Event| {
        if closest(&event, "[aria-haspopup]").is_none() {
            closest(&event, ".card").inspect(focus);
        }
    };
    let buttons = div("row verbs")
        .on(On::onclick, keep_focus)
        .maybe(
            button("Work", Verb::Work, "Does what the message asks for, without telling the broker yet.")
                .map(|it| it.flag("disabled", held.worked)),
        )
        .maybe(button("Ack", Verb::Ack, ack).map(|it| it.class("ok")))
        .maybe(button("Nack", Verb::Nack, nack))
        .maybe(button("Reject", Verb::Reject, reject))
        .maybe((has_variants && !card.options.locked).then_some(variants));
    div("slot")
        .key(&format!("{} {}", held.job.0, held.delivery_tag))
        .child(
            heading(card, held)
                .maybe(names_holder.then(|| span("dim push", &format!("at #{}", held.instance)))),
        )
        .child(buttons)
}

fn variants(held: &HeldView, consumer: &Name) -> Vec<MenuItem> {
    const EARLIER: &str = "This delivery and every earlier one.";
    const GONE: &str = "It is dead-lettered, or else dropped.";
    let mut items = Vec::new();
    for (label, hint, verb, requeue, multiple) in [
        ("Ack multiple", EARLIER, Verb::Ack, None, true),
        ("Nack without requeue", GONE, Verb::Nack, Some(false), false),
        ("Nack multiple, with requeue", EARLIER, Verb::Nack, Some(true), true),
        ("Nack multiple, without requeue", EARLIER, Verb::Nack, Some(false), true),
        ("Reject with requeue", "It goes back to its queue.", Verb::Reject, Some(true), false),
    ] {
        let hint =
            if held.offset.is_some() && !multiple { "A stream takes it as it takes an ack." } else { hint };
        offer(&mut items, label, hint, Action { requeue, multiple, ..held.action(verb, consumer) });
    }
    items
}

/// `name` is that of the card, or of the instance that it shows.
pub fn foot(card: &Card, name: &Name, view: &ConsumerView) -> El {
    let (consumer, name) = (&card.scenario().consumers[card.node().index], name.clone());
    let has_mistakes = can_err(consumer, view)
        && [Verb::AckTwice, Verb::AckOnAnotherChannel].iter().any(|&verb| card.options.allows(verb))
        && !card.options.locked;
    let status = status(consumer, view, card.node().room, has_mistakes && card.is_narrow());
    div("foot row")
        .child(el("span", "dim clip").label_words(&status).attr("title", &status))
        .maybe(view.work_fails.then(|| defined_tag(Tone::Warn, "work fails")))
        .maybe(has_mistakes.then(|| Menu::new("Mistakes", move || mistakes(&name)).class("quiet")))
}

fn mistakes(name: &Name) -> Vec<MenuItem> {
    let (mut items, action) = (Vec::new(), |verb| Action::new(verb, name.clone()));
    offer(&mut items, "Ack twice", "Ack a tag that is already settled.", action(Verb::AckTwice));
    if store::read(|state| state.world().consumer(name, 0)).is_some_and(|view| view.held_count > 0) {
        offer(
            &mut items,
            "Ack on another channel",
            "A tag means nothing outside its own channel.",
            action(Verb::AckOnAnotherChannel),
        );
    }
    items
}

pub fn offer_faults(items: &mut Vec<MenuItem>, name: &Name) {
    let action = |verb| Action::new(verb, name.clone());
    let is_fleet = fleet::offer_faults(items, name);
    match store::read(|state| state.world().consumer(name, 0)).map(|view| view.client.health) {
        _ if is_fleet => {}
        Some(Health::Running) => {
            offer(items, "Hang", "It stays connected, and keeps what it holds.", action(Verb::ConsumerHang));
            offer(
                items,
                "Cut the network",
                "The broker notices at the heartbeat timeout.",
                action(Verb::ConsumerDisconnect),
            );
            offer(items, "Fail the next work", "", action(Verb::WorkFails));
        }
        Some(Health::Hung | Health::CutOff) => offer(items, "Crash", "", action(Verb::Crash)),
        _ => {}
    }
    let mode = store::read(|state| {
        state.scenario().consumer(name).map(|it| it.ack).filter(|_| state.options.can_edit())
    });
    let (label, other) = match mode {
        Some(AckMode::ByHand) => ("Run by itself", AckMode::AfterWork),
        Some(_) => ("Switch to by hand", AckMode::ByHand),
        None => return,
    };
    items.push(item(label, sends(CardMsg::SetAckMode(name.clone(), other))).divided());
    if !is_fleet {
        let grow = CardMsg::Resize { card: name.clone(), instances: FIRST_FLEET, is_nudge: false };
        items.push(item("Run several instances", sends(grow)).hint("Equal processes that share the work."));
    }
}
