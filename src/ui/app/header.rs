//! The title, and the ways into each dialog.

use yew::prelude::*;

use crate::ui::files::{FileMenu, SaveStatus};
use crate::ui::store::{self, Dialog};
use crate::ui::widgets::{button, el, mount, span};

#[component]
pub fn Header() -> Html {
    let title = store::use_view(|state| state.scenario().title.clone());
    let opens = |label, dialog: Dialog| button(label, move || store::show_dialog(dialog.clone()));
    el("header", "row")
        .child(el("h1", "").text("Warren"))
        .child(span("title", &title))
        .child(mount::<SaveStatus>())
        .child(opens("Lessons", Dialog::Lessons).class("push"))
        .child(opens("Can it lose a message?", Dialog::Check))
        .child(button("Code", || store::update(|state| state.code_open ^= true)))
        .child(mount::<FileMenu>())
        .child(opens("Share", Dialog::Share).class("main"))
        .into()
}
