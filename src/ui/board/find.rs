//! The search for a card by its name.

use yew::prelude::*;

use crate::scenario::NodeId;
use crate::state::Msg;
use crate::state::board::BoardMsg;
use crate::ui::store::{self, send};
use crate::ui::widgets::{Field, On, bare_button, closest, dialog, div, span};

const MOST_FOUND: usize = 12;

#[component]
pub fn FindDialog() -> Html {
    let typed = use_state(String::new);
    let (wanted, layout) =
        (typed.trim().to_ascii_lowercase(), store::read(|state| state.board.viewport.layout.clone()));
    let mut found: Vec<NodeId> = Vec::new();
    for node in layout.nodes.iter().filter(|node| node.id.name.to_ascii_lowercase().contains(&wanted)) {
        found.insert(if node.id.name.len() == wanted.len() { 0 } else { found.len() }, node.id.clone());
    }
    let go = |node: &NodeId| {
        send(Msg::CloseDialog);
        let node = node.clone();
        // The dialog hands the focus back as it closes; the card takes it after that.
        gloo::timers::callback::Timeout::new(0, move || _ = send(BoardMsg::GoTo(node))).forget();
    };
    let first = found.first().cloned();
    let on_key = move |event: KeyboardEvent| {
        if let Some(first) =
            first.as_ref().filter(|_| event.key() == "Enter" && closest(&event, "input").is_some())
        {
            event.prevent_default();
            go(first);
        }
    };
    let count = format!("{} of {} cards", found.len(), layout.nodes.len());
    let result = |node: NodeId| {
        let row = bare_button("quiet")
            .child(span("clip", &node.name))
            .text(" ")
            .child(span("dim push", node.kind.word()));
        row.on_click(move || go(&node))
    };
    let name = Field::text("Name", &typed.clone(), move |text| typed.set(text)).live().class("first");
    let body =
        div("stack").on(On::onkeydown, on_key).child(name).child(span("help", &count).attr("role", "status"));
    dialog(
        "Find a card",
        "find",
        body.child(div("found").children(found.into_iter().take(MOST_FOUND).map(result))),
    )
}
