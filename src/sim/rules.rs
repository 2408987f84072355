//! The editions of the simulation's rules. A stored run or lesson is played by the edition that recorded it.

use std::rc::Rc;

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
    /// Streams and plugins' exchanges were placeholders, which accept a message and follow it no further.
    Second = 2,
    #[default]
    Third = 3,
}

impl Rules {
    /// What a document means that does not name its rules.
    pub fn unnamed() -> Self {
        Self::First
    }

    pub fn is_unnamed(&self) -> bool {
        *self == Self::unnamed()
    }

    /// The scenario as these rules play it: what they did not yet simulate is marked so.
    pub fn playable(self, scenario: &Rc<Scenario>) -> Rc<Scenario> {
        let mut played = scenario.clone();
        if self != Self::Third {
            Self::mark_what_came_later(Rc::make_mut(&mut played));
        }
        played
    }

    /// Marks as not simulated all that the third rules were the first to simulate.
    pub fn mark_what_came_later(scenario: &mut Scenario) {
        scenario.queues.iter_mut().filter(|it| it.is_stream()).for_each(|it| it.simulated = false);
        scenario
            .exchanges
            .iter_mut()
            .filter(|it| it.kind.starts_with("x-"))
            .for_each(|it| it.simulated = false);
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
            0 => Err("expected the edition of the rules, from 1 to 3".into()),
            1 => Ok(Self::First),
            2 => Ok(Self::Second),
            3 => Ok(Self::Third),
            _ => Err(format!(
                "this was recorded by a newer version of Warren (rules {edition}; this one has 3)"
            )),
        }
    }
}
