//! Downloads the board as a picture, in the theme on the screen.

use crate::present::files::file_stem;
use crate::present::picture::{Palette, Picture};
use crate::state::{Notice, Theme};
use crate::ui::browser::{download, download_as_png, promised_text};
use crate::ui::store::{read, send};

/// Browsers refuse a canvas much larger than this on a side.
const PNG_SIDE: i32 = 8192;

/// With the file's name, but for its ending.
fn current() -> (String, Picture) {
    let system = gloo::utils::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    read(|state| {
        let is_dark = match state.options.theme {
            Theme::Auto => system.is_some_and(|dark| dark.matches()),
            theme => theme == Theme::Dark,
        };
        let (board, palette) = (state.scenario(), if is_dark { &Palette::DARK } else { &Palette::LIGHT });
        (file_stem(&board.title), Picture::of(&state.playground, &state.programs.drawing, palette))
    })
}

pub fn save_svg() {
    let (name, picture) = current();
    download(&(name + ".svg"), "image/svg+xml", picture.svg.as_bytes());
}

/// At twice the size, so that it stays sharp on a projector.
pub fn save_png() {
    let (name, Picture { svg, width, height }) = current();
    let scale = (f64::from(PNG_SIDE) / f64::from(width.max(height))).min(2.0);
    let [width, height] = [width, height].map(|side| ((f64::from(side) * scale) as i32).max(1));
    let drawing = promised_text(download_as_png(&(name + ".png"), &svg, width, height));
    wasm_bindgen_futures::spawn_local(async {
        if let Err(cause) = drawing.await {
            send(Notice::error(format!("The browser could not draw the PNG ({cause}). Try the SVG.")));
        }
    });
}
