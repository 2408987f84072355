//! `basic.consume`, `basic.cancel` and `basic.get`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::direct_reply::{DIRECT_REPLY_TO, addressee};
use super::{ChannelId, Subscription};
use crate::broker::context::Context;
use crate::broker::queue::{Consumer, QueueId, check_consumer_arguments};
use crate::broker::refusal::{Code, Outcome, Resource, precondition_failed};
use crate::broker::{Argument, Broker, Consume, FieldValue, Name, Removal, Reply};

impl Context {
    /// As long as the random names that RabbitMQ makes.
    pub(super) fn generate_name(&mut self, prefix: &str) -> Name {
        format!("{prefix}-{:022}", self.serial()).into()
    }

    pub(super) fn consumer_tag(&mut self, asked: Name) -> Name {
        if asked.is_empty() { self.generate_name("amq.ctag") } else { asked }
    }
}

impl Broker {
    pub(super) fn consume(&mut self, id: ChannelId, consume: Consume) -> Outcome {
        let Consume { queue: name, consumer_tag, no_ack, exclusive, arguments } = consume;
        let channel = &self.context.channels[id];
        let name = channel.queue_meant(name)?;
        if channel.subscriptions.contains_key(&consumer_tag) {
            return Err(Code::NotAllowed.because(format!("attempt to reuse consumer tag '{consumer_tag}'")));
        }
        if &*name == DIRECT_REPLY_TO {
            return self.consume_replies(id, consumer_tag, no_ack);
        }
        let resource = Resource::Queue(&name);
        if let Some(creator) = addressee(&name) {
            let refusal = if creator == id {
                "multiple consumers are unsupported for"
            } else {
                "only creator channel may consume from"
            };
            return Err(precondition_failed(format!("{refusal} {resource}")));
        }
        let queue = &self.queues[self.accessible_queue(id, &name)?];
        check_consumer_arguments(&queue.declared, &arguments, self.context.version)?;
        let reading =
            queue.is_stream().then(|| queue.check_reading(channel, no_ack, &arguments)).transpose()?;
        if queue.is_quorum() && channel.limiter.limit > 0 {
            return Err(Code::NotImplemented.because(format!("{resource} does not support global qos")));
        }
        if !queue.admits_consumer(exclusive) {
            return Err(Code::AccessRefused.because(format!("{resource} in exclusive use")));
        }
        let (queue, prefetch_count) = (queue.id, channel.prefetch_count);
        let consumer_tag = self.context.consumer_tag(consumer_tag);
        self.context.send(id, Reply::BasicConsumeOk { consumer_tag: consumer_tag.clone() });
        let priority = arguments.get("x-priority").and_then(FieldValue::as_int).unwrap_or(0);
        let mut consumer =
            Consumer::new(self.context.serial(), id, consumer_tag.clone(), no_ack, priority, prefetch_count);
        if self.context.version.times_out_by_cancel() {
            let asked = Argument::ConsumerTimeout.value_in(&arguments).and_then(FieldValue::as_int);
            consumer.timeout_ms =
                Some(asked.map_or(self.queues[queue].settings.consumer_timeout_ms, i64::unsigned_abs));
        }
        let consumer = match reading {
            Some(reading) => self.queues[queue].begin_reading(consumer, reading, &mut self.context),
            None => self.queues[queue].subscribe(consumer, exclusive, &mut self.context),
        };
        Rc::make_mut(&mut self.context.channels[id].subscriptions)
            .insert(consumer_tag, Subscription { queue, consumer });
        Ok(())
    }

    pub(super) fn cancel(&mut self, id: ChannelId, consumer_tag: &Name) {
        let channel = &mut self.context.channels[id];
        if channel.reply_consumer.take_if(|consumer| consumer.tag == *consumer_tag).is_some() {
            return;
        }
        let Some(Subscription { queue, consumer }) =
            Rc::make_mut(&mut channel.subscriptions).remove(consumer_tag)
        else {
            return;
        };
        if channel.limiter.suspended.contains(&queue)
            && channel.subscriptions.values().all(|other| other.queue != queue)
        {
            channel.limiter.suspended.retain(|other| *other != queue);
        }
        self.queues[queue].consumers.retire(consumer);
        if self.queues[queue].should_auto_delete() {
            self.delete_queue(queue, Removal::QueueDeleted { automatic: true });
        } else {
            self.queues[queue].carry_on(&mut self.context);
        }
    }

    pub(super) fn get(&mut self, id: ChannelId, name: Name, no_ack: bool) -> Outcome {
        let name = self.context.channels[id].queue_meant(name)?;
        if addressee(&name).is_some() {
            let resource = Resource::Queue(&name);
            return Err(
                Code::NotImplemented.because(format!("basic.get not supported by volatile {resource}"))
            );
        }
        let queue = self.accessible_queue(id, &name)?;
        let queue = &mut self.queues[queue];
        queue.refuse_if_stream("basic.get")?;
        if queue.is_quorum() && queue.settings.single_active_consumer {
            return Err(Code::ResourceLocked.because(format!(
                "cannot obtain access to locked {}. basic.get operations are not supported by <<\"quorum\">> \
                 queues with single active consumer",
                Resource::Queue(&name)
            )));
        }
        queue.get(id, no_ack, &mut self.context);
        Ok(())
    }
}

impl Context {
    /// Tells a queue's consumers that it is gone: the channel with the newest consumer first, and within a
    /// channel in order of tag.
    pub fn cancel_subscriptions(&mut self, queue: QueueId, mut consumers: Vec<Consumer>) {
        let newest: BTreeMap<_, _> = consumers.iter().map(|it| (it.channel, it.serial)).collect();
        consumers.sort_by_key(|it| (Reverse(newest[&it.channel]), it.tag.clone()));
        for Consumer { serial, channel: id, tag, .. } in consumers {
            let channel = &mut self.channels[id];
            channel.limiter.suspended.retain(|other| *other != queue);
            if channel.subscriptions.get(&tag).is_some_and(|it| it.consumer == serial) {
                Rc::make_mut(&mut channel.subscriptions).remove(&tag);
                self.send(id, Reply::BasicCancel { consumer_tag: tag });
            }
        }
    }
}
