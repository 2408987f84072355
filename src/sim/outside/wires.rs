//! What a real client's methods mean for the board, and for the story of the run.

use super::News;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Bind, Broker, Consume, Method, Name};
use crate::scenario::NodeKind;

/// How many of a client's exchanges and queues get a wire on the board.
const MOST_WIRES: usize = 24;

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Wires {
    /// The first few exchanges that it has published to, each with a routing key that it used.
    pub targets: Vec<(Name, Name)>,
    /// The first few queues that it has consumed from or got from.
    pub sources: Vec<Name>,
}

impl Wires {
    /// Says whether the method adds one.
    pub fn note(&mut self, method: &Method) -> bool {
        match method {
            Method::BasicConsume(Consume { queue, .. }) | Method::BasicGet { queue, .. } => {
                let is_new = self.sources.len() < MOST_WIRES && !self.sources.contains(queue);
                self.sources.extend(is_new.then(|| queue.clone()));
                is_new
            }
            Method::BasicPublish { message, .. } => {
                let is_drawn = |(exchange, key): &(Name, Name)| {
                    *exchange == message.exchange && (!exchange.is_empty() || *key == message.routing_key)
                };
                let is_new = self.targets.len() < MOST_WIRES && !self.targets.iter().any(is_drawn);
                self.targets.extend(is_new.then(|| (message.exchange.clone(), message.routing_key.clone())));
                is_new
            }
            _ => false,
        }
    }
}

/// Whether it is about anything but one message.
pub fn may_change_the_board(method: &Method) -> bool {
    use Method::{BasicAck, BasicGet, BasicNack, BasicPublish, BasicReject};
    !matches!(
        method,
        BasicPublish { .. } | BasicGet { .. } | BasicAck { .. } | BasicNack { .. } | BasicReject { .. }
    )
}

/// What to tell of a method that is about to be carried out, if the broker agrees to it.
pub fn news_of(method: &Method, broker: &Broker) -> Option<News> {
    let bound = |bind: &Bind, kind: NodeKind| News::Bound {
        source: bind.source.clone(),
        destination: kind.named(&bind.destination),
        routing_key: bind.routing_key.clone(),
    };
    match method {
        Method::ExchangeDeclare(declare) if !broker.query_has_exchange(&declare.exchange) => {
            Some(News::Declared(NodeKind::Exchange.named(&declare.exchange)))
        }
        // A queue that the broker names is told of when the name is known.
        Method::QueueDeclare(declare)
            if !declare.queue.is_empty() && broker.query_queue(&declare.queue).is_none() =>
        {
            Some(News::Declared(NodeKind::Queue.named(&declare.queue)))
        }
        Method::QueueBind(bind) => Some(bound(bind, NodeKind::Queue)),
        Method::ExchangeBind(bind) => Some(bound(bind, NodeKind::Exchange)),
        Method::BasicConsume(consume) => {
            Some(News::Subscribed { queue: consume.queue.clone(), no_ack: consume.no_ack })
        }
        _ => None,
    }
}
