//! One card for each publisher, exchange, queue and consumer. A card renders again only when its own view changes.

mod client;
mod consumer;
mod publisher;
mod queue;

use std::rc::Rc;

use yew::prelude::*;
use yew::virtual_dom::VChild;

use super::board::layout::{Flow, Layout, Node};
use super::board::signs::shortened;
use super::board::view::{Detail, Pending};
use super::board::{commands, wires};
use super::narration::grouped;
use super::store::{self, Options, Selection, State, Tone};
use super::widgets::{
    El, Field, Icon, Menu, MenuItem, On, bare_button, button, chip, div, el, icon, item, span, tag,
};
use crate::broker::Millis;
use crate::scenario::{NodeId, NodeKind};
use crate::sim::{Action, ConsumerView, Health, JobNo, PublisherView, QueueView, Verb, World};

/// Compared by address: a layout never changes.
#[derive(Clone)]
pub struct Shared(pub Rc<Layout>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(PartialEq, Properties)]
pub struct Card {
    pub layout: Shared,
    pub number: usize,
    pub detail: Detail,
    pub selected: bool,
    pub selected_job: Option<JobNo>,
    pub dragged: bool,
    pub pending: Pending,
    pub options: Options,
}

impl From<Card> for Html {
    fn from(card: Card) -> Self {
        let key = card.node().id.to_string();
        VChild::<CardView>::new(card, Some(key.into())).into()
    }
}

#[derive(PartialEq)]
enum Live {
    Nothing,
    Publisher(PublisherView),
    Queue(QueueView),
    Consumer(ConsumerView),
}

/// The view of a card's node and, only while something on it counts down, the time.
fn watch(state: &State, node: &NodeId, detail: Detail) -> (Live, Millis) {
    let world = state.world();
    let limit = |most| if detail == Detail::Full { most } else { 0 };
    let live = match node.kind {
        _ if detail == Detail::Distant => None,
        NodeKind::Publisher => world.publisher(&node.name).map(Live::Publisher),
        NodeKind::Queue => world.queue(&node.name, limit(queue::MOST_CHIPS)).map(Live::Queue),
        NodeKind::Consumer => {
            world.consumer(&node.name, limit(consumer::MOST_DELIVERIES)).map(Live::Consumer)
        }
        NodeKind::Exchange => None,
    };
    let counting = match &live {
        Some(Live::Publisher(view)) => view.client.back_at.is_some(),
        Some(Live::Queue(view)) => view.ready.iter().any(|message| message.expires_at.is_some()),
        Some(Live::Consumer(view)) => {
            view.client.back_at.is_some() || view.held.iter().any(|held| held.working.is_some())
        }
        _ => false,
    };
    (live.unwrap_or(Live::Nothing), if counting { world.now() } else { Millis(0) })
}

/// Whether the node is a client that is down, or cut off from the broker.
pub fn is_out_of_touch(world: &World, node: &NodeId) -> bool {
    let client = match node.kind {
        NodeKind::Publisher => world.publisher(&node.name).map(|view| view.client),
        NodeKind::Consumer => world.consumer(&node.name, 0).map(|view| view.client),
        _ => None,
    };
    client.is_some_and(|client| !matches!(client.health, Health::Running | Health::Hung))
}

#[component]
fn CardView(card: &Card) -> Html {
    let (Node { id, rect, room, .. }, detail) = (card.node(), card.detail);
    let watched = id.clone();
    let (live, now) = &*store::use_view(move |state| watch(state, &watched, detail));
    let (trouble, absent) = (client::trouble(live), card.absence());
    let body = match live {
        _ if detail != Detail::Full => brief(card, live),
        Live::Publisher(view) => publisher::body(card, view, *now),
        Live::Consumer(view) => consumer::body(card, view, *now),
        Live::Queue(view) => queue::body(card, view, *now),
        Live::Nothing if id.kind == NodeKind::Exchange => exchange(card),
        Live::Nothing => queue::absent(card),
    };
    let source = if let Pending::Connect(source, _) = &card.pending { Some(source.clone()) } else { None };
    let (left, top, width, height) = (rect.left, rect.top, rect.width, rect.height);
    div("card")
        .class(id.kind.word())
        .class_if(card.selected || source.as_ref() == Some(id), "selected")
        .class_if(card.dragged, "dragged")
        .class_if(trouble.is_some(), "down")
        .class_if(absent.is_some(), "absent")
        .attr("role", "group")
        .label(&id.to_string())
        .attr("tabindex", if source.is_some() { "-1" } else { "0" })
        .attr("data-card", &card.number.to_string())
        .attr(
            "style",
            &format!("left:{left}px;top:{top}px;width:{width}px;--height:{height}px;--room:{room}px"),
        )
        .child(body.flag("inert", source.is_some()))
        .maybe(absent.filter(|_| detail != Detail::Distant).map(|why| tag(Tone::Warn, why).class("badge")))
        .maybe(port(card, source))
        .into()
}

/// The button that starts a wire or, while one is being made, the one that ends it here.
fn port(card: &Card, source: Option<NodeId>) -> Option<El> {
    let node = card.node().id.clone();
    match source {
        Some(source) if source == node => None,
        Some(source) => Some(
            bare_button("target")
                .label(&format!("Connect to {node}"))
                .on_click(move || commands::connect(&source, &node)),
        ),
        None if card.editable() && card.detail == Detail::Full => {
            let start = move || commands::set_pending(Pending::Connect(node.clone(), false));
            Some(
                bare_button("port")
                    .class_if(!card.node().wires_out.is_empty(), "beside")
                    .label("Connect")
                    .attr("title", "Drag to another card, or click here and then there")
                    .on_click(start)
                    .child(icon(Icon::RIGHT)),
            )
        }
        None => None,
    }
}

fn brief(card: &Card, live: &Live) -> El {
    let count = match live {
        Live::Publisher(view) => Some((view.committed, " sent")),
        Live::Queue(view) => Some((view.status.ready, " ready")),
        Live::Consumer(view) => Some((view.worked_total, " done")),
        Live::Nothing => None,
    };
    let line = client::trouble(live).map(String::from).or(count.map(|(count, word)| grouped(count) + word));
    let Node { id, rect, .. } = card.node();
    let one_line_px = (rect.width - 26) * 16 / 10 / id.name.chars().count().max(1) as i32;
    div("body")
        .child(el("b", "").attr("style", &format!("--fits:{one_line_px}px")).text(&shortened(&id.name)))
        .maybe(line.map(|line| span("dim", &line)))
}

fn exchange(card: &Card) -> El {
    let exchange = &card.scenario().exchanges[card.node().index];
    let kind = if exchange.missing { "" } else { &exchange.kind };
    div("body").child(card.head(format!("{kind} exchange").trim_start())).child(card.menu())
}

impl Card {
    fn node(&self) -> &Node {
        &self.layout.0.nodes[self.number]
    }

    fn scenario(&self) -> &crate::scenario::Scenario {
        &self.layout.0.scenario
    }

    fn is_narrow(&self) -> bool {
        self.layout.0.flow != Flow::AsDrawn
    }

    fn editable(&self) -> bool {
        self.options.can_edit() && !self.options.locked
    }

    fn absence(&self) -> Option<&'static str> {
        self.layout.0.absence(self.number)
    }

    /// The name, and what kind of thing it is.
    fn head(&self, kind: &str) -> El {
        let node = self.node().id.clone();
        let title = if matches!(self.pending, Pending::Rename(_)) {
            let name =
                Field::text("New name", &node.name.clone(), move |name| commands::rename(&node, &name));
            div("editing").on(On::onkeydown, wires::finish_on_enter).child(name.class("unlabelled"))
        } else {
            div("title")
                .child(el("b", "name clip").attr("title", &node.name).text(&node.name))
                .child(span("kind clip", kind))
        };
        div("head row").child(title)
    }

    fn action(&self, verb: Verb) -> Action {
        Action::new(verb, self.node().id.name.clone())
    }

    /// A button for an action, if the action is on offer.
    fn button(&self, label: &str, action: Action) -> Option<El> {
        let offered = self.options.allows(action.action);
        offered.then(|| {
            button(label, move || _ = store::act(action.clone())).flag("disabled", self.options.locked)
        })
    }

    fn chip(&self, job: JobNo, held: bool) -> El {
        chip(job).class_if(held, "held").class_if(self.selected_job == Some(job), "selected")
    }

    fn menu(&self) -> Html {
        let node = self.node().id.clone();
        let options = &self.options;
        if options.locked || !(options.panels.inspector || options.can_edit() || options.verbs.is_none()) {
            return Html::default();
        }
        Menu::new("More", move || menu_items(&node)).icon(Icon::MORE).class("quiet more").into()
    }
}

/// Adds a menu item for an action, if the action is on offer.
fn offer(items: &mut Vec<MenuItem>, label: &str, hint: &str, action: Action) {
    if store::read(|state| state.options.allows(action.action)) {
        items.push(item(label, move || _ = store::act(action.clone())).hint(hint));
    }
}

fn menu_items(node: &NodeId) -> Vec<MenuItem> {
    let options = store::read(|state| state.options.clone());
    let mut items = Vec::new();
    match node.kind {
        NodeKind::Publisher => publisher::offer_faults(&mut items, &node.name),
        NodeKind::Consumer => consumer::offer_faults(&mut items, &node.name),
        NodeKind::Queue => queue::offer_peek(&mut items, &node.name),
        NodeKind::Exchange => {}
    }
    let command = |label, run: fn(&NodeId)| {
        let node = node.clone();
        item(label, move || run(&node))
    };
    if options.panels.inspector {
        items.push(command("Settings", |node| store::inspect(Selection::Node(node.clone()))).divided());
    }
    items.push(command("Show upstream and downstream", |node| commands::focus_on(Some(node.clone()))));
    if !options.can_edit() {
        return items;
    }
    items.push(
        command("Connect to…", |node| commands::set_pending(Pending::Connect(node.clone(), false))).divided(),
    );
    if node.kind == NodeKind::Exchange {
        let start = |node: &NodeId| commands::set_pending(Pending::Connect(node.clone(), true));
        items.push(command("Send unroutable messages to…", start).hint("Its alternate exchange."));
    }
    if matches!(node.kind, NodeKind::Exchange | NodeKind::Queue) {
        items.push(command("Attach a publisher", |node| commands::add(NodeKind::Publisher, Some(node))));
        items.push(command("Attach a consumer", |node| commands::add(NodeKind::Consumer, Some(node))));
    }
    items.push(command("Rename", |node| commands::set_pending(Pending::Rename(node.clone()))));
    if super::board::view::with(|view| view.shows_positions()) {
        items.push(command("Move", |node| commands::set_pending(Pending::Move(node.clone()))));
    }
    items.extend([command("Duplicate", commands::duplicate), command("Delete", commands::delete)]);
    items
}
