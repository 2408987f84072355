//! Modal dialogs, and the notices that show over the board or inside a dialog.

use gloo::timers::callback::Timeout;
use web_sys::{Element, HtmlDialogElement};
use yew::prelude::*;
use yew::virtual_dom::VChild;

use super::element::may_take_focus;
use super::{El, Icon, On, button, div, el, focus, icon_button, span};
use crate::broker::Name;
use crate::state::{Dialog, Msg, Notice, NoticeId, Tone};
use crate::ui::store;

const PLAIN_NOTICE_MS: u32 = 6000;

/// A modal dialog named by its title. Escape and its Close button close it. The class `wide`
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
        let close =
            icon_button(Icon::CLOSE, "Close", || _ = store::send(Msg::CloseDialog)).class("quiet push");
        el("dialog", modal.class)
            .node_ref(&self.node)
            .label(&modal.title)
            .on(On::onclose, |_: Event| _ = store::send(Msg::CloseDialog))
            .child(div("dialog-head row").child(el("h2", "").text(&modal.title)).child(close))
            .child(div("dialog-body").child(modal.body.clone()))
            .child(notices(true))
            .into()
    }

    fn rendered(&mut self, _: &Context<Self>, first: bool) {
        if let Some(dialog) = self.node.cast::<HtmlDialogElement>().filter(|_| first) {
            self.opener = gloo::utils::document().active_element();
            // Showing a dialog moves the focus into it, unless it is inert.
            _ = dialog.toggle_attribute_with_force("inert", !may_take_focus());
            _ = dialog.show_modal();
            _ = dialog.remove_attribute("inert");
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
    let ids = store::use_view(move |state| {
        // That question says what the notice of a failed save says, and has the same button.
        let is_here = state.dialog.is_some() == in_dialog && state.dialog != Some(Dialog::Unsaved);
        let shown = state.notices.iter().filter(|_| is_here);
        shown.map(|(id, notice)| (id, fades(notice))).collect::<Vec<_>>()
    });
    use_effect_with(ids.last().copied(), |last| {
        let fading = last.filter(|(_, fades)| *fades);
        let timer =
            fading.map(|(id, _)| Timeout::new(PLAIN_NOTICE_MS, move || _ = store::send(Msg::Dismiss(id))));
        || drop(timer)
    });
    let shown = store::read(|state| {
        state.notices.iter().take(ids.len()).map(|(id, it)| notice(id, it)).collect::<Vec<_>>()
    });
    div("notices").attr("aria-live", "polite").children(shown).into()
}

fn fades(notice: &Notice) -> bool {
    notice.tone == Tone::Plain && notice.buttons.is_empty() && !notice.sticky
}

fn notice(id: NoticeId, notice: &Notice) -> El {
    let press = move |index| move || _ = store::send(Msg::PressNotice(id, index));
    let mut buttons =
        notice.buttons.iter().enumerate().map(|(index, (label, _))| button(label, press(index)));
    let buttons = match notice.buttons.len() {
        ..=1 => buttons.next().map(|only| only.class("main")),
        _ => Some(div("choices row wrap").children(buttons)),
    };
    div("notice")
        .key(&id.to_string())
        .class(notice.tone.class())
        .attr("role", if notice.tone == Tone::Bad { "alert" } else { "status" })
        .child(span("", &notice.text))
        .maybe(buttons)
        .child(icon_button(Icon::CLOSE, "Dismiss", move || _ = store::send(Msg::Dismiss(id))).class("quiet"))
}
