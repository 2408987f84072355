//! The list of example boards.

use serde::Deserialize;

use crate::scenario::{excerpt, suggestion};

/// An entry of `examples/index.json`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Example {
    pub id: String,
    pub title: String,
    pub section: String,
    /// What the board shows. Its own caption says what to try.
    pub summary: String,
}

/// `Err` says that no example has this id.
pub fn require(examples: &[Example], id: &str) -> Result<(), String> {
    let ids = || examples.iter().map(|example| &*example.id);
    if ids().any(|known| known == id) {
        return Ok(());
    }
    let hint = suggestion(id, ids()).map(|meant| format!(" Did you mean \"{meant}\"?")).unwrap_or_default();
    Err(format!("There is no example called \"{}\".{hint}", excerpt(id)))
}
