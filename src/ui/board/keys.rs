//! Keyboard shortcuts, and the dialog that lists them.

use yew::prelude::*;

use super::gestures::card_around;
use super::toolbar::{ZOOM_IN, ZOOM_OUT};
use crate::scenario::NodeKind;
use crate::state::board::{BoardMsg, CardMsg, Pending, SeveralMsg, WireKind};
use crate::state::{AppState, Dialog, EditMsg, Msg, Options, PlaybackMsg, Selection};
use crate::ui::store::{self, send};
use crate::ui::widgets::{Field, closest, dialog, div, el};

const MOVE_STEP: i32 = 20;
const PAN_STEP: f64 = 60.0;

const SHORTCUTS: [(&str, &str); 20] = [
    ("Tab", "Go from card to card and button to button"),
    ("Space", "Play or pause"),
    (", .", "Step back, step forward"),
    ("J", "Jump to the next event"),
    ("1 2 3 4", "Add a publisher, exchange, queue or consumer"),
    ("Enter", "Show the card's settings"),
    ("Shift+Enter", "Add the card to the selection, or take it out"),
    ("Ctrl+A", "Select every card"),
    ("I", "Define the next term of the card or the narration"),
    ("C", "Connect the card: Tab to another, then Enter"),
    ("F2", "Rename the card"),
    ("D", "Duplicate the card"),
    ("Delete", "Delete the card, or all that are selected"),
    ("← ↑ → ↓", "Move the card or the selection, or else the view"),
    ("+ − 0", "Zoom in, zoom out, fit"),
    ("/", "Find a card"),
    ("Ctrl+Z", "Undo"),
    ("Ctrl+Shift+Z", "Redo"),
    ("Esc", "Cancel, or select nothing"),
    ("?", "Show this list"),
];

#[component]
pub fn ShortcutsDialog() -> Html {
    let on = store::use_view(|state| !state.board.ignores_character_keys);
    let row = |(keys, what): (&str, &str)| {
        div("")
            .child(el("dt", "").children(keys.split(' ').map(|key| el("kbd", "").text(key))))
            .child(el("dd", "").text(what))
    };
    let switch = Field::checkbox("Use the shortcuts that are a single character", *on, |on| {
        send(BoardMsg::UseCharacterKeys(on));
    });
    dialog(
        "Keyboard shortcuts",
        "",
        div("stack").child(el("dl", "shortcuts").children(SHORTCUTS.map(row))).child(switch),
    )
}

pub fn on_key(event: &KeyboardEvent) {
    let (key, options) = (event.key().to_ascii_lowercase(), store::read(|state| state.options.clone()));
    let typing =
        closest(event, "input:not([type=range], [type=checkbox]), textarea, select, .code-editor").is_some();
    if event.default_prevented() || event.alt_key() || closest(event, "dialog").is_some() {
        return;
    }
    if key == "escape" {
        return escape(typing);
    }
    let msg = if typing || (arrow(&key).is_some() && closest(event, ".card [type=range]").is_some()) {
        None
    } else if let Some(msg) = selection_key(&key, event) {
        Some(msg.into())
    } else if event.ctrl_key() || event.meta_key() {
        history_key(&key, event.shift_key(), &options)
    } else if key.len() == 1 && store::read(|state| state.board.ignores_character_keys) {
        None
    } else {
        card_key(&key, event, &options).or_else(|| page_key(&key, event, &options))
    };
    if let Some(msg) = msg {
        event.prevent_default();
        send(msg);
    }
}

fn escape(typing: bool) {
    if store::read(|state| state.board.pending != Pending::None) {
        send(BoardMsg::Cancel);
    } else if !typing {
        send(Msg::Select(Selection::None));
        send(Msg::ShowDrawer(false));
    }
}

fn history_key(key: &str, shift: bool, options: &Options) -> Option<Msg> {
    match (key, shift) {
        _ if !options.can_edit() || options.locked => None,
        ("z", false) => Some(EditMsg::Undo.into()),
        ("z", true) | ("y", _) => Some(EditMsg::Redo.into()),
        _ => None,
    }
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

/// Keys that select several cards, and those that then go to all of them.
fn selection_key(key: &str, event: &KeyboardEvent) -> Option<SeveralMsg> {
    let on_board = closest(event, ".board").is_some() || closest(event, ".app").is_none();
    let is_offered = store::read(|state| state.can_select_several() && !state.table_view && !state.code_open);
    if !on_board || !is_offered || closest(event, ".popup, .output, .why").is_some() {
        return None;
    }
    Some(match key {
        _ if event.ctrl_key() || event.meta_key() => (key == "a").then_some(SeveralMsg::All)?,
        "enter" if event.shift_key() => SeveralMsg::Toggle(card_around(&closest(event, ".card")?)?),
        _ if !store::read(AppState::has_several_selected) => return None,
        "delete" | "backspace" => SeveralMsg::Delete,
        _ => SeveralMsg::Nudge(arrow(key)?.map(|step| step * MOVE_STEP)),
    })
}

/// Keys for the card that has the focus.
fn card_key(key: &str, event: &KeyboardEvent, options: &Options) -> Option<Msg> {
    let card = card_around(&closest(event, ".card")?)?;
    Some(match key {
        "enter" if closest(event, "button").is_none() => Msg::Inspect(Selection::Node(card)),
        _ if !options.can_edit() || options.locked => return None,
        "c" => BoardMsg::SetPending(Pending::Connect(card, WireKind::Usual)).into(),
        "f2" => BoardMsg::SetPending(Pending::Rename(card)).into(),
        "d" => CardMsg::Duplicate(card).into(),
        "delete" | "backspace" => CardMsg::Delete(card).into(),
        _ => CardMsg::Nudge(card, arrow(key)?.map(|step| step * MOVE_STEP)).into(),
    })
}

fn page_key(key: &str, event: &KeyboardEvent, options: &Options) -> Option<Msg> {
    let (plays, edits) = (options.panels.transport && !options.locked, options.can_edit() && !options.locked);
    let on_board = closest(event, ".world").is_some() || closest(event, ".app").is_none();
    Some(match key {
        "?" => Msg::ShowDialog(Dialog::Shortcuts),
        "/" => Msg::ShowDialog(Dialog::Find),
        "+" | "=" => ZOOM_IN.into(),
        "-" => ZOOM_OUT.into(),
        "0" => BoardMsg::Fit.into(),
        " " if plays && on_board && closest(event, "button").is_none() => PlaybackMsg::TogglePlaying.into(),
        "." if plays => PlaybackMsg::Step.into(),
        "," if plays && options.panels.timeline => PlaybackMsg::StepBack.into(),
        "j" if plays => PlaybackMsg::Jump.into(),
        "1" if edits => CardMsg::Add(NodeKind::Publisher, None).into(),
        "2" if edits => CardMsg::Add(NodeKind::Exchange, None).into(),
        "3" if edits => CardMsg::Add(NodeKind::Queue, None).into(),
        "4" if edits => CardMsg::Add(NodeKind::Consumer, None).into(),
        _ if on_board && !options.framed => {
            BoardMsg::Pan(arrow(key)?.map(|step| -f64::from(step) * PAN_STEP)).into()
        }
        _ => return None,
    })
}
