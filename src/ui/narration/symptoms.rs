//! The classic signs of a design fault, each with its usual cure.

use crate::present::symptoms::{Diagnosis, diagnose};
use crate::scenario::NodeKind;
use crate::sim::Symptom;
use crate::state::{Msg, Options, Selection};
use crate::ui::store::{self, send};
use crate::ui::widgets::{El, Icon, button, div, el, icon};

/// More would hide the board.
const MOST_SHOWN: usize = 2;

/// Each folds to its name, and starts folded where room is short.
pub fn symptoms(symptoms: &[Symptom], options: &Options) -> El {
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
            .flag("open", !options.compact)
            .child(el("summary", "warn").child(icon(Icon::WARNING)).text(name))
            .child(advice.maybe(options.panels.inspector.then_some(open)))
    };
    div("symptoms").children(found.into_iter().take(MOST_SHOWN).map(card))
}
