//! Pointers and the wheel: pan, pinch, drag cards, box them in, draw a wire, pick a moving message.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::driver::Driver;
use crate::present::board::signs;
use crate::present::board::viewport::{Detail, Viewport};
use crate::present::geometry::{Point, Rect};
use crate::scenario::NodeId;
use crate::state::board::{BoardMsg, CardMsg, Pending, SeveralMsg};
use crate::state::{Msg, Selection};
use crate::ui::browser::page_rect;
use crate::ui::store::{self, send};
use crate::ui::widgets::{El, On, closest, focus};

/// A press that strays less than this is a click.
const SLOP: f64 = 5.0;

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Board,
    Card(usize),
    Port(usize),
    Message,
    /// A finger on a button or a field, which is left to it unless a second finger makes a pinch.
    Control,
    /// With Shift or Ctrl held: a click adds this card to the selection, and a drag adds all in its box.
    Adding(Option<usize>),
}

impl Grip {
    fn card(self) -> Option<NodeId> {
        match self {
            Self::Card(number) | Self::Port(number) | Self::Adding(Some(number)) => node(number),
            Self::Board | Self::Message | Self::Control | Self::Adding(None) => None,
        }
    }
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

#[derive(Default)]
pub struct Gestures {
    pub driver: Rc<Driver>,
    press: Cell<Option<Press>>,
    /// The card that was pressed. An undo during the drag can give its number to another.
    pressed: RefCell<Option<NodeId>>,
}

fn viewport<T>(look: impl FnOnce(&Viewport) -> T) -> T {
    store::read(|state| look(&state.board.viewport))
}

fn number_around(element: &Element, attribute: &str) -> Option<usize> {
    element.closest(&format!("[{attribute}]")).ok()??.get_attribute(attribute)?.parse().ok()
}

fn node(number: usize) -> Option<NodeId> {
    viewport(|view| view.layout.nodes.get(number).map(|node| node.id.clone()))
}

pub fn card_around(element: &Element) -> Option<NodeId> {
    number_around(element, "data-card").and_then(node)
}

fn apart(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn is_with_others(card: &NodeId) -> bool {
    store::read(|state| state.has_several_selected() && state.is_selected(card))
}

fn elements(selector: &str) -> impl Iterator<Item = HtmlElement> + use<> {
    let found = gloo::utils::document().query_selector_all(selector).ok();
    (0..).map_while(move |index| found.as_ref()?.item(index)).map(JsCast::unchecked_into)
}

fn shift_cards(pressed: usize, [x, y]: [i32; 2]) {
    let others =
        if node(pressed).is_some_and(|card| is_with_others(&card)) { ", .card.selected" } else { "" };
    for card in elements(&format!("[data-card='{pressed}']{others}")) {
        _ = card.style().set_property("translate", &format!("{x}px {y}px"));
    }
}

fn box_between(one: Point, other: Point) -> Rect {
    let [left, top] = [0, 1].map(|axis| one[axis].min(other[axis]) as i32);
    let [width, height] = [0, 1].map(|axis| (one[axis] - other[axis]).abs() as i32);
    Rect { left, top, width, height }
}

/// In screen pixels.
fn show_box(area: Option<Rect>) {
    let style = area.map(|Rect { left, top, width, height }| {
        format!("left:{left}px;top:{top}px;width:{width}px;height:{height}px")
    });
    elements(".marquee").for_each(|it| it.style().set_css_text(style.as_deref().unwrap_or("")));
}

/// A key must not go to the card that was just taken out of the selection.
fn focus_board() {
    elements(".world").for_each(|world| focus(&world));
}

fn adds_to_selection(event: &MouseEvent) -> bool {
    (event.shift_key() || event.ctrl_key() || event.meta_key())
        && store::read(|state| state.can_select_several() && state.board.pending == Pending::None)
}

impl Gestures {
    pub fn listen(self: &Rc<Self>, board: El) -> El {
        board
            .on(On::onpointerdown, self.handler(Self::press))
            .on(On::onpointermove, self.handler(Self::drag))
            .on(On::onpointerup, self.handler(Self::release))
            .on(On::onpointercancel, self.handler(|gestures, _: Event| gestures.abandon()))
            .on(On::onwheel, self.handler(Self::wheel))
            .on(On::ondblclick, self.handler(Self::open_card))
            .on(On::onfocusin, self.handler(Self::follow_focus))
    }

    fn handler<E>(self: &Rc<Self>, handle: fn(&Self, E)) -> impl Fn(E) + use<E> {
        let gestures = self.clone();
        move |event| handle(&gestures, event)
    }

    fn on_screen(&self, event: &MouseEvent) -> Point {
        let [left, top, ..] = self.driver.board.cast::<Element>().map_or([0.0; 4], |board| page_rect(&board));
        let zoom = store::read(|state| state.options.zoom());
        [f64::from(event.client_x()) / zoom - left, f64::from(event.client_y()) / zoom - top]
    }

    fn card_under(&self, event: &MouseEvent) -> Option<usize> {
        viewport(|view| signs::card_at(view, self.on_screen(event)))
            .or_else(|| number_around(&closest(event, ".card")?, "data-card"))
    }

    fn capture(&self, event: &PointerEvent) {
        self.driver
            .board
            .cast::<Element>()
            .inspect(|board| _ = board.set_pointer_capture(event.pointer_id()));
    }

    fn press(&self, event: PointerEvent) {
        let (at, pointer) = (self.on_screen(&event), event.pointer_id());
        if let Some(press) = self.press.take().filter(|_| !event.is_primary()) {
            self.abandon();
            let pinch = Some((pointer, at));
            return self.press.set(Some(Press { grip: Grip::Board, moved: true, pinch, ..press }));
        }
        if event.button() > 1 || closest(&event, ".popup, .overlay, .editing").is_some() {
            return;
        }
        // Not every browser moves the focus for a press, and fields and menus finish only as they lose it.
        if let (Ok(Some(field)), None) = (
            gloo::utils::document().query_selector(".board :is(input, textarea):focus, .popup :focus"),
            closest(&event, "input, textarea, .menu"),
        ) {
            _ = field.unchecked_ref::<HtmlElement>().blur();
        }
        let message = self.driver.message_at(viewport(|view| view.camera.to_board(at)));
        let grip = match (self.card_under(&event), message) {
            (Some(card), _) if closest(&event, ".port").is_some() => Grip::Port(card),
            (Some(_), _) | (_, None) if closest(&event, "button, input, textarea, .output").is_some() => {
                if event.pointer_type() != "touch" {
                    return;
                }
                Grip::Control
            }
            (card, _) if adds_to_selection(&event) => Grip::Adding(card),
            (_, Some(job)) => {
                send(Msg::Inspect(Selection::Message(job, None)));
                self.capture(&event);
                Grip::Message
            }
            (Some(card), None) => Grip::Card(card),
            (None, None) => Grip::Board,
        };
        self.pressed.replace(grip.card());
        self.press.set(Some(Press { grip, pointer, start: at, last: at, moved: false, pinch: None }));
    }

    fn drag(&self, event: PointerEvent) {
        let Some(mut press) = self.press.get() else { return self.trail_pointer(&event) };
        let (at, first) = (self.on_screen(&event), event.pointer_id() == press.pointer);
        if event.buttons() == 0 || self.has_lost(press.grip) {
            return self.abandon();
        }
        if let Some((second, other)) = press.pinch {
            let (moving, still) = if first { (press.last, other) } else { (other, press.last) };
            let factor = apart(at, still).max(1.0) / apart(moving, still).max(1.0);
            self.driver.look(BoardMsg::Zoom(factor, Some(still)));
            let moved = if first {
                Press { last: at, ..press }
            } else {
                Press { pinch: Some((second, at)), ..press }
            };
            return self.press.set(Some(moved));
        }
        if !first || press.grip == Grip::Control || (!press.moved && apart(at, press.start) < SLOP) {
            return;
        }
        if !std::mem::replace(&mut press.moved, true) {
            self.capture(&event);
            let movable =
                store::read(|state| state.options.can_edit()) && viewport(Viewport::shows_positions);
            if matches!(press.grip, Grip::Card(_)) && !movable {
                send(BoardMsg::ExplainFixedCards);
                press.grip = Grip::Board;
            }
        }
        let camera = viewport(|view| view.camera);
        match press.grip {
            Grip::Board => self.driver.look(BoardMsg::Pan([at[0] - press.last[0], at[1] - press.last[1]])),
            Grip::Port(card) => self.driver.look(BoardMsg::TrailWire(Some((card, camera.to_board(at))))),
            Grip::Card(card) => {
                let by = [0, 1].map(|axis| ((at[axis] - press.start[axis]) / camera.scale) as i32);
                self.driver.look(BoardMsg::Drag(Some((card, by))));
                shift_cards(card, by);
            }
            Grip::Adding(_) => show_box(Some(box_between(press.start, at))),
            Grip::Message | Grip::Control => {}
        }
        self.press.set(Some(Press { last: at, ..press }));
    }

    /// Between the two clicks that make a wire, its loose end follows the pointer.
    fn trail_pointer(&self, event: &PointerEvent) {
        if let Pending::Connect(from, _) = store::read(|state| state.board.pending.clone()) {
            let at = self.on_screen(event);
            let loose_end = viewport(|view| Some((view.layout.number(&from)?, view.camera.to_board(at))));
            self.driver.look(BoardMsg::TrailWire(loose_end));
        }
    }

    fn has_lost(&self, grip: Grip) -> bool {
        matches!(grip, Grip::Card(_) | Grip::Port(_)) && grip.card() != *self.pressed.borrow()
    }

    fn abandon(&self) {
        self.press.take();
        elements(".card[style*=translate]").for_each(|it| _ = it.style().remove_property("translate"));
        show_box(None);
        self.driver.look(BoardMsg::TrailWire(None));
        self.driver.look(BoardMsg::Drag(None));
    }

    fn release(&self, event: PointerEvent) {
        let Some(press) = self.press.get() else { return };
        let (dragged, [x, y]) = viewport(|view| (view.dragged, view.camera.to_board(press.start)));
        self.abandon();
        let pressed = press.grip.card().filter(|_| !self.has_lost(press.grip));
        match (press.grip, press.moved, store::read(|state| state.board.pending.clone()), pressed) {
            (Grip::Port(_), true, _, Some(from)) => {
                let under = gloo::utils::document()
                    .element_from_point(event.client_x() as f32, event.client_y() as f32);
                if let Some(to) = under.as_ref().and_then(card_around).filter(|to| *to != from) {
                    send(CardMsg::Connect(from, to));
                }
            }
            (Grip::Adding(_), true, ..) => {
                let end = viewport(|view| view.camera.to_board(press.last));
                send(SeveralMsg::AddWithin(box_between([x, y], end)));
                focus_board();
            }
            (Grip::Adding(_), false, _, Some(card)) => {
                send(SeveralMsg::Toggle(card));
                focus_board();
            }
            (Grip::Card(_), true, _, Some(card)) if is_with_others(&card) => {
                dragged.map(|(_, by)| send(SeveralMsg::Move(by)));
            }
            (Grip::Card(_), true, _, Some(card)) => _ = dragged.map(|(_, by)| send(CardMsg::Move(card, by))),
            (Grip::Board | Grip::Card(_), false, Pending::Move(card), _) => {
                let centre =
                    viewport(|view| Some(view.layout.nodes[view.layout.number(&card)?].rect.centre()));
                if let Some([from_x, from_y]) = centre {
                    send(CardMsg::Move(card, [x as i32 - from_x, y as i32 - from_y]));
                }
                send(BoardMsg::Cancel);
            }
            (Grip::Card(_), false, Pending::Connect(from, _), Some(to)) if to != from => {
                send(CardMsg::Connect(from, to));
            }
            (Grip::Board | Grip::Card(_), false, _, card) => {
                send(BoardMsg::SetPending(Pending::None));
                send(Msg::Select(card.map_or(Selection::None, Selection::Node)));
            }
            _ => {}
        }
    }

    /// In a frame the wheel scrolls the host, and only a pinch or Ctrl with the wheel zooms.
    fn wheel(&self, event: WheelEvent) {
        let scrolls =
            closest(&event, ".popup, textarea:focus, .deliveries, .why, .output, .overlay, .board-slot")
                .is_some_and(|it| it.scroll_height() > it.client_height());
        if !event.ctrl_key() && (scrolls || store::read(|state| state.options.framed)) {
            return;
        }
        event.prevent_default();
        let pixels = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 24.0 };
        let (across, down) = (event.delta_x() * pixels, event.delta_y() * pixels);
        let growth = 1.0 + (down.abs() / if event.ctrl_key() { 100.0 } else { 600.0 }).min(0.25);
        self.driver.look(match across.abs() > down.abs() {
            true => BoardMsg::Pan([-across, 0.0]),
            false => {
                BoardMsg::Zoom(if down < 0.0 { growth } else { 1.0 / growth }, Some(self.on_screen(&event)))
            }
        });
    }

    fn open_card(&self, event: MouseEvent) {
        let card =
            self.card_under(&event).filter(|_| closest(&event, "button, input, textarea, .output").is_none());
        let Some(card) = card.and_then(node).filter(|_| !adds_to_selection(&event)) else { return };
        if viewport(|view| view.detail) != Detail::Full {
            send(BoardMsg::GoTo(card));
        } else if closest(&event, ".name").is_some() && store::read(|state| state.options.can_edit()) {
            send(BoardMsg::SetPending(Pending::Rename(card)));
        } else {
            send(Msg::Inspect(Selection::Node(card)));
        }
    }

    /// Whatever the keyboard reaches is brought into view.
    fn follow_focus(&self, event: FocusEvent) {
        let Some(target) = closest(&event, ":focus-visible").filter(|_| self.press.get().is_none()) else {
            return;
        };
        let rect = viewport(|Viewport { layout, .. }| {
            let card = number_around(&target, "data-card").and_then(|card| layout.nodes.get(card));
            let wire = number_around(&target, "data-wire").filter(|&wire| wire < layout.wires.len());
            card.map(|card| card.rect).or(wire.map(|wire| layout.label_spot(wire)))
        });
        if let Some(rect) = rect {
            self.driver.look(BoardMsg::Reveal(rect));
        }
    }
}
