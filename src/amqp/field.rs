//! The types that methods, properties and tables are made of, to and from bytes.

use crate::broker::{FieldValue, Name, Table, Typed, bytes_of_text, text_of_bytes};

/// Tables and arrays are read by recursion, so a frame of nothing but nesting must be refused.
const DEEPEST_NESTING: u8 = 100;

/// Why a frame's fields cannot be read. RabbitMQ answers each differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// The bytes end too soon, or go on too long.
    Length,
    Table,
}

pub type Read<T> = Result<T, Unreadable>;

pub struct Reader<'a> {
    rest: &'a [u8],
    /// The octet that consecutive flags share, and how many of them have been read.
    flags: (u8, u8),
    depth: u8,
    /// A short string was not UTF-8.
    pub met_raw_name: bool,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, flags: (0, 0), depth: 0, met_raw_name: false }
    }

    pub fn read<T: Field>(&mut self) -> Read<T> {
        T::read(self)
    }

    pub fn finish(&self) -> Read<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(Unreadable::Length) }
    }

    fn take(&mut self, count: usize) -> Read<&'a [u8]> {
        self.flags = (0, 0);
        self.rest.split_off(..count).ok_or(Unreadable::Length)
    }

    fn short_bytes(&mut self) -> Read<&'a [u8]> {
        let length = self.read::<u8>()?;
        self.take(length.into())
    }

    fn long_bytes(&mut self) -> Read<&'a [u8]> {
        let length = self.read::<u32>()?;
        self.take(length as usize)
    }

    /// The items of a table or an array, which follow their length in bytes.
    fn items<T>(&mut self, item: impl Fn(&mut Reader) -> Read<T>) -> Read<Vec<T>> {
        let mut inner = Reader { depth: self.depth + 1, ..Reader::new(self.long_bytes()?) };
        if inner.depth > DEEPEST_NESTING {
            return Err(Unreadable::Table);
        }
        let mut items = Vec::new();
        while !inner.rest.is_empty() {
            items.push(item(&mut inner).map_err(|_| Unreadable::Table)?);
        }
        Ok(items)
    }

    fn fields(&mut self) -> Read<Vec<(Name, FieldValue)>> {
        self.items(|reader| Ok((reader.read()?, reader.read()?)))
    }
}

pub struct Writer<'a> {
    out: &'a mut Vec<u8>,
    /// How many flags the last octet holds.
    flags: u8,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, flags: 0 }
    }

    pub fn write(&mut self, field: &impl Field) -> &mut Self {
        field.write(self);
        self
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.flags = 0;
        self.out.extend_from_slice(bytes);
    }

    /// Writes whatever `content` writes, after its length.
    pub fn sized(&mut self, content: impl FnOnce(&mut Self)) {
        let start = self.write(&0_u32).out.len();
        content(self);
        let length = (self.out.len() - start) as u32;
        self.out[start - 4..start].copy_from_slice(&length.to_be_bytes());
    }

    fn fields<'b>(&mut self, fields: impl Iterator<Item = (&'b Name, &'b FieldValue)>) {
        self.sized(|writer| fields.for_each(|(key, value)| _ = writer.write(key).write(value)));
    }
}

pub trait Field: Sized {
    fn read(reader: &mut Reader) -> Read<Self>;
    fn write(&self, writer: &mut Writer);
}

macro_rules! big_endian {
    ($($number:ty),*) => {$(
        impl Field for $number {
            fn read(reader: &mut Reader) -> Read<Self> {
                let bytes = reader.take(size_of::<Self>())?.try_into();
                bytes.map(Self::from_be_bytes).map_err(|_| Unreadable::Length)
            }

            fn write(&self, writer: &mut Writer) {
                writer.bytes(&self.to_be_bytes());
            }
        }
    )*};
}

big_endian!(u8, i8, u16, i16, u32, i32, u64, i64, f64);

/// A method's flag. No method has more than eight in a row.
impl Field for bool {
    fn read(reader: &mut Reader) -> Read<Self> {
        let (octet, used) = match reader.flags {
            (_, 0) => (reader.read()?, 0),
            begun => begun,
        };
        reader.flags = (octet, used + 1);
        Ok(octet >> used & 1 == 1)
    }

    fn write(&self, writer: &mut Writer) {
        let octet = if writer.flags == 0 { None } else { writer.out.pop() };
        writer.out.push(octet.unwrap_or(0) | u8::from(*self) << writer.flags);
        writer.flags += 1;
    }
}

/// A short string.
impl Field for Name {
    fn read(reader: &mut Reader) -> Read<Self> {
        let bytes = reader.short_bytes()?;
        let name = text_of_bytes(bytes);
        reader.met_raw_name |= name.len() != bytes.len() && str::from_utf8(bytes).is_err();
        Ok(name)
    }

    fn write(&self, writer: &mut Writer) {
        let bytes = bytes_of_text(self);
        let length = u8::try_from(bytes.len()).unwrap_or(u8::MAX);
        writer.write(&length).bytes(&bytes[..length.into()]);
    }
}

/// A long string.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LongBytes(pub Vec<u8>);

impl Field for LongBytes {
    fn read(reader: &mut Reader) -> Read<Self> {
        Ok(Self(reader.long_bytes()?.to_vec()))
    }

    fn write(&self, writer: &mut Writer) {
        writer.sized(|writer| writer.bytes(&self.0));
    }
}

/// RabbitMQ sorts headers and arguments, and of two equal keys keeps the first (`repeated-header`).
impl Field for Table {
    fn read(reader: &mut Reader) -> Read<Self> {
        Ok(reader.fields()?.into_iter().rev().collect())
    }

    fn write(&self, writer: &mut Writer) {
        writer.fields(self.iter());
    }
}

impl Field for FieldValue {
    fn read(reader: &mut Reader) -> Read<Self> {
        Ok(Self::Typed(match reader.read::<u8>()? {
            b'V' => return Ok(Self::Void),
            b't' => return Ok(Self::Bool(reader.read::<u8>()? != 0)),
            b'I' => return Ok(Self::Int(reader.read::<i32>()?.into())),
            b'l' | b'L' => return Ok(Self::long(reader.read()?)),
            b'd' => return Ok(Self::Float(reader.read::<f64>()?.into())),
            b'S' => return Ok(Self::Text(text_of_bytes(reader.long_bytes()?))),
            b'A' => return Ok(Self::Array(reader.items(|reader| reader.read())?)),
            b'F' => match reader.fields()? {
                fields if fields.is_sorted_by(|a, b| a.0 < b.0) => {
                    return Ok(Self::Table(fields.into_iter().collect()));
                }
                fields => Typed::Fields(fields.into()),
            },
            b'b' => Typed::I8(reader.read()?),
            b'B' => Typed::U8(reader.read()?),
            b's' => Typed::I16(reader.read()?),
            b'u' => Typed::U16(reader.read()?),
            b'i' => Typed::U32(reader.read()?),
            b'f' => Typed::F32(reader.read()?),
            b'D' => Typed::Decimal { scale: reader.read()?, digits: reader.read()? },
            b'T' => Typed::Timestamp(reader.read()?),
            b'x' => Typed::Binary(text_of_bytes(reader.long_bytes()?)),
            _ => return Err(Unreadable::Table),
        }))
    }

    fn write(&self, writer: &mut Writer) {
        let long = |tag: u8, text: &Name, writer: &mut Writer| {
            writer.write(&tag).sized(|writer| writer.bytes(&bytes_of_text(text)));
        };
        _ = match self {
            Self::Void => writer.write(&b'V'),
            Self::Bool(flag) => writer.write(&b't').write(&u8::from(*flag)),
            Self::Int(number) => match i32::try_from(*number) {
                Ok(small) => writer.write(&b'I').write(&small),
                Err(_) => writer.write(&b'l').write(number),
            },
            Self::Float(number) => writer.write(&b'd').write(&f64::from(*number)),
            Self::Text(text) => return long(b'S', text, writer),
            Self::Array(items) => {
                return writer.write(&b'A').sized(|writer| items.iter().for_each(|item| item.write(writer)));
            }
            Self::Table(table) => writer.write(&b'F').write(table),
            Self::Typed(typed) => match typed {
                Typed::I8(number) => writer.write(&b'b').write(number),
                Typed::U8(number) => writer.write(&b'B').write(number),
                Typed::I16(number) => writer.write(&b's').write(number),
                Typed::U16(number) => writer.write(&b'u').write(number),
                Typed::U32(number) => writer.write(&b'i').write(number),
                Typed::SmallI64(number) => writer.write(&b'l').write(&i64::from(*number)),
                Typed::F32(bits) => writer.write(&b'f').write(bits),
                Typed::Decimal { scale, digits } => writer.write(&b'D').write(scale).write(digits),
                Typed::Timestamp(seconds) => writer.write(&b'T').write(seconds),
                Typed::Binary(bytes) => return long(b'x', bytes, writer),
                Typed::Fields(fields) => {
                    return writer.write(&b'F').fields(fields.iter().map(|(key, value)| (key, value)));
                }
            },
        };
    }
}
