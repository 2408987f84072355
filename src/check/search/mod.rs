//! Breadth-first search of one part, first with no fault, then with one, and so on.
//!
//! A state met with fewer faults covers the same state met with more, so each is expanded once. Only two
//! layers of worlds are alive at a time: to add a fault, the earlier states are rebuilt from their parents.
//!
//! A lost or duplicated job stays so whatever follows, so the search notes the step where it happens.

mod candidates;
mod fingerprint;
mod graph;
mod independence;
pub mod rules;
mod stepper;

use candidates::{Candidate, Candidates};
pub use fingerprint::{Fingerprinter, Likeness};
use graph::{Graph, State, StateId, Via};
use independence::Rivals;
use rules::may_be_futile;
use rustc_hash::FxHashMap;
use stepper::{Stepper, can_succeed};

use super::flows::Part;
use super::{Bounds, Doubt, Finding};
use crate::scenario::FaultKind;
use crate::sim::{Choice, Effects, JobNo, RecordedStep, World};

const PROGRESS_EVERY_STATES: usize = 2048;
/// Bounds memory: the worlds in one layer, times the cards in each.
const MOST_CARDS_IN_A_LAYER: usize = 250_000;
/// Messages that take this much memory weigh as much as a card.
const BYTES_PER_CARD: u64 = 2000;
/// Once it has all that it wants, the search goes on to this many states for a more telling run.
const STATES_FOR_A_BETTER_RUN: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Every order of steps, with every consumer and job told apart.
    Unreduced,
    /// Every order that can make a difference.
    Reduced,
    /// One order among the actors, with every fault along it. It can find something, but not rule it out.
    OneOrder,
}

pub struct Question<'a> {
    pub part: &'a Part,
    pub bounds: Bounds,
    pub style: Style,
    pub wanted: &'a [Finding],
    /// The search ends at this finding, without waiting for the others.
    pub stop_at: Option<Finding>,
}

/// The steps that lead to a finding in the part that was searched.
pub struct Lead {
    pub finding: Finding,
    pub steps: Vec<RecordedStep>,
    pub last_fault: Option<FaultKind>,
    /// A lost job whose publisher was told that all was well.
    pub confirmed: bool,
}

pub struct Outcome {
    pub leads: Vec<Lead>,
    pub states: u64,
    /// Every run with fewer faults than this was tried.
    pub faults_reached: u32,
    /// Why not every run was tried.
    pub doubt: Option<Doubt>,
}

/// More jobs than this at once means that consumers make them without end.
pub fn most_live_jobs(part: &Part, bounds: &Bounds) -> usize {
    let Bounds { jobs, max_faults, .. } = *bounds;
    let makers =
        part.scenario.consumers.iter().filter(|it| it.forward.is_some() || it.reply.is_some()).count();
    // A stream keeps its jobs, and gives each to every reader, anew after each fault.
    let readers = part.scenario.consumers.iter().filter(|it| part.scenario.reads_a_stream(it)).count();
    let readings = 1 + readers * (1 + max_faults as usize);
    // Each fault can double the jobs that go round, and each of those has a forward on its way.
    part.scenario.publishers.len() * jobs as usize * (1 + makers * readings * (2 << max_faults.min(3)))
}

#[derive(Default)]
struct Layer {
    worlds: Vec<(StateId, World)>,
    cards: usize,
}

struct Search<'a> {
    question: &'a Question<'a>,
    stepper: Stepper<'a>,
    fingerprinter: Fingerprinter<'a>,
    start: World,
    graph: Graph,
    /// The states at each depth.
    by_depth: Vec<Vec<StateId>>,
    candidates: Candidates,
    most_live_jobs: usize,
    /// Some state had too many jobs to be searched further.
    has_endless_jobs: bool,
}

/// `progress` is told now and then how many states have been seen.
pub fn search(question: &Question, progress: &mut dyn FnMut(u64)) -> Outcome {
    let Question { part, bounds, .. } = question;
    let mut start = World::for_search(part.scenario.clone(), bounds.jobs);
    if bounds.order {
        start.watch_order();
    }
    let stepper = Stepper::new(&start, question);
    let likeness = (stepper.independence.as_ref()).map(|facts| Likeness {
        bodies: &part.bodies,
        returns_are_few: facts.returns_are_few,
        senders_differ: bounds.order,
    });
    let search = Search {
        question,
        fingerprinter: Fingerprinter::new(&start, likeness),
        stepper,
        start,
        graph: Graph::default(),
        by_depth: Vec::new(),
        candidates: Candidates::default(),
        most_live_jobs: most_live_jobs(part, bounds),
        has_endless_jobs: false,
    };
    search.run(progress)
}

impl Search<'_> {
    fn run(mut self, progress: &mut dyn FnMut(u64)) -> Outcome {
        let (mut faults_reached, mut doubt) = (0, None);
        for faults in 0..=self.question.bounds.max_faults {
            doubt = if self.has_enough() {
                Some(Doubt::NotSearched)
            } else {
                self.search_with(faults, progress).err()
            };
            self.note_trap(Finding::Livelock, |state| state.may_be_final);
            // In one order alone, a loop can keep the other actors from ever having their turn.
            if self.question.style != Style::OneOrder {
                self.note_trap(Finding::Unfinished, |state| state.may_get_on);
            }
            if doubt.is_some() {
                break;
            }
            faults_reached += u32::from(!self.has_endless_jobs);
        }
        let candidates = std::mem::take(&mut self.candidates);
        let wanted = self.question.wanted.iter().flat_map(|finding| candidates.of(*finding));
        Outcome {
            leads: wanted.map(|candidate| self.lead(candidate)).collect(),
            states: self.graph.states.len() as u64,
            faults_reached,
            doubt: match doubt {
                Some(Doubt::Stopped { .. }) => doubt,
                // However the search ended, a livelock among its leads may be no more than a crowd that drains.
                _ => self.has_endless_jobs.then_some(Doubt::EndlessJobs).or(doubt),
            },
        }
    }

    fn note_trap(&mut self, finding: Finding, is_way_out: fn(&State) -> bool) {
        if let Some(id) = self.lacks(finding).then(|| self.graph.first_trap(is_way_out)).flatten() {
            self.candidates.note(self.graph.states[id as usize].candidate(finding));
        }
    }

    fn lead(&mut self, candidate: &Candidate) -> Lead {
        let Candidate { finding, via, faults_made, last_fault, confirmed } = *candidate;
        let (mut world, mut steps) = (self.start.clone(), Vec::new());
        let record = &mut |world: &mut World, choice, effects: &mut Effects| {
            steps.push(world.name(choice));
            world.step(choice, effects);
        };
        for (choice, faults_made) in self.graph.path(via, faults_made) {
            self.stepper.advance(&mut world, choice, faults_made.into(), record);
        }
        Lead { finding, steps, last_fault, confirmed }
    }

    fn lacks(&self, finding: Finding) -> bool {
        self.question.wanted.contains(&finding) && !self.candidates.has(finding)
    }

    fn has_enough(&self) -> bool {
        self.question.stop_at.is_some_and(|it| self.question.wanted.contains(&it) && self.candidates.has(it))
            || !self.question.wanted.iter().any(|finding| self.lacks(*finding))
    }

    /// Expands every state that takes exactly this many faults to reach.
    fn search_with(&mut self, faults: u32, progress: &mut dyn FnMut(u64)) -> Result<(), Doubt> {
        let earlier_states = self.by_depth.clone();
        let (mut earlier, mut layer) = (Vec::new(), Layer::default());
        if faults == 0 {
            self.visit(self.start.clone(), None, 0, 0, &mut layer)?;
        }
        let (mut choices, mut reported) = (Vec::new(), self.graph.states.len());
        for depth in 0.. {
            earlier = self.rebuild(earlier_states.get(depth).map_or(&[], Vec::as_slice), earlier);
            if earlier.is_empty() && layer.worlds.is_empty() {
                break;
            }
            let mut next = Layer::default();
            for (id, world) in layer.worlds {
                self.expand(id, world, (faults, depth + 1), &mut choices, &mut next)?;
                if self.graph.states.len() >= reported + PROGRESS_EVERY_STATES {
                    reported = self.graph.states.len();
                    progress(reported as u64);
                }
            }
            for (id, world) in &earlier {
                let state = &self.graph.states[*id as usize];
                if u32::from(state.faults_made) + 1 == faults {
                    self.stepper.faults(world, state, &mut choices);
                    for choice in &choices {
                        self.visit(world.clone(), Some((*id, *choice)), faults, depth + 1, &mut next)?;
                    }
                }
            }
            layer = next;
        }
        Ok(())
    }

    fn rebuild(&mut self, ids: &[StateId], parents: Vec<(StateId, World)>) -> Vec<(StateId, World)> {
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
    ) -> Result<(), Doubt> {
        let rivals = self.stepper.choices(&world, faults, choices);
        self.graph.states[id as usize].broker_faults_matter = rivals == Rivals::Any;
        let (oldest, mut steps) = (self.oldest_undone(&world), Vec::with_capacity(choices.len()));
        for choice in choices.iter() {
            let (to, oldest_then) = self.visit(world.clone(), Some((id, *choice)), faults, depth, next)?;
            // A client or a dead letter that is refused again and again is at rest.
            if to != id || !may_be_futile(*choice) {
                steps.push((to, self.stepper.rules.can_be_outrun(&world, *choice), oldest_then != oldest));
            }
        }
        if steps.is_empty() && oldest.is_some() {
            self.candidates.note(self.graph.states[id as usize].candidate(Finding::Unfinished));
        }
        if self.lacks(Finding::Livelock) || self.lacks(Finding::Unfinished) {
            let has_other_steps = steps.iter().any(|(_, can_be_outrun, _)| !can_be_outrun);
            steps.retain(|(_, can_be_outrun, _)| !(has_other_steps && *can_be_outrun));
            self.graph.states[id as usize].may_get_on =
                oldest.is_none() || steps.iter().any(|(.., gets_on)| *gets_on);
            steps.into_iter().for_each(|(to, ..)| self.graph.add_step(id, to));
        }
        Ok(())
    }

    /// While the search still looks for one that waits for ever.
    fn oldest_undone(&self, world: &World) -> Option<JobNo> {
        let mut legs = self.lacks(Finding::Unfinished).then(|| world.waiting_legs())?;
        legs.find(|(_, message, queue)| can_succeed(self.question.part, *queue, message)).map(|(job, ..)| job)
    }

    /// Gives the state that the step leads to, and its oldest job that is not done.
    fn visit(
        &mut self,
        mut world: World,
        via: Via,
        faults: u32,
        depth: usize,
        layer: &mut Layer,
    ) -> Result<(StateId, Option<JobNo>), Doubt> {
        let result =
            self.stepper.advance(&mut world, via.map(|(_, choice)| choice), faults, &mut World::step);
        if let Some(stop) = world.stop() {
            return Err(Doubt::Stopped { cause: stop.to_string() });
        }
        let last_fault = via.and_then(|(parent, choice)| match choice {
            Choice::Fault(kind, _) => Some(kind),
            _ => self.graph.states[parent as usize].last_fault,
        });
        let state = State {
            via,
            faults_made: faults as u8,
            last_fault,
            touched: result.touched,
            broker_faults_matter: true,
            may_be_final: true,
            may_get_on: true,
        };
        let oldest = self.oldest_undone(&world);
        let is_crowded = world.live_jobs().count() > self.most_live_jobs;
        self.has_endless_jobs |= is_crowded;
        let seen = [
            (Finding::Loss, result.lost),
            (Finding::Duplicate, result.duplicated),
            (Finding::Livelock, is_crowded),
            (Finding::Unfinished, result.unfinished),
            (Finding::OutOfOrder, result.out_of_order),
        ];
        for (finding, _) in seen.into_iter().filter(|(_, shown)| *shown) {
            let confirmed = finding == Finding::Loss && result.lost_though_confirmed;
            self.candidates.note(Candidate { confirmed, ..state.candidate(finding) });
        }
        let (id, is_new) = self.graph.find_or_add(self.fingerprinter.of(&world, &self.stepper.rules), state);
        if is_new && !is_crowded {
            self.by_depth.resize_with(self.by_depth.len().max(depth + 1), Vec::new);
            self.by_depth[depth].push(id);
            layer.cards += world.probes().count() + world.queue_names().count() + 3;
            layer.cards += (world.bytes_held() / BYTES_PER_CARD) as usize;
            layer.worlds.push((id, world));
        }
        match self.graph.states.len() {
            states if states >= self.question.bounds.max_states as usize => Err(Doubt::StateLimit),
            states if states >= STATES_FOR_A_BETTER_RUN && self.has_enough() => Err(Doubt::NotSearched),
            _ if layer.cards > MOST_CARDS_IN_A_LAYER => Err(Doubt::MemoryLimit),
            _ => Ok((id, oldest)),
        }
    }
}
