//! What the broker sends to clients.

use std::rc::Rc;

use serde::Serialize;

use super::{CopyId, Message, Name};
use crate::broker::pack::{Pack, Unpack};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Frame {
    pub conn: Name,
    pub ch: u16,
    #[serde(flatten)]
    pub reply: Reply,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "frame")]
pub enum Reply {
    #[serde(rename = "connection.open-ok")]
    ConnectionOpenOk,
    #[serde(rename = "connection.close")]
    ConnectionClose(Close),
    #[serde(rename = "connection.close-ok")]
    ConnectionCloseOk,
    #[serde(rename = "channel.open-ok")]
    ChannelOpenOk,
    #[serde(rename = "channel.close")]
    ChannelClose(Close),
    #[serde(rename = "channel.close-ok")]
    ChannelCloseOk,
    #[serde(rename = "channel.flow-ok")]
    ChannelFlowOk { active: bool },
    #[serde(rename = "exchange.declare-ok")]
    ExchangeDeclareOk,
    #[serde(rename = "exchange.delete-ok")]
    ExchangeDeleteOk,
    #[serde(rename = "exchange.bind-ok")]
    ExchangeBindOk,
    #[serde(rename = "exchange.unbind-ok")]
    ExchangeUnbindOk,
    #[serde(rename = "queue.declare-ok")]
    QueueDeclareOk { queue: Name, message_count: u64, consumer_count: u64 },
    #[serde(rename = "queue.delete-ok")]
    QueueDeleteOk { message_count: u64 },
    #[serde(rename = "queue.bind-ok")]
    QueueBindOk,
    #[serde(rename = "queue.unbind-ok")]
    QueueUnbindOk,
    #[serde(rename = "queue.purge-ok")]
    QueuePurgeOk { message_count: u64 },
    #[serde(rename = "basic.qos-ok")]
    BasicQosOk,
    #[serde(rename = "basic.consume-ok")]
    BasicConsumeOk { consumer_tag: Name },
    #[serde(rename = "basic.cancel")]
    BasicCancel { consumer_tag: Name },
    #[serde(rename = "basic.cancel-ok")]
    BasicCancelOk { consumer_tag: Name },
    #[serde(rename = "basic.deliver")]
    BasicDeliver {
        consumer_tag: Name,
        #[serde(flatten)]
        delivery: Delivery,
    },
    #[serde(rename = "basic.get-ok")]
    BasicGetOk {
        message_count: u64,
        #[serde(flatten)]
        delivery: Delivery,
    },
    #[serde(rename = "basic.get-empty")]
    BasicGetEmpty,
    #[serde(rename = "basic.return")]
    BasicReturn {
        reply_code: u16,
        reply_text: Name,
        #[serde(flatten)]
        message: Rc<Message>,
    },
    #[serde(rename = "basic.ack")]
    BasicAck { delivery_tag: u64, multiple: bool },
    #[serde(rename = "basic.nack")]
    BasicNack { delivery_tag: u64, multiple: bool, requeue: bool },
    #[serde(rename = "basic.recover-ok")]
    BasicRecoverOk,
    #[serde(rename = "confirm.select-ok")]
    ConfirmSelectOk,
    #[serde(rename = "tx.select-ok")]
    TxSelectOk,
    #[serde(rename = "tx.commit-ok")]
    TxCommitOk,
    #[serde(rename = "tx.rollback-ok")]
    TxRollbackOk,
}

impl Reply {
    pub fn delivery(&self) -> Option<&Delivery> {
        match self {
            Self::BasicDeliver { delivery, .. } | Self::BasicGetOk { delivery, .. } => Some(delivery),
            _ => None,
        }
    }

    pub fn message(&self) -> Option<&Rc<Message>> {
        match self {
            Self::BasicReturn { message, .. } => Some(message),
            _ => self.delivery().map(|delivery| &delivery.message),
        }
    }

    /// Whether it answers a method that can be sent with `no-wait`.
    pub fn can_be_waived(&self) -> bool {
        matches!(
            self,
            Self::ExchangeDeclareOk
                | Self::ExchangeDeleteOk
                | Self::ExchangeBindOk
                | Self::ExchangeUnbindOk
                | Self::QueueDeclareOk { .. }
                | Self::QueueDeleteOk { .. }
                | Self::QueueBindOk
                | Self::QueuePurgeOk { .. }
                | Self::BasicConsumeOk { .. }
                | Self::BasicCancelOk { .. }
                | Self::ConfirmSelectOk
                | Self::BasicRecoverOk
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Delivery {
    pub delivery_tag: u64,
    pub redelivered: bool,
    /// As the client sees it, with `x-death` and `x-delivery-count`.
    #[serde(flatten)]
    pub message: Rc<Message>,
    /// The queue it comes from; for a direct reply, the pseudo-queue.
    #[serde(skip)]
    pub queue: Name,
    #[serde(skip)]
    pub copy: CopyId,
    #[serde(skip)]
    pub needs_ack: bool,
}

/// Why the broker closed a channel or connection, in RabbitMQ's words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Close {
    pub reply_code: u16,
    pub reply_text: Name,
    pub class_id: u16,
    pub method_id: u16,
}
