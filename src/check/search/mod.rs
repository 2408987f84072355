//! Breadth-first search, first with no fault, then with one, and so on.
//!
//! A state met with fewer faults covers the same state met with more, so each is expanded once. Only two
//! layers of worlds are alive at a time: to add a fault, the earlier states are rebuilt from their parents.
//!
//! A lost or duplicated job stays so whatever follows, so the search notes the step where it happens, and
//! the run that it reports then goes on until the system rests.

pub mod choices;
pub mod fingerprint;
pub mod independence;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::candidates::{Candidate, Candidates};
use super::graph::{Graph, State, StateId, Via};
use super::stepper::{Stepper, can_succeed};
use super::witness::witness;
use super::{Bounds, Doubt, Finding, Report};
use crate::scenario::{FaultKind, Problem, Scenario};
use crate::sim::{Choice, ConnectionStep, Count, Run, World};
use choices::{fails_now_and_then, has_unlisted_variants};
use fingerprint::Fingerprinter;
use independence::{Independence, Rivals};

const PROGRESS_EVERY_STATES: usize = 2048;
/// Bounds memory: the worlds in one layer, times the cards in each.
const MOST_CARDS_IN_A_LAYER: usize = 250_000;

type Layer = Vec<(StateId, World)>;

/// A limit was reached, or the finding that was wanted has turned up.
struct Stop;

pub struct Search {
    scenario: Rc<Scenario>,
    bounds: Bounds,
    stepper: Stepper,
    fingerprinter: Fingerprinter,
    start: World,
    graph: Graph,
    /// The states at each depth.
    by_depth: Vec<Vec<StateId>>,
    candidates: Candidates,
    stop_at: Option<Finding>,
    widest_layer: usize,
}

impl Search {
    pub fn new(scenario: &Scenario, bounds: &Bounds, reduces: bool) -> Result<Self, Problem> {
        scenario.validate()?;
        bounds.validate()?;
        let scenario = Rc::new(scenario.clone());
        let start = World::for_search(scenario.clone(), bounds.jobs);
        let may_happen = |kind: &FaultKind| {
            bounds.faults.contains(kind)
                || (*kind == FaultKind::WorkFails && scenario.consumers.iter().any(fails_now_and_then))
        };
        let faults = FaultKind::ALL.into_iter().filter(may_happen).collect();
        let independence = reduces.then(|| Independence::new(&start, bounds.max_faults));
        let fingerprinter = Fingerprinter::new(&start, independence.as_ref());
        Ok(Self {
            stepper: Stepper {
                faults,
                max_faults: bounds.max_faults,
                independence,
                effects: Default::default(),
                scratch: Vec::new(),
            },
            fingerprinter,
            widest_layer: MOST_CARDS_IN_A_LAYER / (scenario.nodes().len() + 2),
            scenario,
            bounds: bounds.clone(),
            start,
            graph: Graph::default(),
            by_depth: Vec::new(),
            candidates: Candidates::default(),
            stop_at: None,
        })
    }

    /// With `stop_at`, it ends as soon as it has that finding.
    pub fn run(mut self, stop_at: Option<Finding>, progress: &mut dyn FnMut(u64)) -> Report {
        self.stop_at = stop_at;
        let mut faults_reached = 0;
        while faults_reached <= self.bounds.max_faults {
            let searched = self.search_with(faults_reached, progress);
            if let Some(id) = self.graph.first_trap() {
                self.candidates.note(self.graph.states[id as usize].candidate(Finding::Livelock));
            }
            if searched.and(self.go_on()).is_err() {
                break;
            }
            faults_reached += 1;
        }
        let states = self.graph.states.len() as u64;
        let mut report = Report { states, faults_reached, ..Report::default() };
        let doubt = if faults_reached > self.bounds.max_faults {
            let publisher = self.scenario.publishers.first().filter(|_| has_unlisted_variants(&self.start));
            publisher.map(|it| Doubt::TooManyVariants { publisher: it.name.clone() })
        } else if states >= self.bounds.max_states.into() {
            Some(Doubt::StateLimit)
        } else {
            Some(if self.go_on().is_err() { Doubt::NotSearched } else { Doubt::MemoryLimit })
        };
        for finding in Finding::ALL {
            let run = self.best_run(finding);
            report.set(finding, doubt.clone().filter(|_| run.is_none()).map_or(Ok(run), Err));
        }
        report
    }

    /// A loss that the publisher was told would not happen says more than a shorter one.
    fn best_run(&mut self, finding: Finding) -> Option<Run> {
        let runs = self.candidates.of(finding).map(|candidate| {
            let path = self.graph.path(candidate.via);
            (candidate, witness(&self.scenario, self.bounds.jobs, &mut self.stepper, &path, finding))
        });
        let rank = |(candidate, run): &(&Candidate, Run)| {
            (!candidate.confirmed, run.moves.len(), candidate.last_fault)
        };
        runs.min_by_key(rank).map(|(_, run)| run)
    }

    fn go_on(&self) -> Result<(), Stop> {
        let has_enough = self.stop_at.is_some_and(|finding| self.candidates.has(finding));
        if has_enough || self.graph.states.len() >= self.bounds.max_states as usize {
            Err(Stop)
        } else {
            Ok(())
        }
    }

    /// Expands every state that takes exactly this many faults to reach.
    fn search_with(&mut self, faults: u32, progress: &mut dyn FnMut(u64)) -> Result<(), Stop> {
        let earlier_states = std::mem::take(&mut self.by_depth);
        self.by_depth = earlier_states.clone();
        let (mut earlier, mut layer) = (Layer::new(), Layer::new());
        if faults == 0 {
            self.visit(self.start.clone(), None, 0, 0, &mut layer)?;
        }
        let (mut choices, mut reported) = (Vec::new(), self.graph.states.len());
        for depth in 0.. {
            earlier = self.rebuild(earlier_states.get(depth).map_or(&[], Vec::as_slice), earlier);
            if earlier.is_empty() && layer.is_empty() {
                break;
            }
            let mut next = Layer::new();
            for (id, world) in layer {
                self.expand(id, world, (faults, depth + 1), &mut choices, &mut next)?;
                if self.graph.states.len() >= reported + PROGRESS_EVERY_STATES {
                    reported = self.graph.states.len();
                    progress(reported as u64);
                }
            }
            for (id, world) in &earlier {
                let state = &self.graph.states[*id as usize];
                if u32::from(state.faults_made) + 1 == faults {
                    self.stepper.faults(world, state, &self.bounds.faults, &mut choices);
                    for choice in &choices {
                        self.visit(world.clone(), Some((*id, *choice)), faults, depth + 1, &mut next)?;
                    }
                }
            }
            layer = next;
        }
        Ok(())
    }

    fn rebuild(&mut self, ids: &[StateId], parents: Layer) -> Layer {
        let parents: FxHashMap<_, _> = parents.into_iter().collect();
        let rebuilt = ids.iter().map(|id| {
            let State { via, faults_made, .. } = self.graph.states[*id as usize];
            let mut world = via.map_or(&self.start, |(parent, _)| &parents[&parent]).clone();
            self.stepper.advance(
                &mut world,
                via.map(|(_, choice)| choice),
                faults_made.into(),
                &mut World::step,
            );
            (*id, world)
        });
        rebuilt.collect()
    }

    fn expand(
        &mut self,
        id: StateId,
        world: World,
        (faults, depth): (u32, usize),
        choices: &mut Vec<Choice>,
        next: &mut Layer,
    ) -> Result<(), Stop> {
        let rivals = self.stepper.choices(&world, faults, choices);
        self.graph.states[id as usize].broker_faults_matter = rivals == Rivals::Any;
        let mut steps = Vec::with_capacity(choices.len());
        for choice in choices.iter() {
            let to = self.visit(world.clone(), Some((id, *choice)), faults, depth, next)?;
            // A client that is refused again and again holds up no job.
            if to != id
                || !matches!(
                    choice,
                    Choice::Connection(_, ConnectionStep::Recover)
                        | Choice::Queue(_, crate::sim::QueueStep::RetryDeadLetters)
                )
            {
                steps.push(to);
            }
        }
        if steps.is_empty() && !self.candidates.has(Finding::Unfinished) {
            let waiting = world.jobs(Count::Waiting, usize::MAX);
            if waiting.iter().any(|job| can_succeed(&self.scenario, &job.message)) {
                self.candidates.note(self.graph.states[id as usize].candidate(Finding::Unfinished));
            }
        }
        steps.into_iter().for_each(|to| self.graph.add_step(id, to));
        Ok(())
    }

    fn visit(
        &mut self,
        mut world: World,
        via: Via,
        faults: u32,
        depth: usize,
        layer: &mut Layer,
    ) -> Result<StateId, Stop> {
        let outcome =
            self.stepper.advance(&mut world, via.map(|(_, choice)| choice), faults, &mut World::step);
        let last_fault = via.and_then(|(parent, choice)| match choice {
            Choice::Fault(kind, _) => Some(kind),
            _ => self.graph.states[parent as usize].last_fault,
        });
        let state = State {
            via,
            faults_made: faults as u8,
            last_fault,
            touched: outcome.touched,
            broker_faults_matter: true,
            may_be_final: true,
        };
        let seen = [
            (Finding::Loss, outcome.lost),
            (Finding::Duplicate, outcome.duplicated),
            (Finding::Unfinished, outcome.unfinished),
        ];
        for (finding, _) in seen.into_iter().filter(|(_, shown)| *shown) {
            let confirmed = finding == Finding::Loss && outcome.lost_though_confirmed;
            self.candidates.note(Candidate { confirmed, ..state.candidate(finding) });
        }
        let (id, is_new) = self.graph.find_or_add(self.fingerprinter.of(&world), state);
        if is_new {
            self.by_depth.resize_with(self.by_depth.len().max(depth + 1), Vec::new);
            self.by_depth[depth].push(id);
            layer.push((id, world));
        }
        if layer.len() > self.widest_layer { Err(Stop) } else { self.go_on().and(Ok(id)) }
    }
}
