//! What the broker sends to clients.

use std::rc::Rc;

use super::{CopyId, Message, Name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub conn: Name,
    pub ch: u16,
    pub reply: Reply,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    ConnectionOpenOk,
    ConnectionClose(Close),
    ConnectionCloseOk,
    ChannelOpenOk,
    ChannelClose(Close),
    ChannelCloseOk,
    ExchangeDeclareOk,
    ExchangeDeleteOk,
    ExchangeBindOk,
    ExchangeUnbindOk,
    QueueDeclareOk { queue: Name, message_count: u64, consumer_count: u64 },
    QueueDeleteOk { message_count: u64 },
    QueueBindOk,
    QueueUnbindOk,
    QueuePurgeOk { message_count: u64 },
    BasicQosOk,
    BasicConsumeOk { consumer_tag: Name },
    BasicCancel { consumer_tag: Name },
    BasicCancelOk { consumer_tag: Name },
    BasicDeliver { consumer_tag: Name, delivery: Delivery },
    BasicGetOk { message_count: u64, delivery: Delivery },
    BasicGetEmpty,
    BasicReturn { reply_code: u16, reply_text: Name, message: Rc<Message> },
    BasicAck { delivery_tag: u64, multiple: bool },
    BasicNack { delivery_tag: u64, multiple: bool, requeue: bool },
    BasicRecoverOk,
    ConfirmSelectOk,
    TxSelectOk,
    TxCommitOk,
    TxRollbackOk,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    pub delivery_tag: u64,
    pub redelivered: bool,
    /// As the client sees it, with `x-death` and `x-delivery-count`.
    pub message: Rc<Message>,
    /// The queue it comes from; for a direct reply, the pseudo-queue.
    pub queue: Name,
    pub copy: CopyId,
}

/// Why the broker closed a channel or connection, in RabbitMQ's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Close {
    pub reply_code: u16,
    pub reply_text: Name,
    pub class_id: u16,
    pub method_id: u16,
}
