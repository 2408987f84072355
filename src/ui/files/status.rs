//! Beside the title: whether the work is saved, or in a frame, where nothing is, the way out of it.

use yew::prelude::*;

use crate::state::keeping::SaveStatus;
use crate::state::{AppState, Notice};
use crate::ui::browser::{AWAIT_HOST, fragment, page_address};
use crate::ui::store::{read, send, use_view};
use crate::ui::widgets::{El, Icon, On, closest, el, icon, span};

#[component]
pub fn SaveStatusLabel() -> Html {
    let view = use_view(|state| (state.options.framed, state.options.offers_full, words(state)));
    match &*view {
        (true, true, _) => open_in_full().into(),
        (true, false, _) => Html::default(),
        (false, _, (words, class)) => span("save-status", words).class(class).into(),
    }
}

/// With their class.
fn words(state: &AppState) -> (String, &'static str) {
    let pending = state.typing.status().or(state.typed_source().map(|_| "source not applied".into()));
    match (state.keeping.status(), pending) {
        (SaveStatus::Failed, _) => ("not saved".into(), "warn"),
        (_, Some(pending)) => (pending, "dim"),
        (SaveStatus::Untouched, _) => (String::new(), ""),
        (SaveStatus::Saving, _) => ("saving…".into(), "dim"),
        (SaveStatus::Saved, _) => ("saved".into(), "dim"),
        (SaveStatus::Superseded, _) => ("changed in another tab".into(), "warn"),
        (SaveStatus::Deleted, _) => ("deleted".into(), "warn"),
    }
}

fn open_in_full() -> El {
    // The moment changes with every frame, so it is put in the link only when the link is about to be used.
    let aim = |event: Event| match (closest(&event, "a"), read(AppState::fragment_to_carry_on)) {
        (Some(link), Ok(fragment)) => _ = link.set_attribute("href", &(page_address() + &fragment)),
        (_, Err(cause)) => {
            event.prevent_default();
            send(Notice::error(cause));
        }
        (None, _) => {}
    };
    let addressed = Some(fragment()).filter(|link| link != AWAIT_HOST).unwrap_or_default();
    el("a", "button open-in-full")
        .attr("href", &(page_address() + &addressed))
        .attr("target", "_blank")
        .attr("rel", "noopener")
        .label("Open in full")
        .on(On::onpointerdown, aim)
        .on(On::oncontextmenu, aim)
        .on(On::onclick, aim)
        .child(span("", "Open in full"))
        .child(icon(Icon::OUTWARD))
}
