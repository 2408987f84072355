//! The Inspect tab for a queue, an exchange or a binding that a program declared.

use super::live::{facts, pairs};
use crate::scenario::NodeId;
use crate::state::programs::ProgramMsg;
use crate::state::{AppState, Selection};
use crate::ui::store::sends;
use crate::ui::widgets::{El, button, div, el};

const WHOSE: &str = "A program declared this, so its code decides these settings, and Reset removes it.";

pub fn panel(state: &AppState) -> Option<El> {
    let is_declared = match &state.selection {
        Selection::Node(node) => state.is_declared(node),
        Selection::Binding(binding) => state
            .programs
            .drawing
            .scenario
            .bindings
            .iter()
            .skip(state.scenario().bindings.len())
            .any(|it| it == binding),
        _ => false,
    };
    let (title, facts) = is_declared.then(|| facts(state))??;
    let adopt = |node: &NodeId| {
        div("row").child(button("Make it part of the board", sends(ProgramMsg::Adopt(node.clone()))))
    };
    let panel =
        div("stack").child(el("h2", "").text(&title)).child(pairs(facts)).child(el("p", "help").text(WHOSE));
    Some(panel.maybe(state.selected_node().filter(|_| state.options.can_edit()).map(adopt)))
}
