//! A channel's state, and the methods that clients send on it.

mod bind;
mod confirm;
mod consume;
mod declare;
mod direct_reply;
mod limiter;
mod overdue;
mod publish;
mod settle;
mod transaction;
mod window;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use direct_reply::{DIRECT_REPLY_TO, addressee};
use limiter::Limiter;
pub use settle::Verdict;
use transaction::Transaction;
pub use window::{Window, window_cost};

use super::collections::{Id, Named, Ordered};
use super::connection::ConnectionId;
use super::queue::{Queue, QueueId};
use super::refusal::{Code, Outcome};
use super::{Broker, Method, Millis, Name, Reply, RequeueCause};
use crate::broker::pack::{Pack, Unpack};

pub type ChannelId = Id<Channel>;

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Channel {
    pub connection: ConnectionId,
    pub conn: Name,
    pub number: u16,
    /// For consumers yet to start.
    pub prefetch_count: u16,
    pub limiter: Limiter,
    pub window: Window,
    /// By consumer tag.
    pub subscriptions: Rc<BTreeMap<Name, Subscription>>,
    pub reply_consumer: Option<direct_reply::ReplyConsumer>,
    pub last_delivery_tag: u64,
    /// By delivery tag.
    pub unacked: Ordered<Unacked>,
    pub confirms: bool,
    last_publish_number: u64,
    /// By the serial of the publish.
    pub unconfirmed: Ordered<confirm::Unconfirmed>,
    pub transaction: Option<Box<Transaction>>,
    /// For each quorum queue published to, in order: its serial, and that of the first publish to it.
    pub enqueuing: Vec<(u64, u64)>,
    last_declared_queue: Option<Name>,
    /// When its once-a-minute check for overdue acks began.
    pub ticking_since: Millis,
    /// When `unacked` last became empty.
    pub idle_since: Millis,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Subscription {
    pub queue: QueueId,
    pub consumer: u64,
}

/// A delivery that awaits its ack.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Unacked {
    pub delivery_tag: u64,
    pub queue: QueueId,
    /// Its key among the messages that the queue holds for clients.
    pub serial: u64,
    /// The consumer's serial and tag; `None` for a `basic.get`.
    pub consumer: Option<(u64, Name)>,
    pub delivered_at: Millis,
    /// The broker's count of operations then.
    pub operation: u32,
}

impl Unacked {
    /// `None` once the queue has been deleted.
    pub fn queue_in<'a>(&self, queues: &'a Named<Queue>) -> Option<&'a Queue> {
        queues.get(self.queue).filter(|queue| queue.held.get(self.serial).is_some())
    }
}

impl Channel {
    pub fn new(connection: ConnectionId, conn: Name, number: u16, now: Millis) -> Self {
        Self {
            connection,
            conn,
            number,
            prefetch_count: 0,
            limiter: Limiter::default(),
            window: Window::default(),
            subscriptions: Rc::default(),
            reply_consumer: None,
            last_delivery_tag: 0,
            unacked: Ordered::default(),
            confirms: false,
            last_publish_number: 0,
            unconfirmed: Ordered::default(),
            transaction: None,
            enqueuing: Vec::new(),
            last_declared_queue: None,
            ticking_since: now,
            idle_since: now,
        }
    }

    /// An empty queue name stands for the queue last declared on the channel.
    fn queue_meant(&self, name: Name) -> Outcome<Name> {
        if !name.is_empty() {
            return Ok(name);
        }
        self.last_declared_queue.clone().ok_or_else(|| Code::NotFound.because("no previously declared queue"))
    }
}

impl Broker {
    pub(super) fn handle(&mut self, id: ChannelId, method: Method) -> Outcome {
        let committing = self.context.channels[id].is_committing();
        let version = self.context.version;
        let reply = match method {
            Method::ChannelOpen => return Err(Code::ChannelError.because("second 'channel.open' seen")),
            Method::ChannelClose => {
                self.close_channel(id, Reply::ChannelCloseOk, RequeueCause::ChannelClosed);
                return Ok(());
            }
            _ if committing => {
                return Err(Code::ChannelError.because("unexpected command while processing 'tx.commit'"));
            }
            Method::BasicPublish { message, mandatory } => return self.publish(id, message, mandatory, None),
            Method::BasicRepublish { message, first_queue } => {
                return self.publish(id, message, true, Some(first_queue));
            }
            Method::BasicAck { delivery_tag, multiple } => {
                return self.settle(id, delivery_tag, multiple, Verdict::Ack);
            }
            Method::BasicNack { delivery_tag, multiple, requeue } => {
                return self.settle(
                    id,
                    delivery_tag,
                    multiple,
                    Verdict::refuse(requeue, RequeueCause::Nacked, version),
                );
            }
            Method::BasicReject { delivery_tag, requeue } => {
                return self.settle(
                    id,
                    delivery_tag,
                    false,
                    Verdict::refuse(requeue, RequeueCause::Rejected, version),
                );
            }
            Method::BasicRecover { requeue } => return self.recover(id, requeue),
            Method::BasicQos { prefetch_count, global_qos } => {
                self.set_qos(id, prefetch_count, global_qos && version.has_global_prefetch());
                return Ok(());
            }
            Method::BasicConsume(consume) => return self.consume(id, consume),
            Method::BasicCancel { consumer_tag } => {
                self.context.send(id, Reply::BasicCancelOk { consumer_tag: consumer_tag.clone() });
                self.cancel(id, &consumer_tag);
                return Ok(());
            }
            Method::BasicCancelOk { consumer_tag } if version.times_out_by_cancel() => {
                self.cancel(id, &consumer_tag);
                return Ok(());
            }
            Method::BasicCancelOk { .. } => return Err(Code::CommandInvalid.because("unimplemented method")),
            Method::BasicGet { queue, no_ack } => return self.get(id, queue, no_ack),
            Method::TxCommit => return self.commit(id),
            Method::QueueDelete { queue, if_unused, if_empty } => {
                return self.delete_queue_on_request(id, queue, if_unused, if_empty);
            }
            Method::QueueDeclare(declare) => self.declare_queue(id, declare)?,
            Method::QueuePurge { queue } => self.purge(id, queue)?,
            Method::QueueBind(bind) => self.bind_queue(id, bind)?,
            Method::QueueUnbind(bind) => self.unbind_queue(id, bind)?,
            Method::ExchangeDeclare(declare) => self.declare_exchange(declare)?,
            Method::ExchangeDelete { exchange, if_unused } => self.delete_exchange(exchange, if_unused)?,
            Method::ExchangeBind(bind) => self.bind_exchange(id, bind)?,
            Method::ExchangeUnbind(bind) => self.unbind_exchange(id, bind)?,
            Method::ConfirmSelect => self.context.channels[id].select_confirms()?,
            Method::TxSelect => self.context.channels[id].select_transactions()?,
            Method::TxRollback => self.roll_back(id)?,
            Method::ChannelFlow { active: true } => Reply::ChannelFlowOk { active: true },
            Method::ChannelFlow { active: false } => return Err(Code::NotImplemented.because("active=false")),
            Method::BasicPublishImmediate => return Err(Code::NotImplemented.because("immediate=true")),
            Method::BasicPublishOversized { size } => return Err(publish::oversized(size)),
            Method::BasicQosSize { prefetch_size } => {
                return Err(Code::NotImplemented.because(format!("prefetch_size!=0 ({prefetch_size})")));
            }
        };
        self.context.send(id, reply);
        Ok(())
    }
}
