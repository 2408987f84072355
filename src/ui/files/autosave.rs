//! When the state's work is written to the browser's storage. `state::keeping` has the rules.

use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::state::keeping::LibraryAction;
use crate::ui::browser::storage::{library, tab_memory};
use crate::ui::browser::{handover, listen};
use crate::ui::store::{read, send};

const DELAY_MS: u32 = 300;

/// Any site may frame Warren and read its state, so a frame never touches the user's saved work.
fn is_framed() -> bool {
    read(|state| state.options.framed)
}

pub fn start() {
    if is_framed() {
        return;
    }
    listen(&window(), "pagehide", |_| save());
    listen(&document(), "visibilitychange", |_| save());
    // Another tab may have renamed or deleted the open document, or made room for it.
    listen(&window(), "storage", |_| save());
    listen(&window(), "beforeunload", |event| {
        if !save_all() && handover().is_none() {
            event.prevent_default();
        }
    });
}

/// Saves after a pause, unless there has been another change by then.
pub fn save_soon(changes: u32) {
    // A page that is hidden may never see another timer.
    if document().hidden() {
        return save();
    }
    let save_if_last = move || {
        if read(|state| state.keeping.changes()) == changes {
            save();
        }
    };
    Timeout::new(DELAY_MS, save_if_last).forget();
}

/// Brings the state and the storage into step.
pub fn save() {
    if !is_framed() {
        send(read(|state| state.keeping.locate(&library())));
        send(read(|state| state.keeping.save(&library())));
        read(|state| tab_memory().remember(state));
    }
}

/// Saves everything, with whatever is being typed, and says whether all work is now safe.
pub fn save_all() -> bool {
    // A field hands over its text as it loses the focus.
    if let Some(field) = document().active_element().filter(|it| it.matches("input, textarea") == Ok(true)) {
        _ = field.unchecked_ref::<HtmlElement>().blur();
    }
    save();
    read(|state| state.keeping.unsaved().next().is_none())
}

pub fn act_on_library(action: LibraryAction) {
    save();
    let notice = library().act(action);
    save();
    notice.map(send);
}
