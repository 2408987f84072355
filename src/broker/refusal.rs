//! RabbitMQ's errors, in its words.

use std::fmt;

use super::{Close, FieldValue, MAX_NAME_BYTES, Malformed, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    AccessRefused,
    NotFound,
    ResourceLocked,
    PreconditionFailed,
    ConnectionForced,
    FrameError,
    CommandInvalid,
    ChannelError,
    UnexpectedFrame,
    ResourceError,
    NotAllowed,
    NotImplemented,
    InternalError,
}

impl Code {
    pub(super) fn because(self, explanation: impl Into<String>) -> Refusal {
        Refusal::Protocol(self, explanation.into())
    }

    pub fn close(self, explanation: &str, (class_id, method_id): (u16, u16)) -> Close {
        let (reply_code, name) = self.number_and_name();
        let mut text = format!("{name} - {explanation}");
        if text.chars().count() > MAX_NAME_BYTES {
            text = text.chars().take(MAX_NAME_BYTES - 3).chain("...".chars()).collect();
        }
        // RabbitMQ cuts by characters, and fails to send what is still too many bytes (`long-error-texts`).
        if text.len() > MAX_NAME_BYTES {
            return Close::internal_error();
        }
        Close { reply_code, reply_text: text.into(), class_id, method_id }
    }

    pub fn number(self) -> u16 {
        self.number_and_name().0
    }

    fn number_and_name(self) -> (u16, &'static str) {
        match self {
            Self::AccessRefused => (403, "ACCESS_REFUSED"),
            Self::NotFound => (404, "NOT_FOUND"),
            Self::ResourceLocked => (405, "RESOURCE_LOCKED"),
            Self::PreconditionFailed => (406, "PRECONDITION_FAILED"),
            Self::ConnectionForced => (320, "CONNECTION_FORCED"),
            Self::FrameError => (501, "FRAME_ERROR"),
            Self::CommandInvalid => (503, "COMMAND_INVALID"),
            Self::ChannelError => (504, "CHANNEL_ERROR"),
            Self::UnexpectedFrame => (505, "UNEXPECTED_FRAME"),
            Self::ResourceError => (506, "RESOURCE_ERROR"),
            Self::NotAllowed => (530, "NOT_ALLOWED"),
            Self::NotImplemented => (540, "NOT_IMPLEMENTED"),
            Self::InternalError => (541, "INTERNAL_ERROR"),
        }
    }
}

impl Close {
    pub fn too_many_channels(most: u16) -> Self {
        let explanation =
            format!("number of channels opened ({most}) has reached the negotiated channel_max ({most})");
        Code::NotAllowed.close(&explanation, (0, 0))
    }

    pub fn channel_not_open(ids: (u16, u16)) -> Self {
        Code::ChannelError.close("expected 'channel.open'", ids)
    }

    pub fn internal_error() -> Self {
        Self { reply_code: 541, reply_text: "INTERNAL_ERROR".into(), class_id: 0, method_id: 0 }
    }

    pub(super) fn ends_connection(&self) -> bool {
        !(400..500).contains(&self.reply_code)
    }
}

/// Why a method was not carried out.
#[derive(Debug)]
pub enum Refusal {
    Protocol(Code, String),
    /// RabbitMQ would do it, with a feature that is not modelled.
    NotSimulated(Malformed),
    /// RabbitMQ's channel process would crash, which takes the connection with it.
    Crash,
}

pub type Outcome<T = ()> = Result<T, Refusal>;

pub fn precondition_failed(explanation: impl Into<String>) -> Refusal {
    Code::PreconditionFailed.because(explanation)
}

/// A queue or exchange as error texts name it.
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    Queue(&'a str),
    Exchange(&'a str),
}

impl fmt::Display for Resource<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (kind, name) = match self {
            Self::Queue(name) => ("queue", name),
            Self::Exchange(name) => ("exchange", name),
        };
        write!(formatter, "{kind} '{name}' in vhost '/'")
    }
}

/// A [`Resource`] does not know its virtual host, so a finished explanation is given it.
pub fn in_vhost(explanation: &str, vhost: &str) -> String {
    explanation.replace("' in vhost '/'", &format!("' in vhost '{vhost}'"))
}

impl Resource<'_> {
    pub fn not_found(self) -> Refusal {
        Code::NotFound.because(format!("no {self}"))
    }

    pub fn check_unreserved(self) -> Outcome {
        let (kind, name) = match self {
            Self::Queue(name) => ("queue", name),
            Self::Exchange(name) => ("exchange", name),
        };
        if name.starts_with("amq.") {
            let explanation = format!("{kind} name '{name}' contains reserved prefix 'amq.*'");
            return Err(Code::AccessRefused.because(explanation));
        }
        Ok(())
    }

    /// An argument that names an exchange must be text.
    pub fn check_names_exchange(self, arguments: &Table, key: &str) -> Outcome {
        match arguments.get(key) {
            None | Some(FieldValue::Text(_)) => Ok(()),
            Some(other) => {
                let kind = other.type_name();
                Err(precondition_failed(format!("invalid type '{kind}' for arg '{key}' in {self}")))
            }
        }
    }

    pub fn check_same_flag(self, key: &str, received: bool, current: bool) -> Outcome {
        self.check_same(key, Some(&FieldValue::Bool(received)), Some(&FieldValue::Bool(current)))
    }

    /// Compares one value of a redeclaration.
    pub fn check_same(
        self,
        key: &str,
        received: Option<&FieldValue>,
        current: Option<&FieldValue>,
    ) -> Outcome {
        if received.map(FieldValue::plain) == current.map(FieldValue::plain) {
            return Ok(());
        }
        let both = received.is_some() && current.is_some();
        let show = |value: Option<&FieldValue>| {
            let Some(value) = value else { return "none".to_owned() };
            let text = value.as_text().map_or_else(|| Term(value).to_string(), |text| text.to_string());
            if both {
                format!("'{text}'")
            } else {
                format!("the value '{text}' of type '{}'", value.type_name())
            }
        };
        let (received, current) = (show(received), show(current));
        Err(precondition_failed(format!(
            "inequivalent arg '{key}' for {self}: received {received} but current is {current}"
        )))
    }
}

/// Text as Erlang prints a string: each byte as a Latin-1 character.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let bytes: String = self.0.bytes().map(char::from).collect();
        write!(formatter, "\"{}\"", bytes.replace('\\', "\\\\").replace('"', "\\\""))
    }
}

/// A value as Erlang prints it.
pub struct Term<'a>(pub &'a FieldValue);

impl fmt::Display for Term<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let items: Vec<String> = match self.0 {
            FieldValue::Void => return formatter.write_str("undefined"),
            FieldValue::Bool(flag) => return write!(formatter, "{flag}"),
            FieldValue::Int(number) => return write!(formatter, "{number}"),
            FieldValue::Float(number) => {
                return serde_json::Number::from_f64((*number).into()).map_or(Ok(()), |n| n.fmt(formatter));
            }
            FieldValue::Typed(typed) => return Term(&typed.plain()).fmt(formatter),
            FieldValue::Text(text) if text.is_empty() => return formatter.write_str("<<>>"),
            FieldValue::Text(text) => return write!(formatter, "<<{}>>", Quoted(text)),
            FieldValue::Array(items) => {
                items.iter().map(|item| format!("{{{},{}}}", item.type_name(), Term(item))).collect()
            }
            FieldValue::Table(table) => table
                .iter()
                .map(|(key, item)| format!("{{<<{}>>,{},{}}}", Quoted(key), item.type_name(), Term(item)))
                .collect(),
        };
        write!(formatter, "[{}]", items.join(","))
    }
}
