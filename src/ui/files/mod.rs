//! Keeping work: the user's saved playgrounds, files in and out, the source view and pictures.

pub mod autosave;
mod incoming;
mod library;
mod library_dialog;
mod menu;
mod picture;
mod source;
mod status;
mod transfer;

pub use incoming::picker;
pub use library_dialog::{LibraryDialog, undelete};
pub use menu::FileMenu;
pub use picture::escaped;
pub use source::SourceDialog;
pub use status::SaveStatus;
pub use transfer::{file_stem, save_file};

pub use super::browser::{download, site_file, storage};

pub fn start() {
    menu::restore_theme();
    incoming::start();
    autosave::start();
}
