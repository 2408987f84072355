//! Living in another page's frame: version 1 of the postMessage API, which docs/embedding.md describes.
//!
//! Any site may frame Warren and read its state, so a framed page never touches the user's saved playgrounds.

mod commands;
mod events;
mod options;

use std::cell::Cell;

use wasm_bindgen::prelude::*;
use web_sys::{IntersectionObserver, IntersectionObserverEntry, MessageEvent, Window};

pub use events::{emit_error, emit_ready, emit_result};
pub use options::{apply_address_options, theme_named};

use super::browser::listen;
use super::store;
use super::store::watch;

const VERSION: u64 = 1;

fn host() -> Option<Window> {
    let window = gloo::utils::window();
    window.parent().ok().flatten().filter(|parent| *parent != window)
}

pub fn start() {
    if host().is_none() {
        return;
    }
    listen(&gloo::utils::window(), "message", |event| receive(event.unchecked_ref()));
    listen(&gloo::utils::window(), "resize", |_| events::emit_size());
    watch(events::emit_changes);
    suspend_off_screen();
}

fn receive(event: &MessageEvent) {
    let from_host =
        event.source().zip(host()).is_some_and(|(source, host)| js_sys::Object::is(&source, &host));
    if !from_host {
        return;
    }
    thread_local!(static STOPPED_BY_SLIDE: Cell<bool> = const { Cell::new(false) });
    match event.data().as_string().as_deref() {
        // reveal.js sends these to the frames of a slide.
        Some("slide:stop") if store::read(|state| state.playing) => {
            STOPPED_BY_SLIDE.set(true);
            store::set_playing(false);
        }
        Some("slide:start") if STOPPED_BY_SLIDE.take() => store::set_playing(true),
        Some(_) => {}
        None => commands::obey(&event.data()),
    }
}

fn suspend_off_screen() {
    let on_change = Closure::<dyn FnMut(js_sys::Array)>::new(|entries: js_sys::Array| {
        let latest: IntersectionObserverEntry = entries.at(-1).unchecked_into();
        store::update(|state| state.options.suspended = !latest.is_intersecting());
    });
    // With no root, it watches the viewport of the top page, whatever its origin.
    if let Ok(observer) = IntersectionObserver::new(on_change.into_js_value().unchecked_ref()) {
        observer.observe(&gloo::utils::document_element());
    }
}
