//! What a client declares on its own connection: its exclusive queues, some of which the server names.

use super::Network;
use crate::broker::{Consume, Method, Operation};
use crate::scenario::Publisher;
use crate::sim::ClientId;

impl Network<'_> {
    /// An exclusive queue belongs to one connection, so only a card's first instance declares it.
    pub fn declare_owned(&mut self, id: ClientId) {
        let (owned, scenario, line) = (self.host.owned.clone(), self.turn.scenario, &self.clients[id].line);
        let methods = owned.get(&line.origin.card).filter(|_| line.origin.instance == 1);
        let Some((methods, conn)) = methods.zip(line.conn()) else { return };
        for method in methods {
            let server_named = match method {
                Method::QueueDeclare(declare) => scenario.server_named(&declare.queue).map(|it| &it.name),
                _ => None,
            };
            // RabbitMQ keeps the queue of a silently lost connection beside the new one, until it misses the
            // heartbeats. Nobody can read that queue again, and a card shows only one, so it goes now.
            if let Some(queue) = server_named
                && self.host.broker.query_queue_owner(queue).is_some_and(|holder| *holder != conn)
            {
                self.ask(Operation::QueueAbandon { queue: queue.clone() });
            }
            self.send_method(&conn, method.clone());
            if let Some(queue) = server_named {
                self.ask(Operation::ServerName { queue: queue.clone() });
            }
        }
    }

    /// A requester declares its reply queue and consumes from it without acks, unless it does so already.
    pub fn listen_for_replies(&mut self, publisher: &Publisher) {
        let Some(queue) = self.turn.scenario.reply_queue_of(publisher).map(|it| it.name.clone()) else {
            return;
        };
        let Some(id) = self.clients.exactly(&publisher.name) else { return };
        let Some(conn) = self.clients[id].line.conn() else { return };
        self.declare_owned(id);
        if self.host.broker.query_queue(&queue).is_some_and(|status| status.consumers == 0) {
            let consumer_tag = self.open(id).0.line.fresh_name("replies");
            let consume = Consume { queue, consumer_tag, no_ack: true, ..Consume::default() };
            self.send_method(&conn, Method::BasicConsume(consume));
        }
    }
}
