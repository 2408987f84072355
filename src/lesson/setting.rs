//! Changing one field of a scenario by its path.

use serde_json::{Map, Value};

use super::Setting;
use crate::scenario::{Problem, Scenario, read_json};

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
        let is_set =
            |value| with_value(scenario, &self.path, value).is_ok_and(|changed| changed == *scenario);
        self.values.iter().position(is_set)
    }

    /// Whether it is shown as a checkbox.
    pub fn is_switch(&self) -> bool {
        self.labels.is_empty() && matches!(self.values[..], [Value::Bool(false), Value::Bool(true)])
    }

    /// What the learner sees for a value.
    pub fn label_of(&self, index: usize) -> String {
        match (self.labels.get(index), &self.values[index]) {
            (Some(label), _) | (None, Value::String(label)) => label.clone(),
            (None, Value::Bool(true)) => "on".into(),
            (None, Value::Bool(false)) => "off".into(),
            (None, Value::Null) => "not set".into(),
            (None, value) => value.to_string(),
        }
    }
}
