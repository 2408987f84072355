//! One rule for the whole page: the second half of a double click counts only if it hits what the first half hit.
//!
//! A press can remove a row, turn Crash into Restart, or open or close a dialog, and the second click would then
//! land on something that nobody aimed at. "What it hit" is the same element, with the same words, standing for
//! the same thing: the `aria-label` and `data-subject` of everything around it are unchanged. So Publish counts
//! every time. A key that is held down follows the same rule.

use std::cell::RefCell;
use std::iter::successors;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlLabelElement, KeyboardEvent, MouseEvent, PointerEvent};

use super::closest;
use crate::ui::browser::listen_first;

const CONTROLS: &str = "button, a[href], summary, input, select, textarea, label, [role=button]";
/// After this long, someone who goes on clicking has seen what is now there.
const REACTION_MS: f64 = 500.0;
/// Browsers do not all count taps, so two that are this close in time and place make a double tap.
const DOUBLE_TAP_MS: f64 = 350.0;
const DOUBLE_TAP_PX: i32 = 24;
/// How far a mouse strays within a double click.
const DOUBLE_CLICK_PX: i32 = 3;

#[derive(PartialEq)]
struct Control {
    element: Element,
    meaning: Vec<String>,
}

impl Control {
    fn under(event: &Event) -> Option<Self> {
        let hit = closest(event, CONTROLS)?;
        // A label hands its click on to its field.
        let element = hit.dyn_ref().and_then(HtmlLabelElement::control).map_or(hit, Element::from);
        let around = successors(Some(element.clone()), |inner| inner.parent_element());
        let names = around.flat_map(|it| ["aria-label", "data-subject"].map(|name| it.get_attribute(name)));
        let meaning = names.chain([element.text_content()]).flatten().collect();
        Some(Self { element, meaning })
    }
}

/// The last click that counted.
struct Click {
    control: Option<Control>,
    at_ms: f64,
    place: [i32; 2],
}

#[derive(Default)]
struct Guard {
    last: Option<Click>,
    is_touch: bool,
    /// The press under way is the stray half of a double click.
    is_stray: bool,
    /// What a key that is being held down first went to.
    keyed: Option<Control>,
}

impl Guard {
    fn follows_within(&self, event: &MouseEvent, ms: f64, px: i32) -> bool {
        self.last.as_ref().is_some_and(|Click { at_ms, place: [x, y], .. }| {
            event.time_stamp() - at_ms < ms
                && (event.client_x() - x).abs().max((event.client_y() - y).abs()) <= px
        })
    }

    fn hits_something_else(&self, event: &Event) -> bool {
        self.last.as_ref().is_some_and(|last| last.control != Control::under(event))
    }

    fn is_second_half(&self, event: &MouseEvent) -> bool {
        match event.detail() {
            2 => true,
            3.. => self.follows_within(event, REACTION_MS, i32::MAX),
            _ => self.is_touch && self.follows_within(event, DOUBLE_TAP_MS, DOUBLE_TAP_PX),
        }
    }

    /// Says whether the event should go no further.
    fn stops(&mut self, event: &Event) -> bool {
        let mouse: &MouseEvent = event.unchecked_ref();
        match event.type_().as_str() {
            // The board acts on this event, which comes before the browser says that the click is a second one.
            "pointerdown" => {
                self.is_touch = event.unchecked_ref::<PointerEvent>().pointer_type() == "touch";
                self.is_stray = false;
                self.follows_within(mouse, REACTION_MS, DOUBLE_CLICK_PX)
                    && closest(event, CONTROLS).is_none()
                    && self.hits_something_else(event)
            }
            "mousedown" => {
                self.is_stray = self.is_second_half(mouse) && self.hits_something_else(event);
                self.is_stray
            }
            // One from a key or a script.
            "click" if mouse.detail() == 0 => false,
            "click" => {
                self.is_stray |= self.is_second_half(mouse) && self.hits_something_else(event);
                if !self.is_stray {
                    let place = [mouse.client_x(), mouse.client_y()];
                    self.last =
                        Some(Click { control: Control::under(event), at_ms: event.time_stamp(), place });
                }
                self.is_stray
            }
            "keydown" => event.dyn_ref().is_some_and(|key| self.stops_key(key)),
            _ => self.is_stray,
        }
    }

    fn stops_key(&mut self, event: &KeyboardEvent) -> bool {
        if event.key() != "Enter" {
            return false;
        }
        if !event.repeat() {
            self.keyed = Control::under(event);
        }
        self.keyed != Control::under(event)
    }
}

/// Applies the rule for as long as the page lives.
pub fn guard_second_presses() {
    let guard = Rc::new(RefCell::new(Guard::default()));
    for kind in ["pointerdown", "mousedown", "click", "dblclick", "keydown"] {
        let guard = guard.clone();
        listen_first(kind, move |event| {
            if guard.borrow_mut().stops(event) {
                event.stop_immediate_propagation();
                // Preventing a pointerdown would also withhold the mousedown that counts the clicks.
                if kind != "pointerdown" {
                    event.prevent_default();
                }
            }
        });
    }
}
