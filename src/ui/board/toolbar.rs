//! The buttons and prompts over the board.

use super::showing;
use crate::present::forms::several_words;
use crate::present::programs::{Role, language_name};
use crate::scenario::{Language, NodeKind};
use crate::state::board::{BoardMsg, CardMsg, Pending};
use crate::state::programs::ProgramMsg;
use crate::state::{AppState, Dialog, EditMsg, Effect, Msg, Selection};
use crate::ui::store::{self, send, sends};
use crate::ui::welcome;
use crate::ui::widgets::{
    El, Icon, Menu, MenuItem, bare_button, button, div, el, focus, icon, icon_button, item, span,
};

/// At or below this width, the buttons that add cards shrink.
const TIGHT_WIDTH: f64 = 550.0;
/// At or below this width, Undo and Redo are only in the menu.
const NARROW_WIDTH: f64 = 610.0;
/// Above this width there is room for the overview's switch.
const SWITCH_WIDTH: f64 = 940.0;
const ZOOM_STEP: f64 = 1.25;
pub const ZOOM_IN: BoardMsg = BoardMsg::Zoom(ZOOM_STEP, None);
pub const ZOOM_OUT: BoardMsg = BoardMsg::Zoom(1.0 / ZOOM_STEP, None);
const KINDS: [(NodeKind, &str); 4] = [
    (NodeKind::Publisher, "Publisher"),
    (NodeKind::Exchange, "Exchange"),
    (NodeKind::Queue, "Queue"),
    (NodeKind::Consumer, "Consumer"),
];

pub fn toolbar(state: &AppState) -> El {
    let [width, _] = state.board.viewport.screen.size;
    let (options, is_wide) = (&state.options, width > 840.0);
    let roomy = is_wide && options.all_controls;
    let editable = options.can_edit() && !options.locked;
    // The table has buttons of its own that add rows.
    let adds = editable && !(state.table_view && width <= NARROW_WIDTH);
    let has_history = options.all_controls || state.can_undo() || state.can_redo();
    let add = |(kind, name): (NodeKind, &str)| {
        let button = bare_button("add").label(&format!("Add {}", kind.word()));
        button.on_click(sends(CardMsg::Add(kind, None))).child(icon(Icon::PLUS)).text(name)
    };
    let history = [
        icon_button(Icon::UNDO, "Undo", sends(EditMsg::Undo)).flag("disabled", !state.can_undo()),
        icon_button(Icon::REDO, "Redo", sends(EditMsg::Redo)).flag("disabled", !state.can_redo()),
    ];
    let table = button("Table", toggle_table).state("aria-pressed", state.table_view);
    let shown = state.drawer_open;
    let drawer = icon_button(Icon::PANEL, "Side panel", move || _ = send(Msg::ShowDrawer(!shown)));
    let camera = [
        icon_button(Icon::SEARCH, "Find a card", find_card),
        icon_button(Icon::MINUS, "Zoom out", sends(ZOOM_OUT)),
        icon_button(Icon::PLUS, "Zoom in", sends(ZOOM_IN)),
    ];
    let view = Menu::new("View", move || view_items(roomy));
    div("toolbar overlay row")
        .class_if(width <= TIGHT_WIDTH, "tight")
        .children(KINDS.into_iter().filter(|_| adds).map(add))
        .maybe(adds.then(|| add_program(width)))
        .children(history.into_iter().filter(|_| editable && has_history && width > NARROW_WIDTH))
        .child(div("push"))
        .maybe(showing::overview_switch(state).filter(|_| width > SWITCH_WIDTH))
        .children(camera.into_iter().filter(|_| roomy))
        .maybe(is_wide.then(|| button("Fit", sends(BoardMsg::Fit))))
        .maybe((roomy && editable).then(|| button("Tidy", sends(CardMsg::Tidy))))
        .maybe((roomy && state.live.is_none() || state.table_view).then_some(table))
        .child(if is_wide && !roomy { view } else { view.icon(Icon::MORE) })
        .maybe(
            (options.panels.inspector && !state.is_side_fixed())
                .then_some(drawer.state("aria-expanded", state.drawer_open)),
        )
}

fn add_program(width: f64) -> Menu {
    let items = || {
        let starter = |language, role: Role| {
            let name = format!("{} {}", language_name(language), role.word());
            item(&name, sends(ProgramMsg::AddStarter(language, role)))
        };
        let pairs = Language::ALL.map(|it| [starter(it, Role::Worker).divided(), starter(it, Role::Sender)]);
        let file = item("From a file…", sends(Effect::PickFiles))
            .hint("Or drop or paste your own code on the board.");
        pairs.into_iter().flatten().chain([file.divided()]).collect()
    };
    let menu = Menu::new("Add program", items);
    if width > TIGHT_WIDTH { menu.text("Program").class("add") } else { menu.icon(Icon::CODE) }
}

fn toggle_table() {
    send(Msg::ShowTable(store::read(|state| !state.table_view)));
}

fn find_card() {
    send(Msg::ShowDialog(Dialog::Find));
}

/// What has no button of its own, and a way to pan without dragging.
fn view_items(roomy: bool) -> Vec<MenuItem> {
    let (editable, table_view) = store::read(|state| (state.options.can_edit(), state.table_view));
    let [width, height] = store::read(|state| state.board.viewport.screen.size);
    let mut items = Vec::from_iter(store::read(showing::overview_item));
    if !roomy {
        if editable {
            items.extend(store::read(AppState::can_undo).then(|| item("Undo", sends(EditMsg::Undo))));
            items.extend(store::read(AppState::can_redo).then(|| item("Redo", sends(EditMsg::Redo))));
            items.push(item("Tidy", sends(CardMsg::Tidy)));
        }
        let has_table = store::read(|state| state.live.is_none());
        items.extend(has_table.then(|| item("Table", toggle_table).checked(table_view)));
        items.extend([
            item("Find a card", find_card).divided(),
            item("Fit", sends(BoardMsg::Fit)),
            item("Zoom in", sends(ZOOM_IN)),
            item("Zoom out", sends(ZOOM_OUT)),
        ]);
    }
    for (name, [x, y]) in
        [("Pan left", [1, 0]), ("Pan right", [-1, 0]), ("Pan up", [0, 1]), ("Pan down", [0, -1])]
    {
        items.push(item(
            name,
            sends(BoardMsg::Pan([f64::from(x) * width / 3.0, f64::from(y) * height / 3.0])),
        ));
    }
    items.push(item("Keyboard shortcuts", || _ = send(Msg::ShowDialog(Dialog::Shortcuts))).divided());
    items.push(welcome::controls_item());
    items
}

/// Says what the board is waiting for, with the way out.
pub fn prompt(state: &AppState) -> El {
    let line = |text: &str| div("prompt overlay row").child(span("", text));
    let inspect = || _ = send(Msg::Inspect(store::read(|state| state.selection.clone())));
    let prompt = match &state.board.pending {
        Pending::Connect(from, _) => Some(
            line(&format!("Choose the card that {} connects to.", from.name))
                .child(button("Cancel", sends(BoardMsg::Cancel))),
        ),
        Pending::Move(card) => Some(
            line(&format!("Choose a new place for {}, or use the arrow keys.", card.name))
                .child(button("Cancel", sends(BoardMsg::Cancel))),
        ),
        _ if state.has_several_selected() => Some(
            line(&format!("{} selected.", several_words(state.selected_cards())))
                .maybe(state.options.panels.inspector.then(|| button("Settings", inspect)))
                .child(button("Select none", || _ = send(Msg::Select(Selection::None)))),
        ),
        _ if let Some(trouble) = state.live.as_ref().and_then(|live| live.trouble.as_ref()) => {
            Some(line(&format!("{trouble} The board is not up to date.")).class("bad"))
        }
        _ if let Some(stop) = state.world().stop() => {
            Some(line(&format!("The run has stopped: {stop}. {}", stop.advice())).class("bad"))
        }
        _ if state.is_broker_down() => {
            Some(line("The broker is down. Every connection is gone.").class("bad"))
        }
        _ => None,
    };
    div("prompts").attr("role", "status").maybe(showing::prompt(state)).maybe(prompt)
}

/// Spares the keyboard a walk through every card of a big board.
pub fn skip_cards() -> El {
    let skip = || _ = gloo::utils::document().query_selector(".toolbar button").ok().flatten().inspect(focus);
    button("Skip the cards", skip).class("skip-cards overlay")
}

pub fn how_to_connect(address: &str) -> El {
    let blank = div("blank stack");
    if address.is_empty() {
        return blank;
    }
    let connect = el("p", "dim").text("Point any AMQP 0-9-1 client at ").child(el("code", "").text(address));
    blank
        .child(el("h2", "").text("Waiting for a program"))
        .child(connect.text(". Whatever it declares appears here."))
}

pub fn blank_board() -> El {
    div("blank stack").child(el("h2", "").text("A blank board")).child(el("p", "dim").text(
        "Add a publisher, then a queue, then a consumer. Each new card is wired to the one that is selected. \
         Or paste a Python, PHP or JavaScript program.",
    ))
}
