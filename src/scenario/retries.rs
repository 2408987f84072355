//! Retries as frameworks do them: a consumer republishes a failed message, and counts its failures in a header.

use serde::{Deserialize, Serialize};

use super::{AckMode, Consumer, NodeId, OnFailure, first_stop};
use crate::broker::Name;
use crate::broker::pack::{Pack, Unpack};

/// Where a consumer republishes a message whose work failed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct RetryRoute {
    /// Empty for the default exchange, where the routing key names a queue.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub exchange: Name,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub routing_key: Name,
}

impl RetryRoute {
    pub fn to_queue(queue: &Name) -> Self {
        Self { exchange: Name::default(), routing_key: queue.clone() }
    }

    pub fn first_stop(&self) -> NodeId {
        first_stop(&self.exchange, &self.routing_key)
    }
}

impl Consumer {
    /// Its `retry_routes` are kept, but not used, while it does something else on failure.
    pub fn routes_in_use(&self) -> &[RetryRoute] {
        if self.on_failure == OnFailure::Retry { &self.retry_routes } else { &[] }
    }

    pub fn retries(&self) -> bool {
        !self.routes_in_use().is_empty()
    }

    /// Whether its channel is in confirm mode.
    pub fn confirms_publishes(&self) -> bool {
        self.confirms_forwards() || self.retries()
    }

    /// Whether the broker has forgotten a message by the time that its work fails.
    pub fn acks_early(&self) -> bool {
        matches!(self.ack, AckMode::Auto | AckMode::BeforeWork)
    }
}
