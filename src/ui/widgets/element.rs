//! A builder for Yew's virtual elements.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;
pub use yew::virtual_dom::ListenerKind as On;
use yew::virtual_dom::{Listener, VTag};

use crate::ui::browser::host;

/// An element being built. It turns into [`Html`] with `.into()`, or by being another's child.
pub struct El(Box<VTag>);

/// `el("div", "row").child(..).text(..)`. An empty class is left out.
pub fn el(tag: &'static str, class: &'static str) -> El {
    El(Box::new(VTag::new(tag))).class(class)
}

pub fn div(class: &'static str) -> El {
    el("div", class)
}

/// A `span` that holds text.
pub fn span(class: &'static str, text: &str) -> El {
    el("span", class).text(text)
}

struct Handler(On, Box<dyn Fn(Event)>);

impl Listener for Handler {
    fn kind(&self) -> On {
        self.0.clone()
    }

    fn handle(&self, event: Event) {
        self.1(event);
    }

    fn passive(&self) -> bool {
        false
    }
}

impl El {
    pub fn attr(mut self, name: &'static str, value: &str) -> Self {
        self.0.add_attribute(name, AttrValue::Rc(value.into()));
        self
    }

    /// An attribute that is there or not, such as `disabled`.
    pub fn flag(self, name: &'static str, on: bool) -> Self {
        if on { self.attr(name, "") } else { self }
    }

    /// An attribute that reads `true` or `false`, such as `aria-pressed`.
    pub fn state(self, name: &'static str, on: bool) -> Self {
        self.attr(name, if on { "true" } else { "false" })
    }

    /// The accessible name.
    pub fn label(self, name: &str) -> Self {
        self.attr("aria-label", name)
    }

    /// Adds to the classes it has.
    pub fn class(self, class: &str) -> Self {
        if class.is_empty() {
            return self;
        }
        let classes = match self.0.attributes.iter().find(|(name, _)| *name == "class") {
            Some((_, earlier)) => [earlier, " ", class].concat(),
            None => class.into(),
        };
        self.attr("class", &classes)
    }

    pub fn class_if(self, on: bool, class: &str) -> Self {
        self.class(if on { class } else { "" })
    }

    /// Lists keep their elements, and the focus, when every child has a key.
    pub fn key(mut self, key: &str) -> Self {
        self.0.key = Some(key.into());
        self
    }

    pub fn node_ref(mut self, node: &NodeRef) -> Self {
        self.0.node_ref = node.clone();
        self
    }

    /// The value of an `input` or `textarea`.
    pub fn value(mut self, value: &str) -> Self {
        self.0.set_value(AttrValue::Rc(value.into()));
        self
    }

    pub fn checked(mut self, checked: bool) -> Self {
        self.0.set_checked(checked);
        self
    }

    pub fn text(self, text: &str) -> Self {
        self.child(AttrValue::Rc(text.into()))
    }

    pub fn child(mut self, child: impl Into<Html>) -> Self {
        self.0.add_child(child.into());
        self
    }

    /// Holds the child's place when there is none, so that its siblings keep their elements.
    pub fn maybe(self, child: Option<impl Into<Html>>) -> Self {
        self.child(child.map(Into::into).unwrap_or_default())
    }

    /// Adds a list as one child, so that its length does not disturb its siblings.
    pub fn children(self, children: impl IntoIterator<Item = impl Into<Html>>) -> Self {
        self.child(list(children.into_iter().map(Into::into).collect()))
    }

    /// `E` is the event's type, such as `KeyboardEvent` for `On::onkeydown`.
    pub fn on<E: JsCast>(mut self, kind: On, handle: impl Fn(E) + 'static) -> Self {
        self.0.add_listener(Rc::new(Handler(kind, Box::new(move |event| handle(event.unchecked_into())))));
        self
    }

    pub fn on_click(self, handle: impl Fn() + 'static) -> Self {
        self.on(On::onclick, move |_: Event| handle())
    }
}

impl From<El> for Html {
    fn from(element: El) -> Self {
        (*element.0).into()
    }
}

/// Several nodes with no element around them.
pub fn list(nodes: Vec<Html>) -> Html {
    yew::virtual_dom::VList::with_children(nodes, None).into()
}

/// A component that takes no properties.
pub fn mount<C: BaseComponent<Properties = ()>>() -> Html {
    yew::virtual_dom::VChild::<C>::new((), None).into()
}

/// The nearest element around an event's target that matches a selector.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// A frame never takes the focus from its host: the reader brings it.
pub(super) fn may_take_focus() -> bool {
    host().is_none() || gloo::utils::document().has_focus().unwrap_or(false)
}

pub fn focus(element: &Element) {
    if !may_take_focus() {
        return;
    }
    let options = web_sys::FocusOptions::new();
    options.set_prevent_scroll(true);
    _ = element.unchecked_ref::<HtmlElement>().focus_with_options(&options);
}

/// Moves the focus among the children of `group` for an arrow key, Home or End, and returns where it went.
pub fn rove(group: &Element, event: &KeyboardEvent) -> Option<Element> {
    let current = gloo::utils::document().active_element()?;
    let next = match event.key().as_str() {
        "ArrowDown" | "ArrowRight" => current.next_element_sibling().or_else(|| group.first_element_child()),
        "ArrowUp" | "ArrowLeft" => current.previous_element_sibling().or_else(|| group.last_element_child()),
        "Home" => group.first_element_child(),
        "End" => group.last_element_child(),
        _ => None,
    }?;
    event.prevent_default();
    _ = next.unchecked_ref::<HtmlElement>().focus();
    Some(next)
}

/// For a panel that is docked over the board.
#[hook]
pub fn use_focus_while_open(root: NodeRef) {
    use_effect_with((), move |()| {
        let opener = gloo::utils::document().active_element();
        root.cast().iter().for_each(focus);
        move || {
            // Closing from inside would otherwise drop the focus to the top of the page.
            if gloo::utils::document()
                .active_element()
                .is_none_or(|it| it.matches("body, .code-panel, .code-panel *") == Ok(true))
            {
                // The opener may be hidden until the panel has left the page.
                wasm_bindgen_futures::spawn_local(async move { opener.iter().for_each(focus) });
            }
        }
    });
}
