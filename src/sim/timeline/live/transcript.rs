//! The latest moves of a live run, packed, from which a mirror catches up.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::broker::Millis;
use crate::broker::pack::{Pack, Unpack};
use crate::sim::timeline::player::Player;
use crate::sim::{Action, Move, MoveKind, OutsideId, OutsideStep};

/// The last two stretches are kept.
const STRETCH_BYTES: usize = 2 << 20;
/// A stretch that fills sooner than this is traffic that no page could follow.
const LEAST_STRETCH_MS: u64 = 1000;
/// Simulated clients take steps without making moves. This keeps what a newcomer must replay short.
const STRETCH_STEPS: u64 = 50_000;
/// A world that holds more than this is not kept to start from, so a transcript never pins a backlog.
const SMALL_WORLD_BYTES: u64 = 8 << 20;

/// How far a mirror has read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
pub struct Cursor {
    /// Tells apart the runs of a server that is reset or started again.
    run: u64,
    /// Goes up whenever recording begins again after a gap.
    tape: u64,
    offset: u64,
}

#[derive(Debug)]
struct Stretch {
    start: Option<Player>,
    began_at: Millis,
    began_at_step: u64,
    offset: u64,
    moves: Vec<u8>,
}

#[derive(Debug)]
pub struct Transcript {
    /// Oldest first. Empty after a flood until someone asks again, so that a busy server records nothing.
    stretches: VecDeque<Stretch>,
    end: Cursor,
}

/// A move, packed straight from the server's own values.
#[derive(Pack)]
pub enum Made<'a> {
    Act(&'a Action),
    Outside(OutsideId, &'a OutsideStep),
}

/// The same as [`Made`], for reading.
#[derive(Unpack)]
enum Read {
    Act(Action),
    Outside(OutsideId, OutsideStep),
}

impl Transcript {
    pub fn new(run: u64, player: &Player) -> Self {
        let mut transcript = Self { stretches: VecDeque::new(), end: Cursor { run, ..Cursor::default() } };
        transcript.begin_stretch(player);
        transcript
    }

    pub fn end(&self) -> Cursor {
        self.end
    }

    /// Begins to record again after a flood, and says whether that was needed.
    pub fn resume(&mut self, player: &Player) -> bool {
        let had_stopped = self.stretches.is_empty();
        if had_stopped {
            self.end.tape += 1;
            self.begin_stretch(player);
        }
        had_stopped
    }

    /// Notes a move that the player is about to make.
    pub fn record(&mut self, player: &Player, made: Made) {
        self.turn_over(player);
        let Some(Stretch { moves, .. }) = self.stretches.back_mut() else { return };
        let (world, before) = (&player.world, moves.len());
        let entry = (world.now(), player.steps_this_ms, world.ledger().checksum(), made);
        Pack::serialize(&entry, moves).expect("packing into memory cannot fail");
        self.end.offset += (moves.len() - before) as u64;
        // Checked at once, so that one huge message is not kept either.
        let is_flood = |it: &Stretch| {
            world.now().since(it.began_at) < LEAST_STRETCH_MS || it.moves.len() > 2 * STRETCH_BYTES
        };
        if self.stretches.back().is_some_and(|last| last.moves.len() > STRETCH_BYTES && is_flood(last)) {
            self.stretches.clear();
        }
    }

    /// Begins a new stretch if the last is full.
    pub fn turn_over(&mut self, player: &Player) {
        let is_full = |last: &Stretch| {
            last.moves.len() > STRETCH_BYTES || player.world.step_count() - last.began_at_step > STRETCH_STEPS
        };
        if self.stretches.back().is_some_and(is_full) {
            self.begin_stretch(player);
        }
    }

    fn begin_stretch(&mut self, player: &Player) {
        let (began_at, began_at_step) = (player.world.now(), player.world.step_count());
        let start = if_small(player);
        self.stretches.push_back(Stretch {
            start,
            began_at,
            began_at_step,
            offset: self.end.offset,
            moves: Vec::new(),
        });
        if self.stretches.len() > 2 {
            self.stretches.pop_front();
        }
    }

    /// `None` if the transcript does not reach back to the cursor.
    pub fn moves_since(&self, cursor: Cursor) -> Option<Vec<u8>> {
        let is_same_tape = (cursor.run, cursor.tape) == (self.end.run, self.end.tape);
        let reaches = (self.stretches.front()?.offset..=self.end.offset).contains(&cursor.offset);
        let rest_of = |it: &Stretch| it.moves.len().min(cursor.offset.saturating_sub(it.offset) as usize);
        (is_same_tape && reaches)
            .then(|| self.stretches.iter().map(|it| &it.moves[rest_of(it)..]).collect::<Vec<_>>().concat())
    }

    /// The oldest world that a newcomer can start from, and the moves since.
    pub fn opening(&self, player: &Player) -> Option<(Player, Vec<u8>)> {
        let kept = self.stretches.iter().find_map(|stretch| {
            Some((stretch.start.clone()?, self.moves_since(Cursor { offset: stretch.offset, ..self.end })?))
        });
        kept.or_else(|| Some((if_small(player)?, Vec::new())))
    }
}

/// Finished jobs are only listed, so they are left out if they alone make a world too large.
fn if_small(player: &Player) -> Option<Player> {
    let jobs = player.world.job_table();
    let mut player = (jobs.bytes_held() <= SMALL_WORLD_BYTES).then(|| player.clone())?;
    if jobs.bytes_held() + jobs.finished.bytes() > SMALL_WORLD_BYTES {
        player.world.forget_finished_jobs();
    }
    Some(player)
}

pub fn read_moves(mut bytes: &[u8]) -> std::io::Result<Vec<Move>> {
    let mut moves = Vec::new();
    while !bytes.is_empty() {
        let (at, after, ledger, read): (Millis, u64, u16, Read) = Unpack::deserialize(&mut bytes)?;
        let kind = match read {
            Read::Act(action) => MoveKind::Act(action),
            Read::Outside(id, step) => MoveKind::Outside(id, Box::new(step)),
        };
        moves.push(Move { at_ms: at.0, after: Some(after), kind, ledger: Some(ledger) });
    }
    Ok(moves)
}
