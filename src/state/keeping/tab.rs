//! What one tab remembers across a reload: which document it had open, and work that the library had no room for.

use serde::{Deserialize, Serialize};

use super::{Attachments, Document, Key, Kind, Origin, PLACEHOLDER, Storage};
use crate::scenario::read_own_json;
use crate::state::AppState;

/// It holds the open document's key, a space, and the end of the address's fragment.
const OPEN: &str = "warren.open";
const UNSAVED: &str = "warren.unsaved";

#[derive(Serialize, Deserialize)]
struct Unsaved {
    kind: Kind,
    text: String,
    attachments: Attachments,
    key: Option<String>,
    fragment: String,
}

/// Enough to tell links apart, since they end in a checksum.
fn end_of(fragment: &str) -> String {
    fragment.chars().rev().take(32).collect()
}

pub struct TabMemory<S>(pub S);

impl<S: Storage> TabMemory<S> {
    /// A lesson leaves the note of the open document alone, so that Back returns to it.
    pub fn remember(&self, state: &AppState) {
        let (keeping, fragment) = (&state.keeping, state.opening.fragment());
        // The page has yet to read what the tab remembers.
        if keeping.serial() == PLACEHOLDER && keeping.changes() == 0 {
            return;
        }
        if keeping.document().is_some() {
            _ = self.0.set(OPEN, &format!("{} {}", keeping.key().map_or("", Key::as_str), end_of(fragment)));
        }
        self.0.remove(UNSAVED);
        if let Some(kept) = keeping.all().find(|kept| kept.is_unsaved)
            && let Some(document) = &kept.contents.document
        {
            let unsaved = Unsaved {
                kind: document.kind(),
                text: document.to_json(),
                attachments: kept.contents.attachments.clone(),
                key: kept.key.as_ref().map(|key| key.as_str().into()),
                fragment: fragment.into(),
            };
            _ = self.0.set(UNSAVED, &serde_json::to_string(&unsaved).unwrap_or_default());
        }
    }

    /// The saved document that this tab had open at this address.
    pub fn open_at(&self, fragment: &str) -> Option<Key> {
        let note = self.0.get(OPEN)?;
        let (key, end) = note.split_once(' ')?;
        Key::parse(key).filter(|_| end == end_of(fragment))
    }

    /// The work that could not be saved, and the fragment of the address at which it was open.
    pub fn unsaved(&self) -> Option<(Document, Origin, String)> {
        let Unsaved { kind, text, attachments, key, fragment } = read_own_json(&self.0.get(UNSAVED)?).ok()?;
        let origin = Origin::Unsaved(key.as_deref().and_then(Key::parse), attachments);
        Some((Document::read(kind, &text).ok()?, origin, fragment))
    }
}
