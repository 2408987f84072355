//! Keeping work: the user's saved documents, files in and out, the source view and pictures.

mod autosave;
pub mod fetching;
mod incoming;
mod library_dialog;
mod menu;
mod picture;
mod source;
mod status;
mod unsaved_dialog;

pub use autosave::{act_on_library, save, save_all, save_soon};
pub use incoming::{pick, picker};
pub use library_dialog::LibraryDialog;
pub use menu::{FileMenu, presenter_item};
pub use source::SourceDialog;
pub use status::SaveStatusLabel;
pub use unsaved_dialog::UnsavedDialog;

pub fn start() {
    menu::restore_choices();
    incoming::start();
    autosave::start();
}
