//! Shortens names so that those that differ still look different.

/// Of a long word in which two names part, this many characters before that place are kept.
const LEAD: usize = 4;

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric()
}

fn shared_start(one: &str, other: &str) -> usize {
    one.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

/// For each of some sorted names, the offset of the word in which it parts from the name most like it.
pub fn telling_starts(sorted: &[&str]) -> Vec<usize> {
    let start = |(place, name): (usize, &&str)| {
        let neighbours = [place.wrapping_sub(1), place + 1].into_iter().filter_map(|it| sorted.get(it));
        let shared = neighbours.map(|other| shared_start(name, other)).max().unwrap_or(0);
        let mut lead = name[..shared].char_indices().rev().take(LEAD);
        lead.clone().find(|(_, it)| is_separator(*it)).or_else(|| lead.nth(LEAD - 1)).map_or(0, |(at, _)| at)
    };
    sorted.iter().enumerate().map(start).collect()
}

/// At most `most` characters of a name: its beginning, and as much as it takes from `telling` on.
pub fn abridged(name: &str, telling: usize, most: usize) -> String {
    let (head, tail) = name.split_at(telling);
    let (before, after, most) = (head.chars().count(), tail.chars().count(), most.max(6));
    let cut = |text: &str, most: usize| match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.to_owned(),
    };
    if before == 0 || before + after <= most || before + LEAD + 4 < most {
        return cut(name, most);
    }
    let kept = most.saturating_sub(after).max(most / 4 + 1).min(before);
    cut(head, kept) + &cut(tail, most - kept)
}

/// A name on at most `lines` lines of `width` characters, broken between its words where that is possible.
pub fn wrapped(name: &str, telling: usize, width: usize, lines: usize) -> Vec<String> {
    let text: Vec<char> = abridged(name, telling, width * lines).chars().collect();
    let (mut rest, mut wrapped) = (&text[..], Vec::new());
    while rest.len() > width {
        let least = rest.len().saturating_sub(width * lines.saturating_sub(wrapped.len() + 1)).max(1);
        let starts_word = |&at: &usize| {
            is_separator(rest[at - 1]) || (rest[at].is_uppercase() && rest[at - 1].is_lowercase())
        };
        let (line, after) = rest.split_at((least..=width).rfind(starts_word).unwrap_or(width));
        wrapped.push(String::from_iter(line));
        rest = after;
    }
    wrapped.push(String::from_iter(rest));
    wrapped
}

/// The whole words that begin and that end all of these names, as lengths in bytes.
pub fn shared_ends<'a>(names: impl Iterator<Item = &'a str> + Clone) -> [usize; 2] {
    let first = names.clone().next().unwrap_or_default();
    let start = names.clone().map(|name| shared_start(first, name)).min().unwrap_or(0);
    let start = first[..start].trim_end_matches(|it: char| it.is_ascii_digit());
    let is_numbered =
        names.clone().all(|name| name[start.len()..].starts_with(|it: char| it.is_ascii_digit()));
    let start = if is_numbered { start } else { start.trim_end_matches(char::is_alphanumeric) }.len();
    let shared_end = |name: &str| {
        let pairs = first[start..].chars().rev().zip(name[start..].chars().rev());
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
    };
    let end = names.map(shared_end).min().unwrap_or(0);
    [start, first[first.len() - end..].trim_start_matches(char::is_alphanumeric).len()]
}
