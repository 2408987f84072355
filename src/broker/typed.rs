//! The table values that JSON has no type for. They come from real clients, and go back as they were sent.

use std::borrow::Cow;
use std::rc::Rc;

use super::{FieldValue, Name};
use crate::broker::pack::{Pack, Unpack};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub enum Typed {
    I8(i8),
    U8(u8),
    I16(i16),
    U16(u16),
    U32(u32),
    /// A `long` that would have fitted in a `signedint`.
    SmallI64(i32),
    /// As its bits, like [`Float`](super::Float).
    F32(u32),
    /// `digits`, with the point `scale` places from the right.
    Decimal {
        scale: u8,
        digits: u32,
    },
    /// In seconds since 1970.
    Timestamp(u64),
    /// A byte array, held as [`text_of_bytes`] holds bytes.
    Binary(Name),
    /// A nested table whose keys are out of order or repeated, which a [`Table`](super::Table) would not keep.
    Fields(Rc<[(Name, FieldValue)]>),
}

impl Typed {
    /// The nearest value that JSON has. RabbitMQ also compares values in this way, without their types.
    pub fn plain(&self) -> FieldValue {
        let float = |number: f64| FieldValue::Float(number.into());
        match self {
            Self::I8(number) => i64::from(*number).into(),
            Self::U8(number) => i64::from(*number).into(),
            Self::I16(number) => i64::from(*number).into(),
            Self::U16(number) => i64::from(*number).into(),
            Self::U32(number) => i64::from(*number).into(),
            Self::SmallI64(number) => i64::from(*number).into(),
            Self::F32(bits) => float(f32::from_bits(*bits).into()),
            Self::Decimal { scale, digits } => {
                float((0..*scale).fold(f64::from(*digits), |number, _| number / 10.0))
            }
            Self::Timestamp(seconds) => {
                i64::try_from(*seconds).map_or(float(*seconds as f64), FieldValue::Int)
            }
            Self::Binary(bytes) => FieldValue::Text(bytes.clone()),
            Self::Fields(fields) => FieldValue::Table(fields.iter().rev().cloned().collect()),
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        if matches!(self, Self::Timestamp(_)) { None } else { self.plain().as_int() }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::I8(_) => "byte",
            Self::U8(_) => "unsignedbyte",
            Self::I16(_) => "short",
            Self::U16(_) => "unsignedshort",
            Self::U32(_) => "unsignedint",
            Self::SmallI64(_) => "long",
            Self::F32(_) => "float",
            Self::Decimal { .. } => "decimal",
            Self::Timestamp(_) => "timestamp",
            Self::Binary(_) => "binary",
            Self::Fields(_) => "table",
        }
    }
}

/// The bytes 0x80 to 0xFF are held as the private-use characters that begin here.
const ESCAPES: u32 = 0xF700;
/// How each of those characters begins in UTF-8.
const ESCAPE_LEAD: u8 = 0xEF;

fn escaped_byte(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(ESCAPES)?).ok().filter(|byte| !byte.is_ascii())
}

/// AMQP's strings are bytes, and some clients put a raw UUID in one. Those that are not UTF-8 become characters
/// that [`bytes_of_text`] turns back.
pub fn text_of_bytes(bytes: &[u8]) -> Name {
    if let Ok(text) = str::from_utf8(bytes)
        && !bytes.contains(&ESCAPE_LEAD)
    {
        return text.into();
    }
    let escape = |byte: &u8| char::from_u32(ESCAPES + u32::from(*byte));
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match escaped_byte(character) {
                Some(_) => text.extend(character.to_string().as_bytes().iter().filter_map(escape)),
                None => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text.into()
}

pub fn bytes_of_text(text: &str) -> Cow<'_, [u8]> {
    if !text.as_bytes().contains(&ESCAPE_LEAD) {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::new();
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}
