//! Hands well-formed JSON to serde's derived readers, and words their complaints.
//!
//! Unlike `serde_json`'s own reader, this one reads `5.0` as a whole number, which saved files rely on, and
//! never takes a list for an object. It also knows the offset of the token at fault, and it says what was
//! expected without naming Rust's types.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, Expected, Unexpected, Visitor};

use super::json::Tokens;
use super::reader::{excerpt, unknown_word};

/// What is wrong with the token that was read last.
#[derive(Debug)]
pub struct Complaint(pub Box<str>);

type Read<T> = Result<T, Complaint>;

impl fmt::Display for Complaint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Complaint {}

impl de::Error for Complaint {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string().into())
    }

    fn invalid_type(_: Unexpected, wanted: &dyn Expected) -> Self {
        Self(format!("expected {wanted}").into())
    }

    fn invalid_value(found: Unexpected, wanted: &dyn Expected) -> Self {
        Self::invalid_type(found, wanted)
    }

    fn invalid_length(_: usize, wanted: &dyn Expected) -> Self {
        Self::invalid_type(Unexpected::Seq, wanted)
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self(unknown_word("value", word, known).into())
    }

    fn unknown_field(word: &str, known: &'static [&'static str]) -> Self {
        Self(unknown_word("field", word, known).into())
    }

    fn missing_field(field: &'static str) -> Self {
        Self(["the field \"", field, "\" is required"].concat().into())
    }

    fn duplicate_field(_: &'static str) -> Self {
        Self("this field is given twice".into())
    }
}

pub struct Cursor<'a> {
    tokens: Tokens<'a>,
    ahead: (usize, &'a str),
    /// Where the token that was read last begins.
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Self { tokens: Tokens::new(text), ahead: (0, ""), offset: 0 };
        cursor.take();
        cursor
    }

    /// The syntax has been checked, so commas and colons say nothing.
    fn take(&mut self) -> &'a str {
        let next = self.tokens.find(|(_, token)| !matches!(*token, "," | ":")).unwrap_or_default();
        let (offset, token) = std::mem::replace(&mut self.ahead, next);
        self.offset = offset;
        token
    }

    fn take_if(&mut self, token: &str) -> bool {
        self.ahead.1 == token && self.take() == token
    }

    fn open(&mut self, bracket: &str) -> Read<()> {
        match self.take() {
            token if token == bracket => Ok(()),
            token => Err(mismatch(if bracket == "[" { "a list" } else { "an object" }, token)),
        }
    }

    fn close(&mut self) -> Read<()> {
        if matches!(self.take(), "]" | "}") {
            Ok(())
        } else {
            Err(Complaint("this is one item too many".into()))
        }
    }

    fn at_end(&self) -> bool {
        matches!(self.ahead.1, "]" | "}")
    }

    fn text(&mut self) -> Read<Cow<'a, str>> {
        let token = self.take();
        match token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(plain) if !plain.contains('\\') => Ok(plain.into()),
            Some(_) => serde_json::from_str::<String>(token)
                .map(Cow::Owned)
                .map_err(|_| Complaint("a \\u escape here is half of a character".into())),
            None => Err(mismatch("text in double quotes", token)),
        }
    }

    fn flag(&mut self) -> Read<bool> {
        let token = self.take();
        token.parse().map_err(|_| mismatch("true or false", token))
    }

    /// Some programs write every number with a point, so `5.0` is whole.
    fn whole(&mut self, least: i64, most: u64) -> Read<i128> {
        let token = self.take();
        let digits =
            token.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
        let digits = digits.map_or(token, |(digits, _)| digits);
        let number = digits.parse::<u64>().map(i128::from).or_else(|_| digits.parse::<i64>().map(i128::from));
        number.ok().filter(|number| (least.into()..=most.into()).contains(number)).ok_or_else(|| {
            let wanted = match (least, most) {
                (i64::MIN, _) => "a whole number".into(),
                (_, u64::MAX) => "a whole number, 0 or more".into(),
                _ => format!("a whole number from {least} to {most}"),
            };
            mismatch(&wanted, token)
        })
    }

    fn fraction(&mut self) -> Read<f64> {
        let token = self.take();
        serde_json::from_str(token).map_err(|_| mismatch("a number of ordinary size", token))
    }

    fn skip(&mut self) {
        let mut depth = 0;
        loop {
            match self.take() {
                "[" | "{" => depth += 1,
                "]" | "}" | "" => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                return;
            }
        }
    }
}

fn mismatch(wanted: &str, token: &str) -> Complaint {
    let found = match token {
        "[" => "a list",
        "{" => "an object",
        _ => token,
    };
    Complaint(format!("expected {wanted}, but found {}", excerpt(found)).into())
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit(self.whole(<$type>::MIN as i64, <$type>::MAX as u64)? as $type)
        }
    )*};
}

macro_rules! read_as {
    ($($method:ident($($unused:ty),*) $same:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Read<V::Value> {
            self.$same(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Cursor<'_> {
    type Error = Complaint;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.ahead.1 {
            "{" => self.deserialize_map(visitor),
            "[" => self.deserialize_seq(visitor),
            "true" | "false" => self.deserialize_bool(visitor),
            "null" => self.deserialize_ignored_any(visitor),
            token if token.starts_with('"') => self.deserialize_str(visitor),
            token if token.parse::<u64>().is_ok() => self.deserialize_u64(visitor),
            token if token.parse::<i64>().is_ok_and(|number| number < 0) => self.deserialize_i64(visitor),
            _ => visitor.visit_f64(self.fraction()?),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(self.flag()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_str(&self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.take_if("null") { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.open("[")?;
        let list = visitor.visit_seq(&mut *self)?;
        self.close().map(|()| list)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.open("{")?;
        visitor.visit_map(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<V::Value> {
        let wrapped = self.take_if("{");
        visitor.visit_enum(Variant { cursor: self, wrapped })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.skip();
        visitor.visit_unit()
    }

    whole_numbers! {
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64,
        deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64,
    }

    read_as! {
        deserialize_string() deserialize_str,
        deserialize_identifier() deserialize_str,
        deserialize_tuple(usize) deserialize_seq,
        deserialize_struct(&'static str, &'static [&'static str]) deserialize_map,
    }

    serde::forward_to_deserialize_any! { i8 i16 f32 f64 char bytes byte_buf unit unit_struct tuple_struct }
}

impl<'de> de::SeqAccess<'de> for Cursor<'_> {
    type Error = Complaint;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        if self.at_end() { Ok(None) } else { seed.deserialize(self).map(Some) }
    }
}

impl<'de> de::MapAccess<'de> for Cursor<'_> {
    type Error = Complaint;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        if self.take_if("}") { Ok(None) } else { seed.deserialize(self).map(Some) }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        seed.deserialize(self)
    }
}

/// `"name"`, or if it is wrapped, `{"name": value}`.
struct Variant<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    wrapped: bool,
}

impl Variant<'_, '_> {
    fn needs_value(&self, needed: bool) -> Read<()> {
        match (needed, self.wrapped) {
            (true, false) => Err(Complaint("expected an object with this as its one field".into())),
            (false, true) => Err(Complaint("expected this word alone, not an object".into())),
            _ => Ok(()),
        }
    }

    fn value<T>(self, read: impl FnOnce(&mut Cursor) -> Read<T>) -> Read<T> {
        self.needs_value(true)?;
        let value = read(self.cursor)?;
        self.cursor.close().map(|()| value)
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Complaint;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self)> {
        Ok((seed.deserialize(&mut *self.cursor)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Complaint;

    fn unit_variant(self) -> Read<()> {
        self.needs_value(false)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        self.value(|cursor| seed.deserialize(cursor))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.value(|cursor| de::Deserializer::deserialize_seq(cursor, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Read<V::Value> {
        self.value(|cursor| de::Deserializer::deserialize_map(cursor, visitor))
    }
}
