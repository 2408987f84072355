//! How each type of setting is shown in a control and read back from one.

use super::form::Control;
use crate::broker::{FieldValue, Name, Table};
use crate::scenario::{AckMode, Body, Confirms, FaultKind, OnFailure, read_json};
use crate::ui::narration::{field_text, grouped};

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
words!(OnFailure: Requeue "requeue", Reject "reject", Crash "crash", Forget "forget");
words!(FaultKind: ConsumerCrash "consumer-crash", ConsumerHang "consumer-hang",
    ConsumerDisconnect "consumer-disconnect", WorkFails "work-fails", PublisherCrash "publisher-crash",
    PublisherDisconnect "publisher-disconnect", BrokerRestart "broker-restart", BrokerCrash "broker-crash",
    ReplicaDown "replica-down");

/// A header or argument keeps its type when its text is edited.
impl Value for FieldValue {
    fn control(&self) -> Control {
        Control::Text
    }
    fn show(&self) -> String {
        field_text(self)
    }
    fn set(&mut self, text: &str) -> Result<(), String> {
        *self = typed(type_word(self), text)?;
        Ok(())
    }
}

pub fn type_word(value: &FieldValue) -> &'static str {
    match value {
        FieldValue::Text(_) => "text",
        FieldValue::Int(_) => "number",
        FieldValue::Float(_) => "decimal",
        FieldValue::Bool(_) => "boolean",
        FieldValue::Array(_) => "list",
        FieldValue::Table(_) => "table",
        FieldValue::Void => "void",
    }
}

/// Reads text as a value of the type that [`type_word`] names. Empty text is that type's empty value.
pub fn typed(word: &str, text: &str) -> Result<FieldValue, String> {
    Ok(match (word, text.trim()) {
        ("text", _) => FieldValue::Text(text.into()),
        ("number", "") => FieldValue::Int(0),
        ("number", _) => FieldValue::Int(whole_number(text, -LARGEST, LARGEST)?),
        ("decimal", number) => {
            let fraction = if number.is_empty() {
                "0.0"
            } else if number.contains(['.', 'e']) {
                ""
            } else {
                ".0"
            };
            let value = read_json(&[number, fraction].concat()).ok().filter(|value| type_word(value) == word);
            value.ok_or("Enter a number such as 1.5.")?
        }
        ("boolean", "true") => FieldValue::Bool(true),
        ("boolean", "false" | "") => FieldValue::Bool(false),
        ("boolean", _) => return Err("A boolean is true or false.".into()),
        ("list", "") => FieldValue::Array(Vec::new()),
        ("table", "") => FieldValue::Table(Table::new()),
        ("void", "" | "null") => FieldValue::Void,
        ("void", _) => return Err("A void has no value. Clear the value, or choose another type.".into()),
        _ => read_json(text).ok().filter(|value| type_word(value) == word).ok_or_else(|| {
            let example = if word == "list" { r#"["a", "b"]"# } else { r#"{"a": 1}"# };
            format!("Write a {word} as JSON, such as {example}.")
        })?,
    })
}
