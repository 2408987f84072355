//! Where in a stream a consumer starts, and RabbitMQ's checks on a subscription, in RabbitMQ's order.

use super::conversion::STREAM_OFFSET;
use super::log::Log;
use crate::broker::channel::Channel;
use crate::broker::context::Context;
use crate::broker::refusal::{Code, Outcome, Refusal, Resource, Term, precondition_failed};
use crate::broker::settings::crashes_interval_reader;
use crate::broker::{FieldValue, Millis, Typed, interval_ms};

/// The value of `x-stream-offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    First,
    Last,
    Next,
    Offset(u64),
    /// In seconds since 1970.
    Timestamp(u64),
    Ago {
        ms: u64,
    },
}

impl Start {
    pub fn of(value: &FieldValue) -> Option<Self> {
        Some(match value {
            FieldValue::Text(text) => match &**text {
                "first" => Self::First,
                "last" => Self::Last,
                "next" => Self::Next,
                interval => Self::Ago { ms: interval_ms(interval)? },
            },
            FieldValue::Typed(Typed::Timestamp(seconds)) => Self::Timestamp(*seconds),
            _ => Self::Offset(value.as_int()?.max(0).unsigned_abs()),
        })
    }

    /// A number past the end is waited for (`stream-103`), and a time past the end is not.
    pub(super) fn offset_in(self, log: &Log, context: &Context) -> u64 {
        match self {
            Self::First => log.start(),
            Self::Last => log.iter().next_back().map_or(log.end(), |(offset, _)| *offset),
            Self::Next => log.end(),
            Self::Offset(offset) => offset.max(log.start()),
            Self::Timestamp(seconds) => {
                log.offset_at(Millis(seconds.saturating_mul(1000).saturating_sub(context.site.epoch_ms)))
            }
            Self::Ago { ms } => log.offset_at(Millis(context.now.0.saturating_sub(ms))),
        }
    }
}

/// Refuses a text that is no offset. A value of another type passes, and makes the channel crash later.
pub fn check_offset_text(stream: Resource, value: Option<&FieldValue>) -> Outcome {
    let Some(value @ FieldValue::Text(text)) = value.filter(|value| Start::of(value).is_none()) else {
        return Ok(());
    };
    if crashes_interval_reader(text) {
        return Err(Refusal::Crash);
    }
    let cause = format!("{{invalid_stream_offset_arg,{{longstr,{}}}}}", Term(value));
    Err(precondition_failed(format!("invalid arg '{STREAM_OFFSET}' for {stream}: {cause}")))
}

/// A stream can hold a consumer back only by its prefetch and its acks.
pub fn check_flow_control(stream: Resource, channel: &Channel, no_ack: bool) -> Outcome {
    if channel.prefetch_count == 0 {
        Err(precondition_failed(format!("consumer prefetch count is not set for stream {stream}")))
    } else if no_ack {
        Err(Code::NotImplemented
            .because(format!("automatic acknowledgement not supported by stream {stream}")))
    } else if channel.limiter.limit > 0 {
        Err(Code::NotImplemented.because(format!("{stream} does not support global qos")))
    } else {
        Ok(())
    }
}
