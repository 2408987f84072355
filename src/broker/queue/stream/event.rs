//! What only a stream can report.
//!
//! A stream's own copy of a message is `Enqueued` and `Removed` like any other. Each delivery is a further copy, whose
//! id names its [`Reader`]: it begins with `Delivered`, and is `Removed` when it is settled or its channel is lost.

use std::fmt;
use std::rc::Rc;

use crate::broker::pack::{Pack, Unpack};
use crate::broker::{CopyId, Name, Removal};

/// One who reads a stream from a position of its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct Reader {
    /// The connection. The simulation puts its client's name here.
    pub client: Name,
    /// Counts from 0 the consumers that one connection has on one stream at the same time.
    pub nth: u32,
}

impl fmt::Display for Reader {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.nth {
            0 => out.write_str(&self.client),
            nth => write!(out, "{} ({})", self.client, nth + 1),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum RetentionLimit {
    Bytes,
    Age,
}

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum StreamEvent {
    /// The copy that was just stored has this offset.
    Appended { copy: CopyId, offset: u64 },
    /// The reader starts at `offset`.
    Subscribed { reader: Rc<Reader>, offset: u64, is_filtered: bool },
    /// It would have been sent `offset` next.
    Unsubscribed { reader: Rc<Reader>, offset: u64 },
    /// Retention deleted this many messages, and the stream now begins at `start`. A reader that is in the middle
    /// of a deleted segment still reads to the end of it.
    Trimmed { start: u64, messages: u64, limit: RetentionLimit },
    /// Nobody can read the offsets from `start` up to `end` any more. The copies there are `Removed` next.
    Gone { start: u64, end: u64, cause: Removal },
}
