//! A timeline with a board that can be edited, and undo.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::broker::Name;
use crate::scenario::{NodeId, Position, Problem, Scenario};
use crate::sim::{Action, Divergence, EditError, Move, MoveKind, Run, Timeline, World};

const MOST_UNDOS: usize = 100;

/// A change to the board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The whole scenario as it should be.
    pub scenario: Scenario,
    /// The node, under its old name, and its new name: it keeps its messages and history.
    pub renamed: Option<(NodeId, Name)>,
    /// Deletes and declares again whatever RabbitMQ would refuse to change.
    pub recreate: bool,
    /// Consecutive edits with the same key, such as the keystrokes in one field, are undone as one.
    pub merge_key: Option<Name>,
}

impl From<Scenario> for Edit {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, renamed: None, recreate: false, merge_key: None }
    }
}

/// How things stood before a change.
#[derive(Debug)]
struct Before {
    timeline: Timeline,
    document: Rc<Scenario>,
    /// For an edit at the end of the run: the edit that reverses it, and the run's digest just after it. If
    /// the run has gone on since, undo makes that edit and does not turn the clock back.
    reversal: Option<(Edit, u64)>,
}

#[derive(Debug)]
pub struct Playground {
    timeline: Timeline,
    document: Rc<Scenario>,
    undos: Vec<Before>,
    redos: Vec<Before>,
    /// The latest board made for a rewound world, with the scenario and document it was made from.
    rewound: RefCell<Option<[Rc<Scenario>; 3]>>,
}

/// The scenario with another's title and positions, which no run depends on.
fn dressed(scenario: &Scenario, looks: &Scenario) -> Scenario {
    let mut dressed = Scenario { title: looks.title.clone(), notes: looks.notes.clone(), ..scenario.clone() };
    copy_positions(
        &mut dressed.exchanges,
        &looks.exchanges,
        |it| (&it.name, it.position),
        |it| &mut it.position,
    );
    copy_positions(&mut dressed.queues, &looks.queues, |it| (&it.name, it.position), |it| &mut it.position);
    copy_positions(
        &mut dressed.publishers,
        &looks.publishers,
        |it| (&it.name, it.position),
        |it| &mut it.position,
    );
    copy_positions(
        &mut dressed.consumers,
        &looks.consumers,
        |it| (&it.name, it.position),
        |it| &mut it.position,
    );
    dressed
}

fn copy_positions<T>(
    to: &mut [T],
    from: &[T],
    card: fn(&T) -> (&Name, Option<Position>),
    slot: fn(&mut T) -> &mut Option<Position>,
) {
    let positions: BTreeMap<_, _> = from.iter().map(card).collect();
    for node in to {
        if let Some(position) = positions.get(card(node).0) {
            *slot(node) = *position;
        }
    }
}

impl Playground {
    pub fn new(scenario: Scenario) -> Result<Self, Problem> {
        let document = Rc::new(scenario);
        let timeline = Timeline::new(document.clone())?;
        Ok(Self { timeline, document, undos: Vec::new(), redos: Vec::new(), rewound: RefCell::default() })
    }

    /// The board at the playhead, with the latest positions and title. Edits start from this.
    pub fn scenario(&self) -> Rc<Scenario> {
        let future = &self.timeline.moves[self.timeline.player.moves_made..];
        if !future.iter().any(|it| matches!(it.kind, MoveKind::Edit(_))) {
            return self.document();
        }
        let then = self.timeline.world().scenario();
        let mut rewound = self.rewound.borrow_mut();
        rewound
            .take_if(|[from, document, _]| !Rc::ptr_eq(from, then) || !Rc::ptr_eq(document, &self.document));
        rewound.get_or_insert_with(|| [then.clone(), self.document(), Rc::new(dressed(then, &self.document))])
            [2]
        .clone()
    }

    /// The board after its latest edit: what is saved and shared.
    pub fn document(&self) -> Rc<Scenario> {
        self.document.clone()
    }

    /// The scenario that the run began with and the run up to the playhead: a link to this very moment.
    pub fn moment(&self) -> (Scenario, Run) {
        let mut run = self.timeline.run();
        for made in &mut run.moves {
            if let MoveKind::Edit(scenario) = &mut made.kind {
                *scenario = Rc::new(dressed(scenario, &self.document));
            }
        }
        (dressed(self.timeline.base(), &self.document), run)
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// For playing and seeking. Act and replay through the playground, so that undo sees it.
    pub fn timeline_mut(&mut self) -> &mut Timeline {
        &mut self.timeline
    }

    fn before(&self) -> Before {
        Before { timeline: self.timeline.fork(), document: self.document(), reversal: None }
    }

    fn remember(&mut self, before: Before) {
        self.redos.clear();
        self.undos.push(before);
        self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS));
    }

    pub fn act(&mut self, action: Action) -> Result<(), Problem> {
        let branching = self.timeline.is_in_the_past().then(|| (self.before(), self.scenario()));
        self.timeline.act(action)?;
        if let Some((before, board)) = branching {
            self.document = board;
            self.remember(before);
        }
        Ok(())
    }

    /// Messages stay where they are. A refused edit changes nothing.
    pub fn edit(&mut self, mut edit: Edit) -> Result<(), EditError> {
        edit.scenario.validate().map_err(EditError::Invalid)?;
        if edit.scenario == *self.scenario() {
            return Ok(());
        }
        let latest =
            self.undos.last().and_then(|before| before.reversal.as_ref()).filter(|_| self.redos.is_empty());
        let merging =
            latest.filter(|(reversal, _)| edit.merge_key.is_some() && reversal.merge_key == edit.merge_key);
        let Some((_, digest)) =
            merging.filter(|(reversal, _)| reversal.renamed.is_none() && edit.renamed.is_none())
        else {
            let before = self.change(edit)?;
            self.remember(before);
            return Ok(());
        };
        // With nothing between them, the run records the later edit in place of the earlier.
        let made = &self.timeline.moves[..self.timeline.player.moves_made];
        let replaces = *digest == self.timeline.digest()
            && made.last().is_some_and(|last| last.kind == MoveKind::Edit(self.document()))
            && self
                .undos
                .last()
                .is_some_and(|before| before.timeline.step_count() + 1 == self.timeline.step_count());
        if replaces {
            // Asked of the world as it is now, where the earlier edit may have recreated the node already.
            self.timeline.fork().edit(Rc::new(edit.scenario.clone()), edit.recreate)?;
            let edited_at = self.timeline.player.last_step_at;
            self.timeline.step_back();
            self.timeline.wait_until(edited_at);
            self.timeline.forget_future();
            self.document = Rc::new(dressed(self.timeline.world().scenario(), &self.document));
            edit.recreate = true;
        }
        self.change(edit)?;
        if let Some((_, digest)) =
            self.undos.last_mut().and_then(|before| before.reversal.as_mut()).filter(|_| replaces)
        {
            *digest = self.timeline.digest();
        }
        Ok(())
    }

    /// Makes a valid edit, and gives what would undo it.
    fn change(&mut self, edit: Edit) -> Result<Before, EditError> {
        let (mut before, board) = (self.before(), self.scenario());
        let new = Rc::new(edit.scenario);
        let looks_only = edit.renamed.is_none() && dressed(&board, &new) == *new;
        let branches = !looks_only && self.timeline.is_in_the_past();
        if looks_only {
            self.document = Rc::new(dressed(&self.document, &new));
        } else {
            if self.timeline.step_count() == 0 || self.timeline.world().job_bound.is_some() {
                self.timeline.start_over(World::new(new.clone(), None));
            } else {
                let renamed = edit.renamed.as_ref().and_then(|(node, to)| self.renamed_timeline(node, to));
                let is_renamed = renamed.is_some();
                let mut timeline = renamed.unwrap_or_else(|| self.timeline.fork());
                if dressed(timeline.world().scenario(), &new) != *new {
                    timeline.edit(new.clone(), edit.recreate)?;
                }
                if !is_renamed {
                    timeline.inherit_log(&mut self.timeline);
                }
                self.timeline = timeline;
            }
            self.document = new;
        }
        let renamed = edit.renamed.map(|(node, to)| (node.kind.named(&to), node.name));
        let reversal =
            Edit { scenario: (*board).clone(), renamed, recreate: true, merge_key: edit.merge_key };
        before.reversal = (!branches).then(|| (reversal, self.timeline.digest()));
        Ok(before)
    }

    /// The run up to the playhead as it would have gone under the new name, if it would have gone the same.
    fn renamed_timeline(&self, node: &NodeId, to: &Name) -> Option<Timeline> {
        let (mut base, mut run) = (Rc::unwrap_or_clone(self.timeline.base().clone()), self.timeline.run());
        base.rename(node, to);
        base.validate().ok()?;
        for made in &mut run.moves {
            made.kind.rename(node, to);
            if let MoveKind::Edit(scenario) = &made.kind {
                scenario.validate().ok()?;
            }
        }
        let mut timeline = self.timeline.fork();
        timeline.replay_on(Rc::new(base), &run, 2 * self.timeline.step_count()).ok()?;
        Some(timeline)
    }

    /// Starts the document again at time 0.
    pub fn reset(&mut self) {
        if !self.timeline.moves.is_empty() || self.timeline.step_count() > 0 {
            self.remember(self.before());
        }
        self.timeline.start_over(World::new(self.document(), None));
    }

    /// Replays a run from the start of the document, and stands at its end.
    pub fn replay(&mut self, run: &Run) -> Result<(), Divergence> {
        self.reset();
        let outcome = self.timeline.replay(run);
        self.document = self.timeline.world().scenario().clone();
        outcome
    }

    /// Starts the document again with another run's actions as its future. Those that no longer fit are
    /// passed over when their time comes.
    pub fn rehearse(&mut self, run: &Run) {
        self.reset();
        let actions = run.moves.iter().filter(|made| matches!(made.kind, MoveKind::Act(_)));
        self.timeline.moves = actions.map(|made| Move { ledger: None, ..made.clone() }).collect();
    }

    /// Takes back the last edit, reset, replay or action in the past.
    pub fn undo(&mut self) {
        let undone = self.undos.pop().map(|before| self.go_back(before));
        self.redos.extend(undone);
    }

    pub fn redo(&mut self) {
        let redone = self.redos.pop().map(|before| self.go_back(before));
        self.undos.extend(redone);
    }

    fn go_back(&mut self, before: Before) -> Before {
        let Before { mut timeline, document, reversal } = before;
        let mut forward = None;
        if let Some((reversal, digest)) = reversal {
            let renamed =
                reversal.renamed.as_ref().map(|(node, to)| (node.kind.named(to), node.name.clone()));
            forward =
                Some(Edit { scenario: (*self.document).clone(), renamed, recreate: true, merge_key: None });
            if digest != self.timeline.digest()
                && let Ok(after) = self.change(Edit { merge_key: None, ..reversal })
            {
                return after;
            }
        }
        let after = Before { reversal: forward.map(|edit| (edit, timeline.digest())), ..self.before() };
        timeline.relive();
        (self.timeline, self.document) = (timeline, document);
        after
    }

    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }
}
