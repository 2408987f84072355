//! After a panic the wasm can draw nothing, so www/loaders/failure.js takes over the page.

use wasm_bindgen::prelude::*;

use crate::ui::browser::crashed;
use crate::ui::store;

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| crashed(&panic.to_string())));
}

/// The user's board or draft as the text of a file. It touches nothing that a panic may have left borrowed.
#[wasm_bindgen]
pub fn rescue() -> Option<String> {
    store::rescue_document().map(|document| document.file().1)
}
