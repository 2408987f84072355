//! Downloads named after the board, and pictures in the theme on the screen.

use crate::present::files::file_stem;
use crate::present::picture::{Palette, Picture};
use crate::state::{AppState, Notice, Theme};
use crate::ui::browser::{download_as_png, promised_text};
use crate::ui::store::{read, send};

/// Browsers refuse a canvas much larger than this on a side.
const PNG_SIDE: i32 = 8192;

pub fn palette(state: &AppState) -> &'static Palette {
    let system = gloo::utils::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let is_dark = match state.options.theme {
        Theme::Auto => system.is_some_and(|dark| dark.matches()),
        theme => theme == Theme::Dark,
    };
    if is_dark { &Palette::DARK } else { &Palette::LIGHT }
}

/// The board's title, and then the `ending`, such as `-results.csv`.
pub fn file_name(ending: &str) -> String {
    file_stem(&read(AppState::scenario).title) + ending
}

/// At twice the size, so that it stays sharp on a projector.
pub fn save_png(ending: &str, Picture { svg, width, height }: Picture) {
    let scale = (f64::from(PNG_SIDE) / f64::from(width.max(height))).min(2.0);
    let [width, height] = [width, height].map(|side| ((f64::from(side) * scale) as i32).max(1));
    let drawing = promised_text(download_as_png(&file_name(ending), &svg, width, height));
    wasm_bindgen_futures::spawn_local(async {
        if let Err(cause) = drawing.await {
            send(Notice::error(format!("The browser could not draw the PNG ({cause}).")));
        }
    });
}
