//! What makes the page easy to meet: the prompts of a first visit, definitions, and the choice of fewer controls.

mod bubble;
mod definitions;
mod tour;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

pub use definitions::Definitions;
pub use tour::{Intro, begin_tour, tour_left};

use super::browser::storage;
use super::store::{self, read, send};
use super::widgets::{MenuItem, item};
use crate::state::welcome::WelcomeMsg;
use crate::state::{Msg, PageOption};

const CONTROLS_KEY: &str = "warren.controls";
/// The panel moves the cards as it opens, which must not happen between the halves of a double click.
const DOUBLE_CLICK_MS: u32 = 400;

pub fn restore_controls() {
    if storage::get(CONTROLS_KEY).as_deref() == Some("all") {
        send(Msg::SetOption(PageOption::AllControls(true)));
    }
}

pub fn controls_item() -> MenuItem {
    let shown = read(|state| state.options.all_controls);
    let toggle = move || {
        send(Msg::SetOption(PageOption::AllControls(!shown)));
        storage::set(CONTROLS_KEY, if shown { "few" } else { "all" });
    };
    item("Show all controls", toggle).checked(shown).hint("Every button and count stays in view.")
}

/// A press that is under way is the second half of a double click, or a drag.
fn reveal_selection() {
    if gloo::utils::document().query_selector(".card:active") == Ok(None) {
        send(WelcomeMsg::RevealSelection);
    }
}

/// Opens the side panel a moment after something is selected.
#[component]
pub fn SideOpener() -> Html {
    let selections = *store::use_view(|state| state.selections);
    use_effect_with(selections, |_| {
        let timer =
            read(|state| state.side_has_news()).then(|| Timeout::new(DOUBLE_CLICK_MS, reveal_selection));
        move || drop(timer)
    });
    Html::default()
}
