//! Decides what opens, and keeps listening for links, files and the host page.

mod address;
mod open;
mod rescue;

use yew::prelude::*;

pub use super::browser::page_address;
pub use address::{addressed_link, broken_link, fragment_of_lesson, open_address};
pub use open::*;

use super::store;
use super::{embed, files};

#[component]
pub fn Startup() -> Html {
    use_effect_with((), |()| start());
    files::picker().into()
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
    store::fail(cause.into());
    embed::emit_error(cause);
}
