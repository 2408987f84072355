//! Wires, and the labels on them through which they are edited.

use std::rc::Rc;

use yew::prelude::*;

use super::commands;
use super::layout::{Layout, Wire};
use super::view::{self, Pending};
use crate::broker::{Hop, Via};
pub use crate::present::board::labels::label;
use crate::scenario::{Confirms, Edge, EdgeKind, NodeKind};
use crate::ui::store::{self, Selection, State};
use crate::ui::widgets::{El, Field, Icon, On, bare_button, div, el, icon, icon_button, span};

const MOST_LABELS: usize = 4;

/// Opens an edge in the side panel: a binding has a form of its own, and the rest are settings of a card.
pub fn select(edge: &Edge) {
    let selection = match edge.kind {
        EdgeKind::Binding(index) => {
            store::read(|state| state.scenario().bindings.get(index).cloned()).map(Selection::Binding)
        }
        EdgeKind::Consume => Some(Selection::Node(edge.to.clone())),
        _ => Some(Selection::Node(edge.from.clone())),
    };
    store::select(selection.unwrap_or_default());
}

/// What the wires are drawn from.
pub struct Wiring<'a> {
    layout: &'a Rc<Layout>,
    state: &'a State,
    pending: &'a Pending,
    /// For each wire, the hops tried along it for the message being typed.
    tried: Vec<Vec<Hop>>,
}

impl<'a> Wiring<'a> {
    pub fn new(layout: &'a Rc<Layout>, state: &'a State, pending: &'a Pending) -> Self {
        let mut tried = vec![Vec::new(); layout.wires.len()];
        for hop in state.probe.iter().flat_map(|probe| state.world().broker().query_route(probe, true).hops) {
            let kind = if hop.to_exchange { NodeKind::Exchange } else { NodeKind::Queue };
            let ends = layout
                .number(&NodeKind::Exchange.named(&hop.source))
                .zip(layout.number(&kind.named(&hop.destination)));
            if let Some(wire) = ends.and_then(|(from, to)| layout.wire_between(from, to)) {
                tried[wire].push(hop);
            }
        }
        Self { layout, state, pending, tried }
    }

    /// Whether the message being typed would take this edge, if it would come that far.
    fn verdict(&self, wire: usize, edge: &Edge) -> Option<bool> {
        let hop = self.tried[wire].iter().find(|hop| match (&hop.via, &edge.kind) {
            (Via::Binding { routing_key, arguments }, &EdgeKind::Binding(index)) => {
                *routing_key == edge.key && *arguments == self.layout.scenario.bindings[index].arguments
            }
            (via, kind) => matches!((via, kind), (Via::AlternateExchange, EdgeKind::Alternate { .. })),
        });
        hop.map(|hop| hop.matched)
    }

    /// `cut`: the client at one end is down.
    pub fn line(&self, number: usize, cut: bool) -> El {
        let Wire { curve, edges, from, .. } = &self.layout.wires[number];
        let selected = self.state.selected_node();
        let aside = matches!(
            edges[0].kind,
            EdgeKind::DeadLetter { .. } | EdgeKind::Alternate { .. } | EdgeKind::Reply
        );
        let confirms = edges[0].from.kind == NodeKind::Publisher
            && self.layout.scenario.publishers[self.layout.nodes[*from].index].confirms != Confirms::Off;
        let path = |class, data: String| el("path", class).attr("d", &data);
        el("g", "")
            .key(&number.to_string())
            .class_if(aside, "aside")
            .class_if(cut, "cut")
            .class_if(selected == Some(&edges[0].from) || selected == Some(&edges[0].to), "near")
            .class_if(self.tried[number].iter().any(|hop| hop.matched), "lit")
            .child(path("line", curve.path()))
            .child(path("", curve.arrowhead()))
            .maybe(confirms.then(|| path("answers", curve.answer_lane().path())))
    }

    pub fn labels(&self, number: usize) -> El {
        let Wire { curve, edges, from, to } = &self.layout.wires[number];
        let [x, y] = self.layout.label_spot(number).centre();
        let [[left, top], .., [right, bottom]] = curve.0;
        let level = curve.is_level();
        let width = if level { (right - left - 10).max(72) } else { 170 };
        let shape = match level {
            true if right - left < 58 => "level tight",
            true => "level",
            // A label would hide all of a short wire.
            false if self.layout.wire_between(*to, *from).is_none() => {
                if left == right && (bottom - top).abs() < 50 { "leans-right" } else { "" }
            }
            // Two wires side by side turn their labels away from each other.
            false if top < bottom => "leans-left",
            false => "leans-right",
        };
        // Of many keys on one wire, those that match or are being edited come first.
        let wanted = |edge: &&Edge| self.verdict(number, edge) == Some(true) || self.is_edited(edge);
        let shown = edges.iter().filter(|edge| edges.len() > MOST_LABELS && wanted(edge));
        let shown = shown.chain(edges.iter().filter(|edge| edges.len() <= MOST_LABELS || !wanted(edge)));
        let more = edges.len().saturating_sub(MOST_LABELS);
        div("labels")
            .class(shape)
            .key(&number.to_string())
            .attr("data-wire", &number.to_string())
            .attr("style", &format!("left:{x}px;top:{y}px;--room:{width}px"))
            .children(shown.take(MOST_LABELS).map(|edge| self.edge(number, edge)))
            .maybe((more > 0).then(|| span("key words", &format!("{more} more"))))
    }

    fn is_edited(&self, edge: &Edge) -> bool {
        matches!(self.pending, Pending::Edge(edited) if edited == edge)
    }

    fn edge(&self, wire: usize, edge: &Edge) -> Html {
        let (text, editable) = (label(edge, &self.layout.scenario), self.state.options.can_edit());
        if self.is_edited(edge) && editable {
            return editor(edge.clone()).into();
        } else if text.is_none() && !editable {
            return Html::default();
        }
        let verdict = self.verdict(wire, edge);
        let noun = if matches!(edge.kind, EdgeKind::Binding(_)) { "binding" } else { "wire" };
        let outcome = verdict.map_or("", |matched| if matched { ", matches" } else { ", does not match" });
        let words = text.as_deref().unwrap_or_default();
        let selected = self.state.selected_node();
        let chosen = matches!((&self.state.selection, &edge.kind), (Selection::Binding(binding), &EdgeKind::Binding(index)) if *binding == self.layout.scenario.bindings[index]);
        let pressed = edge.clone();
        let press = move || {
            select(&pressed);
            commands::set_pending(Pending::Edge(pressed.clone()));
        };
        let ends = format!("{} to {}", edge.from.name, edge.to.name);
        bare_button("key")
            .class_if(text.is_none(), "handle")
            .class_if(*words != *edge.key, "words")
            .class_if(edge.kind == EdgeKind::DefaultPublish, "folded")
            .class_if(selected == Some(&edge.from) || selected == Some(&edge.to), "near")
            .class_if(chosen, "selected")
            .class(verdict.map_or("", |matched| if matched { "lit" } else { "missed" }))
            .label(format!("{noun} {words}{outcome}").trim_end())
            .attr("title", &ends)
            .on_click(press)
            .maybe((verdict == Some(true)).then(|| icon(Icon::CHECK)))
            .child(span("clip", words))
            .into()
    }
}

fn editor(edge: Edge) -> El {
    let edited = edge.clone();
    let key = edge
        .has_editable_key()
        .then(|| Field::text("Key on this wire", &edge.key, move |key| commands::set_key(&edited, &key)));
    div("editing row")
        .on(On::onkeydown, finish_on_enter)
        .maybe(key.map(|field| field.class("unlabelled mono")))
        .child(icon_button(Icon::TRASH, "Remove wire", move || commands::disconnect(&edge)).class("bad"))
        .child(icon_button(Icon::CHECK, "Finish", commands::cancel))
}

/// Enter closes an editor, once its field has handed over the text.
pub fn finish_on_enter(event: KeyboardEvent) {
    if event.key() == "Enter" && crate::ui::widgets::closest(&event, "input").is_some() {
        let pending = view::with(|view| view.pending.clone());
        gloo::timers::callback::Timeout::new(0, move || {
            if view::with(|view| view.pending == pending) {
                commands::cancel();
            }
        })
        .forget();
    }
}
