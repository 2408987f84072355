//! The controls for which cards are shown.

use crate::present::words::counted;
use crate::state::AppState;
use crate::state::board::BoardMsg;
use crate::ui::store::sends;
use crate::ui::widgets::{El, MenuItem, button, div, item, span};

/// The switch between the overview and the board as it is drawn, where the two differ.
pub fn overview_switch(state: &AppState) -> Option<El> {
    let view = &state.board.viewport;
    (view.offers_overview() && !state.table_view).then(|| {
        button("Overview", sends(BoardMsg::ShowOverview(!view.is_overview())))
            .state("aria-pressed", view.is_overview())
            .attr("title", "Lays the cards out for this screen and folds repeated ones. It changes nothing in your design.")
    })
}

pub fn overview_item(state: &AppState) -> Option<MenuItem> {
    let (view, is_on) = (&state.board.viewport, state.board.viewport.is_overview());
    view.offers_overview().then(|| item("Overview", sends(BoardMsg::ShowOverview(!is_on))).checked(is_on))
}

/// Says that less than the whole board is in view, with the way back.
pub fn prompt(state: &AppState) -> Option<El> {
    let view = &state.board.viewport;
    let words = match (&view.part, view.unfolded()) {
        _ if state.table_view => return None,
        _ if view.is_astray => "No card is in view.".into(),
        (Some(part), _) => part.words(),
        (None, 0) => return None,
        (None, cards) => format!("{} unfolded.", counted(cards as u64, "card")),
    };
    let hidden = view.part.as_ref().map(|_| view.hidden_cards()).filter(|&cards| cards > 0).map(|cards| {
        span("dim", &format!("{} hidden", counted(cards as u64, "card")))
            .attr("title", "They go on running, and the ledger counts their messages too.")
    });
    let prompt = div("prompt showing overlay row")
        .child(span("clip", &words).attr("title", &words))
        .maybe(hidden)
        .maybe(view.is_astray.then(|| button("Back to the cards", sends(BoardMsg::Fit))))
        .maybe((view.unfolded() > 0).then(|| button("Fold", sends(BoardMsg::Fold))))
        .maybe(view.part.is_some().then(|| button("Show all", sends(BoardMsg::Show(None)))));
    Some(prompt)
}
