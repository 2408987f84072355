//! Keeps a bubble beside something that the camera, the window or the run can move.

use std::cell::Cell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};

use crate::present::callout::{Surroundings, place};
use crate::present::geometry::Rect;
use crate::ui::browser::page_rect;
use crate::ui::store::{self, Subscription};

/// Long enough for the views to have drawn a change.
const SETTLE_MS: u32 = 30;

/// Calls back shortly after anything that may have moved something, until it is dropped.
pub struct Follower {
    _watching: (Subscription, [EventListener; 6]),
}

impl Follower {
    pub fn new(follow: impl Fn() + 'static) -> Self {
        let (follow, timer, is_due) = (Rc::new(follow), Cell::new(None), Rc::new(Cell::new(false)));
        let soon = Rc::new(move || {
            if !is_due.replace(true) {
                let (follow, is_due) = (follow.clone(), is_due.clone());
                timer.set(Some(Timeout::new(SETTLE_MS, move || {
                    is_due.set(false);
                    follow();
                })));
            }
        });
        let listeners =
            ["pointermove", "wheel", "scroll", "resize", "focusin", "transitionend"].map(|kind| {
                let soon = soon.clone();
                overhear(kind, move |_| soon())
            });
        Self { _watching: (store::subscribe(soon), listeners) }
    }
}

/// Hears an event anywhere in the page, whoever else stops it.
pub fn overhear(kind: &'static str, hear: impl FnMut(&Event) + 'static) -> EventListener {
    EventListener::new_with_options(&window(), kind, EventListenerOptions::run_in_capture_phase(), hear)
}

pub fn all(within: &Element, selector: &str) -> Vec<Element> {
    let Ok(found) = within.query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|index| found.item(index)).map(JsCast::unchecked_into).collect()
}

pub fn rect_of(element: &Element) -> Rect {
    let [left, top, right, bottom] = page_rect(element).map(|edge| edge.round() as i32);
    Rect { left, top, width: right - left, height: bottom - top }
}

/// Moves the bubble beside the target and gives its place. It keeps off the controls and cards if it can.
pub fn put_beside(bubble: &HtmlElement, target: Rect, controls: &[Element], cards: &[Element]) -> Rect {
    let Some(app) = document().get_element_by_id("app") else { return target };
    let rects = |elements: &[Element]| elements.iter().map(rect_of).collect();
    let around = Surroundings { window: rect_of(&app), controls: rects(controls), cards: rects(cards) };
    let spot = place(target, [bubble.offset_width(), bubble.offset_height()], &around);
    bubble.style().set_css_text(&format!("left:{}px;top:{}px", spot.left, spot.top));
    spot
}
