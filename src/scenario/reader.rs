//! Reads any JSON document, and words what is wrong with it for the person who typed it.

use serde::de::{DeserializeOwned, IgnoredAny};

use super::deserializer::Cursor;
use super::json::{place_of, too_deep, walk};
use super::{Problem, limits};

/// Reads a document within the limits on size and nesting. A byte order mark is ignored.
pub fn read_json<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    read_json_up_to(text, limits::DOCUMENT_BYTES)
}

/// Reads what Warren itself has written, whatever its size.
pub fn read_own_json<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    read_json_up_to(text, usize::MAX)
}

pub fn read_json_up_to<T: DeserializeOwned>(text: &str, max_bytes: usize) -> Result<T, Problem> {
    let text = well_formed(text, max_bytes)?;
    let mut cursor = Cursor::new(text);
    T::deserialize(&mut cursor).map_err(|complaint| problem_at(text, cursor.offset, &complaint.0))
}

fn well_formed(text: &str, max_bytes: usize) -> Result<&str, Problem> {
    let text = admit(text, max_bytes)?;
    serde_json::from_str::<IgnoredAny>(text).map(|_| text).map_err(|error| syntax_problem(text, &error))
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

fn admit(text: &str, max_bytes: usize) -> Result<&str, Problem> {
    let text = without_bom(text);
    if text.len() > max_bytes {
        return Err(Problem::new(
            "",
            format!("this is larger than the limit of {} MB", max_bytes / 1_000_000),
        ));
    }
    match too_deep(text, limits::NESTING) {
        Some(offset) => {
            let cause = format!("this is nested deeper than the limit of {} levels", limits::NESTING);
            Err(Problem { path: String::new(), place: Some(place_of(text, offset)), cause })
        }
        None => Ok(text),
    }
}

/// Requires the top-level `field` to hold a version up to `newest`. Call it before [`read_json`], so that a
/// newer document is told apart from a misspelt one.
pub fn check_version(text: &str, field: &str, newest: u32) -> Result<(), Problem> {
    let text = admit(text, limits::DOCUMENT_BYTES)?;
    let mut version = None;
    walk(text, |spot| {
        if spot.depth == 1 && !spot.is_key && spot.path == field {
            version = Some(excerpt(spot.token));
        }
        version.is_some()
    });
    let cause = match version {
        Some(found) => match found.trim_end_matches(".0").parse() {
            Ok(version) => match version_fault(version, newest) {
                Some(cause) => cause,
                None => return Ok(()),
            },
            Err(_) => format!("expected the version of the format, written as {newest}, but found {found}"),
        },
        None => {
            well_formed(text, limits::DOCUMENT_BYTES)?;
            format!("this field is required: begin the document with {{\"{field}\": {newest}")
        }
    };
    Err(Problem::new(field, cause).located(text))
}

pub(super) fn version_fault(version: u64, newest: u32) -> Option<String> {
    if version == 0 {
        Some(format!("expected the version of the format, the number {newest}"))
    } else if version > newest.into() {
        Some(format!(
            "this was made by a newer version of Warren (format {version}; this one reads up to {newest})"
        ))
    } else {
        None
    }
}

/// The candidate that `word` is most likely a slip for.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| -> String {
        text.chars().filter(|it| !"-_ ".contains(*it)).take(64).map(|it| it.to_ascii_lowercase()).collect()
    };
    let word = plain(word);
    let allowed = 1 + word.len() / 5;
    let scored = candidates.into_iter().filter_map(|candidate| {
        let other = plain(candidate);
        let distance = strsim::osa_distance(&word, &other);
        let shares_start =
            word.len().min(other.len()) >= 3 && (word.starts_with(&other) || other.starts_with(&word));
        (distance <= allowed || shares_start).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// Enough of a text to recognise it by.
pub fn excerpt(text: &str) -> String {
    let end = text.floor_char_boundary(80);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

pub(super) fn unknown_word(noun: &str, word: &str, known: &[&str]) -> String {
    let advice = match suggestion(word, known.iter().copied()) {
        Some(meant) => format!("did you mean \"{meant}\"?"),
        None => format!("expected one of {}", known.join(", ")),
    };
    format!("unknown {noun} \"{}\"; {advice}", excerpt(word))
}

fn problem_at(text: &str, offset: usize, cause: &str) -> Problem {
    let mut path = String::new();
    walk(text, |spot| {
        if spot.offset == offset {
            path = excerpt(spot.path);
        }
        spot.offset >= offset
    });
    Problem { path, place: Some(place_of(text, offset)), cause: cause.into() }
}

fn syntax_problem(text: &str, error: &serde_json::Error) -> Problem {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let mut offset = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    let before = text[..offset].trim_ascii_end();
    let hint = match text[offset..].chars().next() {
        _ if text.trim_ascii().is_empty() => "it is empty",
        _ if error.is_eof() => "the text ends too early; it may have been cut short",
        _ if message.starts_with("control character") => {
            "a line break or tab inside quotes must be written \\n or \\t"
        }
        Some('}' | ']') if before.ends_with(',') => {
            offset = before.len() - 1;
            "trailing comma; JSON allows none after the last item"
        }
        Some('`') => "remove the ``` lines around it",
        Some('/' | '#') => "JSON has no comments",
        Some('\'' | '“' | '”' | '‘' | '’') => "JSON needs straight double quotes",
        Some('\u{a0}') => "this is a no-break space; JSON needs a plain one",
        Some('\0' | '\u{fffd}') => "this is not UTF-8 text; save it again as UTF-8",
        _ => message,
    };
    Problem {
        path: String::new(),
        place: Some(place_of(text, offset)),
        cause: format!("not valid JSON: {hint}"),
    }
}

impl Problem {
    /// Adds the line and column of its field in the text, or of the nearest field around it that is there.
    pub fn located(mut self, text: &str) -> Self {
        let text = without_bom(text);
        let mut best = (0, 0);
        walk(text, |spot| {
            let encloses = self
                .path
                .strip_prefix(spot.path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
            if encloses && spot.path.len() > best.0 {
                best = (spot.path.len(), spot.offset);
            }
            best.0 == self.path.len()
        });
        self.place = Some(place_of(text, best.1));
        self
    }
}
