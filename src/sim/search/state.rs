//! Writes out all that decides a world's future, and nothing else, for a search to hash.
//!
//! It leaves out time, history and delivery tags. Each connection is first in, first out, so the order of
//! its frames stands for their tags. A field that changes what can happen must be written here.

use std::hash::{Hash, Hasher};

use super::ClientProbe;
use crate::broker::{CopyId, Message, Name};
use crate::scenario::Confirms;
use crate::sim::clients::client::Role;
use crate::sim::clients::consumer::Held;
use crate::sim::fifo::Fifo;
use crate::sim::{ClientId, JobNo, JobState, World};

use crate::sim::clients::offsets::offset_of;
use crate::sim::net::line::{Down, Line, Up};

fn each<T: Clone, H: Hasher>(items: &Fifo<T>, out: &mut H, write: impl Fn(&T, &mut H)) {
    out.write_usize(items.len());
    items.iter().for_each(|item| write(item, out));
}

impl World {
    /// Each job of which a copy exists: its number, its message, its id and the client that began it.
    pub fn live_jobs(&self) -> impl Iterator<Item = (JobNo, &Message, &Name, Option<ClientId>)> {
        self.job_table().live.values().map(|job| (job.no(), &*job.message, &job.id, job.origin))
    }

    /// Each job with each queue for which it is waiting, oldest first.
    pub fn waiting_legs(&self) -> impl Iterator<Item = (JobNo, &Message, Option<&Name>)> {
        self.job_table().live.values().flat_map(|job| {
            let waiting = job.counted_legs().filter(|leg| leg.state == JobState::Waiting);
            waiting.map(|leg| (job.no(), &*job.message, leg.queue.as_ref()))
        })
    }

    /// An estimate of the memory that the jobs take.
    pub fn bytes_held(&self) -> u64 {
        self.job_table().bytes_held()
    }

    /// All but the clients, the jobs and the broker itself.
    pub fn write_host_state(&self, out: &mut impl Hasher) {
        let (host, recorded_ids) = (self.host(), &self.job_table().recorded_ids);
        for disk in host.disks().ids().map(|id| &host.disks()[id]) {
            (disk.stores.len(), disk.replicas_down.len()).hash(out);
        }
        (host.is_down(), host.needs_declaring(), recorded_ids.len()).hash(out);
        if !recorded_ids.is_empty() {
            recorded_ids.iter().for_each(|key| key.hash(out));
        }
    }

    /// All but the job's message. Other jobs are written as their `key`.
    pub fn write_job_state(&self, no: JobNo, key: &impl Fn(JobNo) -> u32, out: &mut impl Hasher) {
        let job = self.job_table().get(no);
        if self.is_searched() {
            self.job_table().write_order(job, out);
        }
        (job.refusals, job.given_up, job.upstream > 0, job.forwards.len()).hash(out);
        job.forwards
            .iter()
            .for_each(|(leg, forward)| (&leg.first_queue, &leg.reader, key(*forward)).hash(out));
        // Nothing more can happen to the other legs, unless a stream is yet to store another copy.
        for leg in job.legs.iter().filter(|leg| leg.copies > 0 || job.upstream > 0 || leg.reader.is_some()) {
            if let Some(reader) = &leg.reader {
                (reader, leg.is_rejected).hash(out);
            }
            (&leg.queue, leg.work_runs > 0, leg.attempts, leg.recorded, leg.discarded, leg.not_simulated)
                .hash(out);
        }
    }
}

impl ClientProbe<'_> {
    /// Says nothing of who the client is, so that equal clients in equal states write the same. Jobs are
    /// written as their `key`.
    pub fn write_state<H: Hasher>(self, key: &impl Fn(JobNo) -> u32, out: &mut H) {
        write_line(&self.0.line, key, out);
        match &self.0.role {
            Role::Publisher(publisher) => {
                let in_batch =
                    if publisher.settings().confirms == Confirms::Batch { publisher.in_batch } else { 0 };
                (publisher.unprompted, in_batch).hash(out);
                each(&publisher.unsent, out, |(job, _), out| key(*job).hash(out));
                each(&publisher.retries, out, |(job, _), out| key(*job).hash(out));
                each(&publisher.unconfirmed, out, |waiting, out| {
                    (key(waiting.job), waiting.returned).hash(out)
                });
            }
            Role::Consumer(consumer) => {
                let write_held = |held: &Held, out: &mut H| {
                    (keyed(&held.delivery.copy, key), &held.delivery.queue, held.needs_ack, held.worked)
                        .hash(out);
                    offset_of(&held.delivery).inspect(|offset| offset.hash(out));
                    held.delivery.message.retry_count().hash(out);
                };
                (consumer.task.map(|task| task.stage), consumer.failing.next).hash(out);
                consumer.offsets.iter().for_each(|kept| kept.hash(out));
                each(&consumer.kept, out, write_held);
                each(&consumer.inbox, out, write_held);
                consumer.retrying.map(|it| (key(it.job), it.is_returned)).hash(out);
                if consumer.settings.confirms_forwards() {
                    each(&consumer.forwards.unanswered, out, |it, out| {
                        (key(it.forward), it.source.map(key)).hash(out)
                    });
                    each(&consumer.forwards.withheld, out, |it, out| {
                        (key(it.job), &it.queue, it.how).hash(out)
                    });
                    each(&consumer.forwards.refused, out, |job, out| key(*job).hash(out));
                }
            }
        }
    }
}

fn keyed<'a>(copy: &'a CopyId, key: &impl Fn(JobNo) -> u32) -> (u32, &'a Name) {
    (key(copy.label.into()), &copy.first_queue)
}

fn write_line(line: &Line, key: &impl Fn(JobNo) -> u32, out: &mut impl Hasher) {
    (line.health, line.back.is_some(), line.dead.len()).hash(out);
    line.dead.iter().for_each(|dead| dead.silent.hash(out));
    line.connection.as_ref().map(|connection| connection.channel_open).hash(out);
    if let Some(connection) = &line.connection {
        each(&connection.unanswered, out, |(_, job), out| key(*job).hash(out));
    }
    each(&line.up, out, |packet, out| match &packet.frame {
        Up::Publish { message, .. } => (0u8, key(message.label.into())).hash(out),
        Up::Republish { message, first_queue } => {
            (2u8, key(message.label.into()), first_queue, message.retry_count()).hash(out)
        }
        Up::Settle(settle) => (1u8, key(settle.job), &settle.queue, settle.how).hash(out),
    });
    each(&line.down, out, |packet, out| match &packet.frame {
        Down::Deliver { delivery, .. } => {
            (0u8, keyed(&delivery.copy, key), &delivery.queue, delivery.message.retry_count()).hash(out);
            offset_of(delivery).inspect(|offset| offset.hash(out));
        }
        Down::Confirm { job, accepted } => (1u8, key(*job), accepted).hash(out),
        Down::Return { job, .. } => (2u8, key(*job)).hash(out),
        Down::Cancel { .. } => 4u8.hash(out),
        Down::Close { offender, .. } => (3u8, offender.map(key)).hash(out),
    });
}
