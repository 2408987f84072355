//! `basic.ack`, `basic.nack`, `basic.reject` and `basic.recover`.

use super::{ChannelId, Unacked};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::refusal::{Code, Outcome, precondition_failed};
use crate::broker::{Broker, Reply, RequeueCause, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub enum Verdict {
    Ack,
    Requeue(RequeueCause),
    /// A failure is counted, and the dead letter carries the count.
    Discard {
        has_failed: bool,
    },
}

impl Verdict {
    pub(super) fn refuse(requeue: bool, cause: RequeueCause, version: Version) -> Self {
        let has_failed = !version.counts_only_failures() || version.is_failure(cause);
        if requeue { Self::Requeue(cause) } else { Self::Discard { has_failed } }
    }

    /// Whether a queue could not tell the two apart.
    pub(super) fn is_like(self, other: Self, version: Version) -> bool {
        match (self, other) {
            (Self::Requeue(one), Self::Requeue(other)) => {
                version.is_failure(one) == version.is_failure(other)
            }
            _ => self == other,
        }
    }
}

impl Broker {
    pub(super) fn settle(
        &mut self,
        id: ChannelId,
        delivery_tag: u64,
        multiple: bool,
        verdict: Verdict,
    ) -> Outcome {
        let channel = &mut self.context.channels[id];
        let unknown = || precondition_failed(format!("unknown delivery tag {delivery_tag}"));
        let (mut one, mut many);
        let settled: &mut [Unacked] = if multiple {
            let last = match delivery_tag {
                0 => u64::MAX,
                _ => channel.unacked.get(delivery_tag).ok_or_else(unknown)?.delivery_tag,
            };
            many = Vec::new();
            while channel.unacked.first_key().is_some_and(|first| first <= last) {
                many.extend(channel.unacked.pop_first());
            }
            &mut many
        } else {
            one = [channel.unacked.remove(delivery_tag).ok_or_else(unknown)?];
            &mut one
        };
        if channel.unacked.is_empty() {
            channel.idle_since = self.context.now;
        }
        match &mut channel.transaction {
            Some(transaction) => transaction.defer(verdict, settled.to_vec(), self.context.version),
            None => self.tell_queues(id, settled, verdict),
        }
        self.time_channel(id);
        Ok(())
    }

    /// It takes effect at once, even in a transaction.
    pub(super) fn recover(&mut self, id: ChannelId, requeue: bool) -> Outcome {
        if !requeue {
            return Err(Code::NotImplemented.because("requeue=false"));
        }
        let verdict = Verdict::Requeue(RequeueCause::Recovered);
        let unacked = std::mem::take(&mut self.context.channels[id].unacked);
        let mut unacked: Vec<Unacked> = unacked.values().cloned().collect();
        // The channel takes the consumers in reverse here (`stream-readers-of-one-channel`).
        for group in self.take_those_of_streams(&mut unacked).chunk_by_mut(is_same_consumer).rev() {
            self.tell_queues(id, group, verdict);
        }
        self.context.send(id, Reply::BasicRecoverOk);
        self.tell_queues(id, &mut unacked, verdict);
        self.time_channel(id);
        Ok(())
    }

    /// Each `basic.get` and each consumer is settled apart, gets first, and dispatch runs in between
    /// (`multiple-groups-classic`).
    pub(super) fn tell_queues(&mut self, id: ChannelId, settled: &mut [Unacked], verdict: Verdict) {
        // The limit has room before a queue hears of the settlement (`global-prefetch-requeue`).
        let consumed = settled.iter().filter(|unacked| unacked.consumer.is_some()).count();
        let woken = self.context.channels[id].limiter.release(consumed);
        self.sort_by_consumer(settled);
        for group in settled.chunk_by(is_same_consumer) {
            if let Some(queue) = self.queues.get_mut(group[0].queue) {
                queue.settle(id, group, verdict, &mut self.context);
            }
        }
        self.resume_queues(id, woken);
    }

    fn sort_by_consumer(&self, settled: &mut [Unacked]) {
        let queue_name = |unacked: &Unacked| self.queues.get(unacked.queue).map(|queue| &*queue.name);
        settled.sort_by(|a, b| (queue_name(a), tag(a), a.serial).cmp(&(queue_name(b), tag(b), b.serial)));
    }

    /// A channel reads a stream by itself, so what settling these lets through is sent before it answers the client.
    pub(super) fn take_those_of_streams(&self, settled: &mut Vec<Unacked>) -> Vec<Unacked> {
        let is_of_stream =
            |it: &mut Unacked| self.queues.get(it.queue).is_some_and(|queue| queue.is_stream());
        let mut taken: Vec<_> = settled.extract_if(.., is_of_stream).collect();
        self.sort_by_consumer(&mut taken);
        taken
    }
}

fn tag(unacked: &Unacked) -> Option<&str> {
    unacked.consumer.as_ref().map(|(_, tag)| &**tag)
}

fn is_same_consumer(a: &Unacked, b: &Unacked) -> bool {
    a.queue == b.queue && tag(a).is_some() && tag(a) == tag(b)
}
