//! Moves a world from one state of the search to the next.

use super::graph::State;
use super::search::choices::{self, fails_now_and_then};
use super::search::independence::{Independence, Rivals};
use crate::scenario::{FaultKind, Scenario};
use crate::sim::{Actor, Choice, Effects, JobState, World, is_poison};

/// The actors that some steps changed. Slots past the width share a bit, which only costs time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Touched(u32);

impl Touched {
    pub const ALL: Self = Self(u32::MAX);

    fn bit(actor: Actor) -> u32 {
        match actor {
            Actor::Client(id) => 2 << (id.index() % 31),
            Actor::Queue(_) | Actor::World => 1,
        }
    }
}

/// What some steps did to the jobs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub touched: Touched,
    pub lost: bool,
    pub lost_though_confirmed: bool,
    pub duplicated: bool,
    pub unfinished: bool,
}

pub struct Stepper {
    pub faults: Vec<FaultKind>,
    pub max_faults: u32,
    /// Without it, every order is tried.
    pub independence: Option<Independence>,
    pub effects: Effects,
    pub scratch: Vec<Choice>,
}

pub fn can_succeed(scenario: &Scenario, message: &crate::broker::Message) -> bool {
    !scenario.consumers.iter().any(|consumer| is_poison(consumer, message))
}

impl Stepper {
    /// The choices worth trying after `faults_made` faults, other than another fault.
    pub fn choices(&self, world: &World, faults_made: u32, choices: &mut Vec<Choice>) -> Rivals {
        choices::list(world, choices);
        let threats = if faults_made < self.max_faults { &self.faults[..] } else { &[] };
        self.independence.as_ref().map_or(Rivals::Any, |facts| facts.keep_first(world, choices, threats))
    }

    /// The faults worth trying in a state. A fault on an actor that the steps into it did not touch
    /// commutes with those steps, and so has been tried before them.
    pub fn faults(&self, world: &World, state: &State, asked: &[FaultKind], choices: &mut Vec<Choice>) {
        choices.clear();
        choices.extend(self.faults.iter().flat_map(|kind| world.enabled_faults(*kind)));
        choices.retain(|choice| {
            let fresh = match choice.actor() {
                Actor::World => state.broker_faults_matter,
                actor => self.independence.is_none() || state.touched.0 & Touched::bit(actor) != 0,
            };
            let Choice::Fault(FaultKind::WorkFails, Actor::Client(id)) = *choice else { return fresh };
            let client = world.probe(id);
            let may_fail =
                asked.contains(&FaultKind::WorkFails) || client.consumer().is_some_and(fails_now_and_then);
            fresh && may_fail && client.is_working() && !client.will_fail()
        });
    }

    /// Takes `first`, then each step that has no alternative worth trying, all through `take`.
    pub fn advance(
        &mut self,
        world: &mut World,
        first: Option<Choice>,
        faults_made: u32,
        take: &mut impl FnMut(&mut World, Choice, &mut Effects),
    ) -> Outcome {
        let mut outcome = Outcome::default();
        let duplicated = world.ledger().duplicated;
        let mut choices = std::mem::take(&mut self.scratch);
        let mut forced = |stepper: &Self, world: &World| {
            (stepper.choices(world, faults_made, &mut choices) == Rivals::None && choices.len() == 1)
                .then(|| choices[0])
        };
        let mut next = first.or_else(|| forced(self, world));
        while let Some(choice) = next {
            take(world, choice, &mut self.effects);
            outcome.touched.0 |=
                self.effects.touched.iter().fold(0, |bits, actor| bits | Touched::bit(*actor));
            for undone in &self.effects.undone {
                outcome.lost |= undone.state == JobState::Lost;
                outcome.lost_though_confirmed |= undone.state == JobState::Lost && undone.confirmed;
                outcome.unfinished |= can_succeed(world.scenario(), &undone.message);
            }
            next = forced(self, world);
        }
        self.scratch = choices;
        if first.is_none_or(|choice| matches!(choice, Choice::Fault(..))) {
            outcome.touched = Touched::ALL;
        }
        outcome.duplicated = world.ledger().duplicated > duplicated;
        outcome
    }
}
