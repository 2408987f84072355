//! Decides what opens, and keeps listening for links, files and the host page.

mod address;
mod open;
mod rescue;

use web_sys::EventTarget;
use yew::prelude::*;

pub use address::{BrokenLink, addressed_link, fragment_of_lesson, page_address};
pub use open::*;

use super::store::{self, Dialog};
use super::widgets::{list, mount};
use super::{embed, files};

/// Also draws the dialogs that belong to files and links.
#[component]
pub fn Startup() -> Html {
    use_effect_with((), |()| start());
    let dialog = match *store::use_view(|state| state.dialog.clone()) {
        Some(Dialog::Named(files::LIBRARY)) => mount::<files::LibraryDialog>(),
        Some(Dialog::Named(files::SOURCE)) => mount::<files::SourceDialog>(),
        Some(Dialog::Named(BrokenLink::DIALOG)) => BrokenLink::view(),
        _ => Html::default(),
    };
    list(vec![files::picker().into(), dialog])
}

fn start() {
    rescue::report_panics();
    files::start();
    let refused_option = embed::apply_address_options().err();
    embed::start();
    address::follow(Box::new(move || {
        refused_option.inspect(|cause| report(cause));
        embed::emit_ready();
    }));
}

/// Shows what went wrong, and tells the host page if there is one.
pub fn report(cause: &str) {
    store::Notice::new(store::Tone::Bad, cause.into()).show();
    embed::emit_error(cause);
}

/// Listens for as long as the page lives.
pub fn listen(target: &EventTarget, kind: &'static str, handle: fn(&Event)) {
    let options = gloo::events::EventListenerOptions::enable_prevent_default();
    gloo::events::EventListener::new_with_options(target, kind, options, handle).forget();
}

/// Hears of every change for as long as the page lives.
pub fn watch(on_change: fn()) {
    std::mem::forget(store::subscribe(std::rc::Rc::new(on_change)));
}
