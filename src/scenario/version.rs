//! Changing a scenario's version of RabbitMQ, and the ways out when 4.3 refuses a transient shared queue.

use super::{BareBroker, Consumer, Queue, Scenario, excerpt};
use crate::broker::{QueueType, Version};

/// What makes a board with transient shared queues acceptable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayOut {
    Durable,
    Exclusive,
    EarlierVersion,
}

impl Queue {
    /// Whether it is a classic queue that is neither durable nor exclusive. No other type ever could be.
    pub fn is_transient_shared(&self) -> bool {
        let is_declared = !self.missing && !self.name.starts_with("amq.");
        is_declared && !self.durable && !self.exclusive && self.queue_type() == QueueType::Classic
    }
}

/// Why 4.3 refuses the queue, and what to do.
pub fn transient_shared_refusal(queue: &str) -> String {
    format!(
        "RabbitMQ 4.3 refuses the queue {}, as it is neither durable nor exclusive. Make it durable, so that it \
         outlives a restart, or exclusive, so that it belongs to one connection and goes with it. RabbitMQ 4.2 \
         still accepts it.",
        excerpt(queue)
    )
}

impl Scenario {
    /// The board on another version, which may refuse it. An imported queue that was set aside only because of the
    /// version is simulated again.
    pub fn with_version(&self, rabbitmq: Version) -> Self {
        let mut changed = Self { rabbitmq, ..self.clone() };
        let [mut before, mut after] = [self.rabbitmq, rabbitmq].map(BareBroker::new);
        for queue in changed.queues.iter_mut().filter(|it| !it.simulated && !it.missing) {
            queue.simulated =
                before.declare(queue.declaration()).is_err() && after.declare(queue.declaration()).is_ok();
        }
        changed
    }

    /// How long each job waits for the confirm of its forward or retry, where that can decide a consumer timeout. On 4.2, which
    /// looks only once a minute, it is left out.
    pub fn confirm_wait_ms(&self, consumer: &Consumer) -> u64 {
        let waits = self.rabbitmq.times_out_by_cancel() && consumer.confirms_publishes();
        if waits { 2 * self.latency_ms + self.store_ms } else { 0 }
    }

    /// The transient shared queues, if its version refuses them.
    pub fn refused_transient_queues(&self) -> impl Iterator<Item = &Queue> {
        let refuses = !self.rabbitmq.permits_transient_shared_queues();
        self.queues.iter().filter(move |queue| refuses && queue.is_transient_shared())
    }

    /// Each way out that gives a valid board, with that board. It changes all such queues alike.
    pub fn ways_out(&self) -> Vec<(WayOut, Self)> {
        if self.refused_transient_queues().next().is_none() {
            return Vec::new();
        }
        let ways = [WayOut::Durable, WayOut::Exclusive, WayOut::EarlierVersion];
        ways.into_iter().map(|way| (way, self.taking(way))).filter(|(_, it)| it.validate().is_ok()).collect()
    }

    fn taking(&self, way: WayOut) -> Self {
        if way == WayOut::EarlierVersion {
            return self.with_version(Version::V4_2);
        }
        let (mut changed, mut broker) = (self.clone(), BareBroker::new(self.rabbitmq));
        for queue in changed.queues.iter_mut().filter(|queue| queue.is_transient_shared()) {
            (queue.durable, queue.exclusive) = (way == WayOut::Durable, way == WayOut::Exclusive);
            queue.simulated |= broker.declare(queue.declaration()).is_ok();
        }
        changed
    }
}
