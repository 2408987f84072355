//! Says that the board on screen is a demonstration's copy, and leads back to the user's own.

use yew::prelude::*;

use crate::state::import::ImportMsg;
use crate::ui::store::{self, sends};
use crate::ui::widgets::{Icon, button, div, el, icon_button, span};

#[component]
pub fn DemonstrationBar() -> Html {
    let view = store::use_view(|state| (state.is_demonstrating(), state.import.caption().cloned()));
    let (true, caption) = &*view else { return Html::default() };
    let caption = caption.as_ref().map(|caption| {
        div("row")
            .child(span("", caption).attr("role", "status"))
            .child(icon_button(Icon::CLOSE, "Dismiss", sends(ImportMsg::HideCaption)).class("quiet push"))
    });
    let way_back = div("row")
        .child(span("dim", "A demonstration, on a copy. Edits here do not change your board."))
        .child(button("Back to my board", sends(ImportMsg::BackToBoard)).class("main push"));
    el("section", "demonstration").label("Demonstration").child(way_back).maybe(caption).into()
}
