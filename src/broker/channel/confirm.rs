//! Publisher confirms. A transaction waits for the same answers, and tells the client only their sum.

use super::{Channel, ChannelId};
use crate::broker::Reply;
use crate::broker::context::Context;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::refusal::{Outcome, precondition_failed};

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Unconfirmed {
    number: u64,
    queues_left: usize,
}

impl Channel {
    pub(super) fn select_confirms(&mut self) -> Outcome<Reply> {
        if self.transaction.is_some() {
            return Err(precondition_failed("cannot switch from tx to confirm mode"));
        }
        self.confirms = true;
        Ok(Reply::ConfirmSelectOk)
    }

    pub(super) fn expect_answers(&mut self, serial: u64, queues: usize) {
        self.last_publish_number += 1;
        self.unconfirmed
            .insert(serial, Unconfirmed { number: self.last_publish_number, queues_left: queues });
    }
}

impl Context {
    pub fn awaits_answer(&self, publisher: ChannelId, serial: u64) -> bool {
        self.channels.get(publisher).is_some_and(|channel| channel.unconfirmed.get(serial).is_some())
    }

    /// One queue's answer to a publish. It takes all to confirm it, and one to refuse it.
    pub fn answer(&mut self, publisher: Option<ChannelId>, serial: u64, accepted: bool) {
        let Some(id) = publisher.filter(|id| self.awaits_answer(*id, serial)) else { return };
        let channel = &mut self.channels[id];
        let Some(unconfirmed) = channel.unconfirmed.get_mut(serial) else { return };
        unconfirmed.queues_left -= 1;
        if accepted && unconfirmed.queues_left > 0 {
            return;
        }
        let delivery_tag = unconfirmed.number;
        let is_oldest = channel.unconfirmed.first_key() == Some(serial);
        channel.unconfirmed.remove(serial);
        if let Some(transaction) = &mut channel.transaction {
            transaction.failed |= !accepted;
            self.complete_commit(id);
        } else if accepted {
            self.send(id, Reply::BasicAck { delivery_tag, multiple: false });
        } else {
            self.send(id, Reply::BasicNack { delivery_tag, multiple: is_oldest, requeue: true });
        }
    }
}
