//! What a live run tells a board, and how the board's own copy of the run takes that in.

use std::io::{self, Write};

use super::Live;
use super::transcript::{Cursor, read_moves};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Name, QueueStatus};
use crate::scenario::Scenario;
use crate::sim::timeline::player::Player;
use crate::sim::{ConnectionView, Ledger, Moment, Playground, StreamView, Timeline};

/// Packing writes a shared body once for each queue that holds it, so a small world can still be too large.
const MOST_SNAPSHOT_BYTES: usize = 32 << 20;
/// How many deliveries each connection lists in a picture.
const MOST_HELD: usize = 3;

#[derive(Debug, Pack, Unpack)]
pub enum Update {
    Moves(Moves),
    /// A packed world to start from, and what has happened since.
    Snapshot(Vec<u8>, Moves),
    Picture(Box<Picture>),
}

#[derive(Debug, Pack, Unpack)]
pub struct Moves {
    packed: Vec<u8>,
    pub cursor: Cursor,
    /// Where the server's run stands after them.
    reached: Moment,
    digest: u64,
}

impl Moves {
    pub fn bytes(&self) -> usize {
        self.packed.len()
    }
}

/// Counts alone, for traffic that is too fast to follow or a backlog that is too large to copy.
#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Picture {
    pub board: Scenario,
    pub ledger: Ledger,
    pub queues: Vec<(Name, QueueStatus)>,
    pub streams: Vec<(Name, StreamView)>,
    pub connections: Vec<ConnectionView>,
    pub is_down: bool,
}

impl Live {
    /// For a mirror that has read up to the cursor, or that has nothing yet.
    pub fn feed(&mut self, cursor: Option<Cursor>) -> Update {
        // The next request shows whether a flood is over.
        let may_be_flooded = self.transcript.resume(&self.player);
        let update = || match cursor.and_then(|cursor| self.transcript.moves_since(cursor)) {
            Some(packed) => Some(Update::Moves(self.moves(packed))),
            None => self.snapshot(),
        };
        (!may_be_flooded).then(update).flatten().unwrap_or_else(|| Update::Picture(Box::new(self.picture())))
    }

    fn moves(&self, packed: Vec<u8>) -> Moves {
        let reached = Moment { step: self.world().step_count(), at: self.world().now() };
        Moves { packed, cursor: self.transcript.end(), reached, digest: self.player.digest }
    }

    fn snapshot(&self) -> Option<Update> {
        let (start, packed) = self.transcript.opening(&self.player)?;
        let mut world = Capped(Vec::new());
        start.serialize(&mut world).ok()?;
        Some(Update::Snapshot(world.0, self.moves(packed)))
    }

    fn picture(&self) -> Picture {
        let (world, board) = (self.world(), self.world().board());
        let queues = board
            .queues
            .iter()
            .filter_map(|it| Some((it.name.clone(), world.broker().query_queue(&it.name)?)));
        Picture {
            queues: queues.collect(),
            streams: board
                .queues
                .iter()
                .filter_map(|it| Some((it.name.clone(), world.stream(&it.name, 0)?)))
                .collect(),
            ledger: world.ledger(),
            connections: world.connections(MOST_HELD).collect(),
            is_down: self.is_down(),
            board,
        }
    }
}

struct Capped(Vec<u8>);

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MOST_SNAPSHOT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The moment that a mirrored run has been played to on its server, and its digest there.
#[derive(Clone, Copy, Debug)]
pub struct Horizon {
    pub moment: Moment,
    digest: u64,
}

impl Playground {
    /// The mirror of a live run. It stands at the snapshot, and cannot go back before that.
    pub fn mirror(snapshot: &[u8], moves: &Moves) -> io::Result<Self> {
        let mut player = Player::try_from_slice(snapshot)?;
        player.moves_made = 0;
        let mut timeline = Timeline::resuming(player);
        timeline.set_floor(timeline.playhead());
        timeline.extend(moves)?;
        Ok(Self::around(timeline))
    }
}

impl Timeline {
    /// Adds to the future of a mirror, wherever its playhead is.
    pub fn extend(&mut self, moves: &Moves) -> io::Result<()> {
        self.moves.append(&mut read_moves(&moves.packed)?);
        self.horizon = Some(Horizon { moment: moves.reached, digest: moves.digest });
        Ok(())
    }

    /// For a mirror: the moment that its server has reached, which it never plays past.
    pub fn horizon(&self) -> Option<Moment> {
        self.horizon.map(|horizon| horizon.moment)
    }

    /// Whether it is a mirror that has taken every step that it knows of.
    pub fn is_live(&self) -> bool {
        self.horizon().is_some_and(|horizon| self.step_count() >= horizon.step)
    }

    /// Whether a mirror has turned out to differ from its server.
    pub fn has_strayed(&self) -> bool {
        let Some(Horizon { moment, digest }) = self.horizon else { return false };
        let differs = if self.is_live() {
            self.player.digest != digest
        } else {
            self.next_due().is_none_or(|due| due > moment.at)
        };
        differs || !self.passed_over.is_empty()
    }
}
