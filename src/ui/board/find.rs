//! The search for a card by its name, or for the cards that a routing key reaches.

use yew::prelude::*;

use crate::present::board::part::Part;
use crate::scenario::NodeId;
use crate::state::Msg;
use crate::state::board::BoardMsg;
use crate::ui::store::{self, send};
use crate::ui::widgets::{Field, On, bare_button, closest, dialog, div, span};

const MOST_FOUND: usize = 12;
const MOST_EXCHANGES: usize = 4;

#[component]
pub fn FindDialog() -> Html {
    let typed = use_state(String::new);
    let graph = use_memo((), |()| store::read(|state| state.board.viewport.graph()));
    let wanted = typed.trim().to_ascii_lowercase();
    let mut found: Vec<NodeId> = Vec::new();
    for card in graph.cards.iter().filter(|card| card.id.name.to_ascii_lowercase().contains(&wanted)) {
        found.insert(if card.id.name.len() == wanted.len() { 0 } else { found.len() }, card.id.clone());
    }
    let key = typed.trim();
    let takers = if key.is_empty() { Vec::new() } else { graph.takers(key) };
    let follow = |&card: &usize| Part::Key { exchange: graph.cards[card].id.name.clone(), key: key.into() };
    let ways: Vec<Part> = takers.iter().take(MOST_EXCHANGES).map(follow).collect();
    let go = |msg: &BoardMsg| {
        send(Msg::CloseDialog);
        let msg = msg.clone();
        // The dialog hands the focus back as it closes; the board takes it after that.
        gloo::timers::callback::Timeout::new(0, move || _ = send(msg)).forget();
    };
    let first = found
        .first()
        .cloned()
        .map(BoardMsg::GoTo)
        .or(ways.first().map(|it| BoardMsg::Show(Some(it.clone()))));
    let on_key = move |event: KeyboardEvent| {
        if let Some(first) =
            first.as_ref().filter(|_| event.key() == "Enter" && closest(&event, "input").is_some())
        {
            event.prevent_default();
            go(first);
        }
    };
    let count = format!("{} of {} cards. Type a routing key to follow it.", found.len(), graph.cards.len());
    let result = |node: NodeId| {
        let row = bare_button("quiet")
            .child(span("clip", &node.name))
            .text(" ")
            .child(span("dim push", node.kind.word()));
        row.on_click(move || go(&BoardMsg::GoTo(node.clone())))
    };
    let way = |(part, &card): (Part, &usize)| {
        let words = format!("Follow the key {key} from {}", graph.cards[card].id.name);
        bare_button("quiet way")
            .child(span("clip", &words))
            .on_click(move || go(&BoardMsg::Show(Some(part.clone()))))
    };
    let ways: Vec<_> = ways.into_iter().zip(&takers).map(way).collect();
    let name = Field::text("Name", &typed.clone(), move |text| typed.set(text)).live().class("first");
    let body =
        div("stack").on(On::onkeydown, on_key).child(name).child(span("help", &count).attr("role", "status"));
    dialog(
        "Find a card",
        "find",
        body.child(div("found").children(found.into_iter().take(MOST_FOUND).map(result)).children(ways)),
    )
}
