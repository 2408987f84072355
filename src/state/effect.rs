//! Work for the browser, which `ui/app/effects.rs` hands to the folder that does it.

use super::keeping::LibraryAction;
use super::lesson::{LessonEffect, LessonResult};
use super::live::Request;
use super::opening::Wanted;
use super::{AppState, Msg};

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Downloads a JSON file.
    Download {
        name: String,
        text: String,
    },
    /// Saves whatever is unsaved, and notes what is open for the next visit.
    Save,
    /// The same after a pause, unless the count of changes has gone past this one.
    SaveSoon(u32),
    Library(LibraryAction),
    /// Shows the browser's dialog for choosing files.
    PickFiles,
    /// Fetches it, and opens it in place of what is open.
    Open(Wanted),
    /// Opens the link in the address bar, rather than the user's edited copy of it.
    OpenOriginal,
    /// Without `keeps_options`, Warren's options are taken out of the address's query.
    ShowAddress {
        fragment: String,
        keeps_options: bool,
        is_new_entry: bool,
    },
    /// Reloads the page to get a newer release, and brings the work along.
    Reload,
    /// Tells the host page how a lesson stands.
    TellResult(LessonResult),
    Lesson(LessonEffect),
    AskServer(Request),
}

impl From<Effect> for Msg {
    fn from(effect: Effect) -> Self {
        Self::Perform(effect)
    }
}

impl AppState {
    pub(super) fn perform(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    /// What the messages so far have left for the browser to do, oldest first.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }
}
