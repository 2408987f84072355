//! Saves the open playground shortly after each edit, and before anything else takes its place.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;

use super::{library, storage};
use crate::scenario::Scenario;
use crate::state::Effect;
use crate::ui::browser::listen;
use crate::ui::startup::open_scenario;
use crate::ui::store::{self, Notice, Tone};

const DELAY_MS: u32 = 300;
/// In this tab's storage: the open playground's key, a space, and the end of the address's fragment.
const TAB_KEY: &str = "warren.open";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Untouched,
    Saving,
    Saved,
    Failed,
}

#[derive(Default)]
struct Autosave {
    /// The store's count of opened documents, when this one was.
    opened: u32,
    document: Option<Rc<Scenario>>,
    /// Where its last saved state is.
    key: Option<String>,
    status: Status,
    timer: Option<Timeout>,
}

thread_local!(static AUTOSAVE: RefCell<Autosave> = RefCell::default());

fn framed() -> bool {
    store::read(|state| state.options.framed)
}

pub fn start() {
    if framed() {
        return;
    }
    // The blank board that stands there until something opens is nobody's work.
    AUTOSAVE.with_borrow_mut(|autosave| {
        autosave.document = Some(store::read(|state| state.playground.document()))
    });
    store::watch(notice_changes);
    listen(&gloo::utils::window(), "pagehide", |_| flush());
    listen(&gloo::utils::document(), "visibilitychange", |_| flush());
    // The list of playgrounds shows what other tabs save.
    listen(&gloo::utils::window(), "storage", |_| store::changed());
}

pub fn status() -> Status {
    AUTOSAVE.with_borrow(|autosave| autosave.status)
}

pub fn key() -> Option<String> {
    AUTOSAVE.with_borrow(|autosave| autosave.key.clone())
}

/// Says where the open playground is saved, or that it no longer is.
pub fn set_key(key: Option<String>) {
    AUTOSAVE.with_borrow_mut(|autosave| {
        autosave.status = if key.is_some() { Status::Saved } else { Status::Untouched };
        autosave.key = key;
    });
    remember_in_tab();
    store::changed();
}

/// Starts on the document that was just opened, as a new playground that is saved once it is edited.
pub fn begin() {
    flush();
    let (opened, document) = store::read(|state| (state.opened, Some(state.playground.document())));
    AUTOSAVE.set(Autosave { opened, document, ..Autosave::default() });
    remember_in_tab();
}

/// Coming back to a playground, or opening its file again, makes no second copy. Returns its JSON if it is new.
fn recognise() -> Option<String> {
    let json = store::read(|state| state.playground.document().to_json());
    set_key(library::keys().into_iter().find(|key| storage::get(key).as_ref() == Some(&json)));
    key().is_none().then_some(json)
}

/// Saves the document that was just opened without waiting for an edit, as a file or an import deserves.
pub fn keep() {
    if !framed() {
        begin();
        recognise().inspect(|json| write(json));
    }
}

pub fn notice_changes() {
    let (opened, document, in_lesson) =
        store::read(|state| (state.opened, state.playground.document(), state.lesson.is_some()));
    let (is_new, is_edited) = AUTOSAVE.with_borrow(|autosave| {
        (
            autosave.opened != opened,
            autosave.document.as_ref().is_none_or(|seen| !Rc::ptr_eq(seen, &document)),
        )
    });
    if is_new || (in_lesson && is_edited) {
        begin();
        if !in_lesson {
            recognise();
        }
    } else if is_edited {
        AUTOSAVE.with_borrow_mut(|autosave| {
            autosave.document = Some(document);
            autosave.timer = Some(Timeout::new(DELAY_MS, flush));
            if autosave.status != Status::Failed {
                autosave.status = Status::Saving;
            }
        });
        store::changed();
    }
}

/// Saves now what would be saved in a moment.
pub fn flush() {
    let due = AUTOSAVE.with_borrow_mut(|autosave| autosave.timer.take().and(autosave.document.clone()));
    if let Some(document) = due {
        write(&document.to_json());
    }
}

fn write(json: &str) {
    let old = key();
    let forked = old.as_deref().is_some_and(|old| storage::get(old).is_none());
    if let Some(key) = library::save(json, library::now_ms(), old.as_deref()) {
        set_key(Some(key));
        if forked {
            store::say("Another tab has changed this playground. Yours is saved as a separate copy.".into());
        }
    } else if AUTOSAVE.with_borrow_mut(|autosave| std::mem::replace(&mut autosave.status, Status::Failed))
        != Status::Failed
    {
        let text = format!("{}, so your changes are not saved. You can carry on.", library::obstacle());
        store::send(Notice::new(Tone::Warn, text).button("Save as a file", Effect::SaveFile).sticky());
    }
}

/// Enough to tell links apart, since they end in a checksum.
fn fragment_end() -> String {
    gloo::utils::window().location().hash().unwrap_or_default().chars().rev().take(32).collect()
}

pub fn remember_in_tab() {
    if !framed() {
        storage::set_in_tab(TAB_KEY, &[&key().unwrap_or_default(), " ", &fragment_end()].concat());
    }
}

/// Opens a saved playground, and says whether it did.
pub fn resume(key: &str) -> bool {
    let Some(json) = storage::get(key).filter(|_| !framed()) else { return false };
    match open_scenario(&json, None) {
        Ok(()) => set_key(Some(key.into())),
        Err(cause) => {
            let text = format!("A saved playground cannot be opened, and is left as it is: {cause}");
            store::send(Notice::error(text).sticky());
            return false;
        }
    }
    true
}

/// After a reload, goes on with what this tab was editing.
pub fn resume_tab() -> bool {
    let remembered = storage::get_in_tab(TAB_KEY).unwrap_or_default();
    remembered.split_once(' ').is_some_and(|(key, fragment)| fragment == fragment_end() && resume(key))
}

pub fn resume_latest() -> bool {
    flush();
    library::keys().first().is_some_and(|key| resume(key))
}
