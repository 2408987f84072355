//! Keyboard shortcuts, and the dialog that lists them.

use std::cell::Cell;

use yew::prelude::*;

use super::toolbar::{FIND, ZOOM_STEP};
use super::view::{self, Pending};
use super::{commands, gestures};
use crate::scenario::{NodeId, NodeKind};
use crate::ui::store::{self, Dialog, Options, Selection};
use crate::ui::transport;
use crate::ui::widgets::{Field, closest, dialog, div, el};

const MOVE_STEP: i32 = 20;
const PAN_STEP: f64 = 60.0;

const SHORTCUTS: [(&str, &str); 17] = [
    ("Tab", "Go from card to card and button to button"),
    ("Space", "Play or pause"),
    (", .", "Step back, step forward"),
    ("J", "Jump to the next event"),
    ("1 2 3 4", "Add a publisher, exchange, queue or consumer"),
    ("Enter", "Show the card's settings"),
    ("C", "Connect the card: Tab to another, then Enter"),
    ("F2", "Rename the card"),
    ("D", "Duplicate the card"),
    ("Delete", "Delete the card"),
    ("← ↑ → ↓", "Move the card, or else the view"),
    ("+ − 0", "Zoom in, zoom out, fit"),
    ("/", "Find a card"),
    ("Ctrl+Z", "Undo"),
    ("Ctrl+Shift+Z", "Redo"),
    ("Esc", "Cancel, or select nothing"),
    ("?", "Show this list"),
];

// Speech input types letters by accident, so WCAG asks for a way to turn these off.
thread_local!(static CHARACTER_KEYS: Cell<bool> = const { Cell::new(true) });

#[component]
pub fn ShortcutsDialog() -> Html {
    let on = store::use_view(|_| CHARACTER_KEYS.get());
    let row = |(keys, what): (&str, &str)| {
        div("")
            .child(el("dt", "").children(keys.split(' ').map(|key| el("kbd", "").text(key))))
            .child(el("dd", "").text(what))
    };
    let switch = Field::checkbox("Use the shortcuts that are a single character", *on, |on| {
        store::update(|_| CHARACTER_KEYS.set(on))
    });
    dialog(
        "Keyboard shortcuts",
        "",
        div("stack").child(el("dl", "shortcuts").children(SHORTCUTS.map(row))).child(switch),
    )
}

pub fn on_key(event: &KeyboardEvent) {
    let (key, options) = (event.key().to_ascii_lowercase(), store::read(|state| state.options.clone()));
    let typing = closest(event, "input:not([type=range], [type=checkbox]), textarea, select").is_some();
    if event.default_prevented() || event.alt_key() || closest(event, "dialog").is_some() {
        return;
    }
    let used = if key == "escape" {
        escape(typing)
    } else if typing {
        false
    } else if event.ctrl_key() || event.meta_key() {
        history_key(&key, event.shift_key(), &options)
    } else if key.len() == 1 && !CHARACTER_KEYS.get() {
        false
    } else {
        card_key(&key, event, &options) || page_key(&key, event, &options)
    };
    if used {
        event.prevent_default();
    }
}

fn escape(typing: bool) -> bool {
    if view::with(|view| view.pending != Pending::None) {
        commands::cancel();
    } else if !typing {
        store::update(|state| (state.selection, state.drawer_open) = (Selection::None, false));
    }
    false
}

fn history_key(key: &str, shift: bool, options: &Options) -> bool {
    match (key, shift) {
        _ if !options.can_edit() || options.locked => return false,
        ("z", false) => store::undo(),
        ("z", true) | ("y", _) => store::redo(),
        _ => return false,
    }
    true
}

fn arrow(key: &str) -> Option<[i32; 2]> {
    Some(match key {
        "arrowleft" => [-1, 0],
        "arrowright" => [1, 0],
        "arrowup" => [0, -1],
        "arrowdown" => [0, 1],
        _ => return None,
    })
}

/// Keys for the card that has the focus.
fn card_key(key: &str, event: &KeyboardEvent, options: &Options) -> bool {
    let card: Option<NodeId> =
        closest(event, ".card").as_ref().and_then(gestures::card_around).and_then(gestures::node);
    let Some(card) = card else { return false };
    match (key, arrow(key)) {
        ("enter", _) if closest(event, "button").is_none() => store::inspect(Selection::Node(card)),
        _ if !options.can_edit() || options.locked => return false,
        ("c", _) => commands::set_pending(Pending::Connect(card, false)),
        ("f2", _) => commands::set_pending(Pending::Rename(card)),
        ("d", _) => commands::duplicate(&card),
        ("delete" | "backspace", _) => commands::delete(&card),
        (_, Some(direction)) => {
            commands::move_card(&card, direction.map(|step| step * MOVE_STEP), Some(&card.to_string()))
        }
        _ => return false,
    }
    true
}

fn page_key(key: &str, event: &KeyboardEvent, options: &Options) -> bool {
    let (plays, edits) = (options.panels.transport && !options.locked, options.can_edit() && !options.locked);
    let on_board = closest(event, ".world").is_some() || closest(event, ".app").is_none();
    match (key, arrow(key)) {
        ("?", _) => store::show_dialog(Dialog::Shortcuts),
        ("/", _) => store::show_dialog(FIND),
        ("+" | "=", _) => commands::zoom(ZOOM_STEP),
        ("-", _) => commands::zoom(1.0 / ZOOM_STEP),
        ("0", _) => commands::fit(),
        (" ", _) if plays && on_board && closest(event, "button").is_none() => transport::toggle(),
        (".", _) if plays => store::step(),
        (",", _) if plays && options.panels.timeline => transport::step_back(),
        ("j", _) if plays => transport::jump(),
        ("1", _) if edits => commands::add_to_selected(NodeKind::Publisher),
        ("2", _) if edits => commands::add_to_selected(NodeKind::Exchange),
        ("3", _) if edits => commands::add_to_selected(NodeKind::Queue),
        ("4", _) if edits => commands::add_to_selected(NodeKind::Consumer),
        (_, Some(direction)) if on_board && !options.framed => {
            view::with(|view| view.pan(direction.map(|step| -f64::from(step) * PAN_STEP)))
        }
        _ => return false,
    }
    true
}
