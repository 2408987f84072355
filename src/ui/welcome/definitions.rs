//! The one bubble that defines a term on hover, focus or tap. A term is any element made with [`El::defined`].
//!
//! Terms are no Tab stops. A card or the narration that is reached by Tab shows its first term, and I the next.

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::bubble::{Follower, all, overhear, put_beside, rect_of};
use crate::state::welcome::WelcomeMsg;
use crate::ui::store::send_quietly;
use crate::ui::widgets::{El, closest, div, el};

const TERM: &str = "[data-term]";
const HOLDER_OF_TERMS: &str = ".card, .told";
const CONTROL: &str = "button, input, textarea";
const HOVER_MS: u32 = 250;
/// The pointer may cross this much between a term and its bubble.
const BRIDGE: f64 = 12.0;

pub enum Heard {
    Event(Event),
    Rested(Element),
    Moved,
}

struct Shown {
    term: Element,
    /// As it was when it was asked for: a card reuses its elements for other words.
    word: String,
    is_by_key: bool,
    _follower: Follower,
}

pub struct Definitions {
    shown: Option<Shown>,
    /// The term that the pointer has come to, and the wait for it to rest there.
    hovered: Option<(Element, Timeout)>,
    is_tabbing: bool,
    is_touch: bool,
    bubble: NodeRef,
    _listeners: [EventListener; 6],
}

impl Component for Definitions {
    type Message = Heard;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let _listeners =
            ["pointermove", "pointerdown", "click", "keydown", "focusin", "mouseleave"].map(|kind| {
                let link = context.link().clone();
                overhear(kind, move |event| link.send_message(Heard::Event(event.clone())))
            });
        let bubble = NodeRef::default();
        Self { shown: None, hovered: None, is_tabbing: false, is_touch: false, bubble, _listeners }
    }

    fn update(&mut self, context: &Context<Self>, heard: Heard) -> bool {
        let current = self.shown.as_ref().map(|shown| (shown.term.clone(), shown.is_by_key));
        let is_moved = matches!(heard, Heard::Moved);
        let wanted = match heard {
            Heard::Event(event) => self.wanted_after(&event, current.clone(), context),
            Heard::Rested(term) => Some((term, false)),
            Heard::Moved => current.clone().filter(|(term, _)| {
                term.is_connected() && self.shown.as_ref().is_some_and(|shown| shown.word == word_of(term))
            }),
        };
        if wanted == current {
            return is_moved;
        }
        self.shown = wanted.filter(|(term, _)| term.is_connected()).map(|(term, is_by_key)| {
            let link = context.link().clone();
            let _follower = Follower::new(move || link.send_message(Heard::Moved));
            Shown { word: word_of(&term), term, is_by_key, _follower }
        });
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        let bubble = self.shown.as_ref().map(|shown| definition(shown).node_ref(&self.bubble));
        div("definitions").attr("aria-live", "polite").maybe(bubble).into()
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if let Some((shown, bubble)) = self.shown.as_ref().zip(self.bubble.cast::<HtmlElement>()) {
            let card = shown.term.closest(".card").ok().flatten();
            let spared = card.map(|card| all(&card, ".name, button.main")).unwrap_or_default();
            put_beside(&bubble, rect_of(&shown.term), &spared, &[]);
        }
    }
}

/// A term, and whether the keyboard asked for it.
type Wanted = Option<(Element, bool)>;

impl Definitions {
    fn wanted_after(&mut self, event: &Event, current: Wanted, context: &Context<Self>) -> Wanted {
        let (term, control) = (closest(event, TERM), closest(event, CONTROL));
        let kind = event.type_();
        if matches!(&*kind, "pointerdown" | "keydown") {
            send_quietly(WelcomeMsg::Press { is_on_term: closest(event, ".card .term").is_some() });
        }
        match &*kind {
            "pointermove" => self.hover(event.unchecked_ref(), current, context),
            "mouseleave" if closest(event, "body").is_none() => {
                self.hovered = None;
                current.filter(|(_, is_by_key)| *is_by_key)
            }
            "pointerdown" => {
                self.is_touch = event.unchecked_ref::<PointerEvent>().pointer_type() != "mouse";
                (self.is_tabbing, self.hovered) = (false, None);
                current.filter(|(shown, _)| control.is_none() && Some(shown) == term.as_ref())
            }
            // A finger cannot hover, so a tap on a wire's label or on a count defines it as well as pressing it.
            "click" if control.is_none() || self.is_touch && closest(event, ".key, .ledger").is_some() => {
                term.map(|term| (term, false))
            }
            "keydown" => {
                let key = event.dyn_ref::<KeyboardEvent>().map(KeyboardEvent::key).unwrap_or_default();
                (self.is_tabbing, self.hovered) = (key == "Tab", None);
                match &*key {
                    "i" | "I" if closest(event, "input, textarea").is_none() => {
                        let terms = all(&closest(event, HOLDER_OF_TERMS)?, TERM);
                        let at = current.and_then(|(shown, _)| terms.iter().position(|term| *term == shown));
                        Some((terms.get(at.map_or(0, |at| at + 1))?.clone(), true))
                    }
                    "Shift" => current,
                    _ => None,
                }
            }
            "focusin" if self.is_tabbing => {
                let focused: Element = event.target()?.dyn_into().ok()?;
                let first = || {
                    all(&focused, TERM)
                        .into_iter()
                        .next()
                        .filter(|_| focused.matches(HOLDER_OF_TERMS) == Ok(true))
                };
                Some((term.or_else(first)?, true))
            }
            _ => current,
        }
    }

    fn hover(&mut self, event: &PointerEvent, current: Wanted, context: &Context<Self>) -> Wanted {
        if event.pointer_type() == "touch" {
            return current;
        } else if event.buttons() != 0 {
            return None;
        }
        let term = closest(event, TERM);
        if term.as_ref() != self.hovered.as_ref().map(|(hovered, _)| hovered) {
            self.hovered = term.clone().map(|term| {
                let (link, rested) = (context.link().clone(), term.clone());
                (term, Timeout::new(HOVER_MS, move || link.send_message(Heard::Rested(rested))))
            });
        }
        // The bubble stays while it is pointed at, unless there is a control under it.
        let is_on_bubble = closest(event, CONTROL).is_none() && self.is_near_bubble(event);
        current.filter(|(shown, is_by_key)| *is_by_key || is_on_bubble || Some(shown) == term.as_ref())
    }

    fn is_near_bubble(&self, event: &PointerEvent) -> bool {
        let (x, y) = (f64::from(event.client_x()), f64::from(event.client_y()));
        self.bubble.cast::<Element>().map(|bubble| bubble.get_bounding_client_rect()).is_some_and(|rect| {
            (rect.left() - BRIDGE..rect.right() + BRIDGE).contains(&x)
                && (rect.top() - BRIDGE..rect.bottom() + BRIDGE).contains(&y)
        })
    }
}

fn word_of(term: &Element) -> String {
    term.get_attribute("data-term").unwrap_or_default()
}

fn definition(Shown { term, word, is_by_key, .. }: &Shown) -> El {
    let holder = term.closest(HOLDER_OF_TERMS).ok().flatten().filter(|_| *is_by_key);
    let has_next = holder.is_some_and(|holder| all(&holder, TERM).last() != Some(term));
    let is_typing = term.query_selector(":focus").is_ok_and(|field| field.is_some());
    let next = || el("p", "dim").text("Press ").child(el("kbd", "").text("I")).text("for the next term.");
    div("definition")
        .attr("role", "tooltip")
        .child(el("b", "").text(word))
        .child(el("p", "").text(&term.get_attribute("data-meaning").unwrap_or_default()))
        .maybe((has_next && !is_typing).then(next))
}
