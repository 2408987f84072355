//! A publisher: its key, its button, what became of its latest messages, and its database.

use std::rc::Rc;

use yew::Html;

use super::{Card, client, offer};
use crate::broker::{Message, Millis, Name};
use crate::scenario::Publisher;
use crate::sim::{Action, Health, PublisherView, SendState, Verb};
use crate::ui::narration::{counted, grouped};
use crate::ui::store;
use crate::ui::widgets::{El, Field, Icon, MenuItem, div, el, icon, span};

pub fn body(card: &Card, view: &PublisherView, now: Millis) -> El {
    let publisher = &card.scenario().publishers[card.node().index];
    let ailment = client::ailment(&view.client);
    let kind = ailment.unwrap_or("publisher");
    let stopped = matches!(view.client.health, Health::Crashed | Health::Closed);
    let button = match stopped {
        true => client::restart_button(card, &view.client),
        false => card.button("Publish", card.action(Verb::Publish)).map(|button| button.class("main")),
    };
    let story =
        if publisher.outbox { "It forgot all but its outbox." } else { "It forgot what it had not sent." };
    div("body")
        .child(card.head(kind).child(card.menu()))
        .maybe((!stopped).then(|| key(card, publisher)))
        .maybe(button)
        .child(if stopped { client::explanation(&view.client, story, now) } else { recent(card, view) })
        .maybe((view.committed > 0 || publisher.outbox).then(|| database(publisher, view)))
}

fn key(card: &Card, publisher: &Publisher) -> Html {
    if !card.editable() {
        return el("code", "routing dim clip").text(&publisher.routing_key).into();
    }
    let (name, typed) = (publisher.name.clone(), publisher.clone());
    let set = move |key: String| {
        let mut scenario = store::draft();
        scenario
            .publisher_mut(&name)
            .into_iter()
            .for_each(|publisher| publisher.routing_key = key.as_str().into());
        store::edit(scenario);
    };
    let probe = move |key: Option<String>| {
        let (exchange, properties) = (typed.exchange.clone(), typed.properties.clone());
        let message =
            key.map(|key| Message { exchange, routing_key: key.into(), properties, ..Message::default() });
        store::update(|state| state.probe = message.map(Rc::new));
    };
    Field::text("Key", &publisher.routing_key, set)
        .on_draft(probe)
        .placeholder("routing key")
        .class("routing unlabelled mono")
        .into()
}

fn recent(card: &Card, view: &PublisherView) -> El {
    let rows = view.recent.iter().take(if card.is_narrow() { 1 } else { 2 }).map(|&(job, state)| {
        let (class, words) = match state {
            SendState::Unsent => ("dim", "not sent yet"),
            SendState::Sent => ("dim", "sent"),
            SendState::AwaitingConfirm => ("dim", "awaiting confirm"),
            SendState::Confirmed => ("ok", "✓ confirmed"),
            SendState::Nacked => ("bad", "✕ nacked"),
            SendState::ChannelClosed => ("bad", "✕ channel closed"),
            SendState::Returned => ("warn", "↩ returned"),
            SendState::WillRetry => ("warn", "↻ will retry"),
            SendState::Unknown => ("bad", "? no answer"),
        };
        let open = matches!(state, SendState::Unsent | SendState::AwaitingConfirm | SendState::WillRetry);
        div("row").key(&job.0.to_string()).child(card.chip(job, open)).child(span("clip", words).class(class))
    });
    div("slot recent")
        .children(rows)
        .maybe(view.recent.is_empty().then(|| span("dim idle", "Nothing sent yet")))
}

fn database(publisher: &Publisher, view: &PublisherView) -> El {
    let (text, meaning) = match publisher.outbox {
        true => (
            format!("outbox: {}", counted(view.outbox_rows, "row")),
            "A row stays until it is confirmed, and is sent again after a crash.",
        ),
        false => (
            format!("{} committed", grouped(view.committed)),
            "With no outbox, nothing in its database says which were sent.",
        ),
    };
    let replies = (view.replies > 0).then(|| span("", &format!(" · {} answered", grouped(view.replies))));
    div("database")
        .class_if(view.outbox_rows > 0, "warn")
        .attr("title", meaning)
        .child(icon(Icon::DATABASE))
        .text(&text)
        .maybe(replies)
}

pub fn offer_faults(items: &mut Vec<MenuItem>, name: &Name) {
    let action = |verb| Action::new(verb, name.clone());
    let health = store::read(|state| state.world().publisher(name)).map(|view| view.client.health);
    if health != Some(Health::Crashed) {
        offer(items, "Crash", "The process dies, and forgets all but its outbox.", action(Verb::Crash));
    }
    if health == Some(Health::Running) {
        offer(
            items,
            "Drop the connection",
            "Whatever is on the wire is lost.",
            action(Verb::PublisherDisconnect),
        );
    }
}
