//! Colours for generated code.

use serde::{Deserialize, Serialize};

/// Drawing more would stall the page.
pub const MOST_LINES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Token {
    Plain,
    Comment,
    String,
    Keyword,
    Number,
}

/// Splits a file into runs of one kind of token. Joined, the runs are the text's first [`MOST_LINES`] lines.
pub fn highlight<'a>(file_name: &str, text: &'a str) -> Vec<(Token, &'a str)> {
    let text = &text[..text.split_inclusive('\n').take(MOST_LINES).map(str::len).sum()];
    let line_comment = if file_name.ends_with(".py") { "#" } else { "//" };
    let mut runs = Vec::new();
    let (mut plain_from, mut at) = (0, 0);
    while at < text.len() {
        let (kind, length) = token(&text[at..], line_comment);
        if kind != Token::Plain {
            runs.extend([(Token::Plain, &text[plain_from..at]), (kind, &text[at..at + length])]);
            plain_from = at + length;
        }
        at += length;
    }
    runs.push((Token::Plain, &text[plain_from..]));
    runs.retain(|(_, run)| !run.is_empty());
    runs
}

const KEYWORDS: &str = "False None True and as async await break catch class const def del else except false final \
    finally fn for foreach from function if import in is lambda let new not null or private public raise readonly \
    require return throw true try use while with yield";

/// The kind and length of what `rest` starts with.
fn token(rest: &str, line_comment: &str) -> (Token, usize) {
    let through = |open: &str, close: &str| {
        rest[open.len()..].find(close).map_or(rest.len(), |inside| open.len() + inside + close.len())
    };
    let first = rest.chars().next().unwrap_or_default();
    let in_word = |character: char| character.is_alphanumeric() || "_$".contains(character);
    match first {
        _ if rest.starts_with(line_comment) => (Token::Comment, rest.find('\n').unwrap_or(rest.len())),
        _ if rest.starts_with("/*") => (Token::Comment, through("/*", "*/")),
        _ if rest.starts_with("\"\"\"") => (Token::String, through("\"\"\"", "\"\"\"")),
        '"' | '\'' | '`' => {
            let mut escaped = false;
            let close = rest[1..].find(|character| {
                let closes = character == first && !escaped;
                escaped = character == '\\' && !escaped;
                closes
            });
            (Token::String, close.map_or(rest.len(), |inside| inside + 2))
        }
        _ if in_word(first) => {
            let word = &rest[..rest.find(|character| !in_word(character)).unwrap_or(rest.len())];
            match first {
                '0'..='9' => (Token::Number, word.len()),
                _ if KEYWORDS.split(' ').any(|keyword| keyword == word) => (Token::Keyword, word.len()),
                _ => (Token::Plain, word.len()),
            }
        }
        _ => (Token::Plain, first.len_utf8()),
    }
}
