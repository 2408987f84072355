//! Pointers and the wheel: pan, pinch, drag a card, draw a wire, pick a moving message.

use std::cell::Cell;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::geometry::Point;
use super::view::{self, Pending};
use super::{commands, driver, signs};
use crate::scenario::NodeId;
use crate::ui::store::{self, Selection};
use crate::ui::widgets::{El, On, closest};

/// A press that strays less than this is a click.
const SLOP: f64 = 5.0;

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Board,
    Card(usize),
    Port(usize),
    Message,
}

#[derive(Clone, Copy)]
struct Press {
    grip: Grip,
    pointer: i32,
    start: Point,
    last: Point,
    moved: bool,
    /// A second finger, and where it is.
    pinch: Option<(i32, Point)>,
}

thread_local!(static PRESS: Cell<Option<Press>> = const { Cell::new(None) });

pub fn listen(board: El) -> El {
    board
        .on(On::onpointerdown, press)
        .on(On::onpointermove, drag)
        .on(On::onpointerup, release)
        .on(On::onpointercancel, |_: Event| abandon())
        .on(On::onwheel, wheel)
        .on(On::ondblclick, open_card)
        .on(On::onfocusin, follow_focus)
}

fn board() -> Option<Element> {
    view::with(|view| view.board.cast())
}

fn on_screen(event: &MouseEvent) -> Point {
    let corner = board().map_or([0.0; 2], |board| {
        let rect = board.get_bounding_client_rect();
        [rect.left(), rect.top()]
    });
    [f64::from(event.client_x()) - corner[0], f64::from(event.client_y()) - corner[1]]
}

pub fn card_around(element: &Element) -> Option<usize> {
    element.closest(".card").ok()??.get_attribute("data-card")?.parse::<i64>().ok()?.try_into().ok()
}

fn card_under(event: &MouseEvent) -> Option<usize> {
    let at = on_screen(event);
    view::with(|view| signs::card_at(view, at)).or_else(|| card_around(&closest(event, ".card")?))
}

pub fn node(number: usize) -> Option<NodeId> {
    view::layout().nodes.get(number).map(|node| node.id.clone())
}

fn apart(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])).sqrt()
}

fn capture(event: &PointerEvent) {
    board().inspect(|board| _ = board.set_pointer_capture(event.pointer_id()));
}

fn press(event: PointerEvent) {
    let at = on_screen(&event);
    if let Some(press) = PRESS.get().filter(|_| !event.is_primary()) {
        abandon();
        return PRESS.set(Some(Press {
            grip: Grip::Board,
            moved: true,
            pinch: Some((event.pointer_id(), at)),
            ..press
        }));
    }
    PRESS.set(None);
    if event.button() > 1 || closest(&event, ".popup, .overlay, .editing").is_some() {
        return;
    }
    // Not every browser moves the focus for a press, and fields and menus finish only as they lose it.
    if let (Ok(Some(field)), None) = (
        gloo::utils::document().query_selector(".board input:focus, .popup :focus"),
        closest(&event, "input, .menu"),
    ) {
        _ = field.unchecked_ref::<HtmlElement>().blur();
    }
    let card = card_under(&event);
    let control = closest(&event, "button, input");
    let grip = match (card, driver::message_at(view::with(|view| view.camera.to_board(at)))) {
        (Some(card), _) if closest(&event, ".port").is_some() => Grip::Port(card),
        (Some(_), _) | (_, None) if control.is_some() => return,
        (_, Some(job)) => {
            store::inspect(Selection::Message(job));
            capture(&event);
            Grip::Message
        }
        (Some(card), None) => Grip::Card(card),
        (None, None) => Grip::Board,
    };
    PRESS.set(Some(Press {
        grip,
        pointer: event.pointer_id(),
        start: at,
        last: at,
        moved: false,
        pinch: None,
    }));
}

fn drag(event: PointerEvent) {
    let Some(mut press) = PRESS.get() else { return trail_pointer(&event) };
    let (at, first) = (on_screen(&event), event.pointer_id() == press.pointer);
    if event.buttons() == 0 {
        return abandon();
    }
    if let Some((second, other)) = press.pinch {
        let (moving, still) = if first { (press.last, other) } else { (other, press.last) };
        view::with(|view| view.zoom(apart(at, still).max(1.0) / apart(moving, still).max(1.0), still));
        if first {
            press.last = at
        } else {
            press.pinch = Some((second, at))
        }
        return PRESS.set(Some(press));
    }
    if !first || (!press.moved && apart(at, press.start) < SLOP) {
        return;
    }
    if !std::mem::replace(&mut press.moved, true) {
        capture(&event);
        let movable =
            store::read(|state| state.options.can_edit()) && view::with(|view| view.shows_positions());
        if matches!(press.grip, Grip::Card(_)) && !movable {
            press.grip = Grip::Board;
        }
    }
    view::with(|view| match press.grip {
        Grip::Board => view.pan([at[0] - press.last[0], at[1] - press.last[1]]),
        Grip::Port(card) => view.loose_end = Some((card, view.camera.to_board(at))),
        Grip::Card(card) => {
            let by = [0, 1].map(|axis| ((at[axis] - press.start[axis]) / view.camera.scale) as i32);
            if view.dragged.replace((card, by)).is_none() {
                view.render_again();
            }
            shift_card(card, &format!("{}px {}px", by[0], by[1]));
        }
        Grip::Message => {}
    });
    driver::request_frame();
    PRESS.set(Some(Press { last: at, ..press }));
}

fn shift_card(card: usize, by: &str) {
    if let Ok(Some(card)) = gloo::utils::document().query_selector(&format!("[data-card='{card}']")) {
        _ = card.unchecked_ref::<HtmlElement>().style().set_property("translate", by);
    }
}

/// Between the two clicks that make a wire, its loose end follows the pointer.
fn trail_pointer(event: &PointerEvent) {
    if let Pending::Connect(from, _) = view::with(|view| view.pending.clone()) {
        let at = on_screen(event);
        view::with(|view| {
            view.loose_end = view.layout.number(&from).map(|from| (from, view.camera.to_board(at)))
        });
        driver::request_frame();
    }
}

fn abandon() {
    PRESS.set(None);
    view::with(|view| {
        view.loose_end = None;
        if let Some((card, _)) = view.dragged.take() {
            shift_card(card, "");
            view.render_again();
        }
    });
    driver::request_frame();
}

fn release(event: PointerEvent) {
    let Some(press) = PRESS.get() else { return };
    let (dragged, pending, [x, y]) =
        view::with(|view| (view.dragged, view.pending.clone(), view.camera.to_board(press.start)));
    abandon();
    match (press.grip, press.moved, pending) {
        (Grip::Port(from), true, _) => {
            let under =
                gloo::utils::document().element_from_point(event.client_x() as f32, event.client_y() as f32);
            let to = under.as_ref().and_then(card_around).filter(|&to| to != from);
            if let (Some(from), Some(to)) = (node(from), to.and_then(node)) {
                commands::connect(&from, &to);
            }
        }
        (Grip::Card(card), true, _) => {
            if let (Some(card), Some((_, by))) = (node(card), dragged) {
                commands::move_card(&card, by, None);
            }
        }
        (Grip::Board | Grip::Card(_), false, Pending::Move(card)) => {
            let layout = view::layout();
            if let Some([from_x, from_y]) =
                layout.number(&card).map(|number| layout.nodes[number].rect.centre())
            {
                commands::move_card(&card, [x as i32 - from_x, y as i32 - from_y], None);
            }
            commands::cancel();
        }
        (Grip::Card(card), false, Pending::Connect(from, _)) if node(card).is_some_and(|to| to != from) => {
            node(card).inspect(|to| commands::connect(&from, to));
        }
        (Grip::Board | Grip::Card(_), false, _) => {
            commands::set_pending(Pending::None);
            let card = if let Grip::Card(card) = press.grip { node(card) } else { None };
            store::select(card.map_or(Selection::None, Selection::Node));
        }
        _ => {}
    }
}

/// In a frame the wheel scrolls the host, and only a pinch or Ctrl with the wheel zooms.
fn wheel(event: WheelEvent) {
    let scrolls = closest(&event, ".popup, .deliveries, .why, .overlay")
        .is_some_and(|it| it.scroll_height() > it.client_height());
    if !event.ctrl_key() && (scrolls || store::read(|state| state.options.framed)) {
        return;
    }
    event.prevent_default();
    let pixels = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 24.0 };
    let (across, down, at) = (event.delta_x() * pixels, event.delta_y() * pixels, on_screen(&event));
    let growth = 1.0 + (down.abs() / if event.ctrl_key() { 100.0 } else { 600.0 }).min(0.25);
    view::with(|view| match across.abs() > down.abs() {
        true => view.pan([-across, 0.0]),
        false => view.zoom(if down < 0.0 { growth } else { 1.0 / growth }, at),
    });
}

fn open_card(event: MouseEvent) {
    let card = card_under(&event).filter(|_| closest(&event, "button, input").is_none());
    let Some(card) = card.and_then(node) else { return };
    if view::with(|view| view.detail) != view::Detail::Full {
        commands::go_to(&card);
    } else if closest(&event, ".name").is_some() && store::read(|state| state.options.can_edit()) {
        commands::set_pending(Pending::Rename(card));
    } else {
        store::inspect(Selection::Node(card));
    }
}

/// Whatever the keyboard reaches is brought into view.
fn follow_focus(event: FocusEvent) {
    let Some(target) = closest(&event, ":focus-visible").filter(|_| PRESS.get().is_none()) else { return };
    let label = target
        .closest("[data-wire]")
        .ok()
        .flatten()
        .and_then(|it| it.get_attribute("data-wire")?.parse::<i64>().ok());
    view::with(|view| {
        let layout = view.layout.clone();
        let card = card_around(&target).and_then(|card| layout.nodes.get(card)).map(|card| card.rect);
        let label = label
            .map(|wire| wire as usize)
            .filter(|&wire| wire < layout.wires.len())
            .map(|wire| layout.label_spot(wire));
        card.or(label).into_iter().for_each(|rect| view.reveal(rect));
    });
}
