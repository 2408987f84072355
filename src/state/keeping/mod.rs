//! Keeping work: which document is open, whether it is saved, and what is said when it is not.
//!
//! No message has to ask for a save. After each one, [`AppState::follow_document`] looks at what is open.

mod actions;
mod document;
mod handover;
mod library;
mod saving;
mod tab;

use std::rc::Rc;

pub use actions::LibraryAction;
pub use document::{Attachments, Document, Kind};
pub use library::{Key, Library, Obstacle, Storage};
pub use saving::{KeepingMsg, Whereabouts};
pub use tab::TabMemory;

use super::{AppState, Effect, LessonSource, NoticeId};

/// The serial of the blank board that stands there until something opens, which is nobody's work.
const PLACEHOLDER: u32 = 0;

/// Where a document came from, which decides when it is first saved.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// A link, the example or a blank board, which is nobody's work until it is edited.
    Fresh,
    /// A file, an import or a new draft, which is saved at once.
    Brought,
    Saved(Key, Attachments),
    /// What this tab could not save before it was reloaded, with the key of its last saved version.
    Unsaved(Option<Key>, Attachments),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveStatus {
    Untouched,
    Saving,
    Saved,
    Failed,
    /// Another tab has saved a later version in its place.
    Superseded,
    Deleted,
}

/// While this stays the same, the same thing is open. A lesson or a draft opens one board after another.
#[derive(Clone, PartialEq)]
enum Identity {
    Board(u32),
    Draft(u32),
    Lesson(LessonSource),
    Demonstration(u32),
}

#[derive(Clone, Default, PartialEq)]
struct Contents {
    /// Neither a lesson that is being played nor a demonstration is a document.
    document: Option<Document>,
    attachments: Attachments,
}

#[derive(Default)]
struct Kept {
    serial: u32,
    contents: Contents,
    /// As it was last saved, or as it was opened if that needs no saving.
    safe: Contents,
    is_unsaved: bool,
    key: Option<Key>,
    whereabouts: Whereabouts,
}

impl Kept {
    fn compare(&mut self) {
        self.is_unsaved = self.contents.document.is_some() && self.contents != self.safe;
    }

    fn is_board(&self, document: Option<&Document>) -> bool {
        match (&self.contents.document, document) {
            (Some(Document::Playground(own)), Some(Document::Playground(other))) => Rc::ptr_eq(own, other),
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Keeping {
    identity: Option<Identity>,
    open: Kept,
    /// Documents that gave way without a question, as a board does to a demonstration.
    set_aside: Vec<Kept>,
    serials: u32,
    /// Goes up at each change, so that a timer can tell whether it was the last to be set.
    changes: u32,
    /// The count of changes for which a save was last asked for.
    changes_scheduled: u32,
    /// The serial of the last document that was noted as opened.
    noted: u32,
    /// Why the last save failed, and the notice that says so.
    failure: Option<(Obstacle, NoticeId)>,
    /// Goes up whenever the list of saved documents may have changed.
    pub library_revision: u32,
}

impl Keeping {
    /// It differs for each document or lesson that is opened.
    pub fn serial(&self) -> u32 {
        self.open.serial
    }

    pub fn changes(&self) -> u32 {
        self.changes
    }

    pub fn document(&self) -> Option<&Document> {
        self.open.contents.document.as_ref()
    }

    /// Where the open document was last saved.
    pub fn key(&self) -> Option<&Key> {
        self.open.key.as_ref()
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        self.failure.map(|(obstacle, _)| obstacle)
    }

    pub fn status(&self) -> SaveStatus {
        match (self.unsaved().next(), &self.open.key, &self.open.whereabouts) {
            (Some(_), ..) if self.failure.is_some() => SaveStatus::Failed,
            (Some(_), ..) => SaveStatus::Saving,
            (None, None, _) => SaveStatus::Untouched,
            (None, _, Whereabouts::Superseded) => SaveStatus::Superseded,
            (None, _, Whereabouts::Deleted) => SaveStatus::Deleted,
            (None, _, Whereabouts::InPlace | Whereabouts::Renamed(..)) => SaveStatus::Saved,
        }
    }

    /// The work that would be lost if the page went now.
    pub fn unsaved(&self) -> impl Iterator<Item = &Document> {
        self.all().filter(|kept| kept.is_unsaved).filter_map(|kept| kept.contents.document.as_ref())
    }

    pub fn attachments(&self) -> &Attachments {
        &self.open.contents.attachments
    }

    pub fn attachment(&self, name: &str) -> Option<&str> {
        self.open.contents.attachments.get(name).map(|text| &**text)
    }

    /// Keeps a text with the open document, or removes it.
    pub(super) fn attach(&mut self, name: &str, text: Option<String>) {
        if self.attachment(name) == text.as_deref() {
            return;
        }
        match text {
            Some(text) => self.open.contents.attachments.insert(name.into(), text.into()),
            None => self.open.contents.attachments.remove(name),
        };
        self.note_change();
    }

    fn all(&self) -> impl Iterator<Item = &Kept> {
        [&self.open].into_iter().chain(&self.set_aside)
    }

    fn note_change(&mut self) {
        self.open.compare();
        self.changes += 1;
    }

    fn new_kept(&mut self, document: Option<Document>, origin: Origin) -> Kept {
        self.serials += 1;
        let (key, attachments, is_safe) = match origin {
            Origin::Fresh => (None, Attachments::new(), true),
            Origin::Brought => (None, Attachments::new(), false),
            Origin::Saved(key, attachments) => (Some(key), attachments, true),
            Origin::Unsaved(key, attachments) => (key, attachments, false),
        };
        let contents = Contents { document, attachments };
        let safe = if is_safe { contents.clone() } else { Contents::default() };
        Kept { serial: self.serials, contents, safe, key, ..Kept::default() }
    }
}

impl AppState {
    /// What Save as a file saves: the draft in the lesson editor, or else the board.
    pub fn document(&self) -> Document {
        self.keeping.document().cloned().unwrap_or_else(|| Document::Playground(self.scenario()))
    }

    fn on_screen(&self) -> (Identity, Option<Document>) {
        match (self.lessons.draft(), &self.lesson) {
            (Some(draft), _) => {
                (Identity::Draft(self.lessons.drafts_opened), Some(Document::Draft(draft.lesson.clone())))
            }
            (None, Some(source)) => (Identity::Lesson(source.clone()), None),
            (None, None) if self.is_demonstrating() => (Identity::Demonstration(self.opened), None),
            (None, None) => {
                (Identity::Board(self.opened), Some(Document::Playground(self.playground.document())))
            }
        }
    }

    /// Starts to keep what has just been opened. Whatever was there before is saved, or has been given up.
    pub(super) fn begin_document(&mut self, origin: Origin) {
        let (identity, document) = self.on_screen();
        self.keeping.set_aside.clear();
        self.keeping.open = self.keeping.new_kept(document, origin);
        self.keeping.identity = Some(identity);
        self.clear_failure();
        self.save_at_once();
    }

    /// Notices an edit, or that something else is open. It runs after every message.
    pub(super) fn follow_document(&mut self) {
        let (identity, document) = self.on_screen();
        let keeping = &mut self.keeping;
        if keeping.identity.as_ref() == Some(&identity) {
            if std::mem::replace(&mut keeping.open.contents.document, document.clone()) != document {
                keeping.note_change();
            }
        } else if let Some(left) = keeping.identity.replace(identity) {
            // The address goes on naming the board that a demonstration came from.
            if !self.is_demonstrating() && !matches!(left, Identity::Demonstration(_)) {
                self.leave_address();
            }
            self.switch_document(document);
        } else {
            keeping.open = Kept { serial: PLACEHOLDER, ..keeping.new_kept(document, Origin::Fresh) };
        }
    }

    /// Asks for a save of whatever the last message changed.
    pub(super) fn schedule_save(&mut self) {
        let changes = self.keeping.changes;
        if std::mem::replace(&mut self.keeping.changes_scheduled, changes) != changes && !self.options.framed
        {
            self.perform(Effect::SaveSoon(changes));
        }
    }

    fn switch_document(&mut self, document: Option<Document>) {
        let keeping = &mut self.keeping;
        let next = match keeping.set_aside.iter().position(|kept| kept.is_board(document.as_ref())) {
            Some(returning) => keeping.set_aside.remove(returning),
            None if matches!(document, Some(Document::Draft(_))) => {
                keeping.new_kept(document, Origin::Brought)
            }
            None => keeping.new_kept(document, Origin::Fresh),
        };
        let left = std::mem::replace(&mut keeping.open, next);
        if left.is_unsaved || left.key.is_some() {
            keeping.set_aside.push(left);
        }
        self.save_at_once();
    }

    fn save_at_once(&mut self) {
        self.keeping.note_change();
        self.keeping.changes_scheduled = self.keeping.changes;
        if !self.options.framed {
            self.perform(Effect::Save);
        }
    }

    fn clear_failure(&mut self) {
        if let Some((_, notice)) = self.keeping.failure.take() {
            self.notices.remove(notice);
        }
    }
}
