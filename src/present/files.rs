//! Text on its way into a file or another page.

use std::fmt::Write;

use crate::scenario::excerpt;

const UNTITLED_STEM: &str = "playground";

/// A title as a file's name, such as `welcome-emails`.
pub fn file_stem(title: &str) -> String {
    let words: Vec<_> = title
        .split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { UNTITLED_STEM.into() } else { words.join("-").to_ascii_lowercase() }
}

/// A file's name as a title. What was pasted has no extension, and an untitled board's own file stays untitled.
pub fn title_of_file(name: &str) -> Option<String> {
    let (stem, _) = name.rsplit_once('.')?;
    let stem = stem.strip_suffix(".warren").unwrap_or(stem).trim();
    (!stem.is_empty() && stem != UNTITLED_STEM).then(|| excerpt(stem))
}

/// Text as it may stand in XML or HTML, inside an attribute too.
pub fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        match letter {
            '&' | '<' | '>' | '"' | '\'' => _ = write!(safe, "&#{};", u32::from(letter)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => safe.push(' '),
            _ => safe.push(letter),
        }
    }
    safe
}
