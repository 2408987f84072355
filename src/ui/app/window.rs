//! Sizes the page for its window.

use yew::prelude::*;

use crate::present::screen::{Sizing, sizing};
use crate::state::Msg;
use crate::ui::browser::listen;
use crate::ui::store::{self, read, send};

fn measure() {
    let page = gloo::utils::document_element();
    let presenter = read(|state| state.options.presenter);
    let Sizing { zoom_percent, compact } = sizing([page.client_width(), page.client_height()], presenter);
    _ = gloo::utils::body().style().set_property("--zoom", &format!("{zoom_percent}%"));
    send(Msg::SetZoom(zoom_percent));
    send(Msg::SetCompact(compact));
}

/// For as long as the page lives.
pub fn follow_size() {
    measure();
    listen(&gloo::utils::window(), "resize", |_| measure());
}

#[hook]
pub fn use_presenter_size() {
    let presenter = store::use_view(|state| state.options.presenter);
    use_effect_with(*presenter, |_| measure());
}
