//! The title, and the ways into each dialog.

use yew::prelude::*;

use crate::ui::files::{FileMenu, SaveStatus};
use crate::ui::store::{self, Dialog};
use crate::ui::widgets::{Menu, button, div, el, item, mount, span};

const TOOLS: [(&str, fn()); 3] = [
    ("Lessons", || store::show_dialog(Dialog::Lessons)),
    ("Can it lose a message?", || store::show_dialog(Dialog::Check)),
    ("Code", || store::update(|state| state.code_open ^= true)),
];

#[component]
pub fn Header() -> Html {
    let (title, has_tools) = &*store::use_view(|state| {
        (state.scenario().title.clone(), state.options.can_edit() || !state.options.framed)
    });
    let folded = Menu::new("Tools", || TOOLS.iter().map(|&(name, open)| item(name, open)).collect());
    let tools = div("tools row")
        .child(div("unfolded row").children(TOOLS.map(|(name, open)| button(name, open))))
        .child(div("folded").child(folded))
        .child(mount::<FileMenu>())
        .child(button("Share", || store::show_dialog(Dialog::Share)).class("main"));
    el("header", "row")
        .child(el("h1", "").text("Warren"))
        .child(span("title clip", title))
        .child(mount::<SaveStatus>())
        .child(tools.flag("hidden", !has_tools))
        .into()
}
