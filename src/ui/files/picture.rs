//! Downloads the board as a picture.

use crate::present::picture::Picture;
use crate::ui::browser::download;
use crate::ui::store::read;
use crate::ui::widgets::{self, file_name, palette};

fn current() -> Picture {
    read(|state| Picture::of(&state.playground, &state.programs.drawing, palette(state)))
}

pub fn save_svg() {
    download(&file_name(".svg"), "image/svg+xml", current().svg.as_bytes());
}

pub fn save_png() {
    widgets::save_png(".png", current());
}
