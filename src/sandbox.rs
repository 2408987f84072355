//! The [`Sandbox`] of a browser: an object with the `replay`, `wake` and `kill` of `www/programs`.

use std::rc::Rc;

use js_sys::Promise;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::sim::process::{Start, Turn, Wake, Why};
use crate::sim::{Pending, Sandbox};

#[wasm_bindgen]
extern "C" {
    type Programs;
    #[wasm_bindgen(method)]
    fn replay(this: &Programs, start: JsValue, wakes: JsValue) -> Promise;
    #[wasm_bindgen(method)]
    fn wake(this: &Programs, id: u32, wake: JsValue) -> Promise;
    #[wasm_bindgen(method)]
    fn kill(this: &Programs, id: u32);
}

pub struct JsSandbox(Programs);

#[derive(Deserialize)]
struct Replayed {
    id: u32,
    turns: Vec<Turn>,
}

impl JsSandbox {
    pub fn new(programs: JsValue) -> Self {
        Self(programs.unchecked_into())
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}

/// What cannot be read becomes a last turn that says so.
async fn answer<T: DeserializeOwned>(promise: Promise) -> Result<T, Turn> {
    let value = JsFuture::from(promise).await.ok();
    let answer = value.and_then(|value| serde_wasm_bindgen::from_value(value).ok());
    answer.ok_or_else(|| {
        Turn::stopped(Why::Unavailable, Some("the sandbox gave an answer that makes no sense".into()))
    })
}

impl Sandbox for JsSandbox {
    fn replay(&mut self, start: &Start, wakes: &[Rc<Wake>]) -> Pending<(u32, Vec<Turn>)> {
        let promise = self.0.replay(to_js(start), to_js(&wakes));
        Box::pin(async {
            answer(promise)
                .await
                .map_or_else(|last| (u32::MAX, vec![last]), |Replayed { id, turns }| (id, turns))
        })
    }

    fn wake(&mut self, id: u32, wake: &Wake) -> Pending<Turn> {
        let promise = self.0.wake(id, to_js(wake));
        Box::pin(async { answer(promise).await.unwrap_or_else(|last| last) })
    }

    fn kill(&mut self, id: u32) {
        self.0.kill(id);
    }
}
