//! Beside the title: whether the work is saved, or in a frame, where nothing is, the way out of it.

use yew::prelude::*;

use super::autosave::{self, Status};
use crate::ui::share::fragment_to_carry_on;
use crate::ui::startup::{addressed_link, page_address};
use crate::ui::store;
use crate::ui::widgets::{El, Icon, On, closest, el, icon, span};

#[component]
pub fn SaveStatus() -> Html {
    let (framed, status) = *store::use_view(|state| (state.options.framed, autosave::status()));
    match status {
        _ if framed => open_in_full(),
        Status::Untouched => span("save-status", ""),
        Status::Saving => span("save-status dim", "saving…"),
        Status::Saved => span("save-status dim", "saved"),
        Status::Failed => span("save-status warn", "not saved"),
    }
    .into()
}

fn open_in_full() -> El {
    // The moment changes with every frame, so it is put in the link only when the link is about to be used.
    let aim = |event: Event| {
        if let Some(link) = closest(&event, "a") {
            _ = link.set_attribute("href", &(page_address() + &fragment_to_carry_on()));
        }
    };
    el("a", "button open-in-full")
        .attr("href", &(page_address() + &addressed_link()))
        .attr("target", "_blank")
        .attr("rel", "noopener")
        .label("Open in full")
        .on(On::onpointerdown, aim)
        .on(On::oncontextmenu, aim)
        .on(On::onclick, aim)
        .child(span("", "Open in full"))
        .child(icon(Icon::OUTWARD))
}
