//! Which buttons a step offers, and which of them an action needs.

use serde_json::json;

use super::{Move, Step};
use crate::scenario::NodeKind;
use crate::sim::{Action, Verb};

/// A delivery has its menu of other ways to settle only when two of these are on.
const SETTLING: [Verb; 3] = [Verb::Ack, Verb::Nack, Verb::Reject];

/// A verb as a file spells it, such as `ack-twice`.
pub fn verb_word(verb: Verb) -> String {
    json!(verb).as_str().unwrap_or_default().into()
}

pub fn verb_named(word: &str) -> Option<Verb> {
    serde_json::from_value(word.into()).ok()
}

/// The page has one Crash button for both kinds of client.
pub(super) fn button_for(verb: Verb) -> Verb {
    if matches!(verb, Verb::ConsumerCrash | Verb::PublisherCrash) { Verb::Crash } else { verb }
}

/// The kinds of card that a verb can be aimed at. The broker's faults have none.
pub fn target_kinds(verb: Verb) -> Vec<NodeKind> {
    match (verb, verb.fault()) {
        (_, Some(fault)) => fault.target_kind().into_iter().collect(),
        (Verb::Publish, _) => vec![NodeKind::Publisher],
        (Verb::Crash | Verb::Restart, _) => vec![NodeKind::Consumer, NodeKind::Publisher, NodeKind::Program],
        (Verb::Run, _) => vec![NodeKind::Program],
        (Verb::Purge | Verb::Get | Verb::ReplicaUp, _) => vec![NodeKind::Queue],
        _ => vec![NodeKind::Consumer],
    }
}

/// Whether only a consumer that works by hand has a button for it.
pub(super) fn is_by_hand(verb: Verb) -> bool {
    SETTLING.contains(&verb) || matches!(verb, Verb::Work | Verb::AckTwice | Verb::AckOnAnotherChannel)
}

/// Whether it is among a delivery's other ways to settle, and not a button of its own.
pub fn is_in_settling_menu(action: &Action) -> bool {
    match action.action {
        Verb::Ack => action.multiple,
        Verb::Nack => action.multiple || action.requeue == Some(false),
        Verb::Reject => action.requeue == Some(true),
        _ => false,
    }
}

fn offers(controls: &[Verb], action: &Action) -> bool {
    let has_menu = SETTLING.iter().filter(|verb| controls.contains(verb)).count() > 1;
    controls.contains(&button_for(action.action)) && (has_menu || !is_in_settling_menu(action))
}

/// Turns on whatever the moves need.
pub(super) fn add_controls(controls: &mut Vec<Verb>, moves: &[Move]) {
    for next in moves {
        let Move::Do(action) = next else { continue };
        for verb in [button_for(action.action), Verb::Nack, Verb::Reject] {
            if !offers(controls, action) && !controls.contains(&verb) {
                controls.push(verb);
            }
        }
    }
}

impl Step {
    /// The buttons that are on.
    pub fn controls(&self) -> Vec<Verb> {
        let mut controls: Vec<_> = self.controls.iter().flatten().copied().map(button_for).collect();
        if self.controls.is_none() {
            add_controls(&mut controls, &self.solution);
            controls.extend(self.program.iter().flat_map(|_| [Verb::Run, Verb::Crash]));
        }
        controls
    }

    /// Whether the learner has the means to make this move.
    pub(super) fn offers(&self, next: &Move) -> bool {
        match next {
            Move::Do(action) => offers(&self.controls(), action),
            Move::Set { path, to } => {
                self.edit
                    || self
                        .settings
                        .iter()
                        .any(|setting| setting.path == *path && setting.values.contains(to))
            }
            Move::Edit(_) => self.edit,
            Move::WaitMs(_) => true,
        }
    }
}
