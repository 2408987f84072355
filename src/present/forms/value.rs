//! How each type of setting is shown in a control and read back from one.

use super::form::Control;
use crate::broker::{FieldValue, Name, Table};
use crate::present::words::{field_text, grouped};
use crate::scenario::{AckMode, Body, Confirms, FaultKind, KeepOffset, OnFailure, StreamOffset, read_json};

pub trait Value {
    fn control(&self) -> Control;
    fn show(&self) -> String;
    /// The error is a sentence for the person who typed.
    fn set(&mut self, text: &str) -> Result<(), String>;
}

impl Value for Name {
    fn control(&self) -> Control {
        Control::Text
    }
    fn show(&self) -> String {
        self.to_string()
    }
    fn set(&mut self, text: &str) -> Result<(), String> {
        *self = text.into();
        Ok(())
    }
}

impl Value for Body {
    fn control(&self) -> Control {
        Control::Body
    }
    fn show(&self) -> String {
        self.0.show()
    }
    fn set(&mut self, text: &str) -> Result<(), String> {
        self.0.set(text)
    }
}

impl Value for bool {
    fn control(&self) -> Control {
        Control::Flag
    }
    fn show(&self) -> String {
        self.to_string()
    }
    fn set(&mut self, text: &str) -> Result<(), String> {
        *self = text == "true";
        Ok(())
    }
}

/// An empty control means "not set".
impl<T: Value + Default> Value for Option<T> {
    fn control(&self) -> Control {
        T::default().control()
    }
    fn show(&self) -> String {
        self.as_ref().map(T::show).unwrap_or_default()
    }
    fn set(&mut self, text: &str) -> Result<(), String> {
        if text.is_empty() {
            *self = None;
            return Ok(());
        }
        self.get_or_insert_default().set(text)
    }
}

impl Value for StreamOffset {
    fn control(&self) -> Control {
        Control::Text
    }
    fn show(&self) -> String {
        self.0.show()
    }
    fn set(&mut self, text: &str) -> Result<(), String> {
        let offset = match text.trim() {
            "" => Self::default(),
            // A unit's case matters: 5m is minutes, and 5M is months.
            text if text.starts_with(char::is_alphabetic) => Self(text.to_lowercase().as_str().into()),
            text => Self(ValueType::Integer.read(text).unwrap_or_else(|_| text.into())),
        };
        *self = Some(offset).filter(Self::is_valid).ok_or_else(|| format!("Enter {}.", Self::EXPECTED))?;
        Ok(())
    }
}

/// The largest integer that survives a trip through JavaScript.
const LARGEST: i64 = (1 << 53) - 1;

/// Takes "60000" and, as the page itself writes numbers, "60,000"; but not "1,5".
fn whole_number(text: &str, least: i64, most: i64) -> Result<i64, String> {
    let text = text.trim();
    let number = text.replace(',', "").parse::<i64>().ok();
    match number.filter(|number| !text.contains(',') || grouped(number.unsigned_abs()) == text) {
        None => Err("Enter a whole number, in digits only.".into()),
        Some(number) if number < least => Err(format!("Enter {least} or more.")),
        Some(number) if number > most => Err(format!("Enter {most} or less.")),
        Some(number) => Ok(number),
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Value for $number {
            fn control(&self) -> Control {
                Control::Text
            }
            fn show(&self) -> String {
                self.to_string()
            }
            fn set(&mut self, text: &str) -> Result<(), String> {
                let least = (<$number>::MIN as i64).max(-LARGEST);
                let most = (<$number>::MAX as u64).min(LARGEST as u64) as i64;
                *self = whole_number(text, least, most)? as $number;
                Ok(())
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, i32, i64);

/// Each variant with its word in a scenario file, in the order declared.
macro_rules! words {
    ($kind:ident: $($variant:ident $word:literal),*) => {
        impl Value for $kind {
            fn control(&self) -> Control {
                Control::Choice
            }
            fn show(&self) -> String {
                match self { $(Self::$variant => $word),* }.into()
            }
            fn set(&mut self, text: &str) -> Result<(), String> {
                *self = match text { $($word => Self::$variant,)* _ => *self };
                Ok(())
            }
        }
    };
}

words!(Confirms: Off "off", Each "each", Batch "batch", Async "async");
words!(AckMode: ByHand "by-hand", Auto "auto", BeforeWork "before-work", AfterWork "after-work", Never "never");
words!(KeepOffset: Never "never", BeforeWork "before-work", AfterWork "after-work");
words!(OnFailure: Requeue "requeue", RejectRequeue "reject-requeue", Reject "reject", Crash "crash", Forget "forget",
    Retry "retry");
words!(FaultKind: ConsumerCrash "consumer-crash", ConsumerHang "consumer-hang",
    ConsumerDisconnect "consumer-disconnect", WorkFails "work-fails", PublisherCrash "publisher-crash",
    PublisherDisconnect "publisher-disconnect", BrokerRestart "broker-restart", BrokerCrash "broker-crash",
    ReplicaDown "replica-down", PowerCut "power-cut");

/// A header or argument keeps its type when its text is edited.
impl Value for FieldValue {
    fn control(&self) -> Control {
        Control::Text
    }
    fn show(&self) -> String {
        field_text(self)
    }
    fn set(&mut self, text: &str) -> Result<(), String> {
        *self = ValueType::of(self).read(text)?;
        Ok(())
    }
}

/// The types that a header or an argument can be given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueType {
    Text,
    Integer,
    Decimal,
    Boolean,
    List,
    Table,
    Void,
}

impl ValueType {
    const ALL: [Self; 7] =
        [Self::Text, Self::Integer, Self::Decimal, Self::Boolean, Self::List, Self::Table, Self::Void];

    pub fn of(value: &FieldValue) -> Self {
        match value {
            FieldValue::Text(_) => Self::Text,
            FieldValue::Int(_) => Self::Integer,
            FieldValue::Float(_) => Self::Decimal,
            FieldValue::Bool(_) => Self::Boolean,
            FieldValue::Array(_) => Self::List,
            FieldValue::Table(_) => Self::Table,
            FieldValue::Void => Self::Void,
            FieldValue::Typed(typed) => Self::of(&typed.plain()),
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Integer => "number",
            Self::Decimal => "decimal",
            Self::Boolean => "boolean",
            Self::List => "list",
            Self::Table => "table",
            Self::Void => "void",
        }
    }

    pub fn named(word: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|it| it.word() == word).ok_or_else(|| format!("There is no type {word}."))
    }

    /// Reads text as a value of this type. Empty text is the type's empty value.
    pub fn read(self, text: &str) -> Result<FieldValue, String> {
        let json = |text: &str| read_json(text).ok().filter(|value| Self::of(value) == self);
        Ok(match (self, text.trim()) {
            (Self::Text, _) => FieldValue::Text(text.into()),
            (Self::Integer, "") => FieldValue::Int(0),
            (Self::Integer, _) => FieldValue::Int(whole_number(text, -LARGEST, LARGEST)?),
            (Self::Decimal, number) => {
                let number = if number.is_empty() { "0" } else { number };
                json(number).or_else(|| json(&format!("{number}.0"))).ok_or("Enter a number such as 1.5.")?
            }
            (Self::Boolean, "true") => FieldValue::Bool(true),
            (Self::Boolean, "false" | "") => FieldValue::Bool(false),
            (Self::Boolean, _) => return Err("A boolean is true or false.".into()),
            (Self::List, "") => FieldValue::Array(Vec::new()),
            (Self::List, _) => json(text).ok_or(r#"Write a list as JSON, such as ["a", "b"]."#)?,
            (Self::Table, "") => FieldValue::Table(Table::new()),
            (Self::Table, _) => json(text).ok_or(r#"Write a table as JSON, such as {"a": 1}."#)?,
            (Self::Void, "" | "null") => FieldValue::Void,
            (Self::Void, _) => {
                return Err("A void has no value. Clear the value, or choose another type.".into());
            }
        })
    }
}
