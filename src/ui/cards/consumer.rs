//! A consumer: the deliveries it holds, and everything that can be done with them or to it.

use super::{Card, client, offer};
use crate::broker::{Millis, Name};
use crate::scenario::{AckMode, Consumer};
use crate::sim::{Action, ConsumerView, Health, HeldView, Verb};
use crate::ui::narration::grouped;
use crate::ui::store::{self, Tone};
use crate::ui::widgets::{El, Icon, Menu, MenuItem, On, closest, div, el, focus, item, span, tag};

pub const MOST_DELIVERIES: usize = 12;
/// Of a card around its list of deliveries, and of each delivery in a list of several.
const FRAME_HEIGHT: i32 = 72;
const ROW_HEIGHT: i32 = 58;
const MOST_BUFFERED_CHIPS: usize = 4;

pub fn body(card: &Card, view: &ConsumerView, now: Millis) -> El {
    let consumer = &card.scenario().consumers[card.node().index];
    let (health, by_hand) = (view.client.health, consumer.ack == AckMode::ByHand);
    let mode =
        ["by hand", "auto-ack", "acks before work", "acks after work", "never acks"][consumer.ack as usize];
    let ailment = client::ailment(&view.client);
    let button = match health {
        Health::Running => card.button("Crash", card.action(Verb::Crash)).map(|button| button.class("bad")),
        _ => client::restart_button(card, &view.client),
    };
    let kind = [if card.is_narrow() { "" } else { "consumer · " }, ailment.unwrap_or(mode)].concat();
    let holding = matches!(health, Health::Running | Health::Hung | Health::CutOff);
    let inside = match &view.held[..] {
        _ if !holding || (health != Health::Running && view.held.is_empty()) => {
            client::explanation(&view.client, &story(view), now)
        }
        [] => div("slot empty").child(span(
            "dim idle",
            if consumer.queues.is_empty() { "Not connected to a queue" } else { "Waiting for a message" },
        )),
        held if by_hand && health == Health::Running => {
            div("deliveries").children(held.iter().map(|held| by_hand_delivery(card, held)))
        }
        _ => at_work(card, view, now),
    };
    div("body")
        .child(card.head(&kind).maybe(button).child(card.menu()))
        .child(inside)
        .maybe(holding.then(|| foot(card, consumer, view)))
}

fn story(view: &ConsumerView) -> String {
    match (view.client.health, &view.dropped[..]) {
        (Health::Hung, _) => "It is still connected, and does nothing.".into(),
        (Health::CutOff, _) => "The broker will notice at the heartbeat timeout.".into(),
        (Health::Crashed, []) => "It held nothing when it died.".into(),
        (Health::Crashed, [(job, true)]) => format!("It did the work for message {}, then died.", job.0),
        (Health::Crashed, [(job, false)]) => {
            format!("It died holding message {}, with the work not done.", job.0)
        }
        (Health::Crashed, _) => "It died with several messages in hand.".into(),
        _ => "It lost its connection, and what it held.".into(),
    }
}

fn heading(card: &Card, held: &HeldView) -> El {
    div("row delivery-head")
        .child(card.chip(held.job, held.needs_ack))
        .child(el("code", "dim clip").text(&format!("tag {}", held.delivery_tag)))
        .maybe(
            held.worked
                .then(|| span("ok worked", "✓").attr("title", "The work is done").child(span("", " worked"))),
        )
        .maybe(held.redelivered.then(|| tag(Tone::Warn, "↻ ").child(span("", "redelivered")).class("push")))
}

fn by_hand_delivery(card: &Card, held: &HeldView) -> El {
    let name = &card.node().id.name;
    let button = |label, verb, meaning| {
        card.button(label, held.action(verb, name)).map(|it| it.attr("title", meaning))
    };
    let (delivery, consumer) = (held.clone(), name.clone());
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
            button("Work", Verb::Work, "Do the job, and keep the message")
                .map(|it| it.flag("disabled", held.worked)),
        )
        .maybe(
            button("Ack", Verb::Ack, "Finish the job and let the broker forget it").map(|it| it.class("ok")),
        )
        .maybe(button("Nack", Verb::Nack, "Hand it back, with requeue"))
        .maybe(button("Reject", Verb::Reject, "Refuse it, without requeue"))
        .maybe((has_variants && !card.options.locked).then_some(variants));
    div("slot")
        .key(&format!("{} {}", held.job.0, held.delivery_tag))
        .child(heading(card, held))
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
        offer(&mut items, label, hint, Action { requeue, multiple, ..held.action(verb, consumer) });
    }
    items
}

/// The delivery being worked on, and those waiting in the buffer.
fn at_work(card: &Card, view: &ConsumerView, now: Millis) -> El {
    let current = view.held.iter().position(|held| held.working.is_some()).unwrap_or(0);
    let percent = view.held[current]
        .working
        .map_or(0, |(from, to)| (now.since(from) * 100 / to.since(from).max(1)).min(100));
    let bar =
        div("").key(&view.held[current].delivery_tag.to_string()).attr("style", &format!("width:{percent}%"));
    let others =
        view.held.iter().enumerate().filter(|(index, _)| *index != current).take(MOST_BUFFERED_CHIPS);
    let more = view.held_count.saturating_sub(MOST_BUFFERED_CHIPS as u64 + 1);
    let buffer = div("row buffer")
        .children(others.map(|(_, held)| card.chip(held.job, held.needs_ack)))
        .maybe((more > 0).then(|| span("dim clip", &format!("+{}", grouped(more)))));
    div("slot working")
        .child(heading(card, &view.held[current]))
        .child(div("progress").children([bar]))
        .child(buffer)
}

fn foot(card: &Card, consumer: &Consumer, view: &ConsumerView) -> El {
    let (held, done) = (grouped(view.held_count), grouped(view.worked_total));
    let holding = match consumer.prefetch {
        prefetch if prefetch > 0 && consumer.ack != AckMode::Auto => format!("{held} of prefetch {prefetch}"),
        _ => format!("{held} held"),
    };
    let name = consumer.name.clone();
    let can_err = view.client.health == Health::Running
        && consumer.ack == AckMode::ByHand
        && (view.has_settled || view.held_count > 0);
    let offered = [Verb::AckTwice, Verb::AckOnAnotherChannel].iter().any(|&verb| card.options.allows(verb))
        && !card.options.locked;
    let crowded = can_err && offered && card.is_narrow();
    let rows = ((card.node().room - FRAME_HEIGHT) / ROW_HEIGHT).max(1) as u64;
    let status = match view.held_count.saturating_sub(rows) {
        below @ 1.. if consumer.ack == AckMode::ByHand && crowded => format!("{held} held · ↓ {below} more"),
        below @ 1.. if consumer.ack == AckMode::ByHand => format!("{holding} · ↓ {below} more"),
        _ if crowded => holding,
        _ => format!("{holding} · {done} done"),
    };
    div("foot row")
        .child(span("dim clip", &status).attr("title", &status))
        .maybe(view.work_fails.then(|| tag(Tone::Warn, "work fails")))
        .maybe((can_err && offered).then(|| Menu::new("Mistakes", move || mistakes(&name)).class("quiet")))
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
    match store::read(|state| state.world().consumer(name, 0)).map(|view| view.client.health) {
        Some(Health::Running) => {
            offer(
                items,
                "Hang",
                "It stays connected until the consumer timeout.",
                action(Verb::ConsumerHang),
            );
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
    if let Some(by_hand) = mode.map(|mode| mode == AckMode::ByHand) {
        let name = name.clone();
        let switch = move || {
            let (mut scenario, mode) =
                (store::draft(), if by_hand { AckMode::AfterWork } else { AckMode::ByHand });
            scenario.consumer_mut(&name).into_iter().for_each(|consumer| consumer.ack = mode);
            store::edit(scenario);
        };
        items.push(item(if by_hand { "Run by itself" } else { "Switch to by hand" }, switch).divided());
    }
}
