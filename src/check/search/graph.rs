//! The states seen, as a tree of how each was first reached and a graph of the steps between them.

use rustc_hash::FxHashMap;

use super::candidates::Candidate;
use super::stepper::Touched;
use crate::check::Finding;
use crate::scenario::FaultKind;
use crate::sim::Choice;

pub type StateId = u32;

/// One step from a known state. The start is reached by `None`.
pub type Via = Option<(StateId, Choice)>;

pub struct State {
    pub via: Via,
    pub faults_made: u8,
    pub last_fault: Option<FaultKind>,
    pub touched: Touched,
    /// False if the state's only step commutes with them.
    pub broker_faults_matter: bool,
    /// Nothing more can happen without a fault, or the search has not looked yet.
    pub may_be_final: bool,
    /// No job is waiting, or one step ends the wait of the oldest, or the search has not looked yet.
    pub may_get_on: bool,
}

impl State {
    pub fn candidate(&self, finding: Finding) -> Candidate {
        Candidate {
            finding,
            via: self.via,
            faults_made: self.faults_made,
            last_fault: self.last_fault,
            confirmed: false,
        }
    }
}

#[derive(Default)]
pub struct Graph {
    pub states: Vec<State>,
    ids: FxHashMap<u64, StateId>,
    /// Steps other than faults, as (to, from).
    steps: Vec<(StateId, StateId)>,
}

impl Graph {
    /// Gives the state's id, and whether it is new.
    pub fn find_or_add(&mut self, fingerprint: u64, state: State) -> (StateId, bool) {
        let fresh = self.states.len() as StateId;
        let id = *self.ids.entry(fingerprint).or_insert(fresh);
        if id == fresh {
            self.states.push(state);
        }
        (id, id == fresh)
    }

    pub fn add_step(&mut self, from: StateId, to: StateId) {
        self.states[from as usize].may_be_final = false;
        self.steps.push((to, from));
    }

    /// The choices that lead from the start through `via`, each with how many faults it makes in all.
    /// The first is `None`, for the start itself.
    pub fn path(&self, via: Via, faults_made: u8) -> Vec<(Option<Choice>, u8)> {
        let earlier = |(via, _): &(Via, u8)| {
            via.map(|(from, _)| &self.states[from as usize]).map(|it| (it.via, it.faults_made))
        };
        let steps = std::iter::successors(Some((via, faults_made)), earlier);
        let mut path: Vec<_> =
            steps.map(|(via, faults_made)| (via.map(|(_, choice)| choice), faults_made)).collect();
        path.reverse();
        path
    }

    /// The first state from which no order of steps ever leads to a way out.
    pub fn first_trap(&mut self, is_way_out: fn(&State) -> bool) -> Option<StateId> {
        self.steps.sort_unstable();
        let mut escapes: Vec<_> = self.states.iter().map(is_way_out).collect();
        let mut work: Vec<_> =
            (0..).zip(&escapes).filter(|(_, escapes)| **escapes).map(|(id, _)| id).collect();
        while let Some(id) = work.pop() {
            let first = self.steps.partition_point(|(to, _)| *to < id);
            for (_, from) in self.steps[first..].iter().take_while(|(to, _)| *to == id) {
                if !std::mem::replace(&mut escapes[*from as usize], true) {
                    work.push(*from);
                }
            }
        }
        escapes.iter().position(|escapes| !escapes).map(|id| id as StateId)
    }
}
