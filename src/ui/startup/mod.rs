//! Decides what opens first, and keeps listening for links, files and the host page.

mod address;
mod rescue;

pub use address::{broken_link, open_original, show_address};

use super::{embed, files};

pub fn start() {
    rescue::report_panics();
    files::start();
    embed::start(address::follow());
}
