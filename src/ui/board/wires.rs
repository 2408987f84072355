//! Wires, and the labels on them through which they are edited.

use yew::prelude::*;

use crate::present::board::labels::{label, summary};
use crate::present::board::layout::Layout;
use crate::present::board::meanings::meaning;
use crate::present::board::placing::{Caption, LabelPlace, MOST_LABELS};
use crate::present::board::wires::{LabelPose, Trial};
use crate::scenario::{Edge, EdgeKind};
use crate::state::board::{BoardMsg, CardMsg, Pending};
use crate::state::{AppState, Selection};
use crate::ui::cards::{editing, enter};
use crate::ui::store::sends;
use crate::ui::widgets::{El, Field, Icon, bare_button, div, el, icon, icon_button, span};

/// What the wires are drawn from.
pub struct Wiring<'a> {
    state: &'a AppState,
    layout: &'a Layout,
    trial: Trial<'a>,
}

impl<'a> Wiring<'a> {
    pub fn new(state: &'a AppState) -> Self {
        let layout = &*state.board.viewport.layout;
        Self { state, layout, trial: Trial::new(layout, state.world().broker(), state.probe.as_deref()) }
    }

    /// `cut`: the client at one end is down.
    pub fn line(&self, number: usize, cut: bool) -> El {
        let wire = &self.layout.wires[number];
        let path = |class, data: String| el("path", class).attr("d", &data);
        el("g", "")
            .key(&number.to_string())
            .class_if(wire.is_aside(), "aside")
            .class_if(cut, "cut")
            .class_if(self.is_near(number), "near")
            .class_if(self.trial.takes(number), "lit")
            .child(path("line", wire.course.path()))
            .child(path("", wire.course.arrowhead()))
            .maybe(
                self.layout
                    .carries_confirms(number)
                    .then(|| path("answers", wire.course.answer_lane().path())),
            )
    }

    /// What the wires say on a board that is seen from afar, where they cannot be edited.
    pub fn captions(&self, lettering: i32) -> El {
        let caption = |Caption { rect, text, .. }| {
            let style = format!("left:{}px;top:{}px;width:{}px", rect.left, rect.top, rect.width);
            span("", &text).attr("style", &style)
        };
        let captions = div("captions").attr("style", &format!("font-size:{lettering}px"));
        captions.children(self.layout.captions(lettering).into_iter().map(caption))
    }

    pub fn labels(&self, number: usize) -> El {
        let LabelPlace { at: [x, y], pose, room } = self.layout.labels[number];
        let labels = div("labels")
            .class(match pose {
                LabelPose::Level { tight: true } => "level tight",
                LabelPose::Level { tight: false } => "level",
                LabelPose::Centred => "",
                LabelPose::LeansLeft => "leans-left",
                LabelPose::LeansRight => "leans-right",
                LabelPose::Tucked => "tucked",
            })
            .key(&number.to_string())
            .attr("data-wire", &number.to_string())
            .attr("style", &format!("left:{x}px;top:{y}px;--room:{room}px"));
        if self.layout.is_folded(number) {
            let words = summary(&self.layout.wires[number].edges, &self.layout.scenario);
            let line = |words: String| {
                let short = self.layout.shortened(number, &words, false);
                span("key words summary clip", short.as_ref().unwrap_or(&words)).attr("title", &words)
            };
            return labels.maybe(words.filter(|_| pose != LabelPose::Tucked).map(line));
        }
        let mut edges: Vec<&Edge> = self.layout.wires[number].edges.iter().collect();
        let more = edges.len().saturating_sub(MOST_LABELS);
        if more > 0 {
            // Of many keys on one wire, those that match or are being edited come first.
            edges.sort_by_cached_key(|edge| {
                !(self.trial.verdict(number, edge) == Some(true) || self.is_edited(edge))
            });
        }
        labels
            .children(edges.into_iter().take(MOST_LABELS).map(|edge| self.edge(number, edge)))
            .maybe((more > 0).then(|| span("key words", &format!("{more} more"))))
    }

    /// Whether a wire ends at the selected card.
    pub fn is_near(&self, number: usize) -> bool {
        self.layout.wires[number].edges.iter().any(|edge| self.touches_selection(edge))
    }

    fn touches_selection(&self, edge: &Edge) -> bool {
        self.state.selected_node().is_some_and(|node| *node == edge.from || *node == edge.to)
    }

    fn is_edited(&self, edge: &Edge) -> bool {
        matches!(&self.state.board.pending, Pending::Edge(edited) if edited == edge)
    }

    fn edge(&self, wire: usize, edge: &Edge) -> Html {
        let text = label(edge, &self.layout.scenario);
        let editable = self.state.options.can_edit() && !self.state.is_programs_wire(edge);
        if self.is_edited(edge) && editable {
            return editor(edge.clone()).into();
        } else if text.is_none() && !editable {
            return Html::default();
        }
        let verdict = self.trial.verdict(wire, edge);
        let noun = if matches!(edge.kind, EdgeKind::Binding(_)) { "binding" } else { "wire" };
        let outcome = verdict.map_or("", |matched| if matched { ", matches" } else { ", does not match" });
        let words = text.as_deref().unwrap_or_default();
        let chosen = matches!((&self.state.selection, &edge.kind), (Selection::Binding(binding), &EdgeKind::Binding(index)) if *binding == self.layout.scenario.bindings[index]);
        let button = match meaning(edge, &self.layout.scenario) {
            Some(meaning) => bare_button("key").defined(words, &meaning),
            None => bare_button("key").attr("title", &format!("{} to {}", edge.from.name, edge.to.name)),
        };
        let is_key = *words == *edge.key;
        let is_wrapped = noun == "binding" && !is_key && words.contains(' ');
        let has_key = !edge.key.is_empty() && words.ends_with(&*edge.key);
        let short = (has_key && !is_wrapped).then(|| self.layout.shortened(wire, words, is_key)).flatten();
        button
            .class_if(text.is_none(), "handle")
            .class_if(!is_key, "words")
            .class_if(is_wrapped, "wrapped")
            .class_if(edge.kind == EdgeKind::DefaultPublish, "folded")
            .class_if(self.touches_selection(edge), "near")
            .class_if(chosen, "selected")
            .class(verdict.map_or("", |matched| if matched { "lit" } else { "missed" }))
            .label(format!("{noun} {words}{outcome}").trim_end())
            .on_click(sends(BoardMsg::OpenEdge(edge.clone())))
            .maybe((verdict == Some(true)).then(|| icon(Icon::CHECK)))
            .maybe(short.map(|short| span("clip short", &short).state("aria-hidden", true)))
            .child(span("clip", words))
            .into()
    }
}

fn editor(edge: Edge) -> El {
    let edited = edge.clone();
    let set_key = move |key| enter(CardMsg::SetEdgeKey(edited.clone(), key));
    let key = edge.has_editable_key().then(|| Field::text("Key on this wire", &edge.key, set_key));
    editing()
        .class("row")
        .maybe(key.map(|field| field.class("unlabelled mono")))
        .child(icon_button(Icon::TRASH, "Remove wire", sends(CardMsg::Disconnect(edge))).class("bad"))
        .child(icon_button(Icon::CHECK, "Finish", sends(BoardMsg::Cancel)))
}
