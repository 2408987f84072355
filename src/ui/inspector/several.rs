//! The Inspect tab for several cards at once.

use super::Sheet;
use crate::present::forms::{self, Control, Names, kinds_among, several_words, why_no_form};
use crate::present::sentence::say;
use crate::present::words::counted;
use crate::scenario::{NodeId, NodeKind, Scenario};
use crate::state::AppState;
use crate::state::board::SeveralMsg;
use crate::ui::store::sends;
use crate::ui::widgets::{El, button, div, el};

pub fn panel(state: &AppState, cards: &[NodeId]) -> El {
    let (scenario, subject) = (state.scenario(), state.subject());
    let sheet = Sheet::of(&subject, &scenario, state);
    let rows = forms::rows(&mut Scenario::clone(&scenario), &subject, &Names::of(&scenario));
    let (common, folded) =
        rows.split_at(rows.iter().take_while(|row| row.control != Control::Section).count());
    let head = div("row panel-head")
        .child(el("h2", "kind").text(&several_words(cards)))
        .maybe(state.options.can_edit().then(|| button("Delete", sends(SeveralMsg::Delete))));
    let note = match why_no_form(cards) {
        Some(why) => say("{} They can be moved and deleted together.", &[&why]),
        None => say("A change here is made to ", &[])
            .and_names(&Vec::from_iter(cards.iter().map(|card| &card.name)))
            .and(".", &[]),
    };
    let narrow = |(kind, count): (NodeKind, u64)| {
        button(&format!("Only {}", counted(count, kind.word())), sends(SeveralMsg::KeepOnly(kind)))
    };
    let kinds =
        (kinds_among(cards).count() > 1).then(|| div("row wrap").children(kinds_among(cards).map(narrow)));
    div("settings")
        .child(head)
        .child(el("p", "slot welcome").child(el("span", "").child(note.html())))
        .maybe(kinds)
        .child(sheet.rows(common))
        .child(div("folds").child(sheet.rows(folded)))
}
