//! The classic signs of a design fault, each with its usual cure.

use crate::present::symptoms::{Diagnosis, diagnose};
use crate::scenario::NodeKind;
use crate::sim::Symptom;
use crate::state::{AppState, Msg, Options, Selection};
use crate::ui::store::{self, send};
use crate::ui::widgets::{El, Icon, button, div, el, icon};

/// More would hide the board.
const MOST_SHOWN: usize = 2;

/// About how high an unfolded one reaches over the foot of the board, with the narration under it.
const UNFOLDED_HEIGHT: f64 = 145.0;

/// Whether one can be unfolded without covering a card.
pub fn has_room(state: &AppState) -> bool {
    let view = &state.board.viewport;
    let [_, top] = view.camera.to_board([0.0, view.screen.size[1] - UNFOLDED_HEIGHT]);
    !state.options.compact && view.layout.bounds().is_none_or(|cards| f64::from(cards.bottom()) <= top)
}

/// Each folds to its name, and starts folded where room is short.
pub fn symptoms(symptoms: &[Symptom], options: &Options, has_room: bool) -> El {
    let mut found: Vec<Diagnosis> = symptoms.iter().map(diagnose).collect();
    found.dedup_by_key(|diagnosis| diagnosis.name);
    let card = |Diagnosis { name, evidence, cure, mut node }| {
        if node.kind == NodeKind::Consumer {
            node.name = store::read(|state| state.scenario().card_of(&node.name).into());
        }
        let label = format!("Open {node}");
        let open =
            button(&label, move || _ = send(Msg::Inspect(Selection::Node(node.clone())))).class("link");
        let advice = el("p", "").child(evidence.and(" The usual cure: {}", &[cure]).defined_html());
        el("details", "symptom")
            .flag("open", has_room)
            .child(el("summary", "warn").child(icon(Icon::WARNING)).text(name))
            .child(advice.maybe(options.panels.inspector.then_some(open)))
    };
    div("symptoms").children(found.into_iter().take(MOST_SHOWN).map(card))
}
