//! Sentences in which names and keys stand out, and stay text whatever they contain.

use yew::prelude::*;

use crate::broker::{FieldValue, Millis};
use crate::ui::widgets::{duration, el, list};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    Name,
    Code,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Sentence(Vec<(Style, String)>);

/// Fills a template in order: `{}` is plain, `{name}` is a node and `{code}` is a key or value.
pub fn say(template: &str, values: &[&str]) -> Sentence {
    Sentence::default().and(template, values)
}

impl Sentence {
    /// Continues with another template.
    pub fn and(mut self, template: &str, values: &[&str]) -> Self {
        let mut values = values.iter();
        for (index, piece) in template.split('{').enumerate() {
            let (slot, rest) = piece.split_once('}').filter(|_| index > 0).unzip();
            if let Some(slot) = slot {
                let value = values.next().copied().unwrap_or_default();
                self.0.push(match slot {
                    "name" => (Style::Name, value.into()),
                    "code" => (Style::Code, if value.is_empty() { "\"\"" } else { value }.into()),
                    _ => (Style::Plain, value.into()),
                });
            }
            self.0.push((Style::Plain, rest.unwrap_or(piece).into()));
        }
        self.0.retain(|(_, text)| !text.is_empty());
        // Names keep their case; words such as "message 2" or "it" do not.
        if let Some((Style::Plain, text)) = self.0.first_mut()
            && let Some(initial) = text.get_mut(..1)
        {
            initial.make_ascii_uppercase();
        }
        self
    }

    /// Continues with words that are already put together.
    pub fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }

    pub fn html(&self) -> Html {
        let span = |(style, text): &(Style, String)| match style {
            Style::Plain => AttrValue::Rc(text.as_str().into()).into(),
            Style::Name => el("b", "").text(text).into(),
            Style::Code => el("code", "").text(text).into(),
        };
        list(self.0.iter().map(span).collect())
    }
}

/// "1 message", "12,000 messages".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// "12,000".
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// The time of an event, to the millisecond for as long as that is easy to read.
pub fn instant(at: Millis) -> String {
    match at.0 {
        ms @ 1000..120_000 => format!("{}.{:03} s", ms / 1000, ms % 1000),
        ms => duration(ms),
    }
}

/// A header or argument as a person would write it: text bare, anything else as JSON.
pub fn field_text(value: &FieldValue) -> String {
    match value {
        FieldValue::Text(text) => text.to_string(),
        _ => field_json(value),
    }
}

/// A header or argument with its type showing: `1` differs from `"1"`.
pub fn field_json(value: &FieldValue) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
