//! Declaring, purging and deleting queues and exchanges.

use std::rc::Rc;

use super::ChannelId;
use super::direct_reply::{DIRECT_REPLY_TO, addressee};
use crate::broker::policy::Subject;
use crate::broker::queue::{Declared, Queue, QueueId};
use crate::broker::refusal::{Code, Outcome, Refusal, Resource, precondition_failed};
use crate::broker::routing::{Destination, Exchange};
use crate::broker::{
    Argument, Broker, Event, ExchangeDeclare, ExchangeKind, Name, QueueDeclare, Removal, Reply,
};

/// Declares, deletes and binds ignore line breaks in a name. Publishes and consumes do not.
pub(super) fn without_line_breaks(name: Name) -> Name {
    if name.contains(['\n', '\r']) { name.replace(['\n', '\r'], "").into() } else { name }
}

pub(super) fn check_not_default(exchange: &str) -> Outcome {
    if exchange.is_empty() {
        return Err(Code::AccessRefused.because("operation not permitted on the default exchange"));
    }
    Ok(())
}

fn locked(queue: &str) -> Refusal {
    Code::ResourceLocked.because(format!(
        "cannot obtain exclusive access to locked {}. It could be originally declared on another connection \
         or the exclusive property value does not match that of the original declaration.",
        Resource::Queue(queue)
    ))
}

impl Broker {
    pub(super) fn accessible_queue(&self, channel: ChannelId, name: &str) -> Outcome<QueueId> {
        let queue = self.queues.named(name).ok_or_else(|| Resource::Queue(name).not_found())?;
        match queue.declared.owner {
            Some(owner) if owner != self.context.channels[channel].connection => Err(locked(name)),
            _ => Ok(queue.id),
        }
    }

    pub(super) fn declare_queue(&mut self, channel: ChannelId, mut declare: QueueDeclare) -> Outcome<Reply> {
        declare.queue = without_line_breaks(declare.queue);
        let (queue, message_count, consumer_count) = if declare.queue.starts_with(DIRECT_REPLY_TO) {
            if &*declare.queue != DIRECT_REPLY_TO && self.reply_consumer(&declare.queue).is_none() {
                return Err(Resource::Queue(&declare.queue).not_found());
            }
            (declare.queue, 0, 1)
        } else {
            let id = match declare.passive {
                true => self.accessible_queue(channel, &declare.queue)?,
                false => self.find_or_create_queue(channel, declare)?,
            };
            let queue = &mut self.queues[id];
            queue.renew_lease(&mut self.context);
            let (messages, consumers) = queue.told_counts(self.context.now);
            (queue.name.clone(), messages, consumers)
        };
        self.context.channels[channel].last_declared_queue = Some(queue.clone());
        Ok(Reply::QueueDeclareOk { queue, message_count, consumer_count })
    }

    fn find_or_create_queue(&mut self, channel: ChannelId, declare: QueueDeclare) -> Outcome<QueueId> {
        let owner = declare.exclusive.then_some(self.context.channels[channel].connection);
        let mut declared = Declared::new(declare, owner);
        if declared.name.is_empty() {
            declared.check_server_named()?;
            declared.name = self.context.generate_name("amq.gen");
        } else {
            Resource::Queue(&declared.name).check_unreserved()?;
        }
        if let Some(queue) = self.queues.named(&declared.name) {
            if queue.declared.owner != owner {
                return Err(locked(&declared.name));
            }
            queue.declared.check_equivalent(&declared, self.context.version)?;
            return Ok(queue.id);
        }
        declared.check(self.context.version)?;
        let policy = self.policies.in_force(&declared.name, declared.subject());
        let queue = Queue::new(self.queues.next_id(), declared, policy, &mut self.context);
        let id = self.queues.add(queue.name.clone(), queue);
        if let Some(owner) = owner {
            self.connection_mut(owner).exclusive_queues.push(id);
        }
        Ok(id)
    }

    pub(super) fn purge(&mut self, channel: ChannelId, name: Name) -> Outcome<Reply> {
        let name = self.context.channels[channel].queue_meant(name)?;
        if addressee(&name).is_some() {
            return Ok(Reply::QueuePurgeOk { message_count: 0 });
        }
        let id = self.accessible_queue(channel, &name)?;
        self.queues[id].refuse_if_stream("queue.purge")?;
        Ok(Reply::QueuePurgeOk { message_count: self.queues[id].purge(&mut self.context) })
    }

    pub(super) fn delete_queue_on_request(
        &mut self,
        channel: ChannelId,
        name: Name,
        if_unused: bool,
        if_empty: bool,
    ) -> Outcome {
        let name = without_line_breaks(self.context.channels[channel].queue_meant(name)?);
        if self.queues.id(&name).is_none() {
            self.context.send(channel, Reply::QueueDeleteOk { message_count: 0 });
            return Ok(());
        }
        let queue = &self.queues[self.accessible_queue(channel, &name)?];
        let resource = Resource::Queue(&name);
        if queue.is_quorum() && (if_unused || if_empty) {
            let flag = if if_unused { "if-unused" } else { "if-empty" };
            return Err(Code::NotImplemented.because(format!(
                "cannot delete {resource}. queue.delete operations with {flag} flag set are not supported by \
                 quorum queues"
            )));
        }
        if if_empty && queue.ready.len() > 0 {
            return Err(precondition_failed(format!("{resource} not empty")));
        }
        // A stream ignores both flags (`stream-counts-lag`).
        if if_unused && queue.told_counts(self.context.now).1 > 0 {
            return Err(precondition_failed(format!("{resource} in use")));
        }
        self.context.send(channel, Reply::QueueDeleteOk { message_count: queue.ready.len() });
        self.delete_queue(queue.id, Removal::QueueDeleted { automatic: false });
        Ok(())
    }

    pub(in crate::broker) fn delete_queue(&mut self, id: QueueId, cause: Removal) {
        let name = self.queues[id].name.clone();
        let holders = self.queues[id].close(cause, &mut self.context);
        if let Some(owner) = self.queues[id].declared.owner {
            let owned = &mut self.connection_mut(owner).exclusive_queues;
            owned.remove(owned.iter().rposition(|queue| *queue == id).expect("its owner lists it"));
        }
        self.queues.take(&name);
        Rc::make_mut(&mut self.exchanges).unbind_all(Destination::Queue(id), true);
        for holder in holders {
            self.time_channel(holder);
        }
        let automatic = cause != Removal::QueueDeleted { automatic: false };
        self.context.emit(Event::QueueDeleted { queue: name, automatic });
    }

    pub(super) fn declare_exchange(&mut self, mut declare: ExchangeDeclare) -> Outcome<Reply> {
        declare.exchange = without_line_breaks(declare.exchange);
        let resource = Resource::Exchange(&declare.exchange);
        let existing = self.exchanges.named(&declare.exchange);
        if declare.passive {
            check_not_default(&declare.exchange)?;
            return existing.map(|_| Reply::ExchangeDeclareOk).ok_or_else(|| resource.not_found());
        }
        let kind = ExchangeKind::of_declaration(&declare.kind, self.exchanges.has_plugins)?;
        check_not_default(&declare.exchange)?;
        if let Some(existing) = existing {
            existing.check_equivalent(&declare)?;
        } else {
            resource.check_unreserved()?;
            resource.check_names_exchange(&declare.arguments, Argument::AlternateExchange.name())?;
            let policy = self.policies.in_force(&declare.exchange, Subject::Exchange);
            Rc::make_mut(&mut self.exchanges).create(Exchange::declared_as(kind, declare, policy)?);
        }
        Ok(Reply::ExchangeDeclareOk)
    }

    pub(super) fn delete_exchange(&mut self, name: Name, if_unused: bool) -> Outcome<Reply> {
        let name = without_line_breaks(name);
        let resource = Resource::Exchange(&name);
        check_not_default(&name)?;
        if name.starts_with("amq.") {
            return Err(Code::AccessRefused.because(format!("deletion of system {resource} not allowed")));
        }
        if let Some(id) = self.exchanges.id(&name) {
            if if_unused && !self.exchanges[id].bindings.is_empty() {
                return Err(precondition_failed(format!("{resource} in use")));
            }
            Rc::make_mut(&mut self.exchanges).delete(id);
        }
        Ok(Reply::ExchangeDeleteOk)
    }
}
