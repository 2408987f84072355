//! What is probably wrong with the board, what is not simulated, and the way out to a real broker.

use std::rc::Rc;

use yew::prelude::*;

use super::export::export;
use super::findings::findings;
use super::long_list::sentences;
use super::upgrade::upgrade;
use crate::calls::ReviewTopology;
use crate::convert::review::Review;
use crate::present::words::counted;
use crate::scenario::Scenario;
use crate::state::Dialog;
use crate::ui::widgets::{dialog, div, el, tabs};
use crate::ui::{store, worker};

const UPGRADE_TAB: usize = 3;

/// A review, with the board that it is about.
pub struct Reviewed {
    pub scenario: Rc<Scenario>,
    pub review: Review,
}

#[component]
pub fn ReviewDialog() -> Html {
    let view = store::use_view(|state| (state.scenario(), state.export_vhost()));
    let (document, vhost) = &*view;
    let answer = use_state(|| None::<Result<Rc<Reviewed>, String>>);
    let first_tab =
        || if store::read(|state| state.dialog == Some(Dialog::Upgrade)) { UPGRADE_TAB } else { 0 };
    let (tab, filter) = (use_state(first_tab), use_state(String::new));
    let show = answer.setter();
    use_effect_with(document.clone(), move |document| {
        let scenario = document.clone();
        let on_done = move |answer: Result<Review, String>| {
            show.set(Some(answer.map(|review| Rc::new(Reviewed { scenario: scenario.clone(), review }))));
        };
        let call = worker::start(ReviewTopology { scenario: document.clone() }, |()| {}, on_done);
        || drop(call)
    });
    let body = match &*answer {
        None => el("p", "dim").attr("role", "status").text("Reviewing the board…"),
        Some(Err(error)) => el("p", "bad").attr("role", "alert").text(error),
        Some(Ok(reviewed)) => {
            let Review { findings: found, notes, .. } = &reviewed.review;
            let names = [
                &*counted(found.len() as u64, "finding"),
                &counted(notes.len() as u64, "note"),
                "Export",
                "What changes on 4.3?",
            ];
            let (set_tab, set_filter) = (tab.setter(), filter.setter());
            let panel = match *tab {
                0 => findings(reviewed, &filter, move |text| set_filter.set(text)),
                1 if notes.is_empty() => el("p", "").text("Everything on this board is simulated."),
                1 => sentences("What is amiss in the file, left out or not simulated", notes),
                UPGRADE_TAB => upgrade(reviewed),
                _ => export(reviewed, vhost),
            };
            div("stack review")
                .child(tabs("Review", &names, *tab, Rc::new(move |tab| set_tab.set(tab))))
                .child(panel.attr("role", "tabpanel").attr("tabindex", "0").label(names[*tab]))
        }
    };
    dialog("Review and export", "review-dialog", body)
}
