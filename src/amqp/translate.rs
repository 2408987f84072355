//! Between methods on the wire and the broker's own methods and replies.

use std::rc::Rc;

use super::field::LongBytes;
use super::method::WireMethod as Wire;
use crate::broker::{Bind, Close, Consume, ExchangeDeclare, Message, Method, Name, QueueDeclare, Reply};

/// What the broker is asked, and whether the client wants no answer. `None` for a method that it does not take.
pub fn to_method(wire: Wire) -> Option<(Method, bool)> {
    Some(match wire {
        Wire::ChannelOpen { .. } => (Method::ChannelOpen, false),
        Wire::ChannelClose { .. } => (Method::ChannelClose, false),
        Wire::ChannelFlow { active } => (Method::ChannelFlow { active }, false),
        Wire::ExchangeDeclare {
            exchange,
            kind,
            passive,
            durable,
            auto_delete,
            internal,
            nowait,
            arguments,
            ..
        } => {
            let declare =
                ExchangeDeclare { exchange, kind, passive, durable, auto_delete, internal, arguments };
            (Method::ExchangeDeclare(declare), nowait)
        }
        Wire::ExchangeDelete { exchange, if_unused, nowait, .. } => {
            (Method::ExchangeDelete { exchange, if_unused }, nowait)
        }
        Wire::ExchangeBind { destination, source, routing_key, nowait, arguments, .. } => {
            (Method::ExchangeBind(Bind { source, destination, routing_key, arguments }), nowait)
        }
        Wire::ExchangeUnbind { destination, source, routing_key, nowait, arguments, .. } => {
            (Method::ExchangeUnbind(Bind { source, destination, routing_key, arguments }), nowait)
        }
        Wire::QueueDeclare { queue, passive, durable, exclusive, auto_delete, nowait, arguments, .. } => {
            let declare = QueueDeclare { queue, passive, durable, exclusive, auto_delete, arguments };
            (Method::QueueDeclare(declare), nowait)
        }
        Wire::QueueBind { queue: destination, exchange: source, routing_key, nowait, arguments, .. } => {
            (Method::QueueBind(Bind { source, destination, routing_key, arguments }), nowait)
        }
        Wire::QueueUnbind { queue: destination, exchange: source, routing_key, arguments, .. } => {
            (Method::QueueUnbind(Bind { source, destination, routing_key, arguments }), false)
        }
        Wire::QueuePurge { queue, nowait, .. } => (Method::QueuePurge { queue }, nowait),
        Wire::QueueDelete { queue, if_unused, if_empty, nowait, .. } => {
            (Method::QueueDelete { queue, if_unused, if_empty }, nowait)
        }
        Wire::BasicQos { prefetch_size: 0, prefetch_count, global_qos } => {
            (Method::BasicQos { prefetch_count, global_qos }, false)
        }
        Wire::BasicQos { prefetch_size, .. } => (Method::BasicQosSize { prefetch_size }, false),
        Wire::BasicConsume { queue, consumer_tag, no_ack, exclusive, nowait, arguments, .. } => {
            (Method::BasicConsume(Consume { queue, consumer_tag, no_ack, exclusive, arguments }), nowait)
        }
        Wire::BasicCancel { consumer_tag, nowait } => (Method::BasicCancel { consumer_tag }, nowait),
        Wire::BasicCancelOk { consumer_tag } => (Method::BasicCancelOk { consumer_tag }, false),
        Wire::BasicGet { queue, no_ack, .. } => (Method::BasicGet { queue, no_ack }, false),
        Wire::BasicAck { delivery_tag, multiple } => (Method::BasicAck { delivery_tag, multiple }, false),
        Wire::BasicReject { delivery_tag, requeue } => (Method::BasicReject { delivery_tag, requeue }, false),
        Wire::BasicNack { delivery_tag, multiple, requeue } => {
            (Method::BasicNack { delivery_tag, multiple, requeue }, false)
        }
        Wire::BasicRecoverAsync { requeue } => (Method::BasicRecover { requeue }, true),
        Wire::BasicRecover { requeue } => (Method::BasicRecover { requeue }, false),
        Wire::ConfirmSelect { nowait } => (Method::ConfirmSelect, nowait),
        Wire::TxSelect {} => (Method::TxSelect, false),
        Wire::TxCommit {} => (Method::TxCommit, false),
        Wire::TxRollback {} => (Method::TxRollback, false),
        _ => return None,
    })
}

/// The method that carries a reply, and the message that follows it.
pub fn to_wire(reply: Reply) -> (Wire, Option<Rc<Message>>) {
    let count = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
    let address = |message: &Message| (message.exchange.clone(), message.routing_key.clone());
    let wire = match reply {
        Reply::BasicDeliver { consumer_tag, delivery } => {
            let (delivery_tag, redelivered) = (delivery.delivery_tag, delivery.redelivered);
            let (exchange, routing_key) = address(&delivery.message);
            let wire = Wire::BasicDeliver { consumer_tag, delivery_tag, redelivered, exchange, routing_key };
            return (wire, Some(delivery.message));
        }
        Reply::BasicGetOk { message_count, delivery } => {
            let (delivery_tag, redelivered) = (delivery.delivery_tag, delivery.redelivered);
            let ((exchange, routing_key), message_count) = (address(&delivery.message), count(message_count));
            let wire = Wire::BasicGetOk { delivery_tag, redelivered, exchange, routing_key, message_count };
            return (wire, Some(delivery.message));
        }
        Reply::BasicReturn { reply_code, reply_text, message } => {
            let (exchange, routing_key) = address(&message);
            return (Wire::BasicReturn { reply_code, reply_text, exchange, routing_key }, Some(message));
        }
        Reply::ConnectionOpenOk => Wire::ConnectionOpenOk { known_hosts: Name::default() },
        Reply::ConnectionClose(Close { reply_code, reply_text, class_id, method_id }) => {
            Wire::ConnectionClose { reply_code, reply_text, class_id, method_id }
        }
        Reply::ConnectionCloseOk => Wire::ConnectionCloseOk {},
        Reply::ChannelOpenOk => Wire::ChannelOpenOk { channel_id: LongBytes::default() },
        Reply::ChannelClose(Close { reply_code, reply_text, class_id, method_id }) => {
            Wire::ChannelClose { reply_code, reply_text, class_id, method_id }
        }
        Reply::ChannelCloseOk => Wire::ChannelCloseOk {},
        Reply::ChannelFlowOk { active } => Wire::ChannelFlowOk { active },
        Reply::ExchangeDeclareOk => Wire::ExchangeDeclareOk {},
        Reply::ExchangeDeleteOk => Wire::ExchangeDeleteOk {},
        Reply::ExchangeBindOk => Wire::ExchangeBindOk {},
        Reply::ExchangeUnbindOk => Wire::ExchangeUnbindOk {},
        Reply::QueueDeclareOk { queue, message_count, consumer_count } => Wire::QueueDeclareOk {
            queue,
            message_count: count(message_count),
            consumer_count: count(consumer_count),
        },
        Reply::QueueDeleteOk { message_count } => Wire::QueueDeleteOk { message_count: count(message_count) },
        Reply::QueueBindOk => Wire::QueueBindOk {},
        Reply::QueueUnbindOk => Wire::QueueUnbindOk {},
        Reply::QueuePurgeOk { message_count } => Wire::QueuePurgeOk { message_count: count(message_count) },
        Reply::BasicQosOk => Wire::BasicQosOk {},
        Reply::BasicConsumeOk { consumer_tag } => Wire::BasicConsumeOk { consumer_tag },
        Reply::BasicCancel { consumer_tag } => Wire::BasicCancel { consumer_tag, nowait: true },
        Reply::BasicCancelOk { consumer_tag } => Wire::BasicCancelOk { consumer_tag },
        Reply::BasicGetEmpty => Wire::BasicGetEmpty { cluster_id: Name::default() },
        Reply::BasicAck { delivery_tag, multiple } => Wire::BasicAck { delivery_tag, multiple },
        Reply::BasicNack { delivery_tag, multiple, requeue } => {
            Wire::BasicNack { delivery_tag, multiple, requeue }
        }
        Reply::BasicRecoverOk => Wire::BasicRecoverOk {},
        Reply::ConfirmSelectOk => Wire::ConfirmSelectOk {},
        Reply::TxSelectOk => Wire::TxSelectOk {},
        Reply::TxCommitOk => Wire::TxCommitOk {},
        Reply::TxRollbackOk => Wire::TxRollbackOk {},
    };
    (wire, None)
}
