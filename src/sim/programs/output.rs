//! The last lines that a process printed.

use std::collections::VecDeque;

use super::process::Stream;
use crate::broker::Name;

const MOST_LINES: usize = 200;
const MOST_LINE_BYTES: usize = 4000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputLine {
    pub stream: Stream,
    /// Without its line break. A very long one is cut off.
    pub text: Name,
    /// The line of the program that began it.
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Output {
    pub lines: VecDeque<OutputLine>,
    pub count: u64,
    /// While the last line has no line break, whether it has been counted as a marker.
    open: Option<bool>,
}

impl Output {
    /// Gives each line in which the marker has just appeared.
    pub fn print(&mut self, stream: Stream, text: &str, line: Option<u32>, marker: &str) -> Vec<Name> {
        let mut marked = Vec::new();
        for piece in text.split_inclusive('\n') {
            let was_marked = self.open.take();
            let begun = self.lines.pop_back_if(|last| was_marked.is_some() && last.stream == stream);
            let was_marked = begun.is_some() && was_marked == Some(true);
            self.count += u64::from(begun.is_none());
            let whole =
                [begun.as_ref().map_or("", |it| &it.text), piece.trim_end_matches(['\n', '\r'])].concat();
            let text = Name::from(&whole[..whole.floor_char_boundary(MOST_LINE_BYTES)]);
            let is_marked = was_marked || (!marker.is_empty() && whole.contains(marker));
            if is_marked && !was_marked {
                marked.push(text.clone());
            }
            self.open = (!piece.ends_with('\n')).then_some(is_marked);
            self.lines.push_back(OutputLine { stream, text, line: begun.map_or(line, |begun| begun.line) });
            if self.lines.len() > MOST_LINES {
                self.lines.pop_front();
            }
        }
        marked
    }
}
