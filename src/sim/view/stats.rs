//! The results of a run so far: waiting time, throughput, load and order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::broker::{Millis, Name};
use crate::scenario::AckMode;
use crate::sim::ledger::{Measures, Waited};
use crate::sim::{ClientId, JobNo, Overtaken, World};

/// As in the ledger, a job counts once for each queue that it was routed to. `null` stands for a figure that
/// cannot be given yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stats {
    /// From a job's commit until its work is first done. Jobs that are not done are not in it.
    pub latency_ms: Latency,
    /// The jobs that were done after a later one from the same publisher, with the same routing key, in the same
    /// queue.
    pub out_of_order: u64,
    /// Jobs done each second, from the first commit until the drain time, or else until now.
    pub throughput: Option<f64>,
    /// From the first commit until the last job was done. There is none while a publisher has more to send, or
    /// while a job waits that is not parked.
    pub drain_ms: Option<u64>,
    /// The mean over all instances of all consumers.
    pub busy_percent: Option<f64>,
    /// By the queue that jobs were first routed to.
    pub queues: BTreeMap<Name, QueueStats>,
    pub consumers: BTreeMap<Name, ConsumerStats>,
}

/// Each percentile is the wait of some job: the least that so many of them did not exceed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Latency {
    pub p50: Option<u64>,
    pub p95: Option<u64>,
    pub p99: Option<u64>,
    pub max: Option<u64>,
    /// In a run with over 10,000 different waits, the percentiles may be up to 0.2% too low.
    pub rounded: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct QueueStats {
    pub done: u64,
    pub out_of_order: u64,
    pub mean_latency_ms: Option<u64>,
    pub max_latency_ms: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ConsumerStats {
    /// Summed over the card's instances, with those that an edit has stopped. So is `busy_ms`.
    pub done: u64,
    pub busy_ms: u64,
    /// The mean of the instances that it has now.
    pub busy_percent: Option<f64>,
    /// By number, for a card that has several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instances: Vec<InstanceStats>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct InstanceStats {
    /// How often it ran a job's work to the end, duplicates included.
    pub done: u64,
    /// Failed and interrupted work counts too.
    pub busy_ms: u64,
    /// Of the time from the first commit, or from when it joined, until the last work ended or else until now. Work
    /// by hand takes no time, and gives `null`.
    pub busy_percent: Option<f64>,
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0u32, 0.0), |(count, sum), value| (count + 1, sum + value));
    (count > 0).then(|| sum / f64::from(count))
}

impl Measures {
    fn percentile(&self, percent: u64) -> Option<u64> {
        let done: u64 = self.queues.values().map(|queue| queue.done).sum();
        let mut left = (done * percent).div_ceil(100);
        let mut waits = self.waits.iter();
        let reaches = |(_, waited): &(&u64, &Waited)| {
            left = left.saturating_sub(waited.jobs);
            left == 0
        };
        waits.find(reaches).map(|(wait_ms, _)| *wait_ms)
    }
}

impl World {
    /// A search measures nothing, so its worlds give no figures.
    pub fn stats(&self) -> Stats {
        let Some(measures) = self.job_table().measures.as_deref() else { return Stats::default() };
        let ledger = self.ledger();
        let since_first = |end: Millis| measures.first_commit.map(|first| end.since(first));
        let drain_ms = since_first(measures.last_done).filter(|_| ledger.done > 0 && self.has_drained());
        let span_ms = drain_ms.or(since_first(self.now())).filter(|ms| *ms > 0);
        let consumers = self.consumer_stats(measures, drain_ms.is_some());
        let loads = consumers.values().flat_map(|it| {
            let alone = it.busy_percent.filter(|_| it.instances.is_empty());
            it.instances.iter().filter_map(|it| it.busy_percent).chain(alone)
        });
        let [p50, p95, p99] = [50, 95, 99].map(|percent| measures.percentile(percent));
        let max = measures.longest.map(|(wait_ms, _)| wait_ms);
        Stats {
            latency_ms: Latency { p50, p95, p99, max, rounded: measures.is_rounded },
            out_of_order: measures.queues.values().map(|queue| queue.out_of_order).sum(),
            throughput: span_ms.map(|ms| ledger.done as f64 * 1000.0 / ms as f64),
            drain_ms,
            busy_percent: mean(loads),
            queues: self.queue_stats(measures),
            consumers,
        }
    }

    fn queue_stats(&self, measures: &Measures) -> BTreeMap<Name, QueueStats> {
        let idle = self.scenario().queues.iter().map(|queue| (queue.name.clone(), QueueStats::default()));
        let used = measures.queues.iter().map(|(name, sums)| {
            let stats = QueueStats {
                done: sums.done,
                out_of_order: sums.out_of_order,
                mean_latency_ms: sums.total_wait_ms.checked_div(sums.done),
                max_latency_ms: Some(sums.longest_wait_ms),
            };
            (name.clone(), stats)
        });
        idle.chain(used).collect()
    }

    fn consumer_stats(&self, measures: &Measures, has_drained: bool) -> BTreeMap<Name, ConsumerStats> {
        let (clients, now) = (self.clients(), self.now());
        // Duplicates and failing jobs can keep consumers at work after the last job was first done.
        let ends = clients.iter().filter_map(|it| Some(it.as_consumer()?.busy_by(now).until));
        let end = if has_drained { ends.fold(measures.last_done, Millis::max) } else { now };
        let of_instance = |id: &ClientId| {
            let consumer = clients[*id].as_consumer()?;
            let busy = consumer.busy_by(now);
            let start = measures.first_commit.filter(|_| consumer.settings.ack != AckMode::ByHand);
            let busy_percent = start.and_then(|start| busy.percent(start, end));
            Some(InstanceStats { done: consumer.worked_total, busy_ms: busy.total_ms, busy_percent })
        };
        let of_card = |card: &Name| {
            let mut instances: Vec<_> = clients.members_ever(card).iter().filter_map(of_instance).collect();
            let (done, busy_ms) =
                instances.iter().fold((0, 0), |sum, it| (sum.0 + it.done, sum.1 + it.busy_ms));
            instances.truncate(clients.members(card).len());
            let busy_percent = mean(instances.iter().filter_map(|it| it.busy_percent));
            if instances.len() == 1 {
                instances.clear();
            }
            ConsumerStats { done, busy_ms, busy_percent, instances }
        };
        self.scenario().consumers.iter().map(|card| (card.name.clone(), of_card(&card.name))).collect()
    }

    /// One job for each waiting time from this one up, with that time.
    pub fn jobs_that_waited(&self, least_ms: u64) -> impl Iterator<Item = (JobNo, u64)> {
        let measures = self.job_table().measures.iter();
        measures.flat_map(move |measures| {
            let waits = measures.waits.range(least_ms..).map(|(wait_ms, waited)| (waited.latest, *wait_ms));
            // Rounding has taken the longest wait below its exact figure.
            let longest = measures
                .longest
                .filter(|(ms, _)| measures.waits.range(least_ms..).next().is_none() && *ms >= least_ms);
            waits.chain(longest.map(|(wait_ms, job)| (job, wait_ms)))
        })
    }

    /// Among the live jobs and the latest finished ones.
    pub fn job_named(&self, id: &str) -> Option<JobNo> {
        let jobs = self.job_table();
        jobs.live.values().chain(jobs.finished.iter()).find(|job| *job.id == *id).map(|job| job.no())
    }

    /// The latest jobs that were done out of order, newest first.
    pub fn overtaken(&self) -> impl Iterator<Item = &Overtaken> {
        self.job_table().measures.iter().flat_map(|measures| measures.overtaken.iter().rev())
    }
}
