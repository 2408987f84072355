//! A run that only goes forward and is cheap to copy, for a search that plays in the order of time.

use std::rc::Rc;

use super::player::Player;
use crate::broker::{Millis, Name};
use crate::scenario::{FaultKind, Scenario};
use crate::sim::turn::Effects;
use crate::sim::{Action, Actor, Awaited, Event, Move, MoveKind, Run, World, faults};

/// Its copies share one set of transcripts.
#[derive(Clone, Debug)]
pub struct Branch {
    player: Player,
    moves: Vec<Move>,
    effects: Effects,
}

impl Branch {
    /// The scenario must be valid. Each simulated publisher has at most `jobs` jobs.
    pub fn new(scenario: Rc<Scenario>, jobs: u32) -> Self {
        let effects = Effects { records_events: true, ..Effects::default() };
        Self { player: Player::new(World::new(scenario, Some(jobs))), moves: Vec::new(), effects }
    }

    /// The start of another scenario, which shares these transcripts.
    pub fn with_scenario(&self, scenario: Rc<Scenario>) -> Self {
        let world = World::new(scenario, self.world().job_bound()).with_transcripts_of(self.world());
        Self { player: Player::new(world), moves: Vec::new(), effects: self.effects.clone() }
    }

    pub fn world(&self) -> &World {
        &self.player.world
    }

    /// Those of the latest step.
    pub fn events(&self) -> &[Event] {
        &self.effects.events
    }

    /// Whether a program saved a file in the latest step.
    pub fn has_saved(&self) -> bool {
        self.effects.has_saved
    }

    /// What a fault of this kind can strike, of the clients that the latest step changed, or of all else.
    pub fn targets_just_touched(&self, kind: FaultKind) -> Vec<Name> {
        let is_touched = |actor: &Actor| {
            matches!(actor, Actor::Queue(_) | Actor::World) || self.effects.touched.contains(actor)
        };
        let (host, clients) = (self.world().host(), self.world().clients());
        faults::targets(kind, host, clients)
            .filter(is_touched)
            .map(|actor| actor.name(host, clients))
            .collect()
    }

    pub fn next_due(&self) -> Option<Millis> {
        self.player.next_unprompted()
    }

    pub fn awaited(&self) -> Option<Awaited> {
        self.player.awaited()
    }

    /// Takes the step that is due first. Its turn must not be [awaited](Self::awaited).
    pub fn step(&mut self) {
        self.next_due().inspect(|due| _ = self.player.take((*due, None), &mut self.effects));
    }

    /// Nothing may be due sooner.
    pub fn wait_until(&mut self, time: Millis) {
        self.player.wait_until(time);
    }

    /// Says whether the action was possible. If not, nothing changes.
    pub fn impose(&mut self, action: Action) -> bool {
        let action = super::with_code(action, self.world().scenario());
        let (at, after) = (self.world().now(), self.player.steps_into_ms());
        let made = Move {
            at_ms: at.0,
            after,
            kind: MoveKind::Act(Action { by_search: true, ..action }),
            ledger: None,
        };
        let is_made = self.player.take((at, Some(&made)), &mut self.effects).is_ok();
        self.moves.extend(is_made.then_some(made));
        is_made
    }

    pub fn run(&self) -> Run {
        self.player.run(self.moves.clone())
    }
}
