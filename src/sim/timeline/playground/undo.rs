//! Undo and redo.
//!
//! While the run stands where an edit left it, undo puts back the run as it was. Once it has gone on, undo keeps
//! what has happened since, in the first of these ways that drops no message:
//!
//! 1. It makes the opposite edit at the playhead. This cannot bring back what the edit dropped.
//! 2. It plays the time since the edit again, with the same actions, as if the edit had never been made.
//! 3. It turns the clock back to the edit, or drops the messages. It asks first if anything would be lost.

use std::rc::Rc;

use super::task::FIRST_SLICE;
use super::{Change, Edit, Playground, Request};
use crate::broker::Name;
use crate::scenario::{NodeId, Scenario};
use crate::sim::timeline::looks::same_design;
use crate::sim::timeline::redesign::{Consent, dropped, gone};
use crate::sim::timeline::travel::Goal;
use crate::sim::{EditError, Ledger, Move, Timeline};

const MOST_UNDOS: usize = 100;

/// How things stood before a change.
#[derive(Debug)]
pub struct Before {
    pub timeline: Timeline,
    pub document: Rc<Scenario>,
}

#[derive(Debug)]
pub struct Undoable {
    before: Before,
    /// `None` for a change to the run alone: a reset, a replay or an action in the past.
    edit: Option<EditMade>,
    /// The run just after the change.
    digest: u64,
    step_count: u64,
    moves_made: usize,
}

#[derive(Debug)]
struct EditMade {
    /// The rename that reverses it.
    renamed_back: Option<(NodeId, Name)>,
    merge_key: Option<Name>,
    dropped: u64,
}

impl Playground {
    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    fn undoable(&self, before: Before, edit: Option<EditMade>) -> Undoable {
        let (digest, step_count) = (self.timeline.digest(), self.timeline.step_count());
        Undoable { before, edit, digest, step_count, moves_made: self.timeline.moves_made().len() }
    }

    fn edit_made(
        &self,
        before: &Before,
        renamed: Option<(NodeId, Name)>,
        merge_key: Option<Name>,
    ) -> EditMade {
        let (was, is) = (before.timeline.world(), self.timeline.world());
        // A queue that was renamed with its messages is not one that was deleted.
        let kept_history = renamed.is_some() && was.ledger() == is.ledger();
        let dropped = if kept_history { 0 } else { dropped(was, is).0 };
        let renamed_back = renamed.map(|(node, to)| (node.kind.named(&to), node.name));
        EditMade { renamed_back, merge_key, dropped }
    }

    pub(super) fn remember_run(&mut self, before: Before) {
        self.push(self.undoable(before, None));
    }

    fn push(&mut self, undoable: Undoable) {
        self.edition += 1;
        self.redos.clear();
        self.undos.push(undoable);
        self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS));
    }

    /// Notes a change that has just been made.
    pub(super) fn remember(&mut self, change: &Change, before: Before) {
        match change {
            Change::Act(_) => self.remember_run(before),
            Change::Edit(edit) => {
                let earlier = self.merges_with(edit).is_some().then(|| self.undos.pop()).flatten();
                let before = earlier.map_or(before, |earlier| earlier.before);
                let made = self.edit_made(&before, edit.renamed.clone(), edit.merge_key.clone());
                self.push(self.undoable(before, Some(made)));
            }
            Change::Undo | Change::Redo => {
                let is_undo = *change == Change::Undo;
                let Some(done) = if is_undo { &mut self.undos } else { &mut self.redos }.pop() else {
                    return;
                };
                let made = done.edit.map(|edit| self.edit_made(&before, edit.renamed_back, None));
                let undoable = self.undoable(before, made);
                if is_undo { &mut self.redos } else { &mut self.undos }.push(undoable);
                self.edition += 1;
            }
        }
    }

    fn merges_with(&self, edit: &Edit) -> Option<&Undoable> {
        let last = self.undos.last().filter(|_| self.redos.is_empty() && edit.renamed.is_none())?;
        let made = last.edit.as_ref().filter(|made| made.renamed_back.is_none())?;
        (edit.merge_key.is_some() && made.merge_key == edit.merge_key).then_some(last)
    }

    /// With nothing between two merged edits, the run records the later in place of the earlier.
    pub(super) fn replace_last_edit(&mut self, edit: &Edit, design: &Rc<Scenario>, consent: Consent) -> bool {
        let Some(last) = self.merges_with(edit).filter(|last| {
            last.digest == self.timeline.digest()
                && last.before.timeline.step_count() + 1 == last.step_count
                && !same_design(&self.document, design)
        }) else {
            return false;
        };
        let (mut timeline, steps_before) = (last.before.timeline.fork(), last.before.timeline.step_count());
        if timeline.redesign(design, consent).is_err() {
            return false;
        }
        self.timeline.log.retain(|event| event.step <= steps_before);
        timeline.inherit_log(&mut self.timeline);
        (self.timeline, self.document) = (timeline, design.clone());
        true
    }

    fn next_to_reverse(&self, change: &Change) -> Option<&Undoable> {
        if *change == Change::Undo { &self.undos } else { &self.redos }.last()
    }

    pub(super) fn go_back(&mut self, request: &Request) -> Result<(), EditError> {
        let Some(last) = self.next_to_reverse(&request.change) else { return Ok(()) };
        let (before, design) = (self.before(), last.before.document.clone());
        let (way, renamed) =
            (self.way_back(last, request)?, last.edit.as_ref().and_then(|it| it.renamed_back.clone()));
        match way {
            Way::Timeline(timeline) => {
                (self.timeline, self.document) = (*timeline, design);
                self.remember(&request.change, before);
                self.refill_log();
            }
            Way::OppositeEdit if self.begin_rename(renamed.as_ref(), &design, request) => {}
            Way::OppositeEdit => {
                let consent = if request.is_agreed { Consent::DropMessages } else { Consent::Recreate };
                self.become_design(design, consent)?;
                self.remember(&request.change, before);
            }
        }
        Ok(())
    }

    fn way_back(&self, last: &Undoable, request: &Request) -> Result<Way, EditError> {
        let (earlier, has_acted) = (&last.before.timeline, self.actions_since(last).next().is_some());
        let turn_back = |is_harmless: bool| match is_harmless || request.is_agreed {
            true => Ok(Way::Timeline(Box::new(earlier.fork()))),
            false => Err(EditError::LeavesRun { for_time: earlier.now() }),
        };
        let Some(edit) = &last.edit else {
            return turn_back(!has_acted || self.timeline.world().ledger().waiting == 0);
        };
        if same_design(&self.document, &last.before.document) {
            return Ok(Way::OppositeEdit);
        }
        // An edit in the past took the place of a future, which only the earlier timeline has.
        if last.digest == self.timeline.digest() || (earlier.is_in_the_past() && !has_acted) {
            return turn_back(true);
        }
        let must_restore = edit.dropped > 0 && self.timeline.step_count() >= last.step_count;
        let is_rename = edit.renamed_back.is_some() && request.keeps_history;
        let opposite_drops =
            || self.timeline.fork().redesign(&last.before.document, Consent::Recreate).is_err();
        if !must_restore && (is_rename || !opposite_drops()) {
            Ok(Way::OppositeEdit)
        } else if request.change == Change::Undo
            && let Some(timeline) = self.as_if_never_made(last, edit)
        {
            Ok(Way::Timeline(Box::new(timeline)))
        } else if must_restore {
            turn_back(!has_acted && !opposite_drops())
        } else {
            Ok(Way::OppositeEdit)
        }
    }

    fn actions_since(&self, last: &Undoable) -> impl Iterator<Item = &Move> {
        let since = self.timeline.moves_made().get(last.moves_made..).unwrap_or_default();
        since.iter().filter(|made| made.action().is_some())
    }

    /// The run up to now without the edit, if that is quick to play, every action fits and no message is missing.
    fn as_if_never_made(&self, last: &Undoable, edit: &EditMade) -> Option<Timeline> {
        let mut timeline = last.before.timeline.fork();
        let is_plain_run = timeline.world().job_bound().is_none();
        if !is_plain_run || timeline.now() > self.timeline.now() {
            return None;
        }
        timeline.redesign(&last.before.document, Consent::Recreate).ok()?;
        timeline.moves.extend(self.actions_since(last).map(|made| Move { ledger: None, ..made.clone() }));
        let planned = timeline.moves.len();
        timeline
            .travel(Goal::Time(self.timeline.now()), FIRST_SLICE)
            .ok()
            .filter(|has_arrived| *has_arrived)?;
        let (now, instead) = (self.timeline.world().ledger(), timeline.world().ledger());
        let alive = |ledger: Ledger| ledger.done + ledger.waiting;
        let loses_nothing =
            alive(instead) >= alive(now) && gone(instead) <= gone(now).saturating_sub(edit.dropped);
        (timeline.moves_made().len() == planned && loses_nothing).then_some(timeline)
    }
}

enum Way {
    /// This run takes the place of the present one.
    Timeline(Box<Timeline>),
    OppositeEdit,
}
