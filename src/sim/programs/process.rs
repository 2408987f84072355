//! What passes between a world and a process, which is one execution of a program.
//!
//! A process is a function of its [`Start`] and of the [`Wake`]s that it is given. Each gives a [`Turn`], in which no
//! time passes. `www/programs/types.d.ts` has the same shapes. A line is the innermost line of the user's own file.

use std::fmt;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::broker::Name;
use crate::scenario::{Language, is_default};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Start {
    pub language: Language,
    pub name: Name,
    pub source: Name,
    pub args: Vec<Name>,
    pub seed: u64,
    pub now_ms: u64,
    /// What earlier executions of the same card saved.
    pub files: Vec<File>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct File {
    pub path: Name,
    #[serde(serialize_with = "Bytes::raw")]
    pub bytes: Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Wake {
    pub now_ms: u64,
    pub reads: Vec<Read>,
}

/// The flags are always `true`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Read {
    Bytes {
        socket: u32,
        #[serde(serialize_with = "Bytes::raw")]
        bytes: Bytes,
    },
    Closed {
        socket: u32,
        closed: bool,
    },
    Refused {
        socket: u32,
        refused: bool,
    },
}

/// Recorded runs store turns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub acts: Vec<Act>,
    pub then: Then,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    Connect {
        socket: u32,
        host: Name,
        port: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        line: Option<u32>,
    },
    Write {
        socket: u32,
        bytes: Bytes,
        #[serde(default, skip_serializing_if = "is_default")]
        line: Option<u32>,
    },
    Close {
        socket: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        line: Option<u32>,
    },
    Print {
        stream: Stream,
        text: Name,
        #[serde(default, skip_serializing_if = "is_default")]
        line: Option<u32>,
    },
    /// A file that outlasts the process. With no bytes, it is deleted.
    Save {
        path: Name,
        #[serde(default)]
        bytes: Option<Bytes>,
        #[serde(default, skip_serializing_if = "is_default")]
        line: Option<u32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stream {
    Out,
    Err,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Then {
    Wait {
        #[serde(default, skip_serializing_if = "is_default")]
        until_ms: Option<u64>,
        #[serde(default, skip_serializing_if = "is_default")]
        line: Option<u32>,
    },
    Exit {
        code: i32,
        #[serde(default, skip_serializing_if = "is_default")]
        error: Option<ProgramError>,
    },
    Stopped {
        why: Why,
        #[serde(default, skip_serializing_if = "is_default")]
        detail: Option<Name>,
        #[serde(default, skip_serializing_if = "is_default")]
        line: Option<u32>,
    },
}

/// What ended a process that did not catch it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProgramError {
    pub message: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub line: Option<u32>,
}

/// Why Warren stopped a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    /// It ran for too long without waiting.
    Busy,
    /// It printed, wrote or saved too much, or opened too many sockets.
    Output,
    Memory,
    Unsupported,
    /// Its runtime could not be had, which says nothing about the program.
    Unavailable,
    /// Started again and given the same input, it did something else.
    Diverged,
    /// The run has kept as much of what programs did as it can. A reset makes room.
    Transcript,
}

impl Turn {
    pub fn stopped(why: Why, detail: Option<Name>) -> Self {
        Self { acts: Vec::new(), then: Then::Stopped { why, detail, line: None } }
    }
}

impl Act {
    pub fn printed(&self) -> Option<&str> {
        if let Self::Print { text, .. } = self { Some(text) } else { None }
    }

    pub fn line(&self) -> Option<u32> {
        let (Self::Connect { line, .. }
        | Self::Write { line, .. }
        | Self::Close { line, .. }
        | Self::Print { line, .. }
        | Self::Save { line, .. }) = self;
        *line
    }
}

/// A `Uint8Array` to and from a process, and base64 in a recorded run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes(pub Rc<[u8]>);

impl Bytes {
    fn raw<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl Visitor<'_> for Bytes {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("bytes in base64")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.into()))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        STANDARD.decode(text).map(|bytes| Self(bytes.into())).map_err(E::custom)
    }
}
