//! A tab that has outlived a deploy says so, and reloads without losing anything.

use gloo::utils::{history, window};
use wasm_bindgen::JsValue;

use crate::state::host::Load;
use crate::state::import::ImportMsg;
use crate::state::{AppState, Dialog, Effect, Notice, Tone};
use crate::ui::browser::{handover, listen};
use crate::ui::files::save_all;
use crate::ui::store::{read, send};

/// www/loaders/files.js sends the event when a file is gone because the site has changed.
pub fn watch() {
    listen(&window(), "warren-outdated", |_| {
        let text = "A newer Warren has been published. Reload to get it: your work comes along.";
        send(Notice::new(Tone::Warn, text).button("Reload", Effect::Reload).sticky());
    });
}

/// The history entry carries the work, as it outlives a reload in a frame and where storage is blocked.
pub fn reload() {
    if read(AppState::is_demonstrating) {
        send(ImportMsg::BackToBoard);
    }
    let is_safe = save_all();
    // The link that could not be opened deserves another try.
    let retries = read(|state| matches!(state.dialog, Some(Dialog::BrokenLink(_))));
    let is_handed_over = !retries && history().replace_state(&read(AppState::handover).into(), "").is_ok();
    if is_handed_over || is_safe {
        _ = window().location().reload();
    } else {
        let text =
            "Your work is not saved, and is too large to bring through a reload. Save it as a file first.";
        send(Notice::error(text));
    }
}

/// What the page before the reload handed over. It is taken only once.
pub fn take_handover() -> Option<Load> {
    let text = handover()?;
    _ = history().replace_state(&JsValue::NULL, "");
    Load::of_handover(&text)
}
