//! `tx.select`, `tx.commit` and `tx.rollback`.

use super::{Channel, ChannelId, Unacked, Verdict};
use crate::broker::context::{Context, Work};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::queue::Entry;
use crate::broker::refusal::{Code, Outcome, Refusal, precondition_failed};
use crate::broker::routing::Routed;
use crate::broker::{Broker, Method, Reply, RequeueCause, Version};

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Transaction {
    /// Routed when published, not when committed.
    pub publishes: Vec<Uncommitted>,
    /// Neighbours with the same verdict are one settlement.
    pub settlements: Vec<(Verdict, Vec<Unacked>)>,
    pub committing: bool,
    pub failed: bool,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Uncommitted {
    pub entry: Entry,
    pub mandatory: bool,
    pub routed: Routed,
    /// Tells the queues it was routed to from later ones with their ids.
    pub last_serial: u64,
}

impl Transaction {
    pub(super) fn defer(&mut self, verdict: Verdict, unacked: Vec<Unacked>, version: Version) {
        match self.settlements.last_mut() {
            Some((last, earlier)) if last.is_like(verdict, version) => {
                earlier.extend(unacked);
            }
            _ => self.settlements.push((verdict, unacked)),
        }
    }
}

fn not_transactional() -> Refusal {
    precondition_failed("channel is not transactional")
}

impl Channel {
    pub(super) fn select_transactions(&mut self) -> Outcome<Reply> {
        if self.confirms {
            return Err(precondition_failed("cannot switch from confirm to tx mode"));
        }
        self.transaction.get_or_insert_default();
        Ok(Reply::TxSelectOk)
    }

    pub(super) fn is_committing(&self) -> bool {
        self.transaction.as_ref().is_some_and(|transaction| transaction.committing)
    }

    pub fn roll_back(&mut self) {
        let Some(transaction) = self.transaction.as_deref_mut() else { return };
        for (_, settled) in std::mem::take(transaction).settlements {
            for unacked in settled {
                self.unacked.insert(unacked.delivery_tag, unacked);
            }
        }
    }
}

impl Context {
    /// Answers a `tx.commit` once every queue has answered its publishes.
    pub(super) fn complete_commit(&mut self, id: ChannelId) {
        let channel = &mut self.channels[id];
        let Some(transaction) = channel.transaction.as_deref_mut() else { return };
        if !transaction.committing || !channel.unconfirmed.is_empty() {
            return;
        }
        if transaction.failed {
            self.work.push_back(Work::FailCommit(id));
        } else {
            transaction.committing = false;
            self.send(id, Reply::TxCommitOk);
        }
    }
}

impl Broker {
    pub(super) fn roll_back(&mut self, id: ChannelId) -> Outcome<Reply> {
        let channel = &mut self.context.channels[id];
        channel.transaction.as_ref().ok_or_else(not_transactional)?;
        channel.roll_back();
        self.time_channel(id);
        Ok(Reply::TxRollbackOk)
    }

    pub(super) fn commit(&mut self, id: ChannelId) -> Outcome {
        let transaction =
            self.context.channels[id].transaction.as_deref_mut().ok_or_else(not_transactional)?;
        let Transaction { mut publishes, mut settlements, .. } = std::mem::take(transaction);
        // The channel sends all of it before it hears from any queue.
        let mut lost_a_queue = false;
        for Uncommitted { entry, mandatory, routed, last_serial } in &mut publishes {
            *mandatory &= routed.is_empty();
            let routes = routed.len();
            routed.queues.retain(|queue| self.queues.get(*queue).is_some_and(|q| q.serial <= *last_serial));
            lost_a_queue |= routed.len() < routes;
            self.begin_publish(id, entry, *mandatory, routed);
        }
        if let Some(transaction) = &mut self.context.channels[id].transaction {
            (transaction.committing, transaction.failed) = (true, lost_a_queue);
        }
        for (verdict, unacked) in &mut settlements {
            self.tell_queues(id, &mut self.take_those_of_streams(unacked), *verdict);
        }
        self.context.complete_commit(id);
        for publish in publishes {
            self.distribute(publish.entry, &publish.routed);
        }
        for (verdict, mut unacked) in settlements {
            self.tell_queues(id, &mut unacked, verdict);
        }
        Ok(())
    }

    pub(in crate::broker) fn fail_commit(&mut self, id: ChannelId) {
        if self.context.channels.get(id).is_some() {
            let close = Code::PreconditionFailed.close("partial tx completion", Method::TxCommit.ids());
            self.close_channel(id, Reply::ChannelClose(close), RequeueCause::ChannelError);
        }
    }
}
