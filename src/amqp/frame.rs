//! Frames: cutting a stream of bytes into them, writing them, and RabbitMQ's words for bad ones.

use super::field::Writer;
use crate::broker::{Close, Code};

pub const PROTOCOL_HEADER: &[u8; 8] = b"AMQP\0\0\x09\x01";

pub const METHOD: u8 = 1;
pub const HEADER: u8 = 2;
pub const BODY: u8 = 3;
pub const HEARTBEAT: u8 = 8;

/// The largest `frame_max` that a client may choose, and the smallest, which also holds until it has chosen.
pub const FRAME_MAX: u32 = 131_072;
pub const FRAME_MIN: u32 = 8192;

const END: u8 = 0xCE;
/// The type, the channel and the size before the payload, and the end marker after it.
pub const OVERHEAD: usize = 8;

#[derive(Clone, Copy)]
pub struct RawFrame<'a> {
    pub kind: u8,
    pub ch: u16,
    pub payload: &'a [u8],
}

impl<'a> RawFrame<'a> {
    /// The frame that `bytes` begin with, once all of it is there. After an error no later frame can be found.
    pub fn first_in(bytes: &'a [u8], frame_max: u32) -> Result<Option<Self>, Close> {
        let Some((&[kind, high, low, ref size @ ..], rest)) = bytes.split_first_chunk::<7>() else {
            return Ok(None);
        };
        let (size, empty) =
            (u32::from_be_bytes(*size), Self { kind, ch: u16::from_be_bytes([high, low]), payload: &[] });
        // RabbitMQ lets a client forget the overhead (`body-across-frames`).
        if size > frame_max {
            return Err(empty.error(&format!("{{frame_too_large,{size},{}}}", frame_max as usize - OVERHEAD)));
        }
        match rest.split_at_checked(size as usize) {
            Some((payload, [END, ..])) => Ok(Some(Self { payload, ..empty })),
            Some((payload, [end, ..])) => {
                Err(Self { payload, ..empty }.error(&format!("{{invalid_frame_end_marker,{end}}}")))
            }
            _ => Ok(None),
        }
    }

    /// Whether it has a known type, and is long enough for that.
    pub fn is_known(&self) -> bool {
        matches!((self.kind, self.payload.len()), (METHOD, 4..) | (HEADER, 12..) | (BODY, _) | (HEARTBEAT, 0))
    }

    pub fn error(&self, cause: &str) -> Close {
        Code::FrameError.close(&format!("{}: {cause}", self.describe()), (0, 0))
    }

    pub fn unexpected(&self) -> Close {
        Code::UnexpectedFrame.close(&self.describe(), (0, 0))
    }

    fn describe(&self) -> String {
        let (which, shown) = match self.payload.split_at_checked(16) {
            Some((first, [_, ..])) => ("first 16", first),
            _ => ("all", self.payload),
        };
        format!("type {}, {which} octets = {}", self.kind, erlang_binary(shown))
    }
}

/// Bytes as Erlang prints them: as text if all are printable, and otherwise as numbers.
pub fn erlang_binary(bytes: &[u8]) -> String {
    let printable = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
    if !bytes.is_empty() && bytes.iter().all(printable) {
        return format!("<<\"{}\">>", bytes.escape_ascii().to_string().replace("\\'", "'"));
    }
    format!("<<{}>>", bytes.iter().take(128).map(u8::to_string).collect::<Vec<_>>().join(","))
}

pub fn write_frame(kind: u8, ch: u16, out: &mut Vec<u8>, payload: impl FnOnce(&mut Writer)) {
    Writer::new(out).write(&kind).write(&ch).sized(payload);
    out.push(END);
}
