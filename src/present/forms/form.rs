//! A form is a function that visits settings. The same visit draws the form, or applies one change to it.

use super::labels::{self, Label};
use super::value::{Value, ValueType};
use crate::broker::{FieldValue, Name, Table, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Text,
    Body,
    Flag,
    Choice,
    Button,
    /// Takes the name of something to add.
    Add,
    /// Starts a folded section.
    Section,
    /// Starts a folded section within the last one.
    Item,
    /// Ends the last item.
    EndItem,
}

/// All that is needed to draw one setting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// Which setting it is.
    pub of: &'static Label,
    /// Unique within the form.
    pub key: String,
    pub control: Control,
    pub label: String,
    /// The setting's name in RabbitMQ or in a scenario file.
    pub name: String,
    /// What it belongs to, where its label alone would not tell a screen reader.
    pub owner: String,
    pub help: &'static str,
    pub value: String,
    /// It is the setting of several cards, which differ in it.
    pub is_mixed: bool,
    /// Values and their labels.
    pub choices: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Form<'a> {
    /// The key of a row, and what was entered there.
    change: Option<(&'a str, &'a str)>,
    /// Tells apart the rows of repeated things, such as two policies.
    pub scope: String,
    /// Of the board that the settings are on.
    pub version: Version,
    pub rows: Vec<Row>,
    pub error: Option<String>,
}

impl<'a> Form<'a> {
    pub fn applying(key: &'a str, text: &'a str) -> Self {
        Self { change: Some((key, text)), ..Self::default() }
    }

    /// An empty form that applies the same change.
    pub fn another(&self) -> Self {
        Self { change: self.change, version: self.version, ..Self::default() }
    }

    /// Adds a row, and gives what was entered in it, if anything.
    pub fn row(&mut self, label: &'static Label, control: Control, value: String) -> Option<&'a str> {
        let key = format!("{}/{}", self.scope, label.id);
        let entered = self.change.filter(|(changed, _)| *changed == key).map(|(_, text)| text);
        self.rows.push(Row {
            of: label,
            key,
            control: if label.choices.is_empty() { control } else { Control::Choice },
            label: label.text.into(),
            name: label.name().into(),
            owner: String::new(),
            help: label.help_on(self.version),
            value,
            is_mixed: false,
            choices: label.choices.iter().map(|&(value, words)| (value.into(), words.into())).collect(),
        });
        entered
    }

    /// The row just added.
    pub fn last(&mut self) -> &mut Row {
        self.rows.last_mut().expect("a row was just added")
    }

    /// Says whether the value was changed.
    pub fn field(&mut self, label: &'static Label, value: &mut impl Value) -> bool {
        let entered = self.row(label, value.control(), value.show());
        entered.is_some_and(|text| self.check(value.set(text)))
    }

    pub fn check(&mut self, outcome: Result<(), String>) -> bool {
        self.error = outcome.err().or(self.error.take());
        self.error.is_none()
    }

    /// Makes the row just added a choice among these.
    pub fn among(&mut self, choices: Vec<(String, String)>) {
        let row = self.last();
        row.control = Control::Choice;
        row.choices = choices;
    }

    pub fn pressed(&mut self, label: &'static Label) -> bool {
        self.row(label, Control::Button, String::new()).is_some()
    }

    pub fn removed(&mut self, label: &'static Label, what: &str) -> bool {
        let pressed = self.pressed(label);
        self.last().owner = what.into();
        pressed
    }

    /// `in_use` marks a folded section that has something set.
    pub fn section(&mut self, label: &'static Label, in_use: bool) {
        self.row(label, Control::Section, if in_use { "in use" } else { "" }.into());
    }

    /// A tick box that gives or takes away a group of settings.
    pub fn optional<'v, T: Default>(
        &mut self,
        label: &'static Label,
        group: &'v mut Option<T>,
    ) -> Option<&'v mut T> {
        let mut present = group.is_some();
        if self.field(label, &mut present) {
            *group = present.then(|| group.take().unwrap_or_default());
        }
        group.as_mut()
    }

    /// Every entry of a table that has no row of its own, with its type, and a way to add one.
    pub fn entries(&mut self, add: &'static Label, table: &mut Table, has_row: impl Fn(&str) -> bool) {
        let scope = self.scope.clone();
        let mut removed = None;
        for (name, value) in table.iter_mut().filter(|(name, _)| !has_row(name)) {
            self.scope = format!("{scope}/{}/{name}", add.id);
            self.field(labels::ENTRY, value);
            self.last().label = name.to_string();
            if let Some(word) =
                self.row(labels::ENTRY_TYPE, Control::Choice, ValueType::of(value).word().into())
            {
                let text = if is_blank(value) { String::new() } else { value.show() };
                let converted = ValueType::named(word).and_then(|wanted| wanted.read(&text));
                self.check(converted.map(|converted| *value = converted));
            }
            self.last().owner = name.to_string();
            if self.removed(labels::REMOVE_ENTRY, name) {
                removed = Some(name.clone());
            }
        }
        self.scope = scope;
        if let Some(name) = removed {
            table.remove(&name);
        }
        match self.row(add, Control::Add, String::new()).map(str::trim) {
            Some("") | None => {}
            Some(name) if has_row(name) => self.error = Some(format!("{name} has its own control above.")),
            Some(name) if table.contains_key(name) => self.error = Some(format!("{name} is already there.")),
            Some(name) => drop(table.insert(name.into(), FieldValue::Text(Name::default()))),
        }
    }
}

/// Whether changing its type can lose nothing that someone typed.
fn is_blank(value: &FieldValue) -> bool {
    ValueType::of(value).read("").is_ok_and(|blank| blank == *value)
}
