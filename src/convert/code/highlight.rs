//! Colours for generated code.

/// Drawing more would stall the page.
pub const MOST_LINES: usize = 1000;

/// Splits a file into runs, each with its CSS class: `comment`, `string`, `keyword`, `number` or none.
/// Joined, the runs are the text's first [`MOST_LINES`] lines.
pub fn highlight<'a>(file_name: &str, text: &'a str) -> Vec<(&'static str, &'a str)> {
    let text = &text[..text.split_inclusive('\n').take(MOST_LINES).map(str::len).sum()];
    let line_comment = if file_name.ends_with(".py") { "#" } else { "//" };
    let mut runs: Vec<(&'static str, &'a str)> = Vec::new();
    let (mut plain_from, mut at) = (0, 0);
    while at < text.len() {
        let (class, length) = token(&text[at..], line_comment);
        if !class.is_empty() {
            runs.extend([("", &text[plain_from..at]), (class, &text[at..at + length])]);
            plain_from = at + length;
        }
        at += length;
    }
    runs.push(("", &text[plain_from..]));
    runs.retain(|(_, run)| !run.is_empty());
    runs
}

const KEYWORDS: &str = "False None True and as async await break catch class const def del else except false final \
    finally fn for foreach from function if import in is lambda let new not null or private public raise readonly \
    require return throw true try use while with yield";

/// The class and length of what `rest` starts with.
fn token(rest: &str, line_comment: &str) -> (&'static str, usize) {
    let through = |open: &str, close: &str| {
        rest[open.len()..].find(close).map_or(rest.len(), |inside| open.len() + inside + close.len())
    };
    let first = rest.chars().next().unwrap_or_default();
    let in_word = |character: char| character.is_alphanumeric() || "_$".contains(character);
    match first {
        _ if rest.starts_with(line_comment) => ("comment", rest.find('\n').unwrap_or(rest.len())),
        _ if rest.starts_with("/*") => ("comment", through("/*", "*/")),
        _ if rest.starts_with("\"\"\"") => ("string", through("\"\"\"", "\"\"\"")),
        '"' | '\'' | '`' => {
            let mut escaped = false;
            let close = rest[1..].find(|character| {
                let closes = character == first && !escaped;
                escaped = character == '\\' && !escaped;
                closes
            });
            ("string", close.map_or(rest.len(), |inside| inside + 2))
        }
        _ if in_word(first) => {
            let word = &rest[..rest.find(|character| !in_word(character)).unwrap_or(rest.len())];
            match first {
                '0'..='9' => ("number", word.len()),
                _ if KEYWORDS.split(' ').any(|keyword| keyword == word) => ("keyword", word.len()),
                _ => ("", word.len()),
            }
        }
        _ => ("", first.len_utf8()),
    }
}
