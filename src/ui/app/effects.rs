//! Hands each [`Effect`] to the folder that performs it.

use crate::state::Effect;
use crate::ui::{browser, embed, files, lessons, startup};

pub fn perform(effect: Effect) {
    match effect {
        Effect::Download { name, text } => browser::download(&name, "application/json", text.as_bytes()),
        Effect::Save => files::save(),
        Effect::SaveSoon(changes) => files::save_soon(changes),
        Effect::Library(action) => files::act_on_library(action),
        Effect::Open(wanted) => files::fetching::open(wanted),
        Effect::OpenOriginal => startup::open_original(),
        Effect::ShowAddress { fragment, keeps_options, is_new_entry } => {
            // A browser that refuses leaves the address as it was, which loses nothing.
            _ = startup::show_address(&fragment, keeps_options, is_new_entry);
        }
        Effect::Reload => startup::reload(),
        Effect::TellResult(result) => embed::emit_result(result),
        Effect::Lesson(effect) => lessons::perform(effect),
    }
}
