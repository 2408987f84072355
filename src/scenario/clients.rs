//! The programs around the broker.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::defaults::{is, is_default};
use super::json::too_deep;
use super::{KeepOffset, Position, RetryRoute, StreamOffset, Template, limits, read_json};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Message, Name, Properties};

/// A message body. In a file, a string is the body itself and any other value is its JSON text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "Value"))]
pub struct Body(pub Name);

impl Serialize for Body {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A deeply nested body stays a string, or the document could not be read again.
        let shallow = too_deep(&self.0, limits::TABLE_NESTING).is_none();
        match shallow.then(|| read_json::<Value>(&self.0)) {
            Some(Ok(value)) if !value.is_string() && *value.to_string() == *self.0 => {
                value.serialize(serializer)
            }
            _ => serializer.serialize_str(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Body {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match Value::deserialize(deserializer)? {
            Value::String(text) => text.into(),
            value => value.to_string().into(),
        }))
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pack, Unpack,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Confirms {
    #[default]
    Off,
    /// Waits for each confirm before the next message.
    Each,
    /// Waits for all confirms after `batch_size` messages.
    Batch,
    /// Keeps up to `window` messages unconfirmed.
    Async,
}

/// In `routing_key`, `body`, `message_id` and `correlation_id`, `{{n}}` is the job's number at this
/// publisher and `{{a|b|c}}` is one of the choices, at random.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["name"])))]
#[serde(default, deny_unknown_fields)]
pub struct Publisher {
    pub name: Name,
    /// Empty for the default exchange, where the routing key names a queue.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub exchange: Name,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub routing_key: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub body: Body,
    /// With `reply_to` set to `amq.rabbitmq.reply-to`, the publisher listens for direct replies.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Properties,
    #[serde(skip_serializing_if = "is_default")]
    pub confirms: Confirms,
    #[serde(skip_serializing_if = "is::<10>")]
    pub batch_size: u32,
    #[serde(skip_serializing_if = "is::<100>")]
    pub window: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub mandatory: bool,
    /// Resends what was nacked, returned or left unconfirmed.
    #[serde(skip_serializing_if = "is_default")]
    pub retry: bool,
    /// How many nacks or returns `retry` takes before it gives up.
    #[serde(skip_serializing_if = "is::<5>")]
    pub max_attempts: u32,
    /// Keeps each job in a database until it is confirmed.
    #[serde(skip_serializing_if = "is_default")]
    pub outbox: bool,
    /// Jobs published unprompted. Left out, the publisher waits for a click.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// When the first of them is published.
    #[serde(skip_serializing_if = "is_default")]
    pub start_ms: u64,
    /// The least gap between bursts.
    #[serde(skip_serializing_if = "is::<100>")]
    pub every_ms: u64,
    /// Jobs in each burst.
    #[serde(skip_serializing_if = "is::<1>")]
    pub burst: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

impl Publisher {
    /// The address and properties of its `job`th message. `variant` settles the choices in its key, its message
    /// id and its correlation id, in that order.
    pub fn message(&self, job: u64, mut variant: u32) -> Message {
        let mut choose = |options| {
            let chosen = variant % options;
            variant /= options;
            chosen
        };
        let mut render = |template: &Name| Template::parse(template).render(job, &mut choose);
        let routing_key = render(&self.routing_key);
        let mut properties = self.properties.clone();
        let own_id = || format!("{}-{job}", self.name).into();
        properties.message_id = Some(self.properties.message_id.as_ref().map_or_else(own_id, &mut render));
        properties.correlation_id = self.properties.correlation_id.as_ref().map(&mut render);
        Message { exchange: self.exchange.clone(), routing_key, properties, ..Message::default() }
    }
}

impl Default for Publisher {
    fn default() -> Self {
        Self {
            name: Name::default(),
            exchange: Name::default(),
            routing_key: Name::default(),
            body: Body::default(),
            properties: Properties::default(),
            confirms: Confirms::Off,
            batch_size: 10,
            window: 100,
            mandatory: false,
            retry: false,
            max_attempts: 5,
            outbox: false,
            count: None,
            start_ms: 0,
            every_ms: 100,
            burst: 1,
            position: None,
        }
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pack, Unpack,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum AckMode {
    /// A person presses the buttons.
    #[default]
    ByHand,
    /// `no_ack`: the broker forgets a message as it sends it.
    Auto,
    BeforeWork,
    AfterWork,
    Never,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pack, Unpack,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum OnFailure {
    /// `basic.nack` with requeue, which from 4.3 does not count towards a delivery limit.
    #[default]
    Requeue,
    /// `basic.reject` with requeue, which always counts.
    RejectRequeue,
    Reject,
    Crash,
    /// Neither acks nor nacks.
    Forget,
    /// Republishes to the next of `retry_routes`, waits for the confirm and acks. Past the last, it rejects.
    Retry,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Outage {
    #[serde(skip_serializing_if = "is_default")]
    pub from_ms: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub until_ms: u64,
}

/// Where a consumer publishes after its work. The new job keeps the `content_type`,
/// `delivery_mode`, `priority`, `correlation_id` and `reply_to` of the one it took.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Forward {
    #[serde(skip_serializing_if = "str::is_empty")]
    pub exchange: Name,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub routing_key: Name,
    /// Left out, the body it took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Body>,
    /// Waits for the broker's confirm before it acks. A repeat is forwarded again, with the same `message_id`.
    #[serde(skip_serializing_if = "is_default")]
    pub confirms: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["name"])))]
#[serde(default, deny_unknown_fields)]
pub struct Consumer {
    pub name: Name,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub queues: Vec<Name>,
    /// How many equal processes the card stands for, from 1 to 1,000. They are named `worker#1`, `worker#2` and so on.
    #[serde(skip_serializing_if = "is::<1>")]
    pub instances: u32,
    /// 0 is no limit, as in RabbitMQ.
    #[serde(skip_serializing_if = "is_default")]
    pub prefetch: u16,
    /// `x-priority`.
    #[serde(skip_serializing_if = "is_default")]
    pub priority: i32,
    /// Asks to be the only consumer of its queues.
    #[serde(skip_serializing_if = "is_default")]
    pub exclusive: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub ack: AckMode,
    /// `x-stream-offset`: where it starts in a stream for which it has kept no offset. Left out, `next`.
    #[serde(skip_serializing_if = "is_default")]
    pub stream_offset: StreamOffset,
    /// When it writes down the offset of a message from a stream, to go on after it on its next connection.
    #[serde(skip_serializing_if = "is_default")]
    pub keep_offset: KeepOffset,
    #[serde(skip_serializing_if = "is::<100>")]
    pub work_ms: u64,
    /// Work takes a random time from `work_ms` up to this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work_max_ms: Option<u64>,
    /// Added for each `.` in the body.
    #[serde(skip_serializing_if = "is_default")]
    pub work_per_dot_ms: u64,
    /// The share of attempts that fail, 0 to 100.
    #[serde(skip_serializing_if = "is_default")]
    pub fail_percent: u8,
    /// This many attempts at each job fail before one succeeds.
    #[serde(skip_serializing_if = "is_default")]
    pub fail_first_attempts: u32,
    /// Work fails during this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_during: Option<Outage>,
    /// Work fails whenever the body contains this text: the poison message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_matching: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub on_failure: OnFailure,
    /// For `on_failure: retry`: where a message goes after its first failure, its second, and so on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub retry_routes: Vec<RetryRoute>,
    /// A supervisor restarts it this long after a crash. Left out, it stays down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restart_after_ms: Option<u64>,
    /// Records the `message_id` together with its work, and skips repeats.
    #[serde(skip_serializing_if = "is_default")]
    pub idempotent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward: Option<Forward>,
    /// After its work, sends this body to the message's `reply_to`, with its `correlation_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Body>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

impl Consumer {
    pub fn confirms_forwards(&self) -> bool {
        self.forward.as_ref().is_some_and(|forward| forward.confirms)
    }
}

impl Default for Consumer {
    fn default() -> Self {
        Self {
            name: Name::default(),
            queues: Vec::new(),
            instances: 1,
            prefetch: 0,
            priority: 0,
            exclusive: false,
            ack: AckMode::ByHand,
            stream_offset: StreamOffset::default(),
            keep_offset: KeepOffset::Never,
            work_ms: 100,
            work_max_ms: None,
            work_per_dot_ms: 0,
            fail_percent: 0,
            fail_first_attempts: 0,
            fail_during: None,
            fail_matching: None,
            on_failure: OnFailure::Requeue,
            retry_routes: Vec::new(),
            restart_after_ms: None,
            idempotent: false,
            forward: None,
            reply: None,
            position: None,
        }
    }
}
