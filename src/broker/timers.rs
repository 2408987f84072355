//! The clock, and all that happens because it moves.

use super::channel::{Channel, ChannelId, Unacked};
use super::context::Context;
use super::dead_letter::RETRY_MS;
use super::queue::{Queue, QueueId};
use super::{Broker, DEFAULT_CONSUMER_TIMEOUT_MS, Millis, Removal, Reply, RequeueCause, Timer};

/// On 4.2 a channel looks for an overdue ack once a minute, and only at its oldest delivery.
const CHANNEL_TICK_MS: u64 = 60_000;

/// A channel that holds nothing for this long stops its tick, and starts it afresh when woken.
const CHANNEL_SLEEPS_AFTER_MS: u64 = 1000;

/// One advance repeats a hopeless retry at most this often, at its end.
const MAX_RETRIES: u64 = 1000;

impl Channel {
    fn ack_deadline(&self, oldest: &Unacked, timeout_ms: u64) -> Millis {
        oldest.delivered_at.after(timeout_ms).next_tick(self.ticking_since, CHANNEL_TICK_MS)
    }
}

impl Queue {
    fn retry_deadline(&self) -> Millis {
        self.quorum()
            .filter(|_| !self.is_stalled())
            .and_then(|quorum| quorum.outbound.retry_at)
            .unwrap_or(Millis::NEVER)
    }
}

// Queues have the even places among the deadlines, and channels the odd.
impl Context {
    pub fn set_queue_deadline(&mut self, id: QueueId, deadline: Millis) {
        self.deadlines.set(2 * id.index(), deadline);
    }

    pub fn set_channel_deadline(&mut self, id: ChannelId, deadline: Millis) {
        self.deadlines.set(2 * id.index() + 1, deadline);
    }

    pub fn channel_deadline(&self, id: ChannelId) -> Millis {
        self.deadlines.get(2 * id.index() + 1)
    }

    pub fn time_queue(&mut self, queue: &Queue) {
        let deadline = queue
            .message_deadline()
            .min(queue.expiry_deadline())
            .min(queue.retry_deadline())
            .min(queue.age_check());
        self.set_queue_deadline(queue.id, deadline.min(queue.retry_delay_deadline()));
    }

    pub fn await_ack(&mut self, id: ChannelId, unacked: Unacked, timeout_ms: u64) {
        if self.version.times_out_by_cancel() {
            self.set_channel_deadline(id, self.channel_deadline(id).min(self.now.after(timeout_ms)));
            return self.channels[id].unacked.insert(unacked.delivery_tag, unacked);
        }
        let channel = &mut self.channels[id];
        let is_oldest = channel.unacked.is_empty();
        if is_oldest && self.now.since(channel.idle_since) > CHANNEL_SLEEPS_AFTER_MS {
            channel.ticking_since = self.now;
        }
        let deadline = is_oldest.then(|| channel.ack_deadline(&unacked, timeout_ms));
        channel.unacked.insert(unacked.delivery_tag, unacked);
        if let Some(deadline) = deadline {
            self.set_channel_deadline(id, deadline);
        }
    }
}

impl Broker {
    /// When a timer will next do something. Constant time: a scheduler asks after every operation.
    pub fn query_next_deadline(&self) -> Option<Millis> {
        if self.context.is_paused() { Some(self.context.now) } else { self.next_timer_at() }
    }

    fn next_timer_at(&self) -> Option<Millis> {
        let deadlines = self.context.deadlines.earliest().into_iter().chain(self.delayed.next_due());
        deadlines.min().map(|deadline| deadline.max(self.context.now))
    }

    /// When the time of a queue's next unacked message runs out. Nothing happens then, so no timer waits for it.
    pub fn query_unacked_expiry(&self, queue: &str) -> Option<Millis> {
        let expiries = self.queues.named(queue)?.held.values().map(|entry| entry.expires_at);
        expiries.filter(|at| *at > self.context.now).min()?.finite()
    }

    /// Every timer that would do something at once if fired.
    pub fn query_timers(&self) -> Vec<(Timer, Millis)> {
        let mut timers = Vec::new();
        let mut add = |timer, deadline: Millis| timers.extend(deadline.finite().map(|due| (timer, due)));
        let deadlines = &self.context.deadlines;
        for (_, queue) in self.queues.iter().filter(|(id, _)| deadlines.get(2 * id.index()) != Millis::NEVER)
        {
            add(Timer::MessageTtl { queue: queue.name.clone() }, queue.message_deadline());
            add(Timer::QueueExpiry { queue: queue.name.clone() }, queue.expiry_deadline());
            add(Timer::DeadLetterRetry { queue: queue.name.clone() }, queue.retry_deadline());
            add(Timer::RetryDelay { queue: queue.name.clone() }, queue.retry_delay_deadline());
        }
        for (id, channel) in self.context.channels.iter() {
            let timer = Timer::ConsumerTimeout { conn: channel.conn.clone(), ch: channel.number };
            let by_cancel = self.context.version.times_out_by_cancel();
            add(timer, if by_cancel { self.first_overdue(id).0 } else { self.context.channel_deadline(id) });
        }
        for (exchange, due, batch) in self.delayed.batches() {
            let label = batch.first().map(|kept| kept.entry.message.label).unwrap_or_default();
            add(Timer::Delay { exchange: exchange.clone(), due, label }, due);
        }
        timers
    }

    fn timeout_ms(&self, unacked: &Unacked) -> u64 {
        unacked
            .queue_in(&self.queues)
            .map_or(DEFAULT_CONSUMER_TIMEOUT_MS, |queue| queue.settings.consumer_timeout_ms)
    }

    fn channel_deadline(&self, channel: &Channel) -> Millis {
        let Some(oldest) = channel.unacked.first() else { return Millis::NEVER };
        let deadline = channel.ack_deadline(oldest, self.timeout_ms(oldest));
        let now = self.context.now;
        if deadline < now { now.next_tick(channel.ticking_since, CHANNEL_TICK_MS) } else { deadline }
    }

    pub(super) fn time_channel(&mut self, id: ChannelId) {
        let channel = &self.context.channels[id];
        if !self.context.version.times_out_by_cancel() {
            self.context.set_channel_deadline(id, self.channel_deadline(channel));
        } else if !channel.has_unsettled() {
            self.context.set_channel_deadline(id, Millis::NEVER);
        }
    }

    /// After a change that can bring any consumer timeout forward.
    pub(super) fn retime_channels(&mut self) {
        for id in self.context.channels.ids() {
            if self.context.version.times_out_by_cancel() {
                self.retime_overdue(id);
            } else {
                self.time_channel(id);
            }
        }
    }

    pub(super) fn advance_clock(&mut self, ms: u64) {
        // Keeping far from the end of time keeps every deadline after the present.
        let end = self.context.now.after(ms).min(Millis(u64::MAX / 2));
        self.finish_work();
        while !self.context.must_pause()
            && let Some(deadline) = self.next_timer_at().filter(|deadline| *deadline <= end)
        {
            self.context.effort += 1;
            self.context.now = deadline;
            if self.delayed.next_due().is_some_and(|due| due <= deadline) {
                self.release_next();
                self.finish_work();
                continue;
            }
            let owner = self.context.deadlines.earliest_owner();
            if owner.is_multiple_of(2) {
                self.wake_queue(QueueId::at(owner / 2), end);
            } else if self.context.version.times_out_by_cancel() {
                self.take_back_overdue(ChannelId::at(owner / 2));
            } else {
                self.time_out(ChannelId::at(owner / 2));
            }
            self.finish_work();
        }
        self.context.now = end;
    }

    fn wake_queue(&mut self, id: QueueId, end: Millis) {
        let (queue, now) = (&mut self.queues[id], self.context.now);
        if queue.retry_delay_deadline() <= now {
            queue.end_retry_delay(false, &mut self.context);
        } else if queue.age_check() <= now {
            queue.enforce_retention(&mut self.context);
        } else if queue.message_deadline() <= now {
            queue.expire_messages(false, &mut self.context);
        } else if queue.expiry_deadline() <= now {
            self.delete_queue(id, Removal::QueueDeleted { automatic: true });
        } else {
            self.forward_dead_letters(id, true);
            let queue = &mut self.queues[id];
            if let Some(retry_at) = &mut queue.quorum_mut().outbound.retry_at {
                *retry_at = retry_at.after(end.since(now).saturating_sub(MAX_RETRIES * RETRY_MS));
            }
            self.context.time_queue(queue);
        }
    }

    pub(super) fn fire(&mut self, timer: &Timer) {
        let armed = |name: &str, deadline: fn(&Queue) -> Millis| {
            self.queues.named(name).filter(|queue| deadline(queue) != Millis::NEVER).map(|queue| queue.id)
        };
        match timer {
            Timer::MessageTtl { queue } => {
                if let Some(id) = armed(queue, Queue::message_deadline) {
                    self.queues[id].expire_messages(true, &mut self.context);
                }
            }
            Timer::UnackedTtl { queue } => {
                if let Some(id) = self.queues.id(queue) {
                    self.queues[id].make_unacked_overdue(self.context.now);
                }
            }
            Timer::DeadLetterRetry { queue } => {
                if let Some(id) = armed(queue, Queue::retry_deadline) {
                    self.forward_dead_letters(id, true);
                }
            }
            Timer::RetryDelay { queue } => {
                if let Some(id) = armed(queue, Queue::retry_delay_deadline) {
                    self.queues[id].end_retry_delay(true, &mut self.context);
                }
            }
            Timer::QueueExpiry { queue } => {
                if let Some(id) = armed(queue, Queue::expiry_deadline) {
                    self.delete_queue(id, Removal::QueueDeleted { automatic: true });
                }
            }
            Timer::Delay { exchange, due, .. } => self.release(exchange, *due),
            Timer::ConsumerTimeout { conn, ch } => match self.channel_id(conn, *ch) {
                Some(id) if self.context.version.times_out_by_cancel() => self.take_back_next_overdue(id),
                Some(id) => self.time_out(id),
                None => {}
            },
        }
    }

    fn time_out(&mut self, id: ChannelId) {
        let channel = &self.context.channels[id];
        let Some(oldest) = channel.unacked.first() else { return self.time_channel(id) };
        let close = channel.timeout_error(self.timeout_ms(oldest));
        self.close_channel(id, Reply::ChannelClose(close), RequeueCause::ConsumerTimeout);
    }
}
