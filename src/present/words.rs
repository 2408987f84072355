//! Numbers, times and values as people write them.

use crate::broker::{FieldValue, Millis};

/// "1 message", "12,000 messages".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// "12,000".
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `250 ms`, `12.4 s`, `30 min 5 s` or `2 h 10 min`.
pub fn duration(ms: u64) -> String {
    let (seconds, minutes) = (ms / 1000, ms / 60_000);
    match ms {
        0..1000 => format!("{ms} ms"),
        1000..120_000 => format!("{seconds}.{} s", ms % 1000 / 100),
        120_000..7_200_000 => format!("{minutes} min {} s", seconds % 60),
        _ => format!("{} h {} min", minutes / 60, minutes % 60),
    }
}

/// A whole number of the largest unit that gives one: `90 s`, `12 h`, `7 days`.
pub fn span_of_time(ms: u64) -> String {
    match ms / 1000 {
        seconds if seconds.is_multiple_of(86_400) => counted(seconds / 86_400, "day"),
        seconds if seconds.is_multiple_of(3600) => format!("{} h", seconds / 3600),
        seconds if seconds.is_multiple_of(60) => format!("{} min", seconds / 60),
        seconds => format!("{seconds} s"),
    }
}

/// `950 B`, `1.5 kB` or `20 GB`.
pub fn bytes(count: u64) -> String {
    let power = (count.max(1).ilog10() / 3).min(4);
    let tenths = u128::from(count) * 10 / 1000_u128.pow(power);
    format!("{}.{} {}", tenths / 10, tenths % 10, ["B", "kB", "MB", "GB", "TB"][power as usize])
        .replace(".0 ", " ")
}

/// The time of an event, to the millisecond for as long as that is easy to read.
pub fn instant(at: Millis) -> String {
    match at.0 {
        ms @ 1000..120_000 => format!("{}.{:03} s", ms / 1000, ms % 1000),
        ms => duration(ms),
    }
}

/// The start of a body, on one line.
pub fn glimpse(body: &[u8]) -> String {
    const MOST_BYTES: usize = 120;
    let start = String::from_utf8_lossy(&body[..body.len().min(MOST_BYTES)]);
    let line = start.split_whitespace().collect::<Vec<_>>().join(" ");
    match body.len() {
        0 => "(empty)".into(),
        1..=MOST_BYTES => line,
        // The cut may have fallen inside a character.
        _ => format!("{}…", line.trim_end_matches('\u{fffd}')),
    }
}

/// A header or argument as a person would write it: text bare, anything else as JSON.
pub fn field_text(value: &FieldValue) -> String {
    match value {
        FieldValue::Text(text) => text.to_string(),
        _ => field_json(value),
    }
}

/// A header or argument with its type showing: `1` differs from `"1"`.
pub fn field_json(value: &FieldValue) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
