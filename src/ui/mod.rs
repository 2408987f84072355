//! The page. Components read the [`store`] through small view models and hold no broker rule.

pub mod app;
pub mod board;
pub mod browser;
pub mod cards;
pub mod charts;
pub mod checker;
pub mod code;
pub mod embed;
pub mod files;
pub mod gallery;
pub mod import;
pub mod inspector;
pub mod ledger;
pub mod lessons;
pub mod narration;
pub mod programs;
pub mod share;
pub mod startup;
pub mod store;
pub mod table;
pub mod transport;
pub mod welcome;
pub mod widgets;
pub mod worker;

/// Draws the page into `#app`, in place of whatever stood there while the wasm loaded.
pub fn start() {
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has #app");
    store::perform_with(app::perform);
    app::watch_window();
    widgets::guard_second_presses();
    wasm_bindgen_futures::spawn_local(programs::supply_turns());
    startup::start();
    yew::Renderer::<app::App>::with_root(root).render();
}
