//! What the browser and the loaders in www/loaders offer, as plain Rust.

pub mod storage;

use gloo::events::{EventListener, EventListenerOptions};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Event, EventTarget, File, Window};

/// The fragment that opens nothing: a host page will say what to load.
pub const AWAIT_HOST: &str = "#embed";

#[wasm_bindgen(js_namespace = warrenLoader)]
extern "C" {
    #[wasm_bindgen(js_name = readText)]
    fn read_text(path: &str) -> Promise;
    #[wasm_bindgen(js_name = readChosen)]
    fn read_chosen(file: &File) -> Promise;
    #[wasm_bindgen(js_name = askServer)]
    fn post(path: &str, token: &str, body: &str) -> Promise;
    /// Whether this is warren.html, which has the site's files inside it.
    #[wasm_bindgen(js_name = isOneFile)]
    pub fn is_one_file() -> bool;
    pub fn download(name: &str, mime: &str, bytes: &[u8]);
    /// Draws an SVG picture at this size and downloads it as a PNG.
    #[wasm_bindgen(js_name = downloadAsPng)]
    pub fn download_as_png(name: &str, svg: &str, width: i32, height: i32) -> Promise;
    /// Hands the page to www/loaders/failure.js, since the wasm can draw nothing after a panic.
    pub fn crashed(message: &str);
}

/// A file of the site, such as `lessons/index.json` or `warren.html`. The one-file build has them all inside.
/// The download starts at once, so several can run side by side.
pub fn site_file(path: &str) -> impl Future<Output = Result<String, String>> + use<> {
    promised_text(read_text(path))
}

/// The text of a file that the user picked, dropped or pasted.
pub fn chosen_text(file: &File) -> impl Future<Output = Result<String, String>> + use<> {
    promised_text(read_chosen(file))
}

/// The text that a promise gives, or the message of its `Error`.
pub async fn promised_text(promise: Promise) -> Result<String, String> {
    match JsFuture::from(promise).await {
        Ok(text) => Ok(text.as_string().unwrap_or_default()),
        Err(error) => Err(error.unchecked_into::<js_sys::Error>().message().into()),
    }
}

/// Asks the `warren serve` that this page came from. The error is a sentence.
pub async fn ask_server(path: &str, token: &str, body: &str) -> Result<Vec<u8>, String> {
    match JsFuture::from(post(path, token, body)).await {
        Ok(bytes) => Ok(bytes.unchecked_into::<js_sys::Uint8Array>().to_vec()),
        Err(error) => Err(error.unchecked_into::<js_sys::Error>().message().into()),
    }
}

/// Listens for as long as the page lives.
pub fn listen(target: &EventTarget, kind: &'static str, handle: impl FnMut(&Event) + 'static) {
    EventListener::new_with_options(target, kind, EventListenerOptions::enable_prevent_default(), handle)
        .forget();
}

/// [`listen`] for events anywhere in the page, before any element hears of them.
pub fn listen_first(kind: &'static str, handle: impl FnMut(&Event) + 'static) {
    let options = EventListenerOptions { passive: false, ..EventListenerOptions::run_in_capture_phase() };
    EventListener::new_with_options(&gloo::utils::window(), kind, options, handle).forget();
}

/// The left, top, right and bottom of an element, in the pixels of the page's styles. On a big screen those are
/// larger than the window's.
pub fn page_rect(element: &Element) -> [f64; 4] {
    let (rect, page) = (element.get_bounding_client_rect(), gloo::utils::body());
    // Measured, because browsers differ in whether a rectangle has CSS zoom in it.
    let zoom = (page.get_bounding_client_rect().width() / f64::from(page.offset_width())).max(1.0);
    [rect.left(), rect.top(), rect.right(), rect.bottom()].map(|edge| edge / zoom)
}

/// The page that frames this one.
pub fn host() -> Option<Window> {
    let window = gloo::utils::window();
    window.parent().ok().flatten().filter(|parent| *parent != window)
}

/// Where this copy of Warren lives, with no query or fragment.
pub fn page_address() -> String {
    let whole = gloo::utils::window().location().href().unwrap_or_default();
    whole.split(['?', '#']).next().unwrap_or_default().into()
}

/// The address's fragment with its `#`, or nothing.
pub fn fragment() -> String {
    gloo::utils::window().location().hash().unwrap_or_default()
}

/// The work that is on its way through a reload, if there is any.
pub fn handover() -> Option<String> {
    gloo::utils::history().state().ok()?.as_string()
}
