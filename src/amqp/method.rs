//! Every method of AMQP 0-9-1 as RabbitMQ speaks it, in one table from which reading and writing are derived.

use super::field::{LongBytes, Read, Reader, Writer};
use super::frame::{METHOD, write_frame};
use crate::broker::{Name, Table};

macro_rules! methods {
    ($($class_id:literal $method_id:literal $name:ident { $($field:ident: $type:ty),* })*) => {
        /// A method with all the fields that it has on the wire, reserved ones included.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum WireMethod {
            $($name { $($field: $type),* },)*
        }

        impl WireMethod {
            /// `None` if there is no such method.
            pub(super) fn read(ids: (u16, u16), reader: &mut Reader) -> Read<Option<Self>> {
                let method = match ids {
                    $(($class_id, $method_id) => Self::$name { $($field: reader.read()?),* },)*
                    _ => return Ok(None),
                };
                reader.finish().map(|()| Some(method))
            }

            pub fn ids(&self) -> (u16, u16) {
                match self {
                    $(Self::$name { .. } => ($class_id, $method_id),)*
                }
            }

            fn write_fields(&self, writer: &mut Writer) {
                match self {
                    $(Self::$name { $($field),* } => { $(writer.write($field);)* })*
                }
            }
        }
    };
}

impl WireMethod {
    /// Appends the method as a whole frame.
    pub fn write(&self, ch: u16, out: &mut Vec<u8>) {
        let (class_id, method_id) = self.ids();
        write_frame(METHOD, ch, out, |writer| self.write_fields(writer.write(&class_id).write(&method_id)));
    }
}

methods! {
    10 10 ConnectionStart { major: u8, minor: u8, properties: Table, mechanisms: LongBytes, locales: LongBytes }
    10 11 ConnectionStartOk { properties: Table, mechanism: Name, response: LongBytes, locale: Name }
    10 20 ConnectionSecure { challenge: LongBytes }
    10 21 ConnectionSecureOk { response: LongBytes }
    10 30 ConnectionTune { channel_max: u16, frame_max: u32, heartbeat: u16 }
    10 31 ConnectionTuneOk { channel_max: u16, frame_max: u32, heartbeat: u16 }
    10 40 ConnectionOpen { virtual_host: Name, capabilities: Name, insist: bool }
    10 41 ConnectionOpenOk { known_hosts: Name }
    10 50 ConnectionClose { reply_code: u16, reply_text: Name, class_id: u16, method_id: u16 }
    10 51 ConnectionCloseOk {}
    10 60 ConnectionBlocked { reason: Name }
    10 61 ConnectionUnblocked {}
    10 70 ConnectionUpdateSecret { new_secret: LongBytes, reason: Name }
    10 71 ConnectionUpdateSecretOk {}

    20 10 ChannelOpen { out_of_band: Name }
    20 11 ChannelOpenOk { channel_id: LongBytes }
    20 20 ChannelFlow { active: bool }
    20 21 ChannelFlowOk { active: bool }
    20 40 ChannelClose { reply_code: u16, reply_text: Name, class_id: u16, method_id: u16 }
    20 41 ChannelCloseOk {}

    30 10 AccessRequest { realm: Name, exclusive: bool, passive: bool, active: bool, write: bool, read: bool }
    30 11 AccessRequestOk { ticket: u16 }

    40 10 ExchangeDeclare {
        ticket: u16, exchange: Name, kind: Name, passive: bool, durable: bool, auto_delete: bool, internal: bool,
        nowait: bool, arguments: Table
    }
    40 11 ExchangeDeclareOk {}
    40 20 ExchangeDelete { ticket: u16, exchange: Name, if_unused: bool, nowait: bool }
    40 21 ExchangeDeleteOk {}
    40 30 ExchangeBind { ticket: u16, destination: Name, source: Name, routing_key: Name, nowait: bool, arguments: Table }
    40 31 ExchangeBindOk {}
    40 40 ExchangeUnbind { ticket: u16, destination: Name, source: Name, routing_key: Name, nowait: bool, arguments: Table }
    40 51 ExchangeUnbindOk {}

    50 10 QueueDeclare {
        ticket: u16, queue: Name, passive: bool, durable: bool, exclusive: bool, auto_delete: bool, nowait: bool,
        arguments: Table
    }
    50 11 QueueDeclareOk { queue: Name, message_count: u32, consumer_count: u32 }
    50 20 QueueBind { ticket: u16, queue: Name, exchange: Name, routing_key: Name, nowait: bool, arguments: Table }
    50 21 QueueBindOk {}
    50 30 QueuePurge { ticket: u16, queue: Name, nowait: bool }
    50 31 QueuePurgeOk { message_count: u32 }
    50 40 QueueDelete { ticket: u16, queue: Name, if_unused: bool, if_empty: bool, nowait: bool }
    50 41 QueueDeleteOk { message_count: u32 }
    50 50 QueueUnbind { ticket: u16, queue: Name, exchange: Name, routing_key: Name, arguments: Table }
    50 51 QueueUnbindOk {}

    60 10 BasicQos { prefetch_size: u32, prefetch_count: u16, global_qos: bool }
    60 11 BasicQosOk {}
    60 20 BasicConsume {
        ticket: u16, queue: Name, consumer_tag: Name, no_local: bool, no_ack: bool, exclusive: bool, nowait: bool,
        arguments: Table
    }
    60 21 BasicConsumeOk { consumer_tag: Name }
    60 30 BasicCancel { consumer_tag: Name, nowait: bool }
    60 31 BasicCancelOk { consumer_tag: Name }
    60 40 BasicPublish { ticket: u16, exchange: Name, routing_key: Name, mandatory: bool, immediate: bool }
    60 50 BasicReturn { reply_code: u16, reply_text: Name, exchange: Name, routing_key: Name }
    60 60 BasicDeliver { consumer_tag: Name, delivery_tag: u64, redelivered: bool, exchange: Name, routing_key: Name }
    60 70 BasicGet { ticket: u16, queue: Name, no_ack: bool }
    60 71 BasicGetOk { delivery_tag: u64, redelivered: bool, exchange: Name, routing_key: Name, message_count: u32 }
    60 72 BasicGetEmpty { cluster_id: Name }
    60 80 BasicAck { delivery_tag: u64, multiple: bool }
    60 90 BasicReject { delivery_tag: u64, requeue: bool }
    60 100 BasicRecoverAsync { requeue: bool }
    60 110 BasicRecover { requeue: bool }
    60 111 BasicRecoverOk {}
    60 120 BasicNack { delivery_tag: u64, multiple: bool, requeue: bool }

    85 10 ConfirmSelect { nowait: bool }
    85 11 ConfirmSelectOk {}

    90 10 TxSelect {}
    90 11 TxSelectOk {}
    90 20 TxCommit {}
    90 21 TxCommitOk {}
    90 30 TxRollback {}
    90 31 TxRollbackOk {}
}
