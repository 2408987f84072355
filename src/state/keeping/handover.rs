//! What a page hands to the next release of itself across a reload, without the browser's storage.
//!
//! One release writes it and a later one reads it, so it is a stored format. Its `state` is that of `getState`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Attachments, Key, Origin};
use crate::scenario::read_own_json;
use crate::state::AppState;
use crate::state::host::Load;

#[derive(Serialize, Deserialize)]
struct Handover {
    state: Value,
    key: Option<String>,
    is_unsaved: bool,
    attachments: Attachments,
}

impl AppState {
    /// The board with its run, or the lesson or draft, and whatever is typed beside it.
    pub fn handover(&self) -> String {
        let (mut state, open) = (self.whole_state(), &self.keeping.open);
        // A tab finds its options in its address again, but a frame had some from its host.
        if self.options.framed {
            state["options"] = self.page_options();
        }
        let handover = Handover {
            state,
            key: open.key.as_ref().map(|key| key.as_str().into()),
            // A lesson is no document, and this is the origin that keeps its attachments.
            is_unsaved: open.is_unsaved || open.contents.document.is_none(),
            attachments: open.contents.attachments.clone(),
        };
        serde_json::to_string(&handover).unwrap_or_default()
    }
}

impl Load {
    pub fn of_handover(text: &str) -> Option<Self> {
        let Handover { state, key, is_unsaved, attachments } = read_own_json(text).ok()?;
        let origin = match (key.as_deref().and_then(Key::parse), is_unsaved) {
            (key, true) => Origin::Unsaved(key, attachments),
            (Some(key), false) => Origin::Saved(key, attachments),
            (None, false) => Origin::Fresh,
        };
        let mut load = Self::read(&state).ok()?;
        load.origin = origin;
        Some(load)
    }
}
