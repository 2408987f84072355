//! What the buttons in the list of saved documents do.

use super::{Document, Key, Library, Storage};
use crate::present::words::counted;
use crate::state::{Effect, Notice, Tone};

#[derive(Clone, Debug, PartialEq)]
pub enum LibraryAction {
    Rename(Key, String),
    Duplicate(Key),
    /// Moves it to the bin.
    Delete(Key),
    Restore(Key),
    /// Only asks.
    AskToErase(Vec<Key>),
    /// Deletes for good those that are still in the bin.
    Erase(Vec<Key>),
    /// Deletes for good one that the bin had no room for.
    EraseUnbinned(Key),
}

impl<S: Storage> Library<S> {
    /// Gives what there is to say about it.
    pub fn act(&self, action: LibraryAction) -> Option<Notice> {
        self.try_to(action).unwrap_or_else(|cause| Some(Notice::error(cause)))
    }

    fn try_to(&self, action: LibraryAction) -> Result<Option<Notice>, String> {
        match action {
            LibraryAction::Rename(key, title) => {
                let key = self.current(&key)?;
                self.save_titled(&self.readable(&key)?, &title, key.saved_at_ms, Some(&key))?;
            }
            LibraryAction::Duplicate(key) => {
                let original = self.readable(&self.current(&key)?)?;
                self.save_titled(&original, &self.name_for_copy(original.name()), self.0.now_ms(), None)?;
            }
            LibraryAction::Delete(key) => return Ok(Some(self.delete(self.current(&key)?))),
            LibraryAction::Restore(key) => self.restore(&key),
            LibraryAction::AskToErase(keys) => {
                let what = match &keys[..] {
                    [key] => self.name_of(key),
                    _ => format!("the {} in the bin", counted(keys.len() as u64, "item")),
                };
                return Ok(Some(ask_to_erase(&format!("Delete {what}"), LibraryAction::Erase(keys))));
            }
            LibraryAction::Erase(keys) => {
                self.bin().iter().filter(|key| keys.contains(key)).for_each(|key| self.erase(key));
            }
            LibraryAction::EraseUnbinned(key) => self.erase(&key),
        }
        Ok(None)
    }

    /// Another tab may have saved it since its row was drawn.
    fn current(&self, key: &Key) -> Result<Key, String> {
        self.find(key).ok_or_else(|| format!("Another tab has deleted that {}.", key.kind.noun()))
    }

    fn readable(&self, key: &Key) -> Result<Document, String> {
        self.read(key).map_err(|problem| format!("That {} cannot be read: {problem}", key.kind.noun()))
    }

    fn name_for_copy(&self, name: &str) -> String {
        let taken: Vec<_> = self.keys().iter().map(|key| self.name_of(key)).collect();
        let numbered = (2..).map(|number| format!("{name} (copy {number})"));
        [format!("{name} (copy)")]
            .into_iter()
            .chain(numbered)
            .find(|it| !taken.contains(it))
            .unwrap_or_default()
    }

    fn name_of(&self, key: &Key) -> String {
        self.read(key).map_or_else(|_| format!("the {}", key.kind.noun()), |document| document.name().into())
    }

    fn save_titled(
        &self,
        document: &Document,
        title: &str,
        at_ms: u64,
        over: Option<&Key>,
    ) -> Result<Key, String> {
        let titled = document.titled(title);
        if let Document::Playground(scenario) = &titled {
            scenario.validate().map_err(|problem| problem.to_string())?;
        }
        self.save_dated(&titled, at_ms, over)
            .map_err(|obstacle| format!("{obstacle}, so that was not saved."))
    }

    fn delete(&self, key: Key) -> Notice {
        let name = self.name_of(&key);
        match self.move_to_bin(&key) {
            Ok(()) => Notice::plain(format!("Deleted {name}. It is in the bin."))
                .button("Undo", Effect::Library(LibraryAction::Restore(key))),
            Err(obstacle) => ask_to_erase(
                &format!("{obstacle}, so the bin has no room. Delete {name}"),
                LibraryAction::EraseUnbinned(key),
            ),
        }
    }
}

fn ask_to_erase(question: &str, action: LibraryAction) -> Notice {
    Notice::new(Tone::Warn, format!("{question} for good? That cannot be undone."))
        .button("Delete for good", Effect::Library(action))
}
