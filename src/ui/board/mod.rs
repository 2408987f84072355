//! The board. Cards and wires are DOM inside one transformed element; moving messages are painted on a canvas
//! above them by the frame [`driver`], without Yew.

mod driver;
mod find;
mod gestures;
pub mod keys;
mod paint;
mod showing;
mod slot;
mod toolbar;
mod wires;

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlInputElement, ResizeObserver};
use yew::prelude::*;

pub use driver::play_on;
pub use find::FindDialog;
pub use slot::BoardSlot;

use self::driver::Driver;
use self::gestures::Gestures;
use super::cards::{Card, Group};
use super::store;
use super::widgets::{self, El, div, el};
use crate::present::board::cards::is_out_of_touch;
use crate::present::board::layout::Wire;
use crate::present::board::viewport::Detail;
use crate::present::geometry::Rect;
use crate::scenario::NodeKind;
use crate::state::board::{BoardMsg, Focus, Pending};
use crate::state::{AppState, Selection};

/// Among more wires than this, those of the selected card stand out and the rest fade.
const MANY_WIRES: usize = 16;

#[component]
pub fn Board() -> Html {
    let gestures = use_memo((), |()| Gestures::default());
    store::use_view(drawn_from);
    let driver = gestures.driver.clone();
    use_effect_with((), move |()| {
        let frames = driver.start();
        move || drop(frames)
    });
    let driver = gestures.driver.clone();
    use_effect_with(store::read(|state| state.options.panels.narration), move |_| {
        let size = watch_size(&driver);
        move || {
            size.0.disconnect();
            drop(size);
        }
    });
    let driver = gestures.driver.clone();
    use_effect(move || driver.show_camera());
    use_effect_with(store::read(|state| state.board.focus), |focus| {
        _ = focus.map(|(_, focus)| move_focus(focus))
    });
    store::read(|state| gestures.listen(board(state, &gestures.driver)).into())
}

/// While this stays the same, only the cards themselves and the driver change what is on the board.
fn drawn_from(state: &AppState) -> impl PartialEq + use<> {
    let (board, view) = (&state.board, &state.board.viewport);
    let switches = [
        board.is_measured,
        state.can_undo(),
        state.can_redo(),
        state.table_view,
        state.drawer_open,
        state.world().stop().is_some(),
        state.is_broker_down(),
    ];
    (
        (view.layout.clone(), view.screen, view.detail, view.window, view.dragged.map(|(card, _)| card)),
        (view.lettering, view.is_astray, board.pending.clone(), board.focus),
        (state.selection.clone(), state.probe.clone(), state.options.clone()),
        (switches, clients_down(state)),
        state.live.as_ref().map(|live| (live.trouble.clone(), live.mirror.address.clone())),
    )
}

fn move_focus(focus: Focus) {
    let selector = match focus {
        Focus::Board => ".world".into(),
        Focus::Card(number) => format!("[data-card='{number}']"),
        Focus::Editor => ".editing :is(input, button)".into(),
        Focus::Target => ".target".into(),
    };
    if let Ok(Some(element)) = gloo::utils::document().query_selector(&selector) {
        widgets::focus(&element);
        element.dyn_ref::<HtmlInputElement>().inspect(|input| input.select());
    }
}

fn watch_size(driver: &Rc<Driver>) -> (ResizeObserver, Closure<dyn Fn()>) {
    let board: Element = driver.board.cast().expect("effects run once the board is drawn");
    let measured = board.clone();
    let narration = gloo::utils::document().query_selector(".narration-stack").ok().flatten();
    let stack = narration.clone();
    let measure = move || {
        store::send_quietly(BoardMsg::MeasureNarration(
            stack.as_ref().map_or(0, Element::client_height).into(),
        ));
        let size = [measured.client_width(), measured.client_height()].map(f64::from);
        if store::read(|state| !state.board.is_measured || state.board.viewport.screen.size != size) {
            store::send(BoardMsg::Resize(size));
        }
    };
    measure();
    let callback = Closure::<dyn Fn()>::new(measure);
    let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).unwrap_throw();
    observer.observe(&board);
    narration.inspect(|narration| observer.observe(narration));
    (observer, callback)
}

/// For each card of a small board, whether it is a client that is out of touch.
fn clients_down(state: &AppState) -> Vec<bool> {
    let view = &state.board.viewport;
    let cards = if view.has_many_cards() { &[] } else { &view.layout.nodes[..] };
    cards
        .iter()
        .map(|node| match state.connection(&node.id) {
            _ if !node.members.is_empty() => false,
            Some(connection) => connection.ending.is_some(),
            None => is_out_of_touch(state.world(), &node.id),
        })
        .collect()
}

fn board(state: &AppState, driver: &Driver) -> El {
    let (options, view) = (&state.options, &state.board.viewport);
    let is_blank = view.layout.nodes.is_empty() && state.opened > 0;
    let world = if state.board.is_measured { world(state) } else { div("world") };
    div("board")
        .node_ref(&driver.board)
        .class_if(view.layout.flow.is_narrow(), "narrow")
        .class_if(view.layout.flow.is_column(), "column")
        .class_if(view.has_many_cards(), "many")
        .class_if(matches!(state.board.pending, Pending::Move(_)), "placing")
        .class_if(state.has_several_selected(), "several")
        .class_if(state.is_broker_down(), "broker-down")
        .maybe(view.has_many_cards().then(toolbar::skip_cards))
        .child(world.node_ref(&driver.world).flag("hidden", state.table_view))
        .child(el("canvas", "").node_ref(&driver.canvas).state("aria-hidden", true))
        .child(div("marquee"))
        .maybe((is_blank && options.can_edit()).then(toolbar::blank_board))
        .maybe(
            state
                .live
                .as_ref()
                .filter(|_| is_blank)
                .map(|live| toolbar::how_to_connect(&live.mirror.address)),
        )
        .child(toolbar::prompt(state))
        .maybe((options.panels.toolbar && state.opened > 0).then(|| toolbar::toolbar(state)))
}

fn world(state: &AppState) -> El {
    let (view, pending, down) = (&state.board.viewport, &state.board.pending, clients_down(state));
    let layout = &view.layout;
    let near = |rect: Rect| view.window.is_none_or(|window| window.touches(rect));
    let wires: Vec<usize> = (0..layout.wires.len())
        .filter(|&number| {
            let Wire { from, to, ref course, .. } = layout.wires[number];
            let still = !state.is_carried(from) && !state.is_carried(to);
            still && near(layout.nodes[from].rect.union(layout.nodes[to].rect).union(course.reach()))
        })
        .collect();
    let wiring = wires::Wiring::new(state);
    let cut = |wire: &Wire| down.get(wire.from) == Some(&true) || down.get(wire.to) == Some(&true);
    // The selected card's wires are drawn last, over those that they share a stretch with.
    let (front, back): (Vec<usize>, Vec<usize>) = wires.iter().partition(|&&number| wiring.is_near(number));
    let is_traced = layout.wires.len() > MANY_WIRES && !front.is_empty();
    let lines = back.into_iter().chain(front).map(|number| wiring.line(number, cut(&layout.wires[number])));
    let labelled =
        wires.iter().filter(|&&number| view.detail == Detail::Full && near(layout.label_spot(number)));
    let connecting = matches!(pending, Pending::Connect(..));
    let cards = layout.nodes.iter().enumerate().filter(|(_, node)| near(node.rect)).map(|(number, node)| {
        if layout.is_group(number) {
            Html::from(Group {
                layout: layout.clone(),
                number,
                detail: view.detail,
                lettering: view.lettering,
                selected: node.members.iter().any(|card| state.is_selected(card)),
            })
        } else {
            Html::from(Card {
                layout: layout.clone(),
                number,
                detail: view.detail,
                lettering: view.lettering,
                selected: state.is_selected(&node.id),
                selected_job: match state.selection {
                    Selection::Message(job, _) if node.id.kind != NodeKind::Exchange => Some(job),
                    _ => None,
                },
                dragged: state.is_carried(number),
                pending: match pending {
                    Pending::Rename(card) if *card != node.id => Pending::None,
                    Pending::Edge(_) | Pending::Move(_) => Pending::None,
                    pending => pending.clone(),
                },
                options: state.options.clone(),
            })
        }
    });
    div("world")
        .attr("tabindex", "-1")
        .class_if(view.detail != Detail::Full, "far")
        .class_if(view.detail == Detail::Distant, "distant")
        .child(el("svg", "wires").class_if(is_traced, "traced").state("aria-hidden", true).children(lines))
        .children(cards)
        .maybe(
            (view.detail == Detail::Brief && view.dragged.is_none()).then(|| wiring.captions(view.lettering)),
        )
        .child(div("").flag("inert", connecting).children(labelled.map(|&number| wiring.labels(number))))
}
