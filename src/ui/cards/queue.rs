//! A queue: ready and unacked messages apart, the next one out nearest the consumers.

use super::{Card, offer};
use crate::broker::{Millis, Name};
use crate::present::board::cards::queue::{Chip, REPLICAS, Replicas, Shelf, foot, kind_of, retries};
use crate::sim::{Action, Command, QueueView, Verb};
use crate::state::live::LiveMsg;
use crate::state::{EditMsg, Msg, PlaybackMsg, Selection};
use crate::ui::store::{self, send, sends};
use crate::ui::widgets::{self, El, Menu, MenuItem, div, el, item, span};

fn kind(card: &Card) -> String {
    let queue = &card.scenario().queues[card.node().index];
    if queue.missing { "queue".into() } else { kind_of(queue) }
}

pub fn body(card: &Card, view: &QueueView, now: Millis) -> El {
    let (status, name) = (&view.status, &card.node().id.name);
    let (tone, features) = retries(view, now)
        .unwrap_or_else(|| store::read(|state| foot(status, state.world().broker().query_settings(name))));
    let button = |label, verb, meaning| {
        let button = card.button(label, card.action(verb)).filter(|_| card.options.shows_every_control());
        button.map(|it| it.class("quiet").attr("title", meaning))
    };
    // Reading a message is the point of Get, so the one it takes is opened.
    let head = view.ready.first().map(|message| Selection::Message(message.job, Some(name.clone())));
    let open_head = move || head.iter().for_each(|head| _ = send(Msg::Inspect(head.clone())));
    let take = if store::read(|state| state.live.is_some()) {
        let take = widgets::button("Take", sends(LiveMsg::Send(Command::Take { queue: name.clone() })));
        Some(
            take.class("quiet")
                .attr("title", "basic.get: hold the next message, then ack or refuse it by hand"),
        )
    } else {
        button("Get", Verb::Get, "basic.get: take the next message")
    };
    let line = el("span", "clip").class(tone.class_or_dim()).attr("title", &features);
    // A consumer's name may be any word, and follows the only colon.
    let (words, name_in_it) = features
        .split_at(features.find(':').filter(|_| status.active_consumer.is_some()).unwrap_or(features.len()));
    let foot = div("foot row").child(line.label_words(words).text(name_in_it));
    let row =
        |count, word, messages| shelf(card, Shelf::new(count, word, messages, card.node().rect.width, now));
    let queue_shelves =
        || [row(status.ready, "ready", &view.ready), row(status.unacked, "unacked", &view.unacked)];
    let (shelves, foot) = match &view.stream {
        Some(stream) => (super::stream::shelves(card, stream), foot),
        // Only its own connection may get from it or purge it.
        None if status.server_name.is_some() => (queue_shelves(), foot),
        None => (
            queue_shelves(),
            foot.maybe(take.map(|take| div("row").on_click(open_head).child(take))).maybe(button(
                "Purge",
                Verb::Purge,
                "Drop every ready message",
            )),
        ),
    };
    div("body")
        .child(
            card.head(&kind(card)).maybe(status.replicas_up.map(|up| replicas(card, up))).child(card.menu()),
        )
        .children(shelves)
        .child(foot)
}

/// A queue that the broker does not have just now.
pub fn absent(card: &Card) -> El {
    let name = &card.node().id.name;
    if card.scenario().refused_transient_queues().any(|queue| queue.name == *name) {
        let can_change = store::read(|state| state.can_change_version());
        let ways_out = can_change
            .then(|| div("foot row").child(widgets::button("Ways out", sends(EditMsg::OfferWaysOut))));
        let why = div("slot dim")
            .child(el("p", "").words("RabbitMQ 4.3 refuses it: it is neither durable nor exclusive."));
        return div("body").child(card.head(&kind(card)).child(card.menu())).child(why).maybe(ways_out);
    }
    let why = match card.absence() {
        Some("missing") => "It is referred to, but not declared.",
        Some(_) => "Warren counts what reaches it, and follows it no further.",
        None if card.scenario().server_named(name).is_some() => {
            "It exists only while its client is connected, under a new name each time."
        }
        None => "The broker does not have it now. A client declares it when it connects.",
    };
    div("body")
        .child(card.head(&kind(card)).child(card.menu()))
        .child(div("slot dim").child(el("p", "").words(why)))
}

pub fn shelf(card: &Card, shelf: Shelf) -> El {
    let chip = |Chip { job, held, notes }: &Chip| {
        let notes = notes.iter().map(|(note, meaning)| span("", note).defined(note, meaning));
        div("queued")
            .child(card.chip(*job, Some(&card.node().id.name), *held))
            .child(div("notes").children(notes))
    };
    div("slot shelf")
        .child(el("span", "count").label_words(&shelf.count).class_if(shelf.is_empty, "dim"))
        .child(div("chips").children(shelf.chips.iter().map(chip)))
        .maybe(shelf.rest.map(|rest| span("rest", &rest)))
}

fn replicas(card: &Card, up: u8) -> El {
    let (Replicas { dots, label, tone }, name) = (Replicas::new(up), card.node().id.name.clone());
    let holder = div("replicas").class(tone.class()).attr("title", &label);
    // Only a scenario's queues have replicas that can be stopped, and not those that a real program declares.
    let can_fail = store::read(|state| state.scenario().queue(&name).is_some());
    let offered = |verb, useful| useful && can_fail && card.options.allows(verb) && !card.options.locked;
    if !offered(Verb::ReplicaDown, up > 0) && !offered(Verb::ReplicaUp, up < REPLICAS) {
        return holder.attr("role", "img").label(&label).text(&dots);
    }
    let items = move || {
        let mut items = Vec::new();
        if up > 0 {
            offer(
                &mut items,
                "Stop a replica",
                "Two are a majority. With one, the queue stalls.",
                Action::new(Verb::ReplicaDown, name.clone()),
            );
        }
        if up < REPLICAS {
            offer(&mut items, "Start a replica", "", Action::new(Verb::ReplicaUp, name.clone()));
        }
        items
    };
    holder.child(Menu::new(&label, items).text(&dots).class("quiet"))
}

pub fn offer_taking(items: &mut Vec<MenuItem>, name: &Name) {
    if store::read(|state| state.world().stream(name, 0).is_some()) {
        return;
    }
    let (is_folded, is_live) =
        store::read(|state| (!state.options.shows_every_control(), state.live.is_some()));
    if is_folded && !is_live && store::read(|state| state.options.allows(Verb::Get)) {
        let name = name.clone();
        let get = move || {
            let head = store::read(|state| Some(state.world().queue(&name, 1)?.ready.first()?.job));
            send(PlaybackMsg::Act(Action::new(Verb::Get, name.clone())));
            head.inspect(|job| _ = send(Msg::Inspect(Selection::Message(*job, Some(name.clone())))));
        };
        items.push(item("Get", get).hint("Take the next message, and show it."));
    }
    let get = Action { requeue: Some(true), ..Action::new(Verb::Get, name.clone()) };
    offer(items, "Get and requeue", "Look at the next message, and put it back.", get);
    if is_folded {
        offer(items, "Purge", "Drop every ready message.", Action::new(Verb::Purge, name.clone()));
    }
}
