//! Files that come from the site, and files that go to the user's disk.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use crate::ui::worker::promised_text;

// www/loaders/files.js
#[wasm_bindgen(js_namespace = warrenLoader)]
extern "C" {
    #[wasm_bindgen(js_name = readText)]
    fn read_text(path: &str) -> Promise;
    pub fn download(name: &str, mime: &str, bytes: &[u8]);
}

/// A file of the site, such as `lessons/index.json` or `warren.html`. The one-file build has them all inside.
pub async fn site_file(path: &str) -> Result<String, String> {
    promised_text(read_text(path)).await
}

/// A title as a file's name, such as `welcome-emails`.
pub fn file_stem(title: &str) -> String {
    let words: Vec<_> = title
        .split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { "playground".into() } else { words.join("-").to_ascii_lowercase() }
}
