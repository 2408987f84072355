//! What a queue was declared with, and RabbitMQ's checks on it, in RabbitMQ's order.

use std::ops::RangeInclusive;

use super::stream::{FILTER, MATCH_UNFILTERED, STREAM_OFFSET, check_offset_text};
use crate::broker::connection::ConnectionId;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::policy::Subject;
use crate::broker::refusal::{Outcome, Refusal, Resource, precondition_failed};
use crate::broker::settings::{FILTER_BYTES, Rule, SEGMENT_BYTES, crashes_interval_reader};
use crate::broker::{Argument, FieldValue, Name, QueueDeclare, QueueType, Table, Version};

const STREAM_CONSUMER_ARGUMENTS: &[&str] = &[STREAM_OFFSET, FILTER, MATCH_UNFILTERED];

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Declared {
    pub name: Name,
    /// See [`Operation::ServerName`](crate::broker::Operation::ServerName).
    pub server_name: Option<Name>,
    pub durable: bool,
    pub auto_delete: bool,
    pub owner: Option<ConnectionId>,
    /// Always with `x-queue-type`.
    pub arguments: Table,
    pub queue_type: QueueType,
}

impl Declared {
    pub fn new(declare: QueueDeclare, owner: Option<ConnectionId>) -> Self {
        let QueueDeclare { queue: name, durable, auto_delete, mut arguments, .. } = declare;
        arguments.entry(Argument::QueueType.name().into()).or_insert_with(|| QueueType::Classic.into());
        let queue_type = QueueType::of(&arguments);
        Self {
            name,
            server_name: None,
            durable: durable && owner.is_none(),
            auto_delete,
            owner,
            arguments,
            queue_type,
        }
    }

    /// The name that policies and the default exchange know it by.
    pub fn public_name(&self) -> &Name {
        self.server_name.as_ref().unwrap_or(&self.name)
    }

    pub fn subject(&self) -> Subject {
        Subject::Queue(self.queue_type)
    }

    pub fn check_server_named(&self) -> Outcome {
        match self.queue_type {
            QueueType::Classic => Ok(()),
            other => Err(precondition_failed(format!(
                "Cannot declare a server-named queue for type rabbit_{other}_queue"
            ))),
        }
    }

    pub fn check_equivalent(&self, new: &Self, version: Version) -> Outcome {
        let resource = Resource::Queue(&self.name);
        resource.check_same_flag("durable", new.durable, self.durable)?;
        resource.check_same_flag("auto_delete", new.auto_delete, self.auto_delete)?;
        version.arguments_of(self.queue_type).try_for_each(|argument| {
            let [received, current] = [new, self].map(|declared| argument.value_in(&declared.arguments));
            resource.check_same(argument.name(), received, current)
        })
    }

    /// Only a new queue is checked.
    pub fn check(&self, version: Version) -> Outcome {
        let resource = Resource::Queue(&self.name);
        resource.check_names_exchange(&self.arguments, Argument::DeadLetterExchange.name())?;
        let is_transient_shared = !self.durable && self.owner.is_none();
        let knows = |queue_type, argument| version.arguments_of(queue_type).any(|known| known == argument);
        for argument in Argument::ALL.iter().filter(|argument| knows(self.queue_type, **argument)) {
            self.check_value(&self.arguments, argument.name(), version.rule_of(*argument))?;
        }
        let types = [QueueType::Classic, QueueType::Quorum, QueueType::Stream];
        self.check_keys(&self.arguments, |key| {
            Argument::parse(key)
                .is_some_and(|it| !knows(self.queue_type, it) && types.iter().any(|other| knows(*other, it)))
        })?;
        version.check_deprecated(is_transient_shared, &self.arguments)?;
        match self.queue_type {
            QueueType::Classic => Ok(()),
            QueueType::Quorum => self.check_replicable(),
            QueueType::Stream => self.check_replicable().and_then(|()| self.check_stream_sizes(version)),
        }
    }

    fn check_stream_sizes(&self, version: Version) -> Outcome {
        let is_outside = |argument: Argument, range: RangeInclusive<i64>| {
            argument
                .value_in(&self.arguments)
                .is_some_and(|it| it.as_int().is_none_or(|it| !range.contains(&it)))
        };
        let filter = Argument::FilterSizeBytes;
        Err(precondition_failed(
            match (version, filter.value_in(&self.arguments).and_then(FieldValue::as_int)) {
                _ if is_outside(Argument::MaxSegmentSizeBytes, SEGMENT_BYTES) => {
                    format!("Exceeded max value for {}", Argument::MaxSegmentSizeBytes.name())
                }
                _ if !is_outside(filter, FILTER_BYTES) => return Ok(()),
                (Version::V4_2, _) => format!("Invalid value for  {}", filter.name()),
                (_, None) => format!("Invalid type for {}", filter.name()),
                (_, Some(_)) => format!("Invalid value for {}", filter.name()),
            },
        ))
    }

    fn check_replicable(&self) -> Outcome {
        let resource = Resource::Queue(&self.name);
        let refused = [
            (self.auto_delete, "auto-delete"),
            (self.owner.is_some(), "exclusive-owner"),
            (!self.durable, "non-durable"),
        ];
        match refused.iter().find(|(asked, _)| *asked) {
            Some((_, property)) => {
                Err(precondition_failed(format!("invalid property '{property}' for {resource}")))
            }
            None => Ok(()),
        }
    }

    fn check_value(&self, arguments: &Table, key: &str, rule: Rule) -> Outcome {
        if let (Rule::Interval, Some(FieldValue::Text(text))) = (rule, arguments.get(key))
            && crashes_interval_reader(text)
        {
            return Err(Refusal::Crash);
        }
        let checked = arguments.get(key).map_or(Ok(()), |value| rule.check(value, arguments));
        let resource = Resource::Queue(&self.name);
        checked.map_err(|cause| precondition_failed(format!("invalid arg '{key}' for {resource}: {cause}")))
    }

    fn check_keys(&self, arguments: &Table, is_foreign: impl Fn(&str) -> bool) -> Outcome {
        let Some(key) = arguments.keys().find(|key| is_foreign(key)) else { return Ok(()) };
        let (resource, kind) = (Resource::Queue(&self.name), self.queue_type);
        Err(precondition_failed(format!(
            "invalid arg '{key}' for {resource} of queue type rabbit_{kind}_queue"
        )))
    }
}

pub fn check_consumer_arguments(queue: &Declared, arguments: &Table, version: Version) -> Outcome {
    let timeout = version.times_out_by_cancel().then_some(Argument::ConsumerTimeout.name());
    if queue.queue_type == QueueType::Stream {
        check_offset_text(Resource::Queue(&queue.name), arguments.get(STREAM_OFFSET))?;
        return queue.check_keys(arguments, |key| key == "x-priority" || Some(key) == timeout);
    }
    queue.check_value(arguments, "x-priority", Rule::Integer)?;
    let is_quorum = queue.queue_type == QueueType::Quorum;
    if let Some(timeout) = timeout.filter(|_| is_quorum) {
        queue.check_value(arguments, timeout, Rule::Count)?;
    }
    queue.check_keys(arguments, |key| {
        STREAM_CONSUMER_ARGUMENTS.contains(&key) || (Some(key) == timeout && !is_quorum)
    })
}
