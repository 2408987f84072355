//! Every turn that any process of a run has taken, in any branch: a trie, stored by the hash of each path.
//!
//! All worlds of a timeline share it, so a snapshot holds only a key and rewinding needs no interpreter.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::process::{Act, Read, Start, Then, Turn, Wake, Why};
use crate::broker::Name;
use crate::scenario::Code;

const MOST_ACTS: usize = 200_000;
const MOST_TURN_BYTES: u64 = 64 << 20;
/// The turns of a longer run are left out of its recording, which then needs its programs to be run again.
const MOST_RECORDED_BYTES: u64 = 2_000_000;
/// About what an act or a read takes in memory beside its bytes, and what a turn takes beside its acts.
const ITEM_BYTES: u64 = 64;
const TURN_BYTES: u64 = 250;
const MOST_ERROR_BYTES: usize = 2000;

/// A hash of all that a process has been given. Recorded runs store it, so the way to it must never change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Key(u64);

impl Key {
    pub fn with_bytes(self, bytes: &[u8]) -> Self {
        Self(xxh3_64_with_seed(bytes, self.0))
    }

    pub fn with_number(self, number: u64) -> Self {
        self.with_bytes(&number.to_le_bytes())
    }

    pub fn number(self) -> u64 {
        self.0
    }

    /// The name is left out, so that a renamed program keeps its past.
    pub fn with_start(self, Start { language, name: _, source, args, seed, now_ms, files }: &Start) -> Self {
        let texts = [language.word(), source].into_iter().chain(args.iter().map(|arg| &**arg));
        let files = files.iter().flat_map(|file| [file.path.as_bytes(), &file.bytes.0]);
        let key = self.with_number(*seed).with_number(*now_ms).with_number(args.len() as u64);
        texts.map(str::as_bytes).chain(files).fold(key, Self::with_bytes)
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        format!("{:x}", key.0)
    }
}

impl TryFrom<String> for Key {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self).map_err(|_| "expected a turn's key, in hexadecimal")
    }
}

/// What a process was given before a turn.
#[derive(Clone, Debug)]
pub enum Input {
    Start(Rc<Start>),
    /// After the turn with this key.
    Wake(Key, Rc<Wake>),
}

/// A recorded run gives turns before a world gets to their inputs. Otherwise the input comes first.
#[derive(Debug, Default)]
struct Entry {
    input: Option<Input>,
    turn: Option<Rc<Turn>>,
}

#[derive(Clone, Debug, Default)]
pub struct Transcripts(Rc<RefCell<FxHashMap<Key, Entry>>>);

/// What the programs of a run did, by which it replays without them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "Vec<serde_json::Value>"))]
pub struct RecordedTurns(Vec<(Key, Rc<Turn>)>);

impl RecordedTurns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A turn without which a world cannot go on.
#[derive(Clone, Debug)]
pub struct Awaited {
    pub(super) transcripts: Transcripts,
    pub(super) key: Key,
    program: Name,
    code: Rc<Code>,
}

impl Awaited {
    pub fn code(&self) -> &Rc<Code> {
        &self.code
    }

    pub fn program(&self) -> &Name {
        &self.program
    }
}

impl fmt::Display for Awaited {
    /// A clause for where no program can be run.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the program {} would have to run, which only the page can do", self.program)
    }
}

impl PartialEq for Awaited {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && Rc::ptr_eq(&self.transcripts.0, &other.transcripts.0)
    }
}

impl Transcripts {
    pub(super) fn note_input(&self, key: Key, input: Input) {
        self.0.borrow_mut().entry(key).or_default().input.get_or_insert(input);
    }

    /// The first turn that is given for a key stands.
    pub(super) fn note_turn(&self, key: Key, turn: Turn) {
        self.0.borrow_mut().entry(key).or_default().turn.get_or_insert_with(|| Rc::new(turn));
    }

    pub(super) fn forget_if_unavailable(&self, key: Key) {
        let is_unavailable =
            |turn: &mut Rc<Turn>| matches!(turn.then, Then::Stopped { why: Why::Unavailable, .. });
        self.0.borrow_mut().get_mut(&key).and_then(|entry| entry.turn.take_if(is_unavailable));
    }

    pub(super) fn input(&self, key: Key) -> Option<Input> {
        self.0.borrow().get(&key)?.input.clone()
    }

    pub(super) fn turn(&self, key: Key) -> Option<Rc<Turn>> {
        self.0.borrow().get(&key)?.turn.clone()
    }

    pub(super) fn awaited(&self, key: Key, program: &Name, code: &Rc<Code>) -> Option<Awaited> {
        self.turn(key).is_none().then(|| Awaited {
            transcripts: self.clone(),
            key,
            program: program.clone(),
            code: code.clone(),
        })
    }

    pub fn take_in(&self, recorded: &RecordedTurns) {
        recorded.0.iter().for_each(|(key, turn)| self.note_turn(*key, Turn::clone(turn).bounded()));
    }

    pub(super) fn up_to(&self, cursors: impl Iterator<Item = Key>) -> RecordedTurns {
        let (mut turns, mut seen, mut bytes) = (Vec::new(), FxHashSet::default(), 0);
        let earlier = |key: &Key| match self.input(*key)? {
            Input::Start(_) => None,
            Input::Wake(earlier, _) => Some(earlier),
        };
        for key in cursors.flat_map(|cursor| std::iter::successors(Some(cursor), earlier)) {
            let Some(turn) = self.turn(key).filter(|_| seen.insert(key)) else { continue };
            bytes += turn.bytes();
            if bytes > MOST_RECORDED_BYTES {
                return RecordedTurns::default();
            }
            turns.push((key, turn));
        }
        turns.reverse();
        RecordedTurns(turns)
    }
}

impl Wake {
    pub(super) fn bytes(&self) -> u64 {
        let size = |read: &Read| if let Read::Bytes { bytes, .. } = read { bytes.0.len() as u64 } else { 0 };
        self.reads.iter().map(|read| ITEM_BYTES + size(read)).sum()
    }
}

impl Turn {
    pub(super) fn bytes(&self) -> u64 {
        let size = |act: &Act| match act {
            Act::Connect { host, .. } => host.len(),
            Act::Write { bytes, .. } => bytes.0.len(),
            Act::Close { .. } => 0,
            Act::Print { text, .. } => text.len(),
            Act::Save { path, bytes, .. } => path.len() + bytes.as_ref().map_or(0, |bytes| bytes.0.len()),
        };
        TURN_BYTES + self.acts.iter().map(|act| ITEM_BYTES + size(act) as u64).sum::<u64>()
    }

    /// Whatever a process or a link gives, as a world may take it. The pieces of one printed line become one act.
    pub(super) fn bounded(mut self) -> Self {
        if self.acts.len() > MOST_ACTS || self.bytes() > MOST_TURN_BYTES {
            return Self::stopped(Why::Output, None);
        }
        let is_one_line = |one: &Act, next: &Act| match (one, next) {
            (Act::Print { stream, text, line }, Act::Print { stream: other, line: next_line, .. }) => {
                stream == other && line == next_line && !text.ends_with('\n')
            }
            _ => false,
        };
        let joined = self.acts.chunk_by(is_one_line).map(|pieces| match pieces {
            [Act::Print { stream, line, .. }, _, ..] => {
                let text: String = pieces.iter().filter_map(Act::printed).collect();
                Act::Print { stream: *stream, text: text.into(), line: *line }
            }
            _ => pieces[0].clone(),
        });
        self.acts = joined.collect();
        let words = match &mut self.then {
            Then::Wait { .. } => None,
            Then::Exit { error, .. } => error.as_mut().map(|error| &mut error.message),
            Then::Stopped { detail, .. } => detail.as_mut(),
        };
        if let Some(words) = words {
            *words = words[..words.floor_char_boundary(MOST_ERROR_BYTES)].into();
        }
        self
    }
}
