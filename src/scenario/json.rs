//! Places in JSON text. `serde_json` checks the syntax; this finds which field stands where.

use std::fmt::Write;

/// Each string, word such as `12` or `true`, and mark of punctuation, with its offset.
pub(super) struct Tokens<'a> {
    text: &'a str,
    end: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, end: 0 }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.text.as_bytes();
        let is_mark = |byte: u8| matches!(byte, b'{' | b'}' | b'[' | b']' | b',' | b':');
        let start = self.end + bytes.get(self.end..)?.iter().position(|byte| !byte.is_ascii_whitespace())?;
        let mut end = start + 1;
        if bytes[start] == b'"' {
            while let Some(&byte) = bytes.get(end) {
                end += if byte == b'\\' { 2 } else { 1 };
                if byte == b'"' {
                    break;
                }
            }
        } else if !is_mark(bytes[start]) {
            while bytes.get(end).is_some_and(|&it| !is_mark(it) && it != b'"' && !it.is_ascii_whitespace()) {
                end += 1;
            }
        }
        self.end = end.min(bytes.len());
        Some((start, &self.text[start..self.end]))
    }
}

/// One token of a document, with the field that it belongs to.
pub(super) struct Spot<'a> {
    /// Such as `consumers[0].ack`.
    pub path: &'a str,
    pub offset: usize,
    pub token: &'a str,
    /// How many objects and lists are open around it.
    pub depth: usize,
    pub is_key: bool,
}

/// Visits each key, value and closing bracket until `visit` says true. Broken text is walked as far as it goes.
pub(super) fn walk(text: &str, mut visit: impl FnMut(&Spot) -> bool) {
    // For each open bracket: the length of its own path, and for a list the index reached.
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    let mut path = String::new();
    let mut starts_item = false;
    for (offset, token) in Tokens::new(text) {
        let mut is_key = false;
        match (token, open.last_mut()) {
            (":", _) => continue,
            (",", _) => {
                starts_item = true;
                continue;
            }
            ("}" | "]", _) => path.truncate(open.pop().map_or(0, |(length, _)| length)),
            (_, Some((length, Some(index)))) if starts_item => {
                path.truncate(*length);
                let _ = write!(path, "[{index}]");
                *index += 1;
            }
            (_, Some((length, None))) if starts_item => {
                path.truncate(*length);
                path += if path.is_empty() { "" } else { "." };
                path += token.trim_matches('"');
                is_key = true;
            }
            _ => {}
        }
        if visit(&Spot { path: &path, offset, token, depth: open.len(), is_key }) {
            return;
        }
        starts_item = matches!(token, "{" | "[");
        if starts_item {
            open.push((path.len(), (token == "[").then_some(0)));
        }
    }
}

/// The names of a document's own fields, as far as its text can be followed.
pub fn top_level_fields(text: &str) -> Vec<&str> {
    let (mut fields, mut depth, mut previous) = (Vec::new(), 0_usize, "");
    for (_, token) in Tokens::new(text) {
        match token {
            "{" | "[" => depth += 1,
            "}" | "]" => depth = depth.saturating_sub(1),
            ":" if depth == 1 => fields.push(previous.trim_matches('"')),
            _ => {}
        }
        previous = token;
    }
    fields
}

/// The text with a space for each comma that stands before a closing bracket.
pub fn without_trailing_commas(text: &str) -> String {
    let (mut repaired, mut comma) = (text.to_owned(), None);
    for (offset, token) in Tokens::new(text) {
        if let (Some(comma), "}" | "]") = (comma, token) {
            repaired.replace_range(comma..=comma, " ");
        }
        comma = (token == ",").then_some(offset);
    }
    repaired
}

/// The offset of the first bracket nested deeper than `limit`.
pub(super) fn too_deep(text: &str, limit: usize) -> Option<usize> {
    let mut depth = 0_usize;
    let (offset, _) = Tokens::new(text).find(|(_, token)| {
        match *token {
            "{" | "[" => depth += 1,
            "}" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > limit
    })?;
    Some(offset)
}

/// Line and column, from 1, counting characters as an editor does.
pub(super) fn place_of(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    (1 + before.matches('\n').count(), 1 + before[line_start..].chars().count())
}

/// Valid JSON, spread over lines for a person to read. Lists of plain values stay on one line.
pub fn indented(json: &str) -> String {
    let tokens: Vec<&str> = Tokens::new(json).map(|(_, token)| token).collect();
    let mut text = String::new();
    let (mut depth, mut inline) = (0, false);
    let new_line = |text: &mut String, depth: usize| {
        text.push('\n');
        (0..depth).for_each(|_| *text += "  ");
    };
    for (index, &token) in tokens.iter().enumerate() {
        if matches!(token, "}" | "]") && !std::mem::take(&mut inline) {
            depth -= usize::from(depth > 0);
            new_line(&mut text, depth);
        }
        text += token;
        match token {
            "{" | "[" => {
                let next_bracket =
                    tokens[index + 1..].iter().find(|it| matches!(**it, "{" | "[" | "}" | "]" | ":"));
                inline = matches!(next_bracket, Some(&("}" | "]")));
                if !inline {
                    depth += 1;
                    new_line(&mut text, depth);
                }
            }
            "," if !inline => new_line(&mut text, depth),
            "," | ":" => text.push(' '),
            _ => {}
        }
    }
    text + "\n"
}
