//! Shortens names so that those that differ still look different.

/// Of a long word in which two names part, this many characters before that place are kept.
const LEAD: usize = 4;
/// A word that comes this often in a row is counted.
const LEAST_COUNTED: usize = 4;
const MOST_WORDS_TRIED: usize = 12;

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

/// A key with its repeated words counted, so that `*.*.*.*.1` is `*×4.1`.
fn counted_words(key: &str) -> String {
    let words: Vec<&str> = key.split('.').collect();
    let runs = words.chunk_by(|one, other| one == other).map(|run| match run.len() {
        count @ LEAST_COUNTED.. => format!("{}×{count}", run[0]),
        _ => run.join("."),
    });
    runs.collect::<Vec<_>>().join(".")
}

/// Whether a shortened text could stand for this one.
fn could_mean(short: &str, text: &str) -> bool {
    let mut parts = short.split('…');
    let rest = parts.next().and_then(|start| text.strip_prefix(start));
    let rest = rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some()
        && (short.ends_with('…') || short.rsplit('…').next().is_some_and(|end| text.ends_with(end)))
}

/// At most `most` characters of a label, chosen so that it could be taken for as few of its rivals as possible.
pub fn told_apart(label: &str, rivals: &[String], most: usize) -> String {
    let fits = |text: &str| text.chars().count() <= most;
    let text = if fits(label) { label.into() } else { counted_words(label) };
    if fits(&text) {
        return text;
    }
    let rivals: Vec<&str> = rivals.iter().map(String::as_str).filter(|&rival| rival != label).collect();
    let words = text.match_indices(is_separator).map(|(at, separator)| at + separator.len());
    let parting = rivals.iter().map(|rival| shared_start(&text, rival)).max();
    let starts = [0].into_iter().chain(words.take(MOST_WORDS_TRIED)).chain(parting);
    let tries = starts.map(|start| abridged(&text, start, most));
    tries.min_by_key(|short| rivals.iter().filter(|rival| could_mean(short, rival)).count()).unwrap_or(text)
}

fn starts_word(before: char, character: char) -> bool {
    is_separator(before) || (character.is_uppercase() && before.is_lowercase())
}

/// A name on at most `lines` lines of `width` pixels, and the height of its letters. They are a little lower than
/// `lettering` if that keeps its words whole.
pub fn fitted(name: &str, telling: usize, width: i32, lines: usize, lettering: i32) -> (i32, Vec<String>) {
    let at = |percent: i32| {
        let height = lettering * percent / 100;
        (height, wrapped(name, telling, (width * 100 / (height * 58)).max(6) as usize, lines))
    };
    let breaks_well = |pair: &[String]| {
        pair[0].chars().last().zip(pair[1].chars().next()).is_some_and(|(end, start)| starts_word(end, start))
    };
    let is_whole =
        |(_, lines): &(i32, Vec<String>)| lines.concat() == name && lines.windows(2).all(breaks_well);
    (70..=100).rev().step_by(5).map(at).find(is_whole).unwrap_or_else(|| at(100))
}

/// A name on at most `lines` lines of `width` characters, broken between its words where that is possible.
pub fn wrapped(name: &str, telling: usize, width: usize, lines: usize) -> Vec<String> {
    let text: Vec<char> = abridged(name, telling, width * lines).chars().collect();
    let (mut rest, mut wrapped) = (&text[..], Vec::new());
    while rest.len() > width {
        let least = rest.len().saturating_sub(width * lines.saturating_sub(wrapped.len() + 1)).max(1);
        let end = (least..=width).rfind(|&at| starts_word(rest[at - 1], rest[at]));
        let (line, after) = rest.split_at(end.unwrap_or(width));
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
