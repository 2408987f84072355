//! Files that come from the site, and files that go to the user's disk.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use crate::ui::store;
use crate::ui::worker::promised_text;

// www/loaders/files.js
#[wasm_bindgen(js_namespace = warrenLoader)]
extern "C" {
    #[wasm_bindgen(js_name = readText)]
    fn read_text(path: &str) -> Promise;
    pub fn download(name: &str, mime: &str, bytes: &[u8]);
    /// Draws an SVG picture at this size and downloads it as a PNG.
    #[wasm_bindgen(js_name = downloadAsPng)]
    pub(super) fn download_as_png(name: &str, svg: &str, width: i32, height: i32) -> Promise;
}

/// A file of the site, such as `lessons/index.json` or `warren.html`. The one-file build has them all inside.
/// The download starts at once, so several can run side by side.
pub fn site_file(path: &str) -> impl Future<Output = Result<String, String>> + use<> {
    promised_text(read_text(path))
}

/// Downloads the board as a scenario file.
pub fn save_file() {
    let document = store::read(|state| state.playground.document());
    let name = file_stem(&document.title) + ".warren.json";
    download(&name, "application/json", document.write().as_bytes());
}

/// A title as a file's name, such as `welcome-emails`.
pub fn file_stem(title: &str) -> String {
    let words: Vec<_> = title
        .split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { "playground".into() } else { words.join("-").to_ascii_lowercase() }
}
