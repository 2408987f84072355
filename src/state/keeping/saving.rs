//! Writing the open document to the library, and hearing what other tabs have done to it.

use super::{Attachments, Document, Keeping, Kept, Key, Library, Obstacle, Storage};
use crate::scenario::Scenario;
use crate::state::{AppState, Effect, Msg, Notice, Tone};

/// What has become of the saved version of a document.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Whereabouts {
    #[default]
    InPlace,
    /// It has a new key, and differs only in its title.
    Renamed(Key, Document),
    Superseded,
    Deleted,
}

/// What one save did.
pub struct Written {
    serial: u32,
    /// Where the document now is, if it could be written.
    key: Option<Key>,
    /// What stopped the document or its attachments.
    obstacle: Option<Obstacle>,
}

pub enum KeepingMsg {
    /// From [`Keeping::locate`].
    Located(Whereabouts),
    /// From [`Keeping::save`].
    Saved(Vec<Written>),
    /// Downloads whatever is not saved.
    DownloadUnsaved,
}

impl From<KeepingMsg> for Msg {
    fn from(msg: KeepingMsg) -> Self {
        Self::Keeping(msg)
    }
}

impl Keeping {
    /// Looks for the saved version of the open document.
    pub fn locate(&self, library: &Library<impl Storage>) -> KeepingMsg {
        let Some(key) = &self.open.key else { return KeepingMsg::Located(Whereabouts::InPlace) };
        let is_only_renamed = |theirs: &Document| match &self.open.safe.document {
            Some(ours @ Document::Playground(_)) => ours.titled(theirs.title()) == *theirs,
            _ => false,
        };
        KeepingMsg::Located(match library.find(key) {
            None => Whereabouts::Deleted,
            Some(found) if found == *key => Whereabouts::InPlace,
            Some(found) => match library.read(&found) {
                Ok(theirs) if is_only_renamed(&theirs) => Whereabouts::Renamed(found, theirs),
                _ => Whereabouts::Superseded,
            },
        })
    }

    /// Writes whatever is not saved.
    pub fn save(&self, library: &Library<impl Storage>) -> KeepingMsg {
        let written: Vec<_> =
            self.all().filter(|kept| kept.is_unsaved).filter_map(|kept| kept.write(library)).collect();
        let just_saved =
            written.iter().find(|it| it.serial == self.open.serial).and_then(|it| it.key.as_ref());
        if let Some(key) = just_saved.or(self.key().filter(|_| self.noted != self.serial())) {
            library.note_opened(key);
        }
        KeepingMsg::Saved(written)
    }
}

impl Kept {
    fn write(&self, library: &Library<impl Storage>) -> Option<Written> {
        let document = self.contents.document.as_ref()?;
        // A version that another tab has replaced or deleted is not ours to follow: this one becomes a copy.
        let own = self.key.clone().filter(|key| library.keys().contains(key));
        let attached = match &own {
            Some(_) if self.safe.document.is_some() => self.safe.attachments.clone(),
            Some(key) => library.attachments(key),
            None => Attachments::new(),
        };
        let key = match own {
            Some(key) if self.contents.document == self.safe.document => Ok(key),
            own => library.save(document, own.as_ref()),
        };
        let whole = key.clone().and_then(|key| library.attach(&key, &attached, &self.contents.attachments));
        Some(Written { serial: self.serial, key: key.ok(), obstacle: whole.err() })
    }
}

impl AppState {
    pub(in crate::state) fn apply_keeping(&mut self, msg: KeepingMsg) {
        match msg {
            KeepingMsg::Located(Whereabouts::Renamed(key, document)) => self.follow_rename(key, document),
            KeepingMsg::Located(whereabouts) => self.keeping.open.whereabouts = whereabouts,
            KeepingMsg::Saved(written) => self.hear_saved(written),
            KeepingMsg::DownloadUnsaved => {
                for (name, text) in self.keeping.unsaved().map(Document::file).collect::<Vec<_>>() {
                    self.perform(Effect::Download { name, text });
                }
            }
        }
    }

    fn follow_rename(&mut self, key: Key, renamed: Document) {
        let open = &mut self.keeping.open;
        let is_retitled_here = open.contents.document.as_ref().map(Document::title)
            != open.safe.document.as_ref().map(Document::title);
        let title = renamed.title().to_owned();
        (open.key, open.safe.document, open.whereabouts) = (Some(key), Some(renamed), Whereabouts::InPlace);
        self.keeping.note_change();
        if !is_retitled_here {
            self.edit_exactly(Scenario { title, ..Scenario::clone(&self.playground.document()) });
        }
    }

    /// Unlike the user's edits, it places no cards, which would be a change to save.
    fn edit_exactly(&mut self, scenario: Scenario) {
        _ = self.playground_mut().edit(scenario.into());
    }

    fn hear_saved(&mut self, written: Vec<Written>) {
        self.keeping.library_revision += 1;
        self.keeping.noted = self.keeping.serial();
        let obstacle = written.iter().find_map(|it| it.obstacle);
        for Written { serial, key, obstacle } in written {
            let Keeping { open, set_aside, .. } = &mut self.keeping;
            let kept = [open].into_iter().chain(set_aside).find(|kept| kept.serial == serial);
            let (Some(kept), Some(key)) = (kept, key) else { continue };
            let is_copy = kept.key.as_ref().is_some_and(|old| old.id != key.id);
            if std::mem::take(&mut kept.whereabouts) != Whereabouts::Deleted && is_copy {
                let noun = key.kind.noun();
                let text = format!("Another tab has changed this {noun}. Yours is saved as a separate copy.");
                self.notices.show(Notice::new(Tone::Warn, text));
            }
            kept.key = Some(key);
            // With nothing known to be safe, the next save compares its attachments with the stored ones.
            kept.safe = if obstacle.is_none() { kept.contents.clone() } else { Default::default() };
            kept.compare();
        }
        match obstacle {
            None => self.clear_failure(),
            Some(obstacle) if self.keeping.failure.is_none() => {
                let text = format!("{obstacle}, so your changes are not saved. You can carry on.");
                let notice =
                    Notice::new(Tone::Warn, text).button("Save as a file", KeepingMsg::DownloadUnsaved);
                self.keeping.failure = Some((obstacle, self.notices.show(notice.sticky())));
            }
            Some(_) => {}
        }
    }
}
