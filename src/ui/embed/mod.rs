//! Living in another page's frame: version 1 of the postMessage API, which docs/embedding.md describes.

mod commands;
mod events;

use std::cell::RefCell;
use std::rc::Rc;

use gloo::utils::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise, spawn_local};
use web_sys::{IntersectionObserver, IntersectionObserverEntry, MessageEvent};

pub use commands::load;
pub use events::{emit_error, emit_result};

use self::events::Reporter;
use super::browser::{host, listen};
use super::store::{self, send};
use crate::state::Msg;
use crate::state::host::{HostMsg, VERSION};

/// `opening` opens what the address names. The host hears `ready` once that has ended.
/// It says whether it took up the work from before a reload instead, which a host should not load over.
pub fn start(opening: impl Future<Output = bool> + 'static) {
    if host().is_none() {
        return spawn_local(async { _ = opening.await });
    }
    // Each command waits for the one before it, which may be fetching a lesson or replaying a run.
    let mut queue = future_to_promise(async {
        let is_resumed = opening.await;
        commands::replayed().await;
        store::read(|state| state.run_shortfall()).inspect(|cause| emit_error(cause));
        report_from_now_on(is_resumed);
        Ok(JsValue::NULL)
    });
    listen(&window(), "message", move |event| {
        if let Some(request) = request_in(event.unchecked_ref()) {
            let earlier = JsFuture::from(queue.clone());
            queue = future_to_promise(async move {
                earlier.await?;
                commands::obey(&request).await;
                Ok(JsValue::NULL)
            });
        }
    });
    // A menu keeps its press from moving the focus, which would then never enter the frame.
    listen(&window(), "mousedown", |_| _ = window().focus());
    suspend_off_screen();
}

fn report_from_now_on(is_resumed: bool) {
    let reporter = Rc::new(RefCell::new(Reporter::ready(is_resumed)));
    let on_resize = reporter.clone();
    listen(&window(), "resize", move |_| on_resize.borrow_mut().tell_size());
    store::watch(move || reporter.borrow_mut().tell_changes());
}

/// Host pages send their frames all sorts of messages. This acts on those of reveal.js, and returns Warren's own.
fn request_in(event: &MessageEvent) -> Option<JsValue> {
    event.source().zip(host()).filter(|(source, host)| js_sys::Object::is(source, host))?;
    let data = event.data();
    if let Some(slide @ ("slide:start" | "slide:stop")) = data.as_string().as_deref() {
        send(HostMsg::ShowSlide(slide == "slide:start"));
    }
    js_sys::Reflect::get(&data, &"warren".into()).ok().filter(|version| !version.is_undefined()).map(|_| data)
}

fn suspend_off_screen() {
    let on_change = Closure::<dyn FnMut(js_sys::Array)>::new(|entries: js_sys::Array| {
        let latest: IntersectionObserverEntry = entries.at(-1).unchecked_into();
        send(Msg::SetSuspended(!latest.is_intersecting()));
    });
    // With no root, it watches the viewport of the top page, whatever its origin.
    if let Ok(observer) = IntersectionObserver::new(on_change.into_js_value().unchecked_ref()) {
        observer.observe(&gloo::utils::document_element());
    }
}
