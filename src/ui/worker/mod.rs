//! Heavy or rare work, done by the SDK's wasm in a worker that is loaded on first use.
//!
//! A name is that of an export `fn(request_json: &str[, progress: &Function]) -> Result<String, JsError>`.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use yew::Callback;

// www/loaders/calls.js
#[wasm_bindgen(js_namespace = warrenLoader)]
extern "C" {
    #[wasm_bindgen(js_name = call)]
    fn start_call(name: &str, request: &str, report: &JsValue) -> Function;
    #[wasm_bindgen(js_name = ask)]
    fn start_asking(name: &str, request: &str) -> Promise;
}

/// Work under way. Dropping it stops the worker, and no callback is heard from again.
#[must_use = "dropping a call cancels it"]
pub struct Call {
    cancel: Function,
    _report: Closure<dyn FnMut(JsValue, JsValue)>,
}

impl Drop for Call {
    fn drop(&mut self) {
        _ = self.cancel.call0(&JsValue::UNDEFINED);
    }
}

pub fn call(
    name: &str,
    request_json: &str,
    on_progress: Callback<f64>,
    on_done: Callback<Result<String, String>>,
) -> Call {
    let report = Closure::new(move |kind: JsValue, value: JsValue| {
        let text = value.as_string().unwrap_or_default();
        match kind.as_string().as_deref() {
            Some("progress") => on_progress.emit(value.as_f64().unwrap_or_default()),
            Some("answer") => on_done.emit(Ok(text)),
            _ => on_done.emit(Err(text)),
        }
    });
    Call { cancel: start_call(name, request_json, report.as_ref()), _report: report }
}

/// For work too short to need progress or cancelling.
pub async fn ask(name: &str, request_json: &str) -> Result<String, String> {
    promised_text(start_asking(name, request_json)).await
}

/// The text that a promise gives, or the message of its `Error`.
pub async fn promised_text(promise: Promise) -> Result<String, String> {
    match JsFuture::from(promise).await {
        Ok(text) => Ok(text.as_string().unwrap_or_default()),
        Err(error) => Err(error.unchecked_into::<js_sys::Error>().message().into()),
    }
}
