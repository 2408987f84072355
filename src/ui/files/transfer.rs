//! Files that come from the site, and files that go to the user's disk.

use crate::ui::browser::download;
use crate::ui::store;

/// Downloads the board as a scenario file.
pub fn save_file() {
    let document = store::read(|state| state.playground.document());
    let name = file_stem(&document.title) + ".warren.json";
    download(&name, "application/json", document.write().as_bytes());
}

/// A title as a file's name, such as `welcome-emails`.
pub fn file_stem(title: &str) -> String {
    let words: Vec<_> = title
        .split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { "playground".into() } else { words.join("-").to_ascii_lowercase() }
}
