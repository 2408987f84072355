//! Both ends of the conversation between a server and its live board.
//!
//! The board holds a mirror of one virtual host's run: a snapshot, and the moves since. It replays them itself, so
//! the server does no work for narration, journeys or rewinding.

use serde::{Deserialize, Serialize};

use super::{Server, WORK_PER_TURN};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Millis, Name};
use crate::scenario::{Problem, read_json};
use crate::sim::{Command, Cursor, Picture, Playground, Update};

const FOLLOWING_EVERY_MS: u32 = 100;
const PICTURE_EVERY_MS: u32 = 1000;
/// Once it has been sent this much, a mirror asks for a new snapshot and so lets go of its older past.
const MOST_MIRROR_BYTES: usize = 48 << 20;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FeedRequest {
    /// Left out, the first.
    vhost: Option<Name>,
    cursor: Option<Cursor>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandRequest {
    /// Left out, the first.
    pub vhost: Option<Name>,
    pub command: Command,
}

impl CommandRequest {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

#[derive(Pack, Unpack)]
struct Feed {
    hosts: Vec<Name>,
    address: String,
    update: Update,
}

impl Server {
    /// Answers [`Mirror::request`]. `port` is the one that clients connect to.
    pub fn feed(&mut self, request: &str, port: u16, now: Millis) -> Result<Vec<u8>, Problem> {
        let FeedRequest { vhost, cursor } = read_json(request).map_err(Problem::unplaced)?;
        let update = self.host(vhost.as_deref(), now)?.feed(cursor);
        let address = self.options.url_of(vhost.as_ref().unwrap_or(&self.access.vhosts[0]), port);
        let feed = Feed { hosts: self.access.vhosts.clone(), address, update };
        Ok(borsh::to_vec(&feed).expect("packing into memory cannot fail"))
    }

    /// Takes the JSON of a [`CommandRequest`].
    pub fn command(&mut self, request: &str, now: Millis) -> Result<(), Problem> {
        let CommandRequest { vhost, command } = read_json(request).map_err(Problem::unplaced)?;
        let outcome = match command {
            Command::Act(action) => self.act(&action, vhost.as_deref(), now),
            Command::Publish { .. } if self.memory_alarm => {
                Err(Problem::new("", "the broker's memory is full, so publishers are blocked"))
            }
            by_hand => self.host(vhost.as_deref(), now)?.command(by_hand),
        };
        self.advance_hosts(now, WORK_PER_TURN);
        outcome
    }
}

/// What a board knows of its server, beside the playground that mirrors the run.
#[derive(Debug, Default)]
pub struct Mirror {
    pub vhost: Option<Name>,
    pub hosts: Vec<Name>,
    /// Where clients connect to this virtual host.
    pub address: String,
    /// While there is one, the playground is out of date and only these counts are known.
    pub picture: Option<Picture>,
    cursor: Option<Cursor>,
    bytes_taken: usize,
}

impl Mirror {
    pub fn new(vhost: Option<Name>) -> Self {
        Self { vhost, ..Self::default() }
    }

    /// The JSON to ask for the next feed with. Ask again only once the answer has been taken.
    pub fn request(&self, playground: &Playground) -> String {
        let timeline = playground.timeline();
        // Someone who is looking at the past is not taken away from it until the mirror is twice too long.
        let most_bytes = if timeline.is_live() { MOST_MIRROR_BYTES } else { 2 * MOST_MIRROR_BYTES };
        let can_go_on =
            timeline.horizon().is_some() && !timeline.has_strayed() && self.bytes_taken < most_bytes;
        let request = FeedRequest { vhost: self.vhost.clone(), cursor: self.cursor.filter(|_| can_go_on) };
        serde_json::to_string(&request).unwrap_or_default()
    }

    /// Extends the playground, or gives a new one to open in its place. It moves no playhead.
    pub fn take(&mut self, feed: &[u8], playground: &mut Playground) -> Result<Option<Playground>, String> {
        // After an error, the next request asks for a snapshot.
        self.cursor = None;
        self.read(feed, playground).map_err(|_| {
            "This page cannot read what the server sends. It may be of another version: reload it.".into()
        })
    }

    fn read(&mut self, feed: &[u8], playground: &mut Playground) -> std::io::Result<Option<Playground>> {
        let Feed { hosts, address, update } = Feed::try_from_slice(feed)?;
        self.vhost = self.vhost.take().or(hosts.first().cloned());
        (self.hosts, self.address) = (hosts, address);
        let (moves, fresh) = match update {
            Update::Picture(picture) => {
                self.picture = Some(*picture);
                return Ok(None);
            }
            Update::Snapshot(world, moves) => {
                self.bytes_taken = 0;
                let fresh = Playground::mirror(&world, &moves)?;
                (moves, Some(fresh))
            }
            Update::Moves(moves) => {
                self.bytes_taken += moves.bytes();
                playground.timeline_mut().extend(&moves)?;
                (moves, None)
            }
        };
        (self.cursor, self.picture) = (Some(moves.cursor), None);
        Ok(fresh)
    }

    pub fn poll_after_ms(&self) -> u32 {
        if self.picture.is_some() { PICTURE_EVERY_MS } else { FOLLOWING_EVERY_MS }
    }
}
