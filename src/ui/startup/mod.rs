//! Decides what opens first, and keeps listening for links, files and the host page.

mod address;
mod new_release;
mod rescue;

pub use address::{broken_link, open_original, show_address};
pub use new_release::reload;

use super::{embed, files, welcome};

pub fn start() {
    rescue::report_panics();
    new_release::watch();
    files::start();
    welcome::restore_controls();
    embed::start(address::follow());
}
