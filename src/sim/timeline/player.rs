//! Plays a world forward: recorded moves when their time comes, and between them whatever is due first.

use super::agenda::Agenda;
use crate::broker::Millis;
use crate::broker::pack::{Pack, Unpack};
use crate::sim::turn::Effects;
use crate::sim::{Actor, Awaited, Choice, Move, MoveKind, OutsideId, OutsideStep, ProgramStep, Run, World};

/// A place in a run, from which it can be played on.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Player {
    pub world: World,
    agenda: Agenda,
    /// How many recorded moves have been made.
    pub moves_made: usize,
    /// Unprompted steps taken in the present millisecond.
    pub steps_this_ms: u64,
    pub last_step_at: Millis,
    /// Of every step so far.
    pub digest: u64,
}

impl Player {
    pub fn new(world: World) -> Self {
        Self {
            agenda: Agenda::new(&world),
            world,
            moves_made: 0,
            steps_this_ms: 0,
            last_step_at: Millis(0),
            digest: 0,
        }
    }

    pub fn wait_until(&mut self, time: Millis) {
        if time > self.world.now() {
            self.world.set_now(time);
            self.steps_this_ms = 0;
        }
    }

    /// When the next unprompted step is due, if nobody acts first.
    pub fn next_unprompted(&self) -> Option<Millis> {
        let (due, _) = self.agenda.first().filter(|_| self.world.stop().is_none())?;
        Some(due.at.max(self.world.now()))
    }

    /// The turn without which the next unprompted step cannot be taken.
    #[inline(always)]
    pub fn awaited(&self) -> Option<Awaited> {
        match self.agenda.first()? {
            (_, Choice::Program(id, ProgramStep::Act)) if self.world.stop().is_none() => {
                self.world.host().programs.awaited(id)
            }
            _ => None,
        }
    }

    /// How far into this millisecond it is, unless it is at its end.
    pub fn steps_into_ms(&self) -> Option<u64> {
        (self.next_unprompted() == Some(self.world.now())).then_some(self.steps_this_ms)
    }

    /// The run that ends here, after these moves.
    pub fn run(&self, moves: Vec<Move>) -> Run {
        Run {
            rules: self.world.rules(),
            jobs: self.world.job_bound(),
            instances: self.world.instance_bound(),
            moves,
            until_ms: self.world.now().0,
            after: self.steps_into_ms(),
            steps: Some(self.world.step_count()),
            ledger: Some(self.world.ledger().checksum()),
            later: Vec::new(),
            turns: self.world.host().programs.recorded_turns(),
        }
    }

    /// When the next step happens, and the recorded move if it is one.
    pub fn peek<'a>(&self, moves: &'a [Move]) -> Option<(Millis, Option<&'a Move>)> {
        let unprompted = self.next_unprompted();
        let Some(next) = moves.get(self.moves_made) else { return unprompted.map(|at| (at, None)) };
        let at = Millis(next.at_ms).max(self.world.now());
        let goes_first = matches!(next.kind, MoveKind::Step(_))
            || unprompted.is_none_or(|due| {
                let index = if due == self.world.now() { self.steps_this_ms } else { 0 };
                (at, next.after.unwrap_or(u64::MAX)) <= (due, index)
            });
        if goes_first { Some((at, Some(next))) } else { unprompted.map(|at| (at, None)) }
    }

    /// Takes the step that [`peek`](Self::peek) gave. A move that no longer fits changes nothing but the time.
    pub fn take(&mut self, (at, next): (Millis, Option<&Move>), effects: &mut Effects) -> Result<(), String> {
        self.wait_until(at);
        let Some(next) = next else {
            if let Some(awaited) = self.awaited() {
                return Err(awaited.to_string());
            }
            if let Some((_, choice)) = self.agenda.first() {
                self.world.step_in_time(choice, effects);
                self.steps_this_ms += 1;
                if !self.agenda.fits(&self.world) {
                    self.agenda = Agenda::new(&self.world);
                }
                self.agenda.refresh_after(&self.world, choice.actor(), &effects.touched);
                self.note(choice.digest_code(), choice.actor());
            }
            return Ok(());
        };
        if next.ledger.is_some_and(|checksum| checksum != self.world.ledger().checksum()) {
            return Err("the ledger differs from the recorded one".into());
        }
        if let MoveKind::Outside(id, step) = &next.kind {
            self.take_outside(*id, OutsideStep::clone(step), effects);
            return Ok(());
        }
        let mut world = self.world.clone();
        match &next.kind {
            MoveKind::Outside(..) => unreachable!("it needs no copy of the world, and is made above"),
            MoveKind::Act(action) => world.act(action, effects).map_err(|problem| problem.cause)?,
            MoveKind::Edit(scenario) => world.edit(scenario.clone(), &world.refusals(scenario), effects),
            MoveKind::Step(step) => world.step(world.choice_named(step)?, effects),
        }
        self.adopt(world);
        Ok(())
    }

    /// Unlike other moves it cannot fail, so it needs no copy of the world and no new agenda.
    pub fn take_outside(&mut self, id: OutsideId, step: OutsideStep, effects: &mut Effects) {
        self.world.step_outside(id, step, effects);
        self.agenda.refresh_after(&self.world, Actor::World, &effects.touched);
        self.moves_made += 1;
        self.note(u8::MAX, Actor::World);
    }

    /// Goes on from a world in which one more move has been made.
    pub fn adopt(&mut self, world: World) {
        self.agenda = Agenda::new(&world);
        self.world = world;
        self.moves_made += 1;
        self.note(u8::MAX, Actor::World);
    }

    fn note(&mut self, code: u8, actor: Actor) {
        self.last_step_at = self.world.now();
        let index = match actor {
            Actor::Client(id) => id.index() as u64,
            Actor::Queue(id) => id.index() as u64,
            Actor::Program(id) => id.index() as u64,
            Actor::World => 0,
        };
        let ledger = &self.world.job_table().ledger;
        for word in [self.last_step_at.0, index << 8 | u64::from(code), ledger.done << 32 ^ ledger.waiting] {
            self.digest = (self.digest.rotate_left(5) ^ word).wrapping_mul(0x517c_c1b7_2722_0a95);
        }
    }
}
