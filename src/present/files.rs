//! Text on its way into a file or another page.

use std::fmt::Write;

/// A title as a file's name, such as `welcome-emails`.
pub fn file_stem(title: &str) -> String {
    let words: Vec<_> = title
        .split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { "playground".into() } else { words.join("-").to_ascii_lowercase() }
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
