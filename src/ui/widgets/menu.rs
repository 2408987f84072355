//! A button that opens a list of commands.

use std::rc::Rc;

use web_sys::{Element, HtmlElement};
use yew::prelude::*;
use yew::virtual_dom::VChild;

use super::{El, Icon, On, bare_button, div, focus, icon, rove, span};
use crate::broker::Name;
use crate::ui::browser::page_rect;

pub struct MenuItem {
    label: Name,
    hint: Name,
    checked: Option<bool>,
    divided: bool,
    on_pick: Rc<dyn Fn()>,
}

pub fn item(label: &str, on_pick: impl Fn() + 'static) -> MenuItem {
    MenuItem {
        label: label.into(),
        hint: Name::default(),
        checked: None,
        divided: false,
        on_pick: Rc::new(on_pick),
    }
}

impl MenuItem {
    /// A line of help under the label.
    pub fn hint(self, hint: &str) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn checked(self, checked: bool) -> Self {
        Self { checked: Some(checked), ..self }
    }

    /// Starts a new group.
    pub fn divided(self) -> Self {
        Self { divided: true, ..self }
    }
}

/// `Menu::new("File", || vec![item("Open", open)])`. The items are made only while it is open, and may read the store.
#[derive(Clone, PartialEq, Properties)]
pub struct Menu {
    name: Name,
    text: Name,
    icon: Icon,
    class: &'static str,
    items: Callback<(), Vec<MenuItem>>,
}

impl Menu {
    pub fn new(name: &str, items: impl Fn() -> Vec<MenuItem> + 'static) -> Self {
        let items = (move |()| items()).into();
        Self { name: name.into(), text: name.into(), icon: Icon::DOWN, class: "", items }
    }

    /// Shows an icon in place of the name.
    pub fn icon(self, icon: Icon) -> Self {
        Self { icon, ..self.text("") }
    }

    /// Shows this in place of the name, which should contain it.
    pub fn text(self, text: &str) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }
}

impl From<Menu> for Html {
    fn from(menu: Menu) -> Self {
        VChild::<MenuView>::new(menu, None).into()
    }
}

enum Change {
    Toggle,
    /// The focus has gone elsewhere.
    Leave,
    /// The focus goes back to the button.
    Close,
}

#[derive(Default)]
struct MenuView {
    open: bool,
    button: NodeRef,
    popup: NodeRef,
}

impl Component for MenuView {
    type Message = Change;
    type Properties = Menu;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, _: &Context<Self>, change: Change) -> bool {
        self.open = matches!(change, Change::Toggle) && !self.open;
        if let (Change::Toggle | Change::Close, Some(button)) = (change, self.button.cast::<Element>()) {
            focus(&button);
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (menu, link) = (context.props(), context.link().clone());
        let button = bare_button(menu.class)
            .class_if(menu.text.is_empty(), "square")
            .node_ref(&self.button)
            .label(&menu.name)
            .attr("title", if menu.text.is_empty() { &menu.name } else { "" })
            .attr("aria-haspopup", "menu")
            .state("aria-expanded", self.open)
            .on_click(move || link.send_message(Change::Toggle))
            .text(&menu.text)
            .child(icon(menu.icon));
        // Pressing inside must not move the focus, or the menu would close before the click.
        let keep_focus = |event: Event| event.prevent_default();
        div("menu")
            .on(On::onmousedown, keep_focus)
            .child(button)
            .maybe(self.open.then(|| self.popup(context)))
            .into()
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let (Some(button), Some(popup)) = (self.button.cast::<Element>(), self.popup.cast::<HtmlElement>())
        else {
            return;
        };
        if popup.matches(":popover-open") == Ok(false) {
            _ = popup.show_popover();
            popup.first_element_child().inspect(focus);
        }
        place(&popup, &button);
    }
}

impl MenuView {
    fn popup(&self, context: &Context<Self>) -> El {
        let (link, popup) = (context.link().clone(), self.popup.clone());
        let on_key = move |event: KeyboardEvent| {
            event.stop_propagation();
            if matches!(event.key().as_str(), "Escape" | "Tab") {
                event.prevent_default();
                link.send_message(Change::Close);
            } else if let Some(popup) = popup.cast::<Element>() {
                rove(&popup, &event);
            }
        };
        let (link, popup) = (context.link().clone(), self.popup.clone());
        let on_focus_out = move |event: FocusEvent| {
            let next = event.related_target().map(wasm_bindgen::JsCast::unchecked_into::<web_sys::Node>);
            if popup.get().is_some_and(|popup| !popup.contains(next.as_ref())) {
                link.send_message(Change::Leave);
            }
        };
        let entry = |item: MenuItem| {
            let (link, on_pick) = (context.link().clone(), item.on_pick);
            let entry = match item.checked {
                Some(checked) => {
                    bare_button("").attr("role", "menuitemcheckbox").state("aria-checked", checked)
                }
                None => bare_button("").attr("role", "menuitem"),
            };
            let pick = move || {
                link.send_message(Change::Close);
                on_pick();
            };
            let entry = entry.class_if(item.divided, "divided").attr("tabindex", "-1").label(&item.label);
            entry
                .attr("aria-description", &item.hint)
                .on_click(pick)
                .text(&item.label)
                .child(span("help", &item.hint))
        };
        div("popup")
            .node_ref(&self.popup)
            .attr("popover", "manual")
            .attr("role", "menu")
            .label(&context.props().name)
            .on(On::onkeydown, on_key)
            .on(On::onfocusout, on_focus_out)
            .children(context.props().items.emit(()).into_iter().map(entry))
    }
}

/// Below the button if there is room, or else above it, and always inside the window.
fn place(popup: &HtmlElement, button: &Element) {
    const GAP: i32 = 4;
    let (window, [left, top, _, bottom]) = (gloo::utils::body(), page_rect(button).map(|edge| edge as i32));
    let (width, height) = (popup.offset_width(), popup.offset_height());
    let below = bottom + GAP;
    let top = if below + height < window.client_height() { below } else { top - GAP - height };
    let left = left.min(window.client_width() - width - GAP);
    popup.style().set_css_text(&format!("left:{}px;top:{}px", left.max(GAP), top.max(GAP)));
}
