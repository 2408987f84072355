//! When the page lets a process take its turn.
//!
//! The run stands still while it awaits a turn. Code that came with a link, a file or a host page gets none until the
//! reader has pressed Run.

use std::collections::BTreeSet;

use crate::broker::Name;
use crate::present::programs::Holdup;
use crate::scenario::Language;
use crate::sim::{Action, Awaited, Change};
use crate::state::{AppState, Outcome};

#[derive(Default)]
pub struct Running {
    /// The serial of the document or lesson for which the reader has allowed anything.
    document: u32,
    allowed_sources: BTreeSet<Name>,
    allows_all: bool,
    pub(super) loading: Option<(Language, u8)>,
    /// Presses of Step that have yet to be taken, as the run was awaiting a turn.
    pub(in crate::state) owed_steps: u32,
}

impl AppState {
    fn consent(&mut self) -> &mut Running {
        let (running, document) = (&mut self.programs.running, self.keeping.serial());
        if running.document != document {
            *running = Running { document, loading: running.loading, ..Running::default() };
        }
        running
    }

    /// For a press that asks for whatever programs the open document or lesson has to be run.
    pub(in crate::state) fn allow_programs(&mut self) {
        self.consent().allows_all = true;
    }

    /// Whether the reader has run any code of the open document or lesson.
    pub fn has_allowed_a_program(&self) -> bool {
        let Running { document, allows_all, allowed_sources, .. } = &self.programs.running;
        *document == self.keeping.serial() && (*allows_all || !allowed_sources.is_empty())
    }

    /// The reader has pressed Run, which also lets time pass.
    pub(in crate::state) fn run_program(&mut self, action: Action) -> Outcome {
        if let Some(typed) = self.unapplied_source(&action.target).map(|pending| pending.text.clone()) {
            self.type_program(&action.target, typed);
        }
        if let Some(pending) = self.unapplied_for(&action.target) {
            let reason = pending.refusal.as_ref().map_or("The run is still being replayed.", |it| &it.reason);
            return self
                .refuse(format!("Not run, as what was typed is not in force ({}). {reason}", pending.label));
        }
        let source = self.scenario().program(&action.target).map(|program| program.source.clone());
        self.consent().allowed_sources.extend(source);
        let outcome = self.change(Change::Act(action), false);
        self.playing |= outcome.is_done();
        outcome
    }

    /// Whether the run stands still until a process has taken a turn.
    pub fn awaits_program(&self) -> bool {
        self.timeline().awaited().is_some()
    }

    /// The turn that the page should now ask a process for.
    pub fn wanted_turn(&self) -> Option<Awaited> {
        let (awaited, running) = (self.timeline().awaited()?, &self.programs.running);
        let is_allowed = running.allows_all || running.allowed_sources.contains(&awaited.code().source);
        (is_allowed && running.document == self.keeping.serial()).then_some(awaited)
    }

    /// The program whose code the run cannot go on without, while the reader has not allowed it.
    pub fn unasked_program(&self) -> Option<Name> {
        self.timeline()
            .awaited()
            .filter(|_| self.wanted_turn().is_none())
            .map(|awaited| awaited.program().clone())
    }

    /// Whether the turn that the run awaits will not come soon.
    pub fn is_held_up(&self) -> bool {
        self.awaits_program() && (self.programs.running.loading.is_some() || self.wanted_turn().is_none())
    }

    /// The runtime that is on its way, and how many percent of it have come.
    pub fn loading_runtime(&self) -> Option<(Language, u8)> {
        self.programs.running.loading
    }

    pub fn holdup(&self, name: &str) -> Option<Holdup> {
        let awaited = self.timeline().awaited().filter(|awaited| **awaited.program() == *name)?;
        match self.programs.running.loading {
            _ if self.wanted_turn().is_none() => Some(Holdup::Unasked),
            Some((language, percent)) if language == awaited.code().language => {
                Some(Holdup::Loading { percent })
            }
            _ => None,
        }
    }

    /// Takes the steps that were asked for, as far as the turns at hand allow.
    pub(in crate::state) fn take_owed_steps(&mut self) {
        while self.programs.running.owed_steps > 0 {
            let has_stepped = self.playground_mut().timeline_mut().step();
            if !has_stepped && self.awaits_program() {
                return;
            }
            self.programs.running.owed_steps -= 1;
        }
    }
}
