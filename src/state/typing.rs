//! Text that has been typed into a field and is not in force yet.
//!
//! Such text is never dropped unless the person takes it back, or changes the same setting in another way.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{AppState, Msg, Selection};
use crate::present::forms::{self, Control, Names, Refusal, Row, Subject};
use crate::scenario::Scenario;

const NOT_ENTERED: &str = "Typed, but not entered. Enter applies it, and Escape takes it back.";

/// Which field some text was typed into.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// A row of a form, by its key.
    Setting(Subject, String),
    /// Any other field that can be found again, by a key of its owner's choosing.
    Named(String),
    /// A field that is known only while it is on screen.
    Passing(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    pub place: Place,
    pub label: String,
    pub text: String,
    /// The value in force, which the text would replace.
    pub over: String,
    /// `None` while it is still being typed.
    pub refusal: Option<Refusal>,
}

impl Pending {
    /// Otherwise it is only an error beside a button, or beside a list that went back to the value in force.
    fn is_work(&self) -> bool {
        self.text != self.over || self.refusal.as_ref().is_some_and(|refusal| refusal.offer.is_some())
    }

    /// Such as "Message TTL (ms) of queue emails".
    pub fn name(&self) -> String {
        match &self.place {
            Place::Setting(subject, _) => format!("{} of {}", self.label, subject.name()),
            Place::Named(_) | Place::Passing(_) => self.label.clone(),
        }
    }
}

#[derive(Default)]
pub struct Typing {
    pending: Vec<Pending>,
    /// The board that the pending settings were last checked against.
    board: Rc<Scenario>,
    has_changed: bool,
}

#[derive(Clone)]
pub enum TypingMsg {
    /// Takes the place of whatever was pending in its field.
    Keep(Pending),
    Discard(Place),
    /// Enters text in a row of a form, or presses its button.
    Enter {
        subject: Subject,
        row: Row,
        text: String,
    },
    /// Enters a pending setting again, with a yes to what its refusal offered.
    Agree(Place),
}

impl From<TypingMsg> for Msg {
    fn from(msg: TypingMsg) -> Self {
        Self::Typing(msg)
    }
}

impl Typing {
    pub fn at(&self, place: &Place) -> Option<&Pending> {
        self.pending.iter().find(|pending| pending.place == *place)
    }

    /// What was entered but not applied, oldest first.
    pub fn refused(&self) -> impl Iterator<Item = &Pending> {
        self.pending.iter().filter(|pending| pending.refusal.is_some() && pending.is_work())
    }

    /// What the header says in place of "saved", while anything typed is not in force.
    pub fn status(&self) -> Option<String> {
        match self.refused().count() {
            0 => self.pending.iter().any(Pending::is_work).then(|| "editing…".into()),
            count => Some(format!("{count} not applied")),
        }
    }

    /// What should come back after a reload, if that may have changed since the last call.
    pub(super) fn take_changes(&mut self) -> Option<Vec<Pending>> {
        let lasts = |pending: &&Pending| pending.is_work() && !matches!(pending.place, Place::Passing(_));
        std::mem::take(&mut self.has_changed).then(|| self.pending.iter().filter(lasts).cloned().collect())
    }

    /// Takes what was stored with a document in place of what belonged to the last one.
    pub(super) fn restore(&mut self, stored: Vec<Pending>) {
        self.pending.retain(|pending| matches!(pending.place, Place::Passing(_)));
        for mut pending in stored {
            pending.refusal.get_or_insert_with(|| NOT_ENTERED.to_string().into());
            self.keep(pending);
        }
        self.has_changed = false;
    }

    /// Pending settings belong to one board.
    pub(super) fn leave_board(&mut self) {
        self.has_changed = true;
        self.pending.retain(|pending| !matches!(pending.place, Place::Setting(..)));
    }

    /// Keeps pending settings with their cards through renames, and drops those that an edit has overtaken.
    pub(super) fn follow(&mut self, board: Rc<Scenario>) {
        let before = std::mem::replace(&mut self.board, board.clone());
        if Rc::ptr_eq(&before, &board) || self.pending.is_empty() {
            return;
        }
        self.has_changed = true;
        let mut scratch = Scenario::clone(&board);
        self.pending.retain_mut(|pending| {
            let is_work = pending.is_work();
            let Place::Setting(subject, key) = &mut pending.place else { return true };
            let Some(successor) = subject.after_edit(&before, &board).filter(|_| is_work) else {
                return false;
            };
            *subject = successor;
            let rows = forms::rows(&mut scratch, subject, &Names::default());
            rows.iter().any(|row| row.key == *key && row.value == pending.over)
        });
    }

    fn keep(&mut self, pending: Pending) {
        self.take(&pending.place);
        self.pending.push(pending);
    }

    fn take(&mut self, place: &Place) -> Option<Pending> {
        self.has_changed = true;
        self.pending.extract_if(.., |pending| pending.place == *place).next()
    }
}

impl AppState {
    pub(super) fn apply_typing(&mut self, msg: TypingMsg) {
        match msg {
            TypingMsg::Keep(pending) => self.typing.keep(pending),
            TypingMsg::Discard(place) => _ = self.typing.take(&place),
            TypingMsg::Enter { subject, row, text } => self.enter_row(subject, row, text),
            TypingMsg::Agree(place) => {
                if let Some(pending) = self.typing.take(&place) {
                    self.enter_with_others(pending, true);
                }
            }
        }
    }

    fn enter_row(&mut self, subject: Subject, row: Row, text: String) {
        let place = Place::Setting(subject, row.key);
        self.typing.take(&place);
        let entered =
            Pending { place: place.clone(), label: row.label, text, over: row.value, refusal: None };
        self.enter_with_others(entered, false);
        // A tick box or a list goes back to what is in force, unless the change only waits for a yes.
        if matches!(row.control, Control::Flag | Control::Choice)
            && let Some(refused) = self.typing.pending.iter_mut().find(|pending| pending.place == place)
            && refused.refusal.as_ref().is_some_and(|refusal| refusal.offer.is_none())
        {
            refused.text.clone_from(&refused.over);
        }
    }

    /// What was refused before may be fine now: a dead-letter key, once there is a dead-letter exchange.
    fn enter_with_others(&mut self, pending: Pending, agreed: bool) {
        let Some(subject) = self.enter_setting(pending, agreed) else { return };
        let is_its = |pending: &&Pending| matches!(&pending.place, Place::Setting(of, _) if *of == subject);
        for place in self.typing.refused().filter(is_its).map(|it| it.place.clone()).collect::<Vec<_>>() {
            if let Some(other) = self.typing.take(&place) {
                self.enter_setting(other, agreed);
            }
        }
    }

    /// Gives the subject as it is called afterwards, unless the text was refused and is pending again.
    fn enter_setting(&mut self, pending: Pending, agreed: bool) -> Option<Subject> {
        let Place::Setting(subject, key) = &pending.place else { return None };
        let (before, was_selected) = (self.draft(), self.selection == subject.clone().into());
        let outcome = forms::enter(before.clone(), subject, key, &pending.text).map_err(Refusal::from);
        let outcome = outcome.and_then(|forms::Entered { mut edit, successor }| {
            edit.recreate |= agreed;
            if edit.scenario != before {
                let explain =
                    if matches!(subject, Subject::Several(_)) { Refusal::of_several } else { Refusal::of };
                self.make_edit(edit).map_err(|error| explain(&error))?;
            }
            Ok(successor)
        });
        match outcome {
            Ok(successor) => {
                self.typing.follow(self.scenario());
                if successor != *subject && was_selected {
                    self.select(successor.into());
                }
                subject.after_edit(&before, &self.scenario())
            }
            Err(refusal) => {
                self.typing.keep(Pending { refusal: Some(refusal), ..pending });
                None
            }
        }
    }

    /// What the Inspect tab shows the settings of, when no message or count is selected.
    pub fn subject(&self) -> Subject {
        let subject = match &self.selection {
            Selection::Node(node) => Subject::Node(node.clone()),
            Selection::Several(nodes) => Subject::Several(nodes.clone()),
            Selection::Binding(binding) => Subject::Binding(binding.clone()),
            Selection::None | Selection::Message(..) | Selection::Count(_) | Selection::Results => {
                Subject::Scenario
            }
        };
        if subject.index_in(&self.scenario()).is_some() { subject } else { Subject::Scenario }
    }
}

impl From<Subject> for Selection {
    fn from(subject: Subject) -> Self {
        match subject {
            Subject::Scenario => Self::None,
            Subject::Node(node) => Self::Node(node),
            Subject::Several(nodes) => Self::Several(nodes),
            Subject::Binding(binding) => Self::Binding(binding),
        }
    }
}
