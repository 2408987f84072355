//! A publisher: its key and body, its button, what became of its latest messages, and its database.

use yew::Html;

use super::{Card, client, enter, offer};
use crate::broker::{Message, Millis, Name};
use crate::present::board::cards::client::ailment;
use crate::present::board::cards::publisher::{body_pieces, body_row, database, is_kept, outage, send_words};
use crate::present::forms::{Row, Subject};
use crate::scenario::Publisher;
use crate::sim::{Action, Health, PublisherView, Verb};
use crate::state::board::CardMsg;
use crate::state::{Msg, Place, TypingMsg};
use crate::ui::store::{self, send};
use crate::ui::widgets::{El, Field, Icon, MenuItem, div, el, icon, span};

pub fn body(card: &Card, view: &PublisherView, now: Millis) -> El {
    let publisher = &card.scenario().publishers[card.node().index];
    let outage = outage(publisher, view, now);
    let button = match outage {
        Some(_) => client::restart_button(card),
        None => card.button("Publish", card.action(Verb::Publish)).map(|button| button.class("main")),
    };
    let database = database(publisher, view).map(|(text, meaning)| {
        let line = div("database").class_if(view.outbox_rows > 0, "warn");
        let word = if publisher.outbox { "outbox" } else { "committed" };
        line.defined(word, meaning).child(icon(Icon::DATABASE)).child(span("term", &text))
    });
    div("body")
        .child(card.head(ailment(&view.client).unwrap_or("publisher")).child(card.menu()))
        .maybe(outage.is_none().then(|| {
            div("draft").child(labelled("key", key(card, publisher))).child(content(card, publisher))
        }))
        .maybe(button)
        .child(outage.as_ref().map_or_else(|| recent(card, view), client::explanation))
        .maybe(database)
}

fn labelled(word: &str, value: Html) -> El {
    div("row").child(el("span", "dim").label_words(word)).child(value)
}

/// A field would break JSON in the middle of a word, so the body is written over it until it has the focus.
fn content(card: &Card, publisher: &Publisher) -> El {
    let pieces = body_pieces(publisher);
    let text = el("code", "written dim").attr("title", &pieces.concat());
    let text = pieces.iter().fold(text, |text, piece| text.text(piece).child(el("wbr", "")));
    match body_row(publisher).filter(|_| card.editable()) {
        Some(row) => labelled("body", body_field(card, row))
            .maybe((!publisher.body.0.is_empty()).then(|| text.state("aria-hidden", true))),
        None => labelled("body", text.into()),
    }
    .class("content")
}

/// The same setting as in the side panel, so that what is typed is kept in the same way.
fn body_field(card: &Card, row: Row) -> Html {
    let subject = Subject::Node(card.node().id.clone());
    let (place, value) = (Place::Setting(subject.clone(), row.key.clone()), row.value.clone());
    let enter = move |text| _ = send(TypingMsg::Enter { subject: subject.clone(), row: row.clone(), text });
    Field::area("Body", &value, enter)
        .at(Some(place))
        .placeholder("empty")
        .class("routing unlabelled mono")
        .into()
}

fn key(card: &Card, publisher: &Publisher) -> Html {
    if !card.editable() {
        return el("code", "routing dim clip").text(&publisher.routing_key).into();
    }
    let (name, typed) = (publisher.name.clone(), publisher.clone());
    let set = move |key| enter(CardMsg::SetPublisherKey(name.clone(), key));
    let probe = move |key: Option<String>| {
        let (exchange, properties) = (typed.exchange.clone(), typed.properties.clone());
        let message =
            key.map(|key| Message { exchange, routing_key: key.into(), properties, ..Message::default() });
        send(Msg::SetProbe(message));
    };
    Field::text("Key", &publisher.routing_key, set)
        .on_draft(probe)
        .kept(&format!("routing key of {}", publisher.name))
        .placeholder("routing key")
        .class("routing unlabelled mono")
        .into()
}

fn recent(card: &Card, view: &PublisherView) -> El {
    let rows = view.recent.iter().take(if card.is_narrow() || card.editable() { 1 } else { 2 }).map(
        |&(job, state)| {
            let (tone, words) = send_words(state);
            div("row")
                .key(&job.0.to_string())
                .child(card.chip(job, None, is_kept(state)))
                .child(el("span", "clip").label_words(words).class(tone.class_or_dim()))
        },
    );
    div("slot recent")
        .children(rows)
        .maybe(view.recent.is_empty().then(|| span("dim idle", "Nothing sent yet")))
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
