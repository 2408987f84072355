//! The editions of the simulation's rules. A stored run or lesson is played by the edition that recorded it.

use serde::{Deserialize, Serialize};

use crate::broker::pack::{Pack, Unpack};
use crate::scenario::{DEFAULT_HEARTBEAT_MS, Scenario};

/// RabbitMQ looks for traffic once an interval and gives up after two looks without any, so it takes two to
/// three intervals. A run has the longest.
const INTERVALS_TO_NOTICE: u64 = 3;

/// The heartbeat with which a silence is noticed as soon as [`Rules::First`] noticed it.
pub const FIRST_RULES_HEARTBEAT_MS: u64 = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "u32", into = "u32")]
#[borsh(use_discriminant = true)]
pub enum Rules {
    /// A silent connection was noticed after 60 s, and the broker had no streams or plugins' exchanges at all.
    First = 1,
    #[default]
    Second = 2,
}

impl Rules {
    /// What a document means that does not name its rules.
    pub fn unnamed() -> Self {
        Self::First
    }

    pub fn is_unnamed(&self) -> bool {
        *self == Self::unnamed()
    }

    /// How long the broker takes to notice a connection that has gone silent.
    pub fn heartbeat_timeout_ms(self, scenario: &Scenario) -> u64 {
        INTERVALS_TO_NOTICE
            * match (self, scenario.heartbeat_ms) {
                (Self::First, DEFAULT_HEARTBEAT_MS) => FIRST_RULES_HEARTBEAT_MS,
                (_, heartbeat_ms) => heartbeat_ms,
            }
    }
}

impl From<Rules> for u32 {
    fn from(rules: Rules) -> Self {
        rules as u32
    }
}

impl TryFrom<u32> for Rules {
    type Error = String;

    fn try_from(edition: u32) -> Result<Self, String> {
        match edition {
            0 => Err("expected the edition of the rules, 1 or 2".into()),
            1 => Ok(Self::First),
            2 => Ok(Self::Second),
            _ => Err(format!(
                "this was recorded by a newer version of Warren (rules {edition}; this one has 2)"
            )),
        }
    }
}
