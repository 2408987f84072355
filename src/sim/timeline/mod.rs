//! A run that can be played, rewound and branched.

mod agenda;
mod branch;
mod history;
mod journey;
mod live;
mod looks;
mod player;
mod playground;
mod redesign;
mod replay;
mod series;
mod travel;

use std::collections::VecDeque;
use std::rc::Rc;

use crate::broker::Millis;
use crate::scenario::{Problem, Scenario};
use crate::sim::turn::Effects;
use crate::sim::{Action, Awaited, Event, Move, MoveKind, Verb, World};
pub use branch::Branch;
use history::History;
pub use history::{Mark, MarkKind};
use live::Horizon;
pub use live::{Command, Cursor, Live, Picture, Update};
pub use looks::{dressed, same_design};
use player::Player;
pub use playground::{Activity, Change, Edit, Playground, Progress, Setback};
pub use redesign::EditError;
pub use series::Sample;
pub use travel::Moment;
use travel::{Floor, Goal};

const MOST_EVENTS: u64 = 20_000;
/// Events keep their messages alive, so the log is shorter if its events times the heaviest message pass this.
const MOST_LOG_BYTES: u64 = 300_000_000;

#[derive(Debug)]
pub struct Timeline {
    /// Past and future.
    moves: Vec<Move>,
    player: Player,
    history: History,
    log: VecDeque<Event>,
    effects: Effects,
    floor: Option<Floor>,
    horizon: Option<Horizon>,
    passed_over: Vec<(Move, String)>,
    work: u64,
}

impl Timeline {
    pub fn new(scenario: Rc<Scenario>) -> Result<Self, Problem> {
        scenario.validate()?;
        Ok(Self::starting(World::new(scenario, None)))
    }

    fn starting(world: World) -> Self {
        Self::resuming(Player::new(world))
    }

    fn resuming(player: Player) -> Self {
        let effects = Effects { records_events: true, ..Effects::default() };
        Self {
            moves: Vec::new(),
            history: History::new(&player),
            player,
            log: VecDeque::new(),
            effects,
            floor: None,
            horizon: None,
            passed_over: Vec::new(),
            work: 0,
        }
    }

    /// With no event log, which plays faster.
    pub fn quiet(mut self) -> Self {
        self.effects.records_events = false;
        self
    }

    /// For a quiet timeline: one at the same moment whose log is as full as if it had been kept all along.
    pub fn with_log(&self) -> Self {
        let (here, mut logged) = (self.playhead(), self.fork());
        logged.effects.records_events = true;
        // Few steps make no event.
        let from = here.step.saturating_sub(MOST_EVENTS);
        logged.player = self.history.snapshot(|snapshot| snapshot.world.step_count() <= from).clone();
        _ = logged.travel(Goal::Moment(here), u64::MAX);
        logged
    }

    /// Another timeline at the same moment. It shares the snapshots, and its log is empty.
    fn fork(&self) -> Self {
        let (moves, player, history) = (self.moves.clone(), self.player.clone(), self.history.clone());
        let (effects, passed_over) = (self.effects.clone(), self.passed_over.clone());
        Self { moves, player, history, log: VecDeque::new(), effects, passed_over, ..*self }
    }

    /// Takes over the log of the timeline that this one was forked from.
    fn inherit_log(&mut self, parent: &mut Self) {
        parent.log.append(&mut self.log);
        self.log = std::mem::take(&mut parent.log);
    }

    fn start_over(&mut self, world: World) {
        let effects = std::mem::take(&mut self.effects);
        *self = Self { effects, ..Self::starting(world) };
    }

    pub fn world(&self) -> &World {
        &self.player.world
    }

    /// The scenario that the run began with.
    pub fn base(&self) -> &Rc<Scenario> {
        self.history.snapshot(|_| false).world.scenario()
    }

    pub fn now(&self) -> Millis {
        self.world().now()
    }

    /// Steps taken up to the playhead. While it stays the same, so does every view of the world.
    pub fn step_count(&self) -> u64 {
        self.world().step_count()
    }

    /// The furthest moment this future has been played to.
    pub fn end(&self) -> Millis {
        self.history.end.max(self.horizon().unwrap_or_default().at)
    }

    /// What was done by hand up to the playhead.
    pub fn moves_made(&self) -> &[Move] {
        &self.moves[..self.player.moves_made]
    }

    /// What was done by hand after the playhead, and happens again if the run is played on.
    pub fn later_moves(&self) -> &[Move] {
        &self.moves[self.player.moves_made..]
    }

    /// A running total of the effort spent on playing, in units of roughly equal cost.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// When the next step happens; `None` when nothing will until someone acts.
    pub fn next_due(&self) -> Option<Millis> {
        self.player.peek(&self.moves).filter(|_| !self.is_live()).map(|(at, _)| at)
    }

    /// The turn of a program that the next step needs. Until [`Processes`](crate::sim::Processes) has supplied it,
    /// nothing plays on and no time passes, but actions and edits are possible.
    pub fn awaited(&self) -> Option<Awaited> {
        self.player
            .awaited()
            .filter(|_| self.player.peek(&self.moves).is_some_and(|(_, made)| made.is_none()))
    }

    /// Whether the playhead has a played future before it, which acting would replace.
    pub fn is_in_the_past(&self) -> bool {
        self.player.moves_made < self.moves.len() || self.next_due().is_some_and(|due| due < self.end())
    }

    /// Takes the next step if it is due by `until`, and says whether it was.
    fn try_step(&mut self, until: Millis) -> Result<bool, String> {
        let Some(next) = self.player.peek(&self.moves).filter(|(at, _)| *at <= until && !self.is_live())
        else {
            return Ok(false);
        };
        if next.1.is_none() && self.player.awaited().is_some() {
            return Ok(false);
        }
        self.history.pass_time(next.0, &self.player);
        let before = self.world().ledger();
        // A move makes the player look at every client and queue again.
        self.work += next
            .1
            .filter(|made| !matches!(made.kind, MoveKind::Outside(..)))
            .map_or(0, |_| self.world().actors().count() as u64);
        let work_before = self.world().work();
        self.player.take(next, &mut self.effects)?;
        self.work += self.world().work() - work_before + self.effects.events.len() as u64 / 4;
        self.history.note_step(&self.player, next.1, &before, &self.effects);
        self.log_events();
        Ok(true)
    }

    fn step_by(&mut self, until: Millis) -> bool {
        loop {
            match self.try_step(until) {
                Ok(stepped) => return stepped,
                Err(cause) => self.pass_over(cause),
            }
        }
    }

    /// The next move was recorded in a run that went differently. An edit is made all the same.
    fn pass_over(&mut self, cause: String) {
        match &mut self.moves[self.player.moves_made] {
            Move { kind: MoveKind::Edit(_), ledger, .. } => *ledger = None,
            _ => self.passed_over.push((self.moves.remove(self.player.moves_made), cause)),
        }
    }

    /// The moves of another run that did not fit this one, each with the reason.
    pub fn passed_over(&self) -> &[(Move, String)] {
        &self.passed_over
    }

    fn log_events(&mut self) {
        if !self.effects.events.is_empty() {
            self.log.extend(self.effects.events.drain(..));
            let room = MOST_LOG_BYTES / self.world().job_table().heaviest_bytes.max(1);
            self.log.drain(..self.log.len().saturating_sub(room.clamp(1, MOST_EVENTS) as usize));
        }
    }

    /// Plays towards `until` for at most `max_steps`, and says whether it got as far as it can.
    pub fn advance(&mut self, until: Millis, max_steps: u64) -> bool {
        let arrived = (0..max_steps).any(|_| !self.step_by(until));
        if arrived && self.world().stop().is_none() && self.awaited().is_none() {
            self.wait_until(until);
        }
        arrived
    }

    fn wait_until(&mut self, time: Millis) {
        let time = self.horizon().map_or(time, |horizon| time.min(horizon.at));
        self.history.pass_time(time, &self.player);
        self.player.wait_until(time);
    }

    /// Takes the next step however far off it is ("jump to next event"), and says whether there was one.
    pub fn step(&mut self) -> bool {
        self.step_by(Millis(u64::MAX))
    }

    /// Acts at the playhead. In the past, that starts a new future. An error changes nothing.
    pub fn act(&mut self, action: Action) -> Result<(), Problem> {
        let action = with_code(action, self.world().scenario());
        if self.is_amid_found_run() {
            self.seek_step(self.step_count());
        }
        let mut world = self.world().clone();
        world.act(&action, &mut self.effects)?;
        if action.code.is_some() {
            world.host().programs.forget_bad_luck(&action.target);
        }
        self.record(MoveKind::Act(action), world);
        Ok(())
    }

    /// A search's run holds back steps that are overdue. Cut short, it cannot have waited since its last step.
    fn is_amid_found_run(&self) -> bool {
        self.moves.get(self.player.moves_made).is_some_and(|next| matches!(next.kind, MoveKind::Step(_)))
    }

    fn record(&mut self, kind: MoveKind, world: World) {
        self.forget_future();
        let before = self.world().ledger();
        self.moves.push(Move {
            at_ms: self.now().0,
            after: self.player.steps_into_ms(),
            kind,
            ledger: Some(before.checksum()),
        });
        self.player.adopt(world);
        self.history.note_step(&self.player, self.moves.last(), &before, &self.effects);
        self.log_events();
    }

    fn forget_future(&mut self) {
        self.moves.truncate(self.player.moves_made);
        self.history.forget_after(&self.player);
    }

    /// The latest events up to the playhead, oldest first.
    pub fn events(&self) -> &VecDeque<Event> {
        &self.log
    }

    /// Those above the floor.
    pub fn marks(&self) -> &[Mark] {
        let floor = self.floor().unwrap_or_default().step;
        &self.history.marks[self.history.marks.partition_point(|mark| mark.step <= floor)..]
    }

    /// A few hundred evenly spaced samples at most, up to the playhead.
    pub fn series(&self, queue: &str) -> Vec<Sample> {
        let mut samples = self.history.series.of(queue, self.world());
        // A mirror knows nothing of the time before its snapshot.
        let start = self.history.snapshot(|_| false).world.now();
        samples.retain(|sample| sample.at >= start);
        samples
    }

    /// The same for equal runs, on any machine.
    pub fn digest(&self) -> u64 {
        self.player.digest ^ u64::from(self.world().ledger().checksum())
    }
}

/// A run carries the code that it started, since the card's text may change without it.
fn with_code(mut action: Action, scenario: &Scenario) -> Action {
    if matches!(action.action, Verb::Run | Verb::Restart) && action.code.is_none() {
        action.code = scenario.program(&action.target).map(|program| Rc::new(program.code()));
    }
    action
}
