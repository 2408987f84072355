//! A message's properties and body, which follow their method in frames of their own.

use std::rc::Rc;

use super::field::{Field, Read, Reader, Writer};
use super::frame::{BODY, HEADER, OVERHEAD, RawFrame, write_frame};
use crate::broker::{Close, Code, MAX_BODY_BYTES, Message, Method, Payload, Properties, Table};

const BASIC_CLASS: u16 = 60;
const PUBLISH: (u16, u16) = (BASIC_CLASS, 40);

/// In the order of their flags, from the highest bit down.
macro_rules! properties {
    ($($name:ident)*) => {
        impl Field for Properties {
            fn read(reader: &mut Reader) -> Read<Self> {
                let flags: u16 = reader.read()?;
                let mut is_present = (0..16).rev().map(|bit| flags >> bit & 1 == 1);
                Ok(Self { $($name: (is_present.next() == Some(true)).then(|| reader.read()).transpose()?),* })
            }

            fn write(&self, writer: &mut Writer) {
                let present = [$(self.$name.is_some()),*].into_iter().zip((0..16).rev());
                writer.write(&present.fold(0_u16, |flags, (is_set, bit)| flags | u16::from(is_set) << bit));
                $(self.$name.iter().for_each(|value| value.write(writer));)*
            }
        }
    };
}

properties! {
    content_type content_encoding headers delivery_mode priority correlation_id reply_to expiration message_id
    timestamp kind user_id app_id cluster_id
}

impl Field for Rc<Table> {
    fn read(reader: &mut Reader) -> Read<Self> {
        reader.read().map(Rc::new)
    }

    fn write(&self, writer: &mut Writer) {
        Table::write(self, writer);
    }
}

/// Appends the header frame and the body frames of a message.
pub fn write_content(message: &Message, ch: u16, frame_max: u32, out: &mut Vec<u8>) {
    let body = message.body.as_bytes();
    write_frame(HEADER, ch, out, |writer| {
        writer.write(&BASIC_CLASS).write(&0_u16).write(&(body.len() as u64)).write(&message.properties);
    });
    for part in body.chunks(frame_max as usize - OVERHEAD) {
        write_frame(BODY, ch, out, |writer| writer.bytes(part));
    }
}

/// A publish whose content has not all arrived.
#[derive(Clone, Debug)]
pub struct Publishing {
    message: Message,
    mandatory: bool,
    immediate: bool,
    /// What the header announced, once it has come.
    size: Option<u64>,
    received: u64,
    parts: Vec<u8>,
}

impl Publishing {
    pub fn new(message: Message, mandatory: bool, immediate: bool) -> Self {
        Self { message, mandatory, immediate, size: None, received: 0, parts: Vec::new() }
    }

    /// Takes the channel's next frame, and says whether the message is now whole.
    pub fn add(&mut self, frame: RawFrame) -> Result<bool, Close> {
        let unexpected = |explanation: &str| Code::UnexpectedFrame.close(explanation, PUBLISH);
        match (self.size, frame.kind) {
            (None, HEADER) if frame.payload[2..4] == [0, 0] => {
                let class = u16::from_be_bytes([frame.payload[0], frame.payload[1]]);
                if class != BASIC_CLASS {
                    let explanation =
                        format!("expected content header for class 60, got one for class {class} instead");
                    return Err(unexpected(&explanation));
                }
                self.read_header(&frame.payload[4..]).map_err(|_| Close::internal_error())?;
            }
            (None, _) => {
                return Err(unexpected(
                    "expected content header for class 60, got non content header frame instead",
                ));
            }
            (Some(size), BODY) => self.add_to_body(frame.payload, size),
            (Some(_), _) => {
                return Err(unexpected("expected content body, got non content body frame instead"));
            }
        }
        Ok(self.size == Some(self.received))
    }

    fn read_header(&mut self, fields: &[u8]) -> Read<()> {
        let mut reader = Reader::new(fields);
        self.size = Some(reader.read()?);
        self.message.properties = reader.read()?;
        reader.finish()
    }

    /// A body that is too large, or that has overrun its size and so can never be whole, is only counted.
    fn add_to_body(&mut self, part: &[u8], size: u64) {
        self.received += part.len() as u64;
        if size > MAX_BODY_BYTES as u64 || self.received > size {
            return;
        }
        if part.len() as u64 == size {
            self.message.body = Payload::Bytes(part.into());
            return;
        }
        self.parts.extend_from_slice(part);
        if self.received == size {
            self.message.body = Payload::Bytes(std::mem::take(&mut self.parts).into());
        }
    }

    pub fn into_method(self) -> Method {
        if self.immediate {
            Method::BasicPublishImmediate
        } else if self.received > MAX_BODY_BYTES as u64 {
            Method::BasicPublishOversized { size: self.received }
        } else {
            Method::BasicPublish { message: Rc::new(self.message), mandatory: self.mandatory }
        }
    }
}
