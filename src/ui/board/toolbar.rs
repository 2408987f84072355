//! The buttons over the board, and the search for a card.

use yew::prelude::*;

use super::commands;
use super::view::{self, Pending, View};
use crate::scenario::{NodeId, NodeKind};
use crate::ui::store::{self, Dialog, State};
use crate::ui::widgets::{
    El, Field, Icon, Menu, MenuItem, On, bare_button, button, closest, dialog, div, el, focus, icon,
    icon_button, item, span,
};

pub const FIND: Dialog = Dialog::Find;
pub const ZOOM_STEP: f64 = 1.25;
const MOST_FOUND: usize = 12;
const KINDS: [(NodeKind, &str); 4] = [
    (NodeKind::Publisher, "Publisher"),
    (NodeKind::Exchange, "Exchange"),
    (NodeKind::Queue, "Queue"),
    (NodeKind::Consumer, "Consumer"),
];

pub fn toolbar(state: &State, view: &View) -> El {
    let (options, roomy) = (&state.options, view.size[0] > 810.0);
    let editable = options.can_edit() && !options.locked;
    let add = |(kind, name): (NodeKind, &str)| {
        let button = bare_button("add").label(&format!("Add {}", kind.word()));
        button.on_click(move || commands::add_to_selected(kind)).child(icon(Icon::PLUS)).text(name)
    };
    let history = [
        icon_button(Icon::UNDO, "Undo", store::undo).flag("disabled", !state.playground.can_undo()),
        icon_button(Icon::REDO, "Redo", store::redo).flag("disabled", !state.playground.can_redo()),
    ];
    let table = button("Table", toggle_table).state("aria-pressed", state.table_view);
    let drawer = icon_button(Icon::PANEL, "Side panel", || store::update(|state| state.drawer_open ^= true));
    let camera = [
        icon_button(Icon::SEARCH, "Find a card", || store::show_dialog(FIND)),
        icon_button(Icon::MINUS, "Zoom out", || commands::zoom(1.0 / ZOOM_STEP)),
        icon_button(Icon::PLUS, "Zoom in", || commands::zoom(ZOOM_STEP)),
        button("Fit", commands::fit),
    ];
    div("toolbar overlay row")
        .children(KINDS.into_iter().filter(|_| editable).map(add))
        .children(history.into_iter().filter(|_| editable && view.size[0] > 560.0))
        .child(div("push"))
        .children(camera.into_iter().filter(|_| roomy))
        .maybe((roomy && editable).then(|| button("Tidy", commands::tidy)))
        .maybe((roomy || state.table_view).then_some(table))
        .child(Menu::new("View", move || view_items(roomy)).icon(Icon::MORE))
        .maybe(
            (options.compact && options.panels.inspector)
                .then_some(drawer.state("aria-expanded", state.drawer_open)),
        )
}

fn toggle_table() {
    store::update(|state| state.table_view ^= true);
}

/// What has no button of its own at this width, and a way to pan without dragging.
fn view_items(roomy: bool) -> Vec<MenuItem> {
    let (editable, table_view) = store::read(|state| (state.options.can_edit(), state.table_view));
    let mut items = Vec::new();
    if !roomy {
        if editable {
            items.extend([
                item("Undo", store::undo),
                item("Redo", store::redo),
                item("Tidy", commands::tidy),
            ]);
        }
        items.extend([
            item("Table", toggle_table).checked(table_view),
            item("Find a card", || store::show_dialog(FIND)).divided(),
            item("Fit", commands::fit),
            item("Zoom in", || commands::zoom(ZOOM_STEP)),
            item("Zoom out", || commands::zoom(1.0 / ZOOM_STEP)),
        ]);
    }
    for (name, [x, y]) in
        [("Pan left", [1, 0]), ("Pan right", [-1, 0]), ("Pan up", [0, 1]), ("Pan down", [0, -1])]
    {
        let pan = move |view: &mut View| {
            view.pan([f64::from(x) * view.size[0] / 3.0, f64::from(y) * view.size[1] / 3.0])
        };
        items.push(item(name, move || view::with(pan)));
    }
    items.push(item("Keyboard shortcuts", || store::show_dialog(Dialog::Shortcuts)).divided());
    items
}

/// Says what the board is waiting for, with the way out.
pub fn prompt(state: &State, view: &View) -> El {
    let line = |text: &str| div("prompt overlay row").child(span("", text));
    let prompt = match (&view.pending, &view.focused) {
        (Pending::Connect(from, _), _) => Some(
            line(&format!("Choose the card that {} connects to.", from.name))
                .child(button("Cancel", commands::cancel)),
        ),
        (Pending::Move(card), _) => Some(
            line(&format!("Choose a new place for {}, or use the arrow keys.", card.name))
                .child(button("Cancel", commands::cancel)),
        ),
        (_, Some(card)) => Some(
            line(&format!("Showing what leads to and from {}.", card.name))
                .child(button("Show all", || commands::focus_on(None))),
        ),
        _ if state.world().is_overfull() => {
            Some(line("The run has stopped at its memory limit. Purge a queue, or reset.").class("bad"))
        }
        _ if state.world().broker_back_at().is_some() => {
            Some(line("The broker is down. Every connection is gone.").class("bad"))
        }
        _ => None,
    };
    div("prompts").attr("role", "status").maybe(prompt)
}

/// Spares the keyboard a walk through every card of a big board.
pub fn skip_cards() -> El {
    let skip = || _ = gloo::utils::document().query_selector(".toolbar button").ok().flatten().inspect(focus);
    button("Skip the cards", skip).class("skip-cards overlay")
}

pub fn blank_board() -> El {
    div("blank stack").child(el("h2", "").text("A blank board")).child(el("p", "dim").text(
        "Add a publisher, then a queue, then a consumer. Each new card is wired to the one that is selected.",
    ))
}

#[component]
pub fn FindDialog() -> Html {
    let typed = use_state(String::new);
    let (wanted, layout) = (typed.trim().to_ascii_lowercase(), view::layout());
    let mut found: Vec<NodeId> = Vec::new();
    for node in layout.nodes.iter().filter(|node| node.id.name.to_ascii_lowercase().contains(&wanted)) {
        found.insert(if node.id.name.len() == wanted.len() { 0 } else { found.len() }, node.id.clone());
    }
    let go = |node: &NodeId| {
        store::close_dialog();
        let node = node.clone();
        // The dialog hands the focus back as it closes; the card takes it after that.
        gloo::timers::callback::Timeout::new(0, move || commands::go_to(&node)).forget();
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
