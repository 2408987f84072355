//! One card for each publisher, exchange, queue and consumer. A card renders again only when its own view changes.

mod brief;
mod client;
mod connection;
mod consumer;
mod exchange;
mod fleet;
mod group;
pub mod program;
mod publisher;
mod queue;
pub mod received;
mod stream;

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;
use yew::virtual_dom::VChild;

pub use self::group::Group;

use self::brief::brief;
use super::store::{self, send, sends};
use super::widgets::{
    El, Field, Icon, Menu, MenuItem, On, bare_button, button, chip, closest, div, el, icon, item, span, tag,
};
use crate::broker::Name;
use crate::present::board::cards::NodeView;
use crate::present::board::layout::{Layout, Node};
use crate::present::board::part::Part;
use crate::present::board::viewport::Detail;
use crate::present::programs::is_outdated;
use crate::scenario::{NodeId, NodeKind, Scenario};
use crate::sim::{Action, JobNo, Verb};
use crate::state::board::{BoardMsg, CardMsg, Pending, SeveralMsg, WireKind};
use crate::state::{Dialog, Msg, Options, Outcome, PlaybackMsg, Selection, Tone};

#[derive(PartialEq, Properties)]
pub struct Card {
    pub layout: Rc<Layout>,
    pub number: usize,
    pub detail: Detail,
    /// The height of the letters on a brief card.
    pub lettering: i32,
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

#[component]
fn CardView(card: &Card) -> Html {
    let (Node { id, rect, room, .. }, detail) = (card.node(), card.detail);
    let watched = id.clone();
    let opened = use_state(|| None);
    let number = opened.filter(|_| detail == Detail::Full);
    let shown = store::use_view(move |state| match fleet::opened_name(state, &watched.name, number) {
        Some(name) => (state.card(&watched.kind.named(&name), detail), Some(name)),
        None => (state.card(&watched, detail), None),
    });
    let (live, instance) = &*shown;
    // An instance that has gone must not open again by itself when the fleet grows.
    if number.is_some() && instance.is_none() {
        opened.set(None);
    }
    let absent = card.absence();
    let badge = absent
        .map(|why| defined_tag(Tone::Warn, why))
        .or(live.comes_later.then(|| defined_tag(Tone::Plain, "added later")));
    let badge = badge.or_else(|| match &live.view {
        Some(NodeView::Program(view, _))
            if is_outdated(&card.scenario().programs[card.node().index], view) =>
        {
            Some(
                tag(Tone::Warn, "runs an earlier version")
                    .attr("title", "Run starts it again with your changes"),
            )
        }
        _ => None,
    });
    let body = match &live.view {
        _ if detail != Detail::Full => brief(card, live),
        Some(NodeView::Publisher(view)) => publisher::body(card, view, live.now),
        Some(NodeView::Consumer(view)) if let Some(name) = instance => {
            fleet::instance(card, name, view, &opened, live.now)
        }
        Some(NodeView::Consumer(view)) if !view.instances.is_empty() => {
            fleet::body(card, view, &opened, live.now)
        }
        Some(NodeView::Consumer(view)) => consumer::body(card, view, live.now),
        Some(NodeView::Connection(view)) => connection::body(card, view),
        Some(NodeView::Program(view, holdup)) => program::body(card, view, *holdup, live.now),
        Some(NodeView::Exchange(waiting)) => exchange::with_waiting(card, waiting, live.now),
        Some(NodeView::Queue(view)) => queue::body(card, view, live.now),
        None if id.kind == NodeKind::Exchange => exchange::body(card),
        None if id.kind == NodeKind::Queue => queue::absent(card),
        None => brief(card, live),
    };
    let is_connection = matches!(live.view, Some(NodeView::Connection(_)));
    let source = if let Pending::Connect(source, _) = &card.pending { Some(source.clone()) } else { None };
    let is_consumer = matches!(live.view, Some(NodeView::Consumer(_)));
    let slider = (is_consumer && detail == Detail::Full && instance.is_none()).then(|| {
        let instances = card.scenario().consumers[card.node().index].instances;
        let is_editable = card.editable() && source.is_none();
        html! { <fleet::SizeSlider card={id.name.clone()} {instances} {is_editable} /> }
    });
    let (left, top, width, height) = (rect.left, rect.top, rect.width, rect.height);
    div("card")
        .class(id.kind.word())
        .class_if(is_connection, "connection")
        .class_if(card.selected || source.as_ref() == Some(id), "selected")
        .class_if(card.dragged, "dragged")
        .class_if(live.ailment().is_some(), "down")
        .class_if(absent.is_some(), "absent")
        .class_if(live.comes_later, "later")
        .attr("role", "group")
        .label(&if is_connection { format!("connection {}", id.name) } else { id.to_string() })
        .attr("tabindex", if source.is_some() { "-1" } else { "0" })
        .attr("data-card", &card.number.to_string())
        .attr(
            "style",
            &format!("left:{left}px;top:{top}px;width:{width}px;--height:{height}px;--room:{room}px"),
        )
        .child(body.flag("inert", source.is_some()))
        .maybe(slider)
        .maybe(badge.filter(|_| detail == Detail::Full).map(|badge| badge.class("badge")))
        .maybe(port(card, source))
        .into()
}

fn defined_tag(tone: Tone, word: &str) -> El {
    tag(tone, word).defined_as(word)
}

/// The button that starts a wire or, while one is being made, the one that ends it here.
fn port(card: &Card, source: Option<NodeId>) -> Option<El> {
    let node = card.node().id.clone();
    match source {
        Some(source) if source == node => None,
        Some(source) => Some(
            bare_button("target")
                .label(&format!("Connect to {node}"))
                .on_click(sends(CardMsg::Connect(source, node))),
        ),
        None if card.editable() && card.detail == Detail::Full && node.kind != NodeKind::Program => {
            let start = sends(BoardMsg::SetPending(Pending::Connect(node, WireKind::Usual)));
            Some(
                bare_button("port")
                    .class_if(!card.node().wires_out.is_empty(), "beside")
                    .label("Connect")
                    // Otherwise it is hidden again just as Tab comes to it. C and the card's menu connect too.
                    .attr("tabindex", if card.selected { "0" } else { "-1" })
                    .attr("title", "Drag to another card, or click here and then there")
                    .on_click(start)
                    .child(icon(Icon::RIGHT)),
            )
        }
        None => None,
    }
}

/// Where a name is too long, its beginning gives way before the part that tells it from others.
fn name(name: &str, telling: usize) -> El {
    let (head, tail) = name.split_at(if name.chars().count() > 7 && telling > 3 { telling } else { 0 });
    let parts = el("b", "name")
        .class_if(name.len() > 12, "long")
        .class_if(name.len() > 16, "longer")
        .attr("title", name);
    parts.maybe((!head.is_empty()).then(|| span("clip shared", head))).child(span("clip", tail))
}

impl Card {
    fn node(&self) -> &Node {
        &self.layout.nodes[self.number]
    }

    fn scenario(&self) -> &Scenario {
        &self.layout.scenario
    }

    fn is_narrow(&self) -> bool {
        self.layout.flow.is_narrow()
    }

    fn editable(&self) -> bool {
        self.options.can_edit() && !self.options.locked
    }

    fn absence(&self) -> Option<&'static str> {
        self.layout.absence(self.number)
    }

    /// The name, and what kind of thing it is.
    fn head(&self, kind: &str) -> El {
        let node = self.node().id.clone();
        let title = if matches!(self.pending, Pending::Rename(_)) {
            let name = Field::text("New name", &node.name.clone(), move |name| {
                enter(CardMsg::Rename(node.clone(), name))
            });
            editing().child(name.class("unlabelled"))
        } else {
            div("title")
                .child(name(&node.name, self.node().telling))
                .child(el("span", "kind clip").label_words(kind))
        };
        div("head row").child(title)
    }

    fn action(&self, verb: Verb) -> Action {
        Action::new(verb, self.node().id.name.clone())
    }

    /// A button for an action, if the action is on offer.
    fn button(&self, label: &str, action: Action) -> Option<El> {
        let offered = self.options.allows(action.action);
        offered.then(|| button(label, sends(PlaybackMsg::Act(action))).flag("disabled", self.options.locked))
    }

    fn chip(&self, job: JobNo, queue: Option<&Name>, held: bool) -> El {
        chip(job, queue).class_if(held, "held").class_if(self.selected_job == Some(job), "selected")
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

/// Holds the field of a name or a key. Enter closes it, unless the field refuses its text.
pub fn editing() -> El {
    let pending = || store::read(|state| state.board.pending.clone());
    div("editing").on(On::onkeydown, move |event: KeyboardEvent| {
        let Some(field) =
            closest(&event, "input").filter(|_| event.key() == "Enter" && !event.is_composing())
        else {
            return;
        };
        let edited = pending();
        let close = move || {
            if pending() == edited && field.get_attribute("aria-invalid").as_deref() != Some("true") {
                send(BoardMsg::Cancel);
            }
        };
        Timeout::new(0, close).forget();
    })
}

/// Sends what was typed into a field. The field keeps text that is refused, and shows the reason.
pub fn enter(msg: CardMsg) -> Result<(), String> {
    match send(msg) {
        Outcome::Invalid(problem) => Err(problem.cause),
        Outcome::Done | Outcome::Refused => Ok(()),
    }
}

/// Adds a menu item for an action, if the action is on offer.
fn offer(items: &mut Vec<MenuItem>, label: &str, hint: &str, action: Action) {
    if store::read(|state| state.options.allows(action.action)) {
        items.push(item(label, sends(PlaybackMsg::Act(action))).hint(hint));
    }
}

fn menu_items(node: &NodeId) -> Vec<MenuItem> {
    let options = store::read(|state| state.options.clone());
    let mut items = Vec::new();
    match node.kind {
        NodeKind::Publisher => publisher::offer_faults(&mut items, &node.name),
        NodeKind::Consumer => consumer::offer_faults(&mut items, &node.name),
        NodeKind::Queue => queue::offer_taking(&mut items, &node.name),
        NodeKind::Program => program::offer_faults(&mut items, &node.name),
        NodeKind::Exchange => {}
    }
    let start = |label, pending| item(label, sends(BoardMsg::SetPending(pending)));
    if options.panels.inspector {
        let selection = Selection::Node(node.clone());
        items.push(item("Settings", move || _ = send(Msg::Inspect(selection.clone()))).divided());
    }
    items.push(item("Show upstream and downstream", sends(BoardMsg::Show(Some(Part::Around(node.clone()))))));
    if node.kind == NodeKind::Exchange {
        items.push(item("Follow a routing key…", || _ = send(Dialog::Find)));
    }
    if !options.can_edit() {
        return items;
    }
    if node.kind != NodeKind::Program {
        items.push(start("Connect to…", Pending::Connect(node.clone(), WireKind::Usual)).divided());
    }
    if node.kind == NodeKind::Exchange {
        let pending = Pending::Connect(node.clone(), WireKind::Alternate);
        items.push(start("Send unroutable messages to…", pending).hint("Its alternate exchange."));
    }
    if matches!(node.kind, NodeKind::Exchange | NodeKind::Queue) {
        items.push(item("Attach a publisher", sends(CardMsg::Add(NodeKind::Publisher, Some(node.clone())))));
        items.push(item("Attach a consumer", sends(CardMsg::Add(NodeKind::Consumer, Some(node.clone())))));
    }
    let is_own = store::read(|state| !state.is_declared(node));
    items.extend(is_own.then(|| start("Rename", Pending::Rename(node.clone()))));
    if store::read(|state| state.board.viewport.shows_positions()) {
        items.push(start("Move", Pending::Move(node.clone())));
    }
    let (is_selected, selected) =
        store::read(|state| (state.is_selected(node), state.selected_cards().len()));
    if is_own && selected > usize::from(is_selected) {
        let label = if is_selected { "Take out of the selection" } else { "Add to the selection" };
        items.push(item(label, sends(SeveralMsg::Toggle(node.clone()))));
    }
    if is_own {
        items.push(item("Duplicate", sends(CardMsg::Duplicate(node.clone()))));
        items.push(item("Delete", sends(CardMsg::Delete(node.clone()))));
    }
    items
}
