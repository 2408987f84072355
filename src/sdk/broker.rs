//! The headless broker. `www/sdk/broker.js` turns plain objects into this JSON text and back.

use wasm_bindgen::prelude::*;

use crate::broker::wire::{Request, Session};

#[wasm_bindgen]
#[derive(Default)]
pub struct Broker(Session);

#[wasm_bindgen]
impl Broker {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn apply(&mut self, operation: &str) -> Result<String, JsError> {
        let request = Request::from_json(operation).map_err(|cause| JsError::new(&cause))?;
        super::to_json(&self.0.apply(request)?)
    }
}
