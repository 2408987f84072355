//! The events of a run, newest first, through a filter.

use crate::present::narration::{Line, Tone, classify, describe, subject};
use crate::sim::{Event, Timeline};

const MOST_SHOWN: usize = 60;
/// While playing, a search reads only this many events back, so that it costs no frames.
const REACH_WHILE_PLAYING: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    Main,
    Problems,
    All,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Main, Self::Problems, Self::All];

    /// Its value in a list, and its words.
    pub fn choice(self) -> (&'static str, &'static str) {
        match self {
            Self::Main => ("", "Main events"),
            Self::Problems => ("problems", "Problems"),
            Self::All => ("all", "Every step"),
        }
    }

    fn least_tone(self) -> Tone {
        match self {
            Self::Main => Tone::Plain,
            Self::Problems => Tone::Warn,
            Self::All => Tone::Detail,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EventFilter {
    pub text: String,
    pub level: Level,
}

pub struct EventList<'a> {
    pub lines: Vec<(&'a Event, Line)>,
    /// Why the list ends where it does.
    pub note: &'static str,
}

impl EventFilter {
    pub fn apply<'a>(&self, timeline: &'a Timeline, is_moving: bool) -> EventList<'a> {
        let (events, wanted) = (timeline.events(), self.text.trim().to_ascii_lowercase());
        let reach = if is_moving && !wanted.is_empty() { REACH_WHILE_PLAYING } else { usize::MAX };
        let shown = events.iter().rev().filter(|event| classify(&event.kind).0 >= self.level.least_tone());
        let lines = shown.take(reach).map(|event| (event, describe(event, &subject(event))));
        let lines: Vec<_> = lines.filter(|(_, line)| mentions(line, &wanted)).take(MOST_SHOWN).collect();
        let note = match lines.len() {
            _ if events.is_empty() => "Nothing has happened yet.",
            MOST_SHOWN => "These are the latest. Filter, or go back in time, to see earlier ones.",
            _ if events.len() > reach => "Pause to search further back.",
            0 => "No event matches.",
            _ => "",
        };
        EventList { lines, note }
    }
}

/// "message 2" does not find message 20.
fn mentions(line: &Line, wanted: &str) -> bool {
    if wanted.is_empty() {
        return true;
    }
    let text = [line.tag, " ", &line.sentence.text()].concat().to_ascii_lowercase();
    let is_digit = |character: char| character.is_ascii_digit();
    text.split(wanted).skip(1).any(|after| !(wanted.ends_with(is_digit) && after.starts_with(is_digit)))
}
