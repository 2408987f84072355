//! The title, and the ways into each dialog.

use yew::prelude::*;

use crate::state::{Dialog, Msg};
use crate::ui::files::{FileMenu, SaveStatusLabel};
use crate::ui::store::{read, send, sends, use_view};
use crate::ui::widgets::{Menu, button, div, el, item, mount, span};

const TOOLS: [(&str, fn()); 3] = [
    ("Lessons", || _ = send(Dialog::Lessons)),
    ("Can it lose a message?", || _ = send(Dialog::Check)),
    ("Code", || _ = send(Msg::ShowCode(!read(|state| state.code_open)))),
];

#[component]
pub fn Header() -> Html {
    let (title, has_tools) = &*use_view(|state| {
        (state.scenario().title.clone(), state.options.can_edit() || !state.options.framed)
    });
    let folded = Menu::new("Tools", || TOOLS.iter().map(|&(name, open)| item(name, open)).collect());
    let tools = div("tools row")
        .child(div("unfolded row").children(TOOLS.map(|(name, open)| button(name, open))))
        .child(div("folded").child(folded))
        .child(mount::<FileMenu>())
        .child(button("Share", sends(Dialog::Share)).class("main"));
    el("header", "row")
        .child(el("h1", "").text("Warren"))
        .child(span("title clip", title))
        .child(mount::<SaveStatusLabel>())
        .child(tools.flag("hidden", !has_tools))
        .into()
}
