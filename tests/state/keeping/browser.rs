//! Tabs that share a storage in memory, and perform the effects that concern it as the page does.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use warren::scenario::Scenario;
use warren::sim::Edit;
use warren::state::keeping::{Document, Key, Library, Obstacle, Origin, Storage, TabMemory};
use warren::state::opening::{Content, Incoming, OpenMsg};
use warren::state::{AppState, Effect, Msg, Outcome};

#[derive(Clone, Default)]
pub struct Memory {
    pub items: Rc<RefCell<BTreeMap<String, String>>>,
    pub is_full: Rc<Cell<bool>>,
    ticks: Rc<Cell<u64>>,
}

impl Storage for Memory {
    fn get(&self, key: &str) -> Option<String> {
        self.items.borrow().get(key).cloned()
    }

    fn set(&self, key: &str, value: &str) -> Result<(), Obstacle> {
        if self.is_full.get() {
            return Err(Obstacle::Full);
        }
        self.items.borrow_mut().insert(key.into(), value.into());
        Ok(())
    }

    fn remove(&self, key: &str) {
        self.items.borrow_mut().remove(key);
    }

    fn keys(&self) -> Vec<String> {
        self.items.borrow().keys().cloned().collect()
    }

    fn now_ms(&self) -> u64 {
        self.ticks.replace(self.ticks.get() + 1)
    }

    fn random(&self) -> u64 {
        self.now_ms()
    }
}

pub struct Tab {
    pub state: AppState,
    pub library: Library<Memory>,
    pub memory: TabMemory<Memory>,
    /// The effects that do not concern storage.
    pub effects: Vec<Effect>,
}

pub fn board(title: &str) -> Content {
    Content::board(Scenario { title: title.into(), ..Scenario::default() })
}

impl Tab {
    pub fn new(storage: &Memory) -> Self {
        let (library, memory) = (Library(storage.clone()), TabMemory(Memory::default()));
        Self { state: AppState::default(), library, memory, effects: Vec::new() }
    }

    /// A tab that has opened a board with this title and added the queue `first`.
    pub fn editing(storage: &Memory, title: &str) -> Self {
        let mut tab = Self::new(storage);
        tab.offer(board(title).into());
        tab.add_queue("first");
        tab
    }

    pub fn send(&mut self, msg: impl Into<Msg>) -> Outcome {
        let outcome = self.state.apply(msg);
        for effect in self.state.take_effects() {
            match effect {
                Effect::Save | Effect::SaveSoon(_) => self.save(),
                Effect::Library(action) => {
                    let notice = self.library.act(action);
                    self.save();
                    notice.map(|notice| self.send(notice));
                }
                other => self.effects.push(other),
            }
        }
        outcome
    }

    pub fn save(&mut self) {
        self.send(self.state.keeping.locate(&self.library));
        self.send(self.state.keeping.save(&self.library));
        self.memory.remember(&self.state);
    }

    pub fn offer(&mut self, incoming: Incoming) -> Outcome {
        self.send(OpenMsg::Offer(Box::new(incoming)))
    }

    pub fn open_saved(&mut self, key: &Key) {
        let origin = Origin::Saved(key.clone(), self.library.attachments(key));
        self.offer(Incoming { origin, ..Content::Document(self.library.read(key).unwrap()).into() });
    }

    pub fn reload(&mut self) {
        self.state = AppState::default();
        self.save();
        match self.memory.unsaved() {
            Some((document, origin, _)) => {
                _ = self.offer(Incoming { origin, ..Content::Document(document).into() })
            }
            None => self.open_saved(&self.library.find(&self.memory.open_at("").unwrap()).unwrap()),
        }
    }

    pub fn add_queue(&mut self, name: &str) {
        let mut scenario = self.state.draft();
        scenario.queues.push(serde_json::from_value(serde_json::json!({ "name": name })).unwrap());
        assert_eq!(self.send(Edit::from(scenario)), Outcome::Done);
    }

    pub fn key(&self) -> Key {
        self.state.keeping.key().unwrap().clone()
    }

    pub fn queues(&self) -> Vec<String> {
        self.state.scenario().queues.iter().map(|queue| queue.name.to_string()).collect()
    }

    pub fn saved_titles(&self) -> Vec<String> {
        let documents = self.library.keys().into_iter().map(|key| self.library.read(&key).unwrap());
        documents.map(|document: Document| document.title().into()).collect()
    }

    pub fn notices(&self) -> String {
        self.state.notices.iter().map(|(_, notice)| notice.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    pub fn press_last_notice(&mut self) {
        let (id, _) = self.state.notices.iter().last().unwrap();
        self.send(Msg::PressNotice(id, 0));
    }
}
