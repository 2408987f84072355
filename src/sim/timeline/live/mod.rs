//! A run that is played once, by a clock of its owner's, with outside clients taking part.

mod command;
mod feed;
mod transcript;

use std::rc::Rc;

pub use command::Command;
pub use feed::{Horizon, Picture, Update};
pub use transcript::Cursor;
use transcript::{Made, Transcript};

use super::player::Player;
use crate::broker::{Millis, Site, Storage};
use crate::scenario::{Problem, Scenario};
use crate::sim::turn::Effects;
use crate::sim::{Action, Output, OutsideId, OutsideStep, World};

#[derive(Debug)]
pub struct Live {
    player: Player,
    effects: Effects,
    output: Vec<(OutsideId, Output)>,
    transcript: Transcript,
}

impl Live {
    /// Storing takes the scenario's time only if it has clients of its own, for whose sake the gap exists.
    /// `run` tells it from every other run that a board may have been following.
    pub fn new(scenario: Rc<Scenario>, site: Site, run: u64) -> Result<Self, Problem> {
        scenario.validate()?;
        let scenario = Rc::new(scenario.without_programs());
        let has_clients = !scenario.publishers.is_empty() || !scenario.consumers.is_empty();
        let storage = if has_clients { Storage::Deferred } else { Storage::Immediate };
        let player = Player::new(World::live(scenario, storage, site));
        let transcript = Transcript::new(run, &player);
        Ok(Self { player, effects: Effects::default(), output: Vec::new(), transcript })
    }

    pub fn world(&self) -> &World {
        &self.player.world
    }

    /// A running total of the effort spent, in units of roughly equal cost.
    pub fn work(&self) -> u64 {
        self.world().work()
    }

    pub fn is_down(&self) -> bool {
        self.world().broker_back_at().is_some()
    }

    /// When something will next happen by itself.
    pub fn next_due(&self) -> Option<Millis> {
        self.player.next_unprompted()
    }

    /// Plays towards `until` for about this much work. What is left shows in [`next_due`](Self::next_due).
    pub fn advance(&mut self, until: Millis, work: u64) {
        self.transcript.turn_over(&self.player);
        let limit = self.work().saturating_add(work);
        while let Some(due) = self.next_due().filter(|due| *due <= until) {
            if self.work() >= limit {
                return;
            }
            _ = self.player.take((due, None), &mut self.effects);
            self.output.append(&mut self.effects.output);
        }
        self.player.wait_until(until);
    }

    pub fn take(&mut self, id: OutsideId, step: OutsideStep) {
        self.transcript.record(&self.player, Made::Outside(id, &step));
        self.player.take_outside(id, step, &mut self.effects);
        self.output.append(&mut self.effects.output);
    }

    /// An error changes nothing.
    pub fn act(&mut self, action: &Action) -> Result<(), Problem> {
        let mut world = self.world().clone();
        world.act(action, &mut self.effects)?;
        self.transcript.record(&self.player, Made::Act(action));
        self.player.adopt(world);
        self.output.append(&mut self.effects.output);
        Ok(())
    }

    /// What the steps so far have left for sockets, in order.
    pub fn drain_output(&mut self) -> impl Iterator<Item = (OutsideId, Output)> {
        self.output.drain(..)
    }
}
