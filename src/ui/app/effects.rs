//! Hands each [`Effect`] to the folder that performs it.

use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;

use crate::state::live::{LiveMsg, Request};
use crate::state::{Effect, Notice};
use crate::ui::store::send;
use crate::ui::{browser, embed, files, lessons, startup};

pub fn perform(effect: Effect) {
    match effect {
        Effect::Download { name, text } => browser::download(&name, "application/json", text.as_bytes()),
        Effect::Save => files::save(),
        Effect::SaveSoon(changes) => files::save_soon(changes),
        Effect::Library(action) => files::act_on_library(action),
        Effect::PickFiles => files::pick(),
        Effect::Open(wanted) => files::fetching::open(wanted),
        Effect::OpenOriginal => startup::open_original(),
        Effect::ShowAddress { fragment, keeps_options, is_new_entry } => {
            // A browser that refuses leaves the address as it was, which loses nothing.
            _ = startup::show_address(&fragment, keeps_options, is_new_entry);
        }
        Effect::Reload => startup::reload(),
        Effect::TellResult(result) => embed::emit_result(result),
        Effect::Lesson(effect) => lessons::perform(effect),
        Effect::AskServer(request) => spawn_local(ask_server(request)),
    }
}

async fn ask_server(Request { token, body, feed }: Request) {
    if let Some((session, after_ms)) = feed {
        TimeoutFuture::new(after_ms).await;
        send(LiveMsg::Fed(session, browser::ask_server("live/feed", &token, &body).await));
    } else if let Err(cause) = browser::ask_server("live/command", &token, &body).await {
        send(Notice::error(format!("Not done: {cause}")));
    }
}
