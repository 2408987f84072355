//! Fields bound to places in the draft's JSON.

use serde_json::Value;
use yew::prelude::*;

use super::draft::{self, Draft, texts};
use crate::scenario::read_json;
use crate::ui::store;
use crate::ui::widgets::{El, Field, div};

#[derive(Clone, Copy)]
pub enum Kind {
    Line,
    Prose,
    Code,
    /// A list of strings, one to a line.
    Lines,
    /// A list of any values, typed as JSON.
    Values,
    Flag,
    Number,
}

/// The kind of a field, its place below some part of the draft, its label and its help.
pub type Row = (Kind, &'static str, &'static str, &'static str);

pub fn set(pointer: &str, value: &Value) {
    draft::update(&|draft| draft.set(pointer, value.clone()));
}

/// What is left empty or off is left out of the file.
pub fn fields(draft: &Draft, base: &str, rows: &[Row]) -> El {
    div("fields").children(rows.iter().map(|row| field(draft, format!("{base}{}", row.1), row)))
}

fn field(draft: &Draft, pointer: String, &(kind, _, label, help): &Row) -> Html {
    let (value, key) = (draft.get(&pointer), pointer.clone());
    let text = value.as_str().unwrap_or_default();
    let typed = {
        let pointer = pointer.clone();
        move |text: String| match parse(kind, &text) {
            Ok(value) => set(&pointer, &value),
            Err(cause) => store::fail(format!("{label}: {cause}")),
        }
    };
    let field = match kind {
        Kind::Line => Field::text(label, text, typed),
        Kind::Prose => Field::area(label, text, typed).class("markdown"),
        Kind::Code => Field::area(label, text, typed),
        Kind::Lines => Field::area(label, &texts(value).join("\n"), typed),
        Kind::Values => Field::text(label, &value.to_string(), typed).class("mono"),
        Kind::Flag => {
            Field::checkbox(label, *value == true, move |on| set(&pointer, &on.then_some(true).into()))
        }
        Kind::Number => Field::number(label, value.as_i64(), move |number| set(&pointer, &number.into())),
    };
    field.help(help).keyed(&key)
}

fn parse(kind: Kind, text: &str) -> Result<Value, String> {
    Ok(match kind {
        _ if text.trim().is_empty() => Value::Null,
        Kind::Lines => text.lines().map(str::trim).filter(|line| !line.is_empty()).collect(),
        Kind::Values => read_json(text).map_err(|problem| problem.cause)?,
        _ => text.into(),
    })
}

/// A checkbox for each name and label, ticked if the list at `pointer` has the name.
pub fn ticks(draft: &Draft, pointer: &str, choices: &[(&'static str, &str)]) -> El {
    let ticked = texts(draft.get(pointer));
    div("ticks").children(choices.iter().map(|&(name, label)| {
        let (pointer, others) = (pointer.to_string(), ticked.clone());
        Field::checkbox(label, ticked.iter().any(|known| known == name), move |on| {
            let others = others.iter().map(String::as_str).filter(|other| *other != name);
            set(&pointer, &others.chain(on.then_some(name)).collect());
        })
    }))
}
