//! Literals, lists and comments in each client's language.

use std::borrow::Borrow;
use std::fmt::Write;

use super::Client;
use crate::broker::{DELAY_HEADER, FieldValue, Name, Table};
use crate::scenario::{Piece, Template};

/// Leaves room for the indentation that a template adds.
const LINE_BYTES: usize = 80;
const LARGEST_EXACT_NUMBER: u64 = (1 << 53) - 1;

/// `0.25` for 250 ms.
pub fn seconds(ms: impl Borrow<u64>) -> String {
    let ms = ms.borrow();
    format!("{}.{:03}", ms / 1000, ms % 1000).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The text as one segment of a URL's path.
pub fn percent_encoded(text: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}

pub fn indented(text: &str, indent: &str) -> String {
    format!("{indent}{}", text.replace('\n', &format!("\n{indent}")))
}

/// A character that would end a line, or hide or reorder the code around it.
fn is_unseen(character: char) -> bool {
    character.is_control() || (!character.is_ascii() && character.escape_debug().len() > 1)
}

/// A Markdown code span that is safe in a table cell too.
pub fn markdown_code(text: &str) -> String {
    let mut span = String::from("`");
    for character in text.chars() {
        if is_unseen(character) || "`|<\\".contains(character) {
            span.extend(character.escape_unicode());
        } else {
            span.push(character);
        }
    }
    span + "`"
}

impl Client {
    pub(super) fn indent(self) -> &'static str {
        self.pick("    ", "    ", "  ")
    }

    /// `text` for the inside of a literal, with a backslash before each of `specials`.
    fn escaped(self, text: &str, specials: &str) -> String {
        let mut out = String::with_capacity(text.len());
        for character in text.chars() {
            let code = u32::from(character);
            _ = match character {
                '\n' => out.write_str("\\n"),
                '\r' => out.write_str("\\r"),
                '\t' => out.write_str("\\t"),
                _ if character == '\\' || specials.contains(character) => write!(out, "\\{character}"),
                _ if !is_unseen(character) => out.write_char(character),
                _ if self != Self::Pika => write!(out, "\\u{{{code:x}}}"),
                _ if code > 0xffff => write!(out, "\\U{code:08x}"),
                _ => write!(out, "\\u{code:04x}"),
            };
        }
        out
    }

    pub(super) fn string(self, text: &str) -> String {
        let double = match self {
            Self::Pika => !text.contains('"') || text.contains('\''),
            // PHP's single quotes know no escapes but their own.
            Self::PhpAmqplib => text.chars().any(is_unseen),
            Self::Amqplib => false,
        };
        if double {
            format!("\"{}\"", self.escaped(text, self.pick("\"", "\"$", "\"")))
        } else {
            format!("'{}'", self.escaped(text, "'"))
        }
    }

    /// An expression that fills in a template for the job numbered `n`.
    pub(super) fn expression(self, template: &Template) -> String {
        let pieces: Vec<_> = template
            .0
            .iter()
            .filter(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()))
            .collect();
        let alone = |piece: &Piece| match piece {
            Piece::Text(text) => self.string(text),
            Piece::Counter => self.pick("str(n)", "$n", "String(n)").to_owned(),
            Piece::OneOf(options) => self.choice(options),
        };
        let plain = |piece: &&Piece| match piece {
            Piece::Text(text) => !text.contains(['{', '}']),
            Piece::Counter => true,
            Piece::OneOf(_) => false,
        };
        let interpolated = |piece: &&Piece| match piece {
            Piece::Text(text) => self.escaped(text, self.pick("\"", "", "`$")),
            Piece::Counter => self.pick("{n}", "", "${n}").to_owned(),
            Piece::OneOf(options) => format!("${{{}}}", self.choice(options)),
        };
        match (self, &pieces[..]) {
            (_, []) => self.string(""),
            (Self::PhpAmqplib, [Piece::Counter]) => "(string) $n".to_owned(),
            (_, [piece]) => alone(piece),
            (Self::Amqplib, _) => format!("`{}`", pieces.iter().map(interpolated).collect::<String>()),
            (Self::Pika, _) if pieces.iter().all(plain) => {
                format!("f\"{}\"", pieces.iter().map(interpolated).collect::<String>())
            }
            _ => pieces.into_iter().map(alone).collect::<Vec<_>>().join(self.pick(" + ", " . ", "")),
        }
    }

    fn choice(self, options: &[Name]) -> String {
        let options = options.iter().map(|option| self.string(option)).collect::<Vec<_>>().join(", ");
        if self == Self::Pika { format!("random.choice([{options}])") } else { format!("pick({options})") }
    }

    pub(super) fn boolean(self, value: bool) -> String {
        if value { self.pick("True", "true", "true") } else { self.pick("False", "false", "false") }
            .to_owned()
    }

    pub(super) fn value(self, value: &FieldValue) -> String {
        match value {
            FieldValue::Void => self.pick("None", "null", "null").to_owned(),
            FieldValue::Bool(value) => self.boolean(*value),
            // PHP would read the digits as a float and then negate it.
            FieldValue::Int(i64::MIN) if self == Self::PhpAmqplib => "PHP_INT_MIN".to_owned(),
            FieldValue::Int(value)
                if self == Self::Amqplib && value.unsigned_abs() > LARGEST_EXACT_NUMBER =>
            {
                format!("{{ '!': 'long', value: {value}n }}")
            }
            FieldValue::Int(value) => value.to_string(),
            FieldValue::Float(value) => {
                let warning = self.pick("", " /* php-amqplib sends a float as text. */", "");
                format!("{}{warning}", serde_json::Value::from(f64::from(*value)))
            }
            FieldValue::Text(text) => self.string(text),
            FieldValue::Array(items) => {
                self.list("[", &items.iter().map(|item| self.value(item)).collect::<Vec<_>>(), "]")
            }
            // amqplib would take the key for the name of a type.
            FieldValue::Table(table) if self == Self::Amqplib && table.contains_key("!") => {
                self.list("{", &["'!': 'table'".to_owned(), self.named("value", &self.table(table))], "}")
            }
            FieldValue::Table(table) => self.table(table),
            FieldValue::Typed(typed) => self.value(&typed.plain()),
        }
    }

    pub(super) fn table(self, table: &Table) -> String {
        let entry = |(key, value): (&Name, &FieldValue)| {
            let value = match value {
                // amqplib would send a signed byte, which the delayed-message plugin ignores.
                FieldValue::Int(ms @ 1..128) if self == Self::Amqplib && &**key == DELAY_HEADER => {
                    format!("{{ '!': 'int', value: {ms} }}")
                }
                _ => self.value(value),
            };
            let key = match &**key {
                // Written plainly, it would set the object's prototype.
                "__proto__" if self == Self::Amqplib => "['__proto__']".to_owned(),
                _ => self.string(key),
            };
            (key, value)
        };
        self.table_of(table.iter().map(entry))
    }

    /// Each key and value is an expression.
    pub(super) fn table_of(self, entries: impl Iterator<Item = (String, String)>) -> String {
        let entry = |(key, value)| format!("{key}{}{value}", self.pick(": ", " => ", ": "));
        let (open, close) = self.pick(("{", "}"), ("new AMQPTable([", "])"), ("{", "}"));
        self.list(open, &entries.map(entry).collect::<Vec<_>>(), close)
    }

    /// A keyword argument, or in Node an option. `name` is in snake case.
    pub(super) fn named(self, name: &str, value: &str) -> String {
        match self {
            Self::Pika => format!("{name}={value}"),
            Self::PhpAmqplib => format!("{name}: {value}"),
            Self::Amqplib => match name.split_once('_') {
                Some((first, second)) => {
                    format!("{first}{}{}: {value}", second[..1].to_uppercase(), &second[1..])
                }
                None => format!("{name}: {value}"),
            },
        }
    }

    /// One of a message's properties, as the library takes it.
    pub(super) fn property(self, name: &str, value: &str) -> String {
        if self == Self::PhpAmqplib { format!("'{name}' => {value}") } else { self.named(name, value) }
    }

    /// A statement that calls a method of `channel`.
    pub(super) fn call(self, method: &str, arguments: &[String], options: &[String]) -> String {
        let open = format!("{}{method}(", self.pick("channel.", "$channel->", "await channel."));
        if self == Self::Amqplib && !options.is_empty() {
            return self.list(&format!("{open}{}, {{", arguments.join(", ")), options, "});");
        }
        self.list(&open, &[arguments, options].concat(), self.pick(")", ");", ");"))
    }

    /// On one line if it fits, and otherwise one item to a line.
    pub(super) fn list(self, open: &str, items: &[String], close: &str) -> String {
        let padding =
            if self == Self::Amqplib && open.ends_with('{') && !items.is_empty() { " " } else { "" };
        let line = format!("{open}{padding}{}{padding}{close}", items.join(", "));
        if items.is_empty() || (line.len() <= LINE_BYTES && !line.contains('\n')) {
            return line;
        }
        format!("{open}\n{},\n{close}", indented(&items.join(",\n"), self.indent()))
    }

    pub(super) fn comment(self, line: &str) -> String {
        format!("{} {line}", self.pick("#", "//", "//"))
    }

    /// What opens a program: the inside of a docstring, or comment lines.
    pub(super) fn header(self, summary: &str, notes: &[String]) -> String {
        let lines = [summary, ""].into_iter().chain(notes.iter().map(String::as_str));
        if self == Self::Pika {
            return lines.map(|line| format!("{line}\n")).collect();
        }
        lines.map(|line| self.comment(line).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }
}
