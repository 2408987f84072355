//! A document, a run of it, and undo.
//!
//! Two rules hold whatever is done, and callers need not think of them:
//!
//! 1. Time never changes the document. Only an edit, its undo or redo, and opening a recorded run do. The last
//!    edit among the timeline's moves, past or future, is always the document, so a rewound run may be behind it.
//!    Acting or editing there first brings the run up to the document.
//! 2. No change drops a message unless someone has agreed to that. It gives an [`EditError`] to ask with instead.

mod task;
mod undo;

use std::rc::Rc;

pub use task::{Activity, Progress, Setback};

use super::looks::{dressed, same_design};
use super::redesign::Consent;
use super::travel::Goal;
use super::{EditError, Moment, Timeline};
use crate::broker::Name;
use crate::scenario::{NodeId, Problem, Scenario};
use crate::sim::{Action, MoveKind, Run, World};
use task::Task;
use undo::{Before, Undoable};

/// A change to the board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The whole scenario as it should be.
    pub scenario: Scenario,
    /// The node, under its old name, and its new name: it keeps its messages and history.
    pub renamed: Option<(NodeId, Name)>,
    /// The person has agreed to recreate whatever RabbitMQ would refuse to change, and to drop the messages that
    /// the edit leaves no place for. Set it for a Delete that they pressed, and otherwise only after asking.
    pub recreate: bool,
    /// Consecutive edits with the same key, such as the nudges of one card, are undone as one.
    pub merge_key: Option<Name>,
}

impl From<Scenario> for Edit {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, renamed: None, recreate: false, merge_key: None }
    }
}

/// Anything that may have to ask first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Act(Action),
    Edit(Box<Edit>),
    Undo,
    Redo,
}

/// A change with what is known about it.
#[derive(Clone, Debug)]
struct Request {
    change: Change,
    is_agreed: bool,
    /// Cleared once a renamed run has turned out to go differently. The node is then deleted and added.
    keeps_history: bool,
}

#[derive(Debug)]
pub struct Playground {
    timeline: Timeline,
    document: Rc<Scenario>,
    undos: Vec<Undoable>,
    redos: Vec<Undoable>,
    task: Option<Task>,
    edition: u32,
}

impl Playground {
    pub fn new(scenario: Scenario) -> Result<Self, Problem> {
        Timeline::new(Rc::new(scenario)).map(Self::around)
    }

    pub(super) fn around(timeline: Timeline) -> Self {
        let document = timeline.base().clone();
        Self { timeline, document, undos: Vec::new(), redos: Vec::new(), task: None, edition: 0 }
    }

    /// The board: what is shown, saved, exported and shared, wherever the playhead is.
    pub fn document(&self) -> Rc<Scenario> {
        self.document.clone()
    }

    /// Whether the run is rewound to before an edit, so that the world may differ from the document.
    pub fn is_before_an_edit(&self) -> bool {
        self.timeline.later_moves().iter().any(|later| matches!(later.kind, MoveKind::Edit(_)))
    }

    /// Goes up whenever what has already happened in the run may have been replaced.
    pub fn edition(&self) -> u32 {
        self.edition
    }

    /// The scenario that the run began with and the run up to the playhead: a link to this very moment.
    pub fn moment(&self) -> (Scenario, Run) {
        let mut run = self.timeline.run();
        let later = self.timeline.later_moves();
        let last_edit = later.iter().rposition(|later| matches!(later.kind, MoveKind::Edit(_)));
        run.later = later[..last_edit.map_or(0, |index| index + 1)].to_vec();
        for made in run.moves.iter_mut().chain(&mut run.later) {
            if let MoveKind::Edit(scenario) = &mut made.kind {
                *scenario = Rc::new(dressed(scenario, &self.document));
            }
        }
        (dressed(self.timeline.base(), &self.document), run)
    }

    /// The design at the floor, or else at the start, and what was done from there up to the playhead.
    pub fn run_since_floor(&self) -> (Rc<Scenario>, Run) {
        let (base, run) = self.moment();
        let mut below = Run { later: Vec::new(), ..run };
        let moves = below.moves.split_off(self.timeline.moves_below_floor());
        (below.last_design().cloned().unwrap_or_else(|| Rc::new(base)), Run { moves, ..below })
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// For playing. Act and replay through the playground, so that undo sees it.
    pub fn timeline_mut(&mut self) -> &mut Timeline {
        &mut self.timeline
    }

    /// Makes the playhead the start, as far as reset, seeking and undo are concerned.
    pub fn set_floor(&mut self) {
        self.finish();
        self.set_floor_at(self.timeline.playhead());
    }

    /// The same for an earlier moment. One that lies ahead is taken to be the playhead.
    pub fn set_floor_at(&mut self, floor: Moment) {
        let here = self.timeline.playhead();
        self.timeline.set_floor(if (floor.step, floor.at) < (here.step, here.at) { floor } else { here });
        self.undos.clear();
        self.redos.clear();
    }

    pub fn act(&mut self, action: Action) -> Result<(), Problem> {
        Ok(self.attempt(Change::Act(action))?)
    }

    /// Messages stay where they are.
    pub fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        self.attempt(Change::Edit(Box::new(edit)))
    }

    /// Takes back the last edit, reset, replay or action in the past.
    pub fn undo(&mut self) -> Result<(), EditError> {
        self.attempt(Change::Undo)
    }

    pub fn redo(&mut self) -> Result<(), EditError> {
        self.attempt(Change::Redo)
    }

    /// An error changes nothing.
    pub fn attempt(&mut self, change: Change) -> Result<(), EditError> {
        let is_agreed = matches!(&change, Change::Edit(edit) if edit.recreate);
        self.request(Request { change, is_agreed, keeps_history: true })
    }

    /// Makes the change with a yes to whatever [`attempt`](Self::attempt) asked.
    pub fn insist(&mut self, change: Change) -> Result<(), EditError> {
        self.request(Request { change, is_agreed: true, keeps_history: true })
    }

    fn request(&mut self, request: Request) -> Result<(), EditError> {
        match &request.change {
            Change::Undo | Change::Redo if self.is_renaming() => {
                self.cancel();
                return Ok(());
            }
            Change::Undo | Change::Redo => self.cancel(),
            Change::Act(_) | Change::Edit(_) if self.task.is_some() => return Err(EditError::Busy),
            Change::Act(_) | Change::Edit(_) => {}
        }
        match &request.change {
            Change::Act(action) => self.act_on_document(action, request.is_agreed)?,
            Change::Edit(edit) => self.edit_document(edit, &request)?,
            Change::Undo | Change::Redo => self.go_back(&request)?,
        }
        match self.work(task::FIRST_SLICE) {
            Some(Setback::Refused(_, error)) => Err(error),
            _ => Ok(()),
        }
    }

    fn act_on_document(&mut self, action: &Action, is_agreed: bool) -> Result<(), EditError> {
        let action = &super::with_code(action.clone(), &self.document);
        let before = self.timeline.is_in_the_past().then(|| self.before());
        if self.is_before_an_edit() {
            let mut caught_up = self.timeline.fork();
            caught_up.redesign(
                &self.document,
                if is_agreed { Consent::DropMessages } else { Consent::Recreate },
            )?;
            caught_up.act(action.clone()).map_err(EditError::Invalid)?;
            caught_up.inherit_log(&mut self.timeline);
            self.timeline = caught_up;
        } else {
            self.timeline.act(action.clone()).map_err(EditError::Invalid)?;
        }
        before.into_iter().for_each(|before| self.remember_run(before));
        Ok(())
    }

    fn edit_document(&mut self, edit: &Edit, request: &Request) -> Result<(), EditError> {
        edit.scenario.validate().map_err(EditError::Invalid)?;
        if edit.scenario == *self.document {
            return Ok(());
        }
        let (before, design) = (self.before(), Rc::new(edit.scenario.clone()));
        if self.begin_rename(edit.renamed.as_ref(), &design, request) {
            return Ok(());
        }
        let consent = if request.is_agreed { Consent::DropMessages } else { Consent::Nothing };
        if !self.replace_last_edit(edit, &design, consent) {
            self.become_design(design, consent)?;
        }
        self.remember(&request.change, before);
        Ok(())
    }

    fn become_design(&mut self, design: Rc<Scenario>, consent: Consent) -> Result<(), EditError> {
        if !same_design(&self.document, &design) {
            self.timeline.redesign(&design, consent)?;
        }
        self.document = design;
        Ok(())
    }

    /// Starts the document again: at the floor, or at time 0.
    pub fn reset(&mut self) {
        self.restart(World::new(self.document(), None));
    }

    /// Starts over from this world, or goes back to the floor and takes its design. Undo brings the run back.
    fn restart(&mut self, start: World) {
        self.cancel();
        let (before, floor) = (self.before(), self.timeline.floor());
        let has_run = self.timeline.step_count() > floor.unwrap_or_default().step;
        let is_worth_keeping = has_run || !self.timeline.later_moves().is_empty();
        match floor.filter(|floor| floor.step > 0) {
            Some(floor) => {
                self.timeline.go_to(Goal::Moment(floor));
                _ = self.timeline.redesign(start.scenario(), Consent::DropMessages);
            }
            None => self.timeline.start_over(start),
        }
        self.edition += 1;
        if is_worth_keeping {
            self.remember_run(before);
        }
    }

    fn before(&self) -> Before {
        Before { timeline: self.timeline.fork(), document: self.document() }
    }
}
