//! Heavy or rare work, done by the SDK's wasm in a worker that is loaded on first use.

use js_sys::{Function, Promise};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::calls::{self, Request};
use crate::scenario::read_own_json;
use crate::ui::browser::promised_text;

// www/loaders/calls.js
#[wasm_bindgen(js_namespace = warrenLoader)]
extern "C" {
    #[wasm_bindgen(js_name = call)]
    fn start_call(call: &str, report: &JsValue) -> Function;
    #[wasm_bindgen(js_name = ask)]
    fn start_asking(call: &str) -> Promise;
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

/// Starts work that reports its progress and can be cancelled.
pub fn start<R: Request>(
    request: R,
    on_progress: impl Fn(R::Progress) + 'static,
    on_done: impl Fn(Result<R::Answer, String>) + 'static,
) -> Call {
    let report = Closure::new(move |kind: JsValue, value: JsValue| {
        let text = value.as_string().unwrap_or_default();
        match kind.as_string().as_deref() {
            Some("progress") => read(&text).map_or_else(|error| on_done(Err(error)), &on_progress),
            Some("answer") => on_done(read(&text)),
            _ => on_done(Err(text)),
        }
    });
    Call { cancel: start_call(&calls::to_json(&request.into()), report.as_ref()), _report: report }
}

/// For work too short to need progress or cancelling.
pub async fn run<R: Request>(request: R) -> Result<R::Answer, String> {
    read(&promised_text(start_asking(&calls::to_json(&request.into()))).await?)
}

fn read<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    read_own_json(json).map_err(|error| format!("the worker's answer could not be read: {error}"))
}
