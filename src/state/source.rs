//! The scenario as text: what has been typed over it stays until it is applied or reverted.

use super::{AppState, Dialog, Msg, Outcome};
use crate::scenario::{Scenario, checksum};

const TYPED: &str = "source";
/// A checksum of the board's text when the typing began.
const TYPED_OVER: &str = "source-over";

#[derive(Default)]
pub struct SourceState {
    /// The design that was applied, while a notice asks whether to go ahead, and the revision at the time.
    awaited: Option<(Scenario, u32)>,
}

#[derive(Clone)]
pub enum SourceMsg {
    Type(String),
    Revert,
    Apply,
}

impl From<SourceMsg> for Msg {
    fn from(msg: SourceMsg) -> Self {
        Self::Source(msg)
    }
}

fn mark_of(text: &str) -> String {
    checksum(text.as_bytes()).to_string()
}

impl AppState {
    pub fn typed_source(&self) -> Option<&str> {
        self.keeping.attachment(TYPED)
    }

    /// Whether applying the typed text would also take back edits made since. `board_text` is the board's source.
    pub fn source_is_overtaken(&self, board_text: &str) -> bool {
        self.keeping.attachment(TYPED_OVER).is_some_and(|over| over != mark_of(board_text))
    }

    pub(super) fn apply_source(&mut self, msg: SourceMsg) -> Outcome {
        // The question was about the text as it was.
        if self.source.awaited.take().is_some() {
            self.notices.drop_passing();
        }
        match msg {
            SourceMsg::Type(text) => self.type_source(text),
            SourceMsg::Revert => self.forget_source(),
            SourceMsg::Apply => return self.apply_typed_source(),
        }
        Outcome::Done
    }

    fn type_source(&mut self, text: String) {
        let board_text = self.scenario().write();
        if text == board_text {
            return self.forget_source();
        }
        if self.typed_source().is_none() {
            self.keeping.attach(TYPED_OVER, Some(mark_of(&board_text)));
        }
        self.keeping.attach(TYPED, Some(text));
    }

    fn apply_typed_source(&mut self) -> Outcome {
        let outcome = match self.typed_source().map(Scenario::read) {
            None => Outcome::Done,
            Some(Err(problem)) => Outcome::Invalid(problem),
            Some(Ok(mut scenario)) => {
                scenario.place_missing();
                let outcome = self.try_edit(scenario.clone().into());
                self.source.awaited = (outcome == Outcome::Refused).then_some((scenario, self.revision));
                outcome
            }
        };
        if outcome.is_done() {
            self.finish_source();
        }
        outcome
    }

    /// Notices that the user has agreed to what Apply asked. It runs after every message.
    pub(super) fn follow_source(&mut self) {
        let answered = self.source.awaited.take_if(|(_, revision)| *revision != self.revision);
        match answered {
            Some((awaited, _)) if awaited == *self.scenario() => self.finish_source(),
            Some((awaited, _)) => self.source.awaited = Some((awaited, self.revision)),
            None => {}
        }
    }

    fn finish_source(&mut self) {
        self.forget_source();
        self.dialog.take_if(|dialog| *dialog == Dialog::Source);
    }

    fn forget_source(&mut self) {
        self.keeping.attach(TYPED, None);
        self.keeping.attach(TYPED_OVER, None);
    }
}
