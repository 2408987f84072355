//! Changing one field of a scenario by its path.

use serde_json::{Map, Value};

use super::Setting;
use crate::scenario::{NodeId, Problem, Scenario, read_json};

/// A name as part of a path. As in a JSON Pointer, `~1` stands for `/` and `~0` for `~`.
pub(super) fn path_part(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

/// The scenario with the field at `path` set to `value`, or left out for `null`.
pub fn with_value(scenario: &Scenario, path: &str, value: &Value) -> Result<Scenario, Problem> {
    let parts: Vec<String> = path.split('/').map(|part| part.replace("~1", "/").replace("~0", "~")).collect();
    let mut document: Value = read_json(&scenario.to_json())?;
    if parts.len() > MAX_PARTS || !set(&mut document, &parts, value) {
        return Err(Problem::new("", format!("the board has nothing at \"{path}\"")));
    }
    Scenario::read(&document.to_string()).map_err(Problem::unplaced)
}

/// Whether the field at `path` already has this value.
pub(super) fn has_value(scenario: &Scenario, path: &str, value: &Value) -> bool {
    with_value(scenario, path, value).is_ok_and(|changed| changed == *scenario)
}

/// A value as an author types it: JSON, or else plain text.
pub fn parse_value(text: &str) -> Value {
    read_json(text).unwrap_or_else(|_| text.into())
}

/// What [`parse_value`] reads back. Text is quoted only where it would be taken for something else.
pub fn value_text(value: &Value) -> String {
    match value {
        Value::String(text) if !text.is_empty() && text.trim() == text && parse_value(text) == *value => {
            text.clone()
        }
        _ => value.to_string(),
    }
}

/// Makes a path that leads through a card follow its new name.
pub(super) fn rename_in_path(path: &mut String, node: &NodeId, to: &str) {
    let card = |name| format!("{}s/{}/", node.kind.word(), path_part(name));
    if let Some(field) = path.strip_prefix(&card(&node.name)) {
        *path = card(to) + field;
    }
}

const MAX_PARTS: usize = 8;

/// Says whether the path led anywhere.
fn set(place: &mut Value, parts: &[String], value: &Value) -> bool {
    let Some((part, rest)) = parts.split_first() else {
        *place = value.clone();
        return true;
    };
    match place {
        Value::Object(fields) if rest.is_empty() && value.is_null() => {
            fields.shift_remove(part);
            true
        }
        Value::Object(fields) => set(fields.entry(part).or_insert(Value::Object(Map::new())), rest, value),
        Value::Array(items) if part == "*" => items.iter_mut().all(|item| set(item, rest, value)),
        Value::Array(items) => {
            let index = items.iter().position(|item| item["name"] == **part).or(part.parse().ok());
            index.and_then(|index| items.get_mut(index)).is_some_and(|item| set(item, rest, value))
        }
        _ => false,
    }
}

impl Setting {
    /// Which of its values the scenario has.
    pub fn chosen(&self, scenario: &Scenario) -> Option<usize> {
        self.values.iter().position(|value| has_value(scenario, &self.path, value))
    }

    /// Whether it is shown as a checkbox.
    pub fn is_switch(&self) -> bool {
        self.labels.is_empty() && matches!(self.values[..], [Value::Bool(false), Value::Bool(true)])
    }

    /// What the learner sees for a value.
    pub fn label_of(&self, index: usize) -> String {
        match (self.labels.get(index).filter(|label| !label.is_empty()), &self.values[index]) {
            (Some(label), _) | (None, Value::String(label)) => label.clone(),
            (None, Value::Bool(true)) => "on".into(),
            (None, Value::Bool(false)) => "off".into(),
            (None, Value::Null) => "not set".into(),
            (None, value) => value.to_string(),
        }
    }

    /// A file has one label for each value, or none. An empty label stands for the value itself.
    pub fn set_label(&mut self, index: usize, label: String) {
        self.labels.resize(self.values.len(), String::new());
        self.labels[index] = label;
        if self.labels.iter().all(String::is_empty) {
            self.labels.clear();
        }
    }

    pub fn add_choice(&mut self, value: Value) {
        self.values.push(value);
        if !self.labels.is_empty() {
            self.labels.resize(self.values.len(), String::new());
        }
    }

    pub fn remove_choice(&mut self, index: usize) {
        self.values.remove(index);
        if index < self.labels.len() {
            self.labels.remove(index);
        }
    }
}
