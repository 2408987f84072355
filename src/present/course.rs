//! The built-in lessons as a path, and where a learner stands on it.

use serde::Deserialize;

use crate::scenario::Language;

/// An entry of `lessons/index.json`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Listing {
    pub id: String,
    pub title: String,
    pub chapter: String,
    /// One line, which gives away no prediction.
    pub summary: String,
    /// Those of its programs.
    #[serde(default)]
    pub languages: Vec<Language>,
    /// The edition of the course that brought it.
    #[serde(default)]
    pub since: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    New,
    Started,
    /// With the best score.
    Finished(usize),
}

impl Standing {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Finished(_))
    }
}

/// The lesson to take next: the first unfinished one from the furthest that was begun, or else the first left out.
pub fn next_lesson(standings: &[Standing]) -> Option<usize> {
    let furthest = standings.iter().rposition(|standing| *standing != Standing::New).unwrap_or(0);
    (furthest..standings.len()).chain(0..furthest).find(|index| !standings[*index].is_finished())
}
