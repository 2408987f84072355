//! A stream's card: the end of its log, and how far along it each reader is.

use super::queue::{Chip, Shelf};
use crate::broker::{DEFAULT_SEGMENT_BYTES, Retention, StreamStatus};
use crate::present::narration::Tone;
use crate::present::words::{bytes, counted, grouped, span_of_time};
use crate::sim::ReaderView;

/// More readers than this are only counted.
pub const MOST_READERS: usize = 50;

/// The newest messages, each with its offset.
pub fn log(status: &StreamStatus, card_width: i32) -> Shelf {
    let chip = |&(offset, label): &(u64, _)| Chip {
        job: crate::sim::JobNo::from(label),
        held: false,
        notes: vec![(
            format!("@{offset}"),
            "Its offset: the place of this message in the stream, counted from 0.",
        )],
    };
    Shelf::of(status.messages, "in log", status.latest.iter().rev().map(chip), card_width)
}

/// What the log's count stands for.
pub fn extent(status: &StreamStatus) -> String {
    if status.messages == 0 {
        return format!("The log is empty. The next offset is {}.", grouped(status.end));
    }
    let (first, last) = (grouped(status.start), grouped(status.end - 1));
    format!("Offsets {first} to {last}: {} in {}.", bytes(status.bytes), counted(status.segments, "segment"))
}

/// One reader's line.
#[derive(Debug, PartialEq)]
pub struct Position {
    pub name: String,
    /// How much of the log lies behind it.
    pub percent: u64,
    pub brief: String,
    pub in_full: String,
    pub tone: Tone,
}

impl Position {
    pub fn new(view: &ReaderView, status: &StreamStatus) -> Self {
        let (name, offset) = (view.reader.to_string(), grouped(view.position));
        let goes_on = match (view.is_subscribed, view.is_simulated) {
            (true, _) => "is sent",
            (false, true) => "is away, and would start at",
            (false, false) => "is away, and had come to",
        };
        let next = if view.is_subscribed { " next" } else { "" };
        let mut in_full = format!(
            "{name} {goes_on} offset {offset}{next}, with {} to read.",
            counted(view.behind, "message")
        );
        in_full.extend(view.kept.map(|kept| format!(" It has kept offset {}.", grouped(kept))));
        if view.missed > 0 {
            in_full +=
                &format!(" Retention deleted {} before it got there.", counted(view.missed, "message"));
        }
        Self {
            percent: (status.messages.saturating_sub(view.behind) * 100)
                .checked_div(status.messages)
                .unwrap_or(0),
            brief: format!("{}@{}", if view.is_subscribed { "" } else { "away " }, view.position),
            tone: if view.missed > 0 || !view.is_subscribed { Tone::Warn } else { Tone::Plain },
            name,
            in_full,
        }
    }
}

/// For the foot of the card.
pub fn retention(retention: &Retention) -> String {
    let limits = [retention.max_bytes.map(bytes), retention.max_age_ms.map(span_of_time)];
    let limits: Vec<_> = limits.into_iter().flatten().collect();
    match (limits.is_empty(), retention.segment_bytes) {
        (true, _) => "keeps every message".into(),
        (false, DEFAULT_SEGMENT_BYTES) => format!("keeps {}", limits.join(" or ")),
        (false, segment) => format!("keeps {} · {} segments", limits.join(" or "), bytes(segment)),
    }
}
