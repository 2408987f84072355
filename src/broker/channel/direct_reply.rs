//! Direct reply-to: replies go straight to the channel that asked, through no queue.

use std::rc::Rc;

use super::ChannelId;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::queue::Entry;
use crate::broker::refusal::{Outcome, precondition_failed};
use crate::broker::{Broker, Delivery, Event, Message, Name, Removal, Reply};

/// The `reply_to` that asks for direct replies.
pub const DIRECT_REPLY_TO: &str = "amq.rabbitmq.reply-to";

#[derive(Clone, Debug, Pack, Unpack)]
pub struct ReplyConsumer {
    pub tag: Name,
    address: Name,
}

/// The channel that an address was made for. It counts as a route even after that channel has gone.
pub fn addressee(address: &str) -> Option<ChannelId> {
    let (channel, _) = address.strip_prefix(DIRECT_REPLY_TO)?.strip_prefix(".ch")?.split_once('.')?;
    Some(ChannelId::at(channel.parse::<u32>().ok()? as usize))
}

impl Broker {
    pub(super) fn consume_replies(&mut self, id: ChannelId, consumer_tag: Name, no_ack: bool) -> Outcome {
        if !no_ack {
            return Err(precondition_failed("reply consumer cannot acknowledge"));
        }
        if self.context.channels[id].reply_consumer.is_some() {
            return Err(precondition_failed("reply consumer already set"));
        }
        let tag = self.context.consumer_tag(consumer_tag);
        let address = format!("{DIRECT_REPLY_TO}.ch{}.{}", id.index(), self.context.serial()).into();
        self.context.channels[id].reply_consumer = Some(ReplyConsumer { tag: tag.clone(), address });
        self.context.send(id, Reply::BasicConsumeOk { consumer_tag: tag });
        Ok(())
    }

    pub(super) fn fill_in_reply_address(&self, id: ChannelId, message: &mut Rc<Message>) -> Outcome {
        if message.properties.reply_to.as_deref() == Some(DIRECT_REPLY_TO) {
            let consumer = self.context.channels[id].reply_consumer.as_ref();
            let consumer =
                consumer.ok_or_else(|| precondition_failed("fast reply consumer does not exist"))?;
            Rc::make_mut(message).properties.reply_to = Some(consumer.address.clone());
        } else if let Some(queue) = message.properties.reply_to.as_ref().and_then(|it| self.queues.named(it))
            && queue.declared.server_name.is_some()
            && queue.declared.owner == Some(self.context.channels[id].connection)
        {
            Rc::make_mut(message).properties.reply_to.clone_from(&queue.declared.server_name);
        }
        Ok(())
    }

    pub(super) fn reply_consumer(&self, address: &str) -> Option<(ChannelId, Name)> {
        let id = addressee(address)?;
        let consumer = self.context.channels.get(id)?.reply_consumer.as_ref()?;
        (*consumer.address == *address).then(|| (id, consumer.tag.clone()))
    }

    pub(super) fn deliver_reply(&mut self, address: &Name, entry: &Entry) {
        self.context.answer(entry.channel, entry.serial(), true);
        let message = entry.message.clone();
        let Some((id, consumer_tag)) = self.reply_consumer(address) else {
            return self.context.emit(Event::ReplyDropped { label: message.label });
        };
        let channel = &mut self.context.channels[id];
        channel.last_delivery_tag += 1;
        let (conn, delivery_tag, redelivered) = (channel.conn.clone(), channel.last_delivery_tag, false);
        let (copy, queue) = (|| entry.copy_id(address), || address.clone());
        self.context.outbox.events.extend([
            Event::Enqueued {
                copy: copy(),
                queue: queue(),
                dead_letter_from: entry.died_in(),
                message: message.clone(),
            },
            Event::Delivered {
                copy: copy(),
                queue: queue(),
                conn,
                delivery_tag,
                redelivered,
                message: message.clone(),
            },
            Event::Removed { copy: copy(), queue: queue(), cause: Removal::AutoAcked },
        ]);
        let delivery =
            Delivery { delivery_tag, redelivered, message, queue: queue(), copy: copy(), needs_ack: false };
        self.context.send(id, Reply::BasicDeliver { consumer_tag, delivery });
    }
}
