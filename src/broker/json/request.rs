//! Operations as JSON spells them: AMQP's method names, and the specification's field names.

use std::rc::Rc;

use serde::Deserialize;

use crate::broker::{
    Bind, Consume, ExchangeDeclare, Label, Message, Method, Name, Operation, Payload, Properties,
    QueueDeclare, Table,
};

/// Declares each operation once: its name, its fields, and what the broker is given.
macro_rules! requests {
    (
        $($name:literal $variant:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* } => $operation:expr;)*
        on a channel:
        $($method_name:literal $method_variant:ident {
            $($(#[$method_meta:meta])* $method_field:ident: $method_type:ty),*
        } $(or $nowait:ident)? => $method:expr;)*
    ) => {
        /// One operation. On a channel, a field left out is false, 0, empty or an empty table.
        #[derive(Debug, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(tag = "op"))]
        #[serde(deny_unknown_fields)]
        pub enum Request {
            $(#[serde(rename = $name)] $variant { $($(#[$meta])* $field: $type),* },)*
            $(#[serde(rename = $method_name)] $method_variant {
                conn: Name,
                ch: u16,
                $(#[serde(default)] $(#[$method_meta])* $method_field: $method_type,)*
                $(#[serde(default)] $nowait: bool,)?
            },)*
        }

        impl Request {
            /// Also says whether the client asked for no reply.
            #[allow(unused_variables, reason = "RabbitMQ ignores some fields")]
            pub(super) fn into_operation(self) -> (Operation, bool) {
                match self {
                    $(Self::$variant { $($field),* } => ($operation, false),)*
                    $(Self::$method_variant { conn, ch, $($method_field,)* $($nowait)? } => {
                        (Operation::Channel { conn, ch, method: $method }, [$($nowait)?].contains(&true))
                    })*
                }
            }
        }
    };
}

fn all() -> Name {
    "all".into()
}

fn direct() -> Name {
    "direct".into()
}

requests! {
    "connection.open" ConnectionOpen { conn: Name } => Operation::ConnectionOpen { conn };
    "connection.close" ConnectionClose { conn: Name } => Operation::ConnectionClose { conn };
    "connection.drop" ConnectionDrop { conn: Name } => Operation::ConnectionDrop { conn };
    "clock.advance" ClockAdvance { #[serde(default)] ms: u64 } => Operation::ClockAdvance { ms };
    "broker.restart" BrokerRestart {} => Operation::Restart;
    "broker.crash" BrokerCrash {} => Operation::Crash;
    "policy.set" PolicySet {
        name: Name,
        #[serde(default)] pattern: Name,
        #[serde(rename = "apply-to", default = "all")] apply_to: Name,
        #[serde(default)] priority: i64,
        definition: Table
    } => Operation::PolicySet { name, pattern, apply_to, priority, definition };
    "policy.clear" PolicyClear { name: Name } => Operation::PolicyClear { name };

    on a channel:
    "channel.open" ChannelOpen {} => Method::ChannelOpen;
    "channel.close" ChannelClose {} => Method::ChannelClose;
    "channel.flow" ChannelFlow { active: bool } => Method::ChannelFlow { active };
    "exchange.declare" ExchangeDeclare {
        exchange: Name, #[serde(rename = "type")] kind: Option<Name>, passive: bool, durable: bool,
        auto_delete: bool, internal: bool, arguments: Table
    } or nowait => Method::ExchangeDeclare(ExchangeDeclare {
        exchange, kind: kind.unwrap_or_else(direct), passive, durable, auto_delete, internal, arguments
    });
    "exchange.delete" ExchangeDelete { exchange: Name, if_unused: bool } or nowait
        => Method::ExchangeDelete { exchange, if_unused };
    "exchange.bind" ExchangeBind { source: Name, destination: Name, routing_key: Name, arguments: Table } or nowait
        => Method::ExchangeBind(Bind { source, destination, routing_key, arguments });
    "exchange.unbind" ExchangeUnbind { source: Name, destination: Name, routing_key: Name, arguments: Table } or nowait
        => Method::ExchangeUnbind(Bind { source, destination, routing_key, arguments });
    "queue.declare" QueueDeclare {
        queue: Name, passive: bool, durable: bool, exclusive: bool, auto_delete: bool, arguments: Table
    } or nowait => Method::QueueDeclare(QueueDeclare { queue, passive, durable, exclusive, auto_delete, arguments });
    "queue.delete" QueueDelete { queue: Name, if_unused: bool, if_empty: bool } or nowait
        => Method::QueueDelete { queue, if_unused, if_empty };
    "queue.bind" QueueBind { queue: Name, exchange: Name, routing_key: Name, arguments: Table } or nowait
        => Method::QueueBind(Bind { source: exchange, destination: queue, routing_key, arguments });
    "queue.unbind" QueueUnbind { queue: Name, exchange: Name, routing_key: Name, arguments: Table }
        => Method::QueueUnbind(Bind { source: exchange, destination: queue, routing_key, arguments });
    "queue.purge" QueuePurge { queue: Name } or nowait => Method::QueuePurge { queue };
    "basic.qos" BasicQos { prefetch_size: u32, prefetch_count: u16, global_qos: bool } => match prefetch_size {
        0 => Method::BasicQos { prefetch_count, global_qos },
        _ => Method::BasicQosSize { prefetch_size },
    };
    "basic.consume" BasicConsume {
        queue: Name, consumer_tag: Name, no_local: bool, no_ack: bool, exclusive: bool, arguments: Table
    } or nowait => Method::BasicConsume(Consume { queue, consumer_tag, no_ack, exclusive, arguments });
    "basic.cancel" BasicCancel { consumer_tag: Name } or nowait => Method::BasicCancel { consumer_tag };
    "basic.cancel-ok" BasicCancelOk { consumer_tag: Name } => Method::BasicCancelOk { consumer_tag };
    "basic.publish" BasicPublish {
        exchange: Name, routing_key: Name, mandatory: bool, immediate: bool, properties: Properties, body: Payload
    } => match immediate {
        true => Method::BasicPublishImmediate,
        false => Method::BasicPublish {
            message: Rc::new(Message { exchange, routing_key, properties, body, label: Label::default() }),
            mandatory,
        },
    };
    "basic.get" BasicGet { queue: Name, no_ack: bool } => Method::BasicGet { queue, no_ack };
    "basic.ack" BasicAck { delivery_tag: u64, multiple: bool } => Method::BasicAck { delivery_tag, multiple };
    "basic.nack" BasicNack { delivery_tag: u64, multiple: bool, requeue: bool }
        => Method::BasicNack { delivery_tag, multiple, requeue };
    "basic.reject" BasicReject { delivery_tag: u64, requeue: bool } => Method::BasicReject { delivery_tag, requeue };
    "basic.recover" BasicRecover { requeue: bool } => Method::BasicRecover { requeue };
    "confirm.select" ConfirmSelect {} or nowait => Method::ConfirmSelect;
    "tx.select" TxSelect {} => Method::TxSelect;
    "tx.commit" TxCommit {} => Method::TxCommit;
    "tx.rollback" TxRollback {} => Method::TxRollback;
}
