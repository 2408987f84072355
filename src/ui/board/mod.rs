//! The board. Cards and wires are DOM inside one transformed element; moving messages are painted on a canvas
//! above them by the frame [`driver`], without Yew.

pub mod commands;
mod driver;
mod gestures;
pub mod keys;
mod paint;
pub mod signs;
mod toolbar;
mod traffic;
pub mod view;
pub mod wires;

use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

pub use crate::present::board::{focus, layout, pace};
pub use crate::present::geometry;
pub use pace::FAR_OFF_MS;
pub use toolbar::{FIND, FindDialog};

use self::view::{Detail, MANY_CARDS, Pending, View};
use super::cards::{self, Card};
use super::store::{self, Selection, State};
use super::widgets::{self, El, div, el};
use crate::scenario::NodeKind;

#[component]
pub fn Board() -> Html {
    store::use_view(|state| {
        let version = view::with(|view| {
            view.follow(state);
            view.version
        });
        let switches = [
            state.playground.can_undo(),
            state.playground.can_redo(),
            state.table_view,
            state.drawer_open,
            state.world().is_overfull(),
            state.world().broker_back_at().is_some(),
        ];
        (
            version,
            state.selection.clone(),
            state.probe.clone(),
            state.options.clone(),
            switches,
            clients_down(state),
        )
    });
    use_effect_with((), |()| {
        let (size, frames) = (watch_size(), driver::start());
        move || {
            size.0.disconnect();
            drop((size, frames));
        }
    });
    use_effect(|| {
        view::with(|view| view.show_camera());
        let wanted = view::with(|view| view.wants_focus.take());
        if let Some(Ok(Some(element))) =
            wanted.map(|selector| gloo::utils::document().query_selector(&selector))
        {
            widgets::focus(&element);
            element.dyn_ref::<web_sys::HtmlInputElement>().inspect(|input| input.select());
        }
    });
    store::read(|state| {
        let down = clients_down(state);
        view::with(|view| board(state, view, &down).into())
    })
}

fn watch_size() -> (ResizeObserver, Closure<dyn Fn()>) {
    let measure = || {
        view::with(|view| {
            if let Some(board) = view.board.cast::<Element>() {
                view.size = [board.client_width(), board.client_height()].map(f64::from);
            }
        });
        store::changed();
    };
    measure();
    let callback = Closure::<dyn Fn()>::new(measure);
    let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).unwrap_throw();
    view::with(|view| view.board.cast()).inspect(|board| observer.observe(board));
    (observer, callback)
}

/// For each card of a small board, whether it is a client that is out of touch.
fn clients_down(state: &State) -> Vec<bool> {
    let layout = view::layout();
    let few = layout.nodes.iter().filter(|_| layout.nodes.len() <= MANY_CARDS);
    few.map(|node| cards::is_out_of_touch(state.world(), &node.id)).collect()
}

fn board(state: &State, view: &View, down: &[bool]) -> El {
    let options = &state.options;
    let board = div("board")
        .node_ref(&view.board)
        .class_if(view.layout.flow != layout::Flow::AsDrawn, "narrow")
        .class_if(view.layout.flow.is_column(), "column")
        .class_if(view.layout.nodes.len() > MANY_CARDS, "many")
        .class_if(matches!(view.pending, Pending::Move(_)), "placing")
        .class_if(state.world().broker_back_at().is_some(), "broker-down")
        .maybe((view.layout.nodes.len() > MANY_CARDS).then(toolbar::skip_cards))
        .child(world(state, view, down).flag("hidden", state.table_view))
        .child(el("canvas", "").node_ref(&view.canvas).state("aria-hidden", true))
        .maybe(
            (view.layout.nodes.is_empty() && state.opened > 0 && options.can_edit())
                .then(toolbar::blank_board),
        )
        .child(toolbar::prompt(state, view))
        .maybe((options.panels.toolbar && state.opened > 0).then(|| toolbar::toolbar(state, view)));
    gestures::listen(board)
}

fn world(state: &State, view: &View, down: &[bool]) -> El {
    let (layout, in_focus) = (&view.layout, view.in_focus());
    let wanted = |number: usize| in_focus.as_ref().is_none_or(|shown| shown[number]);
    let near = |rect: geometry::Rect| view.window.is_none_or(|window| window.touches(rect));
    let dragged = view.dragged.map(|(card, _)| card);
    let wires: Vec<usize> = (0..layout.wires.len())
        .filter(|&number| {
            let layout::Wire { from, to, .. } = layout.wires[number];
            let still = dragged != Some(from) && dragged != Some(to);
            still && wanted(from) && wanted(to) && near(layout.nodes[from].rect.union(layout.nodes[to].rect))
        })
        .collect();
    let wiring = wires::Wiring::new(layout, state, &view.pending);
    let cut = |wire: &layout::Wire| down.get(wire.from) == Some(&true) || down.get(wire.to) == Some(&true);
    let lines = wires.iter().map(|&number| wiring.line(number, cut(&layout.wires[number])));
    let labelled =
        wires.iter().filter(|&&number| view.detail == Detail::Full && near(layout.label_spot(number)));
    let connecting = matches!(view.pending, Pending::Connect(..));
    let cards =
        layout.nodes.iter().enumerate().filter(|(number, node)| wanted(*number) && near(node.rect)).map(
            |(number, node)| Card {
                layout: cards::Shared(layout.clone()),
                number,
                detail: view.detail,
                selected: state.selected_node() == Some(&node.id),
                selected_job: match state.selection {
                    Selection::Message(job) if node.id.kind != NodeKind::Exchange => Some(job),
                    _ => None,
                },
                dragged: dragged == Some(number),
                pending: match &view.pending {
                    Pending::Rename(card) if *card != node.id => Pending::None,
                    Pending::Edge(_) | Pending::Move(_) => Pending::None,
                    pending => pending.clone(),
                },
                options: state.options.clone(),
            },
        );
    div("world")
        .node_ref(&view.world)
        .attr("tabindex", "-1")
        .class_if(view.detail != Detail::Full, "far")
        .class_if(view.detail == Detail::Distant, "distant")
        .child(el("svg", "wires").state("aria-hidden", true).children(lines))
        .children(cards)
        .child(div("").flag("inert", connecting).children(labelled.map(|&number| wiring.labels(number))))
}
