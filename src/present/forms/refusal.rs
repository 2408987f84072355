//! Why something that was entered is not in force.

use serde::{Deserialize, Serialize};

use crate::broker::Name;
use crate::present::words::{counted, duration};
use crate::scenario::NodeKind;
use crate::sim::{Change, EditError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub reason: String,
    /// What the person could agree to, to have it applied all the same.
    pub offer: Option<Offer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Offer {
    Recreate,
    DropMessages,
}

impl Offer {
    pub fn button(self) -> &'static str {
        match self {
            Self::Recreate => "Recreate",
            Self::DropMessages => "Apply anyway",
        }
    }
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self { reason, offer: None }
    }
}

impl Refusal {
    /// To show beside a field.
    pub fn of(error: &EditError) -> Self {
        match error {
            EditError::Invalid(problem) => format!("Not applied: {}", problem.cause).into(),
            EditError::NeedsRecreate { node, reply_text, messages } => {
                let cost = match messages {
                    0 if node.kind == NodeKind::Queue => ", which drops any messages in it by then".into(),
                    0 => String::new(),
                    _ => format!(", which drops its {}", counted(*messages, "message")),
                };
                let reason = format!(
                    "To change this, {node} must be deleted and declared again{cost}. RabbitMQ says: {reply_text}"
                );
                Self { reason, offer: Some(Offer::Recreate) }
            }
            EditError::DropsMessages { messages, queue } => Self {
                reason: format!("This {}.", drops(*messages, queue)),
                offer: Some(Offer::DropMessages),
            },
            EditError::LeavesRun { .. } | EditError::Busy => format!("Not applied, as {error}.").into(),
        }
    }

    /// The same for a field of several cards, of which the error names only the first that is refused.
    pub fn of_several(error: &EditError) -> Self {
        let EditError::NeedsRecreate { reply_text, messages, .. } = error else { return Self::of(error) };
        let cost = match messages {
            0 => "any messages in them by then".into(),
            _ => counted(*messages, "message"),
        };
        let reason = format!(
            "Each card that this changes must be deleted and declared again, which drops {cost}. RabbitMQ says: {reply_text}"
        );
        Self { reason, offer: Some(Offer::Recreate) }
    }
}

/// What a notice asks before a change is made, and the button that says yes. `None` if a yes would not help.
pub fn question(change: &Change, error: &EditError) -> Option<(String, &'static str)> {
    let (doing, button) = match change {
        Change::Act(_) => ("Acting here first applies your later edits, which", "Go ahead"),
        Change::Edit(_) => ("This change", Offer::DropMessages.button()),
        Change::Undo => ("Undoing this", "Undo anyway"),
        Change::Redo => ("Redoing this", "Redo anyway"),
    };
    match error {
        EditError::Invalid(_) | EditError::Busy => None,
        EditError::NeedsRecreate { node, reply_text, messages } => {
            let cost = match messages {
                0 if node.kind == NodeKind::Queue => " Any messages in it by then will be dropped.".into(),
                0 => String::new(),
                1 => " Its message will be dropped.".into(),
                _ => format!(" Its {messages} messages will be dropped."),
            };
            let text = format!(
                "RabbitMQ cannot change this in place. Delete the {node} and declare it again?{cost} It says: {reply_text}"
            );
            Some((text, Offer::Recreate.button()))
        }
        EditError::DropsMessages { messages, queue } => {
            Some((format!("{doing} {}. Nothing has changed yet.", drops(*messages, queue)), button))
        }
        EditError::LeavesRun { for_time } => {
            let time = duration(for_time.0);
            let text = format!(
                "{doing} would put back the run as it was at {time}, without the messages sent since. Nothing has changed yet."
            );
            Some((text, button))
        }
    }
}

fn drops(messages: u64, queue: &Option<Name>) -> String {
    let cause =
        queue.as_ref().map(|queue| format!(", as the queue {queue} would be deleted")).unwrap_or_default();
    format!("would discard {}{cause}", counted(messages, "message"))
}
