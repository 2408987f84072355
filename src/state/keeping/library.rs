//! The documents that a browser has saved. docs/sharing.md lists the keys, which are a stored format.
//!
//! A document's key is written once. Saving adds a new key and only then removes the one it came from, so a
//! failed save harms nothing, and two tabs that edit one document cannot overwrite each other.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use super::{Attachments, Document, Kind};
use crate::scenario::Problem;

/// Where the first release kept its only draft. The first save moves it.
const FIRST_DRAFT: &str = "warren-lesson-draft";
/// Followed by a document's key, it marks that document as deleted, and holds the time.
const BIN: &str = "warren.bin.1.";
const LAST_OPENED: &str = "warren.last";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Blocked,
    Full,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Blocked => "This browser blocks storage",
            Self::Full => "This browser's storage is full",
        })
    }
}

/// One of the browser's stores of text, with the clock and the chance that new keys are made from.
pub trait Storage {
    fn get(&self, key: &str) -> Option<String>;
    fn set(&self, key: &str, value: &str) -> Result<(), Obstacle>;
    fn remove(&self, key: &str);
    fn keys(&self) -> Vec<String>;
    fn now_ms(&self) -> u64;
    fn random(&self) -> u64;
}

/// Where one version of a document is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    text: String,
    pub kind: Kind,
    pub saved_at_ms: u64,
    /// It stays the same from one version to the next.
    pub id: String,
}

fn prefix(kind: Kind) -> &'static str {
    match kind {
        Kind::Playground => "warren.playground.1.",
        Kind::Draft => "warren.draft.1.",
    }
}

impl Key {
    pub fn parse(text: &str) -> Option<Self> {
        if text == FIRST_DRAFT {
            return Some(Self { text: text.into(), kind: Kind::Draft, saved_at_ms: 0, id: "first".into() });
        }
        let kind =
            [Kind::Playground, Kind::Draft].into_iter().find(|&kind| text.starts_with(prefix(kind)))?;
        let (time, rest) = text[prefix(kind).len()..].split_once('.')?;
        let id = rest.split('-').next()?.into();
        Some(Self { text: text.into(), kind, saved_at_ms: time.parse().ok()?, id })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    fn bin_mark(&self) -> String {
        format!("{BIN}{}", self.text)
    }

    fn attachment_prefix(&self) -> String {
        format!("warren.beside.1.{}.", self.id)
    }
}

pub struct Library<S>(pub S);

impl<S: Storage> Library<S> {
    /// The documents that are not in the bin, newest first.
    pub fn keys(&self) -> Vec<Key> {
        let all: BTreeSet<_> = self.0.keys().into_iter().collect();
        let mut keys: Vec<_> = all.iter().filter_map(|text| Key::parse(text)).collect();
        keys.retain(|key| !all.contains(&key.bin_mark()));
        keys.sort_by_key(|key| Reverse(key.saved_at_ms));
        keys
    }

    /// The deleted documents, with the last to be deleted first.
    pub fn bin(&self) -> Vec<Key> {
        let all: BTreeSet<_> = self.0.keys().into_iter().collect();
        let mut keys: Vec<_> = all.iter().filter_map(|text| Key::parse(text.strip_prefix(BIN)?)).collect();
        keys.retain(|key| all.contains(&key.text));
        keys.sort_by_cached_key(|key| Reverse(self.0.get(&key.bin_mark())));
        keys
    }

    /// This version of a document, or else the one that has taken its place.
    pub fn find(&self, key: &Key) -> Option<Key> {
        let versions = self.keys().into_iter().filter(|other| other.id == key.id && other.kind == key.kind);
        versions.min_by_key(|other| other != key)
    }

    /// So that opening a file again makes no second copy.
    pub fn find_same(&self, document: &Document) -> Option<Key> {
        let json = document.to_json();
        self.keys().into_iter().find(|key| self.0.get(&key.text).as_ref() == Some(&json))
    }

    pub fn read(&self, key: &Key) -> Result<Document, Problem> {
        let text =
            self.0.get(&key.text).ok_or_else(|| Problem::new("", "it is no longer in this browser"))?;
        Document::read(key.kind, &text)
    }

    pub fn attachments(&self, key: &Key) -> Attachments {
        let prefix = key.attachment_prefix();
        let read = |full: String| Some((full.strip_prefix(&prefix)?.into(), self.0.get(&full)?.into()));
        self.0.keys().into_iter().filter_map(read).collect()
    }

    /// Saves the next version of a document, or a new document.
    pub fn save(&self, document: &Document, replacing: Option<&Key>) -> Result<Key, Obstacle> {
        self.save_dated(document, self.0.now_ms(), replacing)
    }

    pub(super) fn save_dated(
        &self,
        document: &Document,
        saved_at_ms: u64,
        replacing: Option<&Key>,
    ) -> Result<Key, Obstacle> {
        let kind = document.kind();
        let id = replacing.map_or_else(|| self.0.random().to_string(), |old| old.id.clone());
        let text = format!("{}{saved_at_ms:014}.{id}-{:06}", prefix(kind), self.0.random() % 1_000_000);
        self.0.set(&text, &document.to_json())?;
        if let Some(old) = replacing.filter(|old| old.text != text) {
            self.0.remove(&old.text);
        }
        Ok(Key { text, kind, saved_at_ms, id })
    }

    /// Writes only what differs from `before`, so that what another tab has attached stays.
    pub(super) fn attach(&self, key: &Key, before: &Attachments, now: &Attachments) -> Result<(), Obstacle> {
        let prefix = key.attachment_prefix();
        for name in before.keys().filter(|name| !now.contains_key(*name)) {
            self.0.remove(&format!("{prefix}{name}"));
        }
        let mut changed = now.iter().filter(|(name, text)| before.get(*name) != Some(text));
        changed.try_for_each(|(name, text)| self.0.set(&format!("{prefix}{name}"), text))
    }

    pub(super) fn move_to_bin(&self, key: &Key) -> Result<(), Obstacle> {
        self.0.set(&key.bin_mark(), &format!("{:014}", self.0.now_ms()))
    }

    /// It needs no room, so it cannot fail.
    pub(super) fn restore(&self, key: &Key) {
        self.0.remove(&key.bin_mark());
    }

    pub(super) fn erase(&self, key: &Key) {
        self.0.remove(&key.text);
        self.0.remove(&key.bin_mark());
        let all = self.0.keys();
        if !all.iter().filter_map(|text| Key::parse(text)).any(|other| other.id == key.id) {
            let prefix = key.attachment_prefix();
            all.iter().filter(|text| text.starts_with(&prefix)).for_each(|text| self.0.remove(text));
        }
    }

    /// The playground that a return visit opens.
    pub fn last_opened(&self) -> Option<Key> {
        let noted = self.0.get(LAST_OPENED).and_then(|text| self.find(&Key::parse(&text)?));
        noted.or_else(|| self.keys().into_iter().find(|key| key.kind == Kind::Playground))
    }

    pub(super) fn note_opened(&self, key: &Key) {
        if key.kind == Kind::Playground && self.0.set(LAST_OPENED, &key.text).is_err() {
            self.0.remove(LAST_OPENED);
        }
    }
}
