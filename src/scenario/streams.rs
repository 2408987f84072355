//! How a consumer reads a stream: where it starts, and whether it remembers how far it got.

use serde::{Deserialize, Deserializer, Serialize};

use super::{AckMode, BareBroker, Consumer, Policy, Queue, Scenario, limits};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Argument, FieldValue, QueueType, Start, Version};

/// `first`, `last`, `next`, an offset, or a time ago such as `30s`, in the units `s`, `m`, `h`, `D`, `M` and `Y`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("type" = ["string", "integer"])))]
pub struct StreamOffset(#[cfg_attr(feature = "schema", schemars(with = "serde_json::Value"))] pub FieldValue);

impl Default for StreamOffset {
    fn default() -> Self {
        Self("next".into())
    }
}

impl StreamOffset {
    pub const EXPECTED: &str = "first, last, next, an offset from 0, or a time ago such as 30s, 5m, 2h or 7D";

    pub fn first() -> Self {
        Self("first".into())
    }

    pub fn is_valid(&self) -> bool {
        let is_in_range = |offset: i64| u64::try_from(offset).is_ok_and(|offset| offset <= limits::SEED);
        Start::of(&self.0).is_some() && self.0.as_int().is_none_or(is_in_range)
    }

    pub fn start(&self) -> Start {
        Start::of(&self.0).unwrap_or(Start::Next)
    }
}

/// Over AMQP 0-9-1 the broker does not remember how far a consumer got, so that is up to the consumer.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pack, Unpack,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum KeepOffset {
    /// Each new connection starts at `stream_offset` again.
    #[default]
    Never,
    BeforeWork,
    AfterWork,
}

impl Queue {
    pub fn is_stream(&self) -> bool {
        self.queue_type() == QueueType::Stream
    }
}

impl Consumer {
    pub fn is_refused_by_streams(&self) -> bool {
        self.prefetch == 0 || self.priority != 0 || self.ack == AckMode::Auto
    }

    /// Gives it what a stream insists on.
    pub fn make_acceptable_to_streams(&mut self) {
        self.prefetch = self.prefetch.max(1);
        self.priority = 0;
        if self.ack == AckMode::Auto {
            self.ack = AckMode::AfterWork;
        }
    }

    /// Also has it read every message, unless it has been told otherwise.
    pub fn suit_to_streams(&mut self) {
        self.make_acceptable_to_streams();
        if (&self.stream_offset, self.keep_offset) == (&StreamOffset::default(), KeepOffset::Never) {
            (self.stream_offset, self.keep_offset) = (StreamOffset::first(), KeepOffset::AfterWork);
        }
    }
}

impl Scenario {
    pub fn is_stream(&self, queue: &str) -> bool {
        self.queue(queue).is_some_and(Queue::is_stream)
    }

    pub fn reads_a_stream(&self, consumer: &Consumer) -> bool {
        self.queues.iter().any(|queue| queue.is_stream() && consumer.queues.contains(&queue.name))
    }
}

/// Streams were once kept without being checked. One that RabbitMQ would refuse still opens, as not simulated.
pub(super) fn read_queues<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Queue>, D::Error> {
    let mut queues = <Vec<Queue> as Deserialize>::deserialize(deserializer)?;
    let mut rehearsal = None;
    for stream in queues.iter_mut().filter(|queue| queue.is_stream() && queue.is_simulated()) {
        let rehearsal = rehearsal.get_or_insert_with(|| BareBroker::new(Version::V4_2));
        stream.simulated = rehearsal.declare(stream.declaration()).is_ok();
    }
    Ok(queues)
}

/// The same for a policy that RabbitMQ would refuse for the value of a stream's key.
pub(super) fn read_policies<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Policy>, D::Error> {
    let mut policies = <Vec<Policy> as Deserialize>::deserialize(deserializer)?;
    let keys = [Argument::MaxAge, Argument::MaxSegmentSizeBytes, Argument::FilterSizeBytes]
        .map(Argument::policy_key);
    for policy in policies.iter_mut().filter(|it| keys.iter().any(|key| it.definition.contains_key(*key))) {
        policy.simulated &=
            policy.refusal(Version::V4_2).is_none_or(|cause| !keys.iter().any(|key| cause.starts_with(key)));
    }
    Ok(policies)
}
