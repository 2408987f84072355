//! Statements about a board, such as `ready emails >= 2`, `has queue audit` or `field queues/emails/durable = true`.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::design::{PART_KINDS, parts};
use super::measure::{Measure, first_word};
use super::setting::{has_value, parse_value, rename_in_path, value_text};
use crate::broker::Name;
use crate::scenario::{NodeId, Scenario};
use crate::sim::Timeline;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    AtLeast,
    AtMost,
    Equal,
    Above,
    Below,
}

impl Comparison {
    /// `>=` and `<=` come before `=`, which they end with.
    const ALL: [Self; 5] = [Self::AtLeast, Self::AtMost, Self::Equal, Self::Above, Self::Below];

    fn sign(self) -> &'static str {
        match self {
            Self::AtLeast => ">=",
            Self::AtMost => "<=",
            Self::Equal => "=",
            Self::Above => ">",
            Self::Below => "<",
        }
    }

    fn holds(self, reading: u64, number: u64) -> bool {
        match self {
            Self::AtLeast => reading >= number,
            Self::AtMost => reading <= number,
            Self::Equal => reading == number,
            Self::Above => reading > number,
            Self::Below => reading < number,
        }
    }
}

/// Such as `done >= 3`, `ready emails = 0` or `has queue audit`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(from = "String", into = "String")]
pub enum Condition {
    Compare {
        measure: Measure,
        comparison: Comparison,
        number: u64,
    },
    /// The design has a part, such as `queue audit`, or lacks it.
    Has {
        part: String,
        present: bool,
    },
    /// The design has this value at a path.
    Field {
        path: String,
        value: Value,
    },
    /// A draft keeps what its author typed. A lesson with one of these is not valid.
    Unreadable {
        text: String,
        cause: String,
    },
}

impl From<String> for Condition {
    fn from(text: String) -> Self {
        Self::parse(text.trim()).unwrap_or_else(|cause| Self::Unreadable { text, cause })
    }
}

impl From<Condition> for String {
    fn from(condition: Condition) -> Self {
        condition.to_string()
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compare { measure, comparison, number } => {
                write!(out, "{measure} {} {number}", comparison.sign())
            }
            Self::Has { part, present } => write!(out, "{} {part}", if *present { "has" } else { "lacks" }),
            Self::Field { path, value } => write!(out, "field {path} = {}", value_text(value)),
            Self::Unreadable { text, .. } => out.write_str(text),
        }
    }
}

impl Condition {
    fn parse(text: &str) -> Result<Self, String> {
        match first_word(text) {
            (word @ ("has" | "lacks"), part) => match first_word(part) {
                (kind, name) if PART_KINDS.contains(&kind) && !name.is_empty() => {
                    Ok(Self::Has { part: format!("{kind} {name}"), present: word == "has" })
                }
                _ => Err(format!("\"{word}\" needs one of {} after it, then a name", PART_KINDS.join(", "))),
            },
            ("field", rest) => match rest.split_once(" = ").or_else(|| rest.split_once('=')) {
                Some((path, value)) => {
                    Ok(Self::Field { path: path.trim().into(), value: parse_value(value.trim()) })
                }
                None => Err("this is not a condition such as \"field queues/emails/durable = true\"".into()),
            },
            _ => Self::parse_comparison(text),
        }
    }

    fn parse_comparison(text: &str) -> Result<Self, String> {
        let shape = || String::from("this is not a condition such as \"ready emails >= 2\"");
        let before_number = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let number = text[before_number.len()..].parse().map_err(|_| shape())?;
        let (comparison, measure) = (Comparison::ALL.into_iter())
            .find_map(|it| Some((it, before_number.trim_end().strip_suffix(it.sign())?.trim_end())))
            .filter(|(_, measure)| !measure.ends_with(['=', '!']))
            .ok_or_else(shape)?;
        Ok(Self::Compare { measure: Measure::parse(measure)?, comparison, number })
    }

    pub fn holds(&self, run: &Timeline) -> bool {
        match self {
            Self::Compare { measure, comparison, number } => comparison.holds(measure.read(run), *number),
            Self::Has { part, present } => parts(run.world().scenario()).contains(part) == *present,
            Self::Field { path, value } => has_value(run.world().scenario(), path, value),
            Self::Unreadable { .. } => false,
        }
    }

    pub fn all_hold(conditions: &[Self], run: &Timeline) -> bool {
        conditions.iter().all(|condition| condition.holds(run))
    }

    /// Such a condition is slow to test, and only an edit can change its answer.
    pub fn is_about_the_design(&self) -> bool {
        matches!(self, Self::Has { .. } | Self::Field { .. })
    }

    /// Says which of the conditions is the first not to hold, and why.
    pub(super) fn first_miss(conditions: &[Self], run: &Timeline) -> Option<String> {
        Some(match conditions.iter().find(|condition| !condition.holds(run))? {
            miss @ Self::Compare { measure, .. } => {
                format!("\"{miss}\" does not hold, as {measure} is {}", measure.read(run))
            }
            miss => format!("\"{miss}\" does not hold"),
        })
    }

    /// Whether the run still has all that it counts. The event log and a program's output keep only their latest.
    pub(super) fn is_certain(&self, run: &Timeline) -> bool {
        !matches!(self, Self::Compare { measure, .. } if measure.is_cut_short(run))
    }

    /// How a run falls short of it, for a learner: `done is 2, and should be at least 3`.
    pub(super) fn shortfall(&self, run: &Timeline) -> String {
        let Self::Compare { measure, comparison, number } = self else {
            return format!("\"{self}\" does not hold");
        };
        let bound = match comparison {
            Comparison::AtLeast => "at least ",
            Comparison::AtMost => "at most ",
            Comparison::Equal => "",
            Comparison::Above => "more than ",
            Comparison::Below => "less than ",
        };
        format!("{} is {}, and should be {bound}{number}", measure.in_words(), measure.read(run))
    }

    /// The card that it measures, if the board has no such card.
    pub(super) fn missing_card(&self, board: &Scenario) -> Option<NodeId> {
        match self {
            Self::Compare { measure, .. } => measure.missing_card(board),
            _ => None,
        }
    }

    pub(super) fn rename(&mut self, node: &NodeId, to: &Name) {
        match self {
            Self::Compare { measure, .. } => measure.rename(node, to),
            Self::Has { part, .. } if *part == node.to_string() => *part = node.kind.named(to).to_string(),
            Self::Field { path, .. } => rename_in_path(path, node, to),
            Self::Has { .. } | Self::Unreadable { .. } => {}
        }
    }
}
