//! The question before unsaved work is replaced.

use yew::prelude::*;

use crate::state::Msg;
use crate::state::keeping::{Document, KeepingMsg};
use crate::state::opening::OpenMsg;
use crate::ui::store::{send, use_view};
use crate::ui::widgets::{button, dialog, div, el};

#[component]
pub fn UnsavedDialog() -> Html {
    let (name, obstacle) = &*use_view(|state| {
        (state.keeping.unsaved().next().map(Document::name).map(String::from), state.keeping.obstacle())
    });
    let why = obstacle.map_or("A playground inside another page keeps nothing".into(), |it| it.to_string());
    let text = match name {
        Some(name) => {
            format!("{why}, so your changes to “{name}” are not saved. If you go on, they are lost.")
        }
        None => "Your changes have been saved after all, so you can go on.".into(),
    };
    let go_on = if name.is_some() { "Discard and go on" } else { "Go on" };
    let buttons = div("row wrap")
        .maybe(
            name.as_ref()
                .map(|_| button("Save as a file", || _ = send(KeepingMsg::DownloadUnsaved)).class("main")),
        )
        .child(button(go_on, || _ = send(OpenMsg::Discard)).class("bad push"))
        .child(button("Cancel", || _ = send(Msg::CloseDialog)));
    dialog(
        "Replace unsaved work?",
        "question",
        div("stack").child(el("p", "cause").text(&text)).child(buttons),
    )
}
