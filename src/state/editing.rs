//! Changes to the board.

use super::{AppState, Msg, Notice, Outcome, Selection, Tone};
use crate::broker::Name;
use crate::scenario::{NodeId, Scenario};
use crate::sim::{Edit, EditError};

#[derive(Clone)]
pub enum EditMsg {
    /// Where RabbitMQ would refuse the change, a notice says so and offers to recreate the node.
    Apply(Box<Edit>),
    /// `Apply` for a form, which gets [`Outcome::Invalid`] to show beside its field.
    Try(Box<Edit>),
    /// The node keeps its messages, its wires and the selection.
    Rename(NodeId, Name),
    Undo,
    Redo,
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

    pub(super) fn apply_edit(&mut self, msg: EditMsg) -> Outcome {
        match msg {
            EditMsg::Apply(edit) => return self.edit(*edit),
            EditMsg::Try(edit) => return self.try_edit(*edit),
            EditMsg::Rename(node, to) => return self.rename(&node, to),
            EditMsg::Undo => {
                self.playground_mut().undo();
                self.notices.drop_passing();
            }
            EditMsg::Redo => self.playground_mut().redo(),
        }
        Outcome::Done
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Outcome {
        match self.try_edit(edit) {
            Outcome::Invalid(problem) => self.refuse(problem.to_string()),
            outcome => outcome,
        }
    }

    pub(super) fn try_edit(&mut self, mut edit: Edit) -> Outcome {
        edit.scenario.place_missing();
        match self.playground_mut().edit(edit.clone()) {
            Ok(()) => {
                self.notices.drop_passing();
                Outcome::Done
            }
            Err(EditError::Invalid(problem)) => Outcome::Invalid(problem),
            Err(EditError::NeedsRecreate { node, reply_text, messages }) => {
                let cost = match messages {
                    0 => String::new(),
                    1 => " Its message will be dropped.".into(),
                    _ => format!(" Its {messages} messages will be dropped."),
                };
                let text = format!(
                    "RabbitMQ cannot change this in place. Delete the {node} and declare it again?{cost} It says: {reply_text}"
                );
                self.notices
                    .show(Notice::new(Tone::Warn, text).button("Recreate", Edit { recreate: true, ..edit }));
                Outcome::Refused
            }
        }
    }

    fn rename(&mut self, node: &NodeId, to: Name) -> Outcome {
        let mut scenario = self.draft();
        scenario.rename(node, &to);
        let outcome = self.edit(Edit { renamed: Some((node.clone(), to.clone())), ..scenario.into() });
        if outcome.is_done() && self.selected_node() == Some(node) {
            self.select(Selection::Node(NodeId { kind: node.kind, name: to }));
        }
        outcome
    }
}
