//! Gives processes the turns that the run awaits, and plays on after each without waiting for a frame.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::sandbox::JsSandbox;
use crate::scenario::Language;
use crate::sim::Processes;
use crate::state::programs::ProgramMsg;
use crate::ui::store::{self, read, send, send_quietly};
use crate::ui::{board, transport};

const ANNOUNCE_EVERY_MS: f64 = 100.0;

// www/programs/index.js
#[wasm_bindgen(js_namespace = ["warrenLoader", "programs"])]
extern "C" {
    #[wasm_bindgen(js_name = load)]
    fn start_loading(language: &str, on_progress: &JsValue) -> Promise;
}

/// Runs for as long as the page lives.
pub async fn supply_turns() {
    let (mut processes, mut loaded) = (Processes::new(JsSandbox::new(sandbox())), Vec::new());
    let (mut revision, mut announced_at) = (0, 0.0);
    loop {
        store::as_soon_as(|state| state.revision != revision || state.wanted_turn().is_some()).await;
        let now = read(|state| state.revision);
        if std::mem::replace(&mut revision, now) != now {
            read(|state| processes.keep_only(state.world()));
        }
        let Some(awaited) = read(|state| state.wanted_turn()) else { continue };
        let language = awaited.code().language;
        if !loaded.contains(&language) {
            loaded.extend(load_runtime(language).await.then_some(language));
            // The reader may have reset the run, or opened something else.
            if read(|state| state.revision != revision) {
                continue;
            }
        }
        processes.supply(awaited).await;
        send_quietly(ProgramMsg::Supplied);
        transport::replay_on();
        board::play_on();
        // While the run plays, the frame driver tells the watchers.
        let is_due = js_sys::Date::now() - announced_at > ANNOUNCE_EVERY_MS;
        if read(|state| !state.playing && (is_due || state.wanted_turn().is_none())) {
            announced_at = js_sys::Date::now();
            store::changed();
        }
    }
}

/// Says whether it is ready. If not, the process's first turn tells why.
pub async fn load_runtime(language: Language) -> bool {
    let report = move |percent| _ = send(ProgramMsg::Loading(Some((language, percent))));
    report(0);
    let on_progress =
        Closure::<dyn Fn(f64, f64)>::new(move |bytes: f64, total: f64| report((100.0 * bytes / total) as u8));
    let obstacle = JsFuture::from(start_loading(language.word(), on_progress.as_ref())).await;
    send(ProgramMsg::Loading(None));
    obstacle.is_ok_and(|obstacle| obstacle.is_undefined())
}

fn sandbox() -> JsValue {
    let get = |object: &JsValue, name: &str| js_sys::Reflect::get(object, &name.into()).unwrap_or_default();
    get(&get(&gloo::utils::window(), "warrenLoader"), "programs")
}
