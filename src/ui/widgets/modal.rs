//! Modal dialogs, and the notices that show over the board or inside a dialog.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use web_sys::{Element, HtmlDialogElement};
use yew::prelude::*;
use yew::virtual_dom::VChild;

use super::{El, Icon, On, button, div, el, focus, icon_button, span};
use crate::broker::Name;
use crate::ui::store::{self, Notice, Tone};

const PLAIN_NOTICE_MS: u32 = 6000;

/// A modal dialog named by its title. Escape and its Close button call [`store::close_dialog`]. The class `wide`
/// makes room for code and tables.
pub fn dialog(title: &str, class: &'static str, body: impl Into<Html>) -> Html {
    Modal { title: title.into(), class, body: body.into() }.into()
}

#[derive(PartialEq, Properties)]
struct Modal {
    title: Name,
    class: &'static str,
    body: Html,
}

impl From<Modal> for Html {
    #[inline(never)]
    fn from(modal: Modal) -> Self {
        VChild::<ModalView>::new(modal, None).into()
    }
}

struct ModalView {
    node: NodeRef,
    opener: Option<Element>,
}

impl Component for ModalView {
    type Message = ();
    type Properties = Modal;

    fn create(_: &Context<Self>) -> Self {
        Self { node: NodeRef::default(), opener: None }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let modal = context.props();
        let close = icon_button(Icon::CLOSE, "Close", store::close_dialog).class("quiet push");
        el("dialog", modal.class)
            .node_ref(&self.node)
            .label(&modal.title)
            .on(On::onclose, |_: Event| store::close_dialog())
            .child(div("dialog-head row").child(el("h2", "").text(&modal.title)).child(close))
            .child(div("dialog-body").child(modal.body.clone()))
            .child(notices(true))
            .into()
    }

    fn rendered(&mut self, _: &Context<Self>, first: bool) {
        if let Some(dialog) = self.node.cast::<HtmlDialogElement>().filter(|_| first) {
            self.opener = gloo::utils::document().active_element();
            _ = dialog.show_modal();
            dialog.query_selector(".field.first input").ok().flatten().inspect(focus);
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        // The opener can take the focus only once the dialog has left the page.
        if let Some(opener) = self.opener.take() {
            wasm_bindgen_futures::spawn_local(async move { focus(&opener) });
        }
    }
}

/// An open dialog makes the rest of the page inert, so the notices move into it.
pub fn notices(in_dialog: bool) -> Html {
    VChild::<Notices>::new(Place { in_dialog }, None).into()
}

#[derive(PartialEq, Properties)]
struct Place {
    in_dialog: bool,
}

#[component]
fn Notices(place: &Place) -> Html {
    let in_dialog = place.in_dialog;
    let shown = move |state: &store::State| {
        if state.dialog.is_some() == in_dialog { state.notices.clone() } else { Vec::new() }
    };
    let addresses = store::use_view(move |state| shown(state).iter().map(Rc::as_ptr).collect::<Vec<_>>());
    let notices = store::read(shown);
    let last = notices.last().cloned();
    use_effect_with(addresses, |_| {
        let passing =
            last.filter(|notice| notice.tone == Tone::Plain && notice.button.is_none() && !notice.sticky);
        let timer = passing.map(|notice| Timeout::new(PLAIN_NOTICE_MS, move || notice.dismiss()));
        || drop(timer)
    });
    div("notices").attr("aria-live", "polite").children(notices.into_iter().map(notice)).into()
}

fn notice(notice: Rc<Notice>) -> El {
    let pressed = notice.clone();
    let press = move || {
        pressed.dismiss();
        pressed.button.iter().for_each(|(_, on_press)| on_press());
    };
    div("notice")
        .class(notice.tone.class())
        .attr("role", if notice.tone == Tone::Bad { "alert" } else { "status" })
        .child(span("", &notice.text))
        .maybe(notice.button.as_ref().map(|(label, _)| button(label, press).class("main")))
        .child(icon_button(Icon::CLOSE, "Dismiss", move || notice.dismiss()).class("quiet"))
}
