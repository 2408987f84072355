//! Moves a world from one state of the search to the next.

use super::graph::State;
use super::independence::{Independence, Rivals};
use super::rules::{self, Rules, failure, is_timer, may_be_futile};
use super::{Question, Style};
use crate::broker::{Message, Name};
use crate::check::flows::Part;
use crate::scenario::FaultKind;
use crate::sim::{Actor, Choice, ConsumerStep, Effects, JobState, World};

/// The actors that some steps changed. Clients past the width share a bit, which only costs time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Touched(u32);

impl Touched {
    pub const ALL: Self = Self(u32::MAX);

    fn bit(actor: Actor) -> u32 {
        match actor {
            Actor::Client(id) => 2 << (id.index() % 31),
            Actor::Queue(_) | Actor::Program(_) | Actor::World => 1,
        }
    }
}

/// What some steps did to the jobs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Consequences {
    pub touched: Touched,
    pub lost: bool,
    pub lost_though_confirmed: bool,
    pub duplicated: bool,
    pub unfinished: bool,
    pub out_of_order: bool,
}

pub struct Stepper<'a> {
    pub rules: Rules,
    /// Without it, every order is tried.
    pub independence: Option<Independence>,
    question: &'a Question<'a>,
    effects: Effects,
    scratch: Vec<Choice>,
}

/// Whether a job that was routed to this queue is expected to get done.
pub fn can_succeed(part: &Part, queue: Option<&Name>, message: &Message) -> bool {
    !queue
        .and_then(|queue| part.poisons.get(queue))
        .into_iter()
        .flatten()
        .any(|poison| message.body.text().contains(&**poison))
}

impl<'a> Stepper<'a> {
    pub fn new(start: &World, question: &'a Question) -> Self {
        let Question { part, bounds, style, .. } = question;
        Self {
            rules: Rules::new(start, part, bounds),
            independence: (*style != Style::Unreduced).then(|| Independence::new(start, part, bounds)),
            question,
            effects: Effects::default(),
            scratch: Vec::new(),
        }
    }

    /// The choices worth trying after `faults_made` faults, other than another fault.
    pub fn choices(&self, world: &World, faults_made: u32, choices: &mut Vec<Choice>) -> Rivals {
        self.rules.list(world, choices);
        let bounds = &self.question.bounds;
        let threats = if faults_made < bounds.max_faults { &bounds.faults[..] } else { &[] };
        let reduce = |facts: &Independence| facts.keep_first(world, &self.rules, choices, threats);
        let rivals = self.independence.as_ref().map_or(Rivals::Any, reduce);
        if self.question.style == Style::OneOrder && rivals == Rivals::Any {
            let is_sure = |choice: &&Choice| !may_be_futile(**choice) && !is_timer(**choice);
            if let Some(&first) = choices.iter().rfind(is_sure).or(choices.first()) {
                choices.retain(|choice| choice.actor() == first.actor() || is_timer(*choice));
            }
        }
        rivals
    }

    /// The faults worth trying in a state. A fault on an actor that the steps into it did not touch
    /// commutes with those steps, and so has been tried before them.
    pub fn faults(&mut self, world: &World, state: &State, choices: &mut Vec<Choice>) {
        let kinds = &self.question.bounds.faults;
        choices.clear();
        choices.extend(
            kinds.iter().filter(|it| **it != FaultKind::WorkFails).flat_map(|it| world.enabled_faults(*it)),
        );
        choices.retain(|choice| match choice.actor() {
            Actor::Program(_) => false,
            Actor::World => state.broker_faults_matter,
            actor => self.independence.is_none() || state.touched.0 & Touched::bit(actor) != 0,
        });
        if kinds.contains(&FaultKind::WorkFails) {
            self.rules.list(world, &mut self.scratch);
            choices.extend(self.scratch.iter().filter_map(|choice| match *choice {
                Choice::Consumer(id, ConsumerStep::Work) if !self.scratch.contains(&failure(id)) => {
                    Some(failure(id))
                }
                _ => None,
            }));
        }
    }

    /// Takes `first`, then each step that has no alternative worth trying, all through `step`.
    pub fn advance(
        &mut self,
        world: &mut World,
        first: Option<Choice>,
        faults_made: u32,
        step: &mut impl FnMut(&mut World, Choice, &mut Effects),
    ) -> Consequences {
        let mut result = Consequences::default();
        let duplicated = world.ledger().duplicated;
        let overtaken = world.overtaken().count();
        let mut choices = std::mem::take(&mut self.scratch);
        let mut forced = |stepper: &Self, world: &World| {
            (stepper.choices(world, faults_made, &mut choices) == Rivals::None && choices.len() == 1)
                .then(|| choices[0])
        };
        let mut next = first.or_else(|| forced(self, world));
        while let Some(choice) = next {
            rules::take(world, choice, &mut self.effects, step);
            result.touched.0 |=
                self.effects.touched.iter().fold(0, |bits, actor| bits | Touched::bit(*actor));
            for undone in &self.effects.undone {
                result.lost |= undone.state == JobState::Lost;
                result.lost_though_confirmed |= undone.state == JobState::Lost && undone.confirmed;
                result.unfinished |= can_succeed(self.question.part, undone.queue.as_ref(), &undone.message);
            }
            // Stopping at each piece of work lets long chains of forced steps merge.
            next = forced(self, world).filter(|next| {
                world.stop().is_none() && !matches!(next, Choice::Consumer(_, ConsumerStep::Work))
            });
        }
        self.scratch = choices;
        if first.is_none_or(|choice| matches!(choice, Choice::Fault(..))) {
            result.touched = Touched::ALL;
        }
        result.duplicated = world.ledger().duplicated > duplicated;
        result.out_of_order = world.overtaken().count() > overtaken;
        result
    }
}
