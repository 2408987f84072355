//! Changes to the board.

use super::lesson::{Draft, DraftMsg};
use super::{AppState, Msg, Notice, Outcome, Tone};
use crate::broker::{Name, Version};
use crate::present::forms::{Subject, question};
use crate::present::transport::action_words;
use crate::present::words::counted;
use crate::scenario::{NodeId, Scenario};
use crate::sim::{Change, Edit, EditError};

#[derive(Clone)]
pub enum EditMsg {
    /// If the change would recreate a node or drop messages, a notice asks first.
    Apply(Box<Edit>),
    /// `Apply` for a form, which gets [`Outcome::Invalid`] to show beside its field.
    Try(Box<Edit>),
    /// The node keeps its messages, its wires and the selection.
    Rename(NodeId, Name),
    /// `Apply` for a change that is known to recreate a node. It asks only if that would drop messages.
    Recreating(Box<Edit>),
    SetVersion(Version),
    /// For imported queues that the version refuses as transient and shared.
    OfferWaysOut,
    Undo,
    Redo,
    /// The yes to a question that a change raised.
    Insist(Change),
}

impl From<EditMsg> for Msg {
    fn from(msg: EditMsg) -> Self {
        Self::Edit(msg)
    }
}

impl From<Edit> for Msg {
    fn from(edit: Edit) -> Self {
        EditMsg::Apply(Box::new(edit)).into()
    }
}

impl AppState {
    /// A copy of the board, to change and send back as an [`Edit`].
    pub fn draft(&self) -> Scenario {
        let mut scenario = Scenario::clone(&self.scenario());
        scenario.place_missing();
        scenario
    }

    pub fn can_undo(&self) -> bool {
        self.draft_to_undo().map_or(self.playground.can_undo(), Draft::can_undo)
    }

    pub fn can_redo(&self) -> bool {
        self.draft_to_undo().map_or(self.playground.can_redo(), Draft::can_redo)
    }

    pub(super) fn apply_edit(&mut self, msg: EditMsg) -> Outcome {
        match msg {
            EditMsg::Apply(edit) => self.edit(*edit),
            EditMsg::Try(edit) => self.try_edit(*edit),
            EditMsg::Recreating(edit) => self.edit_recreating(*edit),
            EditMsg::SetVersion(version) => self.set_version(version),
            EditMsg::OfferWaysOut if self.offer_ways_out(&self.draft()) => Outcome::Done,
            EditMsg::OfferWaysOut => Outcome::Refused,
            EditMsg::Rename(node, to) => self.rename(&node, to),
            EditMsg::Undo if self.draft_to_undo().is_some() => self.apply_draft(DraftMsg::Undo),
            EditMsg::Redo if self.draft_to_undo().is_some() => self.apply_draft(DraftMsg::Redo),
            EditMsg::Undo => self.change(Change::Undo, false),
            EditMsg::Redo => self.change(Change::Redo, false),
            EditMsg::Insist(change) => self.change(change, true),
        }
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Outcome {
        self.change(placed(edit), false)
    }

    pub(super) fn try_edit(&mut self, edit: Edit) -> Outcome {
        let change = placed(edit);
        match self.make(&change, false) {
            Ok(()) => Outcome::Done,
            Err(EditError::Invalid(problem)) => Outcome::Invalid(problem),
            Err(error) => self.ask(change, error),
        }
    }

    /// For an edit that is known to recreate a node, such as a fix. It asks only if that would drop messages.
    pub(super) fn edit_recreating(&mut self, edit: Edit) -> Outcome {
        let change = placed(edit);
        match self.make(&change, false) {
            Ok(()) => Outcome::Done,
            Err(EditError::NeedsRecreate { messages: 0, .. }) => self.change(change, true),
            Err(error) => self.ask(change, error),
        }
    }

    /// For a caller that shows the error itself.
    pub(super) fn make_edit(&mut self, edit: Edit) -> Result<(), EditError> {
        let change = placed(edit);
        let made = self.make(&change, false);
        if let (Err(EditError::Invalid(_)), Change::Edit(edit)) = (&made, &change) {
            self.offer_ways_out_of_edit(&edit.scenario);
        }
        made
    }

    pub(super) fn change(&mut self, change: Change, is_agreed: bool) -> Outcome {
        match self.make(&change, is_agreed) {
            Ok(()) => Outcome::Done,
            Err(error) => self.ask(change, error),
        }
    }

    fn make(&mut self, change: &Change, is_agreed: bool) -> Result<(), EditError> {
        let (before, replaced) = (self.scenario(), self.later_actions());
        let playground = self.playground_mut();
        if is_agreed { playground.insist(change.clone()) } else { playground.attempt(change.clone()) }?;
        self.notices.drop_passing();
        self.keep_selection(&before);
        if let (Change::Edit(_), Some(actions), None) = (change, replaced, self.later_actions()) {
            let text = format!(
                "The run goes on from here without what you did later ({actions}). Undo brings that back."
            );
            self.notices.show(Notice::plain(text));
        }
        Ok(())
    }

    /// A selected card stays selected under a new name.
    pub(super) fn keep_selection(&mut self, before: &Scenario) {
        if self.has_several_selected() {
            self.selection = self.selection_of(self.selected_cards().iter().cloned().collect());
        }
        let selected = self.selected_node().cloned().map(Subject::Node);
        if let Some(successor) = selected.and_then(|subject| subject.after_edit(before, &self.scenario())) {
            self.selection = successor.into();
        }
    }

    /// What was done by hand after the playhead, in a few words.
    pub(super) fn later_actions(&self) -> Option<String> {
        let mut actions = self.timeline().later_moves().iter().filter(|later| later.action().is_some());
        let first = action_words(actions.next()?)?;
        Some(match actions.count() as u64 {
            0 => first,
            more => format!("{first} and {}", counted(more, "more action")),
        })
    }

    pub(super) fn ask(&mut self, change: Change, error: EditError) -> Outcome {
        match (question(&change, &error), error) {
            (Some((text, yes)), _) => {
                self.notices.show(Notice::new(Tone::Warn, text).button(yes, EditMsg::Insist(change)));
                Outcome::Refused
            }
            (None, EditError::Invalid(problem)) if matches!(change, Change::Act(_)) => {
                self.refuse(problem.cause)
            }
            (None, EditError::Invalid(_)) if matches!(&change, Change::Edit(edit) if self.offer_ways_out_of_edit(&edit.scenario)) => {
                Outcome::Refused
            }
            (None, EditError::Invalid(problem)) => self.refuse(problem.to_string()),
            (None, error) => self.refuse(format!("Not done, as {error}. Wait for it, or press Cancel.")),
        }
    }

    fn rename(&mut self, node: &NodeId, to: Name) -> Outcome {
        let mut scenario = self.draft();
        scenario.rename(node, &to);
        self.edit(Edit { renamed: Some((node.clone(), to)), ..scenario.into() })
    }
}

fn placed(mut edit: Edit) -> Change {
    edit.scenario.place_missing();
    Change::Edit(Box::new(edit))
}
