//! The versions of RabbitMQ that the broker can be.

mod change;
mod rules;

use std::fmt;
use std::str::FromStr;

pub use rules::TRANSIENT_SHARED_QUEUES;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::pack::{Pack, Unpack};

/// A release series of RabbitMQ. The default is what a document means that names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Version {
    #[default]
    #[serde(rename = "4.2")]
    V4_2,
    #[serde(rename = "4.3")]
    V4_3,
}

impl Version {
    pub const ALL: [Self; 2] = [Self::V4_2, Self::V4_3];

    /// What new boards and servers use.
    pub const NEWEST: Self = Self::V4_3;

    pub fn as_str(self) -> &'static str {
        match self {
            Self::V4_2 => "4.2",
            Self::V4_3 => "4.3",
        }
    }

    /// The release that the recordings were made with.
    pub fn release(self) -> &'static str {
        match self {
            Self::V4_2 => "4.2.5",
            Self::V4_3 => "4.3.5",
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

const EXPECTED: &str = "a version of RabbitMQ, \"4.2\" or \"4.3\"";

impl FromStr for Version {
    type Err = String;

    /// A release, such as `4.3.1`, stands for its series.
    fn from_str(text: &str) -> Result<Self, String> {
        let is_patch = |rest: &str| rest.strip_prefix('.').is_some_and(|patch| patch.parse::<u16>().is_ok());
        let is_named = |version: &Self| {
            text.strip_prefix(version.as_str()).is_some_and(|rest| rest.is_empty() || is_patch(rest))
        };
        Self::ALL
            .into_iter()
            .find(is_named)
            .ok_or_else(|| format!("expected {EXPECTED}, but found {text:.20}"))
    }
}

/// People leave the quotes off a version, so a number is read too.
impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VersionVisitor)
    }
}

struct VersionVisitor;

impl Visitor<'_> for VersionVisitor {
    type Value = Version;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(EXPECTED)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Version, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Version, E> {
        self.visit_str(&serde_json::Value::from(number).to_string())
    }
}
