//! Placeholders for queues and exchanges that exist in RabbitMQ but are not simulated.
//!
//! A message that reaches one counts as routed, so it is confirmed and not returned. What becomes of it is
//! unknown, and [`Event::NotSimulated`] says so.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::context::Context;
use super::policy::InForce;
use super::queue::{Declared, Entry, Queue};
use super::routing::Exchange;
use super::{Broker, Event, ExchangeDeclare, ExchangeKind, Name, QueueDeclare, Removal, Unsimulated};

impl Broker {
    pub(super) fn set_placeholders(&mut self, exchanges: &BTreeSet<Name>, queues: &BTreeSet<Name>) {
        for id in self.queues.ids() {
            if self.queues[id].is_placeholder && !queues.contains(&self.queues[id].name) {
                self.delete_queue(id, Removal::QueueDeleted { automatic: false });
            }
        }
        for id in self.exchanges.ids() {
            let is_gone = |it: &Exchange| it.is_placeholder && !exchanges.contains(&it.declared.exchange);
            if self.exchanges.get(id).is_some_and(is_gone) {
                Rc::make_mut(&mut self.exchanges).delete(id);
            }
        }
        for name in queues {
            if self.queues.id(name).is_none() {
                let declare = QueueDeclare { queue: name.clone(), durable: true, ..QueueDeclare::default() };
                let (id, declared) = (self.queues.next_id(), Declared::new(declare, None));
                let mut queue = Queue::new(id, declared, InForce::default(), &mut self.context);
                queue.is_placeholder = true;
                self.queues.add(name.clone(), queue);
            }
        }
        for name in exchanges {
            if self.exchanges.id(name).is_none() {
                let declare = ExchangeDeclare { exchange: name.clone(), ..ExchangeDeclare::default() };
                let mut exchange = Exchange::new(ExchangeKind::Fanout, declare, InForce::default());
                exchange.is_placeholder = true;
                Rc::make_mut(&mut self.exchanges).create(exchange);
            }
        }
    }

    pub(super) fn simulated_queue(&self, name: &str) -> Option<&Queue> {
        self.queues.named(name).filter(|queue| !queue.is_placeholder)
    }

    pub(super) fn simulated_exchange(&self, name: &str) -> Option<&Exchange> {
        self.exchanges.named(name).filter(|exchange| !exchange.is_placeholder)
    }
}

impl Context {
    /// A copy has reached the placeholder `name`, which accepts everything.
    pub fn let_go(&mut self, entry: &Entry, name: &Name, what: Unsimulated) {
        self.emit(Event::NotSimulated { copy: entry.copy_id(name), name: name.clone(), what });
        self.answer(entry.channel, entry.serial(), true);
    }
}
